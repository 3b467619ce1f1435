//! The entries of a map. Nearly every map of a workflow is small, and is searched faster than a name can be hashed.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Entry, Node};

/// A map with more entries than this gets an index.
const MOST_SEARCHED: usize = 16;

/// The entries of a map, in the order of the file. A key's name is its text, also where YAML reads it as a number.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    entries: Vec<(Arc<str>, Entry)>,
    /// The position of each name. It is empty while the map is small.
    index: HashMap<Arc<str>, usize>,
}

impl Mapping {
    /// The entry of this name.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.named(name).map(|(_, entry)| entry)
    }

    /// Each entry with its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(name, entry)| (&**name, entry))
    }

    /// The entry of this name, with the map's own copy of the name.
    pub(crate) fn named(&self, name: &str) -> Option<(&str, &Entry)> {
        let (name, entry) = &self.entries[self.position(name)?];
        Some((name, entry))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.entries.iter_mut().map(|(_, entry)| &mut entry.value)
    }

    /// Adds an entry, or puts it in the place of the one that has its name. Returns whether there was one.
    pub(crate) fn insert(&mut self, name: Arc<str>, entry: Entry) -> bool {
        if let Some(at) = self.position(&name) {
            self.entries[at].1 = entry;
            return true;
        }
        self.entries.push((name, entry));
        if self.entries.len() > MOST_SEARCHED {
            for at in self.index.len()..self.entries.len() {
                self.index.insert(Arc::clone(&self.entries[at].0), at);
            }
        }
        false
    }

    fn position(&self, name: &str) -> Option<usize> {
        if self.index.is_empty() {
            self.entries.iter().position(|(own, _)| **own == *name)
        } else {
            self.index.get(name).copied()
        }
    }
}
