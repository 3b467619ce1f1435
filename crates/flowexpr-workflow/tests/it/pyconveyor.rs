//! The check of pyconveyor pipelines.

use flowexpr::{Dialect, Phase};
use flowexpr_testkit::cases;
use flowexpr_workflow::{Finding, Profile, check};

const NONE: [&str; 0] = [];

fn findings(text: &str) -> Vec<Finding> {
    check(text, Dialect::Pyconveyor, &Profile::default())
}

fn brief(text: &str) -> Vec<String> {
    findings(text)
        .iter()
        .map(|finding| format!("{} {}", finding.code(), finding.path))
        .collect()
}

/// A pipeline with the model `m`, and a line for each step. `IO` stands for a type and its `fn`.
fn pipeline(steps: &[&str]) -> String {
    let lines: String = steps
        .iter()
        .map(|step| format!("  - {{{step}}}\n"))
        .collect();
    format!(
        "models: {{m: {{}}}}\nsteps:\n{}",
        lines.replace("IO", "type: io, fn: 'a:b'")
    )
}

fn of_steps(steps: &[&str]) -> Vec<String> {
    brief(&pipeline(steps))
}

fn reading(steps: &[&str], text: &str) -> Vec<Finding> {
    findings(&pipeline(
        &[
            steps,
            &[&format!("name: last, IO, inputs: {{x: \"{text}\"}}")],
        ]
        .concat(),
    ))
}

/// The codes for a last step that reads `expression`.
fn codes(steps: &[&str], expression: &str) -> Vec<String> {
    reading(steps, &format!("{{{{ {expression} }}}}"))
        .iter()
        .map(|finding| finding.code().to_owned())
        .collect()
}

fn wording(finding: &Finding) -> Vec<&str> {
    [&finding.diagnostic.message]
        .into_iter()
        .chain(&finding.diagnostic.help)
        .map(String::as_str)
        .collect()
}

const READ: &str =
    "name: read, type: parallel, steps: [{name: quick, IO}, {name: slow, IO, required: false}]";

#[test]
fn the_two_layouts_are_exact() {
    let steps = [
        "name: extract, type: parallel, steps: [{name: review, IO}]",
        "name: c, type: condition, if: ctx.a, then: {name: review, IO}",
    ];
    let found = reading(&steps, "{{ step.extract }}{{ steps.extact }}{{ inputs }}.");
    assert_eq!(
        wording(&found[0]),
        [
            "Expression error: 'step' is not a valid root.",
            "Did you mean: 'steps'?"
        ]
    );
    assert_eq!(
        wording(&found[1]),
        [
            "Reference error: step 'extact' is not defined.",
            "Did you mean: 'extract'?",
            "Defined steps: extract, review, c, last"
        ]
    );
    assert_eq!(
        wording(&found[2]),
        ["Expression error: 'inputs' is not a valid root."]
    );
    assert!(
        reading(&[], "{{ ctx.a + 1 }}")[0]
            .diagnostic
            .message
            .contains("ctx.a + 1")
    );
}

#[test]
fn the_line_is_the_keys_and_the_position_the_tokens() {
    let found = findings(
        "steps:\n  - name: a\n    type: http\n    url: |\n      x\n      {{ ctx.a }} {{ nope }}\n",
    );
    assert_eq!(
        (found[0].line, found[0].position.to_string()),
        (4, "6:22".to_owned())
    );
}

#[test]
fn sections_must_have_their_shapes() {
    for empty in ["", "# nothing\n", "{}", "outputs:\n"] {
        assert_eq!(brief(empty), ["empty-workflow "], "{empty}");
    }
    assert_eq!(brief("steps: []"), NONE);
    assert_eq!(brief("- a"), ["invalid_field "]);
    assert_eq!(
        brief("models: []\nparsers: 1\noutputs: x\nsteps: [{name: a, model: m, parser: p}]"),
        [
            "invalid_field models",
            "invalid_field parsers",
            "invalid_field outputs"
        ]
    );
    assert_eq!(
        brief("parsers: {a: b}\noutputs: {dir: 1, final_as: [x]}\nsteps: {}"),
        [
            "invalid_callable parsers.a",
            "invalid_field outputs.dir",
            "invalid_field outputs.final_as",
            "invalid_field steps"
        ]
    );
    assert_eq!(
        brief("steps:\n  - name: a\n    condition: {{ ctx.a }}\n    if: {{ ctx.b }}\n"),
        ["yaml_syntax "]
    );
}

#[test]
fn fields_must_have_their_shapes() {
    let http = |field: &str| of_steps(&[&format!("name: a, type: http, url: u, {field}")]);
    for wrong in [
        "url: 3",
        "method: ' '",
        "method: ~",
        "response_format: xml",
        "expected_status: 200",
        "expected_status: [ok]",
        "retries: 1.0",
        "retries: yes",
        "timeout_seconds: 0",
        "timeout_seconds: .nan",
        "timeout_seconds: '3'",
        "save: on",
        "condition: 1",
        "condition: []",
    ] {
        assert_eq!(
            http(wrong),
            [format!(
                "invalid_field steps[0].{}",
                wrong.split(':').next().unwrap()
            )]
        );
    }
    for right in [
        "expected_status: ~",
        "retries: 0",
        "timeout_seconds: .inf",
        "save: no",
        "condition: ''",
        "model: x",
    ] {
        assert_eq!(http(right), NONE, "{right}");
    }
    assert_eq!(http("url: ''"), ["missing_field steps[0].url"]);
    assert_eq!(
        http("on_failure: f"),
        ["invalid_callable steps[0].on_failure"]
    );
    assert_eq!(
        of_steps(&["name: a, IO, inputs: ['{{ + }}']"]),
        ["invalid_field steps[0].inputs"]
    );
    assert_eq!(
        of_steps(&["name: a, type: validate, condition: ''"]),
        ["missing_field steps[0].fn"]
    );
    assert_eq!(
        of_steps(&["name: a, model: m, schema: S, parser: 'a:b'"]),
        ["invalid_callable steps[0].schema"]
    );
}

#[test]
fn ensembles_need_members_and_models() {
    assert_eq!(
        of_steps(&["name: e, type: ensemble, members: []"]),
        ["missing_field steps[0].members"]
    );
    assert_eq!(
        of_steps(&[
            "name: e, type: ensemble, members: [m, {name: x}], judge: {condition: any_succeeded}"
        ]),
        [
            "invalid_field steps[0].members[0]",
            "missing_field steps[0].members[1].model",
            "missing_field steps[0].judge.model"
        ]
    );
    let poll = ["name: e, type: ensemble, members: [{model: m}, {model: m, name: two}]"];
    assert_eq!(
        codes(&poll, "steps['e.m'], steps['e.two'].title, steps.e.title"),
        NONE
    );
    assert_eq!(codes(&poll, "steps.two"), ["unknown_step"]);
    assert_eq!(codes(&poll, "steps.e.two"), ["host-differs"]);
}

#[test]
fn only_a_top_level_step_without_save_collides() {
    let with = |file: &str, step| {
        brief(&format!(
            "outputs: {{final_as: {file}}}\n{}",
            pipeline(&[step])
        ))
    };
    assert_eq!(
        with("read.yml", READ),
        ["output_collision outputs.final_as"]
    );
    assert_eq!(with("read.txt", READ), NONE);
    assert_eq!(with("quick.json", READ), NONE);
    assert_eq!(with("a.json", "name: a, IO, save: ~"), NONE);
}

#[test]
fn a_child_is_judged_only_if_every_namesake_is_parallel() {
    assert_eq!(codes(&[READ], "steps.read.quik"), ["unknown_step"]);
    assert_eq!(codes(&[READ], "steps.read['quik']"), ["unknown-child"]);
    assert_eq!(codes(&[READ], "steps.read.value"), ["host-differs"]);
    assert_eq!(
        codes(
            &[READ, "name: p, type: parallel, steps: [{name: read, IO}]"],
            "steps.read.quik"
        ),
        NONE
    );
}

#[test]
fn a_fault_is_reported_once_and_without_its_consequences() {
    assert_eq!(codes(&[], "steps.x or steps['x']"), ["unknown_step"]);
    assert_eq!(
        codes(&[], "steps.x or steps.y"),
        ["unknown_step", "unknown_step"]
    );
    assert_eq!(codes(&["IO"], "steps.clean"), ["missing_field"]);
    assert_eq!(
        codes(
            &[&READ.replace("parallel", "paralel")],
            "steps.quick, steps.read.slow"
        ),
        ["unknown_type"]
    );
    assert_eq!(
        codes(&["name: p, type: parallel, steps: 3"], "steps.p.child"),
        ["invalid_field"]
    );
}

#[test]
fn text_from_the_environment_is_not_judged() {
    let steps = [
        "name: 'a_${N}', model: '${M}', parser: '${P}'",
        "name: b, type: io, fn: '${F}', condition: '${C} > 1'",
    ];
    assert_eq!(codes(&steps, "steps.a_1"), NONE);
    assert_eq!(codes(&steps, "steps.c"), ["unknown_step"]);
    assert_eq!(reading(&[], "{{ ctx.${KEY}}}"), []);
    assert_eq!(
        reading(&[], "${BASE}/{{ ${A} }}/{{ ctx.a + 1 }}")[0].code(),
        "expr_forbidden"
    );
}

#[test]
fn the_phase_is_run_where_pyconveyor_loads_the_file() {
    let phase = |step: &str| findings(&pipeline(&[step]))[0].phase;
    for (field, expected) in [
        ("url: '{{ 1 + 1 }}'", Phase::Check),
        ("url: '{{ f() }}'", Phase::Check),
        ("method: '{{ 1 + 1 }}'", Phase::Run),
        ("url: '{{ x }}'", Phase::Run),
        ("url: '{{ len() }}'", Phase::Run),
        ("url: '{{ steps.x }}'", Phase::Run),
        ("type: web", Phase::Run),
    ] {
        assert_eq!(
            phase(&format!("name: a, type: http, url: u, {field}")),
            expected,
            "{field}"
        );
    }
}

#[test]
fn a_step_that_cannot_have_finished_is_a_warning() {
    let reader = "{name: r, IO, inputs: {x: '{{ steps.a }}'}}";
    let count = |shape: &str| {
        let found = of_steps(&[&shape.replace('R', reader).replace('A', "{name: a, IO}")]);
        assert!(
            found
                .iter()
                .all(|finding| finding.starts_with("unfinished-step")),
            "{found:?}"
        );
        found.len()
    };
    assert_eq!(count("name: p, type: parallel, steps: [A, R]"), 1);
    assert_eq!(count("name: a, type: parallel, steps: [R]"), 1);
    assert_eq!(
        count("name: c, type: condition, if: ctx.x, then: [R, A]"),
        1
    );
    assert_eq!(
        count("name: c, type: condition, if: ctx.x, then: A, else: R"),
        1
    );
    assert_eq!(
        count("name: c, type: condition, if: ctx.x, then: [A, R]"),
        0
    );
    assert_eq!(codes(&[], "steps.last"), ["unfinished-step"]);
}

#[test]
fn a_read_into_what_may_be_null_is_a_warning() {
    let branch = "name: c, type: condition, if: ctx.x, then: {name: a, IO}";
    for step in [
        "name: a, IO, condition: ctx.x",
        "name: a, IO, on_error: continue",
        branch,
    ] {
        assert_eq!(codes(&[step], "steps.a.title"), ["maybe-skipped"], "{step}");
        assert_eq!(
            codes(&[step], "steps.a, steps.a.title if steps.a else ''"),
            NONE,
            "{step}"
        );
        let guarded =
            "name: b, IO, condition: steps.a is not none, inputs: {x: '{{ steps.a.title }}'}";
        assert_eq!(of_steps(&[step, guarded]), NONE, "{step}");
    }
    assert_eq!(codes(&[branch], "steps.c.title"), ["maybe-skipped"]);
    assert_eq!(
        codes(
            &[&format!("{branch}, else: {{name: a, IO}}")],
            "steps.a.title, steps.c.title"
        ),
        NONE
    );
    assert_eq!(
        of_steps(&[
            branch,
            "name: b, IO, condition: ctx.x and ctx.y, inputs: {x: '{{ steps.a.title }}'}"
        ]),
        NONE
    );
    assert_eq!(codes(&[READ], "steps.read.slow.title"), ["maybe-skipped"]);
    assert_eq!(
        codes(&[READ], "steps.read.slow, steps.read.quick.title"),
        NONE
    );
}

#[test]
fn a_condition_with_one_outcome_is_a_warning() {
    assert_eq!(
        of_steps(&["name: a, IO, condition: ctx.a or 1 == 1"]),
        ["constant-condition steps[0].condition"]
    );
}

#[test]
fn what_pyconveyor_misreads_is_a_warning() {
    let before = ["name: a, IO"];
    for expression in [
        "ctx.n > 3",
        "ctx.\u{b5}g",
        "[ctx.a]",
        "1 < 2 < env.N",
        "steps.a.value",
        "ctx.map[ctx.key]",
        "ctx.c in 'abc'",
        "ctx.flag is True",
        "'it is none'",
        "steps.a.items[0].id",
        "steps.a == (1, 2)",
        "active_models()",
        "active_models(steps.a)",
    ] {
        assert_eq!(codes(&before, expression), ["host-differs"], "{expression}");
    }
    for expression in [
        "len(ctx.a) > 3",
        "steps.a.n > 3",
        "ctx.c in ['a']",
        "ctx.a is not none",
        "ctx.a[0].b",
        "'this none'",
    ] {
        assert_eq!(codes(&before, expression), NONE, "{expression}");
    }
    assert_eq!(
        codes(
            &before,
            "ctx.gr\u{f6}\u{df}e or ctx['\u{b5}g'] or 1 in [ctx.a]"
        ),
        NONE
    );
    assert_eq!(codes(&[READ], "'quick' in steps.read"), ["host-differs"]);
    assert_eq!(codes(&[READ], "len(steps.read.quick)"), NONE);
    assert_eq!(
        reading(&[], "{{ ctx.a }} and {{ ctx.b }}")[0].code(),
        "host-differs"
    );
    for gate in ["'{{ ctx.a }}'", "' ctx.a'", "off"] {
        assert_eq!(
            of_steps(&[&format!("name: a, IO, condition: {gate}")]),
            ["host-differs steps[0].condition"]
        );
    }
    assert_eq!(
        of_steps(&["name: a, type: validate, condition: ctx.a"]),
        ["host-differs steps[0].condition"]
    );
    assert_eq!(
        of_steps(&["name: p, type: parallel, steps: [{name: a, IO, condition: ctx.a}]"]),
        ["host-differs steps[0].steps[0].condition"]
    );
}

#[test]
fn every_recorded_document_gives_its_findings() {
    let cases = cases::lines()
        .into_iter()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(&line).ok());
    let documents: Vec<_> = cases
        .filter(|case| case["dialect"] == "pyconveyor" && case["mode"] == "document")
        .collect();
    assert!(documents.len() > 135);
    for case in documents {
        let found = findings(case["source"].as_str().unwrap());
        let found = flowexpr::Data::list(found.iter().map(Finding::to_json))
            .to_json_text()
            .unwrap();
        let response = serde_json::from_str(&format!("{{\"findings\": {found}}}")).unwrap();
        assert!(
            cases::passes(&case["expect"], &response),
            "{case}\n got {found}"
        );
    }
}

#[test]
fn a_misspelt_field_gets_a_suggestion() {
    let found = reading(
        &["name: a, model: m, schema: {title: str, year: int}"],
        "{{ steps['a'].titel }}",
    );
    assert_eq!(
        wording(&found[0]),
        [
            "Reference error: step 'a' has no field 'titel'.",
            "Did you mean: 'title'?",
            "Defined fields: title, year"
        ]
    );
    assert_eq!(found[0].phase, Phase::Run);
}

#[test]
fn a_template_warns_of_what_json_lacks() {
    let inputs = |value: &str| of_steps(&[&format!("name: a, IO, inputs: {{x: {value}}}")]);
    for value in [
        "2027-03-01",
        ".inf",
        "!!binary d29yZA==",
        "!!set {a: null}",
        "!!pairs [a: 1]",
    ] {
        assert_eq!(inputs(value), ["host-differs steps[0].inputs.x"], "{value}");
    }
    assert_eq!(inputs("{yes: 1}"), ["host-differs steps[0].inputs.x.yes"]);
    for value in ["'2027-03-01'", "2027-3-1", "!!str 2027-03-01", "{'yes': 1}"] {
        assert_eq!(inputs(value), NONE, "{value}");
    }
}

#[test]
fn a_fault_directly_after_a_bracket_is_found() {
    assert_eq!(brief("steps: []'open"), ["yaml_syntax "]);
}
