//! This module serves `pyconveyor`, where an object that is not plain data behaves as it does in Python.
//! The engine sees it as an opaque value, and `_operations.py` says what each operation on it gives.

use std::mem::ManuallyDrop;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use flowexpr::{
    Answer, Data, Error, ErrorKind, Limits, Map, Opaque, Operation, SharedOpaque, ToValue, Value,
};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};

use super::Derived;
use super::containers::{Located, Object};
use super::records::Record;
use super::scalars::{FAILED_READ, class_name};
use crate::export::to_python;
use crate::{lock, python_half};

/// `_operations.py` answers in one of these ways.
enum Reply {
    Final(Answer<'static>),
    /// The object counts as its plain value.
    Plain,
    /// The attribute is a field.
    Field,
}

fn ask(object: &Object<'_>, operation: Operation<'_>) -> PyResult<Reply> {
    let py = object.py();
    let (name, operand) = match operation {
        Operation::Truth => ("truth", Value::Null),
        Operation::Text => ("text", Value::Null),
        Operation::Repr => ("repr", Value::Null),
        Operation::Length => ("length", Value::Null),
        Operation::Equal(other) => ("equal", other),
        Operation::Order(other) => ("order", other),
        Operation::Contains(item) => ("contains", item),
        Operation::Attribute(name) => ("attribute", Value::Str(name)),
        Operation::Item => ("item", Value::Null),
        Operation::Key => ("key", Value::Null),
        _ => return Ok(Reply::Final(Answer::Refused)),
    };
    let operand = match operand {
        Value::List(_) => PyList::empty(py).into_any(),
        Value::Map(_) => PyDict::new(py).into_any(),
        // Only a search depends on which string it is.
        Value::Str(_) if matches!(operation, Operation::Equal(_) | Operation::Order(_)) => {
            PyString::new(py, "").into_any()
        }
        _ if let Ok(operand) = to_python(py, operand) => operand,
        _ => return Ok(Reply::Final(Answer::Refused)),
    };
    let answer = python_half!(py, "_operations", "operate")?.call1((name, object, operand))?;
    let (reply, result): (Object<'_>, Object<'_>) = answer.extract()?;
    Ok(Reply::Final(match reply.extract()? {
        "plain" => return Ok(Reply::Plain),
        "field" => return Ok(Reply::Field),
        "value" if let Ok(bool) = result.cast_exact::<PyBool>() => {
            Answer::Value(Value::Bool(bool.is_true()))
        }
        "value" => Answer::Value(Value::Int(result.extract()?)),
        "text" => result.extract().map_or(Answer::Refused, Answer::Text),
        "fails" => Answer::Fails,
        "overflows" => Answer::Overflows,
        _ => Answer::Refused,
    }))
}

/// This object is read in place, for the length of one evaluation.
pub struct LiveObject<'a>(pub Located<'a>);

impl<'a> LiveObject<'a> {
    /// Calls the function that `make` gives on the object, and reads the result unless it is `None`.
    fn derived(
        &self,
        made: Derived,
        make: impl FnOnce() -> PyResult<&'a Object<'a>>,
    ) -> Option<Value<'a>> {
        let Located {
            reader,
            object,
            trail,
        } = self.0;
        let derived = self
            .0
            .attempt(|| reader.once(made, &object, || make()?.call1((object,))))?;
        (!derived.is_none()).then(|| reader.value(derived.as_borrowed(), || trail))
    }

    fn plain(&self) -> Option<Value<'a>> {
        self.derived(Derived::StandIn, || {
            python_half!(self.0.reader.py, "_operations", "plain_of")
        })
    }

    fn record(&self) -> Option<&'a Record<'a>> {
        let Located { reader, object, .. } = self.0;
        let layout = self
            .0
            .attempt(|| python_half!(reader.py, "_operations", "fields_of")?.call1((object,)))?;
        (!layout.is_none()).then(|| {
            reader.alloc(Record {
                node: self.0,
                layout: reader.pin(layout),
            })
        })
    }

    fn text(&self) -> Option<Value<'a>> {
        self.derived(Derived::Shown, || {
            python_half!(self.0.reader.py, "_operations", "shown_of")
        })
    }

    fn keep(&self) -> Result<Option<CopiedObject>, Error> {
        let Located {
            reader,
            object,
            trail,
        } = self.0;
        // Each kept object starts a copy of its own, which would not notice that it has come round again.
        if trail.depth() > Limits::default().depth {
            return Err(Error::new(
                ErrorKind::Limit,
                format!(
                    "the data is nested more than {} deep",
                    Limits::default().depth
                ),
            ));
        }
        let copy = |value: Option<Value<'_>>| value.map(|value| Data::copy_of(&value)).transpose();
        let fields = copy(self.record().map(|record| Value::Map(Map::new(record))))?;
        let plain = match (self.plain(), &fields) {
            // The items of a named tuple are its fields, and a second copy at each level would double the work.
            (Some(Value::List(list)), Some(Data::Map(fields))) if list.len() == fields.len() => {
                Some(Data::tuple(
                    fields.iter().map(|(_, item)| item.clone()).collect(),
                    Vec::new(),
                ))
            }
            (plain, _) => copy(plain)?,
        };
        let shown = match plain.as_ref().or(fields.as_ref()) {
            Some(shown) => Some(shown.clone()),
            None => copy(self.text())?,
        };
        let snapshot = self
            .0
            .attempt(|| python_half!(reader.py, "_operations", "snapshot_of")?.call1((object,)));
        Ok(snapshot.map(|snapshot| CopiedObject {
            object: LockedRef::new(object.to_owned()),
            snapshot: LockedRef::new(snapshot),
            description: self.describe(),
            plain,
            fields,
            shown,
        }))
    }
}

impl Opaque for LiveObject<'_> {
    fn describe(&self) -> String {
        self.0.located(&format!(
            "an object of the class `{}`",
            class_name(&self.0.object)
        ))
    }

    fn handle(&self) -> Option<usize> {
        self.0.handle()
    }

    fn share(&self) -> Option<SharedOpaque> {
        let kept = self
            .keep()
            .map_err(|error| self.0.reader.fail(error.into()))
            .ok()??;
        Some(Arc::new(kept))
    }

    fn shown(&self) -> Option<Value<'_>> {
        self.plain()
            .or_else(|| Some(Value::Map(Map::new(self.record()?))))
            .or_else(|| self.text())
    }

    fn operate(&self, operation: Operation<'_>) -> Answer<'_> {
        match (self.0.attempt(|| ask(&self.0.object, operation)), operation) {
            (Some(Reply::Final(answer)), _) => answer,
            (Some(Reply::Plain), _) => Answer::CountsAs(self.plain().unwrap_or(FAILED_READ)),
            (Some(Reply::Field), Operation::Attribute(name)) => {
                let name = self.0.reader.workspace.arena.alloc_str(name);
                self.record()
                    .and_then(|record| record.field(name))
                    .map_or(Answer::Fails, Answer::Value)
            }
            _ => Answer::Refused,
        }
    }
}

/// This reference lives in [`Data`], and takes the interpreter's lock when it is dropped, since the engine may lack it.
struct LockedRef(AssertUnwindSafe<ManuallyDrop<Py<PyAny>>>);

impl LockedRef {
    fn new(object: Object<'_>) -> Arc<Self> {
        Arc::new(Self(AssertUnwindSafe(ManuallyDrop::new(object.unbind()))))
    }
}

impl Drop for LockedRef {
    fn drop(&mut self) {
        // SAFETY: the reference is taken once, and nothing uses it afterwards.
        lock::attach(|py| unsafe { ManuallyDrop::take(&mut self.0) }.drop_ref(py));
    }
}

/// This object lies in a copy. It is handed on as itself, and reads as it did when the copy was made.
#[derive(Clone)]
struct CopiedObject {
    object: Arc<LockedRef>,
    snapshot: Arc<LockedRef>,
    description: String,
    plain: Option<Data>,
    fields: Option<Data>,
    shown: Option<Data>,
}

impl Opaque for CopiedObject {
    fn describe(&self) -> String {
        self.description.clone()
    }

    fn handle(&self) -> Option<usize> {
        Some(self.object.0.as_ptr().expose_provenance())
    }

    fn share(&self) -> Option<SharedOpaque> {
        Some(Arc::new(self.clone()))
    }

    fn shown(&self) -> Option<Value<'_>> {
        self.shown.as_ref().map(Data::to_value)
    }

    fn operate(&self, operation: Operation<'_>) -> Answer<'_> {
        let reply = lock::attach(|py| match ask(self.snapshot.0.bind(py), operation) {
            // Ctrl-C arrives here as an exception, and must not turn into a refusal.
            Err(raised) if !raised.is_instance_of::<PyException>(py) => {
                lock::interrupt(raised);
                None
            }
            reply => reply.ok(),
        });
        match (reply, operation) {
            (Some(Reply::Final(answer)), _) => answer,
            (Some(Reply::Plain), _) if let Some(plain) = &self.plain => {
                Answer::CountsAs(plain.to_value())
            }
            (Some(Reply::Field), Operation::Attribute(name)) if let Some(fields) = &self.fields => {
                fields
                    .get(name)
                    .map_or(Answer::Fails, |field| Answer::Value(field.to_value()))
            }
            _ => Answer::Refused,
        }
    }
}

/// A pickle keeps only this of an object, or of a property of a record.
pub struct Lost<T> {
    pub description: T,
    pub is_property: bool,
}

impl<T: AsRef<str>> Opaque for Lost<T> {
    fn describe(&self) -> String {
        self.description.as_ref().to_owned()
    }

    fn unread_member_of(&self) -> Option<u64> {
        self.is_property.then_some(0)
    }

    fn is_property(&self) -> bool {
        self.is_property
    }

    fn share(&self) -> Option<SharedOpaque> {
        if self.is_property {
            None
        } else {
            Some(Arc::new(Lost {
                description: self.describe(),
                is_property: false,
            }))
        }
    }
}
