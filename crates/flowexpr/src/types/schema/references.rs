//! Follows a `$ref` to its target in the same schema.

use percent_encoding::percent_decode_str;

use super::{SchemaReader, unsupported};
use crate::base::{Segment, suggest};
use crate::error::Error;
use crate::types::graph::{TypeId, TypeNode};
use crate::value::Value;

impl<'v> SchemaReader<'v, '_> {
    /// Returns the node for the target of a `$ref`. A new target gets a placeholder, which `all`
    /// fills in later.
    #[inline(never)]
    pub(super) fn reference(&mut self, reference: &'v str) -> Result<TypeId, Error> {
        let Some(pointer) = pointer(reference) else {
            return Err(unsupported(
                "a `$ref` to an anchor or to another document",
                "$ref",
            ));
        };
        let mut target = self.top;
        let mut path = Vec::new();
        for step in percent_decode_str(pointer)
            .decode_utf8_lossy()
            .split('/')
            .skip(1)
        {
            let step = step.replace("~1", "/").replace("~0", "~");
            let next = match target {
                Value::Map(map) => map.get(&step).map(|next| (next, Segment::Key(step))),
                Value::List(list) => step
                    .parse()
                    .ok()
                    .and_then(|at| Some((list.get(at)?, Segment::Index(at as i64)))),
                _ => None,
            };
            let (next, segment) = next.ok_or_else(|| {
                Error::syntax(format!(
                    "the reference {} leads nowhere",
                    suggest::quote(reference)
                ))
            })?;
            target = next;
            path.push(segment);
        }
        if let Some(&id) = self.targets.get(&path) {
            return Ok(id);
        }
        let id = self.graph.add(TypeNode::Any);
        self.targets.insert(path.clone(), id);
        self.pending.push((id, target, path));
        Ok(id)
    }
}

/// Returns the JSON Pointer in a reference, if it points into the same schema.
pub(super) fn pointer(reference: &str) -> Option<&str> {
    reference
        .strip_prefix('#')
        .filter(|pointer| pointer.is_empty() || pointer.starts_with('/'))
}
