//! Parses conditions by recursive descent, with one token of lookahead.
//!
//! From the loosest to the tightest, the levels are `||`, `&&`, `!`, comparisons, sums, products and unary `-`.
//! `#[inline(never)]` keeps a function's locals out of the recursive frames, so that deep nesting fits a small stack.

use super::number;
use super::operators::{ACCESS, AND, COMPARISONS, NEGATE, NOT, OR, PRODUCTS, SUMS};
use crate::base::{Span, suggest};
use crate::error::{Error, ErrorKind};
use crate::ir::{Connective, Expr, Function, Link};
use crate::syntax::{Compiler, Cursor};
use crate::value::Data;

/// Each symbol comes before any shorter one that it begins with.
const SYMBOLS: [&str; 15] = [
    "&&", "||", "==", "!=", "<=", ">=", "!", "<", ">", "+", "-", "*", "/", "(", ")",
];

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Returns the list index that a segment of a path stands for.
pub(super) fn index_in(segment: &str) -> Option<i64> {
    segment
        .trim_start_matches(|first: char| first.is_ascii() && is_space(first as u8))
        .parse()
        .ok()
        .filter(|&index| index >= 0)
}

/// Parses `${path}`.
pub(super) fn reference(
    compiler: &mut Compiler<'_>,
    cursor: &mut Cursor<'_>,
) -> Result<Expr, Error> {
    let start = cursor.at;
    let open = cursor.ahead(2);
    cursor.at += 2;
    let length = cursor
        .rest()
        .find('}')
        .ok_or_else(|| Error::syntax("this `${` is never closed").at(open))?;
    let mut path = *cursor;
    cursor.at += length + 1;
    cursor.check_size()?;
    let head = path.ahead(0);
    let keys = path.rest()[..length]
        .split('.')
        .enumerate()
        .map(|(position, segment)| {
            let span = path.ahead(segment.len());
            path.at += segment.len() + 1;
            compiler.key(
                Some(segment),
                index_in(segment).filter(|_| position > 0),
                span,
            )
        });
    Ok(Expr {
        span: cursor.span(start),
        ..Expr::path(0, head, keys.collect(), &ACCESS)
    })
}

/// Parses all that is left of `cursor` as a condition.
pub(super) fn condition(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let span = cursor.ahead(0);
    let mut parser = Parser {
        compiler,
        cursor,
        token: Token::End,
        span,
        previous: span,
        overflow: None,
    };
    parser.advance()?;
    let expr = parser.logic(&OR)?;
    match parser.token {
        Token::End => parser.overflow.map_or(Ok(expr), Err),
        _ => Err(parser.expected("an operator or the end")),
    }
}

enum Token {
    Operand(Expr),
    Symbol(&'static str),
    End,
}

struct Parser<'p, 'e, 's> {
    compiler: &'p mut Compiler<'e>,
    cursor: Cursor<'s>,
    token: Token,
    span: Span,
    /// The span of the previous token.
    previous: Span,
    /// The first number that is too large. It is reported only if the syntax has no error.
    overflow: Option<Error>,
}

impl Parser<'_, '_, '_> {
    /// Returns the current token, and reads the next.
    #[inline(never)]
    fn advance(&mut self) -> Result<Token, Error> {
        self.cursor.take_while(is_space);
        self.cursor.check_size()?;
        let start = self.cursor.at;
        let token = match (self.cursor.peek(), self.cursor.peek_at(1)) {
            _ if self.cursor.is_done() => Token::End,
            (b'$', b'{') => Token::Operand(reference(self.compiler, &mut self.cursor)?),
            _ => match SYMBOLS.into_iter().find(|symbol| self.cursor.eat(symbol)) {
                Some(symbol) => Token::Symbol(symbol),
                None => Token::Operand(Expr::literal(self.literal()?, self.cursor.span(start))),
            },
        };
        self.previous = std::mem::replace(&mut self.span, self.cursor.span(start));
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn literal(&mut self) -> Result<Data, Error> {
        let start = self.cursor.at;
        match (self.cursor.peek(), self.cursor.peek_at(1)) {
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => {
                let float = number::scan(&mut self.cursor);
                if !float.is_finite() {
                    self.overflow.get_or_insert(
                        Error::overflow("the number is too large for a float")
                            .at(self.cursor.span(start)),
                    );
                }
                Ok(Data::Float(float))
            }
            (quote @ (b'"' | b'\''), _) => self.string(quote.into()),
            (first, _) if first.is_ascii_alphabetic() => {
                match self
                    .cursor
                    .take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                {
                    "true" => Ok(Data::Bool(true)),
                    "false" => Ok(Data::Bool(false)),
                    "null" => Ok(Data::Null),
                    word => Err(unknown_word(word, self.cursor.span(start))),
                }
            }
            (b'=', _) => Err(Error::syntax("there is no operator `=`")
                .with_help("write `==`")
                .at(self.cursor.ahead(1))),
            _ => Err(self
                .cursor
                .expected("a value or an operator", self.cursor.ahead(1))),
        }
    }

    fn string(&mut self, quote: char) -> Result<Data, Error> {
        let open = self.cursor.ahead(1);
        let mut text = String::new();
        self.cursor.at += 1;
        loop {
            let next = match self.cursor.next_char() {
                Some('\\') => self.cursor.next_char(),
                Some(next) if next == quote => return Ok(text.into()),
                next => next,
            };
            text.push(next.ok_or_else(|| Error::syntax("this string is never closed").at(open))?);
        }
    }

    /// Makes the error for an unexpected token. If a later token is malformed, that error is returned instead, because
    /// lexical errors count first.
    #[cold]
    fn expected(&mut self, wanted: &str) -> Error {
        let error = self.cursor.expected(wanted, self.span);
        while !matches!(self.token, Token::End) {
            if let Err(lexical) = self.advance() {
                return if lexical.kind() == ErrorKind::Syntax {
                    lexical
                } else {
                    error
                };
            }
        }
        error
    }

    fn sees(&self, symbol: &str) -> bool {
        matches!(self.token, Token::Symbol(next) if next == symbol)
    }

    /// Parses operands that are joined by `connective`. The operands of `||` are those of `&&`, which binds tighter.
    fn logic(&mut self, connective: &'static Connective) -> Result<Expr, Error> {
        let start = self.span;
        let mut parts = Vec::new();
        loop {
            parts.push(if connective.settled_by {
                self.logic(&AND)
            } else {
                self.prefixed(&NOT)
            }?);
            if !self.sees(connective.name) {
                return Ok(Expr::joined(connective, parts, start.to(self.previous)));
            }
            self.advance()?;
        }
    }

    /// Parses any number of `!` before a comparison, or of `-` before a value.
    fn prefixed(&mut self, operator: &'static Function) -> Result<Expr, Error> {
        if !self.sees(operator.name) {
            return if operator.name == "!" {
                self.operations(0)
            } else {
                self.primary()
            };
        }
        let span = self.span;
        self.cursor.enter()?;
        self.advance()?;
        let operand = self.prefixed(operator)?;
        self.cursor.leave();
        Ok(operand.then(Link::new(
            operator,
            Vec::new(),
            span,
            span.to(self.previous),
        )))
    }

    /// Parses a comparison at `level` 0, a sum at level 1 or a product at level 2.
    fn operations(&mut self, level: usize) -> Result<Expr, Error> {
        let Some(operators) = [&COMPARISONS[..], &SUMS, &PRODUCTS].get(level).copied() else {
            return self.prefixed(&NEGATE);
        };
        let start = self.span;
        let mut expr = self.operations(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.sees(operator.name)) {
            let span = self.span;
            self.advance()?;
            let right = vec![self.operations(level + 1)?];
            expr.push(Link::new(operator, right, span, start.to(self.previous)));
            // Comparisons do not chain.
            if level == 0 {
                break;
            }
        }
        Ok(expr)
    }

    /// Parses a literal, a reference or a condition in parentheses.
    #[inline(never)]
    fn primary(&mut self) -> Result<Expr, Error> {
        if matches!(self.token, Token::Operand(_))
            && let Token::Operand(operand) = self.advance()?
        {
            return Ok(operand);
        }
        if !self.sees("(") {
            return Err(self.expected("a value"));
        }
        self.cursor.enter()?;
        self.advance()?;
        let inner = self.logic(&OR)?;
        self.cursor.leave();
        if self.sees(")") {
            self.advance().map(|_| inner)
        } else {
            Err(self.expected("`)`"))
        }
    }
}

/// Makes the error for a bare word, with a fix if it is another language's spelling of a keyword.
fn unknown_word(word: &str, span: Span) -> Error {
    let error = Error::syntax(format!("there is no keyword {}", suggest::quote(word))).at(span);
    let spelling = match word.to_ascii_lowercase().as_str() {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "true" => "true",
        "false" => "false",
        "null" | "none" => "null",
        _ => {
            return error.with_help(
                "a value from the context is written `${path}`, and a string has quotes",
            );
        }
    };
    error
        .with_help(format!("write `{spelling}`"))
        .with_fix(span, spelling)
}
