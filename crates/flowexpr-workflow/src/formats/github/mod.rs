//! GitHub Actions: workflows, and the composite actions that they use.
//!
//! `model` reads a file, and `local` finds the others that it names. `check` reports its faults, and `run`
//! runs it. Both use `pattern` for filters and `matrix` for legs; `triggers` tests an event against the filters.

mod check;
mod local;
mod matrix;
mod model;
mod pattern;
mod rules;
mod run;
mod triggers;
mod values;

use std::sync::Arc;

use flowexpr::Dialect;

use self::check::check_file;
use self::model::Action;
use crate::document::{Format, Node, Options, Site};
use crate::formats::WorkflowFormat;
use crate::lint::rules::{SYNTAX, UNRECOGNISED};
use crate::lint::{Conventions, Diagnostics, JsonEncoder, Rule, slips, spell_unquoted};
use crate::runtime::{Plan, Planner};

pub(super) struct GithubFormat;

impl WorkflowFormat for GithubFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Github,
            unreadable: SYNTAX.code,
            spell: spell_unquoted,
            reports_line_of_key: false,
            json_encoder: Some(JsonEncoder {
                function: "toJSON",
                example: "${{ toJSON(value) }}",
            }),
        }
    }

    fn repeated_key_code(&self) -> Option<&'static str> {
        Some(rules::STRUCTURE.code)
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    fn options(&self, _: &str) -> Options {
        Options::new(Format::Yaml)
    }

    fn recognises(&self, root: &Node) -> bool {
        let top = Site::top(root);
        // Other systems have `jobs` too, but neither `on` nor `runs-on`.
        let is_workflow = slips::entry_like(&top, "jobs").is_some_and(|(_, jobs)| {
            root.get("on").is_some() || jobs.entries().any(|(_, job)| job.get("runs-on").is_some())
        });
        is_workflow || Action::is_composite(&top)
    }

    fn resembles(&self, text: &str) -> bool {
        let lines = || text.split(['\n', '\r']);
        let starts_line = |start: &str| lines().any(|line| line.starts_with(start));
        let has_trigger = || starts_line("on:") || starts_line("\"on\":");
        let is_composite = |line: &str| line.contains(" using:") && line.contains("composite");
        starts_line("jobs:") && (has_trigger() || text.contains(" runs-on:"))
            || starts_line("runs:") && lines().any(is_composite)
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        check_file(diagnostics, top);
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        let model::File::Workflow(workflow) = check_file(diagnostics, top) else {
            let message = "an action has no run of its own; run a workflow that uses it";
            diagnostics.report(&UNRECOGNISED, top, message);
            return None;
        };
        (diagnostics.admits_run()).then(|| run::plan(planner, &workflow))
    }
}
