//! Values of which no two are equal, in the order in which they first came.

use bumpalo::Bump;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::value::{ListBuilder, Value};

pub(crate) struct Distinct<'a> {
    pub seed: RandomState,
    pub kept: ListBuilder<'a>,
    positions: HashTable<(u64, usize), &'a Bump>,
}

impl<'a> Distinct<'a> {
    #[inline]
    pub fn new(most: usize, arena: &'a Bump) -> Self {
        let positions = HashTable::with_capacity_in(most, arena);
        Self { seed: RandomState::default(), kept: ListBuilder::new(most, arena), positions }
    }

    /// Gives the position of the earlier value that `equals` accepts, or else keeps `item`.
    #[inline(always)]
    pub fn add(&mut self, item: Value<'a>, hash: u64, mut equals: impl FnMut(Value<'a>) -> bool) -> Option<usize> {
        let kept = self.kept.as_slice();
        let twin = self.positions.find(hash, |&(other, at)| other == hash && equals(kept[at])).map(|twin| twin.1);
        if twin.is_none() {
            self.positions.insert_unique(hash, (hash, kept.len()), |entry| entry.0);
            *self.kept.next_entry() = item;
        }
        twin
    }
}
