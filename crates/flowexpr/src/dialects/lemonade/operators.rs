//! Defines what the operators and references of `lemonade` mean. Arithmetic is on floats.

use std::cmp::Ordering;

use crate::error::Error;
use crate::ir::{Access, Arithmetic, Connective, Function, Intrinsic, Relation};
use crate::runtime::numbers::{division_by_zero, finite};
use crate::runtime::{Evaluated, Machine, Miss};
use crate::stdlib::order::unordered;
use crate::value::truth::by_emptiness;
use crate::value::{Value, compare_numbers, equality};

pub(super) static AND: Connective = Connective {
    eager: true,
    ..Connective::lazy("&&", false, by_emptiness)
};
pub(super) static OR: Connective = Connective {
    eager: true,
    ..Connective::lazy("||", true, by_emptiness)
};
pub(super) static ACCESS: Access = Access::new(|m, stuck| Err(m.miss(Miss::Key(stuck))));

pub(super) static NOT: Function = Function::unary("!", &|_, &input| {
    Ok(Value::Bool(!by_emptiness(input, "!", 0)?))
})
.acts_as(Intrinsic::Not);
pub(super) static NEGATE: Function =
    Function::unary("-", &|_, &input| Ok(Value::Float(-number(input)?))).acts_as(Intrinsic::Negate);

macro_rules! arithmetic {
    ($name:literal, $operation:ident) => {
        Function::binary($name, &|_, &left, &right| {
            calculate(Arithmetic::$operation, left, right)
        })
        .on_floats(Arithmetic::$operation)
    };
}

macro_rules! comparison {
    ($name:literal, $relation:ident) => {
        Function::binary($name, &|m, &left, &right| {
            Ok(Value::Bool(compare(m, Relation::$relation, left, right)?))
        })
        .acts_as(Intrinsic::Compare(Relation::$relation))
    };
}

pub(super) static SUMS: [Function; 2] = [arithmetic!("+", Add), arithmetic!("-", Subtract)];
pub(super) static PRODUCTS: [Function; 2] = [arithmetic!("*", Multiply), arithmetic!("/", Divide)];
pub(super) static COMPARISONS: [Function; 6] = [
    comparison!("==", Equal),
    comparison!("!=", Unequal),
    comparison!("<=", AtMost),
    comparison!(">=", AtLeast),
    comparison!("<", Less),
    comparison!(">", Greater),
];

fn number(value: Value<'_>) -> Result<f64, Error> {
    value.as_f64().ok_or_else(|| value.is_not("a number"))
}

/// Applies an arithmetic operator. It is inlined so that each operator keeps only the code of its own operation.
#[inline(always)]
fn calculate<'a>(operation: Arithmetic, left: Value<'_>, right: Value<'_>) -> Evaluated<'a> {
    if operation == Arithmetic::Divide && number(right)? == 0.0 {
        return Err(division_by_zero().into());
    }
    Ok(finite(operation.on_floats(number(left)?, number(right)?))?)
}

/// Orders two numbers, or returns `None` for other values. Two ints of up to 64 bits compare exactly, and any other two
/// numbers compare as floats.
fn order_numbers(left: Value<'_>, right: Value<'_>) -> Result<Option<Ordering>, Error> {
    let is_float = |value| match value {
        Value::BigInt(int) => int.to_u64().is_err(),
        _ => matches!(value, Value::Float(_)),
    };
    if is_float(left) || is_float(right) {
        return Ok(left
            .as_f64()
            .zip(right.as_f64())
            .and_then(|(left, right)| left.partial_cmp(&right)));
    }
    compare_numbers(left, right)
}

fn scalars_equal(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    order_numbers(left, right)?
        .map_or_else(|| equality::exact(left, right), |order| Ok(order.is_eq()))
}

fn compare(
    m: &mut Machine<'_>,
    relation: Relation,
    left: Value<'_>,
    right: Value<'_>,
) -> Result<bool, Error> {
    if relation.is_equality() {
        return Ok(equality::equal(left, right, scalars_equal, &mut m.meter)?
            == (relation == Relation::Equal));
    }
    Ok(relation.holds(match (left, right) {
        (Value::Str(left), Value::Str(right)) => {
            equality::charge_texts(left, right, &mut m.meter).map(|()| left.cmp(right))?
        }
        _ => order_numbers(left, right)?.ok_or_else(|| unordered(left, right))?,
    }))
}
