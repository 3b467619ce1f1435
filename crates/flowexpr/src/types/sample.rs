//! Infers a type from a sample value, so that completion can work where no types are declared.

use super::graph::{ANY, MapType, TypeId, TypeNode};
use super::{Composer, Type};
use crate::value::{Table, Value};

/// Beyond these limits a part is typed as `json`, so that a huge or cyclic sample costs little.
const MAX_DEPTH: usize = 24;
const MAX_VALUES: usize = 100_000;
const SAMPLED_ELEMENTS: usize = 100;

impl Type {
    /// The type that `value` suggests. Of a huge value it looks at a part.
    #[doc(hidden)]
    pub fn of_sample(value: Value<'_>) -> Self {
        let mut sampler = Sampler {
            composer: Composer::new(),
            remaining: MAX_VALUES,
        };
        let root = sampler.common(&[value], 0);
        sampler.composer.finish(root)
    }
}

struct Sampler {
    composer: Composer,
    remaining: usize,
}

impl Sampler {
    /// Returns one node that all of `values` fit. Their lists are merged into one list, and their
    /// maps into one map.
    fn common(&mut self, values: &[Value<'_>], depth: usize) -> TypeId {
        if values.is_empty() || depth == MAX_DEPTH || self.remaining == 0 {
            return ANY;
        }
        let mut elements = Vec::new();
        let mut fields = Table::<Vec<Value<'_>>>::new();
        for &value in values {
            match value {
                Value::List(list) => elements.extend(
                    list.iter()
                        .take(self.take(list.len().min(SAMPLED_ELEMENTS))),
                ),
                Value::Map(map) => {
                    let entries = map.iter().take(self.take(map.len()));
                    for (key, field) in entries {
                        fields.get_or_insert_with(key, Vec::new).push(field);
                    }
                }
                _ => {}
            }
        }
        let has = |name| values.iter().any(|value| value.type_name() == name);
        let scalars = [
            (has("bool"), TypeNode::Bool),
            (has("int") && !has("float"), TypeNode::Int),
            (
                has("float"),
                if has("int") {
                    TypeNode::Number
                } else {
                    TypeNode::Float
                },
            ),
            (has("string"), TypeNode::String),
            (has("timestamp"), TypeNode::Timestamp),
            (has("duration"), TypeNode::Duration),
        ];
        let mut nodes: Vec<_> = scalars
            .into_iter()
            .filter_map(|(is_there, node)| is_there.then_some(node))
            .collect();
        if has("list") {
            nodes.push(TypeNode::list_of(self.common(&elements, depth + 1)));
        }
        if has("map") {
            let properties = fields
                .iter()
                .map(|(key, values)| (key, self.common(values, depth + 1)))
                .collect();
            nodes.push(TypeNode::Map(Box::new(MapType {
                properties,
                ..MapType::default()
            })));
        }
        // Null alone says nothing of what a value is when it is there.
        nodes.extend((has("null") && !nodes.is_empty()).then_some(TypeNode::Null));
        match &nodes
            .into_iter()
            .map(|node| self.composer.add(node))
            .collect::<Vec<_>>()[..]
        {
            [] => ANY,
            &[only] => only,
            ids => self.composer.add(TypeNode::AnyOf(ids.to_vec())),
        }
    }

    /// Takes up to `wanted` from the number of values that may still be looked at, and returns how
    /// many it got.
    fn take(&mut self, wanted: usize) -> usize {
        let granted = wanted.min(self.remaining);
        self.remaining -= granted;
        granted
    }
}
