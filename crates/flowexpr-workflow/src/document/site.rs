//! A node that knows its way back to the top of its document.

use std::rc::Rc;

use flowexpr::{KeyPath, Segment};

use crate::document::tree::{Content, Node};

#[derive(Clone)]
pub(crate) struct Site<'d> {
    pub node: &'d Node,
    /// The key that it stands under.
    pub key: Option<&'d Node>,
    /// Whether its parent is in brackets or braces, where a scalar without quotes can hold none.
    pub is_in_brackets: bool,
    way: Option<Rc<Way<'d>>>,
}

struct Way<'d> {
    parent: Option<Rc<Way<'d>>>,
    step: Result<&'d str, usize>,
}

impl<'d> Site<'d> {
    pub fn top(node: &'d Node) -> Self {
        Self { node, key: None, is_in_brackets: false, way: None }
    }

    fn child(&self, node: &'d Node, key: Option<&'d Node>, step: Result<&'d str, usize>) -> Self {
        let is_in_brackets = self.node.style() == crate::Style::Flow;
        Self { node, key, is_in_brackets, way: Some(Rc::new(Way { parent: self.way.clone(), step })) }
    }

    /// The value under `name`, if this is a map that has it.
    pub fn get(&self, name: &str) -> Option<Self> {
        let (name, entry) = self.node.as_map()?.entries.get_key_value(name)?;
        Some(self.child(entry.value(), Some(entry.key()), Ok(name)))
    }

    /// The entries of a map. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        let parent = self.clone();
        let entries = self.node.as_map().into_iter().flat_map(|map| map.iter());
        entries.map(move |(name, entry)| (name, parent.child(entry.value(), Some(entry.key()), Ok(name))))
    }

    /// The elements of a list. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'d> {
        let parent = self.clone();
        self.node
            .as_list()
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(move |(at, item)| parent.child(item, None, Err(at)))
    }

    /// The same place, pointing at the key instead of the value.
    pub fn at_key(&self) -> Self {
        Self { node: self.key.unwrap_or(self.node), ..self.clone() }
    }

    /// The site at `path` below this one, or the last on the way that exists.
    pub fn below(&self, path: &KeyPath) -> Self {
        let step = |site: Self, segment: &Segment| {
            let next = match segment {
                Segment::Key(key) => site.entries().find(|(name, _)| name == key).map(|(_, value)| value),
                Segment::Index(index) => usize::try_from(*index).ok().and_then(|index| site.items().nth(index)),
                Segment::Each => None,
            };
            next.ok_or(site)
        };
        path.0.iter().try_fold(self.clone(), step).unwrap_or_else(|last| last)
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

    pub fn path(&self) -> KeyPath {
        let ways = std::iter::successors(self.way.as_deref(), |way| way.parent.as_deref());
        let mut segments: Vec<_> = ways
            .map(|way| way.step.map_or_else(|at| Segment::Index(at as i64), |key| Segment::Key(key.to_owned())))
            .collect();
        segments.reverse();
        KeyPath(segments)
    }
}
