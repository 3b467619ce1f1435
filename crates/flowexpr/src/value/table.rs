//! An ordered map from strings, which is scanned while it is small and indexed once it is not.

use std::hash::BuildHasher;

use allocator_api2::alloc::{Allocator, Global};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::key::{Key, Name, Tag};

/// A hash index over keys that are stored elsewhere. Its methods take `key_at`, which gives the key at a position.
#[derive(Clone)]
pub(crate) struct KeyIndex<A: Allocator = Global> {
    positions: HashTable<u32, A>,
    seed: RandomState,
}

impl KeyIndex {
    /// Up to this many keys, a scan beats hashing.
    pub const SCANNED: usize = 16;
}

impl<A: Allocator> KeyIndex<A> {
    /// Indexes the first `count` keys, with space for `capacity` of them.
    pub fn new<'k>(
        count: usize,
        capacity: usize,
        key_at: impl Fn(usize) -> &'k str + Copy,
        allocator: A,
    ) -> Self {
        let mut index = Self {
            positions: HashTable::with_capacity_in(capacity, allocator),
            seed: RandomState::default(),
        };
        (0..count).for_each(|_| index.push(key_at));
        index
    }

    /// Indexes the next position, whose key must be new.
    pub fn push<'k>(&mut self, key_at: impl Fn(usize) -> &'k str) {
        let hash = |at: &u32| self.seed.hash_one(key_at(*at as usize));
        let next = self.positions.len() as u32;
        self.positions.insert_unique(hash(&next), next, hash);
    }

    pub fn find<'k>(&self, key: &str, key_at: impl Fn(usize) -> &'k str) -> Option<usize> {
        self.positions
            .find(self.seed.hash_one(key), |&at| key_at(at as usize) == key)
            .map(|&at| at as usize)
    }
}

/// An ordered map from strings to `T`.
#[derive(Clone)]
pub(crate) struct Table<T> {
    entries: Vec<(Name, T)>,
    index: Option<Box<KeyIndex>>,
    /// One bit is set for the length of each key, modulo 64, so that most misses need no search.
    lengths: u64,
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self {
            entries: Vec::new(),
            index: None,
            lengths: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.entries
            .iter()
            .map(|(name, value)| (name.as_str(), value))
    }

    pub fn entries(&self) -> &[(Name, T)] {
        &self.entries
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    /// Returns false if no key is `length` bytes long. True does not prove that one is.
    #[inline(always)]
    pub fn may_have(&self, length: usize) -> bool {
        self.lengths >> (length % 64) & 1 == 1
    }

    #[inline(always)]
    fn position(&self, tag: Tag, key: &str) -> Option<usize> {
        match &self.index {
            None => self.entries.iter().position(|(name, _)| name.is(tag, key)),
            Some(index) => index
                .find(key, |at| self.entries[at].0.as_str())
                .filter(|&at| self.entries[at].0.tag == tag),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn get(&self, key: &str) -> Option<&T> {
        self.position(Tag::of(key), key)
            .map(|at| &self.entries[at].1)
    }

    /// Looks `key` up, first at the positions where it was found before.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn lookup(&self, key: &Key) -> Option<&T> {
        if let Some(value) = self.hinted(key, key.hint()) {
            return Some(value);
        }
        std::hint::cold_path();
        self.hinted(key, key.former_hint())
            .or_else(|| self.search(key))
    }

    /// The value at position `hint`, if that entry has the short name of `key`.
    #[inline(always)]
    fn hinted(&self, key: &Key, hint: usize) -> Option<&T> {
        self.entries
            .get(hint)
            .filter(|(name, _)| name.tag == key.exact_tag)
            .map(|(_, value)| value)
    }

    /// Looks `key` up after both hints have missed. In a small table a short name needs only its tag compared.
    #[inline(never)]
    fn search(&self, key: &Key) -> Option<&T> {
        let text = key.name().filter(|text| self.may_have(text.len()))?;
        if self.index.is_none() && text.len() < Tag::LONG as usize {
            let at = self
                .entries
                .iter()
                .position(|(name, _)| name.tag == key.exact_tag)?;
            key.remember(at);
            return Some(&self.entries[at].1);
        }
        self.search_by_text(key, text)
    }

    /// Looks up a long name, or any name in an indexed table.
    #[inline(never)]
    fn search_by_text(&self, key: &Key, text: &str) -> Option<&T> {
        let tag = Tag::of(text);
        if let Some((name, value)) = self.entries.get(key.hint())
            && name.is(tag, text)
        {
            return Some(value);
        }
        let at = self.position(tag, text)?;
        key.remember(at);
        Some(&self.entries[at].1)
    }

    /// The value under `key`, which `make` gives if the key is new.
    pub fn get_or_insert_with(&mut self, key: &str, make: impl FnOnce() -> T) -> &mut T {
        let at = self
            .position(Tag::of(key), key)
            .unwrap_or_else(|| self.push(key, make()));
        &mut self.entries[at].1
    }

    /// Sets `key` and returns the value that it had. A repeated key keeps its first position.
    pub fn insert(&mut self, key: &str, value: T) -> Option<T> {
        match self.position(Tag::of(key), key) {
            Some(at) => Some(std::mem::replace(&mut self.entries[at].1, value)),
            None => {
                self.push(key, value);
                None
            }
        }
    }

    /// Keeps the entry under `key` in the listing, but lets no search find it.
    pub fn shadow(&mut self, key: &str) {
        if let Some(at) = self.position(Tag::of(key), key) {
            self.entries[at].0.tag = Tag::SHADOWED;
        }
    }

    /// Appends an entry whose key is new, and returns its position.
    fn push(&mut self, key: &str, value: T) -> usize {
        self.lengths |= 1 << (key.len() % 64);
        self.entries.push((Name::new(key), value));
        let key_at = |at: usize| self.entries[at].0.as_str();
        match &mut self.index {
            Some(index) => index.push(key_at),
            None if self.entries.len() > KeyIndex::SCANNED => {
                self.index = Some(Box::new(KeyIndex::new(
                    self.entries.len(),
                    self.entries.capacity(),
                    key_at,
                    Global,
                )));
            }
            None => {}
        }
        self.entries.len() - 1
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: AsRef<str>, T> FromIterator<(K, T)> for Table<T> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut table = Self {
            entries: Vec::with_capacity(entries.size_hint().0),
            index: None,
            lengths: 0,
        };
        for (key, value) in entries {
            table.insert(key.as_ref(), value);
        }
        table
    }
}
