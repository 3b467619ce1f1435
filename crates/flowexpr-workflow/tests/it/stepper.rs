//! The rules of a run for `flow`, `lemonade` and `pyconveyor`.

use flowexpr::{Data, Dialect};
use flowexpr_testkit::runs::assert_order_is_irrelevant;
use flowexpr_workflow::{Profile, Start, Task, Workflow};
use serde_json::{Value, json};

pub struct Ended {
    pub report: Value,
    pub context: Value,
    /// The ids of the tasks that were ready together.
    pub waves: Vec<Vec<String>>,
}

impl Ended {
    /// `id:status` for each step, and then the run's status.
    pub fn statuses(&self) -> String {
        let steps = self.report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| format!("{}:{} ", step["id"], step["status"]));
        (steps.collect::<String>() + &format!("=> {}", self.report["status"])).replace('"', "")
    }

    pub fn params(&self, id: &str) -> &Value {
        &self.report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["id"] == id)
            .unwrap()["params"]
    }
}

fn parsed(data: &Data) -> Value {
    serde_json::from_str(&data.to_string()).unwrap()
}

/// `results` has each task's output by its id. The string "FAIL" is a failure, and any other task gives `{}`.
/// The run is repeated with its results in other orders, and replayed, and must always end the same.
pub fn run(dialect: Dialect, text: &str, inputs: Value, results: Value) -> Ended {
    let workflow = Workflow::compile(text, dialect, &Profile::default()).unwrap();
    let env = Data::map([("KEY", "hunter2".into())]);
    let mut start = Start::new(Data::copy_of(&inputs).unwrap());
    start.roots = vec![("env".into(), env)];
    let result = |task: &Task| {
        let result = results.get(&task.id).cloned().unwrap_or(json!({}));
        if result == "FAIL" {
            Err("it broke".into())
        } else {
            Ok(Data::copy_of(&result).unwrap())
        }
    };
    let (first, waves) =
        assert_order_is_irrelevant(&workflow, &start, result, 0..8).expect("the run ends");
    let report = first.report().to_json().to_string();
    assert!(!report.contains("hunter2"), "{report}");
    Ended {
        report: parsed(&first.report().to_json()),
        context: parsed(first.context().as_data()),
        waves,
    }
}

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
fn flow_converts_inputs_and_outputs_and_fans_out() {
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
fn flow_skips_and_completes_an_empty_list() {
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
fn flow_refuses_bad_inputs_before_any_step() {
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
fn flow_stops_at_any_fault_or_failure() {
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
fn lemonade_runs_the_worked_example() {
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
fn lemonade_goes_to_the_next_step_after_a_skip_or_a_tolerated_failure() {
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
fn lemonade_fails_the_job_on_an_error_whatever_on_fail_says() {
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

fn pipeline(steps: &str, results: Value) -> Ended {
    let models = "models: {m: {}, n: {api_key: '${KEY}', required: false}, o: {api_key: '${UNSET}', required: false}}";
    run(
        Dialect::Pyconveyor,
        &format!(
            "{models}\nsteps:\n{}",
            steps.replace("FN", "type: transform, fn: 'a:b'")
        ),
        json!({"n": 1}),
        results,
    )
}

/// The warnings of a run whose last step has the input `template`. `card` and `bare` have a schema.
fn warnings_of(template: &str) -> Vec<String> {
    let steps = format!(
        "- {{name: both, type: parallel, steps: [{{name: card, model: m, schema: 'a:B'}}, {{name: plain, FN}}]}}
- {{name: bare, model: m, schema: {{}}}}
- {{name: none, FN}}
- {{name: last, FN, inputs: {{x: \"{template}\"}}}}"
    );
    let object = json!({"title": "T", "meta": {"a": 1}});
    let ended = pipeline(
        &steps,
        json!({"card": object, "plain": object, "bare": {}, "none": {}}),
    );
    assert_eq!(ended.report["status"], "completed", "{template}");
    let warnings = ended.report["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .inspect(|warning| {
            let place = ["code", "step", "path"].map(|key| warning[key].as_str().unwrap());
            assert_eq!(place, ["host-differs", "last", "steps[3].inputs.x"]);
        });
    warnings
        .map(|warning| warning["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn pyconveyor_warns_where_its_own_objects_behave_in_another_way() {
    for (template, words) in [
        ("{{ not steps.none }}", "empty"),
        ("{{ 1 if steps['bare'] else 2 }}", "empty"),
        ("{{ steps.bare or 1 }}", "empty"),
        ("{{ len(steps.plain.meta) }}", "'len'"),
        ("{{ len(first_non_none(None, steps.both.card)) }}", "'len'"),
        ("{{ 'a' in steps.plain }}", "never ends"),
        ("{{ 'a' not in steps.card }}", "finds nothing"),
        ("{{ steps.plain == steps.plain }}", "equal"),
        ("{{ ctx != steps.card }}", "equal"),
        ("a {{ steps.card }}", "text"),
        ("{{ steps.card['title'] }}", "'[…]'"),
        ("{{ steps.both.card[ctx.n] }}", "'[…]'"),
        ("{{ steps.plain }}", "stand-in"),
    ] {
        let found = warnings_of(template);
        assert!(
            found.len() == 1 && found[0].contains(words),
            "{template}: {found:?}"
        );
    }
    for same in [
        "{{ steps.card }}",
        "{{ steps.card.meta }}",
        "{{ len(steps['plain']) }}",
        "{{ steps.plain['meta'] }}",
        "{{ not steps.plain }}",
        "{{ steps.plain == 1 }}",
        "{{ steps.card == steps.card }}",
        "{{ steps.none is none }}",
        "{{ False and len(steps.plain) }}",
    ] {
        assert_eq!(warnings_of(same), [""; 0], "{same}");
    }
}

#[test]
fn pyconveyor_fails_on_a_field_that_a_schema_lacks() {
    let steps = "- {name: a, model: m, schema: {title: str}}\n- {name: b, FN, condition: steps.a.titel == 'T'}";
    let ended = pipeline(steps, json!({"a": {"titel": "T"}}));
    assert_eq!(ended.report["error"]["code"], "missing");
    assert_eq!(ended.report["error"]["path"], "steps[1].condition");
}

#[test]
fn pyconveyor_only_warns_of_a_directory_that_it_cannot_resolve() {
    let ended = pipeline(
        "- {name: a, FN}\noutputs: {dir: '{{ steps.a.b }}'}",
        json!({"a": 1}),
    );
    assert_eq!(ended.report["status"], "completed");
    assert_eq!(ended.report["warnings"][0]["code"], "output-dir");
    assert_eq!(ended.report["warnings"][0]["path"], "outputs.dir");
}

#[test]
fn pyconveyor_resolves_each_type_of_step() {
    let ended = pipeline(
        "- {name: a, model: m, vars: {later: '{{ steps.c }}', on: '{{ active_models() }}'}}
- {name: b, type: http, url: 'u/{{ steps.a.value }}', headers: {auth: 'Bearer ${KEY}', x: '${UNSET}'}}
- {name: c, FN, condition: ctx.n > 1}
- {name: d, type: validate, condition: steps.c is none}
- {name: e, type: io, fn: 'a:b', inputs: {ok: '{{ steps.d }}'}}
outputs: {dir: 'out/{{ ctx.n }}'}",
        json!({"a": 7}),
    );
    assert_eq!(
        ended.statuses(),
        "a:completed b:completed c:skipped d:completed e:completed => completed"
    );
    assert_eq!(ended.params("a"), &json!({"later": null, "on": ["m", "n"]}));
    assert_eq!(
        ended.params("b"),
        &json!({"method": "GET", "url": "u/7", "headers": {"auth": flowexpr::Secrets::MASK, "x": "${UNSET}"}})
    );
    assert_eq!(
        (ended.params("e"), &ended.report["output"]),
        (&json!({"ok": true}), &json!({"dir": "out/1"}))
    );
}

#[test]
fn pyconveyor_follows_on_error() {
    for (first, statuses) in [
        ("FN", "a:failed b:pending => failed"),
        ("FN, on_error: whatever", "a:failed b:pending => failed"),
        (
            "FN, on_error: continue",
            "a:failed b:completed => completed",
        ),
        (
            "FN, on_error: skip_remaining",
            "a:failed b:skipped => completed",
        ),
        (
            "FN, on_error: continue, inputs: {x: '{{ steps.b.x }}'}",
            "a:failed b:completed => completed",
        ),
        (
            "FN, on_error: continue, condition: steps.b.x",
            "a:failed b:pending => failed",
        ),
        (
            "type: condition, on_error: continue, if: steps.b.x",
            "a:failed b:completed => completed",
        ),
        (
            "type: validate, condition: ctx.nope",
            "a:failed b:pending => failed",
        ),
    ] {
        assert_eq!(
            pipeline(
                &format!("- {{name: a, {first}}}\n- {{name: b, FN}}"),
                json!({"a": "FAIL"})
            )
            .statuses(),
            statuses,
            "{first}"
        );
    }
    assert_eq!(
        pipeline("- {name: a, type: validate, fn: 'a:b'}", json!({"a": []})).statuses(),
        "a:failed => failed"
    );
    let ended = pipeline(
        "- {name: a, FN}\noutputs: {dir: '{{ steps.a.x.y }}'}",
        json!({}),
    );
    assert_eq!(
        (ended.statuses().as_str(), &ended.report["output"]["dir"]),
        ("a:completed => completed", &Value::Null)
    );
}

#[test]
fn pyconveyor_runs_parallel_children_on_the_context_before_them() {
    let steps = "- name: p
  type: parallel
  steps:
    - {name: x, FN, required: false}
    - {name: c, type: condition, if: true, then: [{name: t, FN}, {name: u, FN, inputs: {t: '{{ steps.t }}', y: '{{ steps.y }}'}}]}
    - {name: y, FN, on_error: continue}";
    let ended = pipeline(steps, json!({"x": "FAIL", "t": 1, "u": 2, "y": 3}));
    assert_eq!(ended.waves, [vec!["x", "t", "y"], vec!["u"]]);
    assert_eq!(ended.params("u"), &json!({"t": 1, "y": null}));
    assert_eq!(
        ended.context["steps"],
        json!({"p": {"x": null, "c": 2, "y": 3}, "x": null, "c": 2, "t": 1, "u": 2, "y": 3})
    );

    let ended = pipeline(steps, json!({"x": 4, "y": "FAIL"}));
    assert_eq!(
        ended.statuses(),
        "p:failed x:completed c:completed t:completed u:completed y:failed => failed"
    );
    assert_eq!(
        (&ended.context["steps"]["x"], &ended.context["steps"]["p"]),
        (&json!(4), &Value::Null)
    );
}

#[test]
fn pyconveyor_takes_one_branch() {
    let steps = |test| {
        format!(
            "- {{name: c, type: condition, if: {test}, then: [{{name: t, FN}}, {{name: u, FN, condition: false}}], else: {{name: e, FN}}}}"
        )
    };
    assert_eq!(
        pipeline(&steps("ctx.n"), json!({})).statuses(),
        "c:completed t:completed u:skipped e:skipped => completed"
    );
    assert_eq!(
        pipeline(&steps("ctx.n"), json!({"t": "FAIL"})).statuses(),
        "c:failed t:failed u:pending e:skipped => failed"
    );
    assert_eq!(
        pipeline(&steps("ctx.nope"), json!({"e": 5})).context["steps"]["c"],
        5
    );
    assert_eq!(
        pipeline(
            "- {name: c, FN}\n- {name: d, type: condition, if: true, then: {name: c, FN}}",
            json!({"c#2": 6})
        )
        .context["steps"]["c"],
        6
    );
}

#[test]
fn pyconveyor_judges_an_ensemble_only_when_it_can() {
    let steps = |judge| {
        format!(
            "- {{name: e, type: ensemble, members: [{{model: m}}, {{model: n, required: false}}, {{model: n, name: z}}], {judge}}}"
        )
    };
    for (judge, results, result) in [
        (
            "judge: {model: m}",
            json!({"e.m": 1, "e.n": "FAIL", "e.z": 3, "e": 9}),
            json!(9),
        ),
        (
            "judge: {model: m}",
            json!({"e.m": 1, "e.n": 2, "e.z": 3, "e": null}),
            json!(1),
        ),
        (
            "judge: {model: m}",
            json!({"e.m": null, "e.n": 2, "e.z": 3, "e": 9}),
            json!(2),
        ),
        (
            "judge: {model: m, condition: any_succeeded}",
            json!({"e.m": null, "e.n": 2, "e.z": 3, "e": 9}),
            json!(9),
        ),
        (
            "judge: {model: m, condition: any_succeeded}",
            json!({"e.m": null, "e.n": null, "e.z": 3, "e": 9}),
            json!(3),
        ),
        ("save: false", json!({"e.m": 1, "e": 9}), json!(1)),
    ] {
        let ended = pipeline(&steps(judge), results.clone());
        assert_eq!(
            (&ended.context["steps"]["e"], &ended.context["steps"]["e.m"]),
            (&result, &results["e.m"]),
            "{judge}"
        );
    }
    assert_eq!(
        pipeline(&steps("save: false"), json!({"e.z": "FAIL"})).report["status"],
        "failed"
    );
}

#[test]
fn a_run_reads_a_file_as_its_check_does() {
    assert_eq!(
        pipeline("- {name: a, type: 5}", json!({})).report["error"]["code"],
        "unknown_type"
    );
    let empty_branch = pipeline(
        "- {name: c, type: condition, if: true, then: []}",
        json!({}),
    );
    assert_eq!(empty_branch.statuses(), "c:completed => completed");
    let ensemble = pipeline(
        "- {name: e, type: ensemble, members: [{name: '', model: m}]}",
        json!({}),
    );
    assert_eq!(
        ensemble.statuses(),
        "e:completed e.m:completed => completed"
    );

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
