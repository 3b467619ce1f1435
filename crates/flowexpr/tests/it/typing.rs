//! What the type checker says, and the types that a host builds.

use flowexpr::{Diagnostic, Dialect, Engine, ErrorKind, Filter, Program, Type};
use serde_json::{Value, json};

use crate::limits::{nested, on_small_stack};

fn ty(declaration: Value) -> Type {
    Type::new(&declaration).unwrap()
}

fn engine(dialect: Dialect) -> Engine {
    let closed = |properties| json!({"type": "object", "properties": properties, "additionalProperties": false});
    let row = closed(json!({"qty": {"type": ["integer", "null"]}, "sku": "string"}));
    let input = closed(json!({
        "n": "int", "name": "string", "level": "enum[low, high]", "wait": "duration", "waits": "list[duration]", "blob": "json",
        "age": {"type": ["integer", "null"]}, "id": {"type": ["integer", "string"]}, "tags": "list[string]",
        "stars": {"type": "integer", "enum": [1, 2]}, "due": {"type": "string", "format": "date-time"},
        "rows": {"type": "array", "items": row},
        "loose": {"type": "object", "properties": {"email": "string"}},
        "odd": {"not": {"type": "string"}, "minimum": 3},
        "reply": {"oneOf": [closed(json!({"kind": {"const": "a"}, "v": "int"})), closed(json!({"kind": {"const": "b"}, "v": "string"}))]},
    }));
    Engine::new(dialect).with_types([("input", ty(input))])
}

fn findings(program: Result<Program, flowexpr::Error>) -> Vec<Diagnostic> {
    program.map_or_else(
        |error| vec![error.diagnostic().clone()],
        |program| program.warnings().to_vec(),
    )
}

fn codes(engine: &Engine, source: &str) -> String {
    findings(engine.expression(source))
        .iter()
        .map(|finding| &*finding.code)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn guards_narrow_what_they_guard() {
    let engine = engine(Dialect::Flow);
    let guarded = [
        "input.age != null and input.age > 1",
        "input.age == null or input.age > 1",
        "not (null == input.age) and input.age > 1",
        "input.age + 1 if input.n > 0 and input.age != null else 0",
        "0 if input.age == null else 1 if input.age > 9 else input.age * 2",
        "input.age | non_empty | exists and input.age > 1",
        "input.age | default(0) > 1",
        "input.id | upper if input.id | type == 'string' else input.id + 1",
        "input.reply.v + 1 if input.reply.kind == 'a' else input.reply.v | length",
        "input.rows | where(it.qty != null) | map(it.qty) | sum",
        "(input.rows | find(it.qty != null)).qty + 1",
        "([0s] + input.waits) | sum > 1h",
        "input.blob + 1h > input.due and input.odd + 1 > input.blob | sum",
        "input.age != null and input.age == null",
        "input.stars > 1",
    ];
    for source in guarded {
        assert_eq!(codes(&engine, source), "", "{source}");
    }
    let unguarded = [
        "input.age > 1",
        "input.age | exists and input.age > 1",
        "input.age != null or input.age > 1",
        "input.age == null and input.age > 1",
        "(input.age != null and true) == (input.age > 1)",
        "input.rows | where(it.sku != null) | map(it.qty) | sum",
        "input.waits | sum > 1h",
        "[1, 'a'] | sort_by(it)",
    ];
    for source in unguarded {
        assert_eq!(codes(&engine, source), "maybe-type", "{source}");
    }
}

#[test]
fn findings_read_well() {
    let sources = [
        "input.nmae",
        "input.loose.emial",
        "input.level == 'hihg'",
        "input.level in ['low', 'mid']",
        "input.stars == -1",
        "input.level > 'low'",
        "input.name + 1",
        "input.name * 2",
        "input.wait > 60",
        "input.n | upper",
        "input.tags | sum",
        "input.tags and true",
        "input.tags.length",
        "input.tags[input.name]",
        "input.rows | sort_by(it)",
        "input.rows | map(it.qty) | sum",
        "input.rows | from_entries",
        "input.age + 1",
        "input.id + 1",
        "input.id | upper",
        "input.id.x",
    ];
    let engine = engine(Dialect::Flow);
    let programs = sources
        .map(|source| engine.expression(source))
        .into_iter()
        .chain([
            engine.text("Aged {{ input.age }}"),
            engine.template("{{ input.tags }}\n"),
            engine
                .clone()
                .with_returns(ty(json!("list[int]")))
                .expression("input.tags"),
            engine
                .clone()
                .with_returns(ty(json!("enum[a]")))
                .expression("input.name"),
        ]);
    let reports: Vec<_> = programs
        .map(|program| findings(program)[0].render(None, false))
        .collect();
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn padding_is_reported_only_where_it_changes_a_type() {
    let engine = engine(Dialect::Flow);
    let warning = findings(engine.template(&json!({"a": ["x", " {{ input.n }}\n"]}))).remove(0);
    assert_eq!(
        (&*warning.code, warning.path.to_string().as_str()),
        ("padded-value", "a[1]")
    );
    let fix = warning.fix.unwrap();
    assert_eq!(
        (fix.span, fix.replacement.as_str()),
        (0..warning.source.len(), "{{ input.n }}")
    );
    for source in [
        " {{ input.name }}",
        " {{ input.blob }}",
        " {{ input.id }}",
        "#{{ input.n }}",
        "{{ 1 }} {{ 2 }}",
    ] {
        assert_eq!(findings(engine.template(source)), [], "{source}");
    }
    assert_eq!(findings(engine.text(" {{ input.n }}")), []);
}

#[test]
fn results_have_types() {
    let results = [
        ("input.n / 2", "float"),
        ("input.age | default(0)", "int"),
        (
            "input.age if input.age != null else 'none'",
            "int or string",
        ),
        ("input.rows | map(it.qty)", "list[int or null]"),
        (
            "input.rows | group_by(it.sku) | values | map(it | length)",
            "list[int]",
        ),
        ("[input.level] | first", "enum[low, high]"),
        ("input.due + input.wait", "timestamp"),
        ("input.blob.a", "json"),
    ];
    for (source, result) in results {
        assert_eq!(
            engine(Dialect::Flow)
                .expression(source)
                .unwrap()
                .result_type()
                .to_string(),
            result,
            "{source}"
        );
    }
    let lemonade = Engine::new(Dialect::Lemonade);
    assert_eq!(
        lemonade
            .condition("${a} > 1")
            .unwrap()
            .result_type()
            .to_string(),
        "bool"
    );
    assert_eq!(
        lemonade
            .expression("${a}")
            .unwrap()
            .result_type()
            .to_string(),
        "json"
    );
}

#[test]
fn an_extension_filter_is_checked_by_its_signature() {
    let rank = Filter::new(
        "acme.rank",
        ty(json!("duration")),
        [],
        ty(json!("enum[slow, fast]")),
        1,
        |_, _| Ok("slow".into()),
    );
    let engine = engine(Dialect::Flow).with_filter(rank.unwrap());
    let expected = [
        ("'1h' | acme.rank", ""),
        ("input.name | acme.rank", "maybe-type"),
        ("1 | acme.rank", "type"),
        ("1h | acme.rank == 'slwo'", "type"),
    ];
    for (source, code) in expected {
        assert_eq!(codes(&engine, source), code, "{source}");
    }
}

#[test]
fn lwir_is_warned_and_runs_as_it_would_without_types() {
    let step = Type::record(
        [(
            "output",
            ty(json!({"type": "object", "properties": {"n": "int"}})),
        )],
        false,
    );
    let engine = engine(Dialect::Lwir).with_types([("steps", Type::record([("a", step)], false))]);
    let expected = [
        ("len(input.n)", "type-fault"),
        ("input.nmae", "type-fault"),
        (
            "input.level === 'hihg' || input.tags > 1",
            "type-fault type-fault",
        ),
        ("len(steps.a.lastOutput.n)", "type-fault"),
        ("len(steps.a.allVisits[0].n)", "type-fault"),
        ("len(input.id)", "maybe-type"),
        ("steps.a.output.m", "unlisted-key"),
        (
            "len(input.due) > 1 && input.name && input.stars == '1' && len(workflow.name)",
            "",
        ),
    ];
    for (source, code) in expected {
        assert_eq!(codes(&engine, source), code, "{source}");
    }
    assert_eq!(
        engine
            .expression("input.wait")
            .unwrap()
            .eval(r#"{"input": {"wait": "90m"}}"#)
            .unwrap(),
        "90m"
    );
    assert_eq!(
        engine
            .expression("input.n")
            .unwrap()
            .eval(r#"{"input": {"n": "x"}}"#)
            .unwrap(),
        "x"
    );
}

#[test]
fn composed_types_convert_and_check() {
    let tree = ty(
        json!({"type": "object", "properties": {"wait": "duration", "kids": {"items": {"$ref": "#"}}}}),
    );
    let fields = (0..10_000).map(|at| (format!("s{at}"), Type::list_of(tree.clone())));
    let steps = Type::record(fields, true);
    let converted = steps
        .convert(&json!({"s9999": [{"kids": [{"wait": "90m"}]}]}))
        .unwrap();
    assert_eq!(
        converted.to_string(),
        r#"{"s9999":[{"kids":[{"wait":"1h30m"}]}]}"#
    );
    assert_eq!(
        steps.convert(&json!({"other": 1})).unwrap_err().kind(),
        ErrorKind::Type
    );

    let engine = Engine::new(Dialect::Flow).with_types([
        ("steps", steps),
        ("open", Type::record([("a", Type::json())], false)),
    ]);
    assert_eq!(
        engine
            .expression("steps.s7[0].wait")
            .unwrap()
            .result_type()
            .to_string(),
        "duration"
    );
    assert_eq!(
        [codes(&engine, "steps.s10000"), codes(&engine, "open.b")],
        ["missing", "unlisted-key"]
    );

    let elements = [
        json!("list[int]"),
        json!({"type": ["array", "null"], "items": "int"}),
        json!("string"),
    ];
    assert_eq!(
        elements.map(|list| ty(list).element().to_string()),
        ["int", "int", "json"]
    );
}

#[test]
fn types_that_grow_without_end_are_widened() {
    on_small_stack(|| {
        // Each level has the next twice, so there are 2^60 ways down.
        let level = |at: usize| {
            let next = json!({"$ref": format!("#/$defs/d{}", at + 1)});
            (
                format!("d{at}"),
                if at == 60 {
                    json!("int")
                } else {
                    json!({"anyOf": [next, next]})
                },
            )
        };
        let wide =
            ty(json!({"$defs": (0..=60).map(level).collect::<Value>(), "$ref": "#/$defs/d0"}));
        let endless = || ty(json!({"type": ["array", "null"], "items": {"$ref": "#"}}));
        let engine = engine(Dialect::Flow).with_types([("wide", wide), ("endless", endless())]);
        let sources = [
            format!("wide{}", " + wide".repeat(2_000)),
            format!("[1]{}", " | map([it, {a: it}])".repeat(2_000)),
            format!(
                "input.rows{}",
                " | where(it.qty != null and it.qty > 0)".repeat(1_500)
            ),
            format!("{}input.age > 0", "input.age != null and ".repeat(2_500)),
            nested(
                "(input.n if input.age == null or true and true == input.age < 1 + 1 * ",
                "input.age",
                " else 1)",
                128,
            ),
            nested(
                "input.rows | where(it.qty != null) | count(",
                "input.age > 0",
                ") > 0",
                128,
            ),
        ];
        for source in sources {
            engine.expression(&source).unwrap().result_type();
        }
        assert_eq!(codes(&engine.with_returns(endless()), "endless"), "");
    });
}
