//! Clears the usual program without declared types by kinds alone, so that checking adds next to nothing to compiling.

use super::kinds::Kinds;
use super::signature;
use super::ty::{Fit, Ty};
use super::unrelated::are_unrelated;
use crate::ir::function::Intrinsic;
use crate::ir::{Expr, Link, Op};

/// The kinds of `expr`, if the checker would surely have nothing to say about it.
#[inline]
pub(super) fn precheck(expr: &Expr) -> Option<Ty<'static>> {
    match &expr.op {
        Op::Path(_) => Some(Ty::JSON),
        Op::Const(data) => Some(Ty::plain(Kinds::of(data))),
        op => compound(op),
    }
}

fn compound(op: &Op) -> Option<Ty<'static>> {
    let is = |expr, wanted| precheck(expr).is_some_and(|ty| ty.fit(wanted) >= Fit::Plausible);
    let (is_clear, kinds) = match op {
        Op::Chain(chain) => return chain.links.iter().try_fold(precheck(&chain.first)?, call),
        Op::Logic(logic) => (logic.parts.iter().all(|part| is(part, Kinds::BOOL)), Kinds::BOOL),
        Op::Text(text) => (text.parts.iter().all(|(_, hole)| is(hole, Kinds::STRING)), Kinds::STRING),
        Op::List(items) => (items.iter().all(|item| is(item, Kinds::ALL)), Kinds::LIST),
        Op::Map(entries) => (entries.iter().all(|(_, item)| is(item, Kinds::ALL)), Kinds::MAP),
        _ => return None,
    };
    is_clear.then_some(Ty::plain(kinds))
}

#[inline]
fn call(input: Ty<'static>, link: &Link) -> Option<Ty<'static>> {
    let argument = match &link.args[..] {
        [] => Ty::NEVER,
        [argument] if link.binding.is_none() => precheck(argument)?,
        _ => return None,
    };
    // A glance does not see the elements of a list.
    let may_be_unrelated = |intrinsic| match intrinsic {
        Intrinsic::Member(_) => input.kinds != Kinds::ALL && argument.kinds != Kinds::ALL,
        _ => are_unrelated(input.kinds, argument.kinds),
    };
    if link.function.intrinsic.tests_equality() && may_be_unrelated(link.function.intrinsic) {
        return None;
    }
    let (mut result, mut best, mut matches) = (Kinds::NONE, Fit::Never, 0);
    for signature in signature::of(link.function) {
        let [of_input, of_argument] = signature.leading;
        let fit = input.fit(of_input).min(argument.fit(of_argument));
        if fit == Fit::Never || signature.operands.len() != 1 + link.args.len() {
            continue;
        }
        if !signature.is_flat {
            return None;
        }
        (result, best, matches) = (result | signature.result.plain, best.max(fit), matches + 1);
        if fit == Fit::Always {
            break;
        }
    }
    let is_vague = result == Kinds::ALL || matches > 1 && !result.is_single() && best == Fit::Plausible;
    (best >= Fit::Plausible).then_some(Ty { known: if is_vague { Kinds::NONE } else { result }, ..Ty::plain(result) })
}
