//! The `flow` document: inputs, steps that run in order, and outputs.
//!
//! One type describes `steps` for the whole file, and each reference is judged by the position of the step that it
//! names. So nothing is rebuilt from one step to the next, and time is linear in their number.

mod declarations;
mod names;
mod rules;
mod run;
mod scope;
mod shape;
mod shell;
mod skipped;
mod steps;

use std::sync::Arc;

use flowexpr::{Data, Dialect};
pub(super) use names::Names;
pub(super) use scope::Scope;

use self::declarations::Inputs;
use self::rules::STRUCTURE;
use self::steps::Steps;
use super::WorkflowFormat;
use crate::document::read::{Format, Options};
use crate::document::site::Site;
use crate::document::tree::Node;
use crate::lint::slips::{self, Keys};
use crate::lint::{Conventions, Diagnostics, JsonEncoder, Rule, lints};
use crate::runtime::plan::{Plan, Planner};

pub(super) struct FlowFormat;

impl WorkflowFormat for FlowFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Flow,
            unreadable: "syntax",
            spell: ToString::to_string,
            reports_line_of_key: false,
            json_encoder: Some(JsonEncoder { function: "to_json", example: "{{ value | to_json }}" }),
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
            (None, Some(_)) => slips::entry_like(&Site::top(top), "flow").is_some_and(|(_, it)| is_version(it.node)),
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
        if top.node.as_map().is_none() {
            return shape::refuse(diagnostics, top, "a `flow` document must be a map with `flow: 1` and `steps`");
        }
        match top.get("flow") {
            Some(version) if matches!(version.node.as_scalar(), Some(Data::Int(1))) => {}
            Some(version) => shape::refuse(diagnostics, &version, "`flow` must be the number 1"),
            None => {
                let finding = diagnostics.report(&STRUCTURE, top, "the document has no `flow`");
                finding.help(slips::hint_for_absent(top, "flow")).help(["start it with `flow: 1`"]);
            }
        }
        TOP.check(diagnostics, top);
        if top.get("flow").is_some() && top.get("inputs").is_none() && top.get("outputs").is_none() {
            lints::empty_workflow(diagnostics, top, "steps");
        }
        top.get("inputs")
            .iter()
            .flat_map(Site::entries)
            .for_each(|(_, schema)| slips::check_schema(diagnostics, &schema));
        let (inputs, steps) = (Inputs::read(diagnostics, top), Steps::read(diagnostics, top));
        let profile = diagnostics.profile;
        let of_steps = profile.roots.iter().map(|(root, _)| root.as_str()).chain(["steps"]);
        let hidden: Vec<_> = of_steps.map(|root| (root, ONLY_INPUTS)).chain([NO_ITEM]).collect();
        let before_steps = Scope::new(Dialect::Flow, profile)
            .with_roots([("inputs", inputs.ty())])
            .with_names("inputs", &inputs.names)
            .without(&hidden);
        let with_steps = before_steps
            .clone()
            .with_roots(profile.roots.iter().cloned().chain([("steps".to_owned(), steps.ty())]))
            .with_names("steps", &steps.ids)
            .without(&[NO_ITEM]);

        for (key, value) in top.entries() {
            match key {
                "flow" | "inputs" => {}
                "defaults" => inputs.check_defaults(diagnostics, &value),
                "steps" => steps.check(diagnostics, &with_steps),
                "outputs" => steps.check_outputs(diagnostics, &with_steps, &value),
                _ => value.for_each_leaf(&mut |leaf| _ = before_steps.leaf(diagnostics, leaf)),
            }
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

const NO_ITEM: (&str, &str) = ("item", "`item` exists in a step with `for_each`, outside `when` and `for_each`");
const ONLY_INPUTS: &str = "a top-level key other than `steps` and `outputs` sees only `inputs`";

const TOP: Keys =
    Keys { synonyms: &[("steps", &["jobs", "tasks"])], ..Keys::of(&["inputs", "defaults", "steps", "outputs"]) };

/// Whether `line` starts with `flow: 1`, however that is spaced, quoted or punctuated.
fn states_flow_version(line: &str) -> bool {
    let opened = line.strip_prefix('{').map_or(line, str::trim_start);
    let Some(rest) = opened.trim_start_matches('"').strip_prefix("flow") else { return false };
    let version = rest.trim_start_matches(['"', ' ', ':', '=', ';']);
    version.len() < rest.len()
        && version.strip_prefix(['1', '2']).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}
