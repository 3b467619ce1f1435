//! A quick test that the checker would have nothing to say about a program without declared types.
//!
//! The checker took a tenth of the time to compile a short condition, in which it rarely finds
//! anything. The precheck resolves calls with the checker's own rules, but looks only at
//! kinds. It reports nothing: on whatever it is unsure of, it gives up and the checker runs.

use std::cell::Cell;

use bumpalo::Bump;

use super::kinds::Kinds;
use super::signature;
use super::ty::{Fit, Ty, TypeArena, merged};
use super::unrelated::are_unrelated;
use crate::ir::function::{Function, Intrinsic};
use crate::ir::{Expr, Link, Op};

/// The most operands of a call that it looks at.
const MOST_OPERANDS: usize = 3;

/// A function's address, and the kinds and known kinds of each operand.
type Question = (usize, [Option<(Kinds, Kinds)>; MOST_OPERANDS]);
/// The kinds and known kinds of a call's result and whether the checker knows more of it, or `None` to give up.
type Answer = Option<(Kinds, Kinds, bool)>;

thread_local! {
    /// Resolving a call takes as long as parsing it, and programs make the same few calls. So the latest are kept.
    static RESOLVED: [Cell<(Question, Answer)>; 61] =
        const { [const { Cell::new(((0, [None; MOST_OPERANDS]), None)) }; 61] };
}

#[inline]
pub(super) fn is_clear(root: &Expr) -> bool {
    plain_type(root).is_some()
}

/// Returns the type of `expr` without details, or `None` to give up. Its depth is not zero if it had any.
#[inline]
fn plain_type(expr: &Expr) -> Option<Ty<'static>> {
    match &expr.op {
        Op::Path(_) => Some(Ty::JSON),
        Op::Const(data) => Some(Ty::plain(Kinds::of(data))),
        op => compound(op),
    }
}

/// As `plain_type`, for a node that has parts.
fn compound(op: &Op) -> Option<Ty<'static>> {
    let fits = |expr, wanted| plain_type(expr).is_some_and(|ty| ty.fit(wanted) >= Fit::Plausible);
    let (parts_fit, kinds) = match op {
        Op::Chain(chain) => {
            let first = plain_type(&chain.first)?;
            return chain
                .links
                .iter()
                .try_fold(first, |input, link| call(input, link));
        }
        Op::Logic(logic) => (
            logic.parts.iter().all(|part| fits(part, Kinds::BOOL)),
            Kinds::BOOL,
        ),
        Op::Text(text) => (
            text.parts.iter().all(|(_, hole)| fits(hole, Kinds::STRING)),
            Kinds::STRING,
        ),
        Op::List(items) => (items.iter().all(|item| fits(item, Kinds::ALL)), Kinds::LIST),
        Op::Map(entries) => (
            entries.iter().all(|(_, item)| fits(item, Kinds::ALL)),
            Kinds::MAP,
        ),
        Op::Choice(choice) => {
            let mut either = plain_type(&choice.otherwise)?;
            for (condition, value) in &choice.arms {
                let value = plain_type(value).filter(|_| fits(condition, Kinds::BOOL))?;
                either = Ty {
                    depth: either.depth.max(value.depth),
                    ..merged(either, value)
                };
            }
            return Some(either);
        }
        _ => return None,
    };
    parts_fit.then_some(Ty::plain(kinds))
}

/// As `plain_type`, for a link that binds no name.
#[inline]
fn call(input: Ty<'static>, link: &Link) -> Option<Ty<'static>> {
    let count = Some(1 + link.args.len()).filter(|_| link.binding.is_none())?;
    let (mut operands, mut kinds) = ([input; MOST_OPERANDS], [None; MOST_OPERANDS]);
    let operands = operands.get_mut(..count)?;
    for (operand, argument) in operands[1..].iter_mut().zip(&link.args) {
        *operand = plain_type(argument)?;
    }
    let address = std::ptr::from_ref(link.function).addr();
    let mut hash = address / size_of::<Function>();
    for (operand, kinds) in operands.iter().zip(&mut kinds) {
        // What the checker knows of the contents of an operand may let it find more.
        *kinds = Some(Some((operand.kinds, operand.known)).filter(|_| operand.depth == 0)?);
        hash = hash
            .wrapping_mul(7)
            .wrapping_add(operand.known.bits().into());
    }
    let (kinds, known, has_details) = RESOLVED.with(|resolved| {
        let (entry, question) = (&resolved[hash % 61], (address, kinds));
        if entry.get().0 != question {
            entry.set((question, resolve(link.function, operands)));
        }
        entry.get().1
    })?;
    Some(Ty {
        known,
        depth: has_details.into(),
        ..Ty::plain(kinds)
    })
}

/// Resolves a call with the checker's rules.
#[cold]
fn resolve(function: &Function, operands: &[Ty<'static>]) -> Answer {
    // The checker knows what a list or map literal holds, and so may find more wherever that matters.
    let signatures = signature::of(function);
    let has_literal_container = operands
        .iter()
        .any(|ty| ty.known.meets(Kinds::LIST | Kinds::MAP));
    if has_literal_container && !signatures.iter().all(|signature| signature.is_flat) {
        return None;
    }
    let may_be_unrelated = match (function.intrinsic, operands) {
        (Intrinsic::Member(_), [left, right]) => {
            left.kinds != Kinds::ALL && right.kinds != Kinds::ALL
        }
        (intrinsic, [left, right]) => {
            intrinsic.tests_equality() && are_unrelated(left.kinds, right.kinds)
        }
        _ => false,
    };
    let arena = Bump::new();
    let (result, fit) = TypeArena::new(&arena, true).call(signatures, operands);
    let is_clear = fit >= Fit::Plausible && !may_be_unrelated;
    is_clear.then_some((result.kinds, result.known, !result.is_plain()))
}
