//! What the outermost shape of a program tells a host that reviews a workflow.

use std::ops::Range;

use crate::data::ToValue;
use crate::ir::{Expr, Op, Truth};
use crate::optimize::Shortcut;
use crate::value::Value;

/// One part of a string that mixes text and interpolations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'p> {
    /// Text that stands for itself.
    Text(&'p str),
    /// An interpolation.
    Hole {
        /// The bytes of its expression in the source string.
        span: Range<usize>,
        /// The filter or function that is applied last.
        function: Option<&'static str>,
    },
}

pub(crate) fn pieces(root: &Expr) -> Vec<Piece<'_>> {
    let Op::Text(text) = &root.op else { return Vec::new() };
    let hole = |expr: &Expr| {
        let last = if let Op::Chain(chain) = &expr.op { chain.links.last() } else { None };
        Piece::Hole { span: expr.span.range(), function: last.map(|link| link.function.name) }
    };
    let parts = text.parts.iter().flat_map(|(before, expr)| [Piece::Text(before), hole(expr)]);
    parts.chain([Piece::Text(&text.tail)]).collect()
}

/// The verdict of a condition that can have only one, unless it is a lone literal.
pub(crate) fn foregone_verdict(root: &Expr, truth: Truth) -> Option<bool> {
    let is_literal = root.constant().is_some()
        || matches!(&root.op, Op::Logic(logic) if matches!(&logic.parts[..], [lone] if lone.constant().is_some()));
    if is_literal { None } else { verdict(root, truth) }
}

fn verdict(expr: &Expr, truth: Truth) -> Option<bool> {
    let judge = |value: Value<'_>| truth(value, "", 0).ok();
    match (&expr.shortcut, &expr.op) {
        (Some(Shortcut::Constant(folded)), _) => judge(folded.value.to_value()),
        (_, Op::Const(data)) => judge(data.to_value()),
        (_, Op::Logic(logic)) => {
            let settled_by = logic.connective.settled_by;
            let mut outcome = Some(!settled_by);
            for part in &logic.parts {
                match verdict(part, logic.connective.truth) {
                    Some(known) if known == settled_by => return Some(known),
                    Some(_) => {}
                    None => outcome = None,
                }
            }
            outcome
        }
        _ => None,
    }
}
