//! Warnings that are the same in every format.

use flowexpr::internals::tree;
use flowexpr::{Data, Program};

use super::rules::{CONSTANT_CONDITION, EMPTY_WORKFLOW, JSON_INTERPOLATION};
use super::{Diagnostics, JsonEncoder, slips};
use crate::document::Site;

/// Warns of a condition whose result does not depend on the context.
pub(crate) fn constant_condition(
    diagnostics: &mut Diagnostics<'_>,
    program: &Program,
    site: &Site<'_>,
) {
    if let Some(verdict) = program.foregone_verdict() {
        diagnostics.report(
            &CONSTANT_CONDITION,
            site,
            format!("this condition is always {verdict}"),
        );
    }
}

/// Warns of a file that lacks `key`, under which its work would be. A misspelling of that key has its own warning.
pub(crate) fn empty_workflow(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>, key: &str) {
    if !diagnostics.has_errors() && slips::entry_like(top, key).is_none() {
        diagnostics
            .report(
                &EMPTY_WORKFLOW,
                top,
                format!("this file has no `{key}`, so a run of it does nothing"),
            )
            .help([format!(
                "see that it is the right file and dialect, or give it an empty list of `{key}`"
            )]);
    }
}

/// Warns of each interpolation in hand-written JSON text whose value does not pass through the format's `encoder`.
pub(super) fn json_interpolation(
    diagnostics: &mut Diagnostics<'_>,
    encoder: Option<JsonEncoder>,
    program: &Program,
    site: &Site<'_>,
) {
    if !site.text().trim_start().starts_with(['{', '[']) || !site.text().contains('"') {
        return;
    }
    // A digit is valid both as a value and inside a string. The quote tells JSON from a label such as `[{{ level }}]`.
    let sample = program.filled_with("0").unwrap_or_default();
    if !sample.contains('"')
        || !matches!(Data::from_json(&sample), Ok(Data::List(_) | Data::Map(_)))
    {
        return;
    }
    let help = match encoder {
        Some(encoder) => format!("write `{}`, without quotes around it", encoder.example),
        None => "write the value as a map or a list, not as text".to_owned(),
    };
    for value in tree(program).interpolations() {
        if encoder.is_none_or(|encoder| value.functions().last() != Some(encoder.function)) {
            let message =
                "a quote or a line break in this value would break the JSON text around it";
            diagnostics
                .report_in(&JSON_INTERPOLATION, site, value.span(), message)
                .help([&help]);
        }
    }
}
