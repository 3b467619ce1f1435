//! A hash set of values that keeps the order in which they first came, for filters that remove duplicates.

use bumpalo::Bump;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::value::{ListBuilder, Value};

pub(crate) struct Distinct<'a> {
    /// The seed with which the caller must hash each value.
    pub seed: RandomState,
    /// The distinct values so far.
    pub kept: ListBuilder<'a>,
    /// The hash of each kept value, with its position.
    positions: HashTable<(u64, usize), &'a Bump>,
}

impl<'a> Distinct<'a> {
    /// Makes a set with room for `most` values.
    #[inline]
    pub fn new(most: usize, arena: &'a Bump) -> Self {
        let positions = HashTable::with_capacity_in(most, arena);
        Self {
            seed: RandomState::default(),
            kept: ListBuilder::new(most, arena),
            positions,
        }
    }

    /// Returns the position of an earlier value that `equals` accepts, or else keeps `item` and returns `None`.
    #[inline(always)]
    pub fn add(
        &mut self,
        item: Value<'a>,
        hash: u64,
        mut equals: impl FnMut(Value<'a>) -> bool,
    ) -> Option<usize> {
        let kept = self.kept.as_slice();
        let twin = self
            .positions
            .find(hash, |&(other, at)| other == hash && equals(kept[at]))
            .map(|twin| twin.1);
        if twin.is_none() {
            self.positions
                .insert_unique(hash, (hash, kept.len()), |entry| entry.0);
            *self.kept.next_entry() = item;
        }
        twin
    }
}
