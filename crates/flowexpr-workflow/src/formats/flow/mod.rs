//! The `flow` document: inputs, steps and outputs, for engines that have no format of their own.
//!
//! [`model`] reads either version of it, [`check`] judges its expressions, and [`run`] steps through it.

mod check;
mod declarations;
mod keys;
mod model;
mod names;
mod order;
mod returns;
mod rules;
mod run;
mod scope;
mod shape;
mod shell;
mod skipped;
mod task_ids;

use std::sync::Arc;

use flowexpr::{Data, Dialect};
pub(super) use names::Names;
pub(super) use scope::Scope;

use self::model::Model;
use super::{StepOfTask, WorkflowFormat};
use crate::document::{Format, Node, Options, Site};
use crate::lint::{Conventions, Diagnostics, JsonEncoder, Rule, slips};
use crate::runtime::{Outline, Plan, Planner};

/// Its expressions are in `flow`, or in `flow-core` for a caller who names that dialect.
pub(super) struct FlowFormat(pub Dialect);

impl WorkflowFormat for FlowFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: self.0,
            unreadable: "syntax",
            spell: ToString::to_string,
            reports_line_of_key: false,
            json_encoder: Some(JsonEncoder {
                function: "to_json",
                example: "{{ value | to_json }}",
            }),
        }
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    /// A text that starts with a brace may still be YAML, so only well-formed JSON is read as JSON.
    fn options(&self, text: &str) -> Options {
        let is_json = text.trim_start().starts_with('{') && Data::from_json(text).is_ok();
        Options::new(if is_json { Format::Json } else { Format::Yaml })
    }

    /// Beside a list of steps, a slip for `flow` will do, so that the file is not passed over.
    fn recognises(&self, top: &Node) -> bool {
        let is_version = |version: &Node| matches!(version.as_scalar(), Some(Data::Int(_)));
        match (top.get("flow"), top.get("steps")) {
            (Some(version), steps) => is_version(version) || steps.is_some(),
            (None, Some(_)) => slips::entry_like(&Site::top(top), "flow")
                .is_some_and(|(_, it)| is_version(it.node)),
            (None, None) => false,
        }
    }

    fn resembles(&self, text: &str) -> bool {
        let lines = || text.split(['\n', '\r']);
        let starts_line = |start: &str| lines().any(|line| line.starts_with(start));
        // Other files may have such a line further in, so there it counts only beside another key of the format.
        let has_section = ["steps", "inputs"].iter().any(|key| text.contains(key));
        lines().any(|line| states_flow_version(if has_section { line.trim_start() } else { line }))
            || starts_line("flow:") && starts_line("steps:")
            || text.contains("\"flow\"") && text.contains("\"steps\"")
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        self.read_and_check(diagnostics, top);
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        let model = self.read_and_check(diagnostics, top)?;
        diagnostics.admits_run().then(|| run::plan(planner, model))
    }

    fn step_of_task<'d>(&self, top: &Site<'d>, _: &'d Outline) -> StepOfTask<'d> {
        let ids = task_ids::TaskIds::of(top.node);
        Box::new(move |task| ids.step_of(task))
    }
}

impl FlowFormat {
    fn read_and_check<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        top: &Site<'d>,
    ) -> Option<Model<'d>> {
        Model::read(diagnostics, top).inspect(|model| check::check(diagnostics, model, self.0))
    }
}

/// Whether `line` starts with `flow: 1`, however that is spaced, quoted or punctuated.
fn states_flow_version(line: &str) -> bool {
    let opened = line.strip_prefix('{').map_or(line, str::trim_start);
    let Some(rest) = opened.trim_start_matches('"').strip_prefix("flow") else {
        return false;
    };
    let version = rest.trim_start_matches(['"', ' ', ':', '=', ';']);
    version.len() < rest.len()
        && version
            .strip_prefix(['1', '2'])
            .is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}
