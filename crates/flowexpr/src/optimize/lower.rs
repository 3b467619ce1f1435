//! Turns a condition into a [`Guard`].
//!
//! Tests are emitted last first, so that each already knows the tests that follow it.

use smallvec::SmallVec;

use super::Shortcut;
use super::guard::{CHECKED, Check, FALSE, Guard, Read, TRUE, Term, Test, number, short_text};
use crate::data::{Name, ToValue};
use crate::function::{Arithmetic, Relation, Role};
use crate::ir::{Expr, Link, Logic, Op};
use crate::value::Value;

/// Eager logic is emitted once for each verdict so far, so nesting multiplies it.
const MOST_TESTS: usize = 4_096;

pub(super) fn guard(expr: &Expr) -> Option<Guard> {
    let mut tests = Vec::new();
    emit(expr, [FALSE, TRUE], &mut tests)?;
    Some(Guard(tests.into()))
}

/// Emits `expr`, which leads to `next[verdict]`. Its first test is the last one in `tests`.
fn emit(expr: &Expr, next: [u32; 2], tests: &mut Vec<Test>) -> Option<u32> {
    match &expr.op {
        Op::Logic(logic) => emit_logic(logic, next, tests)?,
        Op::Chain(chain) => emit_chain(&chain.first, &chain.links, next, tests)?,
        _ => {
            let mut cost = 0;
            return push(Check::IsTrue(read(expr, &mut cost)?), cost, next, tests);
        }
    }
    tests.last_mut()?.cost += expr.cost;
    Some(tests.len() as u32 - 1)
}

fn push(check: Check, cost: u32, [on_false, on_true]: [u32; 2], tests: &mut Vec<Test>) -> Option<u32> {
    tests.push(Test { check, cost, on_false, on_true });
    (tests.len() <= MOST_TESTS).then_some(tests.len() as u32 - 1)
}

fn emit_logic(Logic { connective, parts }: &Logic, next: [u32; 2], tests: &mut Vec<Test>) -> Option<()> {
    let settling = usize::from(connective.settled_by);
    let (mut settled, mut open) = (next[settling], next[1 - settling]);
    for (position, part) in parts.iter().enumerate().rev() {
        let mut targets = [open; 2];
        targets[settling] = settled;
        let drains = connective.eager && position > 0;
        if drains && settled != open {
            settled = emit(part, [settled; 2], tests)?;
            open = emit(part, targets, tests)?;
        } else {
            open = emit(part, targets, tests)?;
            settled = if drains { open } else { settled };
        }
    }
    Some(())
}

fn emit_chain(first: &Expr, mut links: &[Link], mut next: [u32; 2], tests: &mut Vec<Test>) -> Option<()> {
    let mut cost = 0;
    while let Some((last, before)) = links.split_last() {
        cost += last.function.cost + last.function.surcharge;
        match (last.function.role, &last.args[..]) {
            (Role::Not, _) => next.reverse(),
            (Role::Compare(relation), [right]) => {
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
    emit(first, next, tests)?;
    tests.last_mut()?.cost += cost;
    Some(())
}

/// The test for `left == right`, unless it is one of numbers.
fn equality(left: &Expr, right: &Expr, total: &mut u32) -> Option<Check> {
    let (path, other) = if let Op::Path(_) = left.op { (left, right) } else { (right, left) };
    let mut cost = 0;
    let path = read(path, &mut cost)?;
    let check = match constant(other, &mut cost) {
        Some(Value::Null) => Check::IsNull(path),
        Some(Value::Bool(true)) => Check::IsTrue(path),
        Some(value) => Check::IsText(path, Name::new(short_text(value)?)),
        None => Check::Same(path, read(other, &mut cost)?),
    };
    *total += cost;
    Some(check)
}

fn constant<'e>(expr: &'e Expr, cost: &mut u32) -> Option<Value<'e>> {
    let (value, price) = match &expr.shortcut {
        Some(Shortcut::Constant(folded)) => (&folded.value, folded.cost as u32),
        _ => (expr.constant()?, expr.cost),
    };
    *cost += price;
    Some(value.to_value())
}

fn read(expr: &Expr, cost: &mut u32) -> Option<Read> {
    let Op::Path(path) = &expr.op else { return None };
    *cost += expr.cost + path.price(path.keys.len()) as u32;
    let (slot, leaf) = match &path.declared {
        Some(declared) => (CHECKED, Some(declared.leaf.clone()?)),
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
    let first = term(first, cost)?;
    if links.is_empty() {
        return Some(first);
    }
    let mut terms = SmallVec::<[_; 2]>::new();
    terms.push((Arithmetic::Add, first));
    for link in links {
        let Role::Arithmetic(operation) = link.function.role else { return None };
        *cost += link.function.cost;
        for argument in &link.args {
            terms.push((operation, term(argument, cost)?));
        }
    }
    Some(match terms.into_inner() {
        Ok([(_, Term::Read(left)), (operation, Term::Read(right))]) => Term::Pair(left, operation, right),
        Ok(two) => Term::Run(two.into()),
        Err(terms) => Term::Run(terms.into_boxed_slice()),
    })
}
