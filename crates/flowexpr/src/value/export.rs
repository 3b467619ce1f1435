//! Copying a borrowed value into one that is owned.
//!
//! One walk enforces the limits on depth and size, and an [`Exporter`] builds the output from the leaves upward. This
//! file has the exporters for `serde_json`, for [`Data`] and for the evaluation's arena.

use std::sync::Arc;

use bumpalo::Bump;

use super::{
    Data, Described, HostMap, List, Map, Opaque, Recipe, Tuple, Unlisted, Value, whole, with_values,
};
use crate::base::limits::Limits;
use crate::error::{Error, ErrorKind};
use crate::value::meter::Meter;

/// Builds the host's own values from a result, for [`Program::export`](crate::Program::export).
pub trait Exporter {
    /// The host's value.
    type Output;

    /// Whether the output is a copy that programs will read, which must keep what a record does not list.
    const IS_COPY: bool = false;

    /// Whether it has [`follow`](Self::follow) and [`merge`](Self::merge).
    #[doc(hidden)]
    const IS_BULK: bool = false;

    /// The host's existing value for a list, map, string or opaque value, which then is not copied.
    fn reuse(&mut self, _value: Value<'_>) -> Option<Self::Output> {
        None
    }

    /// Converts anything but a list, a map, an opaque value or [`Value::Absent`].
    ///
    /// # Errors
    /// Where the host cannot hold the value.
    fn scalar(&mut self, value: Value<'_>) -> Result<Self::Output, Error>;

    /// Makes a list.
    ///
    /// # Errors
    /// Where the host cannot.
    fn list(&mut self, items: Vec<Self::Output>) -> Result<Self::Output, Error>;

    /// Makes a map. The keys differ.
    ///
    /// # Errors
    /// Where the host cannot.
    fn map(&mut self, entries: Vec<(&str, Self::Output)>) -> Result<Self::Output, Error>;

    /// Makes a map that has more than it lists. It is called only if [`IS_COPY`](Self::IS_COPY).
    ///
    /// # Errors
    /// Where the host cannot.
    fn record(
        &mut self,
        entries: Vec<(&str, Self::Output)>,
        _unlisted: Unlisted<'_, Self::Output>,
    ) -> Result<Self::Output, Error> {
        self.map(entries)
    }

    /// Makes a map whose keys came from values, and which errors therefore never list. It is called only if
    /// [`IS_COPY`](Self::IS_COPY).
    ///
    /// # Errors
    /// Where the host cannot.
    fn computed_map(&mut self, entries: Vec<(&str, Self::Output)>) -> Result<Self::Output, Error> {
        self.map(entries)
    }

    /// Makes a [`record`](Self::record) of which some keys came from values.
    #[doc(hidden)]
    fn computed_record(
        &mut self,
        entries: Vec<(&str, Self::Output)>,
        unlisted: Unlisted<'_, Self::Output>,
    ) -> Result<Self::Output, Error> {
        self.record(entries, unlisted)
    }

    /// Makes a tuple, whose fields may have names. It is called only if [`IS_COPY`](Self::IS_COPY).
    ///
    /// # Errors
    /// Where the host cannot.
    fn tuple(
        &mut self,
        items: Vec<Self::Output>,
        _names: Vec<&str>,
    ) -> Result<Self::Output, Error> {
        self.list(items)
    }

    /// Makes a new list by `recipe`. After `None`, the engine makes it element by element.
    #[doc(hidden)]
    fn follow(&mut self, _recipe: Recipe<Self::Output, Self::Output>) -> Option<Self::Output> {
        None
    }

    /// Makes a new map of the entries of both, in which the second wins. After `None`, the engine makes it.
    #[doc(hidden)]
    fn merge(&mut self, _first: Self::Output, _second: Self::Output) -> Option<Self::Output> {
        None
    }

    /// What stands for an opaque value in an unlisted member, so that only a program that uses it fails.
    fn placeholder(&mut self, _opaque: &dyn Opaque) -> Option<Self::Output> {
        None
    }
}

/// The bytes that each value counts for against `result_bytes`, apart from its text. It is the same for every host.
pub(crate) const VALUE_WEIGHT: usize = 32;
/// At most this many elements are reserved in advance, because a host's list may claim any length.
const RESERVED: usize = 1 << 20;

pub(super) fn too_large(max: usize) -> Error {
    Error::limit("the result is too large", "result_bytes", max)
}

/// Copies `value` with `exporter`. With `doubles`, large integers are rounded and whole floats become integers.
pub(crate) fn export<E: Exporter>(
    value: Value<'_>,
    exporter: &mut E,
    doubles: bool,
    limits: &Limits,
) -> Result<E::Output, Error> {
    let mut export = Export {
        exporter,
        doubles,
        limits,
        bytes_left: limits.result_bytes,
        bulk: Bulk::Untried,
        is_unlisted: false,
        is_serialized: false,
    };
    match export.value(0, value) {
        Err(error) if E::IS_BULK && export.bulk == Bulk::Tried => export.retry(value, error),
        result => result,
    }
}

impl Value<'_> {
    /// A copy as values of the host's own, within the default limits, such as of a filter's argument.
    ///
    /// # Errors
    /// `limit` for a value that is too deep or too large, `type` for an opaque one, and those of `exporter`.
    pub fn export<E: Exporter>(self, exporter: &mut E) -> Result<E::Output, Error> {
        export(self, exporter, false, &Limits::DEFAULT)
    }
}

/// The state of one call of [`export`].
struct Export<'e, E> {
    exporter: &'e mut E,
    doubles: bool,
    limits: &'e Limits,
    bytes_left: usize,
    bulk: Bulk,
    /// Whether the value at hand lies in an unlisted member.
    is_unlisted: bool,
    /// Whether the value lies in a record whose serialized form is kept. That form covers the record's parts, so they
    /// need none of their own.
    is_serialized: bool,
}

/// Whether the exporter has been asked to make a list or map in bulk.
#[derive(Clone, Copy, PartialEq)]
enum Bulk {
    Untried,
    Tried,
    Forbidden,
}

impl<E: Exporter> Export<'_, E> {
    /// Exports `value` element by element if `error` is a limit. Work in bulk may count more than the result holds,
    /// such as a key that both maps of a merge have.
    #[cold]
    #[inline(never)]
    fn retry(&mut self, value: Value<'_>, error: Error) -> Result<E::Output, Error> {
        if error.kind() != ErrorKind::Limit {
            return Err(error);
        }
        (self.bulk, self.bytes_left) = (Bulk::Forbidden, self.limits.result_bytes);
        self.value(0, value)
    }

    /// Counts `count` items of `bytes` each against the limit on a result's size.
    #[inline]
    fn take(&mut self, count: usize, bytes: usize) -> Result<(), Error> {
        let left = self.bytes_left.checked_sub(count.saturating_mul(bytes));
        self.bytes_left = left.ok_or_else(|| too_large(self.limits.result_bytes))?;
        Ok(())
    }

    /// Exports any value. Most values are numbers and strings, so those are handled inline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, depth: usize, value: Value<'_>) -> Result<E::Output, Error> {
        match value {
            Value::Int(int) if !self.doubles || int.unsigned_abs() < 1 << 53 => {
                self.exporter.scalar(Value::Int(int))
            }
            Value::Float(float) if !self.doubles => self.exporter.scalar(Value::Float(float)),
            Value::Str(text) => match self.exporter.reuse(Value::Str(text)) {
                Some(existing) => Ok(existing),
                None => self
                    .take(text.len(), 1)
                    .and_then(|()| self.exporter.scalar(Value::Str(text))),
            },
            _ => self.other(depth, value.aside()),
        }
    }

    /// Exports the values that [`value`](Self::value) does not handle inline.
    #[inline(never)]
    fn other(&mut self, depth: usize, value: Value<'_>) -> Result<E::Output, Error> {
        if matches!(value, Value::List(_) | Value::Map(_) | Value::Opaque(_))
            && let Some(existing) = self.exporter.reuse(value)
        {
            return Ok(existing);
        }
        if let Value::Opaque(opaque) = value
            && self.is_unlisted
            && let Some(placeholder) = self.exporter.placeholder(opaque)
        {
            return Ok(placeholder);
        }
        match value.usable()? {
            Value::List(list) => self.list(depth, list),
            Value::Map(map) => self.map(depth, map),
            Value::Absent => self.exporter.scalar(Value::Null),
            Value::Timestamp(instant) => self
                .exporter
                .scalar(Value::Timestamp(instant.in_zone(None))),
            _ => self.exporter.scalar(match value.as_f64() {
                Some(float) if self.doubles => whole(float).map_or(Value::Float(float), Value::Int),
                _ => value,
            }),
        }
    }

    #[inline(never)]
    fn list(&mut self, depth: usize, list: List<'_>) -> Result<E::Output, Error> {
        self.limits.enter(depth)?;
        if E::IS_BULK
            && self.bulk != Bulk::Forbidden
            && let Some(recipe) = list.recipe()
            && let Some(made) = self.follow(depth, recipe)?
        {
            return Ok(made);
        }
        let count = list.len();
        self.take(count, VALUE_WEIGHT)?;
        let mut items = Vec::with_capacity(count.min(RESERVED));
        with_values!(list, |values| for item in values {
            items.push(self.value(depth + 1, item)?);
        });
        if E::IS_COPY
            && let Some(tuple) = list.host().filter(|host| host.is_tuple())
        {
            return self.exporter.tuple(items, tuple.field_names());
        }
        self.exporter.list(items)
    }

    #[inline(never)]
    fn map(&mut self, depth: usize, map: Map<'_>) -> Result<E::Output, Error> {
        self.limits.enter(depth)?;
        if E::IS_BULK
            && self.bulk != Bulk::Forbidden
            && let Some([first, second]) = map.host().and_then(HostMap::merged_from)
        {
            let first = self.source(depth, Value::Map(first), 2 * first.len())?;
            let second = self.source(depth, Value::Map(second), 2 * second.len())?;
            if let Some(merged) = self.exporter.merge(first, second) {
                return Ok(merged);
            }
        }
        if E::IS_COPY
            && let Some(host) = map.host()
        {
            let serialized = if self.is_serialized {
                None
            } else {
                host.serialized()
            };
            let unlisted = Unlisted {
                members: host.unlisted(),
                aliases: host.aliases(),
                serialized,
            };
            if !unlisted.is_empty() {
                return self.record(depth, host, unlisted);
            }
        }
        let entries = self.entries(depth, map.len(), map.iter())?;
        if !E::IS_COPY && entries.is_empty() {
            map.check_written_empty()?;
        }
        if E::IS_COPY && map.has_computed_keys() {
            return self.exporter.computed_map(entries);
        }
        self.exporter.map(entries)
    }

    /// Exports what `recipe` starts from, and lets the exporter do the rest.
    fn follow(
        &mut self,
        depth: usize,
        recipe: Recipe<List<'_>, Map<'_>>,
    ) -> Result<Option<E::Output>, Error> {
        let mut whole = |list: List<'_>| self.source(depth, Value::List(list), list.len());
        let recipe = match recipe {
            Recipe::Reversed(list) => Recipe::Reversed(whole(list)?),
            Recipe::Joined(first, second) => Recipe::Joined(whole(first)?, whole(second)?),
            Recipe::Part(list, range) => {
                Recipe::Part(self.source(depth, Value::List(list), range.len())?, range)
            }
            Recipe::Keys(map) => Recipe::Keys(self.source(depth, Value::Map(map), map.len())?),
            Recipe::Values(map) => {
                Recipe::Values(self.source(depth, Value::Map(map), map.len())?)
            }
        };
        Ok(self.exporter.follow(recipe))
    }

    /// Exports a list or map from which the host will copy `count` values.
    fn source(&mut self, depth: usize, value: Value<'_>, count: usize) -> Result<E::Output, Error> {
        self.bulk = Bulk::Tried;
        match self.exporter.reuse(value) {
            Some(existing) => self.take(count, VALUE_WEIGHT).map(|()| existing),
            None => self.value(depth, value),
        }
    }

    #[inline(never)]
    fn record(
        &mut self,
        depth: usize,
        host: &dyn HostMap,
        unlisted: Unlisted<'_, Value<'_>>,
    ) -> Result<E::Output, Error> {
        let outer_flags = (self.is_unlisted, self.is_serialized);
        self.is_serialized |= unlisted.serialized.is_some();
        let entries = self.entries(depth, host.count(), host.members())?;
        self.is_unlisted = true;
        let members = self.entries(depth, unlisted.members.len(), unlisted.members.into_iter())?;
        let serialized = unlisted
            .serialized
            .map(|serialized| self.value(depth, serialized))
            .transpose()?;
        (self.is_unlisted, self.is_serialized) = outer_flags;
        let unlisted = Unlisted {
            members,
            aliases: unlisted.aliases,
            serialized,
        };
        if host.has_computed_keys() {
            return self.exporter.computed_record(entries, unlisted);
        }
        self.exporter.record(entries, unlisted)
    }

    #[inline(always)]
    fn entries<'v>(
        &mut self,
        depth: usize,
        count: usize,
        members: impl Iterator<Item = (&'v str, Value<'v>)>,
    ) -> Result<Vec<(&'v str, E::Output)>, Error> {
        self.take(count, 2 * VALUE_WEIGHT)?;
        let mut entries = Vec::with_capacity(count.min(RESERVED));
        for (key, item) in members {
            self.take(key.len(), 1)?;
            entries.push((key, self.value(depth + 1, item)?));
        }
        Ok(entries)
    }
}

/// Exports to `serde_json::Value`, in which timestamps and durations become text.
pub(crate) struct ToSerde;

impl Exporter for ToSerde {
    type Output = serde_json::Value;

    fn scalar(&mut self, value: Value<'_>) -> Result<Self::Output, Error> {
        Ok(match value {
            Value::Bool(bool) => bool.into(),
            Value::Int(int) => int.into(),
            Value::BigInt(int) => int.to_u64()?.into(),
            Value::Float(float) => float.into(),
            Value::Str(text) => text.into(),
            Value::Timestamp(instant) => instant.to_string().into(),
            Value::Duration(duration) => duration.to_string().into(),
            _ => serde_json::Value::Null,
        })
    }

    fn list(&mut self, items: Vec<Self::Output>) -> Result<Self::Output, Error> {
        Ok(serde_json::Value::Array(items))
    }

    fn map(&mut self, entries: Vec<(&str, Self::Output)>) -> Result<Self::Output, Error> {
        Ok(entries.into_iter().collect())
    }
}

/// Exports to [`Data`].
pub(crate) struct ToData<F> {
    /// Whether lists and maps that are already [`Data`] are shared as they are.
    pub shares: bool,
    /// Finds the owned string that a text borrows from, which then is shared instead of copied.
    pub owner_of: F,
}

/// Returns a [`ToData`] that copies every string.
pub(crate) fn data_exporter(shares: bool) -> impl Exporter<Output = Data> {
    ToData {
        shares,
        owner_of: |_: &str| None,
    }
}

impl<F: FnMut(&str) -> Option<Data>> Exporter for ToData<F> {
    type Output = Data;
    const IS_COPY: bool = true;

    fn reuse(&mut self, value: Value<'_>) -> Option<Data> {
        match value {
            Value::Str(text) => (self.owner_of)(text),
            Value::List(list) if self.shares => list.stored().cloned().map(Data::List),
            Value::Map(map) if self.shares => map.stored().cloned().map(Data::Map),
            Value::Opaque(opaque) => opaque.share().map(Data::Opaque),
            _ => None,
        }
    }

    fn scalar(&mut self, value: Value<'_>) -> Result<Data, Error> {
        Ok(match value {
            Value::Bool(bool) => Data::Bool(bool),
            Value::Int(int) => Data::Int(int),
            Value::BigInt(int) => Data::BigInt(int),
            Value::Float(float) => Data::Float(float),
            Value::Str(text) => text.into(),
            Value::Timestamp(instant) => Data::Timestamp(instant),
            Value::Duration(duration) => Data::Duration(duration),
            _ => Data::Null,
        })
    }

    fn list(&mut self, items: Vec<Data>) -> Result<Data, Error> {
        Ok(Data::list(items))
    }

    fn map(&mut self, entries: Vec<(&str, Data)>) -> Result<Data, Error> {
        Ok(Data::map(entries))
    }

    fn record(
        &mut self,
        entries: Vec<(&str, Data)>,
        unlisted: Unlisted<'_, Data>,
    ) -> Result<Data, Error> {
        Ok(Data::record(entries, unlisted))
    }

    fn computed_map(&mut self, entries: Vec<(&str, Data)>) -> Result<Data, Error> {
        Ok(Data::computed_map(entries))
    }

    fn computed_record(
        &mut self,
        entries: Vec<(&str, Data)>,
        unlisted: Unlisted<'_, Data>,
    ) -> Result<Data, Error> {
        Ok(Data::computed_record(entries, unlisted))
    }

    fn tuple(&mut self, items: Vec<Data>, names: Vec<&str>) -> Result<Data, Error> {
        Ok(Data::tuple(items, names))
    }

    fn placeholder(&mut self, opaque: &dyn Opaque) -> Option<Data> {
        Some(Data::Opaque(Arc::new(Described::new(
            opaque.describe(),
            opaque,
        ))))
    }
}

/// Exports to the arena, where the copy lives as long as the evaluation, and charges fuel for it.
pub(crate) struct ToArena<'m, 'a> {
    pub arena: &'a Bump,
    pub meter: &'m mut Meter<'a>,
}

impl<'a> ToArena<'_, 'a> {
    fn text(&mut self, text: &str) -> Result<&'a str, Error> {
        self.meter.charge_bytes(text.len())?;
        Ok(self.arena.alloc_str(text))
    }
}

impl<'a> Exporter for ToArena<'_, 'a> {
    type Output = Value<'a>;
    const IS_COPY: bool = true;

    fn scalar(&mut self, value: Value<'_>) -> Result<Value<'a>, Error> {
        Ok(match value {
            Value::Str(text) => Value::Str(self.text(text)?),
            Value::Bool(bool) => Value::Bool(bool),
            Value::Int(int) => Value::Int(int),
            Value::BigInt(int) => Value::BigInt(int),
            Value::Float(float) => Value::Float(float),
            Value::Timestamp(instant) => Value::Timestamp(instant),
            Value::Duration(duration) => Value::Duration(duration),
            _ => Value::Null,
        })
    }

    fn list(&mut self, items: Vec<Value<'a>>) -> Result<Value<'a>, Error> {
        self.meter.charge_stored(items.len())?;
        Ok(Value::List(List::of(
            self.arena.alloc_slice_copy(&items),
            self.arena,
        )))
    }

    fn map(&mut self, entries: Vec<(&str, Value<'a>)>) -> Result<Value<'a>, Error> {
        self.meter.charge_stored(2 * entries.len())?;
        let entries = entries
            .into_iter()
            .map(|(key, value)| Ok((self.text(key)?, value)))
            .collect::<Result<Vec<_>, Error>>()?;
        Ok(Value::Map(Map::of(
            self.arena.alloc_slice_copy(&entries),
            self.arena,
        )))
    }

    fn computed_map(&mut self, entries: Vec<(&str, Value<'a>)>) -> Result<Value<'a>, Error> {
        Ok(Value::Map(
            self.map(entries)?.map()?.with_computed_keys(true),
        ))
    }

    fn record(
        &mut self,
        entries: Vec<(&str, Value<'a>)>,
        unlisted: Unlisted<'_, Value<'a>>,
    ) -> Result<Value<'a>, Error> {
        let aliases = unlisted
            .aliases
            .into_iter()
            .map(|(alias, key)| Ok((alias, Value::Str(self.text(key)?))));
        let aliases = aliases.collect::<Result<_, Error>>()?;
        let listed = self.map(entries)?.map()?;
        let members = self.map(unlisted.members)?.map()?;
        Ok(Value::Map(Map::record(
            listed,
            members,
            self.map(aliases)?.map()?,
            self.arena,
        )))
    }

    fn tuple(&mut self, items: Vec<Value<'a>>, names: Vec<&str>) -> Result<Value<'a>, Error> {
        let names = names
            .into_iter()
            .map(|name| self.text(name))
            .collect::<Result<Vec<_>, _>>()?;
        let tuple = Tuple {
            items: self.list(items)?.list()?,
            names: self.arena.alloc_slice_copy(&names),
        };
        Ok(Value::List(List::new(self.arena.alloc(tuple))))
    }

    fn placeholder(&mut self, opaque: &dyn Opaque) -> Option<Value<'a>> {
        Some(Value::Opaque(self.arena.alloc(Described::new(
            self.text(&opaque.describe()).ok()?,
            opaque,
        ))))
    }
}
