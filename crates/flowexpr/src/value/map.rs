//! Maps: built in the arena, or the host's.

use std::cell::{Cell, OnceCell};
use std::slice;
use std::sync::Arc;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::{Data, DataMap, HostMap, Key, KeyIndex, Measure, Name, ToValue, Value, same_text};

type Entry<'a> = (&'a str, Value<'a>);

/// Runs `$work` with `$entries` bound to an iterator over a map's entries, as `with_values` does for a list.
macro_rules! with_entries {
    ($map:expr, |$entries:pat_param| $work:expr) => {
        match $map.stored() {
            Some(stored) => {
                let $entries = stored.iter().map(|(key, data)| (key, $crate::value::ToValue::to_value(data)));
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

struct Built<'a> {
    entries: &'a [Entry<'a>],
    index: Option<&'a KeyIndex<&'a Bump>>,
    measure: OnceCell<Measure>,
    has_computed_keys: Cell<bool>,
}

#[inline(always)]
fn position(entries: &[Entry<'_>], index: Option<&KeyIndex<&Bump>>, key: &str) -> Option<usize> {
    match index {
        Some(index) => index.find(key, |at| entries[at].0),
        None => entries.iter().position(|entry| same_text(entry.0, key)),
    }
}

#[inline(never)]
fn index_of<'a>(entries: &[Entry<'_>], room: usize, arena: &'a Bump) -> &'a mut KeyIndex<&'a Bump> {
    arena.alloc(KeyIndex::new(entries.len(), room, |at| entries[at].0, arena))
}

impl<'a> Built<'a> {
    #[inline(always)]
    fn member(&self, key: &Key) -> Option<&'a Value<'a>> {
        match self.index {
            None => self.entries.iter().find(|entry| key.is(entry.0)),
            index => self.entries.get(position(self.entries, index, key.name()?)?),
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
    pub(crate) fn of(entries: &'a [Entry<'a>], arena: &'a Bump) -> Self {
        // Most built maps are results that nothing looks into, so indexing pays only for large ones.
        let index = (entries.len() > 64).then(|| &*index_of(entries, entries.len(), arena));
        Self(Repr::Built(arena.alloc_with(|| Built {
            entries,
            index,
            measure: OnceCell::new(),
            has_computed_keys: Cell::new(false),
        })))
    }

    /// `listed`, with members that only a name leads to, and with the key that each alias stands for.
    pub(crate) fn record(listed: Self, unlisted: Self, aliases: Self, arena: &'a Bump) -> Self {
        Self::new(arena.alloc(Record { listed, unlisted, aliases }))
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
            Repr::Built(built) => position(built.entries, built.index, key).map(|at| built.entries[at].1),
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
                None => Entries::Host(host.members()),
            },
        }
    }

    /// The members that can be read by name alone. See [`HostMap::unlisted`].
    #[inline]
    pub fn unlisted(self) -> Vec<(&'a str, Value<'a>)> {
        self.host().map_or_else(Vec::new, HostMap::unlisted)
    }

    /// Whether `key` reads a member that is never listed, by its own name or by an alias.
    pub fn hides(self, key: &str) -> bool {
        let Some(host) = self.host() else { return false };
        let key = host.aliases().into_iter().find(|(alias, _)| *alias == key).map_or(key, |(_, own)| own);
        host.unlisted().iter().any(|(name, _)| *name == key)
    }

    /// Whether some of its keys came from values, as those of `group_by` do. No error may name such a key.
    #[inline]
    pub(crate) fn has_computed_keys(self) -> bool {
        match self.0 {
            Repr::Built(built) => built.has_computed_keys.get(),
            Repr::Host(host) => host.stored().is_some_and(|stored| stored.has_computed_keys),
        }
    }

    /// Says of a map that has just been built whether it [has computed keys](Self::has_computed_keys).
    #[inline]
    pub(crate) fn with_computed_keys(self, are_computed: bool) -> Self {
        if let Repr::Built(built) = self.0 {
            built.has_computed_keys.set(are_computed);
        }
        self
    }

    /// The host's map, unless a program built this one.
    pub fn host(self) -> Option<&'a dyn HostMap> {
        if let Repr::Host(host) = self.0 { Some(host) } else { None }
    }

    #[inline]
    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.iter().map(|(key, _)| key)
    }

    /// The measure that `take` gives, which is remembered unless the map is the host's.
    #[inline]
    pub(super) fn measure(self, take: impl FnOnce() -> Option<Measure>) -> Option<Measure> {
        match self.0 {
            Repr::Built(built) => Measure::remembered(Some(&built.measure), None, take),
            Repr::Host(host) => Measure::remembered(None, host.stored().map(|map| &map.measure), take),
        }
    }

    #[inline]
    pub(crate) fn stored(self) -> Option<&'a Arc<DataMap>> {
        self.host()?.stored()
    }

    /// See [`HostMap::walk`].
    #[inline]
    pub(super) fn walk(self, keys: &[Key]) -> Option<(Value<'a>, usize)> {
        match self.0 {
            Repr::Built(_) => self.walk_built(keys).map(|(reached, taken)| (*reached, taken)),
            Repr::Host(host) => host.walk(keys),
        }
    }

    /// As `walk`, as far as the maps are built ones.
    #[inline(never)]
    pub(crate) fn walk_built(self, keys: &[Key]) -> Option<(&'a Value<'a>, usize)> {
        let Repr::Built(built) = self.0 else { return None };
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
pub(super) struct Record<'a> {
    pub listed: Map<'a>,
    pub unlisted: Map<'a>,
    /// The key that each alias stands for.
    pub aliases: Map<'a>,
}

impl HostMap for Record<'_> {
    fn count(&self) -> usize {
        self.listed.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        let key = self.aliases.get(key).and_then(Value::as_str).unwrap_or(key);
        self.unlisted.get(key).or_else(|| self.listed.get(key))
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(self.listed.iter())
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        self.unlisted.iter().collect()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        self.aliases.iter().filter_map(|(alias, key)| Some((alias, key.as_str()?))).collect()
    }
}

enum Entries<'a> {
    Built(slice::Iter<'a, Entry<'a>>),
    Stored(slice::Iter<'a, (Name, Data)>),
    Host(Box<dyn Iterator<Item = Entry<'a>> + 'a>),
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        match self {
            Self::Built(entries) => entries.next().copied(),
            Self::Stored(entries) => entries.next().map(|(name, data)| (name.as_str(), data.to_value())),
            Self::Host(entries) => entries.next().map(|(key, value)| (key, value.aside())),
        }
    }
}

/// A map that grows in the arena. Whoever inserts has paid for the entry.
pub(crate) struct MapBuilder<'a> {
    entries: ArenaVec<'a, Entry<'a>>,
    index: Option<&'a mut KeyIndex<&'a Bump>>,
}

impl<'a> MapBuilder<'a> {
    #[inline]
    pub fn new(capacity: usize, arena: &'a Bump) -> Self {
        Self { entries: ArenaVec::with_capacity_in(capacity, arena), index: None }
    }

    /// Sets `key` and gives its position. A repeated key keeps its first place and takes the last value.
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
