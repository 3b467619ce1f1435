//! The assertions of JSON Schema, and what else a declared type says: its secrets, an example, its migration.

use flowexpr::{Data, Dialect, Engine, ErrorKind, Limits, Type};
use serde_json::{Value, json};

#[track_caller]
fn ty(schema: &Value) -> Type {
    Type::new(schema).unwrap()
}

fn data(value: &Value) -> Data {
    Data::copy_of(value).unwrap()
}

/// Each schema, with values that fit it and values that do not.
fn verdicts() -> Vec<[Value; 3]> {
    let table = json!([
        [{"type": "integer", "minimum": 1, "exclusiveMaximum": 5}, [1, 4.0], [0, -5000, 5]],
        [{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, [0.5], [0, 1.0]],
        [{"maximum": 9_007_199_254_740_992_u64}, [9_007_199_254_740_992_u64, "x"], [9_007_199_254_740_993_u64]],
        [{"type": "number", "multipleOf": 0.01, "minimum": 0.065}, [19.99, 0.07, 3, 1e300], [0.075, 1.001]],
        [{"multipleOf": 3}, [0, -9, 6.0, 3e22, u64::MAX], [1, 1.5, 1e22, i64::MIN]],
        [{"multipleOf": 1e-300}, [1, 2e-300], [1e-301]],
        [{"type": "string", "minLength": 2, "maxLength": 2}, ["😀😀"], ["é", "abc"]],
        [{"type": "string", "pattern": r"^[A-Z]{2,}-\d+$", "minLength": 7}, ["OPS-123"], ["ops-123", "AB-1"]],
        [{"type": "array", "items": "int", "minItems": 3, "uniqueItems": true}, [[1, 2, 3]], [[1, 2], [1, 2, 1.0]]],
        [{"uniqueItems": true}, [[0, false, [0], [false]]], [[{"a": 1, "b": 2}, {"b": 2, "a": 1.0}]]],
        [{"items": "duration", "uniqueItems": true}, [["60s", "1m"]], [["1m", "1m"]]],
        [
            {"type": "array", "contains": {"const": 1}, "minContains": 2, "maxContains": 3},
            [[1, 0, 1], [1, 1, 1]],
            [[1], [1, 1, 1, 1]]
        ],
        [{"contains": false, "minContains": 0}, [[], [1]], []],
        [
            {"type": "object", "minProperties": 1, "maxProperties": 2, "propertyNames": {"pattern": "^[A-Z]$"}},
            [{"A": 1}],
            [{}, {"a": 1}, {"A": 1, "B": 1, "C": 1}]
        ],
        [{"type": "string", "not": {"enum": ["", "main"]}}, ["dev"], ["main"]],
        [
            {"if": {"minimum": 0}, "then": {"multipleOf": 2}, "else": {"const": -1}, "type": "integer"},
            [4, -1],
            [3, -2]
        ],
        [{"then": false, "else": false}, [1], []],
        [
            {"properties": {"a": "int"}, "dependencies": {"a": ["b"], "c": {"maxProperties": 1}}},
            [{"a": 1, "b": 2}, {"c": 1}, []],
            [{"a": 1}, {"c": 1, "b": 1}]
        ],
        [{"enum": ["a"], "nullable": true}, ["a", null], ["b"]],
        [{"type": "string", "nullable": false}, ["a"], [null]],
        [{"$ref": "#/$defs/n", "maximum": 3, "$defs": {"n": {"type": "integer", "minimum": 2}}}, [2], [1, 4, 2.5]],
        [{"allOf": ["int", {"minimum": 2}], "maximum": 3}, [3], [1, 4]],
        [
            {"properties": {"n": {"minimum": 1, "type": "integer"}, "kids": {"items": {"$ref": "#"}}}, "required": ["n"]},
            [{"n": 1, "kids": [{"n": 2}]}],
            [{"n": 1, "kids": [{"n": 0}]}]
        ],
    ]);
    serde_json::from_value(table).unwrap()
}

#[test]
fn every_assertion_holds() {
    for [schema, fitting, unfit] in verdicts() {
        for value in fitting.as_array().unwrap() {
            assert!(
                ty(&schema).convert(value).is_ok(),
                "{schema} refuses {value}"
            );
        }
        for value in unfit.as_array().unwrap() {
            let kind = ty(&schema).convert(value).map_err(|error| error.kind());
            assert_eq!(kind, Err(ErrorKind::Type), "{schema} admits {value}");
        }
    }
}

#[test]
fn a_written_schema_gives_the_verdicts_of_its_type() {
    for [schema, fitting, unfit] in verdicts() {
        let written = ty(&schema).to_schema();
        let fits = |value| Type::new(&written).unwrap().convert(value).is_ok();
        assert!(
            fitting.as_array().unwrap().iter().all(fits),
            "{schema} became {written}"
        );
        assert!(
            !unfit.as_array().unwrap().iter().any(fits),
            "{schema} became {written}"
        );
    }
}

#[test]
fn a_written_schema_has_no_type_expression_and_keeps_its_descriptions() {
    let review = json!({"description": "A verdict", "type": "object", "required": ["score"], "properties": {
        "score": {"description": "Higher is better", "type": "number", "minimum": 0},
        "tags": "list[enum[bug, idea]]", "due": "timestamp", "extra": {"description": "Anything"},
        "mail": {"type": "string", "format": "email", "nullable": true}}, "additionalProperties": false});
    let expected = json!({"description": "A verdict", "type": "object", "properties": {
        "score": {"description": "Higher is better", "type": "number", "minimum": 0},
        "tags": {"type": "array", "items": {"type": "string", "enum": ["bug", "idea"]}},
        "due": {"type": "string", "format": "date-time"}, "extra": {"description": "Anything"},
        "mail": {"format": "email", "type": ["string", "null"]}}, "required": ["score"], "additionalProperties": false});
    assert_eq!(ty(&review).to_schema().to_string(), expected.to_string());
    assert_eq!(
        Type::list_of(ty(&review)).to_schema(),
        data(&json!({"type": "array", "items": expected}))
    );

    let tree = ty(&json!({"type": "array", "items": {"$ref": "#"}})).to_schema();
    let level = json!({"type": "array", "items": {"$ref": "#/$defs/type1"}});
    assert_eq!(
        tree,
        data(&json!({"type": "array", "items": level["items"], "$defs": {"type1": level}}))
    );
}

#[test]
fn an_example_fits_its_type() {
    for [schema, ..] in verdicts() {
        let example = ty(&schema)
            .example()
            .unwrap_or_else(|| panic!("{schema} has no example"));
        assert!(
            ty(&schema).convert(&example).is_ok(),
            "{schema} refuses {example}"
        );
    }
    let order = json!({"properties": {"id": {"pattern": r"^ORD-\d{4}$", "type": "string"}, "at": "timestamp",
        "tier": "enum[free, pro]", "qty": {"type": "integer", "minimum": 1, "nullable": true}, "next": false},
        "type": "object"});
    let expected =
        json!({"id": "ORD-0000", "at": "2000-01-01T00:00:00Z", "tier": "free", "qty": 1});
    assert_eq!(ty(&order).example().unwrap(), data(&expected));
    assert_eq!(
        ty(&json!({"type": "integer", "minimum": 2, "maximum": 1})).example(),
        None
    );

    let huge = (0..8).fold(
        json!("int"),
        |items, _| json!({"type": "array", "items": items, "minItems": 1000}),
    );
    assert_eq!(ty(&huge).example(), None);
}

#[test]
fn a_broken_assertion_is_named_and_the_value_is_not() {
    for (schema, value, message) in [
        (
            json!({"type": "integer", "minimum": 1, "nullable": true}),
            json!(-77),
            "the value is an int that breaks `minimum: 1`",
        ),
        (
            json!({"type": "integer", "minimum": 1, "nullable": true}),
            json!("x"),
            "the value is a string that does not fit `int or null`",
        ),
        (
            json!({"items": {"pattern": "^a"}}),
            json!(["tok-1"]),
            "`[0]` in the value is a string that breaks `pattern: ^a`",
        ),
        (
            json!({"propertyNames": {"maxLength": 1}}),
            json!({"tok-1": 1}),
            "the value is a map that breaks `propertyNames`",
        ),
        (
            json!({"dependentRequired": {"card": ["cvc"]}}),
            json!({"card": "4242"}),
            "`cvc` in the value is required, but absent",
        ),
    ] {
        assert_eq!(ty(&schema).convert(&value).unwrap_err().message(), message);
    }
    let engine = Engine::new(Dialect::Flow)
        .with_returns(ty(&json!({"additionalProperties": {"minItems": 2}})));
    let error = engine
        .expression("us | group_by(it)")
        .unwrap()
        .eval(r#"{"us": ["tok-1"]}"#)
        .unwrap_err();
    assert_eq!(
        error.message(),
        "`[*]` in the result is a list that breaks `minItems: 2`"
    );
}

#[test]
fn a_container_is_judged_alike_in_json_text_and_not_when_a_path_passes_through() {
    let rows = json!({"type": "array", "uniqueItems": true, "items": {"maxProperties": 2}});
    let engine = Engine::new(Dialect::Flow).with_types([("rows", ty(&rows))]);
    for (source, rows, expected) in [
        ("rows | length", json!([{"a": 1}, {"a": 2}]), Some("2")),
        ("rows | length", json!([{"a": 1}, {"a": 1}]), None),
        (
            "rows | map(it.a)",
            json!([{"a": 1, "b": 1}, {"a": 1, "b": 2}]),
            Some("[1,1]"),
        ),
        ("rows[0].a", json!([{"a": 1, "b": 1, "c": 1}]), Some("1")),
        ("rows[0] | length", json!([{"a": 1, "b": 1, "c": 1}]), None),
    ] {
        let (program, context) = (engine.expression(source).unwrap(), json!({"rows": rows}));
        for result in [
            program.eval(&context),
            program.eval(context.to_string().as_str()),
        ] {
            assert_eq!(
                result.ok().map(|value| value.to_string()).as_deref(),
                expected,
                "{source} on {context}"
            );
        }
    }
}

#[test]
fn assertions_pay_fuel() {
    let (text, numbers) = (
        json!("a".repeat(100_000)),
        json!((0..5_000).collect::<Vec<_>>()),
    );
    for (schema, value) in [
        (json!({"minLength": 1}), &text),
        (json!({"pattern": "b$|^a"}), &text),
        (json!({"uniqueItems": true}), &numbers),
        (json!({"contains": {"const": 4_999}}), &numbers),
    ] {
        let engine = Engine::new(Dialect::Flow).with_types([("v", ty(&schema))]);
        let test = |engine: &Engine| {
            engine
                .condition("v != null")
                .unwrap()
                .test(&json!({"v": value}))
        };
        assert!(test(&engine).unwrap());
        let error = test(&engine.with_limits(Limits::default().with_fuel(2_000))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fuel, "{schema}");
    }
}

#[test]
fn what_cannot_be_checked_is_refused_and_migrates() {
    let table = json!([
        [{"type": "object", "unevaluatedProperties": false}, "unevaluatedProperties", {"type": "object", "x-unevaluatedProperties": false}],
        [{"items": {"$ref": "a.json", "ui": 1}}, "items[\"$ref\"]", {"items": {"x-$ref": "a.json", "x-ui": 1}}],
        [{"anyOf": [{"$dynamicRef": "#a"}]}, "anyOf[0][\"$dynamicRef\"]", {"anyOf": [{"x-$dynamicRef": "#a"}]}],
        [{"pattern": "(?!a)", "x-pattern": 1}, "pattern", {"x-x-pattern": "(?!a)", "x-pattern": 1}],
        [{"minimum": 1, "exclusiveMinimum": true}, "exclusiveMinimum", {"minimum": 1, "x-exclusiveMinimum": true}],
        [{"type": "string", "required": true}, "required", {"type": "string", "x-required": true}],
        [{"multipleOf": 0, "minItems": -1}, "multipleOf", {"x-multipleOf": 0, "x-minItems": -1}],
        [{"nullable": "yes"}, "nullable", {"x-nullable": "yes"}],
        [{"title": "string", "score": "float"}, "", {"title": "string", "x-score": "float"}],
        [
            {"patternProperties": {"(?!a)": "int"}, "additionalProperties": false},
            "patternProperties",
            {"x-patternProperties": {"(?!a)": "int"}, "x-additionalProperties": false}
        ],
        // Without its pattern, this `not` would refuse every value.
        [{"not": {"pattern": "(?!a)"}}, "not.pattern", {"x-not": {"pattern": "(?!a)"}}],
        [
            {"if": {"$ref": "#/$defs/a"}, "then": false, "$defs": {"a": {"type": "text"}}},
            "[\"$defs\"].a.type",
            {"x-if": {"$ref": "#/$defs/a"}, "x-then": false, "$defs": {"a": {"type": "text"}}}
        ],
    ]);
    for [stored, place, expected] in serde_json::from_value::<Vec<[Value; 3]>>(table).unwrap() {
        let error = Type::new(&stored).unwrap_err();
        assert_eq!(
            (error.kind(), json!(error.diagnostic().path.to_string())),
            (ErrorKind::Syntax, place)
        );
        assert_eq!(Type::migrate(&data(&stored)), data(&expected));
        assert!(Type::new(&expected).is_ok(), "{expected}");
    }
    for kept in [
        json!("list[int]"),
        json!({"type": "text"}),
        json!({"properties": {"pattern": {"const": {"a": 1}}}}),
    ] {
        assert_eq!(Type::migrate(&data(&kept)), data(&kept));
    }
}

#[test]
fn a_type_lists_its_secrets() {
    let paths = |ty: Type| {
        ty.secret_paths()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    let login = ty(
        &json!({"$defs": {"text": {"type": "string"}}, "properties": {
            "user": {"$ref": "#/$defs/text"},
            "key": {"$ref": "#/$defs/text", "writeOnly": true},
            "pins": {"items": {"format": "password", "nullable": true}},
            "shown": {"writeOnly": false},
        }}),
    );
    assert_eq!(paths(login.clone()), ["key", "pins[*]"]);
    assert_eq!(
        paths(Type::record([("all", Type::list_of(login))], true)),
        ["all[*].key", "all[*].pins[*]"]
    );
    assert_eq!(paths(ty(&json!({"writeOnly": true}))), [""]);
    assert_eq!(
        paths(ty(
            &json!({"properties": {"key": {"writeOnly": true}, "next": {"$ref": "#"}}})
        )),
        ["key", "next.key", "next.next"]
    );
    assert_eq!(paths(ty(&json!("list[string]"))), [""; 0]);
}

#[test]
fn the_other_dialects_check_a_value_and_leave_it_as_it_is() {
    let date_time = json!({"type": "string", "format": "date-time"});
    let types = [
        ("at", ty(&date_time)),
        ("waits", ty(&json!("list[duration]"))),
        ("n", ty(&json!("float"))),
    ];
    let context =
        json!({"at": "2027-01-01T00:00:00.0Z", "waits": ["90m"], "n": 9_007_199_254_740_993_u64});
    for (dialect, source) in [
        (Dialect::Lemonade, "${at} == '2027-01-01T00:00:00.0Z'"),
        (Dialect::Lemonade, "${waits}"),
        (Dialect::Lemonade, "${n}"),
        (
            Dialect::Algal,
            r#"["eq", ["get", "at"], "2027-01-01T00:00:00.0Z"]"#,
        ),
    ] {
        let result = |engine: Engine| {
            engine
                .expression(source)
                .unwrap()
                .eval(&context)
                .unwrap()
                .to_string()
        };
        assert_eq!(
            result(Engine::new(dialect).with_types(types.clone())),
            result(Engine::new(dialect)),
            "{source}"
        );
    }
    let lemonade = Engine::new(Dialect::Lemonade).with_types(types);
    assert_eq!(
        lemonade
            .expression("${n}")
            .unwrap()
            .eval(r#"{"n": "1"}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::Type
    );
    let returning = lemonade
        .with_returns(ty(&date_time))
        .expression("${at}")
        .unwrap();
    assert_eq!(returning.eval(&context).unwrap(), "2027-01-01T00:00:00.0Z");

    let pyconveyor = Engine::new(Dialect::Pyconveyor)
        .with_types([("ctx", ty(&json!({"properties": {"at": date_time}})))]);
    assert!(
        pyconveyor
            .condition("ctx.at == '2027-01-01T00:00:00.0Z'")
            .unwrap()
            .test(&json!({"ctx": context}))
            .unwrap()
    );
}
