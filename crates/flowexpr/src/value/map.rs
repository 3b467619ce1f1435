//! Maps: built in the arena, or the host's.

use std::slice;
use std::sync::Arc;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::Value;
use crate::data::{DataMap, HostMap, Key, KeyIndex};

type Entry<'a> = (&'a str, Value<'a>);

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
}

#[inline]
fn position(entries: &[Entry<'_>], index: Option<&KeyIndex<&Bump>>, key: &str) -> Option<usize> {
    match index {
        Some(index) => index.find(key, |at| entries[at].0),
        None => entries.iter().position(|entry| entry.0 == key),
    }
}

impl<'a> Map<'a> {
    /// A view of the host's map.
    #[inline]
    pub fn new(host: &'a dyn HostMap) -> Self {
        Self(Repr::Host(host))
    }

    /// A map of entries whose keys are known to differ.
    pub(crate) fn of(entries: &'a [Entry<'a>], arena: &'a Bump) -> Self {
        // Most built maps are results that nothing looks into, so indexing pays only for large ones.
        let index =
            (entries.len() > 64).then(|| &*arena.alloc(KeyIndex::new(entries.len(), |at| entries[at].0, arena)));
        Self(Repr::Built(arena.alloc(Built { entries, index })))
    }

    /// The number of entries.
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
    pub fn iter(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        match self.0 {
            Repr::Built(built) => Entries::Built(built.entries.iter()),
            Repr::Host(host) => Entries::Host(host.members()),
        }
    }

    /// The host's map, unless a program built this one.
    pub fn host(self) -> Option<&'a dyn HostMap> {
        if let Repr::Host(host) = self.0 { Some(host) } else { None }
    }

    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn stored(self) -> Option<&'a Arc<DataMap>> {
        self.host()?.stored()
    }

    /// See [`HostMap::walk`].
    #[inline]
    pub(super) fn walk(self, keys: &[Key]) -> Option<(Value<'a>, usize)> {
        match self.0 {
            Repr::Built(built) => {
                let key = keys.first()?;
                let at = match built.index {
                    None => built.entries.iter().position(|entry| key.is(entry.0)),
                    index => position(built.entries, index, key.name()?),
                };
                Some((built.entries[at?].1, 1))
            }
            Repr::Host(host) => host.walk(keys),
        }
    }
}

enum Entries<'a> {
    Built(slice::Iter<'a, Entry<'a>>),
    Host(Box<dyn Iterator<Item = Entry<'a>> + 'a>),
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        match self {
            Self::Built(entries) => entries.next().copied(),
            Self::Host(entries) => entries.next(),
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
    #[inline]
    pub fn insert(&mut self, key: &'a str, value: Value<'a>) -> usize {
        let entries = &mut self.entries;
        if let Some(at) = position(entries, self.index.as_deref(), key) {
            entries[at].1 = value;
            return at;
        }
        entries.push((key, value));
        let arena = entries.bump();
        match &mut self.index {
            Some(index) => index.push(|at| entries[at].0),
            None if entries.len() > KeyIndex::SCANNED => {
                self.index = Some(arena.alloc(KeyIndex::new(entries.len(), |at| entries[at].0, arena)));
            }
            None => {}
        }
        entries.len() - 1
    }

    #[inline]
    pub fn finish(self) -> Map<'a> {
        let arena = self.entries.bump();
        let built = Built { entries: self.entries.into_bump_slice(), index: self.index.map(|index| &*index) };
        Map(Repr::Built(arena.alloc(built)))
    }
}
