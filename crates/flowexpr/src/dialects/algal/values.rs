//! Defines the ops that compare values and test their types. Their helpers are inlined into each op.

use std::cmp::Ordering;

use super::CANONICAL;
use super::errors::{mismatch, truth, type_name};
use super::operands::{OpArgs, op};
use crate::base::Limits;
use crate::error::Error;
use crate::ir::{Function, Intrinsic, Relation};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{Measure, Value, equality, key_order};

macro_rules! ordering {
    ($name:literal, $relation:ident, $doc:literal, $result:literal) => {
        op!($name, 2..=2, |m, args| ordered(
            m,
            args,
            Relation::$relation
        ))
        .acts_as(Intrinsic::Compare(Relation::$relation))
        .typed(&["number, number -> bool", "string, string -> bool"])
        .described($doc)
        .shown_by(concat!("[\"", $name, "\", 1, 2]"), $result)
    };
}

macro_rules! equality {
    ($name:literal, $relation:ident, $doc:literal, $result:literal) => {
        op!($name, 2..=2, |m, args| {
            let pair = args.eval_all(m)?;
            m.meter
                .charge(pair.iter().map(|&value| count_nodes(value)).sum())?;
            Ok(Value::Bool(
                equal(pair[0], pair[1])? == (Relation::$relation == Relation::Equal),
            ))
        })
        .surcharged(2)
        .acts_as(Intrinsic::Compare(Relation::$relation))
        .typed(&["T, U -> bool"])
        .described($doc)
        .shown_by(concat!("[\"", $name, "\", 1, \"1\"]"), $result)
    };
}

macro_rules! is {
    ($name:literal, $type:literal, $result:literal) => {
        op!($name, 1..=1, |_, args| Ok(Value::Bool(
            type_name(*args.input) == $type
        )))
        .typed(&["T -> bool"])
        .described(concat!("Whether its type is `", $type, "`."))
        .shown_by(concat!("[\"", $name, "\", 1]"), $result)
    };
}

pub(super) const OPS: &[Function] = &[
    ordering!(
        "lt",
        Less,
        "Whether the first is less. Strings are ordered by UTF-16 code units.",
        "true"
    ),
    ordering!("lte", AtMost, "Whether the first is less or equal.", "true"),
    ordering!("gt", Greater, "Whether the first is greater.", "false"),
    ordering!(
        "gte",
        AtLeast,
        "Whether the first is greater or equal.",
        "false"
    ),
    equality!(
        "eq",
        Equal,
        "Whether they are deeply equal, in any key order.",
        "false"
    ),
    equality!("neq", Unequal, "Whether they differ.", "true"),
    op!("not", 1..=1, |_, args| Ok(Value::Bool(!truth(
        *args.input,
        "not",
        0
    )?)))
    .acts_as(Intrinsic::Not)
    .typed(&["bool -> bool"])
    .described("The other bool.")
    .shown_by(r#"["not", true]"#, "false"),
    is!("isText", "text", "false"),
    is!("isNum", "number", "true"),
    is!("isBool", "bool", "false"),
    is!("isList", "list", "false"),
    is!("isMap", "map", "false"),
    is!("isNull", "null", "false"),
];

#[inline(always)]
fn count_nodes(value: Value<'_>) -> u64 {
    if let Value::List(_) | Value::Map(_) = value {
        Measure::of(value.aside()).nodes.into()
    } else {
        1
    }
}

/// Compares two values deeply. It burns no fuel, because each op pays what the contract fixes, and the contract's
/// bounds keep the values small.
#[inline(always)]
pub(super) fn equal(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    equality::equal(
        left,
        right,
        equality::as_doubles,
        &mut Meter::unmetered(&Limits::DEFAULT),
    )
}

/// Orders two strings or two numbers, and returns `None` for anything else.
#[inline(always)]
fn order_same_type(left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => Some(key_order::utf16(left, right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

#[inline(always)]
fn ordered<'a>(m: &mut Machine<'a>, args: OpArgs<'_, 'a>, relation: Relation) -> Evaluated<'a> {
    let pair = args.eval_all(m)?;
    let got = || format!("{},{}", type_name(pair[0]), type_name(pair[1]));
    let order = order_same_type(pair[0], pair[1])
        .ok_or_else(|| mismatch(args.op(), 0, "two numbers or two strings", &got()))?;
    Ok(Value::Bool(relation.holds(order)))
}

/// The key by which `sort` orders a value. An object is printed once for its key, and not once for each comparison.
#[derive(PartialEq, PartialOrd)]
pub(super) enum SortKey<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(Utf16Order<'a>),
    List(Vec<SortKey<'a>>),
    Map(String),
}

/// A string that is ordered by UTF-16 code units.
#[derive(PartialEq)]
pub(super) struct Utf16Order<'a>(&'a str);

impl PartialOrd for Utf16Order<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(key_order::utf16(self.0, other.0))
    }
}

impl<'a> SortKey<'a> {
    pub fn of(value: Value<'a>) -> Result<Self, Error> {
        Ok(match value {
            Value::Bool(verdict) => Self::Bool(verdict),
            Value::Str(text) => Self::Text(Utf16Order(text)),
            Value::List(list) => Self::List(list.iter().map(Self::of).collect::<Result<_, _>>()?),
            Value::Map(_) => Self::Map(CANONICAL.print(value)?),
            _ => value
                .as_f64()
                .filter(|number| !number.is_nan())
                .map_or(Self::Null, Self::Number),
        })
    }
}
