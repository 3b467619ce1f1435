//! Defines logic and comparison. As in Python, a bool counts as the int 0 or 1.

use std::cmp::Ordering;

use super::objects::{self, Compared, Tested, truth};
use crate::error::Error;
use crate::ir::{Call, Connective, Function, Intrinsic, Link, Portable, Relation};
use crate::runtime::{Evaluated, Machine};
use crate::stdlib::order::unordered;
use crate::value::{Operation, Value, compare_numbers, equality};

pub(super) static AND: Connective = Connective {
    gives_operand: true,
    ..Connective::lazy("and", false, truth)
};
pub(super) static OR: Connective = Connective {
    gives_operand: true,
    ..Connective::lazy("or", true, truth)
};
pub(super) static CONDITION: Connective = Connective::lazy("a condition", false, truth);
pub(super) static NOT: Function = Function::unary("not", &|_, &input| {
    Ok(Value::Bool(!truth(input, "not", 0)?))
})
.acts_as(Intrinsic::Not);

macro_rules! comparison {
    ($name:literal, |$m:ident, $left:ident, $right:ident| $holds:expr) => {
        Function::binary($name, &|$m, &$left, &$right| Ok(Value::Bool($holds)))
    };
    ($name:literal, $relation:ident) => {
        comparison!($name, |m, left, right| Relation::$relation
            .holds(order(m, left, right, 0)?))
        .acts_as(Intrinsic::Compare(Relation::$relation))
    };
}

pub(super) const EQUAL: Function = comparison!("==", |m, left, right| equal(m, left, right)?)
    .acts_as(Intrinsic::Compare(Relation::Equal));
pub(super) const UNEQUAL: Function = comparison!("!=", |m, left, right| !equal(m, left, right)?)
    .acts_as(Intrinsic::Compare(Relation::Unequal));
pub(super) const LESS: Function = comparison!("<", Less);
pub(super) const AT_MOST: Function = comparison!("<=", AtMost);
pub(super) const GREATER: Function = comparison!(">", Greater);
pub(super) const AT_LEAST: Function = comparison!(">=", AtLeast);
pub(super) const IN: Function =
    comparison!("in", |m, item, container| contains(m, container, item)?)
        .acts_as(Intrinsic::Member(Relation::Equal))
        .ported_as(Portable::In);
pub(super) const NOT_IN: Function = comparison!("not in", |m, item, container| !contains(
    m, container, item
)?)
.acts_as(Intrinsic::Member(Relation::Unequal))
.ported_as(Portable::NotIn);
pub(super) const IS: Function = comparison!("is", |m, left, right| is(m, left, right)?);
pub(super) const IS_NOT: Function = comparison!("is not", |m, left, right| !is(m, left, right)?);
pub(super) static IS_NONE: Function =
    comparison!("is", |_m, left, _none| matches!(left, Value::Null))
        .acts_as(Intrinsic::Compare(Relation::Equal));
pub(super) static IS_NOT_NONE: Function =
    comparison!("is not", |_m, left, _none| !matches!(left, Value::Null))
        .acts_as(Intrinsic::Compare(Relation::Unequal));

/// This evaluates `a < b <= c`. Its link holds the later operands as arguments, and their operators as its payload.
pub(super) static CHAINED_COMPARISON: Function =
    Function::lazy("comparison", (2, usize::MAX), &chained_comparison);

fn chained_comparison<'a>(
    m: &mut Machine<'a>,
    &first: &Value<'a>,
    link: &'a Link,
) -> Evaluated<'a> {
    let mut left = first;
    for (comparison, operand) in link.operators().iter().zip(&link.args) {
        let right = m.eval(operand)?;
        // The comparison overwrites `left` with its verdict.
        if let Call::Binary(comparison) = comparison.call {
            comparison.apply(m, &mut left, &right)?;
        }
        if let Value::Bool(false) = left {
            return Ok(Value::Bool(false));
        }
        left = right;
    }
    Ok(Value::Bool(true))
}

pub(super) fn bool_as_int(value: Value<'_>) -> Value<'_> {
    if let Value::Bool(bool) = value {
        Value::Int(bool.into())
    } else {
        value
    }
}

fn equal(m: &mut Machine<'_>, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    if !has_object(left, right) {
        return equality::equal(left, right, scalars_equal, &mut m.meter);
    }
    match objects::compare(left, right, Operation::Equal)? {
        Compared::Is { result, .. } => Ok(matches!(result, Value::Bool(true))),
        Compared::CountsAs(left, right) => equal(m, left, right),
    }
}

/// Compares two leaves of a deep comparison, either of which may be an object of the host's.
fn scalars_equal(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    if !has_object(left, right) {
        return equality::exact(bool_as_int(left), bool_as_int(right));
    }
    match objects::compare(left, right, Operation::Equal)? {
        Compared::Is { result, .. } => Ok(matches!(result, Value::Bool(true))),
        Compared::CountsAs(Value::Str(one), Value::Str(other))
            if one.len().min(other.len()) <= equality::SHORT_TEXT =>
        {
            Ok(one == other)
        }
        // There is no fuel here to pay for going through what the object counts as.
        Compared::CountsAs(Value::Str(_), Value::Str(_))
        | Compared::CountsAs(Value::List(_), Value::List(_)) => {
            left.usable().and(right.usable()).map(|_| false)
        }
        Compared::CountsAs(left, right) => scalars_equal(left, right),
    }
}

/// Returns whether either side is an object of the host's.
fn has_object(left: Value<'_>, right: Value<'_>) -> bool {
    matches!(left, Value::Opaque(_)) || matches!(right, Value::Opaque(_))
}

/// Implements `is`. Objects of the host's are compared by identity, and plain values by type and equality.
fn is(m: &mut Machine<'_>, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    match (left, right) {
        (Value::Opaque(one), Value::Opaque(other))
            if one.handle().and(other.handle()).is_some() =>
        {
            Ok(one.handle() == other.handle())
        }
        _ => Ok(left.type_name() == right.type_name() && equal(m, left, right)?),
    }
}

/// Orders two values as Python does. `depth` counts the lists around them.
fn order(
    m: &mut Machine<'_>,
    left: Value<'_>,
    right: Value<'_>,
    depth: usize,
) -> Result<Ordering, Error> {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => {
            equality::charge_texts(left, right, &mut m.meter).map(|()| left.cmp(right))
        }
        (Value::List(left), Value::List(right)) => {
            m.meter.limits.enter(depth)?;
            for (left, right) in left.iter().zip(right.iter()) {
                m.meter.charge(1)?;
                if !equal(m, left, right)? {
                    return order(m, left, right, depth + 1);
                }
            }
            Ok(left.len().cmp(&right.len()))
        }
        _ if has_object(left, right) => match objects::compare(left, right, Operation::Order)? {
            Compared::Is {
                result,
                is_reversed: false,
            } => Ok(result.int()?.cmp(&0)),
            Compared::Is {
                result,
                is_reversed: true,
            } => Ok(0.cmp(&result.int()?)),
            Compared::CountsAs(left, right) => order(m, left, right, depth),
        },
        _ => compare_numbers(bool_as_int(left), bool_as_int(right))?
            .ok_or_else(|| unordered(left, right)),
    }
}

fn contains<'a>(m: &mut Machine<'a>, container: Value<'a>, item: Value<'a>) -> Result<bool, Error> {
    match (container, item) {
        (Value::Null, _) => Ok(false),
        (Value::Opaque(object), _) => {
            m.meter.charge_bytes(item.as_str().map_or(0, str::len))?;
            match objects::test(object, Operation::Contains(item), "look for a value in")? {
                Tested::Is(verdict) => Ok(verdict),
                Tested::CountsAs(plain) => contains(m, plain, item),
            }
        }
        (Value::Map(_) | Value::Str(_), Value::Opaque(_)) => {
            contains(m, container, objects::as_key(item)?)
        }
        (
            Value::Map(map),
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_),
        ) => Ok(map
            .host()
            .and_then(|host| host.member_by_scalar(item))
            .is_some()),
        _ => crate::stdlib::order::contains(m, container, item, equal),
    }
}
