//! A run as people read it: a line for each step, with its details indented below.

use flowexpr::{Data, Error};
use flowexpr_workflow::{Report, Status, StepReport, to_yaml};

use crate::report::{indented, printable};

/// The width of the column of statuses.
const MARGIN: usize = 11;

pub fn render(report: &Report, max_bytes: usize) -> Result<String, Error> {
    let mut text = String::new();
    for entry in &report.steps {
        text += &step(entry)?;
        if text.len() > max_bytes {
            return Err(Error::limit("the report is too large", "result_bytes", max_bytes));
        }
    }
    text += match report.status {
        Status::Completed => "\nThe run completed.\n",
        Status::Failed => "\nThe run failed.\n",
        _ => "\nThe run is waiting for a result.\n",
    };
    if let Some(output) = report.output.as_ref().filter(|output| **output != Data::Null) {
        text += &indented(&to_yaml(&Data::map([("output", output.clone())]))?, 0);
    }
    Ok(text)
}

fn step(step: &StepReport) -> Result<String, Error> {
    let mut line = format!("{:MARGIN$}{}", step.status.name(), step.id);
    line.extend(step.delay.iter().map(|delay| format!(" after {}", delay.to_string().trim_matches('"'))));
    line.extend(step.next.iter().map(|next| format!(" -> {next}")));
    line.extend(step.reason.iter().map(|reason| format!(" ({reason})")));
    line.extend(step.error.iter().map(|fault| format!(": {}", fault.message)));
    let mut text = printable(&line) + "\n";
    if let Some(params) = step.params.as_ref().filter(|params| !matches!(params, Data::Map(map) if map.is_empty())) {
        text += &indented(&to_yaml(params)?, MARGIN + 2);
    }
    for explanation in step.conditions.iter().filter_map(|verdict| verdict.explanation.as_ref()) {
        text.extend(explanation.to_string().lines().map(|line| indented(&format!("| {line}"), MARGIN)));
    }
    Ok(text)
}
