//! Warnings for what flowexpr accepts, but Little Workflow itself is known to refuse or misread.

use std::ops::Range;

use flowexpr::internals::Reference;
use flowexpr::internals::suggest::quote;
use flowexpr::lwir;

use super::control_flow::ControlFlow;
use super::expressions::StepRead;
use super::model::{Step, StepKind};
use super::scope::{Scope, plain_engine};
use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::HOST_DIFFERS;

/// Little Workflow searches the raw text of an expression for these signs and words.
const BANNED_SIGNS: [&str; 4] = [";", "`", "=>", "__proto__"];
const BANNED_WORDS: [&str; 11] = [
    "await",
    "new",
    "function",
    "import",
    "require",
    "process",
    "global",
    "globalThis",
    "eval",
    "constructor",
    "prototype",
];

/// Checks a string of `step` that has compiled.
pub(super) fn check_string(
    diagnostics: &mut Diagnostics<'_>,
    step: &Step<'_>,
    site: &Site<'_>,
    references: &[Reference],
) {
    let text = site.text();
    let mut literal = String::new();
    let mut end = 0;
    for hole in lwir::holes(text) {
        literal.push_str(&text[end..hole.start]);
        end = hole.end;
        if let Some(banned) = first_banned(&text[hole.clone()]) {
            let span = hole.start + banned.start..hole.start + banned.end;
            let message = format!(
                "Little Workflow refuses any expression that holds {}",
                quote(&text[span.clone()])
            );
            diagnostics
                .report_in(&HOST_DIFFERS, site, span, message)
                .help(["the ban covers keys and quoted text too"]);
        }
    }
    if has_double_brace(&(literal + &text[end..])) {
        let message = "Little Workflow joins the text around the expressions, and refuses the two braces that then meet";
        diagnostics
            .report(&HOST_DIFFERS, site, message)
            .help(["put a space beside one of the single braces"]);
    }
    for reference in references {
        if let Some((message, help)) = misread_path(step, text, reference) {
            diagnostics
                .report_in(&HOST_DIFFERS, site, reference.span(), message)
                .help(help);
        }
    }
}

fn has_double_brace(text: &str) -> bool {
    text.contains("{{") || text.contains("}}")
}

/// Returns the span of the first banned sign or whole word.
fn first_banned(expression: &str) -> Option<Range<usize>> {
    let signs = BANNED_SIGNS
        .iter()
        .filter_map(|sign| expression.find(sign).map(|at| at..at + sign.len()));
    let is_in_word = |next: char| next.is_ascii_alphanumeric() || next == '_';
    let is_whole = |span: &Range<usize>| {
        !expression[..span.start].ends_with(is_in_word)
            && !expression[span.end..].starts_with(is_in_word)
    };
    let first_whole = |word| {
        expression
            .match_indices(word)
            .map(|(at, word)| at..at + word.len())
            .find(is_whole)
    };
    signs
        .chain(BANNED_WORDS.into_iter().filter_map(first_whole))
        .min_by_key(|span| span.start)
}

/// Returns whether the segment at `position` is written in brackets.
fn is_quoted(text: &str, reference: &Reference, position: usize) -> bool {
    text[reference.spans[position].clone()].starts_with('[')
}

/// Returns the message and the help for a path that Little Workflow reads differently.
fn misread_path(
    step: &Step<'_>,
    text: &str,
    reference: &Reference,
) -> Option<(String, Option<String>)> {
    match (reference.key(0), reference.key(1), reference.key(2)) {
        (Some("workflow"), Some(key @ ("id" | "name" | "version" | "description")), _) => {
            let kept_as = if key == "id" { "name" } else { key };
            let message =
                format!("in Little Workflow, `workflow` is the bare document and has no `{key}`");
            Some((message, Some(format!("read `workflow.metadata.{kept_as}`"))))
        }
        (Some("step"), Some("input"), _) | (Some("step"), Some("with"), Some("args")) => Some((
            "Little Workflow gives this as it is written, with its expressions unresolved"
                .to_owned(),
            None,
        )),
        _ => {
            let is_dotted_steps =
                |&at: &usize| reference.key(at) == Some("steps") && !is_quoted(text, reference, at);
            let mut ids = (1..reference.spans.len())
                .filter(is_dotted_steps)
                .filter_map(|at| reference.key(at + 1));
            let id = ids.find(|id| !step.lists_need(id))?;
            let message = format!(
                "Little Workflow takes this path for a read of a step {}",
                quote(id)
            );
            Some((message, Some("write the key as `['steps']`".to_owned())))
        }
    }
}

/// Checks a read of `lastOutput` or `allVisits` whose step is not among the needs, but leads to the reader.
pub(super) fn check_unlisted_read(
    diagnostics: &mut Diagnostics<'_>,
    read: &StepRead<'_, '_>,
    is_in_loop: bool,
) {
    let text = read.site.text();
    let span = read.reference.span();
    let (message, help) = if is_quoted(text, &read.reference, 2) {
        (
            "Little Workflow does not see an accessor in brackets, and asks for the step in `needs`",
            "write it after a dot",
        )
    } else if read.is_recased && is_in_loop && read.accessor() == Some("lastOutput") {
        (
            "until this step has run, Little Workflow gives the text `undefined` here",
            "give it a fallback with `coalesce`",
        )
    } else {
        return;
    };
    diagnostics
        .report_in(&HOST_DIFFERS, &read.site, span, message)
        .help([help]);
}

/// Checks the fields and the needs of each step of a list.
pub(super) fn check_steps(
    diagnostics: &mut Diagnostics<'_>,
    scope: &Scope<'_, '_>,
    flow: &ControlFlow,
) {
    for step in scope.list.distinct() {
        if let Some(cache) = step.site.get("cache") {
            diagnostics.report(
                &HOST_DIFFERS,
                &cache,
                "Little Workflow refuses any step with a `cache`",
            );
        }
        if let (Some(StepKind::Code), Some(files)) = (step.kind, step.setting("files")) {
            files.for_each_leaf(&mut |file| check_source_file(diagnostics, file));
        }
        check_needs(diagnostics, scope, flow, step);
    }
    for (_, need, _) in flow
        .waits_for_targets(scope.list)
        .filter(|(.., decision)| decision.is_none())
    {
        let message = format!(
            "Little Workflow reports a deadlock here, as {} starts a loop and has `needs`",
            quote(need.text())
        );
        diagnostics.report(&HOST_DIFFERS, need, message);
    }
}

fn check_source_file(diagnostics: &mut Diagnostics<'_>, file: &Site<'_>) {
    let code = file.text();
    if has_double_brace(code) && plain_engine(false).template(code).is_err() {
        let at = ["{{", "}}"]
            .iter()
            .filter_map(|braces| code.find(braces))
            .min()
            .unwrap_or_default();
        let message = "Little Workflow reads source files as templates, and refuses these braces";
        diagnostics
            .report_in(&HOST_DIFFERS, file, at..at + 2, message)
            .help(["put a space between them"]);
    }
}

fn check_needs(
    diagnostics: &mut Diagnostics<'_>,
    scope: &Scope<'_, '_>,
    flow: &ControlFlow,
    step: &Step<'_>,
) {
    for need in &step.needs {
        match (scope.list.get(need.text()), scope.visible(need.text())) {
            (None, Some(outer)) if outer.may_repeat() => {
                let message = format!(
                    "in Little Workflow a body gets stuck on {}, which may run more than once",
                    quote(need.text())
                );
                let help = "pass its `lastOutput` on through a step that runs once";
                diagnostics
                    .report(&HOST_DIFFERS, need, message)
                    .help([help]);
            }
            (Some(later), _)
                if later.index > step.index
                    && flow.graph.on_one_cycle(later.index, step.index)
                    && !flow.is_target(later)
                    && !flow.is_target(step)
                    && !flow.needs.on_one_cycle(later.index, step.index) =>
            {
                let message = format!(
                    "after the first pass, Little Workflow runs {} before {}",
                    quote(step.id),
                    quote(need.text())
                );
                let help = "write the steps of a loop in the order in which they run";
                diagnostics
                    .report(&HOST_DIFFERS, need, message)
                    .help([help]);
            }
            _ => {}
        }
    }
}
