//! A small JSON document in one block of memory.
//!
//! [`Data`] gives each string, list and map an allocation of its own. That lets results share them, but it is slow to
//! make, and each key of a path costs two reads from scattered memory. Here a node points straight at its children,
//! which lie beside it, so a key costs one read.

use std::slice;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::key::Tag;
use super::{
    BigInt, Data, DataRef, Elements, HostList, HostMap, Key, List, Map, ToValue, Value, json,
};

/// A longer text is not packed. Copying its parts into results, instead of sharing them, would cost too much.
const MOST_BYTES: usize = 16 << 10;

/// One value of a packed document.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Null,
    Bool(bool),
    Int(i64),
    BigInt(BigInt),
    /// A finite float.
    Float(f64),
    Str(&'a str),
    List(&'a [Node<'a>]),
    Map {
        /// The [bit](Tag::bit) of each key is set here, so that most misses need no search.
        key_bits: u32,
        entries: &'a [Entry<'a>],
    },
}

/// One entry of a packed map.
#[derive(Clone, Copy)]
// Reading a key then touches one cache line.
#[repr(align(64))]
pub struct Entry<'a> {
    pub(super) tag: Tag,
    pub(super) value: Node<'a>,
    pub(super) key: &'a str,
}

self_cell!(
    /// The block, and the root node that points into it.
    struct Block {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Node,
    }
);

/// What the clones of a packed object share.
struct Shared {
    block: Block,
    /// The same as owned data, which is made when something first asks for that.
    data: OnceLock<Data>,
}

self_cell!(
    /// A packed JSON object. It has its own copy of the root node, which saves every run one read from memory.
    pub(super) struct Packed {
        owner: Arc<Shared>,
        #[covariant]
        dependent: Node,
    }
);

impl Clone for Packed {
    fn clone(&self) -> Self {
        Self::of(self.borrow_owner().clone())
    }
}

impl Packed {
    /// Packs `text`, unless it is large, malformed or no object.
    pub fn from_json(text: &str) -> Option<Self> {
        if text.len() > MOST_BYTES {
            return None;
        }
        // The nodes of a usual document take about five times as much as its text.
        let arena = MutBorrow::new(Bump::with_capacity(6 * text.len()));
        let block = Block::try_new(arena, |arena| {
            json::pack(text, arena.borrow_mut()).ok_or(())
        });
        Some(Self::of(Arc::new(Shared {
            block: block.ok()?,
            data: OnceLock::new(),
        })))
    }

    fn of(shared: Arc<Shared>) -> Self {
        Self::new(shared, |shared| *shared.block.borrow_dependent())
    }

    #[inline(always)]
    pub fn root(&self) -> &Node<'_> {
        self.borrow_dependent()
    }

    #[inline]
    pub fn as_data(&self) -> &Data {
        let data = &self.borrow_owner().data;
        data.get_or_init(|| self.root().to_data())
    }
}

impl Node<'_> {
    fn to_data(self) -> Data {
        match self {
            Self::Null => Data::Null,
            Self::Bool(bool) => Data::Bool(bool),
            Self::Int(int) => Data::Int(int),
            Self::BigInt(int) => Data::BigInt(int),
            Self::Float(float) => Data::Float(float),
            Self::Str(text) => text.into(),
            Self::List(items) => Data::list(items.iter().map(|item| item.to_data())),
            Self::Map { entries, .. } => Data::map(
                entries
                    .iter()
                    .map(|entry| (entry.key, entry.value.to_data())),
            ),
        }
    }

    /// Follows one key into a map or a list. In a map it first tries the position where the key was last found.
    #[inline(always)]
    pub(super) fn step(&self, key: &Key) -> Option<&Self> {
        let &Self::Map { key_bits, entries } = self else {
            std::hint::cold_path();
            let items = self.items()?;
            return items.get(key.position_in(items.len())?);
        };
        if let Some(entry) = entries.get(key.hint())
            && entry.tag == key.exact_tag
        {
            return Some(&entry.value);
        }
        std::hint::cold_path();
        if key_bits & key.bit == 0 {
            return None;
        }
        search(entries, key)
    }

    #[inline(always)]
    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    fn entries(&self) -> &[Entry<'_>] {
        if let Self::Map { entries, .. } = self {
            entries
        } else {
            &[]
        }
    }

    /// Reads an int or a float as a float.
    #[inline(always)]
    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(float) => Some(float),
            Self::Int(int) => Some(int as f64),
            _ => None,
        }
    }
}

/// Looks `key` up after its hint has missed.
#[inline(never)]
fn search<'n, 'a>(entries: &'n [Entry<'a>], key: &Key) -> Option<&'n Node<'a>> {
    let at = if key.exact_tag.is_exact() {
        entries.iter().position(|entry| entry.tag == key.exact_tag)
    } else {
        entries
            .iter()
            .position(|entry| Some(entry.key) == key.name())
    }?;
    key.remember(at);
    Some(&entries[at].value)
}

impl<'a> Entry<'a> {
    #[inline(always)]
    pub(super) fn pair(&'a self) -> (&'a str, Value<'a>) {
        (self.key, self.value.to_value())
    }
}

impl ToValue for Node<'_> {
    #[inline(always)]
    fn to_value(&self) -> Value<'_> {
        match *self {
            Self::Null => Value::Null,
            Self::Bool(bool) => Value::Bool(bool),
            Self::Int(int) => Value::Int(int),
            Self::BigInt(int) => Value::BigInt(int),
            Self::Float(float) => Value::Float(float),
            Self::Str(text) => Value::Str(text),
            Self::List(_) => Value::List(List::new(self)),
            Self::Map { .. } => Value::Map(Map::new(self)),
        }
    }
}

impl HostList for Node<'_> {
    fn count(&self) -> usize {
        self.items().map_or(0, <[Self]>::len)
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.items()?.get(index).map(Self::to_value)
    }

    fn known_elements(&self) -> Option<Elements<'_>> {
        Some(Elements::Packed(self.items()?.iter()))
    }
}

impl HostMap for Node<'_> {
    fn count(&self) -> usize {
        self.entries().len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        let (tag, mut entries) = (Tag::of(key), self.entries().iter());
        let entry = entries.find(|entry| entry.tag == tag && (tag.is_exact() || entry.key == key));
        Some(entry?.value.to_value())
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(self.entries().iter().map(Entry::pair))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let (reached, taken) = DataRef::walk(self, keys);
        (taken > 0).then(|| (reached.value(), taken))
    }

    fn packed(&self) -> Option<slice::Iter<'_, Entry<'_>>> {
        Some(self.entries().iter())
    }
}
