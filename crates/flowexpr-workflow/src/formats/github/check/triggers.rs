//! Checks the events of `on`, with their filters.

use flowexpr::internals::suggest::{Hint, quote};

use super::schema::{EVENTS, settings_of};
use super::scope::Scope;
use crate::document::Site;
use crate::formats::github::model::{Filter, Trigger, Workflow, has_expression};
use crate::formats::github::pattern::Pattern;
use crate::formats::github::rules::{IMPOSSIBLE_VALUE, INVALID_FILTER};
use crate::lint::Diagnostics;
use crate::lint::rules::MISSPELLED_KEY;

pub(super) fn check_triggers<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    workflow: &Workflow<'d>,
) {
    let Some(on) = workflow.site.get("on") else {
        return;
    };
    EVENTS.check(diagnostics, &on);
    for trigger in &workflow.triggers {
        if on.is_map() {
            settings_of(&trigger.event).check(diagnostics, scope, &trigger.site);
            check_filters(diagnostics, trigger);
        } else {
            check_name(diagnostics, &on, trigger);
        }
    }
}

/// Warns of a slip for an event that is not written as a key.
fn check_name(diagnostics: &mut Diagnostics<'_>, on: &Site<'_>, trigger: &Trigger<'_>) {
    if !EVENTS.known.contains(&&*trigger.event)
        && let Some(meant) = EVENTS.meant(&trigger.event, on)
    {
        let message = format!("{} does not count as `{meant}`", quote(&trigger.event));
        diagnostics.report_name(
            &MISSPELLED_KEY,
            &trigger.site,
            message,
            Some(Hint::meant(meant)),
        );
    }
}

fn check_filters(diagnostics: &mut Diagnostics<'_>, trigger: &Trigger<'_>) {
    for [plain, ignoring] in Filter::KEYS {
        if let (Some(_), Some(second)) = (trigger.site.given(plain), trigger.site.given(ignoring)) {
            let message = format!("an event cannot have both `{plain}` and `{ignoring}`");
            diagnostics
                .report(&INVALID_FILTER, &second.at_key(), message)
                .help([format!(
                    "move these patterns to the end of `{plain}`, each with `!` before it"
                )]);
        }
    }
    for filter in [&trigger.branches, &trigger.tags, &trigger.paths] {
        filter.iter().for_each(|it| check_patterns(diagnostics, it));
    }
}

fn check_patterns(diagnostics: &mut Diagnostics<'_>, filter: &Filter<'_>) {
    let mut negated = 0;
    for pattern in &filter.patterns {
        match Pattern::parse(&pattern.text) {
            // The expression has its own error.
            _ if pattern.site.as_str().is_some_and(has_expression) => {}
            Ok(pattern) => negated += usize::from(pattern.is_negated),
            Err(why) => {
                diagnostics
                    .report(&INVALID_FILTER, &pattern.site, why)
                    .help(["a `\\` makes the character after it literal"]);
            }
        }
    }
    if negated > 0 && negated == filter.patterns.len() {
        let key = filter.key;
        let help = match key.strip_suffix("-ignore") {
            Some(plain) => format!("to run for just these, write `{plain}` and drop each `!`"),
            None => format!("put `'**'` first, or write `{key}-ignore` and drop each `!`"),
        };
        let message = format!("`{key}` has only `!` patterns, so it selects nothing");
        diagnostics
            .report(&IMPOSSIBLE_VALUE, &filter.site.at_key(), message)
            .help([help]);
    }
}
