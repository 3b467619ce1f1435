//! Parses one expression.
//!
//! Parentheses count for nothing in GitHub's limit on depth, and any other fault comes before that limit. So the parser
//! cannot stop at some depth, and does not recurse: it keeps a stack of the operators and brackets that wait for an
//! operand. A part that is too deep is dropped as it is read, and only its depth is kept.

use std::collections::VecDeque;

use super::calls::{self, Callee};
use super::coerce::{number_data, parse_number};
use super::operators::{AND, EQUALITIES, NOT, OR, ORDERINGS};
use super::tokens::{self, Quoting, skip_space, unexpected};
use super::{identity, paths};
use crate::base::Span;
use crate::error::Error;
use crate::ir::{Connective, Expr, Function, Link, Op};
use crate::syntax::{Compiler, Cursor};
use crate::value::{Data, Key};

pub(super) const MOST_DEPTH: usize = 50;

/// An expression, with what the rules for the whole string must know of it.
pub(super) struct Parsed {
    pub expr: Expr,
    pub depth: usize,
    pub calls_status_function: bool,
}

/// Parses all that `cursor` sees. The caller checks the length before, and the depth after.
pub(super) fn parse(
    compiler: &mut Compiler<'_>,
    cursor: Cursor<'_>,
    quoting: Quoting,
) -> Result<Parsed, Error> {
    let mut parser = Parser {
        compiler,
        cursor,
        quoting,
        waiting: Vec::new(),
        calls_status_function: false,
    };
    let mut operand = parser.operand()?;
    loop {
        skip_space(&mut parser.cursor);
        if parser.cursor.is_done() {
            operand = parser.reduce(operand, 0);
            if !parser.waiting.is_empty() {
                return Err(parser.stray());
            }
            let (depth, calls_status_function) = (operand.depth, parser.calls_status_function);
            return Ok(Parsed {
                expr: operand.finish(),
                depth,
                calls_status_function,
            });
        }
        operand = parser.after_operand(operand)?;
    }
}

struct Operand {
    form: Form,
    /// Its bytes, with any parentheses around it.
    span: Span,
    depth: usize,
}

/// An operand, in a form that can still grow at little cost.
enum Form {
    /// A literal, which no segment may follow.
    Literal(Data),
    Path(Vec<Key>),
    /// Operands that one connective joins, however they are grouped, and their span without parentheses.
    Run(&'static Connective, VecDeque<Expr>, Span),
    Other(Expr),
}

impl Operand {
    fn new(form: Form, span: Span, depth: usize) -> Self {
        let form = if depth > MOST_DEPTH && !matches!(form, Form::Run(..)) {
            Form::Other(Expr::null())
        } else {
            form
        };
        Self { form, span, depth }
    }

    fn finish(self) -> Expr {
        match self.form {
            _ if self.depth > MOST_DEPTH => Expr::null(),
            Form::Literal(data) => Expr::new(Op::Const(data), self.span),
            Form::Path(keys) => paths::path(keys),
            Form::Run(connective, parts, span) => Expr::joined(connective, parts.into(), span),
            Form::Other(expr) => expr,
        }
    }

    /// Returns the operands that this adds to a run of `connective`, and the depth of the deepest.
    fn into_parts(self, connective: &Connective) -> (VecDeque<Expr>, usize) {
        let depth = self.depth;
        match self.form {
            Form::Run(own, parts, _) if std::ptr::eq(own, connective) => (parts, depth - 1),
            _ => ([self.finish()].into(), depth),
        }
    }
}

#[derive(Clone, Copy)]
enum Infix {
    Logic(&'static Connective),
    Comparison(&'static Function),
}

/// What waits for the operand that is being read.
enum Waiting {
    Not(Span),
    Infix {
        left: Operand,
        operator: Infix,
        span: Span,
        precedence: u8,
    },
    Group(Span),
    Index(Operand, Span),
    Call {
        callee: Callee,
        name: Span,
        args: Vec<Expr>,
        depth: usize,
    },
}

struct Parser<'p, 'e, 's> {
    compiler: &'p mut Compiler<'e>,
    cursor: Cursor<'s>,
    quoting: Quoting,
    waiting: Vec<Waiting>,
    calls_status_function: bool,
}

impl Parser<'_, '_, '_> {
    /// Reads up to the end of the next literal, root or call without arguments. What opens before it waits.
    fn operand(&mut self) -> Result<Operand, Error> {
        loop {
            skip_space(&mut self.cursor);
            let start = self.cursor.at;
            if self.cursor.eat("(") {
                self.waiting.push(Waiting::Group(self.cursor.span(start)));
            } else if !self.cursor.sees("!=") && self.cursor.eat("!") {
                self.waiting.push(Waiting::Not(self.cursor.span(start)));
            } else if self.cursor.sees("'") {
                let content = tokens::string(&mut self.cursor, self.quoting)?;
                return Ok(Operand::new(
                    Form::Literal(content.as_str().into()),
                    self.cursor.span(start),
                    1,
                ));
            } else if let Some(operand) = self.word()? {
                return Ok(operand);
            }
        }
    }

    /// Reads a number or a name. It returns `None` if that opens a call with arguments.
    fn word(&mut self) -> Result<Option<Operand>, Error> {
        let before = self.cursor;
        let word = tokens::word(&mut self.cursor);
        let span = self.cursor.span(before.at);
        let literal = match word {
            "null" => Data::Null,
            "true" | "false" => Data::Bool(word == "true"),
            "NaN" | "Infinity" => number_data(parse_number(word)),
            _ if tokens::is_name(word) => return self.name(word, span),
            _ => match parse_number(word) {
                number if tokens::starts_number(before.peek()) && !number.is_nan() => {
                    number_data(number)
                }
                _ => return Err(unexpected(before, "a value")),
            },
        };
        Ok(Some(Operand::new(Form::Literal(literal), span, 1)))
    }

    fn name(&mut self, word: &str, name: Span) -> Result<Option<Operand>, Error> {
        if !self.eat("(") {
            let root = calls::root(self.compiler.settings, word).map_err(|error| error.at(name))?;
            let mut keys = Vec::with_capacity(4);
            keys.push(self.compiler.key(Some(root), None, name));
            return Ok(Some(Operand::new(Form::Path(keys), name, 1)));
        }
        let callee = Callee::named(self.compiler.settings, word).map_err(|error| error.at(name))?;
        self.calls_status_function |= callee.is_status_function();
        if self.eat(")") {
            return self.call(callee, name, Vec::new(), 0).map(Some);
        }
        self.waiting.push(Waiting::Call {
            callee,
            name,
            args: Vec::new(),
            depth: 0,
        });
        Ok(None)
    }

    /// Consumes any white space, and then `token` if that comes next.
    fn eat(&mut self, token: &str) -> bool {
        skip_space(&mut self.cursor);
        self.cursor.eat(token)
    }

    /// Returns the span from the start of `first` to the cursor.
    fn since(&self, first: Span) -> Span {
        first.to(self.cursor.ahead(0))
    }

    /// Reads the token after `operand`, and returns the operand that the parser is at afterwards.
    fn after_operand(&mut self, operand: Operand) -> Result<Operand, Error> {
        let (mark, takes_segments) = (
            self.cursor.ahead(1),
            !matches!(operand.form, Form::Literal(_)),
        );
        if takes_segments && self.cursor.eat(".") {
            return self.after_dot(operand);
        }
        if takes_segments && self.cursor.eat("[") {
            if !self.eat("*") {
                self.waiting.push(Waiting::Index(operand, mark));
                return self.operand();
            }
            if !self.eat("]") {
                return Err(unexpected(self.cursor, "`]`"));
            }
            return Ok(self.filter(operand, self.since(mark)));
        }
        if let Some((operator, symbol, precedence)) = self.infix() {
            let span = self.cursor.ahead(symbol.len());
            self.cursor.at += symbol.len();
            let left = self.reduce(operand, precedence);
            self.waiting.push(Waiting::Infix {
                left,
                operator,
                span,
                precedence,
            });
            return self.operand();
        }
        let operand = self.reduce(operand, 0);
        self.close(operand)
    }

    /// Returns the binary operator that comes next, with its text and its precedence.
    fn infix(&self) -> Option<(Infix, &'static str, u8)> {
        let logic = [(&OR, 1), (&AND, 2)].map(|(connective, precedence)| {
            (Infix::Logic(connective), connective.name, precedence)
        });
        let comparisons = [(&EQUALITIES[..], 3), (&ORDERINGS[..], 4)]
            .into_iter()
            .flat_map(|(functions, precedence)| {
                functions
                    .iter()
                    .map(move |function| (Infix::Comparison(function), function.name, precedence))
            });
        logic
            .into_iter()
            .chain(comparisons)
            .find(|(_, symbol, _)| self.cursor.sees(symbol))
    }

    /// Reads the bracket or comma that ends `operand`.
    fn close(&mut self, operand: Operand) -> Result<Operand, Error> {
        let next = self.cursor.peek();
        let closed = self.waiting.pop_if(|waiting| {
            matches!(
                (waiting, next),
                (Waiting::Group(_), b')')
                    | (Waiting::Index(..), b']')
                    | (Waiting::Call { .. }, b',' | b')')
            )
        });
        self.cursor.at += usize::from(closed.is_some());
        match closed {
            Some(Waiting::Group(open)) => {
                let (span, depth) = (self.since(open), operand.depth);
                let form = if let Form::Run(..) = operand.form {
                    operand.form
                } else {
                    Form::Other(operand.finish())
                };
                Ok(Operand::new(form, span, depth))
            }
            Some(Waiting::Index(within, open)) => Ok(self.index(within, operand, self.since(open))),
            Some(Waiting::Call {
                callee,
                name,
                mut args,
                depth,
            }) => {
                let depth = depth.max(operand.depth);
                args.push(operand.finish());
                if next == b')' {
                    return self.call(callee, name, args, depth);
                }
                self.waiting.push(Waiting::Call {
                    callee,
                    name,
                    args,
                    depth,
                });
                self.operand()
            }
            _ => Err(self.stray()),
        }
    }

    /// Makes the error for a token, or the end, that cannot follow an operand here.
    fn stray(&self) -> Error {
        let wanted = match self.waiting.last() {
            Some(Waiting::Group(_)) => "an operator or `)`",
            Some(Waiting::Index(..)) => "an operator or `]`",
            Some(Waiting::Call { .. }) => "an operator, `,` or `)`",
            _ => "an operator",
        };
        unexpected(self.cursor, wanted)
    }

    fn call(
        &mut self,
        callee: Callee,
        name: Span,
        args: Vec<Expr>,
        depth: usize,
    ) -> Result<Operand, Error> {
        let span = self.since(name);
        Ok(Operand::new(
            Form::Other(callee.call(self.compiler, args, name, span)?),
            span,
            depth + 1,
        ))
    }

    fn after_dot(&mut self, within: Operand) -> Result<Operand, Error> {
        skip_space(&mut self.cursor);
        let before = self.cursor;
        if self.cursor.eat("*") {
            return Ok(self.filter(within, self.cursor.span(before.at)));
        }
        let key = tokens::word(&mut self.cursor);
        if !tokens::is_name(key) {
            let error = unexpected(before, "a key");
            return Err(if key.is_empty() {
                error
            } else {
                error.with_help("any other key stands in brackets, as in `['3.12']` or `[0]`")
            });
        }
        let span = self.cursor.span(before.at);
        Ok(match within.form {
            Form::Path(_) => self.extend(within, Some(key), None, span),
            _ => self.index(
                within,
                Operand::new(Form::Literal(key.into()), span, 1),
                span,
            ),
        })
    }

    /// Adds a key to `within`, which is a path.
    fn extend(
        &mut self,
        mut within: Operand,
        name: Option<&str>,
        index: Option<i64>,
        span: Span,
    ) -> Operand {
        if let Form::Path(keys) = &mut within.form {
            keys.push(self.compiler.key(name, index, span));
        }
        Operand::new(within.form, within.span.to(span), within.depth + 1)
    }

    /// Builds `within[index]`. A literal joins a path if it can name only a member, or is a plain position.
    fn index(&mut self, within: Operand, index: Operand, span: Span) -> Operand {
        match (&within.form, &index.form) {
            (Form::Path(_), Form::Literal(Data::Str(key))) if parse_number(key.trim()).is_nan() => {
                self.extend(within, Some(key), None, span)
            }
            (Form::Path(_), &Form::Literal(Data::Int(position @ 0..=0x7fff_ffff))) => {
                self.extend(within, None, Some(position), span)
            }
            _ => {
                let (extent, depth) = (within.span.to(span), within.depth.max(index.depth) + 1);
                let mut expr = within.finish();
                identity::track_env(&mut expr);
                expr.push(Link::new(&paths::INDEX, vec![index.finish()], span, extent));
                Operand::new(Form::Other(expr), extent, depth)
            }
        }
    }

    fn filter(&self, within: Operand, span: Span) -> Operand {
        let extent = within.span.to(span);
        apply(&paths::FILTER, within, span, extent)
    }

    /// Gives `operand` to the waiting operators that bind at least as tightly as `least`.
    fn reduce(&mut self, mut operand: Operand, least: u8) -> Operand {
        let binds = |waiting: &mut Waiting| match waiting {
            Waiting::Infix { precedence, .. } => *precedence >= least,
            other => matches!(other, Waiting::Not(_)),
        };
        loop {
            operand = match self.waiting.pop_if(binds) {
                Some(Waiting::Not(span)) => {
                    let extent = span.to(operand.span);
                    apply(&NOT, operand, span, extent)
                }
                Some(Waiting::Infix {
                    left,
                    operator: Infix::Logic(connective),
                    ..
                }) => join(connective, left, operand),
                Some(Waiting::Infix {
                    left,
                    operator: Infix::Comparison(function),
                    span,
                    ..
                }) => compare(function, left, operand, span),
                _ => return operand,
            };
        }
    }
}

/// Builds the operation `function`, which has no other operand.
fn apply(function: &'static Function, operand: Operand, span: Span, extent: Span) -> Operand {
    let depth = operand.depth + 1;
    Operand::new(
        Form::Other(
            operand
                .finish()
                .then(Link::new(function, Vec::new(), span, extent)),
        ),
        extent,
        depth,
    )
}

fn compare(function: &'static Function, left: Operand, right: Operand, span: Span) -> Operand {
    let (extent, depth) = (left.span.to(right.span), left.depth.max(right.depth) + 1);
    let (mut left, mut right) = (left.finish(), right.finish());
    identity::track_if_overlapping(&mut left, &mut right);
    Operand::new(
        Form::Other(left.then(Link::new(function, vec![right], span, extent))),
        extent,
        depth,
    )
}

/// Joins two operands. The shorter run moves, so no way of grouping takes quadratic time.
fn join(connective: &'static Connective, left: Operand, right: Operand) -> Operand {
    let span = left.span.to(right.span);
    let ((mut first, one), (mut last, other)) =
        (left.into_parts(connective), right.into_parts(connective));
    let parts = if first.len() >= last.len() {
        first.append(&mut last);
        first
    } else {
        first
            .into_iter()
            .rev()
            .for_each(|part| last.push_front(part));
        last
    };
    Operand::new(Form::Run(connective, parts, span), span, one.max(other) + 1)
}
