//! Finds tests for null or zero that protect nothing, because `&&` and `||` evaluate every operand.
//!
//! In `${a} != null && ${a.b} > 1` the author expects the first test to skip the second. The search walks the condition
//! from left to right, notes each path that is tested, and stops at the first later use that would fail.

use std::collections::HashSet;
use std::ops::Range;

use crate::base::Limits;
use crate::ir::{Expr, Link, Op};
use crate::program::Program;
use crate::value::{Data, Key};

/// A value that a test is meant to keep away from the rest of its condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    /// Null, which has no keys and is no number.
    Null,
    /// Zero, which is no divisor.
    Zero,
}

/// A reference that fails on the very value for which an earlier operand tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FutileGuard {
    /// The bytes of that reference.
    pub span: Range<usize>,
    /// The path that is tested.
    pub path: String,
    /// The value that it is tested for.
    pub hazard: Hazard,
}

/// Finds the first place where a `lemonade` condition counts on `&&` or `||` to skip an operand.
pub fn futile_guard(condition: &Program) -> Option<FutileGuard> {
    GuardFinder::default().visit(&condition.compiled().root, &[])
}

#[derive(Default)]
struct GuardFinder<'e> {
    /// The paths that earlier operands have tested, each with the value that it was tested for.
    tested: HashSet<(Vec<&'e str>, Hazard)>,
}

impl<'e> GuardFinder<'e> {
    /// Searches `expr`. The `hazards` are the values of `expr` on which the operator around it fails.
    fn visit(&mut self, expr: &'e Expr, hazards: &[Hazard]) -> Option<FutileGuard> {
        match &expr.op {
            Op::Path(_) => {
                let keys = keys_of(expr)?;
                let parents = (1..keys.len())
                    .take(Limits::DEFAULT.depth)
                    .map(|end| (&keys[..end], Hazard::Null));
                let mut met = parents.chain(hazards.iter().map(|&hazard| (&keys[..], hazard)));
                let (path, hazard) =
                    met.find(|&(path, hazard)| self.tested.contains(&(path.to_vec(), hazard)))?;
                Some(FutileGuard {
                    span: expr.span.range(),
                    path: path.join("."),
                    hazard,
                })
            }
            Op::Logic(logic) => {
                let (last, earlier) = logic.parts.split_last()?;
                for part in earlier {
                    if let Some(found) = self.visit(part, &[]) {
                        return Some(found);
                    }
                    self.note_tests(part);
                }
                self.visit(last, &[])
            }
            Op::Chain(chain) => {
                // A product or a quotient is zero if its first operand is, and a product also if any other is.
                let zero_spreads =
                    hazards.contains(&Hazard::Zero) && chain.links.iter().all(keeps_zero);
                let of_operand = |link: &Link, is_divisor: bool| match link.function.name {
                    "!" | "==" | "!=" => &[][..],
                    _ if is_divisor || zero_spreads => &[Hazard::Zero, Hazard::Null],
                    _ => &[Hazard::Null],
                };
                self.visit(&chain.first, of_operand(chain.links.first()?, false))
                    .or_else(|| {
                        let visit = |link: &'e Link| {
                            self.visit(
                                link.args.first()?,
                                of_operand(link, link.function.name == "/"),
                            )
                        };
                        chain.links.iter().find_map(visit)
                    })
            }
            _ => None,
        }
    }

    /// Notes what an operand of `&&` or `||` tests for.
    fn note_tests(&mut self, operand: &'e Expr) {
        match &operand.op {
            Op::Path(_) => self.note(operand, &[Hazard::Null, Hazard::Zero]),
            Op::Logic(logic) => logic.parts.iter().for_each(|part| self.note_tests(part)),
            Op::Chain(chain) => match &chain.links[..] {
                links if links.iter().all(is_not) => self.note_tests(&chain.first),
                [link, rest @ ..] if rest.iter().all(is_not) => {
                    let Some(right) = link.args.first() else {
                        return;
                    };
                    self.note(
                        &chain.first,
                        tested_by(link.function.name, right, ["<", ">="]),
                    );
                    self.note(
                        right,
                        tested_by(link.function.name, &chain.first, [">", "<="]),
                    );
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// Notes that `reference`, if it is a path, is tested for `hazards`.
    fn note(&mut self, reference: &'e Expr, hazards: &[Hazard]) {
        if let Some(keys) = keys_of(reference) {
            self.tested
                .extend(hazards.iter().map(|&hazard| (keys.clone(), hazard)));
        }
    }
}

/// Returns what a comparison with `other` tests for. When `other` is 1, the operators `below_one` tell zero from a
/// positive count.
fn tested_by(operator: &str, other: &Expr, below_one: [&str; 2]) -> &'static [Hazard] {
    match (operator, other.constant()) {
        ("==" | "!=", Some(Data::Null)) => &[Hazard::Null],
        ("==" | "!=" | "<" | "<=" | ">" | ">=", Some(Data::Float(0.0))) => &[Hazard::Zero],
        (_, Some(Data::Float(1.0))) if below_one.contains(&operator) => &[Hazard::Zero],
        _ => &[],
    }
}

/// Returns the keys of `reference`, or `None` if it is no path.
fn keys_of(reference: &Expr) -> Option<Vec<&str>> {
    reference.as_path()?.keys.iter().map(Key::name).collect()
}

fn is_not(link: &Link) -> bool {
    link.function.name == "!"
}

/// Returns whether `link` gives zero whenever its input is zero.
fn keeps_zero(link: &Link) -> bool {
    matches!(
        (link.function.name, link.args.len()),
        ("*" | "/", _) | ("-", 0)
    )
}
