//! The parser of `flow`: its state, and the operators, which it reads by precedence climbing.
//!
//! White space matters in this grammar (`a and b` needs it, `a .b` forbids it), so there is no lexer. Each rule looks
//! past white space, and consumes it only if what follows belongs to that rule.
//!
//! Here and in the parser's other files, `#[inline(never)]` keeps a rule's locals out of the frames that recurse, so
//! that deep nesting needs little stack. `#[inline]` marks the small helpers that run for every token.

use smallvec::SmallVec;

use super::operators::*;
use super::tokens::Variant;
use crate::base::Span;
use crate::error::Error;
use crate::ir::{Choice, Connective, Expr, Function, Link, Logic, Op};
use crate::runtime::only_bools;
use crate::syntax::{Compiler, Cursor};

pub(super) struct Parser<'p, 'e, 's> {
    pub compiler: &'p mut Compiler<'e>,
    pub cursor: Cursor<'s>,
    pub variant: Variant,
    /// The element names in scope, outermost first.
    pub scope: Vec<&'s str>,
    /// Where the last operand so far starts and ends. A fix for what follows it may have to rewrite it.
    pub last_operand: (usize, usize),
    /// The first error that is not a syntax error. It waits, because a later syntax error in the same string comes
    /// first.
    deferred: Option<Error>,
    /// The left operands whose operators still wait for their right operands, innermost last.
    waiting: SmallVec<[(PartialExpr, OperatorToken); 3]>,
}

/// An operator that has been read, with its precedence and its span.
type OperatorToken = (Precedence, Operator, Span);

/// An operand that operators may still extend.
struct PartialExpr {
    expr: Expr,
    start: usize,
    /// The loosest operator that may still extend it.
    loosest: Precedence,
    /// The precedence of its last operator, and where that operator's right operand starts.
    previous: Option<(Precedence, usize)>,
}

/// The precedence of an operator, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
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

impl<'p, 'e, 's> Parser<'p, 'e, 's> {
    #[inline(always)]
    pub fn new(compiler: &'p mut Compiler<'e>, cursor: Cursor<'s>, variant: Variant) -> Self {
        Self {
            compiler,
            cursor,
            variant,
            scope: Vec::new(),
            last_operand: (0, 0),
            deferred: None,
            waiting: SmallVec::new(),
        }
    }

    /// Keeps an error for [`finish`](Self::finish), so that parsing can go on.
    pub fn defer(&mut self, error: Error) {
        if let Err(error) = self.compiler.recover(error) {
            self.deferred.get_or_insert(error);
        }
    }

    pub fn has_deferred(&self) -> bool {
        self.deferred.is_some()
    }

    /// Returns `expr`, unless an error was deferred.
    #[inline(always)]
    pub fn finish(&mut self, expr: Expr) -> Result<Expr, Error> {
        self.deferred.take().map_or(Ok(expr), Err)
    }

    /// Parses `{{ expression }}`, from the opening braces.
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

    /// Parses an outermost expression, and checks it against the limit on size.
    #[inline(always)]
    pub fn whole_expression(&mut self) -> Result<Expr, Error> {
        self.cursor.begin_expression();
        let expr = self.expression()?;
        self.cursor.check_size().map(|()| expr)
    }

    pub fn expression(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let first = self.binary(Precedence::Or)?;
        if self.eat_word("if") {
            return self.choice(first, start);
        }
        if self.eat_spaced("?") {
            return Err(self.question_mark(start));
        }
        Ok(first)
    }

    /// Parses the rest of `a if c else b if d else …`, after the first `if`. `value` is `a`.
    #[inline(never)]
    fn choice(&mut self, mut value: Expr, start: usize) -> Result<Expr, Error> {
        let mut arms = Vec::new();
        loop {
            let condition = self.binary(Precedence::Or)?;
            if !self.eat_word("else") {
                return Err(self.unexpected("`else`"));
            }
            arms.push((condition, value));
            value = self.binary(Precedence::Or)?;
            if !self.eat_word("if") {
                let choice = Choice {
                    arms,
                    otherwise: value,
                    truth: only_bools,
                };
                return Ok(Expr::new(
                    Op::Choice(Box::new(choice)),
                    self.cursor.span(start),
                ));
            }
        }
    }

    /// Parses operands joined by operators that bind at least as tightly as `loosest`. Operators wait on a stack of
    /// their own, so that only brackets recurse.
    #[inline(always)]
    pub fn binary(&mut self, loosest: Precedence) -> Result<Expr, Error> {
        let (start, first) = (self.cursor.at, self.unary());
        // Most operands stand alone, and then need not be moved.
        if first.is_err() || matches!(self.cursor.peek(), 0 | b')' | b',' | b']' | b'}') {
            return first;
        }
        self.operators(first?, start, loosest)
    }

    /// Parses the rest of [`binary`](Self::binary), after its `first` operand.
    #[inline(never)]
    fn operators(&mut self, first: Expr, start: usize, loosest: Precedence) -> Result<Expr, Error> {
        let base = self.waiting.len();
        let mut operand = PartialExpr {
            start,
            expr: first,
            loosest,
            previous: None,
        };
        loop {
            if let Some(operator) = self.operator(operand.loosest) {
                self.waiting.push((operand, operator));
                operand = PartialExpr {
                    start: self.cursor.at,
                    expr: self.unary()?,
                    loosest: operator.0.tighter(),
                    previous: None,
                };
            } else if self.waiting.len() > base {
                self.join(&mut operand)?;
            } else {
                return Ok(operand.expr);
            }
        }
    }

    /// Applies the innermost waiting operator, with `operand` on its right. `operand` becomes the result.
    #[inline(never)]
    fn join(&mut self, operand: &mut PartialExpr) -> Result<(), Error> {
        let Some((outer, (level, operator, span))) = self.waiting.pop() else {
            return Ok(());
        };
        let PartialExpr {
            expr: right,
            start: right_start,
            ..
        } = std::mem::replace(operand, outer);
        let extent = self.cursor.span(operand.start);
        let previous = operand.previous.replace((level, right_start));
        let same_level = previous.filter(|&(previous, _)| previous == level);
        match (operator, &mut operand.expr.op) {
            (Operator::Logic(_), Op::Logic(logic)) if same_level.is_some() => {
                logic.parts.push(right);
                operand.expr.span = extent;
            }
            (Operator::Logic(connective), _) => {
                let parts = vec![operand.expr.take(), right];
                operand.expr = Expr::new(Op::Logic(Logic { connective, parts }), extent);
            }
            (Operator::Function(function), _) => {
                if level == Precedence::Equality
                    && !self.is_extended()
                    && std::ptr::eq(function, &NOT_IN)
                {
                    let item = previous
                        .filter(|&(looser, _)| looser < level)
                        .map_or(operand.start, |(_, at)| at);
                    return Err(self.not_in(item, span));
                } else if level > Precedence::Relation {
                    self.warn_of_rounding(&right, operand.start, right_start);
                } else if let Some((_, middle)) = same_level {
                    return Err(self.chained_comparison(middle, span));
                } else {
                    self.warn_of_not(operand.start, previous.is_none());
                }
                operand.expr =
                    operand
                        .expr
                        .take()
                        .then(Link::new(function, vec![right], span, extent));
            }
        }
        Ok(())
    }

    /// Consumes the next operator and the white space around it, unless it is looser than `loosest`.
    #[inline]
    fn operator(&mut self, loosest: Precedence) -> Option<OperatorToken> {
        use Operator::{Function, Logic};
        let before = self.cursor.at;
        let spaced = self.skip_space();
        let cursor = &self.cursor;
        let is_word = |word: &str| spaced && self.sees_word(word);
        let found = match (cursor.peek(), cursor.peek_at(1)) {
            (b'o', _) if is_word("or") => Some((Precedence::Or, Logic(&OR), 2)),
            (b'a', _) if is_word("and") => Some((Precedence::And, Logic(&AND), 3)),
            (b'i', _) if is_word("in") => Some((Precedence::Equality, Function(&IN), 2)),
            (b'n', _) if is_word("not") => self
                .length_of_not_in()
                .map(|length| (Precedence::Equality, Function(&NOT_IN), length)),
            (b'=', b'=') if cursor.peek_at(2) != b'=' => {
                Some((Precedence::Equality, Function(&EQUAL), 2))
            }
            (b'!', b'=') if cursor.peek_at(2) != b'=' => {
                Some((Precedence::Equality, Function(&UNEQUAL), 2))
            }
            (b'<', b'=') => Some((Precedence::Relation, Function(&AT_MOST), 2)),
            (b'>', b'=') => Some((Precedence::Relation, Function(&AT_LEAST), 2)),
            (b'<', next) if next != b'>' => Some((Precedence::Relation, Function(&LESS), 1)),
            (b'>', _) => Some((Precedence::Relation, Function(&GREATER), 1)),
            (b'+', _) => Some((Precedence::Sum, Function(&ADD), 1)),
            (b'-', _) => Some((Precedence::Sum, Function(&SUBTRACT), 1)),
            (b'*', _) => Some((Precedence::Product, Function(&MULTIPLY), 1)),
            (b'/', next) if next != b'*' => Some((Precedence::Product, Function(&DIVIDE), 1)),
            (b'%', _) => Some((Precedence::Product, Function(&REMAINDER), 1)),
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

    /// Measures `not in`, which may have any white space between its words. The cursor is before the `not`.
    #[inline(never)]
    fn length_of_not_in(&mut self) -> Option<usize> {
        let start = self.cursor.at;
        self.cursor.at += "not".len();
        let length = (self.skip_space() && self.sees_word("in"))
            .then(|| self.cursor.at + "in".len() - start);
        self.cursor.at = start;
        length
    }

    /// Parses an operand with any `-` or `not` before it.
    #[inline]
    pub fn unary(&mut self) -> Result<Expr, Error> {
        match self.cursor.peek() {
            b'-' => self.prefixed(&NEGATE),
            b'n' if self.sees_word("not") => self.prefixed(&NOT),
            _ => self.postfix(),
        }
    }

    /// Parses the prefix operator `function` and its operand.
    #[inline(never)]
    fn prefixed(&mut self, function: &'static Function) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let span = self.cursor.ahead(function.name.len());
        self.cursor.enter()?;
        self.cursor.at += function.name.len();
        let after = self.cursor.at;
        if self.skip_space() && function.name == "-" {
            let error = Error::syntax("no space may follow a `-` sign").with_help("write `-a`");
            return Err(error
                .with_fix(self.cursor.span(after), "")
                .at(self.cursor.span(start)));
        }
        let inner = self.unary()?;
        self.cursor.leave();
        if function.name == "-" {
            self.warn_of_sign(&inner, start);
        }
        Ok(inner.then(Link::new(
            function,
            Vec::new(),
            span,
            self.cursor.span(start),
        )))
    }
}

impl Precedence {
    /// The next level, at which the right operand of an operator of this level is parsed.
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
