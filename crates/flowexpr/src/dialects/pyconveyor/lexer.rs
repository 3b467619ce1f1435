//! Reads Python's tokens one at a time, so that a forbidden construct is reported before any later error.

use super::literal;
use crate::base::Span;
use crate::error::Error;
use crate::syntax::Cursor;
use crate::value::Data;

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

/// These symbols have several characters. Each comes before any shorter one that it begins with. `&&` and `||` are not
/// Python's, and are read only for a better message.
const LONG_SYMBOLS: [&str; 26] = [
    "...", "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", ":=", "->",
    "+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "&&", "||",
];

#[derive(Clone)]
pub(super) enum Token<'s> {
    Name(&'s str),
    /// A keyword or a symbol.
    Fixed(&'s str),
    /// A number, which is `None` if it is too large.
    Number(Option<Data>),
    Text(String),
    /// A literal that Python has and the whitelist lacks, with its description.
    Refused {
        what: &'static str,
        is_string: bool,
    },
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'s> {
    pub cursor: Cursor<'s>,
    pub token: Token<'s>,
    pub span: Span,
    /// The span of the previous token.
    pub previous: Span,
    /// The number of open brackets. Inside them a line break is white space.
    brackets: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(cursor: Cursor<'s>) -> Result<Self, Error> {
        let mut lexer = Self {
            cursor,
            token: Token::End,
            span: cursor.ahead(0),
            previous: cursor.ahead(0),
            brackets: 0,
        };
        lexer.advance().map(|_| lexer)
    }

    /// Returns whether the current token is the keyword or symbol `fixed`.
    pub fn sees(&self, fixed: &str) -> bool {
        matches!(self.token, Token::Fixed(next) if next == fixed)
    }

    /// Steps over the keyword or symbol `fixed`, and returns whether it was there.
    pub fn eat(&mut self, fixed: &str) -> Result<bool, Error> {
        if self.sees(fixed) {
            self.advance().map(|_| true)
        } else {
            Ok(false)
        }
    }

    /// Returns the current token, and reads the next. It is not inlined, to keep the parser's recursive frames small.
    #[inline(never)]
    pub fn advance(&mut self) -> Result<Token<'s>, Error> {
        let line_break = self.skip_space();
        if let Some(span) = line_break.filter(|_| {
            self.brackets == 0 && !self.cursor.is_done() && !matches!(self.token, Token::End)
        }) {
            return Err(Error::syntax("a line break may only stand inside brackets").at(span));
        }
        let start = self.cursor.at;
        let token = self.token()?;
        self.cursor.check_size()?;
        self.previous = std::mem::replace(&mut self.span, self.cursor.span(start));
        Ok(std::mem::replace(&mut self.token, token))
    }

    /// Steps over white space and comments, and returns the span of the first line break among them.
    fn skip_space(&mut self) -> Option<Span> {
        let mut line_break = None;
        loop {
            self.cursor
                .take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0c));
            match self.cursor.peek() {
                b'#' => {
                    _ = self
                        .cursor
                        .take_while(|byte| !matches!(byte, b'\n' | b'\r'))
                }
                b'\n' | b'\r' => {
                    line_break.get_or_insert(self.cursor.ahead(1));
                    self.cursor.at += 1;
                }
                _ if ["\\\r\n", "\\\n", "\\\r"]
                    .iter()
                    .any(|continuation| self.cursor.eat(continuation)) => {}
                _ => return line_break,
            }
        }
    }

    fn token(&mut self) -> Result<Token<'s>, Error> {
        let rest = self.cursor.rest();
        let first = self.cursor.peek();
        if first.is_ascii_digit() || first == b'.' && self.cursor.peek_at(1).is_ascii_digit() {
            return literal::number(&mut self.cursor);
        }
        let starts_name =
            rest.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first));
        let name = self.cursor.take(if starts_name {
            rest.find(|next| !unicode_ident::is_xid_continue(next))
                .unwrap_or(rest.len())
        } else {
            0
        });
        if matches!(self.cursor.peek(), b'"' | b'\'') && literal::is_string_prefix(name) {
            return literal::string(&mut self.cursor, name);
        }
        if starts_name {
            return Ok(if KEYWORDS.contains(&name) {
                Token::Fixed(name)
            } else {
                Token::Name(name)
            });
        }
        match first {
            _ if rest.is_empty() => return Ok(Token::End),
            b'(' | b'[' => self.brackets += 1,
            b')' | b']' => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        let length = LONG_SYMBOLS
            .iter()
            .find(|symbol| rest.starts_with(*symbol))
            .map_or(rest.ceil_char_boundary(1), |symbol| symbol.len());
        Ok(Token::Fixed(self.cursor.take(length)))
    }
}
