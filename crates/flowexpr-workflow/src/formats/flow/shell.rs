//! Interpolations through which data could become part of a shell command.

use flowexpr::{Mode, Program, Value};

use super::rules::UNQUOTED_SHELL;
use super::scope::Scope;
use crate::check::{Review, Site};

/// Checks a string of a step's `run` or `command`.
pub fn check(review: &mut Review<'_>, scope: &Scope<'_>, site: &Site<'_>, program: &Program, is_in_list: bool) {
    let (text, interpolations) = (site.as_str().unwrap_or_default(), program.interpolations());
    // In a list of arguments no shell reads the value, and quotes would become part of it.
    if is_in_list && interpolations.len() == 1 && text.starts_with("{{") && text.ends_with("}}") {
        return;
    }
    for interpolation in interpolations.into_iter().filter(|interpolation| !interpolation.is_shell_quoted) {
        let source = &text[interpolation.span.clone()];
        if !scope.type_of(Mode::Expr, Value::Str(source)).is_plain_word() {
            let message = "this value goes into a shell command unquoted, where its text could run as code";
            review
                .report_in(&UNQUOTED_SHELL, site, interpolation.span, message)
                .help(["end the expression with `| shell_quote`, and put no quotes around it"]);
        }
    }
}
