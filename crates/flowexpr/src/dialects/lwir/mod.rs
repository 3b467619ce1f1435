//! The `lwir` dialect: Little Workflow's `{{ }}` expressions, with JavaScript's numbers and coercions.

mod date;
mod functions;
mod operators;
mod parser;
mod paths;

use std::ops::Range;

use crate::analysis::Typing;
use crate::base::{Mode, suggest};
use crate::error::{Error, ErrorKind};
use crate::ir::{Connective, Expr, Function};
use crate::stdlib::encodings::sha256;
use crate::syntax::{Compiler, Cursor, Grammar, Language, Notation, TextBuilder};
use crate::value::print::{JSON, PrintStyle};
use crate::value::{ToValue, Value, key_order};

/// Returns `sha256:` and the digest of the canonical JSON (RFC 8785) of `value`. The hash of a whole document is its
/// lock.
///
/// # Errors
/// `limit` for a value that is too deep or too large, and `type` for an opaque one.
pub fn hash(value: &(impl ToValue + ?Sized)) -> Result<String, Error> {
    CANONICAL.print(value.to_value()).map(sha256)
}

/// Returns `sha256:` and the digest of the UTF-8 bytes of `text`, as a file of a `code.run` step states it.
pub fn text_digest(text: &str) -> String {
    sha256(text)
}

pub(super) struct Lwir;

/// This style writes what `JSON.stringify` does.
static STYLE: PrintStyle = PrintStyle {
    doubles: true,
    key_order: Some(key_order::indexes_first),
    embedded_null: Some("null"),
    ..JSON
};
/// This style writes the canonical JSON of RFC 8785.
static CANONICAL: PrintStyle = PrintStyle {
    doubles: true,
    key_order: Some(key_order::utf16),
    ..JSON
};

const INVALID: &str = "expression.invalid";
const INVALID_ROOT: &str = "expression.invalid_root";

/// Returns whether JavaScript counts `next` as white space.
fn is_space(next: char) -> bool {
    next == '\u{feff}' || next.is_whitespace() && next != '\u{85}'
}

/// Refuses the keys that neither a path nor an object of a template may have.
///
/// # Errors
/// `forbidden`, for `__proto__`, `constructor` and `prototype`.
pub fn check_key(key: &str) -> Result<(), Error> {
    if !matches!(key, "__proto__" | "constructor" | "prototype") {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Forbidden,
        format!("the key `{key}` is forbidden"),
    )
    .with_code("expression.forbidden_segment"))
}

/// Returns the byte range of each `{{ … }}` in `text`, braces included. Quotes do not hide one, and none holds a brace.
pub fn holes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let after = |from: usize| {
        next_hole(&text[from..]).map(|(open, length)| from + open..from + open + length + 4)
    };
    std::iter::successors(after(0), move |hole| after(hole.end))
}

/// Returns where the next `{{ … }}` starts, and the length of what is between its braces.
fn next_hole(text: &str) -> Option<(usize, usize)> {
    let mut from = 0;
    loop {
        let open = from + text[from..].find("{{")?;
        let length = text[open + 2..].find(['{', '}'])?;
        if length > 0 && text[open + 2 + length..].starts_with("}}") {
            return Some((open, length));
        }
        from = open + 1;
    }
}

/// Steps over `length` bytes of literal text, in which `{{` and `}}` are errors.
fn literal<'s>(cursor: &mut Cursor<'s>, length: usize) -> Result<&'s str, Error> {
    let Some(stray) = cursor.rest().as_bytes()[..length]
        .windows(2)
        .position(|pair| pair == b"{{" || pair == b"}}")
    else {
        return Ok(cursor.take(length));
    };
    cursor.at += stray;
    let error = Error::syntax(format!(
        "this `{}` belongs to no expression",
        &cursor.rest()[..2]
    ))
    .with_code(INVALID);
    Err(error
        .with_help("an expression cannot hold a brace, even in a string, and text cannot hold two in a row")
        .at(cursor.ahead(2)))
}

impl Grammar for Lwir {
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        parser::expression(compiler, cursor)
    }

    fn string(
        &self,
        compiler: &mut Compiler<'_>,
        mut cursor: Cursor<'_>,
        as_text: bool,
    ) -> Result<Expr, Error> {
        let whole = cursor.ahead(usize::MAX);
        let mut text = TextBuilder::default();
        while let Some((open, length)) = next_hole(cursor.rest()) {
            let before = literal(&mut cursor, open)?;
            cursor.at += 2;
            let hole = parser::expression(compiler, cursor.first(length))?;
            text.push(compiler, before, hole)?;
            cursor.at += length + 2;
        }
        let length = cursor.rest().len();
        let tail = literal(&mut cursor, length)?;
        Ok(
            match text.take_lone(tail, |padding| padding.chars().all(is_space)) {
                Some(lone) if as_text => {
                    text.push(compiler, "", lone)?;
                    text.finish("", &STYLE, whole)
                }
                Some(lone) => lone,
                None => text.finish(tail, &STYLE, whole),
            },
        )
    }

    fn check_key(&self, key: &str) -> Result<(), Error> {
        check_key(key)
    }
}

impl Language for Lwir {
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
            key_punctuation: &['$', '-'],
            roots: &parser::ROOTS,
            accessors_after: paths::accessors_after,
            ..Notation::PLAIN
        }
    }

    fn condition_rule(&self) -> &'static Connective {
        &operators::AND
    }

    fn json(&self) -> &'static PrintStyle {
        &STYLE
    }

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        const { &[("Functions", functions::FUNCTIONS)] }
    }

    fn typing(&self) -> Typing {
        Typing::Advisory
    }

    fn finish_error(&self, mut error: Error) -> Error {
        let (kind, Some(span)) = (error.kind(), error.span()) else {
            return error;
        };
        let diagnostic = error.diagnostic_mut();
        match (kind, &diagnostic.source[span]) {
            (ErrorKind::NotReady, step) => {
                diagnostic.message = format!("{} has not completed", suggest::quote(step))
            }
            (ErrorKind::Missing, "length") => {
                diagnostic.help.push("`len(…)` gives a length".to_owned())
            }
            _ => {}
        }
        error
    }
}
