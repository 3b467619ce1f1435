//! The one JSON reader: a single validating pass that builds only what is needed.
//!
//! General parsers skip unwanted text at about 1 GB/s, and skipping is nearly all the work when a
//! guard reads three values out of a record. So `scan` finds the ends of things, and this file builds.

mod scan;

use bumpalo::Bump;
use scan::{Cause, Fault};
pub(crate) use scan::{HUGE_NUMBER, plain_prefix};

use super::{BigInt, ListBuilder, Map, MapBuilder, Need, Value, same_text};
use crate::base::limits::Limits;
use crate::error::Error;

const FEW_KEYS: usize = 4;

/// Reads strict JSON, leaving out what `need` does not ask for. Of a repeated key the last value wins.
#[inline]
pub(crate) fn read<'a>(text: &'a str, need: &Need, limits: &Limits, arena: &'a Bump) -> Result<Value<'a>, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    read_with(&Reader { text, arena, is_value: false }, need, limits)
}

/// Reads all of a string that a program has as a value, so that the keys in it count as computed.
pub(crate) fn read_value<'a>(text: &'a str, limits: &Limits, arena: &'a Bump) -> Result<Value<'a>, Error> {
    read_with(&Reader { text, arena, is_value: true }, Need::whole(), limits)
}

#[inline(always)]
fn read_with<'a>(reader: &Reader<'a>, need: &Need, limits: &Limits) -> Result<Value<'a>, Error> {
    let (text, mut value) = (reader.text, Value::Null);
    match reader.value(0, need, limits.depth, &mut value).map(|end| scan::token(text.as_bytes(), end).0) {
        Ok(end) if end == text.len() => Ok(value),
        Ok(end) => Err(Fault::new(Cause::TextAfterValue, end).into_error(text, limits)),
        Err(fault) => Err(fault.into_error(text, limits)),
    }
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
    arena: &'a Bump,
    /// Whether the text is a value of a program, which is always read whole.
    is_value: bool,
}

/// As in `scan`, a method takes a position and gives the next, and `room` is how many more levels may open.
/// It writes its value straight to `out`, where that value stays.
impl<'a> Reader<'a> {
    #[inline(always)]
    fn value(&self, at: usize, need: &Need, room: usize, out: &mut Value<'a>) -> Result<usize, Fault> {
        match scan::token(self.text.as_bytes(), at) {
            (start, b'{') if need.keys.len() <= FEW_KEYS && need.of_every_member().is_none() => {
                self.few_members(start, need, room, out)
            }
            (start, b'{') => self.object(start, need, room, out),
            (start, first) => self.other(start, first, need, room, out),
        }
    }

    #[inline(never)]
    fn other(&self, start: usize, first: u8, need: &Need, room: usize, out: &mut Value<'a>) -> Result<usize, Fault> {
        if let (b'[', Some(need)) = (first, need.of_element()) {
            return self.array(start, need, room, out);
        }
        let end = scan::value(self.text.as_bytes(), start, room)?;
        *out = match first {
            b'"' => Value::Str(self.unescaped(&self.text[start + 1..end - 1])),
            b't' | b'f' => Value::Bool(first == b't'),
            b'n' => Value::Null,
            b'[' => ListBuilder::new(0, self.arena).finish(),
            _ => number(&self.text[start..end]),
        };
        Ok(end)
    }

    #[inline(never)]
    fn array(&self, open: usize, need: &Need, room: usize, out: &mut Value<'a>) -> Result<usize, Fault> {
        let bytes = self.text.as_bytes();
        let mut items = ListBuilder::new(0, self.arena);
        let (mut at, mut more) = scan::open(bytes, open, b']', room)?;
        while more {
            (at, more) = scan::separator(bytes, self.value(at, need, room - 1, items.next_entry())?, b']')?;
        }
        *out = items.finish();
        Ok(at)
    }

    #[inline(never)]
    fn object(&self, open: usize, need: &Need, room: usize, out: &mut Value<'a>) -> Result<usize, Fault> {
        let (every, mut entries) = (need.of_every_member(), MapBuilder::new(4, self.arena));
        let end =
            self.members(open, need, every, room, |key, need, at| self.value(at, need, room - 1, entries.entry(key)))?;
        *out = Value::Map(entries.finish().with_computed_keys(self.is_value));
        Ok(end)
    }

    /// An object of which a few keys are needed, so that there is room for all from the start.
    #[inline(never)]
    fn few_members(&self, open: usize, need: &Need, room: usize, out: &mut Value<'a>) -> Result<usize, Fault> {
        let (entries, mut count) = (self.arena.alloc_slice_fill_with(need.keys.len(), |_| ("", Value::Null)), 0);
        let end = self.members(open, need, None, room, |key, need, at| {
            let place = entries[..count].iter().position(|entry| same_text(entry.0, key)).unwrap_or(count);
            (entries[place].0, count) = (key, count.max(place + 1));
            self.value(at, need, room - 1, &mut entries[place].1)
        })?;
        *out = Value::Map(Map::of(&entries[..count], self.arena));
        Ok(end)
    }

    /// Has `read` go over the value of each member that is needed, and steps over the others.
    #[inline(always)]
    fn members(
        &self,
        open: usize,
        need: &Need,
        every: Option<&Need>,
        room: usize,
        mut read: impl FnMut(&'a str, &Need, usize) -> Result<usize, Fault>,
    ) -> Result<usize, Fault> {
        let bytes = self.text.as_bytes();
        let (mut at, mut more) = scan::open(bytes, open, b'}', room)?;
        while more {
            let member = scan::key(bytes, at)?;
            let mut wanted = None;
            if every.is_some() || member.escaped || need.keys.may_have(member.key.len()) {
                let key = &self.text[member.key];
                let key = if member.escaped { self.unescaped(key) } else { key };
                wanted = every.or_else(|| need.keys.get(key)).map(|need| (key, need));
            }
            at = match wanted {
                Some((key, need)) => read(key, need, member.value)?,
                None => scan::value(bytes, member.value, room - 1)?,
            };
            (at, more) = scan::separator(bytes, at, b'}')?;
        }
        Ok(at)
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
#[inline(always)]
fn number(text: &str) -> Value<'static> {
    if let Ok(int) = text.parse() {
        return Value::Int(int);
    }
    let big = if text.len() > 18 { BigInt::parse(text) } else { None };
    big.map_or_else(|| Value::Float(text.parse().unwrap_or_default()), Value::BigInt)
}
