//! LWIR documents.

use flowexpr::{Dialect, Phase};
use flowexpr_testkit::lwir::completed;
use flowexpr_workflow::{Finding, Profile, check};
use serde_json::{Value, json};

fn findings_in(document: &Value) -> Vec<Finding> {
    check(
        &completed(document.clone()).to_string(),
        Dialect::Lwir,
        &Profile::default(),
    )
}

fn findings(steps: Value) -> Vec<Finding> {
    findings_in(&json!({"steps": steps}))
}

/// Each finding as its code and path, in any order.
#[track_caller]
fn gives(steps: Value, expected: &[&str]) {
    let mut found: Vec<_> = findings(steps)
        .iter()
        .map(|it| format!("{} {}", it.code(), it.path))
        .collect();
    let mut expected = expected.to_vec();
    found.sort();
    expected.sort_unstable();
    assert_eq!(found, expected);
}

fn tool(id: &str, needs: &[&str], args: &str) -> Value {
    json!({"id": id, "uses": "tool.call", "needs": needs, "with": {"args": args}})
}

fn decision(id: &str, needs: &[&str], to: &str, default: &str) -> Value {
    let with = json!({"cases": [{"when": "{{ input.go }}", "to": to}], "default": default});
    json!({"id": id, "uses": "decision", "needs": needs, "with": with})
}

fn parallel(needs: &[&str], body: Value) -> Value {
    let with = json!({"items": "{{ input.rows }}", "itemKey": "{{ item.id }}"});
    json!({"id": "each", "uses": "parallel", "needs": needs, "with": with, "steps": body})
}

fn set(mut step: Value, keys: &[&str], value: Value) -> Value {
    *keys.iter().fold(&mut step, |at, key| &mut at[key]) = value;
    step
}

fn repeated(step: Value) -> Value {
    set(step, &["maxVisits"], json!(3))
}

fn args_give(args: &str, codes: &[&str]) {
    let found = findings(json!([tool("a", &[], args)]));
    assert_eq!(
        found.iter().map(Finding::code).collect::<Vec<_>>(),
        codes,
        "{args}"
    );
}

#[test]
fn a_text_that_is_no_document_is_one_finding() {
    for (text, path) in [("{", "$"), ("[]", "$"), ("steps: []", "$")] {
        let [found] = &check(text, Dialect::Lwir, &Profile::default())[..] else {
            panic!("{text}")
        };
        assert_eq!(
            (found.code(), found.path.as_str()),
            ("schema.invalid", path)
        );
    }
}

#[test]
fn the_leftmost_fault_of_a_string_hides_its_references() {
    args_give("{{ item.a == nope(1) }}", &["expression.invalid_root"]);
    args_give("{{ item }} }}", &["expression.invalid_root"]);
    args_give("{{ nope(1) == item }}", &["expression.invalid_function"]);
    args_give(
        "{{ steps.ghost.output }} {{ 1 + 1 }}",
        &["expression.invalid"],
    );
}

#[test]
fn references_count_once_each_even_where_they_are_never_evaluated() {
    let missing = "step.missing_dependency";
    args_give("{{ true || steps.ghost.output }}", &[missing]);
    args_give(
        "{{ coalesce(1, steps.ghost.lastOutput.a, steps.ghost) }}",
        &[missing, missing],
    );
}

#[test]
fn the_findings_of_a_reference_are_independent() {
    let source = set(
        repeated(tool("a", &[], "")),
        &["output", "mode"],
        json!("json"),
    );
    gives(
        json!([
            source,
            tool("b", &["a"], ""),
            tool("c", &["b"], "{{ steps.a.output }}")
        ]),
        &[
            "step.undeclared_dependency $.steps[2].with.args",
            "lwir.output_ambiguous_for_multi_visit $.steps[2].with.args",
            "output.missing_schema $.steps[0].output.schema",
        ],
    );
}

#[test]
fn forbidden_keys_count_only_in_what_is_resolved() {
    let step = json!({"id": "a", "uses": "tool.call", "input": [{"prototype": "{{ x }}"}], "with": {"prototype": 1}});
    gives(
        json!([step]),
        &[
            "expression.forbidden_segment $.steps[0].input[0].prototype",
            "expression.invalid_root $.steps[0].input[0].prototype",
        ],
    );
}

#[test]
fn a_step_with_a_bad_id_is_not_checked_but_may_be_terminal() {
    gives(
        json!([{"id": "a@attempt_1", "uses": 1}, {"id": 7}, tool("b", &[], "")]),
        &[
            "step.invalid_id $.steps[0].id",
            "step.invalid_id $.steps[1].id",
            "terminal.ambiguous $.steps",
        ],
    );
}

#[test]
fn a_duplicate_has_its_expressions_checked_and_nothing_looked_up() {
    let later = set(
        tool("a", &["ghost"], "{{ steps.ghost.output }}"),
        &["input"],
        json!("{{ x }}"),
    );
    gives(
        json!([tool("a", &[], ""), later, tool("z", &["a"], "")]),
        &[
            "step.duplicate_id $.steps[1].id",
            "expression.invalid_root $.steps[1].input",
        ],
    );
}

#[test]
fn max_visits_is_a_whole_number_in_range() {
    for (visits, is_fine) in [
        ("1", true),
        ("100.0", true),
        ("0", false),
        ("1.5", false),
        ("null", false),
        ("1e999", false),
    ] {
        let document =
            completed(json!({"steps": [{"id": "a", "uses": "tool.call", "maxVisits": "VISITS"}]}));
        let text = document.to_string().replace(r#""VISITS""#, visits);
        assert_eq!(
            check(&text, Dialect::Lwir, &Profile::default()).is_empty(),
            is_fine,
            "{visits}"
        );
    }
}

#[test]
fn decisions_name_each_unknown_target_once() {
    let cases = json!([{"when": "{{ input.a }}", "to": "x"}, {"when": 1, "to": "y"}, {"when": "{{ nope }}"}]);
    gives(
        json!([{"id": "d", "uses": "decision", "with": {"cases": cases, "default": "x", "note": "{{"}}]),
        &[
            "decision.target_not_in_scope $.steps[0].with",
            "decision.case_invalid $.steps[0].with.cases[1]",
            "decision.case_invalid $.steps[0].with.cases[2]",
        ],
    );
    gives(
        json!([{"id": "d", "uses": "decision"}]),
        &["decision.default_required $.steps[0].with.default"],
    );
    gives(
        json!([{"id": "d", "uses": "decision", "with": {"cases": null, "default": "end"}}]),
        &[],
    );
}

#[test]
fn end_is_never_a_step() {
    let steps = json!([
        decision("d", &[], "end", "end"),
        tool("end", &[], ""),
        tool("z", &[], "")
    ]);
    gives(steps, &["terminal.ambiguous $.steps"]);
}

#[test]
fn cycles_are_counted_by_component() {
    let cycle = "lwir.invalid_cycle $.steps";
    gives(
        json!([tool("a", &["a"], ""), repeated(tool("b", &["b"], ""))]),
        &[cycle, cycle],
    );
    let (a, b) = (
        repeated(tool("a", &["a"], "")),
        repeated(tool("b", &["b"], "")),
    );
    let gate = decision("d", &["a", "b"], "a", "b");
    gives(json!([a, b, gate]), &[cycle]);
    let errors = findings(json!([a, b, repeated(gate)]));
    assert_eq!(
        errors
            .iter()
            .filter(|it| it.code() == "lwir.invalid_cycle")
            .count(),
        2
    );
}

#[test]
fn singles_have_nothing_around_them() {
    let with = |key, value| {
        set(
            parallel(&[], json!([tool("a", &[], "")])),
            &["with", key],
            value,
        )
    };
    gives(
        json!([with("items", json!(" {{ input.rows }}"))]),
        &["parallel.invalid_items $.steps[0].with.items"],
    );
    gives(
        json!([with("items", json!([1]))]),
        &["parallel.invalid_items $.steps[0].with.items"],
    );
    gives(
        json!([with("items", json!("{{ input.a + 1 }}"))]),
        &["parallel.invalid_items $.steps[0].with.items"],
    );
    gives(
        json!([with("itemKey", json!("{{ 'item' }}"))]),
        &["parallel.invalid_item_key $.steps[0].with.itemKey"],
    );
    gives(
        json!([with("itemKey", json!("{{ len() }}"))]),
        &["expression.invalid_function_arity $.steps[0].with.itemKey"],
    );
}

#[test]
fn a_body_sees_its_own_step_before_an_outer_one() {
    let body = json!([
        tool("a", &[], ""),
        tool("b", &["a"], "{{ steps.a.output }}")
    ]);
    gives(
        json!([repeated(tool("a", &[], "")), parallel(&["a"], body)]),
        &[],
    );
}

#[test]
fn two_ends_in_a_body_fail_only_when_run() {
    let two = json!([tool("a", &[], ""), tool("b", &[], "")]);
    assert_eq!(findings(two.clone())[0].phase, Phase::Check);
    assert_eq!(findings(json!([parallel(&[], two)]))[0].phase, Phase::Run);
}

#[test]
fn an_unknown_step_gets_a_suggestion_at_its_token() {
    let [found] = &findings(json!([
        tool("fetch", &[], ""),
        tool("z", &["fetch"], "\"{{ steps.fecth.output }}")
    ]))[..] else {
        panic!("not one finding")
    };
    assert_eq!(
        &found.diagnostic.source[found.diagnostic.span.clone()],
        "fecth"
    );
    assert_eq!(
        found.diagnostic.help,
        [
            "did you mean `fetch`?",
            "the defined steps are `fetch`, `z`"
        ]
    );
}

#[test]
fn a_branch_may_be_skipped_after_a_join() {
    let joined = |args| {
        json!([
            tool("first", &[], ""),
            decision("pick", &["first"], "hi", "lo"),
            tool("hi", &[], ""),
            decision("after-hi", &["hi"], "more", "join"),
            tool("lo", &[], ""),
            decision("after-lo", &["lo"], "join", "end"),
            tool("more", &[], "{{ steps.hi.lastOutput }}"),
            tool("join", &[], args),
        ])
    };
    gives(
        joined("{{ steps.hi.lastOutput }}"),
        &["maybe-skipped $.steps[7].with.args"],
    );
    gives(
        joined("{{ coalesce(steps.hi.lastOutput, steps.lo.lastOutput) }}"),
        &[],
    );
    gives(
        joined("{{ steps.first.lastOutput }} {{ steps.hi.allVisits }}"),
        &[],
    );
}

#[test]
fn needing_both_branches_is_a_warning() {
    let join = tool("join", &["hi", "lo"], "{{ steps.hi.output }}");
    let steps = json!([
        decision("pick", &[], "hi", "lo"),
        tool("hi", &[], ""),
        tool("lo", &[], ""),
        join
    ]);
    gives(steps, &["maybe-skipped $.steps[3].with.args"]);
}

#[test]
fn a_constant_when_is_a_warning() {
    let with = json!({"cases": [{"when": "{{ 1 < 2 }}", "to": "end"}], "default": "end"});
    gives(
        json!([{"id": "d", "uses": "decision", "with": with}]),
        &["constant-condition $.steps[0].with.cases[0].when"],
    );
}

#[test]
fn expressions_that_the_original_misreads_are_warnings() {
    for args in [
        "{{ input.status == 'new' }}",
        "{{ input.a == ';' }}",
        "}{{ input.a }}}",
        "{{ input.steps.first }}",
        "{{ workflow.id }}",
        "{{ step.input }}",
    ] {
        args_give(args, &["host-differs"]);
    }
    args_give(
        "new; {{ input.renew_process }} {{ input['steps'].a }} {{ workflow.metadata.name }}",
        &[],
    );
}

#[test]
fn steps_that_the_original_refuses_are_warnings() {
    gives(
        json!([set(tool("a", &[], ""), &["cache"], json!({}))]),
        &["host-differs $.steps[0].cache"],
    );
    let code = json!({"id": "a", "uses": "code.run", "with": {"files": {"m": {"content": "f({a:{b:1}})"}}}});
    let found = findings(json!([code]));
    assert!(found.iter().any(|it| (it.code(), &*it.path) == ("host-differs", "$.steps[0].with.files.m.content")));
    let body = json!([tool("b", &["a"], "")]);
    gives(
        json!([repeated(tool("a", &[], "")), parallel(&["a"], body)]),
        &["host-differs $.steps[1].steps[0].needs[0]"],
    );
}

#[test]
fn loops_that_the_original_mishandles_are_warnings() {
    let (test, gate) = (
        repeated(tool("test", &["try"], "")),
        repeated(decision("gate", &["test"], "end", "try")),
    );
    let first = |needs, args| repeated(tool("try", needs, args));
    gives(
        json!([first(&[], "{{ steps.test.lastOutput }}"), test, gate]),
        &[],
    );
    for args in [
        "{{ steps.test['lastOutput'] }}",
        "{{ lower(steps.test.lastOutput) }}",
    ] {
        gives(
            json!([first(&[], args), test, gate]),
            &["host-differs $.steps[0].with.args"],
        );
    }
    gives(
        json!([tool("setup", &[], ""), first(&["setup"], ""), test, gate]),
        &["host-differs $.steps[2].needs[0]"],
    );
    gives(
        json!([first(&[], ""), gate, test]),
        &["host-differs $.steps[1].needs[0]"],
    );
}

#[test]
fn a_long_list_is_exact_about_who_comes_first() {
    let count = 10_000;
    let step = |at: usize| {
        let read = if at == 9_000 { at + 1 } else { at / 2 };
        tool(
            &format!("s{at}"),
            &[&format!("s{}", at - 1)],
            &format!("{{{{ steps.s{read}.lastOutput }}}}"),
        )
    };
    let steps = std::iter::once(tool("s0", &[], ""))
        .chain((1..count).map(step))
        .collect();
    gives(
        steps,
        &["step.undeclared_dependency $.steps[9000].with.args"],
    );
}

fn typed(steps: Value) -> Vec<String> {
    let row = json!({"type": "object", "properties": {"id": {"type": "string"}}, "additionalProperties": false});
    let properties = json!({
        "rows": {"type": "array", "items": row},
        "due": {"type": "string"},
        "go": {"type": ["boolean", "null"]},
    });
    let schema = json!({"type": "object", "properties": properties});
    let found = findings_in(&json!({"input": {"schema": schema}, "steps": steps}));
    assert!(!found.iter().any(Finding::is_error), "{found:?}");
    found
        .iter()
        .map(|it| it.diagnostic.message.clone())
        .collect()
}

#[test]
fn schemas_type_the_input_the_steps_and_the_item() {
    let schema = json!({"type": "object", "properties": {"score": {"type": "number"}}, "additionalProperties": false});
    let source = set(
        tool("a", &[], ""),
        &["output"],
        json!({"mode": "json", "schema": schema}),
    );
    let reading = |args| {
        typed(json!([
            source,
            parallel(&["a"], json!([tool("b", &["a"], args)]))
        ]))
    };
    for (args, named) in [
        ("{{ input.rwos }}", "`rwos`"),
        ("{{ item.di }}", "`di`"),
        ("{{ steps.a.output.scroe }}", "`scroe`"),
        ("{{ steps.a.lastOutput.scroe }}", "`scroe`"),
        ("{{ steps.a.allVisits[0].scroe }}", "`scroe`"),
        ("{{ steps.a.ouput }}", "`ouput`"),
        ("{{ len(steps.a.output.score) }}", "`len`"),
    ] {
        let warnings = reading(args);
        assert!(
            matches!(&warnings[..], [one] if one.contains(named)),
            "{args}: {warnings:?}"
        );
    }
    let sound = "{{ date(input.due) }} {{ item.id == 7 }} {{ steps.a.output.score > '1' && input.go }} {{ len(item) }}";
    assert_eq!(reading(sound), [""; 0]);
}

#[test]
fn a_schema_that_cannot_be_read_is_one_finding() {
    let source = set(
        tool("a", &[], ""),
        &["output"],
        json!({"mode": "json", "schema": {"$ref": "#/nowhere"}}),
    );
    let steps = json!([source, tool("b", &["a"], "{{ len(steps.a.output.x) }}")]);
    gives(steps, &["schema.invalid $.steps[0].output.schema"]);
}
