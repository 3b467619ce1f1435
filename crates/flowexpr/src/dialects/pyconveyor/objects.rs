//! The host's objects that are not plain. An operation on one gives what Python gives, or is refused.

use std::cmp::Ordering;

use crate::error::Error;
use crate::value::truth::by_emptiness;
use crate::value::{Answer, Opaque, Operation, Value};

/// What an operation on an object comes to, unless it is an error.
pub(super) enum Outcome<'a, T> {
    Is(T),
    /// The operation is to be done on this value instead.
    CountsAs(Value<'a>),
}

pub(super) fn truth(value: Value<'_>, asker: &'static str, position: usize) -> Result<bool, Error> {
    let Value::Opaque(object) = value else { return by_emptiness(value, asker, position) };
    match test(object, Operation::Truth, "tell the truth of")? {
        Outcome::Is(verdict) => Ok(verdict),
        Outcome::CountsAs(plain) => truth(plain, asker, position),
    }
}

/// An operation that gives a bool.
#[cold]
pub(super) fn test<'a>(
    object: &'a dyn Opaque,
    operation: Operation<'_>,
    doing: &str,
) -> Result<Outcome<'a, bool>, Error> {
    match object.operate(operation) {
        Answer::Value(Value::Bool(verdict)) => Ok(Outcome::Is(verdict)),
        Answer::CountsAs(plain) => Ok(Outcome::CountsAs(plain)),
        other => Err(other.error(doing, object)),
    }
}

/// What a comparison with an object on one side or both comes to.
pub(super) enum Compared<'a, T> {
    Is(T),
    /// These values are to be compared instead.
    CountsAs(Value<'a>, Value<'a>),
}

/// Asks each side that is an object in turn. The answer comes with whether it is that of the right side.
#[cold]
fn compare<'a>(
    left: Value<'a>,
    right: Value<'a>,
    operation: fn(Value<'a>) -> Operation<'a>,
) -> Result<Compared<'a, (Value<'a>, bool)>, Error> {
    let mut refusal = None;
    for (one, other, is_right) in [(left, right, false), (right, left, true)] {
        let Value::Opaque(object) = one else { continue };
        match object.operate(operation(other)) {
            Answer::Value(result) => return Ok(Compared::Is((result, is_right))),
            Answer::CountsAs(plain) if is_right => return Ok(Compared::CountsAs(left, plain)),
            Answer::CountsAs(plain) => return Ok(Compared::CountsAs(plain, right)),
            answer @ Answer::Overflows => refusal = Some(answer.error("compare", object)),
            _ => {}
        }
    }
    Err(refusal
        .unwrap_or_else(|| Error::mistyped(format!("cannot compare {} with {}", left.described(), right.described()))))
}

pub(super) fn equal<'a>(left: Value<'a>, right: Value<'a>) -> Result<Compared<'a, bool>, Error> {
    Ok(match compare(left, right, Operation::Equal)? {
        Compared::Is((verdict, _)) => Compared::Is(matches!(verdict, Value::Bool(true))),
        Compared::CountsAs(left, right) => Compared::CountsAs(left, right),
    })
}

pub(super) fn order<'a>(left: Value<'a>, right: Value<'a>) -> Result<Compared<'a, Ordering>, Error> {
    Ok(match compare(left, right, Operation::Order)? {
        Compared::Is((sign, false)) => Compared::Is(sign.int()?.cmp(&0)),
        Compared::Is((sign, true)) => Compared::Is(0.cmp(&sign.int()?)),
        Compared::CountsAs(left, right) => Compared::CountsAs(left, right),
    })
}

/// `value` as a key, an index or a substring.
#[inline]
pub(super) fn as_key(value: Value<'_>) -> Result<Value<'_>, Error> {
    let Value::Opaque(object) = value else { return Ok(value) };
    match object.operate(Operation::Key) {
        Answer::CountsAs(plain) => as_key(plain),
        other => Err(other.error("look anything up by", object)),
    }
}

/// The value to take an element or a slice of, or `None` where Python fails to.
#[inline]
pub(super) fn subscripted(value: Value<'_>) -> Result<Option<Value<'_>>, Error> {
    let Value::Opaque(object) = value else { return Ok(Some(value)) };
    match object.operate(Operation::Item) {
        Answer::CountsAs(plain) => subscripted(plain),
        Answer::Fails => Ok(None),
        other => Err(other.error("subscript", object)),
    }
}

/// The attribute `name`, or `None` if the object has none.
pub(super) fn attribute<'a>(object: &'a dyn Opaque, name: &str) -> Result<Option<Value<'a>>, Error> {
    match object.operate(Operation::Attribute(name)) {
        Answer::Value(value) => Ok(Some(value)),
        Answer::Fails => Ok(None),
        other => Err(other.error(&format!("read the attribute `{name}` of"), object)),
    }
}
