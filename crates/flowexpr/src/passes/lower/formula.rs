//! Lowers an expression to a [`Formula`].

use super::{guard, innermost_slot, load, numeric};
use crate::ir::call::Call;
use crate::ir::function::{Arithmetic, Intrinsic};
use crate::ir::plan::{Formula, ShortLoop, Shortcut, Sink, Term, TermOp};
use crate::ir::{Expr, Link, Op, Text};
use crate::value::meter::STORED_PRICE;

/// A formula is executed by recursion, so it may be only so deep.
const MOST_LEVELS: usize = 12;

/// Lowers `expr`, whose parts have their constants and guards already.
pub(in crate::passes) fn formula(expr: &Expr) -> Option<Formula> {
    let room = Room {
        levels: MOST_LEVELS,
        may_loop: true,
    };
    Some(Formula {
        term: room.term(expr)?,
        slot: innermost_slot(expr),
    })
}

/// What a term may still hold.
#[derive(Clone, Copy)]
struct Room {
    levels: usize,
    /// Loops do not nest, because the executor keeps only the innermost element.
    may_loop: bool,
}

impl Room {
    fn term(self, expr: &Expr) -> Option<Term> {
        let inner = Self {
            levels: self.levels.checked_sub(1)?,
            ..self
        };
        let terms = |parts: &[Expr]| parts.iter().map(|part| inner.term(part)).collect();
        let mut cost = 0;
        let op = match (expr.folded(), &expr.shortcut, &expr.op) {
            (Some((data, price)), ..) => {
                cost = price.try_into().ok()?;
                TermOp::Const(data.clone())
            }
            (_, _, Op::Path(_)) => TermOp::Load(load(expr, &mut cost)?),
            // A path with a fallback may give any value, whatever its guard expects.
            (_, Some(Shortcut::Guard(guard)), _) if !is_fallback(expr) => {
                TermOp::Guard(guard.clone())
            }
            (_, _, Op::Chain(chain)) => {
                cost = expr.cost;
                inner.chain(expr, &chain.first, &chain.links, &mut cost)?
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
                    Op::Text(text) => TermOp::Text(Box::new(Text {
                        parts: inner.labelled(&text.parts)?,
                        tail: text.tail.clone(),
                        style: text.style,
                    })),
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

    /// Lowers the chain `expr`: a start of at most a few links, and any arithmetic after that.
    fn chain(self, expr: &Expr, first: &Expr, links: &[Link], cost: &mut u32) -> Option<TermOp> {
        if links.last()?.function.gives_floats {
            *cost = 0;
            return numeric(expr, cost).map(TermOp::Float);
        }
        let operation = |link: &Link| match (link.function.intrinsic, &link.args[..]) {
            (Intrinsic::Arithmetic(operation), [_]) if !link.function.gives_floats => {
                Some(operation)
            }
            _ => None,
        };
        let start = links.iter().rposition(|link| operation(link).is_none());
        let (start, sums) = links.split_at(start.map_or(0, |last| last + 1));
        *cost += links.iter().map(|link| link.function.cost).sum::<u32>();
        if sums.is_empty() {
            return self.start(first, start, cost);
        }
        let first = if start.is_empty() {
            self.term(first)?
        } else {
            let mut cost = 0;
            let op = self.start(first, start, &mut cost)?;
            Term { cost, op }
        };
        let others = sums
            .iter()
            .map(|link| Some((operation(link)?, self.term(&link.args[0])?)));
        let operands = [Some((Arithmetic::Add, first))].into_iter().chain(others);
        operands.collect::<Option<_>>().map(TermOp::Arithmetic)
    }

    /// Lowers a path with `links`, whose entries are paid for already.
    fn start(self, first: &Expr, links: &[Link], cost: &mut u32) -> Option<TermOp> {
        let path = load(first, cost)?;
        match links {
            [link] if link.function.intrinsic == Intrinsic::Length => Some(TermOp::Length(path)),
            [link] if let Some(fallback) = fallback_of(link) => {
                // The executor adds the keys that it tries.
                *cost -= path.keys.len() as u32;
                Some(TermOp::Default(path, Box::new(self.term(fallback)?)))
            }
            _ if self.may_loop => {
                let short = ShortLoop {
                    list: path,
                    slot: links[0].slot() as u32,
                    filter: None,
                    map: None,
                    on_kept: 0,
                    sink: Sink::List,
                };
                self.stages(short, links).map(Box::new).map(TermOp::Loop)
            }
            _ => None,
        }
    }

    /// Adds `links` to a loop, if they are at most a test, a `map` and a summary, in that order.
    fn stages(self, mut short: ShortLoop, links: &[Link]) -> Option<ShortLoop> {
        let body = Self {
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
