//! Conditions that compile, but are bound to fail.

use std::collections::HashSet;

use flowexpr::suggest::quote;
use flowexpr::{Context, Engine, Limits};

use super::expressions::Read;
use super::rules::{CONSTANT_FAULT, EAGER_GUARD};
use crate::check::{Review, Site};

/// What a test is there to keep from the rest of its condition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Hazard {
    Null,
    Zero,
}

/// What `read` is tested for, if that test is a whole operand of `&&` or `||` with more to follow.
fn hazards_tested(read: &Read<'_>) -> &'static [Hazard] {
    let (before, after) = (read.before().trim_end(), read.after().trim_start());
    let starts_operand =
        |before: &str| before.trim_end().is_empty() || before.trim_end().ends_with(['(', '!', '&', '|']);
    let ends_operand = |after: &str| after.trim_start_matches([')', ' ', '\t', '\r', '\n']).starts_with(['&', '|']);
    let is_compared_with = |literal: &str, operators: &[&str]| {
        operators.iter().any(|&operator| {
            let on_right = after.strip_prefix(operator).and_then(|rest| rest.trim_start().strip_prefix(literal));
            let on_left = before.strip_suffix(operator).and_then(|rest| rest.trim_end().strip_suffix(literal));
            on_right.is_some_and(ends_operand) && starts_operand(before)
                || on_left.is_some_and(starts_operand) && ends_operand(after)
        })
    };
    if starts_operand(before) && ends_operand(after) {
        &[Hazard::Null, Hazard::Zero]
    } else if is_compared_with("null", &["!=", "=="]) {
        &[Hazard::Null]
    } else if is_compared_with("0", &["!=", "==", ">", "<", "<=", ">="]) {
        &[Hazard::Zero]
    } else {
        &[]
    }
}

/// Each value, by its path, that would make `read` or the operator beside it fail.
fn hazards_met<'d>(read: &Read<'d>) -> impl Iterator<Item = (&'d str, Hazard)> {
    const NEED_NUMBERS: [char; 6] = ['<', '>', '+', '-', '*', '/'];
    let (path, before) = (read.path(), read.before().trim_end());
    let is_operand =
        before.trim_end_matches('=').ends_with(NEED_NUMBERS) || read.after().trim_start().starts_with(NEED_NUMBERS);
    let parents = path.match_indices('.').take(Limits::default().depth).map(|(end, _)| (&path[..end], Hazard::Null));
    parents
        .chain(before.ends_with('/').then_some((path, Hazard::Zero)))
        .chain(is_operand.then_some((path, Hazard::Null)))
}

pub(super) fn check_guards(review: &mut Review<'_>, site: &Site<'_>, reads: &[Read<'_>]) {
    let mut tested = HashSet::new();
    for read in reads {
        if let Some((path, hazard)) = hazards_met(read).find(|met| tested.contains(met)) {
            let value = if hazard == Hazard::Null { "null" } else { "zero" };
            let message = format!("`&&` and `||` evaluate both sides, so this fails when {} is {value}", quote(path));
            review
                .report_in(&EAGER_GUARD, site, read.span.clone(), message)
                .at_run()
                .help(["make the test a `branch` case of its own, which jumps away before this is evaluated"]);
            return;
        }
        tested.extend(hazards_tested(read).iter().map(|&hazard| (read.path(), hazard)));
    }
}

/// Every operator takes numbers or strings if it takes anything. So one that fails alike when all references are
/// numbers and when all are strings fails on any data.
pub(super) fn check_faults(review: &mut Review<'_>, engine: &Engine, site: &Site<'_>, reads: &[Read<'_>]) {
    let fault_with = |stand_in: &str| {
        let mut source = site.as_str()?.to_owned();
        for Read { span, .. } in reads {
            source.replace_range(span.clone(), &(stand_in.to_owned() + &" ".repeat(span.len() - stand_in.len())));
        }
        engine.condition(&source).ok()?.test(&Context::new()).err()
    };
    let Some(fault) = fault_with("1") else { return };
    if let Some(span) = fault.span()
        && fault_with("''").is_some_and(|other| other.kind() == fault.kind() && other.span() == fault.span())
    {
        review.report_in(&CONSTANT_FAULT, site, span, format!("this always fails: {}", fault.message())).at_run();
    }
}
