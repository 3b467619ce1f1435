//! The rules of a run for `pyconveyor`.

use flowexpr::Dialect;
use serde_json::{Value, json};

use crate::stepper::{Ended, run};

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
fn it_warns_where_its_own_objects_behave_in_another_way() {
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
fn it_fails_on_a_field_that_a_schema_lacks() {
    let steps = "- {name: a, model: m, schema: {title: str}}\n- {name: b, FN, condition: steps.a.titel == 'T'}";
    let ended = pipeline(steps, json!({"a": {"titel": "T"}}));
    assert_eq!(ended.report["error"]["code"], "missing");
    assert_eq!(ended.report["error"]["path"], "steps[1].condition");
}

#[test]
fn it_only_warns_of_a_directory_that_it_cannot_resolve() {
    let ended = pipeline(
        "- {name: a, FN}\noutputs: {dir: '{{ steps.a.b }}'}",
        json!({"a": 1}),
    );
    assert_eq!(ended.report["status"], "completed");
    assert_eq!(ended.report["warnings"][0]["code"], "output-dir");
    assert_eq!(ended.report["warnings"][0]["path"], "outputs.dir");
}

#[test]
fn it_resolves_each_type_of_step() {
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
fn it_follows_on_error() {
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
fn it_runs_parallel_children_on_the_context_before_them() {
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
fn it_takes_one_branch() {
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
fn it_judges_an_ensemble_only_when_it_can() {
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
}
