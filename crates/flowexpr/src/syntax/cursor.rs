//! A position in one source string, with the bounds on an expression's size and nesting.
//!
//! The small methods are inlined because parsers in other modules call them for every byte or token.

use crate::base::{Limits, Span};
use crate::error::Error;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'s> {
    text: &'s str,
    /// The position in `text`.
    pub at: usize,
    /// The offset of `text` in the program's sources.
    base: usize,
    limits: &'s Limits,
    expression_start: usize,
    nesting: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(text: &'s str, base: usize, limits: &'s Limits) -> Self {
        Self {
            text,
            at: 0,
            base,
            limits,
            expression_start: 0,
            nesting: 0,
        }
    }

    /// Leaves out white space at both ends of what remains.
    #[inline]
    pub fn trimmed(mut self) -> Self {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.first(self.rest().trim_end().len())
    }

    /// Returns a cursor that sees only the next `bytes`, as one expression.
    pub fn first(self, bytes: usize) -> Self {
        Self {
            text: &self.text[..self.at + bytes],
            expression_start: self.at,
            ..self
        }
    }

    /// Consumes and returns the next `bytes`.
    #[inline]
    pub fn take(&mut self, bytes: usize) -> &'s str {
        self.at += bytes;
        self.since(self.at - bytes)
    }

    /// The error for finding the text of `span` where `wanted` should be.
    #[cold]
    pub fn expected(&self, wanted: &str, span: Span) -> Error {
        let found = match self.text(span) {
            "" => "the end".to_owned(),
            odd if odd.starts_with(|first: char| first.is_control() || first.is_whitespace()) => {
                format!("`{}`", odd.escape_unicode())
            }
            text => crate::base::suggest::quote(text),
        };
        Error::syntax(format!("expected {wanted}, found {found}")).at(span)
    }

    #[inline]
    pub fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// The text from `start` to here.
    #[inline]
    pub fn since(&self, start: usize) -> &'s str {
        &self.text[start..self.at]
    }

    /// The text of a span that this cursor made.
    pub fn text(&self, span: Span) -> &'s str {
        &self.text[span.start as usize - self.base..span.end as usize - self.base]
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// The next byte, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.at + ahead)
            .copied()
            .unwrap_or(0)
    }

    /// Returns whether `token` comes next.
    #[inline]
    pub fn sees(&self, token: &str) -> bool {
        self.text.as_bytes()[self.at..].starts_with(token.as_bytes())
    }

    /// Consumes `token` if it comes next, and returns whether it did.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.at += token.len();
        }
        seen
    }

    /// Consumes and returns the bytes that `accept` holds for. It must treat all bytes outside ASCII alike, or a
    /// character could be split.
    #[inline]
    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'s str {
        let start = self.at;
        self.at += self.text.as_bytes()[start..]
            .iter()
            .take_while(|&&byte| accept(byte))
            .count();
        self.since(start)
    }

    pub fn next_char(&mut self) -> Option<char> {
        self.rest()
            .chars()
            .next()
            .inspect(|next| self.at += next.len_utf8())
    }

    #[inline]
    pub fn digits(&mut self) -> &'s str {
        self.take_while(|byte| byte.is_ascii_digit())
    }

    /// Takes the `letter` of an exponent, in either case, and its sign, if a digit follows them.
    #[inline]
    pub fn eat_exponent(&mut self, letter: u8) -> Option<&'s str> {
        let length = 1 + usize::from(matches!(self.peek_at(1), b'+' | b'-'));
        let is_exponent =
            self.peek().to_ascii_lowercase() == letter && self.peek_at(length).is_ascii_digit();
        is_exponent.then(|| self.take(length))
    }

    /// The span from `start` to here.
    #[inline]
    pub fn span(&self, start: usize) -> Span {
        Span::new(self.base + start, self.base + self.at)
    }

    /// The span of the next `bytes`, or of as many whole characters as cover them.
    pub fn ahead(&self, bytes: usize) -> Span {
        Span::new(
            self.base + self.at,
            self.base + self.text.ceil_char_boundary(self.at.saturating_add(bytes)),
        )
    }

    /// Starts to count an expression's bytes from here.
    pub fn begin_expression(&mut self) {
        self.expression_start = self.at;
    }

    /// Fails if the current expression has grown past the limit on its bytes.
    #[inline]
    pub fn check_size(&self) -> Result<(), Error> {
        let max = self.limits.expression_bytes;
        if self.at - self.expression_start <= max {
            return Ok(());
        }
        Err(Error::limit("the expression is too long", "expression_bytes", max).at(self.ahead(0)))
    }

    /// Counts one more level of nesting, for an open bracket or a prefix operator, until [`leave`](Self::leave).
    #[inline]
    pub fn enter(&mut self) -> Result<(), Error> {
        self.nesting += 1;
        if self.nesting <= self.limits.nesting {
            return Ok(());
        }
        Err(Error::limit(
            "the expression is nested too deeply",
            "nesting",
            self.limits.nesting,
        )
        .at(self.ahead(1)))
    }

    #[inline]
    pub fn leave(&mut self) {
        self.nesting -= 1;
    }
}
