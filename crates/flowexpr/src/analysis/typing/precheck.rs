//! A quick test that the checker would have nothing to say about a program without declared types.
//!
//! The checker took a tenth of the time to compile a short condition, in which it rarely finds
//! anything. The precheck resolves calls with the checker's own rules, but looks only at kinds and
//! keeps no state. It reports nothing: on whatever it is unsure of, it gives up and the checker runs.

use bumpalo::Bump;

use super::kinds::Kinds;
use super::signature;
use super::ty::{Fit, Ty, TypeArena};
use super::unrelated::are_unrelated;
use crate::ir::{Expr, Intrinsic, Link, Op};

pub(super) fn is_clear(root: &Expr, arena: &Bump) -> bool {
    plain_type(&TypeArena::new(arena, true), root).is_some()
}

/// Returns the type of `expr` without details, or `None` to give up.
#[inline]
fn plain_type<'t>(types: &TypeArena<'t>, expr: &Expr) -> Option<Ty<'t>> {
    match &expr.op {
        Op::Path(_) => Some(Ty::JSON),
        Op::Const(data) => Some(Ty::plain(Kinds::of(data))),
        op => compound(types, op),
    }
}

/// As `plain_type`, for a node that has parts.
fn compound<'t>(types: &TypeArena<'t>, op: &Op) -> Option<Ty<'t>> {
    let fits =
        |expr, wanted| plain_type(types, expr).is_some_and(|ty| ty.fit(wanted) >= Fit::Plausible);
    let (parts_fit, kinds) = match op {
        Op::Chain(chain) => {
            let first = plain_type(types, &chain.first)?;
            return chain
                .links
                .iter()
                .try_fold(first, |input, link| call(types, input, link));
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
        _ => return None,
    };
    parts_fit.then_some(Ty::plain(kinds))
}

/// As `plain_type`, for a link with at most one argument.
#[inline]
fn call<'t>(types: &TypeArena<'t>, input: Ty<'t>, link: &Link) -> Option<Ty<'t>> {
    let operands: &[Ty<'t>] = match &link.args[..] {
        [] => &[input],
        [argument] if link.binding.is_none() => &[input, plain_type(types, argument)?],
        _ => return None,
    };
    // The checker knows what a list or map literal holds, and so may find more wherever that matters.
    let signatures = signature::of(link.function);
    let has_literal_container = operands
        .iter()
        .any(|ty| ty.known.meets(Kinds::LIST | Kinds::MAP));
    if has_literal_container && !signatures.iter().all(|signature| signature.is_flat) {
        return None;
    }
    let may_be_unrelated = match (link.function.intrinsic, operands) {
        (Intrinsic::Member(_), [left, right]) => {
            left.kinds != Kinds::ALL && right.kinds != Kinds::ALL
        }
        (intrinsic, [left, right]) => {
            intrinsic.tests_equality() && are_unrelated(left.kinds, right.kinds)
        }
        _ => false,
    };
    let (result, fit) = types.call(signatures, operands);
    (fit >= Fit::Plausible && result.is_plain() && !may_be_unrelated).then_some(result)
}
