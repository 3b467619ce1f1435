//! A precomputed check for the common declared path, which leads through plain objects to a scalar.
//!
//! It spares such a path the walk through the type's graph on every evaluation.

use super::shape::{ANY, Graph, Id, LISTS, MAPS, Shape};
use super::{Conversions, Type};
use crate::value::{Key, Name, Value};

/// An enum with more members than this is not worth a scan.
const MOST_MEMBERS: usize = 16;

/// The scalars that surely fit at the end of a path. Any other value takes the general conversion.
#[derive(Default)]
pub(crate) struct Leaf {
    null: bool,
    bools: bool,
    ints: bool,
    floats: bool,
    /// Whether an int becomes a float.
    widens: bool,
    strings: bool,
    members: Vec<Name>,
}

impl Leaf {
    /// Returns the check for what `keys` lead to from `ty`, unless the type found there depends on
    /// the data.
    pub(super) fn of(ty: &Type, keys: &[Key]) -> Option<Self> {
        let graph = &*ty.graph;
        let end = keys.iter().try_fold(ty.root, |id, key| step(graph, id, key))?;
        let mut leaf = Self::default();
        match graph.shape(graph.unwrapped(end)) {
            Shape::AnyOf(alternatives) if alternatives.len() <= 4 => {
                alternatives.iter().try_for_each(|&id| leaf.add(graph, graph.shape(graph.unwrapped(id))))
            }
            shape => leaf.add(graph, shape),
        }?;
        leaf.widens &= ty.conversions != Conversions::None;
        Some(leaf)
    }

    /// Also accepts what `shape` accepts. It returns `None` if the node is too complex for this
    /// check.
    fn add(&mut self, graph: &Graph, shape: &Shape) -> Option<()> {
        match shape {
            // Between two kinds of number, the first that fits decides what the value becomes.
            Shape::Int | Shape::Float | Shape::Number | Shape::Any if self.ints => return None,
            Shape::Any => {
                (self.null, self.bools, self.ints, self.floats, self.strings) = (true, true, true, true, true)
            }
            Shape::Null => self.null = true,
            Shape::Bool => self.bools = true,
            Shape::String => self.strings = true,
            Shape::Int => self.ints = true,
            Shape::Number => (self.ints, self.floats) = (true, true),
            Shape::Float => (self.ints, self.floats, self.widens) = (true, true, true),
            Shape::Enum(members) if members.len() <= MOST_MEMBERS => {
                self.members
                    .extend(members.iter().map(|member| member.as_str().map(Name::new)).collect::<Option<Vec<_>>>()?);
            }
            Shape::AllOf(parts) => match parts[..] {
                [own, members]
                    if matches!((graph.shape(own), graph.shape(members)), (Shape::String, Shape::Enum(_))) =>
                {
                    self.add(graph, graph.shape(members))?;
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    /// Returns the converted value if it surely fits. It is inlined because every read of a
    /// declared path calls it.
    #[inline(always)]
    pub fn fit<'a>(&self, value: Value<'a>) -> Option<Value<'a>> {
        match value {
            Value::Int(int) if self.widens => return Some(Value::Float(int as f64)),
            Value::Null => self.null,
            Value::Bool(_) => self.bools,
            Value::Int(_) => self.ints,
            Value::Float(_) => self.floats,
            Value::Str(text) => {
                self.strings || text.len() <= 64 && self.members.iter().any(|member| member.is_text(text))
            }
            _ => false,
        }
        .then_some(value)
    }
}

/// Returns the node that `key` selects from the node `id`, if that is the same for every value.
fn step(graph: &Graph, id: Id, key: &Key) -> Option<Id> {
    match (graph.shape(graph.unwrapped(id)), key.name(), key.index()) {
        (Shape::Any, ..) => Some(ANY),
        (Shape::Map(map), Some(name), None) if map.patterns.is_empty() => {
            Some(map.properties.get(name).copied().or(map.additional).unwrap_or(ANY))
        }
        (Shape::List(list), None, _) if list.prefix.is_empty() => Some(list.items),
        (Shape::AnyOf(alternatives), name, index) if alternatives.len() <= 4 && name.is_some() != index.is_some() => {
            let sort = if name.is_some() { MAPS } else { LISTS };
            let mut takers = alternatives.iter().filter(|&&id| graph.takes[id as usize] & sort != 0);
            let only = takers.next().filter(|_| takers.next().is_none())?;
            step(graph, *only, key)
        }
        // The assertions of what a path passes through are not checked.
        (Shape::AllOf(parts), ..) if parts.len() <= 8 => {
            let mut typing = parts.iter().filter(|&&id| !graph.is_assertion(id));
            let only = typing.next().filter(|_| typing.next().is_none())?;
            step(graph, *only, key)
        }
        _ => None,
    }
}
