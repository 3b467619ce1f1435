//! What the recorded cases cannot say of filters: what `catch` lets through, positions in errors, and hosts' records.

use flowexpr::{
    Data, Dialect, Engine, Error, ErrorKind, Filter, HostMap, KeyPath, Limits, Map, Scratch,
    Secrets, ToValue, Type, Value,
};
use serde_json::json;

fn flow() -> Engine {
    Engine::new(Dialect::Flow)
}

fn fault(source: &str, context: &serde_json::Value) -> Error {
    flow()
        .expression(source)
        .unwrap()
        .eval(context)
        .unwrap_err()
}

#[test]
fn only_catch_recovers_from_a_fault_on_its_way_to_one() {
    for (source, value) in [
        ("s | int | default(1) | catch(2)", 2),
        ("s | int | exists | catch(2)", 2),
        ("m.gone | default(1) | catch(2)", 1),
        ("s | int | catch(m.gone) | default(3)", 3),
        ("s | int | catch(s | int) | catch(4)", 4),
        ("[m] | map(it.gone) | default(1) | catch(5)", 5),
    ] {
        assert_eq!(
            flow()
                .expression(source)
                .unwrap()
                .eval(&json!({"s": "x", "m": {}}))
                .unwrap(),
            value,
            "{source}"
        );
    }
    assert_eq!(
        fault("s | catch(0) | int", &json!({"s": "x"})).kind(),
        ErrorKind::Argument
    );
}

#[test]
fn catch_hides_no_limit_and_no_error_of_a_host() {
    let refuse = |_: Value<'_>, _: &[Value<'_>]| Err(Error::new(ErrorKind::Argument, "refused"));
    let filter = Filter::new("host.refuse", Type::json(), [], Type::json(), 1, refuse).unwrap();
    let engine = flow()
        .with_filter(filter)
        .with_limits(Limits::default().with_fuel(100_000));
    for (source, kind) in [
        ("1 | host.refuse | catch(0)", ErrorKind::Argument),
        (
            "[1] | map(it | host.refuse) | catch(0)",
            ErrorKind::Argument,
        ),
        ("1000000 | range | catch(0)", ErrorKind::Fuel),
        (
            "'' | pad_left(2000, '[') | from_json | catch(0)",
            ErrorKind::Limit,
        ),
    ] {
        assert_eq!(
            engine
                .expression(source)
                .unwrap()
                .eval("{}")
                .unwrap_err()
                .kind(),
            kind,
            "{source}"
        );
    }
}

#[test]
fn a_doubt_under_catch_needs_no_warning() {
    let engine = flow().with_types([(
        "n",
        Type::new(&json!({"type": ["integer", "null"]})).unwrap(),
    )]);
    let warnings = |source| engine.expression(source).unwrap().warnings().len();
    assert_eq!(
        [
            "n + 1",
            "(n + 1) | catch(0)",
            "0 | catch(n + 1)",
            "n | catch(0) | abs"
        ]
        .map(warnings),
        [1, 0, 1, 1]
    );
    assert_eq!(
        ["n | let(it + 1)", "n != null and n | let(it > 1)"].map(warnings),
        [1, 0]
    );
}

#[test]
fn a_fault_in_a_loop_names_the_position() {
    let rows: Vec<_> = (0..501)
        .map(|at| json!({"id": at.to_string(), "n": if at == 437 { "x" } else { "1" }}))
        .collect();
    let context = json!({"rows": rows, "groups": [[], rows], "m": {"a": "1", "b": "x"}});
    for call in [
        "map(it.n | int)",
        "map(it.n | int) | sum",
        "where(it.n | int > 0) | map(it.id)",
        "count(it.n | int > 0)",
        "all(it.n | int > 0)",
        "find(it.n | int > 1)",
        "sort_by(it.n | int)",
        "max_by(it.n | int)",
        "unique_by(it.n | int)",
        "group_by(it.n | int | string)",
    ] {
        let error = fault(&format!("rows | {call}"), &context);
        assert_eq!(
            error.message(),
            "the string is not an int, at index 437 of `rows`",
            "{call}"
        );
    }
    for (source, ending) in [
        (
            "rows | slice(7) | map(it.n) | map(it | int)",
            "int, at index 430 of `rows | slice(7) | map(it.n)`",
        ),
        (
            "groups | map(g, g | map(it.n | int))",
            "int, at index 437 of `g`, at index 1 of `groups`",
        ),
        (
            "rows | sort_by_desc(it.n | int | catch(null))",
            "found null, at index 437 of `rows`",
        ),
        (
            "rows | min_by([1, it.n | int | catch('')])",
            "an int and a string, at index 437 of `rows`",
        ),
        (
            "rows | index_by(it.n)",
            "the same key, at index 1 of `rows`",
        ),
        ("m | map_values(it | int)", "int, at index 1 of `m`"),
    ] {
        let error = fault(source, &context);
        assert!(error.message().ends_with(ending), "{error}");
    }
    assert_eq!(
        fault("rows | map(it.id + it.idd)", &context)
            .diagnostic()
            .help,
        ["did you mean `id`?"]
    );

    let algal = Engine::new(Dialect::Algal)
        .expression(r#"["map", ["get", "xs"], "x", ["neg", ["get", "x"]]]"#);
    let error = algal
        .unwrap()
        .eval(&json!({"xs": [1, 2, "x"]}))
        .unwrap_err();
    assert!(
        error
            .message()
            .ends_with("at index 2 of the input of `map`"),
        "{error}"
    );
}

#[test]
fn a_masked_error_has_no_position_that_a_secret_may_have_decided() {
    let program = flow()
        .expression("10000 | range | map(1 / (it - pin))")
        .unwrap();
    let error = program.eval(&json!({"pin": 4711})).unwrap_err();
    let masked = program.masked_error(
        &error,
        &Secrets::none().with("pin".parse::<KeyPath>().unwrap()),
    );
    assert_eq!(masked.message(), "division by zero");
}

#[test]
fn no_error_names_a_key_that_came_from_a_value() {
    for source in [
        "(by).gone",
        "(by | map_values(1)).gone",
        "by | map_values(it | int)",
        "({} | deep_merge(by)).gone",
    ] {
        let error = fault(
            &source.replace("by", "(xs | index_by(it))"),
            &json!({"xs": ["hunter2"]}),
        );
        assert!(!format!("{error:#}").contains("hunter2"), "{error:#}");
    }
}

/// A record that lists `user_name`, answers to `userName` too, and never lists `token`.
struct Account;

impl HostMap for Account {
    fn count(&self) -> usize {
        1
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        match key {
            "user_name" | "userName" => Some("ada".to_value()),
            "token" => Some("t0".to_value()),
            _ => None,
        }
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new([("user_name", "ada".to_value())].into_iter())
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        vec![("token", "t0".to_value())]
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        vec![("userName", "user_name")]
    }
}

#[test]
fn what_a_record_does_not_list_stays_readable_and_unlisted() {
    let context =
        std::collections::BTreeMap::from([("a".to_owned(), Value::Map(Map::new(&Account)))]);
    let run = |source: &str| flow().expression(source).unwrap().eval(context.to_value());
    for (made, shown) in [
        ("a | pick(['token'])", json!([{}, "t0", null])),
        (
            "a | pick(['userName'])",
            json!([{"user_name": "ada"}, null, "ada"]),
        ),
        (
            "a | omit(['x'])",
            json!([{"user_name": "ada"}, "t0", "ada"]),
        ),
        ("a | omit(['token', 'userName'])", json!([{}, null, null])),
        (
            "a | merge({x: 1})",
            json!([{"user_name": "ada", "x": 1}, "t0", "ada"]),
        ),
        (
            "a | merge({token: 1, user_name: 2})",
            json!([{"user_name": 2, "token": 1}, 1, 2]),
        ),
        (
            "{token: 1} | merge(a)",
            json!([{"user_name": "ada"}, "t0", "ada"]),
        ),
        (
            "({k: a} | deep_merge({k: {x: 1}})).k",
            json!([{"user_name": "ada", "x": 1}, "t0", "ada"]),
        ),
    ] {
        let source =
            format!("{made} | let([it, it.token | default(null), it['userName'] | default(null)])");
        assert_eq!(run(&source).unwrap(), shown, "{made}");
    }
    let error = run("(a | merge(['hunter2'] | index_by(it))).gone").unwrap_err();
    assert!(
        error
            .diagnostic()
            .help
            .iter()
            .all(|help| !help.contains("hunter2")),
        "{error:#}"
    );
    let (program, scratch) = (
        flow()
            .expression("{m: a | merge(['hunter2'] | index_by(it))}")
            .unwrap(),
        Scratch::new(),
    );
    let copy = Data::copy_of(&program.run(context.to_value(), &scratch).result.unwrap()).unwrap();
    let error = flow()
        .expression("m.gone")
        .unwrap()
        .eval(&copy)
        .unwrap_err();
    assert!(!format!("{error:#}").contains("hunter2"), "{error:#}");
}
