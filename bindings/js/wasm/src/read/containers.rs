//! The engine reads arrays and objects in place, as its lists and maps.

use flowexpr::internals::{Bounds, read_json};
use flowexpr::{HostList, HostMap, Key, Value};

use super::Reader;
use super::trail::{Access, Trail};
use super::unusable::{Cause, Unread, Unusable};
use crate::glue::{self, Handle, Kind, SLOT};

pub(super) type Entry<'a> = (&'a str, Value<'a>);

/// An array or an object.
pub(super) struct Container<'a> {
    pub reader: &'a Reader<'a>,
    pub handle: Handle,
    /// An array had this length when it was first seen.
    pub length: u32,
    pub trail: Trail<'a>,
}

impl<'a> Container<'a> {
    /// The trail of a part of this container.
    #[inline(always)]
    fn then(&self, access: Access<'a>) -> Trail<'a> {
        // SAFETY: every container lies in the reader's arena, which lasts for `'a`.
        Trail {
            parent: Some(unsafe { &*std::ptr::from_ref(self) }),
            access,
        }
    }

    /// The handle and the length of the list that the glue has answered with.
    fn listing(&self, kind: Kind) -> (Handle, usize) {
        match kind {
            Kind::List | Kind::ListAgain => return (SLOT.handle.get(), SLOT.length.get() as usize),
            Kind::Unusable => self
                .reader
                .defer_fault(Cause::Held(SLOT.handle.get()), self.trail),
            _ => {}
        }
        (0, 0)
    }

    fn key(&self, keys: Handle, index: usize) -> &'a str {
        self.reader
            .text(glue::element(keys, index))
            .unwrap_or_else(|| {
                self.reader.defer_fault(
                    Cause::Described("a key with a lone surrogate"),
                    self.then(Access::Computed),
                );
                "\u{fffd}"
            })
    }

    fn entry(&self, keys: Handle, index: usize) -> Entry<'a> {
        let key = self.key(keys, index);
        (
            key,
            self.reader
                .value(glue::memberAt(keys, index), self.then(Access::Name(key)))
                .unwrap_or(Value::Null),
        )
    }

    /// The entries of an object that is listed again and again. They are kept, so that memory does not grow each time.
    fn kept_entries(&self, keys: Handle, count: usize) -> &'a [Entry<'a>] {
        if let Some(known) = self.reader.listings.borrow().get(&keys) {
            return known;
        }
        let entries: Vec<_> = (0..count).map(|index| self.entry(keys, index)).collect();
        let entries = &*self.reader.arena.alloc_slice_copy(&entries);
        self.reader.listings.borrow_mut().insert(keys, entries);
        entries
    }

    fn unlisted_entry(&self, members: Handle, index: usize) -> Entry<'a> {
        let key = self.key(members, 2 * index);
        let answer = glue::unlistedValue(members, 2 * index + 1);
        // The member without a name stands for the object itself.
        let trail = if key.is_empty() {
            self.trail
        } else {
            self.then(Access::Name(key))
        };
        if !matches!(answer.kind(), Kind::Unread | Kind::Unusable) {
            return (key, self.reader.value(answer, trail).unwrap_or(Value::Null));
        }
        let member = Unusable {
            cause: Cause::Held(SLOT.handle.get()),
            trail,
        };
        (
            key,
            Value::Opaque(self.reader.arena.alloc(Unread {
                member,
                owner: glue::identity(self.handle) as u64,
            })),
        )
    }

    /// JavaScript writes JSON many times as quickly as its values cross one by one.
    fn through_json(&self) -> Option<Value<'a>> {
        read_json(
            self.reader.text(glue::json(self.handle))?,
            self.reader.arena,
        )
    }

    #[cold]
    fn walk_once_named(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        for (key, name) in keys.iter().filter_map(|key| Some((key, key.name()?))) {
            glue::nameKey(key.id(), name.as_ptr(), name.len());
        }
        self.walk(keys)
    }
}

impl HostList for Container<'_> {
    fn count(&self) -> usize {
        self.length as usize
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        // As in JSON, `undefined` in an array is null.
        let value = || {
            self.reader.value(
                glue::element(self.handle, index),
                self.then(Access::Index(index)),
            )
        };
        (index < self.length as usize).then(|| value().unwrap_or(Value::Null))
    }

    fn handle(&self) -> Option<usize> {
        Some(self.handle as usize)
    }

    fn copied(&self) -> Option<Value<'_>> {
        self.through_json()
    }
}

impl HostMap for Container<'_> {
    fn count(&self) -> usize {
        self.listing(glue::keys(self.handle).kind()).1
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.reader.value(
            glue::member(self.handle, key.as_ptr(), key.len()),
            self.then(Access::Computed),
        )
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        let kind = glue::keys(self.handle).kind();
        let (keys, count) = self.listing(kind);
        if kind == Kind::ListAgain {
            return Box::new(
                self.kept_entries(keys, count)
                    .iter()
                    .map(|&(key, value)| (key, value)),
            );
        }
        Box::new((0..count).map(move |index| self.entry(keys, index)))
    }

    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        // A program may search one object many times, so its keys are copied only once.
        let (keys, count) = self.listing(glue::keys(self.handle).kind());
        let known = self.reader.key_lists.borrow().get(&keys).copied();
        let names = known.unwrap_or_else(|| {
            let names = self
                .reader
                .arena
                .alloc_slice_fill_with(count, |index| self.key(keys, index));
            self.reader.key_lists.borrow_mut().insert(keys, names);
            names
        });
        Box::new(names.iter().copied().map(|name| name as &str))
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        let (members, length) = self.listing(glue::unlisted(self.handle).kind());
        (0..length / 2)
            .map(|index| self.unlisted_entry(members, index))
            .collect()
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let first = keys.first().filter(|key| key.name().is_some())?.id();
        let more = keys[1..]
            .iter()
            .zip(first + 1..)
            .take_while(|(key, id)| key.id() == *id && key.name().is_some());
        let answer = glue::walk(self.handle, first, 1 + more.count());
        if answer.kind() == Kind::Unnamed {
            return self.walk_once_named(keys);
        }
        let taken = answer.taken();
        Some((
            self.reader
                .value(answer, self.then(Access::Keys(first, taken)))?,
            taken,
        ))
    }

    fn handle(&self) -> Option<usize> {
        Some(self.handle as usize)
    }

    fn copied(&self) -> Option<Value<'_>> {
        self.through_json()
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        glue::isWithin(self.handle, bounds)
    }
}
