//! The rules of a run for `lemonade`.

use flowexpr::Dialect;
use flowexpr_workflow::{Profile, Workflow};
use serde_json::{Value, json};

use crate::stepper::{Ended, run};

fn recipe(steps: Value, results: Value) -> Ended {
    let mut steps = steps;
    steps
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|step| step["op"] = "chat".into());
    run(
        Dialect::Lemonade,
        &json!({"inputs": {"model": "m1"}, "steps": steps}).to_string(),
        Value::Null,
        results,
    )
}

#[test]
fn it_runs_the_worked_example() {
    let steps = json!([
        {"id": "big", "params": {"model": "${inputs.model}"}, "on_done": "run", "on_fail": "small"},
        {"id": "small", "params": {"model": "${inputs.model}", "ctx_size": 2048}},
        {"id": "run", "extract": {"tps": "timings.tps"}, "branch": [{"when": "${tps} > 40", "goto": "end"}]},
        {"id": "tune"},
        {"id": "end", "params": {"note": "${tps} tps"}},
    ]);
    let ended = recipe(
        steps.clone(),
        json!({"big": "FAIL", "run": {"timings": {"tps": 52}}}),
    );
    assert_eq!(
        ended.statuses(),
        "big:failed small:completed run:completed tune:skipped end:completed => completed"
    );
    assert_eq!(ended.params("end"), &json!({"note": "52 tps"}));
    let mut keys: Vec<_> = ended
        .context
        .as_object()
        .unwrap()
        .keys()
        .filter(|key| *key != "env")
        .collect();
    keys.sort();
    assert_eq!(keys, ["end", "inputs", "run", "small", "tps"]);

    let ended = recipe(steps, json!({"run": {"timings": {"tps": 1}}}));
    assert_eq!(
        ended.statuses(),
        "big:completed small:skipped run:completed tune:completed end:completed => completed"
    );
}

#[test]
fn it_goes_to_the_next_step_after_a_skip_or_a_tolerated_failure() {
    let steps = json!([
        {"id": "a", "when": "false", "on_done": "d", "branch": [{"goto": "d"}]},
        {"id": "b", "on_fail": "continue", "on_done": "d", "extract": {"x": "y"}},
        {"id": "c", "branch": [{"goto": "d"}, {"when": "1 / 0", "goto": "d"}], "extract": {"inputs": "list.1"}},
        {"id": "d"},
    ]);
    let ended = recipe(steps, json!({"b": "FAIL", "c": {"list": [1, 2]}}));
    assert_eq!(
        ended.statuses(),
        "a:skipped b:failed c:completed d:completed => completed"
    );
    assert_eq!(
        (
            ended.context.get("a"),
            ended.context.get("b"),
            &ended.context["inputs"]
        ),
        (None, None, &json!(2))
    );
}

#[test]
fn it_fails_the_job_on_an_error_whatever_on_fail_says() {
    for (field, value, is_stored) in [
        ("when", json!("1 / 0"), false),
        ("params", json!({"p": "${nope}"}), false),
        ("params", json!({"p": "${"}), false),
        ("extract", json!({"x": "nope"}), true),
        ("branch", json!([{"when": "${c.nope}", "goto": "d"}]), true),
    ] {
        let ended = recipe(
            json!([{"id": "a", "on_done": "c"}, {"id": "b"}, {"id": "c", "on_fail": "continue", field: value}, {"id": "d"}]),
            json!({}),
        );
        assert_eq!(
            ended.statuses(),
            "a:completed b:pending c:failed d:pending => failed"
        );
        assert_eq!(ended.context.get("c").is_some(), is_stored);
    }
    assert_eq!(
        recipe(json!([{"id": "a"}, {"id": "b"}]), json!({"a": "FAIL"})).statuses(),
        "a:failed b:pending => failed"
    );
}

#[test]
fn an_empty_condition_gives_no_edge_for_a_skip() {
    let text = r#"{"steps": [{"id": "a", "op": "chat", "when": "", "on_done": "c"}, {"id": "b", "op": "chat"}, {"id": "c", "op": "chat"}]}"#;
    let workflow = Workflow::compile(text, Dialect::Lemonade, &Profile::default()).unwrap();
    assert!(
        !workflow
            .outline()
            .edges
            .iter()
            .any(|edge| edge.from == "a" && edge.to == "b")
    );
}
