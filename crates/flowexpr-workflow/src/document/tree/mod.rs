//! The tree that YAML and JSON are both read into.
//!
//! An alias shares the lists and maps of its anchor, and the reader has already refused a document whose expansion is
//! too large or too deep, so a walk may recurse through everything.

mod mapping;
mod offsets;
mod to_data;

use std::ops::Range;
use std::sync::Arc;

use flowexpr::{Data, KeyPath, Segment};

pub use mapping::Mapping;
pub use offsets::OffsetMap;

/// A value, and where and how it was written.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) content: Content,
    pub(crate) span: Range<usize>,
    pub(crate) alias: Option<Box<Range<usize>>>,
    pub(crate) style: Style,
    /// Whether the node has a YAML tag.
    pub(crate) tagged: bool,
    /// A tag that means something only to the file's own reader, such as `!Ref`, if the options keep those.
    pub(crate) kept_tag: Option<Arc<String>>,
}

/// What a node holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Null, a bool, a number or a string.
    Scalar(Data),
    /// A YAML sequence or a JSON array.
    List(Arc<[Node]>),
    /// A YAML mapping, with its merge keys applied, or a JSON object.
    Map(Arc<Mapping>),
    /// Something that no flowexpr value can stand for. It stays in the tree so that the rest can still be checked.
    Foreign(Foreign),
}

/// Well-formed text that is not plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foreign {
    /// `{{ … }}` without quotes, which YAML reads as a map inside a map.
    UnquotedInterpolation,
    /// A map that has a list or a map for a key.
    CollectionKey,
    /// `.inf`, `.nan`, or a number beyond the range of a float.
    Number,
    /// A tag outside YAML's core schema, or one that does not fit its value.
    Tag,
}

/// How a node was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A scalar without quotes.
    Plain,
    /// `'text'`
    SingleQuoted,
    /// `"text"`, as every JSON string is.
    DoubleQuoted,
    /// A block scalar under `|`.
    Literal,
    /// A block scalar under `>`.
    Folded,
    /// A list or map in brackets or braces.
    Flow,
    /// A list or map laid out by indentation.
    Block,
}

impl Node {
    pub(crate) fn new(content: Content, style: Style, span: Range<usize>) -> Self {
        Self {
            content,
            span,
            alias: None,
            style,
            tagged: false,
            kept_tag: None,
        }
    }

    /// What the node holds.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The node's text, with its quotes, brackets or block header. For an alias, this is the anchored text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The `*name` that put the node here, if it is an alias.
    pub fn alias_span(&self) -> Option<Range<usize>> {
        self.alias.as_deref().cloned()
    }

    /// The span that the node takes in its parent: that of the alias if it is one, and else that of its text.
    pub(crate) fn span_in_parent(&self) -> Range<usize> {
        self.alias_span().unwrap_or_else(|| self.span())
    }

    /// How the node was written.
    pub fn style(&self) -> Style {
        self.style
    }

    /// The value of a scalar.
    pub fn as_scalar(&self) -> Option<&Data> {
        if let Content::Scalar(data) = &self.content {
            Some(data)
        } else {
            None
        }
    }

    /// The decoded text of a string.
    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar()?.as_str()
    }

    /// The elements of a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content {
            Some(items)
        } else {
            None
        }
    }

    /// The entries of a map.
    pub fn as_map(&self) -> Option<&Mapping> {
        if let Content::Map(mapping) = &self.content {
            Some(mapping)
        } else {
            None
        }
    }

    /// The value that a map has for `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.entry(key).map(Entry::value)
    }

    /// The entries of a map, and none of anything else.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.as_map().into_iter().flat_map(Mapping::iter)
    }

    /// The node at `path` below this one. A path with `[*]` or a negative index names none.
    pub fn at(&self, path: &KeyPath) -> Option<&Node> {
        path.0.iter().try_fold(self, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.as_list()?.get(usize::try_from(*index).ok()?),
            Segment::Each => None,
        })
    }
}

/// A key and its value.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) key: Node,
    pub(crate) value: Node,
}

impl Entry {
    /// The key, always a scalar.
    pub fn key(&self) -> &Node {
        &self.key
    }

    /// The value.
    pub fn value(&self) -> &Node {
        &self.value
    }
}

/// The path that goes through each of `keys` in turn.
pub(crate) fn key_path(keys: &[&str]) -> KeyPath {
    KeyPath(keys.iter().map(|&key| Segment::key(key)).collect())
}

/// The entries of a map. Anything else has none.
pub(crate) fn entries(data: &Data) -> impl Iterator<Item = (&str, &Data)> {
    let map = if let Data::Map(map) = data {
        Some(map)
    } else {
        None
    };
    map.into_iter().flat_map(|map| map.iter())
}

/// A copy of `map` with `more` entries. One whose key is there already replaces that value.
pub(crate) fn extended<'k>(map: &'k Data, more: impl IntoIterator<Item = (&'k str, Data)>) -> Data {
    Data::map(
        entries(map)
            .map(|(key, value)| (key, value.clone()))
            .chain(more),
    )
}
