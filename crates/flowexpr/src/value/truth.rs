//! The rules by which dialects decide whether a value that is not a bool counts as true.
//!
//! Each rule is also told which operator asks and for which operand, because a strict rule names them in its error.

use super::Value;
use crate::error::Error;

/// Counts null, zero and every empty string, list or map as false.
pub(crate) fn by_emptiness(
    value: Value<'_>,
    asker: &'static str,
    position: usize,
) -> Result<bool, Error> {
    match value {
        Value::List(list) => Ok(!list.is_empty()),
        Value::Map(map) => Ok(!map.has_no_members()),
        _ => as_in_javascript(value, asker, position),
    }
}

/// Null, no value, zero and the empty string are false. Every list and map is true.
pub(crate) fn as_in_javascript(
    value: Value<'_>,
    _asker: &'static str,
    _position: usize,
) -> Result<bool, Error> {
    Ok(match value.usable()? {
        Value::Absent | Value::Null => false,
        Value::Bool(bool) => bool,
        Value::Str(text) => !text.is_empty(),
        other => other.as_f64() != Some(0.0),
    })
}
