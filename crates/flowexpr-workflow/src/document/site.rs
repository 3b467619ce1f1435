//! A cursor into a document's tree. Checks walk a file with it, so that each finding can name its path.

use std::rc::Rc;

use flowexpr::{KeyPath, Segment};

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
        Self { node, key: None, is_in_brackets: false, link: None }
    }

    fn child(&self, node: &'d Node, key: Option<&'d Node>, segment: BorrowedSegment<'d>) -> Self {
        let is_in_brackets = self.node.style() == Style::Flow;
        Self { node, key, is_in_brackets, link: Some(Rc::new(PathLink { parent: self.link.clone(), segment })) }
    }

    /// The value under `name`, if this is a map that has it.
    pub fn get(&self, name: &str) -> Option<Self> {
        let (name, entry) = self.node.as_map()?.entries.get_key_value(name)?;
        Some(self.child(entry.value(), Some(entry.key()), BorrowedSegment::Key(name)))
    }

    /// The entries of a map. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        let parent = self.clone();
        let entries = self.node.as_map().into_iter().flat_map(|map| map.iter());
        entries.map(move |(name, entry)| {
            (name, parent.child(entry.value(), Some(entry.key()), BorrowedSegment::Key(name)))
        })
    }

    /// The elements of a list. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'d> {
        let parent = self.clone();
        self.node
            .as_list()
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(move |(at, item)| parent.child(item, None, BorrowedSegment::Index(at)))
    }

    /// The same place, pointing at the key instead of the value.
    pub fn at_key(&self) -> Self {
        Self { node: self.key.unwrap_or(self.node), ..self.clone() }
    }

    /// The site at `path` below this one. If there is none, this gives the deepest site on that path that exists.
    pub fn below(&self, path: &KeyPath) -> Self {
        let mut site = self.clone();
        for segment in &path.0 {
            let child = match segment {
                Segment::Key(key) => site.get(key),
                Segment::Index(index) => usize::try_from(*index).ok().and_then(|index| site.items().nth(index)),
                Segment::Each => None,
            };
            let Some(child) = child else { break };
            site = child;
        }
        site
    }

    pub fn as_str(&self) -> Option<&'d str> {
        self.node.as_str()
    }

    /// Visits everything at or below this site that is no list or map, in order.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self.node.content() {
            Content::List(_) => self.items().for_each(|item| item.for_each_leaf(visit)),
            Content::Map(_) => self.entries().for_each(|(_, value)| value.for_each_leaf(visit)),
            _ => visit(self),
        }
    }

    /// The path from the top of the document to this site.
    pub fn path(&self) -> KeyPath {
        let links = std::iter::successors(self.link.as_deref(), |link| link.parent.as_deref());
        let owned = |link: &PathLink<'_>| match link.segment {
            BorrowedSegment::Key(key) => Segment::Key(key.to_owned()),
            BorrowedSegment::Index(index) => Segment::Index(index as i64),
        };
        let mut segments: Vec<_> = links.map(owned).collect();
        segments.reverse();
        KeyPath(segments)
    }
}
