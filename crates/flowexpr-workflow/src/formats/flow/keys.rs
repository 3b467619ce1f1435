//! Which keys each map of a document may have.
//!
//! In version 1 every other key is the host's, so a probable slip is only a warning. In version 2 keys are closed.

use flowexpr::internals::suggest::{self, Hint, quote};

use super::model::{Kind, Version};
use super::rules::STRUCTURE;
use super::shape;
use crate::document::site::Site;
use crate::lint::slips::{self, CONDITION_WORDS, Keys};
use crate::lint::{Diagnostics, lints};
use crate::profile::Profile;

const TOP_1: Keys =
    Keys { synonyms: &[("steps", &["jobs", "tasks"])], ..Keys::of(&["inputs", "defaults", "steps", "outputs"]) };
const TOP_2: Keys = Keys { known: &["flow", "name", "description", "inputs", "defaults", "steps", "outputs"], ..TOP_1 };

const FOR_EACH_WORDS: &[&str] = &["for", "each", "with_items", "items", "matrix"];
const STEP_1: Keys = Keys {
    known: &["when", "for_each", "output"],
    usual: &["id", "uses", "with", "run", "command", "env", "timeout", "retry"],
    synonyms: &[("when", CONDITION_WORDS), ("for_each", FOR_EACH_WORDS.split_at(3).0)],
};
#[rustfmt::skip]
const STEP_2: Keys = Keys {
    known: &[
        "id", "needs", "when", "for_each", "as", "concurrency", "repeat", "output", "on_error", "name", "description",
        "steps", "fail", "value", "retry", "uses", "with", "run", "env", "timeout",
    ],
    usual: &[],
    synonyms: &[
        ("when", CONDITION_WORDS),
        ("for_each", FOR_EACH_WORDS),
        ("needs", &["depends_on", "depends", "dependencies", "after", "requires"]),
        ("repeat", &["loop", "while", "until"]),
        ("retry", &["retries", "attempts"]),
        ("on_error", &["continue_on_error", "on_fail", "on_failure", "ignore_errors"]),
        ("concurrency", &["parallelism", "max_parallel"]),
        ("with", &["params", "parameters", "args", "input", "inputs"]),
    ],
};
/// Those of the host's that need no profile.
const HOST_KEYS: [&str; 5] = ["uses", "with", "run", "env", "timeout"];

/// Whether `key` of a task is one of its parameters.
pub fn is_the_hosts(key: &str, version: Version, profile: &Profile) -> bool {
    match version {
        Version::One => key != "id" && !STEP_1.known.contains(&key),
        Version::Two => {
            let is_listed = || !STEP_2.known.contains(&key) && profile.step_keys.iter().any(|listed| listed == key);
            HOST_KEYS.contains(&key) || key.starts_with("x-") || is_listed()
        }
    }
}

pub fn check_top(diagnostics: &mut Diagnostics<'_>, version: Version, top: &Site<'_>) {
    if version == Version::One {
        TOP_1.check(diagnostics, top);
    } else {
        check_texts(diagnostics, top);
        for (key, value) in top.entries().filter(|(key, _)| !TOP_2.known.contains(key) && !key.starts_with("x-")) {
            let help = "a key of your own must start with `x-`";
            TOP_2.refuse(diagnostics, &STRUCTURE, top, (key, &value), "a `flow: 2` document", help);
        }
    }
    if top.get("flow").is_some() && top.get("inputs").is_none() && top.get("outputs").is_none() {
        lints::empty_workflow(diagnostics, top, "steps");
    }
}

pub fn check_step(diagnostics: &mut Diagnostics<'_>, version: Version, step: &Site<'_>, kind: &Kind<'_>) {
    if version == Version::One {
        return STEP_1.check(diagnostics, step);
    }
    check_texts(diagnostics, step);
    let mut has_unknown_key = false;
    for (key, value) in step.entries() {
        let is_for_tasks = key == "retry" || is_the_hosts(key, version, diagnostics.profile);
        let problem = match (key, kind) {
            ("as" | "concurrency", _) if step.get("for_each").is_none() => "a step without `for_each`",
            (_, Kind::Group { .. }) if is_for_tasks || key == "fail" => "a group",
            (_, Kind::Fail(_)) if is_for_tasks || key == "value" => "a `fail` step",
            (_, Kind::Value(_)) if is_for_tasks => "a `value` step",
            _ if is_for_tasks || STEP_2.known.contains(&key) => continue,
            _ => {
                has_unknown_key = true;
                let help = "put a parameter under `with`, or list the key in the `step_keys` of your profile";
                STEP_2.refuse(diagnostics, &STRUCTURE, step, (key, &value), "a step", help);
                continue;
            }
        };
        diagnostics.report(&STRUCTURE, &value.at_key(), format!("{problem} cannot have {}", quote(key)));
    }
    // An unknown key may have been meant to give the step its kind, and has its own finding.
    if matches!(kind, Kind::Task { params, .. } if params.is_empty()) && !has_unknown_key {
        diagnostics
            .report(&STRUCTURE, step, "this step does nothing")
            .help(["give it `steps`, `value`, `fail`, or a key for the host such as `uses` or `run`"]);
    }
}

/// Checks the map under `retry` or `repeat`.
pub fn check_settings(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    name: &str,
    required: &[&'static str],
    optional: &[&'static str],
) {
    let known = || required.iter().chain(optional).copied();
    if site.node.as_map().is_none() {
        return shape::refuse(diagnostics, site, &format!("`{name}` must be a map with {}", suggest::listing(known())));
    }
    for (key, value) in site.entries().filter(|(key, _)| !known().any(|known| known == *key)) {
        let near = suggest::nearest(key, known()).map(|meant| slips::hint_for_key(site, meant));
        let hint = near.or_else(|| Hint::among(key, "keys", known));
        diagnostics.report_name(&STRUCTURE, &value.at_key(), format!("`{name}` has no key {}", quote(key)), hint);
    }
    for key in required.iter().filter(|key| slips::entry_like(site, key).is_none()) {
        diagnostics.report(&STRUCTURE, site, format!("`{name}` must have `{key}`"));
    }
}

fn check_texts(diagnostics: &mut Diagnostics<'_>, map: &Site<'_>) {
    for key in ["name", "description"] {
        if let Some(text) = map.get(key).filter(|text| text.as_str().is_none()) {
            shape::refuse(diagnostics, &text, &format!("`{key}` must be a string"));
        }
    }
}
