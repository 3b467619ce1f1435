//! Filters that round and bound numbers, and powers, roots and logarithms.

use super::arithmetic::on_sign;
use super::order;
use crate::base::float::parse_float;
use crate::error::Error;
use crate::ir::function::{Function, Intrinsic, TextEffect};
use crate::ir::portable::Portable;
use crate::runtime::numbers::{division_by_zero, finite, int_overflow};
use crate::runtime::{Evaluated, Machine};
use crate::value::{Decimal, Value};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("abs", &|_, &input| Ok(on_sign(input, i64::checked_abs, f64::abs)?))
        .ported_as(Portable::Abs)
        .typed(&["int -> int", "float -> float", "duration -> duration"])
        .described("Without its sign.")
        .shown_by("(-3) | abs", "3"),
    Function::unary("floor", &|_, &input| Ok(to_int(input, |fraction| -i64::from(fraction < 0.0))?))
        .ported_as(Portable::Floor)
        .typed(&["number -> int"])
        .described("Rounded down.")
        .shown_by("2.7 | floor", "2"),
    Function::unary("ceil", &|_, &input| Ok(to_int(input, |fraction| i64::from(fraction > 0.0))?))
        .ported_as(Portable::Ceil)
        .typed(&["number -> int"])
        .described("Rounded up.")
        .shown_by("2.1 | ceil", "3"),
    Function::eager("round", (0, 1), &|m, &input, args| match args {
        [digits] => match in_units(input, *digits) {
            Some((units, scale)) => Ok(Value::Float(units as f64 / scale as f64)),
            None => {
                let input = input.aside();
                let text = m.scratch.write(|out| Ok(write_rounded(input, *digits, out)?))?;
                Ok(finite(parse_float(m.scan(text)?).unwrap_or(f64::INFINITY))?)
            }
        },
        _ => Ok(to_int(input, |fraction| i64::from(fraction >= 0.5) - i64::from(fraction <= -0.5))?),
    })
    .costs(4)
    .ported_as(Portable::Round)
    .typed(&["number -> int", "number, digits: int -> float"])
    .described("The nearest int, or the nearest float with 0 to 15 `digits` after the point. Halves go away from zero, judged by the number as it is printed.")
    .noted("an int without digits")
    .shown_by("2.675 | round(2)", "2.68"),
    Function::binary("fixed", &|m, &input, &digits| {
        let text = m.scratch.write(|out| Ok(write_rounded(input, digits, out)?))?;
        m.scan(text)?;
        Ok(text)
    })
    .costs(4)
    .with_text_effect(TextEffect::Word)
    .ported_as(Portable::Fixed)
    .typed(&["number, digits: int -> string"])
    .described("Rounded as by `round`, as text with exactly `digits` digits after the point.")
    .noted(r#"text: `3 | fixed(2)` is "3.00""#)
    .shown_by("3 | fixed(2)", "\"3.00\""),
    Function::eager("clamp", (2, 2), &clamp)
        .ported_as(Portable::Clamp)
        .typed(&["T: number, low: T, high: T -> T", "T: timestamp|string, low: T, high: T -> T", "T: duration, low: T, high: T -> T"])
        .described("`low` if the input is less, `high` if it is greater, and otherwise the input. `low` may not be above `high`.")
        .shown_by("12 | clamp(1, 10)", "10"),
    Function::binary("pow", &|_, &base, &exponent| Ok(power(base, exponent)?))
        .costs(12)
        .acts_as(Intrinsic::Power)
        .typed(&["int, n: int -> number", "number, n: number -> float"])
        .described("To the power of `n`. An int to an int that is not negative gives an exact int, and anything else a float.")
        .shown_by("2 | pow(10)", "1024"),
    Function::unary("sqrt", &|_, &input| match real(input)? {
        ..0.0 => Err(Error::argument("a negative number has no square root").into()),
        float => Ok(Value::Float(float.sqrt())),
    })
    .costs(2)
    .typed(&["number -> float"])
    .described("The square root. The input may not be negative.")
    .shown_by("6.25 | sqrt", "2.5"),
    Function::unary("log", &|_, &input| match real(input)? {
        ..=0.0 => Err(Error::argument("only a number above zero has a logarithm").into()),
        float => Ok(Value::Float(libm::log(float))),
    })
    .costs(4)
    .typed(&["number -> float"])
    .described("The natural logarithm. The input must be above zero.")
    .noted("natural")
    .shown_by("10 | log | round(3)", "2.303"),
];

/// Takes a number as an operand of float arithmetic, which refuses an int beyond 64 signed bits.
fn real(number: Value<'_>) -> Result<f64, Error> {
    match number {
        Value::BigInt(_) => Err(int_overflow()),
        _ => number.as_f64().ok_or_else(|| number.is_not("a number")),
    }
}

/// Raises `base` to `exponent`. Floats go through `libm`, because the systems' own libraries differ in the last bit.
fn power(base: Value<'_>, exponent: Value<'_>) -> Result<Value<'static>, Error> {
    if let (Value::Int(base), Value::Int(exponent @ 0..)) = (base, exponent) {
        // From 64 on only -1, 0 and 1 have a power that fits, and it depends only on whether the exponent is odd.
        let exponent = exponent.min(64 + exponent % 2) as u32;
        return base
            .checked_pow(exponent)
            .map(Value::Int)
            .ok_or_else(int_overflow);
    }
    exponent
        .as_f64()
        .ok_or_else(|| exponent.is_not("a number"))?;
    match (real(base)?, real(exponent)?) {
        (0.0, ..0.0) => Err(division_by_zero()),
        (..0.0, exponent) if exponent.fract() != 0.0 => Err(Error::argument(
            "a negative number has no power with a fraction",
        )),
        (base, exponent) => finite(libm::pow(base, exponent)),
    }
}

/// Converts a number to an int. A float is cut towards zero, and `carry` says what the fraction that was cut off adds.
#[inline(always)]
pub(super) fn to_int(
    input: Value<'_>,
    carry: impl Fn(f64) -> i64,
) -> Result<Value<'static>, Error> {
    match input {
        Value::Int(int) => Ok(Value::Int(int)),
        Value::Float(float) if (i64::MIN as f64..i64::MAX as f64).contains(&float) => Ok(
            Value::Int(float as i64 + carry(float - float as i64 as f64)),
        ),
        Value::Float(_) | Value::BigInt(_) => Err(int_overflow()),
        _ => Err(input.is_not("a number")),
    }
}

/// Rounds a float to `digits` the quick way, and returns it as a fraction: 2.68 is `(268, 100)`. It returns `None` if
/// the float is large or near a half, where only its printed digits can tell.
#[inline(always)]
fn in_units(input: Value<'_>, digits: Value<'_>) -> Option<(i64, i64)> {
    let (Value::Float(float), Value::Int(digits @ 0..=9)) = (input, digits) else {
        return None;
    };
    let scale = 10_i64.pow(digits as u32);
    let scaled = float.abs() * scale as f64 + 0.5;
    let units = scaled as i64;
    let is_clear = scaled < 1e12 && (0.001..0.999).contains(&(scaled - units as f64));
    is_clear.then_some((if float < 0.0 { -units } else { units }, scale))
}

/// Writes a number with exactly `digits` digits after the point.
fn write_rounded(input: Value<'_>, digits: Value<'_>, out: &mut String) -> Result<(), Error> {
    if let Some((units, scale)) = in_units(input, digits) {
        let (units, scale, sign) = (
            units.unsigned_abs(),
            scale as u64,
            if units < 0 { "-" } else { "" },
        );
        // The scale's leading one keeps the fraction's zeros, and is then dropped.
        let mut whole = itoa::Buffer::new();
        let mut fraction = itoa::Buffer::new();
        let point = if scale > 1 { "." } else { "" };
        out.extend([
            sign,
            whole.format(units / scale),
            point,
            &fraction.format(scale + units % scale)[1..],
        ]);
        return Ok(());
    }
    let decimal = Decimal::of_number(input)?;
    let digits @ 0..=15 = digits.int()? else {
        return Err(Error::argument("the number of digits must be 0 to 15"));
    };
    decimal
        .round(digits as usize)
        .write_plain(digits as usize, out);
    Ok(())
}

#[inline(always)]
fn clamp<'a>(m: &mut Machine<'a>, &input: &Value<'a>, bounds: &[Value<'a>]) -> Evaluated<'a> {
    let low = bounds[0];
    let high = bounds[1];
    let to_low = order::compare(m, input, low)?;
    let to_high = order::compare(m, input, high)?;
    if order::compare(m, low, high)?.is_gt() {
        return Err(Error::argument("the lower bound is above the upper one").into());
    }
    Ok(if to_low.is_lt() {
        low
    } else if to_high.is_gt() {
        high
    } else {
        input
    })
}
