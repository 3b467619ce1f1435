//! The JSON parser, which validates all of a text in one pass but builds only the parts that a program reads.
//!
//! When a condition reads three values out of a record, nearly all the work is skipping the rest, and general parsers
//! skip at only about 1 GB/s. So `scan` finds where values end without building them, and this file builds. Where the
//! processor allows, an `outline` of the text saves most of the skipping.

mod any_case;
#[cfg(target_arch = "x86_64")]
mod outline;
mod pack;
mod scan;

use std::ops::Range;

use bumpalo::Bump;
pub(super) use pack::pack;
use scan::{Cause, Member, ScanError};
pub(crate) use scan::{HUGE_NUMBER, plain_prefix};

use super::{BigInt, ListBuilder, Map, MapBuilder, Projection, Value, same_text};
use crate::base::features::HAS_LOOSE_KEYS;
use crate::base::float::parse_float;
use crate::base::limits::Limits;
use crate::error::Error;

/// An object of which at most this many keys are wanted is built without a growing map or an index.
const FEW_KEYS: usize = 4;

/// Reads strict JSON, leaving out what `projection` does not ask for. Of a repeated key the last value wins.
#[inline]
pub(crate) fn read<'a>(
    text: &'a str,
    projection: &Projection,
    limits: &Limits,
    arena: &'a Bump,
) -> Result<Value<'a>, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    #[cfg(target_arch = "x86_64")]
    if outline::suits(text, projection) {
        let mut value = Value::Null;
        if outline::read(text, projection, limits.depth, arena, &mut value).is_some() {
            return Ok(value);
        }
    }
    read_with(&JsonParser::new(text, arena, Scanner), projection, limits)
}

/// Reads all of a string that a program has as a value, so that the keys in it count as computed.
pub(crate) fn read_value<'a>(
    text: &'a str,
    limits: &Limits,
    arena: &'a Bump,
) -> Result<Value<'a>, Error> {
    read_with(
        &JsonParser {
            is_value: true,
            ..JsonParser::new(text, arena, Scanner)
        },
        Projection::whole(),
        limits,
    )
}

/// Reads the one value that must make up the whole text.
#[inline(always)]
fn read_with<'a>(
    parser: &JsonParser<'a, Scanner>,
    projection: &Projection,
    limits: &Limits,
) -> Result<Value<'a>, Error> {
    let (text, mut value) = (parser.text, Value::Null);
    match parser
        .value(0, projection, limits.depth, &mut value)
        .map(|end| scan::token(text.as_bytes(), end).0)
    {
        Ok(end) if end == text.len() => Ok(value),
        Ok(end) => Err(ScanError::new(Cause::TextAfterValue, end).into_error(text, limits)),
        Err(fault) => Err(fault.into_error(text, limits)),
    }
}

/// Checks that JSON given as bytes is UTF-8.
#[inline]
pub(crate) fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        ScanError::new(Cause::NotUtf8, valid.len()).into_error(valid, &Limits::DEFAULT)
    })
}

/// A way to find the members of a text's objects, which it is asked for in the order of the text.
trait Guide: Copy {
    /// Calls `visit` for the members of the object at `open`, and returns the position after it. It may pass over those
    /// whose keys are not in `wanted`. If `visit` has read a member's value, it returns the position after that.
    fn members(
        self,
        bytes: &[u8],
        open: usize,
        wanted: Option<&Projection>,
        levels_left: usize,
        visit: impl FnMut(Member) -> Result<Option<usize>, ScanError>,
    ) -> Result<usize, ScanError>;
}

/// Finds members by scanning, and validates them on the way.
#[derive(Clone, Copy)]
struct Scanner;

impl Guide for Scanner {
    #[inline(always)]
    fn members(
        self,
        bytes: &[u8],
        open: usize,
        _wanted: Option<&Projection>,
        levels_left: usize,
        mut visit: impl FnMut(Member) -> Result<Option<usize>, ScanError>,
    ) -> Result<usize, ScanError> {
        let (mut at, mut more) = scan::open(bytes, open, b'}', levels_left)?;
        while more {
            let member = scan::key(bytes, at)?;
            let value = member.value;
            at = match visit(member)? {
                Some(end) => end,
                None => scan::value(bytes, value, levels_left - 1)?,
            };
            (at, more) = scan::separator(bytes, at, b'}')?;
        }
        Ok(at)
    }
}

struct JsonParser<'a, G> {
    text: &'a str,
    arena: &'a Bump,
    guide: G,
    /// Whether the text is a string that a program has computed with, instead of a context. Its keys then count as
    /// computed.
    is_value: bool,
}

impl<'a, G> JsonParser<'a, G> {
    #[inline(always)]
    fn new(text: &'a str, arena: &'a Bump, guide: G) -> Self {
        Self {
            text,
            arena,
            guide,
            is_value: false,
        }
    }
}

/// As in `scan`, each method takes a position and returns the one after what it has read. It writes its value straight
/// into `out`, which saves a copy.
impl<'a, G: Guide> JsonParser<'a, G> {
    #[inline(always)]
    fn value(
        &self,
        at: usize,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        match scan::token(self.text.as_bytes(), at) {
            (start, b'{') if HAS_LOOSE_KEYS && projection.ignores_case && !projection.any_key => {
                self.members_in_any_case(start, projection, levels_left, out)
            }
            (start, b'{')
                if projection.keys.len() <= FEW_KEYS && projection.of_every_member().is_none() =>
            {
                self.few_members(start, projection, levels_left, out)
            }
            (start, b'{') => self.object(start, projection, levels_left, out),
            (start, first) => self.other(start, first, projection, levels_left, out),
        }
    }

    /// Reads any value but an object. An array whose elements are not wanted is left empty.
    #[inline(never)]
    fn other(
        &self,
        start: usize,
        first: u8,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        if first == b'"' {
            let (end, escaped) = scan::string(self.text.as_bytes(), start + 1)?;
            *out = Value::Str(self.string(start + 1..end - 1, escaped));
            return Ok(end);
        }
        if let (b'[', Some(projection)) = (first, projection.of_element()) {
            return self.array(start, projection, levels_left, out);
        }
        let end = scan::value(self.text.as_bytes(), start, levels_left)?;
        *out = match first {
            b't' | b'f' => Value::Bool(first == b't'),
            b'n' => Value::Null,
            b'[' => ListBuilder::new(0, self.arena).finish(),
            _ => number(&self.text[start..end]),
        };
        Ok(end)
    }

    #[inline(never)]
    fn array(
        &self,
        open: usize,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        let bytes = self.text.as_bytes();
        let mut items = ListBuilder::new(0, self.arena);
        let (mut at, mut more) = scan::open(bytes, open, b']', levels_left)?;
        while more {
            (at, more) = scan::separator(
                bytes,
                self.value(at, projection, levels_left - 1, items.next_entry())?,
                b']',
            )?;
        }
        *out = items.finish();
        Ok(at)
    }

    #[inline(never)]
    fn object(
        &self,
        open: usize,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        let (every, mut entries) = (projection.of_every_member(), MapBuilder::new(4, self.arena));
        let end = self.members(
            open,
            projection,
            every,
            levels_left,
            |key, projection, at| self.value(at, projection, levels_left - 1, entries.entry(key)),
        )?;
        *out = Value::Map(entries.finish().with_computed_keys(self.is_value));
        Ok(end)
    }

    /// Reads an object of which only a few keys are wanted, so that space for them can be reserved in advance.
    #[inline(never)]
    fn few_members(
        &self,
        open: usize,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        let (entries, mut count) = (
            self.arena
                .alloc_slice_fill_with(projection.keys.len(), |_| ("", Value::Null)),
            0,
        );
        let end = self.members(
            open,
            projection,
            None,
            levels_left,
            |key, projection, at| {
                let place = entries[..count]
                    .iter()
                    .position(|entry| same_text(entry.0, key))
                    .unwrap_or(count);
                (entries[place].0, count) = (key, count.max(place + 1));
                self.value(at, projection, levels_left - 1, &mut entries[place].1)
            },
        )?;
        *out = Value::Map(Map::of(&entries[..count], self.arena));
        Ok(end)
    }

    /// Calls `read` for the value of each wanted member, and skips the others.
    #[inline(always)]
    fn members(
        &self,
        open: usize,
        projection: &Projection,
        every: Option<&Projection>,
        levels_left: usize,
        mut read: impl FnMut(&'a str, &Projection, usize) -> Result<usize, ScanError>,
    ) -> Result<usize, ScanError> {
        self.guide.members(
            self.text.as_bytes(),
            open,
            every.is_none().then_some(projection),
            levels_left,
            #[inline(always)]
            |member| {
                if every.is_none() && !member.escaped && !projection.keys.may_have(member.key.len())
                {
                    return Ok(None);
                }
                let key = self.string(member.key, member.escaped);
                match every.or_else(|| projection.keys.get(key)) {
                    Some(projection) => read(key, projection, member.value).map(Some),
                    None => Ok(None),
                }
            },
        )
    }

    /// The text of the string that lies between quotes at `range`.
    #[inline(always)]
    fn string(&self, range: Range<usize>, escaped: bool) -> &'a str {
        let raw = &self.text[range];
        if escaped {
            unescaped(raw, self.arena)
        } else {
            raw
        }
    }
}

/// The text of a string whose escapes are known to be valid.
fn unescaped<'a>(raw: &'a str, arena: &'a Bump) -> &'a str {
    let mut end = plain_prefix(raw.as_bytes(), 0);
    if end == raw.len() {
        return raw;
    }
    let mut text = bumpalo::collections::String::with_capacity_in(raw.len(), arena);
    text.push_str(&raw[..end]);
    while let Ok((decoded, next)) = scan::escape(raw.as_bytes(), end) {
        end = plain_prefix(raw.as_bytes(), next);
        text.push(decoded);
        text.push_str(&raw[next..end]);
    }
    text.into_bump_str()
}

/// The value of a number that is known to be valid and finite.
#[inline(always)]
fn number(text: &str) -> Value<'static> {
    if let Ok(int) = text.parse() {
        return Value::Int(int);
    }
    let big = if text.len() > 18 {
        BigInt::parse(text)
    } else {
        None
    };
    big.map_or_else(
        || Value::Float(parse_float(text).unwrap_or_default()),
        Value::BigInt,
    )
}
