//! A run as people read it: a line for each step, with its details indented below.
//!
//! The items, rounds, attempts and inner steps of a step stand indented below it. An entry that would only repeat what
//! those say is left out, and a failure has its message only where it arose.

use std::collections::HashMap;

use flowexpr::{Data, Error, Secrets};
use flowexpr_workflow::{Fault, Report, Status, StepReport, to_yaml};

use crate::report::{indented, printable};

/// The width of the column of statuses.
const MARGIN: usize = 11;

pub fn render(report: &Report, max_bytes: usize) -> Result<String, Error> {
    let mut text = String::new();
    // These are the entries around the current one, each with whether it has a line.
    let mut around: Vec<(&StepReport, bool)> = Vec::new();
    let mut last_params = HashMap::new();
    for (at, entry) in report.steps.iter().enumerate() {
        while around.pop_if(|(outer, _)| !holds(outer, entry)).is_some() {}
        let has_inner = report
            .steps
            .get(at + 1)
            .is_some_and(|next| holds(entry, next));
        let error = entry
            .error
            .as_ref()
            .filter(|fault| !has_inner || fault.step.as_ref() == Some(&entry.id));
        let is_bypassed = around
            .last()
            .is_some_and(|(outer, _)| matches!(outer.status, Status::Skipped | Status::Pending));
        let is_explained = entry
            .conditions
            .iter()
            .any(|verdict| verdict.explanation.is_some());
        let says_nothing = has_inner
            && !around.is_empty()
            && entry.reason.is_none()
            && error.is_none()
            && !is_explained;
        let is_shown = !is_bypassed && (!says_nothing || entry.status == Status::Pending);
        if is_shown {
            let depth = around.iter().filter(|(_, is_shown)| *is_shown).count();
            let params = entry
                .params
                .as_ref()
                .filter(|params| !matches!(params, Data::Map(map) if map.is_empty()));
            let looks_alike = params
                .is_some_and(|params| last_params.insert(&entry.name, params) == Some(params));
            // Masks look alike whatever they hide.
            let repeats = looks_alike && depth > 0 && !params.is_some_and(holds_mask);
            text += &line(entry, depth, repeats, error);
            text += &details(entry, MARGIN + 2 * depth, params.filter(|_| !repeats))?;
        }
        around.push((entry, is_shown));
        if text.len() > max_bytes {
            return Err(Error::limit(
                "the report is too large",
                "result_bytes",
                max_bytes,
            ));
        }
    }
    text += match report.status {
        Status::Completed => "\nThe run completed.\n",
        Status::Failed => "\nThe run failed.\n",
        _ => "\nThe run is waiting for a result.\n",
    };
    Ok(text + &output(report)?)
}

/// The output of the run, if it has one.
pub fn output(report: &Report) -> Result<String, Error> {
    match &report.output {
        None | Some(Data::Null) => Ok(String::new()),
        Some(output) => Ok(indented(
            &to_yaml(&Data::map([("output", output.clone())]))?,
            0,
        )),
    }
}

/// Whether `inner` is an item, a round, an attempt or an inner step of `outer`, or lies inside one.
fn holds(outer: &StepReport, inner: &StepReport) -> bool {
    let Some(rest) = inner
        .id
        .strip_prefix(&outer.id)
        .filter(|_| inner.id != inner.name)
    else {
        return false;
    };
    let is_in_group = rest.starts_with(['/', '[', '#']) && rest.contains('/');
    is_in_group || inner.is_part && rest.starts_with(['[', '#', '@'])
}

fn holds_mask(value: &Data) -> bool {
    match value {
        Data::List(items) => items.iter().any(holds_mask),
        Data::Map(map) => map
            .iter()
            .any(|(key, value)| key.contains(Secrets::MASK) || holds_mask(value)),
        _ => value
            .as_str()
            .is_some_and(|text| text.contains(Secrets::MASK)),
    }
}

fn line(step: &StepReport, depth: usize, repeats_params: bool, error: Option<&Fault>) -> String {
    let mut line = format!(
        "{:margin$}{}",
        step.status.name(),
        step.id,
        margin = MARGIN + 2 * depth
    );
    line.extend(
        step.delay
            .iter()
            .map(|delay| format!(" after {}", delay.to_string().trim_matches('"'))),
    );
    line.extend(step.next.iter().map(|next| format!(" -> {next}")));
    let notes: Vec<_> = repeats_params
        .then_some("parameters as above")
        .into_iter()
        .chain(step.reason.as_deref())
        .collect();
    if !notes.is_empty() {
        line += &format!(" ({})", notes.join("; "));
    }
    line.extend(error.map(|fault| format!(": {}", fault.message)));
    printable(&line) + "\n"
}

/// The lines under that of a step: `params`, and the explanations of its conditions.
pub fn details(step: &StepReport, margin: usize, params: Option<&Data>) -> Result<String, Error> {
    let mut text = params
        .map(to_yaml)
        .transpose()?
        .map(|params| indented(&params, margin + 2))
        .unwrap_or_default();
    for explanation in step
        .conditions
        .iter()
        .filter_map(|verdict| verdict.explanation.as_ref())
    {
        text.extend(
            explanation
                .to_string()
                .lines()
                .map(|line| indented(&format!("| {line}"), margin)),
        );
    }
    Ok(text)
}
