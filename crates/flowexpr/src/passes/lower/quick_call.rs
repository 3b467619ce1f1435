//! Lowers the tests of a dialect that coerces values and finds keys in any case. A guard knows none of those rules, so it
//! calls the dialect's own code on its operands.

use super::load;
use crate::ir::plan::{BranchTest, Judge, MOST_TRIED, QuickCall, QuickOperand};
use crate::ir::{Absence, Connective, Expr, Intrinsic, Link, Relation};
use crate::runtime::fast::short_text;
use crate::value::case::SEARCH_PRICE;
use crate::value::{Data, Name, ToValue};

/// The most that a call adds to the cost of its branch.
pub(super) const MOST_ADDED: u64 = MOST_TRIED as u64 + 2 * SEARCH_PRICE;

/// Lowers `link` on its `input`. It adds the operands to `total` only if it succeeds.
pub(super) fn test(input: &Expr, link: &Link, total: &mut u32) -> Option<BranchTest> {
    link.function.quick_test?;
    let mut cost = 0;
    let argument = match &link.args[..] {
        [] => QuickOperand::Const(Data::Null),
        [argument] => operand(argument, &mut cost)?,
        _ => return None,
    };
    let call = Box::new(QuickCall {
        judge: Judge::Function(link.function),
        operands: [operand(input, &mut cost)?, argument],
    });
    *total += cost;
    let word = match (link.function.intrinsic, &call.operands[1]) {
        (Intrinsic::IsWord { word, .. }, _) => Some((word, true)),
        (Intrinsic::LooseEquality(relation), QuickOperand::Const(text)) => {
            let word = short_text(text.to_value()).filter(|word| word.is_ascii());
            word.zip(Some(relation == Relation::Equal))
        }
        _ => None,
    };
    Some(match (&call.operands[0], word) {
        (QuickOperand::Load(path) | QuickOperand::LoadOrNull(path), Some((word, wanted))) => {
            BranchTest::IsWord(path.clone(), Name::new(word), wanted, call)
        }
        _ => BranchTest::Quick(call),
    })
}

/// Lowers a path that `connective` takes as a condition.
pub(super) fn truth(
    path: &Expr,
    connective: &'static Connective,
    cost: &mut u32,
) -> Option<BranchTest> {
    let operands = [operand(path, cost)?, QuickOperand::Const(Data::Null)];
    Some(BranchTest::Quick(Box::new(QuickCall {
        judge: Judge::Truth(connective),
        operands,
    })))
}

fn operand(expr: &Expr, cost: &mut u32) -> Option<QuickOperand> {
    if let Some((data, price)) = expr.folded() {
        *cost += price as u32;
        return Some(QuickOperand::Const(data.clone()));
    }
    let path = load(expr, cost)?;
    Some(match expr.as_path()?.access.absence {
        Absence::NullInAnyCase => QuickOperand::LoadOrNull(path),
        _ => QuickOperand::Load(path),
    })
}
