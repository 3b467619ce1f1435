//! The parsing of literals: strings, numbers and durations.

use std::borrow::Cow;

use super::parser::Parser;
use crate::base::float::parse_float;
use crate::base::span::Span;
use crate::error::Error;
use crate::ir::Expr;
use crate::value::{Data, Duration, DurationLiteral};

impl<'s> Parser<'_, '_, 's> {
    #[inline(never)]
    pub fn literal(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let value = match self.cursor.peek() {
            b'0'..=b'9' => self.number()?,
            _ if self.sees_string() => Data::from(&*self.string_literal()?),
            _ => return Err(self.no_operand()),
        };
        Ok(Expr::literal(value, self.cursor.span(start)))
    }

    /// Parses a string, quoted or raw. The result borrows from the source unless the string has escapes.
    pub fn string_literal(&mut self) -> Result<Cow<'s, str>, Error> {
        if self.cursor.peek() == b'r' {
            return self.raw_string().map(Cow::Borrowed);
        }
        let open = self.cursor.ahead(1);
        let quote = self.cursor.peek();
        self.cursor.at += 1;
        let is_plain = |byte: u8| byte >= b' ' && byte != quote && byte != b'\\';
        let mut text = Cow::Borrowed(self.cursor.take_while(is_plain));
        loop {
            match self.cursor.peek() {
                b'\\' => text.to_mut().push(self.escape()?),
                next if next == quote => {
                    self.cursor.at += 1;
                    return Ok(text);
                }
                _ => return Err(self.unfinished_string(open, false)),
            }
            text.to_mut().push_str(self.cursor.take_while(is_plain));
        }
    }

    /// Parses `r"…"`, in which a backslash is itself.
    #[inline(never)]
    fn raw_string(&mut self) -> Result<&'s str, Error> {
        let start = self.cursor.at;
        let open = self.cursor.ahead(2);
        let quote = self.cursor.peek_at(1);
        self.cursor.at += 2;
        let text = self.cursor.take_while(|byte| byte >= b' ' && byte != quote);
        if self.cursor.peek() != quote {
            return Err(self.unfinished_string(open, true));
        }
        self.cursor.at += 1;
        if self.is_extended() {
            Ok(text)
        } else {
            Err(self.raw_string_in_core(start))
        }
    }

    /// The error for a string that stops at the cursor, because the source ends or a control character follows.
    #[cold]
    fn unfinished_string(&self, open: Span, is_raw: bool) -> Error {
        let escape = match self.cursor.peek() {
            _ if self.cursor.is_done() => {
                return Error::syntax("this string is never closed").at(open);
            }
            b'\n' => r"\n".to_owned(),
            b'\r' => r"\r".to_owned(),
            b'\t' => r"\t".to_owned(),
            control => format!(r"\u{{{control:x}}}"),
        };
        let error =
            Error::syntax("a string cannot hold a raw control character").at(self.cursor.ahead(1));
        if is_raw {
            return error.with_help(format!("write `{escape}`, in a string without the `r`"));
        }
        error
            .with_help(format!("write `{escape}`"))
            .with_guess(self.cursor.ahead(1), escape)
    }

    fn escape(&mut self) -> Result<char, Error> {
        let start = self.cursor.at;
        let backslash = self.cursor.ahead(1);
        self.cursor.at += 1;
        match self.cursor.next_char() {
            Some(same @ ('\\' | '"' | '\'')) => Ok(same),
            Some('n') => Ok('\n'),
            Some('r') => Ok('\r'),
            Some('t') => Ok('\t'),
            Some('u') => {
                let digits = if self.cursor.eat("{") {
                    self.cursor.take_while(|byte| byte.is_ascii_hexdigit())
                } else {
                    ""
                };
                let code = u32::from_str_radix(digits, 16)
                    .ok()
                    .filter(|_| self.cursor.eat("}") && digits.len() <= 6);
                code.and_then(char::from_u32).ok_or_else(|| {
                    Error::syntax("this escape names no character")
                        .with_help(r"write 1 to 6 hex digits in braces, as in `\u{e9}`; surrogates are not characters")
                        .at(self.cursor.span(start))
                })
            }
            _ => Err(
                Error::syntax(format!("there is no escape `{}`", self.cursor.since(start)))
                    .with_help(format!(
                        "for a backslash, as in a pattern, write `\\{}`",
                        self.cursor.since(start)
                    ))
                    .with_hints(
                        self.is_extended()
                            .then(|| r#"or write a raw string, as in `r"\d+"`"#.to_owned()),
                    )
                    .with_fix(backslash, r"\\")
                    .at(self.cursor.span(start)),
            ),
        }
    }

    /// Parses an int, a float or a duration. One that overflows becomes null, with a deferred error.
    fn number(&mut self) -> Result<Data, Error> {
        let start = self.cursor.at;
        if let Some(literal) = DurationLiteral::scan(self.cursor.rest()) {
            return self.duration(&literal);
        }
        self.cursor.digits();
        let whole_end = self.cursor.at;
        if self.cursor.peek() == b'.' && self.cursor.peek_at(1).is_ascii_digit() {
            self.cursor.at += 1;
            self.cursor.digits();
        }
        if self.cursor.eat_exponent(b'e').is_some() {
            self.cursor.digits();
        }
        let text = self.cursor.since(start);
        let (value, kind) = if self.cursor.at == whole_end {
            (text.parse().ok().map(Data::Int), "an int")
        } else if let Some(unit) = Duration::unit(self.cursor.rest()) {
            return Err(self.fractional_duration(start, unit));
        } else {
            (
                parse_float(text)
                    .filter(|float: &f64| float.is_finite())
                    .map(Data::Float),
                "a float",
            )
        };
        Ok(value.unwrap_or_else(|| {
            self.defer(
                Error::overflow(format!("the number is too large for {kind}"))
                    .at(self.cursor.span(start)),
            );
            Data::Null
        }))
    }

    fn duration(&mut self, literal: &DurationLiteral) -> Result<Data, Error> {
        let span = self.cursor.ahead(literal.bytes);
        self.cursor.at += literal.bytes;
        let duration = Duration::checked(literal.millis);
        if !literal.descending {
            let error = Error::syntax(
                "the units of a duration go from largest to smallest, each at most once",
            )
            .at(span);
            return Err(match duration {
                Ok(duration) => error
                    .with_help(format!("write `{duration}`"))
                    .with_fix(span, duration.to_string()),
                Err(_) => error,
            });
        }
        Ok(duration.map(Data::Duration).unwrap_or_else(|error| {
            self.defer(error.at(span));
            Data::Null
        }))
    }
}
