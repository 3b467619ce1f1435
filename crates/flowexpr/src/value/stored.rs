//! Owned data, laid out for fast lookup.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;

use super::unlisted::StoredUnlisted;
use super::{
    BigInt, DataRef, Duration, Elements, HostList, HostMap, Key, KeyIndex, List, Map, Measure,
    Name, Projection, SharedOpaque, Table, Timestamp, ToValue, Unlisted, Value, data_exporter,
    equality, export, json,
};
use crate::base::limits::Limits;
use crate::error::Error;
use crate::value::meter::Meter;

/// An owned value. Clones share their strings, lists and maps.
///
/// Like [`Value`], the enum is exhaustive on purpose.
#[derive(Clone, Default)]
pub enum Data {
    /// Null.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// An integer that does not fit in `i64`.
    BigInt(BigInt),
    /// A float. One that is not finite is an error to use.
    Float(f64),
    /// Text.
    Str(Arc<str>),
    /// An instant with an offset.
    Timestamp(Timestamp),
    /// A length of time.
    Duration(Duration),
    /// A list.
    List(Arc<DataList>),
    /// A map with string keys, in order.
    Map(Arc<DataMap>),
    /// Something of the host's that a copy has kept. See [`Opaque::share`](super::Opaque::share).
    Opaque(SharedOpaque),
}

/// The elements of a [`Data::List`].
#[derive(Clone, Default)]
pub struct DataList {
    items: Vec<Data>,
    /// This is `Some` for a tuple, and holds the names of its fields if it has any.
    tuple: Option<Box<[Box<str>]>>,
    pub(crate) measure: OnceLock<Measure>,
    pub(super) has_sorted_keys: OnceLock<bool>,
}

/// The entries of a [`Data::Map`].
#[derive(Clone, Default)]
pub struct DataMap {
    table: Table<Data>,
    unlisted: Option<Box<StoredUnlisted>>,
    pub(crate) has_computed_keys: bool,
    pub(crate) measure: OnceLock<Measure>,
    pub(super) has_sorted_keys: OnceLock<bool>,
}

impl Data {
    /// A list of `items`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Arc::new(DataList {
            items: items.into_iter().collect(),
            ..DataList::default()
        }))
    }

    /// A map of `entries`. A repeated key keeps its first place and takes the last value.
    pub fn map<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Map(Arc::new(DataMap {
            table: entries.into_iter().collect(),
            ..DataMap::default()
        }))
    }

    /// As [`map`](Self::map), with members that can be read by name but are never listed.
    pub fn record<K: AsRef<str>>(
        entries: impl IntoIterator<Item = (K, Self)>,
        unlisted: Unlisted<'_, Self>,
    ) -> Self {
        let unlisted = (!unlisted.is_empty()).then(|| Box::new(StoredUnlisted::new(unlisted)));
        Self::Map(Arc::new(DataMap::with_unlisted(
            entries.into_iter().collect(),
            unlisted,
        )))
    }

    /// As [`map`](Self::map), for keys that came from values.
    pub(crate) fn computed_map(entries: Vec<(&str, Self)>) -> Self {
        let table = entries.into_iter().collect();
        Self::Map(Arc::new(DataMap {
            table,
            has_computed_keys: true,
            ..DataMap::default()
        }))
    }

    /// As [`record`](Self::record), for keys that came from values.
    pub(crate) fn computed_record(
        entries: Vec<(&str, Self)>,
        unlisted: Unlisted<'_, Self>,
    ) -> Self {
        let map = DataMap::with_unlisted(
            entries.into_iter().collect(),
            Some(Box::new(StoredUnlisted::new(unlisted))),
        );
        Self::Map(Arc::new(DataMap {
            has_computed_keys: true,
            ..map
        }))
    }

    /// A list that is a tuple. See [`HostList::is_tuple`] and [`HostList::field_names`].
    pub fn tuple(items: Vec<Self>, names: Vec<&str>) -> Self {
        let tuple = Some(names.into_iter().map(Box::from).collect());
        Self::List(Arc::new(DataList {
            items,
            tuple,
            ..DataList::default()
        }))
    }

    /// Reads strict JSON. Integers stay exact and keys stay in order.
    ///
    /// # Errors
    /// `syntax` for malformed text, and `limit` past the default depth.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Self::copy_of(&json::read(
            text,
            &Projection::WHOLE,
            &Limits::DEFAULT,
            &Bump::new(),
        )?)
    }

    /// As [`from_json`](Self::from_json), for bytes that should be UTF-8.
    pub fn from_json_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_json(json::utf8(bytes)?)
    }

    /// Copies any value that a program could read. Parts that are already `Data` are shared.
    ///
    /// # Errors
    /// `limit` past the default depth, and `type` for an opaque value.
    pub fn copy_of(value: &(impl ToValue + ?Sized)) -> Result<Self, Error> {
        // Data may have any size that fits in the address space, which on a 32-bit target is soon full.
        Self::copy_within(value, usize::MAX / 4)
    }

    /// As [`copy_of`](Self::copy_of), with a `limit` error for a copy of more than about `bytes`.
    #[doc(hidden)]
    pub fn copy_within(value: &(impl ToValue + ?Sized), bytes: usize) -> Result<Self, Error> {
        let limits = Limits {
            result_bytes: bytes,
            ..Limits::DEFAULT
        };
        export(value.to_value(), &mut data_exporter(true), false, &limits)
    }

    /// Compact JSON.
    ///
    /// # Errors
    /// Where JSON cannot hold the value, as for an integer whose digits were not kept, or it is too deep or too large.
    pub fn to_json_text(&self) -> Result<String, Error> {
        super::print::JSON.print(self.to_value())
    }

    /// As [`to_json_text`](Self::to_json_text), but a whole float is written as in `2.0`, so it reads back as a float.
    #[doc(hidden)]
    pub fn to_json_text_with_points(&self) -> Result<String, Error> {
        use super::print::{JSON, PrintStyle, write_pointed_float};
        PrintStyle {
            float: write_pointed_float::<15>,
            ..JSON
        }
        .print(self.to_value())
    }

    /// The value under `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(map) = self {
            map.get(key)
        } else {
            None
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// Follows one key into a map or a list.
    #[inline(always)]
    pub(crate) fn step(&self, key: &Key) -> Option<&Self> {
        if let Self::Map(map) = self {
            return map.lookup(key);
        }
        std::hint::cold_path();
        if let Self::List(list) = self {
            list.get(List::new(list).position_of(key, list.len())?)
        } else {
            None
        }
    }

    #[inline(always)]
    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::List(list) = self {
            Some(list)
        } else {
            None
        }
    }

    /// Reads an int or a float as a float.
    #[inline(always)]
    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Float(float) => Some(*float),
            Self::Int(int) => Some(*int as f64),
            _ => None,
        }
    }
}

impl DataMap {
    /// The number of entries.
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Data> {
        self.table
            .get(key)
            .or_else(|| self.unlisted.as_ref()?.get(key, &self.table))
    }

    #[inline(always)]
    fn lookup(&self, key: &Key) -> Option<&Data> {
        self.table.lookup(key).or_else(|| self.lookup_unlisted(key))
    }

    #[cold]
    #[inline(never)]
    fn lookup_unlisted(&self, key: &Key) -> Option<&Data> {
        self.unlisted.as_ref()?.get(key.name()?, &self.table)
    }

    /// The members that can be read by name alone. See [`HostMap::unlisted`].
    pub fn unlisted(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.unlisted
            .iter()
            .flat_map(|unlisted| unlisted.members.iter())
    }

    /// The value under `key`, unless that is an alias or an unlisted member.
    pub(crate) fn listed(&self, key: &str) -> Option<&Data> {
        self.table.get(key).filter(|_| {
            self.hidden()
                .is_none_or(|hidden| hidden.members.get(key).is_none())
        })
    }

    /// All that the map has besides its entries.
    pub(super) fn hidden(&self) -> Option<&StoredUnlisted> {
        self.unlisted.as_deref()
    }

    /// A map of `entries` that keeps what this one does not list.
    #[doc(hidden)]
    pub fn with_entries<K: AsRef<str>>(
        &self,
        entries: impl IntoIterator<Item = (K, Data)>,
    ) -> Data {
        let map = Self::with_unlisted(entries.into_iter().collect(), self.unlisted.clone());
        Data::Map(Arc::new(Self {
            has_computed_keys: self.has_computed_keys,
            ..map
        }))
    }

    fn with_unlisted(mut table: Table<Data>, unlisted: Option<Box<StoredUnlisted>>) -> Self {
        // A name reads the unlisted member, and the listed entry of that name is only what is shown of it.
        unlisted
            .iter()
            .flat_map(|unlisted| unlisted.members.keys())
            .for_each(|key| table.shadow(key));
        Self {
            table,
            unlisted,
            ..Self::default()
        }
    }

    /// The entries in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Data)> {
        self.table.iter()
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[(Name, Data)] {
        self.table.entries()
    }

    /// Yields each key with its value in both maps, if they are small and have the same short keys in the same order.
    #[inline]
    pub(crate) fn zip_same_keys<'m>(
        &'m self,
        other: &'m Self,
    ) -> Option<impl Iterator<Item = (&'m str, &'m Data, &'m Data)>> {
        let pairs = self.entries().iter().zip(other.entries());
        let is_alike = self.len() == other.len()
            && self.unlisted.is_none()
            && other.unlisted.is_none()
            && self.len() <= KeyIndex::SCANNED
            && pairs
                .clone()
                .all(|((one, _), (other, _))| one.tag == other.tag && one.tag.is_exact());
        is_alike.then(|| pairs.map(|((name, one), (_, other))| (name.as_str(), one, other)))
    }

    /// Returns the member that `key` reads, and inserts `make()` if there is none. It clears what the map has cached.
    pub(super) fn member_mut(&mut self, key: &str, make: impl FnOnce() -> Data) -> &mut Data {
        self.measure.take();
        self.has_sorted_keys.take();
        let Some(StoredUnlisted {
            members,
            aliases,
            serialized,
        }) = self.unlisted.as_deref_mut()
        else {
            return self.table.get_or_insert_with(key, make);
        };
        *serialized = None;
        let key = aliases.get(key).map_or(key, |own| own);
        let table = if members.get(key).is_some() {
            members
        } else {
            &mut self.table
        };
        table.get_or_insert_with(key, make)
    }
}

impl Deref for DataList {
    type Target = [Data];

    #[inline]
    fn deref(&self) -> &[Data] {
        &self.items
    }
}

impl ToValue for Data {
    #[inline(always)]
    fn to_value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(bool) => Value::Bool(*bool),
            Self::Int(int) => Value::Int(*int),
            Self::BigInt(int) => Value::BigInt(*int),
            Self::Float(float) => float.to_value(),
            Self::Str(text) => Value::Str(text),
            Self::Timestamp(instant) => Value::Timestamp(*instant),
            Self::Duration(duration) => Value::Duration(*duration),
            Self::List(list) => Value::List(List::new(list)),
            Self::Map(map) => Value::Map(Map::new(map)),
            Self::Opaque(opaque) => Value::Opaque(&**opaque),
        }
    }
}

impl HostList for Arc<DataList> {
    fn count(&self) -> usize {
        self.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.get(index).map(Data::to_value)
    }

    fn is_tuple(&self) -> bool {
        self.tuple.is_some()
    }

    fn field_names(&self) -> Vec<&str> {
        self.tuple.iter().flatten().map(|name| &**name).collect()
    }

    fn known_elements(&self) -> Option<Elements<'_>> {
        Some(Elements::Stored(self.iter()))
    }

    fn stored(&self) -> Option<&Self> {
        Some(self)
    }
}

impl HostMap for Arc<DataMap> {
    fn count(&self) -> usize {
        self.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.get(key).map(Data::to_value)
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(self.iter().map(|(key, value)| (key, value.to_value())))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let (first, rest) = keys.split_first()?;
        let (reached, taken) = self.lookup(first)?.walk(rest);
        Some((reached.value(), taken + 1))
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        DataMap::unlisted(self)
            .map(|(key, value)| (key, value.to_value()))
            .collect()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        self.unlisted
            .iter()
            .flat_map(|unlisted| unlisted.aliases.iter())
            .map(|(alias, key)| (alias, &**key))
            .collect()
    }

    fn serialized(&self) -> Option<Value<'_>> {
        self.unlisted
            .as_ref()?
            .serialized
            .as_ref()
            .map(Data::to_value)
    }

    fn stored(&self) -> Option<&Self> {
        Some(self)
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl From<String> for Data {
    fn from(text: String) -> Self {
        Self::Str(text.into())
    }
}

impl From<bool> for Data {
    fn from(bool: bool) -> Self {
        Self::Bool(bool)
    }
}

impl From<i64> for Data {
    fn from(int: i64) -> Self {
        Self::Int(int)
    }
}

impl From<u64> for Data {
    fn from(int: u64) -> Self {
        if let Value::BigInt(big) = Value::from(int) {
            Self::BigInt(big)
        } else {
            Self::Int(int as i64)
        }
    }
}

impl From<f64> for Data {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

/// Numbers are compared by value, and the order of a map's keys does not matter.
impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        let mut meter = Meter::unmetered(&Limits::DEFAULT);
        equality::equal(
            self.to_value(),
            other.to_value(),
            equality::exact,
            &mut meter,
        )
        .unwrap_or(false)
    }
}

/// Data is displayed as compact JSON.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_value(), f)
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Data {
    /// Whether both are the same in every respect. Unlike `==`, this holds for an integer beyond 64 bits and its clone.
    #[doc(hidden)]
    pub fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.address().is_some() && self.address() == other.address() => true,
            (Self::BigInt(one), Self::BigInt(other)) => one == other,
            (Self::Float(one), Self::Float(other)) => one.to_bits() == other.to_bits(),
            (Self::List(one), Self::List(other)) => {
                one.len() == other.len()
                    && one
                        .iter()
                        .zip(other.iter())
                        .all(|(one, other)| one.is_identical_to(other))
            }
            (Self::Map(one), Self::Map(other)) => {
                let mut pairs = one.iter().zip(other.iter());
                one.len() == other.len()
                    && pairs.all(|(one, other)| one.0 == other.0 && one.1.is_identical_to(other.1))
            }
            (Self::Opaque(one), Self::Opaque(other)) => {
                Arc::ptr_eq(one, other)
                    || (one.handle().is_some() && one.handle() == other.handle())
            }
            _ => self == other,
        }
    }

    /// Where a string, list or map lies in memory. Clones have the same address.
    #[doc(hidden)]
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::Str(text) => Some(text.as_ptr().addr()),
            Self::List(list) => Some(Arc::as_ptr(list).addr()),
            Self::Map(map) => Some(Arc::as_ptr(map).addr()),
            _ => None,
        }
    }
}
