//! LWIR documents: Little Workflow's JSON lists of steps, with decisions, loops and parallel bodies.
//!
//! Each list of steps is checked on its own: first what each step says, then the graph that the steps form, and last
//! the references, whose questions to the graph are answered together.

mod check;
mod control_flow;
mod divergences;
mod expressions;
mod graph;
mod model;
mod rules;
mod run;
mod scope;

use std::sync::Arc;

use flowexpr::{Dialect, KeyPath, Segment};

use self::check::{check_document_keys, check_parallel};
use self::control_flow::ControlFlow;
use self::expressions::{StepChecker, check_step_reads};
use self::model::{Kind, StepList};
use self::scope::{Scope, Surroundings, show_step_refs};
use crate::document::read::{Format, Options};
use crate::document::site::Site;
use crate::document::tree::Node;
use crate::formats::WorkflowFormat;
use crate::lint::{Conventions, Diagnostics, Finding, JsonEncoder, Rule, slips, spell_unquoted};
use crate::runtime::plan::{Plan, Planner};

pub(super) struct LwirFormat;

impl WorkflowFormat for LwirFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Lwir,
            unreadable: rules::SCHEMA_INVALID.code,
            spell,
            reports_line_of_key: false,
            json_encoder: Some(JsonEncoder { function: "json", example: "{{ json(value) }}" }),
        }
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    fn options(&self, _: &str) -> Options {
        Options::new(Format::Json)
    }

    fn recognises(&self, top: &Node) -> bool {
        let version = slips::entry_like(&Site::top(top), "apiVersion").and_then(|(_, version)| version.as_str());
        version.is_some_and(|version| version.starts_with("littleworkflow.dev/"))
    }

    fn resembles(&self, text: &str) -> bool {
        text.contains("apiVersion") && text.contains("littleworkflow.dev/")
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        check_document_keys(diagnostics, top);
        if top.node.as_map().is_none() {
            diagnostics.report(&rules::SCHEMA_INVALID, top, "an LWIR document must be a JSON object");
        } else if let Some(steps) = top.get("steps").filter(|steps| steps.node.as_list().is_some()) {
            let list = StepList::read(diagnostics, steps);
            check_list(
                diagnostics,
                &Scope { list: &list, around: Surroundings::of_document(top, diagnostics.schema_reader.clone()) },
            );
        } else {
            report_under(diagnostics, &rules::SCHEMA_INVALID, top, &["steps"], "`steps` must be an array of steps");
        }
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        self.check(diagnostics, top);
        diagnostics.admits_run().then(|| run::plan(planner, top))
    }
}

fn spell(path: &KeyPath) -> String {
    if path.0.is_empty() { "$".to_owned() } else { format!("$.{}", spell_unquoted(path)) }
}

fn check_list<'d>(diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_, 'd>) {
    let flow = ControlFlow::of(scope.list);
    flow.check(diagnostics, scope);
    let mut reads = Vec::new();
    for step in &scope.list.steps {
        show_step_refs(diagnostics, scope, step);
        let mut checker = StepChecker { diagnostics, scope, flow: &flow, step, reads: &mut reads };
        checker.check();
        if step.kind == Some(Kind::Parallel) {
            check_parallel(&mut checker);
        }
    }
    check_step_reads(diagnostics, scope, &flow, &reads);
    divergences::check_steps(diagnostics, scope, &flow);
}

/// A fault of the value that `keys` lead to from `site`. It points at as much of the way as is there.
fn report_under<'r, 'd>(
    diagnostics: &'r mut Diagnostics<'d>,
    rule: &Rule,
    site: &Site<'d>,
    keys: &[&'static str],
    message: impl Into<String>,
) -> &'r mut Finding {
    let mut path = site.path();
    path.0.extend(keys.iter().map(|&key| Segment::Key(key.to_owned())));
    let way = keys.iter().scan(site.clone(), |at, key| at.get(key).inspect(|next| *at = next.clone()));
    diagnostics.report(rule, &way.last().unwrap_or_else(|| site.clone()), message).filed_under(path)
}

impl Finding {
    /// LWIR files many faults under a whole list or step. The position stays that of the offending value.
    fn filed_under(&mut self, path: KeyPath) -> &mut Self {
        self.path = spell(&path);
        self.diagnostic.path = path;
        self
    }
}
