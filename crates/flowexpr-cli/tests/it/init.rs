//! `dry-run --init` writes a scenario that passes as it stands.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The skeleton for `workflow` under `profile`, once `test` has passed it.
#[track_caller]
fn passing_skeleton(workflow: &str, profile: &str) -> Value {
    let sandbox = Sandbox::new()
        .file("w", workflow)
        .file("flowexpr.toml", profile);
    sandbox
        .run(&["dry-run", "w", "--init", "-s", "w.scenario.json"])
        .fine();
    sandbox.run(&["test"]).fine();
    serde_json::from_slice(&fs::read(sandbox.0.path().join("w.scenario.json")).unwrap()).unwrap()
}

#[test]
fn keys_of_other_formats_are_the_hosts() {
    let flow =
        "flow: 1\ndefinition: {steps: []}\nsteps:\n  - {id: a, output: 'int', steps: [{id: a}]}\n";
    assert_eq!(
        passing_skeleton(flow, "")["results"],
        json!({"a": {"output": 0}})
    );
    let recipe = r#"{"definition": "x", "steps": [{"id": "a", "op": "chat", "output": "int", "extract": {"t": "text"}}]}"#;
    assert_eq!(
        passing_skeleton(recipe, "")["results"],
        json!({"a": {"output": {"text": null}}})
    );
}

#[test]
fn a_root_has_the_type_that_the_profile_gives_it() {
    let profile = "[roots]\nenv = 'map[string, string]'\nworkflow = 'int'\nunread = 'bool'\n\
        user = {type = 'object', properties = {age = {type = 'integer', minimum = 18}}, required = ['age']}\n";
    let flow = "flow: 1\noutputs: ['{{ env.home | upper }}', '{{ workflow + 1 }}', '{{ user }}']\n";
    assert_eq!(
        passing_skeleton(flow, profile)["roots"],
        json!({"env": {"home": ""}, "workflow": 0, "user": {"age": 18}})
    );
}

#[test]
fn what_is_read_of_an_input_keeps_its_type_and_its_default() {
    let flow = "flow: 1\ninputs: {a: 'map[string, list[int]]', b: 'map[string, int]'}\ndefaults: {b: {n: 7}}\n\
        outputs: '{{ inputs.a.ns[0] + inputs.b.n }}'\n";
    assert_eq!(
        passing_skeleton(flow, "")["inputs"],
        json!({"a": {"ns": [0]}, "b": {"n": 7}})
    );
}

/// Asserts that the skeleton for these steps of version 2 passes, and that no step fails in it.
#[track_caller]
fn completing_skeleton(steps: &str, profile: &str) -> Value {
    let flow = format!("flow: 2\ninputs: {{n: 'int', rows: 'list[json]'}}\nsteps:\n{steps}");
    let skeleton = passing_skeleton(&flow, profile);
    let sandbox = Sandbox::new()
        .file("w", flow)
        .file("flowexpr.toml", profile)
        .file("s.json", skeleton.to_string());
    let run = sandbox.run(&["dry-run", "w", "-s", "s.json"]).fine();
    assert!(!run.lines().any(|line| line.starts_with("failed")), "{run}");
    skeleton
}

#[test]
fn placeholders_end_a_loop() {
    let verdict = "{type: object, properties: {ok: 'bool', score: 'float', state: 'enum[open, done]', took: 'duration'}}";
    for until in [
        "steps.a.output.ok",
        "steps.a.output.state != 'open'",
        "steps.a.output.ok and steps.a.output.score > 0.8 and steps.a.output.state == 'done'",
        "steps.a.output.took >= 5m and loop.round > 1",
    ] {
        let repeat = format!("repeat: {{until: \"{until}\", max: 10000}}");
        completing_skeleton(
            &format!("- {{id: a, run: x, retry: {{max: 2}}, output: {verdict}, {repeat}}}"),
            "",
        );
        // Only a declared type makes a duration of a result's text.
        let output = if until.contains("took") {
            verdict
        } else {
            "'json'"
        };
        completing_skeleton(
            &format!(
                "- {{id: g, on_error: continue, {repeat}, steps: [{{id: a, run: x, output: {output}}}]}}"
            ),
            "",
        );
    }
}

#[test]
fn placeholders_lead_past_a_step_that_gives_up() {
    let profile = "uses.get.output = {type = 'object', properties = {status = 'int'}}\n\
        filters.'acme.slug' = {input = 'json', returns = 'string'}";
    let steps = "- {id: a, uses: get, with: '{{ inputs.n | acme.slug }}'}\n\
        - {id: b, when: steps.a.output.status != 200, steps: [{id: c, fail: down}]}\n\
        - {id: d, when: inputs.n < 3 or inputs.rows | length < 2, fail: few}";
    let skeleton = completing_skeleton(steps, profile);
    assert_eq!(
        skeleton["results"],
        json!({"a": {"output": {"status": 200}}})
    );
    assert_eq!(skeleton["filters"], json!({"acme.slug": {"output": ""}}));
}

#[test]
fn placeholders_without_a_type_become_what_their_readers_need() {
    let steps = "- {id: g, steps: [{id: a, run: x}, {id: b, run: x}], value: '{{ steps.a.output }}'}\n\
        - {id: c, run: 'to {{ steps.g.output.name }} at {{ steps.g.output.age + 1 }}'}\n\
        - {id: d, for_each: '{{ steps.c.output.files }}', run: '{{ item | upper }}'}\n\
        - {id: e, for_each: '{{ inputs.rows }}', as: row, run: 'x {{ row.id }}'}";
    completing_skeleton(steps, "");
}

#[test]
fn placeholders_are_found_for_conditions_far_before_the_failure() {
    let steps = "- {id: a, run: x, output: 'int'}\n\
        - {id: b, when: steps.a.output == 200, run: x, output: 'list[float]'}\n\
        - {id: good, value: '{{ steps.b.output | default([]) | where(it > 0.5) }}'}\n\
        - {id: none, when: steps.good.output | length == 0, fail: nothing}";
    completing_skeleton(steps, "");
}

#[test]
fn a_run_that_cannot_complete_is_expected_to_fail() {
    let skeleton = passing_skeleton(
        "flow: 2\nsteps: [{id: g, steps: [{id: a, fail: always}]}]",
        "",
    );
    assert_eq!(
        skeleton["expect"],
        json!({"status": "failed", "error": {"step": "g/a"}})
    );
}
