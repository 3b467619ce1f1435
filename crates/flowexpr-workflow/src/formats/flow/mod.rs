//! The `flow` document: inputs, steps that run in order, and outputs.
//!
//! One type describes `steps` for the whole file, and each reference is judged by the position of the step that it
//! names. So nothing is rebuilt from one step to the next, and time is linear in their number.

mod declarations;
mod names;
mod rules;
pub(crate) mod run;
mod scope;
mod shape;
mod shell;
mod skipped;
mod steps;

use flowexpr::{Data, Dialect};
pub(super) use names::Names;
pub(super) use scope::Scope;

use self::declarations::Inputs;
use self::rules::STRUCTURE;
use self::steps::Steps;
use super::WorkflowFormat;
use crate::lint::slips::{self, Keys};
use crate::lint::{Diagnostics, Site, lints};
use crate::{Format, Node, Options};

pub(super) const FORMAT: WorkflowFormat = WorkflowFormat {
    dialect: Dialect::Flow,
    options,
    recognises,
    check,
    unreadable: "syntax",
    spell: ToString::to_string,
    reports_line_of_key: false,
    rules: rules::ALL,
};

const NO_ITEM: (&str, &str) = ("item", "`item` exists in a step with `for_each`, outside `when` and `for_each`");
const ONLY_INPUTS: &str = "a top-level key other than `steps` and `outputs` sees only `inputs`";

const TOP: Keys =
    Keys { synonyms: &[("steps", &["jobs", "tasks"])], ..Keys::of(&["inputs", "defaults", "steps", "outputs"]) };

/// Beside a list of steps, a slip for `flow` will do, so that the file is not passed over.
fn recognises(top: &Node) -> bool {
    let is_version = |version: &Node| matches!(version.as_scalar(), Some(Data::Int(_)));
    match (top.get("flow"), top.get("steps")) {
        (Some(version), steps) => is_version(version) || steps.is_some(),
        (None, Some(_)) => slips::entry_like(&Site::top(top), "flow").is_some_and(|(_, it)| is_version(it.node)),
        (None, None) => false,
    }
}

/// A text that starts with a brace may still be YAML, so only well-formed JSON is read as JSON.
fn options(text: &str) -> Options {
    let is_json = text.trim_start().starts_with('{') && Data::from_json(text).is_ok();
    Options::new(if is_json { Format::Json } else { Format::Yaml })
}

fn check<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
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
    top.get("inputs").iter().flat_map(Site::entries).for_each(|(_, schema)| slips::check_schema(diagnostics, &schema));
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
