//! Which keys each map of a document may have.
//!
//! In version 1 every other key is the host's, so a probable slip is only a warning. In version 2 keys are closed.

use flowexpr::internals::suggest::{self, quote};
use flowexpr::{Data, Type};

use super::model::{Kind, Version};
use super::rules::STRUCTURE;
use super::shape;
use crate::document::Site;
use crate::lint::slips::CONDITION_WORDS;
use crate::lint::view::map_with_key_at;
use crate::lint::{Diagnostics, Keys, OfferedKey, lints};
use crate::profile::Profile;

const TOP_1: Keys = Keys {
    synonyms: &[("steps", &["jobs", "tasks"])],
    ..Keys::of(&["inputs", "defaults", "steps", "outputs"])
};
const TOP_2: Keys = Keys {
    known: &[
        "flow",
        "name",
        "description",
        "inputs",
        "defaults",
        "steps",
        "outputs",
    ],
    ..TOP_1
};

const FOR_EACH_WORDS: &[&str] = &["for", "each", "with_items", "items", "matrix"];
const STEP_1: Keys = Keys {
    known: &["when", "for_each", "output"],
    usual: &[
        "id", "uses", "with", "run", "command", "env", "timeout", "retry",
    ],
    synonyms: &[
        ("when", CONDITION_WORDS),
        ("for_each", FOR_EACH_WORDS.split_at(3).0),
    ],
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
const MAX_WORDS: &[&str] = &[
    "attempts",
    "max_attempts",
    "tries",
    "retries",
    "rounds",
    "max_rounds",
    "times",
    "count",
    "limit",
    "maximum",
];
pub const REPEAT: Keys = Keys {
    synonyms: &[("max", MAX_WORDS), ("until", &["condition", "done_when"])],
    ..Keys::of(&["until", "max"])
};
pub const RETRY: Keys = Keys {
    synonyms: &[
        ("max", MAX_WORDS),
        ("when", &["if", "condition"]),
        ("delay", &["wait", "sleep", "backoff"]),
    ],
    ..Keys::of(&["max", "when", "delay"])
};
/// Those of the host's that need no profile.
const HOST_KEYS: [&str; 5] = ["uses", "with", "run", "env", "timeout"];

/// Whether `key` of a task is one of its parameters.
pub fn is_the_hosts(key: &str, version: Version, profile: &Profile) -> bool {
    match version {
        Version::One => key != "id" && !STEP_1.known.contains(&key),
        Version::Two => {
            let is_listed = || {
                !STEP_2.known.contains(&key) && profile.step_keys.iter().any(|listed| listed == key)
            };
            HOST_KEYS.contains(&key) || key.starts_with("x-") || is_listed()
        }
    }
}

/// The value under `name` in a step of version 2, or else that of an unknown key which was probably meant as `name`.
pub fn entry_meant_as<'d>(step: &Site<'d>, name: &str, profile: &Profile) -> Option<Site<'d>> {
    let is_unknown =
        |key: &str| !STEP_2.known.contains(&key) && !is_the_hosts(key, Version::Two, profile);
    let is_slip = |key: &str| is_unknown(key) && STEP_2.meant(key, step) == Some(name);
    step.get(name).or_else(|| {
        step.entries()
            .find(|(key, _)| is_slip(key))
            .map(|(_, value)| value)
    })
}

/// Whether a document of version 2 lacks the key `name`, but has an unknown one that was probably meant as it.
pub fn is_misspelt_at_top(top: &Site<'_>, name: &str) -> bool {
    let is_slip = |key: &str| !TOP_2.known.contains(&key) && TOP_2.meant(key, top) == Some(name);
    !top.has(name) && top.entries().any(|(key, _)| is_slip(key))
}

pub fn check_top(diagnostics: &mut Diagnostics<'_>, version: Version, top: &Site<'_>) {
    if diagnostics.wants_keys_of(top) {
        diagnostics.offer_keys(top, [OfferedKey::with_value("flow", Data::Int(2))]);
        diagnostics.offer_keys(top, TOP_2.known.iter().copied());
    }
    if version == Version::One {
        TOP_1.check(diagnostics, top);
    } else {
        check_texts(diagnostics, top);
        for (key, value) in top
            .entries()
            .filter(|(key, _)| !TOP_2.known.contains(key) && !key.starts_with("x-"))
        {
            let help = "a key of your own must start with `x-`";
            TOP_2.refuse(
                diagnostics,
                &STRUCTURE,
                top,
                (key, &value),
                "a `flow: 2` document",
                help,
            );
        }
    }
    if top.has("flow") && !top.has("inputs") && !top.has("outputs") {
        lints::empty_workflow(diagnostics, top, "steps");
    }
}

pub fn check_step(
    diagnostics: &mut Diagnostics<'_>,
    version: Version,
    step: &Site<'_>,
    kind: &Kind<'_>,
) {
    if version == Version::One {
        return STEP_1.check(diagnostics, step);
    }
    check_texts(diagnostics, step);
    let profile = diagnostics.profile;
    let mut has_unknown_key = false;
    if diagnostics.wants_keys_of(step) {
        diagnostics.offer_keys(step, fitting_keys(step, kind, profile));
    }
    for (key, value) in step.entries() {
        if let Some(misfit) = kind_without(key, step, kind, profile) {
            let message = format!("{misfit} cannot have {}", quote(key));
            diagnostics.report(&STRUCTURE, &value.at_key(), message);
        } else if !STEP_2.known.contains(&key) && !is_the_hosts(key, version, profile) {
            has_unknown_key = true;
            let help =
                "put a parameter under `with`, or list the key in the `step_keys` of your profile";
            STEP_2.refuse(diagnostics, &STRUCTURE, step, (key, &value), "a step", help);
        }
    }
    // An unknown key may have been meant to give the step its kind, and has its own finding.
    if matches!(kind, Kind::Task { params, .. } if params.is_empty()) && !has_unknown_key {
        diagnostics
            .report(&STRUCTURE, step, "this step does nothing")
            .help([
                "give it `steps`, `value`, `fail`, or a key for the host such as `uses` or `run`",
            ]);
    }
}

/// What to call a step of version 2, if its kind keeps it from having `key`.
fn kind_without(
    key: &str,
    step: &Site<'_>,
    kind: &Kind<'_>,
    profile: &Profile,
) -> Option<&'static str> {
    let is_for_tasks = key == "retry" || is_the_hosts(key, Version::Two, profile);
    match (key, kind) {
        ("as" | "concurrency", _) if entry_meant_as(step, "for_each", profile).is_none() => {
            Some("a step without `for_each`")
        }
        (_, Kind::Group { .. }) if is_for_tasks || key == "fail" => Some("a group"),
        (_, Kind::Fail(_)) if is_for_tasks || key == "value" => Some("a `fail` step"),
        (_, Kind::Value(_)) if is_for_tasks => Some("a `value` step"),
        _ => None,
    }
}

/// The keys that a step of version 2 can be given without a conflict with those that it has.
fn fitting_keys<'p>(step: &Site<'_>, kind: &Kind<'_>, profile: &'p Profile) -> Vec<&'p str> {
    let other_kinds: &[_] = match kind {
        Kind::Task { params, retry, .. } if !params.is_empty() || retry.is_some() => {
            &["steps", "fail", "value"]
        }
        Kind::Fail(_) => &["steps"],
        Kind::Value(_) => &["fail"],
        _ => &[],
    };
    let listed = profile.step_keys.iter().map(String::as_str);
    let keys = STEP_2.known.iter().copied().chain(listed);
    keys.filter(|key| {
        !other_kinds.contains(key) && kind_without(key, step, kind, profile).is_none()
    })
    .collect()
}

/// Offers an editor the fields of `ty` as the keys of the map at `site`, and likewise in the maps inside it.
pub fn offer_fields(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, ty: &Type) {
    if let Some(map) = diagnostics
        .caret
        .and_then(|caret| map_with_key_at(site.clone(), caret))
    {
        let below = &map.path().0[site.path().0.len()..];
        diagnostics.offer_keys(&map, OfferedKey::fields(ty, below));
    }
}

/// Checks the map under `retry` or `repeat`.
pub fn check_settings(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    name: &str,
    keys: &Keys,
    required: &[&str],
) {
    if !site.is_map() {
        let example = if name == "retry" {
            "{max: 3}"
        } else {
            "{until: CONDITION, max: 3}"
        };
        return shape::refuse(
            diagnostics,
            site,
            &format!("`{name}` must be a map such as `{example}`"),
        );
    }
    diagnostics.offer_keys(site, keys.known.iter().copied());
    let mut meant = Vec::new();
    for (key, value) in site.entries().filter(|(key, _)| !keys.known.contains(key)) {
        // Renaming `while` would turn the condition round, so that gets no fix.
        let is_inverse = name == "repeat" && key == "while";
        meant.extend(if is_inverse {
            Some("until")
        } else {
            keys.meant(key, site)
        });
        let help = if is_inverse {
            "write `until` with the opposite condition".into()
        } else {
            format!(
                "the keys are {}",
                suggest::listing(keys.known.iter().copied())
            )
        };
        keys.refuse(
            diagnostics,
            &STRUCTURE,
            site,
            (key, &value),
            &format!("`{name}`"),
            &help,
        );
    }
    for key in required
        .iter()
        .filter(|key| !site.has(key) && !meant.contains(key))
    {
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
