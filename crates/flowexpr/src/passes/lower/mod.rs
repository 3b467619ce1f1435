//! Lowers a condition to a guard, and any other expression to a formula. This file has the operands that they share.
//!
//! Every function here returns `None` for what a shortcut cannot express, and adds to `cost` the fuel that the plain
//! tree would burn for the part that it lowers.

mod formula;
mod guard;
mod quick_call;

pub(crate) use formula::formula;
pub(super) use guard::guard;
use smallvec::SmallVec;

use crate::ir::function::{Arithmetic, Intrinsic};
use crate::ir::plan::{Load, Numeric, TYPED_SLOT};
use crate::ir::{Expr, Link, Op, prices};
use crate::runtime::fast::number;
use crate::value::{ToValue, Value};

/// Returns the highest slot that `expr` reads and does not bind itself, which belongs to the innermost loop around it.
fn innermost_slot(expr: &Expr) -> u32 {
    fn highest(expr: &Expr, below: u32) -> u32 {
        let mut slot = match &expr.op {
            Op::Path(path) if path.slot < below => path.slot,
            _ => 0,
        };
        let bound = expr.links().iter().flat_map(|link| &link.binding);
        let below = bound.map(|binding| binding.slot).fold(below, u32::min);
        expr.visit_children(|child| slot = slot.max(highest(child, below)));
        slot
    }
    highest(expr, u32::MAX)
}

fn constant<'e>(expr: &'e Expr, cost: &mut u32) -> Option<Value<'e>> {
    let (value, price) = expr.folded()?;
    *cost += price as u32;
    Some(value.to_value())
}

fn load(expr: &Expr, cost: &mut u32) -> Option<Load> {
    let Op::Path(path) = &expr.op else {
        return None;
    };
    *cost += prices::of_whole_path(expr, path) as u32;
    let (slot, scalar_check) = match &path.declared {
        Some(declared) => (TYPED_SLOT, Some(declared.scalar_check.clone()?)),
        None => (path.slot, None),
    };
    Some(Load {
        slot,
        keys: path.keys.clone(),
        scalar_check,
    })
}

fn numeric(expr: &Expr, cost: &mut u32) -> Option<Numeric> {
    match (constant(expr, cost), &expr.op) {
        (Some(value), _) => number(value).map(Numeric::Const),
        (None, Op::Chain(chain)) => {
            *cost += expr.cost;
            fold(&chain.first, &chain.links, cost)
        }
        (None, _) => load(expr, cost).map(Numeric::Load),
    }
}

/// Lowers a chain of arithmetic, which may start with the length of a path.
fn fold(first: &Expr, links: &[Link], cost: &mut u32) -> Option<Numeric> {
    let (first, links) = match links {
        [length, later @ ..] if length.function.intrinsic == Intrinsic::Length => {
            *cost += length.function.cost;
            (Numeric::Length(load(first, cost)?), later)
        }
        _ => (numeric(first, cost)?, links),
    };
    if links.is_empty() {
        return Some(first);
    }
    let mut operands = SmallVec::<[_; 2]>::new();
    operands.push((Arithmetic::Add, first));
    for link in links {
        let Intrinsic::Arithmetic(operation) = link.function.intrinsic else {
            return None;
        };
        *cost += link.function.cost;
        for argument in &link.args {
            operands.push((operation, numeric(argument, cost)?));
        }
    }
    Some(match operands.into_inner() {
        Ok([(_, Numeric::Load(left)), (operation, Numeric::Load(right))]) => {
            Numeric::Pair(left, operation, right)
        }
        Ok([(_, Numeric::Load(left)), (operation, Numeric::Const(right))]) => {
            Numeric::WithConst(left, operation, right)
        }
        Ok(two) => Numeric::Fold(two.into()),
        Err(operands) => Numeric::Fold(operands.into_boxed_slice()),
    })
}
