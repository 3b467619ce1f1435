//! `dry-run --init` writes a scenario that passes as it stands.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The skeleton for `workflow` under `profile`, once `test` has passed it.
#[track_caller]
fn passing_skeleton(workflow: &str, profile: &str) -> Value {
    let sandbox = Sandbox::new().file("w", workflow).file("flowexpr.toml", profile);
    sandbox.run(&["dry-run", "w", "--init", "-s", "w.scenario.json"]).fine();
    sandbox.run(&["test"]).fine();
    serde_json::from_slice(&fs::read(sandbox.0.path().join("w.scenario.json")).unwrap()).unwrap()
}

#[test]
fn keys_of_other_formats_are_the_hosts() {
    let flow = "flow: 1\ndefinition: {steps: []}\nsteps:\n  - {id: a, output: 'int', steps: [{id: a}]}\n";
    assert_eq!(passing_skeleton(flow, "")["results"], json!({"a": {"output": 0}}));
    let recipe =
        r#"{"definition": "x", "steps": [{"id": "a", "op": "chat", "output": "int", "extract": {"t": "text"}}]}"#;
    assert_eq!(passing_skeleton(recipe, "")["results"], json!({"a": {"output": {"text": null}}}));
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
    assert_eq!(passing_skeleton(flow, "")["inputs"], json!({"a": {"ns": [0]}, "b": {"n": 7}}));
}
