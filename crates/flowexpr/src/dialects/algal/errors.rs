//! Builds the contract's errors, each with exactly the details that the contract lists.

use super::bounds::VALUE_DEPTH;
use crate::base::suggest;
use crate::error::{Error, ErrorKind};
use crate::value::{Data, Value};

/// Gives an error the contract's code for its kind.
pub(crate) fn with_contract_code(error: Error) -> Error {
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
    // Data that is too deep for the engine to read also exceeds the contract's lower bound.
    let is_too_deep = error
        .details()
        .and_then(|details| details.get("what")?.as_str())
        == Some("depth");
    if is_too_deep {
        VALUE_DEPTH.exceeded().in_phase(error.phase())
    } else {
        error
    }
    .with_code(code)
}

/// Returns the contract's name for the type of `value`.
#[inline(always)]
pub(super) fn type_name(value: Value<'_>) -> &'static str {
    match value {
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => "number",
        Value::Str(_) => "text",
        _ => value.type_name(),
    }
}

/// Makes the error for an argument whose type is `got` where `op` wants `want`.
#[cold]
pub(super) fn mismatch(op: &str, position: usize, want: &str, got: &str) -> Error {
    let details = [
        ("op", op.into()),
        ("arg", Data::from(position as u64)),
        ("want", want.into()),
        ("got", got.into()),
    ];
    Error::mistyped(format!(
        "`{op}` wants {want} at position {position}, but got {got}"
    ))
    .with_details(details)
}

#[cold]
pub(super) fn wrong_type(op: &str, position: usize, want: &str, got: Value<'_>) -> Error {
    mismatch(op, position, want, type_name(got))
}

/// Accepts only a bool as a condition. It is inlined because every test calls it.
#[inline(always)]
pub(super) fn truth(value: Value<'_>, op: &'static str, position: usize) -> Result<bool, Error> {
    if let Value::Bool(verdict) = value {
        Ok(verdict)
    } else {
        Err(wrong_type(op, position, "bool", value.aside()))
    }
}

/// Adds the op as the only detail of `error`.
#[cold]
pub(super) fn with_op(error: Error, op: &str) -> Error {
    error.with_details([("op", op.into())])
}

/// Adds the op and the contract's sentence `what` as the details of `error`.
#[cold]
pub(super) fn with_op_and_reason(error: Error, op: &str, what: &str) -> Error {
    error.with_details([("op", op.into()), ("what", what.into())])
}

/// Makes the error for a name that is not bound. A computed name may be data, so the message leaves it out. The details
/// repeat it, because the contract fixes them.
#[cold]
pub(super) fn unbound(name: &str, is_literal: bool) -> Error {
    let subject = if is_literal {
        format!("the name {}", suggest::quote(name))
    } else {
        "the computed name".to_owned()
    };
    with_op_and_reason(
        Error::new(ErrorKind::UnknownName, format!("{subject} is not bound")),
        "get",
        &format!("unbound name \"{name}\""),
    )
}
