//! The `github` dialect: the `${{ }}` expressions of GitHub Actions, as the runner evaluates them.
//!
//! Nothing is ever missing, scalars are coerced to compare them, and case is ignored nearly everywhere. `parser` reads
//! one expression, `strings` the conditions and texts around expressions, and `template` whole values.

mod calls;
mod coerce;
pub mod for_formats;
mod from_json;
mod functions;
mod identity;
mod operators;
mod outline;
mod parser;
mod paths;
mod status;
mod strings;
mod template;
mod to_json;
mod tokens;

use crate::analysis::Typing;
use crate::base::Mode;
use crate::error::Error;
use crate::ir::{Connective, Expr, Function};
use crate::syntax::{Compiler, Language, Notation};
use crate::value::Value;
use crate::value::print::{JSON, PrintStyle};

pub(super) struct Github;

impl Language for Github {
    fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error> {
        let text;
        let source = match (mode, source) {
            (Mode::Template, _) => return template::compile(compiler, source),
            // YAML may have read the value of an `if` or of a text field as another scalar.
            (
                Mode::Condition | Mode::Text,
                Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_),
            ) => {
                text = for_formats::text(source);
                Value::Str(&text)
            }
            _ => source,
        };
        let cursor = compiler.open(source)?;
        match mode {
            Mode::Condition => strings::condition(compiler, cursor),
            Mode::Text => strings::text(compiler, cursor),
            _ => strings::expression(compiler, cursor),
        }
    }

    fn notation(&self) -> Notation {
        Notation {
            hole: "${{",
            doubles_quotes: true,
            has_loose_keys: true,
            scoped_functions: &["success", "failure", "cancelled", "always", "hashFiles"],
            key_punctuation: &['-'],
            roots: &paths::ROOTS,
            special_forms: &[calls::CASE],
            ..Notation::PLAIN
        }
    }

    fn condition_rule(&self) -> &'static Connective {
        &operators::CONDITION
    }

    fn json(&self) -> &'static PrintStyle {
        &PrintStyle {
            doubles: true,
            ..JSON
        }
    }

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        static BY_SUBJECT: [(&str, &[Function]); 2] = [
            ("Functions", &functions::FUNCTIONS),
            ("The state of the run", &status::FUNCTIONS),
        ];
        &BY_SUBJECT
    }

    fn public_roots(&self) -> &'static [&'static str] {
        &["env"]
    }

    fn typing(&self) -> Typing {
        Typing::Advisory
    }
}
