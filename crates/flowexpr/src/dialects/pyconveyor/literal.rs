//! Reads Python's number and string literals.

use super::lexer::Token;
use crate::error::Error;
use crate::syntax::Cursor;
use crate::value::Data;

/// Steps over digits with single underscores between them.
fn digits(cursor: &mut Cursor<'_>, radix: u32) {
    let is_digit = |byte: u8| char::from(byte).is_digit(radix);
    while !cursor.take_while(is_digit).is_empty()
        && cursor.peek() == b'_'
        && is_digit(cursor.peek_at(1))
    {
        cursor.at += 1;
    }
}

/// Reads a number. As in Python, only a keyword may follow it without a space.
pub(super) fn number<'s>(cursor: &mut Cursor<'s>) -> Result<Token<'s>, Error> {
    let start = cursor.at;
    let radix = match (cursor.peek(), cursor.peek_at(1).to_ascii_lowercase()) {
        (b'0', b'x') => 16,
        (b'0', b'o') => 8,
        (b'0', b'b') => 2,
        _ => 10,
    };
    let token = if radix == 10 {
        decimal(cursor)
    } else {
        prefixed(cursor, radix)
    };
    let runs_on = cursor.rest().starts_with(unicode_ident::is_xid_continue)
        && !["and", "else", "if", "in", "is", "not", "or"]
            .iter()
            .any(|keyword| cursor.sees(keyword));
    token.filter(|_| !runs_on).ok_or_else(|| {
        Error::syntax("malformed number").at(cursor.span(start).to(cursor.ahead(runs_on.into())))
    })
}

/// Reads an int that starts with `0x`, `0o` or `0b`. Returns `None` if it is malformed.
fn prefixed<'s>(cursor: &mut Cursor<'s>, radix: u32) -> Option<Token<'s>> {
    cursor.at += 2;
    cursor.eat("_");
    let start = cursor.at;
    digits(cursor, radix);
    (cursor.at > start).then(|| {
        Token::Number(
            i64::from_str_radix(&cursor.since(start).replace('_', ""), radix)
                .ok()
                .map(Data::Int),
        )
    })
}

/// Reads a decimal int or float. Returns `None` if it is malformed.
fn decimal<'s>(cursor: &mut Cursor<'s>) -> Option<Token<'s>> {
    let start = cursor.at;
    digits(cursor, 10);
    let whole_end = cursor.at;
    if cursor.eat(".") {
        digits(cursor, 10);
    }
    if cursor.eat_exponent(b'e').is_some() {
        digits(cursor, 10);
    }
    let text = cursor.since(start).replace('_', "");
    if cursor.eat("j") || cursor.eat("J") {
        return Some(Token::Refused {
            what: "an imaginary number",
            is_string: false,
        });
    }
    if cursor.at > whole_end {
        return Some(Token::Number(
            text.parse()
                .ok()
                .filter(|float: &f64| float.is_finite())
                .map(Data::Float),
        ));
    }
    // Python allows a leading zero only in zero itself.
    (!text.starts_with('0') || text.bytes().all(|digit| digit == b'0'))
        .then(|| Token::Number(text.parse().ok().map(Data::Int)))
}

/// Returns whether `name` may stand directly before a quote, as `r` does in `r'…'`.
pub(super) fn is_string_prefix(name: &str) -> bool {
    ["", "r", "u", "f", "b", "rf", "fr", "rb", "br"]
        .iter()
        .any(|prefix| name.eq_ignore_ascii_case(prefix))
}

/// Reads the next character, and turns any line break into `\n`.
fn next_char(cursor: &mut Cursor<'_>) -> Option<char> {
    if cursor.eat("\r\n") || cursor.eat("\r") {
        Some('\n')
    } else {
        cursor.next_char()
    }
}

/// Reads a string. The cursor is after `prefix`, at the opening quote.
pub(super) fn string<'s>(cursor: &mut Cursor<'s>, prefix: &str) -> Result<Token<'s>, Error> {
    let open = cursor.ahead(1);
    let is_triple = cursor.sees("'''") || cursor.sees("\"\"\"");
    let quote = cursor.take(if is_triple { 3 } else { 1 });
    let has = |letter: char| prefix.contains([letter, letter.to_ascii_uppercase()]);
    let mut refused = if has('f') {
        Some("an f-string")
    } else {
        has('b').then_some("a bytes literal")
    };
    let is_raw = has('r') || refused.is_some();
    let mut text = String::new();
    while !cursor.eat(quote) {
        match next_char(cursor).filter(|&next| is_triple || next != '\n') {
            None => return Err(Error::syntax("this string is never closed").at(open)),
            Some('\\') if is_raw => text.extend(['\\'].into_iter().chain(next_char(cursor))),
            Some('\\') if cursor.sees("N{") => refused = Some("a `\\N{…}` escape"),
            Some('\\') => escape(cursor, &mut text)?,
            Some(next) => text.push(next),
        }
    }
    Ok(refused.map_or(Token::Text(text), |what| Token::Refused {
        what,
        is_string: true,
    }))
}

/// Reads an escape and appends its character to `text`. The cursor is after the backslash.
fn escape(cursor: &mut Cursor<'_>, text: &mut String) -> Result<(), Error> {
    let start = cursor.at - 1;
    let (radix, least_digits, most_digits) = match cursor.peek() {
        b'0'..=b'7' => (8, 1, 3),
        b'x' => (16, 2, 2),
        b'u' => (16, 4, 4),
        b'U' => (16, 8, 8),
        // A `\N` without braces names no character, so these counts always fail.
        b'N' => (16, 1, 0),
        _ => {
            match next_char(cursor) {
                Some('\n') | None => {}
                Some(letter) => match "\\'\"nrtabfv".find(letter) {
                    Some(at) => text.push(b"\\'\"\n\r\t\x07\x08\x0c\x0b"[at].into()),
                    None => text.extend(['\\', letter]),
                },
            }
            return Ok(());
        }
    };
    cursor.at += usize::from(radix == 16);
    let digits = cursor.take(
        cursor
            .rest()
            .chars()
            .take(most_digits)
            .take_while(|digit| digit.is_digit(radix))
            .count(),
    );
    let decoded = u32::from_str_radix(digits, radix)
        .ok()
        .filter(|_| digits.len() >= least_digits)
        .and_then(char::from_u32);
    text.push(
        decoded.ok_or_else(|| {
            Error::syntax("this escape names no character").at(cursor.span(start))
        })?,
    );
    Ok(())
}
