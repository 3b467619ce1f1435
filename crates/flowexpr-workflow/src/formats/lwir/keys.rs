//! The keys of a document and of its steps, among which slips are sought.

use super::steps::{Kind, kind_of};
use crate::document::site::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::MISSPELLED_KEY;
use crate::lint::slips::{Keys, check_schema};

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

pub(super) fn check_document(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    TOP.check(diagnostics, top);
    PERMISSIONS.check_under(diagnostics, top, "permissions");
    for port in ["input", "output"].iter().filter_map(|key| top.get(key)) {
        Keys::of(&["schema"]).check(diagnostics, &port);
        port.get("schema").iter().for_each(|schema| check_schema(diagnostics, schema));
    }
}

pub(super) fn check_step(diagnostics: &mut Diagnostics<'_>, step: &Site<'_>) {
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
