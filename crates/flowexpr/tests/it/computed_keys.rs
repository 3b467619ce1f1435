//! A key that came from a value is a value, so no error shows it.

use flowexpr::internals::SharedStrings;
use flowexpr::{Data, Dialect, Engine, Error, Filter, Limits, Scratch, Type};
use serde_json::{Value, json};

/// Each gives a map with the key `token_1`, which is a value in the context.
const COMPUTED: [&str; 10] = [
    "users | group_by(it.key)",
    "users | from_entries",
    "text | from_json",
    "(text | from_json).inner",
    "own | merge(users | from_entries)",
    "users | from_entries | merge({a: 1})",
    "users | from_entries | pick([users[0].key])",
    "users | from_entries | omit(['a'])",
    "([users | from_entries] | map(it))[0]",
    "users | from_entries | host.same",
];

fn context() -> Value {
    json!({
        "users": [{"key": "token_1", "value": "v"}],
        "text": r#"{"token_1": "v", "inner": {"token_1": "v"}}"#,
        "own": {"colour": 1},
    })
}

fn engine() -> Engine {
    let same = Filter::new(
        "host.same",
        Type::json(),
        [],
        Type::json(),
        1,
        |input, _| Data::copy_of(&input),
    );
    Engine::new(Dialect::Flow).with_filter(same.unwrap())
}

#[track_caller]
fn assert_hides_secrets(error: &Error) {
    let shown = format!("{error:#} {}", error.to_json());
    assert!(!shown.contains("token_1"), "{shown}");
}

#[test]
fn a_miss_neither_lists_nor_suggests_them() {
    for map in COMPUTED {
        for source in [
            format!("({map}).x"),
            format!("({map})['token_2']"),
            format!("[{map}] | map(it.token_2)"),
        ] {
            let program = engine().expression(&source).unwrap();
            assert_hides_secrets(&program.eval(&context()).unwrap_err());
            assert_hides_secrets(&program.eval(&context().to_string()).unwrap_err());
        }
    }
}

#[test]
fn they_stay_values_in_the_context_of_a_later_program() {
    let first = engine()
        .expression("{steps: users | from_entries}")
        .unwrap();
    let (context, scratch) = (context(), Scratch::new());
    let result = first.run(&context, &scratch).result.unwrap();
    let shared = first.to_shared_data(result, &mut SharedStrings::default(), &Limits::default());
    let copies = [first.to_data(result).unwrap(), shared.unwrap()];
    for dialect in [Dialect::Flow, Dialect::Lemonade, Dialect::Pyconveyor] {
        let source = if dialect == Dialect::Lemonade {
            "${steps.token_2}"
        } else {
            "steps.token_2"
        };
        let later = Engine::new(dialect).expression(source).unwrap();
        copies
            .iter()
            .for_each(|copy| assert_hides_secrets(&later.eval(copy).unwrap_err()));
    }
}

#[test]
fn the_keys_of_the_host_and_of_literals_are_still_suggested() {
    for source in [
        "own.color",
        "(own | merge({a: 1}) | omit(['a'])).color",
        "{colour: own}.color",
        "([own] | group_by('a')).a[0].color",
    ] {
        let error = engine()
            .expression(source)
            .unwrap()
            .eval(&context().to_string())
            .unwrap_err();
        assert_eq!(
            error.diagnostic().help,
            ["did you mean `colour`?"],
            "{source}"
        );
    }
}

#[test]
fn a_misfit_names_only_the_keys_that_the_type_or_the_host_does() {
    let types = [
        json!("map[string, int]"),
        json!({"type": "object", "additionalProperties": false}),
        json!({"patternProperties": {"^t": "int"}}),
        json!({"propertyNames": {"maxLength": 2}}),
        json!({"additionalProperties": {"minLength": 2, "minItems": 2}}),
        json!({"allOf": [{"additionalProperties": "bool"}]}),
    ];
    for ty in types.iter().map(|ty| Type::new(ty).unwrap()) {
        let takes = Filter::new("host.takes", ty.clone(), [], Type::json(), 1, |_, _| {
            Ok(Data::Null)
        })
        .unwrap();
        for map in COMPUTED {
            let returned = engine().with_returns(ty.clone()).expression(map);
            let passed = engine()
                .with_filter(takes.clone())
                .expression(&format!("{map} | host.takes"));
            for program in [returned, passed] {
                assert_hides_secrets(
                    &program
                        .and_then(|program| program.eval(&context()))
                        .unwrap_err(),
                );
            }
        }
    }
    let error = engine()
        .with_returns(Type::parse("map[string, bool]").unwrap())
        .expression("own")
        .unwrap();
    assert!(
        error
            .eval(&context().to_string())
            .unwrap_err()
            .message()
            .contains("`colour`")
    );
}

#[test]
fn they_stay_values_when_the_map_is_converted() {
    let floats = Type::parse("map[string, float]").unwrap();
    let same = Filter::new("host.floats", floats, [], Type::json(), 1, |input, _| {
        Data::copy_of(&input)
    })
    .unwrap();
    let source = "([{key: users[0].key, value: 1}] | from_entries | host.floats).x";
    assert_hides_secrets(
        &engine()
            .with_filter(same)
            .expression(source)
            .unwrap()
            .eval(&context())
            .unwrap_err(),
    );
}
