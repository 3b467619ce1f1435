//! Arrays and objects as the engine's lists and maps.

use flowexpr::{HostList, HostMap, Key, Value};

use super::trail::{Step, Trail};
use super::{Reader, Unusable};
use crate::glue::{self, Handle, Kind, SLOT};

/// An array or an object.
pub(super) struct Container<'a> {
    pub reader: &'a Reader<'a>,
    pub handle: Handle,
    /// That of an array when it was first seen.
    pub length: u32,
    pub trail: Trail<'a>,
}

impl<'a> Container<'a> {
    #[inline(always)]
    fn then(&self, step: Step<'a>) -> Trail<'a> {
        // SAFETY: every container lies in the reader's arena, which lasts for `'a`.
        Trail { parent: Some(unsafe { &*std::ptr::from_ref(self) }), step }
    }

    /// The handle and the length of an array of the keys.
    fn keys(&self) -> (Handle, usize) {
        if glue::keys(self.handle).kind() == Kind::Unusable {
            self.spoil("keys that cannot be listed");
        }
        (SLOT.handle.get(), SLOT.length.get() as usize)
    }

    #[cold]
    fn spoil(&self, what: &'static str) {
        let unusable = Unusable { what: Ok(what), trail: self.then(Step::Computed) };
        self.reader.spoiled.set(Some(self.reader.arena.alloc(unusable)));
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
        let value = || self.reader.value(glue::element(self.handle, index), self.then(Step::Index(index)));
        (index < self.length as usize).then(|| value().unwrap_or(Value::Null))
    }

    fn handle(&self) -> Option<usize> {
        Some(self.handle as usize)
    }
}

impl HostMap for Container<'_> {
    fn count(&self) -> usize {
        self.keys().1
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.reader.value(glue::member(self.handle, key.as_ptr(), key.len()), self.then(Step::Computed))
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        let (keys, count) = self.keys();
        Box::new((0..count).map(move |index| {
            let key = self.reader.text(glue::element(keys, index)).unwrap_or_else(|| {
                self.spoil("a key with a lone surrogate");
                "\u{fffd}"
            });
            let value = self.reader.value(glue::memberAt(self.handle, keys, index), self.then(Step::Name(key)));
            (key, value.unwrap_or(Value::Null))
        }))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let first = keys.first().filter(|key| key.name().is_some())?.id();
        let more = keys[1..].iter().zip(first + 1..).take_while(|(key, id)| key.id() == *id && key.name().is_some());
        let answer = glue::walk(self.handle, first, 1 + more.count());
        if answer.kind() == Kind::Unnamed {
            return self.walk_once_named(keys);
        }
        let taken = answer.taken();
        Some((self.reader.value(answer, self.then(Step::Keys(first, taken)))?, taken))
    }

    fn handle(&self) -> Option<usize> {
        Some(self.handle as usize)
    }
}
