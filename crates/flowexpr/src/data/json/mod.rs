//! The one JSON reader: a single validating pass that builds only what is needed.
//!
//! General parsers skip unwanted text at about 1 GB/s, and skipping is nearly all the work when a
//! guard reads three values out of a record. So `scan` finds the ends of things, and this file builds.

mod scan;

use bumpalo::Bump;
use scan::{Cause, Fault};
pub(crate) use scan::{HUGE_NUMBER, plain_prefix};

use super::Need;
use crate::error::Error;
use crate::limits::Limits;
use crate::value::{BigInt, ListBuilder, MapBuilder, Value};

/// Reads strict JSON, leaving out what `need` does not ask for. Of a repeated key the last value wins.
#[inline]
pub(crate) fn read<'a>(text: &'a str, need: &Need, limits: &Limits, arena: &'a Bump) -> Result<Value<'a>, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut reader = Reader { text, at: 0, arena };
    let value = reader.value(need, limits.depth).and_then(|value| match scan::token(text.as_bytes(), reader.at) {
        (end, _) if end == text.len() => Ok(value),
        (end, _) => Err(Fault::new(Cause::TextAfterValue, end)),
    });
    value.map_err(|fault| fault.into_error(text, limits))
}

/// Checks that JSON given as bytes is UTF-8.
#[inline]
pub(crate) fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Fault::new(Cause::NotUtf8, valid.len()).into_error(valid, &Limits::DEFAULT)
    })
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    arena: &'a Bump,
}

impl<'a> Reader<'a> {
    /// `room` is how many more levels may open.
    fn value(&mut self, need: &Need, room: usize) -> Result<Value<'a>, Fault> {
        let bytes = self.text.as_bytes();
        let (start, first) = scan::token(bytes, self.at);
        match (first, need.of_element()) {
            (b'{', _) => return self.object(start, need, room),
            (b'[', Some(need)) => return self.array(start, need, room),
            _ => self.at = scan::value(bytes, start, room)?,
        }
        Ok(match first {
            b'"' => Value::Str(self.unescaped(&self.text[start + 1..self.at - 1])),
            b't' | b'f' => Value::Bool(first == b't'),
            b'n' => Value::Null,
            b'[' => ListBuilder::new(0, self.arena).finish(),
            _ => number(&self.text[start..self.at]),
        })
    }

    fn array(&mut self, open: usize, need: &Need, room: usize) -> Result<Value<'a>, Fault> {
        let bytes = self.text.as_bytes();
        let mut items = ListBuilder::new(0, self.arena);
        let (mut at, mut more) = scan::open(bytes, open, b']', room)?;
        while more {
            self.at = at;
            items.push(self.value(need, room - 1)?);
            (at, more) = scan::separator(bytes, self.at, b']')?;
        }
        self.at = at;
        Ok(items.finish())
    }

    fn object(&mut self, open: usize, need: &Need, room: usize) -> Result<Value<'a>, Fault> {
        let bytes = self.text.as_bytes();
        let every = need.of_every_member();
        let mut entries = MapBuilder::new(if every.is_some() { 4 } else { need.keys.len().min(8) }, self.arena);
        let (mut at, mut more) = scan::open(bytes, open, b'}', room)?;
        while more {
            let member = scan::key(bytes, at)?;
            let key = &self.text[member.key];
            let key = if member.escaped { self.unescaped(key) } else { key };
            at = match every.or_else(|| need.keys.get(key)) {
                Some(need) => {
                    self.at = member.value;
                    entries.insert(key, self.value(need, room - 1)?);
                    self.at
                }
                None => scan::value(bytes, member.value, room - 1)?,
            };
            (at, more) = scan::separator(bytes, at, b'}')?;
        }
        self.at = at;
        Ok(Value::Map(entries.finish()))
    }

    /// The text of a string whose escapes are known to be valid.
    fn unescaped(&self, raw: &'a str) -> &'a str {
        let mut end = plain_prefix(raw.as_bytes(), 0);
        if end == raw.len() {
            return raw;
        }
        let mut text = bumpalo::collections::String::with_capacity_in(raw.len(), self.arena);
        text.push_str(&raw[..end]);
        while let Ok((decoded, next)) = scan::escape(raw.as_bytes(), end) {
            end = plain_prefix(raw.as_bytes(), next);
            text.push(decoded);
            text.push_str(&raw[next..end]);
        }
        text.into_bump_str()
    }
}

/// The value of a number that is known to be valid and finite.
fn number(text: &str) -> Value<'static> {
    if let Ok(int) = text.parse() {
        return Value::Int(int);
    }
    let big = if text.len() > 18 { BigInt::parse(text) } else { None };
    big.map_or_else(|| Value::Float(text.parse().unwrap_or_default()), Value::BigInt)
}
