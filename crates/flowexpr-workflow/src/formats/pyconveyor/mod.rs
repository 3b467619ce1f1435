//! pyconveyor pipelines.
//!
//! The [`Pipeline`] of all steps is drawn first, since any expression may name any step. Then each step's fields and
//! expressions are checked in the order of the file.

mod check;
mod expressions;
mod fields;
mod model;
mod rules;
mod run;
mod scope;

use std::collections::HashSet;
use std::sync::Arc;

use flowexpr::{Dialect, Engine, pyconveyor};

use self::check::{check_keys, is_pipeline};
use self::fields::quote;
use self::model::{Kind, Pipeline};
use crate::document::read::{Format, Options, YamlVersion};
use crate::document::site::Site;
use crate::document::tree::Node;
use crate::formats::WorkflowFormat;
use crate::lint::{Conventions, Diagnostics, Rule, slips, spell_unquoted};
use crate::runtime::plan::{Plan, Planner};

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
        Options { yaml_version: YamlVersion::V1_1, last_key_wins: true, ..Options::new(Format::Yaml) }
    }

    fn recognises(&self, root: &Node) -> bool {
        let steps_entry = slips::entry_like(&Site::top(root), "steps").map(|(_, steps)| steps.node);
        let steps = steps_entry.and_then(Node::as_list).unwrap_or_default();
        let is_typical = |step: &Node| {
            ["fn", "model", "prompt", "prompt_string"].iter().any(|key| step.get(key).is_some())
                || step.get("type").and_then(Node::as_str).and_then(Kind::named).is_some()
        };
        let has_own_section = ["models", "parsers"].iter().any(|key| root.get(key).and_then(Node::as_map).is_some());
        steps_entry.is_some()
            && steps.iter().all(|step| step.get("id").is_none())
            && (has_own_section || steps.iter().any(is_typical))
    }

    fn resembles(&self, text: &str) -> bool {
        let starts_line = |start: &str| text.split(['\n', '\r']).any(|line| line.starts_with(start));
        let marks = [" fn: ", " prompt_string: ", " type: llm", " type: http", " type: ensemble", " type: transform"];
        let has_mark =
            || marks.iter().any(|mark| text.contains(mark)) || text.contains(" model: ") && text.contains(" prompt: ");
        starts_line("steps") && (starts_line("models:") || has_mark())
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        if !is_pipeline(diagnostics, top) {
            return;
        }
        let pipeline = Pipeline::draw(diagnostics, top);
        check_keys(diagnostics, top, &pipeline);
        let engine = diagnostics.profile.engine(Dialect::Pyconveyor);
        let mut checker =
            PipelineChecker { diagnostics, top, pipeline: &pipeline, engine, tested: HashSet::new(), searches: 0 };
        checker.sections();
        (0..pipeline.steps.len()).for_each(|at| checker.step(at));
        checker.outputs();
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

/// A search compares a name with up to a thousand others, so one file gets only so many.
const MOST_SEARCHES: usize = 100;

struct PipelineChecker<'c, 'd> {
    diagnostics: &'c mut Diagnostics<'d>,
    top: &'c Site<'d>,
    pipeline: &'c Pipeline<'d>,
    engine: Engine,
    /// Each step whose conditions look at another, and that other. `None` is for the whole rest of the run.
    tested: HashSet<(Option<usize>, usize)>,
    searches: usize,
}

impl PipelineChecker<'_, '_> {
    fn did_you_mean<'n>(&mut self, name: &str, candidates: impl IntoIterator<Item = &'n str>) -> Option<String> {
        self.searches += 1;
        let near = (self.searches <= MOST_SEARCHES).then(|| pyconveyor::suggest(name, candidates))??;
        Some(format!("Did you mean: {}?", quote(near)))
    }
}
