//! This module shows dataclasses, attrs classes and pydantic models to the engine as maps. `_fields.py` knows their
//! libraries.

use flowexpr::{Error, ErrorKind, HostMap, Key, Opaque, Value};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::Derived;
use super::containers::{Located, Members, Object, step};
use super::scalars::{attribute, class_name};
use super::trail::{Trail, TrailStep};
use crate::python_half;

pub struct Record<'a> {
    pub node: Located<'a>,
    /// This is the `Layout` of its class, from `_fields.py`.
    pub layout: Borrowed<'a, 'a, PyAny>,
}

impl<'a> Record<'a> {
    /// Returns the record's `Fields`, from `_fields.py`.
    fn fields(&self) -> PyResult<Object<'a>> {
        let Located { reader, object, .. } = &self.node;
        reader.once(Derived::Fields, object, || {
            python_half!(reader.py, "_fields", "Fields")?.call1((object, self.layout))
        })
    }

    /// Finds the field `name`, which lies at `trail`. It notes a failure for a property.
    fn find(&self, name: &Object<'a>, trail: &Trail<'_>) -> PyResult<Option<Object<'a>>> {
        let Located { reader, object, .. } = &self.node;
        if self.layout.get_item(0)?.contains(name)? {
            return attribute(object, name);
        }
        let found = self.fields()?.call_method1(
            intern!(reader.py, "find"),
            (name, !reader.rules.follows_python()),
        )?;
        if !found
            .get_type()
            .is(python_half!(reader.py, "_fields", "NoField")?)
        {
            return Ok(Some(found));
        }
        let reason = found.getattr(intern!(reader.py, "value"))?;
        if reason.ne("absent")? {
            let (place, class) = (trail.name(reader), class_name(object));
            let message =
                format!("{place} {reason} of `{class}` and not a field, so it is not read");
            reader.fail(
                Error::new(ErrorKind::Type, message)
                    .with_help("make it a field, or a computed field of a model")
                    .into(),
            );
        }
        Ok(None)
    }

    /// Reads the field `name`. That name must be no value from the data, since errors show it.
    pub fn field(&'a self, name: &'a str) -> Option<Value<'a>> {
        let trail = self
            .node
            .trail
            .then(TrailStep::Met(self.node.reader.alloc(name)));
        self.node.child(trail, || {
            self.find(&PyString::new(self.node.reader.py, name), &trail)
        })
    }

    /// Returns the attribute `name` of the record's `Fields`.
    fn part(&self, name: &Bound<'a, PyString>) -> Option<Object<'a>> {
        self.node.attempt(|| self.fields()?.getattr(name))
    }

    /// Reads the fields whose names are in the attribute `part` of the record's `Fields`.
    fn entries(
        &'a self,
        part: &Bound<'a, PyString>,
    ) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        let names = self.part(part).and_then(|names| names.try_iter().ok());
        names.into_iter().flatten().map_while(|name| {
            let name = self.node.key(&name.ok()?)?;
            Some((name, self.field(name)?))
        })
    }

    /// Lists the names that are no fields, each with a value that cannot be used. `pyconveyor` has rules of its own.
    fn properties(&'a self) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        let reader = self.node.reader;
        let names = if reader.rules.follows_python() {
            None
        } else {
            self.part(intern!(reader.py, "unread"))
        };
        names
            .and_then(|names| names.try_iter().ok())
            .into_iter()
            .flatten()
            .map_while(|name| {
                let name = self.node.key(&name.ok()?)?;
                Some((
                    name,
                    Value::Opaque(reader.alloc(Property {
                        record: &self.node,
                        name,
                    })),
                ))
            })
    }
}

/// This stands for a name of a record that is no field. A copy keeps it, so that naming it is an error there too.
struct Property<'a> {
    record: &'a Located<'a>,
    name: &'a str,
}

impl Opaque for Property<'_> {
    fn describe(&self) -> String {
        let Located {
            reader,
            object,
            trail,
        } = self.record;
        let class = class_name(object);
        if self.name == "*" {
            let place = trail.name(reader);
            return format!(
                "a name that is no field of {place}, since the `__getattr__` of `{class}` is not called"
            );
        }
        let place = trail.then(TrailStep::Met(&self.name)).name(reader);
        format!("{place}, which is a property or attribute of `{class}` and not a field")
    }

    fn unread_member_of(&self) -> Option<u64> {
        Some(0)
    }

    fn is_property(&self) -> bool {
        true
    }
}

impl HostMap for Record<'_> {
    fn count(&self) -> usize {
        self.part(intern!(self.node.reader.py, "listed"))
            .and_then(|names| names.len().ok())
            .unwrap_or(0)
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        let trail = self.node.trail.then(TrailStep::Computed);
        self.node.child(trail, || {
            self.find(&PyString::new(self.node.reader.py, key), &trail)
        })
    }

    fn members(&self) -> Members<'_> {
        Box::new(self.entries(intern!(self.node.reader.py, "listed")))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let key = keys.first()?;
        step(&self.node, key, |name| {
            self.find(name, &self.node.trail.then(TrailStep::Written(key.id())))
        })
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        self.entries(intern!(self.node.reader.py, "unlisted"))
            .chain(self.properties())
            .collect()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        let aliases = self
            .part(intern!(self.node.reader.py, "aliases"))
            .filter(|_| !self.node.reader.rules.follows_python());
        let aliases: Vec<(Object<'_>, Object<'_>)> = aliases
            .and_then(|aliases| aliases.extract().ok())
            .unwrap_or_default();
        aliases
            .iter()
            .filter_map(|(alias, name)| self.node.key(alias).zip(self.node.key(name)))
            .collect()
    }

    fn serialized(&self) -> Option<Value<'_>> {
        let reader = self.node.reader;
        if reader.rules.follows_python() {
            return None;
        }
        let dump = self
            .part(intern!(reader.py, "serialized"))
            .filter(|dump| !dump.is_none())?;
        Some(reader.value(dump.as_borrowed(), || self.node.trail))
    }

    fn handle(&self) -> Option<usize> {
        self.node.handle()
    }
}
