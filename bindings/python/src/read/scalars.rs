//! Tells what an object is, and reads the ones that hold no others.

use std::{slice, str};

use flowexpr::{BigInt, Duration, List, Map, Opaque, Timestamp, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt};
use pyo3::{ffi, intern};

use super::Reader;
use super::containers::{Dict, Mapping, Node, PlainList, Record, Sequence};
use super::trail::Trail;
use crate::python_half;

/// An object that can be handed on, but not used.
struct Unusable<'a> {
    node: Node<'a>,
    /// What it is, where its class does not say why it is of no use.
    what: Option<&'static str>,
}

impl Opaque for Unusable<'_> {
    fn describe(&self) -> String {
        let class = || self.node.object.get_type().name().map_or(String::new(), |name| name.to_string());
        let what = self.what.map_or_else(|| format!("an object of the class `{}`", class()), str::to_owned);
        self.node.trail.path(self.node.reader).map_or_else(|| what.clone(), |path| format!("{what} at {path}"))
    }

    fn handle(&self) -> Option<usize> {
        self.node.handle()
    }
}

/// The answer to a read that failed.
struct Unread;

impl Opaque for Unread {
    fn describe(&self) -> String {
        "a value that could not be read".to_owned()
    }
}

pub const UNREAD: Value<'static> = Value::Opaque(&Unread);

/// A scalar, or what the object is instead.
type Scalar<'a> = Result<Value<'a>, &'static str>;

impl<'a> Reader<'a> {
    /// `object` as a value. It may be a container's own reference, since no Python code runs before it is pinned.
    /// `trail` is asked only if it matters.
    #[inline(always)]
    pub(super) fn value(&'a self, object: Borrowed<'_, 'a, PyAny>, trail: impl FnOnce() -> Trail<'a>) -> Value<'a> {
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
            return self.text(object.to_owned()).map_or_else(|text| self.other(text, trail()), Value::Str);
        }
        self.other(object.to_owned(), trail())
    }

    /// An object that is no plain number or string.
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
    fn node(&'a self, object: Bound<'a, PyAny>, trail: Trail<'a>) -> Node<'a> {
        Node { reader: self, object: self.pin(object), trail }
    }

    /// The text of a `str` that has no lone surrogate. Any other object is given back.
    #[inline(always)]
    pub(super) fn text(&self, object: Bound<'a, PyAny>) -> Result<&'a str, Bound<'a, PyAny>> {
        let mut length = 0;
        // SAFETY: the object is alive. One that is no `str` gives null and an exception.
        let start = unsafe { ffi::PyUnicode_AsUTF8AndSize(object.as_ptr(), &mut length) };
        if start.is_null() {
            // SAFETY: the thread is attached.
            unsafe { ffi::PyErr_Clear() };
            return Err(object);
        }
        // SAFETY: a `str` keeps its UTF-8 unchanged while it lives, and the workspace keeps it alive for `'a`.
        let text = unsafe { str::from_utf8_unchecked(slice::from_raw_parts(start.cast(), length as usize)) };
        self.workspace.texts.borrow_mut().push(((start.addr(), text.len()), object.unbind()));
        Ok(text)
    }

    #[inline(never)]
    fn uncommon(&'a self, node: Node<'a>) -> Value<'a> {
        self.attempt(&node.trail, || self.classify(node)).unwrap_or(UNREAD)
    }

    fn classify(&'a self, node: Node<'a>) -> PyResult<Value<'a>> {
        let shape_of =
            |object: &Bound<'a, PyAny>| python_half!(self.py, "_objects", "shape_of")?.call1((object.get_type(),));
        let shape = shape_of(&node.object)?;
        if shape.is_exact_instance_of::<PyDict>() {
            return Ok(Value::Map(Map::new(self.alloc(Record { node, fields: self.pin(shape) }))));
        }
        let unusable = |what| Value::Opaque(self.alloc(Unusable { node, what }));
        let scalar = match shape.extract()? {
            "mapping" => return Ok(Value::Map(Map::new(self.alloc(Mapping(node))))),
            "sequence" => return Ok(Value::List(List::new(self.alloc(Sequence(node))))),
            "enum" => {
                let held = attribute(&node.object, intern!(self.py, "_value_"))?;
                // A member that holds another could be followed for ever.
                let Some(held) = held.filter(|held| !shape_of(held).is_ok_and(|inner| inner.is(&shape))) else {
                    return Ok(unusable(None));
                };
                match self.value(held.as_borrowed(), || node.trail) {
                    Value::Opaque(_) => return Ok(unusable(None)),
                    value => Ok(value),
                }
            }
            "str" => self.text(node.object.to_owned()).map(Value::Str).map_err(|_| "a string with a lone surrogate"),
            "int" => int(&node.object)?,
            "float" => float(&node.object),
            "datetime" if self.has_time() => self.timestamp(&node.object)?,
            "timedelta" if self.has_time() => {
                let millis = python_half!(self.py, "_objects", "milliseconds_in")?.call1((node.object,))?;
                Ok(Value::Duration(Duration(millis.extract()?)))
            }
            _ => return Ok(unusable(None)),
        };
        Ok(match scalar {
            Ok(Value::Null) => Value::Null,
            Ok(_) if self.hands_on(&node.trail) => unusable(None),
            Ok(value) => value,
            Err(what) => unusable(Some(what)),
        })
    }

    fn timestamp(&self, datetime: &Bound<'a, PyAny>) -> PyResult<Scalar<'a>> {
        let parts = python_half!(self.py, "_objects", "instant_of")?.call1((datetime,))?;
        let Some((nanos, offset)) = parts.extract::<Option<(i128, i16)>>()? else { return Ok(Err("a naive datetime")) };
        Ok(Timestamp::new(nanos, offset).map(Value::Timestamp).map_err(|_| "a datetime that is out of range"))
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
    let digits = (bits <= f64::MAX_EXP as u64).then(|| int.call_method1("__repr__", (object,))).transpose()?;
    let big = digits.and_then(|digits| BigInt::parse(&digits.to_string()));
    Ok(big.map(Value::BigInt).ok_or("an integer that is too large for a float"))
}

/// An attribute, if it is set, without asking the class's `__getattr__` or `__getattribute__`.
pub fn attribute<'py>(object: &Bound<'py, PyAny>, name: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = object.py();
    // SAFETY: both objects are alive, and the call gives a new reference or null.
    match unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyObject_GenericGetAttr(object.as_ptr(), name.as_ptr())) } {
        Err(error) if error.is_instance_of::<pyo3::exceptions::PyAttributeError>(py) => Ok(None),
        found => found.map(Some),
    }
}
