//! The budget of a whole run, and what its tasks and its report share.

use flowexpr::{Data, Dialect, Limits};
use flowexpr_workflow::{Profile, Run, Start, Status, Workflow};
use serde_json::{Value, json};

fn start(text: &str, dialect: Dialect, inputs: Value, limits: Value) -> Run {
    let limits = Limits::default()
        .with_options(&Data::copy_of(&limits).unwrap())
        .unwrap();
    let mut profile = Profile::default();
    profile.limits = limits;
    let workflow = Workflow::compile(text, dialect, &profile).unwrap();
    workflow.start(Start::new(Data::copy_of(&inputs).unwrap()))
}

/// Gives every task null, and returns how many there were.
fn finish_all(run: &mut Run) -> usize {
    let mut count = 0;
    while run.status() == Status::Running {
        let tasks = run.take_ready();
        assert!(!tasks.is_empty(), "a running run has no task");
        for task in tasks {
            count += usize::from(run.finish(&task.id, Ok(Data::Null)).is_ok());
        }
    }
    count
}

#[track_caller]
fn assert_stops_at(run: &mut Run, code: &str, limit: &str) {
    finish_all(run);
    let fault = run.outcome().unwrap().clone().unwrap_err();
    assert_eq!(fault.code, code, "{fault}");
    assert!(fault.message.contains(&format!("`{limit}`")), "{fault}");
    assert!(run.ready().is_empty());
    assert!(
        run.report()
            .steps
            .iter()
            .all(|step| step.status != Status::Running)
    );
}

fn for_each(params: &str) -> String {
    let inputs = "inputs: {xs: 'json', text: 'string'}";
    format!(
        "flow: 1\n{inputs}\nsteps:\n  - {{id: each, for_each: '{{{{ inputs.xs }}}}', {params}}}\n  - {{id: last}}\n"
    )
}

fn inputs(items: usize, bytes: usize) -> Value {
    json!({"xs": Vec::from_iter(0..items), "text": "x".repeat(bytes)})
}

#[test]
fn each_limit_of_a_run_fails_it() {
    let text = for_each("with: '{{ inputs.text + inputs.text }}'");
    let run = |limits| start(&text, Dialect::Flow, inputs(100, 10_000), limits);
    assert_eq!(
        finish_all(&mut run(json!({"tasks": 101, "run_bytes": 2_100_000}))),
        101
    );
    assert_stops_at(
        &mut run(json!({"run_bytes": 1_900_000})),
        "limit",
        "run_bytes",
    );
    assert_stops_at(&mut run(json!({"run_fuel": 100_000})), "fuel", "run_fuel");
    assert_stops_at(&mut run(json!({"tasks": 100})), "limit", "tasks");

    let mut refused = run(json!({"tasks": 99}));
    assert_stops_at(&mut refused, "limit", "tasks");
    let statuses: Vec<_> = refused
        .report()
        .steps
        .iter()
        .map(|step| step.status)
        .collect();
    assert_eq!(statuses, [Status::Failed, Status::Pending]);
}

#[test]
fn a_run_can_have_limits_of_its_own() {
    let workflow = Workflow::compile(
        &for_each("with: '{{ item + 1 }}'"),
        None,
        &Profile::default(),
    )
    .unwrap();
    let start = |limits| {
        let mut start = Start::new(Data::copy_of(&inputs(3, 0)).unwrap());
        start.limits = Some(limits);
        start
    };
    let mut limits = workflow.limits();
    limits.tasks = 2;
    assert_stops_at(&mut workflow.start(start(limits)), "limit", "tasks");
    let starved = workflow.start(start(workflow.limits().with_fuel(1)));
    assert_eq!(
        starved.outcome().unwrap().as_ref().unwrap_err().code,
        "fuel"
    );
}

#[test]
fn no_format_tolerates_a_passed_limit() {
    let limits = || json!({"tasks": 1});
    let recipe = r#"{"steps": [{"id": "a", "op": "sleep"}, {"id": "b", "op": "sleep", "on_fail": "continue"}]}"#;
    assert_stops_at(
        &mut start(recipe, Dialect::Lemonade, json!({}), limits()),
        "limit",
        "tasks",
    );

    let child = |name| json!({"name": name, "type": "transform", "fn": "m:f", "required": false});
    let both = json!({"name": "both", "type": "parallel", "on_error": "continue", "steps": [child("a"), child("b")]});
    let pipeline = json!({"steps": [both]}).to_string();
    assert_stops_at(
        &mut start(&pipeline, Dialect::Pyconveyor, json!({}), limits()),
        "limit",
        "tasks",
    );
}

#[test]
fn a_loop_without_tasks_ends() {
    let decision = |id: &str, to: &str| json!({"id": id, "uses": "decision", "maxVisits": 100, "with": {"cases": [{"when": "{{ input.done }}", "to": "end"}], "default": to}});
    let document = json!({
        "apiVersion": "littleworkflow.dev/v0.1", "kind": "Workflow", "metadata": {"name": "spin"},
        "input": {"schema": true}, "output": {"schema": true}, "steps": [decision("start", "a"), decision("a", "a")],
    });
    let mut run = start(
        &document.to_string(),
        Dialect::Lwir,
        json!({"done": false}),
        json!({"run_fuel": 5_000}),
    );
    assert_stops_at(&mut run, "fuel", "run_fuel");
    assert!(run.report().steps.len() <= 51);
}

#[test]
fn tasks_share_what_they_only_hand_on() {
    let literal = "long ".repeat(200);
    let text = for_each(&format!(
        "all: '{{{{ inputs.xs }}}}', text: '{{{{ inputs.text }}}}', fixed: '{literal}'"
    ));
    let mut run = start(
        &text,
        Dialect::Flow,
        inputs(300, 100_000),
        json!({"run_bytes": 100_000}),
    );
    let tasks = run.ready();
    for key in ["all", "text", "fixed"] {
        let address = |at: usize| tasks[at].params.get(key).unwrap().address();
        assert_eq!(address(0), address(299), "{key}");
    }
    assert_eq!(finish_all(&mut run), 301);
    assert_eq!(run.status(), Status::Completed);
}

#[test]
fn the_items_of_a_step_that_has_ended_are_no_longer_held() {
    let step = |at| {
        format!(
            "  - {{id: s{at}, for_each: \"{{{{ [inputs.text + 'a'] }}}}\", n: '{{{{ item | length }}}}'}}\n"
        )
    };
    let text = "flow: 1\ninputs: {xs: 'json', text: 'string'}\nsteps:\n".to_owned()
        + &String::from_iter((0..20).map(step));
    let mut run = start(
        &text,
        Dialect::Flow,
        inputs(0, 10_000),
        json!({"run_bytes": 15_000}),
    );
    assert_eq!(
        (finish_all(&mut run), run.status()),
        (20, Status::Completed)
    );
}

#[test]
fn steps_that_hand_on_all_earlier_steps_keep_no_copies() {
    let steps = (0..300).map(|at| format!("  - {{id: s{at}, with: ['{{{{ steps }}}}']}}\n"));
    let text =
        "flow: 1\nsteps:\n".to_owned() + &String::from_iter(steps) + "outputs: '{{ steps }}'\n";
    let mut run = start(
        &text,
        Dialect::Flow,
        json!({}),
        json!({"run_bytes": 50_000}),
    );
    let mut given = Vec::new();
    while let Some(task) = run.take_ready().pop() {
        given.push(Some(task.params.to_string()));
        run.finish(&task.id, Ok(Data::Int(given.len() as i64)))
            .unwrap();
    }
    let report = run.report();
    assert_eq!(report.output.as_ref(), run.outcome().unwrap().as_ref().ok());
    assert_eq!(
        Vec::from_iter(
            report
                .steps
                .iter()
                .map(|step| step.params.as_ref().map(Data::to_string))
        ),
        given
    );
}

#[test]
fn a_report_past_result_bytes_keeps_only_its_statuses() {
    let text = for_each("text: '{{ inputs.text }}'");
    let report = |result_bytes: usize| {
        let mut run = start(
            &text,
            Dialect::Flow,
            inputs(100, 1000),
            json!({"result_bytes": result_bytes}),
        );
        finish_all(&mut run);
        run.report()
    };
    let size = report(1 << 20).to_json().to_string().len();
    assert!(report(size).overflow.is_none());
    let cut = report(size - 100);
    assert!(cut.overflow.unwrap().message().contains("`result_bytes`"));
    assert_eq!(
        (cut.status, cut.steps[0].status, &cut.steps[0].params),
        (Status::Completed, Status::Completed, &None)
    );
}

#[test]
fn the_limits_of_a_profile_reach_the_check() {
    let text = for_each("with: '{{ ((((item)))) }}'");
    let profile = Profile::parse("[limits]\nnesting = 3\n").unwrap();
    assert_eq!(
        Workflow::compile(&text, None, &profile).err().unwrap()[0].code(),
        "limit"
    );
    assert!(
        Profile::parse("[limits]\ntask = 3\n")
            .err()
            .unwrap()
            .message
            .contains("no limit `task`")
    );
}
