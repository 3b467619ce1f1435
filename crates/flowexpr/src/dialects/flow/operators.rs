//! What the operators and paths of `flow` mean.

use crate::error::ErrorKind;
use crate::ir::{
    Absence, Access, Arithmetic, Connective, DataFlow, Function, Intrinsic, Link, Moves, Portable,
    Relation,
};
use crate::runtime::{Evaluated, Lookup, Machine, Miss, Stuck, only_bools};
use crate::stdlib::{arithmetic, order};
use crate::value::meter::Meter;
use crate::value::{Value, position_in};

pub(super) static AND: Connective = Connective::lazy("and", false, only_bools);
pub(super) static OR: Connective = Connective::lazy("or", true, only_bools);
pub(super) static CONDITION: Connective = Connective::lazy("a condition", false, only_bools);

/// Defines an arithmetic operator from its symbol, its operation and its signatures.
macro_rules! arithmetic {
    ($name:literal, $operation:ident, $signatures:expr) => {
        Function::binary($name, &|m, &left, &right| {
            arithmetic::apply(m, Arithmetic::$operation, left, right)
        })
        .acts_as(Intrinsic::Arithmetic(Arithmetic::$operation))
        .typed($signatures)
    };
}

/// Defines an ordering operator from its symbol and its relation.
macro_rules! ordering {
    ($name:literal, $relation:ident) => {
        Function::binary($name, &|m, &left, &right| {
            Ok(Value::Bool(
                Relation::$relation.holds(order::compare(m, left, right)?),
            ))
        })
        .acts_as(Intrinsic::Compare(Relation::$relation))
        .typed(&[
            "number, number -> bool",
            "timestamp|string, timestamp|string -> bool",
            "duration, duration -> bool",
        ])
    };
}

pub(super) static ADD: Function = arithmetic!(
    "+",
    Add,
    &[
        "int, int -> int",
        "float, number -> float",
        "number, float -> float",
        "string, string -> string",
        "list[T], list[U] -> list[T|U]",
        "duration, duration -> duration",
        "timestamp|string, duration -> timestamp",
        "duration, timestamp|string -> timestamp",
    ]
)
.moving(Moves::MembersOfBoth)
.ported_as(Portable::Plus);
pub(super) static SUBTRACT: Function = arithmetic!(
    "-",
    Subtract,
    &[
        "int, int -> int",
        "float, number -> float",
        "number, float -> float",
        "duration, duration -> duration",
        "timestamp|string, duration -> timestamp",
        "timestamp|string, timestamp|string -> duration",
    ]
);
pub(super) static MULTIPLY: Function = arithmetic!(
    "*",
    Multiply,
    &[
        "int, int -> int",
        "float, number -> float",
        "number, float -> float",
        "duration, number -> duration",
        "number, duration -> duration"
    ]
);
pub(super) static DIVIDE: Function = arithmetic!(
    "/",
    Divide,
    &[
        "number, number -> float",
        "duration, number -> duration",
        "duration, duration -> float"
    ]
);
pub(super) static REMAINDER: Function = arithmetic!(
    "%",
    Remainder,
    &[
        "int, int -> int",
        "float, number -> float",
        "number, float -> float",
        "duration, duration -> duration"
    ]
);

pub(super) static LESS: Function = ordering!("<", Less);
pub(super) static AT_MOST: Function = ordering!("<=", AtMost);
pub(super) static GREATER: Function = ordering!(">", Greater);
pub(super) static AT_LEAST: Function = ordering!(">=", AtLeast);

pub(super) static EQUAL: Function = Function::binary("==", &|m, &left, &right| {
    Ok(Value::Bool(order::equal(m, left, right)?))
})
.acts_as(Intrinsic::Compare(Relation::Equal))
.typed(&["T, U -> bool"]);
pub(super) static UNEQUAL: Function = Function::binary("!=", &|m, &left, &right| {
    Ok(Value::Bool(!order::equal(m, left, right)?))
})
.acts_as(Intrinsic::Compare(Relation::Unequal))
.typed(&["T, U -> bool"]);
pub(super) static IN: Function = Function::binary("in", &|m, &item, &container| {
    Ok(Value::Bool(order::contains(
        m,
        container,
        item,
        order::equal,
    )?))
})
.acts_as(Intrinsic::Member(Relation::Equal))
.ported_as(Portable::In)
.typed(&["T, list[U] -> bool", "string, string|map[U] -> bool"]);
pub(super) static NOT_IN: Function = Function::binary("not in", &|m, &item, &container| {
    Ok(Value::Bool(!order::contains(
        m,
        container,
        item,
        order::equal,
    )?))
})
.acts_as(Intrinsic::Member(Relation::Unequal))
.ported_as(Portable::NotIn)
.typed(&["T, list[U] -> bool", "string, string|map[U] -> bool"]);

pub(super) static NOT: Function = Function::unary("not", &|_, &input| {
    Ok(Value::Bool(!only_bools(input, "not", 0)?))
})
.acts_as(Intrinsic::Not)
.typed(&["bool -> bool"]);
pub(super) static NEGATE: Function = Function::unary("-", &|_, &input| {
    Ok(arithmetic::on_sign(input, i64::checked_neg, |float| {
        -float
    })?)
})
.acts_as(Intrinsic::Negate)
.ported_as(Portable::Negate)
.typed(&["int -> int", "float -> float", "duration -> duration"]);

pub(super) static INDEX: Function = Function::lazy("[]", (1, 1), &index)
    .flows(DataFlow::Index)
    .ported_as(Portable::Index);
pub(super) static ACCESS: Access = Access::new(stuck).giving(Absence::Miss);

/// Whether a failed lookup is a missing key, which `default` can catch, instead of a key of the wrong type.
fn is_miss(within: Value<'_>, by_name: bool) -> bool {
    matches!(
        (within, by_name),
        (Value::Null, _) | (Value::Map(_), true) | (Value::List(_), false)
    )
}

/// Reports a path that could not be followed to its end.
fn stuck<'a>(m: &mut Machine<'a>, stuck: Stuck<'a>) -> Evaluated<'a> {
    Err(if stuck.is_root() {
        stuck.error(ErrorKind::UnknownName, m.sources).into()
    } else if is_miss(stuck.within, stuck.path.keys[stuck.at].name().is_some()) {
        m.miss(Miss::Key(stuck))
    } else {
        stuck.error(ErrorKind::Type, m.sources).into()
    })
}

/// Evaluates `within[key]`.
fn index<'a>(m: &mut Machine<'a>, &within: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let key = m.eval(&link.args[0])?;
    // A literal key is the same each time, and JSON text may have been cut down to it.
    if link.args[0].constant().is_none() {
        match within {
            Value::Map(map) => m.meter.charge_lookups(1, map.len())?,
            Value::List(list) => m.meter.charge(2 * Meter::reach_price(list.len()))?,
            _ => {}
        }
    }
    let found = match (within, key) {
        (Value::Map(map), Value::Str(_)) => map.get(m.scan(key)?),
        (Value::List(list), Value::Int(index)) => {
            position_in(index, list.len()).and_then(|at| list.get(at))
        }
        (Value::Null, _) | (Value::List(_), Value::BigInt(_)) => None,
        (Value::List(_), _) if link.args[0].constant().is_none() => {
            return Err(key.is_not("an int as the index of a list").into());
        }
        (Value::Map(_), _) => return Err(key.is_not("a string as the key of a map").into()),
        _ => {
            return Err(Lookup::of_link(link, within)
                .error(ErrorKind::Type, m.sources)
                .into());
        }
    };
    found.ok_or_else(|| m.miss(Miss::Index { link, within }))
}
