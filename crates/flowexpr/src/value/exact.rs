//! Writes [`Data`] as JSON from which exactly the same data is read back, in any process.
//!
//! What JSON has is written as it is, and a float always has a point or an exponent. Anything else has a key that
//! starts with `$`, as in `{"$duration":1500}`. A key of the data's own that starts with `$` gets a second one.

use std::fmt::Write;
use std::sync::Arc;

use bumpalo::Bump;

use super::opaque::Described;
use super::print::JSON;
use super::{
    BigInt, Data, DataList, DataMap, Duration, HostList, HostMap, Map, Projection, SharedOpaque,
    Unlisted, Value, json,
};
use crate::base::key_path::{KeyPath, Segment};
use crate::base::limits::Limits;
use crate::error::Error;

/// Appends `data` to `out`.
///
/// # Errors
/// `type` for an object of the host's, with its path from `data`. `limit` past the default depth, or once `out` has more
/// than `run_bytes`.
pub fn write_exact(data: &Data, out: &mut String, run_bytes: usize) -> Result<(), Error> {
    Writer { out, run_bytes }.value(data, 0)
}

/// Reads what [`write_exact`] has written. Returns `None` for any other text.
pub fn read_exact(text: &str) -> Option<Data> {
    // One level of data takes up to two of JSON.
    let limits = Limits {
        depth: 2 * Limits::DEFAULT.depth + 3,
        ..Limits::DEFAULT
    };
    decode(json::read(text, &Projection::WHOLE, &limits, &Bump::new()).ok()?)
}

struct Writer<'o> {
    out: &'o mut String,
    run_bytes: usize,
}

impl Writer<'_> {
    fn value(&mut self, data: &Data, depth: usize) -> Result<(), Error> {
        match data {
            Data::List(list) => self.list(list, depth)?,
            Data::Map(map) => self.map(map, depth)?,
            Data::Opaque(opaque) => self.placeholder(opaque)?,
            scalar => self.scalar(scalar),
        }
        if self.out.len() > self.run_bytes {
            return Err(Error::limit(
                "the value is too large",
                "run_bytes",
                self.run_bytes,
            ));
        }
        Ok(())
    }

    #[inline(never)]
    fn scalar(&mut self, scalar: &Data) {
        let out = &mut *self.out;
        _ = match scalar {
            Data::Str(text) => return self.text(text),
            Data::Float(float) if float.is_finite() => write!(out, "{float:?}"),
            Data::Float(float) => write!(out, r#"{{"$float":"{float}"}}"#),
            Data::BigInt(int) if int.to_u64().is_err() => {
                write!(out, r#"{{"$integer":{:?}}}"#, int.to_f64())
            }
            Data::Timestamp(instant) => write!(out, r#"{{"$timestamp":"{instant}"}}"#),
            Data::Duration(duration) => write!(out, r#"{{"$duration":{}}}"#, duration.0),
            plain => write!(out, "{plain}"),
        };
    }

    fn text(&mut self, text: &str) {
        self.out.push('"');
        (JSON.escape)(text, '"', self.out);
        self.out.push('"');
    }

    /// Writes a key, after a comma unless it is the first of its object.
    fn key(&mut self, key: &str) {
        self.out.extend((!self.out.ends_with('{')).then_some(','));
        self.text(key);
        self.out.push(':');
    }

    fn list(&mut self, list: &Arc<DataList>, depth: usize) -> Result<(), Error> {
        Limits::DEFAULT.enter(depth)?;
        self.out.push_str(if list.is_tuple() {
            r#"{"$tuple":["#
        } else {
            "["
        });
        for (at, item) in list.iter().enumerate() {
            self.out.extend((at > 0).then_some(','));
            self.value(item, depth + 1)
                .map_err(|error| inside(Segment::Index(at as i64), error))?;
        }
        self.out.push(']');
        if list.is_tuple() {
            self.key("$names");
            self.value(
                &Data::list(list.field_names().into_iter().map(Data::from)),
                0,
            )?;
            self.out.push('}');
        }
        Ok(())
    }

    fn map(&mut self, map: &Arc<DataMap>, depth: usize) -> Result<(), Error> {
        Limits::DEFAULT.enter(depth)?;
        self.out.push('{');
        self.entries(map.iter(), depth)?;
        if map.has_computed_keys {
            self.key("$computed");
            self.out.push_str("true");
        }
        if let Some(hidden) = map.hidden() {
            self.key("$unlisted");
            self.out.push('{');
            self.entries(hidden.members.iter(), depth)?;
            self.out.push('}');
            self.key("$aliases");
            self.value(
                &Data::map(
                    map.aliases()
                        .into_iter()
                        .map(|(alias, key)| (alias, key.into())),
                ),
                0,
            )?;
            if let Some(serialized) = &hidden.serialized {
                self.key("$serialized");
                self.value(serialized, depth + 1)?;
            }
        }
        self.out.push('}');
        Ok(())
    }

    fn entries<'d>(
        &mut self,
        entries: impl Iterator<Item = (&'d str, &'d Data)>,
        depth: usize,
    ) -> Result<(), Error> {
        for (key, value) in entries {
            if key.starts_with('$') {
                self.key(&["$", key].concat());
            } else {
                self.key(key);
            }
            self.value(value, depth + 1)
                .map_err(|error| inside(Segment::Key(key.to_owned()), error))?;
        }
        Ok(())
    }

    /// Writes an opaque value that is nothing but its description.
    #[inline(never)]
    fn placeholder(&mut self, opaque: &SharedOpaque) -> Result<(), Error> {
        let has_identity = opaque.handle().is_some()
            || (opaque.unread_member_of().is_some() && !opaque.is_property());
        if has_identity || opaque.share().is_some() || opaque.shown().is_some() {
            return Err(Error::mistyped(format!(
                "{} exists only in this process",
                opaque.describe()
            )));
        }
        self.out.push_str(if opaque.is_property() {
            r#"{"$property":"#
        } else {
            r#"{"$unusable":"#
        });
        self.text(&opaque.describe());
        self.out.push('}');
        Ok(())
    }
}

/// Returns the error of a part as that of the value which has the part under `step`.
#[cold]
fn inside(step: Segment, mut error: Error) -> Error {
    let KeyPath(path) = &mut error.diagnostic_mut().path;
    path.insert(0, step);
    error
}

fn decode(value: Value<'_>) -> Option<Data> {
    match value {
        Value::List(_) => decode_items(value).map(Data::list),
        Value::Map(map) => match map.iter().next() {
            Some(("$tuple", items)) => decode_tuple(decode_items(items)?, map.get("$names")?),
            Some((tag, content)) if let Some(scalar) = decode_scalar(tag, content) => Some(scalar),
            _ => decode_map(map),
        },
        scalar => Data::copy_of(&scalar).ok(),
    }
}

fn decode_items(value: Value<'_>) -> Option<Vec<Data>> {
    let Value::List(list) = value else {
        return None;
    };
    let mut items = Vec::with_capacity(list.len());
    for item in list.iter() {
        items.push(decode(item)?);
    }
    Some(items)
}

#[inline(never)]
fn decode_tuple(items: Vec<Data>, names: Value<'_>) -> Option<Data> {
    Some(Data::tuple(
        items,
        decode_items(names)?
            .iter()
            .map(Data::as_str)
            .collect::<Option<_>>()?,
    ))
}

/// Returns the entries that are the data's own, or `None` if there is a key that no map is written with.
fn decode_entries(value: Value<'_>) -> Option<Vec<(&str, Data)>> {
    let Value::Map(map) = value else { return None };
    let mut entries = Vec::with_capacity(map.len());
    for (key, value) in map.iter() {
        match key.strip_prefix('$') {
            None => entries.push((key, decode(value)?)),
            Some(own) if own.starts_with('$') => entries.push((own, decode(value)?)),
            Some("computed" | "unlisted" | "aliases" | "serialized") => {}
            Some(_) => return None,
        }
    }
    Some(entries)
}

#[inline(never)]
fn decode_map(map: Map<'_>) -> Option<Data> {
    let (entries, mut unlisted, aliases) = (
        decode_entries(Value::Map(map))?,
        Unlisted::default(),
        map.get("$aliases"),
    );
    let aliases = aliases.map_or(Some(Vec::new()), decode_entries)?;
    if let Some(members) = map.get("$unlisted") {
        unlisted.members = decode_entries(members)?;
        unlisted.aliases = aliases
            .iter()
            .map(|(alias, key)| Some((*alias, key.as_str()?)))
            .collect::<Option<_>>()?;
    }
    if let Some(serialized) = map.get("$serialized") {
        unlisted.serialized = Some(decode(serialized)?);
    }
    let Data::Map(mut decoded) = Data::record(entries, unlisted) else {
        return None;
    };
    Arc::make_mut(&mut decoded).has_computed_keys = map.get("$computed").is_some();
    Some(Data::Map(decoded))
}

#[inline(never)]
fn decode_scalar(tag: &str, content: Value<'_>) -> Option<Data> {
    Some(match (tag, content) {
        ("$float", Value::Str(text)) => Data::Float(text.parse().ok()?),
        ("$integer", Value::Float(nearest)) => Data::BigInt(BigInt::inexact(nearest)),
        ("$timestamp", Value::Str(text)) => Data::Timestamp(text.parse().ok()?),
        ("$duration", Value::Int(length)) => Data::Duration(Duration(length)),
        ("$property" | "$unusable", Value::Str(text)) => Data::Opaque(Arc::new(
            Described::restored(text.to_owned(), tag == "$property"),
        )),
        _ => return None,
    })
}
