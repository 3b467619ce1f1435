//! A key that came from a value is a value, so no error shows it.

use flowexpr::{Data, Dialect, Engine, Error, Filter, Scratch, Type};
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
    let same = Filter::new("host.same", Type::json(), [], Type::json(), 1, |input, _| Data::copy_of(&input));
    Engine::new(Dialect::Flow).with_filter(same.unwrap())
}

#[track_caller]
fn assert_discreet(error: &Error) {
    let shown = format!("{error:#} {}", error.to_json());
    assert!(!shown.contains("token_1"), "{shown}");
}

#[test]
fn a_miss_neither_lists_nor_suggests_them() {
    for map in COMPUTED {
        for source in [format!("({map}).x"), format!("({map})['token_2']"), format!("[{map}] | map(it.token_2)")] {
            let program = engine().expression(&source).unwrap();
            assert_discreet(&program.eval(&context()).unwrap_err());
            assert_discreet(&program.eval(&context().to_string()).unwrap_err());
        }
    }
}

#[test]
fn they_stay_values_in_the_context_of_a_later_program() {
    let first = engine().expression("{steps: users | from_entries}").unwrap();
    let later = first.to_data(first.run(&context(), &Scratch::new()).result.unwrap()).unwrap();
    for dialect in [Dialect::Flow, Dialect::Lemonade, Dialect::Pyconveyor] {
        let source = if dialect == Dialect::Lemonade { "${steps.token_2}" } else { "steps.token_2" };
        assert_discreet(&Engine::new(dialect).expression(source).unwrap().eval(&later).unwrap_err());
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
        let error = engine().expression(source).unwrap().eval(&context().to_string()).unwrap_err();
        assert_eq!(error.diagnostic().help, ["did you mean `colour`?"], "{source}");
    }
}
