//! The forms that a context can take.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flowexpr::{Data, Error, ErrorKind, Input};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyType};

use crate::arguments::strings;
use crate::errors::Failure;
use crate::export::objects;
use crate::read::Reader;

/// A copy of a mapping, of JSON text or of another `Context`, in the form that is fastest to read.
///
/// Use one when many programs read the same data. It holds values only, so no result is an object that went in.
#[pyclass(frozen, module = "flowexpr")]
pub struct Context(Mutex<flowexpr::Context>);

#[pymethods]
impl Context {
    #[new]
    #[pyo3(signature = (data=None))]
    fn new(data: Option<&Bound<'_, PyAny>>) -> Result<Self, Failure> {
        let data = match data {
            None => return Ok(flowexpr::Context::new().into()),
            Some(other) if let Ok(other) = other.cast_exact::<Self>() => return Ok(other.get().snapshot().into()),
            Some(text) if text.is_instance_of::<PyString>() || text.is_instance_of::<PyBytes>() => {
                Data::from_json(json_text(text)?)?
            }
            Some(data) => Reader::copy(data)?,
        };
        Ok(flowexpr::Context::try_from(data)?.into())
    }

    /// Put a copy of `value` at `path`, a sequence of keys, and make the maps on the way.
    fn set(&self, path: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let (path, value) = (strings("path", path)?, Reader::copy(value)?);
        let stored = self.lock().set(&path, value);
        Ok(stored.map_err(Failure::from)?)
    }

    /// The roots, as new Python objects.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        objects(py, self.snapshot().as_data())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyAny>,))> {
        Ok((py.get_type::<Self>(), (self.to_dict(py)?,)))
    }
}

impl Context {
    /// No Python code runs while this is held.
    fn lock(&self) -> MutexGuard<'_, flowexpr::Context> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The data as it is now, which a later `set` leaves alone.
    fn snapshot(&self) -> flowexpr::Context {
        self.lock().clone()
    }
}

impl From<flowexpr::Context> for Context {
    fn from(context: flowexpr::Context) -> Self {
        Self(Mutex::new(context))
    }
}

fn json_text<'a>(text: &'a Bound<'_, PyAny>) -> Result<&'a str, Error> {
    let text = match text.cast::<PyBytes>() {
        Ok(bytes) => str::from_utf8(bytes.as_bytes()).ok(),
        Err(_) => text.cast::<PyString>().ok().and_then(|text| text.to_str().ok()),
    };
    text.ok_or_else(|| Error::new(ErrorKind::Syntax, "the JSON text is not valid UTF-8"))
}

/// Lends `context` to `work` in the form that programs run on.
#[inline(always)]
pub fn with_input<'a, T>(
    reader: &'a Reader<'a>,
    context: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(Input<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    match context {
        Some(dict) if dict.is_exact_instance_of::<PyDict>() => reader.with_root(dict, |root| work(root.into())),
        other => with_other_input(reader, other, work),
    }
}

#[inline(never)]
fn with_other_input<'a, T>(
    reader: &'a Reader<'a>,
    context: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(Input<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(context) = context else { return work((&flowexpr::Context::new()).into()) };
    if let Ok(prepared) = context.cast_exact::<Context>() {
        work((&prepared.get().snapshot()).into())
    } else if let Ok(bytes) = context.cast::<PyBytes>() {
        work(bytes.as_bytes().into())
    } else if context.is_instance_of::<PyString>() {
        work(json_text(context)?.into())
    } else {
        reader.with_root(context, |root| work(root.into()))
    }
}
