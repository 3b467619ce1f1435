//! A log in the Static Analysis Results Interchange Format, version 2.1.0.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use flowexpr::Dialect;
use flowexpr_workflow::internals::LineIndex;
use flowexpr_workflow::{Finding, Position, Rule};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{CheckedFile, full_message, level};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub(super) fn log(workflows: &[CheckedFile]) -> String {
    let (mut summaries, mut results) = (BTreeMap::new(), Vec::new());
    for workflow in workflows
        .iter()
        .filter(|workflow| !workflow.findings.is_empty())
    {
        let (uri, lines) = (
            uri(&workflow.input.to_string()),
            LineIndex::new(&workflow.text),
        );
        // A host's own format has the rules of `flow`, whatever its expressions are written in.
        let dialect = if workflow.host_format.is_some() {
            Some(Dialect::Flow)
        } else {
            workflow.dialect
        };
        let rules = || dialect.into_iter().flat_map(Rule::of).chain(Rule::shared());
        for finding in &workflow.findings {
            summaries.extend(
                rules()
                    .find(|rule| rule.code == finding.code())
                    .map(|rule| (rule.code, rule.summary)),
            );
            results.push(result(finding, &uri, &lines));
        }
    }
    let rule = |(code, summary)| json!({"id": code, "shortDescription": message(summary)});
    let rules: Vec<_> = summaries.into_iter().map(rule).collect();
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

fn uri(file: &str) -> String {
    let path = utf8_percent_encode(&file.replace(MAIN_SEPARATOR, "/"), ESCAPED_IN_URI).to_string();
    if Path::new(file).is_absolute() {
        format!("file:///{}", path.trim_start_matches('/'))
    } else {
        path
    }
}
