//! A condition as a flat list of tests, each of which says where to go next.
//!
//! A guard builds no values and raises no errors. It knows only what every dialect agrees on:
//! numbers below 2^53, short strings, bools and null. On anything else it gives up.

use std::sync::Arc;

use crate::data::{Key, Name, Node, ToValue};
use crate::function::{Arithmetic, Relation};
use crate::value::equality::SHORT_TEXT;
use crate::value::{EXACT_IN_FLOAT, Value};

/// Where a test leads: to another test, or to one of these.
pub(super) const FALSE: u32 = u32::MAX - 1;
pub(super) const TRUE: u32 = u32::MAX;

/// The last test runs first.
pub(crate) struct Guard(pub(super) Box<[Test]>);

pub(super) struct Test {
    pub check: Check,
    /// The fuel that the plain tree burns from the end of the previous test to the end of this one.
    pub cost: u32,
    pub on_false: u32,
    pub on_true: u32,
}

pub(super) enum Check {
    /// A path against a number, which is the most common test of all.
    Bound(Read, Relation, f64),
    Numbers(Term, Relation, Term),
    IsText(Read, Name),
    IsTrue(Read),
    IsNull(Read),
    Same(Read, Read),
}

pub(super) enum Term {
    Const(f64),
    Read(Read),
    /// Starts from the first term; its operation is not used.
    Run(Box<[(Arithmetic, Term)]>),
}

pub(super) struct Read {
    pub slot: u32,
    pub keys: Arc<[Key]>,
}

impl Guard {
    /// The verdict, and the fuel that the plain tree would burn to reach it.
    #[inline(always)]
    pub fn test(&self, slots: &[Node<'_>]) -> Option<(bool, u64)> {
        let (mut test, mut cost) = (self.0.last()?, 0);
        loop {
            cost += u64::from(test.cost);
            let next = if test.check.holds(slots)? { test.on_true } else { test.on_false };
            match self.0.get(next as usize) {
                Some(next) => test = next,
                None => return Some((next == TRUE, cost)),
            }
        }
    }
}

impl Check {
    #[inline(always)]
    fn holds(&self, slots: &[Node<'_>]) -> Option<bool> {
        match self {
            Self::Bound(read, relation, bound) => Some(compare(read.get(slots, number)?, *relation, *bound)),
            Self::IsText(read, text) => read.get(slots, |value| short_text(value).map(|found| text.is_text(found))),
            _ => self.holds_otherwise(slots),
        }
    }

    #[inline(never)]
    fn holds_otherwise(&self, slots: &[Node<'_>]) -> Option<bool> {
        match self {
            Self::Numbers(left, relation, right) => Some(compare(left.get(slots)?, *relation, right.get(slots)?)),
            Self::IsTrue(read) => {
                read.get(slots, |value| if let Value::Bool(bool) = value { Some(bool) } else { None })
            }
            Self::IsNull(read) => read.get(slots, |value| Some(matches!(value, Value::Null))),
            Self::Same(left, right) => match (left.get(slots, Some)?, right.get(slots, Some)?) {
                (Value::Bool(left), Value::Bool(right)) => Some(left == right),
                (left @ Value::Str(_), right) => Some(short_text(left)? == short_text(right)?),
                (left, right) => Some(number(left)? == number(right)?),
            },
            Self::Bound(..) | Self::IsText(..) => None,
        }
    }
}

#[inline(always)]
fn compare(left: f64, relation: Relation, right: f64) -> bool {
    relation as u8 >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1
}

/// Below 2^53, integer and float arithmetic agree.
#[inline(always)]
fn small(number: f64) -> Option<f64> {
    (number.abs() < EXACT_IN_FLOAT).then_some(number)
}

#[inline(always)]
pub(super) fn number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(int) => small(int as f64),
        Value::Float(float) => small(float),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn short_text(value: Value<'_>) -> Option<&str> {
    value.as_str().filter(|text| text.len() <= SHORT_TEXT)
}

impl Term {
    #[inline(always)]
    fn get(&self, slots: &[Node<'_>]) -> Option<f64> {
        match self {
            Self::Const(number) => Some(*number),
            Self::Read(read) => read.get(slots, number),
            Self::Run(terms) => Self::run(terms, slots),
        }
    }

    fn run(terms: &[(Arithmetic, Self)], slots: &[Node<'_>]) -> Option<f64> {
        let ((_, first), rest) = terms.split_first()?;
        rest.iter()
            .try_fold(first.get(slots)?, |sum, (operation, term)| small(operation.on_floats(sum, term.get(slots)?)))
    }
}

impl Read {
    #[inline(always)]
    fn get<'a, T>(&self, slots: &[Node<'a>], pick: impl FnOnce(Value<'a>) -> Option<T>) -> Option<T> {
        match slots.get(self.slot as usize)? {
            Node::Stored(data) => pick(self.keys.iter().try_fold(*data, |data, key| data.step(key))?.to_value()),
            Node::Value(value) => match value.walk(&self.keys) {
                (reached, taken) if taken == self.keys.len() => pick(reached),
                _ => None,
            },
        }
    }
}
