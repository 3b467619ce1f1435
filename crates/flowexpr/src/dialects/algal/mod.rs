//! The `algal` dialect, `algal.expr.v1`: programs as JSON, with bounds and fuel that are exact by contract.

pub(crate) mod bounds;
mod collections;
mod compile;
mod completion;
pub(crate) mod errors;
mod numbers;
mod operands;
mod output;
mod schema;
mod scopes;
mod string_formats;
mod strings;
mod values;

use crate::base::Mode;
use crate::error::{Error, ErrorKind};
use crate::ir::{Connective, Expr, Function};
use crate::stdlib::encodings::sha256;
use crate::syntax::{Compiler, Gate, Language, Notation};
use crate::value::print::{JSON, PrintStyle};
use crate::value::{ToValue, Value, key_order};
pub use output::Output;

/// Returns `sha256:` and the digest of the canonical text of `program`. Neither spacing nor key order changes it.
///
/// # Errors
/// `limit` for a value that is too deep or too large, and `type` for an opaque one.
pub fn digest(program: &(impl ToValue + ?Sized)) -> Result<String, Error> {
    CANONICAL.print(program.to_value()).map(sha256)
}

pub(super) struct Algal;

pub(crate) static CANONICAL: PrintStyle = PrintStyle {
    doubles: true,
    key_order: Some(canonical_order),
    ..JSON
};
static CONDITION: Connective = Connective::lazy("condition", false, errors::truth);

/// These ops are functions. `and`, `or`, `if`, `get` and `quote` compile to nodes of the tree instead.
static OPS: [(&str, &[Function]); 5] = [
    ("Numbers", numbers::OPS),
    ("Tests", values::OPS),
    ("Lists and objects", collections::OPS),
    ("Binders", scopes::OPS),
    ("Strings", strings::OPS),
];

/// Orders keys as the contract's canonical text does: array indexes first, then the rest by UTF-16 code units.
fn canonical_order(left: &str, right: &str) -> std::cmp::Ordering {
    key_order::indexes_first(left, right).then_with(|| key_order::utf16(left, right))
}

impl Language for Algal {
    fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error> {
        match mode {
            Mode::Text => Err(Error::new(
                ErrorKind::Forbidden,
                "`algal` has no text templates",
            )),
            Mode::Condition => Ok(compile::program(compiler, source)?.into_condition(&CONDITION)),
            Mode::Expr | Mode::Template => compile::program(compiler, source),
        }
    }

    fn has_json_programs(&self) -> bool {
        true
    }

    fn notation(&self) -> Notation {
        Notation {
            special_forms: &compile::FORMS,
            json_scanner: Some(completion::scan),
            ..Notation::PLAIN
        }
    }

    fn condition_rule(&self) -> &'static Connective {
        &CONDITION
    }

    fn json(&self) -> &'static PrintStyle {
        &CANONICAL
    }

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        &OPS
    }

    fn gate(&self) -> Option<&'static Gate> {
        Some(&bounds::GATE)
    }

    fn finish_error(&self, error: Error) -> Error {
        errors::with_contract_code(error)
    }
}
