//! The operators of `flow`, by precedence climbing.
//!
//! White space matters in this grammar (`a and b` needs it, `a .b` forbids it), so there is no lexer:
//! each rule looks past white space, and steps over it only if what follows is its own.

use smallvec::SmallVec;

use super::operators::*;
use crate::base::span::Span;
use crate::error::Error;
use crate::ir::function::Function;
use crate::ir::{Choice, Connective, Expr, Link, Logic, Op};
use crate::stdlib::order;
use crate::syntax::{Compiler, Cursor};

pub(super) struct Parser<'p, 'e, 's> {
    pub compiler: &'p mut Compiler<'e>,
    pub cursor: Cursor<'s>,
    /// The element names in scope, outermost first.
    pub scope: Vec<&'s str>,
    /// The first fault that is not one of syntax. Any of syntax in the same string comes before it.
    deferred: Option<Error>,
    /// Left operands with their operators, innermost last.
    waiting: SmallVec<[(Run, Found); 3]>,
}

/// An operator in the source.
type Found = (Level, Operator, Span);

/// Operands joined so far.
struct Run {
    expr: Expr,
    start: usize,
    /// The loosest operator that may still extend it.
    loosest: Level,
    /// Its last operator, and where that one's right operand starts.
    previous: Option<(Level, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Or,
    And,
    Equality,
    Relation,
    Sum,
    Product,
    Unary,
}

#[derive(Clone, Copy)]
enum Operator {
    Logic(&'static Connective),
    Function(&'static Function),
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase()) && text.bytes().all(is_name_byte)
}

pub(super) fn is_keyword(name: &str) -> bool {
    matches!(name, "true" | "false" | "null" | "not" | "and" | "or" | "in" | "if" | "else")
}

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

impl<'p, 'e, 's> Parser<'p, 'e, 's> {
    pub fn new(compiler: &'p mut Compiler<'e>, cursor: Cursor<'s>) -> Self {
        Self { compiler, cursor, scope: Vec::new(), deferred: None, waiting: SmallVec::new() }
    }

    pub fn defer(&mut self, error: Error) {
        self.deferred.get_or_insert(error);
    }

    pub fn finish(self, expr: Expr) -> Result<Expr, Error> {
        self.deferred.map_or(Ok(expr), Err)
    }

    /// Whether there was any.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        !self.cursor.take_while(is_space).is_empty()
    }

    /// Steps over `token`, and any white space before it.
    #[inline]
    pub fn eat_spaced(&mut self, token: &str) -> bool {
        let start = self.cursor.at;
        self.skip_space();
        let seen = self.cursor.eat(token);
        if !seen {
            self.cursor.at = start;
        }
        seen
    }

    /// Steps over a keyword that has white space on both sides.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let start = self.cursor.at;
        let seen = self.skip_space() && self.cursor.eat(word) && self.skip_space();
        if !seen {
            self.cursor.at = start;
        }
        seen
    }

    /// `{{ expression }}`.
    pub fn interpolation(&mut self) -> Result<Expr, Error> {
        let open = self.cursor.ahead(2);
        self.cursor.at += 2;
        self.skip_space();
        let expr = self.whole_expression()?;
        if self.eat_spaced("}}") {
            return Ok(expr);
        }
        if self.cursor.rest().trim_start().is_empty() {
            return Err(Error::syntax("this `{{` is never closed")
                .with_help("for literal braces write `{{ \"{{\" }}`")
                .at(open));
        }
        Err(self.unexpected("an operator or `}}`"))
    }

    pub fn whole_expression(&mut self) -> Result<Expr, Error> {
        self.cursor.begin_expression();
        let expr = self.expression()?;
        self.cursor.check_size().map(|()| expr)
    }

    pub fn expression(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let first = self.binary(Level::Or)?;
        if self.eat_word("if") {
            return self.choice(first, start);
        }
        if self.eat_spaced("?") {
            return Err(self.question_mark(start));
        }
        Ok(first)
    }

    /// After the first `if` of a ladder.
    #[inline(never)]
    fn choice(&mut self, mut value: Expr, start: usize) -> Result<Expr, Error> {
        let mut arms = Vec::new();
        loop {
            let condition = self.binary(Level::Or)?;
            if !self.eat_word("else") {
                return Err(self.unexpected("`else`"));
            }
            arms.push((condition, value));
            value = self.binary(Level::Or)?;
            if !self.eat_word("if") {
                let choice = Choice { arms, otherwise: value, truth: order::only_bools };
                return Ok(Expr::new(Op::Choice(Box::new(choice)), self.cursor.span(start)));
            }
        }
    }

    /// Operands joined by operators that bind at least as tightly as `loosest`.
    /// Operators wait on a stack of their own, so that only brackets recurse.
    pub fn binary(&mut self, loosest: Level) -> Result<Expr, Error> {
        let base = self.waiting.len();
        let mut run = Run { start: self.cursor.at, expr: self.unary()?, loosest, previous: None };
        loop {
            if let Some(operator) = self.operator(run.loosest) {
                self.waiting.push((run, operator));
                run = Run { start: self.cursor.at, expr: self.unary()?, loosest: operator.0.tighter(), previous: None };
            } else if run.loosest <= Level::Equality && self.eat_word("not") {
                let item = run.previous.filter(|&(level, _)| level < Level::Equality).map_or(run.start, |(_, at)| at);
                return Err(self.not_in(item));
            } else if self.waiting.len() > base {
                self.join(&mut run)?;
            } else {
                return Ok(run.expr);
            }
        }
    }

    /// Makes `run` the right operand of the operator that waits for it, and then the whole of that.
    #[inline(never)]
    fn join(&mut self, run: &mut Run) -> Result<(), Error> {
        let Some((outer, (level, operator, span))) = self.waiting.pop() else { return Ok(()) };
        let Run { expr: right, start: right_start, .. } = std::mem::replace(run, outer);
        let extent = self.cursor.span(run.start);
        let previous = run.previous.replace((level, right_start));
        let repeats = previous.filter(|&(previous, _)| previous == level);
        match (operator, &mut run.expr.op) {
            (Operator::Logic(_), Op::Logic(logic)) if repeats.is_some() => {
                logic.parts.push(right);
                run.expr.span = extent;
            }
            (Operator::Logic(connective), _) => {
                let parts = vec![run.expr.take(), right];
                run.expr = Expr::new(Op::Logic(Logic { connective, parts }), extent);
            }
            (Operator::Function(function), _) => {
                if level > Level::Relation {
                    self.warn_of_rounding(&right, run.start, right_start);
                } else if let Some((_, middle)) = repeats {
                    return Err(self.chained_comparison(middle, span));
                } else {
                    self.warn_of_not(run.start, previous.is_none());
                }
                run.expr = run.expr.take().then(Link::new(function, vec![right], span, extent));
            }
        }
        Ok(())
    }

    /// Steps over the next operator and the white space around it, unless it is looser than `loosest`.
    #[inline]
    fn operator(&mut self, loosest: Level) -> Option<Found> {
        use Operator::{Function, Logic};
        let before = self.cursor.at;
        let spaced = self.skip_space();
        let cursor = &self.cursor;
        let is_word = |word: &str| spaced && cursor.sees(word) && is_space(cursor.peek_at(word.len()));
        let found = match (cursor.peek(), cursor.peek_at(1)) {
            (b'o', _) if is_word("or") => Some((Level::Or, Logic(&OR), 2)),
            (b'a', _) if is_word("and") => Some((Level::And, Logic(&AND), 3)),
            (b'i', _) if is_word("in") => Some((Level::Equality, Function(&IN), 2)),
            (b'=', b'=') if cursor.peek_at(2) != b'=' => Some((Level::Equality, Function(&EQUAL), 2)),
            (b'!', b'=') if cursor.peek_at(2) != b'=' => Some((Level::Equality, Function(&UNEQUAL), 2)),
            (b'<', b'=') => Some((Level::Relation, Function(&AT_MOST), 2)),
            (b'>', b'=') => Some((Level::Relation, Function(&AT_LEAST), 2)),
            (b'<', next) if next != b'>' => Some((Level::Relation, Function(&LESS), 1)),
            (b'>', _) => Some((Level::Relation, Function(&GREATER), 1)),
            (b'+', _) => Some((Level::Sum, Function(&ADD), 1)),
            (b'-', _) => Some((Level::Sum, Function(&SUBTRACT), 1)),
            (b'*', _) => Some((Level::Product, Function(&MULTIPLY), 1)),
            (b'/', _) => Some((Level::Product, Function(&DIVIDE), 1)),
            (b'%', _) => Some((Level::Product, Function(&REMAINDER), 1)),
            _ => None,
        };
        let Some((level, operator, length)) = found.filter(|found| found.0 >= loosest) else {
            self.cursor.at = before;
            return None;
        };
        let span = self.cursor.ahead(length);
        self.cursor.at += length;
        self.skip_space();
        Some((level, operator, span))
    }

    #[inline]
    pub fn unary(&mut self) -> Result<Expr, Error> {
        match self.cursor.peek() {
            b'-' => self.prefixed(&NEGATE),
            b'n' if self.cursor.sees("not") && is_space(self.cursor.peek_at(3)) => self.prefixed(&NOT),
            _ => self.postfix(),
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, function: &'static Function) -> Result<Expr, Error> {
        let (start, span) = (self.cursor.at, self.cursor.ahead(function.name.len()));
        self.cursor.enter()?;
        self.cursor.at += function.name.len();
        let after = self.cursor.at;
        if self.skip_space() && function.name == "-" {
            let error = Error::syntax("no space may follow a `-` sign").with_help("write `-a`");
            return Err(error.with_fix(self.cursor.span(after), "").at(self.cursor.span(start)));
        }
        let operand = self.unary()?;
        self.cursor.leave();
        if function.name == "-" {
            self.warn_of_sign(&operand, start);
        }
        Ok(operand.then(Link::new(function, Vec::new(), span, self.cursor.span(start))))
    }
}

impl Level {
    fn tighter(self) -> Self {
        match self {
            Self::Or => Self::And,
            Self::And => Self::Equality,
            Self::Equality => Self::Relation,
            Self::Relation => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Unary => Self::Unary,
        }
    }
}
