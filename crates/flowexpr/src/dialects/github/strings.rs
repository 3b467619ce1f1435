//! Compiles the strings that expressions stand in: a bare expression, a text with holes, and the value of an `if`.
//!
//! GitHub rewrites each of them as one expression, and its limits on length and depth apply to that. A text becomes a
//! call of `format`, and a condition gains `success() && (…)`.

use std::ops::Range;

use super::coerce::{TEXT, is_container, text as text_of};
use super::functions::MOST_ARGUMENTS;
use super::operators::{AND, CONDITION};
use super::parser::{self, MOST_DEPTH, Parsed};
use super::status;
use super::tokens::{self, Quoting};
use crate::base::Span;
use crate::error::{Error, ErrorKind};
use crate::ir::{Chain, Expr, Function, Intrinsic, Link, Op, Portable};
use crate::syntax::{Compiler, Cursor, TextBuilder};
use crate::value::{Data, Value, key_order};

/// The most UTF-16 units in an expression.
const MOST_LENGTH: usize = 21_000;

/// This gives the text of a lone hole in a text field.
static TEXT_FIELD: Function = Function::unary("", &|m, &value| {
    if is_container(value)? {
        return Err(value
            .is_not("text")
            .with_help("`toJSON(…)` gives the text of an array or an object")
            .into());
    }
    Ok(Value::Str(text_of(m, value)?))
})
.acts_as(Intrinsic::ImplicitAccessor)
.ported_as(Portable::KeepText)
.typed(&["T -> string"]);

/// Returns the bytes of each `${{ … }}` in `text`, braces included. One that is not closed is the error, with its start.
pub fn holes(text: &str) -> impl Iterator<Item = Result<Range<usize>, usize>> {
    let after = move |from: usize| {
        let bytes = text.as_bytes();
        let mut dollars = memchr::memchr_iter(b'$', &bytes[from..]).map(|at| from + at);
        let open = dollars.find(|&at| bytes[at..].starts_with(b"${{"))?;
        let mut is_quoted = false;
        let close = (open + 3..bytes.len()).find(|&at| {
            is_quoted ^= bytes[at] == b'\'';
            !is_quoted && bytes[at..].starts_with(b"}}")
        });
        Some(close.map(|close| open..close + 2).ok_or(open))
    };
    std::iter::successors(after(0), move |hole| after(hole.as_ref().ok()?.end))
}

/// Returns what stands in the hole, without white space around it, if the whole of `cursor` is one hole.
pub(super) fn lone_hole(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    let whole = 0..cursor.rest().len();
    (cursor.sees("${{") && holes(cursor.rest()).next()? == Ok(whole.clone()))
        .then(|| inside(cursor, whole))
}

/// Returns a cursor on what stands in the `hole` of the rest of `cursor`.
fn inside(mut cursor: Cursor<'_>, hole: Range<usize>) -> Cursor<'_> {
    cursor.at += hole.start + "${{".len();
    cursor.first(hole.len() - "${{}}".len()).trimmed()
}

pub(super) fn expression(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let (parsed, _) = bare(compiler, cursor, Quoting::Plain)?;
    within_depth(compiler, parsed, cursor)
}

/// Compiles a string of a template. A lone hole keeps its type.
pub(super) fn value(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let parsed = match lone_hole(cursor) {
        Some(hole) => {
            check_not_blank(hole, cursor.ahead(usize::MAX))?;
            let (parsed, _) = bare(compiler, hole, Quoting::Plain)?;
            compiler
                .count_nodes(hole.rest().len())
                .map_err(|error| error.at(parsed.expr.span))?;
            parsed
        }
        None => mixed(compiler, cursor)?.0,
    };
    within_depth(compiler, parsed, cursor)
}

/// Compiles a text field.
pub(super) fn text(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let expr = value(compiler, cursor)?;
    if matches!(expr.op, Op::Text(_) | Op::Const(Data::Str(_))) {
        return Ok(expr);
    }
    // The hole stays a node of its own, so that an explanation shows its value before it becomes text.
    let (span, whole) = (expr.span, cursor.ahead(usize::MAX));
    let links = vec![Link::new(&TEXT_FIELD, Vec::new(), span, whole)];
    Ok(Expr::new(
        Op::Chain(Box::new(Chain::new(expr, links))),
        whole,
    ))
}

/// Compiles the value of an `if`.
pub(super) fn condition(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let whole = cursor.ahead(usize::MAX);
    let source = match lone_hole(cursor) {
        Some(hole) => {
            check_not_blank(hole, whole)?;
            Some(
                literal_content(hole).map_or((hole, Quoting::Plain), |content| {
                    (content, Quoting::Doubled)
                }),
            )
        }
        None => holes(cursor.rest())
            .next()
            .is_none()
            .then_some((cursor, Quoting::Plain)),
    };
    let (mut parsed, length) = match source {
        Some((source, _)) if source.trimmed().is_done() => {
            return Ok(implied_success(compiler, whole).into_condition(&CONDITION));
        }
        Some((source, quoting)) => bare(compiler, source, quoting)?,
        None => mixed(compiler, cursor)?,
    };
    if parsed.calls_status_function {
        return Ok(within_depth(compiler, parsed, cursor)?.into_condition(&CONDITION));
    }
    check_length(length + "success() && ()".len(), whole)?;
    let is_conjunction =
        matches!(&parsed.expr.op, Op::Logic(logic) if std::ptr::eq(logic.connective, &AND));
    parsed.depth += usize::from(!is_conjunction);
    let written = within_depth(compiler, parsed, cursor)?;
    let span = written.span;
    Ok(Expr::joined(
        &CONDITION,
        vec![implied_success(compiler, Span::NONE), written],
        span,
    ))
}

fn implied_success(compiler: &mut Compiler<'_>, span: Span) -> Expr {
    status::call(compiler, &status::FUNCTIONS[0], Vec::new(), span, span)
}

/// Returns a cursor on the content of the string literal that is all of `hole`, if it is one.
fn literal_content(mut hole: Cursor<'_>) -> Option<Cursor<'_>> {
    let mut after = hole;
    let is_literal =
        hole.eat("'") && tokens::string(&mut after, Quoting::Plain).is_ok() && after.is_done();
    is_literal.then(|| hole.first(hole.rest().len() - 1))
}

/// Parses an expression without a hole around it, and returns it with its length.
fn bare(
    compiler: &mut Compiler<'_>,
    cursor: Cursor<'_>,
    quoting: Quoting,
) -> Result<(Parsed, usize), Error> {
    let mut length = key_order::utf16_length(cursor.rest());
    if quoting == Quoting::Doubled {
        length -= cursor.rest().matches("''").count();
    }
    check_length(length, cursor.ahead(usize::MAX))?;
    Ok((parse_within_bytes(compiler, cursor, quoting)?, length))
}

/// Parses an expression that is within the host's limit on bytes, which may be lower than GitHub's on length.
fn parse_within_bytes(
    compiler: &mut Compiler<'_>,
    cursor: Cursor<'_>,
    quoting: Quoting,
) -> Result<Parsed, Error> {
    let mut end = cursor;
    end.begin_expression();
    end.at += cursor.rest().len();
    end.check_size()?;
    parser::parse(compiler, cursor, quoting)
}

/// Parses text that is not one hole, and returns it with the length of the call of `format` that it stands for.
fn mixed(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<(Parsed, usize), Error> {
    let (source, whole) = (cursor.rest(), cursor.ahead(usize::MAX));
    let length = length_as_format(source);
    check_length(length, whole)?;
    let (mut text, mut end, mut count) = (TextBuilder::default(), 0, 0);
    let (mut depth, mut calls_status_function) = (0, false);
    for hole in holes(source) {
        let span_of = |bytes: Range<usize>| {
            Span::new(
                whole.start as usize + bytes.start,
                whole.start as usize + bytes.end,
            )
        };
        let hole = hole.map_err(|open| {
            let error = Error::syntax("this `${{` is not closed").at(span_of(open..open + 3));
            error.with_help(
                "end it with `}}` outside quotes, or write `${{ '${{' }}` for the text itself",
            )
        })?;
        let content = inside(cursor, hole.clone());
        check_not_blank(content, span_of(hole.clone()))?;
        let parsed = parse_within_bytes(compiler, content, Quoting::Plain)?;
        depth = depth.max(parsed.depth);
        calls_status_function |= parsed.calls_status_function;
        text.push(compiler, &source[end..hole.start], parsed.expr)?;
        (end, count) = (hole.end, count + 1);
    }
    if count >= MOST_ARGUMENTS {
        let message = format!(
            "a string may have {} expressions, and this one has {count}",
            MOST_ARGUMENTS - 1
        );
        return Err(Error::new(ErrorKind::Arity, message).at(whole));
    }
    let expr = text.finish(&source[end..], &TEXT, whole);
    Ok((
        Parsed {
            expr,
            depth: depth + 1,
            calls_status_function,
        },
        length,
    ))
}

/// Returns the length of `format('…', a, b)` for `source`, or 0 if it has no hole or one that is not closed.
fn length_as_format(source: &str) -> usize {
    let of_literal = |text: &str| {
        key_order::utf16_length(text) + text.bytes().filter(|byte| b"'{}".contains(byte)).count()
    };
    let (mut length, mut end) = ("format('')".len(), 0);
    for (number, hole) in holes(source).enumerate() {
        let Ok(hole) = hole else { return 0 };
        let argument = key_order::utf16_length(source[hole.start + 3..hole.end - 2].trim());
        length += of_literal(&source[end..hole.start])
            + "{}, ".len()
            + itoa::Buffer::new().format(number).len()
            + argument;
        end = hole.end;
    }
    if end == 0 {
        0
    } else {
        length + of_literal(&source[end..])
    }
}

fn check_not_blank(content: Cursor<'_>, hole: Span) -> Result<(), Error> {
    if content.is_done() {
        Err(Error::syntax("this `${{ }}` has no expression").at(hole))
    } else {
        Ok(())
    }
}

fn check_length(length: usize, span: Span) -> Result<(), Error> {
    if length <= MOST_LENGTH {
        return Ok(());
    }
    let message =
        format!("the expression has {length} characters, and GitHub's limit is {MOST_LENGTH}");
    let help =
        "the text around a `${{ }}` counts too, so hand a long script its values through `env`";
    Err(Error::new(ErrorKind::Limit, message)
        .with_help(help)
        .at(span))
}

fn within_depth(
    compiler: &Compiler<'_>,
    parsed: Parsed,
    source: Cursor<'_>,
) -> Result<Expr, Error> {
    let nesting = compiler.settings.limits.nesting;
    let error = if parsed.depth > MOST_DEPTH {
        let message = format!(
            "the expression is {} levels deep, and GitHub's limit is {MOST_DEPTH}",
            parsed.depth
        );
        Error::new(ErrorKind::Limit, message)
    } else if parsed.depth - 1 > nesting {
        Error::limit("the expression is nested too deeply", "nesting", nesting)
    } else {
        return Ok(parsed.expr);
    };
    Err(error.at(source.ahead(usize::MAX)))
}
