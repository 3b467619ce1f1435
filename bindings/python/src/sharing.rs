//! This module turns a run's data into Python objects, without a copy for each use of a part that is used often.
//!
//! A list or map that is used several times is copied for each use while that is cheap, so the host may change it.
//! Past that it becomes one object for all its uses, which is read-only so that a change cannot reach the others.
//! The uses are counted within one call. A run that has handed out much also shares from one call to the next.

use std::sync::{Arc, Weak};

use flowexpr::{Data, DataList, DataMap, Error, Exporter, ToValue};
use foldhash::{HashMap, HashSet};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::errors::Failure;
use crate::export::{ToPython, json_objects, objects};
use crate::python_half;

type Object<'py> = Bound<'py, PyAny>;

/// The further copies of one list or map may come to this many values.
const MOST_COPIED: usize = 10_000;
/// All such copies together may come to this many values. Past that, nothing is copied twice.
const MOST_COPIED_IN_ALL: usize = 1_000_000;
/// A task whose parameters have at most this many values shares no list or dict with the tasks of earlier calls.
const SMALL_TASK: usize = 100;
/// A string of this many bytes is made once.
const LONG_TEXT: usize = 64;
/// A run puts levels of its own around the data that it was given, and a loop can add more.
const MAX_DEPTH: usize = 512;

/// This says what becomes of the values that JSON has no form for, such as times.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Native,
    /// They become their text, so that `json.dumps` takes the result.
    Json,
}

/// Converts `data` to Python objects.
pub fn shared<'py>(py: Python<'py>, data: &Data, form: Form) -> PyResult<Object<'py>> {
    SharingConverter::new(py, [data], form, None)?.root(data)
}

struct Usage {
    uses: usize,
    /// A whole copy has this many values.
    values: usize,
}

impl Usage {
    /// Counts the values in the copies after the first.
    fn repeated(&self) -> usize {
        self.values.saturating_mul(self.uses - 1)
    }
}

/// A run remembers here what its earlier calls have handed out in their tasks.
#[derive(Default)]
pub struct HandedOut {
    /// This counts the values so far. Parts are remembered only once it has passed [`MOST_COPIED_IN_ALL`].
    values: usize,
    /// This has each part by its address, with its shared object if it has one yet.
    parts: HashMap<usize, (WeakPart, Option<Py<PyAny>>)>,
    /// At this number of values, the parts that the run has dropped are forgotten.
    next_sweep: usize,
}

/// This reference reserves a part's address without holding the part, since `run_bytes` counts a value's holders.
enum WeakPart {
    Text(Weak<str>),
    List(Weak<DataList>),
    Map(Weak<DataMap>),
}

impl HandedOut {
    /// Notes that the part `data` has been handed out, and as which object if that is shared.
    fn remember(&mut self, data: &Data, shared: Option<&Object<'_>>) {
        let (Some(address), true) = (data.address(), self.values > MOST_COPIED_IN_ALL) else {
            return;
        };
        let part = match data {
            Data::Str(text) => WeakPart::Text(Arc::downgrade(text)),
            Data::List(list) => WeakPart::List(Arc::downgrade(list)),
            Data::Map(map) => WeakPart::Map(Arc::downgrade(map)),
            _ => return,
        };
        let (_, object) = self.parts.entry(address).or_insert((part, None));
        if object.is_none() {
            *object = shared.map(|shared| shared.clone().unbind());
        }
    }

    /// Forgets what the run has dropped, seldom enough that the conversions in between have paid for it.
    fn sweep(&mut self) {
        if self.values >= self.next_sweep {
            self.parts.retain(|_, (part, _)| match part {
                WeakPart::Text(text) => text.strong_count() > 0,
                WeakPart::List(list) => list.strong_count() > 0,
                WeakPart::Map(map) => map.strong_count() > 0,
            });
            self.next_sweep = self.values + self.parts.len();
        }
    }
}

/// This converts several pieces of data that may have parts in common. Parts are known by their addresses.
pub struct SharingConverter<'d, 'py> {
    py: Python<'py>,
    form: Form,
    usage: HashMap<usize, Usage>,
    most_copied: usize,
    /// These are the long strings and the read-only lists and dicts that this call has made.
    made: HashMap<usize, Object<'py>>,
    keys: HashMap<&'d str, Bound<'py, PyString>>,
    /// This is `None` unless the roots are the parameters of tasks.
    handed_out: Option<&'d mut HandedOut>,
    /// These are the addresses of the roots that have more than [`SMALL_TASK`] values.
    large_roots: HashSet<Option<usize>>,
    is_in_large_root: bool,
}

impl<'d, 'py> SharingConverter<'d, 'py> {
    pub fn new(
        py: Python<'py>,
        roots: impl IntoIterator<Item = &'d Data>,
        form: Form,
        mut handed_out: Option<&'d mut HandedOut>,
    ) -> Result<Self, Failure> {
        if let Some(handed_out) = &mut handed_out {
            handed_out.sweep();
        }
        let mut converter = Self {
            py,
            form,
            usage: <_>::default(),
            most_copied: MOST_COPIED,
            made: <_>::default(),
            keys: <_>::default(),
            handed_out,
            large_roots: <_>::default(),
            is_in_large_root: false,
        };
        for root in roots {
            let values = if has_own_dict(root) {
                converter.survey_parts(root, 0)
            } else {
                converter.survey(root, 0)
            }?;
            if values > SMALL_TASK {
                converter.large_roots.insert(root.address());
            }
        }
        let copied = converter
            .usage
            .values()
            .map(Usage::repeated)
            .filter(|&values| values <= MOST_COPIED);
        if copied.fold(0, usize::saturating_add) > MOST_COPIED_IN_ALL {
            converter.most_copied = 0;
        }
        Ok(converter)
    }

    /// Converts one of the roots that it was made for.
    pub fn root(&mut self, root: &'d Data) -> PyResult<Object<'py>> {
        self.is_in_large_root = self.large_roots.contains(&root.address());
        if has_own_dict(root) {
            self.build(root, false)
        } else {
            self.convert(root, false)
        }
    }

    /// Counts a use of `data`, and gives the values in a whole copy of it.
    fn survey(&mut self, data: &Data, depth: usize) -> Result<usize, Error> {
        let Some(address) = address_of(data) else {
            return self.survey_parts(data, depth);
        };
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
            return Err(Error::limit(
                "the run's data is nested too deeply",
                "depth",
                MAX_DEPTH,
            ));
        }
        let mut add =
            |values: usize, part| Ok(values.saturating_add(self.survey(part, depth + 1)?));
        match data {
            Data::List(items) => items.iter().try_fold(1, add),
            Data::Map(entries) => entries.iter().try_fold(1, |values: usize, (key, part)| {
                add(values.saturating_add(1 + key.len() / LONG_TEXT), part)
            }),
            _ => Ok(1),
        }
    }

    /// With `is_read_only`, `data` lies inside something that is shared.
    fn convert(&mut self, data: &'d Data, is_read_only: bool) -> PyResult<Object<'py>> {
        let is_costly = |usage: &Usage| usage.repeated() > self.most_copied;
        let is_long_text = data.as_str().is_some_and(|text| text.len() >= LONG_TEXT);
        let Some(address) = (if is_long_text {
            data.address()
        } else {
            address_of(data)
        }) else {
            return self.build(data, is_read_only);
        };
        let earlier = self
            .handed_out
            .as_ref()
            .and_then(|handed_out| handed_out.parts.get(&address));
        let is_shared = is_long_text
            || is_read_only
            || self.usage.get(&address).is_some_and(is_costly)
            || (earlier.is_some() && self.is_in_large_root);
        let earlier = earlier.and_then(|(_, object)| Some(object.as_ref()?.bind(self.py)));
        if is_shared && let Some(made) = self.made.get(&address).or(earlier) {
            return Ok(made.clone());
        }
        let made = self.build(data, is_shared)?;
        if is_shared {
            self.made.insert(address, made.clone());
        }
        if let Some(handed_out) = &mut self.handed_out {
            handed_out.remember(data, is_shared.then_some(&made));
        }
        Ok(made)
    }

    fn build(&mut self, data: &'d Data, is_read_only: bool) -> PyResult<Object<'py>> {
        let py = self.py;
        if let Some(handed_out) = &mut self.handed_out {
            handed_out.values += 1 + data.as_str().map_or(0, |text| text.len() / LONG_TEXT);
        }
        if self.form == Form::Native
            && let Some(original) = ToPython::new(py, None).reuse(data.to_value())
        {
            return Ok(original);
        }
        match data {
            Data::List(items) => {
                let items = items.iter().map(|item| self.convert(item, is_read_only));
                let list = PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any();
                if is_read_only {
                    python_half!(py, "_shared", "SharedList")?.call1((list,))
                } else {
                    Ok(list)
                }
            }
            Data::Map(entries) => {
                let dict = PyDict::new(py);
                for (key, value) in entries.iter() {
                    let value = self.convert(value, is_read_only)?;
                    dict.set_item(
                        &*self
                            .keys
                            .entry(key)
                            .or_insert_with(|| PyString::new(py, key)),
                        value,
                    )?;
                }
                let dict = dict.into_any();
                if is_read_only {
                    python_half!(py, "_shared", "SharedDict")?.call1((dict,))
                } else {
                    Ok(dict)
                }
            }
            Data::Str(text) => Ok(PyString::new(py, text).into_any()),
            _ if self.form == Form::Json => json_objects(py, data),
            _ => objects(py, data),
        }
    }
}

/// Returns the address of a list or map.
fn address_of(data: &Data) -> Option<usize> {
    data.address().filter(|_| data.as_str().is_none())
}

/// Tells whether a root gets a dict of its own however often it is used. Hosts add keys to a task's parameters.
fn has_own_dict(root: &Data) -> bool {
    matches!(root, Data::Map(entries) if entries.len() <= 256)
}
