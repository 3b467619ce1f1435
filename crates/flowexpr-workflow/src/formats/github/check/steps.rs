//! Checks the steps of a job or a composite action.

use std::cmp::max_by_key;

use flowexpr::internals::suggest::quote;

use super::calls::{LocalCalls, warn_of_rootless_path};
use super::names::{Names, check_id};
use super::schema::{ACTION_STEP, JOB_STEP};
use super::scope::{Scope, StepFacts, StepScope, variables_of};
use crate::formats::github::model::{Step, StepKind, flatten, has_expression};
use crate::formats::github::rules::{DUPLICATE_ID, STRUCTURE};
use crate::lint::Diagnostics;
use crate::lint::rules::HOST_DIFFERS;

/// Checks the ids of the steps, and returns the steps that have one.
pub(super) fn declare_steps(
    diagnostics: &mut Diagnostics<'_>,
    calls: &mut LocalCalls<'_>,
    steps: &[Step<'_>],
) -> Names<StepFacts> {
    let mut ids = Names::new();
    for (position, step) in flatten(steps).into_iter().enumerate() {
        if let (StepKind::Uses(uses), Some(with)) = (&step.kind, &step.with) {
            calls.offer_inputs(diagnostics, &uses.text, with);
        }
        let Some(id) = step.id.as_ref() else { continue };
        if has_expression(id.site.text()) || !check_id(diagnostics, &id.text, &id.site) {
            continue;
        }
        let outputs = match &step.kind {
            StepKind::Uses(uses) => calls.outputs_of_action(&uses.text),
            _ => None,
        };
        if let Some(earlier) = ids.declare(&id.text, &id.site, StepFacts { position, outputs }) {
            let line = diagnostics.document.position(earlier.definition.start).line;
            let name = quote(&earlier.text);
            let message = format!("the step on line {line} is already called {name}");
            diagnostics
                .report(&DUPLICATE_ID, &id.site, message)
                .help((earlier.text != id.text).then_some("GitHub ignores the case of ids"));
        }
    }
    ids
}

pub(super) fn check_steps<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    steps: &[Step<'d>],
) {
    let is_action = scope.file.is_action;
    let shape = if is_action { &ACTION_STEP } else { &JOB_STEP };
    for (position, step) in flatten(steps).into_iter().enumerate() {
        let own = StepScope {
            position,
            env: variables_of(&step.site),
        };
        let scope = Scope {
            step: Some(&own),
            ..scope
        };
        shape.check(diagnostics, scope, &step.site);
        check_kind(diagnostics, step, is_action);
    }
}

/// Checks that the keys of a step suit what it does.
fn check_kind(diagnostics: &mut Diagnostics<'_>, step: &Step<'_>, is_in_action: bool) {
    let site = &step.site;
    match &step.kind {
        StepKind::Run(script) => {
            if let Some(uses) = site.get("uses") {
                let later = max_by_key(script, &uses, |it| it.node.span().start);
                diagnostics
                    .report(
                        &STRUCTURE,
                        &later.at_key(),
                        "a step cannot have both `run` and `uses`",
                    )
                    .help(["start a new step with `- `"]);
            } else if let Some(with) = site.get("with") {
                let message = "GitHub refuses `with` in a step that has `run`";
                diagnostics
                    .report(&HOST_DIFFERS, &with.at_key(), message)
                    .help(["a script takes its values through `env`"]);
            } else if is_in_action && !site.has("shell") {
                let message = "GitHub refuses a `run` without `shell` in a composite action";
                diagnostics
                    .report(&HOST_DIFFERS, &script.at_key(), message)
                    .help(["add `shell: bash`, or another shell"]);
            }
        }
        StepKind::Uses(uses) => {
            warn_of_rootless_path(diagnostics, uses);
            for key in ["shell", "working-directory"] {
                if let Some(value) = site.get(key) {
                    let message = format!("GitHub refuses `{key}` in a step that has `uses`");
                    diagnostics.report(&HOST_DIFFERS, &value.at_key(), message);
                }
            }
        }
        // A step with a key that is unknown here may be of a new kind.
        StepKind::Unknown if JOB_STEP.knows_all_keys(site) && !site.has("uses") => {
            diagnostics
                .report(&STRUCTURE, site, "a step must have `run` or `uses`")
                .help(["a `- ` starts a new step, so only a step's first key has one"]);
        }
        _ => {}
    }
}
