//! Infers a type from a sample value, so that completion can work where no types are declared.

use super::shape::{ANY, Id, ListShape, MapShape, Shape};
use super::{Composer, Type};
use crate::value::{Table, Value};

/// Beyond these limits a part is typed as `json`, so that a huge or cyclic sample costs little.
const DEEPEST: usize = 24;
const MOST_VALUES: usize = 100_000;
const SAMPLED_ELEMENTS: usize = 100;

impl Type {
    /// The type that `value` suggests. Of a huge value it looks at a part.
    pub fn of_sample(value: Value<'_>) -> Self {
        let mut sampler = Sampler { composer: Composer::new(), room: MOST_VALUES };
        let root = sampler.common(&[value], 0);
        sampler.composer.finish(root)
    }
}

struct Sampler {
    composer: Composer,
    room: usize,
}

impl Sampler {
    /// Returns one node that all of `values` fit. Their lists are merged into one list, and their
    /// maps into one map.
    fn common(&mut self, values: &[Value<'_>], depth: usize) -> Id {
        if values.is_empty() || depth == DEEPEST || self.room == 0 {
            return ANY;
        }
        let (mut elements, mut fields) = (Vec::new(), Table::<Vec<Value<'_>>>::new());
        for &value in values {
            match value {
                Value::List(list) => elements.extend(list.iter().take(self.take(list.len().min(SAMPLED_ELEMENTS)))),
                Value::Map(map) => {
                    let entries = map.iter().take(self.take(map.len()));
                    entries.for_each(|(key, field)| fields.get_or_insert_with(key, Vec::new).push(field));
                }
                _ => {}
            }
        }
        let has = |name| values.iter().any(|value| value.type_name() == name);
        let scalars = [
            (has("bool"), Shape::Bool),
            (has("int") && !has("float"), Shape::Int),
            (has("float"), if has("int") { Shape::Number } else { Shape::Float }),
            (has("string"), Shape::String),
            (has("timestamp"), Shape::Timestamp),
            (has("duration"), Shape::Duration),
        ];
        let mut shapes: Vec<_> =
            scalars.into_iter().filter_map(|(is_there, shape)| is_there.then_some(shape)).collect();
        if has("list") {
            shapes.push(Shape::List(ListShape { prefix: Vec::new(), items: self.common(&elements, depth + 1) }));
        }
        if has("map") {
            let properties = fields.iter().map(|(key, values)| (key, self.common(values, depth + 1))).collect();
            shapes.push(Shape::Map(Box::new(MapShape { properties, ..MapShape::default() })));
        }
        // Null alone says nothing of what a value is when it is there.
        shapes.extend((has("null") && !shapes.is_empty()).then_some(Shape::Null));
        match &shapes.into_iter().map(|shape| self.composer.add(shape)).collect::<Vec<_>>()[..] {
            [] => ANY,
            &[only] => only,
            ids => self.composer.add(Shape::AnyOf(ids.to_vec())),
        }
    }

    /// Takes up to `wanted` from the number of values that may still be looked at, and returns how
    /// many it got.
    fn take(&mut self, wanted: usize) -> usize {
        let granted = wanted.min(self.room);
        self.room -= granted;
        granted
    }
}
