//! This module tells what an object is, and reads the ones that hold no others.

use std::{slice, str};

use flowexpr::{BigInt, Duration, HostList, List, Map, Opaque, Timestamp, Value};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyString, PyTuple};

use super::containers::{Collection, Dict, Located, Mapping, PlainList, Sequence};
use super::foreign::{LiveObject, Lost};
use super::records::Record;
use super::trail::Trail;
use super::{Derived, Reader, Receiver};
use crate::python_half;

/// At most this many objects in a row stand in for one another, since a hook could give new ones for ever.
const LONGEST_CHAIN: usize = 8;

/// This object can be handed on, but not used.
struct Unusable<'a> {
    node: Located<'a>,
    /// This describes it, where its class does not say why it is of no use.
    what: Option<&'a str>,
}

impl Opaque for Unusable<'_> {
    fn describe(&self) -> String {
        match self.what {
            Some(what) => self.node.located(what),
            None => self.node.located(&format!(
                "an object of the class `{}`",
                class_name(&self.node.object)
            )),
        }
    }

    fn handle(&self) -> Option<usize> {
        self.node.handle()
    }
}

/// The engine gets this in place of a value whose read has failed.
struct FailedRead;

impl Opaque for FailedRead {
    fn describe(&self) -> String {
        "a value that could not be read".to_owned()
    }
}

pub const FAILED_READ: Value<'static> = Value::Opaque(&FailedRead);

/// Reading a scalar gives its value, or fails with a description of what the object is.
type Scalar<'a> = Result<Value<'a>, &'static str>;

impl<'a> Reader<'a> {
    /// Reads `object` as a value. It may be a container's own reference, since no Python code runs before it is pinned.
    /// `trail` is asked only if it matters.
    #[inline(always)]
    pub(super) fn value(
        &'a self,
        object: Borrowed<'_, 'a, PyAny>,
        trail: impl FnOnce() -> Trail<'a>,
    ) -> Value<'a> {
        let class = object.get_type_ptr();
        if class == &raw mut ffi::PyFloat_Type {
            if let Ok(float) = float(&object) {
                return float;
            }
        } else if class == &raw mut ffi::PyLong_Type {
            if let Some(int) = small_int(&object) {
                return Value::Int(int);
            }
        } else if class == &raw mut ffi::PyUnicode_Type {
            return self
                .text(object.to_owned())
                .map_or_else(|text| self.other(text, trail()), Value::Str);
        }
        self.other(object.to_owned(), trail())
    }

    /// Reads an object that is no plain number or string.
    #[inline(never)]
    fn other(&'a self, object: Bound<'a, PyAny>, trail: Trail<'a>) -> Value<'a> {
        let class = object.get_type_ptr();
        if class == &raw mut ffi::PyDict_Type {
            self.dict(object, trail)
        } else if let Ok(bool) = object.cast_exact::<PyBool>() {
            Value::Bool(bool.is_true())
        } else if class == &raw mut ffi::PyList_Type {
            Value::List(List::new(self.alloc(PlainList(self.node(object, trail)))))
        } else if object.is_none() {
            Value::Null
        } else {
            self.uncommon(self.node(object, trail))
        }
    }

    #[inline(always)]
    pub(super) fn dict(&'a self, object: Bound<'a, PyAny>, trail: Trail<'a>) -> Value<'a> {
        Value::Map(Map::new(self.alloc(Dict(self.node(object, trail)))))
    }

    #[inline(always)]
    fn node(&'a self, object: Bound<'a, PyAny>, trail: Trail<'a>) -> Located<'a> {
        Located {
            reader: self,
            object: self.pin(object),
            trail,
        }
    }

    /// Returns the text of a `str` that has no lone surrogate. Any other object is given back.
    #[inline(always)]
    pub(super) fn text(&self, object: Bound<'a, PyAny>) -> Result<&'a str, Bound<'a, PyAny>> {
        // Python keeps the UTF-8 of a string that has one, but goes through any other each time to find that out.
        if self
            .cold
            .get()
            .is_some_and(|cold| cold.is_bad_text(&object))
        {
            return Err(object);
        }
        let mut length = 0;
        // SAFETY: the object is alive. One that is no `str` gives null and an exception.
        let start = unsafe { ffi::PyUnicode_AsUTF8AndSize(object.as_ptr(), &mut length) };
        if start.is_null() {
            self.note_bad_text(&object);
            return Err(object);
        }
        // SAFETY: a `str` keeps its UTF-8 unchanged while it lives, and the workspace keeps it alive for `'a`.
        let text = unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(start.cast(), length as usize))
        };
        self.workspace
            .texts
            .borrow_mut()
            .push(((start.addr(), text.len()), object.unbind()));
        Ok(text)
    }

    #[cold]
    #[inline(never)]
    fn note_bad_text(&self, object: &Bound<'a, PyAny>) {
        // SAFETY: the thread is attached.
        unsafe { ffi::PyErr_Clear() };
        self.cold()
            .bad_texts
            .borrow_mut()
            .insert(self.pin(object.clone()).as_ptr().addr());
    }

    #[inline(never)]
    fn uncommon(&'a self, node: Located<'a>) -> Value<'a> {
        self.attempt(&node.trail, || self.classify(node))
            .unwrap_or(FAILED_READ)
    }

    fn classify(&'a self, node: Located<'a>) -> PyResult<Value<'a>> {
        if node.object.is_exact_instance_of::<PyTuple>() {
            return Ok(self.list(Sequence(node)));
        }
        let shape =
            python_half!(self.py, "_objects", "shape_of")?.call1((node.object.get_type(),))?;
        let name = shape
            .cast_exact::<PyString>()
            .map_or(Ok("record"), |name| name.to_str())?;
        match name {
            "mapping" => return Ok(Value::Map(Map::new(self.alloc(Mapping(node))))),
            "lost" => {
                let description = self
                    .text(node.object.getattr("description")?)
                    .unwrap_or_default();
                let is_property = node.object.getattr("is_property")?.is_truthy()?;
                return Ok(Value::Opaque(self.alloc(Lost {
                    description,
                    is_property,
                })));
            }
            _ => self.cold().has_met_objects.set(true),
        }
        if self.rules.follows_python() {
            return self.as_in_python(node, name);
        }
        let read = match name {
            "record" => {
                return Ok(Value::Map(Map::new(self.alloc(Record {
                    node,
                    layout: self.pin(shape),
                }))));
            }
            "sequence" | "tuple" => return Ok(self.list(Sequence(node))),
            "set" | "converted" | "numpy time" if !self.rules.converts => Err(None),
            "set" | "deque" => return Ok(self.list(Collection(node))),
            "converted" | "numpy time" | "opaque" if self.hands_on(&node.trail, Receiver::Any) => {
                Err(None)
            }
            "converted" | "enum" | "root" => self.stand_in(node)?,
            "numpy time" if self.has_time() => self.stand_in(node)?,
            "str" => self
                .text(node.object.to_owned())
                .map(Value::Str)
                .map_err(|_| Some("a string with a lone surrogate")),
            "int" => int(&node.object)?.map_err(Some),
            "float" => float(&node.object).map_err(Some),
            "datetime" if self.has_time() => self.timestamp(&node.object)?.map_err(Some),
            "timedelta" if self.has_time() => self.duration(&node.object)?.map_err(Some),
            _ => Err(None),
        };
        let unusable = |what| Value::Opaque(self.alloc(Unusable { node, what }));
        Ok(match read {
            Ok(value @ (Value::Null | Value::List(_) | Value::Map(_))) => value,
            Ok(value @ Value::BigInt(_)) if self.rules.rounds_integers() => value,
            Ok(_) if self.hands_on(&node.trail, Receiver::Result) => unusable(None),
            Ok(value) => value,
            // The hook is for classes, and a number or a string is of a known one.
            Err(what) if matches!(name, "str" | "int" | "float") => unusable(what),
            Err(what) if self.hands_on(&node.trail, Receiver::Any) => unusable(what),
            Err(what) => self.by_hook(node)?.unwrap_or_else(|| unusable(what)),
        })
    }

    fn as_in_python(&'a self, node: Located<'a>, shape: &str) -> PyResult<Value<'a>> {
        let read = match shape {
            "int" if node.object.is_exact_instance_of::<PyInt>() => {
                node.object.extract::<u64>().ok().map(Value::from)
            }
            "opaque" if !self.hands_on(&node.trail, Receiver::Any) => self.by_hook(node)?,
            _ => None,
        };
        Ok(read.unwrap_or_else(|| Value::Opaque(self.alloc(LiveObject(node)))))
    }

    fn list(&self, list: impl HostList + 'a) -> Value<'a> {
        Value::List(List::new(self.alloc(list)))
    }

    /// Reads what the package puts in place of the object. The failure may describe why there is nothing.
    fn stand_in(&'a self, node: Located<'a>) -> PyResult<Result<Value<'a>, Option<&'a str>>> {
        let make = || python_half!(self.py, "_objects", "stand_in")?.call1((node.object,));
        let stand_in = self.once(Derived::StandIn, &node.object, make)?;
        if stand_in
            .get_type()
            .is(python_half!(self.py, "_objects", "Unreadable")?)
        {
            return Ok(Err(self.text(stand_in.get_item(0)?).ok()));
        }
        Ok(self.in_place_of(node, &stand_in).ok_or(None))
    }

    /// Reads what the hook `default` makes of the object, if there is one and it knows the object.
    fn by_hook(&'a self, node: Located<'a>) -> PyResult<Option<Value<'a>>> {
        let Some(hook) = &self.rules.hook else {
            return Ok(None);
        };
        let call = || python_half!(self.py, "_objects", "replaced")?.call1((hook, node.object));
        let replaced = self.once(Derived::ByHook, &node.object, call)?;
        Ok(if replaced.is(node.object) {
            None
        } else {
            self.in_place_of(node, &replaced)
        })
    }

    /// Reads `stand_in` as the value of `node`, unless it cannot be read either.
    fn in_place_of(&'a self, node: Located<'a>, stand_in: &Bound<'a, PyAny>) -> Option<Value<'a>> {
        let chain = &self.cold().stand_ins;
        if chain.get() == LONGEST_CHAIN {
            return None;
        }
        chain.set(chain.get() + 1);
        let value = self.value(stand_in.as_borrowed(), || node.trail);
        chain.set(chain.get() - 1);
        (self.rules.follows_python() || !matches!(value, Value::Opaque(_)))
            .then(|| node.read_as(value))
    }

    fn duration(&self, span: &Bound<'a, PyAny>) -> PyResult<Scalar<'a>> {
        let millis: Option<i128> = python_half!(self.py, "_objects", "milliseconds_in")?
            .call1((span,))?
            .extract()?;
        let Some(millis) = millis else {
            return Ok(Err("a timedelta that is no whole number of milliseconds"));
        };
        Ok(millis
            .try_into()
            .map(|millis| Value::Duration(Duration(millis)))
            .map_err(|_| "a timedelta that is out of range"))
    }

    fn timestamp(&self, datetime: &Bound<'a, PyAny>) -> PyResult<Scalar<'a>> {
        let parts = python_half!(self.py, "_objects", "instant_of")?.call1((datetime,))?;
        let Some((nanos, offset)) = parts.extract::<Option<(i128, i16)>>()? else {
            return Ok(Err("a naive datetime"));
        };
        Ok(Timestamp::new(nanos, offset)
            .map(Value::Timestamp)
            .map_err(|_| "a datetime that is out of range"))
    }
}

/// Reads a `float`.
#[inline(always)]
fn float(object: &Bound<'_, PyAny>) -> Scalar<'static> {
    // SAFETY: the object is alive. Reading a `float` cannot fail.
    match unsafe { ffi::PyFloat_AsDouble(object.as_ptr()) } {
        float if float.is_finite() => Ok(Value::Float(float)),
        float if float.is_nan() => Err("NaN"),
        _ => Err("an infinite float"),
    }
}

/// Reads an `int`, if it fits.
#[inline(always)]
fn small_int(object: &Bound<'_, PyAny>) -> Option<i64> {
    let mut overflow = 0;
    // SAFETY: the object is alive. Reading an `int` cannot fail.
    let int = unsafe { ffi::PyLong_AsLongLongAndOverflow(object.as_ptr(), &mut overflow) };
    (overflow == 0).then_some(int)
}

fn int(object: &Bound<'_, PyAny>) -> PyResult<Scalar<'static>> {
    if let Some(int) = small_int(object) {
        return Ok(Ok(Value::Int(int)));
    }
    // The methods are those of `int` itself, whatever a subclass has made of them.
    let int = object.py().get_type::<PyInt>();
    let bits: u64 = int.call_method1("bit_length", (object,))?.extract()?;
    let digits = (bits <= f64::MAX_EXP as u64)
        .then(|| int.call_method1("__repr__", (object,)))
        .transpose()?;
    let big = digits.and_then(|digits| BigInt::parse(&digits.to_string()));
    Ok(big
        .map(Value::BigInt)
        .ok_or("an integer that is too large for a float"))
}

pub fn class_name(object: &Bound<'_, PyAny>) -> String {
    object
        .get_type()
        .name()
        .map_or(String::new(), |name| name.to_string())
}

/// Returns an attribute, if it is set, without asking the class's `__getattr__` or `__getattribute__`.
pub fn attribute<'py>(
    object: &Bound<'py, PyAny>,
    name: &Bound<'py, PyAny>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = object.py();
    // SAFETY: both objects are alive, and the call gives a new reference or null.
    match unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyObject_GenericGetAttr(object.as_ptr(), name.as_ptr()),
        )
    } {
        Err(error) if error.is_instance_of::<pyo3::exceptions::PyAttributeError>(py) => Ok(None),
        found => found.map(Some),
    }
}
