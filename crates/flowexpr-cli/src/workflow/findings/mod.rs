//! Findings as text, in each of the output formats.

mod fingerprint;
mod github;
mod sarif;

use flowexpr::Data;
use flowexpr_workflow::{Finding, Position};

use super::CheckedFile;
use crate::report::printable;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// Each finding over its line of the file
    Human,
    /// File, line and key path, then the message
    Concise,
    /// One array of findings
    Json,
    /// A SARIF 2.1.0 log, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// The findings of all `workflows`. Only the human layout has `colour`.
pub fn render(workflows: &[CheckedFile], layout: Layout, colour: bool) -> String {
    let findings = workflows.iter().flat_map(|workflow| {
        let file = workflow.input.to_string();
        workflow
            .findings
            .iter()
            .map(move |finding| (file.clone(), finding))
    });
    match layout {
        Layout::Human => findings
            .map(|(file, finding)| human(&file, finding, colour))
            .collect(),
        Layout::Concise => findings
            .map(|(file, finding)| concise(&file, finding))
            .collect(),
        Layout::Github => findings
            .map(|(file, finding)| github::annotation(&file, finding))
            .collect(),
        Layout::Sarif => sarif::log(workflows),
        Layout::Json => {
            let findings = workflows.iter().flat_map(|workflow| {
                workflow
                    .findings
                    .iter()
                    .map(|finding| json(workflow, finding))
            });
            let lines: Vec<_> = findings.map(|finding| format!("\n  {finding}")).collect();
            if lines.is_empty() {
                "[]\n".to_owned()
            } else {
                format!("[{}\n]\n", lines.join(","))
            }
        }
    }
}

fn human(file: &str, finding: &Finding, colour: bool) -> String {
    let Position { line, column } = finding.position;
    format!(
        "{}\n\n",
        finding
            .diagnostic
            .render_at(&printable(file), line, column, colour)
            .trim_end()
    )
}

fn concise(file: &str, finding: &Finding) -> String {
    let message = &finding.diagnostic.message;
    let place = format!("{file}:{}  {}", finding.line, finding.path);
    let said = if finding.is_error() {
        format!("  {message}")
    } else {
        format!("  Warning ({}): {message}", finding.code())
    };
    let help = finding
        .diagnostic
        .help
        .iter()
        .map(|help| format!("  {help}"));
    [place, said]
        .into_iter()
        .chain(help)
        .map(|line| printable(line.trim_end()) + "\n")
        .chain(["\n".into()])
        .collect()
}

fn json(workflow: &CheckedFile, finding: &Finding) -> Data {
    let file = workflow.input.to_string();
    match finding.to_json_in(&workflow.byte_order_mark) {
        Data::Map(fields) => Data::map(
            [("file", file.as_str().into())]
                .into_iter()
                .chain(fields.iter().map(|(name, value)| (name, value.clone()))),
        ),
        other => other,
    }
}

/// The message and the suggestions, a line for each.
fn full_message(finding: &Finding) -> String {
    let lines = [&finding.diagnostic.message]
        .into_iter()
        .chain(&finding.diagnostic.help);
    lines
        .map(|line| printable(line))
        .collect::<Vec<_>>()
        .join("\n")
}

fn level(finding: &Finding) -> &'static str {
    if finding.is_error() {
        "error"
    } else {
        "warning"
    }
}
