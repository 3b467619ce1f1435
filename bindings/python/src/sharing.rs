//! A run's data as Python objects, in memory that follows the size of the data and not how often its parts are used.
//!
//! A list or map that is used several times is copied for each use while that is cheap, so the host may change it.
//! Past that it becomes one object for all its uses, which is read-only so that a change cannot reach the others.

use std::sync::Arc;

use flowexpr::{Data, Error, Exporter, ToValue};
use foldhash::HashMap;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::errors::Failure;
use crate::export::{ToPython, json_objects, objects};
use crate::python_half;

type Object<'py> = Bound<'py, PyAny>;

/// How many values the further copies of one list or map may come to.
const MOST_COPIED: usize = 10_000;
/// How many values all such copies may come to. Past that, nothing is copied twice.
const MOST_COPIED_IN_ALL: usize = 1_000_000;
/// A string of this many bytes is made once.
const LONG_TEXT: usize = 64;
/// A run puts levels of its own around the data that it was given, and a loop can add more.
const MAX_DEPTH: usize = 512;

/// What becomes of the values that JSON has no form for.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Native,
    /// They become their text, so that `json.dumps` takes the result.
    Json,
}

/// `data` as Python objects.
pub fn shared<'py>(py: Python<'py>, data: &Data, form: Form) -> PyResult<Object<'py>> {
    Converter::new(py, [data], form)?.root(data)
}

struct Usage {
    uses: usize,
    /// The values in a whole copy.
    values: usize,
}

impl Usage {
    /// The values in the copies after the first.
    fn repeated(&self) -> usize {
        self.values.saturating_mul(self.uses - 1)
    }
}

/// Converts several pieces of data that may have parts in common. Parts are known by their addresses.
pub struct Converter<'d, 'py> {
    py: Python<'py>,
    form: Form,
    usage: HashMap<*const (), Usage>,
    most_copied: usize,
    /// The long strings, and the read-only lists and dicts.
    made: HashMap<*const (), Object<'py>>,
    keys: HashMap<&'d str, Bound<'py, PyString>>,
}

impl<'d, 'py> Converter<'d, 'py> {
    pub fn new(py: Python<'py>, roots: impl IntoIterator<Item = &'d Data>, form: Form) -> Result<Self, Failure> {
        let mut converter = Self {
            py,
            form,
            usage: <_>::default(),
            most_copied: MOST_COPIED,
            made: <_>::default(),
            keys: <_>::default(),
        };
        for root in roots {
            if has_own_dict(root) { converter.survey_parts(root, 0) } else { converter.survey(root, 0) }?;
        }
        let copied = converter.usage.values().map(Usage::repeated).filter(|&values| values <= MOST_COPIED);
        if copied.fold(0, usize::saturating_add) > MOST_COPIED_IN_ALL {
            converter.most_copied = 0;
        }
        Ok(converter)
    }

    /// Converts one of the roots that it was made for.
    pub fn root(&mut self, root: &'d Data) -> PyResult<Object<'py>> {
        if has_own_dict(root) { self.build(root, false) } else { self.convert(root, false) }
    }

    /// Counts a use of `data`, and gives the values in a whole copy of it.
    fn survey(&mut self, data: &Data, depth: usize) -> Result<usize, Error> {
        let Some(address) = address_of(data) else { return self.survey_parts(data, depth) };
        if let Some(usage) = self.usage.get_mut(&address) {
            usage.uses += 1;
            return Ok(usage.values);
        }
        let values = self.survey_parts(data, depth)?;
        self.usage.insert(address, Usage { uses: 1, values });
        Ok(values)
    }

    fn survey_parts(&mut self, data: &Data, depth: usize) -> Result<usize, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::limit("the run's data is nested too deeply", "depth", MAX_DEPTH));
        }
        let mut add = |values: usize, part| Ok(values.saturating_add(self.survey(part, depth + 1)?));
        match data {
            Data::List(items) => items.iter().try_fold(1, add),
            Data::Map(entries) => entries
                .iter()
                .try_fold(1, |values: usize, (key, part)| add(values.saturating_add(1 + key.len() / LONG_TEXT), part)),
            _ => Ok(1),
        }
    }

    /// With `is_read_only`, `data` lies inside something that is shared.
    fn convert(&mut self, data: &'d Data, is_read_only: bool) -> PyResult<Object<'py>> {
        let is_costly = |usage: &Usage| usage.repeated() > self.most_copied;
        let address = match data {
            Data::Str(text) if text.len() >= LONG_TEXT => Some(text.as_ptr().cast()),
            _ => address_of(data).filter(|address| is_read_only || self.usage.get(address).is_some_and(is_costly)),
        };
        let Some(address) = address else { return self.build(data, is_read_only) };
        if let Some(made) = self.made.get(&address) {
            return Ok(made.clone());
        }
        let made = self.build(data, true)?;
        self.made.insert(address, made.clone());
        Ok(made)
    }

    fn build(&mut self, data: &'d Data, is_read_only: bool) -> PyResult<Object<'py>> {
        let py = self.py;
        if self.form == Form::Native
            && let Some(original) = ToPython::new(py, None).reuse(data.to_value())
        {
            return Ok(original);
        }
        match data {
            Data::List(items) => {
                let items = items.iter().map(|item| self.convert(item, is_read_only));
                let list = PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any();
                if is_read_only { python_half!(py, "_shared", "SharedList")?.call1((list,)) } else { Ok(list) }
            }
            Data::Map(entries) => {
                let dict = PyDict::new(py);
                for (key, value) in entries.iter() {
                    let value = self.convert(value, is_read_only)?;
                    dict.set_item(&*self.keys.entry(key).or_insert_with(|| PyString::new(py, key)), value)?;
                }
                let dict = dict.into_any();
                if is_read_only { python_half!(py, "_shared", "SharedDict")?.call1((dict,)) } else { Ok(dict) }
            }
            Data::Str(text) => Ok(PyString::new(py, text).into_any()),
            _ if self.form == Form::Json => json_objects(py, data),
            _ => objects(py, data),
        }
    }
}

fn address_of(data: &Data) -> Option<*const ()> {
    match data {
        Data::List(list) => Some(Arc::as_ptr(list).cast()),
        Data::Map(map) => Some(Arc::as_ptr(map).cast()),
        _ => None,
    }
}

/// Whether a root gets a dict of its own however often it is used. Hosts add keys to a task's parameters.
fn has_own_dict(root: &Data) -> bool {
    matches!(root, Data::Map(entries) if entries.len() <= 256)
}
