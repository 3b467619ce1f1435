//! Lists and maps that are made from the host's own only when a program looks into them.
//!
//! Python copies one of its lists far more quickly than the engine can read it. A result such as `messages + [reply]`
//! therefore stays a [`Recipe`], which the exporter follows by the host's own means. The caller charges the fuel
//! beforehand, as if the work were done at once.

use std::cell::OnceCell;
use std::ops::Range;

use bumpalo::Bump;

use super::{
    Elements, FAVOURS_SPEED, HostList, HostMap, List, Map, MapBuilder, Value, with_entries,
};

/// How a list is made from other lists `L` or from a map `M`.
#[derive(Clone)]
pub enum Recipe<L, M> {
    /// The elements in a range.
    Part(L, Range<usize>),
    /// The elements, last first.
    Reversed(L),
    /// The elements of one list, and then those of another.
    Joined(L, L),
    /// The keys in order.
    Keys(M),
    /// The values in order.
    Values(M),
}

impl<'a> Recipe<List<'a>, Map<'a>> {
    /// Returns the list, which is deferred if the host could make it in bulk.
    #[inline(always)]
    pub(crate) fn make(self, arena: &'a Bump) -> Value<'a> {
        Value::List(if FAVOURS_SPEED && self.is_bulk() {
            List::new(arena.alloc(DeferredList {
                recipe: self,
                arena,
                list: OnceCell::new(),
            }))
        } else {
            self.follow(arena)
        })
    }

    #[inline(always)]
    fn is_bulk(&self) -> bool {
        let is_bulk = |list: &List<'_>| list.host().is_some_and(HostList::is_bulk);
        // One deferred list never holds another, since a chain of them could overflow the stack.
        let is_made = |list: &List<'_>| list.host().and_then(HostList::recipe).is_none();
        match self {
            Self::Part(list, _) | Self::Reversed(list) => is_bulk(list),
            Self::Joined(first, second) => {
                (is_bulk(first) && is_made(second)) || (is_bulk(second) && is_made(first))
            }
            Self::Keys(map) | Self::Values(map) => map.host().is_some_and(HostMap::is_bulk),
        }
    }

    #[inline(always)]
    fn follow(self, arena: &'a Bump) -> List<'a> {
        let blanks = |count| arena.alloc_slice_fill_with(count, |_| Value::Null);
        match self {
            Self::Part(list, range) => list.part(range, arena),
            Self::Reversed(list) => {
                let values = blanks(list.len());
                list.copy_reversed_to(values);
                List::of(values, arena)
            }
            Self::Joined(first, second) => {
                let values = blanks(first.len() + second.len());
                second.copy_to(first.copy_to(values));
                List::of(values, arena)
            }
            Self::Keys(map) => with_entries!(map, |entries| {
                List::collect(map.len(), entries.map(|(key, _)| Value::Str(key)), arena)
            }),
            Self::Values(map) => with_entries!(map, |entries| {
                List::collect(map.len(), entries.map(|(_, value)| value), arena)
            }),
        }
    }
}

/// A list that follows its recipe on first use.
struct DeferredList<'a> {
    recipe: Recipe<List<'a>, Map<'a>>,
    arena: &'a Bump,
    list: OnceCell<List<'a>>,
}

impl<'a> DeferredList<'a> {
    fn list(&self) -> List<'a> {
        *self
            .list
            .get_or_init(|| self.recipe.clone().follow(self.arena))
    }
}

impl HostList for DeferredList<'_> {
    fn count(&self) -> usize {
        self.list().len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.list().get(index)
    }

    fn known_elements(&self) -> Option<Elements<'_>> {
        Some(self.list().elements())
    }

    fn recipe(&self) -> Option<Recipe<List<'_>, Map<'_>>> {
        Some(self.recipe.clone())
    }
}

/// The entries of two maps, which are gathered on first use. Under a shared key, the second wins and the place stays.
pub(crate) struct DeferredMerge<'a> {
    sources: [Map<'a>; 2],
    arena: &'a Bump,
    map: OnceCell<Map<'a>>,
}

impl<'a> DeferredMerge<'a> {
    /// Defers the merge if the host could do it in bulk, which takes maps that have only what they list.
    pub fn of(sources: [Map<'a>; 2], arena: &'a Bump) -> Option<Map<'a>> {
        // A folded constant is stored data, which the exporter copies as it does a map that the program has built.
        let is_engines = |map: &Map<'_>| map.host().is_none_or(|host| host.stored().is_some());
        let is_fit = |map: &Map<'_>| match map.host() {
            Some(host) if is_engines(map) => {
                host.unlisted().is_empty() && host.aliases().is_empty()
            }
            Some(host) => host.is_bulk(),
            None => true,
        };
        let is_bulk =
            FAVOURS_SPEED && !sources.iter().all(is_engines) && sources.iter().all(is_fit);
        is_bulk.then(|| {
            Map::new(arena.alloc(Self {
                sources,
                arena,
                map: OnceCell::new(),
            }))
        })
    }

    fn map(&self) -> Map<'a> {
        *self.map.get_or_init(|| {
            let [first, second] = self.sources;
            let mut merged = MapBuilder::new(first.len() + second.len(), self.arena);
            for (key, value) in first.iter().chain(second.iter()) {
                merged.insert(key, value);
            }
            merged.finish()
        })
    }
}

impl HostMap for DeferredMerge<'_> {
    fn count(&self) -> usize {
        self.map().len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.map().get(key)
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(self.map().iter())
    }

    fn has_computed_keys(&self) -> bool {
        self.sources.iter().any(|map| map.has_computed_keys())
    }

    fn merged_from(&self) -> Option<[Map<'_>; 2]> {
        Some(self.sources)
    }
}
