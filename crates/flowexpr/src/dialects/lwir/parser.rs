//! Parses expressions by recursive descent, straight from the text. The leftmost error is the one reported.
//!
//! From the loosest to the tightest, the levels are `||`, `&&`, one comparison, and an operand. `#[inline(never)]`
//! keeps a function's locals out of the recursive frames, so that deep nesting fits a small stack.

use super::functions::FUNCTIONS;
use super::operators::{AND, COMPARISONS, OR};
use super::{INVALID, INVALID_ROOT, check_key, is_space, paths};
use crate::base::float::parse_float;
use crate::base::span::Span;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::function::Function;
use crate::ir::{Connective, Expr, Link};
use crate::syntax::{Compiler, Cursor};
use crate::value::{Data, Key};

pub(crate) const ROOTS: [&str; 5] = ["input", "item", "step", "steps", "workflow"];
const INVALID_PATH: &str = "expression.invalid_path";

pub(super) fn expression(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let mut parser = Parser {
        compiler,
        cursor,
        end: cursor.ahead(0),
    };
    parser.skip_space();
    let expr = parser.logic(&OR)?;
    parser.cursor.check_size()?;
    if parser.cursor.is_done() {
        Ok(expr)
    } else {
        Err(parser.expected("an operator or the end"))
    }
}

struct Parser<'p, 'e, 's> {
    compiler: &'p mut Compiler<'e>,
    cursor: Cursor<'s>,
    /// The end of the latest operand.
    end: Span,
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'$')
}

fn continues_name(byte: u8) -> bool {
    starts_name(byte) || byte.is_ascii_digit()
}

impl<'s> Parser<'_, '_, 's> {
    fn skip_space(&mut self) {
        let rest = self.cursor.rest();
        self.cursor.at += rest.len() - rest.trim_start_matches(is_space).len();
    }

    /// Steps over `token` and the white space after it.
    fn eat(&mut self, token: &str) -> bool {
        let seen = self.cursor.eat(token);
        self.skip_space();
        seen
    }

    /// Makes the error for unexpected text, with a hint if it looks like syntax that `lwir` lacks.
    #[cold]
    fn expected(&self, wanted: &str) -> Error {
        let mut ahead = self.cursor;
        let word = ahead.take_while(continues_name);
        let hint = match (word, self.cursor.peek()) {
            ("and" | "or", _) | (_, b'&' | b'|') => {
                Some("the connectives are `&&` and `||`, and there are no filters")
            }
            (_, b'=' | b'!' | b'<' | b'>') if self.sees_comparison().is_some() => {
                Some("a comparison stands between two values; join several with `&&`")
            }
            (_, b'=') => Some("compare with `==` or `===`"),
            (_, b'!') => Some("there is no `!`; compare with `== false`"),
            (_, b'(') => Some("there are no grouping parentheses or methods"),
            (_, b'+' | b'-' | b'*' | b'/' | b'%') => Some("there is no arithmetic"),
            (_, b'?') => Some("there is no `? :` or `??`; `coalesce(a, b)` gives a fallback"),
            (_, b'{') if self.cursor.sees("{{") => {
                Some("a bare expression has no `{{ }}` around it")
            }
            (_, b'.' | b'[') => Some(
                "only a path takes keys, with no space before them, and no list can be written",
            ),
            _ => None,
        };
        let found = self.cursor.ahead(word.len().max(1));
        self.cursor
            .expected(wanted, found)
            .with_hints(hint.map(str::to_owned))
            .with_code(INVALID)
    }

    fn sees_comparison(&self) -> Option<&'static Function> {
        COMPARISONS
            .iter()
            .find(|operator| self.cursor.sees(operator.name))
    }

    /// Parses operands that are joined by `connective`. The operands of `||` are those of `&&`, which binds tighter.
    fn logic(&mut self, connective: &'static Connective) -> Result<Expr, Error> {
        let start = self.cursor.ahead(0);
        let mut parts = Vec::new();
        loop {
            parts.push(if connective.settled_by {
                self.logic(&AND)
            } else {
                self.comparison()
            }?);
            if !self.eat(connective.name) {
                return Ok(Expr::joined(connective, parts, start.to(self.end)));
            }
        }
    }

    fn comparison(&mut self) -> Result<Expr, Error> {
        let mut left = self.operand()?;
        if let Some(operator) = self.sees_comparison() {
            let span = self.cursor.ahead(operator.name.len());
            self.eat(operator.name);
            let right = vec![self.operand()?];
            left.push(Link::new(operator, right, span, left.span.to(self.end)));
        }
        Ok(left)
    }

    /// Parses an operand, and steps over the white space after it.
    fn operand(&mut self) -> Result<Expr, Error> {
        self.cursor.check_size()?;
        let expr = if starts_name(self.cursor.peek()) {
            self.named()
        } else {
            self.literal()
        }?;
        self.end = self.cursor.ahead(0);
        self.skip_space();
        Ok(expr)
    }

    #[inline(never)]
    fn literal(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let value = match (self.cursor.peek(), self.cursor.peek_at(1)) {
            (b'"' | b'\'', _) => self
                .string()
                .map_err(|error| error.with_code(INVALID))?
                .into(),
            (b'0'..=b'9', _) | (b'-', b'0'..=b'9') => self.number()?,
            _ => return Err(self.expected("a value")),
        };
        Ok(Expr::literal(value, self.cursor.span(start)))
    }

    fn number(&mut self) -> Result<Data, Error> {
        let start = self.cursor.at;
        self.cursor.eat("-");
        if !self.cursor.eat("0") {
            self.cursor.digits();
        }
        if self.cursor.peek_at(1).is_ascii_digit() && self.cursor.eat(".") {
            self.cursor.digits();
        }
        let float = parse_float(self.cursor.since(start)).filter(|float: &f64| float.is_finite());
        float.map(Data::Float).ok_or_else(|| {
            Error::overflow("the number is too large")
                .with_code(INVALID)
                .at(self.cursor.span(start))
        })
    }

    fn string(&mut self) -> Result<String, Error> {
        let open = self.cursor.ahead(1);
        let quote = self.cursor.next_char();
        let mut text = String::new();
        loop {
            let start = self.cursor.at;
            let next = match self.cursor.next_char() {
                Some('\\') if self.cursor.peek().is_ascii_alphanumeric() => {
                    self.cursor.at += 1;
                    let error =
                        Error::syntax(format!("there is no escape `{}`", self.cursor.since(start)));
                    return Err(error
                        .with_help("write the character itself")
                        .at(self.cursor.span(start)));
                }
                Some('\\') => self.cursor.next_char(),
                next if next == quote => return Ok(text),
                next => next,
            };
            text.push(next.ok_or_else(|| Error::syntax("this string is never closed").at(open))?);
        }
    }

    /// Parses what starts with a name: a call, a keyword or a path.
    fn named(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let name = self.cursor.take_while(continues_name);
        let span = self.cursor.span(start);
        if self
            .cursor
            .rest()
            .trim_start_matches(is_space)
            .starts_with('(')
        {
            return self.call(name, span);
        }
        match name {
            "true" | "false" => Ok(Expr::literal(name == "true", span)),
            "null" => Ok(Expr::literal(Data::Null, span)),
            _ => self.path(name, span),
        }
    }

    fn call(&mut self, name: &str, span: Span) -> Result<Expr, Error> {
        let function = FUNCTIONS
            .iter()
            .find(|function| function.name == name)
            .ok_or_else(|| unknown_function(name).at(span))?;
        self.skip_space();
        self.cursor.enter()?;
        self.eat("(");
        let mut args = Vec::new();
        let mut has_more = !self.cursor.sees(")");
        while has_more {
            args.push(self.logic(&OR)?);
            has_more = self.eat(",");
        }
        if !self.cursor.eat(")") {
            return Err(self.expected("`,` or `)`"));
        }
        self.cursor.leave();
        Function::check_arity(name, function.arity, args.len(), 1).map_err(|error| {
            error
                .with_code("expression.invalid_function_arity")
                .at(span)
        })?;
        Ok(args.remove(0).then(Link::new(
            function,
            args,
            span,
            span.to(self.cursor.ahead(0)),
        )))
    }

    #[inline(never)]
    fn path(&mut self, root: &str, head: Span) -> Result<Expr, Error> {
        // An undeclared `item` is refused here, and not after parsing, so that the leftmost error is the one reported.
        let types = self.compiler.settings.types.as_ref();
        let roots = || {
            ROOTS.into_iter().filter(|&root| {
                root != "item" || types.is_none_or(|types| types.get(root).is_some())
            })
        };
        if !roots().any(|known| known == root) {
            let hint = match root {
                "item" => Some(Hint::plain(
                    "`item` exists only in the body and the `itemKey` of a parallel step",
                )),
                _ => Hint::nearest(root, ["true", "false", "null"])
                    .or_else(|| Hint::among(root, "roots", roots)),
            };
            let error = Error::new(
                ErrorKind::UnknownName,
                format!("there is no root {}", suggest::quote(root)),
            );
            return Err(error.with_hint(hint).with_code(INVALID_ROOT).at(head));
        }
        let mut keys = vec![self.compiler.key(Some(root), None, head)];
        loop {
            let key = self
                .segment()
                .map_err(|error| error.with_code(INVALID_PATH))?;
            if root == "steps"
                && keys.len() == 1
                && key.as_ref().and_then(Key::name).is_none_or(str::is_empty)
            {
                return Err(Error::syntax("the id of a step must follow `steps`")
                    .with_code(INVALID_PATH)
                    .at(head));
            }
            let Some(key) = key else {
                return Ok(paths::compile(keys));
            };
            check_key(key.name().unwrap_or_default()).map_err(|error| error.at(key.span))?;
            self.cursor.check_size()?;
            keys.push(key);
        }
    }

    /// Parses the next `.key` or `[…]` of a path, if there is one.
    fn segment(&mut self) -> Result<Option<Key>, Error> {
        let start = self.cursor.at;
        if self.cursor.eat(".") {
            if !starts_name(self.cursor.peek()) {
                return Err(self
                    .cursor
                    .expected("a key after `.`", self.cursor.ahead(1))
                    .with_help("an index or any other key goes in brackets"));
            }
            let key = self
                .cursor
                .take_while(|byte| continues_name(byte) || byte == b'-');
            return Ok(Some(self.compiler.key(
                Some(key),
                None,
                self.cursor.span(start + 1),
            )));
        }
        if !self.cursor.eat("[") {
            return Ok(None);
        }
        let (name, index) = match self.cursor.peek() {
            b'"' | b'\'' => (Some(self.string()?), None),
            b'0'..=b'9' => (None, Some(self.cursor.digits().parse().unwrap_or(i64::MAX))),
            _ => {
                return Err(self
                    .cursor
                    .expected("digits or a string", self.cursor.ahead(1)));
            }
        };
        if !self.cursor.eat("]") {
            return Err(self.cursor.expected("`]`", self.cursor.ahead(1)));
        }
        Ok(Some(self.compiler.key(
            name.as_deref(),
            index,
            self.cursor.span(start),
        )))
    }
}

#[cold]
fn unknown_function(name: &str) -> Error {
    Error::new(
        ErrorKind::UnknownFunction,
        format!("there is no function {}", suggest::quote(name)),
    )
    .with_hint(Hint::among(name, "functions", || {
        FUNCTIONS.iter().map(|function| function.name)
    }))
    .with_code("expression.invalid_function")
}
