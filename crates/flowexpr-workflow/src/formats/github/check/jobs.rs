//! Checks a job: its id, which keys it has, and its matrix.

use std::collections::HashSet;
use std::rc::Rc;

use flowexpr::internals::suggest::quote;

use super::calls::LocalCalls;
use super::conditions::Guard;
use super::names::{Names, check_id};
use super::scope::{DeclaredOutputs, JobScope, MatrixKeys, Outputs, Scope, variables_of};
use super::{misplaced, require, schema, steps};
use crate::document::{Site, entries};
use crate::formats::github::matrix;
use crate::formats::github::model::{Job, Literal, Workflow, has_expression, has_hole};
use crate::formats::github::rules::{INVALID_MATRIX, STRUCTURE};
use crate::lint::rules::HOST_DIFFERS;
use crate::lint::{Diagnostics, slips};

/// The keys that only a job with steps may have, besides `steps`.
#[rustfmt::skip]
const RUNNER_KEYS: [&str; 9] = [
    "runs-on", "env", "outputs", "defaults", "timeout-minutes", "continue-on-error", "environment", "container", "services",
];

/// Checks the ids of the jobs and their calls, and returns each job with its outputs.
pub(super) fn declare_jobs(
    diagnostics: &mut Diagnostics<'_>,
    calls: &mut LocalCalls<'_>,
    workflow: &Workflow<'_>,
) -> Names<Outputs> {
    let mut jobs = Names::new();
    for job in &workflow.jobs {
        let key = job.site.at_key();
        if !has_expression(job.id) {
            check_id(diagnostics, job.id, &key);
        }
        let outputs = match &job.call {
            Some(call) => calls.check(diagnostics, &job.site, call),
            None => Some(Rc::new(DeclaredOutputs {
                names: Names::of_keys(job.outputs.iter().cloned()),
                are_here: true,
            })),
        };
        jobs.declare(job.id, &key, outputs);
    }
    jobs
}

/// Checks a job with its steps, and returns what its `if` does to it.
pub(super) fn check_job<'d>(
    diagnostics: &mut Diagnostics<'d>,
    calls: &mut LocalCalls<'_>,
    scope: Scope<'_>,
    job: &Job<'d>,
) -> Guard {
    let guard = Guard::of_job(scope, job);
    let mut needs = Names::new();
    for need in &job.needs {
        needs.declare(&need.text, &need.site, ());
    }
    let own = JobScope {
        needs,
        matrix: check_matrix(diagnostics, job),
        env: variables_of(&job.site),
        is_on_windows: job.runs_on.as_ref().is_some_and(names_windows),
        tests_status: guard.tests_status,
    };
    let ids = steps::declare_steps(diagnostics, calls, &job.steps);
    let scope = Scope {
        job: Some(&own),
        steps: Some(&ids),
        ..scope
    };
    schema::JOB.check(diagnostics, scope, &job.site);
    misplaced::IN_JOB.check(diagnostics, &job.site);
    if let Some(strategy) = &job.strategy {
        misplaced::IN_STRATEGY.check(diagnostics, strategy);
    }
    if job.site.has("uses") {
        check_keys_of_call(diagnostics, &job.site);
    } else {
        check_keys_of_runner_job(diagnostics, &job.site);
    }
    steps::check_steps(diagnostics, scope, &job.steps);
    guard
}

fn check_keys_of_call(diagnostics: &mut Diagnostics<'_>, job: &Site<'_>) {
    if let Some(steps) = job.get("steps") {
        let message = "a job cannot have both `uses` and `steps`";
        diagnostics
            .report(&STRUCTURE, &steps.at_key(), message)
            .help(["a job's `uses` calls a workflow; an action is used by a step"]);
        return;
    }
    let secrets = Literal::at(job, "secrets").filter(|it| !has_hole(&it.text));
    if let Some(secrets) = secrets.filter(|it| it.text != "inherit") {
        let message = "`secrets` must be a map or `inherit`";
        diagnostics.report(&STRUCTURE, &secrets.site, message);
    }
    for key in RUNNER_KEYS {
        if let Some(value) = job.get(key) {
            let message = format!("GitHub refuses `{key}` in a job that calls a workflow");
            diagnostics
                .report(&HOST_DIFFERS, &value.at_key(), message)
                .help(["move it to a job of that workflow"]);
        }
    }
}

fn check_keys_of_runner_job(diagnostics: &mut Diagnostics<'_>, job: &Site<'_>) {
    require(diagnostics, job, "steps", "a job without `uses`");
    if job.has("steps") && slips::entry_like(job, "runs-on").is_none() {
        let message = "GitHub refuses a job that has steps but no `runs-on`";
        diagnostics
            .report(&HOST_DIFFERS, &job.at_key(), message)
            .help(["add `runs-on: ubuntu-latest`, or another runner's label"]);
    }
    for key in ["with", "secrets"] {
        if let Some(value) = job.get(key) {
            let message = format!("GitHub refuses `{key}` in a job that calls no workflow");
            diagnostics.report(&HOST_DIFFERS, &value.at_key(), message);
        }
    }
}

fn names_windows(runs_on: &Site<'_>) -> bool {
    let mut found = false;
    runs_on.for_each_leaf(&mut |label| found |= label.text().to_lowercase().contains("windows"));
    found
}

/// Expands a matrix without expressions and reports its fault. Of any other, it gives the keys that are written out.
fn check_matrix(diagnostics: &mut Diagnostics<'_>, job: &Job<'_>) -> MatrixKeys {
    let Some(site) = job.matrix() else {
        return MatrixKeys {
            keys: Names::new(),
            are_all: job.strategy.as_ref().is_none_or(|strategy| {
                strategy.is_map() && !strategy.entries().any(|(key, _)| has_hole(key))
            }),
        };
    };
    let axes = site.entries();
    let axes = axes.filter(|(key, _)| !["include", "exclude"].contains(key));
    let included = site.items_at("include").flat_map(|entry| entry.entries());
    let mut keys = Names::of_keys(axes.chain(included).filter(|(key, _)| !has_hole(key)));
    let is_literal = site.is_map() && !holds_hole(&site);
    let data = is_literal.then(|| site.node.to_data().ok()).flatten();
    let are_all = match data.as_ref().map(matrix::legs) {
        Some(Ok(expanded)) => {
            // An axis is in no leg if `exclude` has removed all the combinations.
            if site.has("exclude") {
                let members = expanded.legs.iter().flat_map(entries);
                let present: HashSet<_> = members.map(|(key, _)| key).collect();
                keys.keep_only(present);
            }
            true
        }
        Some(Err(fault)) => {
            let place = site.below(&fault.path).at_key();
            diagnostics.report(&INVALID_MATRIX, &place, fault.message);
            false
        }
        None => {
            site.entries()
                .for_each(|entry| check_axis(diagnostics, entry));
            false
        }
    };
    MatrixKeys { keys, are_all }
}

/// Even in a matrix that only a run can expand, what is written out must be a list.
fn check_axis(diagnostics: &mut Diagnostics<'_>, (key, values): (&str, Site<'_>)) {
    let is_written_out = values.is_map() || values.node.as_scalar().is_some();
    if is_written_out && !has_hole(key) && !has_expression(values.text()) {
        diagnostics.report(
            &STRUCTURE,
            &values,
            format!("{} must be a list", quote(key)),
        );
    }
}

/// Whether a string or a key at or below `site` has a hole.
fn holds_hole(site: &Site<'_>) -> bool {
    has_hole(site.text())
        || site.items().any(|item| holds_hole(&item))
        || (site.entries()).any(|(key, value)| has_hole(key) || holds_hole(&value))
}
