//! The examples in each dialect's published description, and what the dialects share with `flow`.

use flowexpr::{Data, Dialect, Engine, ErrorKind, Mode, ToValue, Type};
use serde_json::{Value, json};

use crate::limits::{nested, on_small_stack};

/// Each source gives that JSON text, or the error of that kind or code. A template is written as JSON.
#[track_caller]
fn give(dialect: Dialect, mode: Mode, context: &Value, examples: &[(&str, &str)]) {
    for (source, expected) in examples {
        let engine = Engine::new(dialect);
        let program = match mode {
            Mode::Expr => engine.expression(source),
            Mode::Condition => engine.condition(source),
            Mode::Text => engine.text(source),
            _ => engine.compile(mode, Data::from_json(source).unwrap().to_value()),
        };
        let result = program.and_then(|program| program.eval_json(context));
        let outcome =
            result.unwrap_or_else(|error| error.code().unwrap_or(error.kind().name()).to_owned());
        assert_eq!(outcome, *expected, "{source}");
    }
}

#[test]
fn flow_as_described() {
    give(
        Dialect::Flow,
        Mode::Expr,
        &json!({"a": 1}),
        &[
            ("a < a < a", "syntax"),
            (
                "[1 | type, 1d | type, 1d == 86400000ms, -1]",
                r#"["int","duration",true,-1]"#,
            ),
            ("[1h30m, 500ms]", r#"["1h30m","500ms"]"#),
            ("30m1h", "syntax"),
            ("1h1h", "syntax"),
            ("'2016-12-31T23:59:60Z' | timestamp", "argument"),
            ("'2027-01-02T03:04:05' | timestamp", "argument"),
            ("'2027-01-02T03:04:05Z' + 1s", r#""2027-01-02T03:04:06Z""#),
            ("a | acme.tag", "unknown_function"),
        ],
    );
    for expression in [
        "file",
        "json",
        "enum[a, b_2]",
        "list[timestamp]",
        "map[string, duration]",
    ] {
        Type::parse(expression).unwrap();
    }
}

#[test]
fn lemonade_as_described() {
    let context = json!({
        "model": "m1", "list": [7], "a": null, "winner": "vulkan", "vulkan_tps": 52, "rocm_tps": 48.5,
        "inputs": {"ctx": 32768, "prompt": ["hi"], "model": "m2"},
        "run_v": {"timings": {"prompt_ms": 30.5, "predicted_per_second": 52.0}},
        "baseline": {"ttft_ms": 220}, "best": {"ttft_ms": 200, "tps": 73.3},
    });
    give(
        Dialect::Lemonade,
        Mode::Template,
        &context,
        &[
            (
                r#"["${model}", "${list.0}", "${inputs.model}", "${vulkan_tps}"]"#,
                r#"["m1",7,"m2",52]"#,
            ),
            (
                r#"["${run_v.timings.prompt_ms}", "${run_v.timings.predicted_per_second}"]"#,
                "[30.5,52.0]",
            ),
            (
                r#"{"ctx_size": "${inputs.ctx}", "messages": "${inputs.prompt}"}"#,
                r#"{"ctx_size":32768,"messages":["hi"]}"#,
            ),
            (
                r#"{"label": "vulkan @ ${inputs.ctx} tok"}"#,
                r#"{"label":"vulkan @ 32768 tok"}"#,
            ),
            (
                r#"{"summary": "won: ${winner} @ ${best.tps} tps"}"#,
                r#"{"summary":"won: vulkan @ 73.3 tps"}"#,
            ),
            (r#""${a}${list}""#, r#""[7]""#),
        ],
    );
    give(
        Dialect::Lemonade,
        Mode::Condition,
        &context,
        &[
            ("", "true"),
            ("2 == 2.0", "true"),
            ("1 == '1'", "false"),
            ("10 / 4 == 2.5", "true"),
            ("false || 0 || '' || null", "false"),
            ("'a' < 1", "type"),
            ("1 / 0", "div_zero"),
            ("${no.such.key}", "missing"),
            ("${a} != null && ${a.b} > 0", "missing"),
            ("${a", "syntax"),
            ("yes", "syntax"),
            ("${vulkan_tps} > ${rocm_tps}", "true"),
            ("${baseline.ttft_ms} / ${best.ttft_ms} > 1.05", "true"),
            ("${winner} == 'vulkan'", "true"),
            ("${winner} == 'rocm'", "false"),
        ],
    );
}

#[test]
fn algal_as_described() {
    give(
        Dialect::Algal,
        Mode::Expr,
        &json!({"ab": {"k": [5]}}),
        &[
            (r#"["add", 1, 2]"#, "3"),
            (r#"["list", 1, 2]"#, "[1,2]"),
            ("[1,2]", "EXPR_PARSE"),
            (r#"["quote", [1,2]]"#, "[1,2]"),
            (r#"["get", "ab", "k", 0]"#, "5"),
            (r#"["get", "ab", "k", 1]"#, "null"),
            (r#"["if", true, 1, ["get", "typo"]]"#, "EXPR_PATH"),
            (r#"["get", ["sconcat", "a", "b"]]"#, r#"{"k":[5]}"#),
            (r#"["div", 7, 2]"#, "3.5"),
            (r#"["round", -2.5]"#, "-2"),
            (
                r#"["list", ["eq", 1, 1.0], ["eq", -0.0, 0], ["eq", 1, "1"]]"#,
                "[true,true,false]",
            ),
            (r#"["div", 0, 0]"#, "EXPR_NUM"),
            (r#"["mod", 1, 0]"#, "EXPR_DIV_ZERO"),
            (
                r#"["fold", ["split", "xxxxxxxxxxxxxxxxxxxx", "x"], 1, "a", "i", ["list", ["get", "a"], ["get", "a"]]]"#,
                "EXPR_BOUNDS",
            ),
        ],
    );
    let cell = flowexpr::algal::Consumer::Cell {
        inputs: vec!["ticket".into(), "base".into()],
        output: flowexpr::algal::Output::new(
            &Data::from_json(r#"{"kind": "choice", "labels": ["high", "std"]}"#).unwrap(),
        )
        .unwrap(),
    };
    let envelope =
        Data::from_json(r#"{"contract": "algal.expr.v1", "program": ["get", "ticket"]}"#).unwrap();
    let activation = cell
        .admit(&envelope)
        .unwrap()
        .activate(r#"{"ticket": "high"}"#);
    assert_eq!(
        (activation.result, activation.work),
        (Ok("high".into()), 104)
    );
}

#[test]
fn lwir_as_described() {
    let context = json!({
        "input": {"ticketId": 7, "candidates": [1, 2], "customer name": "Ada"},
        "steps": {"credit": {"output": {"score": 640}}, "x": {"output": 2, "visits": [1, 2]}},
    });
    give(
        Dialect::Lwir,
        Mode::Template,
        &context,
        &[
            (r#""{{ input.ticketId }}""#, "7"),
            (
                r#""Ticket {{ input.ticketId }} (sev?)""#,
                r#""Ticket 7 (sev?)""#,
            ),
            (r#""{{ input.candidates }}""#, "[1,2]"),
            (
                r#"["{{ steps.x.lastOutput }}", "{{ steps.x.allVisits }}", "{{ steps.review.allVisits }}"]"#,
                "[2,[1,2],[]]",
            ),
            (
                r#""Notes: {{ steps.review.lastOutput.note }}""#,
                r#""Notes: ""#,
            ),
            (r#""{{ steps.review.output }}""#, "not_ready"),
        ],
    );
    give(
        Dialect::Lwir,
        Mode::Text,
        &context,
        &[
            ("{{ steps.credit.output }}", r#""{\"score\":640}""#),
            (
                "Credit: {{ steps.credit.output.score }}",
                r#""Credit: 640""#,
            ),
        ],
    );
    give(
        Dialect::Lwir,
        Mode::Expr,
        &context,
        &[
            (r#"input["customer name"]"#, r#""Ada""#),
            ("input.candidates[0]", "1"),
            ("coalesce(steps.review.output, input.nope, 3)", "3"),
            ("process.env", "expression.invalid_root"),
            ("globalThis", "expression.invalid_root"),
            ("secrets.key", "expression.invalid_root"),
            ("item.id", "expression.invalid_root"),
            ("input.__proto__", "expression.forbidden_segment"),
            ("input['constructor']", "expression.forbidden_segment"),
            ("input.prototype", "expression.forbidden_segment"),
            ("eval('1')", "expression.invalid_function"),
            ("len(1, 2)", "expression.invalid_function_arity"),
            ("input[", "expression.invalid_path"),
        ],
    );
}

#[test]
fn pyconveyor_as_described() {
    let context = json!({
        "ctx": {"document": "text", "key": 1, "documents": ["a"]},
        "steps": {"extract": {"primary": "P", "reviewer": null}, "reconcile": null},
        "models": {"main": {}, "backup": null},
    });
    give(
        Dialect::Pyconveyor,
        Mode::Template,
        &context,
        &[
            (
                r#"{"primary": "{{ steps.extract.primary }}", "reviewer": "{{ steps.extract.reviewer }}"}"#,
                r#"{"primary":"P","reviewer":null}"#,
            ),
            (
                r#""{{ first_non_none(steps.reconcile.value, steps.extract.primary) }}""#,
                r#""P""#,
            ),
            (r#""ctx.key""#, r#""ctx.key""#),
        ],
    );
    give(
        Dialect::Pyconveyor,
        Mode::Condition,
        &context,
        &[
            ("{{ steps.extract.primary is not none }}", "true"),
            ("{{ len(ctx.documents) > 0 }}", "true"),
            ("{{ ctx.optional_field is not none }}", "false"),
        ],
    );
    give(
        Dialect::Pyconveyor,
        Mode::Expr,
        &context,
        &[
            (
                r#"ctx.document, ctx["key"], steps.extract.value.primary"#,
                r#"["text",1,"P"]"#,
            ),
            (
                r#""text" if not None else 42, 3.14 or False, True and 0, 1 not in [2]"#,
                r#"["text",3.14,0,true]"#,
            ),
            ("active_models()", r#"["main"]"#),
            ("ctx.document | lower", "ExpressionSecurityError"),
            ("ctx.document | default('')", "ExpressionSecurityError"),
        ],
    );
    let engine = Engine::new(Dialect::Pyconveyor);
    assert_eq!(
        engine
            .expression("step.extract")
            .unwrap_err()
            .diagnostic()
            .help,
        ["did you mean `steps`?"]
    );
    assert_eq!(
        engine
            .expression("steps.extact")
            .unwrap()
            .eval(&context)
            .unwrap_err()
            .diagnostic()
            .help,
        ["did you mean `extract`?"]
    );
}

#[test]
fn pyconveyor_escapes_what_python_cannot_print() {
    let context =
        json!({"ctx": {"words": ["\u{200b}\u{3000}\u{e0001}", "\u{301}\u{4e2d}\u{1f600}"]}});
    let text = Engine::new(Dialect::Pyconveyor)
        .text("{{ ctx.words }}")
        .unwrap()
        .eval(&context)
        .unwrap();
    assert_eq!(
        text,
        "['\\u200b\\u3000\\U000e0001', '\u{301}\u{4e2d}\u{1f600}']"
    );
}

#[test]
fn pyconveyor_names_the_cause_of_a_refusal() {
    let refusal = |source| {
        Engine::new(Dialect::Pyconveyor)
            .text(source)
            .unwrap_err()
            .message()
            .to_owned()
    };
    assert_eq!(refusal("{{ }}"), "the expression is empty");
    assert_eq!(
        refusal("{{ active_models(1, 2) }}"),
        "`active_models` takes 0 or 1 arguments, not 2"
    );
    assert_eq!(refusal("{{ len() }}"), "`len` takes 1 argument, not 0");
}

#[test]
fn the_limits_on_nesting_hold_and_chains_are_flat() {
    on_small_stack(|| {
        let context = r#"{"a": 1, "input": 1, "ctx": {"a": [0]}}"#;
        for (dialect, open, core, close, link) in [
            (
                Dialect::Lemonade,
                "(0 || 1 && 1 == 1 + 1 * ",
                "${a}",
                ")",
                " + 1",
            ),
            (Dialect::Lemonade, "!", "1", "", " && 1"),
            (Dialect::Lwir, "json(0 || 1 && 1 == ", "input", ")", " || 1"),
            (
                Dialect::Pyconveyor,
                "ctx.a[0, 1 if 0 or 1 and 1 == ",
                "0",
                " else 0]",
                " == 1",
            ),
            (
                Dialect::Pyconveyor,
                "first_non_none(0 or 1 and 1 == ",
                "0",
                ")",
                " if 0 else 1",
            ),
            (Dialect::Pyconveyor, "not ", "0", "", "[:]"),
        ] {
            let engine = Engine::new(dialect);
            let outcome = engine
                .expression(&nested(open, core, close, 128))
                .unwrap()
                .eval(context);
            assert!(
                outcome
                    .err()
                    .is_none_or(|error| error.kind() == ErrorKind::Type)
            );
            assert_eq!(
                engine
                    .expression(&nested(open, core, close, 129))
                    .unwrap_err()
                    .kind(),
                ErrorKind::Limit
            );
            engine
                .expression(&format!("{core}{}", link.repeat(5_000)))
                .unwrap()
                .eval(context)
                .unwrap();
        }
    });
}

#[test]
fn references_are_as_written() {
    let written = |dialect, source| {
        let references = Engine::new(dialect)
            .expression(source)
            .unwrap()
            .references();
        references
            .iter()
            .map(|found| format!("{}{}", found.path, if found.is_caught { "?" } else { "" }))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        written(
            Dialect::Flow,
            "[a.b[i].c + x.y | default(z), xs | any(it.k > n) | exists]"
        ),
        "a.b i x.y? z xs? n"
    );
    assert_eq!(
        written(
            Dialect::Lwir,
            "coalesce(steps.a.lastOutput.x, input.b) == steps.c"
        ),
        "steps.a.lastOutput.x? input.b? steps.c"
    );
}
