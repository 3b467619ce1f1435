//! Checked arithmetic on numbers and durations, which operators, filters and fused loops share.

use crate::error::{Error, ErrorKind};
use crate::ir::function::Arithmetic::{self, Add, Divide, Multiply, Remainder, Subtract};
use crate::value::meter::Meter;
use crate::value::{Duration, Value};

#[cold]
pub(crate) fn int_overflow() -> Error {
    Error::overflow("the result does not fit in an int")
}

#[cold]
pub(crate) fn division_by_zero() -> Error {
    Error::new(ErrorKind::DivZero, "division by zero")
}

/// Returns `float` as a value, or an overflow error if it is infinite or not a number.
#[inline(always)]
pub(crate) fn finite(float: f64) -> Result<Value<'static>, Error> {
    if float.is_finite() {
        Ok(Value::Float(float))
    } else {
        Err(Error::overflow("the result is too large for a float"))
    }
}

/// Applies `operation` to two numbers, or returns `None` if either is something else. Two ints give an int, except in a
/// division.
#[inline(always)]
pub(crate) fn on_numbers(
    operation: Arithmetic,
    left: Value<'_>,
    right: Value<'_>,
) -> Option<Result<Value<'static>, Error>> {
    let (left, right) = match (left, right) {
        (Value::Int(left), Value::Int(right)) if operation != Divide => {
            return Some(on_ints(operation, left, right).map(Value::Int));
        }
        (Value::Int(left), Value::Int(right)) => (left as f64, right as f64),
        (Value::Int(left), Value::Float(right)) => (left as f64, right),
        (Value::Float(left), Value::Int(right)) => (left, right as f64),
        (Value::Float(left), Value::Float(right)) => (left, right),
        _ => {
            return left
                .as_f64()
                .and(right.as_f64())
                .map(|_| Err(int_overflow()));
        }
    };
    let is_by_zero = right == 0.0 && matches!(operation, Divide | Remainder);
    Some(if is_by_zero {
        Err(division_by_zero())
    } else {
        finite(operation.on_floats(left, right))
    })
}

/// Applies `operation` without wrapping. A division rounds halves away from zero, as durations need.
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
            ((2 * left + left.signum() * right.abs()) / (2 * right))
                .try_into()
                .ok()
        }
    }
    .ok_or_else(int_overflow)
}

/// Applies `operation` to two counts of milliseconds, and gives a duration.
pub(crate) fn on_durations(
    operation: Arithmetic,
    left: i64,
    right: i64,
) -> Result<Value<'static>, Error> {
    match on_ints(operation, left, right) {
        Err(error) if error.kind() == ErrorKind::Overflow => Duration::checked(None),
        millis => millis.map(Duration),
    }
    .map(Value::Duration)
}

/// A running total of numbers, or of durations.
pub(crate) struct Sum(Option<Value<'static>>);

impl Sum {
    pub fn new() -> Self {
        Self(None)
    }

    /// Pays for `items` and adds them to the total.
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

    /// Adds an item that is not of the total's own type, or that overflows it.
    #[inline(never)]
    fn add_other(&mut self, item: Value<'_>) -> Result<(), Error> {
        self.0 = Some(match (self.0, item) {
            (None, Value::Duration(first)) => Value::Duration(first),
            (Some(Value::Duration(total)), Value::Duration(next)) => {
                on_durations(Add, total.0, next.0)?
            }
            _ => on_numbers(Add, self.total(), item).unwrap_or_else(|| {
                Err(item.is_not("only numbers or only durations in the list"))
            })?,
        });
        Ok(())
    }

    #[inline(always)]
    pub fn total(&self) -> Value<'static> {
        self.0.unwrap_or(Value::Int(0))
    }
}

/// Adds items until `add` refuses one, and returns that one.
#[inline(always)]
fn add_run<'v, T: Copy>(
    total: &mut T,
    items: &mut impl Iterator<Item = Value<'v>>,
    add: impl Fn(T, Value<'v>) -> Option<T>,
) -> Option<Value<'v>> {
    let mut running = *total;
    let refused = loop {
        let Some(item) = items.next() else { break None };
        let Some(sum) = add(running, item) else {
            break Some(item);
        };
        running = sum;
    };
    *total = running;
    refused
}
