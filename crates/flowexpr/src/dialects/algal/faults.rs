//! The contract's errors, each with exactly its details.

use super::bounds::VALUE_DEPTH;
use crate::base::suggest;
use crate::error::{Error, ErrorKind};
use crate::value::{Data, Value};

/// Gives an error the contract's code for its kind.
pub(crate) fn coded(error: Error) -> Error {
    let code = match error.kind() {
        ErrorKind::Syntax | ErrorKind::Forbidden => "EXPR_PARSE",
        ErrorKind::UnknownFunction => "EXPR_OP",
        ErrorKind::Arity => "EXPR_ARITY",
        ErrorKind::Type => "EXPR_TYPE",
        ErrorKind::UnknownName | ErrorKind::Missing | ErrorKind::NotReady => "EXPR_PATH",
        ErrorKind::Argument => "EXPR_ARG",
        ErrorKind::Overflow => "EXPR_NUM",
        ErrorKind::DivZero => "EXPR_DIV_ZERO",
        ErrorKind::Limit => "EXPR_BOUNDS",
        ErrorKind::Fuel => "EXPR_FUEL",
    };
    // Data too deep for the engine to read is past the contract's bound all the more.
    let is_too_deep = error.details().and_then(|details| details.get("what")?.as_str()) == Some("depth");
    if is_too_deep { VALUE_DEPTH.passed().in_phase(error.phase()) } else { error }.with_code(code)
}

#[inline(always)]
pub(super) fn type_name(value: Value<'_>) -> &'static str {
    match value {
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => "number",
        Value::Str(_) => "text",
        _ => value.type_name(),
    }
}

#[cold]
pub(super) fn mismatch(op: &str, position: usize, want: &str, got: &str) -> Error {
    let details = [("op", op.into()), ("arg", Data::from(position as u64)), ("want", want.into()), ("got", got.into())];
    Error::mistyped(format!("`{op}` wants {want} at position {position}, but got {got}")).with_details(details)
}

#[cold]
pub(super) fn wrong_type(op: &str, position: usize, want: &str, got: Value<'_>) -> Error {
    mismatch(op, position, want, type_name(got))
}

#[inline(always)]
pub(super) fn truth(value: Value<'_>, op: &'static str, position: usize) -> Result<bool, Error> {
    if let Value::Bool(verdict) = value { Ok(verdict) } else { Err(wrong_type(op, position, "bool", value.aside())) }
}

/// A fault whose only detail is the op.
#[cold]
pub(super) fn of_op(error: Error, op: &str) -> Error {
    error.with_details([("op", op.into())])
}

/// A fault whose details hold the contract's sentence `what`.
#[cold]
pub(super) fn explained(error: Error, op: &str, what: &str) -> Error {
    error.with_details([("op", op.into()), ("what", what.into())])
}

/// A computed name may be data, so only the details, which the contract fixes, repeat it.
#[cold]
pub(super) fn unbound(name: &str, is_literal: bool) -> Error {
    let subject =
        if is_literal { format!("the name {}", suggest::quote(name)) } else { "the computed name".to_owned() };
    explained(
        Error::new(ErrorKind::UnknownName, format!("{subject} is not bound")),
        "get",
        &format!("unbound name \"{name}\""),
    )
}
