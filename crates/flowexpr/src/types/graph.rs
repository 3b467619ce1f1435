//! A type as a graph of nodes that refer to each other by index. A recursive schema is a cycle in
//! the graph.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::assertion::Assertion;
use crate::base::Limits;
use crate::error::Error;
use crate::value::meter::Meter;
use crate::value::pattern::Pattern;
use crate::value::{Data, Table, Value};

/// The position of a node in its [`TypeGraph`].
pub(crate) type TypeId = u32;
pub(crate) type TypeIds = SmallVec<[TypeId; 4]>;

/// Every graph starts with the node that accepts anything, followed by the node that accepts
/// nothing.
pub(crate) const ANY: TypeId = 0;
pub(crate) const NEVER: TypeId = 1;

/// One demand that a type makes of a value.
#[derive(Clone)]
pub(crate) enum TypeNode {
    Any,
    Null,
    Bool,
    Int,
    Float,
    /// An int or a float, which is left as it is.
    Number,
    String,
    Timestamp,
    /// A string with `format: date-time`, which is a timestamp only in `flow`.
    DateTime,
    Duration,
    Enum(Vec<Data>),
    List(ListType),
    Map(Box<MapType>),
    /// The value is converted by the first alternative that it fits.
    AnyOf(Vec<TypeId>),
    AllOf(Vec<TypeId>),
    Assert(Box<Assertion>),
}

impl TypeNode {
    pub fn list_of(items: TypeId) -> Self {
        Self::List(ListType {
            prefix: Vec::new(),
            items,
        })
    }

    pub fn map_of(values: TypeId) -> Self {
        Self::Map(Box::new(MapType {
            additional: Some(values),
            ..MapType::default()
        }))
    }
    /// Returns the nodes that this one refers to.
    pub fn children(&self) -> Vec<TypeId> {
        match self {
            Self::List(list) => list.prefix.iter().copied().chain([list.items]).collect(),
            Self::Map(map) => {
                let named = map.properties.iter().map(|(_, &id)| id);
                named
                    .chain(map.patterns.iter().map(|(_, id)| *id))
                    .chain(map.additional)
                    .collect()
            }
            Self::Assert(assertion)
                if let Assertion::Contains { schema, .. } | Assertion::PropertyNames(schema) =
                    **assertion =>
            {
                vec![schema]
            }
            _ => self.children_in_place(),
        }
    }

    /// Returns the nodes that this one applies to the value itself, and not to an element or a
    /// member.
    fn children_in_place(&self) -> Vec<TypeId> {
        match self {
            Self::AnyOf(ids) | Self::AllOf(ids) => ids.clone(),
            Self::Assert(assertion) => assertion.schemas_in_place(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct ListType {
    /// The types of the first elements, one for each position.
    pub prefix: Vec<TypeId>,
    /// The type of every later element.
    pub items: TypeId,
}

impl ListType {
    /// The type of the element at `position`.
    #[inline]
    pub fn at(&self, position: usize) -> TypeId {
        self.prefix.get(position).copied().unwrap_or(self.items)
    }
}

#[derive(Clone, Default)]
pub(crate) struct MapType {
    pub properties: Table<TypeId>,
    pub required: Vec<String>,
    pub patterns: Vec<(Arc<Pattern>, TypeId)>,
    /// The type under any other key, if the schema states one.
    pub additional: Option<TypeId>,
}

impl MapType {
    /// Adds the nodes that `properties` and the patterns give to `key`.
    pub fn add_named(
        &self,
        key: &str,
        ids: &mut TypeIds,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        ids.extend(self.properties.get(key).copied());
        for (pattern, id) in &self.patterns {
            if pattern.is_match(key, meter)? {
                ids.push(*id);
            }
        }
        Ok(())
    }
}

/// A set of the three categories of value (scalars, lists and maps), as bits. It lets a conversion
/// skip the alternatives that cannot fit.
pub(crate) type Categories = u8;
const SCALARS: Categories = 1;
pub(crate) const LISTS: Categories = 2;
pub(crate) const MAPS: Categories = 4;

pub(crate) fn category_of(value: Value<'_>) -> Categories {
    match value {
        Value::List(_) => LISTS,
        Value::Map(_) => MAPS,
        _ => SCALARS,
    }
}

#[derive(Default)]
pub(crate) struct TypeGraph {
    pub nodes: Vec<TypeNode>,
    /// The categories of value that each node might accept. `seal` fills it in.
    pub accepts: Vec<Categories>,
    /// Whether some choice between alternatives needs to look inside a list or map.
    pub inspects_to_choose: bool,
    pub has_assertions: bool,
    /// Whether some assertion may look at a list or map.
    pub validates_containers: bool,
    /// The nodes whose values are secret.
    pub secrets: BTreeSet<TypeId>,
    /// The keywords of a node that only describe it, such as `description`.
    pub annotations: BTreeMap<TypeId, Vec<(&'static str, Data)>>,
}

impl TypeGraph {
    pub fn new() -> Self {
        Self {
            nodes: vec![TypeNode::Any, TypeNode::AnyOf(Vec::new())],
            ..Self::default()
        }
    }

    pub fn add(&mut self, node: TypeNode) -> TypeId {
        if let TypeNode::Assert(assertion) = &node {
            self.has_assertions = true;
            self.validates_containers |= assertion.validates_containers();
        }
        self.nodes.push(node);
        self.nodes.len() as TypeId - 1
    }

    pub fn node(&self, id: TypeId) -> &TypeNode {
        &self.nodes[id as usize]
    }

    pub fn accepts_anything(&self, id: TypeId) -> bool {
        matches!(self.node(id), TypeNode::Any)
    }

    pub fn is_assertion(&self, id: TypeId) -> bool {
        matches!(self.node(id), TypeNode::Assert(_))
    }

    /// Returns, for each node, whether it is one of `goals` or leads to one.
    pub fn leading_to(&self, goals: impl Iterator<Item = TypeId>) -> Vec<bool> {
        let mut parents = vec![Vec::new(); self.nodes.len()];
        for (parent, node) in (0..).zip(&self.nodes) {
            for child in node.children() {
                parents[child as usize].push(parent);
            }
        }
        let mut open = Vec::from_iter(goals);
        let mut leads = vec![false; self.nodes.len()];
        while let Some(id) = open.pop() {
            leads[id as usize] = true;
            open.append(&mut parents[id as usize]);
        }
        leads
    }

    /// Finishes the graph. It works out what each node accepts, and refuses a cycle that enters no
    /// list or map, since a conversion would follow such a cycle forever.
    pub fn seal(&mut self, limits: &Limits) -> Result<(), Error> {
        let mut heights = vec![None; self.nodes.len()];
        self.accepts = vec![0; self.nodes.len()];
        for id in 0..self.nodes.len() {
            self.survey(id as TypeId, limits.depth, &mut heights).ok_or_else(|| {
                Error::limit(
                    "the schema refers to itself without entering a list or map, or is too deep",
                    "depth",
                    limits.depth,
                )
            })?;
        }
        self.inspects_to_choose = self
            .nodes
            .iter()
            .zip(&self.accepts)
            .any(|(node, &accepts)| self.is_chosen_by_inspection(node, accepts));
        Ok(())
    }

    /// Notes what the node `id` accepts, and returns how deeply its alternatives and parts are
    /// nested. It returns `None` if that is more than `remaining`.
    fn survey(
        &mut self,
        id: TypeId,
        remaining: usize,
        heights: &mut [Option<usize>],
    ) -> Option<usize> {
        if let Some(height) = heights[id as usize] {
            return (height <= remaining).then_some(height);
        }
        let mut height = 0;
        for inner in self.node(id).children_in_place() {
            height = height.max(1 + self.survey(inner, remaining.checked_sub(1)?, heights)?);
        }
        self.accepts[id as usize] = self.accepted_by(self.node(id));
        heights[id as usize] = Some(height);
        Some(height)
    }

    /// Returns the categories that `node` accepts. Those of its alternatives and parts must be
    /// known already.
    pub fn accepted_by(&self, node: &TypeNode) -> Categories {
        match node {
            TypeNode::Any | TypeNode::Assert(_) => SCALARS | LISTS | MAPS,
            TypeNode::List(_) => LISTS,
            TypeNode::Map(_) => MAPS,
            TypeNode::Enum(members) => members.iter().fold(0, |accepts, member| {
                accepts | category_of(crate::value::ToValue::to_value(member))
            }),
            TypeNode::AnyOf(alternatives) => alternatives
                .iter()
                .fold(0, |accepts, &id| accepts | self.accepts[id as usize]),
            TypeNode::AllOf(parts) => parts.iter().fold(SCALARS | LISTS | MAPS, |accepts, &id| {
                accepts & self.accepts[id as usize]
            }),
            _ => SCALARS,
        }
    }

    /// Whether the category of a list or map is too little to tell which alternative or member of
    /// `node` it fits.
    pub fn is_chosen_by_inspection(&self, node: &TypeNode, accepts: Categories) -> bool {
        let candidates = |ids: &[TypeId], category| {
            ids.iter()
                .filter(|&&id| self.accepts[id as usize] & category != 0)
                .count()
        };
        match node {
            TypeNode::AnyOf(alternatives) => {
                candidates(alternatives, LISTS) > 1 || candidates(alternatives, MAPS) > 1
            }
            TypeNode::Enum(_) => accepts & (LISTS | MAPS) != 0,
            _ => false,
        }
    }

    /// Follows references, which are stored as an `AllOf` with one part, to the node that they lead
    /// to.
    pub fn unwrapped(&self, mut id: TypeId) -> TypeId {
        while let TypeNode::AllOf(parts) = self.node(id)
            && let [only] = parts[..]
        {
            id = only;
        }
        id
    }

    /// Writes the node `id` as a type expression, as far as there is one for it.
    pub fn describe(&self, id: TypeId) -> String {
        self.describe_within(id, &mut 32, 0)
    }

    /// Describes a node with the keys of its records, for a reader who has nothing else to go by.
    pub fn describe_in_full(&self, id: TypeId) -> String {
        self.describe_within(id, &mut 512, 8)
    }

    fn describe_record(&self, map: &MapType, remaining: &mut usize, levels: usize) -> String {
        let mut fields = Vec::new();
        for (key, &id) in map.properties.iter() {
            if *remaining == 0 {
                fields.push("…".to_owned());
                break;
            }
            let is_plain = key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let name = if is_plain {
                key.to_owned()
            } else {
                Data::from(key).to_string()
            };
            let mark = if map.required.iter().any(|required| required == key) {
                ""
            } else {
                "?"
            };
            fields.push(format!(
                "{name}{mark}: {}",
                self.describe_within(id, remaining, levels)
            ));
        }
        format!("{{{}}}", fields.join(", "))
    }

    /// `remaining` counts the nodes that may still be named, as a graph can unfold without end. Records show their
    /// keys down to `levels` of them.
    fn describe_within(&self, id: TypeId, remaining: &mut usize, levels: usize) -> String {
        let Some(left) = remaining.checked_sub(1) else {
            return "…".to_owned();
        };
        *remaining = left;
        let mut joined = |ids: &[TypeId], separator| {
            ids.iter()
                .take(8)
                .map(|&id| self.describe_within(id, remaining, levels))
                .collect::<Vec<_>>()
                .join(separator)
        };
        match self.node(id) {
            TypeNode::Any | TypeNode::Assert(_) => "json".to_owned(),
            TypeNode::Null => "null".to_owned(),
            TypeNode::Bool => "bool".to_owned(),
            TypeNode::Int => "int".to_owned(),
            TypeNode::Float => "float".to_owned(),
            TypeNode::Number => "number".to_owned(),
            TypeNode::String => "string".to_owned(),
            TypeNode::Timestamp | TypeNode::DateTime => "timestamp".to_owned(),
            TypeNode::Duration => "duration".to_owned(),
            TypeNode::Enum(members) => {
                let more = if members.len() > 20 { ", …" } else { "" };
                format!(
                    "enum[{}{more}]",
                    members
                        .iter()
                        .take(20)
                        .map(Data::to_unquoted)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            TypeNode::List(list) if list.prefix.is_empty() => {
                format!("list[{}]", joined(&[list.items], ""))
            }
            TypeNode::List(list) => format!("[{}]", joined(&list.prefix, ", ")),
            TypeNode::Map(map) if map.properties.is_empty() && map.patterns.is_empty() => {
                format!(
                    "map[string, {}]",
                    joined(&[map.additional.unwrap_or(ANY)], "")
                )
            }
            TypeNode::Map(map) if levels > 0 => self.describe_record(map, remaining, levels - 1),
            TypeNode::Map(_) => "object".to_owned(),
            TypeNode::AnyOf(alternatives) if alternatives.is_empty() => "nothing".to_owned(),
            TypeNode::AnyOf(alternatives) => joined(alternatives, " or "),
            TypeNode::AllOf(parts) => {
                let typing: TypeIds = parts
                    .iter()
                    .copied()
                    .filter(|&id| !self.is_assertion(id))
                    .collect();
                joined(if typing.is_empty() { &[ANY] } else { &typing }, " and ")
            }
        }
    }
}
