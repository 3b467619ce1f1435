//! Builds types out of other types, by copying their nodes into a new graph.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::Type;
use super::graph::{ANY, ListType, MapType, NEVER, TypeGraph, TypeId, TypeNode};

impl Type {
    /// The type that every value fits.
    pub fn json() -> Self {
        Composer::new().finish(ANY)
    }

    pub(crate) fn is_json(&self) -> bool {
        self.root == ANY
    }

    /// A list of `element`.
    pub fn list_of(element: Self) -> Self {
        let mut composer = Composer::new();
        let items = composer.import(&element.graph, element.root);
        let root = composer.add(TypeNode::list_of(items));
        composer.finish(root)
    }

    /// This type, or null.
    #[must_use]
    pub fn or_null(self) -> Self {
        let mut composer = Composer::new();
        let alternatives = vec![
            composer.import(&self.graph, self.root),
            composer.add(TypeNode::Null),
        ];
        let root = composer.add(TypeNode::AnyOf(alternatives));
        composer.finish(root)
    }

    /// A map that may have these `fields`. A `closed` one has no other key; in an open one, reading another is a warning.
    pub fn record(fields: impl IntoIterator<Item = (impl AsRef<str>, Self)>, closed: bool) -> Self {
        let mut composer = Composer::new();
        let properties = fields
            .into_iter()
            .map(|(name, ty)| (name, composer.import(&ty.graph, ty.root)))
            .collect();
        let map = MapType {
            properties,
            additional: closed.then_some(NEVER),
            ..MapType::default()
        };
        let root = composer.add(TypeNode::Map(Box::new(map)));
        composer.finish(root)
    }
}

/// Maps an id in one graph to the id of its copy in another.
type IdMap = HashMap<TypeId, TypeId>;

/// Builds a graph from the innermost nodes outwards, so that it needs no `seal` at the end.
pub(crate) struct Composer {
    graph: TypeGraph,
    /// Where the nodes of each graph were copied to. Holding on to the graph keeps its address from
    /// being used again.
    imported: HashMap<*const TypeGraph, (IdMap, Arc<TypeGraph>)>,
}

impl Composer {
    pub fn new() -> Self {
        let mut graph = TypeGraph::new();
        graph.accepts = graph
            .nodes
            .iter()
            .map(|node| graph.accepted_by(node))
            .collect();
        Self {
            graph,
            imported: HashMap::new(),
        }
    }

    pub fn add(&mut self, node: TypeNode) -> TypeId {
        let accepts = self.graph.accepted_by(&node);
        self.graph.inspects_to_choose |= self.graph.is_chosen_by_inspection(&node, accepts);
        self.graph.accepts.push(accepts);
        self.graph.add(node)
    }

    /// Copies the node `id` of `other`, and returns the id of the copy. Only the nodes that it
    /// leads to are copied, each once, so that a part of a large type costs no more than the part.
    pub fn import(&mut self, other: &Arc<TypeGraph>, id: TypeId) -> TypeId {
        let Self { graph, imported } = self;
        let (moved, _) = imported
            .entry(Arc::as_ptr(other))
            .or_insert_with(|| (HashMap::new(), other.clone()));
        graph.inspects_to_choose |= other.inspects_to_choose;
        // Nodes get their ids in the order in which they are met, and are copied in that order.
        let mut next = graph.nodes.len() as TypeId;
        let mut place = |id: TypeId, waiting: &mut VecDeque<TypeId>| match id {
            ANY | NEVER => id,
            _ => *moved.entry(id).or_insert_with(|| {
                waiting.push_back(id);
                next += 1;
                next - 1
            }),
        };
        let mut waiting = VecDeque::new();
        let root = place(id, &mut waiting);
        while let Some(id) = waiting.pop_front() {
            graph.accepts.push(other.accepts[id as usize]);
            let copy = graph.add(other.node(id).with_ids(|inner| place(inner, &mut waiting)));
            if other.secrets.contains(&id) {
                graph.secrets.insert(copy);
            }
            graph.annotations.extend(
                other
                    .annotations
                    .get(&id)
                    .map(|texts| (copy, texts.clone())),
            );
        }
        root
    }

    pub fn finish(self, root: TypeId) -> Type {
        Type::at(Arc::new(self.graph), root)
    }
}

impl TypeNode {
    /// Returns a copy in which `moved` has replaced each id.
    fn with_ids(&self, mut moved: impl FnMut(TypeId) -> TypeId) -> Self {
        let mut all = |ids: &[TypeId]| ids.iter().copied().map(&mut moved).collect();
        match self {
            Self::List(list) => Self::List(ListType {
                prefix: all(&list.prefix),
                items: moved(list.items),
            }),
            Self::Map(map) => Self::Map(Box::new(MapType {
                properties: map
                    .properties
                    .iter()
                    .map(|(name, &id)| (name, moved(id)))
                    .collect(),
                required: map.required.clone(),
                patterns: map
                    .patterns
                    .iter()
                    .map(|(pattern, id)| (pattern.clone(), moved(*id)))
                    .collect(),
                additional: map.additional.map(moved),
            })),
            Self::AnyOf(alternatives) => Self::AnyOf(all(alternatives)),
            Self::AllOf(parts) => Self::AllOf(all(parts)),
            Self::Assert(assertion) => Self::Assert(Box::new(assertion.with_ids(moved))),
            _ => self.clone(),
        }
    }
}
