//! Operates on the host's objects that are not plain data. An operation gives what Python gives, or is refused.
//!
//! The host either answers an operation or names a plain value that the object counts as, such as the value of an enum
//! member. The operation is then done on that value.
//!
//! The `#[inline]` functions run for every subscript, and return at once for plain values.

use crate::error::Error;
use crate::value::truth::by_emptiness;
use crate::value::{Answer, Opaque, Operation, Value};

/// The host's answer to a test on an object.
pub(super) enum Tested<'a> {
    Is(bool),
    /// The operation is to be done on this value instead.
    CountsAs(Value<'a>),
}

/// Returns Python's truth of `value`. `asker` and `position` name the operator and its operand in an error.
pub(super) fn truth(value: Value<'_>, asker: &'static str, position: usize) -> Result<bool, Error> {
    let Value::Opaque(object) = value else {
        return by_emptiness(value, asker, position);
    };
    match test(object, Operation::Truth, "tell the truth of")? {
        Tested::Is(verdict) => Ok(verdict),
        Tested::CountsAs(plain) => truth(plain, asker, position),
    }
}

/// Asks the host for an operation that gives a bool. `doing` describes the operation in an error.
#[cold]
pub(super) fn test<'a>(
    object: &'a dyn Opaque,
    operation: Operation<'_>,
    doing: &str,
) -> Result<Tested<'a>, Error> {
    match object.operate(operation) {
        Answer::Value(Value::Bool(verdict)) => Ok(Tested::Is(verdict)),
        Answer::CountsAs(plain) => Ok(Tested::CountsAs(plain)),
        other => Err(other.error(doing, object)),
    }
}

/// The host's answer to a comparison with an object on one side or both.
pub(super) enum Compared<'a> {
    /// The result, which the right side gave if `is_reversed`.
    Is {
        result: Value<'a>,
        is_reversed: bool,
    },
    /// These values are to be compared instead.
    CountsAs(Value<'a>, Value<'a>),
}

/// Asks each side that is an object in turn.
#[cold]
pub(super) fn compare<'a>(
    left: Value<'a>,
    right: Value<'a>,
    operation: fn(Value<'a>) -> Operation<'a>,
) -> Result<Compared<'a>, Error> {
    let mut refusal = None;
    for (one, other, is_right) in [(left, right, false), (right, left, true)] {
        let Value::Opaque(object) = one else { continue };
        match object.operate(operation(other)) {
            Answer::Value(result) => {
                return Ok(Compared::Is {
                    result,
                    is_reversed: is_right,
                });
            }
            Answer::CountsAs(plain) if is_right => return Ok(Compared::CountsAs(left, plain)),
            Answer::CountsAs(plain) => return Ok(Compared::CountsAs(plain, right)),
            answer @ Answer::Overflows => refusal = Some(answer.error("compare", object)),
            _ => {}
        }
    }
    Err(refusal.unwrap_or_else(|| {
        Error::mistyped(format!(
            "cannot compare {} with {}",
            left.described(),
            right.described()
        ))
    }))
}

/// Returns the plain value that `value` counts as when it is a key, an index or a substring.
#[inline]
pub(super) fn as_key(value: Value<'_>) -> Result<Value<'_>, Error> {
    let Value::Opaque(object) = value else {
        return Ok(value);
    };
    match object.operate(Operation::Key) {
        Answer::CountsAs(plain) => as_key(plain),
        other => Err(other.error("look anything up by", object)),
    }
}

/// Returns the plain value to take an element or a slice of, or `None` where Python would fail.
#[inline]
pub(super) fn subscripted(value: Value<'_>) -> Result<Option<Value<'_>>, Error> {
    let Value::Opaque(object) = value else {
        return Ok(Some(value));
    };
    match object.operate(Operation::Item) {
        Answer::CountsAs(plain) => subscripted(plain),
        Answer::Fails => Ok(None),
        other => Err(other.error("subscript", object)),
    }
}

/// Returns the attribute `name`, or `None` if the object has none.
pub(super) fn attribute<'a>(
    object: &'a dyn Opaque,
    name: &str,
) -> Result<Option<Value<'a>>, Error> {
    match object.operate(Operation::Attribute(name)) {
        Answer::Value(value) => Ok(Some(value)),
        Answer::Fails => Ok(None),
        other => Err(other.error(&format!("read the attribute `{name}` of"), object)),
    }
}
