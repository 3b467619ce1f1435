//! This module shows Python's containers to the engine as lists and maps.

use std::ptr;

use flowexpr::{Error, ErrorKind, HostList, HostMap, Key, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString, PyTuple};
use pyo3::{ffi, intern};

use super::scalars::{FAILED_READ, attribute, class_name};
use super::trail::{Trail, TrailStep};
use super::{Derived, Reader};
use crate::export::to_python;
use crate::python_half;

pub type Object<'a> = Bound<'a, PyAny>;
pub type Members<'s> = Box<dyn Iterator<Item = (&'s str, Value<'s>)> + 's>;

/// This is an object that the reader keeps alive, with the path by which it was reached.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub reader: &'a Reader<'a>,
    pub object: Borrowed<'a, 'a, PyAny>,
    pub trail: Trail<'a>,
}

impl<'a> Located<'a> {
    /// Returns the object's address, which [`export`](crate::export) turns back into the object.
    pub fn handle(&self) -> Option<usize> {
        Some(self.object.as_ptr().expose_provenance())
    }

    /// Appends the object's path to the description `what`.
    pub fn located(&self, what: &str) -> String {
        self.trail
            .path(self.reader)
            .map_or_else(|| what.to_owned(), |path| format!("{what} at {path}"))
    }

    pub fn attempt<T>(&self, read: impl FnOnce() -> PyResult<T>) -> Option<T> {
        self.reader.attempt(&self.trail, read)
    }

    /// Reads the object that `find` gives as the value at `trail`.
    pub fn child(
        &self,
        trail: Trail<'a>,
        find: impl FnOnce() -> PyResult<Option<Object<'a>>>,
    ) -> Option<Value<'a>> {
        self.reader
            .attempt(&trail, find)
            .map_or(Some(FAILED_READ), |found| {
                Some(self.reader.value(found?.as_borrowed(), || trail))
            })
    }

    /// Reads the entry of this map that holds `value` under `key`.
    fn met(&'a self, key: &Object<'a>, value: &Object<'a>) -> Option<(&'a str, Value<'a>)> {
        let key = self.key(key)?;
        Some((
            key,
            self.reader.value(value.as_borrowed(), || {
                self.trail.then(TrailStep::Met(self.reader.alloc(key)))
            }),
        ))
    }

    /// Finds the value in this map whose key is no string, but reads as the text `key`.
    fn by_text(&self, key: &Object<'a>) -> PyResult<Option<Object<'a>>> {
        let Self { reader, object, .. } = self;
        if reader.rules.follows_python() {
            return Ok(None);
        }
        let entries = || python_half!(reader.py, "_objects", "by_text")?.call1((object,));
        reader
            .once(Derived::ByText, object, entries)?
            .cast_into::<PyDict>()?
            .get_item(key)
    }

    /// Reads one of this map's keys, and notes a failure if it is no string.
    pub fn key(&self, key: &Object<'a>) -> Option<&'a str> {
        self.reader.text(key.clone()).ok().or_else(|| {
            let (place, class) = (self.trail.name(self.reader), class_name(key));
            let message =
                format!("{place} has a key that is not a valid string, of the class `{class}`");
            self.reader
                .fail(Error::new(ErrorKind::Type, message).into());
            None
        })
    }
}

/// Defines the methods of [`HostMap`] that follow from `find`, which looks up one key.
macro_rules! lookups {
    () => {
        fn member(&self, key: &str) -> Option<Value<'_>> {
            let node = &self.0;
            node.child(node.trail.then(TrailStep::Computed), || {
                self.find(&node.reader.string_of(key))
            })
        }

        fn member_by_scalar(&self, key: Value<'_>) -> Option<Value<'_>> {
            let node = &self.0;
            let key = to_python(node.reader.py, key).ok()?;
            node.child(node.trail.then(TrailStep::Computed), || self.find(&key))
        }

        fn handle(&self) -> Option<usize> {
            self.0.handle()
        }
    };
}

/// Follows one of the program's keys from `node`.
pub fn step<'a>(
    node: &'a Located<'a>,
    key: &Key,
    find: impl FnOnce(&Object<'a>) -> PyResult<Option<Object<'a>>>,
) -> Option<(Value<'a>, usize)> {
    let name = node.reader.name(key)?;
    Some((
        node.child(node.trail.then(TrailStep::Written(key.id())), || find(name))?,
        1,
    ))
}

/// This reads a `dict` that is of no subclass.
pub struct Dict<'a>(pub Located<'a>);

impl<'a> Dict<'a> {
    fn find(&self, key: &Object<'a>) -> PyResult<Option<Object<'a>>> {
        match entry(&self.0.object, key) {
            Some(found) => Ok(Some(found.to_owned())),
            None => PyErr::take(key.py()).map_or_else(|| self.find_by_text(key), Err),
        }
    }

    /// Finds the entry whose key reads as the text `key`, as a `UUID` does. The first key tells whether to look,
    /// so that a miss in the usual dict stays cheap.
    #[inline(never)]
    fn find_by_text(&self, key: &Object<'a>) -> PyResult<Option<Object<'a>>> {
        let first = self.0.object.cast::<PyDict>()?.iter().next();
        if first.is_none_or(|(first, _)| first.is_exact_instance_of::<PyString>()) {
            Ok(None)
        } else {
            self.0.by_text(key)
        }
    }

    /// Lists the dict's own references to its keys and values, which are good only until Python code runs.
    /// PyO3's iterator panics if the dict changes, whereas this one goes on with what is there.
    #[inline(always)]
    fn entries(&self) -> impl Iterator<Item = (Borrowed<'a, 'a, PyAny>, Borrowed<'a, 'a, PyAny>)> {
        let (dict, mut position) = (self.0.object, 0);
        let next = move || {
            let (mut key, mut value, py) = (ptr::null_mut(), ptr::null_mut(), dict.py());
            // SAFETY: the dict is alive, `PyDict_Next` checks the position, and each caller pins or reads both at once.
            unsafe {
                (ffi::PyDict_Next(dict.as_ptr(), &mut position, &mut key, &mut value) != 0)
                    .then(|| (Borrowed::from_ptr(py, key), Borrowed::from_ptr(py, value)))
            }
        };
        std::iter::from_fn(next).take(self.count())
    }

    /// Returns the trail from here along `keys`, of which there is at least one.
    fn trail(&'a self, keys: &[Key]) -> Trail<'a> {
        let first = self.0.trail.then(TrailStep::Written(keys[0].id()));
        keys[1..].iter().fold(first, |from, key| {
            self.0.reader.alloc(from).then(TrailStep::Written(key.id()))
        })
    }

    /// Follows the rest of `keys` from `dict`, to which the first has led.
    #[inline(never)]
    fn walk_on(&'a self, mut dict: Object<'a>, keys: &[Key]) -> Option<(Value<'a>, usize)> {
        let (reader, mut taken) = (self.0.reader, 1);
        while let Some(name) = reader.name(&keys[taken]) {
            let Some(found) = entry(&dict, name) else {
                self.failed_lookup(&keys[..=taken]);
                break;
            };
            taken += 1;
            if taken == keys.len() || !found.is_exact_instance_of::<PyDict>() {
                return Some((reader.value(found, || self.trail(&keys[..taken])), taken));
            }
            dict = found.to_owned();
        }
        Some((reader.dict(dict, self.trail(&keys[..taken])), taken))
    }

    /// Notes the exception, if the lookup of the last of `keys` has raised one.
    #[inline(never)]
    fn failed_lookup(&'a self, keys: &[Key]) {
        if let Some(cause) = PyErr::take(self.0.reader.py) {
            self.0
                .reader
                .attempt(&self.trail(keys), || Err::<(), _>(cause));
        }
    }
}

/// Returns a `dict`'s own reference to the value under `key`, which is good only until Python code runs.
/// After `None`, an exception may be pending.
#[inline(always)]
fn entry<'d, 'a>(dict: &'d Object<'a>, key: &Object<'a>) -> Option<Borrowed<'d, 'a, PyAny>> {
    // SAFETY: both objects are alive, and each caller pins or reads the result at once.
    unsafe {
        Borrowed::from_ptr_or_opt(
            dict.py(),
            ffi::PyDict_GetItemWithError(dict.as_ptr(), key.as_ptr()),
        )
    }
}

impl HostMap for Dict<'_> {
    lookups!();

    fn count(&self) -> usize {
        self.0.object.len().unwrap_or(0)
    }

    fn members(&self) -> Members<'_> {
        let entries = self.entries();
        Box::new(entries.map_while(|(key, value)| self.0.met(&key.to_owned(), &value.to_owned())))
    }

    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(
            self.entries()
                .map_while(|(key, _)| self.0.key(&key.to_owned())),
        )
    }

    fn is_bulk(&self) -> bool {
        self.0.reader.may_copy_later()
            && self
                .entries()
                .all(|(key, _)| key.is_exact_instance_of::<PyString>())
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let (
            Located {
                reader,
                object,
                trail,
            },
            first,
        ) = (&self.0, keys.first()?);
        let Some(found) = entry(object, reader.name(first)?) else {
            self.failed_lookup(&keys[..1]);
            return step(&self.0, first, |name| self.find_by_text(name));
        };
        if keys.len() > 1 && found.is_exact_instance_of::<PyDict>() {
            return self.walk_on(found.to_owned(), keys);
        }
        Some((
            reader.value(found, || trail.then(TrailStep::Written(first.id()))),
            1,
        ))
    }
}

/// This reads any other `Mapping`.
pub struct Mapping<'a>(pub Located<'a>);

impl<'a> Mapping<'a> {
    /// Asking first keeps a `defaultdict` from growing.
    fn find(&self, key: &Object<'a>) -> PyResult<Option<Object<'a>>> {
        if self.0.object.contains(key)? {
            self.0.object.get_item(key).map(Some)
        } else if self.0.object.is_instance_of::<PyDict>() {
            Dict(self.0).find_by_text(key)
        } else {
            Ok(None)
        }
    }
}

impl HostMap for Mapping<'_> {
    lookups!();

    fn count(&self) -> usize {
        let Located { reader, object, .. } = &self.0;
        // A `ChainMap` goes through all its keys to count them.
        let count = || Ok(PyInt::new(reader.py, object.len()?).into_any());
        self.0
            .attempt(|| reader.once(Derived::Count, object, count)?.extract())
            .unwrap_or(0)
    }

    fn members(&self) -> Members<'_> {
        let node = &self.0;
        let mut keys = node.attempt(|| node.object.try_iter());
        let next = move || {
            let key = node.attempt(|| keys.as_mut().and_then(Iterator::next).transpose())??;
            node.met(&key, &node.attempt(|| node.object.get_item(&key))?)
        };
        Box::new(std::iter::from_fn(next).take(self.count()))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        step(&self.0, keys.first()?, |name| self.find(name))
    }
}

/// This reads a `list` that is of no subclass.
pub struct PlainList<'a>(pub Located<'a>);

impl HostList for PlainList<'_> {
    fn count(&self) -> usize {
        // SAFETY: the object is a live list.
        unsafe { ffi::PyList_Size(self.0.object.as_ptr()) as usize }
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        let Located {
            reader,
            object,
            trail,
        } = &self.0;
        // SAFETY: the list is alive and checks the index. Its reference to the item is pinned or read at once.
        let item = unsafe {
            Borrowed::from_ptr_or_opt(
                reader.py,
                ffi::PyList_GetItem(object.as_ptr(), index as isize),
            )
        };
        let trail = trail.then(TrailStep::Index(index));
        match item {
            Some(item) if item.is_exact_instance_of::<PyDict>() => {
                Some(reader.dict(item.to_owned(), trail))
            }
            Some(item) => Some(reader.value(item, || trail)),
            None => {
                // SAFETY: the thread is attached.
                unsafe { ffi::PyErr_Clear() };
                None
            }
        }
    }

    fn is_bulk(&self) -> bool {
        // A dialect that rounds integers has to look at each element that it gives back.
        !self.0.reader.rules.rounds_integers() && self.0.reader.may_copy_later()
    }

    fn handle(&self) -> Option<usize> {
        self.0.handle()
    }
}

/// This reads any other `Sequence`.
pub struct Sequence<'a>(pub Located<'a>);

impl HostList for Sequence<'_> {
    fn count(&self) -> usize {
        self.0.attempt(|| self.0.object.len()).unwrap_or(0)
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        let Located { object, trail, .. } = &self.0;
        self.0.child(trail.then(TrailStep::Index(index)), || {
            (index < object.len()?)
                .then(|| object.get_item(index))
                .transpose()
        })
    }

    fn is_tuple(&self) -> bool {
        self.0.object.is_instance_of::<PyTuple>()
    }

    fn field_names(&self) -> Vec<&str> {
        let Located { reader, object, .. } = &self.0;
        if !self.is_tuple() || object.is_exact_instance_of::<PyTuple>() {
            return Vec::new();
        }
        let names = || {
            attribute(object, intern!(reader.py, "_fields"))?
                .map(|names| names.extract())
                .transpose()
        };
        let names: Vec<Object<'_>> = self.0.attempt(names).flatten().unwrap_or_default();
        names.iter().map_while(|name| self.0.key(name)).collect()
    }

    fn handle(&self) -> Option<usize> {
        self.0.handle()
    }
}

/// This reads a set or a deque. Those have no quick way to an element by its index, so their elements are listed once.
pub struct Collection<'a>(pub Located<'a>);

impl HostList for Collection<'_> {
    fn count(&self) -> usize {
        self.0.attempt(|| self.0.object.len()).unwrap_or(0)
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        let Located {
            reader,
            object,
            trail,
        } = &self.0;
        self.0.child(trail.then(TrailStep::Index(index)), || {
            // A history is mostly read at its ends, which a deque has at hand.
            let is_at_an_end = object.is_instance(python_half!(reader.py, "_objects", "deque")?)?
                && object
                    .len()?
                    .checked_sub(index + 1)
                    .is_some_and(|after| after.min(index) < 64);
            if is_at_an_end {
                return object.get_item(index).map(Some);
            }
            let listed = || python_half!(reader.py, "_objects", "elements_of")?.call1((object,));
            let elements = reader.once(Derived::Elements, object, listed)?;
            (index < elements.len()?)
                .then(|| elements.get_item(index))
                .transpose()
        })
    }

    fn handle(&self) -> Option<usize> {
        self.0.handle()
    }
}
