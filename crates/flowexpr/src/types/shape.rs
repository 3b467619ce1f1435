//! A type as a graph of shapes. A recursive schema is a cycle in it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::data::{Data, Table};
use crate::error::Error;
use crate::limits::{Limits, Meter};
use crate::stdlib::Pattern;
use crate::value::Value;

/// A position in a [`Graph`].
pub(crate) type Id = u32;
pub(crate) type Ids = SmallVec<[Id; 4]>;

/// Every graph starts with these two.
pub(crate) const ANY: Id = 0;
pub(crate) const NEVER: Id = 1;

#[derive(Clone)]
pub(crate) enum Shape {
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

#[derive(Clone)]
pub(crate) struct ListShape {
    pub prefix: Vec<Id>,
    pub items: Id,
}

#[derive(Clone, Default)]
pub(crate) struct MapShape {
    pub properties: Table<Id>,
    pub required: Vec<String>,
    pub patterns: Vec<(Arc<Pattern>, Id)>,
    /// The type under any other key, if the schema says.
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

/// The sorts of value that a shape might accept, as bits.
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

    /// Notes what a shape takes, and gives how many shapes deep its alternatives and parts go.
    /// `None` if that is more than `room`.
    fn survey(&mut self, id: Id, room: usize, heights: &mut [Option<usize>]) -> Option<usize> {
        if let Some(height) = heights[id as usize] {
            return (height <= room).then_some(height);
        }
        let mut height = 0;
        if let Shape::AnyOf(ids) | Shape::AllOf(ids) = self.shape(id) {
            for inner in ids.clone() {
                height = height.max(1 + self.survey(inner, room.checked_sub(1)?, heights)?);
            }
        }
        self.takes[id as usize] = self.taken_by(self.shape(id));
        heights[id as usize] = Some(height);
        Some(height)
    }

    /// What `shape` takes, once that is known of its alternatives and parts.
    pub fn taken_by(&self, shape: &Shape) -> Takes {
        match shape {
            Shape::Any => SCALARS | LISTS | MAPS,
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

    pub fn is_chosen_by_inspection(&self, shape: &Shape, takes: Takes) -> bool {
        let takers = |ids: &[Id], sort| ids.iter().filter(|&&id| self.takes[id as usize] & sort != 0).count();
        match shape {
            Shape::AnyOf(alternatives) => takers(alternatives, LISTS) > 1 || takers(alternatives, MAPS) > 1,
            Shape::Enum(_) => takes & (LISTS | MAPS) != 0,
            _ => false,
        }
    }

    /// The shape behind any references.
    pub fn unwrapped(&self, mut id: Id) -> Id {
        while let Shape::AllOf(parts) = self.shape(id)
            && let [only] = parts[..]
        {
            id = only;
        }
        id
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
