//! Conditions that compile, but are bound to fail.

use flowexpr::lemonade::{FutileGuard, Hazard, futile_guard};
use flowexpr::suggest::quote;
use flowexpr::{Context, Engine, Program};

use super::expressions::Read;
use super::rules::{CONSTANT_FAULT, EAGER_GUARD};
use crate::document::site::Site;
use crate::lint::Diagnostics;

pub(super) fn check_guards(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, condition: &Program) {
    let Some(FutileGuard { span, path, hazard }) = futile_guard(condition) else { return };
    let value = if hazard == Hazard::Null { "null" } else { "zero" };
    let message = format!("`&&` and `||` evaluate both sides, so this fails when {} is {value}", quote(&path));
    diagnostics
        .report_in(&EAGER_GUARD, site, span, message)
        .at_run()
        .help(["make the test a `branch` case of its own, which jumps away before this is evaluated"]);
}

/// Every operator takes numbers or strings if it takes anything. So one that fails alike when all references are
/// numbers and when all are strings fails on any data.
pub(super) fn check_faults(diagnostics: &mut Diagnostics<'_>, engine: &Engine, site: &Site<'_>, reads: &[Read<'_>]) {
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
        diagnostics.report_in(&CONSTANT_FAULT, site, span, format!("this always fails: {}", fault.message())).at_run();
    }
}
