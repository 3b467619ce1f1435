//! Warns where a run uses a step's result in a way that pyconveyor's own objects do not support.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use flowexpr::pyconveyor::object_divergences;
use flowexpr::{Context, Data};

use crate::lint::rules::HOST_DIFFERS;
use crate::runtime::{Fault, Field};

/// The results of a run that pyconveyor holds as pydantic models. They are told by their addresses, since an expression
/// can reach one under many names. Keeping a value keeps its address taken.
#[derive(Clone, Default)]
pub struct Models(Arc<Mutex<HashMap<usize, Data>>>);

impl Models {
    /// Notes the result of a step with a schema, and returns the value to store.
    pub fn add(&self, result: Data) -> Data {
        let Data::Map(map) = &result else {
            return result;
        };
        // The host may give the same map to a step without a schema too.
        let own = Data::Map(Arc::new((**map).clone()));
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(own.address().map(|at| (at, own.clone())));
        own
    }

    /// Returns a warning for each part of `field` that pyconveyor evaluates in another way on `context`.
    pub fn warnings(&self, field: &Field, context: &Context) -> Vec<Fault> {
        let Ok(program) = &field.program else {
            return Vec::new();
        };
        let models = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = object_divergences(program, context.as_data(), &|address| {
            models.contains_key(&address)
        });
        found
            .iter()
            .map(|error| Fault::at(&field.path, error).into_warning(HOST_DIFFERS.code))
            .collect()
    }
}
