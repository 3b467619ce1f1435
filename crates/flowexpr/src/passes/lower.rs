//! Lowers a condition to a [`Guard`], and arithmetic to a [`Formula`].
//!
//! Branches are emitted last first, so that each already knows the positions of those that it leads to. Every function
//! here returns `None` for what a shortcut cannot express, and adds to `cost` the fuel that the plain tree would burn
//! for the part that it lowers.

use smallvec::SmallVec;

use crate::ir::call::Call;
use crate::ir::function::{Arithmetic, Intrinsic, Relation};
use crate::ir::plan::{
    Branch, BranchTest, ConstOrLoad, FALSE, Formula, Guard, Load, MOST_TRIED, Numeric, TRUE,
    TYPED_SLOT,
};
use crate::ir::{Connective, Expr, Link, Logic, Op, prices};
use crate::runtime::fast::{number, short_text};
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

pub(super) fn guard(expr: &Expr) -> Option<Guard> {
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
            + if let BranchTest::Member(_) = branch.test {
                MOST_TRIED as u64
            } else {
                0
            }
    };
    let most_cost = branches.iter().map(most).sum();
    Some(Guard {
        slot: innermost_slot(expr),
        most_cost,
        branches: branches.into(),
    })
}

pub(super) fn formula(expr: &Expr) -> Option<Formula> {
    let Op::Chain(chain) = &expr.op else {
        return None;
    };
    let mut cost = 0;
    chain
        .links
        .last()
        .filter(|last| last.function.gives_floats)?;
    Some(Formula {
        number: numeric(expr, &mut cost)?,
        slot: innermost_slot(expr),
        cost: cost.into(),
    })
}

/// Returns the highest slot that `expr` reads, which belongs to the innermost loop around it.
fn innermost_slot(expr: &Expr) -> u32 {
    match &expr.op {
        Op::Path(path) => path.slot,
        Op::Logic(logic) => logic.parts.iter().map(innermost_slot).max().unwrap_or(0),
        Op::Chain(chain) => {
            let arguments = chain.links.iter().flat_map(|link| &link.args);
            arguments
                .map(innermost_slot)
                .fold(innermost_slot(&chain.first), u32::max)
        }
        _ => 0,
    }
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
    let mut cost = 0;
    while let Some((last, before)) = links.split_last() {
        cost += last.function.cost + last.function.surcharge;
        match (last.function.intrinsic, &last.args[..]) {
            (Intrinsic::Not, _) => next = next.swapped(),
            (Intrinsic::Member(relation), [container]) if before.is_empty() => {
                if relation == Relation::Unequal {
                    next = next.swapped();
                }
                let operands =
                    Box::new([operand(first, &mut cost)?, operand(container, &mut cost)?]);
                return push(BranchTest::Member(operands), cost, next, branches).map(drop);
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
    emit(first, None, next, branches)?;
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
