//! Lists all that an expression may use. The parser builds nothing that is not named here, and no text is ever handed
//! to Python, so whatever this file forgets is refused.
//!
//! The grammar adds strings, numbers, lists and tuples; `.key`, `[index]` and `[start:stop:step]`, which read data and
//! nothing else; `and`, `or` and `not`; and `a if c else b`.

use super::helpers::{ACTIVE_MODELS, FIRST_NON_NONE, LEN};
use super::operators::{AT_LEAST, AT_MOST, EQUAL, GREATER, IN, IS, IS_NOT, LESS, NOT_IN, UNEQUAL};
use crate::ir::Function;
use crate::value::Data;

/// The names that an expression may start from.
pub const ROOTS: [&str; 3] = ["ctx", "steps", "env"];
pub(super) const HELPERS: &[Function] = &[FIRST_NON_NONE, ACTIVE_MODELS, LEN];
pub(super) const COMPARISONS: &[Function] = &[
    EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, IN, NOT_IN, IS, IS_NOT,
];

/// Returns the value of the constant called `name`.
pub(super) fn constant(name: &str) -> Option<Data> {
    match name {
        "None" | "none" => Some(Data::Null),
        "True" | "true" => Some(Data::Bool(true)),
        "False" | "false" => Some(Data::Bool(false)),
        _ => None,
    }
}

// These lists only choose the error: real Python that is refused is `forbidden`, and anything else is `syntax`.
pub(super) const FORBIDDEN_OPERANDS: [&str; 10] = [
    "-", "+", "~", "*", "**", "{", "lambda", "await", "yield", "...",
];
pub(super) const FORBIDDEN_OPERATORS: [&str; 17] = [
    "+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>", "for", "async", ":=", "(",
];
