//! Reports a test of equality between sides whose types have no value in common, such as `count ==
//! "3"`.

use super::kinds::Kinds;
use super::{TypeChecker, TypedOperand};
use crate::base::suggest;
use crate::error::Error;
use crate::ir::{Chain, Expr, Intrinsic, Op};
use crate::value::{Data, Duration};

/// Returns whether both sides have values, and no value of one can equal a value of the other.
#[inline]
pub(super) fn are_unrelated(left: Kinds, right: Kinds) -> bool {
    !left.meets(right) && !left.is_empty() && !right.is_empty() && !left.with_equals().meets(right)
}

impl<'t> TypeChecker<'_, 't> {
    /// Checks the link at position `at`, which is `==`, `!=` or `in`.
    #[inline]
    pub(super) fn check_related(
        &mut self,
        chain: &'t Chain,
        at: usize,
        left: TypedOperand<'t>,
        right: TypedOperand<'t>,
    ) {
        let is_search = matches!(chain.links[at].function.intrinsic, Intrinsic::Member(_));
        if is_search
            && left.ty.kinds.meets(Kinds::STRING)
            && right.ty.kinds.meets(Kinds::STRING | Kinds::MAP)
        {
            return;
        }
        let other = if is_search {
            self.types.element(right.ty).kinds
        } else {
            right.ty.kinds
        };
        if are_unrelated(left.ty.kinds, other) {
            self.unrelated(chain, at, [left, right], other);
        }
    }

    /// Reports the test, unless it is harmless. `other` holds the kinds of what the left side is
    /// compared with.
    #[cold]
    #[inline(never)]
    fn unrelated(
        &mut self,
        chain: &'t Chain,
        at: usize,
        [left, right]: [TypedOperand<'t>; 2],
        other: Kinds,
    ) {
        let link = &chain.links[at];
        let first = (at == 0).then_some(&chain.first);
        let second = &link.args[0];
        let operands = chain.links[..=at]
            .iter()
            .flat_map(|link| &link.args)
            .chain([&chain.first]);
        if first.into_iter().chain([second]).any(is_null_or_empty)
            || operands
                .flat_map(Expr::walk)
                .all(|part| part.as_path().is_none())
        {
            return;
        }
        self.fault(|this| {
            let subject = this.quote(left.span);
            let kinds = left.ty.kinds;
            let object = this.quote(right.span);
            let own = kinds.described(false);
            let is_search = matches!(link.function.intrinsic, Intrinsic::Member(_));
            let error = Error::mistyped(if is_search {
                format!(
                    "{subject} is {own}, so it is never in {object}, which holds {}",
                    other.described(true)
                )
            } else {
                format!(
                    "{subject} is {own} and {object} is {}, so they are never equal",
                    other.described(false)
                )
            })
            .at(link.span);
            let respelled = [(Some(second), kinds), (first, other)]
                .into_iter()
                .find_map(|(side, wanted)| {
                    Some((side?.span, respelled(side?.constant()?, wanted)?))
                });
            match respelled {
                Some((span, text)) => error
                    .with_help(format!("did you mean {}?", suggest::quote(&text)))
                    .with_fix(span, text),
                None if !is_search && (kinds == Kinds::LIST || other == Kinds::LIST) => {
                    error.with_help("to look for an element of a list, write `in`")
                }
                None => error.with_help(
                    "convert one side, as with `| string`, `| int`, `| bool` or `| duration`",
                ),
            }
        });
    }
}

/// Returns whether `expr` is `null` or `[]`. A test against those guards against data that breaks
/// its declaration, and misleads no one.
fn is_null_or_empty(expr: &Expr) -> bool {
    match &expr.op {
        Op::Const(Data::Null) => true,
        Op::Const(Data::List(items)) => items.is_empty(),
        Op::List(items) => items.is_empty(),
        _ => false,
    }
}

/// Returns the literal of a `wanted` kind that differs from `literal` only by quotation marks, if
/// there is one.
fn respelled(literal: &Data, wanted: Kinds) -> Option<String> {
    match literal {
        Data::Str(text) if wanted.meets(Kinds::DURATION) && text.parse::<Duration>().is_ok() => {
            Some(text.to_string())
        }
        Data::Str(text) => {
            let kinds = Kinds::of(&Data::from_json(text).ok()?);
            (wanted & (Kinds::BOOL | Kinds::NUMBER))
                .with_equals()
                .meets(kinds)
                .then(|| text.trim().to_owned())
        }
        Data::Bool(_) | Data::Int(_) if wanted.meets(Kinds::STRING) => {
            Some(format!("\"{literal}\""))
        }
        _ => None,
    }
}
