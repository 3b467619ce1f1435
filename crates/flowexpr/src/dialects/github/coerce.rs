//! Turns any value into a truth, a number or a text, as each operator and function does with its operands.

use std::sync::Arc;

use crate::error::Error;
use crate::runtime::Machine;
use crate::value::meter::Meter;
use crate::value::print::{JSON, PrintStyle, write_short_fraction};
use crate::value::truth::as_in_javascript;
use crate::value::{Data, Decimal, Opaque, Value, reading_price, whole};

/// This style embeds a value in text.
pub(super) static TEXT: PrintStyle = PrintStyle {
    float: write_number,
    doubles: true,
    embedded_null: Some(""),
    embedded_word: word_for,
    ..JSON
};

/// What each of many values costs to write, beside its bytes. A number that lies on a tie takes long arithmetic to round.
pub(super) const NUMBER_PRICE: u64 = 6;

/// NaN or an infinity. A [`Value::Float`] is always finite, so these are opaque to the rest of the engine.
struct NotFinite(f64);

impl Opaque for NotFinite {
    fn describe(&self) -> String {
        word_for(Value::Opaque(self)).unwrap_or_default().to_owned()
    }

    fn not_finite(&self) -> Option<f64> {
        Some(self.0)
    }
}

/// Returns the value of a number, which is an int if it can be.
pub(super) fn number_value(number: f64) -> Value<'static> {
    match number {
        f64::INFINITY => Value::Opaque(&NotFinite(f64::INFINITY)),
        f64::NEG_INFINITY => Value::Opaque(&NotFinite(f64::NEG_INFINITY)),
        _ if number.is_nan() => Value::Opaque(&NotFinite(f64::NAN)),
        _ => whole(number).map_or(Value::Float(number), Value::Int),
    }
}

/// Returns the constant for a literal number.
pub(super) fn number_data(number: f64) -> Data {
    match number_value(number) {
        Value::Int(int) => Data::Int(int),
        Value::Float(float) => Data::Float(float),
        _ => Data::Opaque(Arc::new(NotFinite(number))),
    }
}

fn not_finite(value: Value<'_>) -> Option<f64> {
    if let Value::Opaque(opaque) = value {
        opaque.not_finite()
    } else {
        None
    }
}

/// Returns whether `value` is an array or an object. An object of the host's could be either, and so is an error.
#[inline]
pub(super) fn is_container(value: Value<'_>) -> Result<bool, Error> {
    match value {
        Value::List(_) | Value::Map(_) => Ok(true),
        Value::Opaque(opaque) if opaque.not_finite().is_none() => value.usable().map(|_| false),
        _ => Ok(false),
    }
}

/// Counts null, zero, NaN and the empty string as false.
pub(super) fn truth(value: Value<'_>, asker: &'static str, position: usize) -> Result<bool, Error> {
    match not_finite(value) {
        Some(number) => Ok(!number.is_nan()),
        None => as_in_javascript(value, asker, position),
    }
}

/// Returns the number that `value` counts as, which is NaN for a container and for most strings.
pub(super) fn number(value: Value<'_>, meter: &mut Meter<'_>) -> Result<f64, Error> {
    Ok(match value {
        Value::Absent | Value::Null => 0.0,
        Value::Bool(bool) => u8::from(bool).into(),
        // Most strings are words, which need not be read.
        Value::Str(text)
            if text.starts_with(|first: char| {
                first.is_ascii_alphabetic() && !matches!(first, 'i' | 'I')
            }) =>
        {
            f64::NAN
        }
        Value::Str(text) => {
            meter.charge(text.len() as u64 / 16)?;
            let text = text.trim();
            if !text.starts_with(['i', 'I']) {
                meter.charge(reading_price(text))?;
            }
            parse_number(text)
        }
        _ => match not_finite(value) {
            Some(number) => number,
            None => value.usable()?.as_f64().unwrap_or(f64::NAN),
        },
    })
}

/// Reads text that has no white space around it as a number.
pub(super) fn parse_number(text: &str) -> f64 {
    // Hex and octal digits are the bits of a signed 32-bit integer.
    let bits = |digits: &str, radix| {
        let unsigned = u32::from_str_radix(digits, radix)
            .ok()
            .filter(|_| !digits.starts_with('+'));
        unsigned.map(|bits| f64::from(bits.cast_signed()))
    };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match text.as_bytes() {
        [] => Some(0.0),
        [b'0', b'x', ..] => bits(&text[2..], 16),
        [b'0', b'o', ..] => bits(&text[2..], 8),
        // Rust would read `inf` too.
        _ if unsigned.eq_ignore_ascii_case("inf") => None,
        _ => text.parse().ok(),
    }
    .unwrap_or(f64::NAN)
}

/// Returns the text of `value`.
#[inline]
pub(super) fn text<'a>(m: &mut Machine<'a>, value: Value<'a>) -> Result<&'a str, Error> {
    match ready_text(value) {
        Some(text) => Ok(text),
        None => m.scratch.text(|out| m.printer(out, &TEXT).embedded(value)),
    }
}

/// Returns the text of `value` if that need not be written.
#[inline]
pub(super) fn ready_text(value: Value<'_>) -> Option<&str> {
    match value {
        Value::Str(text) => Some(text),
        Value::Null => Some(""),
        _ => None,
    }
}

/// Returns the text of a scalar, or `None` for a container.
#[inline]
pub(super) fn scalar_text<'a>(
    m: &mut Machine<'a>,
    value: Value<'a>,
) -> Result<Option<&'a str>, Error> {
    if is_container(value)? {
        Ok(None)
    } else {
        text(m, value).map(Some)
    }
}

fn word_for(value: Value<'_>) -> Option<&'static str> {
    Some(match value {
        Value::List(_) => "Array",
        Value::Map(_) => "Object",
        _ => match not_finite(value)? {
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            _ => "NaN",
        },
    })
}

/// Writes a finite number as .NET's format `G15` does.
fn write_number(number: f64, out: &mut String) {
    if let Some(int) = whole(number).filter(|int| int.abs() < 10_i64.pow(15)) {
        return out.push_str(itoa::Buffer::new().format(int));
    }
    if write_short_fraction(number, out) {
        return;
    }
    let decimal = Decimal::of_fifteen_digits(number);
    if (-4..15).contains(&decimal.exponent()) {
        return decimal.write_plain(0, out);
    }
    let start = out.len();
    decimal.write_scientific(2, out);
    out[start..].make_ascii_uppercase();
}
