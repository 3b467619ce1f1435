//! Questions that a lint can answer from the outermost nodes of a program.

use crate::ir::plan::Shortcut;
use crate::ir::{Expr, Op, Truth};
use crate::value::{ToValue, Value};

/// Returns the text of a string that mixes text and interpolations, with `filler` for each
/// interpolation.
pub(crate) fn filled_with(root: &Expr, filler: &str) -> Option<String> {
    let Op::Text(text) = &root.op else {
        return None;
    };
    Some(
        text.parts
            .iter()
            .flat_map(|(before, _)| [&**before, filler])
            .chain([&*text.tail])
            .collect(),
    )
}

/// Returns the verdict of a condition that can have only one, unless the condition is a lone
/// literal.
pub(crate) fn foregone_verdict(root: &Expr, truth: Truth) -> Option<bool> {
    let is_literal = root.constant().is_some()
        || matches!(&root.op, Op::Logic(logic) if matches!(&logic.parts[..], [lone] if lone.constant().is_some()));
    if is_literal {
        None
    } else {
        verdict(root, truth)
    }
}

/// Returns the truth of `expr`, if its constants decide it.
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
