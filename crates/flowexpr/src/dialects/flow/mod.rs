//! `flow`: strict and typed, with filters and time. A mistake is an error that names it, never a plausible value.

mod filter_call;
mod literal;
mod mistakes;
mod operators;
mod parser;
mod postfix;

use parser::Parser;

use crate::analysis::typing::Typing;
use crate::base::mode::Mode;
use crate::error::Error;
use crate::ir::function::Function;
use crate::ir::{Connective, Expr};
use crate::stdlib;
use crate::syntax::language::{Grammar, Language};
use crate::syntax::notation::Notation;
use crate::syntax::{Compiler, Cursor, TextBuilder};
use crate::value::Value;
use crate::value::print::{JSON, PrintStyle};

pub(super) struct Flow;

impl Grammar for Flow {
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        let mut parser = Parser::new(compiler, cursor.trimmed());
        let expr = parser.whole_expression()?;
        if !parser.cursor.is_done() {
            return Err(parser.unexpected("an operator or the end"));
        }
        parser.finish(expr)
    }

    fn condition(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        if !cursor.trimmed().sees("{{") {
            return self.expression(compiler, cursor);
        }
        let mut parser = Parser::new(compiler, cursor.trimmed());
        let expr = parser.interpolation()?;
        if !parser.cursor.is_done() {
            let error = Error::syntax("a condition is one expression, but text follows this interpolation");
            return Err(error
                .with_help("put all of the condition inside one `{{ }}`")
                .at(parser.cursor.ahead(usize::MAX)));
        }
        parser.finish(expr)
    }

    fn string(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>, as_text: bool) -> Result<Expr, Error> {
        let whole = cursor.ahead(cursor.rest().len());
        let (mut parser, mut text) = (Parser::new(compiler, cursor), TextBuilder::default());
        while let Some(length) = parser.cursor.rest().find("{{") {
            let (before, hole) = (parser.cursor.take(length), parser.interpolation()?);
            text.push(parser.compiler, before, hole)?;
        }
        let tail = parser.cursor.rest();
        let lone = text.take_lone(tail, |padding| !as_text && padding.is_empty());
        parser.finish(lone.unwrap_or_else(|| text.finish(tail, &JSON, whole)))
    }
}

impl Language for Flow {
    fn compile(&self, compiler: &mut Compiler<'_>, mode: Mode, source: Value<'_>) -> Result<Expr, Error> {
        self.parse(compiler, mode, source)
    }

    fn notation(&self) -> Notation {
        Notation {
            has_filters: true,
            operands: &["true", "false", "null", "not"],
            operators: &["and", "or", "in", "if", "else"],
            ..Notation::PLAIN
        }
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
        mistakes::explain_hyphen(error)
    }
}
