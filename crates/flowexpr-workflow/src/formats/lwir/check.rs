//! The keys of a document and of its steps, among which slips are sought.

use flowexpr::suggest::quote;
use flowexpr::{Program, Type};

use super::expressions::StepChecker;
use super::model::{Kind, StepList, kind_of, name_hints};
use super::scope::Scope;
use super::{check_list, report_under, rules};
use crate::document::site::Site;
use crate::lint::rules::MISSPELLED_KEY;
use crate::lint::slips::{Keys, check_schema};
use crate::lint::{Diagnostics, Rule};

const TOP: Keys = Keys::of(&["apiVersion", "kind", "metadata", "input", "output", "permissions", "steps"]);
const PERMISSIONS: Keys = Keys::of(&["models", "tools", "secrets", "network"]);
const STEP: Keys = Keys {
    known: &["id", "uses", "with", "output", "needs", "maxVisits", "input", "cache", "sensitive", "onFailure", "steps"],
    usual: &[],
    synonyms: &[("needs", &["depends_on", "depends", "after", "requires"]), ("onFailure", &["on_error", "on_fail"])],
};
const OUTPUT: Keys = Keys { usual: &["name", "description"], ..Keys::of(&["mode", "schema", "values"]) };
const CASE: Keys = Keys {
    synonyms: &[("when", &["if", "condition"]), ("to", &["goto", "then", "next"])],
    ..Keys::of(&["when", "to"])
};
const FAN_IN: Keys = Keys::of(&["order", "output", "outputStep"]);
const ON_FAILURE: Keys = Keys::of(&["fixer", "repair"]);
const REMEDY: Keys = Keys::of(&["model", "mode", "maxAttempts", "system"]);

pub(super) fn check_document_keys(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    TOP.check(diagnostics, top);
    PERMISSIONS.check_under(diagnostics, top, "permissions");
    for port in ["input", "output"].iter().filter_map(|key| top.get(key)) {
        Keys::of(&["schema"]).check(diagnostics, &port);
        port.get("schema").iter().for_each(|schema| check_schema(diagnostics, schema));
    }
}

pub(super) fn check_step_keys(diagnostics: &mut Diagnostics<'_>, step: &Site<'_>) {
    STEP.check(diagnostics, step);
    for gate in ["if", "when", "condition"].iter().filter_map(|key| step.get(key)) {
        let message = "a step has no condition in this format, so this key does not keep it from running";
        let finding = diagnostics.report(&MISSPELLED_KEY, &gate.at_key(), message);
        finding.help(["put a `decision` step before it, with the condition as the `when` of a case"]);
    }
    if let Some(output) = step.get("output") {
        OUTPUT.check(diagnostics, &output);
        output.get("schema").iter().for_each(|schema| check_schema(diagnostics, schema));
    }
    if let Some(on_failure) = step.get("onFailure") {
        ON_FAILURE.check(diagnostics, &on_failure);
        ON_FAILURE.known.iter().for_each(|remedy| REMEDY.check_under(diagnostics, &on_failure, remedy));
    }
    let (Some(kind), Some(with)) = (kind_of(step), step.get("with")) else { return };
    let keys = match kind {
        Kind::Generate => Keys::of(&["model", "prompt", "system"]),
        Kind::Tool => Keys { synonyms: &[("args", &["arguments", "params"])], ..Keys::of(&["tool", "args"]) },
        Kind::Code => Keys::of(&["entrypoint", "files", "sandbox"]),
        Kind::Decision => Keys::of(&["cases", "default"]),
        Kind::Parallel => {
            Keys::of(&["items", "itemKey", "maxBranches", "maxConcurrency", "cardinality", "failureMode", "fanIn"])
        }
    };
    keys.check(diagnostics, &with);
    match kind {
        Kind::Decision => CASE.check_under(diagnostics, &with, "cases"),
        Kind::Parallel => FAN_IN.check_under(diagnostics, &with, "fanIn"),
        _ => {}
    }
}

pub(super) fn check_parallel(checker: &mut StepChecker<'_, '_, '_>) {
    let (scope, step) = (checker.scope, checker.step);
    if scope.is_body() {
        let message = "a parallel step cannot stand in the body of another";
        report_under(checker.diagnostics, &rules::NESTED_PARALLEL, &step.site, &["uses"], message);
    }
    let Some(with) = step.site.get("with").filter(|with| with.node.as_map().is_some()) else {
        let message = "a parallel step needs a `with` object that has `items` and `itemKey`";
        report_under(checker.diagnostics, &rules::INVALID_PARALLEL, &step.site, &["with"], message);
        return;
    };
    let items = required_single(checker, &with, "items", &rules::INVALID_ITEMS, scope.around.item.as_ref());
    let item = items.map_or_else(Type::json, |items| items.result_type().element());
    let key = required_single(checker, &with, "itemKey", &rules::INVALID_ITEM_KEY, Some(&item));
    if key.is_some_and(|key| key.references().iter().all(|reference| reference.key(0) != Some("item"))) {
        let message = "`itemKey` does not read `item`, so all the branches would have one key";
        report_under(checker.diagnostics, &rules::INVALID_ITEM_KEY, &with, &["itemKey"], message);
    }

    let body = step.site.get("steps").filter(|steps| steps.items().next().is_some());
    let body = body.map(|steps| StepList::read(checker.diagnostics, steps));
    if let Some(output_step) = with.get("fanIn").and_then(|fan_in| fan_in.get("outputStep")) {
        check_output_step(checker.diagnostics, &output_step, body.as_ref());
    }
    match &body {
        Some(list) => check_list(checker.diagnostics, &Scope { list, around: scope.around_body(step, item) }),
        None => {
            let message = "a parallel step needs `steps`, an array of at least one step";
            report_under(checker.diagnostics, &rules::MISSING_BODY, &step.site, &["steps"], message);
        }
    }
}

fn required_single<'d>(
    checker: &mut StepChecker<'_, '_, 'd>,
    with: &Site<'d>,
    name: &'static str,
    rule: &Rule,
    item: Option<&Type>,
) -> Option<Program> {
    let Some(site) = with.get(name) else {
        checker.diagnostics.report_absent(rule, with, name, format!("a parallel step needs `{name}`"));
        return None;
    };
    checker.single(&site, name, rule, item)
}

fn check_output_step<'d>(diagnostics: &mut Diagnostics<'d>, site: &Site<'d>, body: Option<&StepList<'d>>) {
    let id = site.as_str().unwrap_or_default();
    let message = match body.and_then(|body| body.get(id)) {
        Some(step) if step.is_decision() => format!("{} is a decision, which cannot give a branch's output", quote(id)),
        Some(_) => return,
        None if id.is_empty() => "`outputStep` must be the id of a step in the body".to_owned(),
        None => format!("there is no step {} in the body", quote(id)),
    };
    let steps = || body.into_iter().flat_map(StepList::distinct).filter(|step| !step.is_decision()).map(|step| step.id);
    let help = name_hints(diagnostics, id, "steps with an output", steps);
    diagnostics.report(&rules::INVALID_OUTPUT_STEP, site, message).help(help);
}
