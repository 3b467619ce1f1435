//! Defines logic and comparison. Scalars are coerced as JavaScript does it, but lists and maps never are.

use super::is_space;
use crate::base::float::parse_float;
use crate::error::Error;
use crate::ir::Connective;
use crate::ir::function::{Function, Intrinsic, Relation};
use crate::runtime::Machine;
use crate::stdlib::order::unordered;
use crate::value::truth::as_in_javascript;
use crate::value::{Value, equality, key_order, reading_price};

pub(super) static AND: Connective = Connective::lazy("&&", false, as_in_javascript);
pub(super) static OR: Connective = Connective::lazy("||", true, as_in_javascript);

macro_rules! comparison {
    ($name:literal, $relation:ident, |$m:ident, $left:ident, $right:ident| $holds:expr) => {
        Function::binary($name, &|$m, &$left, &$right| Ok(Value::Bool($holds)))
            .acts_as(Intrinsic::Compare(Relation::$relation))
            .typed(&["T, U -> bool"])
    };
    ($name:literal, $relation:ident) => {
        comparison!($name, $relation, |m, left, right| ordered(
            m,
            Relation::$relation,
            left,
            right
        )?)
        .typed(&["scalar, scalar -> bool"])
    };
}

/// The parser takes the first that matches, so each operator comes before any shorter one that it begins with.
pub(super) static COMPARISONS: [Function; 8] = [
    comparison!("===", Equal, |m, left, right| strictly_equal(
        m, left, right
    )?),
    comparison!("!==", Unequal, |m, left, right| !strictly_equal(
        m, left, right
    )?),
    comparison!("==", Equal, |m, left, right| loosely_equal(m, left, right)?),
    comparison!("!=", Unequal, |m, left, right| !loosely_equal(
        m, left, right
    )?),
    comparison!("<=", AtMost),
    comparison!(">=", AtLeast),
    comparison!("<", Less),
    comparison!(">", Greater),
];

fn strictly_equal(m: &mut Machine<'_>, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    equality::equal(left, right, equality::as_doubles, &mut m.meter)
}

fn loosely_equal(m: &mut Machine<'_>, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    let is_nullish = |value| matches!(value, Value::Null | Value::Absent);
    if is_nullish(left) || is_nullish(right) {
        return Ok(is_nullish(left) && is_nullish(right));
    }
    if left.type_name() != right.type_name()
        && let (Some(left), Some(right)) = (number(m, left)?, number(m, right)?)
    {
        return Ok(left == right);
    }
    strictly_equal(m, left, right)
}

fn ordered(
    m: &mut Machine<'_>,
    relation: Relation,
    left: Value<'_>,
    right: Value<'_>,
) -> Result<bool, Error> {
    if let (Value::Str(left), Value::Str(right)) = (left, right) {
        return equality::charge_texts(left, right, &mut m.meter)
            .map(|()| relation.holds(key_order::utf16(left, right)));
    }
    let (first, second) = number(m, left)?
        .zip(number(m, right)?)
        .ok_or_else(|| unordered(left, right))?;
    Ok(first
        .partial_cmp(&second)
        .is_some_and(|order| relation.holds(order)))
}

/// Coerces a scalar to a number, which may be NaN. Returns `None` for any other value.
fn number(m: &mut Machine<'_>, value: Value<'_>) -> Result<Option<f64>, Error> {
    Ok(match value {
        Value::Absent => Some(f64::NAN),
        Value::Null => Some(0.0),
        Value::Bool(bool) => Some(u8::from(bool).into()),
        Value::Str(_) => {
            let text = m.scan(value)?.trim_matches(is_space);
            m.meter.charge(reading_price(text))?;
            Some(parse_number(text).unwrap_or(f64::NAN))
        }
        _ => value.as_f64(),
    })
}

/// Reads trimmed text as JavaScript's `Number` does.
fn parse_number(text: &str) -> Option<f64> {
    let bits_per_digit = match text.as_bytes() {
        [] => return Some(0.0),
        [b'0', b'x' | b'X', _, ..] => 4,
        [b'0', b'o' | b'O', _, ..] => 3,
        [b'0', b'b' | b'B', _, ..] => 1,
        _ => {
            // Rust also reads `inf` and `nan`, in any case.
            let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
            return parse_float(text)
                .filter(|_| unsigned == "Infinity" || !unsigned.starts_with(char::is_alphabetic));
        }
    };
    let digits = text[2..]
        .chars()
        .map(|digit| digit.to_digit(1 << bits_per_digit));
    let is_number = digits.clone().all(|digit| digit.is_some());
    is_number.then(|| crate::value::from_binary_digits(digits.flatten(), bits_per_digit, 0))
}
