//! Lowers a condition to a [`Guard`].
//!
//! Branches are emitted last first, so that each already knows the positions of those that it leads to.

use super::{constant, fold, innermost_slot, load, numeric, quick_call};
use crate::base::features::HAS_LOOSE_KEYS;
use crate::ir::call::Call;
use crate::ir::function::{Intrinsic, Relation};
use crate::ir::plan::{
    Branch, BranchTest, ConstOrLoad, FALSE, Guard, Load, MOST_TRIED, Numeric, TRUE,
};
use crate::ir::{Connective, Expr, Link, Logic, Op, prices};
use crate::runtime::fast::short_text;
use crate::value::equality::agreed;
use crate::value::{Data, Name, ToValue, Value};

/// The most branches in one guard. A part of eager logic is emitted twice, so nesting multiplies their number.
const MOST_BRANCHES: usize = 4_096;

/// Where a guard goes on after each verdict.
#[derive(Clone, Copy)]
struct Targets {
    on_false: u32,
    on_true: u32,
}

impl Targets {
    fn swapped(self) -> Self {
        Self {
            on_false: self.on_true,
            on_true: self.on_false,
        }
    }
}

pub(in crate::passes) fn guard(expr: &Expr) -> Option<Guard> {
    let mut branches = Vec::new();
    emit(
        expr,
        None,
        Targets {
            on_false: FALSE,
            on_true: TRUE,
        },
        &mut branches,
    )?;
    let most = |branch: &Branch| {
        u64::from(branch.cost)
            + match branch.test {
                BranchTest::Member(_) | BranchTest::IsOneOf(..) => MOST_TRIED as u64,
                BranchTest::Flag(_, _, cost) => cost.into(),
                BranchTest::Quick(_) | BranchTest::IsWord(..) => quick_call::MOST_ADDED,
                _ => 0,
            }
    };
    let most_cost = branches.iter().map(most).sum();
    Some(Guard {
        slot: innermost_slot(expr),
        most_cost,
        branches: branches.into(),
    })
}

/// Emits the branches of `expr`, which lead to `next`, and returns the position of the first to run. With a `truth`,
/// that rule judges the value, which otherwise must be a bool.
fn emit(
    expr: &Expr,
    truth: Option<&'static Connective>,
    next: Targets,
    branches: &mut Vec<Branch>,
) -> Option<u32> {
    match &expr.op {
        Op::Logic(logic) => emit_logic(logic, truth, next, branches)?,
        Op::Chain(chain) => emit_chain(&chain.first, &chain.links, next, branches)?,
        Op::Const(Data::Bool(verdict)) => {
            return push(BranchTest::Always(*verdict), expr.cost, next, branches);
        }
        Op::Path(path)
            if HAS_LOOSE_KEYS
                && path.access.is_loose
                && let Some(connective) = truth =>
        {
            let mut cost = 0;
            let test = quick_call::truth(expr, connective, &mut cost)?;
            return push(test, cost, next, branches);
        }
        _ => {
            let mut cost = 0;
            return push(
                BranchTest::IsTrue(load(expr, &mut cost)?, truth),
                cost,
                next,
                branches,
            );
        }
    }
    branches.last_mut()?.cost += expr.cost;
    Some(branches.len() as u32 - 1)
}

/// Adds one branch, and returns its position.
fn push(
    test: BranchTest,
    cost: u32,
    Targets { on_false, on_true }: Targets,
    branches: &mut Vec<Branch>,
) -> Option<u32> {
    branches.push(Branch {
        test,
        cost,
        on_false,
        on_true,
    });
    (branches.len() <= MOST_BRANCHES).then_some(branches.len() as u32 - 1)
}

/// Emits the parts of an `and` or an `or`. `outer` is the rule by which its own value is judged, if any.
fn emit_logic(
    logic: &Logic,
    outer: Option<&'static Connective>,
    next: Targets,
    branches: &mut Vec<Branch>,
) -> Option<()> {
    let Logic { connective, parts } = logic;
    let truth = Some(*connective).filter(|_| outer.is_some() || !connective.gives_operand);
    // The guard goes to `settled` once a part has settled the result, and to `open` while none has.
    let (mut settled, mut open) = if connective.settled_by {
        (next.on_true, next.on_false)
    } else {
        (next.on_false, next.on_true)
    };
    for (position, part) in parts.iter().enumerate().rev() {
        let as_in_or = Targets {
            on_false: open,
            on_true: settled,
        };
        let targets = if connective.settled_by {
            as_in_or
        } else {
            as_in_or.swapped()
        };
        // An eager connective evaluates this part even if an earlier one has settled the result.
        let runs_when_settled = connective.eager && position > 0;
        if runs_when_settled && settled != open {
            settled = emit(
                part,
                truth,
                Targets {
                    on_false: settled,
                    on_true: settled,
                },
                branches,
            )?;
            open = emit(part, truth, targets, branches)?;
        } else {
            open = emit(part, truth, targets, branches)?;
            if runs_when_settled {
                settled = open;
            }
        }
    }
    Some(())
}

/// Emits a chain that gives a bool. It works back from the last link, through any negations, to one test.
fn emit_chain(
    first: &Expr,
    mut links: &[Link],
    mut next: Targets,
    branches: &mut Vec<Branch>,
) -> Option<()> {
    if let [rescue, later @ ..] = links
        && let Call::Rescue(_) = rescue.function.call
    {
        return emit_rescue(first, rescue, later, next, branches);
    }
    // A negation with a test of its own takes any value, so the logic under it need not give a bool.
    let truth = match (&first.op, links.first()) {
        (Op::Logic(logic), Some(not)) if not.function.quick_test.is_some() => {
            Some(logic.connective)
        }
        _ => None,
    };
    let mut cost = 0;
    while let Some((last, before)) = links.split_last() {
        cost += last.function.cost + last.function.surcharge;
        match (last.function.intrinsic, &last.args[..]) {
            _ if HAS_LOOSE_KEYS
                && before.is_empty()
                && let Some(test) = quick_call::test(first, last, &mut cost) =>
            {
                return push(test, cost, next, branches).map(drop);
            }
            (Intrinsic::Not, _) => next = next.swapped(),
            (Intrinsic::Member(relation), [container]) if before.is_empty() => {
                if relation == Relation::Unequal {
                    next = next.swapped();
                }
                let test = membership(operand(first, &mut cost)?, operand(container, &mut cost)?);
                return push(test, cost, next, branches).map(drop);
            }
            (Intrinsic::Affix(end), [affix]) if before.is_empty() => {
                let affix = constant(affix, &mut cost)?.as_str()?;
                let test = BranchTest::HasAffix(load(first, &mut cost)?, end, Name::new(affix));
                return push(test, cost + prices::of_text(affix), next, branches).map(drop);
            }
            (Intrinsic::Compare(relation), [right]) => {
                let test = match before {
                    [] if relation.is_equality() => equality(first, right, &mut cost),
                    _ => None,
                };
                let test = match test {
                    // Against null the other side may be a list or map, whose size a guard does not know.
                    Some(BranchTest::IsNull(_)) if last.function.surcharge > 0 => return None,
                    Some(test) => {
                        if relation == Relation::Unequal {
                            next = next.swapped();
                        }
                        test
                    }
                    None => match (fold(first, before, &mut cost)?, numeric(right, &mut cost)?) {
                        (Numeric::Load(load), Numeric::Const(bound)) => {
                            BranchTest::Bound(load, relation, bound)
                        }
                        (left, right) => BranchTest::Numbers(Box::new([left, right]), relation),
                    },
                };
                return push(test, cost, next, branches).map(drop);
            }
            _ => return None,
        }
        links = before;
    }
    emit(first, truth, next, branches)?;
    branches.last_mut()?.cost += cost;
    Some(())
}

/// Emits `exists`, or `default` with the `later` links once for the path and once for its fallback.
fn emit_rescue(
    first: &Expr,
    rescue: &Link,
    later: &[Link],
    next: Targets,
    branches: &mut Vec<Branch>,
) -> Option<()> {
    let mut cost = 0;
    // A root that is not there is an error, which nothing recovers from.
    let has_miss =
        |load: &Load| load.keys.len() > usize::from(load.slot == 0) && load.scalar_check.is_none();
    let path = load(first, &mut cost)
        .filter(has_miss)
        .filter(|load| load.keys[load.keys.len() - 1].index().is_none())?;
    match (rescue.function.intrinsic, &rescue.args[..]) {
        (Intrinsic::Exists, [])
            if later
                .iter()
                .all(|link| link.function.intrinsic == Intrinsic::Not) =>
        {
            cost += later.iter().map(|link| link.function.cost).sum::<u32>() + rescue.function.cost;
            let next = if later.len().is_multiple_of(2) {
                next.swapped()
            } else {
                next
            };
            push(
                BranchTest::IsMissing {
                    path,
                    or_null: false,
                },
                cost,
                next,
                branches,
            )
            .map(drop)
        }
        (Intrinsic::Default, [fallback])
            if let (Some(&Data::Bool(verdict)), []) = (fallback.constant(), later) =>
        {
            let test = BranchTest::Flag(path, verdict, fallback.cost);
            push(test, cost + rescue.function.cost, next, branches).map(drop)
        }
        (Intrinsic::Default, [fallback])
            if fallback
                .constant()
                .is_some_and(|data| !matches!(data, Data::Null))
                && later
                    .first()
                    .is_none_or(|link| !matches!(link.function.call, Call::Rescue(_))) =>
        {
            emit_chain(fallback, later, next, branches)?;
            branches.last_mut()?.cost += cost;
            let if_missing = branches.len() as u32 - 1;
            emit_chain(first, later, next, branches)?;
            let next = Targets {
                on_false: branches.len() as u32 - 1,
                on_true: if_missing,
            };
            push(
                BranchTest::IsMissing {
                    path,
                    or_null: true,
                },
                rescue.function.cost,
                next,
                branches,
            )
            .map(drop)
        }
        _ => None,
    }
}

/// Returns the test for whether `item` is in `container`.
fn membership(item: ConstOrLoad, container: ConstOrLoad) -> BranchTest {
    let name = |element: &Data| short_text(element.to_value()).map(Name::new);
    match (item, container) {
        (ConstOrLoad::Load(path), ConstOrLoad::Const(Data::List(list)))
            if (1..=MOST_TRIED).contains(&list.len())
                && let Some(names) = list.iter().map(name).collect() =>
        {
            BranchTest::IsOneOf(path, names)
        }
        (item, container) => BranchTest::Member(Box::new([item, container])),
    }
}

/// Lowers an operand of a membership test.
fn operand(expr: &Expr, cost: &mut u32) -> Option<ConstOrLoad> {
    let Some((data, price)) = expr.folded() else {
        return load(expr, cost).map(ConstOrLoad::Load);
    };
    *cost += price as u32;
    Some(ConstOrLoad::Const(data.clone()))
}

/// Returns the test for `left == right`, unless it is one of numbers. It adds to `total` only if it succeeds.
fn equality(left: &Expr, right: &Expr, total: &mut u32) -> Option<BranchTest> {
    if let (Some(one), Some(other)) = (left.constant(), right.constant()) {
        let verdict = agreed(one.to_value(), other.to_value())?;
        *total += left.cost + right.cost;
        return Some(BranchTest::Always(verdict));
    }
    let (path, other) = if let Op::Path(_) = left.op {
        (left, right)
    } else {
        (right, left)
    };
    let mut cost = 0;
    let path = load(path, &mut cost)?;
    let test = match constant(other, &mut cost) {
        Some(Value::Null) => BranchTest::IsNull(path),
        Some(Value::Bool(true)) => BranchTest::IsTrue(path, None),
        Some(value) => BranchTest::IsText(path, Name::new(short_text(value)?)),
        None => BranchTest::Same(path, load(other, &mut cost)?),
    };
    *total += cost;
    Some(test)
}
