//! What a dry run shows: its secrets, its differences and its graph.

use flowexpr::{Dialect, Secrets};
use flowexpr_workflow::{Format, Profile, Scenario, Status, Subject};

const SECRET: &str = "sk-hunter2";

fn compile(dialect: Dialect, text: &str, scenario: &str) -> (Subject, Scenario) {
    let scenario = Scenario::parse(&scenario.replace("SECRET", SECRET), Format::Yaml).unwrap();
    let profile = Profile::default().with_roots(&scenario.roots());
    (
        Subject::compile(text, dialect, scenario.cell.as_deref(), &profile).unwrap(),
        scenario,
    )
}

/// The report, the graph and the differences as one text, which must not hold the secret.
fn shown(dialect: Dialect, text: &str, scenario: &str) -> String {
    let (subject, scenario) = compile(dialect, text, scenario);
    let run = subject.play(&scenario, &Secrets::default(), true).unwrap();
    let differences = subject.test(&scenario, &Secrets::default()).unwrap().1;
    let differences = String::from_iter(
        differences
            .iter()
            .map(|difference| format!("\n{difference}")),
    );
    let shown = format!(
        "{} {} {:?}{differences}",
        run.report.to_json(),
        subject.graph(&run.report).to_json(),
        run.lack
    );
    assert!(!shown.contains(SECRET), "{shown}");
    shown
}

/// Each way as `from-label-to`, with `=` if it was taken.
fn ways(dialect: Dialect, text: &str, scenario: &str) -> Vec<String> {
    let (subject, scenario) = compile(dialect, text, scenario);
    let graph = subject.graph(
        &subject
            .play(&scenario, &Secrets::default(), false)
            .unwrap()
            .report,
    );
    let ways = graph.ways.iter().map(|way| {
        let line = if way.is_taken { "=" } else { "-" };
        format!(
            "{}{line}{}{line}{}",
            graph.steps[way.from].0,
            way.jumps.join(","),
            graph.steps[way.to].0
        )
    });
    ways.collect()
}

const ECHO: &str = r#"
flow: 1
steps:
  - {id: production, key: "{{ secrets.key }}", basic: "{{ secrets.key | base64_encode }}"}
  - {id: log, when: "steps.production.output != ''", line: "got {{ steps.production.output }}"}
"#;

#[test]
fn a_secret_that_comes_back_is_masked() {
    let roots = "roots: {secrets: {key: SECRET, stage: production, state: completed}}\n";
    let results = "results: {production: {output: 'key=SECRET c2staHVudGVyMg=='}, log: {error: '500 from /?key=SECRET'}}\n";
    let shown = shown(
        Dialect::Flow,
        ECHO,
        &[roots, results, "expect: {error: {message: 'not SECRET'}}"].concat(),
    );
    for part in [
        r#"{"id":"production","status":"completed""#,
        r#""line":"got key=*** ***""#,
        r#""message":"500 from /?key=***""#,
        "expected: \"not ***\"\n  actual:   \"500 from /?key=***\"",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn a_value_with_a_masked_part_may_be_expected_as_it_is() {
    let scenario = "roots: {secrets: {key: SECRET}}\nresults: {production: {output: {SECRET: 1}}, log: {output: 1}}\n";
    let scenario = format!(
        "{scenario}expect: {{steps: {{log: {{params: {{line: 'got {{\"SECRET\":1}}'}}}}}}}}"
    );
    assert!(!shown(Dialect::Flow, ECHO, &scenario).contains("expected:"));
}

#[test]
fn a_declared_type_can_mark_a_secret() {
    let text = r#"
flow: 1
inputs: {pin: {type: integer, writeOnly: true}, user: "string"}
steps:
  - id: login
    with: {pin: "{{ inputs.pin }}", user: "{{ inputs.user }}"}
    for_each: [1]
    output: {type: object, properties: {token: {type: string, format: password}}}
  - {id: call, token: "{{ steps.login.output[0].token }}"}
"#;
    let results = "results: {login: {output: {token: SECRET}}, call: {error: 'bad SECRET'}}";
    let expect = "expect: {steps: {call: {params: {token: SECRET}}}}";
    let shown = shown(
        Dialect::Flow,
        text,
        &format!("inputs: {{pin: 1234, user: ada}}\n{results}\n{expect}"),
    );
    for part in [
        r#"{"pin":"***","user":"ada"}"#,
        r#"{"token":"***"}"#,
        "bad ***",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    assert!(!shown.contains("expected:"), "{shown}");
}

#[test]
fn a_secret_in_the_name_of_a_step_is_masked() {
    let pipeline = "steps:\n  - {name: 'call_${KEY}', type: transform, fn: 'm:f', on_error: skip_remaining}\n  - {name: b, type: transform, fn: 'm:f'}\n";
    let roots = "roots: {env: {KEY: SECRET}}\n";
    assert!(
        shown(Dialect::Pyconveyor, pipeline, roots)
            .contains("`call_${KEY}` runs, but has no result")
    );
    let shown = shown(
        Dialect::Pyconveyor,
        pipeline,
        &[roots, "results: {'call_${KEY}': {error: no}}"].concat(),
    );
    assert!(
        shown.contains(r#"{"id":"call_***","status":"failed""#),
        "{shown}"
    );
}

#[test]
fn values_that_cannot_be_printed_are_not_equal_for_that() {
    let text = "flow: 1\nsteps: [{id: a}]\noutputs: '{{ steps.a.output }}'\n";
    let results = "results: {a: {output: {status: broken, n: 111111111111111111111111111}}}\n";
    for expected in [
        "[ok, 999999999999999999999999999]",
        "{n: 999999999999999999999999999}",
        "{n: 111111111111111111111111112}",
    ] {
        let (subject, scenario) = compile(
            Dialect::Flow,
            text,
            &format!("{results}expect: {{output: {expected}}}"),
        );
        assert_eq!(
            subject
                .test(&scenario, &Secrets::default())
                .unwrap()
                .1
                .len(),
            1,
            "{expected}"
        );
    }
}

#[test]
fn a_huge_integer_in_a_pipeline_is_no_secret() {
    let pipeline = "steps:\n  - {name: a, type: transform, fn: 'm:f', inputs: {n: 111111111111111111111111111, m: 1}}\n";
    let (subject, scenario) = compile(Dialect::Pyconveyor, pipeline, "results: {a: {output: 1}}");
    let report = subject
        .play(&scenario, &Secrets::default(), false)
        .unwrap()
        .report;
    assert!(matches!(
        report.steps[0].params.as_ref().unwrap().get("n"),
        Some(flowexpr::Data::BigInt(_))
    ));
}

#[test]
fn members_get_different_ids_whatever_their_names() {
    let members = ["m", "m", "m#2", "z"]
        .map(|name| format!("{{name: '{name}', model: x}}"))
        .join(", ");
    let pipeline = format!(
        "models: {{x: {{provider: mock, model: x}}}}\nsteps:\n  - {{name: e, type: ensemble, prompt: p.j2, members: [{members}]}}\n"
    );
    let results = "results: {e.m: {output: 1}, 'e.m#2': {output: 2}, e.z: {output: 3}}";
    let (subject, scenario) = compile(Dialect::Pyconveyor, &pipeline, results);
    let report = subject
        .play(&scenario, &Secrets::default(), false)
        .unwrap()
        .report;
    assert_eq!(report.status, Status::Completed);
    assert_eq!(
        Vec::from_iter(report.steps.iter().map(|step| &step.id)),
        ["e", "e.m", "e.m#2", "e.m#2#2", "e.z"]
    );
}

#[test]
fn only_the_edge_that_delivers_is_taken() {
    let organism = include_str!("../../../../examples/algal/refund.algal.json");
    let ways = ways(
        Dialect::Algal,
        organism,
        "{cell: amount, inputs: {price: 180, days: 45}}",
    );
    assert_eq!(ways, ["amount==pay.value", "amount--approve.value"]);
}

#[test]
fn going_on_in_order_is_not_labelled_as_a_jump() {
    let recipe =
        r#"{"steps": [{"id": "a", "op": "sleep", "on_fail": "b"}, {"id": "b", "op": "sleep"}]}"#;
    let ways = |result| {
        ways(
            Dialect::Lemonade,
            recipe,
            &format!("results: {{a: {{{result}: x}}, b: {{output: 1}}}}"),
        )
    };
    assert_eq!(ways("output"), ["a-on_fail-b", "a==b"]);
    assert_eq!(ways("error"), ["a=on_fail=b", "a--b"]);
}

#[test]
fn the_step_after_a_branch_follows_its_last_steps() {
    let task = |name| format!("{{name: {name}, type: transform, fn: 'm:f'}}");
    let [a, b, c, d, z] = ["a", "b", "c", "d", "z"].map(task);
    let pipeline = format!(
        "steps:\n  - {{name: if, type: condition, if: '{{{{ ctx.go }}}}', then: [{a}, {b}]}}\n  - {{name: both, type: parallel, steps: [{c}, {d}]}}\n  - {z}\n"
    );
    let results = ["a", "b", "c", "d", "z"]
        .map(|name| format!("{name}: {{output: 1}}"))
        .join(", ");
    let ways = |go| {
        ways(
            Dialect::Pyconveyor,
            &pipeline,
            &format!("{{inputs: {{go: {go}}}, results: {{{results}}}}}"),
        )
    };
    let rest = ["c==z", "d==z"];
    assert_eq!(
        ways(true),
        [
            &[
                "a==b",
                "if=then=a",
                "both==c",
                "both==d",
                "b==both",
                "if-else-both"
            ][..],
            &rest
        ]
        .concat()
    );
    assert_eq!(
        ways(false),
        [
            &[
                "a--b",
                "if-then-a",
                "both==c",
                "both==d",
                "b--both",
                "if=else=both"
            ][..],
            &rest
        ]
        .concat()
    );
}
