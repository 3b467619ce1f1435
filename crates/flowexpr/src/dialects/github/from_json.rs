//! Reads the JSON of `fromJSON`, which takes much that strict JSON does not: single quotes, bare keys, trailing commas,
//! comments, and any text after the value.

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use super::coerce::number_value;
use crate::error::Error;
use crate::value::case::fold;
use crate::value::meter::Meter;
use crate::value::{ListBuilder, Map, MapBuilder, Value, reading_price};

const MOST_LEVELS: usize = 64;

pub(super) fn read<'a>(
    text: &'a str,
    arena: &'a Bump,
    meter: &mut Meter<'_>,
) -> Result<Value<'a>, Error> {
    meter.charge_items(text.len() / 4)?;
    let rest = text.trim_start();
    if rest.is_empty() {
        return Err(Error::argument("`fromJSON` needs JSON, but its argument is empty")
            .with_help("an output that was not set is empty: give a default, as in `fromJSON(x || 'null')`"));
    }
    Reader { rest, arena, meter }.value(0)
}

struct Reader<'r, 'a, 'm> {
    rest: &'a str,
    arena: &'a Bump,
    meter: &'r mut Meter<'m>,
}

/// Makes the error for malformed text. It quotes none of the text, which may be a secret.
#[cold]
fn malformed(cause: &str) -> Error {
    Error::argument(format!("the argument of `fromJSON` is not JSON: {cause}"))
}

impl<'a> Reader<'_, 'a, '_> {
    /// Reads a value that has `depth` containers around it.
    fn value(&mut self, depth: usize) -> Result<Value<'a>, Error> {
        self.meter.charge_stored(2)?;
        match self.rest.as_bytes().first() {
            Some(b'[' | b'{') if depth == MOST_LEVELS => {
                Err(malformed("it is more than 64 levels deep"))
            }
            Some(b'[') => self.array(depth),
            Some(b'{') => self.object(depth),
            Some(b'"' | b'\'') => self.string().map(Value::Str),
            _ => self.bare_value(depth),
        }
    }

    fn array(&mut self, depth: usize) -> Result<Value<'a>, Error> {
        let mut elements = ListBuilder::new(0, self.arena);
        self.members(']', |reader| {
            elements.push(reader.value(depth + 1)?);
            Ok(())
        })?;
        Ok(elements.finish())
    }

    fn object(&mut self, depth: usize) -> Result<Value<'a>, Error> {
        let (mut entries, mut folded) =
            (ArenaVec::new_in(self.arena), MapBuilder::new(0, self.arena));
        self.members('}', |reader| {
            let key = reader.key()?;
            reader.skip_blanks()?;
            if !reader.eat(':') {
                return Err(malformed("a key has no `:` after it"));
            }
            reader.skip_blanks()?;
            let value = reader.value(depth + 1)?;
            reader
                .meter
                .charge_items(12 + if key.is_ascii() { 0 } else { key.len() })?;
            reader.meter.charge_lookups(2, entries.len())?;
            let position = folded.place(reader.arena.alloc_str(&fold(key)));
            match entries.get_mut(position) {
                Some((_, earlier)) => *earlier = value,
                None => entries.push((key, value)),
            }
            Ok(())
        })?;
        Ok(Value::Map(
            Map::of(entries.into_bump_slice(), self.arena).with_computed_keys(true),
        ))
    }

    /// Steps over a container from its opening bracket, and calls `member` at the start of each member.
    fn members(
        &mut self,
        close: char,
        mut member: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.rest = &self.rest[1..];
        let mut is_due = true;
        loop {
            self.skip_blanks()?;
            if self.eat(close) {
                return Ok(());
            } else if self.rest.is_empty() {
                return Err(malformed("a bracket is not closed"));
            } else if is_due {
                member(self)?;
            } else if !self.eat(',') {
                return Err(malformed("a comma is missing"));
            }
            is_due = !is_due;
        }
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    /// Steps over white space and comments.
    fn skip_blanks(&mut self) -> Result<(), Error> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with("//") {
                self.take_until(|next| matches!(next, '\n' | '\r'));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let length = comment
                    .as_bytes()
                    .array_windows()
                    .position(|pair| pair == b"*/");
                self.rest =
                    &comment[length.ok_or_else(|| malformed("a comment is not closed"))? + 2..];
            } else {
                return Ok(());
            }
        }
    }

    fn key(&mut self) -> Result<&'a str, Error> {
        if self.rest.starts_with(['"', '\'']) {
            return self.string();
        }
        match self.take_until(|next| !next.is_alphanumeric() && !matches!(next, '_' | '$')) {
            "" => Err(malformed("a key is missing")),
            bare => Ok(bare),
        }
    }

    /// Reads a number or one of JSON's three words.
    fn bare_value(&mut self, depth: usize) -> Result<Value<'a>, Error> {
        let ends = |next: char| {
            next.is_whitespace() || matches!(next, ',' | ']' | '}') || next == '/' && depth > 0
        };
        Ok(match self.take_until(ends) {
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "" => return Err(malformed("a value is missing")),
            word => {
                self.meter.charge(reading_price(word))?;
                let number = word.parse().ok().filter(|_| is_json_number(word));
                number_value(number.ok_or_else(|| {
                    malformed("it has a word that is neither in quotes nor a number")
                })?)
            }
        })
    }

    fn string(&mut self) -> Result<&'a str, Error> {
        let (quote, mut unescaped) = (self.take(1).as_bytes()[0], ArenaString::new_in(self.arena));
        loop {
            let length = memchr::memchr2(quote, b'\\', self.rest.as_bytes());
            let plain = self.take(length.ok_or_else(|| malformed("a string is not closed"))?);
            let is_end = self.take(1) != "\\";
            if is_end && unescaped.is_empty() {
                return Ok(plain);
            }
            unescaped.push_str(plain);
            if is_end {
                return Ok(unescaped.into_bump_str());
            }
            self.meter.charge(1)?;
            unescaped.push(
                self.escape()
                    .ok_or_else(|| malformed("a string has an unknown escape"))?,
            );
        }
    }

    /// Reads what follows a backslash. Half of a surrogate pair becomes the replacement character.
    fn escape(&mut self) -> Option<char> {
        let letter = self.rest.bytes().next().filter(u8::is_ascii)?;
        self.take(1);
        Some(match letter {
            b'"' | b'\'' | b'\\' | b'/' => letter.into(),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let first = code_unit(self.rest)?;
                self.take(4);
                let second = self.rest.strip_prefix("\\u").and_then(code_unit);
                let decoded = char::decode_utf16([first].into_iter().chain(second)).next()?;
                let decoded = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
                self.take(6 * (decoded.len_utf16() - 1));
                decoded
            }
            _ => return None,
        })
    }
}

/// Reads the four hex digits that `text` starts with.
fn code_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.get(..4).filter(|digits| !digits.starts_with('+'))?, 16).ok()
}

/// Returns whether a word that Rust reads as a float is a number in JSON too.
fn is_json_number(word: &str) -> bool {
    let starts_well = match word.strip_prefix('-').unwrap_or(word).as_bytes() {
        [b'0', next, ..] => !next.is_ascii_digit(),
        digits => digits.first().is_some_and(u8::is_ascii_digit),
    };
    let is_digit = |next: char| next.is_ascii_digit();
    starts_well
        && word
            .split_once('.')
            .is_none_or(|(_, fraction)| fraction.starts_with(is_digit))
}
