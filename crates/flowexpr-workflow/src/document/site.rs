//! A cursor into a document's tree. Checks walk a file with it, so that each finding can name its path.

use std::rc::Rc;

use flowexpr::{Data, KeyPath, Segment};

use crate::document::tree::{Content, Node, Style};

/// A node together with its path from the top of the document.
#[derive(Clone)]
pub(crate) struct Site<'d> {
    pub node: &'d Node,
    /// The key that the node stands under, if its parent is a map.
    pub key: Option<&'d Node>,
    /// Whether its parent is written in brackets or braces. There, a scalar without quotes cannot hold a bracket.
    pub is_in_brackets: bool,
    /// The last link of its path. The top of the document has none.
    link: Option<Rc<PathLink<'d>>>,
}

/// One segment of a site's path. Siblings share the links above them, so going down a level copies no path.
struct PathLink<'d> {
    parent: Option<Rc<PathLink<'d>>>,
    segment: BorrowedSegment<'d>,
}

enum BorrowedSegment<'d> {
    Key(&'d str),
    Index(usize),
}

impl<'d> Site<'d> {
    /// The site of a document's root.
    pub fn top(node: &'d Node) -> Self {
        Self {
            node,
            key: None,
            is_in_brackets: false,
            link: None,
        }
    }

    fn child(&self, node: &'d Node, key: Option<&'d Node>, segment: BorrowedSegment<'d>) -> Self {
        let is_in_brackets = self.node.style() == Style::Flow;
        Self {
            node,
            key,
            is_in_brackets,
            link: Some(Rc::new(PathLink {
                parent: self.link.clone(),
                segment,
            })),
        }
    }

    /// The value under `name`, if this is a map that has it.
    pub fn get(&self, name: &str) -> Option<Self> {
        let (name, entry) = self.node.as_map()?.named(name)?;
        Some(self.child(entry.value(), Some(entry.key()), BorrowedSegment::Key(name)))
    }

    /// The value under `name`, unless it is absent or null.
    pub fn given(&self, name: &str) -> Option<Self> {
        self.get(name).filter(|site| !site.is_null())
    }

    /// The string under `name`, if there is one.
    pub fn str_at(&self, name: &str) -> Option<&'d str> {
        self.node.get(name)?.as_str()
    }

    /// The entries of a map. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        let parent = self.clone();
        self.node.entries().map(move |(name, entry)| {
            (
                name,
                parent.child(entry.value(), Some(entry.key()), BorrowedSegment::Key(name)),
            )
        })
    }

    /// The entries of the map under `name`, if there is one.
    pub fn entries_at(&self, name: &str) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        self.get(name).into_iter().flat_map(|map| map.entries())
    }

    /// The elements of a list. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'d> {
        let parent = self.clone();
        let items = self.node.as_list().unwrap_or_default().iter().enumerate();
        items.map(move |(at, item)| parent.child(item, None, BorrowedSegment::Index(at)))
    }

    /// The elements of the list under `name`, if there is one.
    pub fn items_at(&self, name: &str) -> impl Iterator<Item = Self> + use<'d> {
        self.get(name).into_iter().flat_map(|list| list.items())
    }

    /// The same place, pointing at the key instead of the value.
    pub fn at_key(&self) -> Self {
        Self {
            node: self.key.unwrap_or(self.node),
            ..self.clone()
        }
    }

    /// The site that one key or index leads to.
    pub fn follow(&self, segment: &Segment) -> Option<Self> {
        match segment {
            Segment::Key(key) => self.get(key),
            Segment::Index(index) => self.items().nth(usize::try_from(*index).ok()?),
            Segment::Each => None,
        }
    }

    /// The site at `path` below this one. If there is none, this gives the deepest site on that path that exists.
    pub fn below(&self, path: &KeyPath) -> Self {
        let mut site = self.clone();
        for segment in &path.0 {
            let Some(child) = site.follow(segment) else {
                break;
            };
            site = child;
        }
        site
    }

    pub fn is_null(&self) -> bool {
        matches!(self.node.as_scalar(), Some(Data::Null))
    }

    pub fn as_str(&self) -> Option<&'d str> {
        self.node.as_str()
    }

    /// The string, or an empty one if the node is something else.
    pub fn text(&self) -> &'d str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(bool) = self.node.as_scalar()? {
            Some(*bool)
        } else {
            None
        }
    }

    pub fn is_map(&self) -> bool {
        self.node.as_map().is_some()
    }

    pub fn is_list(&self) -> bool {
        self.node.as_list().is_some()
    }

    /// Whether this is a map with the key `name`.
    pub fn has(&self, name: &str) -> bool {
        self.node.get(name).is_some()
    }

    /// Whether this is a string that is not empty.
    pub fn has_text(&self) -> bool {
        !self.text().is_empty()
    }

    /// Visits everything at or below this site that is no list or map, in order.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self.node.content() {
            Content::List(_) => self.items().for_each(|item| item.for_each_leaf(visit)),
            Content::Map(_) => self
                .entries()
                .for_each(|(_, value)| value.for_each_leaf(visit)),
            _ => visit(self),
        }
    }

    /// The path from the top of the document to this site.
    pub fn path(&self) -> KeyPath {
        let links = std::iter::successors(self.link.as_deref(), |link| link.parent.as_deref());
        let owned = |link: &PathLink<'_>| match link.segment {
            BorrowedSegment::Key(key) => Segment::key(key),
            BorrowedSegment::Index(index) => Segment::Index(index as i64),
        };
        let mut segments: Vec<_> = links.map(owned).collect();
        segments.reverse();
        KeyPath(segments)
    }
}
