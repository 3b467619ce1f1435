//! `flowexpr dry-run` and `flowexpr test`

use std::fs;

use flowexpr_testkit::manual;
use serde_json::{Value, json};

use crate::sandbox::{Ended, Sandbox, encodings};

const WORKFLOW: &str = r#"flow: 1
inputs: {to: "list[string]"}
steps:
  - id: rate
  - id: page
    when: steps.rate.output.score > 0.8
    for_each: "{{ inputs.to }}"
    to: "{{ item }}"
outputs: {pages: "{{ steps.page.output | default([]) }}"}
"#;

const SCENARIO: &str = "workflow: w.yaml
inputs: {to: [ops, lead]}

results:
  rate: {output: {score: 0.9}}
  page: [{output: 1}, {output: 2}]
";

fn sandbox(workflow: &str, scenario: impl AsRef<[u8]>) -> Sandbox {
    Sandbox::new()
        .file("w.yaml", workflow)
        .file("s.scenario.yaml", scenario)
}

fn dry_run(sandbox: &Sandbox, options: &[&str]) -> Ended {
    sandbox.run(&[&["dry-run", "w.yaml", "-s", "s.scenario.yaml"], options].concat())
}

fn report(sandbox: &Sandbox, options: &[&str]) -> Value {
    serde_json::from_str(&dry_run(sandbox, &[&["--format", "json"], options].concat()).out).unwrap()
}

fn example(name: &str) -> String {
    manual::root()
        .join("examples")
        .join(name)
        .to_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_run_and_its_report_stop_at_their_limits() {
    let sandbox = sandbox(WORKFLOW, SCENARIO);
    dry_run(&sandbox, &["--limit", "tasks=3"]).fine();
    dry_run(&sandbox, &["--limit", "tasks=2"]).ends(1, &["error[limit]", "`tasks` is 2"]);
    dry_run(&sandbox, &["--limit", "result_bytes=100"]).ends(1, &["the report is too large"]);
    dry_run(&sandbox, &["--limit", "task=2"]).ends(2, &["no limit `task`"]);
    let sandbox = sandbox.file("flowexpr.toml", "[limits]\nrun_fuel = 150\n");
    dry_run(&sandbox, &[]).ends(1, &["error[fuel]", "`run_fuel` is 150"]);
}

#[test]
fn the_examples_are_clean_and_pass_with_every_condition_covered() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run(&["check", "--deny-warnings", &example("")])
            .fine(),
        "Checked 10 files: no findings.\n"
    );
    let tested = sandbox.run(&["test", &example("")]).fine();
    assert!(
        tested.ends_with("14 of 14 conditions.\n18 scenarios: 18 passed, 0 failed.\n"),
        "{tested}"
    );
}

#[test]
fn the_json_report_has_each_step_and_the_output() {
    let steps = json!([
        {"id": "rate", "status": "completed", "params": {}},
        {"id": "page", "status": "completed", "params": [{"to": "ops"}, {"to": "lead"}]},
    ]);
    let expected = json!({"status": "completed", "steps": steps, "output": {"pages": [1, 2]}, "error": null, "warnings": []});
    assert_eq!(report(&sandbox(WORKFLOW, SCENARIO), &[]), expected);
}

#[test]
fn one_result_serves_every_item() {
    let scenario = SCENARIO.replace("[{output: 1}, {output: 2}]", "{output: 7}");
    assert_eq!(
        report(&sandbox(WORKFLOW, scenario), &[])["output"],
        json!({"pages": [7, 7]})
    );
}

#[test]
fn a_branch_takes_its_results_before_the_next_branch() {
    let check =
        json!({"id": "check", "uses": "tool.call", "maxVisits": 2, "output": {"mode": "text"}});
    let case = json!({"when": "{{ steps.check.lastOutput == 'again' }}", "to": "check"});
    let judge = json!({"id": "judge", "uses": "decision", "needs": ["check"], "maxVisits": 2, "with": {"cases": [case], "default": "end"}});
    let each = json!({"id": "each", "uses": "parallel", "with": {"items": "{{ input }}", "itemKey": "{{ item }}"}, "steps": [check, judge]});
    let scenario =
        "inputs: [a, b]\nresults: {check: [{output: again}, {output: first}, {output: second}]}";
    let report = report(
        &sandbox(
            &flowexpr_testkit::lwir::completed(json!({"steps": [each]})).to_string(),
            scenario,
        ),
        &["-d", "lwir"],
    );
    assert_eq!(
        [
            &report["output"][0]["output"],
            &report["output"][1]["output"]
        ],
        ["first", "second"]
    );
}

#[test]
fn a_step_without_a_result_is_named() {
    for (cut, message) in [
        (
            "  page: [{output: 1}, {output: 2}]\n",
            "`page` runs, but has no result",
        ),
        (", {output: 2}", "`page` has no result for its run number 2"),
    ] {
        let sandbox = sandbox(
            WORKFLOW,
            SCENARIO.replace(cut, "") + "expect: {error: null}",
        );
        assert!(
            dry_run(&sandbox, &[])
                .ends(1, &[message])
                .out
                .contains("running    page")
        );
        assert!(sandbox.run(&["test"]).ends(1, &[]).out.contains(message));
    }
}

#[test]
fn a_scenario_that_does_not_fit_is_refused_at_its_place() {
    for (scenario, parts) in [
        (
            "input: {}",
            &[
                "s.scenario.yaml:1:1",
                "no key `input`",
                "did you mean `inputs`?",
            ][..],
        ),
        (
            "results:\n  rat: {output: 1}",
            &[":2:3", "no step `rat`", "did you mean `rate`?"],
        ),
        (
            "results: {rate: {score: 1}}",
            &["a result has no key `score`", "`output`, `error`"],
        ),
        (
            "results: {rate: {output: 1, error: x}}",
            &["either `output` or `error`"],
        ),
        ("results: {rate: {error: 5}}", &["`error` must be a string"]),
        (
            "results: {rate: [{output: 1}, {output: 2}]}",
            &["more results than"],
        ),
        ("roots: {inputs: {}}", &["makes the root `inputs` itself"]),
        ("results: [rate]", &["`results` must be a map"]),
        (
            "expect: {steps: {page: {state: failed}}}",
            &["no key `state`"],
        ),
        ("expect: {steps: []}", &["keyed by id"]),
        ("[]", &["a scenario must be a map"]),
        ("inputs: {a: 1\n", &["s.scenario.yaml:"]),
    ] {
        assert_eq!(
            dry_run(&sandbox(WORKFLOW, scenario), &[])
                .ends(2, parts)
                .out,
            ""
        );
    }
}

#[test]
fn errors_of_the_workflow_are_shown_in_its_file() {
    dry_run(
        &sandbox(&WORKFLOW.replace("steps.rate", "steps.rat"), SCENARIO),
        &[],
    )
    .ends(1, &["w.yaml:6:", "no step `rat`"]);
    let failed = dry_run(&sandbox(WORKFLOW, SCENARIO.replace("score", "scor")), &[])
        .ends(1, &["w.yaml:6:", "no key `score`"]);
    assert!(failed.out.contains("failed     page"));
}

#[test]
fn files_give_the_same_run_however_they_were_saved() {
    let scenario = format!("{SCENARIO}expect: {{output: {{pages: [1, 2]}}}}\n");
    let clean = dry_run(&sandbox(WORKFLOW, &scenario), &["--explain"]).fine();
    let saved = |text: &str| encodings(&text.replace('\n', "\r\n"));
    for (workflow, scenario) in saved(WORKFLOW).into_iter().zip(saved(&scenario)) {
        let sandbox = sandbox("", scenario).file("w.yaml", workflow);
        assert_eq!(dry_run(&sandbox, &["--explain"]).fine(), clean);
        sandbox.run(&["test"]).fine();
    }
    dry_run(&sandbox(WORKFLOW, b"inputs: {to: [caf\xe9]}"), &[])
        .ends(2, &["s.scenario.yaml", "UTF-8"]);
}

#[test]
fn no_output_holds_a_secret() {
    let workflow = r#"flow: 1
inputs: {pin: "string"}
steps:
  - {id: login, when: "env.token != inputs.pin", auth: "Bearer {{ env.token | upper }}", pin: "{{ inputs.pin }}"}
  - {id: each, for_each: "{{ [env.token] }}", key: "{{ item }}"}
  - {id: never, when: false, key: "{{ env.token }}"}
  - {id: broken, when: "(inputs.pin | int) > 0"}
"#;
    let scenario = "workflow: w.yaml
inputs: {pin: hunter1}
roots: {env: {token: hunter2}}
results: {login: {output: 1}, each: {output: 1}}
expect:
  steps:
    login: {params: {pin: hunter1, auth: Bearer HUNTER3, token: hunter2}}
    each: {params: [{key: '***'}]}
    never: {params: {key: hunter2}}
";
    let sandbox = sandbox(workflow, scenario);
    let tested = sandbox
        .run(&["test", "--secret", "inputs.pin"])
        .ends(1, &[]);
    assert_eq!(tested.out.matches("expected:").count(), 3, "{}", tested.out);
    let runs = ["human", "json", "mermaid"].map(|format| {
        dry_run(
            &sandbox,
            &["--explain", "--secret", "inputs.pin", "--format", format],
        )
    });
    assert!(runs[0].out.contains("auth: \"***\""), "{runs:?}");
    assert!(dry_run(&sandbox, &[]).out.contains("hunter1"));
    let malformed = dry_run(
        &sandbox.file("s.scenario.yaml", "roots: {env: {token: hunter2}"),
        &[],
    )
    .ends(2, &[]);
    for ended in runs.into_iter().chain([tested, malformed]) {
        assert!(
            ended.status > 0 && !format!("{ended:?}").to_lowercase().contains("hunter"),
            "{ended:#?}"
        );
    }
}

#[test]
fn the_text_of_a_workflow_stays_text() {
    let id = r#""a\"]\n<b>`x` %%{ direction LR\e[2J""#;
    let sandbox = sandbox(
        &format!("flow: 1\nsteps: [{{id: {id}}}]"),
        format!("results: {{{id}: {{output: 1}}}}"),
    );
    let node = "  s0[\"a#34;#93; #60;b#62;#96;x#96; #37;#37;#123; direction#32;LR\u{fffd}#91;2J (completed)\"]:::completed";
    assert_eq!(
        dry_run(&sandbox, &["--format", "mermaid"])
            .fine()
            .lines()
            .nth(1),
        Some(node)
    );
    assert!(
        dry_run(&sandbox, &[])
            .fine()
            .starts_with("completed  a\"]\u{fffd}<b>`x` %%{ direction LR\u{fffd}[2J\n")
    );
}

#[test]
fn a_skeleton_fits_its_workflow_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    for (at, workflow) in [
        "flow/triage.yaml",
        "lwir/release-notes.json",
        "lemonade/benchmark.json",
        "pyconveyor/invoices.yaml",
    ]
    .iter()
    .enumerate()
    {
        let (workflow, file) = (example(workflow), format!("{at}.scenario.json"));
        assert_eq!(
            sandbox
                .run(&["dry-run", &workflow, "--init", "-s", &file])
                .fine(),
            ""
        );
        sandbox
            .run(&["dry-run", &workflow, "--init", "-s", &file])
            .ends(2, &["cannot write"]);
        let tested = sandbox.run(&["test", &file]);
        assert!(
            tested.err.is_empty() && !tested.out.contains("no_result"),
            "{tested:#?}"
        );
    }
    sandbox.run(&["test", "0.scenario.json"]).fine();
    let skeleton: Value =
        serde_json::from_slice(&fs::read(sandbox.0.path().join("1.scenario.json")).unwrap())
            .unwrap();
    assert_eq!(skeleton["inputs"], json!({"version": "", "changes": [""]}));
    // This score ends the loop.
    assert_eq!(
        skeleton["results"]["review"],
        json!({"output": {"score": 8}})
    );
}

fn organism(cell: Value, guard: Value) -> String {
    let edge = |to: &str, key: &str, value: Value| json!({"from": {"cell": "c", "port": "out"}, "to": {"cell": to, "port": "in"}, key: value});
    let edges = [
        edge("a", "guard", json!({"expr": envelope(guard)})),
        edge("b", "on", json!("fail")),
        edge("d", "guard", json!({"equals": "x"})),
    ];
    json!({"contract": "algal.organism.v1", "cells": [cell], "edges": edges}).to_string()
}

fn envelope(program: Value) -> Value {
    json!({"contract": "algal.expr.v1", "program": program})
}

fn statuses(report: &Value) -> Vec<&Value> {
    report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["status"])
        .collect()
}

#[test]
fn an_expr_cell_runs_with_its_guards_and_masks_its_ports() {
    let inputs = json!({"key": "json", "more": {"type": "json", "optional": true}});
    let cell = json!({"id": "c", "kind": "expr", "inputs": inputs, "expr": envelope(json!(["get", "key"])), "output": {"kind": "text"}});
    let organism = organism(cell, json!(["eq", ["get", "value"], "open"]));
    let given = |inputs: &str| sandbox(&organism, format!("cell: c\ninputs: {inputs}"));

    let masked = report(&given("{key: hunter2}"), &["--explain", "--secret", "key"]);
    assert_eq!(
        statuses(&masked),
        ["completed", "skipped", "skipped", "pending"]
    );
    assert!(
        masked["output"] == "***" && !masked.to_string().contains("hunter2"),
        "{masked}"
    );
    let mistyped = report(&given("{key: 5}"), &[]);
    assert_eq!(
        statuses(&mistyped),
        ["failed", "skipped", "completed", "skipped"]
    );
    assert_eq!(mistyped["error"]["code"], "TYPE_MISMATCH");

    dry_run(&given("{}"), &[]).ends(2, &["the port `key` has no value"]);
    dry_run(&given("{keys: a}"), &[]).ends(2, &["no port `keys`", "did you mean `key`?"]);
    dry_run(&given("{}"), &["--cell", "other"]).ends(2, &["no expr or recall cell `other`", "`c`"]);
    dry_run(&sandbox(WORKFLOW, SCENARIO), &["--cell", "c"]).ends(2, &["only an algal organism"]);
}

#[test]
fn the_guards_of_a_recall_cell_see_its_given_result() {
    let cell = json!({"id": "c", "kind": "recall", "query": envelope(json!("owls"))});
    let organism = organism(cell, json!(["gt", ["get", "value"], 1]));
    for (results, guard) in [
        ("{}", "pending"),
        ("{c: {output: {out: 2}}}", "completed"),
        ("{c: {output: {out: x}}}", "failed"),
    ] {
        let report = report(
            &sandbox(&organism, format!("results: {results}")),
            &["--cell", "c"],
        );
        assert_eq!(statuses(&report)[..2], ["completed", guard]);
    }
}

#[test]
fn a_test_shows_each_difference_and_the_conditions_not_covered() {
    let expect = "expect: {steps: {pgae: {}, page: {params: [{to: ops}, {to: boss}]}}, output: {pages: [1]}}";
    let tested = sandbox(WORKFLOW, format!("{SCENARIO}{expect}"))
        .file("draft.scenario.yml", SCENARIO)
        .run(&["test"]);
    let expected = r#"skipped  draft.scenario.yml (it has no `expect`)
FAILED   s.scenario.yaml
  steps.pgae
    expected: {}
    actual:   absent; did you mean `page`?
  steps.page.params[1].to
    expected: "boss"
    actual:   "lead"
  output.pages
    expected: [1]
    actual:   [1,2]

w.yaml:6: never false: steps.rate.output.score > 0.8
Both true and false: 0 of 1 condition.
1 scenario: 0 passed, 1 failed.
"#;
    assert_eq!(tested.ends(1, &[]).out, expected);
}

#[test]
fn a_test_run_that_compares_nothing_does_not_pass() {
    sandbox(WORKFLOW, SCENARIO)
        .run(&["test"])
        .ends(2, &["no scenario with an `expect`"]);
    sandbox(WORKFLOW, "expect: {status: completed}")
        .run(&["test"])
        .ends(2, &["does not name its `workflow`"]);
    sandbox(WORKFLOW, "workflow: gone.yaml\nexpect: {status: completed}")
        .run(&["test"])
        .ends(2, &["cannot read gone.yaml"]);
}

#[test]
fn a_misspelled_secret_is_reported() {
    let workflow = "flow: 2\ninputs: {pw: 'string'}\nsteps: [{id: a, run: '{{ inputs.pw }}'}]";
    let sandbox = sandbox(
        workflow,
        "{inputs: {pw: hunter2}, results: {a: {output: {token: 1}}}}",
    );
    let masking = |path| dry_run(&sandbox, &["--secret", path]);
    assert_eq!(
        masking("input.pw").ends(2, &["did you mean `inputs`?"]).out,
        ""
    );
    masking("inputs.pww").ends(0, &["`inputs.pww` matches nothing", "did you mean `pw`?"]);
    masking("steps.a.output.tokn").ends(0, &["did you mean `token`?"]);
    for path in ["inputs.pw", "inputs.*", "steps.a.output.token", "steps.a"] {
        assert_eq!(masking(path).ends(0, &[]).err, "");
    }
}

#[test]
fn masked_parameters_are_not_called_the_same() {
    let workflow = "flow: 2\ninputs: {pw: 'string'}\nsteps: [{id: a, for_each: [1, 2], run: '{{ item }}{{ inputs.pw }}'}]";
    let sandbox = sandbox(
        workflow,
        "{inputs: {pw: hunter2}, results: {a: {output: 1}}}",
    );
    let shown = dry_run(&sandbox, &["--secret", "inputs.pw"]).fine();
    assert!(
        !shown.contains("as above") && shown.matches("***").count() >= 2,
        "{shown}"
    );
}

#[test]
fn a_literal_delay_that_no_run_could_take_is_a_finding() {
    let checked = |delay: &str| {
        let workflow =
            format!("flow: 2\nsteps: [{{id: a, run: x, retry: {{max: 2, delay: {delay}}}}}]");
        let ended = sandbox(&workflow, "").run(&["check", "w.yaml"]);
        (
            ended.status,
            (ended.out + &ended.err).contains("`delay` must"),
        )
    };
    assert_eq!(
        ["30 seconds", "-1s", "1m30s"].map(checked),
        [(1, true), (1, true), (0, false)]
    );
}
