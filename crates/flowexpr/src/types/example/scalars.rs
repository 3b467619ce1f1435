//! Suggests scalars that are likely to fit a type, the simplest first.

use super::Constraints;
use crate::types::assertion::{Assertion, Counted};
use crate::types::graph::TypeNode;
use crate::value::{Data, ToValue, whole};

/// This many more are offered than are wanted, as `not` may rule out some.
const SPARE: usize = 4;

pub(super) fn candidates(constraints: &Constraints<'_>, wanted: usize) -> Vec<Data> {
    let count = wanted + SPARE;
    let texts = |text: fn(usize) -> String| (0..count).map(|n| text(n).into()).collect();
    // A timestamp or duration says more than the `string` that may stand beside it.
    match constraints
        .nodes
        .iter()
        .min_by_key(|node| matches!(node, TypeNode::String))
    {
        Some(TypeNode::Null) => vec![Data::Null],
        Some(TypeNode::Bool) => vec![false.into(), true.into()],
        Some(TypeNode::Int | TypeNode::Float | TypeNode::Number) => numbers(constraints, count),
        Some(TypeNode::Timestamp | TypeNode::DateTime) => {
            texts(|n| format!("{}-01-01T00:00:00Z", 2000 + n))
        }
        Some(TypeNode::Duration) => texts(|n| format!("{n}s")),
        Some(_) => strings(constraints, count),
        None => [
            vec![Data::Null],
            strings(constraints, count),
            numbers(constraints, count),
            vec![false.into()],
        ]
        .concat(),
    }
}

/// Suggests the numbers at and around 0 and each bound, and some between two bounds.
fn numbers(constraints: &Constraints<'_>, count: usize) -> Vec<Data> {
    let mut bounds = Vec::new();
    let mut step = 1.0;
    for assertion in constraints.assertions.iter().take(8) {
        match assertion {
            Assertion::Bound { limit, .. } => bounds.push(limit),
            Assertion::MultipleOf(divisor) => step = divisor.to_value().as_f64().unwrap_or(step),
            _ => {}
        }
    }
    let mut limits: Vec<f64> = bounds
        .iter()
        .filter_map(|limit| limit.to_value().as_f64())
        .collect();
    limits.sort_by(|one, other| one.abs().total_cmp(&other.abs()));
    let offsets = || (0..count).flat_map(|n| [n as f64, -(n as f64)]);
    let near = [0.0]
        .iter()
        .chain(&limits)
        .flat_map(|start| offsets().map(move |n| ((start / step).round() + n) * step));
    let between = limits
        .windows(2)
        .flat_map(|pair| (2..count).map(|n| pair[0] + (pair[1] - pair[0]) / n as f64));
    // Rounding to 15 digits turns 0.30000000000000004 back into the multiple of 0.1 that was meant.
    let tidied = near
        .chain(between)
        .filter_map(|number| format!("{number:.14e}").parse::<f64>().ok());
    let numbers = tidied
        .filter(|number| number.is_finite())
        .map(|number| whole(number).map_or(Data::Float(number), Data::Int));
    numbers.chain(bounds.into_iter().cloned()).collect()
}

/// Suggests strings of the least allowed length, and strings that match the patterns.
fn strings(constraints: &Constraints<'_>, count: usize) -> Vec<Data> {
    let (least, _) = constraints.sizes(Counted::Characters);
    let mut texts = vec!["a".repeat(least)];
    #[cfg(feature = "patterns")]
    for assertion in constraints.assertions.iter().take(8) {
        if let Assertion::Pattern(pattern) = assertion {
            texts.extend(super::pattern::matches(pattern.source(), least, count));
        }
    }
    texts.extend((1..count).map(|n| format!("{n:a>least$}")));
    texts.into_iter().map(Data::from).collect()
}
