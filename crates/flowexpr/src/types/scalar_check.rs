//! A precomputed check for the common declared path, which leads through plain objects to a scalar.
//!
//! It spares such a path the walk through the type's graph on every evaluation.

use super::graph::{ANY, LISTS, MAPS, TypeGraph, TypeId, TypeNode};
use super::{Conversions, Type};
use crate::value::{Data, Key, Name, Value};

/// An enum with more members than this is not worth a scan.
const MAX_MEMBERS: usize = 16;

/// The scalars that surely fit at the end of a path. Any other value takes the general conversion.
#[derive(Default)]
pub(crate) struct ScalarCheck {
    null: bool,
    bools: bool,
    ints: bool,
    floats: bool,
    /// Whether an int becomes a float.
    widens: bool,
    strings: bool,
    members: Vec<Name>,
}

impl ScalarCheck {
    /// Returns the check for what `keys` lead to from `ty`, unless the type found there depends on
    /// the data.
    pub(crate) fn of(ty: &Type, keys: &[Key]) -> Option<Self> {
        let graph = &*ty.graph;
        let end = keys
            .iter()
            .try_fold(ty.root, |id, key| select(graph, id, key))?;
        let mut check = Self::default();
        match graph.node(graph.unwrapped(end)) {
            TypeNode::AnyOf(alternatives) if alternatives.len() <= 4 => alternatives
                .iter()
                .try_for_each(|&id| check.add(graph, graph.node(graph.unwrapped(id)))),
            node => check.add(graph, node),
        }?;
        check.widens &= ty.conversions != Conversions::None;
        Some(check)
    }

    /// Describes it for another back end: whether it takes null, bools, ints, floats and strings, whether an int
    /// becomes a float, and the strings that it takes in any case.
    pub(crate) fn to_data(&self) -> Data {
        let flags = [
            self.null,
            self.bools,
            self.ints,
            self.floats,
            self.strings,
            self.widens,
        ];
        let members = self.members.iter().map(|member| member.as_str().into());
        Data::list(
            flags
                .map(Data::from)
                .into_iter()
                .chain(members)
                .collect::<Vec<_>>(),
        )
    }

    /// Also accepts what `node` accepts. It returns `None` if the node is too complex for this
    /// check.
    fn add(&mut self, graph: &TypeGraph, node: &TypeNode) -> Option<()> {
        match node {
            // Between two kinds of number, the first that fits decides what the value becomes.
            TypeNode::Int | TypeNode::Float | TypeNode::Number | TypeNode::Any if self.ints => {
                return None;
            }
            TypeNode::Any => {
                (self.null, self.bools, self.ints, self.floats, self.strings) =
                    (true, true, true, true, true)
            }
            TypeNode::Null => self.null = true,
            TypeNode::Bool => self.bools = true,
            TypeNode::String => self.strings = true,
            TypeNode::Int => self.ints = true,
            TypeNode::Number => (self.ints, self.floats) = (true, true),
            TypeNode::Float => (self.ints, self.floats, self.widens) = (true, true, true),
            TypeNode::Enum(members) if members.len() <= MAX_MEMBERS => {
                self.members.extend(
                    members
                        .iter()
                        .map(|member| member.as_str().map(Name::new))
                        .collect::<Option<Vec<_>>>()?,
                );
            }
            TypeNode::AllOf(parts) => match parts[..] {
                [own, members]
                    if matches!(
                        (graph.node(own), graph.node(members)),
                        (TypeNode::String, TypeNode::Enum(_))
                    ) =>
                {
                    self.add(graph, graph.node(members))?;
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
                self.strings
                    || text.len() <= 64 && self.members.iter().any(|member| member.is_text(text))
            }
            _ => false,
        }
        .then_some(value)
    }
}

/// Returns the node that `key` selects from the node `id`, if that is the same for every value.
fn select(graph: &TypeGraph, id: TypeId, key: &Key) -> Option<TypeId> {
    match (graph.node(graph.unwrapped(id)), key.name(), key.index()) {
        (TypeNode::Any, ..) => Some(ANY),
        (TypeNode::Map(map), Some(name), None) if map.patterns.is_empty() => Some(
            map.properties
                .get(name)
                .copied()
                .or(map.additional)
                .unwrap_or(ANY),
        ),
        (TypeNode::List(list), None, _) if list.prefix.is_empty() => Some(list.items),
        (TypeNode::AnyOf(alternatives), name, index)
            if alternatives.len() <= 4 && name.is_some() != index.is_some() =>
        {
            let category = if name.is_some() { MAPS } else { LISTS };
            let mut candidates = alternatives
                .iter()
                .filter(|&&id| graph.accepts[id as usize] & category != 0);
            let only = candidates.next().filter(|_| candidates.next().is_none())?;
            select(graph, *only, key)
        }
        // The assertions of what a path passes through are not checked.
        (TypeNode::AllOf(parts), ..) if parts.len() <= 8 => {
            let mut typing = parts.iter().filter(|&&id| !graph.is_assertion(id));
            let only = typing.next().filter(|_| typing.next().is_none())?;
            select(graph, *only, key)
        }
        _ => None,
    }
}
