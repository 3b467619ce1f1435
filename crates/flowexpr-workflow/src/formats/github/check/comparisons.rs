//! Warns of a comparison or a choice that cannot come out as its author meant.

use flowexpr::internals::github::{Node, Shape, is_true, same_name};
use flowexpr::internals::suggest::{Hint, listing, quote};
use flowexpr::{Data, ToValue};

use super::expressions::Source;
use super::references::Reference;
use super::schema::EVENTS;
use super::scope::Scope;
use crate::formats::github::model::InputType;
use crate::formats::github::rules::{FALSY_BRANCH, IMPOSSIBLE_VALUE, TEXT_AS_BOOLEAN};

pub(super) const RESULTS: [&str; 4] = ["success", "failure", "cancelled", "skipped"];

/// What people write for a result that is too unlike it to count as a misspelling.
const RESULT_SYNONYMS: [(&str, &[&str]); 2] = [
    (
        "success",
        &["succeeded", "successful", "passed", "completed", "ok"],
    ),
    ("failure", &["failed", "fail", "error"]),
];

/// The paths whose value is always text.
const TEXTS: [&[&str]; 6] = [
    &["steps", "?", "outputs", "?"],
    &["needs", "?", "outputs", "?"],
    &["jobs", "?", "outputs", "?"],
    &["env", "?"],
    &["vars", "?"],
    &["github", "event", "inputs", "?"],
];

/// A test of whether a path has a literal value: `==`, `!=`, or `contains` on a path with `*`.
pub(super) struct Comparison<'n> {
    pub reference: Reference<'n>,
    pub literal: &'n Data,
    pub is_negated: bool,
    path_node: &'n Node,
    literal_node: &'n Node,
}

impl<'n> Comparison<'n> {
    pub fn of(node: &'n Node) -> Option<Self> {
        let Shape::Call(operator @ ("==" | "!=" | "contains"), operands) = &node.shape else {
            return None;
        };
        let [left, right] = &operands[..] else {
            return None;
        };
        let read = |path_node: &'n Node, literal_node: &'n Node| match &literal_node.shape {
            Shape::Literal(literal) => Some(Self {
                reference: Reference::of(path_node)?,
                literal,
                is_negated: *operator == "!=",
                path_node,
                literal_node,
            }),
            _ => None,
        };
        match *operator {
            // On one text, `contains` looks for a part of it.
            "contains" => read(left, right).filter(|it| it.reference.has_filter()),
            _ => read(left, right).or_else(|| read(right, left)),
        }
    }

    /// Whether its path is `ROOT.ID.member`, or the same of all the ids.
    pub fn reads(&self, root: &str, member: &str) -> bool {
        self.reference.is(&[root, "?", member]) || self.reference.is(&[root, "*", member])
    }

    /// Whether its literal is one of these words, in any case.
    pub fn is_with(&self, words: &[&str]) -> bool {
        let text = self.literal.as_str();
        text.is_some_and(|text| words.iter().any(|word| same_name(word, text)))
    }
}

pub(super) fn lint(source: &mut Source<'_, '_>, node: &Node) {
    if let Some(comparison) = Comparison::of(node) {
        lint_booleans(source, &comparison);
        lint_result(source, &comparison);
        lint_event(source, &comparison);
    } else if let Shape::Call("||", alternatives) = &node.shape {
        let (_, before_last) = alternatives.split_last().unwrap_or((node, &[]));
        before_last.iter().for_each(|it| lint_branch(source, it));
    }
}

/// The type of what `reference` reads, if that is known.
fn type_of(scope: Scope<'_>, reference: Reference<'_>) -> Option<InputType> {
    if reference.is(&["inputs", "?"]) {
        return scope.file.inputs.get(reference.key(1)?.name)?.facts;
    }
    let is_text = TEXTS.iter().any(|pattern| reference.is(pattern));
    is_text.then_some(InputType::String)
}

/// Values of different types are compared as numbers, and neither word is a number.
fn lint_booleans(source: &mut Source<'_, '_>, comparison: &Comparison<'_>) {
    let (problem, meant) = match (
        type_of(source.scope, comparison.reference),
        comparison.literal,
    ) {
        (Some(InputType::String), Data::Bool(word)) => (
            format!("is text, and the text `'{word}'` does not equal `{word}`"),
            format!("'{word}'"),
        ),
        (Some(InputType::Boolean), Data::Str(word)) if comparison.is_with(&["true", "false"]) => (
            format!("is a boolean, which never equals the text `'{word}'`"),
            word.to_ascii_lowercase(),
        ),
        _ => return,
    };
    let message = format!("{} {problem}", quote(&source.text_of(comparison.path_node)));
    let (span, help) = (&comparison.literal_node.span, format!("write `{meant}`"));
    let fix = source.edit(span, meant);
    source
        .report(&TEXT_AS_BOOLEAN, span, message)
        .help([help])
        .guess(fix);
}

fn lint_result(source: &mut Source<'_, '_>, comparison: &Comparison<'_>) {
    let members = [
        ("needs", "result"),
        ("jobs", "result"),
        ("steps", "outcome"),
        ("steps", "conclusion"),
    ];
    let reads_result = members
        .iter()
        .any(|(root, member)| comparison.reads(root, member));
    if reads_result && !comparison.is_with(&RESULTS) {
        let mut synonyms = RESULT_SYNONYMS.iter();
        let hint = match synonyms.find(|(_, words)| comparison.is_with(words)) {
            Some((meant, _)) => Some(Hint::meant(meant)),
            None => (comparison.literal.as_str()).and_then(|word| Hint::nearest(word, RESULTS)),
        };
        let help = format!("it is one of {}", listing(RESULTS));
        report_impossible(source, comparison, hint, help);
    }
}

fn lint_event(source: &mut Source<'_, '_>, comparison: &Comparison<'_>) {
    if let Some((events, name)) = source
        .scope
        .file
        .events
        .as_ref()
        .zip(comparison.literal.as_str())
        && comparison.reference.is(&["github", "event_name"])
        && events.get(name).is_none()
    {
        let hint = source.diagnostics.hint(name, "events", || events.texts());
        // One real event is no misspelling of another, however alike they are.
        let hint = hint.filter(|it| it.meant.is_some() && !EVENTS.known.contains(&name));
        let help = format!("`on` has only {}", listing(events.texts().take(20)));
        report_impossible(source, comparison, hint, help);
    }
}

fn report_impossible(
    source: &mut Source<'_, '_>,
    comparison: &Comparison<'_>,
    hint: Option<Hint>,
    help: String,
) {
    let [path, literal] =
        [comparison.path_node, comparison.literal_node].map(|node| quote(&source.text_of(node)));
    let span = &comparison.literal_node.span;
    let meant = hint.as_ref().and_then(|hint| hint.meant.as_ref());
    let fix = meant.and_then(|meant| source.edit(span, format!("'{meant}'")));
    source
        .report(
            &IMPOSSIBLE_VALUE,
            span,
            format!("{path} is never {literal}"),
        )
        .help(hint.map(|hint| hint.text))
        .help([help])
        .guess(fix);
}

/// Looks at an operand of `||` that has another after it.
fn lint_branch(source: &mut Source<'_, '_>, alternative: &Node) {
    if let Shape::Call("&&", operands) = &alternative.shape
        && let Some(last) = operands.last()
        && matches!(&last.shape, Shape::Literal(value) if !is_true(value.to_value()))
    {
        let value = quote(&source.text_of(last));
        let message = format!("{value} counts as false, so the `||` after it always takes over");
        source.report(&FALSY_BRANCH, &last.span, message).help([
            "negate the test and swap the two values, or write `case(test, value, otherwise)`",
        ]);
    }
}
