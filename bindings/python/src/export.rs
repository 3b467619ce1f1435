//! This module turns the engine's values into Python objects.

use std::collections::hash_map::Entry;

use flowexpr::internals::Recipe;
use flowexpr::{Data, Error, Exporter, Limits, Opaque, ToValue, Unlisted, Value};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PySlice, PyString, PyTuple};

use crate::errors::Failure;
use crate::python_half;
use crate::read::Reader;

/// This exporter gives back the objects that a value was read from, and makes new ones for the rest.
pub struct ToPython<'r, 'py> {
    py: Python<'py>,
    /// The reader knows which strings were read from which objects.
    reader: Option<&'r Reader<'r>>,
    /// The first keys of the latest map are kept with their texts' addresses, since the next map mostly has the same.
    keys: [Option<(*const str, Bound<'py, PyAny>)>; 4],
    /// If this is set, times are given as their text.
    gives_json: bool,
    /// This remembers the answer of `has_large_integer` for each container, by its address.
    searched: Option<foldhash::HashMap<usize, bool>>,
}

impl<'r, 'py> ToPython<'r, 'py> {
    #[inline]
    pub fn new(py: Python<'py>, reader: Option<&'r Reader<'r>>) -> Self {
        Self {
            py,
            reader,
            keys: [const { None }; 4],
            gives_json: false,
            searched: None,
        }
    }

    #[cold]
    fn shown(&mut self, opaque: &dyn Opaque) -> Option<Bound<'py, PyAny>> {
        opaque.shown()?.export(self).ok()
    }

    /// Tells whether `object` is, or has in its dicts, lists and tuples, an integer that a double cannot hold.
    #[inline(never)]
    fn has_large_integer(&mut self, object: &Bound<'py, PyAny>, depth: usize) -> bool {
        if object.is_exact_instance_of::<PyInt>() {
            return !object
                .extract::<i64>()
                .is_ok_and(|int| int.unsigned_abs() <= 1 << 53);
        }
        let is_container = object.is_instance_of::<PyDict>()
            || object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>();
        if !is_container || depth > Limits::default().depth {
            return false;
        }
        let address = object.as_ptr().addr();
        // The entry is made first, so that the search ends in data that holds itself.
        match self.searched.get_or_insert_default().entry(address) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry.insert(false),
        };
        let mut is_large = |part| self.has_large_integer(&part, depth + 1);
        let found = match (object.cast::<PyDict>(), object.cast::<PyList>()) {
            (Ok(dict), _) => dict.iter().any(|(_, value)| is_large(value)),
            (_, Ok(list)) => list.iter().any(is_large),
            _ => object
                .cast::<PyTuple>()
                .is_ok_and(|tuple| tuple.iter().any(is_large)),
        };
        self.searched.get_or_insert_default().insert(address, found);
        found
    }

    fn key(&mut self, position: usize, text: &str) -> Bound<'py, PyAny> {
        if let Some(Some((place, key))) = self.keys.get(position)
            && std::ptr::eq(*place, text)
        {
            return key.clone();
        }
        let key = self
            .reuse(Value::Str(text))
            .unwrap_or_else(|| PyString::new(self.py, text).into_any());
        if let Some(kept) = self.keys.get_mut(position) {
            *kept = Some((text, key.clone()));
        }
        key
    }
}

impl<'py> Exporter for ToPython<'_, 'py> {
    type Output = Bound<'py, PyAny>;
    const IS_BULK: bool = true;

    #[inline(always)]
    fn reuse(&mut self, value: Value<'_>) -> Option<Self::Output> {
        let handle = match value {
            Value::Str(text) => return Some(self.reader?.source_of(text)?.into_bound(self.py)),
            Value::List(list) => list.host()?.handle(),
            Value::Map(map) => map.host()?.handle(),
            Value::Opaque(opaque) if self.gives_json => return self.shown(opaque),
            Value::Opaque(opaque) => opaque.handle(),
            _ => None,
        }?;
        // SAFETY: only a reader's nodes have handles, and it keeps their objects alive while a value borrows from it.
        let object = unsafe {
            Bound::from_borrowed_ptr(self.py, std::ptr::with_exposed_provenance_mut(handle))
        };
        let is_rounded = self
            .reader
            .is_some_and(|reader| reader.rules.rounds_integers())
            && !matches!(value, Value::Opaque(_))
            && self.has_large_integer(&object, 0);
        (!is_rounded).then_some(object)
    }

    #[inline(always)]
    fn scalar(&mut self, value: Value<'_>) -> Result<Self::Output, Error> {
        let py = self.py;
        Ok(match value {
            Value::Bool(bool) => PyBool::new(py, bool).to_owned().into_any(),
            Value::Int(int) => PyInt::new(py, int).into_any(),
            Value::BigInt(int) => PyInt::new(py, int.to_u64()?).into_any(),
            Value::Float(float) => PyFloat::new(py, float).into_any(),
            Value::Str(text) => PyString::new(py, text).into_any(),
            Value::Timestamp(instant) if self.gives_json => {
                PyString::new(py, &instant.to_string()).into_any()
            }
            Value::Duration(duration) if self.gives_json => {
                PyString::new(py, &duration.to_string()).into_any()
            }
            Value::Timestamp(instant) => python_half!(py, "_objects", "datetime_at")
                .and_then(|make| make.call1((instant.unix_nanos(), instant.offset_minutes())))
                .or_else(|error| beyond_range(py, error, instant))?,
            Value::Duration(duration) => python_half!(py, "_objects", "timedelta_of")
                .and_then(|make| make.call1((duration.0,)))
                .or_else(|error| beyond_range(py, error, duration))?,
            _ => py.None().into_bound(py),
        })
    }

    fn list(&mut self, items: Vec<Self::Output>) -> Result<Self::Output, Error> {
        PyList::new(self.py, items)
            .map(Bound::into_any)
            .map_err(|error| unbuilt(self.py, error))
    }

    fn map(&mut self, entries: Vec<(&str, Self::Output)>) -> Result<Self::Output, Error> {
        let dict = PyDict::new(self.py);
        entries
            .into_iter()
            .enumerate()
            .try_for_each(|(position, (key, value))| dict.set_item(self.key(position, key), value))
            .map_err(|error| unbuilt(self.py, error))?;
        Ok(dict.into_any())
    }

    fn follow(&mut self, recipe: Recipe<Self::Output, Self::Output>) -> Option<Self::Output> {
        // A subclass could run code of its own.
        let list = |object: Self::Output| object.cast_into_exact::<PyList>().ok();
        let dict = |object: Self::Output| object.cast_into_exact::<PyDict>().ok();
        Some(match recipe {
            Recipe::Part(all, range) => list(all)?.get_slice(range.start, range.end).into_any(),
            Recipe::Reversed(all) => {
                let backwards = PySlice::new(self.py, -1, isize::MIN, -1);
                list(all)?.as_any().get_item(backwards).ok()?
            }
            Recipe::Joined(first, second) => list(first)?.add(list(second)?).ok()?,
            Recipe::Keys(map) => dict(map)?.keys().into_any(),
            Recipe::Values(map) => dict(map)?.values().into_any(),
        })
    }

    fn merge(&mut self, first: Self::Output, second: Self::Output) -> Option<Self::Output> {
        let merged = first.cast_exact::<PyDict>().ok()?.copy().ok()?;
        merged
            .update(second.cast_exact::<PyDict>().ok()?.as_mapping())
            .ok()?;
        Some(merged.into_any())
    }
}

/// A time that Python's classes cannot hold is given as its text, as in JSON.
#[cold]
fn beyond_range<'py>(
    py: Python<'py>,
    error: PyErr,
    time: impl ToString,
) -> Result<Bound<'py, PyAny>, Error> {
    if error.is_instance_of::<PyOverflowError>(py) {
        Ok(PyString::new(py, &time.to_string()).into_any())
    } else {
        Err(unbuilt(py, error))
    }
}

#[cold]
fn unbuilt(py: Python<'_>, cause: PyErr) -> Error {
    Failure::raised(py, "building the result", cause).through_engine()
}

/// Converts `value` to Python objects, within the default limits.
pub fn to_python<'py>(py: Python<'py>, value: Value<'_>) -> Result<Bound<'py, PyAny>, Error> {
    value.export(&mut ToPython::new(py, None))
}

/// Converts `data` to new Python objects.
pub fn objects<'py>(py: Python<'py>, data: &Data) -> PyResult<Bound<'py, PyAny>> {
    Ok(to_python(py, data.to_value()).map_err(Failure::from)?)
}

/// Converts `data` to new Python objects that `json.dumps` takes, so with times as their text.
pub fn json_objects<'py>(py: Python<'py>, data: &Data) -> PyResult<Bound<'py, PyAny>> {
    let mut exporter = ToPython {
        gives_json: true,
        ..ToPython::new(py, None)
    };
    Ok(data
        .to_value()
        .export(&mut exporter)
        .map_err(Failure::from)?)
}

/// Converts `data` to Python objects that can be pickled, and that read as `data` does.
pub fn to_pickle<'py>(py: Python<'py>, data: &Data) -> PyResult<Bound<'py, PyAny>> {
    Ok(data
        .to_value()
        .export(&mut ToPickle(ToPython::new(py, None)))
        .map_err(Failure::from)?)
}

struct ToPickle<'py>(ToPython<'py, 'py>);

impl<'py> Exporter for ToPickle<'py> {
    type Output = Bound<'py, PyAny>;
    const IS_COPY: bool = true;

    fn reuse(&mut self, value: Value<'_>) -> Option<Self::Output> {
        let Value::Opaque(opaque) = value else {
            return None;
        };
        python_half!(self.0.py, "_objects", "Lost")
            .and_then(|lost| lost.call1((opaque.describe(), opaque.is_property())))
            .ok()
    }

    fn scalar(&mut self, value: Value<'_>) -> Result<Self::Output, Error> {
        self.0.scalar(value)
    }

    fn list(&mut self, items: Vec<Self::Output>) -> Result<Self::Output, Error> {
        self.0.list(items)
    }

    fn tuple(&mut self, items: Vec<Self::Output>, names: Vec<&str>) -> Result<Self::Output, Error> {
        let py = self.0.py;
        let tuple = match names.is_empty() {
            true => PyTuple::new(py, items).map(Bound::into_any),
            false => python_half!(py, "_objects", "named_items")
                .and_then(|make| make.call1((items, names))),
        };
        tuple.map_err(|error| unbuilt(py, error))
    }

    fn map(&mut self, entries: Vec<(&str, Self::Output)>) -> Result<Self::Output, Error> {
        self.0.map(entries)
    }

    fn record(
        &mut self,
        entries: Vec<(&str, Self::Output)>,
        Unlisted {
            members,
            aliases,
            serialized,
        }: Unlisted<'_, Self::Output>,
    ) -> Result<Self::Output, Error> {
        let (py, parts) = (
            self.0.py,
            (self.map(entries)?, self.map(members)?, aliases, serialized),
        );
        python_half!(py, "_fields", "Copied")
            .and_then(|copied| copied.call1(parts))
            .map_err(|error| unbuilt(py, error))
    }
}
