//! Arithmetic on ints, floats, durations and timestamps, which never wraps or rounds an int silently.

use super::strings::joined;
use super::zone;
use crate::error::{Error, ErrorKind};
use crate::ir::function::Arithmetic::{self, Add, Divide, Multiply, Remainder, Subtract};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{Duration, Value};

const NANOS_PER_MILLI: i128 = 1_000_000;

#[cold]
pub(crate) fn int_overflow() -> Error {
    Error::overflow("the result does not fit in an int")
}

#[cold]
pub(crate) fn division_by_zero() -> Error {
    Error::new(ErrorKind::DivZero, "division by zero")
}

#[inline(always)]
pub(crate) fn finite(float: f64) -> Result<Value<'static>, Error> {
    if float.is_finite() {
        Ok(Value::Float(float))
    } else {
        Err(Error::overflow("the result is too large for a float"))
    }
}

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

#[inline(always)]
fn on_numbers(operation: Arithmetic, left: Value<'_>, right: Value<'_>) -> Option<Result<Value<'static>, Error>> {
    let (left, right) = match (left, right) {
        (Value::Int(left), Value::Int(right)) if operation != Divide => {
            return Some(on_ints(operation, left, right).map(Value::Int));
        }
        (Value::Int(left), Value::Int(right)) => (left as f64, right as f64),
        (Value::Int(left), Value::Float(right)) => (left as f64, right),
        (Value::Float(left), Value::Int(right)) => (left, right as f64),
        (Value::Float(left), Value::Float(right)) => (left, right),
        _ => return left.as_f64().and(right.as_f64()).map(|_| Err(int_overflow())),
    };
    let is_by_zero = right == 0.0 && matches!(operation, Divide | Remainder);
    Some(if is_by_zero { Err(division_by_zero()) } else { finite(operation.on_floats(left, right)) })
}

/// Division rounds halves away from zero, as durations need it.
#[inline(always)]
fn on_ints(operation: Arithmetic, left: i64, right: i64) -> Result<i64, Error> {
    match operation {
        Divide | Remainder if right == 0 => return Err(division_by_zero()),
        Add => left.checked_add(right),
        Subtract => left.checked_sub(right),
        Multiply => left.checked_mul(right),
        Remainder => Some(left.wrapping_rem(right)),
        Divide => {
            let (left, right) = (i128::from(left), i128::from(right));
            ((2 * left + left.signum() * right.abs()) / (2 * right)).try_into().ok()
        }
    }
    .ok_or_else(int_overflow)
}

fn on_durations(operation: Arithmetic, left: i64, right: i64) -> Result<Value<'static>, Error> {
    match on_ints(operation, left, right) {
        Err(error) if error.kind() == ErrorKind::Overflow => Duration::checked(None),
        millis => millis.map(Duration),
    }
    .map(Value::Duration)
}

#[inline(never)]
fn on_others<'a>(m: &mut Machine<'a>, operation: Arithmetic, left: Value<'a>, right: Value<'a>) -> Evaluated<'a> {
    use Value::{BigInt, Duration as Span, Float, Int, List, Str, Timestamp as Instant};
    Ok(match (operation, left, right) {
        (Add, List(left), List(right)) => {
            m.build(left.len() + right.len(), |all| _ = right.copy_to(left.copy_to(all)))?
        }
        (Add | Subtract | Remainder, Span(left), Span(right)) => on_durations(operation, left.0, right.0)?,
        (Divide, Span(left), Span(right)) => apply(m, Divide, Int(left.0), Int(right.0))?,
        (Multiply | Divide, Span(span), Int(factor)) | (Multiply, Int(factor), Span(span)) => {
            on_durations(operation, span.0, factor)?
        }
        (Multiply | Divide, Span(_), BigInt(_)) | (Multiply, BigInt(_), Span(_)) => return Err(int_overflow().into()),
        (Multiply | Divide, Span(span), Float(factor)) | (Multiply, Float(factor), Span(span)) => {
            let millis = apply(m, operation, Int(span.0), Float(factor))?.as_f64();
            Span(Duration::checked(millis.map(|millis| millis.round() as i128))?)
        }
        (Add | Subtract, instant @ (Instant(_) | Str(_)), Span(span))
        | (Add, Span(span), instant @ (Instant(_) | Str(_))) => {
            let (instant, sign) = (instant.timestamp(m)?, if operation == Add { 1 } else { -1 });
            let unix_nanos = instant.unix_nanos() + sign * i128::from(span.0) * NANOS_PER_MILLI;
            Instant(zone::view_like(instant, unix_nanos, &mut m.meter)?)
        }
        (Subtract, Instant(_) | Str(_), Instant(_) | Str(_)) => {
            Span(Duration::checked(Some(left.timestamp(m)?.millis_since(right.timestamp(m)?).into()))?)
        }
        _ => return Err(mismatch(operation, left, right).into()),
    })
}

#[cold]
fn mismatch(operation: Arithmetic, left: Value<'_>, right: Value<'_>) -> Error {
    let hint = match (operation, left, right) {
        (_, Value::Null, _) | (_, _, Value::Null) => Some("say what stands for null with `| default(…)`"),
        (Add, Value::Str(_), _) | (Add, _, Value::Str(_)) => {
            Some("convert one side with `| string`, `| int` or `| float`")
        }
        _ => None,
    };
    let (left, right) = (left.described(), right.described());
    Error::mistyped(match operation {
        Add => format!("cannot add {left} and {right}"),
        Subtract => format!("cannot subtract {right} from {left}"),
        Multiply => format!("cannot multiply {left} by {right}"),
        Divide | Remainder => format!("cannot divide {left} by {right}"),
    })
    .with_hints(hint.map(str::to_owned))
}

/// Changes the sign of a number or a duration.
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
        Value::Duration(duration) => Duration::checked(on_int(duration.0).map(i128::from)).map(Value::Duration),
        _ => Err(input.is_not("a number or a duration")),
    }
}

/// A running total of numbers, or of durations.
pub(crate) struct Sum(Option<Value<'static>>);

impl Sum {
    pub fn new() -> Self {
        Self(None)
    }

    #[inline(always)]
    pub fn add_all<'v>(
        &mut self,
        mut items: impl ExactSizeIterator<Item = Value<'v>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        meter.charge_items(items.len())?;
        loop {
            // A run of the total's own type is added in a register.
            let other = match &mut self.0 {
                Some(Value::Int(total)) => add_run(total, &mut items, |total, item| match item {
                    Value::Int(next) => total.checked_add(next),
                    _ => None,
                }),
                Some(Value::Float(total)) => add_run(total, &mut items, |total, item| match item {
                    Value::Float(next) => Some(total + next).filter(|sum| sum.is_finite()),
                    _ => None,
                }),
                _ => items.next(),
            };
            let Some(item) = other else { return Ok(()) };
            self.add_other(item.aside())?;
        }
    }

    #[inline(never)]
    fn add_other(&mut self, item: Value<'_>) -> Result<(), Error> {
        self.0 = Some(match (self.0, item) {
            (None, Value::Duration(first)) => Value::Duration(first),
            (Some(Value::Duration(total)), Value::Duration(next)) => on_durations(Add, total.0, next.0)?,
            _ => on_numbers(Add, self.total(), item)
                .unwrap_or_else(|| Err(item.is_not("only numbers or only durations in the list")))?,
        });
        Ok(())
    }

    #[inline(always)]
    pub fn total(&self) -> Value<'static> {
        self.0.unwrap_or(Value::Int(0))
    }
}

/// Adds items until `add` refuses one, which it gives.
#[inline(always)]
fn add_run<'v, T: Copy>(
    total: &mut T,
    items: &mut impl Iterator<Item = Value<'v>>,
    add: impl Fn(T, Value<'v>) -> Option<T>,
) -> Option<Value<'v>> {
    let mut running = *total;
    let refused = loop {
        let Some(item) = items.next() else { break None };
        let Some(sum) = add(running, item) else { break Some(item) };
        running = sum;
    };
    *total = running;
    refused
}
