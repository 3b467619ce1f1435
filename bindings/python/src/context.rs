//! This module has the class `Context`, and turns any context that Python passes into the engine's input.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flowexpr::{Data, Dialect, Error, ErrorKind, Input, ToValue, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::strings;
use crate::errors::Failure;
use crate::export::{objects, to_pickle};
use crate::lock::Release;
use crate::read::{Reader, Rules};

/// A copy of a mapping, of JSON text or of another `Context`, in the form that is fastest to read.
///
/// Use one when many programs read the same data. `default` is as for `compile`, and also serves `set`.
#[pyclass(frozen, module = "flowexpr")]
pub struct Context {
    forms: Mutex<Forms>,
    rules: Rules,
}

/// A context holds its data once for most dialects, and if need be a second time for `pyconveyor`.
#[derive(Clone)]
struct Forms {
    common: flowexpr::Context,
    /// `pyconveyor` reads this copy if the data has objects, since there a path is not its text, nor a model a map.
    python: Option<flowexpr::Context>,
}

#[pymethods]
impl Context {
    #[new]
    #[pyo3(signature = (data=None, *, default=None))]
    fn new(data: Option<&Bound<'_, PyAny>>, default: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let rules = Rules::new(None, default)?;
        let (common, python) = match data {
            None => (Data::Map(Default::default()), None),
            Some(other) if let Ok(other) = other.cast_exact::<Self>() => {
                let rules = if default.is_some() {
                    rules
                } else {
                    other.get().rules.for_dialect(other.py(), None)
                };
                return Ok(Self {
                    forms: Mutex::new(other.get().lock().clone()),
                    rules,
                });
            }
            Some(text) if text.is_instance_of::<PyString>() || text.is_instance_of::<PyBytes>() => {
                let read = |json: &str| {
                    Release::for_text(json.len()).during(text.py(), || Data::from_json(json))
                };
                (json_text(text).and_then(read).map_err(Failure::from)?, None)
            }
            Some(data) => copies(&rules, &[], data)?,
        };
        let common = common.try_into().map_err(Failure::from)?;
        Ok(Self {
            forms: Mutex::new(Forms {
                common,
                python: python.map(roots_of).transpose()?,
            }),
            rules,
        })
    }

    /// Put a copy of `value` at `path`, a sequence of keys, and make the maps on the way.
    fn set(&self, path: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let path = strings("path", path)?;
        let (common, python) = copies(&self.rules, &path, value)?;
        let mut forms = self.lock();
        // Dropping an object runs its finalizer, so the objects that `set` may drop outlive the guard.
        let _objects = (python.clone(), forms.replaced_at(&path));
        let stored = forms.set(&path, common, python);
        drop(forms);
        Ok(stored.map_err(Failure::from)?)
    }

    /// The roots, as new Python objects.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        objects(py, self.snapshot(false).as_data())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Forms { common, python } = self.lock().clone();
        let state = python
            .map(|python| to_pickle(py, python.as_data()).map(|roots| (roots,)))
            .transpose()?;
        (
            py.get_type::<Self>(),
            (to_pickle(py, common.as_data())?,),
            state,
        )
            .into_pyobject(py)
    }

    fn __setstate__(&self, state: (Bound<'_, PyAny>,)) -> Result<(), Failure> {
        let python = roots_of(
            self.rules
                .for_dialect(state.0.py(), dialect_with_host_objects())
                .copy(&state.0)?,
        )?;
        let _replaced = self.lock().python.replace(python);
        Ok(())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.rules.traverse(&visit)
    }
}

/// Copies `object` in the common form, and also in the form for `pyconveyor` if the two differ.
fn copies(
    rules: &Rules,
    path: &[String],
    object: &Bound<'_, PyAny>,
) -> Result<(Data, Option<Data>), Failure> {
    let (common, is_plain) = rules.copy_at(path, object)?;
    let python = (!is_plain).then(|| {
        rules
            .for_dialect(object.py(), dialect_with_host_objects())
            .copy_at(path, object)
    });
    Ok((common, python.transpose()?.map(|(python, _)| python)))
}

/// Makes a context of `data`, which is a map or a record.
fn roots_of(data: Data) -> Result<flowexpr::Context, Failure> {
    Ok(flowexpr::Context::copy_of(&fields_of(data.to_value()))?)
}

/// Returns the fields of a record that `pyconveyor` keeps as an object. Any other value stays what it is.
fn fields_of(root: Value<'_>) -> Value<'_> {
    match root {
        Value::Opaque(object) if let Some(fields @ Value::Map(_)) = object.shown() => fields,
        _ => root,
    }
}

impl Forms {
    /// Returns the part of the form for `pyconveyor` that setting `path` would replace.
    fn replaced_at(&self, path: &[String]) -> Option<Data> {
        let mut part = self.python.as_ref()?.as_data();
        for key in path {
            if !matches!(part, Data::Map(_)) {
                break;
            }
            part = part.get(key)?;
        }
        Some(part.clone())
    }

    fn set(&mut self, path: &[String], common: Data, python: Option<Data>) -> Result<(), Error> {
        if python.is_some() || self.python.is_some() {
            let roots = self.python.get_or_insert_with(|| self.common.clone());
            let value = python.unwrap_or_else(|| common.clone());
            self.common.set(path, common)?;
            // Only an object can be in the way here. The common form has changed it, so it is no longer itself.
            if roots.set(path, value).is_err() {
                let is_object = |end: &usize| {
                    matches!(at(roots.as_data(), &path[..*end]), Some(Data::Opaque(_)))
                };
                let changed = &path[..(1..path.len()).find(is_object).unwrap_or(1)];
                roots.set(
                    changed,
                    at(self.common.as_data(), changed)
                        .cloned()
                        .unwrap_or_default(),
                )?;
            }
            return Ok(());
        }
        self.common.set(path, common)
    }
}

fn at<'d>(data: &'d Data, path: &[String]) -> Option<&'d Data> {
    path.iter().try_fold(data, |data, key| data.get(key))
}

impl Context {
    /// No Python code may run while this guard is held, or another user of the context could wait for ever.
    fn lock(&self) -> MutexGuard<'_, Forms> {
        self.forms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the data as it is now, which a later `set` leaves alone.
    fn snapshot(&self, follows_python: bool) -> flowexpr::Context {
        let forms = self.lock();
        forms
            .python
            .as_ref()
            .filter(|_| follows_python)
            .unwrap_or(&forms.common)
            .clone()
    }
}

impl From<flowexpr::Context> for Context {
    fn from(common: flowexpr::Context) -> Self {
        Self {
            forms: Mutex::new(Forms {
                common,
                python: None,
            }),
            rules: Rules::COMMON,
        }
    }
}

fn json_text<'a>(text: &'a Bound<'_, PyAny>) -> Result<&'a str, Error> {
    let text = match text.cast::<PyBytes>() {
        Ok(bytes) => str::from_utf8(bytes.as_bytes()).ok(),
        Err(_) => text
            .cast::<PyString>()
            .ok()
            .and_then(|text| text.to_str().ok()),
    };
    text.ok_or_else(|| Error::new(ErrorKind::Syntax, "the JSON text is not valid UTF-8"))
}

/// Lends `context` to `work` in the form that programs run on, and says whether reading it needs the lock.
#[inline(always)]
pub fn with_input<'a, T>(
    reader: &'a Reader<'a>,
    context: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(Input<'_>, Release) -> Result<T, Error>,
) -> Result<T, Error> {
    match context {
        Some(dict) if dict.is_exact_instance_of::<PyDict>() => {
            reader.with_root(dict, |root| work(root.into(), Release::Never))
        }
        other => with_other_input(reader, other, work),
    }
}

#[inline(never)]
fn with_other_input<'a, T>(
    reader: &'a Reader<'a>,
    context: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(Input<'_>, Release) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(context) = context else {
        return work((&flowexpr::Context::new()).into(), Release::IfLong);
    };
    if let Ok(prepared) = context.cast_exact::<Context>() {
        work(
            (&prepared.get().snapshot(reader.rules.follows_python())).into(),
            Release::IfLong,
        )
    } else if let Ok(bytes) = context.cast::<PyBytes>() {
        work(
            bytes.as_bytes().into(),
            Release::for_text(bytes.as_bytes().len()),
        )
    } else if context.is_instance_of::<PyString>() {
        let text = json_text(context)?;
        work(text.into(), Release::for_text(text.len()))
    } else {
        reader.with_root(context, |root| work(fields_of(root).into(), Release::Never))
    }
}

/// The dialect for which a context keeps Python's objects as they are.
fn dialect_with_host_objects() -> Option<Dialect> {
    Dialect::ALL
        .into_iter()
        .find(|dialect| dialect.operates_on_host_objects())
}
