//! Version 2 of the `flow` document: its recorded runs, and what they do not show.

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_testkit::cases;
use flowexpr_testkit::runs::assert_order_is_irrelevant;
use flowexpr_workflow::{
    FileAssistant, Format, Profile, Run, Scenario, Start, Status, Subject, Task, Workflow, check,
};
use serde_json::{Value, json};

use crate::flow::summary;

fn data(value: &Value) -> Data {
    Data::copy_of(value).unwrap()
}

fn json_of(data: &Data) -> Value {
    serde_json::from_str(&data.to_json_text().unwrap()).unwrap()
}

#[test]
fn every_recorded_run_ends_as_expected_in_any_order() {
    let mut shuffled = 0;
    for case in cases::run_lines()
        .iter()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        let (expect, text) = (&case["expect"], case["source"].as_str().unwrap());
        let dialect: Dialect = case["dialect"].as_str().unwrap().parse().unwrap();
        let roots = case["roots"].as_object().into_iter().flatten();
        let roots: Vec<_> = roots
            .map(|(name, value)| (name.clone(), data(value)))
            .collect();
        let mut profile = Profile::default()
            .with_roots(&Vec::from_iter(roots.iter().map(|(name, _)| name.clone())));
        profile.limits.fuel = case["fuel"].as_u64().unwrap_or(profile.limits.fuel);
        if expect.get("findings").is_some() {
            let findings = check(text, dialect, &profile);
            let findings =
                Vec::from_iter(findings.iter().map(|finding| json_of(&finding.to_json())));
            assert!(
                cases::passes(expect, &json!({"findings": findings})),
                "{case}\n got {findings:?}"
            );
            continue;
        }
        let workflow = Workflow::compile(text, dialect, &profile).unwrap();
        let mut start = Start::new(data(&case["inputs"]));
        start.roots = roots;
        let result = |task: &Task| match case["results"][&task.id].get("output") {
            Some(output) => Ok(data(output)),
            None => Err(case["results"][&task.id]["error"]
                .as_str()
                .unwrap_or("there is no result")
                .to_owned()),
        };
        let response = respond(workflow.start(start.clone()), |task| {
            case["results"].get(&task.id).map(|_| result(task))
        });
        assert!(cases::passes(expect, &response), "{case}\n got {response}");
        // A run that is out of fuel stops at once, so how far its other steps came does depend on the order.
        // So it does where a failure keeps the branches that wait for `maxConcurrency` from starting.
        let holds_back = text.contains("maxConcurrency") && expect["status"] == "failed";
        if case.get("fuel").is_none() && !holds_back {
            shuffled +=
                usize::from(assert_order_is_irrelevant(&workflow, &start, result, 0..3).is_some());
        }
    }
    assert!(shuffled > 250, "{shuffled}");
}

/// Steps `run` as far as there are results, and describes it as a case does.
fn respond(mut run: Run, result: impl Fn(&Task) -> Option<Result<Data, String>>) -> Value {
    let (mut tasks, mut open, mut waiting) = (json!({}), Vec::new(), run.take_ready());
    while let Some(task) = waiting.pop() {
        tasks[&task.id] = json!({"params": json_of(&task.params)});
        task.delay
            .inspect(|delay| tasks[&task.id]["delay"] = delay.to_string().into());
        match result(&task).filter(|_| run.status() == Status::Running) {
            Some(result) => run.finish(&task.id, result).unwrap(),
            None => open.push(task.id),
        }
        waiting.extend(run.take_ready());
    }
    open.retain(|_| run.status() == Status::Running);
    open.sort();
    let (output, failed) = match run.outcome() {
        Some(Ok(output)) => (json_of(output), None),
        outcome => (
            Value::Null,
            outcome.and_then(|outcome| outcome.clone().unwrap_err().step_name),
        ),
    };
    json!({"status": run.status().name(), "output": output, "failed": failed, "tasks": tasks, "open": open})
}

fn play(text: &str, profile: &str, scenario: &str) -> (Subject, flowexpr_workflow::Report) {
    let scenario = Scenario::parse(scenario, Format::Yaml).unwrap();
    let profile = Profile::parse(profile)
        .unwrap()
        .with_roots(&scenario.roots());
    let subject =
        Subject::compile(&format!("flow: 2\n{text}"), Dialect::Flow, None, &profile).unwrap();
    let report = subject
        .play(&scenario, &Secrets::default(), true)
        .unwrap()
        .report;
    (subject, report)
}

#[test]
fn a_secret_stays_masked_through_values_loops_and_failures() {
    let text = r#"
steps:
  - {id: pair, value: {pin: "{{ secrets.pin + 1 }}", user: ada}}
  - id: group
    for_each: ["{{ steps.pair.output.pin }}"]
    repeat: {until: loop.round == 2 and steps.group.output > 0, max: 2}
    steps: [{id: call, with: ["{{ item }}", "{{ loop.previous }}", "{{ steps.pair.output.user }}"]}]
    value: "{{ item }}"
  - {id: stop, on_error: continue, fail: "pin {{ steps.group.output[0] }}"}
  - {id: log, with: "{{ steps.stop.error }}"}
  - {id: again, fail: "{{ steps.stop.error }}"}
"#;
    let (_, report) = play(
        text,
        "",
        "{roots: {secrets: {pin: 4710}}, results: {call: {output: 1}, log: {output: 1}}}",
    );
    let shown = report.to_json().to_string();
    assert!(
        !shown.contains("471") && shown.contains(r#"["***","***","ada"]"#),
        "{shown}"
    );
    assert_eq!(report.error.unwrap().step.as_deref(), Some("again"));
}

#[test]
fn a_declared_secret_stays_masked_under_other_paths() {
    let text = r#"
steps:
  - id: login
    for_each: [1]
    with: {last: "{{ loop.previous.pin | default(0) }}"}
    output: {type: object, properties: {pin: {type: integer, writeOnly: true}}}
    repeat: {until: steps.login.output.pin > 0 and loop.round == 2, max: 2}
"#;
    let shown = play(text, "", "results: {login: {output: {pin: 4711}}}")
        .1
        .to_json()
        .to_string();
    assert!(
        !shown.contains("4711") && shown.contains("login[0]#2"),
        "{shown}"
    );
}

const PROFILE: &str = r#"
step_keys = ["queue"]
[uses."http.get"]
output = { type = "object", properties = { status = "int" }, additionalProperties = false }
[uses."http.get".with]
type = "object"
required = ["url"]
properties = { url = "string", wait = "duration", pin = { type = "integer", writeOnly = true } }
"#;

#[test]
fn a_profile_types_the_tasks_of_the_host() {
    let findings = |steps: &str| {
        summary(&check(
            &format!("flow: 2\nsteps: [{steps}]"),
            None,
            &Profile::parse(PROFILE).unwrap(),
        ))
    };
    assert_eq!(
        findings("{id: a, uses: http.got}"),
        ["unknown_name steps[0].uses http.got"]
    );
    assert_eq!(
        findings("{id: a, uses: http.get, with: {url: 3}}"),
        ["type steps[0].with.url 3"]
    );
    assert_eq!(
        findings("{id: a, uses: http.get, wiht: {url: x}}"),
        ["structure steps[0].wiht wiht"]
    );
    assert_eq!(findings("{id: a, uses: http.get}"), ["type steps[0]"]);
    let reader =
        "{id: a, uses: http.get, with: {url: x}}, {id: b, queue: '{{ steps.a.output.code }}'}";
    assert_eq!(findings(reader), ["missing steps[1].queue code"]);

    let text = "steps: [{id: a, uses: http.get, queue: slow, with: {url: x, wait: 90s, pin: 12}}]";
    let (_, report) = play(text, PROFILE, "results: {a: {output: {status: ok}}}");
    let params = json!({"uses": "http.get", "queue": "slow", "with": {"url": "x", "wait": "1m30s", "pin": "***"}});
    assert_eq!(json_of(report.steps[0].params.as_ref().unwrap()), params);
    assert_eq!(report.error.unwrap().code, "type");
}

#[test]
fn a_value_cannot_grow_deeper_than_data_may_be() {
    let text = "steps: [{id: a, on_error: continue, value: ['{{ loop.previous }}'], repeat: {until: false, max: 10000}}]";
    let fault = play(text, "", "{}").1.error.unwrap();
    assert_eq!(
        (&*fault.code, fault.step.as_deref()),
        ("limit", Some("a#201"))
    );
}

#[test]
fn loops_within_loops_end_with_the_fuel_of_the_run() {
    let rounds = "repeat: {until: false, max: 10000}, on_error: continue";
    let text = format!("steps: [{{id: a, {rounds}, steps: [{{id: b, {rounds}, value: 1}}]}}]");
    assert_eq!(
        play(&text, "limits = {run_fuel = 100000}", "{}")
            .1
            .error
            .unwrap()
            .code,
        "fuel"
    );
}

#[test]
fn a_step_sees_exactly_the_steps_that_it_waits_for() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (mut text, mut seen, mut expected) = (
        "flow: 2\nsteps:\n".to_owned(),
        Vec::<Vec<bool>>::new(),
        Vec::new(),
    );
    for step in 0..300usize {
        let needs: Vec<_> = (0..2.min(step))
            .map(|_| rng.usize(step.saturating_sub(20)..step))
            .collect();
        let waits_for_all = rng.u8(..100) == 0;
        let sees = |other| {
            waits_for_all
                || needs
                    .iter()
                    .any(|&need| need == other || seen[need].get(other) == Some(&true))
        };
        let (sees, read) = (
            Vec::from_iter((0..step).map(sees)),
            rng.usize(..step.max(1)),
        );
        let needs = Vec::from_iter(needs.iter().map(|need| format!("s{need}"))).join(", ");
        let needs = if waits_for_all {
            String::new()
        } else {
            format!("needs: [{needs}], ")
        };
        text += &format!("  - {{id: s{step}, {needs}with: '{{{{ steps.s{read}.status }}}}'}}\n");
        expected.extend(
            (sees.get(read) != Some(&true))
                .then(|| format!("not_ready steps[{step}].with s{read}")),
        );
        seen.push(sees);
    }
    assert!((20..280).contains(&expected.len()), "{}", expected.len());
    assert_eq!(summary(&check(&text, None, &Profile::default())), expected);
}

#[test]
fn a_mistake_gets_the_help_that_mends_it() {
    let help = |steps: &str| {
        let findings = check(
            &format!("flow: 2\nsteps: [{steps}]"),
            None,
            &Profile::default(),
        );
        assert_eq!(findings.len(), 1, "{findings:?}");
        findings[0].diagnostic.help.join("; ")
    };
    assert_eq!(help("{id: a, run: x, if: y}"), "did you mean `when`?");
    assert_eq!(
        help("{id: a, run: x, depends_on: []}"),
        "did you mean `needs`?"
    );
    for reader in [
        "when: steps.a.status == 'failed', run: x",
        "value: '{{ steps.a.error }}'",
    ] {
        assert!(
            help(&format!("{{id: a, run: x}}, {{id: b, {reader}}}"))
                .contains("`on_error: continue`")
        );
    }
    assert!(help("{id: a, prompt: x}").contains("`step_keys`"));
    let unneeded =
        "{id: a, run: x}, {id: g, needs: [], steps: [{id: b, with: '{{ steps.a.output }}'}]}";
    assert_eq!(help(unneeded), "add `a` to the `needs` of `g`");
    assert!(
        help("{id: g, steps: [{id: a, run: x}]}, {id: b, with: '{{ steps.a.output }}'}")
            .contains("`value` of `g`")
    );
    assert!(
        help("{id: a, run: x, on_error: continue}, {id: b, with: '{{ steps.a.output }}'}")
            .contains("default")
    );
}

#[test]
fn a_faulty_key_is_not_reported_again_where_it_is_relied_on() {
    for (steps, path) in [
        (
            "{id: a, foreach: [1], with: '{{ item }}'}",
            "steps[0].foreach",
        ),
        (
            "{id: a, foreach: [1], as: k, concurrency: 2, with: '{{ k }}'}",
            "steps[0].foreach",
        ),
        (
            "{id: a, foreach: [1], run: x, output: 'int'}, {id: b, value: '{{ steps.a.output | sum }}'}",
            "steps[0].foreach",
        ),
        ("{id: a, as: k, with: '{{ k }}'}", "steps[0].as"),
        (
            "{id: a, for_each: [1], as: 3, with: '{{ item }}'}",
            "steps[0].as",
        ),
        (
            "{id: a, for_each: [1], as: loop, with: '{{ loop }}'}",
            "steps[0].as",
        ),
        (
            "{id: a, loop: {max: 2}, with: '{{ loop.round }}'}",
            "steps[0].loop",
        ),
        (
            "{id: a, retries: 3, with: '{{ attempt.number }}'}",
            "steps[0].retries",
        ),
        (
            "{id: g, retry: {max: 2}, steps: [{id: a, with: '{{ attempt.number }}'}]}",
            "steps[0].retry",
        ),
        (
            "{id: a, run: x, retry: {attempts: 3}}",
            "steps[0].retry.attempts",
        ),
        (
            "{id: a, run: x, repeat: {while: true, max: 3}}",
            "steps[0].repeat.while",
        ),
        (
            "{id: a, run: x, continue_on_error: true}, {id: b, fail: '{{ steps.a.error }}'}",
            "steps[0].continue_on_error",
        ),
        (
            "{id: a, run: x, on_error: ignore}, {id: b, value: '{{ steps.a.output }}'}",
            "steps[0].on_error",
        ),
        (
            "{id: g, step: [{id: a, run: x}], value: '{{ steps.a.output }}'}",
            "steps[0].step",
        ),
        (
            "{id: a, value: '{{ inputs.n }}'}]\ninput: {n: 'int'}\nx-end: [",
            "input",
        ),
        (
            "{id: a, value: {n: x}, output: {properties: {n: 'int'}, type: object}}",
            "steps[0].value",
        ),
    ] {
        let findings = check(
            &format!("flow: 2\nsteps: [{steps}]"),
            None,
            &Profile::default(),
        );
        assert_eq!(
            Vec::from_iter(findings.iter().map(|finding| &finding.path)),
            [path],
            "{steps}"
        );
    }
    let quoted =
        "flow: '2'\nsteps: [{id: g, steps: [{id: a, run: x}], value: '{{ steps.a.output }}'}]";
    assert_eq!(check(quoted, None, &Profile::default()).len(), 1);
}

#[test]
fn completion_offers_what_can_be_read_there() {
    let offered = |inner: &str| {
        let marked = format!(
            "flow: 2\nsteps:\n  - {{id: a, run: x}}\n  - {{id: b, needs: [], run: x}}\n  - id: g\n    needs: [a]\n    \
             for_each: [1]\n    as: row\n    repeat: {{until: true, max: 2}}\n    steps:\n      - {{id: c, run: x}}\n      \
             - id: d\n        retry: {{max: 2}}\n        {inner}\n"
        );
        let offered = FileAssistant::new(None, &Profile::default())
            .complete(&marked.replace('‸', ""), marked.find('‸').unwrap());
        Vec::from_iter(
            offered
                .into_iter()
                .map(|completion| completion.symbol.label),
        )
        .join(" ")
    };
    assert_eq!(offered("with: \"{{ steps.‸ }}\""), "a c");
    assert_eq!(offered("with: \"{{ attempt.‸ }}\""), "number error");
    assert_eq!(
        offered("with: \"{{ ‸ }}\""),
        "inputs steps row loop attempt true false null not"
    );
    assert_eq!(offered("needs: [‸]"), "c");
}

#[test]
fn a_graph_follows_groups_and_rounds() {
    let text = r#"
steps:
  - {id: g, repeat: {until: loop.round == 2, max: 2}, steps: [{id: a, run: x, retry: {max: 2}}]}
  - {id: h, when: "false", steps: [{id: b, run: x}]}
  - {id: z, value: 1}
"#;
    let (subject, report) = play(
        text,
        "",
        "results: {a: [{error: busy}, {output: 1}, {output: 2}]}",
    );
    let graph = subject.graph(&report);
    let statuses = Vec::from_iter(graph.steps.iter().map(|(_, status)| status.name()));
    assert_eq!(
        statuses,
        ["completed", "completed", "skipped", "skipped", "completed"]
    );
    let ways = graph.ways.iter().map(|way| {
        (
            &*graph.steps[way.from].0,
            &*graph.steps[way.to].0,
            way.is_taken,
        )
    });
    let expected = [
        ("g", "a", true),
        ("g", "g", true),
        ("h", "b", false),
        ("a", "h", true),
        ("b", "z", false),
        ("h", "z", true),
    ];
    assert_eq!(Vec::from_iter(ways), expected);
}
