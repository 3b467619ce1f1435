//! The keys of each kind of mapping. An unknown key that resembles one of them is reported as misspelled.

use super::model::{Pipeline, StepKind};
use crate::lint::slips::CONDITION_WORDS;
use crate::lint::{Diagnostics, Keys};

const TOP: Keys = Keys::of(&["models", "parsers", "outputs", "steps"]);
const MODEL: Keys = Keys {
    usual: &["provider", "model", "api_key", "base_url"],
    ..Keys::of(&["required"])
};
const OUTPUTS: Keys = Keys::of(&["dir", "final_as"]);
const MEMBER: Keys = Keys::of(&["model", "name", "required", "vars"]);
const JUDGE: Keys = Keys {
    synonyms: &[("condition", CONDITION_WORDS)],
    ..Keys::of(&["model", "condition"])
};

/// Lists the keys that every step has, and then the given ones.
macro_rules! step_keys {
    ($($key:literal),*) => {
        &["name", "type", "condition", "on_error", "on_failure", "save", "required", $($key),*]
    };
}

pub(super) fn check_keys(diagnostics: &mut Diagnostics<'_>, pipeline: &Pipeline<'_>) {
    let top = &pipeline.top;
    TOP.check(diagnostics, top);
    OUTPUTS.check_under(diagnostics, top, "outputs");
    for (_, model) in top.entries_at("models") {
        MODEL.check(diagnostics, &model);
    }
    for step in &pipeline.steps {
        if step.kind == StepKind::Member {
            MEMBER.check(diagnostics, &step.site);
        } else if let Some(keys) = keys_of(step.kind) {
            keys.check(diagnostics, &step.site);
            JUDGE.check_under(diagnostics, &step.site, "judge");
        }
    }
}

/// Returns the keys of a step of this type.
fn keys_of(kind: StepKind) -> Option<Keys> {
    let known: &[&str] = match kind {
        StepKind::Llm => {
            step_keys!(
                "vars",
                "model",
                "prompt",
                "prompt_string",
                "system",
                "schema",
                "schema_strict",
                "parser"
            )
        }
        StepKind::Transform | StepKind::Io | StepKind::Validate => step_keys!("fn", "inputs"),
        StepKind::Http => step_keys!(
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
        StepKind::Parallel => step_keys!("steps"),
        StepKind::Condition => step_keys!("if", "then", "else"),
        StepKind::Ensemble => step_keys!("members", "judge", "schema", "prompt"),
        StepKind::Member | StepKind::Unknown | StepKind::Malformed(_) => return None,
    };
    let synonyms: &[_] = match kind {
        StepKind::Condition => &[("if", CONDITION_WORDS), ("else", &["otherwise"])],
        _ => &[("condition", CONDITION_WORDS)],
    };
    Some(Keys {
        known,
        usual: &["max_attempts", "error_feedback", "retry_on"],
        synonyms,
    })
}
