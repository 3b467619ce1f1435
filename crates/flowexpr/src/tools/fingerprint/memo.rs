//! Remembers something about a string, list or map, by its address, for as long as others hold it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use crate::value::{Data, DataList, DataMap};

/// What each entry counts for, when deciding whether it is time to forget those of dropped values.
const ENTRY_BYTES: u64 = 256;

/// A weak reference keeps an address taken, yet the value is freed and changed in place just as without it. Changing a
/// value moves it to a new address.
enum Anchor {
    Str(Weak<str>),
    List(Weak<DataList>),
    Map(Weak<DataMap>),
}

impl Anchor {
    fn is_alive(&self) -> bool {
        match self {
            Self::Str(text) => text.strong_count() > 0,
            Self::List(list) => list.strong_count() > 0,
            Self::Map(map) => map.strong_count() > 0,
        }
    }
}

pub(super) struct Memo<T> {
    entries: HashMap<usize, (Anchor, T)>,
    /// How many more bytes may be added before the next sweep.
    room: u64,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            room: 0,
        }
    }
}

impl<T> Memo<T> {
    pub fn get(&self, data: &Data) -> Option<&T> {
        self.entries.get(&data.address()?).map(|(_, known)| known)
    }

    /// Remembers `known` for `data`, which has about `bytes`.
    pub fn insert(&mut self, data: &Data, known: T, bytes: u64) {
        let anchor = match data {
            Data::Str(text) => Anchor::Str(Arc::downgrade(text)),
            Data::List(list) => Anchor::List(Arc::downgrade(list)),
            Data::Map(map) => Anchor::Map(Arc::downgrade(map)),
            _ => return,
        };
        self.room = self
            .room
            .checked_sub(ENTRY_BYTES + bytes)
            .unwrap_or_else(|| {
                self.entries.retain(|_, (anchor, _)| anchor.is_alive());
                (self.entries.capacity() as u64 + 1024) * ENTRY_BYTES
            });
        self.entries
            .extend(data.address().map(|address| (address, (anchor, known))));
    }
}
