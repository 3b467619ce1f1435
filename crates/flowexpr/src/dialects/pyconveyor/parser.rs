//! Operators, by recursive descent.

use std::sync::Arc;

use super::lexer::{Lexer, Token};
use super::objects::truth;
use super::operators::{AND, IS_NONE, IS_NOT_NONE, LADDER, Ladder, NOT, OR};
use super::postfix::Term;
use super::whitelist::{COMPARISONS, FORBIDDEN_OPERATORS};
use crate::base::span::Span;
use crate::error::{Error, ErrorKind};
use crate::ir::function::Function;
use crate::ir::{Choice, Connective, Expr, Link, Op, Payload};
use crate::syntax::{Compiler, Cursor};
use crate::value::Data;

/// How much of an expression a refusal quotes.
const QUOTED_BYTES: usize = 400;

pub(super) fn expression(compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
    let mut parse = || {
        let mut parser = Parser { compiler, lexer: Lexer::new(cursor)?, deferred: Vec::new() };
        let term = parser.top()?;
        if !matches!(parser.lexer.token, Token::End) {
            return Err(parser.unexpected("an operator or the end"));
        }
        let expr = parser.build(term);
        let order = [ErrorKind::UnknownFunction, ErrorKind::UnknownName, ErrorKind::Arity, ErrorKind::Overflow];
        parser
            .deferred
            .into_iter()
            .min_by_key(|error| order.iter().position(|&kind| kind == error.kind()))
            .map_or(Ok(expr), Err)
    };
    parse().map_err(|mut error| {
        if !matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Forbidden | ErrorKind::UnknownFunction) {
            return error;
        }
        let (shown, cut) = cursor.rest().split_at(cursor.rest().floor_char_boundary(QUOTED_BYTES));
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
    /// The first fault of each kind that counts only once the whole expression is known to be permitted.
    deferred: Vec<Error>,
}

pub(super) type Parsed<'s> = Result<Box<Term<'s>>, Error>;

pub(super) fn forbidden(what: &str, span: Span) -> Error {
    Error::new(ErrorKind::Forbidden, format!("{what} is not allowed")).at(span)
}

fn comparison(name: &str) -> Option<&'static Function> {
    COMPARISONS.iter().find(|comparison| comparison.name == name)
}

impl<'s> Parser<'_, '_, 's> {
    pub fn defer(&mut self, error: Error) {
        if self.deferred.iter().all(|earlier| earlier.kind() != error.kind()) {
            self.deferred.push(error);
        }
    }

    /// The error for what follows an operand, where `wanted` should.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let hint = match self.lexer.token {
            Token::Fixed("|") => Some("these expressions are not Jinja, and have no filters"),
            Token::Fixed("-") => {
                Some("there is no arithmetic; a key with a hyphen goes in brackets, as in `ctx[\"my-key\"]`")
            }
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

    /// The span from `start` to the end of the last token stepped over.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.lexer.previous)
    }

    /// One expression, or several with commas, which make a list.
    pub fn top(&mut self) -> Parsed<'s> {
        let start = self.lexer.span;
        let first = self.test()?;
        if !self.lexer.sees(",") {
            return Ok(first);
        }
        let items = self.items(Some(first), false)?;
        Ok(Term::of(Op::List(items), self.since(start)))
    }

    /// Expressions with commas, up to a closing bracket or the end. `first` is one that has been parsed.
    #[inline(never)]
    pub fn items(&mut self, first: Option<Box<Term<'s>>>, are_arguments: bool) -> Result<Vec<Expr>, Error> {
        let mut items = Vec::new();
        first.into_iter().for_each(|first| self.add(&mut items, first));
        while (items.is_empty() || self.lexer.eat(",")?)
            && !matches!(self.lexer.token, Token::End | Token::Fixed(")" | "]"))
        {
            if are_arguments && self.sees_keyword_argument() {
                return Err(forbidden("a keyword argument", self.lexer.span));
            }
            let item = self.test()?;
            self.add(&mut items, item);
        }
        Ok(items)
    }

    #[inline(never)]
    fn sees_keyword_argument(&self) -> bool {
        let mut ahead = self.lexer.clone();
        matches!(ahead.advance(), Ok(Token::Name(_))) && ahead.sees("=")
    }

    #[inline(never)]
    fn add(&mut self, exprs: &mut Vec<Expr>, term: Box<Term<'s>>) {
        exprs.push(self.build(term));
    }

    pub fn test(&mut self) -> Parsed<'s> {
        let (start, mut parts) = (self.lexer.span, Vec::new());
        loop {
            let value = self.logic(&OR)?;
            if !self.lexer.eat("if")? {
                return Ok(if parts.is_empty() { value } else { self.choice(parts, value, start) });
            }
            self.add(&mut parts, value);
            let condition = self.logic(&OR)?;
            self.add(&mut parts, condition);
            if !self.lexer.eat("else")? {
                return Err(self.unexpected("`else`"));
            }
        }
    }

    /// `parts` are each value and then its condition.
    #[inline(never)]
    fn choice(&mut self, parts: Vec<Expr>, otherwise: Box<Term<'s>>, start: Span) -> Box<Term<'s>> {
        let mut parts = parts.into_iter();
        let arms = std::iter::from_fn(|| parts.next().and_then(|value| Some((parts.next()?, value)))).collect();
        Term::of(Op::Choice(Box::new(Choice { arms, otherwise: self.build(otherwise), truth })), self.since(start))
    }

    fn logic(&mut self, connective: &'static Connective) -> Parsed<'s> {
        let (start, mut parts) = (self.lexer.span, Vec::new());
        loop {
            let part = if connective.settled_by { self.logic(&AND) } else { self.negation() }?;
            let goes_on = self.lexer.eat(connective.name)?;
            if !goes_on && parts.is_empty() {
                return Ok(part);
            }
            self.add(&mut parts, part);
            if !goes_on {
                return Ok(Term::of(Op::Logic(crate::ir::Logic { connective, parts }), self.since(start)));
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

    fn comparisons(&mut self) -> Parsed<'s> {
        let (start, first) = (self.lexer.span, self.postfix()?);
        let (mut ladder, mut operands, span) = (Ladder::new(), Vec::new(), self.lexer.span);
        while let Some(operator) = self.operator()? {
            ladder.push(operator);
            let operand = self.postfix()?;
            self.add(&mut operands, operand);
        }
        Ok(if ladder.is_empty() { first } else { self.compared(first, ladder, operands, span, start) })
    }

    #[inline(never)]
    fn compared(
        &mut self,
        first: Box<Term<'s>>,
        ladder: Ladder,
        operands: Vec<Expr>,
        span: Span,
        start: Span,
    ) -> Box<Term<'s>> {
        let is_with_none = matches!(operands[0].constant(), Some(Data::Null));
        let link = Link::new(ladder[0], operands, span, self.since(start));
        // Against none, identity is the usual equality, which the optimizer knows.
        let link = match ladder[..] {
            [only] if is_with_none && only.name == "is" => Link { function: &IS_NONE, ..link },
            [only] if is_with_none && only.name == "is not" => Link { function: &IS_NOT_NONE, ..link },
            [_] => link,
            _ => Link { function: &LADDER, payload: Payload::Operators(Arc::new(ladder)), ..link },
        };
        self.then(first, link)
    }

    /// Steps over a comparison operator, if one comes next.
    #[inline(never)]
    fn operator(&mut self) -> Result<Option<&'static Function>, Error> {
        if let Some(name) = self.is_none_in_any_case() {
            return Ok(comparison(name));
        }
        let Token::Fixed(first) = self.lexer.token else { return Ok(None) };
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

    /// Steps up to the last word of `is none` or `is not none`, and makes that `None`.
    fn is_none_in_any_case(&mut self) -> Option<&'static str> {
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
