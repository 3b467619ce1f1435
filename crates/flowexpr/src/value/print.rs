//! The printer that turns values into JSON or text for every dialect. A [`PrintStyle`] says how a dialect spells them.

use std::cmp::Ordering;
use std::fmt::Write;
use std::ops::Range;

use super::json::plain_prefix;
use super::{Answer, Data, Decimal, HostList, HostMap, Map, Opaque, Operation, Value, whole};
use crate::base::limits::Limits;
use crate::error::Error;
use crate::value::meter::Meter;

/// How values are spelled.
pub(crate) struct PrintStyle {
    /// Appends a finite float.
    pub float: fn(f64, &mut String),
    /// Whether every number is a double, so that large integers are rounded.
    pub doubles: bool,
    /// Whether an integer beyond 64 bits is written as the nearest float, instead of being an error.
    pub rounds_huge_integers: bool,
    /// The order of keys, if it is not the map's own. The sort is stable.
    pub key_order: Option<fn(&str, &str) -> Ordering>,
    pub null: &'static str,
    /// What null becomes when it is embedded in text. `None` makes that an error.
    pub embedded_null: Option<&'static str>,
    /// Gives the word that is embedded in text for a list, a map or an opaque value, if the dialect has one.
    pub embedded_word: fn(Value<'_>) -> Option<&'static str>,
    /// The words for false and for true, in that order.
    pub bools: [&'static str; 2],
    pub comma: &'static str,
    pub colon: &'static str,
    /// Chooses the quotation mark for a string.
    pub quote: fn(&str) -> char,
    /// Writes part of a string that stands between the given marks.
    pub escape: fn(&str, char, &mut String),
    /// Whether `escape` looks up each character outside ASCII in Unicode's tables, which is slow.
    pub consults_unicode: bool,
    /// Whether a tuple and an opaque value are written as the host's language writes them.
    pub follows_host: bool,
}

/// Compact JSON, as ECMAScript writes it.
pub(crate) const JSON: PrintStyle = PrintStyle {
    float: write_ecmascript_float,
    doubles: false,
    rounds_huge_integers: false,
    key_order: None,
    null: "null",
    embedded_null: None,
    embedded_word: |_| None,
    bools: ["false", "true"],
    comma: ",",
    colon: ":",
    quote: |_| '"',
    escape: |text, _, out| escape_json(text, out),
    consults_unicode: false,
    follows_host: false,
};

/// Text grows in a buffer before it is kept, so a byte of it costs twice the usual.
const BYTES_PER_UNIT: usize = 8;

impl PrintStyle {
    /// Prints `value` with its strings quoted, within the default limit on results.
    pub fn print(&self, value: Value<'_>) -> Result<String, Error> {
        let mut text = String::new();
        Printer::new(&mut text, self, &mut Meter::unmetered(&Limits::DEFAULT)).value(value)?;
        Ok(text)
    }
}

impl Data {
    /// The text of a string, and the JSON of anything else.
    #[doc(hidden)]
    pub fn to_unquoted(&self) -> String {
        self.as_str()
            .map_or_else(|| self.to_string(), str::to_owned)
    }
}

/// Appends values to a string, and charges fuel as it goes.
pub(crate) struct Printer<'p, 'm> {
    out: &'p mut String,
    style: &'p PrintStyle,
    meter: &'p mut Meter<'m>,
    /// The length that `out` had at first. Only what follows counts against the limit on results.
    start: usize,
}

impl<'p, 'm> Printer<'p, 'm> {
    /// So few bytes cost nothing.
    pub const FREE_BYTES: usize = BYTES_PER_UNIT - 1;
    /// The ints that are no longer than that. Every dialect writes them alike.
    pub const FREE_INTS: Range<i64> = -999_999..10_000_000;

    #[inline]
    pub fn new(out: &'p mut String, style: &'p PrintStyle, meter: &'p mut Meter<'m>) -> Self {
        Self {
            start: out.len(),
            out,
            style,
            meter,
        }
    }

    /// What `bytes` of text cost.
    #[inline]
    pub fn price(bytes: usize) -> u64 {
        (bytes / BYTES_PER_UNIT) as u64
    }

    /// Writes a value as an interpolation shows it, which leaves a string without quotes.
    #[inline(always)]
    pub fn embedded(&mut self, value: Value<'_>) -> Result<(), Error> {
        match value {
            Value::Str(text) => {
                self.meter.charge(Self::price(text.len()))?;
                self.out.push_str(text);
            }
            Value::Int(int) if Self::FREE_INTS.contains(&int) => {
                self.out.push_str(itoa::Buffer::new().format(int))
            }
            Value::Float(float) => return self.float(float),
            _ => return self.embedded_other(value.aside()),
        }
        Ok(())
    }

    /// Writes the rarer values that [`embedded`](Self::embedded) does not handle inline.
    fn embedded_other(&mut self, value: Value<'_>) -> Result<(), Error> {
        match value {
            Value::Absent => {}
            Value::Null => self.out.push_str(self.style.embedded_null.ok_or_else(|| {
                Error::mistyped("null has no text")
                    .with_help("say what stands for it: `| default(\"\")`")
            })?),
            Value::Int(_) | Value::BigInt(_) => return self.integer(value),
            Value::Timestamp(_) | Value::Duration(_) => return self.time(value),
            Value::Opaque(object) if self.style.follows_host => {
                return self.object(0, object, Operation::Text);
            }
            _ => match (self.style.embedded_word)(value) {
                Some(word) => self.out.push_str(word),
                None => return self.value(value),
            },
        }
        Ok(())
    }

    /// Writes the text that the host gives for one of its objects.
    #[cold]
    fn object(
        &mut self,
        depth: usize,
        object: &dyn Opaque,
        operation: Operation<'_>,
    ) -> Result<(), Error> {
        match object.operate(operation) {
            Answer::Text(text) => self.embedded(Value::Str(&text)),
            Answer::CountsAs(plain) if matches!(operation, Operation::Text) => self.embedded(plain),
            Answer::CountsAs(plain) => self.value_at(depth, plain),
            other => Err(other.error("write the text of", object)),
        }
    }

    /// Writes a value in full, with its strings quoted.
    pub fn value(&mut self, value: Value<'_>) -> Result<(), Error> {
        self.value_at(0, value).and_then(|()| self.pay(0))
    }

    fn value_at(&mut self, depth: usize, value: Value<'_>) -> Result<(), Error> {
        self.pay(1)?;
        let copy = match value {
            Value::List(list) => list.host().and_then(HostList::copied),
            Value::Map(map) => map.host().and_then(HostMap::copied),
            _ => None,
        };
        let value = copy.unwrap_or(value);
        match value {
            Value::Opaque(object) if self.style.follows_host => {
                self.object(depth, object, Operation::Repr)?
            }
            Value::Opaque(_) => value.usable().map(drop)?,
            Value::Absent | Value::Null => self.out.push_str(self.style.null),
            Value::Bool(bool) => self.out.push_str(self.style.bools[usize::from(bool)]),
            Value::Int(_) | Value::BigInt(_) => self.integer(value)?,
            Value::Float(float) => self.float(float)?,
            Value::Str(text) => self.quoted(text)?,
            Value::Timestamp(_) | Value::Duration(_) => {
                let quote = (self.style.quote)("");
                self.out.push(quote);
                self.time(value)?;
                self.out.push(quote);
            }
            Value::List(list) => {
                self.meter.limits.enter(depth)?;
                let is_tuple = self.style.follows_host && list.is_tuple();
                self.out.push(if is_tuple { '(' } else { '[' });
                for (position, item) in list.iter().enumerate() {
                    self.separate(position);
                    self.value_at(depth + 1, item)?;
                }
                if is_tuple && list.len() == 1 {
                    self.out.push(',');
                }
                self.out.push(if is_tuple { ')' } else { ']' });
            }
            Value::Map(map) => self.map(depth, map)?,
        }
        Ok(())
    }

    #[inline]
    fn float(&mut self, float: f64) -> Result<(), Error> {
        let before = self.out.len();
        (self.style.float)(float, self.out);
        self.meter.charge(Self::price(self.out.len() - before))
    }

    fn integer(&mut self, value: Value<'_>) -> Result<(), Error> {
        let before = self.out.len();
        match value {
            Value::Int(int) if !self.style.doubles => {
                self.out.push_str(itoa::Buffer::new().format(int))
            }
            Value::BigInt(int) if self.style.rounds_huge_integers && int.to_u64().is_err() => {
                (self.style.float)(int.to_f64(), self.out);
            }
            Value::BigInt(int) if !self.style.doubles => {
                self.out.push_str(itoa::Buffer::new().format(int.to_u64()?))
            }
            _ => (self.style.float)(value.as_f64().unwrap_or_default(), self.out),
        }
        self.meter.charge(Self::price(self.out.len() - before))
    }

    fn map(&mut self, depth: usize, map: Map<'_>) -> Result<(), Error> {
        self.meter.limits.enter(depth)?;
        self.out.push('{');
        let start = self.out.len();
        match self.style.key_order {
            None => self.entries(depth, map.iter())?,
            Some(order) => {
                self.meter.charge_stored(map.len())?;
                self.meter.charge_lookups(map.len(), map.len())?;
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by(|left, right| order(left.0, right.0));
                self.entries(depth, entries.into_iter())?;
            }
        }
        if self.out.len() == start {
            map.check_written_empty()?;
        }
        self.out.push('}');
        Ok(())
    }

    fn entries<'v>(
        &mut self,
        depth: usize,
        entries: impl Iterator<Item = (&'v str, Value<'v>)>,
    ) -> Result<(), Error> {
        for (position, (key, item)) in entries.enumerate() {
            self.separate(position);
            self.quoted(key)?;
            self.out.push_str(self.style.colon);
            self.value_at(depth + 1, item)?;
        }
        Ok(())
    }

    /// Writes a comma before every element but the first.
    fn separate(&mut self, position: usize) {
        if position > 0 {
            self.out.push_str(self.style.comma);
        }
    }

    fn time(&mut self, value: Value<'_>) -> Result<(), Error> {
        // Writing to a string cannot fail.
        let _ = match value {
            Value::Timestamp(instant) => write!(self.out, "{instant}"),
            Value::Duration(duration) => write!(self.out, "{duration}"),
            _ => Ok(()),
        };
        self.pay(4)
    }

    fn quoted(&mut self, mut text: &str) -> Result<(), Error> {
        let quote = (self.style.quote)(text);
        self.out.push(quote);
        // Escapes can swell a string sixfold, so a long one is paid for piece by piece.
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(1 << 16));
            if self.style.consults_unicode {
                self.pay(piece.bytes().filter(|byte| !byte.is_ascii()).count() as u64)?;
            }
            let before = self.out.len();
            (self.style.escape)(piece, quote, self.out);
            self.pay(Self::price(self.out.len() - before))?;
            text = rest;
        }
        self.out.push(quote);
        Ok(())
    }

    /// Checks the limit on the size of a result, and then charges `cost`.
    #[inline]
    fn pay(&mut self, cost: u64) -> Result<(), Error> {
        let max = self.meter.limits.result_bytes;
        if self.out.len() - self.start > max {
            return Err(super::export::too_large(max));
        }
        self.meter.charge(cost)
    }
}

/// The range of absolute values in which the `zmij` crate writes a fraction as ECMAScript does.
pub(super) const PLAIN_IN_ZMIJ: Range<f64> = 1e-4..1e15;

/// Writes a float as JavaScript's `String(number)` does.
fn write_ecmascript_float(float: f64, out: &mut String) {
    if let Some(int) = whole(float) {
        return out.push_str(itoa::Buffer::new().format(int));
    }
    if write_short_fraction(float, out) {
        return;
    }
    if PLAIN_IN_ZMIJ.contains(&float.abs()) {
        return out.push_str(zmij::Buffer::new().format_finite(float));
    }
    let decimal = Decimal::of(float);
    if (-6..21).contains(&decimal.exponent()) {
        decimal.write_plain(0, out)
    } else {
        decimal.write_scientific(1, out)
    }
}

/// Writes a float so that it does not look like an int: `2.0`, `1e-05`. From 10^`PLAIN_DIGITS` on it has an exponent.
pub(crate) fn write_pointed_float<const PLAIN_DIGITS: i32>(float: f64, out: &mut String) {
    if whole(float).is_none() && write_short_fraction(float, out) {
        return;
    }
    let decimal = Decimal::of(float);
    if (-4..PLAIN_DIGITS).contains(&decimal.exponent()) {
        decimal.write_plain(1, out)
    } else {
        decimal.write_scientific(2, out)
    }
}

/// Formats a digest as `sha256:` and its bytes in hexadecimal.
pub(crate) fn labelled_digest(digest: &[u8]) -> String {
    let mut text = "sha256:".to_owned();
    push_hex(digest, &mut text);
    text
}

/// Writes a fraction of at most four decimals, as scores and prices are, and returns whether `float` is one.
///
/// This is faster than the general algorithm. No two decimals of up to 15 digits are the same float, so a decimal that
/// reads back as `float` is its shortest form.
#[inline]
pub(crate) fn write_short_fraction(float: f64, out: &mut String) -> bool {
    let scaled = (float.abs() * 1e4 + 0.5) as i64;
    if scaled >= 10_i64.pow(15) || scaled as f64 / 1e4 != float.abs() {
        return false;
    }
    let (units, mut fraction) = (scaled as u64 / 10_000, scaled as u64 % 10_000);
    if float < 0.0 {
        out.push('-');
    }
    let digit = |digit: u64| char::from(b'0' + (digit as u8 & 15));
    if units < 10 {
        out.push(digit(units))
    } else {
        out.push_str(itoa::Buffer::new().format(units))
    }
    out.push('.');
    while fraction > 0 {
        out.push(digit(fraction / 1_000));
        fraction = fraction % 1_000 * 10;
    }
    true
}

pub(crate) fn escape_json(mut text: &str, out: &mut String) {
    loop {
        let (plain, rest) = text.split_at(plain_prefix(text.as_bytes(), 0));
        out.push_str(plain);
        let Some(&special) = rest.as_bytes().first() else {
            return;
        };
        match special {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            control => {
                out.push_str("\\u00");
                push_hex(&[control], out);
            }
        }
        text = &rest[1..];
    }
}

/// Appends two lower-case digits for each byte.
pub(crate) fn push_hex(bytes: &[u8], out: &mut String) {
    out.extend(
        bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 15])
            .map(|digit| b"0123456789abcdef"[digit as usize] as char),
    );
}
