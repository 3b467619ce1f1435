//! The `lemonade` dialect: `${path}` references, and conditions in which every operand is evaluated.

mod guards;
mod number;
mod operators;
mod parser;

// Only the workflow crate's lints use these.
#[doc(hidden)]
pub use guards::{FutileGuard, Hazard, futile_guard};

use crate::base::Mode;
use crate::error::{Error, ErrorKind};
use crate::ir::{Connective, Expr};
use crate::syntax::{Compiler, Cursor, Grammar, Language, Notation, TextBuilder};
use crate::value::print::{JSON, PrintStyle, write_pointed_float};
use crate::value::{Data, Value};

/// Follows a bare path such as `choices.0.text` in `data`, as a step's `extract` does in its output.
pub fn select<'d>(data: &'d Data, path: &str) -> Option<&'d Data> {
    path.split('.').try_fold(data, |data, segment| match data {
        Data::List(list) => list.get(usize::try_from(parser::index_in(segment)?).ok()?),
        _ => data.get(segment),
    })
}

pub(super) struct Lemonade;

static STYLE: PrintStyle = PrintStyle {
    float: write_pointed_float::<15>,
    embedded_null: Some(""),
    rounds_huge_integers: true,
    ..JSON
};

impl Grammar for Lemonade {
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        if cursor.is_done() {
            return Ok(Expr::literal(true, cursor.ahead(0)));
        }
        parser::condition(compiler, cursor)
    }

    fn string(
        &self,
        compiler: &mut Compiler<'_>,
        mut cursor: Cursor<'_>,
        as_text: bool,
    ) -> Result<Expr, Error> {
        let whole = cursor.ahead(usize::MAX);
        let mut text = TextBuilder::default();
        // A string that is exactly one reference gives that value with its type.
        let keeps_type = !as_text && cursor.rest().matches("${").nth(1).is_none();
        while let Some(length) = cursor.rest().find("${") {
            let before = cursor.take(length);
            cursor.begin_expression();
            let hole = parser::reference(compiler, &mut cursor).map_err(help_with_literal_text)?;
            text.push(compiler, before, hole)?;
        }
        let lone = text.take_lone(cursor.rest(), |padding| keeps_type && padding.is_empty());
        Ok(lone.unwrap_or_else(|| text.finish(cursor.rest(), &STYLE, whole)))
    }
}

impl Language for Lemonade {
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
            has_references: true,
            ..Notation::PLAIN
        }
    }

    fn condition_rule(&self) -> &'static Connective {
        &operators::AND
    }

    fn json(&self) -> &'static PrintStyle {
        &STYLE
    }
}

/// The only syntax error of a template is a `${` that is never closed, which its writer may have meant as text.
fn help_with_literal_text(error: Error) -> Error {
    if error.kind() != ErrorKind::Syntax {
        return error;
    }
    error
        .with_help("the Lemonade server passes such text on unchanged, but flowexpr takes it for a mistake")
        .with_help("if it is meant as text, put it in `inputs` and refer to it, as in `${inputs.prompt}`")
}
