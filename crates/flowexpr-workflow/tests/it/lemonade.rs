//! The check of lemonade recipes.

use flowexpr::Dialect;
use flowexpr_workflow::{Finding, Profile, check};
use serde_json::{Value, json};

fn findings(recipe: &Value) -> Vec<Finding> {
    check(
        &format!("{recipe:#}"),
        Dialect::Lemonade,
        &Profile::default(),
    )
}

/// Each finding as `code path`, with `run` after it if that is its phase.
#[track_caller]
fn gives(recipe: Value, expected: &[&str]) {
    let brief =
        |f: &Finding| format!("{} {} {}", f.code(), f.path, f.phase.name()).replace(" check", "");
    let (mut found, mut expected): (Vec<_>, _) = (
        findings(&recipe).iter().map(brief).collect(),
        expected.to_vec(),
    );
    found.sort();
    expected.sort_unstable();
    assert_eq!(found, expected);
}

/// Steps called `s0`, `s1`, … with the op `chat`, unless they say otherwise.
fn steps(steps: impl IntoIterator<Item = Value>) -> Value {
    let fill = |(at, mut step): (usize, Value)| {
        let fields = step.as_object_mut().unwrap();
        fields.entry("id").or_insert(format!("s{at}").into());
        fields.entry("op").or_insert("chat".into());
        step
    };
    json!({"steps": steps.into_iter().enumerate().map(fill).collect::<Vec<_>>()})
}

fn with_inputs(inputs: Value, step: Value) -> Value {
    let mut recipe = steps([step]);
    recipe["inputs"] = inputs;
    recipe
}

fn codes_of_condition(when: &str) -> Vec<String> {
    let recipe = steps([
        json!({"id": "a", "extract": {"n": "n"}}),
        json!({"when": when}),
    ]);
    findings(&recipe)
        .iter()
        .map(|finding| finding.code().to_owned())
        .collect()
}

#[test]
fn a_recipe_with_a_fallback_and_a_branch_is_clean() {
    let recipe = json!({"inputs": {"model": "m1"}, "steps": [
        {"id": "big", "op": "load", "params": {"model": "${inputs.model}"}, "on_done": "run", "on_fail": "small"},
        {"id": "small", "op": "load", "params": {"model": "${inputs.model}"}, "extract": null},
        {"id": "run", "op": "chat", "extract": {"tps": "t.tps"}, "branch": [{"when": "${tps} > 40", "goto": "end"}]},
        {"id": "tune", "op": "sleep", "when": "", "on_done": "", "on_fail": "continue"},
        {"id": "end", "op": "unload", "params": {"note": "${tps} tps, ${run.text}"}}]});
    gives(recipe, &[]);
}

#[test]
fn steps_come_from_the_definition_whenever_it_has_the_member() {
    let good = json!([{"id": "a", "op": "chat"}]);
    gives(
        json!({"definition": {"steps": null}, "steps": good}),
        &["no_steps definition.steps"],
    );
    gives(json!({"definition": {"steps": good}, "steps": [7]}), &[]);
    gives(json!({"definition": {}, "steps": good}), &[]);
    gives(json!({"definition": {}}), &["no_steps steps"]);
    gives(json!({"steps": {"id": "a"}}), &["no_steps steps"]);
}

#[test]
fn a_fault_of_shape_is_reported_once() {
    gives(
        steps([
            json!({"id": null, "op": 7, "on_fail": null, "branch": [3, {"goto": 1, "when": true}, {"goto": ""}]}),
        ]),
        &[
            "invalid_field steps[0].id",
            "invalid_field steps[0].op",
            "invalid_field steps[0].on_fail",
            "invalid_field steps[0].branch[0]",
            "invalid_field steps[0].branch[1].goto",
            "invalid_field steps[0].branch[1].when",
            "missing_goto steps[0].branch[2].goto",
        ],
    );
    gives(
        json!({"steps": [{}, {}]}),
        &[
            "missing_id steps[0].id",
            "missing_op steps[0].op",
            "missing_id steps[1].id",
            "missing_op steps[1].op",
        ],
    );
    gives(
        steps([json!({"id": "a.b"}), json!({"when": "${a.b.ok}"})]),
        &["invalid_id steps[0].id"],
    );
    gives(
        steps([json!({"extract": {"n": 1}}), json!({"when": "${n}"})]),
        &["invalid_field steps[0].extract.n run"],
    );
    gives(
        steps([json!({}), json!({"on_done": "s0"}), json!({"id": "s0"})]),
        &["duplicate_id steps[2].id"],
    );
}

#[test]
fn a_number_out_of_range_is_not_json() {
    let found = check(
        r#"{"steps": [{"id": "a", "op": "chat"}], "n": 1e999}"#,
        Dialect::Lemonade,
        &Profile::default(),
    );
    assert_eq!(
        found
            .iter()
            .map(|f| (f.code(), &*f.path))
            .collect::<Vec<_>>(),
        [("invalid_json", "")]
    );
}

#[test]
fn the_words_of_on_fail_win_over_steps() {
    gives(
        steps([
            json!({"id": "abort"}),
            json!({"id": "continue", "on_fail": "abort"}),
        ]),
        &[],
    );
    gives(
        steps([json!({"on_fail": ""})]),
        &["unknown_target steps[0].on_fail"],
    );
    gives(
        steps([json!({"on_done": "continue"})]),
        &["unknown_target steps[0].on_done"],
    );
    gives(
        steps([json!({"on_fail": "s0"})]),
        &["backward_target steps[0].on_fail"],
    );
}

#[test]
fn a_profile_adds_ops() {
    let recipe = steps([json!({"op": "embed"})]);
    let mut profile = Profile::default();
    profile.ops.push("embed".into());
    assert_eq!(check(&recipe.to_string(), Dialect::Lemonade, &profile), []);
    gives(recipe, &["unknown_op steps[0].op"]);
}

#[test]
fn a_step_sees_its_own_output_only_in_its_branch() {
    let step = json!({"when": "${s0}", "params": {"a b": ["${n}"], "${key}": 1}, "extract": {"n": "n"},
        "branch": [{"when": "${n} > ${s0.m}", "goto": "s1"}]});
    gives(
        steps([step, json!({})]),
        &[
            "unknown_reference steps[0].when run",
            "unknown_reference steps[0].params.a b[0] run",
        ],
    );
}

#[test]
fn each_distinct_path_is_a_finding() {
    gives(
        steps([json!({"when": "${x.a} + ${x.a} > ${x.b} + ${}"})]),
        &["unknown_reference steps[0].when run"; 3],
    );
    gives(steps([json!({"when": "${inputs.a} == '${x}'"})]), &[]);
    gives(
        steps([json!({"params": {"a": "${x} ${y"}})]),
        &["expr_syntax steps[0].params.a run"],
    );
    gives(
        steps([json!({"when": "${x} > 1e999"})]),
        &["expr_syntax steps[0].when"],
    );
}

#[test]
fn inputs_are_resolved_as_a_run_would() {
    let (inputs, unknown) = (
        json!({"list": [1, 2], "none": null}),
        ["unknown_input steps[0].params.a run"],
    );
    let reading = |text: &str| json!({"params": {"a": text}});
    gives(
        with_inputs(
            inputs.clone(),
            reading("${inputs.list.01} ${inputs.none} ${inputs}"),
        ),
        &[],
    );
    for path in [
        "${inputs.list.2}",
        "${inputs.list.-1}",
        "${inputs.none.a}",
        "${inputs.}",
    ] {
        gives(with_inputs(inputs.clone(), reading(path)), &unknown);
    }
    gives(with_inputs(Value::Null, reading("${inputs.a}")), &unknown);
    gives(with_inputs(json!([7]), reading("${inputs.0}")), &[]);
    gives(
        with_inputs(
            inputs,
            json!({"when": "${inputs.x}", "extract": {"inputs": "a"}}),
        ),
        &["extract-overwrites steps[0].extract.inputs"],
    );
}

#[test]
fn findings_point_at_the_token_and_suggest_names() {
    let text = r#"{"inputs": {"model": "m"}, "steps": [{"id": "warm", "op": "lod", "on_fail": "contnue"},
        {"id": "run", "op": "chat", "params": {"a": "\"${wram.x}\" ${model} ${inputs.modle} ${last}"}},
        {"id": "last", "op": "sleep"}]}"#;
    let found = check(text, Dialect::Lemonade, &Profile::default());
    let told: Vec<_> = found
        .iter()
        .map(|f| (&text[f.diagnostic.span.clone()], &*f.diagnostic.help[0]))
        .collect();
    assert_eq!(
        told,
        [
            ("\"lod\"", "did you mean `load`?"),
            ("\"contnue\"", "did you mean `continue`?"),
            ("wram", "did you mean `warm`?"),
            ("model", "for the input, write `${inputs.model}`"),
            ("modle", "did you mean `model`?"),
            ("last", "defined here are `inputs`, `warm`"),
        ]
    );
}

#[test]
fn a_read_of_a_step_that_may_not_have_stored_is_a_warning() {
    let doubt = |first: Value, second: Value, when: &str| {
        let found = findings(&steps([
            first,
            second,
            json!({"when": when, "params": {"a": "${s1.x}"}}),
        ]));
        found
            .iter()
            .map(|finding| finding.diagnostic.message.clone())
            .collect::<String>()
    };
    let guarded = || json!({"when": "${s0.ok}"});
    assert_eq!(
        doubt(json!({}), guarded(), ""),
        "step `s1` may have been skipped"
    );
    assert_eq!(
        doubt(json!({}), json!({"on_fail": "continue"}), ""),
        "step `s1` may have failed"
    );
    assert_eq!(
        doubt(json!({"on_fail": "s2"}), json!({}), ""),
        "step `s1` may have been jumped over"
    );
    assert_eq!(doubt(json!({}), guarded(), "${s0.ok}"), "");
    assert_eq!(doubt(json!({}), guarded(), "${s0.ok} && ${s0.n} > 1"), "");
    assert_eq!(
        doubt(json!({}), guarded(), "${s0.ok} && ${s0.a} || ${s0.b}"),
        "step `s1` may have been skipped"
    );
    let alternatives = [
        json!({"extract": {"n": "n"}, "on_done": "s2", "on_fail": "s1"}),
        json!({"extract": {"n": "n"}}),
        json!({"when": "${n}"}),
    ];
    gives(steps(alternatives), &[]);
}

proptest::proptest! {
    #[test]
    fn a_read_is_doubted_exactly_when_some_route_avoids_the_step(
        jumps in proptest::collection::vec(proptest::option::weighted(0.3, 1..6_usize), 2..60),
    ) {
        let last = jumps.len();
        let target = |at: usize| jumps[at].map(|length| (at + length).min(last));
        let step = |at| target(at).map_or(json!({}), |to| json!({"branch": [{"when": "${inputs.a}", "goto": format!("s{to}")}]}));
        let reader = json!({"params": {"a": (0..last).map(|at| format!("${{s{at}}}")).collect::<Vec<_>>()}});
        let doubted: Vec<_> = findings(&steps((0..last).map(step).chain([reader]))).into_iter().map(|f| f.path).collect();
        let avoidable = (0..last).filter(|&at| (0..at).any(|from| target(from) > Some(at)));
        assert_eq!(doubted, avoidable.map(|at| format!("steps[{last}].params.a[{at}]")).collect::<Vec<_>>());
    }
}

#[test]
fn steps_that_nothing_leads_to_are_reported() {
    let unreachable = ["unreachable-step steps[1].id"];
    gives(
        steps([json!({"on_done": "s3"}), json!({}), json!({}), json!({})]),
        &unreachable,
    );
    gives(
        steps([
            json!({"branch": [{"goto": "s2"}, {"goto": "s1"}]}),
            json!({}),
            json!({}),
        ]),
        &unreachable,
    );
    gives(
        steps([
            json!({"on_done": "s2", "when": "${inputs.a}"}),
            json!({}),
            json!({}),
        ]),
        &[],
    );
    gives(
        steps([
            json!({"on_done": "s2", "on_fail": "s9"}),
            json!({}),
            json!({}),
        ]),
        &["unknown_target steps[0].on_fail"],
    );
}

#[test]
fn guards_that_count_on_short_circuit_are_reported() {
    for when in [
        "${a} != null && ${a.b} > 0",
        "(null == ${a}) || ${a.b.c}",
        "${a.b} && ${a.b.c}",
        "!${a} || ${a.b}",
        "${n} != null && 3 <= ${n}",
        "${n} > 0 && ${a.t} / ${n} > 2",
        "${n} != null && (${n}) > 1",
        "((${n})) != (null) && 1 < ((${n}))",
        "!(${n} == null) && -(${n}) == 1",
        "${n} != 0.0 && 1 / (2 * -${n}) > 2",
        "${n} >= 1 && 1 / (${n}) > 2",
    ] {
        assert_eq!(codes_of_condition(when), ["eager-guard"], "{when}");
    }
    for when in [
        "${a.b} != null && ${a.bc}",
        "${n} > 0 && ${n} < 9",
        "${n} != null && ${n} != 3",
        "${a.b} && ${a}",
        "${n} != null && 1 + 1 == ${n}",
        "${n} != 0 && 1 / (${n} + 1) > 0",
    ] {
        assert_eq!(codes_of_condition(when), [""; 0], "{when}");
    }
}

#[test]
fn faults_that_no_data_avoids_are_reported() {
    for when in [
        "1/0",
        "${n} / 0 > 1",
        "${n} + 'ms' == 3",
        "${n} > null",
        "${n} || 'a' < 1",
    ] {
        assert_eq!(codes_of_condition(when), ["constant-fault"], "{when}");
    }
    for when in [
        "${n} < 'x' && ${a.b} > 1",
        "1 / (${n} - 1)",
        "1 / (${n} - ${a.b})",
        "${n} < ${a.b}",
    ] {
        assert_eq!(codes_of_condition(when), [""; 0], "{when}");
    }
}

#[test]
fn fields_that_do_not_do_what_they_seem_to_are_reported() {
    gives(
        steps([json!({"params": ["${x}"], "extract": "a", "branch": {"goto": "x"}})]),
        &[
            "ignored-field steps[0].params",
            "ignored-field steps[0].extract",
            "ignored-field steps[0].branch",
        ],
    );
    gives(
        steps([json!({"extract": {"s0": "a", "n": "${n}"}})]),
        &[
            "extract-overwrites steps[0].extract.s0",
            "extract-reference steps[0].extract.n run",
        ],
    );
    gives(
        steps([json!({"params": {"a": "${inputs.n} "}})]),
        &["padded-value steps[0].params.a"],
    );
}

#[test]
fn inputs_that_the_server_misreads_are_reported() {
    let inputs = r#"{"t": 0.7, "huge": 9223372036854775808, "a": 9007199254740992, "b": 9007199254740993,
        "p": [{"x": 1, "y": 2}], "q": [{"y": 2, "x": 1}]}"#;
    let differs = |field: &str| {
        let text =
            format!(r#"{{"inputs": {inputs}, "steps": [{{"id": "a", "op": "chat", {field}}}]}}"#);
        check(&text, Dialect::Lemonade, &Profile::default())
            .iter()
            .any(|finding| finding.code() == "host-differs")
    };
    assert!(differs(r#""params": {"a": "at ${inputs.t}"}"#));
    assert!(!differs(
        r#""params": {"a": "${inputs.t}", "b": "n=${inputs.a}"}"#
    ));
    assert!(differs(r#""when": "${inputs.huge} > 0""#));
    assert!(differs(r#""when": "${inputs.a} < ${inputs.b}""#));
    assert!(differs(r#""when": "${inputs.p} == ${inputs.q}""#));
    assert!(!differs(
        r#""when": "${inputs.p} == ${inputs.p} && ${inputs.a} != ${inputs.b}""#
    ));
}

#[test]
fn lints_follow_the_structure_of_a_condition_and_not_its_spelling() {
    let codes = |steps: &str| {
        let text = format!(
            r#"{{"inputs": {{"a": 9007199254740992, "b": 9007199254740993}}, "steps": [{steps}]}}"#
        );
        let findings =
            flowexpr_workflow::check(&text, flowexpr::Dialect::Lemonade, &Default::default());
        findings
            .into_iter()
            .map(|finding| finding.diagnostic.code)
            .collect::<Vec<_>>()
    };
    let step = |id, when, value| {
        format!(r#"{{"id": "{id}", "op": "chat", "when": "{when}", "params": {{"x": "{value}"}}}}"#)
    };
    assert_eq!(
        codes(&step("s", "(${inputs.a}) < ${inputs.b}", "")),
        ["host-differs"]
    );
    assert!(codes(&step("s", "1 + ${inputs.a} < ${inputs.b}", "")).is_empty());
    let reading = |when| {
        codes(
            &[
                step("s", "${inputs.a} || ${inputs.b}", ""),
                step("t", when, "${s.x}"),
            ]
            .join(","),
        )
    };
    assert!(reading("(${inputs.a} || ${inputs.b}) && ${inputs.a}").is_empty());
    assert_eq!(
        reading("${inputs.a} || ${inputs.b} && ${inputs.a}"),
        ["maybe-skipped"]
    );
}

#[test]
fn an_unclosed_reference_in_parameters_is_told_how_to_be_text() {
    let help = |step| findings(&steps([step]))[0].diagnostic.help.join("\n");
    let in_parameters = help(json!({"params": {"prompt": "explain ${ to me"}}));
    assert!(
        in_parameters.contains("passes such text on unchanged")
            && in_parameters.contains("`inputs`")
    );
    assert!(!help(json!({"when": "${a"})).contains("unchanged"));
}
