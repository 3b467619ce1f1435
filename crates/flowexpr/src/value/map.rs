//! Borrowed maps, which a program has built in its arena or which belong to the host.

use std::cell::{Cell, OnceCell};
use std::slice;
use std::sync::Arc;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::packed::Entry;
use super::{Data, DataMap, HostMap, Key, KeyIndex, Measure, Name, ToValue, Value, same_text};
use crate::error::Error;

type Pair<'a> = (&'a str, Value<'a>);

/// Runs `$work` with `$entries` bound to an iterator over a map's entries, as `with_values` does for a list.
macro_rules! with_entries {
    ($map:expr, |$entries:pat_param| $work:expr) => {
        match $map.stored() {
            Some(stored) => {
                let $entries = stored
                    .iter()
                    .map(|(key, data)| (key, $crate::value::ToValue::to_value(data)));
                $work
            }
            None => {
                let $entries = $map.iter();
                $work
            }
        }
    };
}
pub(crate) use with_entries;

/// A borrowed map with string keys, in order.
#[derive(Clone, Copy)]
pub struct Map<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    Built(&'a Built<'a>),
    Host(&'a dyn HostMap),
}

/// A map that a program has built. Only a large one has an index.
struct Built<'a> {
    entries: &'a [Pair<'a>],
    index: Option<&'a KeyIndex<&'a Bump>>,
    measure: OnceCell<Measure>,
    has_computed_keys: Cell<bool>,
}

/// Finds `key` through the index if there is one, and otherwise by a scan.
#[inline(always)]
fn position(entries: &[Pair<'_>], index: Option<&KeyIndex<&Bump>>, key: &str) -> Option<usize> {
    match index {
        Some(index) => index.find(key, |at| entries[at].0),
        None => entries.iter().position(|entry| same_text(entry.0, key)),
    }
}

/// Builds an index of `entries` that holds `capacity` keys before it grows.
#[inline(never)]
fn index_of<'a>(
    entries: &[Pair<'_>],
    capacity: usize,
    arena: &'a Bump,
) -> &'a mut KeyIndex<&'a Bump> {
    arena.alloc(KeyIndex::new(
        entries.len(),
        capacity,
        |at| entries[at].0,
        arena,
    ))
}

impl<'a> Built<'a> {
    #[inline(always)]
    fn member(&self, key: &Key) -> Option<&'a Value<'a>> {
        match self.index {
            None => self.entries.iter().find(|entry| key.is(entry.0)),
            index => self
                .entries
                .get(position(self.entries, index, key.name()?)?),
        }
        .map(|entry| &entry.1)
    }
}

impl<'a> Map<'a> {
    /// A view of the host's map.
    #[inline]
    pub fn new(host: &'a dyn HostMap) -> Self {
        Self(Repr::Host(host))
    }

    /// A map of entries whose keys are known to differ.
    #[inline(always)]
    pub(crate) fn of(entries: &'a [Pair<'a>], arena: &'a Bump) -> Self {
        // Most built maps are results that nothing looks into, so indexing pays only for large ones.
        let index = (entries.len() > 64).then(|| &*index_of(entries, entries.len(), arena));
        Self(Repr::Built(arena.alloc_with(|| Built {
            entries,
            index,
            measure: OnceCell::new(),
            has_computed_keys: Cell::new(false),
        })))
    }

    /// Makes a map of the `listed` entries in which `unlisted` members and `aliases` can be read by name too.
    pub(crate) fn record(listed: Self, unlisted: Self, aliases: Self, arena: &'a Bump) -> Self {
        Self::new(arena.alloc(Record {
            listed,
            unlisted,
            aliases,
        }))
    }

    /// The number of entries.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Repr::Built(built) => built.entries.len(),
            Repr::Host(host) => host.count(),
        }
    }

    /// Whether there are no entries.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The value under `key`.
    #[inline]
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        match self.0 {
            Repr::Built(built) => {
                position(built.entries, built.index, key).map(|at| built.entries[at].1)
            }
            Repr::Host(host) => host.member(key),
        }
    }

    /// The entries in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        match self.0 {
            Repr::Built(built) => Entries::Built(built.entries.iter()),
            Repr::Host(host) => match host.stored() {
                Some(stored) => Entries::Stored(stored.entries().iter()),
                None => host
                    .packed()
                    .map_or_else(|| Entries::Host(host.members()), Entries::Packed),
            },
        }
    }

    /// The members that can be read by name alone. See [`HostMap::unlisted`].
    #[inline]
    pub fn unlisted(self) -> Vec<(&'a str, Value<'a>)> {
        self.host().map_or_else(Vec::new, HostMap::unlisted)
    }

    /// Whether there is a value under `key`. It is an error to ask for a member that the host does not read.
    #[inline]
    pub(crate) fn has(self, key: &str) -> Result<bool, Error> {
        self.get(key).map_or(Ok(false), Value::is_present)
    }

    /// Whether an unlisted member stands only for its object's identity. See [`Opaque`](super::Opaque::unread_member_of).
    pub(crate) fn is_identity((name, value): Pair<'_>) -> bool {
        name.is_empty() && value.unread_member_of().is_some()
    }

    /// Whether it has neither entries nor unlisted members.
    pub(crate) fn has_no_members(self) -> bool {
        self.is_empty() && self.unlisted().into_iter().all(Self::is_identity)
    }

    /// Refuses to write a map without entries as `{}` if it has members that the host does not read.
    pub(super) fn check_written_empty(self) -> Result<(), Error> {
        let mut members = self
            .unlisted()
            .into_iter()
            .filter(|&member| !Self::is_identity(member));
        let present = members.try_for_each(|(_, value)| value.is_present().map(drop));
        present.map_err(|error| error.with_help("its object has nothing that can be written out"))
    }

    /// Whether `key` reads a member that is never listed, by its own name or by an alias.
    #[doc(hidden)]
    pub fn hides(self, key: &str) -> bool {
        let Some(host) = self.host() else {
            return false;
        };
        let key = host
            .aliases()
            .into_iter()
            .find(|(alias, _)| *alias == key)
            .map_or(key, |(_, own)| own);
        host.unlisted().iter().any(|(name, _)| *name == key)
    }

    /// Whether some of its keys came from values, as those of `group_by` do. No error may name such a key.
    #[inline]
    pub(crate) fn has_computed_keys(self) -> bool {
        match self.0 {
            Repr::Built(built) => built.has_computed_keys.get(),
            Repr::Host(host) => host.has_computed_keys(),
        }
    }

    /// Records whether a map that has just been built [has computed keys](Self::has_computed_keys).
    #[inline]
    pub(crate) fn with_computed_keys(self, are_computed: bool) -> Self {
        if let Repr::Built(built) = self.0 {
            built.has_computed_keys.set(are_computed);
        }
        self
    }

    /// The host's map, unless a program built this one.
    pub fn host(self) -> Option<&'a dyn HostMap> {
        if let Repr::Host(host) = self.0 {
            Some(host)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.iter().map(|(key, _)| key)
    }

    /// Returns the value under the first key that `is_wanted`, and reads no other value.
    #[inline]
    pub(crate) fn find(self, is_wanted: impl Fn(&str) -> bool) -> Option<Value<'a>> {
        let key = match self.host().filter(|host| host.stored().is_none()) {
            Some(host) => host.names().find(|key| is_wanted(key)),
            None => self.keys().find(|key| is_wanted(key)),
        };
        self.get(key?)
    }

    /// Returns the cached measure, or calls `compute`. The measure of a host's map is never cached.
    #[inline]
    pub(super) fn measure(self, compute: impl FnOnce() -> Option<Measure>) -> Option<Measure> {
        match self.0 {
            Repr::Built(built) => Measure::remembered(Some(&built.measure), None, compute),
            Repr::Host(host) => {
                Measure::remembered(None, host.stored().map(|map| &map.measure), compute)
            }
        }
    }

    /// The owned map behind this view, if it is [`Data`].
    #[inline]
    pub(crate) fn stored(self) -> Option<&'a Arc<DataMap>> {
        self.host()?.stored()
    }

    /// See [`HostMap::walk`].
    #[inline]
    pub(super) fn walk(self, keys: &[Key]) -> Option<(Value<'a>, usize)> {
        match self.0 {
            Repr::Built(_) => self
                .walk_built(keys)
                .map(|(reached, taken)| (*reached, taken)),
            Repr::Host(host) => host.walk(keys),
        }
    }

    /// Follows `keys` as [`walk`](Self::walk) does, but stops at a map that belongs to the host.
    #[inline(never)]
    pub(crate) fn walk_built(self, keys: &[Key]) -> Option<(&'a Value<'a>, usize)> {
        let Repr::Built(built) = self.0 else {
            return None;
        };
        let (mut reached, mut taken) = (built.member(keys.first()?)?, 1);
        while let (Value::Map(Self(Repr::Built(inner))), Some(key)) = (reached, keys.get(taken))
            && let Some(next) = inner.member(key)
        {
            (reached, taken) = (next, taken + 1);
        }
        Some((reached, taken))
    }
}

/// A copy in the arena of a map that has more than it lists.
struct Record<'a> {
    listed: Map<'a>,
    unlisted: Map<'a>,
    /// The key that each alias stands for.
    aliases: Map<'a>,
}

impl HostMap for Record<'_> {
    fn count(&self) -> usize {
        self.listed.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        let key = self.aliases.get(key).and_then(Value::as_str).unwrap_or(key);
        let any_name = || self.unlisted.get("*").filter(|member| member.is_property());
        self.unlisted
            .get(key)
            .or_else(|| self.listed.get(key))
            .or_else(any_name)
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(self.listed.iter())
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        self.unlisted.iter().collect()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        self.aliases
            .iter()
            .filter_map(|(alias, key)| Some((alias, key.as_str()?)))
            .collect()
    }

    fn has_computed_keys(&self) -> bool {
        self.listed.has_computed_keys()
    }
}

/// An iterator over a map's entries, which needs a box only for a map of the host's.
enum Entries<'a> {
    Built(slice::Iter<'a, Pair<'a>>),
    Stored(slice::Iter<'a, (Name, Data)>),
    Packed(slice::Iter<'a, Entry<'a>>),
    Host(Box<dyn Iterator<Item = Pair<'a>> + 'a>),
}

impl<'a> Iterator for Entries<'a> {
    type Item = Pair<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Pair<'a>> {
        match self {
            Self::Built(entries) => entries.next().copied(),
            Self::Stored(entries) => entries
                .next()
                .map(|(name, data)| (name.as_str(), data.to_value())),
            Self::Packed(_) if !super::FAVOURS_SPEED => unreachable!("this build packs nothing"),
            Self::Packed(entries) => entries.next().map(Entry::pair),
            Self::Host(entries) => entries.next().map(|(key, value)| (key, value.aside())),
        }
    }
}

/// A map that grows in the arena. The caller charges the fuel for each entry.
pub(crate) struct MapBuilder<'a> {
    entries: ArenaVec<'a, Pair<'a>>,
    index: Option<&'a mut KeyIndex<&'a Bump>>,
}

impl<'a> MapBuilder<'a> {
    #[inline]
    pub fn new(capacity: usize, arena: &'a Bump) -> Self {
        Self {
            entries: ArenaVec::with_capacity_in(capacity, arena),
            index: None,
        }
    }

    /// Sets `key` and returns its position. A repeated key keeps its first position and takes the last value.
    #[inline(always)]
    pub fn insert(&mut self, key: &'a str, value: Value<'a>) -> usize {
        let at = self.place(key);
        self.entries[at].1 = value;
        at
    }

    /// The value under `key`, which is null if the key is new.
    #[inline(always)]
    pub fn entry(&mut self, key: &'a str) -> &mut Value<'a> {
        let at = self.place(key);
        &mut self.entries[at].1
    }

    pub fn has(&self, key: &str) -> bool {
        position(&self.entries, self.index.as_deref(), key).is_some()
    }

    /// The position of `key`, which is added with null if it is new.
    #[inline(always)]
    pub fn place(&mut self, key: &'a str) -> usize {
        position(&self.entries, self.index.as_deref(), key).unwrap_or_else(|| {
            self.entries.push((key, Value::Null));
            if self.entries.len() > KeyIndex::SCANNED {
                self.index_last();
            }
            self.entries.len() - 1
        })
    }

    /// Adds the newest entry to the index, and builds the index if there is none yet.
    #[inline(never)]
    fn index_last(&mut self) {
        let (entries, arena) = (&self.entries, self.entries.bump());
        match &mut self.index {
            Some(index) => index.push(|at| entries[at].0),
            None => self.index = Some(index_of(entries, entries.capacity(), arena)),
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value<'a>> {
        self.entries.iter_mut().map(|entry| &mut entry.1)
    }

    #[inline]
    pub fn finish(self) -> Map<'a> {
        let arena = self.entries.bump();
        let built = Built {
            entries: self.entries.into_bump_slice(),
            index: self.index.map(|index| &*index),
            measure: OnceCell::new(),
            has_computed_keys: Cell::new(false),
        };
        Map(Repr::Built(arena.alloc(built)))
    }
}
