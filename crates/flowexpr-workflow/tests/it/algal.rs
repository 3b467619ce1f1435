//! The check of algal organisms and configs.

use flowexpr::Dialect;
use flowexpr_workflow::{Profile, check};
use serde_json::{Value, json};

/// Each finding as `code path`.
fn found(text: &str) -> Vec<String> {
    let findings = check(text, Dialect::Algal, &Profile::default());
    let mut found: Vec<_> = findings
        .iter()
        .map(|finding| format!("{} {}", finding.code(), finding.path))
        .collect();
    found.sort();
    found
}

#[track_caller]
fn gives(document: Value, expected: &[&str]) {
    assert_eq!(found(&document.to_string()), expected);
}

fn envelope(program: Value) -> Value {
    json!({"contract": "algal.expr.v1", "program": program})
}

fn organism(cell: Value, edge: Value) -> Value {
    json!({"contract": "algal.organism.v1", "cells": [cell], "edges": [edge]})
}

fn cell(inputs: Value, program: Value) -> Value {
    organism(
        json!({"kind": "expr", "inputs": inputs, "expr": envelope(program), "output": {"kind": "text"}}),
        json!({}),
    )
}

fn bench(axes: Value) -> Value {
    json!({"contract": "algal.bench.config.v1", "scorer": null, "axes": axes})
}

#[test]
fn a_fault_is_shown_at_its_node() {
    let text = format!(
        "{:#}",
        cell(
            json!({"ticket": "json"}),
            json!(["if", true, {"a": ["get", "tiket"]}, ["nope"]])
        )
    );
    let [finding] = &check(&text, Dialect::Algal, &Profile::default())[..] else {
        panic!("only the first fault")
    };
    assert_eq!(
        (finding.code(), &*finding.path),
        ("EXPR_PATH", "cells[0].expr.program[2].a[1]")
    );
    assert_eq!(&text[finding.diagnostic.span.clone()], "\"tiket\"");
    assert_eq!(finding.diagnostic.help, ["did you mean `ticket`?"]);
    gives(
        cell(json!({}), json!(["not", ["ad", 1]])),
        &["EXPR_OP cells[0].expr.program[1][0]"],
    );
    gives(
        cell(json!({}), json!(["len", [1, 2]])),
        &["EXPR_PARSE cells[0].expr.program[1]"],
    );
    gives(
        cell(json!({}), json!(["not", ["sub", 1]])),
        &["EXPR_ARITY cells[0].expr.program[1]"],
    );
    gives(
        cell(json!({}), json!("x".repeat(16_384))),
        &["EXPR_BOUNDS cells[0].expr.program"],
    );
}

#[test]
fn a_bad_frame_does_not_hide_the_program() {
    gives(
        organism(
            json!({"kind": "expr", "expr": envelope(json!(["get", "x"]))}),
            json!({}),
        ),
        &[
            "EXPR_PATH cells[0].expr.program[1]",
            "PARSE_FAILED cells[0].output",
        ],
    );
    gives(
        organism(
            json!({}),
            json!({"guard": {"field": "a", "expr": envelope(json!(["get", "x"]))}}),
        ),
        &[
            "EXPR_PATH edges[0].guard.expr.program[1]",
            "PARSE_FAILED edges[0].guard",
        ],
    );
}

#[test]
fn envelopes_are_sought_only_where_the_contract_puts_them() {
    let broken = envelope(json!(["nope"]));
    gives(
        organism(
            json!({"kind": "const", "value": broken, "expr": broken}),
            json!({"guard": {"equals": "a"}}),
        ),
        &[],
    );
    gives(
        json!({"contract": "algal.foundry.config.v1", "axes": 7, "cells": [{"kind": "expr"}]}),
        &[],
    );
    gives(
        organism(json!({"kind": "recall"}), json!({"guard": {"expr": null}})),
        &[
            "PARSE_FAILED cells[0].query",
            "PARSE_FAILED edges[0].guard.expr",
        ],
    );
    gives(
        organism(json!({}), json!({"on": "fail", "guard": {"equals": "a"}})),
        &["PARSE_FAILED edges[0].guard"],
    );
}

#[test]
fn axes_are_one_to_eight_with_a_direction_and_a_name_of_their_own() {
    let axis = |name: usize| json!({"name": name.to_string(), "dir": "up", "expr": envelope(json!(["get", "total"]))});
    gives(bench(Value::Null), &[]);
    gives(bench((0..8).map(axis).collect()), &[]);
    for axes in [json!([]), json!({}), (0..9).map(axis).collect()] {
        gives(bench(axes), &["PARSE_FAILED axes"]);
    }
    gives(
        bench(json!([axis(0), axis(0), 7, {"name": "b"}])),
        &[
            "PARSE_FAILED axes[1].name",
            "PARSE_FAILED axes[2]",
            "PARSE_FAILED axes[3].dir",
            "PARSE_FAILED axes[3].expr",
        ],
    );
}

#[test]
fn text_that_is_no_document_is_one_finding() {
    assert_eq!(found("[]"), ["PARSE_FAILED "]);
    assert_eq!(
        found(r#"{"contract": "algal.organism.v1", "name": "\ud800"}"#),
        ["PARSE_FAILED "]
    );
    assert_eq!(
        found(r#"{"contract": "algal.organism.v1", "n": [1e999]}"#),
        ["PARSE_FAILED n[0]"]
    );
}

#[test]
fn a_program_that_reads_nothing_is_tried_for_warnings() {
    let guard = |program| organism(json!({}), json!({"guard": {"expr": envelope(program)}}));
    gives(
        guard(json!(["lt", 1, 2])),
        &["constant-condition edges[0].guard.expr.program"],
    );
    gives(
        guard(json!(7)),
        &["always-fails edges[0].guard.expr.program"],
    );
    gives(guard(json!(["get", ["quote", "value"]])), &[]);
    gives(guard(json!(["let", "unused", ["get", "value"], true])), &[]);
    gives(
        cell(json!({}), json!(["div", 1, 0])),
        &["always-fails cells[0].expr.program"],
    );
    gives(cell(json!({}), json!("fine")), &[]);
}

#[test]
fn what_algal_itself_refuses_or_misreads_is_a_warning() {
    let ports = json!({"a": {"type": "text", "optional": true}, "b": {"type": "text", "optional": true, "many": true}});
    gives(
        cell(
            ports.clone(),
            json!(["sconcat", ["get", "a"], ["get", "a"]]),
        ),
        &["host-differs cells[0].expr.program"],
    );
    gives(
        cell(
            ports.clone(),
            json!(["let", "a", ["get", "b"], ["get", "a"]]),
        ),
        &[],
    );
    gives(
        cell(
            ports,
            json!(["list", ["get", "b"], 9.204938554384977, -0.1, 2.5e-7, 1e21]),
        ),
        &["host-differs cells[0].expr.program[2]"],
    );
}
