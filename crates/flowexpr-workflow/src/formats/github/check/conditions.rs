//! Warns of an `if` that does not decide what it seems to, and sums up what the `if` of a job does to it.

use flowexpr::internals::github::{Node, Shape, equal, holes, is_true};
use flowexpr::internals::suggest::quote;
use flowexpr::{Data, Mode, ToValue};

use super::comparisons::Comparison;
use super::expressions::{Source, UNPAD, parse};
use super::schema::IN_JOB_CONDITION;
use super::scope::Scope;
use crate::formats::github::model::{Job, is_lone_hole};
use crate::formats::github::rules::{ALWAYS_TRUE, HIDDEN_SUCCESS};
use crate::lint::rules::{CONSTANT_CONDITION, HOST_DIFFERS};

/// What the `if` of a job does to it.
#[derive(Default)]
pub(super) struct Guard {
    /// Whether it calls a status function, so that no `success()` is implied.
    pub tests_status: bool,
    /// Whether it has `always()` or `!cancelled()`, so that the job may run after a skipped ancestor.
    pub outlasts_skips: bool,
    /// Whether it may skip the job in a run where nothing fails.
    pub can_skip: bool,
}

impl Guard {
    pub fn of_job(scope: Scope<'_>, job: &Job<'_>) -> Self {
        let Some(site) = &job.condition else {
            return Self::default();
        };
        let Some(text) = site.as_str() else {
            return Self {
                can_skip: site
                    .node
                    .as_scalar()
                    .is_some_and(|it| !is_true(it.to_value())),
                ..Self::default()
            };
        };
        match parse(scope.allowing(IN_JOB_CONDITION), Mode::Condition, text) {
            Ok(tree) => Self {
                tests_status: tree.calls_status_function(),
                outlasts_skips: tree.walk().any(outlasts_skips),
                can_skip: verdict(&tree, true) != Some(true),
            },
            // The condition has an error, and no warning should follow from a guess at it.
            Err(_) => Self {
                tests_status: true,
                ..Self::default()
            },
        }
    }
}

fn outlasts_skips(node: &Node) -> bool {
    match &node.shape {
        Shape::Call("!", operands) => {
            matches!(&operands[..], [only] if matches!(only.shape, Shape::Call("cancelled", _)))
        }
        shape => matches!(shape, Shape::Call("always", _)),
    }
}

/// The truth of `node`, if its literals decide that. With `all_is_well`, the status functions count as in a run where
/// nothing fails.
fn verdict(node: &Node, all_is_well: bool) -> Option<bool> {
    let (name, operands) = match &node.shape {
        Shape::Literal(value) => return Some(is_true(value.to_value())),
        Shape::Text {
            has_literal_text, ..
        } => return has_literal_text.then_some(true),
        Shape::Path(_) => return None,
        Shape::Call(name, operands) => (*name, &operands[..]),
    };
    match (name, operands) {
        ("success" | "always", _) if all_is_well => Some(true),
        ("failure" | "cancelled", _) if all_is_well => Some(false),
        ("!", [operand]) => verdict(operand, all_is_well).map(|truth| !truth),
        ("&&" | "||", _) => {
            let (settled_by, mut outcome) = (name == "||", Some(name != "||"));
            for operand in operands {
                match verdict(operand, all_is_well) {
                    Some(truth) if truth == settled_by => return Some(truth),
                    Some(_) => {}
                    None => outcome = None,
                }
            }
            outcome
        }
        ("==" | "!=", [left, right]) => {
            let are_equal = equal(literal(left)?.to_value(), literal(right)?.to_value());
            Some(are_equal == (name == "=="))
        }
        _ => None,
    }
}

fn literal(node: &Node) -> Option<&Data> {
    match &node.shape {
        Shape::Literal(value) => Some(value),
        _ => None,
    }
}

pub(super) fn lint(source: &mut Source<'_, '_>, tree: &Node) {
    warn_of_tag(source, tree);
    match (&tree.shape, verdict(tree, false)) {
        // A lone literal is meant.
        (Shape::Literal(_), _) => {}
        (Shape::Text { .. }, Some(_)) => warn_of_text(source),
        (_, Some(truth)) => {
            let message = format!("this condition is always {truth}");
            let has_bare_text = tree.walk().any(|node| {
                let is_text = |it: &Node| literal(it).is_some_and(|value| value.as_str().is_some());
                matches!(&node.shape, Shape::Call("||", operands) if operands.iter().any(is_text))
            });
            let help =
                "write the comparison out on each side of `||`, since any text but `''` is true";
            source
                .report(&CONSTANT_CONDITION, &tree.span, message)
                .help((truth && has_bare_text).then_some(help));
        }
        _ if !tree.calls_status_function() => warn_of_hidden_success(source, tree, true),
        _ => {}
    }
}

/// In `if: ! cancelled()`, the `!` is a tag of YAML and never reaches the expression.
fn warn_of_tag(source: &mut Source<'_, '_>, tree: &Node) {
    let node = source.site.node;
    let before = &source.diagnostics.document.text()[..node.span().start];
    if node.tagged && before.trim_end().ends_with(" !") {
        let message = "YAML reads the `!` before this condition as a tag, so it negates nothing";
        source
            .report(&HOST_DIFFERS, &tree.span, message)
            .help(["write `${{ !… }}`"]);
    }
}

/// Reports a condition that is a template, and so gives text that is never empty.
fn warn_of_text(source: &mut Source<'_, '_>) {
    let (site, text) = (source.site, source.site.text());
    let (cause, help) = match is_lone_hole(text.trim()) {
        true => ("the white space", UNPAD),
        false => (
            "the text",
            "write all of the condition inside one `${{ }}`, or all of it without",
        ),
    };
    let span = text.len() - text.trim_start().len()..text.trim_end().len();
    let fix = as_one_expression(source.scope, text.trim()).and_then(|it| source.edit(&span, it));
    let message = format!(
        "this condition is always true, because {cause} outside `${{{{ }}}}` makes it a string"
    );
    (source
        .diagnostics
        .report_in(&ALWAYS_TRUE, site, span, message))
    .help([help])
    .guess(fix);
}

/// `text` without the braces of its holes, if that is an expression.
fn as_one_expression(scope: Scope<'_>, text: &str) -> Option<String> {
    let (mut joined, mut end) = (String::new(), 0);
    for hole in holes(text) {
        let hole = hole.ok()?;
        let inside = text[hole.start + "${{".len()..hole.end - "}}".len()].trim();
        let before = text.get(end..hole.start)?;
        // `'${{ a }}'` is meant as the value of `a`. Inside a longer string, a hole has no such plain meaning.
        let is_quoted = before.ends_with('\'') && text[hole.end..].starts_with('\'');
        let before = &before[..before.len() - usize::from(is_quoted)];
        if before.matches('\'').count() % 2 == 1 {
            return None;
        }
        joined += before;
        let needs_brackets = hole.len() < text.len() && inside.contains(['=', '<', '>', '&', '|']);
        joined += &if needs_brackets {
            format!("({inside})")
        } else {
            inside.to_owned()
        };
        end = hole.end + usize::from(is_quoted);
    }
    joined += &text[end..];
    parse(scope, Mode::Condition, &joined)
        .is_ok()
        .then_some(joined)
}

/// Looks for a test that only a failure could make `wanted`, in a condition that `success()` is put before.
fn warn_of_hidden_success(source: &mut Source<'_, '_>, node: &Node, wanted: bool) {
    match &node.shape {
        Shape::Call(name @ ("!" | "&&" | "||"), operands) => {
            for operand in operands {
                warn_of_hidden_success(source, operand, wanted != (*name == "!"));
            }
        }
        _ => {
            let Some(test) = Comparison::of(node).filter(|it| it.is_negated != wanted) else {
                return;
            };
            let scope = source.scope;
            // In a step, `success()` is about the steps before it. Only the job's own `if` rules out a need.
            let needs_succeeded = scope.job.is_some_and(|job| !job.tests_status);
            let place = if test.reads("needs", "result") && needs_succeeded {
                test.is_with(&["failure", "cancelled", "skipped"])
                    .then_some("job")
            } else if test.reads("steps", "conclusion") {
                test.is_with(&["failure", "cancelled"]).then_some("step")
            } else {
                None
            };
            let Some(place) = place else { return };
            let function = if test.is_with(&["cancelled"]) {
                "always()"
            } else {
                "!cancelled()"
            };
            let word = quote(test.literal.as_str().unwrap_or_default());
            let message = format!(
                "the {place} never gets here after {word}, because its `if` implies `success()`"
            );
            source
                .report(&HIDDEN_SUCCESS, &node.span, message)
                .help([format!(
                    "give the {place}'s `if` a status function, as in `${{{{ {function} && … }}}}`"
                )]);
        }
    }
}
