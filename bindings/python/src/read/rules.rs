//! This module has the settings that decide how objects other than the plain built-in ones are read.

use flowexpr::{Data, Dialect, Error, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::Reader;
use crate::errors::Failure;

/// The rules are the dialect that objects are read for, and the user's hook for those that have no counterpart in it.
pub struct Rules {
    /// This is `None` for data that any dialect but `pyconveyor` may come to read.
    pub(super) dialect: Option<Dialect>,
    /// If this is set, a `Decimal`, a path, a set and their like read as the nearest plain value.
    pub(super) converts: bool,
    pub(super) hook: Option<Py<PyAny>>,
}

impl Rules {
    pub const COMMON: Self = Self {
        dialect: None,
        converts: true,
        hook: None,
    };

    /// `hook` is the argument `default`.
    pub fn new(dialect: Option<Dialect>, hook: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        if hook.is_some_and(|hook| !hook.is_callable()) {
            return Err(PyTypeError::new_err(
                "`default` must be a function that takes an object and gives what to read",
            ));
        }
        Ok(Self {
            dialect,
            converts: true,
            hook: hook.map(|hook| hook.clone().unbind()),
        })
    }

    /// Makes rules with the same hook for another dialect.
    pub fn for_dialect(&self, py: Python<'_>, dialect: Option<Dialect>) -> Self {
        Self {
            dialect,
            converts: true,
            hook: self.hook.as_ref().map(|hook| hook.clone_ref(py)),
        }
    }

    /// Turns conversion off for a hash, which would name two different values alike if it converted one into the other.
    pub fn for_hash(self) -> Self {
        Self {
            converts: false,
            ..self
        }
    }

    /// Tells whether objects behave as in Python, instead of being read as the engine's values.
    pub fn follows_python(&self) -> bool {
        self.dialect.is_some_and(Dialect::operates_on_host_objects)
    }

    /// Tells whether every number is a double, so that a large integer is rounded even where it is only handed on.
    pub fn rounds_integers(&self) -> bool {
        self.dialect.is_some_and(Dialect::has_only_doubles)
    }

    /// Lends `object` as a value to `work`.
    pub fn view<T>(
        &self,
        object: &Bound<'_, PyAny>,
        work: impl FnOnce(Value<'_>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        Reader::under(object.py(), self, |reader| reader.with_root(object, work))
    }

    /// Makes an owned copy of `object`.
    pub fn copy(&self, object: &Bound<'_, PyAny>) -> Result<Data, Failure> {
        Ok(self.copy_at(&[], object)?.0)
    }

    /// Copies `object`, whose errors say that it lies at `path`, and tells whether all of it was plain.
    pub fn copy_at(
        &self,
        path: &[String],
        object: &Bound<'_, PyAny>,
    ) -> Result<(Data, bool), Failure> {
        Reader::under(object.py(), self, |reader| {
            if !path.is_empty() {
                reader.cold().root.replace(path.to_vec());
            }
            let copy = reader.with_root(object, |value| Data::copy_of(&value))?;
            Ok((
                copy,
                reader
                    .cold
                    .get()
                    .is_none_or(|cold| !cold.has_met_objects.get()),
            ))
        })
    }

    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.hook)
    }
}
