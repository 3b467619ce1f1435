//! pyconveyor pipelines: a YAML list of steps, which may branch, run side by side, or ask an ensemble of models.
//!
//! `model` reads a pipeline. `check` reports its faults, and `run` executes it.

mod check;
mod expressions;
mod fields;
mod keys;
mod model;
mod rules;
mod run;
mod schema;
mod scope;
mod structure;

use std::collections::HashSet;
use std::sync::Arc;

use flowexpr::Dialect;

use self::check::check_pipeline;
use self::model::StepKind;
use crate::document::{Format, Node, Options, Site, YamlVersion};
use crate::formats::{StepOfTask, WorkflowFormat};
use crate::lint::{Conventions, Diagnostics, Rule, slips, spell_unquoted};
use crate::runtime::{Outline, Plan, Planner};

pub(super) struct PyconveyorFormat;

impl WorkflowFormat for PyconveyorFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Pyconveyor,
            unreadable: rules::YAML_SYNTAX.code,
            spell: spell_unquoted,
            reports_line_of_key: true,
            json_encoder: None,
        }
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    fn options(&self, _: &str) -> Options {
        Options {
            yaml_version: YamlVersion::V1_1,
            last_key_wins: true,
            follows_pyyaml: true,
            ..Options::new(Format::Yaml)
        }
    }

    fn recognises(&self, root: &Node) -> bool {
        let steps_entry = slips::entry_like(&Site::top(root), "steps").map(|(_, steps)| steps.node);
        let steps = steps_entry.and_then(Node::as_list).unwrap_or_default();
        let is_typical = |step: &Node| {
            ["fn", "model", "prompt", "prompt_string"]
                .iter()
                .any(|key| step.get(key).is_some())
                || step
                    .get("type")
                    .and_then(Node::as_str)
                    .and_then(StepKind::named)
                    .is_some()
        };
        let has_own_section = ["models", "parsers"]
            .iter()
            .any(|key| root.get(key).and_then(Node::as_map).is_some());
        steps_entry.is_some()
            && steps.iter().all(|step| step.get("id").is_none())
            && (has_own_section || steps.iter().any(is_typical))
    }

    fn resembles(&self, text: &str) -> bool {
        // Every file is asked this, so it searches for the word and does not split the text.
        let starts_line = |start: &str| {
            let is_after = |line_break| text.contains(&format!("{line_break}{start}"));
            text.starts_with(start) || is_after('\n') || is_after('\r')
        };
        let marks = [
            " fn: ",
            " prompt_string: ",
            " type: llm",
            " type: http",
            " type: ensemble",
            " type: transform",
        ];
        let has_mark = || {
            marks.iter().any(|mark| text.contains(mark))
                || text.contains(" model: ") && text.contains(" prompt: ")
        };
        starts_line("steps") && (starts_line("models:") || has_mark())
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        check_pipeline(diagnostics, top);
    }

    /// The second step of a name has the id `name#2`.
    fn step_of_task<'d>(&self, _: &Site<'d>, outline: &'d Outline) -> StepOfTask<'d> {
        let steps: HashSet<_> = outline.steps.iter().map(|step| step.id.as_str()).collect();
        Box::new(move |task| match task.rsplit_once('#') {
            Some((step, number))
                if steps.contains(step) && number.parse().is_ok_and(|n: usize| n > 1) =>
            {
                Ok(step.into())
            }
            _ => Err(None),
        })
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        let pipeline = check_pipeline(diagnostics, top)?;
        diagnostics
            .admits_run()
            .then(|| run::plan(planner, &pipeline))
    }
}
