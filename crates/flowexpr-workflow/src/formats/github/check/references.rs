//! Warns of a path that reads a step, job, output, input, matrix key or variable that is not there, and so gives null.

use std::ops::Range;

use flowexpr::Segment;
use flowexpr::internals::github::{Node, Shape, same_name};
use flowexpr::internals::suggest::{Hint, quote};

use super::contexts::{GITHUB_MEMBERS, RUNNER_MEMBERS};
use super::expressions::Source;
use super::names::Names;
use super::scope::Outputs;
use crate::formats::github::rules::{NOT_NEEDED, UNDECLARED, UNKNOWN_STEP};
use crate::lint::slips::is_like;
use crate::lint::{Finding, Rule};

/// A root and the literal keys after it.
#[derive(Clone, Copy)]
pub(super) struct Reference<'n>(&'n [(Segment, Range<usize>)]);

/// One key of a [`Reference`].
#[derive(Clone, Copy)]
pub(super) struct Key<'n> {
    pub name: &'n str,
    span: &'n Range<usize>,
}

impl<'n> Reference<'n> {
    pub fn of(node: &'n Node) -> Option<Self> {
        match &node.shape {
            Shape::Path(segments) => Some(Self(segments)),
            _ => None,
        }
    }

    /// The key at `position`, where 0 is the root.
    pub fn key(self, position: usize) -> Option<Key<'n>> {
        match self.0.get(position)? {
            (Segment::Key(name), span) => Some(Key { name, span }),
            _ => None,
        }
    }

    /// Whether it is all of `pattern`, in which `?` stands for any key.
    pub fn is(self, pattern: &[&str]) -> bool {
        let fits = |((segment, _), wanted): (&(Segment, _), &&str)| match (segment, *wanted) {
            (Segment::Key(_), "?") | (Segment::Each, "*") => true,
            (Segment::Key(key), _) => same_name(wanted, key),
            _ => false,
        };
        self.0.len() == pattern.len() && self.0.iter().zip(pattern).all(fits)
    }

    /// Whether it has a `*`, and so gives an array.
    pub fn has_filter(self) -> bool {
        self.0.iter().any(|(segment, _)| *segment == Segment::Each)
    }

    /// The name of the output that it reads of a step or job.
    fn output(self) -> Option<Key<'n>> {
        self.key(2).filter(|key| same_name(key.name, "outputs"))?;
        self.key(3)
    }
}

pub(super) fn lint(source: &mut Source<'_, '_>, node: &Node) {
    let Some(reference) = Reference::of(node) else {
        return;
    };
    let (Some(root), Some(key)) = (reference.key(0), reference.key(1)) else {
        return;
    };
    match root.name {
        "steps" => lint_step(source, reference, key),
        "needs" => lint_need(source, reference, key),
        "jobs" => lint_job(source, reference, key),
        "inputs" => lint_input(source, key),
        "matrix" => lint_matrix_key(source, key),
        "env" => lint_variable(source, key),
        "github" => lint_slip(source, root, key, GITHUB_MEMBERS),
        "runner" => lint_slip(source, root, key, RUNNER_MEMBERS),
        _ => {}
    }
    if let Some(member) = reference.key(2) {
        lint_member(source, root, member);
    }
}

/// GitHub adds members to its own contexts often, so only a key that is very close to a known one is reported.
fn lint_slip(source: &mut Source<'_, '_>, root: Key<'_>, key: Key<'_>, members: &[&str]) {
    if members.iter().any(|member| same_name(member, key.name)) {
        return;
    }
    if let Some(meant) = members.iter().find(|member| is_like(key.name, member)) {
        let message = format!("`{}` has no member {}", root.name, quote(key.name));
        report(source, &UNDECLARED, key, message, Some(Hint::meant(meant)));
    }
}

/// Looks at the key after the id of a step or a job, as in `steps.build.output`.
fn lint_member(source: &mut Source<'_, '_>, root: Key<'_>, key: Key<'_>) {
    let (noun, members): (_, &[&str]) = match root.name {
        "steps" => ("step", &["outputs", "outcome", "conclusion"]),
        "needs" | "jobs" => ("job", &["outputs", "result"]),
        _ => return,
    };
    if !members.iter().any(|member| same_name(member, key.name)) {
        let all = || members.iter().copied();
        let hint = source.diagnostics.hint(key.name, "members", all);
        let message = format!("a {noun} has no member {}", quote(key.name));
        report(source, &UNDECLARED, key, message, hint);
    }
}

fn lint_step(source: &mut Source<'_, '_>, reference: Reference<'_>, id: Key<'_>) {
    let scope = source.scope;
    let Some(steps) = scope.steps else { return };
    let Some(step) = steps.get(id.name) else {
        let earlier = || {
            let earlier = steps.iter().take_while(|it| scope.comes_after(&it.facts));
            earlier.map(|it| it.text.as_str())
        };
        let hint = source.diagnostics.hint(id.name, "earlier steps", earlier);
        let hint = hint.or_else(|| {
            Some(Hint::plain(
                "a step is read by its `id`, and only in its own job or action",
            ))
        });
        let message = format!("there is no step {}", quote(id.name));
        report(source, &UNKNOWN_STEP, id, message, hint);
        return;
    };
    if scope.comes_after(&step.facts) {
        return lint_output(source, reference, "step", id, &step.facts.outputs);
    }
    let is_own = scope
        .step
        .is_some_and(|own| own.position == step.facts.position);
    let (message, help) = match is_own {
        true => ("is this very step", "read it in a later step"),
        false => ("runs only later", "move that step before this one"),
    };
    let message = format!("{} {message}, so it is null here", quote(id.name));
    report(source, &UNKNOWN_STEP, id, message, Some(Hint::plain(help)));
}

fn lint_need(source: &mut Source<'_, '_>, reference: Reference<'_>, id: Key<'_>) {
    let (file, Some(own)) = (source.scope.file, source.scope.job) else {
        return;
    };
    let name = quote(id.name);
    match (own.needs.get(id.name), file.jobs.get(id.name)) {
        (Some(_), Some(job)) => lint_output(source, reference, "job", id, &job.facts),
        // The entry of `needs` has an error.
        (Some(_), None) => {}
        (None, Some(job)) => {
            let message = format!("this job does not need {name}, so it reads null");
            let help = format!(
                "add `{}` to its `needs`; a need of a need does not count",
                job.text
            );
            report(source, &NOT_NEEDED, id, message, Some(Hint::plain(help)));
        }
        (None, None) => {
            let needs = || own.needs.texts();
            let hint = source.diagnostics.hint(id.name, "needs of this job", needs);
            report(
                source,
                &NOT_NEEDED,
                id,
                format!("there is no job {name}"),
                hint,
            );
        }
    }
}

fn lint_job(source: &mut Source<'_, '_>, reference: Reference<'_>, id: Key<'_>) {
    let jobs = &source.scope.file.jobs;
    match jobs.get(id.name) {
        Some(job) => lint_output(source, reference, "job", id, &job.facts),
        None => _ = report_undeclared(source, jobs, id, "the workflow has no job", "jobs"),
    }
}

/// Looks at the output that `reference` reads of the job or step `id`, if it reads one.
fn lint_output(
    source: &mut Source<'_, '_>,
    reference: Reference<'_>,
    noun: &str,
    id: Key<'_>,
    declared: &Outputs,
) {
    if let Some((output, declared)) = reference
        .output()
        .zip(declared.as_ref().map(|it| &it.names))
        && declared.get(output.name).is_none()
    {
        let opening = format!("the {noun} {} has no output", quote(id.name));
        let has_none = declared.iter().next().is_none();
        report_undeclared(source, declared, output, &opening, "outputs")
            .help(has_none.then_some("only what is declared under `outputs` is passed on"));
    }
}

fn lint_input(source: &mut Source<'_, '_>, key: Key<'_>) {
    let file = source.scope.file;
    if file.inputs.get(key.name).is_none() {
        let opening = match file.is_action {
            true => "the action has no input",
            false => "no trigger declares the input",
        };
        report_undeclared(source, &file.inputs, key, opening, "inputs");
    }
}

fn lint_matrix_key(source: &mut Source<'_, '_>, key: Key<'_>) {
    if let Some(matrix) = source.scope.job.map(|job| &job.matrix)
        && matrix.are_all
        && matrix.keys.get(key.name).is_none()
    {
        let opening = match matrix.keys.iter().next() {
            Some(_) => "no leg of the matrix has",
            None => "this job has no matrix to give",
        };
        report_undeclared(source, &matrix.keys, key, opening, "keys");
    }
}

/// Any step may set further variables, so only a name that is declared in another case is suspect.
fn lint_variable(source: &mut Source<'_, '_>, key: Key<'_>) {
    let scope = source.scope;
    let declared = || scope.variables().filter_map(|names| names.get(key.name));
    if declared().all(|variable| variable.text != key.name)
        && !scope.job.is_some_and(|job| job.is_on_windows)
        && let Some(other) = declared().next()
    {
        let message = format!("there is no variable {} in this case", quote(key.name));
        report(
            source,
            &UNDECLARED,
            key,
            message,
            Some(Hint::meant(&other.text)),
        )
        .help(["the keys of `env` are case-sensitive, except on Windows"]);
    }
}

/// Reports that `key` is not among `names`. The message is `opening` and then the key.
fn report_undeclared<'f, T>(
    source: &'f mut Source<'_, '_>,
    names: &Names<T>,
    key: Key<'_>,
    opening: &str,
    plural: &str,
) -> &'f mut Finding {
    let hint = source.diagnostics.hint(key.name, plural, || names.texts());
    let message = format!("{opening} {}", quote(key.name));
    report(source, &UNDECLARED, key, message, hint)
}

fn report<'f>(
    source: &'f mut Source<'_, '_>,
    rule: &Rule,
    key: Key<'_>,
    message: String,
    hint: Option<Hint>,
) -> &'f mut Finding {
    let span = key.span.clone();
    (source.diagnostics).report_name_in(rule, source.site, span, message, hint)
}
