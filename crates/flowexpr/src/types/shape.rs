//! A type as a graph of nodes that refer to each other by index. A recursive schema is a cycle in
//! the graph.

use std::collections::BTreeSet;
use std::sync::Arc;

use smallvec::SmallVec;

use super::assertion::Assertion;
use crate::base::limits::Limits;
use crate::error::Error;
use crate::value::meter::Meter;
use crate::value::pattern::Pattern;
use crate::value::{Data, Table, Value};

/// The position of a node in its [`Graph`].
pub(crate) type Id = u32;
pub(crate) type Ids = SmallVec<[Id; 4]>;

/// Every graph starts with the node that accepts anything, followed by the node that accepts
/// nothing.
pub(crate) const ANY: Id = 0;
pub(crate) const NEVER: Id = 1;

/// One demand that a type makes of a value.
#[derive(Clone)]
pub(crate) enum Shape {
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
    List(ListShape),
    Map(Box<MapShape>),
    /// The value is converted by the first alternative that it fits.
    AnyOf(Vec<Id>),
    AllOf(Vec<Id>),
    Assert(Box<Assertion>),
}

impl Shape {
    /// Returns the nodes that this one refers to.
    pub fn children(&self) -> Vec<Id> {
        match self {
            Self::List(list) => list.prefix.iter().copied().chain([list.items]).collect(),
            Self::Map(map) => {
                let named = map.properties.iter().map(|(_, &id)| id);
                named.chain(map.patterns.iter().map(|(_, id)| *id)).chain(map.additional).collect()
            }
            Self::Assert(assertion)
                if let Assertion::Contains { schema, .. } | Assertion::PropertyNames(schema) = **assertion =>
            {
                vec![schema]
            }
            _ => self.children_in_place(),
        }
    }

    /// Returns the nodes that this one applies to the value itself, and not to an element or a
    /// member.
    fn children_in_place(&self) -> Vec<Id> {
        match self {
            Self::AnyOf(ids) | Self::AllOf(ids) => ids.clone(),
            Self::Assert(assertion) => assertion.schemas_in_place(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct ListShape {
    /// The types of the first elements, one for each position.
    pub prefix: Vec<Id>,
    /// The type of every later element.
    pub items: Id,
}

#[derive(Clone, Default)]
pub(crate) struct MapShape {
    pub properties: Table<Id>,
    pub required: Vec<String>,
    pub patterns: Vec<(Arc<Pattern>, Id)>,
    /// The type under any other key, if the schema states one.
    pub additional: Option<Id>,
}

impl MapShape {
    /// Adds the shapes that `properties` and the patterns give to `key`.
    pub fn add_named(&self, key: &str, ids: &mut Ids, meter: &mut Meter<'_>) -> Result<(), Error> {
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
pub(crate) type Takes = u8;
const SCALARS: Takes = 1;
pub(crate) const LISTS: Takes = 2;
pub(crate) const MAPS: Takes = 4;

pub(crate) fn sort_of(value: Value<'_>) -> Takes {
    match value {
        Value::List(_) => LISTS,
        Value::Map(_) => MAPS,
        _ => SCALARS,
    }
}

pub(crate) struct Graph {
    pub shapes: Vec<Shape>,
    /// The categories of value that each node might accept. `seal` fills it in.
    pub takes: Vec<Takes>,
    /// Whether some choice between alternatives needs to look inside a list or map.
    pub inspects_to_choose: bool,
    pub has_assertions: bool,
    /// Whether some assertion may look at a list or map.
    pub judges_containers: bool,
    /// The shapes whose values are secret.
    pub secrets: BTreeSet<Id>,
}

impl Graph {
    pub fn new() -> Self {
        Self {
            shapes: vec![Shape::Any, Shape::AnyOf(Vec::new())],
            takes: Vec::new(),
            inspects_to_choose: false,
            has_assertions: false,
            judges_containers: false,
            secrets: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, shape: Shape) -> Id {
        if let Shape::Assert(assertion) = &shape {
            self.has_assertions = true;
            self.judges_containers |= assertion.judges_containers();
        }
        self.shapes.push(shape);
        self.shapes.len() as Id - 1
    }

    pub fn shape(&self, id: Id) -> &Shape {
        &self.shapes[id as usize]
    }

    pub fn accepts_anything(&self, id: Id) -> bool {
        matches!(self.shape(id), Shape::Any)
    }

    pub fn is_assertion(&self, id: Id) -> bool {
        matches!(self.shape(id), Shape::Assert(_))
    }

    /// Returns, for each node, whether it is one of `goals` or leads to one.
    pub fn leading_to(&self, goals: impl Iterator<Item = Id>) -> Vec<bool> {
        let mut parents = vec![Vec::new(); self.shapes.len()];
        for (parent, shape) in (0..).zip(&self.shapes) {
            shape.children().into_iter().for_each(|child| parents[child as usize].push(parent));
        }
        let (mut open, mut leads) = (Vec::from_iter(goals), vec![false; self.shapes.len()]);
        while let Some(id) = open.pop() {
            leads[id as usize] = true;
            open.append(&mut parents[id as usize]);
        }
        leads
    }

    /// Finishes the graph. It works out what each node accepts, and refuses a cycle that enters no
    /// list or map, since a conversion would follow such a cycle forever.
    pub fn seal(&mut self, limits: &Limits) -> Result<(), Error> {
        let mut heights = vec![None; self.shapes.len()];
        self.takes = vec![0; self.shapes.len()];
        for id in 0..self.shapes.len() {
            self.survey(id as Id, limits.depth, &mut heights).ok_or_else(|| {
                Error::limit(
                    "the schema refers to itself without entering a list or map, or is too deep",
                    "depth",
                    limits.depth,
                )
            })?;
        }
        self.inspects_to_choose =
            self.shapes.iter().zip(&self.takes).any(|(shape, &takes)| self.is_chosen_by_inspection(shape, takes));
        Ok(())
    }

    /// Notes what the node `id` accepts, and returns how deeply its alternatives and parts are
    /// nested. It returns `None` if that is more than `room`.
    fn survey(&mut self, id: Id, room: usize, heights: &mut [Option<usize>]) -> Option<usize> {
        if let Some(height) = heights[id as usize] {
            return (height <= room).then_some(height);
        }
        let mut height = 0;
        for inner in self.shape(id).children_in_place() {
            height = height.max(1 + self.survey(inner, room.checked_sub(1)?, heights)?);
        }
        self.takes[id as usize] = self.taken_by(self.shape(id));
        heights[id as usize] = Some(height);
        Some(height)
    }

    /// Returns the categories that `shape` accepts. Those of its alternatives and parts must be
    /// known already.
    pub fn taken_by(&self, shape: &Shape) -> Takes {
        match shape {
            Shape::Any | Shape::Assert(_) => SCALARS | LISTS | MAPS,
            Shape::List(_) => LISTS,
            Shape::Map(_) => MAPS,
            Shape::Enum(members) => {
                members.iter().fold(0, |takes, member| takes | sort_of(crate::ToValue::to_value(member)))
            }
            Shape::AnyOf(alternatives) => alternatives.iter().fold(0, |takes, &id| takes | self.takes[id as usize]),
            Shape::AllOf(parts) => {
                parts.iter().fold(SCALARS | LISTS | MAPS, |takes, &id| takes & self.takes[id as usize])
            }
            _ => SCALARS,
        }
    }

    /// Whether the category of a list or map is too little to tell which alternative or member of
    /// `shape` it fits.
    pub fn is_chosen_by_inspection(&self, shape: &Shape, takes: Takes) -> bool {
        let takers = |ids: &[Id], sort| ids.iter().filter(|&&id| self.takes[id as usize] & sort != 0).count();
        match shape {
            Shape::AnyOf(alternatives) => takers(alternatives, LISTS) > 1 || takers(alternatives, MAPS) > 1,
            Shape::Enum(_) => takes & (LISTS | MAPS) != 0,
            _ => false,
        }
    }

    /// Follows references, which are stored as an `AllOf` with one part, to the node that they lead
    /// to.
    pub fn unwrapped(&self, mut id: Id) -> Id {
        while let Shape::AllOf(parts) = self.shape(id)
            && let [only] = parts[..]
        {
            id = only;
        }
        id
    }

    /// Writes the node `id` as a type expression, as far as there is one for it.
    pub fn describe(&self, id: Id) -> String {
        self.describe_within(id, &mut 32)
    }

    /// `room` counts the shapes that may still be named, as a graph can unfold without end.
    fn describe_within(&self, id: Id, room: &mut usize) -> String {
        let Some(left) = room.checked_sub(1) else { return "…".to_owned() };
        *room = left;
        let mut joined = |ids: &[Id], separator| {
            ids.iter().take(8).map(|&id| self.describe_within(id, room)).collect::<Vec<_>>().join(separator)
        };
        match self.shape(id) {
            Shape::Any | Shape::Assert(_) => "json".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Bool => "bool".to_owned(),
            Shape::Int => "int".to_owned(),
            Shape::Float => "float".to_owned(),
            Shape::Number => "number".to_owned(),
            Shape::String => "string".to_owned(),
            Shape::Timestamp | Shape::DateTime => "timestamp".to_owned(),
            Shape::Duration => "duration".to_owned(),
            Shape::Enum(members) => {
                let text = |member: &Data| member.as_str().map_or_else(|| member.to_string(), str::to_owned);
                let more = if members.len() > 20 { ", …" } else { "" };
                format!("enum[{}{more}]", members.iter().take(20).map(text).collect::<Vec<_>>().join(", "))
            }
            Shape::List(list) if list.prefix.is_empty() => format!("list[{}]", joined(&[list.items], "")),
            Shape::List(list) => format!("[{}]", joined(&list.prefix, ", ")),
            Shape::Map(map) if map.properties.is_empty() && map.patterns.is_empty() => {
                format!("map[string, {}]", joined(&[map.additional.unwrap_or(ANY)], ""))
            }
            Shape::Map(_) => "object".to_owned(),
            Shape::AnyOf(alternatives) if alternatives.is_empty() => "nothing".to_owned(),
            Shape::AnyOf(alternatives) => joined(alternatives, " or "),
            Shape::AllOf(parts) => {
                let typing: Ids = parts.iter().copied().filter(|&id| !self.is_assertion(id)).collect();
                joined(if typing.is_empty() { &[ANY] } else { &typing }, " and ")
            }
        }
    }
}
