//! Reads strict JSON from the tokens of `jsonc-parser`.
//!
//! That crate's own parser would build a whole tree, recursively, before any limit of ours could apply. So a small
//! state machine here follows the grammar instead.

use std::ops::Range;

use flowexpr::Data;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::YamlVersion;
use super::builder::{Builder, Collection, Properties};
use super::scalar::resolve;
use crate::document::error::ReadError;
use crate::document::tree::{Content, Node, Style};

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What the grammar allows next.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    /// After `[` or `{`.
    FirstOrEnd,
    /// After `,`.
    Another,
    Colon,
    /// After a value.
    CommaOrEnd,
}

pub(super) fn read(text: &str, mut builder: Builder<'_>) -> Result<Node, ReadError> {
    let mut scanner = Scanner::new(text, &STRICT);
    let mut expect = Expect::Value;
    while let Some((token, span)) = next_token(&mut scanner)? {
        expect = step(&mut builder, expect, token, span)?;
    }
    let cause = format!(
        "expected {}, but the file ends",
        describe(expect, builder.inside())
    );
    builder
        .finish()
        .ok_or_else(|| invalid(&cause, text.trim_end().len()..text.trim_end().len()))
}

/// Gives the next token with its span, or `None` at the end of the text.
fn next_token<'t>(
    scanner: &mut Scanner<'t>,
) -> Result<Option<(Token<'t>, Range<usize>)>, ReadError> {
    let previous_end = scanner.token_end();
    let token = scanner.scan().map_err(|error| {
        let mut cause = error.kind().to_string();
        let span = error.range().start..error.range().start;
        cause.get_mut(..1).map(str::make_ascii_lowercase);
        // The scanner's wording alone tells this fault from other bad escapes.
        if cause.contains("surrogate") {
            ReadError::lone_surrogate(span)
        } else {
            invalid(&cause, span)
        }
    })?;
    // The scanner passes over all of Unicode's white space, and no option stops it.
    let gap = &scanner.file_text()[previous_end..scanner.token_start()];
    if let Some((offset, c)) = gap
        .char_indices()
        .find(|(_, c)| !matches!(c, ' ' | '\t' | '\r' | '\n'))
    {
        let at = previous_end + offset;
        return Err(invalid(
            &format!("U+{:04X} is not white space here", u32::from(c)),
            at..at + c.len_utf8(),
        ));
    }
    Ok(token.map(|token| (token, scanner.token_start()..scanner.token_end())))
}

/// Passes one token to the builder if the grammar allows it here, and returns what may come after it.
fn step(
    builder: &mut Builder<'_>,
    expect: Expect,
    token: Token<'_>,
    span: Range<usize>,
) -> Result<Expect, ReadError> {
    use Expect::{Another, Colon, CommaOrEnd, FirstOrEnd, Value};
    let inside = builder.inside();
    let at_key = inside == Some(Collection::Map) && matches!(expect, FirstOrEnd | Another);
    let at_value = !at_key && matches!(expect, Value | FirstOrEnd | Another);
    let (content, style) = match (token, inside) {
        (Token::Colon, _) if expect == Colon => return Ok(Value),
        (Token::Comma, Some(_)) if expect == CommaOrEnd => return Ok(Another),
        (Token::CloseBracket, Some(Collection::List))
        | (Token::CloseBrace, Some(Collection::Map))
            if matches!(expect, FirstOrEnd | CommaOrEnd) =>
        {
            return builder.end(span).map(|()| CommaOrEnd);
        }
        (bracket @ (Token::OpenBracket | Token::OpenBrace), _) if at_value => {
            let collection = if bracket == Token::OpenBrace {
                Collection::Map
            } else {
                Collection::List
            };
            return builder
                .start(collection, Style::Flow, span, Properties::default())
                .map(|()| FirstOrEnd);
        }
        (Token::String(text), _) if at_key || at_value => {
            (Content::Scalar((*text).into()), Style::DoubleQuoted)
        }
        (Token::Number(text), _) if at_value => (resolve(text, YamlVersion::V1_2), Style::Plain),
        (Token::Boolean(value), _) if at_value => {
            (Content::Scalar(Data::Bool(value)), Style::Plain)
        }
        (Token::Null, _) if at_value => (Content::Scalar(Data::Null), Style::Plain),
        (Token::CommentLine(_) | Token::CommentBlock(_), _) => {
            return Err(invalid("comments are not allowed", span));
        }
        (Token::CloseBracket | Token::CloseBrace, _) if expect == Another => {
            return Err(invalid(
                "a comma is not allowed before a closing bracket",
                span,
            ));
        }
        _ => {
            return Err(invalid(
                &format!("expected {}", describe(expect, inside)),
                span,
            ));
        }
    };
    builder.scalar(Node::new(content, style, span), None)?;
    Ok(if at_key { Colon } else { CommaOrEnd })
}

/// Names what the grammar allows next, for an error message.
fn describe(expect: Expect, inside: Option<Collection>) -> &'static str {
    match (expect, inside) {
        (Expect::Colon, _) => "`:`",
        (Expect::CommaOrEnd, Some(Collection::List)) => "`,` or `]`",
        (Expect::CommaOrEnd, Some(Collection::Map)) => "`,` or `}`",
        (Expect::CommaOrEnd, None) => "the end of the file",
        (Expect::FirstOrEnd | Expect::Another, Some(Collection::Map)) => "a key in double quotes",
        _ => "a value",
    }
}

fn invalid(cause: &str, span: Range<usize>) -> ReadError {
    ReadError::syntax(format!("not valid JSON: {cause}"), span)
}
