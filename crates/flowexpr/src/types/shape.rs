//! A type as a graph of shapes. A recursive schema is a cycle in it.

use smallvec::SmallVec;

use crate::data::{Data, Table};
use crate::error::Error;
use crate::limits::Limits;
use crate::stdlib::Pattern;
use crate::value::Value;

/// A position in a [`Graph`].
pub(super) type Id = u32;
pub(super) type Ids = SmallVec<[Id; 4]>;

/// Every graph starts with these two.
pub(super) const ANY: Id = 0;
pub(super) const NEVER: Id = 1;

pub(super) enum Shape {
    Any,
    Null,
    Bool,
    Int,
    Float,
    /// An int or a float, left as it is.
    Number,
    String,
    Timestamp,
    Duration,
    Enum(Vec<Data>),
    List(ListShape),
    Map(Box<MapShape>),
    /// The first that fits.
    AnyOf(Vec<Id>),
    AllOf(Vec<Id>),
}

pub(super) struct ListShape {
    pub prefix: Vec<Id>,
    pub items: Id,
}

#[derive(Default)]
pub(super) struct MapShape {
    pub properties: Table<Id>,
    pub required: Vec<String>,
    pub patterns: Vec<(Pattern, Id)>,
    /// The type under any other key, if the schema says.
    pub additional: Option<Id>,
}

/// The sorts of value that a shape might accept, as bits.
pub(super) type Takes = u8;
const SCALARS: Takes = 1;
pub(super) const LISTS: Takes = 2;
pub(super) const MAPS: Takes = 4;

pub(super) fn sort_of(value: Value<'_>) -> Takes {
    match value {
        Value::List(_) => LISTS,
        Value::Map(_) => MAPS,
        _ => SCALARS,
    }
}

pub(super) struct Graph {
    pub shapes: Vec<Shape>,
    /// For each shape, once the graph is sealed.
    pub takes: Vec<Takes>,
    pub inspects_to_choose: bool,
}

impl Graph {
    pub fn new() -> Self {
        Self { shapes: vec![Shape::Any, Shape::AnyOf(Vec::new())], takes: Vec::new(), inspects_to_choose: false }
    }

    pub fn add(&mut self, shape: Shape) -> Id {
        self.shapes.push(shape);
        self.shapes.len() as Id - 1
    }

    pub fn shape(&self, id: Id) -> &Shape {
        &self.shapes[id as usize]
    }

    pub fn accepts_anything(&self, id: Id) -> bool {
        matches!(self.shape(id), Shape::Any)
    }

    /// Works out what each shape takes, and refuses a cycle that enters no list or map.
    pub fn seal(&mut self, limits: &Limits) -> Result<(), Error> {
        let mut known = vec![None; self.shapes.len()];
        for id in 0..self.shapes.len() {
            self.survey(id as Id, limits.depth, &mut known).ok_or_else(|| {
                Error::limit(
                    "the schema refers to itself without entering a list or map, or is too deep",
                    "depth",
                    limits.depth,
                )
            })?;
        }
        self.takes = known.into_iter().flatten().map(|(takes, _)| takes).collect();
        let takers = |ids: &[Id], sort| ids.iter().filter(|&&id| self.takes[id as usize] & sort != 0).count();
        self.inspects_to_choose = self.shapes.iter().zip(&self.takes).any(|(shape, takes)| match shape {
            Shape::AnyOf(alternatives) => takers(alternatives, LISTS) > 1 || takers(alternatives, MAPS) > 1,
            Shape::Enum(_) => takes & (LISTS | MAPS) != 0,
            _ => false,
        });
        Ok(())
    }

    /// What a shape takes, and how many shapes deep its alternatives and parts go. `None` if that is more than `room`.
    fn survey(&self, id: Id, room: usize, known: &mut [Option<(Takes, usize)>]) -> Option<(Takes, usize)> {
        if let Some(found) = known[id as usize] {
            return (found.1 <= room).then_some(found);
        }
        let mut combine = |ids: &[Id], start, join: fn(Takes, Takes) -> Takes| {
            ids.iter().try_fold((start, 0), |(takes, height), &id| {
                let inner = self.survey(id, room.checked_sub(1)?, known)?;
                Some((join(takes, inner.0), height.max(inner.1 + 1)))
            })
        };
        let found = match self.shape(id) {
            Shape::Any => (SCALARS | LISTS | MAPS, 0),
            Shape::List(_) => (LISTS, 0),
            Shape::Map(_) => (MAPS, 0),
            Shape::Enum(members) => {
                (members.iter().fold(0, |takes, member| takes | sort_of(crate::ToValue::to_value(member))), 0)
            }
            Shape::AnyOf(alternatives) => combine(alternatives, 0, |left, right| left | right)?,
            Shape::AllOf(parts) => combine(parts, SCALARS | LISTS | MAPS, |left, right| left & right)?,
            _ => (SCALARS, 0),
        };
        known[id as usize] = Some(found);
        Some(found)
    }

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
            Shape::Any => "json".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Bool => "bool".to_owned(),
            Shape::Int => "int".to_owned(),
            Shape::Float => "float".to_owned(),
            Shape::Number => "number".to_owned(),
            Shape::String => "string".to_owned(),
            Shape::Timestamp => "timestamp".to_owned(),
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
            Shape::AllOf(parts) => joined(parts, " and "),
        }
    }
}
