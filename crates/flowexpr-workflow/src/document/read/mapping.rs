//! Builds one map from its keys and values, and deals with repeated keys and YAML's merge key `<<`.

use std::sync::Arc;

use flowexpr::Data;
use indexmap::IndexMap;

use super::Options;
use crate::document::error::ReadError;
use crate::document::tree::{Content, Entry, Foreign, Mapping, Node, Style};

/// A map whose end is still to come.
#[derive(Default)]
pub(super) struct OpenMap {
    entries: Mapping,
    /// For each entry that a merge key brought in, this says which merge key did, counted from 1.
    merged: IndexMap<Arc<str>, usize>,
    merge_keys: usize,
    /// The key whose value comes next.
    key: Option<Node>,
    has_collection_key: bool,
}

impl OpenMap {
    pub fn awaits_key(&self) -> bool {
        self.key.is_none()
    }

    /// The name of the key whose value comes next, if that is a string.
    pub fn pending_key(&self) -> Option<&str> {
        self.key.as_ref()?.as_str()
    }

    /// Takes the next key or value. It returns how many levels of the node's nesting vanish in this map, which for the
    /// value of a merge key is one or two.
    pub fn push(&mut self, node: Node, text: &str, options: Options) -> Result<usize, ReadError> {
        let Some(key) = self.key.take() else {
            self.key = Some(node);
            return Ok(0);
        };
        let name: Arc<str> = match &key.content {
            Content::Scalar(Data::Str(name))
                if &**name == "<<" && key.style == Style::Plain && !key.tagged =>
            {
                return self.merge(&node);
            }
            Content::Scalar(Data::Str(name)) => Arc::clone(name),
            Content::Scalar(_) | Content::Foreign(Foreign::Number) => text[key.span()].into(),
            Content::Foreign(Foreign::Tag) => {
                return Err(ReadError::syntax(
                    "a key has an unknown tag",
                    key.span_in_parent(),
                ));
            }
            _ => {
                self.has_collection_key = true;
                return Ok(0);
            }
        };
        let span = key.span_in_parent();
        let overrides_merge = self.merged.swap_remove(&name).is_some();
        let repeated = self
            .entries
            .insert(Arc::clone(&name), Entry { key, value: node });
        if repeated && !overrides_merge && !options.last_key_wins {
            return Err(ReadError::repeated_key(&name, span));
        }
        Ok(0)
    }

    /// Applies the value of a merge key. The map's own keys win over merged ones, a later `<<` wins over an earlier
    /// one, and within one list the first map wins.
    fn merge(&mut self, value: &Node) -> Result<usize, ReadError> {
        self.merge_keys += 1;
        let (sources, levels) = value
            .as_list()
            .map_or((std::slice::from_ref(value), 1), |items| (items, 2));
        for source in sources {
            let mapping = source.as_map().ok_or_else(|| {
                ReadError::syntax(
                    "the merge key `<<` takes a map or a list of maps",
                    source.span_in_parent(),
                )
            })?;
            for (name, entry) in mapping.iter() {
                let outranked = self
                    .merged
                    .get(name)
                    .is_some_and(|&merge_key| merge_key < self.merge_keys);
                if outranked || self.entries.entry(name).is_none() {
                    let name = Arc::<str>::from(name);
                    self.entries.insert(Arc::clone(&name), entry.clone());
                    self.merged.insert(name, self.merge_keys);
                }
            }
        }
        Ok(levels)
    }

    /// Gives the finished map. `written` is its text, which shows whether it was meant as `{{ … }}`.
    pub fn finish(self, written: &str) -> Content {
        match self.has_collection_key {
            false => Content::Map(Arc::new(self.entries)),
            true if written.starts_with("{{") => Content::Foreign(Foreign::UnquotedInterpolation),
            true => Content::Foreign(Foreign::CollectionKey),
        }
    }
}
