//! Checks the events of `on`, with their filters and inputs.

use flowexpr::internals::suggest::{Hint, listing, nearest, quote};

use super::misplaced;
use super::schema::{EVENTS, settings_of};
use super::scope::Scope;
use crate::document::Site;
use crate::formats::github::model::{Filter, Literal, Trigger, Workflow, has_expression};
use crate::formats::github::pattern::Pattern;
use crate::formats::github::rules::{IMPOSSIBLE_VALUE, INVALID_FILTER};
use crate::lint::rules::{HOST_DIFFERS, MISSPELLED_KEY};
use crate::lint::{Diagnostics, slips};

pub(super) fn check_triggers<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    workflow: &Workflow<'d>,
) {
    let Some(on) = workflow.site.get("on") else {
        return;
    };
    EVENTS.check(diagnostics, &on);
    misplaced::IN_ON.check(diagnostics, &on);
    for trigger in &workflow.triggers {
        if on.is_map() {
            settings_of(&trigger.event).check(diagnostics, scope, &trigger.site);
            check_filters(diagnostics, trigger);
            check_input_types(diagnostics, trigger);
        } else {
            check_name(diagnostics, &on, trigger);
        }
    }
}

/// Warns of a slip for an event that is not written as a key.
fn check_name(diagnostics: &mut Diagnostics<'_>, on: &Site<'_>, trigger: &Trigger<'_>) {
    if trigger.event.contains([',', ' ']) && !has_expression(trigger.site.text()) {
        let message = format!("there is no event {}", quote(&trigger.event));
        diagnostics
            .report(&MISSPELLED_KEY, &trigger.site, message)
            .help(["write several events as a list, as in `[push, pull_request]`"]);
    } else if !EVENTS.known.contains(&&*trigger.event)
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

/// Warns of an input whose `type` GitHub refuses. A dry run takes such an input for text.
fn check_input_types(diagnostics: &mut Diagnostics<'_>, trigger: &Trigger<'_>) {
    let (types, needs_type): (&[&str], bool) = match &*trigger.event {
        "workflow_call" => (&["string", "boolean", "number"], true),
        "workflow_dispatch" => (
            &["string", "boolean", "number", "choice", "environment"],
            false,
        ),
        _ => return,
    };
    let all = || format!("the types here are {}", listing(types.iter().copied()));
    for input in trigger.inputs.iter().filter(|input| input.site.is_map()) {
        match Literal::at(&input.site, "type") {
            Some(ty) if !types.contains(&&*ty.text) && !has_expression(ty.site.text()) => {
                let message = format!(
                    "GitHub refuses the type {} in `{}`",
                    quote(&ty.text),
                    trigger.event
                );
                let hint =
                    type_meant(&ty.text, types).map_or_else(|| Hint::plain(all()), Hint::meant);
                diagnostics.report_name(&HOST_DIFFERS, &ty.site, message, Some(hint));
            }
            None if needs_type && slips::entry_like(&input.site, "type").is_none() => {
                let message = "GitHub refuses an input of `workflow_call` that has no `type`";
                diagnostics
                    .report(&HOST_DIFFERS, &input.site.at_key(), message)
                    .help([all()]);
            }
            _ => {}
        }
    }
}

fn type_meant(written: &str, types: &[&'static str]) -> Option<&'static str> {
    match written {
        "bool" => Some("boolean"),
        "str" | "text" => Some("string"),
        "int" | "integer" | "float" => Some("number"),
        _ => nearest(written, types.iter().copied()),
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
