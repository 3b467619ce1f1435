//! The places that a type declares secret, with `writeOnly: true` or `format: password`.

use std::collections::BTreeSet;

use super::Type;
use super::assertion::Assertion;
use super::graph::{TypeGraph, TypeId, TypeNode};
use crate::base::{KeyPath, Segment};

/// Past this many nodes or this depth, the whole of a part that holds a secret counts as secret.
const MAX_NODES: usize = 10_000;
const MAX_DEPTH: usize = 64;

impl Type {
    /// The paths from a value of this type to its secrets. The empty path means that all of it is one.
    ///
    /// A secret among elements, or under keys that the type does not name, has [`Segment::Each`] in its path. Where a
    /// type with a secret holds itself, all of that part is secret.
    ///
    /// ```
    /// use flowexpr::Type;
    /// use serde_json::json;
    ///
    /// let logins = Type::new(&json!({"items": {"properties": {"user": "string", "key": {"writeOnly": true}}}}))?;
    /// assert_eq!(logins.secret_paths(), ["[*].key".parse()?]);
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    pub fn secret_paths(&self) -> Vec<KeyPath> {
        if self.graph.secrets.is_empty() {
            return Vec::new();
        }
        let mut search = SecretSearch {
            graph: &self.graph,
            holds_secret: self.graph.leading_to(self.graph.secrets.iter().copied()),
            open: Vec::new(),
            path: Vec::new(),
            found: BTreeSet::new(),
            remaining: MAX_NODES,
        };
        search.visit(self.root);
        search.found.into_iter().collect()
    }
}

/// A depth-first walk of the graph that collects the path to each secret node.
struct SecretSearch<'g> {
    graph: &'g TypeGraph,
    /// For each node, whether it leads to a secret one.
    holds_secret: Vec<bool>,
    /// The nodes around the one that is being visited.
    open: Vec<TypeId>,
    path: Vec<Segment>,
    found: BTreeSet<KeyPath>,
    /// How many more nodes may be visited.
    remaining: usize,
}

impl SecretSearch<'_> {
    fn visit(&mut self, id: TypeId) {
        if !self.holds_secret[id as usize] {
            return;
        }
        self.remaining = self.remaining.saturating_sub(1);
        if self.graph.secrets.contains(&id)
            || self.open.contains(&id)
            || self.open.len() == MAX_DEPTH
            || self.remaining == 0
        {
            self.found.insert(KeyPath(self.path.clone()));
            return;
        }
        self.open.push(id);
        match self.graph.node(id) {
            TypeNode::Map(map) => {
                for (key, &id) in map.properties.iter() {
                    self.visit_under(Segment::key(key), id);
                }
                let others = map.patterns.iter().map(|(_, id)| *id).chain(map.additional);
                for id in others {
                    self.visit_under(Segment::Each, id);
                }
            }
            TypeNode::Assert(assertion) if let Assertion::Contains { schema, .. } = **assertion => {
                self.visit_under(Segment::Each, schema);
            }
            list @ TypeNode::List(_) => list
                .children()
                .into_iter()
                .for_each(|id| self.visit_under(Segment::Each, id)),
            node => node.children().into_iter().for_each(|id| self.visit(id)),
        }
        self.open.pop();
    }

    fn visit_under(&mut self, segment: Segment, id: TypeId) {
        self.path.push(segment);
        self.visit(id);
        self.path.pop();
    }
}
