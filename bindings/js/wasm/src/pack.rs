//! Data is packed into bytes that JavaScript's collector can own. Unlike JSON they keep every type and all sharing.

use std::collections::BTreeMap;
use std::sync::Arc;

use flowexpr::{BigInt, Data, Duration, Unlisted};

use crate::read::Kept;

const NULL: u8 = 0;
const BOOL: u8 = 1;
const INT: u8 = 2;
const UNSIGNED_INT: u8 = 3;
const FLOAT: u8 = 4;
const TEXT: u8 = 5;
const TIMESTAMP: u8 = 6;
const DURATION: u8 = 7;
const LIST: u8 = 8;
const MAP: u8 = 9;
/// The value that follows is named again later, by the number of such values that ended before it.
const SHARED: u8 = 10;
const AGAIN: u8 = 11;
/// A map, followed by a map of its unlisted members.
const RECORD: u8 = 12;
const OPAQUE: u8 = 13;
/// An integer beyond 64 bits, of which only the nearest float is known.
const ROUNDED_INT: u8 = 14;

pub fn pack(data: &Data) -> Vec<u8> {
    let mut packer = Packer::default();
    packer.value(data);
    packer.bytes
}

/// `None` for bytes that [`pack`] did not make.
pub fn unpack(bytes: &[u8]) -> Option<Data> {
    Unpacker {
        bytes,
        shared: Vec::new(),
    }
    .value()
}

#[derive(Default)]
struct Packer {
    bytes: Vec<u8>,
    shared: BTreeMap<*const u8, usize>,
}

impl Packer {
    fn put(&mut self, tag: u8, bytes: &[u8]) {
        self.bytes.push(tag);
        self.bytes.extend(bytes);
    }

    fn text(&mut self, tag: u8, text: &str) {
        self.put(tag, &text.len().to_le_bytes());
        self.bytes.extend(text.as_bytes());
    }

    fn value(&mut self, data: &Data) {
        let address = match data {
            Data::Str(text) if Arc::strong_count(text) > 1 => text.as_ptr(),
            Data::List(list) if Arc::strong_count(list) > 1 => Arc::as_ptr(list).cast(),
            Data::Map(map) if Arc::strong_count(map) > 1 => Arc::as_ptr(map).cast(),
            _ => return self.content(data),
        };
        if let Some(number) = self.shared.get(&address) {
            return self.put(AGAIN, &number.to_le_bytes());
        }
        self.put(SHARED, &[]);
        self.content(data);
        self.shared.insert(address, self.shared.len());
    }

    fn content(&mut self, data: &Data) {
        match data {
            Data::Null => self.put(NULL, &[]),
            Data::Bool(bool) => self.put(BOOL, &[u8::from(*bool)]),
            Data::Int(int) => self.put(INT, &int.to_le_bytes()),
            Data::BigInt(int) => match int.to_u64() {
                Ok(exact) => self.put(UNSIGNED_INT, &exact.to_le_bytes()),
                Err(_) => self.put(ROUNDED_INT, &int.to_f64().to_le_bytes()),
            },
            Data::Float(float) => self.put(FLOAT, &float.to_le_bytes()),
            Data::Str(text) => self.text(TEXT, text),
            Data::Timestamp(instant) => self.text(TIMESTAMP, &instant.to_string()),
            Data::Duration(duration) => self.put(DURATION, &duration.0.to_le_bytes()),
            Data::List(list) => {
                self.put(LIST, &list.len().to_le_bytes());
                list.iter().for_each(|item| self.value(item));
            }
            Data::Map(map) if map.unlisted().next().is_none() => {
                self.entries(MAP, map.len(), map.iter())
            }
            Data::Map(map) => {
                self.entries(RECORD, map.len(), map.iter());
                self.entries(MAP, map.unlisted().count(), map.unlisted());
            }
            Data::Opaque(opaque) => {
                self.text(OPAQUE, &opaque.describe());
                // Identities start at 1.
                self.bytes
                    .extend(opaque.unread_member_of().unwrap_or(0).to_le_bytes());
            }
        }
    }

    fn entries<'d>(
        &mut self,
        tag: u8,
        count: usize,
        entries: impl Iterator<Item = (&'d str, &'d Data)>,
    ) {
        self.put(tag, &count.to_le_bytes());
        for (key, value) in entries {
            self.text(TEXT, key);
            self.value(value);
        }
    }
}

struct Unpacker<'b> {
    bytes: &'b [u8],
    shared: Vec<Data>,
}

impl<'b> Unpacker<'b> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes.split_off(..N)?.try_into().ok()
    }

    fn count(&mut self) -> Option<usize> {
        self.take().map(usize::from_le_bytes)
    }

    fn text(&mut self) -> Option<&'b str> {
        let length = self.count()?;
        str::from_utf8(self.bytes.split_off(..length)?).ok()
    }

    fn entry(&mut self) -> Option<(&'b str, Data)> {
        let [TEXT] = self.take()? else { return None };
        Some((self.text()?, self.value()?))
    }

    fn entries(&mut self) -> Option<Vec<(&'b str, Data)>> {
        (0..self.count()?).map(|_| self.entry()).collect()
    }

    fn value(&mut self) -> Option<Data> {
        Some(match self.take()? {
            [NULL] => Data::Null,
            [BOOL] => Data::Bool(self.take()? == [1]),
            [INT] => Data::Int(i64::from_le_bytes(self.take()?)),
            [UNSIGNED_INT] => u64::from_le_bytes(self.take()?).into(),
            [ROUNDED_INT] => Data::BigInt(BigInt::inexact(f64::from_le_bytes(self.take()?))),
            [FLOAT] => Data::Float(f64::from_le_bytes(self.take()?)),
            [TEXT] => self.text()?.into(),
            [TIMESTAMP] => Data::Timestamp(self.text()?.parse().ok()?),
            [DURATION] => Data::Duration(Duration(i64::from_le_bytes(self.take()?))),
            [LIST] => Data::list(
                (0..self.count()?)
                    .map(|_| self.value())
                    .collect::<Option<Vec<_>>>()?,
            ),
            [MAP] => Data::map(self.entries()?),
            [RECORD] => {
                let (entries, [MAP]) = (self.entries()?, self.take()?) else {
                    return None;
                };
                Data::record(
                    entries,
                    Unlisted {
                        members: self.entries()?,
                        ..Unlisted::default()
                    },
                )
            }
            [OPAQUE] => {
                let (description, owner) =
                    (self.text()?.to_owned(), u64::from_le_bytes(self.take()?));
                Data::Opaque(Arc::new(Kept {
                    description,
                    owner: (owner != 0).then_some(owner),
                }))
            }
            [SHARED] => self
                .value()
                .inspect(|value| self.shared.push(value.clone()))?,
            [AGAIN] => self
                .count()
                .and_then(|number| self.shared.get(number))?
                .clone(),
            _ => return None,
        })
    }
}
