//! A result whose JSON would pass `result_bytes` is refused before it is printed, if repeated objects are the cause.
//!
//! To print an object in place takes a call into JavaScript for each part, and memory until the evaluation ends. A
//! result that holds one object thousands of times would take many seconds to reach the limit. So a first pass adds up
//! a lower bound of the size, in which an object that comes again is printed once and then counted by that length.

use std::collections::BTreeMap;

use flowexpr::{Error, Limits, Program, Value};

use crate::glue::{self, Handle};

/// The first objects are passed over, so that a small result does not pay for telling them apart.
const FEW_OBJECTS: usize = 16;

/// Fails if `result` is sure to be too large as JSON.
pub fn check(program: &Program, result: Value<'_>, limits: &Limits) -> Result<(), Error> {
    LowerBound {
        program,
        limits,
        bytes: 0,
        objects: 0,
        newest: 0,
        sizes: BTreeMap::new(),
    }
    .add(0, result)
}

struct LowerBound<'p> {
    program: &'p Program,
    limits: &'p Limits,
    bytes: usize,
    /// The pass has met this many of JavaScript's arrays and objects.
    objects: usize,
    /// Identities rise, so an object with one above this is met for the first time.
    newest: u64,
    /// These are the lengths of the objects that came again, by their identities.
    sizes: BTreeMap<u64, usize>,
}

impl LowerBound<'_> {
    fn add(&mut self, depth: usize, value: Value<'_>) -> Result<(), Error> {
        let handle = match value {
            Value::List(list) => list.host().and_then(|host| host.handle()),
            Value::Map(map) => map.host().and_then(|host| host.handle()),
            _ => None,
        };
        match (value, handle) {
            (_, Some(handle)) => self.add_object(value, handle as Handle),
            // The printer refuses what is too deep.
            _ if depth > self.limits.depth => self.add_bytes(1),
            (Value::List(list), _) => {
                self.add_bytes(list.len())?;
                list.iter().try_for_each(|item| self.add(depth + 1, item))
            }
            (Value::Map(map), _) => map.iter().try_for_each(|(key, item)| {
                self.add_bytes(key.len() + r#""":,"#.len())?;
                self.add(depth + 1, item)
            }),
            (Value::Str(text), _) => self.add_bytes(text.len()),
            _ => self.add_bytes(1),
        }
    }

    fn add_object(&mut self, object: Value<'_>, handle: Handle) -> Result<(), Error> {
        self.objects += 1;
        if self.objects <= FEW_OBJECTS {
            return Ok(());
        }
        let identity = glue::identity(handle) as u64;
        if identity > self.newest {
            self.newest = identity;
            return Ok(());
        }
        if !self.sizes.contains_key(&identity) {
            let mut json = String::new();
            self.program.write_json(object, &mut json)?;
            self.sizes.insert(identity, json.len());
        }
        self.add_bytes(self.sizes[&identity])
    }

    fn add_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes = self.bytes.saturating_add(bytes);
        let max = self.limits.result_bytes;
        if self.bytes > max {
            Err(Error::limit("the result is too large", "result_bytes", max))
        } else {
            Ok(())
        }
    }
}
