//! What an explanation says, and that explaining changes nothing.

use flowexpr::{
    Data, Dialect, Engine, Error, ErrorKind, Explanation, Filter, KeyPath, Secrets, Type,
};
use flowexpr_testkit::secrecy::everything_shown;
use serde_json::{Value, json};

use crate::limits::{nested, on_small_stack};

fn context() -> Value {
    json!({
        "score": 0.62, "ready": true, "zero": 0, "ns": (0..100).collect::<Vec<_>>(),
        "rows": [{"name": "a", "key": "hunter2"}, {"name": "b", "key": "hunter3"}],
        "secrets": {"token": "hunter2", "hunter4": 1},
        "input": {"n": 2, "token": "hunter2"}, "ctx": {"n": 2, "none": []},
    })
}

fn secrets(paths: &[&str]) -> Secrets {
    paths
        .iter()
        .map(|path| path.parse().unwrap())
        .fold(Secrets::default(), Secrets::with)
}

fn explain(source: &str) -> Explanation {
    Engine::new(Dialect::Flow)
        .expression(source)
        .unwrap()
        .explain(&context(), &secrets(&["rows[*].key"]))
}

#[test]
fn the_summary_names_the_part_that_decided() {
    for (source, summary) in [
        (
            "ready and score > 0.8 and gone",
            "false because `score > 0.8` is false: `score` is 0.62",
        ),
        ("score > 0.8", "false because `score` is 0.62"),
        (
            "not (score > 0.8 or ready)",
            "false because `ready` is true",
        ),
        (
            "ready and zero == 0",
            "true because `ready` is true; `zero == 0` is true: `zero` is 0",
        ),
        (
            "'high' if score > 0.8 else 'low'",
            r#""low" because `score > 0.8` is false: `score` is 0.62"#,
        ),
        (
            "ns | any(it > 70)",
            "true because `it > 70` is true: `it` is 71",
        ),
        (
            "ns | all(it < 50)",
            "false because `it < 50` is false: `it` is 50",
        ),
        (
            "ns | where(it > 97) | length > 2",
            "false because `ns | where(it > 97) | length` is 2",
        ),
        (
            "input.gone | default(1)",
            "1 because `input.gone` is missing",
        ),
        (
            "1 / zero + 1",
            "failed because division by zero: `zero` is 0",
        ),
        ("score", "0.62"),
        ("1", "1"),
    ] {
        assert_eq!(explain(source).summary(), summary, "{source}");
    }
}

#[test]
fn every_dialect_has_a_summary() {
    for (dialect, source, summary) in [
        (
            Dialect::Lemonade,
            "${zero} && ${ready}",
            "false because `${zero}` is 0",
        ),
        (
            Dialect::Lwir,
            "input.n > 1 && input.n > 2",
            "false because `input.n > 2` is false: `input.n` is 2",
        ),
        (
            Dialect::Pyconveyor,
            "ctx.n and ctx.none",
            "false because `ctx.none` is []",
        ),
        (
            Dialect::Algal,
            r#"["not", ["get", "ready"]]"#,
            r#"false because `["get","ready"]` is true"#,
        ),
    ] {
        let program = Engine::new(dialect).condition(source).unwrap();
        assert_eq!(
            program.explain(&context(), &Secrets::default()).summary(),
            summary,
            "{source}"
        );
    }
}

#[test]
fn a_template_is_explained_string_by_string() {
    let template = json!({"auth": "Bearer {{ secrets.token }}", "to": ["x", "{{ score }}"], "n": "{{ gone }}", "z": "{{ zero }}"});
    let explanation = Engine::new(Dialect::Flow)
        .template(&template)
        .unwrap()
        .explain(&context(), &Secrets::default());
    let expected = "\
failed because n: the context has no root `gone`
auth: Bearer {{ secrets.token }}  →  ***
└─ secrets.token  →  ***
to[1]: score  →  0.62
n: gone  →  failed
z: zero  →  not evaluated";
    assert_eq!(explanation.to_string(), expected);
}

#[test]
fn json_has_the_same_tree() {
    let expected = json!({
        "summary": "true because `ready` is true", "value": "true", "fuel": 2,
        "parts": [{"status": "value", "source": "ready or gone", "value": "true", "parts": [
            {"status": "value", "source": "ready", "value": "true"},
            {"status": "not_evaluated", "source": "gone"},
        ]}],
    });
    assert_eq!(
        explain("ready or gone").to_json().to_string(),
        expected.to_string()
    );
}

#[test]
fn a_loop_shows_its_first_nine_iterations_and_its_last() {
    let text = explain("ns | map(1 / (it - 40))").to_string();
    let iterations: Vec<_> = text
        .split('#')
        .skip(1)
        .map(|rest| rest.split(' ').next().unwrap())
        .collect();
    assert_eq!(
        iterations,
        ["0", "1", "2", "3", "4", "5", "6", "7", "8", "40"]
    );
    assert!(text.contains("… 31 more"), "{text}");
}

#[test]
fn a_value_is_cut_to_200_bytes_and_stays_on_its_line() {
    let program = Engine::new(Dialect::Flow)
        .text("{{ a }}\r\n  \u{1b}")
        .unwrap();
    let context = json!({"a": format!("\u{1b}[2J\u{9b}\u{202e}\n{}", "é".repeat(500))});
    let text = program.explain(&context, &Secrets::none()).to_string();
    assert!(
        text.contains(r#"a  →  "\u001b[2J\u009b\u202e\né"#) && text.contains(r"{{ a }} \u001b  →"),
        "{text}"
    );
    for line in text.lines().skip(1) {
        let value = line.split_once("  →  ").unwrap().1;
        assert!(
            (198..=200).contains(&value.len()) && value.ends_with('…'),
            "{line}"
        );
    }
}

#[test]
fn long_and_deep_programs_give_short_explanations() {
    on_small_stack(|| {
        let last = explain(&format!("{}score > 1", "ready and ".repeat(5_000)));
        assert_eq!(
            last.summary(),
            "false because `score > 1` is false: `score` is 0.62"
        );
        for source in [
            format!("ready{}", " or ready".repeat(5_000)),
            format!("zero{}", "+zero".repeat(8_000)),
            nested("ns | slice(88) | map(", "zero", ") | length", 4),
            nested("[zero] | map(", "zero", ")", 127),
            nested(
                "(zero if zero > 0 or ready and zero < zero + zero * ",
                "zero",
                " else zero)",
                128,
            ),
            nested(
                "zero if zero > 0 or ready and zero < zero + zero * zero | clamp(0, ",
                "zero",
                ") else zero",
                128,
            ),
        ] {
            let explanation = explain(&source);
            explanation.result().unwrap();
            assert!(explanation.to_string().lines().count() < 1_100);
            Data::from_json(&explanation.to_json().to_string()).unwrap();
        }
    });
}

#[test]
fn only_what_touches_a_secret_is_masked() {
    for (source, summary) in [
        (
            "secrets.token | upper | length",
            "*** because `secrets.token` is secret",
        ),
        ("rows[0]", "*** because `rows[0]` is secret"),
        ("rows | map(it.key)", "*** because `rows` is secret"),
        ("rows | map(it.name)", r#"["a", "b"] because `rows` is ***"#),
        (
            "(rows | first).name",
            r#""a" because `rows | first` is ***"#,
        ),
        (
            "score > 1 and secrets.token == ''",
            "false because `score > 1` is false: `score` is 0.62",
        ),
    ] {
        assert_eq!(explain(source).summary(), summary, "{source}");
    }
}

#[test]
fn what_a_secret_steers_is_not_shown() {
    let text =
        explain("['hunter' + '1', 'hunter' + '2', 'x'] | any(it == secrets.token)").to_string();
    assert!(
        text.ends_with("└─ … the rest depends on a secret") && !text.contains("#1"),
        "{text}"
    );
}

#[test]
fn a_secret_is_masked_at_any_depth() {
    on_small_stack(|| {
        for depth in 0..100 {
            let explanation = explain(&nested("[", "secrets.token | trim | lower", "]", depth));
            assert_eq!(
                explanation.masked_result().unwrap().to_string(),
                nested("[", r#""***""#, "]", depth)
            );
            assert!(
                !everything_shown(&explanation).contains("hunter"),
                "{explanation}"
            );
        }
    });
}

#[test]
fn a_result_is_masked_part_by_part() {
    let template = json!({
        "plain": ["{{ input.n }}", "{{ input.token }}", "x"], "text": "a {{ input.token }}", "parent": "{{ input }}",
        "chosen": "{{ 1 if input.token == '' else 2 }}", "computed": "{{ input['to' + 'ken'] }}",
    });
    let program = Engine::new(Dialect::Flow).template(&template).unwrap();
    let (result, secrets) = (
        Data::copy_of(&program.eval(&context()).unwrap()).unwrap(),
        secrets(&["input.token"]),
    );
    let masked =
        r#"{"plain":[2,"***","x"],"text":"***","parent":"***","chosen":"***","computed":"***"}"#;
    assert_eq!(program.masked(&result, &secrets).to_string(), masked);
    assert_eq!(program.masked(&result, &Secrets::default()), result);
    assert!(program.reads_secret(&secrets) && !program.reads_secret(&Secrets::default()));
}

#[test]
fn no_way_round_shows_a_secret() {
    let context = json!({
        "secrets": {"hunter2": "hunter2"},
        "steps": {"a": {"output": {"key": "hunter2"}, "visits": [{"key": "hunter2"}]}, "e": {}, "e.m": "hunter2", "v": "hunter2"},
    });
    let secrets = secrets(&["steps.a.output.key", r#"steps["e.m"]"#, "steps.v"]);
    for (dialect, source) in [
        (Dialect::Flow, "secrets.hunter"),
        (Dialect::Flow, "(secrets | keys | group_by(it)).x"),
        (
            Dialect::Flow,
            "[secrets] | map(s, [1] | map(s.hunter1 | default(s)))",
        ),
        (Dialect::Lwir, "steps.a.lastOutput.key"),
        (Dialect::Lwir, "steps.a.allVisits[0].key"),
        (Dialect::Lwir, "steps.a.visits[0].key"),
        (Dialect::Pyconveyor, "steps.e.m"),
        (Dialect::Pyconveyor, "steps.v.value"),
        (Dialect::Pyconveyor, "steps['e' if True else 'f'].m"),
        (Dialect::Algal, r#"["get", ["get", "steps", "v"]]"#),
        (Dialect::Algal, r#"["get", ["sconcat", "secr", "ets"]]"#),
        (
            Dialect::Algal,
            r#"["fold", ["list", 1, 2], 0, "t", "i", ["list", ["get", "t"], ["get", "secrets"]]]"#,
        ),
    ] {
        let program = Engine::new(dialect).expression(source).unwrap();
        let bare = program.explain(&context, &Secrets::none());
        assert!(
            everything_shown(&bare).contains("hunter2"),
            "{source} reaches no secret"
        );
        let shown = everything_shown(&program.explain(&context, &secrets));
        let masked = match bare.result() {
            Ok(value) => program.masked(value, &secrets),
            Err(error) => program.masked_error(error, &secrets).to_json(),
        };
        assert!(
            !format!("{shown}{masked}").contains("hunter2"),
            "{shown}{masked}"
        );
    }
}

#[test]
fn a_message_that_could_quote_a_secret_is_replaced() {
    let refuse = |input: flowexpr::Value<'_>, _: &[flowexpr::Value<'_>]| {
        Err(Error::new(ErrorKind::Argument, format!("{input:?}")))
    };
    let filtering = Engine::new(Dialect::Flow)
        .with_filter(Filter::new("acme.check", Type::json(), [], Type::json(), 1, refuse).unwrap());
    let typed = Engine::new(Dialect::Flow)
        .with_types([("secrets", Type::parse("map[string, string]").unwrap())]);
    for (engine, source) in [
        (filtering, "secrets.token | acme.check"),
        (typed, "secrets"),
    ] {
        let explanation = engine
            .expression(source)
            .unwrap()
            .explain(&context(), &Secrets::default());
        assert!(
            explanation
                .result()
                .unwrap_err()
                .message()
                .contains("hunter"),
            "{source}"
        );
        assert!(
            !everything_shown(&explanation).contains("hunter"),
            "{explanation}"
        );
    }
}

#[test]
fn a_path_is_read_as_it_is_displayed() {
    for text in ["a", "fetch-data.b[*].c", "a[-1]", r#"["a.b"].c["]\""]"#] {
        assert_eq!(text.parse::<KeyPath>().unwrap().to_string(), text);
    }
    assert_eq!("a.*".parse::<KeyPath>(), "a[*]".parse());
    for text in [
        "", "a.", ".a", "a[", "a[b]", "a b", "a,b", "a[0]b", "{{ a }}",
    ] {
        assert_eq!(
            text.parse::<KeyPath>().unwrap_err().kind(),
            ErrorKind::Syntax,
            "{text}"
        );
    }
}
