//! Numbers.

use super::arithmetic::{finite, int_overflow, on_sign};
use super::order;
use crate::error::Error;
use crate::eval::{Evaluated, Machine};
use crate::function::Function;
use crate::value::{Decimal, Value};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("abs", |_, &input| Ok(on_sign(input, i64::checked_abs, f64::abs)?))
        .typed(&["int -> int", "float -> float", "duration -> duration"])
        .described("Without its sign.")
        .shown_by("(-3) | abs", "3"),
    Function::unary("floor", |_, &input| Ok(to_int(input, f64::floor)?))
        .typed(&["number -> int"])
        .described("Rounded down.")
        .shown_by("2.7 | floor", "2"),
    Function::unary("ceil", |_, &input| Ok(to_int(input, f64::ceil)?))
        .typed(&["number -> int"])
        .described("Rounded up.")
        .shown_by("2.1 | ceil", "3"),
    Function::eager("round", (0, 1), |m, &input, args| match args {
        [digits] => m.scratch.write(|out| Ok(write_rounded(input, *digits, out)?)).and_then(|text| {
            Ok(finite(m.scan(text)?.parse().unwrap_or(f64::INFINITY))?)
        }),
        _ => Ok(to_int(input, f64::round)?),
    })
    .costs(4)
    .typed(&["number -> int", "number, digits: int -> float"])
    .described("The nearest int, or the nearest float with 0 to 15 `digits` after the point. Halves go away from zero, judged by the number as it is printed.")
    .shown_by("2.675 | round(2)", "2.68"),
    Function::binary("fixed", |m, &input, &digits| {
        let text = m.scratch.write(|out| Ok(write_rounded(input, digits, out)?))?;
        m.scan(text)?;
        Ok(text)
    })
    .costs(4)
    .typed(&["number, digits: int -> string"])
    .described("Rounded as by `round`, as text with exactly `digits` digits after the point.")
    .shown_by("3 | fixed(2)", "\"3.00\""),
    Function::eager("clamp", (2, 2), clamp)
        .typed(&["T: number, low: T, high: T -> T", "T: timestamp|string, low: T, high: T -> T", "T: duration, low: T, high: T -> T"])
        .described("`low` if the input is less, `high` if it is greater, and otherwise the input. `low` may not be above `high`.")
        .shown_by("12 | clamp(1, 10)", "10"),
];

/// A number as an int. `round` says how a float gets there.
pub(super) fn to_int(input: Value<'_>, round: fn(f64) -> f64) -> Result<Value<'static>, Error> {
    match input {
        Value::Int(int) => Ok(Value::Int(int)),
        Value::BigInt(_) => Err(int_overflow()),
        Value::Float(float) => (round(float) as i128).try_into().map(Value::Int).map_err(|_| int_overflow()),
        _ => Err(input.is_not("a number")),
    }
}

fn write_rounded(input: Value<'_>, digits: Value<'_>, out: &mut String) -> Result<(), Error> {
    let decimal = match input {
        Value::Int(int) => Decimal::parse(itoa::Buffer::new().format(int)),
        Value::BigInt(int) => Decimal::parse(itoa::Buffer::new().format(int.to_u64()?)),
        Value::Float(float) => Decimal::of(float),
        _ => return Err(input.is_not("a number")),
    };
    let digits @ 0..=15 = digits.int()? else { return Err(Error::argument("the number of digits must be 0 to 15")) };
    decimal.round(digits as usize).write_plain(digits as usize, out);
    Ok(())
}

fn clamp<'a>(m: &mut Machine<'a>, &input: &Value<'a>, bounds: &[Value<'a>]) -> Evaluated<'a> {
    let (low, high) = (bounds[0], bounds[1]);
    let (to_low, to_high) = (order::compare(m, input, low)?, order::compare(m, input, high)?);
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
