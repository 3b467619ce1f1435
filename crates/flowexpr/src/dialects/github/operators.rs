//! Defines logic and comparison. Two strings compare without regard to case, and any other scalars as numbers.

use std::cmp::Ordering;

use super::coerce::{number, truth};
use super::identity;
use crate::error::Error;
use crate::ir::{Connective, Function, Intrinsic, Relation};
use crate::value::equality::charge_texts;
use crate::value::meter::Meter;
use crate::value::{Value, case, same_text};

pub(super) static AND: Connective = Connective {
    gives_operand: true,
    ..Connective::lazy("&&", false, truth)
};
pub(super) static OR: Connective = Connective {
    gives_operand: true,
    ..Connective::lazy("||", true, truth)
};
/// This makes the bool of an `if`, and joins it to the `success()` that it implies.
pub(super) static CONDITION: Connective = Connective::lazy("&&", false, truth);

pub(super) static NOT: Function = Function::unary("!", &|_, &operand| {
    Ok(Value::Bool(!truth(operand, "!", 0)?))
})
.acts_as(Intrinsic::Not)
.tested_by(|operand, _, _| Some(!truth(operand, "!", 0).ok()?))
.typed(&["T -> bool"]);

macro_rules! equality {
    ($name:literal, $relation:ident) => {
        Function::binary($name, &|m, &left, &right| {
            let is_equal = equal(left, right, &mut m.meter)?;
            Ok(Value::Bool(
                is_equal == (Relation::$relation == Relation::Equal),
            ))
        })
        .acts_as(Intrinsic::LooseEquality(Relation::$relation))
        .tested_by(|left, right, meter| {
            let is_equal = equal(left, right, meter).ok()?;
            Some(is_equal == (Relation::$relation == Relation::Equal))
        })
        .typed(&["T, U -> bool"])
    };
}

macro_rules! ordering {
    ($name:literal, $relation:ident) => {
        Function::binary($name, &|m, &left, &right| {
            let order = compare(left, right, &mut m.meter)?;
            Ok(Value::Bool(
                order.is_some_and(|order| Relation::$relation.holds(order)),
            ))
        })
        .acts_as(Intrinsic::Compare(Relation::$relation))
        .typed(&["T, U -> bool"])
    };
}

pub(super) static EQUALITIES: [Function; 2] = [equality!("==", Equal), equality!("!=", Unequal)];

/// The parser takes the first that matches, so each operator comes before the shorter one that it begins with.
pub(super) static ORDERINGS: [Function; 4] = [
    ordering!("<=", AtMost),
    ordering!(">=", AtLeast),
    ordering!("<", Less),
    ordering!(">", Greater),
];

/// Returns whether `left == right`.
#[inline]
pub(super) fn equal(
    left: Value<'_>,
    right: Value<'_>,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    // Most strings that are compared are short words, in one case.
    if let (Value::Str(left), Value::Str(right)) = (left, right)
        && left.len().max(right.len()) < 32
        && right.is_ascii()
    {
        return Ok(same_text(left, right) || left.eq_ignore_ascii_case(right));
    }
    Ok(compare(left, right, meter)? == Some(Ordering::Equal))
}

/// Returns the order of two values, or `None` if neither is less and they are not equal.
fn compare(
    left: Value<'_>,
    right: Value<'_>,
    meter: &mut Meter<'_>,
) -> Result<Option<Ordering>, Error> {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => compare_texts(left, right, meter).map(Some),
        (Value::List(_) | Value::Map(_), Value::List(_) | Value::Map(_)) => {
            Ok(identity::is_same(left, right).then_some(Ordering::Equal))
        }
        _ => Ok(number(left, meter)?.partial_cmp(&number(right, meter)?)),
    }
}

fn compare_texts(left: &str, right: &str, meter: &mut Meter<'_>) -> Result<Ordering, Error> {
    charge_texts(left, right, meter)?;
    case::compare_ascii(left, right).or_else(|at| {
        // Each character from here on may be looked up in Unicode's tables.
        meter.charge_items(left.len().min(right.len()) - at)?;
        Ok(case::compare(&left[at..], &right[at..]))
    })
}
