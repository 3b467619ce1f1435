//! Checks the shape of a pipeline: that the file is one, that its steps are steps, and that they have names.

use std::collections::HashSet;

use flowexpr::{Data, KeyPath};

use super::fields::{described, expect, expect_mapping, name_at, quote, required, text_of};
use super::model::{BRANCHES, Pipeline, Step, StepKind, filled, has_variable};
use super::rules::{BRANCH_IS_TEXT, DUPLICATE_STEP, UNUSABLE_NAME, YAML_SYNTAX};
use crate::document::read::QUOTE_INTERPOLATION;
use crate::document::{Content, Foreign, Site};
use crate::lint::{Diagnostics, lints};

/// Returns whether there is a mapping to check. What PyYAML cannot build makes the whole file unreadable.
pub(super) fn is_pipeline(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) -> bool {
    let mut refused = None;
    top.for_each_leaf(&mut |leaf| {
        let fault = match leaf.node.content() {
            Content::Foreign(Foreign::UnquotedInterpolation) => {
                ("a mapping cannot be a key", Some(QUOTE_INTERPOLATION))
            }
            Content::Foreign(Foreign::CollectionKey) => {
                ("a list or a mapping cannot be a key", None)
            }
            _ => return,
        };
        refused.get_or_insert((leaf.clone(), fault));
    });
    let Some((site, (cause, hint))) = refused else {
        let is_mapping = !top.is_null() && expect_mapping(diagnostics, top);
        if is_mapping || top.is_null() {
            lints::empty_workflow(diagnostics, top, "steps");
        }
        return is_mapping;
    };
    let finding = diagnostics
        .report(&YAML_SYNTAX, &site, format!("not valid YAML: {cause}"))
        .help(hint);
    finding.path = String::new();
    finding.diagnostic.path = KeyPath::default();
    false
}

/// Reports what is no step, the faults of names, and the branches and ensembles that lack their steps.
pub(super) fn check_structure<'d>(diagnostics: &mut Diagnostics<'d>, pipeline: &Pipeline<'d>) {
    let mut seen = HashSet::new();
    for step in &pipeline.steps {
        match step.kind {
            StepKind::Malformed(wanted) => _ = expect(diagnostics, &step.site, false, wanted),
            StepKind::Member => {}
            _ => check_name(diagnostics, step, |name| {
                seen.insert((step.parent, step.nesting, name))
            }),
        }
        if step.kind == StepKind::Ensemble {
            required(diagnostics, &step.site, "members", "step");
        } else if step.kind == StepKind::Condition {
            let branches = BRANCHES
                .iter()
                .filter_map(|(key, _)| filled(&step.site, key));
            for branch in branches.filter(|branch| branch.as_str().is_some()) {
                let help = ["Write the step itself here, or a list of steps."];
                diagnostics
                    .report(
                        &BRANCH_IS_TEXT,
                        &branch,
                        "A branch that is a string runs nothing.",
                    )
                    .help(help);
            }
        }
    }
}

/// Checks the name of a step. `is_first` tells whether no earlier step of its list has that name.
fn check_name<'d>(
    diagnostics: &mut Diagnostics<'d>,
    step: &Step<'d>,
    is_first: impl FnOnce(&'d str) -> bool,
) {
    let Some(field) = required(diagnostics, &step.site, "name", "step") else {
        return;
    };
    let is_refused = match field.node.content() {
        Content::List(_)
        | Content::Map(_)
        | Content::Scalar(Data::Bool(false) | Data::Int(0) | Data::Float(0.0)) => true,
        _ => text_of(field.node).is_none() && step.inline_schema().is_some(),
    };
    if !expect(diagnostics, &field, !is_refused, "a string") {
        return;
    }
    if text_of(field.node).is_none() {
        let message = format!(
            "The name is {}, which no expression can read.",
            described(diagnostics.document, &field)
        );
        diagnostics
            .report(&UNUSABLE_NAME, &field, message)
            .help(["Put it in quotes."]);
    }
    let name = name_at(diagnostics.document, &field);
    if !is_first(name) && !has_variable(name) {
        diagnostics.report(
            &DUPLICATE_STEP,
            &field,
            format!("This list already has a step {}.", quote(name)),
        );
    }
}
