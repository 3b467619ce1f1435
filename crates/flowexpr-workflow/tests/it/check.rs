//! What holds for the check of every format: detection, shared warnings, silencing, bounds and fixes.

use flowexpr::Dialect;
use flowexpr_workflow::{Finding, Profile, apply_fixes, check, check_detected};

fn findings(text: &str) -> Vec<Finding> {
    check(text, None, &Profile::default())
}

fn codes(text: &str) -> Vec<String> {
    findings(text)
        .iter()
        .map(|finding| finding.code().to_owned())
        .collect()
}

/// A flow document with one step that has these lines.
fn step(lines: &str) -> String {
    format!("flow: 1\ninputs: {{on: \"bool\", s: \"string\"}}\nsteps:\n  - id: a\n    {lines}\n")
}

#[test]
fn a_malformed_file_is_recognised_by_its_look() {
    for (text, dialect, code) in [
        ("flow: 1\nsteps: [\n", Some(Dialect::Flow), "syntax"),
        (
            "flow: 1\nflow: 1\nsteps: []\n",
            Some(Dialect::Flow),
            "syntax",
        ),
        (
            r#"{"steps": [{"id": "a", "op": "chat"},]}"#,
            Some(Dialect::Lemonade),
            "invalid_json",
        ),
        (
            r#"{"steps": [{"id": "a", "op": "chat""#,
            Some(Dialect::Lemonade),
            "invalid_json",
        ),
        (
            r#"{"contract": "algal.organism.v1", "cells": ["#,
            Some(Dialect::Algal),
            "PARSE_FAILED",
        ),
        (
            r#"{"apiVersion": "littleworkflow.dev/v0.1" "steps": []}"#,
            Some(Dialect::Lwir),
            "schema.invalid",
        ),
        (
            "steps:\n  - name: a\n    fn: m:f\n   type: io\n",
            Some(Dialect::Pyconveyor),
            "yaml_syntax",
        ),
        (
            "// Warm up\n{\"steps\":[{\"id\":\"a\",\"op\":\"load\"}]}",
            Some(Dialect::Lemonade),
            "invalid_json",
        ),
        (
            "```json\n{\"contract\": \"algal.organism.v1\"}\n```\n",
            Some(Dialect::Algal),
            "PARSE_FAILED",
        ),
        ("kind: Pod\n---\nkind: Service\n", None, "syntax"),
        (
            "jobs:\n  test:\n    steps: [{run: make}]\n",
            None,
            "unrecognised",
        ),
        ("", None, "unrecognised"),
    ] {
        let detected = check_detected(text, &Profile::default());
        let found: Vec<_> = detected.findings.iter().map(Finding::code).collect();
        assert_eq!((detected.dialect, found), (dialect, vec![code]), "{text}");
    }
}

#[test]
fn a_condition_with_one_verdict_is_a_warning_unless_it_is_a_literal() {
    for (condition, verdict) in [
        ("1 < 2", Some(true)),
        ("inputs.on or true", Some(true)),
        ("inputs.on and (1 > 2 or false)", Some(false)),
        ("inputs.on and true", None),
        ("'{{ false }}'", None),
        ("true", None),
    ] {
        let messages: Vec<_> = findings(&step(&format!("when: {condition}")))
            .into_iter()
            .map(|it| it.diagnostic.message)
            .collect();
        let expected =
            Vec::from_iter(verdict.map(|verdict| format!("this condition is always {verdict}")));
        assert_eq!(messages, expected, "{condition}");
    }
}

#[test]
fn only_an_unencoded_value_in_json_text_is_a_warning() {
    for (text, count) in [
        (r#"{"a": "{{ inputs.s }}", "b": [{{ inputs.s }} ]}"#, 2),
        (r#"{"a": {{ inputs.s | to_json }} }"#, 0),
        (r#"[{{ inputs.s | default("x") }}]"#, 0),
        (r#"[{{ inputs.s }}] said "no""#, 0),
    ] {
        assert_eq!(
            codes(&step(&format!("body: '{text}'"))),
            vec!["json-interpolation"; count],
            "{text}"
        );
    }
}

#[test]
fn a_comment_silences_the_warnings_that_it_names_on_its_line() {
    for (lines, left) in [
        ("when: 1 < 2 # flowexpr: allow constant-condition", 0),
        (
            "when: 1 < 2 # flowexpr: allow precedence, constant-condition: until launch\r",
            0,
        ),
        (
            "when: > # flowexpr: allow constant-condition\n      1 < 2",
            0,
        ),
        ("when: 1 < 2 # flowexpr: allow precedence", 1),
        ("when: 1 < 2\n    # flowexpr: allow constant-condition", 1),
        ("when: \"'# flowexpr: allow constant-condition ' == ''\"", 1),
        ("when: nothing # flowexpr: allow unknown_name", 1),
    ] {
        assert_eq!(codes(&step(lines)).len(), left, "{lines}");
    }
}

#[test]
fn a_thousand_findings_are_kept_with_errors_first_and_the_rest_are_counted() {
    let steps: String = (0..1_500)
        .map(|at| format!("  - {{id: s{at}, when: 1 < 2}}\n"))
        .collect();
    let text = format!("flow: 1\nsteps:\n{steps}  - {{id: last, when: nothing}}\n");
    let found = findings(&text);
    assert_eq!(found.len(), 1_001);
    assert!(found[999].is_error());
    assert_eq!(
        found[1_000].diagnostic.message,
        "501 more findings are not shown"
    );

    let mut profile = Profile::default();
    profile.allow.push("constant-condition".into());
    assert_eq!(check(&text, None, &profile).len(), 1);
}

#[test]
fn a_file_past_a_limit_is_one_finding() {
    let deep = format!(
        r#"{{"steps": [{{"id": "a", "op": "chat"}}], "x": {}{}}}"#,
        "[".repeat(300),
        "]".repeat(300)
    );
    for dialect in Dialect::ALL {
        let found = check(&deep, dialect, &Profile::default());
        assert_eq!(
            found.iter().map(Finding::code).collect::<Vec<_>>(),
            ["limit"],
            "{dialect}"
        );
    }
}

#[test]
fn a_column_far_into_a_line_counts_characters() {
    let before = format!(
        r#"{{"flow": 1, "note": "{}", "steps": [{{"id": "a", "when": ""#,
        "é語😀".repeat(500)
    );
    assert_eq!(
        findings(&format!("{before}nothing\"}}]}}"))[0]
            .position
            .column,
        before.chars().count() + 1
    );
}

#[test]
fn an_aliased_string_is_fixed_once_and_a_warning_never() {
    let text = |and| {
        format!(
            "\u{feff}{}",
            step(&format!(
                "when: &w inputs.on {and} inputs.on\n  - {{id: b, when: *w}}"
            ))
        )
    };
    assert_eq!(
        apply_fixes(&text("&&"), &findings(&text("&&"))),
        (text("and"), 1)
    );

    let grouped = step("n: '{{ -1 | abs }}'");
    assert_eq!(codes(&grouped), ["precedence"]);
    assert_eq!(apply_fixes(&grouped, &findings(&grouped)), (grouped, 0));
}
