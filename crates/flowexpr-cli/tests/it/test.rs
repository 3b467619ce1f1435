//! `flowexpr test`: results by task, stubs of filters, required coverage and JUnit XML.

use crate::sandbox::{Ended, Sandbox};

const FLOW: &str = r#"flow: 2
inputs: {names: "list[string]"}
steps:
  - id: each
    for_each: "{{ inputs.names }}"
    concurrency: 2
    repeat: {until: steps.call.output > 0, max: 2}
    steps:
      - {id: call, run: x, retry: {max: 2, when: attempt.error == 'busy'}}
    value: "{{ steps.call.output }}"
outputs: "{{ steps.each.output }}"
"#;

fn tested(flow: &str, scenario: &str, args: &[&str]) -> Ended {
    let profile = "filters.'acme.slug' = {input = 'string', args = ['int'], returns = 'string'}";
    let scenario = format!("workflow: w.yaml\n{scenario}");
    let sandbox = Sandbox::new()
        .file("w.yaml", flow)
        .file("flowexpr.toml", profile)
        .file("s.scenario.yaml", scenario);
    sandbox.run(&[&["test"], args].concat())
}

fn with_results(results: &str, output: &str, args: &[&str]) -> Ended {
    tested(
        FLOW,
        &format!(
            "inputs: {{names: [a, b, c, d]}}\nresults: {results}\nexpect: {{output: {output}}}"
        ),
        args,
    )
}

#[test]
fn a_list_of_results_follows_the_report_and_a_tasks_own_result_wins() {
    let list = "call: [{output: 1}, {output: 2}, {output: 3}, {output: 4}]";
    with_results(&format!("{{{list}}}"), "[1, 2, 3, 4]", &[]).fine();
    with_results(
        &format!("{{{list}, 'each[1]#1/call@1': {{output: 9}}}}"),
        "[1, 9, 3, 4]",
        &[],
    )
    .fine();
}

#[test]
fn a_task_that_cannot_exist_is_refused_and_one_that_did_not_is_pointed_out() {
    let with_task = |id: &str| {
        with_results(
            &format!("{{call: {{output: 1}}, '{id}': {{output: 2}}}}"),
            "[1, 1, 1, 1]",
            &[],
        )
    };
    for id in [
        "call@1",
        "each[0]/call@1",
        "each[0]#3/call@1",
        "each[0]#1/call@0",
        "each[00]#1/call@1",
        "each[0]#1/call",
    ] {
        with_task(id).ends(
            2,
            &[
                "no run can have a task",
                "from `each[0]#1/call@1` to `each[N]#2/call@2`",
            ],
        );
    }
    with_task("each[0]#1").ends(2, &["the step `each` takes no result"]);
    assert!(
        with_task("each[7]#1/call@1")
            .fine()
            .contains("the run had no task `each[7]#1/call@1`")
    );
}

#[test]
fn other_formats_take_results_by_task_too() {
    let first =
        "flow: 1\nsteps: [{id: a/b, for_each: [x, y]}]\noutputs: \"{{ steps['a/b'].output }}\"";
    tested(
        first,
        "results: {a/b: {output: 1}, 'a/b[1]': {output: 2}}\nexpect: {output: [1, 2]}",
        &[],
    )
    .fine();
    tested(
        first,
        "results: {'a/b[2]': {output: 2}}\nexpect: {output: 1}",
        &[],
    )
    .ends(2, &["`a/b[0]` to `a/b[1]`"]);

    let notes = include_str!("../../../../examples/lwir/release-notes.json");
    let scenario = include_str!("../../../../examples/lwir/second-draft.scenario.yaml");
    let scenario = scenario.split_once("release-notes.json\n").unwrap().1;
    let with_task = |id: &str| {
        tested(
            notes,
            &scenario.replace(
                "results:\n",
                &format!("results:\n  {id}: {{error: down}}\n"),
            ),
            &[],
        )
    };
    assert!(
        with_task("draft.visit[1]")
            .ends(1, &[])
            .out
            .contains("draft.visit[1]: down")
    );
    with_task("draft.visit[x]").ends(2, &["there is no step"]);
}

#[test]
fn a_stub_answers_the_calls_that_it_matches() {
    let flow = "flow: 2\nsteps: [{id: a, on_error: continue, value: \"{{ ['A b', 'C'] | map(it | acme.slug(9)) }}\"}]\n\
        outputs: '{{ steps.a.output | default(0) }}'";
    let stubbed = |stubs: &str, output: &str| {
        tested(
            flow,
            &format!("filters: {stubs}\nexpect: {{output: {output}}}"),
            &[],
        )
    };
    stubbed(
        "{acme.slug: [{args: [1], output: z}, {input: A b, output: a-b}, {output: c}]}",
        "[a-b, c]",
    )
    .fine();
    stubbed("{acme.slug: {error: down}}", "0").fine();
    // The workflow tolerates the failure, but the host's filter would not have failed.
    assert!(
        stubbed("{}", "0")
            .ends(1, &[])
            .out
            .contains("the profile has only its signature")
    );
    assert!(
        stubbed("{acme.slug: {input: C, output: c}}", "0")
            .ends(1, &[])
            .out
            .contains("no stub of the filter")
    );
    stubbed("{acme.slag: {output: c}}", "0").ends(2, &["did you mean `acme.slug`?"]);
}

#[test]
fn coverage_counts_the_conditions_of_loops_and_retries_and_can_be_required() {
    let results =
        "{call: {output: 1}, 'each[0]#1/call@1': {error: busy}, 'each[0]#1/call@2': {output: 0}}";
    let shown = with_results(results, "[1, 1, 1, 1]", &["--min-coverage", "50%"]).fine();
    assert!(
        shown.contains("never false: attempt.error == 'busy'\nBoth true and false: 1 of 2"),
        "{shown}"
    );
    let shown = with_results(results, "[1, 1, 1, 1]", &["--min-coverage", "50.1"])
        .ends(1, &[])
        .out;
    assert!(
        shown.ends_with("The coverage is 50%, below the 50.1% of `--min-coverage`.\n"),
        "{shown}"
    );
    with_results(results, "1", &["--min-coverage", "101"]).ends(2, &["from 0 to 100"]);
}

#[test]
fn junit_has_a_case_for_each_scenario_and_keeps_text_as_text() {
    let sandbox = Sandbox::new()
        .file(
            "w.yaml",
            "flow: 2\nsteps: [{id: a, when: 1 < loop.round, run: x}]",
        )
        .file(
            "v.yaml",
            "flow: 2\ninputs: {n: 'int'}\nsteps: [{id: a, when: inputs.n < 1, run: x}]",
        )
        .file(
            "a&b.scenario.yaml",
            "{workflow: v.yaml, inputs: {n: 1}, expect: {status: completed}}",
        )
        .file(
            "c.scenario.yaml",
            "{workflow: v.yaml, inputs: {n: 1}, expect: {output: \"]]><x y='\\e\\uffff\"}}",
        )
        .file(
            "d.scenario.yaml",
            "{workflow: w.yaml, expect: {status: completed}}",
        )
        .file("e.scenario.yaml", "{workflow: v.yaml}");
    let xml = sandbox
        .run(&["test", "--format", "junit", "--min-coverage", "100"])
        .ends(1, &["no `loop` here"])
        .out;
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let named = |name| {
        xml.descendants()
            .filter(move |node| node.has_tag_name(name))
    };
    let counts = ["tests", "failures", "errors", "skipped"]
        .map(|key| named("testsuite").next()?.attribute(key));
    assert_eq!(counts, ["5", "2", "1", "1"].map(Some));
    let outcomes = named("testcase").map(|case| {
        case.first_element_child()
            .map_or("", |it| it.tag_name().name())
    });
    assert_eq!(
        Vec::from_iter(outcomes),
        ["", "failure", "error", "skipped", "failure"]
    );
    assert!(
        named("testcase")
            .next()
            .unwrap()
            .attribute("name")
            .unwrap()
            .ends_with("a&b.scenario.yaml")
    );
    assert!(
        named("failure")
            .next()
            .unwrap()
            .text()
            .unwrap()
            .contains("]]><x y='")
    );
}

#[test]
fn required_coverage_fails_when_the_workflow_does_not_compile() {
    let flow = "flow: 2\nsteps: [{id: a, when: 1 < loop.round, run: x}]";
    let args = ["--format", "junit", "--min-coverage", "80"];
    let xml = tested(flow, "expect: {status: completed}", &args)
        .ends(1, &[])
        .out;
    assert!(
        xml.contains("<failure message=\"The coverage is unknown"),
        "{xml}"
    );
}
