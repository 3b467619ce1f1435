//! What `algal.expr.v1` has around its programs: consumers, output contracts and JSON requests.

use flowexpr::algal::{self, Consumer, Evaluator, Output};
use flowexpr::{Context, Data, Dialect, Engine, ToValue};
use serde_json::{Value, json};

fn data(value: &Value) -> Data {
    Data::copy_of(value).unwrap()
}

fn envelope(program: Value) -> Data {
    data(&json!({"contract": "algal.expr.v1", "program": program}))
}

fn cell(output: Value) -> Consumer {
    Consumer::Cell {
        inputs: vec!["x".into()],
        output: Output::new(&data(&output)).unwrap(),
    }
}

/// The result as text or the failure's name, and the work billed. It is the same for each form of the env.
#[track_caller]
fn run(consumer: &Consumer, program: Value, env: Value) -> (String, u64) {
    let admitted = match consumer.clone().admit(&envelope(program)) {
        Ok(admitted) => admitted,
        Err(failure) => return (format!("refused {}", failure.name), 0),
    };
    let activation = admitted.activate(&env);
    assert_eq!(activation, admitted.activate(env.to_string().as_str()));
    assert_eq!(
        activation,
        admitted.activate(&Context::copy_of(&env).unwrap())
    );
    (
        activation.result.map_or_else(
            |failure| failure.name.to_owned(),
            |result| result.to_string(),
        ),
        activation.work,
    )
}

/// Holds a consumer that reads `name` to its row of the contract: the names of a static fault, a fault of evaluation,
/// spent fuel and a wrong result, and what it bills for some fuel.
#[track_caller]
fn keeps_row(
    consumer: Consumer,
    name: &str,
    good: Value,
    failures: [&str; 4],
    bill: fn(u64) -> u64,
) {
    let [refused, faulted, exhausted, mismatched] = failures.map(String::from);
    let (read, env) = (json!(["get", name]), |value: Value| json!({name: value}));
    assert_eq!(
        run(&consumer, read.clone(), env(good.clone())),
        (good.to_string(), bill(4))
    );
    assert_eq!(
        run(&consumer, json!(["get", "other"]), json!({"other": 1})).0,
        format!("refused {refused}")
    );
    assert_eq!(
        run(&consumer, json!(["div", 1, 0]), json!({})),
        (faulted, bill(4))
    );
    assert_eq!(
        run(
            &consumer,
            json!(["unique", read]),
            env((0..1_000).collect())
        ),
        (exhausted, bill(100_000))
    );
    assert_eq!(
        run(&consumer, read, env(Value::Null)),
        (mismatched, bill(4))
    );
}

#[test]
fn an_expr_cell_keeps_its_row() {
    let failures = [
        "PARSE_FAILED",
        "EXPR_FAILED",
        "BUDGET_EXHAUSTED",
        "TYPE_MISMATCH",
    ];
    keeps_row(
        cell(json!({"kind": "text"})),
        "x",
        json!(""),
        failures,
        |fuel| 100 + fuel,
    );
}

#[test]
fn a_recall_query_keeps_its_row() {
    let recall = Consumer::Recall {
        inputs: vec!["x".into()],
    };
    let ask = |query: String| run(&recall, json!(["get", "x"]), json!({"x": query})).0;
    assert_eq!(ask(String::new()), "EXPR_FAILED");
    assert_eq!(ask("é".repeat(2_048)).len(), 4_098);
    assert_eq!(ask("é".repeat(2_048) + "e"), "BUDGET_EXHAUSTED");
    let failures = [
        "PARSE_FAILED",
        "EXPR_FAILED",
        "BUDGET_EXHAUSTED",
        "EXPR_FAILED",
    ];
    keeps_row(recall, "x", json!("q"), failures, |fuel| 100 + fuel);
}

#[test]
fn a_guard_keeps_its_row() {
    let failures = [
        "PARSE_FAILED",
        "GUARD_INVALID",
        "GUARD_INVALID",
        "GUARD_INVALID",
    ];
    keeps_row(Consumer::Guard, "value", json!(false), failures, |fuel| {
        fuel
    });
}

#[test]
fn a_scorer_keeps_its_row() {
    for name in ["args", "expect", "outputs"] {
        keeps_row(
            Consumer::Scorer,
            name,
            json!(true),
            ["SCORER_INVALID"; 4],
            |_| 0,
        );
    }
}

#[test]
fn an_axis_keeps_its_row() {
    for name in
        "id manifestKey manifestDigest passed total effectCalls work usage attribution".split(' ')
    {
        keeps_row(Consumer::Axis, name, json!(0.5), ["AXIS_INVALID"; 4], |_| 0);
    }
}

#[test]
fn an_undelivered_port_is_a_fault_only_when_read() {
    let cell = cell(json!({"kind": "text"}));
    assert_eq!(
        run(&cell, json!(["if", true, "a", ["get", "x"]]), json!({})),
        ("\"a\"".into(), 103)
    );
    assert_eq!(
        run(&cell, json!(["get", "x", "a"]), json!({})),
        ("EXPR_FAILED".into(), 105)
    );
    let failure = cell
        .admit(&envelope(json!(["get", "x"])))
        .unwrap()
        .activate("{}")
        .result
        .unwrap_err();
    assert_eq!(
        failure.to_string(),
        r#"EXPR_FAILED: {"op":"get","what":"unbound name \"x\"","code":"EXPR_PATH"}"#
    );
}

#[test]
fn a_consumer_bounds_the_parts_of_the_env_that_it_never_reads() {
    let env = json!({"x": vec![0; 1_025]});
    assert_eq!(
        run(&cell(json!({"kind": "text"})), json!("a"), env),
        ("EXPR_FAILED".into(), 100)
    );
}

#[test]
fn a_malformed_envelope_is_a_parse_failure_for_every_consumer() {
    for envelope in [
        json!({"contract": "algal.expr.v1"}),
        json!({"contract": "algal.expr.v2", "program": true}),
        json!({"contract": "algal.expr.v1", "program": true, "note": ""}),
        json!(["not", true]),
    ] {
        assert_eq!(
            Consumer::Scorer.admit(&data(&envelope)).unwrap_err().name,
            "PARSE_FAILED"
        );
    }
    assert_eq!(algal::program_in(&envelope(Value::Null)), Ok(&Data::Null));
}

#[test]
fn a_number_is_a_double_even_when_it_is_only_passed_through() {
    let (env, passed) = (
        json!({"x": [9_007_199_254_740_993_u64]}),
        json!(["get", "x"]),
    );
    let cell = cell(json!({"kind": "json", "schema": {"type": "array"}}));
    assert_eq!(
        run(&cell, passed.clone(), env.clone()).0,
        "[9007199254740992]"
    );
    let program = Engine::new(Dialect::Algal)
        .expression(&passed.to_string())
        .unwrap();
    assert_eq!(program.eval_json(&env).unwrap(), "[9007199254740992]");
    assert_eq!(
        program.eval(&env).unwrap(),
        json!([9_007_199_254_740_992.0])
    );
}

#[test]
fn outputs_accept_what_they_promise() {
    let accepts =
        |output: &Value, value: Value| Output::new(&data(output)).unwrap().accepts(&data(&value));
    let choice = json!({"kind": "choice", "labels": ["go", "stop"]});
    assert!(accepts(&choice, json!("go")) && !accepts(&choice, json!("Go")));
    for (schema, good, bad) in [
        (json!({}), json!({}), json!([])),
        (json!({"type": ["integer", "null"]}), json!(2.0), json!(2.5)),
        (
            json!({"type": "string", "enum": ["a"]}),
            json!("b"),
            json!(null),
        ),
        (
            json!({"type": ["object", "string"], "required": ["a"]}),
            json!({"a": null}),
            json!("a"),
        ),
        (
            json!({"properties": {"a": {"type": "boolean"}}}),
            json!({"b": 1}),
            json!({"a": 1}),
        ),
        (
            json!({"properties": {"a": {}}}),
            json!({"a": {}}),
            json!({"a": 1}),
        ),
    ] {
        let output = json!({"kind": "json", "schema": schema});
        assert!(accepts(&output, good) && !accepts(&output, bad), "{output}");
    }
}

#[test]
fn later_schemas_enforce_their_keywords_and_name_the_first_failure() {
    let text = |format| json!({"type": "string", "format": format});
    let digest = format!("sha256:{}", "0a".repeat(32));
    let record =
        json!({"properties": {"a": {"properties": {"b": {"type": "number"}}, "required": ["b"]}}});
    let fields = json!({"properties": {"b": {"type": "null"}, "a": {"type": "null"}}, "additionalProperties": false});
    let list =
        json!({"type": "array", "uniqueItems": true, "items": {"type": ["number", "object"]}});
    for (version, schema, good, bad, failure) in [
        (
            2,
            json!({"type": "number", "maximum": 5}),
            json!(5),
            json!(6),
            "it is above the `maximum`",
        ),
        (
            2,
            json!({"type": ["number", "null"], "minimum": 5}),
            json!(null),
            json!(4.5),
            "it is below the `minimum`",
        ),
        (
            2,
            json!({"type": "number", "enum": [0, 1]}),
            json!(1.0),
            json!(2),
            "it is not in the `enum`",
        ),
        (
            2,
            json!({"type": "integer"}),
            json!(1e300),
            json!(0.5),
            "it is not of type integer",
        ),
        (
            3,
            json!({"type": "integer"}),
            json!(1 - (1_i64 << 53)),
            json!(1_i64 << 53),
            "it is not of type integer",
        ),
        (
            2,
            record,
            json!({"a": {"b": 1}}),
            json!({"a": {}}),
            "`a` lacks the key `b`",
        ),
        (
            3,
            json!({"type": "string", "maxLength": 1}),
            json!("😀"),
            json!("ab"),
            "it is longer than `maxLength`",
        ),
        (
            3,
            json!({"type": "string", "minLength": 2}),
            json!("ab"),
            json!("😀"),
            "it is shorter than `minLength`",
        ),
        (
            3,
            text("digest"),
            json!(digest),
            json!(digest.replace("0a", "0A")),
            "the format `digest`",
        ),
        (
            3,
            text("name"),
            json!("a--"),
            json!("1a"),
            "the format `name`",
        ),
        (
            3,
            text("name"),
            json!("a".repeat(64)),
            json!("a".repeat(65)),
            "the format `name`",
        ),
        (
            3,
            text("slug"),
            json!("1-a"),
            json!("a--b"),
            "the format `slug`",
        ),
        (
            3,
            text("uri"),
            json!("a+b://c:1/%20"),
            json!("a:b c"),
            "the format `uri`",
        ),
        (
            3,
            text("uri"),
            json!("a::"),
            json!("a:"),
            "the format `uri`",
        ),
        (
            3,
            fields.clone(),
            json!({}),
            json!({"a": 1, "c": 1}),
            "it has the key `c`, which is not in `properties`",
        ),
        (
            3,
            fields,
            json!({"a": null}),
            json!({"b": 1, "a": 1}),
            "`a` is not of type null",
        ),
        (
            3,
            list.clone(),
            json!([1, 2]),
            json!(["", {"a": 0}, {"a": -0.0}]),
            "`[2]` repeats an earlier element",
        ),
        (
            3,
            list,
            json!([]),
            json!([1, ""]),
            "`[1]` is not of type number or object",
        ),
    ] {
        let cell = cell(json!({"kind": "json", "schema": schema, "schemaVersion": version}));
        let admitted = cell.admit(&envelope(json!(["get", "x"]))).unwrap();
        assert!(
            admitted.activate(&json!({"x": good})).result.is_ok(),
            "{schema}"
        );
        let got = admitted.activate(&json!({"x": bad})).result.unwrap_err();
        assert!(
            got.name == "TYPE_MISMATCH" && got.error.message().ends_with(failure),
            "{schema}: {got}"
        );
    }
}

#[test]
fn a_malformed_schema_names_its_keyword() {
    let output = json!({"kind": "json", "schema": {"properties": {"a": {"format": "uri"}}}, "schemaVersion": 2});
    let error = Output::new(&data(&output)).unwrap_err();
    assert_eq!(
        error.message(),
        "`schema.properties.a.format` needs `schemaVersion` 3"
    );
}

#[test]
fn a_bad_budget_among_the_limits_has_the_contracts_code() {
    let run = |fuel: Value| {
        let engine = Engine::from_options(&data(
            &json!({"dialect": "algal", "limits": {"fuel": fuel}}),
        ))
        .unwrap();
        engine
            .expression("1")
            .unwrap()
            .eval_json("{}")
            .map_err(|error| error.code().map(str::to_owned))
    };
    for fuel in [
        json!(-1),
        json!(0.5),
        json!("5"),
        json!(true),
        json!(1_000_001),
    ] {
        assert_eq!(run(fuel), Err(Some("EXPR_BOUNDS".into())));
    }
    assert_eq!(
        (run(json!(null)), run(json!(10.0))),
        (Ok("1".into()), Ok("1".into()))
    );
}

#[test]
fn a_cached_program_is_held_to_the_names_of_each_request() {
    let evaluator = Evaluator::new();
    let program = json!(["if", true, ["get", "a"], ["get", "b"]]);
    let evaluate = |env| {
        evaluator
            .evaluate(json!({"program": program, "env": env}).to_value())
            .to_string()
    };
    let check = |names| {
        evaluator
            .check(json!({"program": program, "names": names}).to_value())
            .to_string()
    };
    assert_eq!(
        evaluate(json!({"a": 1, "b": 0})),
        r#"{"ok":true,"value":1,"fuel":6}"#
    );
    assert_eq!(
        evaluate(json!({"a": 2, "b": 0})),
        r#"{"ok":true,"value":2,"fuel":6}"#
    );
    assert!(evaluate(json!({"a": 1})).contains("EXPR_PATH"));
    assert_eq!(check(json!(["b", "a"])), r#"{"ok":true}"#);
    assert!(check(json!(["a"])).contains("EXPR_PATH"));
}

#[test]
fn outputs_are_held_to_their_bounds() {
    let is_valid = |output: Value| Output::new(&data(&output)).is_ok();
    let choice = |labels: Vec<String>| is_valid(json!({"kind": "choice", "labels": labels}));
    let numbers = |count: usize| (0..count).map(|label| label.to_string()).collect();
    assert!(
        choice(numbers(32))
            && !choice(numbers(33))
            && !choice(numbers(0))
            && !choice(vec!["a".into(); 2])
    );
    assert!(choice(vec!["😀".repeat(32)]) && !choice(vec!["😀".repeat(32) + "a"]));
    let nested = |inner| {
        is_valid(
            json!({"kind": "json", "schema": {"properties": {"a": {"properties": {"b": inner}}}}}),
        )
    };
    assert!(nested(json!({})) && !nested(json!({"type": "string"})));
    for output in [
        json!("text"),
        json!({"kind": "json"}),
        json!({"kind": "text", "onMiss": null}),
    ] {
        assert!(!is_valid(output));
    }
}

#[test]
fn an_evaluation_request_reports_its_fuel_also_after_a_failure() {
    for (request, response) in [
        (
            r#"{"program": {"b": 1.0, "10": -0.0, "9": 1e21}}"#,
            r#"{"fuel":4,"ok":true,"value":{"9":1e+21,"10":0,"b":1}}"#,
        ),
        (
            r#"{"program": null, "fuel": 1}"#,
            r#"{"fuel":1,"ok":true,"value":null}"#,
        ),
        (
            r#"{"program": 1, "fuel": 0}"#,
            r#"{"err":{"code":"EXPR_FUEL","cost":1,"left":0},"fuel":0,"ok":false}"#,
        ),
        (
            r#"{"program": ["div", 0, 0]}"#,
            r#"{"err":{"code":"EXPR_NUM","op":"div"},"fuel":4,"ok":false}"#,
        ),
        (
            r#"{"program": ["if", false, ["get", "x"], ["nope"]]}"#,
            r#"{"err":{"code":"EXPR_PATH","op":"get","what":"unbound name \"x\""},"fuel":0,"ok":false}"#,
        ),
    ] {
        assert_eq!(algal::evaluate(request), response);
    }
}

#[test]
fn a_malformed_request_burns_nothing() {
    let outcome = |request: &str| {
        let response: Value = serde_json::from_str(&algal::evaluate(request)).unwrap();
        assert_eq!(
            (&response["ok"], &response["fuel"]),
            (&json!(false), &json!(0)),
            "{request}"
        );
        response["err"].clone()
    };
    let huge = format!(r#"{{"program": 1{}}}"#, "0".repeat(400));
    let malformed = [
        "",
        "[]",
        "{}",
        r#"{"program": 1e999}"#,
        &huge,
        r#"{"program": "\ud800"}"#,
    ];
    for request in malformed.into_iter().chain([
        r#"{"program": 1, "env": []}"#,
        r#"{"program": 1, "env": null}"#,
    ]) {
        assert_eq!(outcome(request)["code"], "EXPR_PARSE", "{request}");
    }
    for fuel in [
        "-1",
        "10.0",
        "\"10\"",
        "null",
        "1000001",
        "99999999999999999999",
    ] {
        let what = "fuel budget must be an integer in [0, 1000000]";
        let expected = json!({"code": "EXPR_BOUNDS", "what": what, "max": 1_000_000});
        assert_eq!(
            outcome(&format!(r#"{{"program": 1, "fuel": {fuel}}}"#)),
            expected
        );
    }
}

#[test]
fn a_check_request_evaluates_nothing() {
    assert_eq!(
        algal::check(r#"{"program": ["div", ["get", "a.b"], 0], "names": ["a.b"]}"#),
        r#"{"ok":true}"#
    );
    assert_eq!(
        algal::check(r#"{"program": ["add"]}"#),
        r#"{"err":{"code":"EXPR_ARITY","got":0,"op":"add","want":"1.."},"ok":false}"#
    );
    assert!(algal::check(r#"{"program": ["get", "a"]}"#).contains("EXPR_PATH"));
    assert!(algal::check(r#"{"program": 1, "names": [1]}"#).contains("EXPR_PARSE"));
}

#[test]
fn sort_orders_objects_by_their_canonical_text_at_any_depth() {
    let items = r#"[[{"b":1}], {"b":1}, {"a":9}, [{"a":1},2], {"a":10}, [{"a":1}], "a", 2, true, false, null]"#;
    let program = Engine::new(Dialect::Algal)
        .expression(&format!(r#"["sort", ["quote", {items}]]"#))
        .unwrap();
    let sorted =
        r#"[null,false,true,2,"a",[{"a":1}],[{"a":1},2],[{"b":1}],{"a":10},{"a":9},{"b":1}]"#;
    assert_eq!(program.eval_json("{}").unwrap(), sorted);
}
