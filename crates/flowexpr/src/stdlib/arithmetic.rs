//! Arithmetic on ints, floats, durations and timestamps, which never wraps or rounds an int silently.

use super::zone;
use crate::error::Error;
use crate::ir::function::Arithmetic::{self, Add, Divide, Multiply, Remainder, Subtract};
use crate::runtime::numbers::{int_overflow, on_durations, on_numbers};
use crate::runtime::text::joined;
use crate::runtime::{Evaluated, Machine};
use crate::value::{self, Recipe, Value};

const NANOS_PER_MILLI: i128 = 1_000_000;

/// Applies an arithmetic operator to any two values.
#[inline(always)]
pub(crate) fn apply<'a>(
    m: &mut Machine<'a>,
    operation: Arithmetic,
    left: Value<'a>,
    right: Value<'a>,
) -> Evaluated<'a> {
    match on_numbers(operation, left, right) {
        Some(result) => Ok(result?),
        None => match (operation, left, right) {
            (Add, Value::Str(left), Value::Str(right)) => {
                m.meter.charge_bytes(left.len() + right.len())?;
                Ok(Value::Str(joined(&[left, right], "", m.arena())))
            }
            _ => on_others(m, operation, left.aside(), right.aside()),
        },
    }
}

/// Applies an operator to the rarer operands: lists, durations and timestamps.
#[inline(never)]
fn on_others<'a>(
    m: &mut Machine<'a>,
    operation: Arithmetic,
    left: Value<'a>,
    right: Value<'a>,
) -> Evaluated<'a> {
    use Value::{BigInt, Duration, Float, Int, List, Str, Timestamp};
    Ok(match (operation, left, right) {
        (Add, List(left), List(right)) => {
            m.make(left.len() + right.len(), Recipe::Joined(left, right))?
        }
        (Add | Subtract | Remainder, Duration(left), Duration(right)) => {
            on_durations(operation, left.0, right.0)?
        }
        (Divide, Duration(left), Duration(right)) => apply(m, Divide, Int(left.0), Int(right.0))?,
        (Multiply | Divide, Duration(duration), Int(factor))
        | (Multiply, Int(factor), Duration(duration)) => {
            on_durations(operation, duration.0, factor)?
        }
        (Multiply | Divide, Duration(_), BigInt(_)) | (Multiply, BigInt(_), Duration(_)) => {
            return Err(int_overflow().into());
        }
        (Multiply | Divide, Duration(duration), Float(factor))
        | (Multiply, Float(factor), Duration(duration)) => {
            let millis = apply(m, operation, Int(duration.0), Float(factor))?.as_f64();
            Duration(value::Duration::checked(
                millis.map(|millis| millis.round() as i128),
            )?)
        }
        (Add | Subtract, instant @ (Timestamp(_) | Str(_)), Duration(duration))
        | (Add, Duration(duration), instant @ (Timestamp(_) | Str(_))) => {
            let instant = instant.timestamp(m)?;
            let sign = if operation == Add { 1 } else { -1 };
            let unix_nanos = instant.unix_nanos() + sign * i128::from(duration.0) * NANOS_PER_MILLI;
            Timestamp(zone::view_like(instant, unix_nanos, &mut m.meter)?)
        }
        (Subtract, Timestamp(_) | Str(_), Timestamp(_) | Str(_)) => {
            Duration(value::Duration::checked(Some(
                left.timestamp(m)?.millis_since(right.timestamp(m)?).into(),
            ))?)
        }
        _ => return Err(mismatch(operation, left, right).into()),
    })
}

/// Makes the error for operands that the operator does not take.
#[cold]
fn mismatch(operation: Arithmetic, left: Value<'_>, right: Value<'_>) -> Error {
    let hint = match (operation, left, right) {
        (_, Value::Null, _) | (_, _, Value::Null) => {
            Some("say what stands for null with `| default(…)`")
        }
        (Add, Value::Str(_), _) | (Add, _, Value::Str(_)) => {
            Some("convert one side with `| string`, `| int` or `| float`")
        }
        _ => None,
    };
    let left = left.described();
    let right = right.described();
    Error::mistyped(match operation {
        Add => format!("cannot add {left} and {right}"),
        Subtract => format!("cannot subtract {right} from {left}"),
        Multiply => format!("cannot multiply {left} by {right}"),
        Divide | Remainder => format!("cannot divide {left} by {right}"),
    })
    .with_hints(hint.map(str::to_owned))
}

/// Applies an operation on the sign, such as negation or `abs`, to a number or a duration.
#[inline(always)]
pub(crate) fn on_sign(
    input: Value<'_>,
    on_int: fn(i64) -> Option<i64>,
    on_float: fn(f64) -> f64,
) -> Result<Value<'static>, Error> {
    match input {
        Value::Int(int) => on_int(int).map(Value::Int).ok_or_else(int_overflow),
        Value::BigInt(_) => Err(int_overflow()),
        Value::Float(float) => Ok(Value::Float(on_float(float))),
        Value::Duration(duration) => {
            value::Duration::checked(on_int(duration.0).map(i128::from)).map(Value::Duration)
        }
        _ => Err(input.is_not("a number or a duration")),
    }
}
