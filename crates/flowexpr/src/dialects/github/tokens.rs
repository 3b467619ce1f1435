//! Reads the words and strings of an expression, and words the errors for what does not belong.

use crate::base::Span;
use crate::error::Error;
use crate::syntax::Cursor;

/// How the quotes of an expression are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Plain,
    /// The expression is the content of a string literal, so each of its quotes is written twice.
    Doubled,
}

pub(super) fn skip_space(cursor: &mut Cursor<'_>) {
    cursor.at += cursor.rest().len() - cursor.rest().trim_start().len();
}

/// Consumes the text up to the next white space, operator or bracket. Only a number runs through dots.
pub(super) fn word<'s>(cursor: &mut Cursor<'s>) -> &'s str {
    let is_number = starts_number(cursor.peek());
    let ends = |next: char| match next {
        '(' | ')' | '[' | ']' | ',' | '!' | '<' | '>' | '=' | '&' | '|' => true,
        '.' => !is_number,
        _ => next.is_whitespace(),
    };
    cursor.take(cursor.rest().find(ends).unwrap_or(cursor.rest().len()))
}

pub(super) fn starts_number(first: u8) -> bool {
    matches!(first, b'0'..=b'9' | b'+' | b'-' | b'.')
}

/// Returns whether `word` can be a root, a function, a key after a dot, or the id of a job or a step.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

/// Consumes a string literal, and returns its content.
pub(super) fn string(cursor: &mut Cursor<'_>, quoting: Quoting) -> Result<String, Error> {
    let quote = if quoting == Quoting::Doubled {
        "''"
    } else {
        "'"
    };
    let (opening, mut content) = (cursor.ahead(1), String::new());
    cursor.eat(quote);
    loop {
        content.push_str(cursor.take_while(|byte| byte != b'\''));
        if !cursor.eat(quote) {
            return Err(Error::syntax("this string is not closed")
                .with_help("write `''` for a quote in a string")
                .at(opening));
        }
        if !cursor.eat(quote) {
            return Ok(content);
        }
        content.push('\'');
    }
}

/// Makes the error for finding the token at `cursor` where `wanted` should be.
#[cold]
pub(super) fn unexpected(mut cursor: Cursor<'_>, wanted: &str) -> Error {
    let (start, rest) = (cursor.at, cursor.rest());
    if word(&mut cursor).is_empty()
        && cursor
            .take_while(|byte| b"=&|<>!".contains(&byte))
            .is_empty()
    {
        cursor.next_char();
    }
    let (span, token) = (cursor.span(start), cursor.since(start));
    let error = cursor.expected(wanted, span);
    let respelt = |error: Error, right: &str| {
        error
            .with_help(format!("write `{right}`"))
            .with_fix(span, right)
    };
    match token {
        "=" | "===" if wanted.contains("operator") => respelt(error, "=="),
        "=" if rest.starts_with('=') => error.with_help("the comparisons are `==` and `!=`"),
        "&" | "and" | "AND" => respelt(error, "&&"),
        "|" | "or" | "OR" => respelt(error, "||"),
        "in" => error.with_help("write `contains(list, item)`"),
        "?" => error.with_help("write `case(test, a, b)`"),
        "+" | "-" | "*" | "/" | "%" => {
            error.with_help("there is no arithmetic; `format('{0}{1}', a, b)` joins text")
        }
        _ if token.starts_with('"') => double_quoted(error, span, rest),
        _ if token.starts_with(['‘', '’', '“', '”']) => {
            error.with_help("this quote is typographic; a string stands in plain single quotes")
        }
        _ if token.starts_with("${{") => {
            error.with_help("this is an expression already, so leave out the inner `${{ }}`")
        }
        _ if token.starts_with('$') => error
            .with_help("no shell reads this; write `env.NAME`, or `github.ref` for `$GITHUB_REF`"),
        _ => error,
    }
}

/// Helps with a string in double quotes, which `rest` starts with.
fn double_quoted(error: Error, token: Span, rest: &str) -> Error {
    let error = error.with_help("a string stands in single quotes");
    match rest[1..].split_once('"') {
        Some((content, _)) if !content.contains(['\'', '\\', '}']) => {
            let start = token.start as usize;
            error.with_fix(
                Span::new(start, start + content.len() + 2),
                format!("'{content}'"),
            )
        }
        _ => error,
    }
}
