//! Recorded cases, and the rule by which a response meets a case's expectation.

use serde_json::Value;

/// The folder of the case files. Each line of one is a request with the response that it expects.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance");

/// Returns the cases on expressions and documents.
pub fn lines() -> Vec<String> {
    lines_in(FOLDER)
}

/// Returns the cases that need a stepper.
pub fn run_lines() -> Vec<String> {
    lines_in(&format!("{FOLDER}/runs"))
}

fn lines_in(folder: &str) -> Vec<String> {
    let mut files: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    files.sort();
    let texts = files
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap());
    let lines: Vec<_> = texts
        .flat_map(|text| {
            text.split_terminator('\n')
                .map(str::to_owned)
                .collect::<Vec<_>>()
        })
        .collect();
    assert!(!lines.is_empty(), "there are no cases");
    lines
}

/// Compares two values, taking `2` to equal `2.0` and ignoring the order of keys.
pub fn same(want: &Value, got: &Value) -> bool {
    match (want, got) {
        (Value::Number(want), Value::Number(got)) if want.is_f64() || got.is_f64() => {
            want.as_f64() == got.as_f64()
        }
        (Value::Array(want), Value::Array(got)) => {
            want.len() == got.len() && want.iter().zip(got).all(|(want, got)| same(want, got))
        }
        (Value::Object(fields), Value::Object(others)) => {
            fields.len() == others.len() && covers(want, got)
        }
        _ => want == got,
    }
}

/// Returns whether `got` has every field of `want`, with the same value.
fn covers(want: &Value, got: &Value) -> bool {
    want.as_object()
        .unwrap()
        .iter()
        .all(|(key, want)| got.get(key).is_some_and(|got| same(want, got)))
}

/// Returns whether the errors among `got` match `want` one to one, in any order.
fn has_findings(want: &[Value], got: &[Value]) -> bool {
    let mut errors: Vec<_> = got
        .iter()
        .filter(|finding| finding["severity"] == "error")
        .collect();
    let mut want: Vec<_> = want.iter().collect();
    // The most specific expectation chooses first, so that a vaguer one does not take its finding.
    want.sort_by_key(|finding| std::cmp::Reverse(finding.as_object().unwrap().len()));
    want.iter().all(|want| {
        errors
            .iter()
            .position(|got| covers(want, got))
            .map(|at| errors.remove(at))
            .is_some()
    }) && errors.is_empty()
}

/// Returns whether `response` meets the expectation of a case. Only the fields that `expect` names are compared.
pub fn passes(expect: &Value, response: &Value) -> bool {
    match (expect.get("error"), expect["findings"].as_array()) {
        (Some(error), _) => covers(error, &response["error"]),
        (_, Some(findings)) => response["findings"]
            .as_array()
            .is_some_and(|got| has_findings(findings, got)),
        _ => response.get("error").is_none() && covers(expect, response),
    }
}
