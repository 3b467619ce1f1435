//! Parses operands and the accessors that follow them.

use super::access::{NULL_SAFE, STEP, STRICT};
use super::helpers::{ACTIVE_MODELS, FIRST_NON_NONE};
use super::lexer::Token;
use super::parser::{Parsed, Parser, forbidden};
use super::similarity;
use super::whitelist::{self, FORBIDDEN_OPERANDS, HELPERS, ROOTS};
use crate::base::Span;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::{Expr, Function, Link, Op};
use crate::value::Data;

/// An operand whose chain of accessors may still go on, as it does after `(steps.a)`. It is built only when the chain
/// ends, because the root decides whether all of the chain is strict.
pub(super) struct Term<'s> {
    start: TermStart<'s>,
    accessors: Vec<(Accessor<'s>, Span)>,
}

/// What a chain of accessors starts from.
enum TermStart<'s> {
    Root(&'s str, Span),
    Value(Expr),
}

enum Accessor<'s> {
    Attribute(&'s str),
    Item(Expr),
    Slice(Vec<Expr>),
}

impl<'s> Term<'s> {
    /// Makes a term with no accessors.
    #[inline(never)]
    pub fn of(op: Op, span: Span) -> Box<Self> {
        Self::starting(TermStart::Value(Expr::new(op, span)))
    }

    fn starting(start: TermStart<'s>) -> Box<Self> {
        Box::new(Self {
            start,
            accessors: Vec::new(),
        })
    }
}

impl Accessor<'_> {
    /// Returns the key or the index, if it is a constant.
    fn literal(&self) -> Option<(Option<&str>, Option<i64>)> {
        match self {
            Self::Attribute(name) => Some((Some(name), None)),
            Self::Item(key) => match key.constant()? {
                Data::Str(name) => Some((Some(name), None)),
                Data::Int(index) => Some((None, Some(*index))),
                _ => None,
            },
            Self::Slice(_) => None,
        }
    }
}

/// Refuses names such as `__class__`.
fn refuse_dunder(name: &str, span: Span) -> Result<(), Error> {
    if name.starts_with("__") && name.ends_with("__") {
        Err(forbidden(
            &format!("the name {}", suggest::quote(name)),
            span,
        ))
    } else {
        Ok(())
    }
}

impl<'s> Parser<'_, '_, 's> {
    /// Ends the chain of `term`. Constant accessors after a root become one path, and each later one becomes a link.
    #[inline(never)]
    #[expect(
        clippy::boxed_local,
        reason = "terms are boxed to keep the frames of the recursion small"
    )]
    pub fn build(&mut self, term: Box<Term<'s>>) -> Expr {
        let is_strict = matches!(term.start, TermStart::Root("steps", _));
        let rules = if is_strict { &STRICT } else { &NULL_SAFE };
        let mut accessors = term.accessors.into_iter().peekable();
        let mut selects_step = false;
        let mut expr = match term.start {
            TermStart::Value(expr) => expr,
            TermStart::Root(root, head) => {
                let mut keys = vec![self.compiler.key(Some(root), None, head)];
                while let Some((accessor, span)) =
                    accessors.next_if(|(accessor, _)| accessor.literal().is_some())
                {
                    keys.extend(
                        accessor
                            .literal()
                            .map(|(name, index)| self.compiler.key(name, index, span)),
                    );
                }
                selects_step = is_strict && keys.len() == 1;
                Expr::path(0, head, keys.into(), &rules.path)
            }
        };

        while let Some((accessor, span)) = accessors.next() {
            let (function, args) = match accessor {
                Accessor::Item(key) if selects_step => {
                    match accessors.next_if(|(next, _)| matches!(next, Accessor::Attribute(_))) {
                        Some((Accessor::Attribute(name), span)) => {
                            (&STEP, vec![key, Expr::literal(name, span)])
                        }
                        _ => (&STEP, vec![key]),
                    }
                }
                Accessor::Item(key) => (&rules.item, vec![key]),
                Accessor::Attribute(name) => (&rules.attribute, vec![Expr::literal(name, span)]),
                Accessor::Slice(parts) => (&rules.slice, parts),
            };
            selects_step = false;
            expr.push(Link::new(function, args, span, expr.span.to(span)));
        }
        expr
    }

    /// Ends the chain of `term`, and starts a term from the result of applying `link` to it.
    #[inline(never)]
    pub fn then(&mut self, term: Box<Term<'s>>, link: Link) -> Box<Term<'s>> {
        Term::starting(TermStart::Value(self.build(term).then(link)))
    }

    /// Parses an operand with all of its accessors.
    pub fn postfix(&mut self) -> Parsed<'s> {
        let mut term = self.atom()?;
        loop {
            match self.lexer.token {
                Token::Fixed(".") => self.attribute(&mut term)?,
                Token::Fixed("[") => self.subscript(&mut term)?,
                _ => return Ok(term),
            }
        }
    }

    #[inline(never)]
    fn attribute(&mut self, term: &mut Term<'s>) -> Result<(), Error> {
        self.lexer.advance()?;
        let Token::Name(name) = self.lexer.token else {
            let hint =
                "a key that is a keyword or no name goes in brackets, as in `ctx[\"class\"]`";
            return Err(self
                .lexer
                .cursor
                .expected("a name after `.`", self.lexer.span)
                .with_help(hint));
        };
        refuse_dunder(name, self.lexer.span)?;
        term.accessors
            .push((Accessor::Attribute(name), self.lexer.span));
        self.lexer.advance().map(drop)
    }

    /// Steps over an opening bracket, and returns its span.
    fn open(&mut self) -> Result<Span, Error> {
        self.lexer.cursor.enter()?;
        self.lexer.advance().map(|_| self.lexer.previous)
    }

    /// Steps over the closing `bracket`, which must come next.
    fn close(&mut self, bracket: &str) -> Result<(), Error> {
        self.lexer.cursor.leave();
        if self.lexer.eat(bracket)? {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{bracket}`")))
        }
    }

    #[inline(never)]
    fn subscript(&mut self, term: &mut Term<'s>) -> Result<(), Error> {
        let start = self.open()?;
        let first = if self.lexer.sees(":") {
            None
        } else {
            Some(self.conditional()?)
        };
        let accessor = match first {
            Some(key) if self.lexer.sees(",") => Accessor::Item(Expr::new(
                Op::List(self.items(Some(key), false)?),
                self.since(start),
            )),
            Some(key) if !self.lexer.sees(":") => Accessor::Item(self.build(key)),
            _ => Accessor::Slice(self.slice(first)?),
        };
        self.close("]")?;
        term.accessors.push((accessor, self.since(start)));
        Ok(())
    }

    /// Parses the rest of a slice from its first colon. Returns its three parts, with null for each that is left out.
    #[inline(never)]
    fn slice(&mut self, start: Option<Box<Term<'s>>>) -> Result<Vec<Expr>, Error> {
        let mut parts = vec![start];
        while parts.len() < 3 {
            let is_given =
                self.lexer.eat(":")? && !matches!(self.lexer.token, Token::Fixed(":" | "]"));
            parts.push(if is_given {
                Some(self.conditional()?)
            } else {
                None
            });
        }
        Ok(parts
            .into_iter()
            .map(|part| part.map_or_else(Expr::null, |part| self.build(part)))
            .collect())
    }

    fn atom(&mut self) -> Parsed<'s> {
        match self.lexer.token {
            Token::Fixed("(") => {
                let start = self.open()?;
                let inner = if self.lexer.sees(")") {
                    Term::of(Op::List(Vec::new()), start.to(self.lexer.span))
                } else {
                    self.tuple_or_value()?
                };
                self.close(")").map(|()| inner)
            }
            Token::Fixed("[") => {
                let start = self.open()?;
                let items = self.items(None, false)?;
                self.close("]")
                    .map(|()| Term::of(Op::List(items), self.since(start)))
            }
            Token::Name(name) => {
                self.lexer.advance()?;
                if self.lexer.sees("(") {
                    self.call(name)
                } else {
                    self.named(name)
                }
            }
            _ => self.literal(),
        }
    }

    /// Parses a constant. Adjacent strings are joined, as in Python.
    #[inline(never)]
    fn literal(&mut self) -> Parsed<'s> {
        let start = self.lexer.span;
        let mut text = None::<String>;
        while let Token::Text(piece) = &self.lexer.token {
            text.get_or_insert_default().push_str(piece);
            self.lexer.advance()?;
        }
        let value = match (&self.lexer.token, text) {
            (
                Token::Refused {
                    what,
                    is_string: true,
                },
                _,
            )
            | (Token::Refused { what, .. }, None) => {
                return Err(forbidden(what, self.lexer.span));
            }
            (_, Some(text)) => return Ok(Term::of(Op::Const(text.into()), self.since(start))),
            (Token::Number(Some(number)), _) => number.clone(),
            (Token::Number(None), _) => {
                self.defer(Error::overflow("the number is too large").at(start));
                Data::Null
            }
            (Token::Fixed(fixed), _) if FORBIDDEN_OPERANDS.contains(fixed) => {
                return Err(forbidden(&format!("`{fixed}`"), start));
            }
            (Token::Fixed(fixed), _) if let Some(constant) = whitelist::constant(fixed) => constant,
            _ => return Err(self.lexer.cursor.expected("a value", start)),
        };
        self.lexer
            .advance()
            .map(|_| Term::of(Op::Const(value), start))
    }

    /// Makes the term for a name that has just been read and is not called.
    #[inline(never)]
    fn named(&mut self, name: &'s str) -> Parsed<'s> {
        let span = self.lexer.previous;
        refuse_dunder(name, span)?;
        if HELPERS.iter().any(|helper| helper.name == name) {
            return Err(forbidden(&format!("`{name}` without a call"), span));
        }
        if let Some(constant) = whitelist::constant(name) {
            return Ok(Term::of(Op::Const(constant), span));
        }
        if !ROOTS.contains(&name) {
            let hint = similarity::hint(name, ROOTS).unwrap_or_else(|| {
                Hint::plain(format!("the roots are {}", suggest::listing(ROOTS)))
            });
            self.defer(
                Error::new(
                    ErrorKind::UnknownName,
                    format!("{} is not a valid root", suggest::quote(name)),
                )
                .with_hint(hint)
                .at(span),
            );
        }
        Ok(Term::starting(TermStart::Root(name, span)))
    }

    /// Parses the arguments of a call, from the `(` after its name.
    #[inline(never)]
    fn call(&mut self, name: &str) -> Parsed<'s> {
        let span = self.lexer.previous;
        self.open()?;
        let args = self.items(None, true)?;
        self.close(")")?;
        Ok(self.build_call(name, args, span).unwrap_or_else(|error| {
            self.defer(error.at(span));
            Term::of(Op::Const(Data::Null), span)
        }))
    }

    /// Looks up the helper `name`, checks the number of its arguments, and builds the call.
    #[inline(never)]
    fn build_call(&mut self, name: &str, mut args: Vec<Expr>, span: Span) -> Parsed<'s> {
        let Some(helper) = HELPERS.iter().find(|helper| helper.name == name) else {
            let names = || HELPERS.iter().map(|helper| helper.name);
            let hint = similarity::hint(name, names()).unwrap_or_else(|| {
                Hint::plain(format!("the helpers are {}", suggest::listing(names())))
            });
            return Err(Error::new(
                ErrorKind::UnknownFunction,
                format!("{} is not a helper", suggest::quote(name)),
            )
            .with_hint(hint));
        };
        let input_is_optional = name == ACTIVE_MODELS.name || name == FIRST_NON_NONE.name;
        Function::check_arity(
            name,
            (
                usize::from(!input_is_optional),
                helper.arity.1.saturating_add(1),
            ),
            args.len(),
            0,
        )?;
        if args.is_empty() && name == ACTIVE_MODELS.name {
            args.push(self.build(Term::starting(TermStart::Root("models", span))));
        } else if args.is_empty() {
            args.push(Expr::null());
        }
        Ok(Term::starting(TermStart::Value(
            args.remove(0)
                .then(Link::new(helper, args, span, self.since(span))),
        )))
    }
}
