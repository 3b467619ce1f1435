//! Parses operators by recursive descent, with Python's precedence. Their operands are parsed in `postfix`.
//!
//! Syntax errors and forbidden constructs are reported at once. Other errors are deferred until the whole expression is
//! known to be permitted.
//!
//! In both files, terms are boxed and `#[inline(never)]` keeps a function's locals out of the recursive frames, so that
//! deep nesting fits a small stack.

use std::sync::Arc;

use super::lexer::{Lexer, Token};
use super::objects::truth;
use super::operators::{AND, CHAINED_COMPARISON, IS_NONE, IS_NOT_NONE, NOT, OR};
use super::postfix::Term;
use super::whitelist::{COMPARISONS, FORBIDDEN_OPERATORS};
use crate::base::Span;
use crate::error::{Error, ErrorKind};
use crate::ir::{Choice, Connective, Expr, Function, Link, Op, Payload};
use crate::syntax::{Compiler, Cursor};
use crate::value::Data;

/// An error quotes at most this much of an expression.
const QUOTED_BYTES: usize = 400;

/// Parses all that is left of `cursor` as an expression.
pub(super) fn expression(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let mut parse = || {
        let mut parser = Parser {
            compiler,
            lexer: Lexer::new(cursor)?,
            deferred: Vec::new(),
        };
        let term = parser.tuple_or_value()?;
        if !matches!(parser.lexer.token, Token::End) {
            return Err(parser.unexpected("an operator or the end"));
        }
        let expr = parser.build(term);
        // Among deferred errors, the kind that comes first here is reported.
        let order = [
            ErrorKind::UnknownFunction,
            ErrorKind::UnknownName,
            ErrorKind::Arity,
            ErrorKind::Overflow,
        ];
        parser
            .deferred
            .into_iter()
            .min_by_key(|error| order.iter().position(|&kind| kind == error.kind()))
            .map_or(Ok(expr), Err)
    };
    parse().map_err(|mut error| {
        if !matches!(
            error.kind(),
            ErrorKind::Syntax | ErrorKind::Forbidden | ErrorKind::UnknownFunction
        ) {
            return error;
        }
        let (shown, cut) = cursor
            .rest()
            .split_at(cursor.rest().floor_char_boundary(QUOTED_BYTES));
        let message = &mut error.diagnostic_mut().message;
        if shown.is_empty() {
            "the expression is empty".clone_into(message);
        } else {
            *message += &format!(", in `{shown}{}`", if cut.is_empty() { "" } else { "…" });
        }
        error.with_code("ExpressionSecurityError")
    })
}

pub(super) struct Parser<'p, 'e, 's> {
    pub compiler: &'p mut Compiler<'e>,
    pub lexer: Lexer<'s>,
    /// The first deferred error of each kind.
    deferred: Vec<Error>,
}

pub(super) type Parsed<'s> = Result<Box<Term<'s>>, Error>;

pub(super) fn forbidden(what: &str, span: Span) -> Error {
    Error::new(ErrorKind::Forbidden, format!("{what} is not allowed")).at(span)
}

fn comparison(name: &str) -> Option<&'static Function> {
    COMPARISONS
        .iter()
        .find(|comparison| comparison.name == name)
}

impl<'s> Parser<'_, '_, 's> {
    /// Keeps `error` for the end of parsing, unless one of its kind came earlier.
    pub fn defer(&mut self, error: Error) {
        if self
            .deferred
            .iter()
            .all(|earlier| earlier.kind() != error.kind())
        {
            self.deferred.push(error);
        }
    }

    /// Makes the error for the token after an operand, where `wanted` should stand.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let hint = match self.lexer.token {
            Token::Fixed("|") => Some("these expressions are not Jinja, and have no filters"),
            Token::Fixed("-") => Some(
                "there is no arithmetic; a key with a hyphen goes in brackets, as in `ctx[\"my-key\"]`",
            ),
            Token::Fixed("(") => Some("there are no methods; only a helper can be called"),
            Token::Fixed("&&" | "||") => Some("write `and` or `or`"),
            Token::Fixed("=") => Some("write `==`"),
            _ => None,
        };
        match self.lexer.token {
            Token::Fixed(fixed) if FORBIDDEN_OPERATORS.contains(&fixed) => {
                forbidden(&format!("`{fixed}`"), self.lexer.span)
            }
            _ => self.lexer.cursor.expected(wanted, self.lexer.span),
        }
        .with_hints(hint.map(str::to_owned))
    }

    /// Returns the span from `start` to the end of the previous token.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.lexer.previous)
    }

    /// Parses one expression, or several with commas. A tuple is built as a list.
    pub fn tuple_or_value(&mut self) -> Parsed<'s> {
        let start = self.lexer.span;
        let first = self.conditional()?;
        if !self.lexer.sees(",") {
            return Ok(first);
        }
        let items = self.items(Some(first), false)?;
        Ok(Term::of(Op::List(items), self.since(start)))
    }

    /// Parses expressions with commas between them, up to a closing bracket or the end. `first` is one that has been
    /// parsed already.
    #[inline(never)]
    pub fn items(
        &mut self,
        first: Option<Box<Term<'s>>>,
        are_arguments: bool,
    ) -> Result<Vec<Expr>, Error> {
        let mut items = Vec::new();
        if let Some(first) = first {
            self.add(&mut items, first);
        }
        while (items.is_empty() || self.lexer.eat(",")?)
            && !matches!(self.lexer.token, Token::End | Token::Fixed(")" | "]"))
        {
            if are_arguments && self.sees_keyword_argument() {
                return Err(forbidden("a keyword argument", self.lexer.span));
            }
            let item = self.conditional()?;
            self.add(&mut items, item);
        }
        Ok(items)
    }

    #[inline(never)]
    fn sees_keyword_argument(&self) -> bool {
        let mut ahead = self.lexer.clone();
        matches!(ahead.advance(), Ok(Token::Name(_))) && ahead.sees("=")
    }

    /// Builds `term` and appends it to `exprs`.
    #[inline(never)]
    fn add(&mut self, exprs: &mut Vec<Expr>, term: Box<Term<'s>>) {
        exprs.push(self.build(term));
    }

    /// Parses `a if c else b`, any chain of those, or just `a`.
    pub fn conditional(&mut self) -> Parsed<'s> {
        let start = self.lexer.span;
        let mut parts = Vec::new();
        loop {
            let value = self.logic(&OR)?;
            if !self.lexer.eat("if")? {
                return Ok(if parts.is_empty() {
                    value
                } else {
                    self.build_conditional(parts, value, start)
                });
            }
            self.add(&mut parts, value);
            let condition = self.logic(&OR)?;
            self.add(&mut parts, condition);
            if !self.lexer.eat("else")? {
                return Err(self.unexpected("`else`"));
            }
        }
    }

    /// Builds a conditional from `parts`, in which each value is followed by its condition.
    #[inline(never)]
    fn build_conditional(
        &mut self,
        parts: Vec<Expr>,
        otherwise: Box<Term<'s>>,
        start: Span,
    ) -> Box<Term<'s>> {
        let mut parts = parts.into_iter();
        let arms =
            std::iter::from_fn(|| parts.next().and_then(|value| Some((parts.next()?, value))))
                .collect();
        Term::of(
            Op::Choice(Box::new(Choice {
                arms,
                otherwise: self.build(otherwise),
                truth,
            })),
            self.since(start),
        )
    }

    /// Parses operands that are joined by `connective`. The operands of `or` are those of `and`, which binds tighter.
    fn logic(&mut self, connective: &'static Connective) -> Parsed<'s> {
        let start = self.lexer.span;
        let mut parts = Vec::new();
        loop {
            let part = if connective.settled_by {
                self.logic(&AND)
            } else {
                self.negation()
            }?;
            let goes_on = self.lexer.eat(connective.name)?;
            if !goes_on && parts.is_empty() {
                return Ok(part);
            }
            self.add(&mut parts, part);
            if !goes_on {
                return Ok(Term::of(
                    Op::Logic(crate::ir::Logic { connective, parts }),
                    self.since(start),
                ));
            }
        }
    }

    fn negation(&mut self) -> Parsed<'s> {
        let span = self.lexer.span;
        if !self.lexer.sees("not") {
            return self.comparisons();
        }
        self.lexer.cursor.enter()?;
        self.lexer.advance()?;
        let operand = self.negation()?;
        self.lexer.cursor.leave();
        Ok(self.then(operand, Link::new(&NOT, Vec::new(), span, self.since(span))))
    }

    /// Parses an operand and any comparisons after it, as in `a < b <= c`.
    fn comparisons(&mut self) -> Parsed<'s> {
        let start = self.lexer.span;
        let first = self.postfix()?;
        let mut operators = Vec::new();
        let mut operands = Vec::new();
        let span = self.lexer.span;
        while let Some(operator) = self.operator()? {
            operators.push(operator);
            let operand = self.postfix()?;
            self.add(&mut operands, operand);
        }
        Ok(if operators.is_empty() {
            first
        } else {
            self.build_comparison(first, operators, operands, span, start)
        })
    }

    #[inline(never)]
    fn build_comparison(
        &mut self,
        first: Box<Term<'s>>,
        operators: Vec<&'static Function>,
        operands: Vec<Expr>,
        span: Span,
        start: Span,
    ) -> Box<Term<'s>> {
        let is_with_none = matches!(operands[0].constant(), Some(Data::Null));
        let link = Link::new(operators[0], operands, span, self.since(start));
        // Identity with `None` is plain equality, for which the optimizer has a shortcut.
        let link = match operators[..] {
            [only] if is_with_none && only.name == "is" => Link {
                function: &IS_NONE,
                ..link
            },
            [only] if is_with_none && only.name == "is not" => Link {
                function: &IS_NOT_NONE,
                ..link
            },
            [_] => link,
            _ => Link {
                function: &CHAINED_COMPARISON,
                payload: Payload::Operators(Arc::new(operators)),
                ..link
            },
        };
        self.then(first, link)
    }

    /// Steps over a comparison operator, if one comes next.
    #[inline(never)]
    fn operator(&mut self) -> Result<Option<&'static Function>, Error> {
        if let Some(name) = self.eat_is_none() {
            return Ok(comparison(name));
        }
        let Token::Fixed(first) = self.lexer.token else {
            return Ok(None);
        };
        if first != "not" && comparison(first).is_none() {
            return Ok(None);
        }
        self.lexer.advance()?;
        Ok(comparison(match first {
            "is" if self.lexer.eat("not")? => "is not",
            "not" if self.lexer.eat("in")? => "not in",
            "not" => return Err(self.lexer.cursor.expected("`in`", self.lexer.span)),
            _ => first,
        }))
    }

    /// Recognises `is none` and `is not none` in any letter case, and returns the operator. It steps up to the last
    /// word, and makes that token `None`.
    fn eat_is_none(&mut self) -> Option<&'static str> {
        let is_word = |lexer: &Lexer<'_>, word| matches!(lexer.token, Token::Name(next) | Token::Fixed(next) if next.eq_ignore_ascii_case(word));
        let mut ahead = is_word(&self.lexer, "is").then(|| self.lexer.clone())?;
        ahead.advance().ok()?;
        let is_negated = is_word(&ahead, "not") && ahead.advance().is_ok();
        is_word(&ahead, "none").then(|| {
            ahead.token = Token::Fixed("None");
            self.lexer = ahead;
            if is_negated { "is not" } else { "is" }
        })
    }
}
