//! Lowers an expression to a [`Formula`].

use super::{guard, innermost_slot, load, numeric};
use crate::ir::call::Call;
use crate::ir::function::{Arithmetic, Intrinsic, Purity};
use crate::ir::plan::{Formula, MOST_ARGUMENTS, ShortLoop, Shortcut, Sink, Term, TermOp};
use crate::ir::{Expr, Link, Op, Text};
use crate::value::Data;
use crate::value::meter::STORED_PRICE;

/// A formula is executed by recursion, so it may be only so deep.
const MOST_LEVELS: usize = 12;
/// The bytes that a text reserves for each of its holes.
const USUAL_HOLE: usize = 48;

/// Lowers `expr`, whose parts have their constants and guards already.
pub(crate) fn formula(expr: &Expr) -> Option<Formula> {
    let room = Room {
        slot: innermost_slot(expr),
        levels: MOST_LEVELS,
        may_loop: true,
    };
    Some(Formula {
        term: room.term(expr)?,
        slot: room.slot,
    })
}

/// Where a term stands, and what it may still hold.
#[derive(Clone, Copy)]
struct Room {
    /// The slot in which the executor is to start paths.
    slot: u32,
    levels: usize,
    /// Loops do not nest, because the executor keeps only the innermost element.
    may_loop: bool,
}

impl Room {
    fn inner(self) -> Option<Self> {
        let levels = self.levels.checked_sub(1)?;
        Some(Self { levels, ..self })
    }

    fn term(self, expr: &Expr) -> Option<Term> {
        let inner = self.inner()?;
        let terms = |parts: &[Expr]| parts.iter().map(|part| inner.term(part)).collect();
        let mut cost = 0;
        let op = match (expr.folded(), &expr.shortcut, &expr.op) {
            (Some((data, price)), ..) => {
                cost = price.try_into().ok()?;
                TermOp::Const(data.clone())
            }
            (_, _, Op::Path(_)) => match load(expr, &mut cost)? {
                path if path.slot == self.slot => TermOp::Path(path.keys, None),
                path => TermOp::Far(path),
            },
            // A path with a fallback may give any value, whatever its guard expects.
            (_, Some(Shortcut::Guard(guard)), _) if !is_fallback(expr) => {
                TermOp::Guard((**guard).clone())
            }
            (_, _, Op::Chain(chain)) if chain.links.last()?.function.gives_floats => {
                TermOp::Float(numeric(expr, &mut cost)?)
            }
            (_, _, Op::Chain(chain)) => {
                let term = inner.chain(&chain.first, &chain.links)?;
                cost = expr.cost + term.cost;
                term.op
            }
            (_, _, op) => {
                cost = expr.cost;
                match op {
                    Op::Logic(logic) if !logic.connective.eager => {
                        let parts: Option<_> = terms(&logic.parts);
                        TermOp::Logic(logic.connective, parts?)
                    }
                    Op::Choice(choice) => {
                        let arm = |(test, value): &(_, _)| inner.term(test).zip(inner.term(value));
                        let arms = choice.arms.iter().map(arm).collect::<Option<_>>()?;
                        TermOp::Choice(arms, Box::new(inner.term(&choice.otherwise)?))
                    }
                    Op::Text(text) => {
                        let parts = inner.labelled(&text.parts)?;
                        let room = parts.iter().map(|(before, _)| before.len() + USUAL_HOLE);
                        let room = room.sum::<usize>() + text.tail.len();
                        let (tail, style) = (text.tail.clone(), text.style);
                        TermOp::Text(Box::new(Text { parts, tail, style }), room)
                    }
                    Op::List(items) => TermOp::List(terms(items)?),
                    Op::Map(entries) => TermOp::Map(inner.labelled(entries)?.into()),
                    _ => return None,
                }
            }
        };
        Some(Term { cost, op })
    }

    /// Lowers each expression, and keeps the key or the text beside it.
    fn labelled<L: Clone>(self, parts: &[(L, Expr)]) -> Option<Vec<(L, Term)>> {
        let part = |(label, expr): &(L, Expr)| Some((label.clone(), self.term(expr)?));
        parts.iter().map(part).collect()
    }

    /// Lowers `first` with `links`, working back from the last.
    fn chain(self, first: &Expr, links: &[Link]) -> Option<Term> {
        let Some((last, before)) = links.split_last() else {
            return self.term(first);
        };
        if let Some(term) = self.path_with(first, links) {
            return Some(term);
        }
        let inner = self.inner()?;
        let start = links.iter().rposition(|link| operation_of(link).is_none());
        let (start, sums) = links.split_at(start.map_or(0, |last| last + 1));
        let operands = || sums.iter().map(|link| &link.args[0]);
        let is_text = |expr: &Expr| matches!(expr.constant(), Some(Data::Str(_)));
        let adds_text = start.is_empty() && is_text(first) || operands().any(is_text);
        // Other operands may well be times or lists, which only a call can add.
        let are_numbers = is_number(first, start) && operands().all(|other| is_number(other, &[]));
        if !sums.is_empty() && (adds_text || are_numbers) {
            let mut operands = vec![(Arithmetic::Add, inner.chain(first, start)?)];
            for link in sums {
                operands.push((operation_of(link)?, inner.term(&link.args[0])?));
            }
            let op = if adds_text {
                TermOp::Concatenate(operands.into())
            } else {
                TermOp::Arithmetic(operands.into())
            };
            return Some(Term {
                cost: cost_of(sums),
                op,
            });
        }
        let function = last.function;
        let takes_values = matches!(
            function.call,
            Call::Unary(_) | Call::Binary(_) | Call::Eager(_)
        );
        if !takes_values || function.purity != Purity::Pure || last.args.len() > MOST_ARGUMENTS {
            return None;
        }
        let arguments = last.args.iter().map(|argument| inner.term(argument));
        let operands = [inner.chain(first, before)].into_iter().chain(arguments);
        let op = TermOp::Call(function, operands.collect::<Option<_>>()?);
        Some(Term {
            cost: function.cost,
            op,
        })
    }

    /// Lowers a path with a fallback or a loop.
    fn path_with(self, first: &Expr, links: &[Link]) -> Option<Term> {
        let mut cost = cost_of(links);
        let keys = load(first, &mut cost)
            .filter(|path| path.slot == self.slot)?
            .keys;
        let op = match links {
            [link] if let Some(fallback) = fallback_of(link) => {
                TermOp::Path(keys, Some(Box::new(self.term(fallback)?)))
            }
            [link, ..] if self.may_loop && link.binding.is_some() => {
                let short = ShortLoop {
                    list: keys,
                    slot: link.slot() as u32,
                    filter: None,
                    map: None,
                    on_kept: 0,
                    sink: Sink::List,
                };
                TermOp::Loop(Box::new(self.stages(short, links)?))
            }
            _ => return None,
        };
        Some(Term { cost, op })
    }

    /// Adds `links` to a loop, if they are at most a test, a `map` and a summary, in that order.
    fn stages(self, mut short: ShortLoop, links: &[Link]) -> Option<ShortLoop> {
        let body = Self {
            slot: short.slot,
            may_loop: false,
            ..self
        };
        for (position, link) in links.iter().enumerate() {
            let (sink, price) = match link.function.intrinsic {
                _ if short.sink != Sink::List => return None,
                Intrinsic::Where if position == 0 => (Sink::List, STORED_PRICE),
                Intrinsic::Count if position == 0 => (Sink::Count, 0),
                Intrinsic::Any if position == 0 => (Sink::Any, 0),
                Intrinsic::All if position == 0 => (Sink::All, 0),
                Intrinsic::Map if short.map.is_none() => (Sink::List, STORED_PRICE),
                Intrinsic::Length if position > 0 => (Sink::Count, 0),
                Intrinsic::Sum if position > 0 => (Sink::Sum, 1),
                _ => return None,
            };
            match (link.function.intrinsic, link.args.first()) {
                (Intrinsic::Map, Some(value)) => short.map = Some(body.term(value)?),
                (_, Some(test)) => short.filter = Some(guard(test)?),
                (_, None) => {}
            }
            (short.sink, short.on_kept) = (sink, short.on_kept + price as u32);
        }
        Some(short)
    }
}

fn cost_of(links: &[Link]) -> u32 {
    links.iter().map(|link| link.function.cost).sum()
}

/// Returns the operation of a link that does arithmetic on ints as well as floats.
fn operation_of(link: &Link) -> Option<Arithmetic> {
    match (link.function.intrinsic, &link.args[..]) {
        (Intrinsic::Arithmetic(operation), [_]) if !link.function.gives_floats => Some(operation),
        _ => None,
    }
}

/// Returns whether `first` with `links` most likely gives a number, with little work.
fn is_number(first: &Expr, links: &[Link]) -> bool {
    match (links.last().or(first.links().last()), first.folded()) {
        (Some(last), _) => matches!(
            last.function.intrinsic,
            Intrinsic::Arithmetic(_) | Intrinsic::Default | Intrinsic::Length
        ),
        (None, Some((data, _))) => matches!(data, Data::Int(_) | Data::Float(_)),
        (None, None) => !matches!(first.op, Op::List(_)),
    }
}

/// Returns the argument of a link that gives it in place of a missing input.
fn fallback_of(link: &Link) -> Option<&Expr> {
    match (link.function.intrinsic, &link.function.call, &link.args[..]) {
        (Intrinsic::Default, Call::Rescue(_), [fallback]) => Some(fallback),
        _ => None,
    }
}

/// Returns whether `expr` is a value with a fallback, and nothing more.
fn is_fallback(expr: &Expr) -> bool {
    matches!(expr.links(), [link] if fallback_of(link).is_some())
}
