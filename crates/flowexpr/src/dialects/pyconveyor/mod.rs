//! The `pyconveyor` dialect: a whitelisted subset of Python's expressions, over JSON values.

mod access;
mod divergences;
mod helpers;
mod lexer;
mod literal;
mod objects;
mod operators;
mod parser;
mod postfix;
mod repr;
mod results;
mod similarity;
mod whitelist;

use std::ops::Range;

pub use divergences::divergences;
#[doc(hidden)]
pub use results::{object_divergences, refuse_fields};
pub use similarity::suggest;
pub use whitelist::ROOTS;

use crate::base::Mode;
use crate::error::Error;
use crate::ir::{Connective, Expr, Function};
use crate::syntax::{Compiler, Cursor, Grammar, Language, Notation, TextBuilder};
use crate::value::Value;
use crate::value::print::PrintStyle;

pub(super) struct Pyconveyor;

/// Returns where the next `{{ … }}` starts, and the length of what is between its braces.
fn next_placeholder(text: &str) -> Option<(usize, usize)> {
    let open = text.find("{{")?;
    Some((open, text[open + 2..].find("}}")?))
}

/// Returns the byte range between the braces of each placeholder in `text`.
///
/// ```
/// assert!(flowexpr::pyconveyor::placeholders("{{ a }} or {{b}} {{").eq([2..5, 13..14]));
/// ```
pub fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    let after = |at: usize| {
        next_placeholder(&text[at..]).map(|(open, length)| at + open + 2..at + open + 2 + length)
    };
    std::iter::successors(after(0), move |inside| after(inside.end + 2))
}

impl Grammar for Pyconveyor {
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        parser::expression(compiler, cursor.trimmed())
    }

    fn condition(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        if cursor.is_done() {
            return Ok(Expr::literal(true, cursor.ahead(0)));
        }
        let trimmed = cursor.trimmed().rest();
        match next_placeholder(trimmed) {
            Some((0, length)) if length + 4 == trimmed.len() => {
                self.string(compiler, cursor, false)
            }
            _ => self.expression(compiler, cursor),
        }
    }

    fn string(
        &self,
        compiler: &mut Compiler<'_>,
        mut cursor: Cursor<'_>,
        as_text: bool,
    ) -> Result<Expr, Error> {
        let whole = cursor.ahead(usize::MAX);
        let mut text = TextBuilder::default();
        while let Some((open, length)) = next_placeholder(cursor.rest()) {
            let before = cursor.take(open);
            cursor.at += 2;
            let hole = self.expression(compiler, cursor.first(length))?;
            text.push(compiler, before, hole)?;
            cursor.at += length + 2;
        }
        let lone = text.take_lone(cursor.rest(), |padding| {
            !as_text && padding.trim().is_empty()
        });
        Ok(lone.unwrap_or_else(|| text.finish(cursor.rest(), &repr::TEXT, whole)))
    }
}

impl Language for Pyconveyor {
    fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error> {
        self.parse(compiler, mode, source)
    }

    fn notation(&self) -> Notation {
        Notation {
            roots: &ROOTS,
            operands: &["True", "False", "None", "not"],
            operators: &["and", "or", "in", "not", "is", "if", "else"],
            ..Notation::PLAIN
        }
    }

    fn operates_on_host_objects(&self) -> bool {
        true
    }

    fn condition_rule(&self) -> &'static Connective {
        &operators::CONDITION
    }

    fn json(&self) -> &'static PrintStyle {
        &repr::JSON
    }

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        const { &[("Helpers", whitelist::HELPERS)] }
    }
}
