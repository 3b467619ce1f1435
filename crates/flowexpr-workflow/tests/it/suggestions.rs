//! Each suggestion of a finding is also a fix, which makes the fault go.

use flowexpr::Data;
use flowexpr_workflow::{Finding, Profile, apply_fixes, check};

fn findings(text: &str) -> Vec<Finding> {
    check(text, None, &Profile::default())
}

fn flow(rest: &str) -> String {
    let steps =
        "steps:\n- {id: fetch, uses: x}\n- {id: get-rows, uses: x}\n- id: last\n  uses: x\n  ";
    format!(
        "flow: 2\ninputs: {{limit: 'int', \"it's\": 'int', level: 'enum[low, high]'}}\n{steps}{rest}\n"
    )
}

fn recipe(rest: &str) -> String {
    format!(
        r#"{{"inputs": {{"model": "m"}}, "steps": [{{"id": "first", "op": "chat"}}, {{"id": "b", {rest}}}, {{"id": "last", "op": "chat"}}]}}"#
    )
}

fn pipeline(rest: &str) -> String {
    format!(
        "steps:\n  - {{name: fetch, type: io, fn: 'm:f'}}\n  - name: b\n    fn: m:f\n    {rest}\n"
    )
}

fn lwir(rest: &str) -> String {
    let first = r#"{"id": "fetch", "uses": "tool.call", "with": {"tool": "t"}}"#;
    format!(
        r#"{{"apiVersion": "littleworkflow.dev/v0.1", "steps": [{first}, {{"id": "b", {rest}}}]}}"#
    )
}

fn organism(rest: &str) -> String {
    let cell = format!(
        r#"{{"id": "sink", "kind": "expr", "expr": {{"contract": "algal.expr.v1", "program": {rest}}}}}"#
    );
    format!(r#"{{"contract": "algal.organism.v1", "cells": [{cell}]}}"#)
}

/// A function that makes a file, the part of that file with a mistake, and the same part when it is mended.
type Mistake = (fn(&str) -> String, &'static str, &'static str);

const MISTAKES: &[Mistake] = &[
    (
        flow,
        "when: steps.fetsh.status == 'completed'",
        "when: steps.fetch.status == 'completed'",
    ),
    (
        flow,
        "when: steps['fetsh'].status == 'completed'",
        "when: steps['fetch'].status == 'completed'",
    ),
    (
        flow,
        "when: steps.fetch.status == 'skiped'",
        "when: steps.fetch.status == 'skipped'",
    ),
    (
        flow,
        "when: steps.fetch.stauts == 'skipped'",
        "when: steps.fetch.status == 'skipped'",
    ),
    (
        flow,
        "when: steps.get_rows.output",
        r#"when: steps["get-rows"].output"#,
    ),
    (
        flow,
        r#"when: "steps.get_rows.output""#,
        r#"when: "steps[\"get-rows\"].output""#,
    ),
    (
        flow,
        "when: 'inputs.its > 1'",
        r#"when: 'inputs["it''s"] > 1'"#,
    ),
    (
        flow,
        "when: >-\n    1 <\n    inputs.limt",
        "when: >-\n    1 <\n    inputs.limit",
    ),
    (flow, "when: imputs.limit > 1", "when: inputs.limit > 1"),
    (
        flow,
        "when: inputs.level == 'hihg'",
        "when: inputs.level == 'high'",
    ),
    (
        flow,
        "when: inputs.level | lenght > 1",
        "when: inputs.level | length > 1",
    ),
    (
        flow,
        "run: cat {{ steps.fetch.output }}",
        "run: cat {{ steps.fetch.output | shell_quote }}",
    ),
    (flow, "needs: [fetsh]", "needs: [fetch]"),
    (flow, "whne: inputs.limit > 1", "when: inputs.limit > 1"),
    (
        flow,
        "retry: {attempts: 2, dealy: 1s}",
        "retry: {attempts: 2, delay: 1s}",
    ),
    (flow, "output: 'list[strng]'", "output: 'list[string]'"),
    (
        flow,
        "output: {type: [strng, 'null']}",
        "output: {type: [string, 'null']}",
    ),
    (flow, "output: {tpye: 'string'}", "output: {type: 'string'}"),
    (
        flow,
        "output: {type: object, requried: [a]}",
        "output: {type: object, required: [a]}",
    ),
    (flow, "\ndefaults: {limt: 1}", "\ndefaults: {limit: 1}"),
    (recipe, r#""op": "chta""#, r#""op": "chat""#),
    (
        recipe,
        r#""op": "chat", "on_fail": "lsat""#,
        r#""op": "chat", "on_fail": "last""#,
    ),
    (
        recipe,
        r#""op": "chat", "params": {"a": "${frist.x}"}"#,
        r#""op": "chat", "params": {"a": "${first.x}"}"#,
    ),
    (
        recipe,
        r#""op": "chat", "params": {"a": "${model}"}"#,
        r#""op": "chat", "params": {"a": "${inputs.model}"}"#,
    ),
    (
        recipe,
        r#""op": "chat", "params": {"a": "${inputs.modle}"}"#,
        r#""op": "chat", "params": {"a": "${inputs.model}"}"#,
    ),
    (pipeline, "type: transfrom", "type: transform"),
    (
        pipeline,
        "type: io\n    condition: steps.fetsh",
        "type: io\n    condition: steps.fetch",
    ),
    (
        pipeline,
        "type: io\n    inputs: {a: '{{ stepz.fetch }}'}",
        "type: io\n    inputs: {a: '{{ steps.fetch }}'}",
    ),
    (lwir, r#""uses": "tool.cal""#, r#""uses": "tool.call""#),
    (
        lwir,
        r#""uses": "tool.call", "needs": ["fetsh"]"#,
        r#""uses": "tool.call", "needs": ["fetch"]"#,
    ),
    (
        lwir,
        r#""uses": "tool.call", "input": "{{ steps.fetsh.output }}""#,
        r#""uses": "tool.call", "input": "{{ steps.fetch.output }}""#,
    ),
    (
        organism,
        r#"["contat", "a", "b"]"#,
        r#"["concat", "a", "b"]"#,
    ),
];

#[test]
fn the_fix_of_a_suggestion_mends_its_fault_but_is_never_applied_unasked() {
    let mut failures = Vec::new();
    for (file, wrong, right) in MISTAKES {
        let (text, mended) = (file(wrong), file(right));
        let (before, after) = (findings(&text), findings(&mended));
        let is_gone = |old: &&Finding| {
            after
                .iter()
                .all(|new| new.diagnostic.message != old.diagnostic.message)
        };
        let suggests = |old: &&Finding| {
            old.diagnostic.help.iter().any(|help| {
                help.contains("you mean")
                    || help.contains("input, write")
                    || help.contains("shell_quote")
            })
        };
        let apply = |fix: &flowexpr::Fix| {
            [
                &text[..fix.span.start],
                &fix.replacement,
                &text[fix.span.end..],
            ]
            .concat()
        };
        let fixed: Vec<_> = before
            .iter()
            .filter(suggests)
            .filter(is_gone)
            .map(|old| old.diagnostic.fix.as_ref().map(apply))
            .collect();
        if fixed.is_empty() || fixed.iter().any(|fixed| fixed.as_ref() != Some(&mended)) {
            failures.push(format!("{wrong}: {fixed:?}"));
        }
        assert_eq!(apply_fixes(&text, &before).1, 0, "{wrong}");
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn no_fix_repeats_a_key() {
    let [finding] = &findings(&flow("when: true\n  if: false"))[..] else {
        panic!()
    };
    assert_eq!(
        finding.diagnostic.help,
        ["it looks like `when`, which this map has already"]
    );
    assert_eq!(finding.diagnostic.fix, None);
}

#[test]
fn a_string_reports_each_of_its_faults() {
    let text = flow(
        "with: '{{ steps.fetsh.output | lenght }} {{ 1 + }} {{ inputs.limit | upper }} {{ nope }}'",
    );
    let found = findings(&text);
    let codes: Vec<_> = found.iter().map(Finding::code).collect();
    assert_eq!(
        codes,
        [
            "unknown_name",
            "unknown_function",
            "syntax",
            "type",
            "unknown_name"
        ]
    );
}

#[test]
fn the_span_of_a_fix_in_json_counts_the_bytes_of_the_file() {
    let text = format!("# é\n{}", flow("needs: [fetsh]"));
    let (found, at) = (findings(&text), text.find("fetsh").unwrap());
    let span = |mark: &[u8]| {
        found[0]
            .to_json_in(mark)
            .get("fix")
            .and_then(|fix| fix.get("span"))
            .map(Data::to_string)
    };
    assert_eq!(span(b"# ").unwrap(), format!("[{at},{}]", at + 5));
    assert_eq!(
        span(b"\xEF\xBB\xBF").unwrap(),
        format!("[{},{}]", at + 3, at + 8)
    );
    assert_eq!(
        span(b"\xFF\xFE").unwrap(),
        format!("[{},{}]", 2 * at, 2 * at + 10)
    );
}
