//! Turns a condition into a [`Guard`], and arithmetic into a [`Formula`].
//!
//! Tests are emitted last first, so that each already knows the tests that follow it.

use smallvec::SmallVec;

use crate::ir::call::Call;
use crate::ir::function::{Arithmetic, Intrinsic, Relation};
use crate::ir::{Connective, Expr, Link, Logic, Op};
use crate::runtime::fast::check::{CHECKED, Check, MOST_TRIED, Operand, Read, Term, number, short_text};
use crate::runtime::fast::formula::Formula;
use crate::runtime::fast::guard::{FALSE, Guard, TRUE, Test};
use crate::value::equality::agreed;
use crate::value::{Data, Name, ToValue, Value};

/// Eager logic is emitted once for each verdict so far, so nesting multiplies it.
const MOST_TESTS: usize = 4_096;

pub(super) fn guard(expr: &Expr) -> Option<Guard> {
    let mut tests = Vec::new();
    emit(expr, None, [FALSE, TRUE], &mut tests)?;
    let most =
        |test: &Test| u64::from(test.cost) + if let Check::Member(_) = test.check { MOST_TRIED as u64 } else { 0 };
    let most_cost = tests.iter().map(most).sum();
    Some(Guard { slot: innermost_slot(expr), most_cost, tests: tests.into() })
}

pub(super) fn formula(expr: &Expr) -> Option<Formula> {
    let Op::Chain(chain) = &expr.op else { return None };
    let mut cost = 0;
    chain.links.last().filter(|last| last.function.gives_floats)?;
    Some(Formula { term: term(expr, &mut cost)?, slot: innermost_slot(expr), cost: cost.into() })
}

fn innermost_slot(expr: &Expr) -> u32 {
    match &expr.op {
        Op::Path(path) => path.slot,
        Op::Logic(logic) => logic.parts.iter().map(innermost_slot).max().unwrap_or(0),
        Op::Chain(chain) => {
            let arguments = chain.links.iter().flat_map(|link| &link.args);
            arguments.map(innermost_slot).fold(innermost_slot(&chain.first), u32::max)
        }
        _ => 0,
    }
}

/// Emits `expr`, which leads to `next[verdict]`. Its first test is the last one in `tests`.
/// With a `truth` only its truth is wanted, and otherwise it must be a bool.
fn emit(expr: &Expr, truth: Option<&'static Connective>, next: [u32; 2], tests: &mut Vec<Test>) -> Option<u32> {
    match &expr.op {
        Op::Logic(logic) => emit_logic(logic, truth, next, tests)?,
        Op::Chain(chain) => emit_chain(&chain.first, &chain.links, next, tests)?,
        Op::Const(Data::Bool(verdict)) => return push(Check::Always(*verdict), expr.cost, next, tests),
        _ => {
            let mut cost = 0;
            return push(Check::IsTrue(read(expr, &mut cost)?, truth), cost, next, tests);
        }
    }
    tests.last_mut()?.cost += expr.cost;
    Some(tests.len() as u32 - 1)
}

fn push(check: Check, cost: u32, [on_false, on_true]: [u32; 2], tests: &mut Vec<Test>) -> Option<u32> {
    tests.push(Test { check, cost, on_false, on_true });
    (tests.len() <= MOST_TESTS).then_some(tests.len() as u32 - 1)
}

fn emit_logic(logic: &Logic, outer: Option<&'static Connective>, next: [u32; 2], tests: &mut Vec<Test>) -> Option<()> {
    let Logic { connective, parts } = logic;
    let truth = Some(*connective).filter(|_| outer.is_some() || !connective.gives_operand);
    let settling = usize::from(connective.settled_by);
    let (mut settled, mut open) = (next[settling], next[1 - settling]);
    for (position, part) in parts.iter().enumerate().rev() {
        let mut targets = [open; 2];
        targets[settling] = settled;
        let drains = connective.eager && position > 0;
        if drains && settled != open {
            settled = emit(part, truth, [settled; 2], tests)?;
            open = emit(part, truth, targets, tests)?;
        } else {
            open = emit(part, truth, targets, tests)?;
            settled = if drains { open } else { settled };
        }
    }
    Some(())
}

fn emit_chain(first: &Expr, mut links: &[Link], mut next: [u32; 2], tests: &mut Vec<Test>) -> Option<()> {
    if let [rescue, later @ ..] = links
        && let Call::Rescue(_) = rescue.function.call
    {
        return emit_rescue(first, rescue, later, next, tests);
    }
    let mut cost = 0;
    while let Some((last, before)) = links.split_last() {
        cost += last.function.cost + last.function.surcharge;
        match (last.function.intrinsic, &last.args[..]) {
            (Intrinsic::Not, _) => next.reverse(),
            (Intrinsic::Member(relation), [container]) if before.is_empty() => {
                next.rotate_left(usize::from(relation == Relation::Unequal));
                let operands = Box::new([operand(first, &mut cost)?, operand(container, &mut cost)?]);
                return push(Check::Member(operands), cost, next, tests).map(drop);
            }
            (Intrinsic::Affix(end), [affix]) if before.is_empty() => {
                let affix = constant(affix, &mut cost)?.as_str()?;
                let check = Check::HasAffix(read(first, &mut cost)?, end, Name::new(affix));
                return push(check, cost + affix.len() as u32 / 16, next, tests).map(drop);
            }
            (Intrinsic::Compare(relation), [right]) => {
                let check = match before {
                    [] if relation.is_equality() => equality(first, right, &mut cost),
                    _ => None,
                };
                let check = match check {
                    // Against null the other side may be a list or map, whose size a guard does not know.
                    Some(Check::IsNull(_)) if last.function.surcharge > 0 => return None,
                    Some(check) => {
                        next.rotate_left(usize::from(relation == Relation::Unequal));
                        check
                    }
                    None => match (run(first, before, &mut cost)?, term(right, &mut cost)?) {
                        (Term::Read(read), Term::Const(bound)) => Check::Bound(read, relation, bound),
                        (left, right) => Check::Numbers(Box::new([left, right]), relation),
                    },
                };
                return push(check, cost, next, tests).map(drop);
            }
            _ => return None,
        }
        links = before;
    }
    emit(first, None, next, tests)?;
    tests.last_mut()?.cost += cost;
    Some(())
}

/// Emits `exists`, or `default` with the `later` links once for the path and once for its fallback.
fn emit_rescue(first: &Expr, rescue: &Link, later: &[Link], next: [u32; 2], tests: &mut Vec<Test>) -> Option<()> {
    let mut cost = 0;
    // A root that is not there is no miss.
    let has_miss = |read: &Read| read.keys.len() > usize::from(read.slot == 0) && read.leaf.is_none();
    let path =
        read(first, &mut cost).filter(has_miss).filter(|read| read.keys[read.keys.len() - 1].index().is_none())?;
    match (rescue.function.intrinsic, &rescue.args[..]) {
        (Intrinsic::Exists, []) if later.iter().all(|link| link.function.intrinsic == Intrinsic::Not) => {
            cost += later.iter().map(|link| link.function.cost).sum::<u32>() + rescue.function.cost;
            let next = if later.len().is_multiple_of(2) { [next[1], next[0]] } else { next };
            push(Check::IsMissing(path, false), cost, next, tests).map(drop)
        }
        (Intrinsic::Default, [fallback])
            if fallback.constant().is_some_and(|data| !matches!(data, Data::Null))
                && later.first().is_none_or(|link| !matches!(link.function.call, Call::Rescue(_))) =>
        {
            emit_chain(fallback, later, next, tests)?;
            tests.last_mut()?.cost += cost;
            let if_missing = tests.len() as u32 - 1;
            emit_chain(first, later, next, tests)?;
            push(Check::IsMissing(path, true), rescue.function.cost, [tests.len() as u32 - 1, if_missing], tests)
                .map(drop)
        }
        _ => None,
    }
}

fn operand(expr: &Expr, cost: &mut u32) -> Option<Operand> {
    let Some((data, price)) = expr.folded() else { return read(expr, cost).map(Operand::Read) };
    *cost += price as u32;
    Some(Operand::Const(data.clone()))
}

/// The test for `left == right`, unless it is one of numbers.
fn equality(left: &Expr, right: &Expr, total: &mut u32) -> Option<Check> {
    if let (Some(one), Some(other)) = (left.constant(), right.constant()) {
        let verdict = agreed(one.to_value(), other.to_value())?;
        *total += left.cost + right.cost;
        return Some(Check::Always(verdict));
    }
    let (path, other) = if let Op::Path(_) = left.op { (left, right) } else { (right, left) };
    let mut cost = 0;
    let path = read(path, &mut cost)?;
    let check = match constant(other, &mut cost) {
        Some(Value::Null) => Check::IsNull(path),
        Some(Value::Bool(true)) => Check::IsTrue(path, None),
        Some(value) => Check::IsText(path, Name::new(short_text(value)?)),
        None => Check::Same(path, read(other, &mut cost)?),
    };
    *total += cost;
    Some(check)
}

fn constant<'e>(expr: &'e Expr, cost: &mut u32) -> Option<Value<'e>> {
    let (value, price) = expr.folded()?;
    *cost += price as u32;
    Some(value.to_value())
}

fn read(expr: &Expr, cost: &mut u32) -> Option<Read> {
    let Op::Path(path) = &expr.op else { return None };
    *cost += expr.cost + path.price(path.keys.len()) as u32;
    let (slot, leaf) = match &path.declared {
        Some(declared) => (CHECKED, Some(declared.scalar_check.clone()?)),
        None => (path.slot, None),
    };
    Some(Read { slot, keys: path.keys.clone(), leaf })
}

fn term(expr: &Expr, cost: &mut u32) -> Option<Term> {
    match (constant(expr, cost), &expr.op) {
        (Some(value), _) => number(value).map(Term::Const),
        (None, Op::Chain(chain)) => {
            *cost += expr.cost;
            run(&chain.first, &chain.links, cost)
        }
        (None, _) => read(expr, cost).map(Term::Read),
    }
}

fn run(first: &Expr, links: &[Link], cost: &mut u32) -> Option<Term> {
    let (first, links) = match links {
        [length, later @ ..] if length.function.intrinsic == Intrinsic::Length => {
            *cost += length.function.cost;
            (Term::Length(read(first, cost)?), later)
        }
        _ => (term(first, cost)?, links),
    };
    if links.is_empty() {
        return Some(first);
    }
    let mut terms = SmallVec::<[_; 2]>::new();
    terms.push((Arithmetic::Add, first));
    for link in links {
        let Intrinsic::Arithmetic(operation) = link.function.intrinsic else { return None };
        *cost += link.function.cost;
        for argument in &link.args {
            terms.push((operation, term(argument, cost)?));
        }
    }
    Some(match terms.into_inner() {
        Ok([(_, Term::Read(left)), (operation, Term::Read(right))]) => Term::Pair(left, operation, right),
        Ok([(_, Term::Read(left)), (operation, Term::Const(right))]) => Term::WithConst(left, operation, right),
        Ok(two) => Term::Run(two.into()),
        Err(terms) => Term::Run(terms.into_boxed_slice()),
    })
}
