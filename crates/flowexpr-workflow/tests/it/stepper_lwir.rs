//! The rules of a run for `lwir`, and a document's hash.

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_testkit::lwir::completed;
use flowexpr_workflow::{Profile, Start, Workflow};
use serde_json::{Value, json};

use crate::stepper::{self, Ended};

fn document(steps: &[Value]) -> String {
    completed(json!({"metadata": {"version": "2", "name": "demo"}, "steps": steps})).to_string()
}

fn compile(text: &str) -> Workflow {
    Workflow::compile(text, Dialect::Lwir, &Profile::default()).unwrap()
}

/// Also repeats the run with its results shuffled.
fn run(steps: &[Value], input: Value, results: Value) -> Ended {
    stepper::run(Dialect::Lwir, &document(steps), input, results)
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

fn tool(id: &str, needs: &[&str], more: Value) -> Value {
    merged(json!({"id": id, "uses": "tool.call", "needs": needs}), more)
}

fn plain(id: &str, needs: &[&str]) -> Value {
    tool(id, needs, json!({}))
}

fn generate(id: &str, with: Value) -> Value {
    json!({"id": id, "uses": "ai.generate", "with": with})
}

fn decision(id: &str, needs: &[&str], cases: &[(&str, &str)], default: &str) -> Value {
    let cases: Vec<_> = cases
        .iter()
        .map(|(when, to)| json!({"when": format!("{{{{ {when} }}}}"), "to": to}))
        .collect();
    json!({"id": id, "uses": "decision", "needs": needs, "with": {"cases": cases, "default": default}})
}

fn visits(most: usize, step: Value) -> Value {
    merged(step, json!({"maxVisits": most}))
}

/// A parallel step `each` over the run input, whose items are their own keys.
fn each(with: Value, body: &[Value]) -> Value {
    let with = merged(
        json!({"items": "{{ input }}", "itemKey": "{{ item }}"}),
        with,
    );
    json!({"id": "each", "uses": "parallel", "with": with, "steps": body})
}

fn settled() -> Value {
    json!({"failureMode": "all_settled"})
}

fn entry<'e>(ended: &'e Ended, id: &str) -> &'e Value {
    ended.report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .find(|step| step["id"] == id)
        .unwrap()
}

fn error(ended: &Ended) -> String {
    let field = |name| ended.report["error"][name].as_str().unwrap_or("-");
    format!("{} {}: {}", field("step"), field("code"), field("message"))
}

#[test]
fn the_first_step_whose_needs_are_done_goes_next() {
    let steps = [
        plain("last", &["b", "c"]),
        plain("b", &["a"]),
        plain("a", &[]),
        plain("c", &[]),
    ];
    let ended = run(&steps, json!({}), json!({"last": 7}));
    assert_eq!(ended.waves, [["a"], ["b"], ["c"], ["last"]]);
    assert_eq!(ended.report["output"], 7);
}

#[test]
fn the_input_is_input_or_args_or_the_run_input() {
    let steps = [
        tool(
            "a",
            &[],
            json!({"input": "{{ input.n }}", "with": {"label": "{{ input.n }}", "args": "{{ input.absent }}"}}),
        ),
        tool(
            "b",
            &["a"],
            json!({"with": {"args": ["{{ steps.a.output }}"]}, "cache": "{{ input.absent }}"}),
        ),
        plain("c", &["b"]),
    ];
    let ended = run(&steps, json!({"n": 1}), json!({"a": 2}));
    assert_eq!(
        *ended.params("a"),
        json!({"uses": "tool.call", "tool": "t", "label": "{{ input.n }}", "input": 1})
    );
    assert_eq!(
        (&ended.params("b")["input"], &ended.params("c")["input"]),
        (&json!([2]), &json!({"n": 1}))
    );
}

#[test]
fn prompts_are_text_and_see_the_resolved_step() {
    let with = json!({"prompt": "{{ step.with.args }}", "system": "{{ coalesce(null, null) }}", "args": {"z": "{{ input }}", "a": "{{ step }}", "b": 1}});
    let ended = run(&[generate("ask", with)], json!(7), json!({}));
    assert_eq!(
        (
            &ended.params("ask")["prompt"],
            &ended.params("ask")["system"]
        ),
        (&json!(r#"{"b":1,"z":7}"#), &json!(""))
    );
}

#[test]
fn the_document_and_outputs_have_sorted_keys_but_the_run_input_does_not() {
    let text = "{{ input }} {{ steps.a.output }} {{ workflow.metadata }} {{ workflow.id }} {{ workflow.name }} {{ workflow.version }}";
    let workflow = compile(&document(&[
        plain("a", &[]),
        tool("b", &["a"], json!({"input": text})),
    ]));
    let mut run = workflow.start(Start::new(Data::from_json(r#"{"z": 1, "a": 2}"#).unwrap()));
    run.finish(
        "a",
        Ok(Data::from_json(r#"[{"～": 1, "😀": {"y": 2, "x": 3}}]"#).unwrap()),
    )
    .unwrap();
    let expected =
        r#"{"z":1,"a":2} [{"😀":{"x":3,"y":2},"～":1}] {"name":"demo","version":"2"} demo demo 2"#;
    assert_eq!(
        run.take_ready()[0].params.get("input"),
        Some(&expected.into())
    );
}

#[test]
fn a_failed_step_fails_the_run_and_leaves_the_rest_pending() {
    let steps = [
        plain("a", &[]),
        tool("b", &["a"], json!({"input": "{{ input.absent }}"})),
        plain("c", &["b"]),
    ];
    let ended = run(&steps, json!({}), json!({"a": "FAIL"}));
    assert_eq!(ended.statuses(), "a:failed b:pending c:pending => failed");
    assert_eq!(entry(&ended, "c")["reason"], "`a` failed");
    let ended = run(&steps, json!({}), json!({}));
    assert_eq!(ended.statuses(), "a:completed b:failed c:pending => failed");
    assert!(error(&ended).starts_with("b missing: "));
}

#[test]
fn a_decision_takes_the_first_true_case_or_its_default() {
    let route = decision(
        "route",
        &[],
        &[("input > 5", "high"), ("input", "mid")],
        "low",
    );
    let steps = [
        plain("low", &[]),
        plain("mid", &[]),
        plain("high", &[]),
        route,
    ];
    for (input, chosen, reason) in [
        (9, "high", "`cases[0]` holds"),
        (1, "mid", "`cases[1]` holds"),
        (0, "low", "no case holds"),
    ] {
        let ended = run(&steps, json!(input), json!({chosen: "done"}));
        assert_eq!(ended.waves, [[chosen]]);
        assert_eq!(
            (
                &entry(&ended, "route")["next"],
                &entry(&ended, "route")["reason"]
            ),
            (&json!(chosen), &json!(reason))
        );
        assert_eq!(
            ended.context["steps"],
            json!({"route": {"output": {"chosen": chosen}}, chosen: {"output": "done"}})
        );
        assert_eq!(ended.report["output"], "done");
    }
    let ended = run(&steps, json!(0), json!({}));
    assert_eq!(
        ended.statuses(),
        "route:completed low:completed mid:skipped high:skipped => completed"
    );
    assert_eq!(
        entry(&ended, "mid")["reason"],
        "the decision `route` chose `low`"
    );
}

/// Work that grew with the square of the length would take minutes.
#[test]
fn a_long_list_may_turn_down_a_far_target_and_pass_a_secret_on_at_every_step() {
    let count = 10_000;
    let mut steps = vec![tool("s0", &[], json!({"input": "{{ input.token }}"}))];
    for at in 1..count {
        let (before, next) = (format!("s{}", at - 1), format!("s{at}"));
        steps.push(decision(
            &format!("d{at}"),
            &[&before],
            &[("input.quits", "last")],
            &next,
        ));
        steps.push(tool(
            &next,
            &[&before],
            json!({"input": format!("{{{{ steps.{before}.output }}}}")}),
        ));
    }
    let before = format!("s{}", count - 1);
    steps.extend([
        decision("end_of_list", &[&before], &[], "last"),
        plain("last", &[&before]),
    ]);
    let input = Data::from_json(r#"{"token": "hunter2", "quits": false}"#).unwrap();
    let secrets = Secrets::none().with("input.token".parse().unwrap());
    let mut start = Start::new(input);
    start.secrets = secrets;
    let mut run = compile(&document(&steps)).start(start);
    let mut visited = Vec::new();
    while let Some(task) = run.take_ready().pop() {
        run.finish(&task.id, Ok(Data::Int(1))).unwrap();
        visited.push(task.id);
    }
    assert_eq!(
        (visited.len(), visited[count].as_str()),
        (count + 1, "last")
    );
}

#[test]
fn an_error_in_a_case_is_located_in_the_file() {
    let workflow = compile(&document(&[
        decision("route", &[], &[("input.absent", "a")], "a"),
        plain("a", &[]),
    ]));
    let fault = workflow
        .start(Start::new(Data::from_json("{}").unwrap()))
        .report()
        .error
        .unwrap();
    let diagnostic = workflow.locate(&fault);
    assert_eq!(&diagnostic.source[diagnostic.span.clone()], "absent");
}

#[test]
fn end_stops_the_list_and_the_output_must_exist() {
    let stop = || decision("stop", &["a"], &[], "end");
    let ended = run(&[plain("a", &[]), stop()], json!({}), json!({"a": 1}));
    assert_eq!(
        (&ended.report["output"], &ended.context["steps"]["stop"]),
        (&json!(1), &json!({"output": {"chosen": "end"}}))
    );
    let ended = run(
        &[plain("a", &[]), stop(), plain("b", &["a"])],
        json!({}),
        json!({}),
    );
    assert_eq!(
        ended.statuses(),
        "a:completed stop:completed b:skipped => failed"
    );
    assert_eq!(
        error(&ended),
        "- no_output: `b` was to give the output, but it never ran"
    );
    let ended = run(&[decision("stop", &[], &[], "end")], json!({}), json!({}));
    assert_eq!(error(&ended), "- no_output: no step has given an output");
}

#[test]
fn the_terminal_step_gives_the_output_even_if_it_is_not_the_last() {
    let steps = [
        plain("first", &[]),
        decision("route", &[], &[], "later"),
        plain("later", &[]),
    ];
    assert_eq!(
        run(&steps, json!({}), json!({"first": 1, "later": 2})).report["output"],
        1
    );
}

#[test]
fn needing_a_decision_or_a_target_that_never_runs_is_stuck() {
    for need in ["route", "no"] {
        let steps = [
            decision("route", &[], &[("input", "no")], "yes"),
            plain("yes", &[]),
            plain("no", &[]),
            plain("after", &[need]),
        ];
        let ended = run(&steps, json!(false), json!({}));
        assert_eq!(
            ended.statuses(),
            "route:completed yes:completed no:skipped after:pending => failed"
        );
        assert_eq!(
            error(&ended),
            format!("- stuck: the run is stuck at `after`: it needs `{need}`, which is not done")
        );
    }
}

/// `check` stands first, so that only its needs keep it from reading the pass before.
fn retry_loop(most: usize) -> Vec<Value> {
    vec![
        visits(
            most,
            decision(
                "check",
                &["test"],
                &[("steps.test.lastOutput.ok", "ship")],
                "try",
            ),
        ),
        visits(most, plain("test", &["try"])),
        visits(
            most,
            tool("try", &[], json!({"input": "{{ steps.test.allVisits }}"})),
        ),
        plain("ship", &["test"]),
    ]
}

#[test]
fn every_pass_of_a_loop_is_scheduled_like_the_first() {
    let (bad, good) = (json!({"ok": false}), json!({"ok": true}));
    let ended = run(
        &retry_loop(3),
        json!({}),
        json!({"test.visit[0]": bad, "test.visit[1]": bad, "test.visit[2]": good}),
    );
    let passes = (0..3).flat_map(|n| [format!("try.visit[{n}]"), format!("test.visit[{n}]")]);
    assert_eq!(
        ended.waves.concat(),
        passes.chain(["ship".to_owned()]).collect::<Vec<_>>()
    );
    assert_eq!(
        (
            &ended.params("try.visit[0]")["input"],
            &ended.params("try.visit[1]")["input"]
        ),
        (&json!([]), &json!([bad]))
    );
    assert_eq!(
        ended.context["steps"]["test"],
        json!({"output": good, "visits": [bad, bad, good]})
    );
}

#[test]
fn a_visit_too_many_fails_the_run() {
    let ended = run(
        &retry_loop(2),
        json!({}),
        json!({"test.visit[0]": {"ok": 0}, "test.visit[1]": {"ok": 0}}),
    );
    assert_eq!(
        error(&ended),
        "try.visit[2] max_visits_exceeded: `try` is to run again, but its `maxVisits` is 2"
    );
    let twice = [
        plain("once", &[]),
        plain("a", &[]),
        decision("again", &["a"], &[], "once"),
    ];
    assert!(
        error(&run(&twice, json!({}), json!({}))).starts_with("once.visit[1] max_visits_exceeded")
    );
}

#[test]
fn a_chosen_step_ignores_its_needs_and_is_set_aside_until_it_can_be_resolved() {
    let steps = |input: &str| {
        let early = tool("early", &["a", "b"], json!({"input": input}));
        [
            decision("route", &[], &[], "early"),
            plain("a", &[]),
            plain("b", &[]),
            plain("c", &[]),
            early,
        ]
    };
    assert_eq!(
        run(&steps("now"), json!({}), json!({})).waves,
        [["early"], ["a"], ["b"], ["c"]]
    );
    let ended = run(
        &steps("{{ steps.a.output }}{{ steps.b.output }}"),
        json!({}),
        json!({"a": 1, "b": 2}),
    );
    assert_eq!(
        ended.statuses(),
        "route:completed a:completed b:completed early:completed c:completed => completed"
    );
    assert_eq!(ended.params("early")["input"], "12");
}

#[test]
fn a_step_set_aside_fails_once_nothing_else_can_be_taken() {
    let early = tool(
        "early",
        &["never"],
        json!({"input": "{{ steps.never.output }}"}),
    );
    let steps = [
        decision("route", &[], &[("input", "never")], "early"),
        early,
        plain("never", &[]),
        plain("other", &[]),
    ];
    let ended = run(&steps, json!(false), json!({}));
    assert_eq!(
        ended.statuses(),
        "route:completed other:completed early:failed never:skipped => failed"
    );
    assert!(error(&ended).starts_with("early not_ready: "));
}

#[test]
fn branches_start_together_and_advance_on_their_own() {
    let steps = [each(
        json!({}),
        &[
            plain("a", &[]),
            visits(
                2,
                tool("b", &["a"], json!({"input": "{{ steps.a.output }}"})),
            ),
        ],
    )];
    let mut run = compile(&document(&steps))
        .start(Start::new(Data::list(["c.1".into(), "é /-_!~*'()".into()])));
    let tasks: Vec<_> = run
        .take_ready()
        .iter()
        .map(|task| format!("{} {}", task.id, task.params.get("input").unwrap()))
        .collect();
    assert_eq!(
        tasks,
        [
            r#"each[c%2E1].a "c.1""#,
            r#"each[%C3%A9%20%2F-_!~*'()].a "é /-_!~*'()""#
        ]
    );
    run.finish("each[%C3%A9%20%2F-_!~*'()].a", Ok(Data::Int(2)))
        .unwrap();
    let [task] = &run.take_ready()[..] else {
        panic!("one branch has advanced")
    };
    assert_eq!(
        (&*task.id, &*task.step),
        ("each[%C3%A9%20%2F-_!~*'()].b.visit[0]", "b")
    );
    assert_eq!(task.params.get("input"), Some(&Data::Int(2)));
}

#[test]
fn a_branch_sees_outer_visits_and_only_its_own() {
    let input = [
        "{{ steps.outer.allVisits }}",
        "{{ steps.a.allVisits }}",
        "{{ input[0] }}",
        "{{ workflow.id }}",
    ];
    let body = [
        plain("a", &[]),
        tool("b", &["outer", "a"], json!({"input": input})),
    ];
    let steps = [
        visits(2, plain("outer", &[])),
        plain("a", &[]),
        merged(each(json!({}), &body), json!({"needs": ["outer", "a"]})),
    ];
    let ended = run(
        &steps,
        json!(["x", "y"]),
        json!({"outer.visit[0]": 0, "a": 9, "each[x].a": 1, "each[y].a": 2}),
    );
    assert_eq!(
        ended.params("each[y].b")["input"],
        json!([[0], [2], "x", "demo"])
    );
    assert_eq!(
        (
            &ended.context["steps"]["a"]["output"],
            &ended.context["steps"]["b"]
        ),
        (&json!(9), &Value::Null)
    );
}

#[test]
fn the_fan_in_has_the_order_and_the_outputs_that_are_asked_for() {
    let body = [
        plain("a", &[]),
        plain("b", &["a"]),
        decision("stop", &["b"], &[], "end"),
    ];
    let results = json!({"each[%EF%BD%9E].a": 1, "each[%EF%BD%9E].b": 2, "each[%F0%9F%98%80].a": 3, "each[%F0%9F%98%80].b": 4});
    let output = |with| {
        run(&[each(with, &body)], json!(["～", "😀"]), results.clone()).report["output"].clone()
    };
    let envelope = |key, output| json!({"itemKey": key, "status": "completed", "output": output, "artifacts": []});
    assert_eq!(
        output(json!({})),
        json!([envelope("～", 2), envelope("😀", 4)])
    );
    assert_eq!(
        output(json!({"fanIn": {"order": "itemKey", "outputStep": "a"}})),
        json!([envelope("😀", 3), envelope("～", 1)])
    );
    let ended = run(&[each(json!({}), &[plain("a", &[])])], json!([]), json!({}));
    assert_eq!(
        (ended.statuses(), &ended.report["output"]),
        (
            "each:completed each.a:skipped => completed".to_owned(),
            &json!([])
        )
    );
}

#[test]
fn items_and_keys_must_fit() {
    let keys = |count: usize| json!((0..count).map(|at| at.to_string()).collect::<Vec<_>>());
    let failure = |with, items| error(&run(&[each(with, &[plain("a", &[])])], items, json!({})));
    for (with, items, message) in [
        (json!({}), json!("ab"), "must give an array"),
        (
            json!({}),
            keys(101),
            "101 elements, but `maxBranches` is 100",
        ),
        (
            json!({"maxBranches": 2}),
            keys(3),
            "3 elements, but `maxBranches` is 2",
        ),
        (settled(), json!(["a", 1]), "for item 1"),
        (json!({}), json!([""]), "for item 0"),
        (
            json!({}),
            json!(["a", "b", "a"]),
            "the same key for items 0 and 2",
        ),
    ] {
        let failure = failure(with, items);
        assert!(
            failure.starts_with("each runtime_config_error: ") && failure.contains(message),
            "{failure}"
        );
    }
    assert_eq!(
        run(
            &[each(json!({"maxBranches": 40}), &[plain("a", &[])])],
            keys(40),
            json!({})
        )
        .waves[0]
            .len(),
        40
    );
}

#[test]
fn the_first_failed_branch_counts_unless_all_settle() {
    let body = [plain("a", &[]), plain("b", &["a"])];
    let results = || json!({"each[y].b": "FAIL", "each[z].a": "FAIL"});
    let ended = run(
        &[each(json!({"failureMode": "fail_fast"}), &body)],
        json!(["x", "y", "z"]),
        results(),
    );
    assert_eq!(error(&ended), "each[y].b failed: it broke");
    let ended = run(&[each(settled(), &body)], json!(["x", "y", "z"]), results());
    let failed = json!({"itemKey": "y", "status": "failed", "error": {"message": "it broke"}, "artifacts": []});
    assert_eq!(
        (
            &ended.report["output"][0]["status"],
            &ended.report["output"][1]
        ),
        (&json!("completed"), &failed)
    );
    assert_eq!(entry(&ended, "each[z].b")["status"], "pending");
}

#[test]
fn only_too_many_visits_and_bad_prompts_escape_all_settled() {
    let ended = |body: &[Value]| run(&[each(settled(), body)], json!(["x"]), json!({}));
    for body in [
        generate("a", json!({"args": "{{ item.absent }}"})),
        decision("a", &[], &[], "end"),
    ] {
        assert_eq!(ended(&[body]).report["output"][0]["status"], "failed");
    }
    for field in ["prompt", "system"] {
        assert!(
            error(&ended(&[generate(
                "a",
                json!({field: "{{ item.absent }}"})
            )]))
            .starts_with("each[x].a missing")
        );
    }
    let endless = [
        visits(2, plain("a", &[])),
        visits(2, decision("again", &["a"], &[], "a")),
    ];
    assert!(error(&ended(&endless)).starts_with("each[x].a.visit[2] max_visits_exceeded"));
}

/// The report and the tasks as text. The step `login` gives a token, and any other gives 1.
fn with_secret(secret: &str, steps: &[Value]) -> (String, String) {
    let input = if secret.starts_with("input") {
        r#"{"keys": ["hunter2"], "public": "hello"}"#
    } else {
        "{}"
    };
    let mut start = Start::new(Data::from_json(input).unwrap());
    start.secrets = Secrets::none().with(secret.parse().unwrap());
    start.explains = true;
    let (mut run, mut tasks) = (compile(&document(steps)).start(start), String::new());
    while let Some(task) = run.take_ready().pop() {
        tasks += &format!("{} {}\n", task.id, task.params);
        let output = if task.step == "login" {
            r#"{"token": "hunter2"}"#
        } else {
            "1"
        };
        run.finish(&task.id, Ok(Data::from_json(output).unwrap()))
            .unwrap();
    }
    let report = run.report().to_json().to_string();
    assert!(
        !report.contains("hunter2") && report.starts_with(r#"{"status":"completed""#),
        "{report}"
    );
    (report, tasks)
}

#[test]
fn what_comes_from_a_secret_input_is_masked() {
    let ask = generate(
        "ask",
        json!({"args": "{{ item }}", "prompt": "{{ step.with.args }}", "system": "{{ input.public }}"}),
    );
    let body = [
        ask,
        plain("b", &["ask"]),
        decision("stop", &["b"], &[("item == 'x'", "end")], "end"),
    ];
    let fan_out = merged(
        each(json!({"items": "{{ input.keys }}"}), &body),
        json!({"needs": ["first"]}),
    );
    let mut steps = vec![plain("first", &[]), fan_out];
    assert!(
        with_secret("input.keys", &steps)
            .0
            .contains(r#""itemKey":"***","output":1"#)
    );
    steps.push(tool(
        "last",
        &["each"],
        json!({"input": "{{ steps.each.output[0].itemKey }}"}),
    ));
    let (report, tasks) = with_secret("input.keys", &steps);
    assert!(
        report.contains("each[#0].ask") && report.contains(r#""system":"hello""#),
        "{report}"
    );
    assert!(
        tasks.contains(r#"each[hunter2].b {"uses":"tool.call","tool":"t","input":"hunter2"}"#),
        "{tasks}"
    );
}

#[test]
fn a_secret_output_is_masked_by_every_way_to_it() {
    let secret = "steps.login.output.token";
    let input = [
        "{{ steps.login.lastOutput.token }}",
        "{{ steps.login.allVisits }}",
        "{{ steps.login.visits[0] }}",
    ];
    let reader = tool("use", &["login"], json!({"input": input}));
    with_secret(secret, &[visits(2, plain("login", &[])), reader]);
    with_secret(secret, &[plain("login", &[])]);
    let fan_out = each(
        json!({"items": "{{ workflow.steps }}", "itemKey": "{{ item.id }}"}),
        &[plain("login", &[])],
    );
    with_secret(secret, &[fan_out]);
}

#[test]
fn the_hash_is_that_of_the_canonical_document() {
    let text = r#"{"apiVersion": "littleworkflow.dev/v0.1", "kind": "Workflow", "metadata": {"name": "hello"},
        "input": {"schema": true}, "output": {"schema": true}, "permissions": {"tools": ["echo"]},
        "steps": [{"id": "greet", "uses": "tool.call", "with": {"tool": "echo", "args": "Hi {{ input.name }}"},
                   "output": {"mode": "text"}}]}"#;
    let workflow = compile(text);
    assert_eq!(
        workflow.hash().unwrap(),
        "sha256:6271bb40aedb071068fd5a6ea1aeb7e2efa06a8607abd8169334dfba756a0c81"
    );
    assert_eq!(workflow.version_id().unwrap(), "wfver_6271bb40aedb0710");
    assert_ne!(
        compile(&text.replace("{{ input.name }}", "{{input.name}}")).hash(),
        workflow.hash()
    );
    let flow = Workflow::compile("flow: 1\nsteps: [{id: a}]", None, &Profile::default()).unwrap();
    assert_eq!(flow.version_id(), None);
}
