//! `flow`: strict and typed, with filters and time. A mistake is an error that names it, never a plausible value.
//!
//! `flow-core` is the same language in its published grammar alone. One parser reads both, and [`Variant`] is its switch.

mod extensions;
mod filter_call;
mod habits;
mod literal;
mod mistakes;
mod operators;
mod parser;
mod postfix;
mod tokens;

use parser::Parser;
pub(super) use tokens::Variant;

use crate::analysis::Typing;
use crate::base::Mode;
use crate::error::Error;
use crate::ir::{Connective, Expr, Function};
use crate::stdlib;
use crate::syntax::{Compiler, Cursor, Grammar, Language, Notation, TextBuilder, recovery};
use crate::value::Value;
use crate::value::print::{JSON, PrintStyle};

pub(super) struct Flow(pub Variant);

impl Grammar for Flow {
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        let mut parser = Parser::new(compiler, cursor.trimmed(), self.0);
        parser.skip_padding();
        let expr = parser.whole_expression()?;
        let end = parser.cursor.at;
        parser.skip_padding();
        if !parser.cursor.is_done() {
            parser.cursor.at = end;
            return Err(parser.unexpected("an operator or the end"));
        }
        parser.finish(expr)
    }

    fn condition(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        if !cursor.trimmed().sees("{{") {
            return self.expression(compiler, cursor);
        }
        let mut parser = Parser::new(compiler, cursor.trimmed(), self.0);
        let expr = parser.interpolation()?;
        if !parser.cursor.is_done() {
            let error =
                Error::syntax("a condition is one expression, but text follows this interpolation");
            return Err(error
                .with_help("put all of the condition inside one `{{ }}`")
                .at(parser.cursor.ahead(usize::MAX)));
        }
        parser.finish(expr)
    }

    fn string(
        &self,
        compiler: &mut Compiler<'_>,
        cursor: Cursor<'_>,
        as_text: bool,
    ) -> Result<Expr, Error> {
        let whole = cursor.ahead(usize::MAX);
        let mut parser = Parser::new(compiler, cursor, self.0);
        let mut text = TextBuilder::default();
        let mut searched = 0;
        let mut has_met_block = false;
        while let Some(brace) = parser.cursor.rest()[searched..]
            .find('{')
            .map(|brace| searched + brace)
        {
            searched = brace + 1;
            match parser.cursor.peek_at(searched) {
                b'{' => searched = 0,
                b'%' if !has_met_block => {
                    has_met_block = true;
                    parser.warn_of_block(brace);
                    continue;
                }
                _ => continue,
            }
            let before = parser.cursor.take(brace);
            let open = parser.cursor;
            let hole = match parser.interpolation() {
                Ok(hole) => hole,
                Err(error) => {
                    parser.compiler.recover(error)?;
                    parser =
                        Parser::new(parser.compiler, recovery::after_interpolation(open), self.0);
                    recovery::unknown_value(open.ahead(2))
                }
            };
            text.push(parser.compiler, before, hole)?;
        }
        let tail = parser.cursor.rest();
        let lone = text.take_lone(tail, |padding| !as_text && padding.is_empty());
        parser.finish(lone.unwrap_or_else(|| text.finish(tail, &JSON, whole)))
    }
}

impl Language for Flow {
    fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error> {
        self.parse(compiler, mode, source)
    }

    fn notation(&self) -> Notation {
        let is_extended = self.0 == Variant::Extended;
        Notation {
            has_filters: true,
            has_lower_case_names: !is_extended,
            has_comments: is_extended,
            has_raw_strings: is_extended,
            operands: &["true", "false", "null", "not"],
            operators: if is_extended {
                &["and", "or", "in", "not in", "if", "else"]
            } else {
                &["and", "or", "in", "if", "else"]
            },
            ..Notation::PLAIN
        }
    }

    fn has_time(&self) -> bool {
        true
    }

    fn condition_rule(&self) -> &'static Connective {
        &operators::CONDITION
    }

    fn json(&self) -> &'static PrintStyle {
        &JSON
    }

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        &stdlib::SUBJECTS
    }

    fn typing(&self) -> Typing {
        Typing::Strict
    }

    fn finish_error(&self, error: Error) -> Error {
        habits::explain_name(mistakes::explain_hyphen(error))
    }
}
