//! The keys of a pipeline, among which slips are sought.

use super::outline::{Kind, Outline, Slot};
use crate::document::site::Site;
use crate::lint::Diagnostics;
use crate::lint::slips::{CONDITION_WORDS, Keys};

const TOP: Keys = Keys::of(&["models", "parsers", "outputs", "steps"]);
const MODEL: Keys = Keys { usual: &["provider", "model", "api_key", "base_url"], ..Keys::of(&["required"]) };
const OUTPUTS: Keys = Keys::of(&["dir", "final_as"]);
const MEMBER: Keys = Keys::of(&["model", "name", "required", "vars"]);
const JUDGE: Keys = Keys { synonyms: &[("condition", CONDITION_WORDS)], ..Keys::of(&["model", "condition"]) };

/// The keys of every step, and then these.
macro_rules! step_keys {
    ($($key:literal),*) => {
        &["name", "type", "condition", "on_error", "on_failure", "save", "required", $($key),*]
    };
}

pub(super) fn check(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>, outline: &Outline<'_>) {
    TOP.check(diagnostics, top);
    OUTPUTS.check_under(diagnostics, top, "outputs");
    top.get("models").iter().flat_map(Site::entries).for_each(|(_, model)| MODEL.check(diagnostics, &model));
    for step in &outline.steps {
        if step.slot == Slot::Member {
            MEMBER.check(diagnostics, &step.site);
        } else if let Some(kind) = step.kind {
            of_step(kind).check(diagnostics, &step.site);
            JUDGE.check_under(diagnostics, &step.site, "judge");
        }
    }
}

fn of_step(kind: Kind) -> Keys {
    let known: &[&str] = match kind {
        Kind::Llm => {
            step_keys!("vars", "model", "prompt", "prompt_string", "system", "schema", "schema_strict", "parser")
        }
        Kind::Transform | Kind::Io | Kind::Validate => step_keys!("fn", "inputs"),
        Kind::Http => step_keys!(
            "url",
            "method",
            "headers",
            "params",
            "body",
            "response_format",
            "expected_status",
            "retries",
            "timeout_seconds"
        ),
        Kind::Parallel => step_keys!("steps"),
        Kind::Condition => step_keys!("if", "then", "else"),
        Kind::Ensemble => step_keys!("members", "judge", "schema", "prompt"),
    };
    let synonyms: &[_] = match kind {
        Kind::Condition => &[("if", CONDITION_WORDS), ("else", &["otherwise"])],
        _ => &[("condition", CONDITION_WORDS)],
    };
    Keys { known, usual: &["max_attempts", "error_feedback", "retry_on"], synonyms }
}
