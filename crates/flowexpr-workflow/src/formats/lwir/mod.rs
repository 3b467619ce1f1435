//! LWIR documents: Little Workflow's JSON lists of steps, with decisions, loops and parallel bodies.
//!
//! `model` reads a document. `check` reports its faults, and `run` executes it.

mod check;
mod control_flow;
mod divergences;
mod expressions;
mod graph;
mod model;
mod rules;
mod run;
mod schema;
mod scope;
mod settings;

use std::collections::HashSet;
use std::sync::Arc;

use flowexpr::{Dialect, KeyPath};

use self::check::check_document;
use crate::document::{Node, Site};
use crate::formats::{StepOfTask, WorkflowFormat};
use crate::lint::{Conventions, Diagnostics, JsonEncoder, Rule, slips, spell_unquoted};
use crate::runtime::{Outline, Plan, Planner};

pub(super) struct LwirFormat;

impl WorkflowFormat for LwirFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Lwir,
            unreadable: rules::SCHEMA_INVALID.code,
            spell,
            reports_line_of_key: false,
            json_encoder: Some(JsonEncoder {
                function: "json",
                example: "{{ json(value) }}",
            }),
        }
    }

    fn lone_surrogate_code(&self) -> &'static str {
        rules::NON_HASHABLE.code
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    fn recognises(&self, top: &Node) -> bool {
        slips::entry_like(&Site::top(top), "apiVersion")
            .is_some_and(|(_, version)| version.text().starts_with("littleworkflow.dev/"))
    }

    fn resembles(&self, text: &str) -> bool {
        text.contains("apiVersion") && text.contains("littleworkflow.dev/")
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        check_document(diagnostics, top);
    }

    /// An id such as `each[a].check.visit[0]` names the parallel steps around its own, each with the key of an item.
    fn step_of_task<'d>(&self, _: &Site<'d>, outline: &'d Outline) -> StepOfTask<'d> {
        let steps: HashSet<_> = outline.steps.iter().map(|step| step.id.as_str()).collect();
        Box::new(move |task| {
            let step_of = |visit: &str| {
                let numbered = visit
                    .strip_suffix(']')
                    .and_then(|visit| visit.rsplit_once(".visit["));
                let step = numbered
                    .filter(|(_, number)| number.parse::<usize>().is_ok())
                    .map_or(visit, |(step, _)| step);
                steps.get(step).map(|&step| step.to_owned())
            };
            // Each piece but the last ends in the key of an item, and the number of a visit may stand before that.
            let is_branch = |branch: &str| {
                branch
                    .rsplit_once('[')
                    .is_some_and(|(visit, _)| step_of(visit).is_some())
            };
            let mut pieces = task.rsplit("].");
            let step = pieces.next().and_then(step_of);
            step.filter(|_| pieces.all(is_branch)).ok_or(None)
        })
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        let steps = check_document(diagnostics, top)?;
        diagnostics
            .admits_run()
            .then(|| run::plan(planner, top, &steps))
    }
}

fn spell(path: &KeyPath) -> String {
    if path.0.is_empty() {
        "$".to_owned()
    } else {
        format!("$.{}", spell_unquoted(path))
    }
}
