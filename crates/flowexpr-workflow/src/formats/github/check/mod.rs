//! The check of a workflow or a composite action.
//!
//! `schema` says what each key holds and may read, and `shape` walks the file beside it with a [`Scope`] of the names that
//! are declared there. Each string with an expression goes to `expressions`, which compiles it and hands its tree to the
//! lints in `references`, `comparisons` and `conditions`. The other modules check what needs no expression.

mod calls;
mod comparisons;
mod conditions;
mod contexts;
mod editor;
mod expressions;
mod jobs;
mod misplaced;
mod names;
mod needs;
mod references;
mod schema;
mod scope;
mod shape;
mod steps;
mod triggers;

use flowexpr::{Data, Dialect, Engine};

use self::calls::LocalCalls;
use self::scope::{FileScope, Scope};
use self::shape::Shape;
use super::model::{Action, File, Workflow, has_hole};
use super::rules::STRUCTURE;
use crate::document::Site;
use crate::lint::rules::HOST_DIFFERS;
use crate::lint::{Diagnostics, slips};

/// Checks a file, and returns its model.
pub(super) fn check_file<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> File<'d> {
    let file = File::read(top);
    if !diagnostics.is_for_editor() && refuse_stray_file(diagnostics, top) {
        return file;
    }
    match &file {
        File::Workflow(workflow) => check_workflow(diagnostics, workflow),
        File::Action(action) => check_action(diagnostics, action),
    }
    // A file that has only just been begun may still become an action.
    if let (Shape::Record(keys, _), false) = (schema::ACTION, top.has("on") || top.has("jobs")) {
        diagnostics.offer_keys(top, keys.known.iter().copied());
    }
    file
}

/// Reports a file that is empty or a scenario, and returns whether it is one.
fn refuse_stray_file(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) -> bool {
    let message = if top.node.as_scalar() == Some(&Data::Null) {
        "the file is empty, and a workflow must have `on` and `jobs`"
    } else if top.has("workflow") && !top.has("on") && !top.has("jobs") {
        "this is a scenario, and a workflow must have `on` and `jobs`"
    } else {
        return false;
    };
    diagnostics.report(&STRUCTURE, top, message).help([
        "GitHub takes every YAML file in `.github/workflows` for a workflow, so keep others elsewhere",
    ]);
    true
}

fn check_workflow<'d>(diagnostics: &mut Diagnostics<'d>, workflow: &Workflow<'d>) {
    let mut calls = LocalCalls::new(diagnostics.profile);
    let engine = engine_of(diagnostics);
    let jobs = jobs::declare_jobs(diagnostics, &mut calls, workflow);
    let file = FileScope::of_workflow(engine, workflow, jobs);
    let scope = Scope::of(&file);
    schema::WORKFLOW.check(diagnostics, scope, &workflow.site);
    // A file that lacks both is more likely of another kind, which is one mistake.
    if require(diagnostics, &workflow.site, "jobs", "a workflow") {
        require(diagnostics, &workflow.site, "on", "a workflow");
    }
    triggers::check_triggers(diagnostics, scope, workflow);
    let of_jobs = workflow
        .jobs
        .iter()
        .filter_map(|job| job.concurrency.clone());
    for concurrency in of_jobs.chain(workflow.site.get("concurrency")) {
        warn_of_absent_group(diagnostics, &concurrency);
    }
    let check_job = |job| jobs::check_job(diagnostics, &mut calls, scope, job);
    let guards: Vec<_> = workflow.jobs.iter().map(check_job).collect();
    needs::check_needs(diagnostics, &file, workflow, &guards);
}

fn warn_of_absent_group(diagnostics: &mut Diagnostics<'_>, concurrency: &Site<'_>) {
    let has_computed_key = concurrency.entries().any(|(key, _)| has_hole(key));
    if concurrency.is_map()
        && !has_computed_key
        && slips::entry_like(concurrency, "group").is_none()
    {
        let message = "GitHub refuses a `concurrency` that has no `group`";
        diagnostics
            .report(&HOST_DIFFERS, &concurrency.at_key(), message)
            .help(["add one, such as `group: ${{ github.workflow }}-${{ github.ref }}`"]);
    }
}

fn check_action<'d>(diagnostics: &mut Diagnostics<'d>, action: &Action<'d>) {
    let mut calls = LocalCalls::new(diagnostics.profile);
    let file = FileScope::of_action(engine_of(diagnostics), action);
    let ids = steps::declare_steps(diagnostics, &mut calls, &action.steps);
    let scope = Scope {
        steps: Some(&ids),
        ..Scope::of(&file)
    };
    schema::ACTION.check(diagnostics, scope, &action.site);
    if let Some(runs) = action.site.get("runs").filter(|_| action.is_composite) {
        require(diagnostics, &runs, "steps", "a composite action");
    }
    steps::check_steps(diagnostics, scope, &action.steps);
}

/// No program is run here, so none is optimized.
fn engine_of(diagnostics: &Diagnostics<'_>) -> Engine {
    let engine = diagnostics.profile.engine(Dialect::Github);
    engine.without_optimizing()
}

/// Reports a map that lacks `key`, which `subject` must have. Returns whether all is well.
fn require(diagnostics: &mut Diagnostics<'_>, map: &Site<'_>, key: &str, subject: &str) -> bool {
    let lacks = map.is_map() && !map.has(key);
    if lacks {
        let message = format!("{subject} must have `{key}`");
        match slips::entry_like(map, key) {
            Some(_) => slips::report_lacking(diagnostics, &STRUCTURE, map, key, &message),
            None => diagnostics.report_absent(&STRUCTURE, map, key, message),
        };
    }
    !lacks
}
