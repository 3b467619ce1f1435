//! The rules of a run for `flow` documents of version 1.

use flowexpr::{Data, Dialect};
use flowexpr_workflow::{Profile, Start, Workflow};
use serde_json::json;

use crate::stepper::{parsed, run};

const FLOW: &str = r#"
flow: 1
inputs: {wait: "duration", to: "list[string]"}
defaults: {wait: 90s}
steps:
  - id: triage
    with: {wait: "{{ inputs.wait * 2 }}"}
    output: {type: object, properties: {score: "float", due: "timestamp"}}
  - id: page
    when: "{{ steps.triage.output.score > 0.8 }}"
    for_each: "{{ inputs.to }}"
    run: "page {{ item | shell_quote }}"
    output: "int"
  - {id: close, when: true}
outputs: {page: "{{ steps.page }}"}
"#;

#[test]
fn it_converts_inputs_and_outputs_and_fans_out() {
    let results = json!({"triage": {"score": 1, "due": "2027-01-01T00:00:00.0Z"}, "page[0]": 1.0, "page[1]": 2});
    let ended = run(Dialect::Flow, FLOW, json!({"to": ["a", "b"]}), results);
    assert_eq!(
        ended.waves,
        [vec!["triage"], vec!["page[0]", "page[1]"], vec!["close"]]
    );
    assert_eq!(ended.params("triage"), &json!({"with": {"wait": "3m"}}));
    assert_eq!(
        ended.params("page"),
        &json!([{"run": "page 'a'"}, {"run": "page 'b'"}])
    );
    assert_eq!(
        ended.context["steps"]["triage"]["output"]["due"],
        "2027-01-01T00:00:00Z"
    );
    assert_eq!(
        ended.report["output"],
        json!({"page": {"status": "completed", "output": [1, 2]}})
    );
}

#[test]
fn it_skips_and_completes_an_empty_list() {
    let ended = |score: f64| {
        run(
            Dialect::Flow,
            FLOW,
            json!({"to": []}),
            json!({"triage": {"score": score}}),
        )
    };
    assert_eq!(
        ended(0.1).statuses(),
        "triage:completed page:skipped close:completed => completed"
    );
    assert_eq!(
        ended(0.1).report["output"],
        json!({"page": {"status": "skipped"}})
    );
    assert_eq!(
        ended(0.9).report["output"],
        json!({"page": {"status": "completed", "output": []}})
    );
}

#[test]
fn it_refuses_bad_inputs_before_any_step() {
    for (inputs, code) in [
        (json!({}), "missing"),
        (json!({"to": [], "cc": 1}), "unknown_name"),
        (json!({"to": [1]}), "type"),
    ] {
        let ended = run(Dialect::Flow, FLOW, inputs, json!({}));
        assert_eq!(
            ended.statuses(),
            "triage:pending page:pending close:pending => failed"
        );
        assert_eq!(ended.report["error"]["code"], code);
    }
}

#[test]
fn it_stops_at_any_fault_or_failure() {
    for (results, statuses, code) in [
        (
            json!({"triage": "FAIL"}),
            "triage:failed page:pending",
            "failed",
        ),
        (
            json!({"triage": {"score": "high"}}),
            "triage:failed page:pending",
            "type",
        ),
        (
            json!({"triage": {}}),
            "triage:completed page:failed",
            "missing",
        ),
        (
            json!({"triage": {"score": 1}, "page[0]": "x", "page[1]": "FAIL"}),
            "triage:completed page:failed",
            "type",
        ),
    ] {
        let ended = run(Dialect::Flow, FLOW, json!({"to": ["a", "b"]}), results);
        assert_eq!(
            (ended.statuses(), &ended.report["error"]["code"]),
            (format!("{statuses} close:pending => failed"), &json!(code))
        );
    }
}

#[test]
fn the_host_gets_secrets_and_the_report_does_not() {
    let text = "flow: 1\nsteps:\n  - {id: a, for_each: '{{ [env.key] }}', key: 'k={{ item | upper }}', n: '{{ 1 }}'}\n";
    let mut profile = Profile::default();
    profile.roots.push(("env".into(), flowexpr::Type::json()));
    let mut start = Start::new(Data::Null);
    start.roots = vec![("env".into(), Data::map([("key", "hunter2".into())]))];
    let mut run = Workflow::compile(text, None, &profile)
        .unwrap()
        .start(start);
    assert_eq!(
        parsed(&run.take_ready()[0].params),
        json!({"key": "k=HUNTER2", "n": 1})
    );
    assert_eq!(
        parsed(&run.report().to_json())["steps"][0]["params"],
        json!([{"key": flowexpr::Secrets::MASK, "n": 1}])
    );
    assert!(run.finish("b", Ok(Data::Null)).is_err());
}

#[test]
fn the_host_gets_an_unlisted_member_and_the_report_does_not() {
    let text = r#"
flow: 1
steps:
  - {id: a}
  - {id: b, pw: '{{ steps.a.output[0].pw }}', pins: '{{ steps.a.output | map(it.pin + 1) }}', user: '{{ steps.a.output[0] }}'}
  - {id: c, for_each: '{{ steps.a.output | map(it.pin) }}', pin: '{{ item }}'}
  - {id: d, for_each: '{{ steps.a.output }}', pin: '{{ item.pin }}', name: '{{ item.name }}'}
"#;
    let members = vec![("pw", "hunter2".into()), ("pin", Data::Int(1815))];
    let user = Data::record(
        [("name", "ada".into())],
        flowexpr::Unlisted {
            members,
            ..Default::default()
        },
    );
    let mut run = Workflow::compile(text, None, &Profile::default())
        .unwrap()
        .start(Start::new(Data::Null));
    run.take_ready();
    run.finish("a", Ok(Data::list([user]))).unwrap();
    let of_b = json!({"pw": "hunter2", "pins": [1816], "user": {"name": "ada"}});
    for params in [
        of_b,
        json!({"pin": 1815}),
        json!({"pin": 1815, "name": "ada"}),
    ] {
        let task = run.take_ready().remove(0);
        assert_eq!(parsed(&task.params), params);
        run.finish(&task.id, Ok("hunter2 was accepted".into()))
            .unwrap();
    }

    let report = run.report().to_json();
    assert_eq!(
        parsed(&report)["steps"][1]["params"],
        json!({"pw": "***", "pins": "***", "user": {"name": "ada"}})
    );
    assert_eq!(
        parsed(&report)["steps"][3]["params"],
        json!([{"pin": "***", "name": "ada"}])
    );
    assert!(
        ["hunter2", "1815", "1816"]
            .iter()
            .all(|secret| !report.to_string().contains(secret)),
        "{report}"
    );
}
