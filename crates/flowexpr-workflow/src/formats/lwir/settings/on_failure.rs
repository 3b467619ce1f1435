//! Checks a step's `onFailure`: the fixer of its code, or the repair of its output.

use super::{SettingsChecker, text, whole};
use crate::document::Site;
use crate::formats::lwir::model::StepKind;
use crate::formats::lwir::rules;
use crate::lint::Rule;

impl<'d> SettingsChecker<'_, 'd> {
    pub(super) fn fixer(&mut self, on_failure: &Site<'d>, kind: StepKind) {
        let Some(fixer) = self.optional_object(&rules::INVALID_FIXER, on_failure, "fixer") else {
            return;
        };
        self.require(
            kind == StepKind::Code,
            &rules::UNSUPPORTED_FIXER,
            on_failure,
            &["fixer"],
            "on a `code.run` step",
        );
        self.permitted(
            on_failure,
            &["fixer", "model"],
            [&rules::MISSING_FIXER_MODEL, &rules::DISALLOWED_FIXER_MODEL],
        );
        self.attempts(&rules::INVALID_FIXER_ATTEMPTS, &fixer);
        let has_system = text(&fixer, "system").is_some();
        self.require(
            has_system,
            &rules::MISSING_FIXER_SYSTEM,
            &fixer,
            &["system"],
            "a string that is not empty",
        );
    }

    pub(super) fn repair(&mut self, on_failure: &Site<'d>, kind: StepKind) {
        let Some(repair) = self.optional_object(&rules::INVALID_REPAIR, on_failure, "repair")
        else {
            return;
        };
        self.require(
            kind == StepKind::Generate,
            &rules::UNSUPPORTED_REPAIR,
            on_failure,
            &["repair"],
            "on an `ai.generate` step",
        );
        if self.word(
            &rules::INVALID_REPAIR_MODE,
            &repair,
            "mode",
            &["self", "escalate"],
        ) == Some("escalate")
        {
            self.report(
                &rules::UNIMPLEMENTED,
                &repair,
                &["mode"],
                "cannot be `escalate`, which is not implemented",
            );
        }
        self.attempts(&rules::INVALID_REPAIR_ATTEMPTS, &repair);
        if repair.has("model") {
            self.report(
                &rules::UNIMPLEMENTED,
                &repair,
                &["model"],
                "is not implemented for a repair",
            );
        }
    }

    fn attempts(&mut self, rule: &Rule, remedy: &Site<'d>) {
        let is_valid = whole(remedy, "maxAttempts").is_some_and(|most| most >= 1.0);
        self.require(
            is_valid,
            rule,
            remedy,
            &["maxAttempts"],
            "an integer, 1 or more",
        );
    }
}
