//! A log in the Static Analysis Results Interchange Format, version 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use flowexpr::{Dialect, Severity};
use flowexpr_workflow::internals::LineIndex;
use flowexpr_workflow::{Finding, Position, Rule};
use serde_json::{Value, json};

use super::{CheckedFile, fingerprint, full_message, level};
use crate::uri;

pub(super) fn log(workflows: &[CheckedFile]) -> String {
    let (mut rules_by_code, mut results) = (BTreeMap::<_, Vec<&Rule>>::new(), Vec::new());
    for workflow in workflows
        .iter()
        .filter(|workflow| !workflow.findings.is_empty())
    {
        let uri = uri::of_path(Path::new(&workflow.input.to_string()));
        let (lines, fingerprints) = (LineIndex::new(&workflow.text), fingerprints(workflow));
        // A host's own format has the rules of `flow`, whatever its expressions are written in.
        let dialect = if workflow.host_format.is_some() {
            Some(Dialect::Flow)
        } else {
            workflow.dialect
        };
        let rules = || dialect.into_iter().flat_map(Rule::of).chain(Rule::shared());
        for finding in &workflow.findings {
            if let Some(rule) = rules().find(|rule| rule.code == finding.code()) {
                let namesakes = rules_by_code.entry(rule.code).or_default();
                if namesakes.iter().all(|other| other.summary != rule.summary) {
                    namesakes.push(rule);
                }
            }
            let mut result = result(finding, &uri, &lines);
            if let Some(fingerprint) = fingerprints.get(finding.position.line - 1) {
                result["partialFingerprints"] = json!({"primaryLocationLineHash": fingerprint});
            }
            results.push(result);
        }
    }
    let rules: Vec<_> = rules_by_code
        .values()
        .map(|namesakes| descriptor(namesakes))
        .collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "flowexpr", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

/// GitHub hashes the file as it is stored, so its byte order mark counts.
fn fingerprints(workflow: &CheckedFile) -> Vec<String> {
    let mark = str::from_utf8(&workflow.byte_order_mark).unwrap_or_default();
    fingerprint::of_lines(&[mark, &workflow.text].concat())
}

/// Describes one code. Formats may have rules of their own under the same code, and `namesakes` are those of this log.
fn descriptor(namesakes: &[&Rule]) -> Value {
    let Rule {
        code,
        severity,
        summary,
        ..
    } = namesakes[0];
    let summaries: Vec<_> = namesakes.iter().map(|rule| rule.summary).collect();
    let (level, meaning, silencing) = if *severity == Severity::Error {
        let meaning = "The format refuses such a file, or a run of it must fail.";
        ("error", meaning, "An error cannot be silenced.".to_owned())
    } else {
        let silencing = format!(
            "If it is meant, write `# flowexpr: allow {code}` on its line, or list `{code}` under `allow` in `flowexpr.toml`."
        );
        (
            "warning",
            "That is legal, but probably not meant.",
            silencing,
        )
    };
    let description = format!("{} {meaning}", summaries.join(" "));
    let help = format!(
        "{description}\n\nRun `flowexpr check` on the file to see the finding in its line, and add `--fix` to apply the \
         fixes that are safe. {silencing}"
    );
    let mut help = message(&help);
    help["markdown"] = help["text"].clone();
    json!({
        "id": code,
        "shortDescription": message(summary),
        "fullDescription": message(&description),
        "help": help,
        "defaultConfiguration": {"level": level},
    })
}

fn result(finding: &Finding, uri: &str, lines: &LineIndex) -> Value {
    let (start, end) = (
        finding.position,
        lines.position(&finding.diagnostic.source, finding.diagnostic.span.end),
    );
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region(start, end)}});
    if !finding.path.is_empty() {
        location["logicalLocations"] = json!([{"fullyQualifiedName": finding.path}]);
    }
    let mut result = json!({
        "ruleId": finding.code(),
        "level": level(finding),
        "message": message(&full_message(finding)),
        "locations": [location],
    });
    if let Some((fix, (start, end))) = finding.diagnostic.fix.as_ref().zip(finding.fix_range) {
        let replacement = json!({"deletedRegion": region(start, end), "insertedContent": {"text": fix.replacement}});
        result["fixes"] = json!([{
            "artifactChanges": [{"artifactLocation": {"uri": uri}, "replacements": [replacement]}],
            "properties": {"safe": finding.fix_is_safe},
        }]);
    }
    result
}

fn region(start: Position, end: Position) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

/// In a message, single braces mark a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text }})
}
