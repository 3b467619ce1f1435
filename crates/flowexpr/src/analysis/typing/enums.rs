//! Reports comparisons that make no sense for an enum: with a literal that is no member, or by
//! order.

use super::kinds::Kinds;
use super::ty::{Detail, Ty, TypeArena};
use super::{TypeChecker, TypedOperand};
use crate::base::Limits;
use crate::base::suggest::{self, Hint};
use crate::error::Error;
use crate::ir::{Expr, Intrinsic, Link, Op};
use crate::value::equality::{equal, exact};
use crate::value::meter::Meter;
use crate::value::{Data, ToValue};

pub(super) fn is_member(value: &Data, members: &[Data]) -> bool {
    let meter = &mut Meter::unmetered(&Limits::DEFAULT);
    members
        .iter()
        .any(|member| equal(value.to_value(), member.to_value(), exact, meter).unwrap_or(true))
}

impl<'t> Ty<'t> {
    /// Returns all the values of a literal or an enum.
    pub fn values(self) -> Option<&'t [Data]> {
        match *self.detail {
            Detail::Literal(value) => Some(std::slice::from_ref(value)),
            Detail::Enum(members) => Some(members),
            _ => None,
        }
    }

    fn has_enum(self) -> bool {
        matches!(self.detail, Detail::Enum(_) | Detail::Union(_))
            && self
                .alternatives()
                .any(|alternative| matches!(alternative.detail, Detail::Enum(_)))
    }
}

impl<'t> TypeArena<'t> {
    /// Whether a value of `ty`, which has no alternatives, may equal `literal`.
    pub fn may_equal(&self, ty: Ty<'t>, literal: &Data) -> bool {
        let is_listed =
            |values: &[Data]| !self.spend(1 + values.len() / 16) || is_member(literal, values);
        ty.kinds.meets(Kinds::of(literal).with_equals()) && ty.values().is_none_or(is_listed)
    }
}

/// Returns the value of an expression that is written as a literal.
fn literal(expr: &Expr) -> Option<Data> {
    match &expr.op {
        Op::Const(value) => Some(value.clone()),
        Op::List(items) => items
            .iter()
            .map(literal)
            .collect::<Option<Vec<_>>>()
            .map(Data::list),
        Op::Map(entries) => entries
            .iter()
            .map(|(key, item)| Some((key.as_str(), literal(item)?)))
            .collect::<Option<Vec<_>>>()
            .map(Data::map),
        Op::Chain(chain) => match (chain.first.constant()?, &chain.links[..]) {
            (_, [link]) if link.function.intrinsic != Intrinsic::Negate => None,
            (Data::Int(int), [_]) => int.checked_neg().map(Data::Int),
            (Data::Float(float), [_]) => Some(Data::Float(-float)),
            _ => None,
        },
        _ => None,
    }
}

impl<'t> TypeChecker<'_, 't> {
    /// Checks a comparison or an `in`. `written` is the left operand, unless that is the result of
    /// earlier links.
    #[inline(never)]
    pub(super) fn check_enums(
        &mut self,
        link: &'t Link,
        written: Option<&'t Expr>,
        left: TypedOperand<'t>,
        right: Ty<'t>,
    ) {
        let other = &link.args[0];
        let right = TypedOperand {
            ty: right,
            span: other.span,
        };
        match link.function.intrinsic {
            Intrinsic::Compare(relation) if relation.is_equality() => {
                self.check_member(left, Some(other));
                self.check_member(right, written);
            }
            Intrinsic::Compare(_) => {
                self.check_order(left, link);
                self.check_order(right, link);
            }
            _ => {
                if let Op::List(items) = &other.op {
                    for item in items {
                        self.check_member(left, Some(item));
                    }
                }
                if written.and_then(literal).is_some()
                    && !right.ty.kinds.meets(Kinds::STRING | Kinds::MAP)
                {
                    self.check_member(
                        TypedOperand {
                            ty: self.types.element(right.ty),
                            ..right
                        },
                        written,
                    );
                }
            }
        }
    }

    /// Reports `other` if it is a literal that the enum `subject` can never equal.
    fn check_member(&mut self, subject: TypedOperand<'t>, other: Option<&Expr>) {
        let Some((other, value)) = other
            .filter(|_| subject.ty.has_enum())
            .and_then(|expr| Some((expr, literal(expr)?)))
        else {
            return;
        };
        // A dialect that converts nothing beforehand may coerce as it compares.
        let may_be_coerced =
            !self.types.converts && subject.ty.kinds - Kinds::NULL != Kinds::of(&value);
        if may_be_coerced
            || subject
                .ty
                .alternatives()
                .any(|alternative| self.types.may_equal(alternative, &value))
        {
            return;
        }
        self.fault(|this| {
            let members = subject
                .ty
                .alternatives()
                .filter_map(Ty::values)
                .flatten()
                .take(1_000);

            let (members, word): (Vec<_>, _) = (
                members.map(Data::to_unquoted).collect(),
                value.to_unquoted(),
            );
            let found = this.quote(other.span);
            let subject = this.quote(subject.span);
            let error =
                Error::mistyped(format!("{found} is not a member of the enum of {subject}"))
                    .at(other.span);
            if members.contains(&word) {
                let spelling = if value.as_str().is_some() {
                    word
                } else {
                    format!("\"{word}\"")
                };
                return error
                    .with_help(format!("did you mean {}?", suggest::quote(&spelling)))
                    .with_guess(other.span, spelling);
            }
            error.with_hint(Hint::among(&word, "members", || {
                members.iter().map(String::as_str)
            }))
        });
    }

    /// Reports an enum of strings that `link` would order alphabetically.
    fn check_order(&mut self, side: TypedOperand<'t>, link: &Link) {
        let ordered = side.ty.only(Kinds::NOT_NULL);
        if ordered.kinds == Kinds::STRING
            && ordered.has_enum()
            && ordered.alternatives().all(|ty| ty.values().is_some())
        {
            self.fault(|this| {
                let name = link.function.name;
                let subject = this.quote(side.span);
                Error::mistyped(format!(
                    "{subject} is an enum, which `{name}` would order alphabetically"
                ))
                .with_help("test for the members that you mean")
                .at(link.span)
            });
        }
    }
}
