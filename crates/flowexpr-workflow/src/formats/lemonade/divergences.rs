//! Inputs that the Lemonade server is known to treat otherwise than flowexpr does.

use std::ops::Range;

use flowexpr::internals::suggest::quote;
use flowexpr::internals::tree;
use flowexpr::{Data, Program, ToValue};

use super::expressions::PathRead;
use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::HOST_DIFFERS;

/// Returns the value of `read`, if the recipe's own inputs decide it.
fn known_value<'r>(read: &'r PathRead<'_>) -> Option<&'r Data> {
    read.input.as_ref()?.as_ref().ok()
}

/// Reports floats that are written into text.
pub(super) fn check_embedding(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    reads: &[PathRead<'_>],
) {
    for read in reads.iter().filter(|read| !read.is_whole_string()) {
        if let Some(Data::Float(_)) = known_value(read) {
            let message = format!(
                "{} is a float, which the server writes with six decimals",
                quote(read.path())
            );
            diagnostics
                .report_in(&HOST_DIFFERS, site, read.span.clone(), message)
                .help(["give the input as a string to choose its digits"]);
        }
    }
}

/// Reports integers that are too large for the server to write into text or to compute with.
pub(super) fn check_integers(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    reads: &[PathRead<'_>],
) {
    for read in reads.iter().filter(|read| !read.is_whole_string()) {
        if matches!(known_value(read), Some(Data::BigInt(int)) if int.to_u64().is_ok()) {
            let message = format!(
                "{} is 2^63 or more, which the server wraps to a negative",
                quote(read.path())
            );
            diagnostics.report_in(&HOST_DIFFERS, site, read.span.clone(), message);
        }
    }
}

/// Reports comparisons of two inputs that come out differently on the server.
pub(super) fn check_comparisons(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    program: &Program,
    reads: &[PathRead<'_>],
) {
    // An operand is a plain reference if it lies within the span of one.
    let read_at = |operand: &Range<usize>| {
        let read = reads.get(reads.partition_point(|read| read.span.end <= operand.start))?;
        (read.span.start <= operand.start && operand.end <= read.span.end).then_some(read)
    };
    for (operator, operands) in tree(program).calls() {
        let [left, right] = &operands[..] else {
            continue;
        };
        let Some((left, right)) = read_at(left).zip(read_at(right)) else {
            continue;
        };
        let Some((one, other)) = known_value(left).zip(known_value(right)) else {
            continue;
        };
        let message = match (operator, one, other) {
            ("==" | "!=", ..) if differ_in_key_order(one, other) && one == other => {
                "these differ only in the order of their keys, which makes them unequal on the server"
            }
            ("<" | "<=" | ">" | ">=", Data::Int(_), Data::Int(_))
                if one != other && one.to_value().as_f64() == other.to_value().as_f64() =>
            {
                "the server orders integers as floats, and cannot tell these two apart"
            }
            _ => continue,
        };
        diagnostics.report_in(
            &HOST_DIFFERS,
            site,
            left.span.start..right.span.end,
            message,
        );
    }
}

/// Returns whether any two maps that correspond have their keys in different orders.
fn differ_in_key_order(left: &Data, right: &Data) -> bool {
    match (left, right) {
        (Data::List(left), Data::List(right)) => left
            .iter()
            .zip(right.iter())
            .any(|(l, r)| differ_in_key_order(l, r)),
        (Data::Map(left), Data::Map(right)) => left
            .iter()
            .zip(right.iter())
            .any(|(l, r)| l.0 != r.0 || differ_in_key_order(l.1, r.1)),
        _ => false,
    }
}
