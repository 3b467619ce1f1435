//! What the recorded cases of `github` do not show: each form of context, secrets, scopes, explanations and completion.

use fastrand::Rng;
use flowexpr::internals::Scope;
use flowexpr::internals::github::{self, Node, Shape};
use flowexpr::{Assistant, Data, Dialect, Engine, ErrorKind, Mode, Secrets, Type, Value};
use flowexpr_testkit::properties::ProgramPair;
use serde_json::{Value as Json, json};

fn engine() -> Engine {
    Engine::new(Dialect::Github)
}

/// Asserts the result of each source, with the same fuel on every form of `context`, optimized and plain.
#[track_caller]
fn assert_gives(context: &Json, cases: &[(&str, &str)]) {
    for (source, want) in cases {
        let pair = ProgramPair::compile(&engine(), |engine| engine.expression(source)).unwrap();
        let got = pair.assert_agreement(context, &mut Rng::with_seed(1));
        assert_eq!(
            got.unwrap_or_else(|error| error.kind().name().to_owned()),
            *want,
            "{source}"
        );
    }
}

#[test]
fn a_key_is_found_in_any_case_and_the_exact_one_first() {
    let context =
        json!({"Inputs": {"Ab": {"x": 1}, "aB": {"y": 2}, "ⱥ": 3, "0": 4, "list": [5, 6], "": 7}});
    assert_gives(
        &context,
        &[
            ("inputs.ab.X", "1"),
            ("inputs.aB.Y", "2"),
            ("inputs.ab.x && inputs.AB.y", "null"),
            ("inputs['Ⱥ']", "3"),
            ("inputs[0]", "4"),
            ("inputs.LIST['1']", "6"),
            ("inputs.list[' 1.5']", "6"),
            ("inputs.list[true]", "6"),
            ("inputs.list[-1]", "null"),
            ("inputs[null]", "7"),
            ("case(true, inputs, 0).AB.x", "1"),
        ],
    );
}

#[test]
fn a_search_in_a_large_object_is_paid_for_alike_in_every_form() {
    let fuel = |count: usize| {
        let context =
            json!({"inputs": Json::from_iter((0..count).map(|at| (format!("k{at}"), at)))});
        assert_gives(&context, &[("inputs.gone", "null"), ("inputs.K7", "7")]);
        engine()
            .expression("inputs.gone")
            .unwrap()
            .explain(&context, &Secrets::none())
            .fuel()
    };
    assert_eq!([64, 65, 500].map(fuel), [10, 75, 510]);
}

#[test]
fn only_the_keys_of_env_are_case_sensitive() {
    let sources = [
        "env.mode",
        "env[inputs.key]",
        "(env).mode",
        "(inputs.gone || env).mode",
        "case(true, env, 0).mode",
    ];
    for (system, want) in [("Linux", "null"), ("Windows", "1")] {
        let context = json!({"env": {"MODE": 1, "deep": {"K": 2}}, "inputs": {"key": "mode"}, "runner": {"os": system}});
        assert_gives(&context, &sources.map(|source| (source, want)));
        assert_gives(
            &context,
            &[
                ("ENV.MODE", "1"),
                ("env.deep.k", "2"),
                ("(env).deep.k", "2"),
                ("(inputs || env).KEY", "\"mode\""),
            ],
        );
    }
}

#[test]
fn containers_are_equal_only_at_one_place() {
    let cases = [
        ("inputs.a == inputs.a", "true"),
        ("inputs.a >= INPUTS['A']", "true"),
        ("inputs.a == inputs.b", "false"),
        ("inputs[inputs.key] == inputs.b", "false"),
        ("inputs[inputs.key] == inputs.a", "true"),
        (
            "(inputs.gone || inputs.a) == case(true, inputs.a, inputs.b)",
            "true",
        ),
        ("inputs.rows[0] == inputs.rows['0']", "true"),
        ("inputs.rows[0] == inputs.rows[inputs.one]", "false"),
        ("contains(inputs.rows, inputs.rows[1])", "true"),
        ("contains(inputs.*, inputs.a)", "true"),
        ("contains(inputs.rows, inputs.a)", "false"),
        ("inputs.a.* == inputs.a.*", "false"),
        ("fromJSON('[]') == fromJSON('[]')", "false"),
    ];
    let context = json!({"inputs": {"a": [], "b": [], "rows": [[], []], "key": "a", "one": 1}});
    assert_gives(&context, &cases);

    // A host may keep one list at all these places.
    let one = Data::list([]);
    let rows = Data::list([one.clone(), one.clone()]);
    let inputs = Data::map([
        ("a", one.clone()),
        ("b", one),
        ("rows", rows),
        ("key", "a".into()),
        ("one", Data::Int(1)),
    ]);
    let shared = Data::map([("inputs", inputs)]);
    for (source, want) in cases {
        assert_eq!(
            engine()
                .expression(source)
                .unwrap()
                .eval_json(&shared)
                .unwrap(),
            want,
            "{source}"
        );
    }
}

#[test]
fn everyday_conditions_are_guards_that_agree_with_the_tree() {
    let contexts = [
        json!({}),
        json!({"job": {"status": "Failure"}, "github": {"ref": "x"}}),
        json!({"job": {"status": "success"}, "github": {"ref": "REFS/tags/v1", "event": {"draft": true}}, "env": {"CI": "1"}}),
        json!({"Job": {}, "github": {"Ref": "main", "event": [1]}, "env": {}}),
        json!({"github": {"ref": 0, "event": "e"}}),
    ];
    for source in [
        "github.ref == 'main' || 'refs/tags/v1' != github.ref",
        "always() && !github.event.draft && github.event.a.b.c != true",
        "!(github.event.draft || env.CI) && startsWith(github.ref, 'refs/')",
        r#"!cancelled() && contains(fromJSON('["main", 0]'), github.ref) || contains(github.ref, 'TAGS')"#,
    ] {
        let pair = ProgramPair::compile(&engine(), |engine| engine.condition(source)).unwrap();
        let shortcuts =
            Vec::from_iter(flowexpr::internals::optimized_tree(&pair.optimized).shortcuts());
        assert!(
            matches!(&shortcuts[..], [only] if only.starts_with("Guard")),
            "{source}: {shortcuts:?}"
        );
        for context in &contexts {
            pair.assert_agreement(context, &mut Rng::with_seed(1))
                .unwrap();
        }
    }
}

#[test]
fn a_constant_filtered_array_stays_filtered() {
    assert_gives(
        &json!({}),
        &[(r#"(inputs.gone || fromJSON('[{"a": 1}, {}]').*).a"#, "[1]")],
    );
}

#[test]
fn numbers_that_are_not_finite_work_but_cannot_leave() {
    assert_gives(
        &json!({}),
        &[
            ("fromJSON('[1e999]')[0] > 1", "true"),
            ("toJSON(fromJSON('[-1e999]'))", r#""[\n  -Infinity\n]""#),
            ("fromJSON('[1e999]')", "overflow"),
            ("inputs.gone || NaN", "overflow"),
        ],
    );
}

#[test]
fn the_text_of_a_number_has_its_exact_value_rounded() {
    let mut rng = Rng::with_seed(1);
    let ties = (0..2_000).map(|at| 100_000_000_000_000.5 + f64::from(at));
    let any = std::iter::repeat_with(|| f64::from_bits(rng.u64(..) >> rng.u32(..16))).take(20_000);
    for number in ties
        .chain(any)
        .chain([5e-324, f64::MAX])
        .filter(|number| number.is_finite())
    {
        let want: f64 = format!("{number:.14e}").parse().unwrap();
        assert_eq!(
            github::text(Value::Float(number)).parse(),
            Ok(want),
            "{number:e}"
        );
    }
}

#[test]
fn a_secret_is_masked_in_any_spelling_and_env_is_none() {
    let context = json!({"secrets": {"KEY": "s"}, "inputs": {"token": "t", "rows": ["r"], "open": "o"}, "env": {"A": "e"}});
    let secrets = ["inputs.token", "inputs.rows[0]"]
        .iter()
        .fold(Secrets::default(), |secrets, path| {
            secrets.with(path.parse().unwrap())
        });
    let shown = |source| {
        engine()
            .expression(source)
            .unwrap()
            .explain(&context, &secrets)
            .masked_result()
            .unwrap()
            .to_unquoted()
    };
    for source in [
        "SECRETS.key",
        "inputs.TOKEN",
        "(inputs)['Token']",
        "inputs.ROWS['']",
        "inputs.rows[false]",
        "inputs.*",
    ] {
        assert_eq!(shown(source), Secrets::MASK, "{source}");
    }
    assert_eq!(["inputs.OPEN", "env.A"].map(shown), ["o", "e"]);
}

#[test]
fn the_implied_success_is_explained_only_when_it_decides() {
    let explain = |source, status| {
        let context = json!({"job": {"status": status}, "github": {"ref": "main"}});
        engine()
            .condition(source)
            .unwrap()
            .explain(&context, &Secrets::none())
            .to_string()
    };
    let written = "github.ref == 'MAIN'";
    assert_eq!(
        explain(written, "success"),
        "true because `github.ref` is \"main\"\ngithub.ref == 'MAIN'  →  true\n└─ github.ref  →  \"main\""
    );
    assert_eq!(
        explain(written, "failure"),
        "false because the implied `success()` is false\ngithub.ref == 'MAIN'  →  false\n├─ success(), implied  →  false\n└─ github.ref == 'MAIN'  →  not evaluated"
    );
    assert_eq!(explain("failure()", "failure"), "true\nfailure()  →  true");
}

#[test]
fn a_literal_in_a_condition_is_the_expression() {
    let context = json!({"github": {"ref": "it's"}});
    let holds = |source| engine().condition(source).unwrap().test(&context).unwrap();
    assert!(holds("${{ 'github.ref == ''it''''s''' }}"));
    assert!(!holds("${{ 'github.ref == ''''' }}"));
    assert!(holds("${{ ' ' }}"));
}

fn job_if() -> Engine {
    engine().with_scope(Scope {
        names: vec!["github", "needs", "success", "failure"],
        variadic: &["success", "failure"],
    })
}

#[test]
fn a_scope_limits_names_and_supplies_the_status() {
    for source in ["ENV.x nope", "false && hashFiles('a')"] {
        assert_eq!(
            job_if().condition(source).unwrap_err().code(),
            Some(github::UNAVAILABLE),
            "{source}"
        );
    }
    assert_eq!(
        engine().condition("success('a')").unwrap_err().kind(),
        ErrorKind::Arity
    );
    let status = json!({"success": false, "failure": true, "cancelled": false, "jobs": {"a": "success", "b": "failure"}});
    let context = json!({github::STATUS: status, "job": {"status": "success"}});
    let holds = |source| job_if().condition(source).unwrap().test(&context).unwrap();
    assert_eq!(
        [
            "true",
            "failure()",
            "success('A')",
            "success('a', 'b')",
            "failure('a')",
            "failure('a', 'b')"
        ]
        .map(holds),
        [false, true, true, false, false, true]
    );
}

#[test]
fn an_outline_is_the_source_as_it_was_written() {
    let source = "contains(NEEDS.*.result, 'x') && !github.a[0]";
    let outline = Node::of(&engine().condition(source).unwrap());
    let texts: Vec<_> = outline
        .walk()
        .map(|node| &source[node.span.clone()])
        .collect();
    assert_eq!(
        texts,
        [
            source,
            "contains(NEEDS.*.result, 'x')",
            "NEEDS.*.result",
            "'x'",
            "!github.a[0]",
            "github.a[0]"
        ]
    );
    assert!(
        matches!(&outline.parts()[0].parts()[0].shape, Shape::Path(segments) if segments.len() == 3)
    );
    assert!(!outline.calls_status_function());
}

#[test]
fn habits_of_other_languages_get_their_fix() {
    for (source, fixed) in [
        ("github.ref = 'a'", "github.ref == 'a'"),
        ("github.ref == \"a b\"", "github.ref == 'a b'"),
        ("github.a and github.b", "github.a && github.b"),
        ("gihtub.ref", "github.ref"),
        ("True", "true"),
        ("starts_with('a', 'b')", "startsWith('a', 'b')"),
    ] {
        let error = engine().expression(source).unwrap_err();
        let fix = error
            .diagnostic()
            .fix
            .clone()
            .unwrap_or_else(|| panic!("{error:#}"));
        let mut text = source.to_owned();
        text.replace_range(fix.span, &fix.replacement);
        assert_eq!(text, fixed);
    }
}

#[test]
fn declared_types_warn_of_a_misspelt_key_but_not_of_its_case() {
    let inputs = Type::new(
        &json!({"type": "object", "properties": {"version": "string", "tags": "list[string]"}}),
    );
    let engine = engine().with_types([("inputs", inputs.unwrap())]);
    let warnings = |source| engine.condition(source).unwrap().warnings().len();
    assert_eq!(
        [
            "inputs.VERSION > 1",
            "inputs.tags['0']",
            "inputs.tags[inputs.version]",
            "inputs.tags.*.a",
            "inputs.vresion"
        ]
        .map(warnings),
        [0, 0, 0, 0, 1]
    );
    assert_eq!(
        engine
            .expression("inputs.version || 1")
            .unwrap()
            .result_type()
            .to_string(),
        "json"
    );
}

#[test]
fn completion_follows_the_grammar_and_the_scope() {
    let sample = json!({"github": {"ref": "a", "event": {"it's": 1, "dry-run": true}}, "needs": {"Build": {"result": "x"}}, "env": {}});
    let offered = |engine: Engine, mode, source: &str| {
        let assistant = Assistant::new(engine, mode).with_sample(&sample);
        let completions = assistant.complete(source, source.len());
        completions
            .into_iter()
            .map(|completion| completion.insert)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        offered(
            engine(),
            Mode::Text,
            r"echo '${{ 'a\' == 'it''s }}' || GITHUB.Event."
        ),
        ["['it''s']", "dry-run"]
    );
    assert_eq!(
        offered(
            engine(),
            Mode::Condition,
            "contains(needs.*.result, 'a') && needs.build.r"
        ),
        ["result"]
    );
    assert!(offered(engine(), Mode::Text, "{{ github.").is_empty());
    let names = offered(job_if(), Mode::Condition, "${{ !");
    let is_offered = |name| names.iter().any(|offered| offered == name);
    assert_eq!(
        ["needs", "failure", "case", "toJSON", "env", "hashFiles"].map(is_offered),
        [true, true, true, true, false, false]
    );

    let assistant = Assistant::new(engine(), Mode::Expr).with_sample(&sample);
    let hover = |source, offset| assistant.hover(source, offset).unwrap().symbol.detail;
    assert_eq!(hover("tojson(github.REF)", 2), "toJSON(value) -> string");
    assert_eq!(hover("tojson(github.REF)", 15), "string");
}
