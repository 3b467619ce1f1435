//! The check of a recipe: first the types of its fields, its ids and its ops, then its jumps, and last its expressions.

use std::collections::HashMap;

use flowexpr::internals::suggest::{Hint, quote};

use super::control_flow::check_jumps;
use super::expressions::check_expressions;
use super::model::{Recipe, Step};
use super::rules::{
    DUPLICATE_ID, EXTRACT_OVERWRITES, EXTRACT_REFERENCE, IGNORED_FIELD, INVALID_FIELD, INVALID_ID,
    INVALID_JSON, MISSING_GOTO, MISSING_ID, MISSING_OP, NO_STEPS, RESERVED_ID, UNKNOWN_OP,
};
use super::scope::show_targets;
use crate::document::Site;
use crate::lint::slips::CONDITION_WORDS;
use crate::lint::{Diagnostics, Keys, Rule};

/// These are the ops that every Lemonade server has.
const OPS: [&str; 7] = [
    "system_info",
    "system_stats",
    "models",
    "sleep",
    "load",
    "unload",
    "chat",
];

// These are the keys of each kind of object. An unknown key that resembles one of them is reported as misspelled.
const RECIPE: Keys = Keys {
    usual: &["name"],
    ..Keys::of(&["inputs", "definition", "steps"])
};
const STEP: Keys = Keys {
    known: &[
        "id", "op", "when", "params", "extract", "branch", "on_done", "on_fail",
    ],
    usual: &[],
    synonyms: &[
        ("when", CONDITION_WORDS),
        ("params", &["parameters", "args", "with"]),
        ("branch", &["branches"]),
        ("on_done", &["on_success", "next", "goto"]),
        ("on_fail", &["on_failure", "on_error"]),
    ],
};
const CASE: Keys = Keys {
    synonyms: &[("when", CONDITION_WORDS), ("goto", &["to", "then", "next"])],
    ..Keys::of(&["when", "goto"])
};

/// Checks a recipe, and returns its model unless the file cannot be one.
pub(super) fn check_recipe<'d>(
    diagnostics: &mut Diagnostics<'d>,
    top: &Site<'d>,
) -> Option<Recipe<'d>> {
    if let Err(error) = top.node.to_data() {
        let at = diagnostics.document.position(error.span.start);
        diagnostics.report(
            &INVALID_JSON,
            top,
            format!("the number at {at} is out of range"),
        );
        return None;
    }
    if !expect_object(diagnostics, top, "a recipe") {
        return None;
    }
    let recipe = Recipe::read(top);
    expect_strings(diagnostics, top, &["name"]);
    RECIPE.check(diagnostics, top);
    Keys::of(&["steps"]).check_under(diagnostics, top, "definition");
    let mut is_well_typed = true;
    for step in &recipe.steps {
        is_well_typed &= check_step(diagnostics, step);
    }
    match recipe.holder.get("steps") {
        None => {
            _ = diagnostics.report_absent(
                &NO_STEPS,
                &recipe.holder,
                "steps",
                "the recipe has no `steps`",
            )
        }
        Some(list) if recipe.steps.is_empty() => {
            diagnostics.report(
                &NO_STEPS,
                &list,
                "`steps` must be an array of one step or more",
            );
        }
        Some(_) => check_names(diagnostics, &recipe.steps),
    }
    show_targets(diagnostics, &recipe.steps);
    let flow = check_jumps(diagnostics, &recipe).filter(|_| is_well_typed);
    if let Some(flow) = &flow {
        flow.report_unreachable(diagnostics, &recipe.steps);
    }
    check_expressions(diagnostics, &recipe, flow.as_ref());
    Some(recipe)
}

/// Checks the fields of a step, and returns whether all those that steer the job have the right type.
fn check_step(diagnostics: &mut Diagnostics<'_>, step: &Step<'_>) -> bool {
    let site = &step.site;
    STEP.check(diagnostics, site);
    if !expect_object(diagnostics, site, "a step") {
        return false;
    }
    require(diagnostics, site, "op", &MISSING_OP, "this step");
    require(diagnostics, site, "id", &MISSING_ID, "this step");
    let mut is_well_typed = expect_strings(
        diagnostics,
        site,
        &["op", "id", "when", "on_done", "on_fail"],
    );
    if let Some(op) = &step.op {
        check_op(diagnostics, op);
    }
    for (key, wanted) in [
        ("params", "an object"),
        ("extract", "an object"),
        ("branch", "an array"),
    ] {
        // Generators write null for "none", and the server takes it so.
        let Some(field) = site.given(key) else {
            continue;
        };
        let fits = if key == "branch" {
            field.is_list()
        } else {
            field.is_map()
        };
        if !fits {
            let message = format!("`{key}` is not {wanted}, so the server ignores it");
            diagnostics.report(&IGNORED_FIELD, &field, message);
        }
    }
    for (_, path) in &step.extract {
        check_extract_path(diagnostics, path);
    }
    for case in &step.branch {
        CASE.check(diagnostics, &case.site);
        if expect_object(diagnostics, &case.site, "a branch case") {
            require(
                diagnostics,
                &case.site,
                "goto",
                &MISSING_GOTO,
                "this branch case",
            );
            is_well_typed &= expect_strings(diagnostics, &case.site, &["goto", "when"]);
        } else {
            is_well_typed = false;
        }
    }
    is_well_typed
}

fn check_op(diagnostics: &mut Diagnostics<'_>, op: &Site<'_>) {
    let profile = diagnostics.profile;
    let ops = || {
        OPS.into_iter()
            .chain(profile.ops.iter().map(String::as_str))
    };
    if !ops().any(|known| known == op.text()) {
        diagnostics
            .report_name(
                &UNKNOWN_OP,
                op,
                format!("there is no op {}", quote(op.text())),
                Hint::among(op.text(), "ops", ops),
            )
            .help(["list a server's further ops under `ops` in `flowexpr.toml`"]);
    }
}

fn check_extract_path(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) {
    let Some(path) = site.as_str() else {
        diagnostics
            .report(&INVALID_FIELD, site, "an `extract` path must be a string")
            .at_run();
        return;
    };
    if let Some(inner) = path
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'))
    {
        let fix = diagnostics.renaming(site, inner);
        diagnostics
            .report(
                &EXTRACT_REFERENCE,
                site,
                "`${` and `}` count as part of the keys in an `extract` path",
            )
            .guess(fix)
            .at_run()
            .help([format!(
                "write a bare path into this step's own output, as in {}",
                quote(inner)
            )]);
    }
}

/// Reports the value at `site` unless it is an object, and returns whether it is.
fn expect_object(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, subject: &str) -> bool {
    if !site.is_map() {
        diagnostics.report(&INVALID_FIELD, site, format!("{subject} must be an object"));
    }
    site.is_map()
}

/// Reports each of the `keys` that `parent` has with a value other than a string, and returns whether there is none.
fn expect_strings(diagnostics: &mut Diagnostics<'_>, parent: &Site<'_>, keys: &[&str]) -> bool {
    let mut are_strings = true;
    for key in keys {
        if let Some(site) = parent.get(key).filter(|site| site.as_str().is_none()) {
            diagnostics.report(&INVALID_FIELD, &site, format!("`{key}` must be a string"));
            are_strings = false;
        }
    }
    are_strings
}

/// Reports the field `key` if it is absent or empty.
fn require(
    diagnostics: &mut Diagnostics<'_>,
    parent: &Site<'_>,
    key: &str,
    rule: &Rule,
    subject: &str,
) {
    match parent.get(key) {
        None => {
            _ = diagnostics.report_absent(rule, parent, key, format!("{subject} has no `{key}`"))
        }
        Some(site) if site.as_str() == Some("") => {
            _ = diagnostics.report(rule, &site, format!("`{key}` is empty"))
        }
        Some(_) => {}
    }
}

/// Checks the ids and the `extract` keys, which share one context with `inputs`.
fn check_names(diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) {
    let mut seen = HashMap::new();
    for step in steps {
        if let Some(site) = &step.id {
            let id = site.text();
            let first = *seen.entry(id).or_insert(site.node);
            if id == "inputs" {
                diagnostics.report(
                    &RESERVED_ID,
                    site,
                    "the id `inputs` is reserved for the job's inputs",
                );
            } else if id.contains('.') {
                diagnostics.report(
                    &INVALID_ID,
                    site,
                    format!("the id {} has a `.`, which splits paths", quote(id)),
                );
            } else if !std::ptr::eq(first, site.node) {
                let line = diagnostics.document.position(first.span().start).line;
                diagnostics.report(
                    &DUPLICATE_ID,
                    site,
                    format!("the step on line {line} is already called {}", quote(id)),
                );
            }
        }
        for (key, site) in &step.extract {
            let replaced = match *key {
                "inputs" => "the job's inputs".to_owned(),
                _ if seen.contains_key(key) => format!("the output of step {}", quote(key)),
                _ => continue,
            };
            diagnostics.report(
                &EXTRACT_OVERWRITES,
                site,
                format!("this value replaces {replaced}"),
            );
        }
    }
}
