//! An engine's settings as data.

use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, Phase};

fn engine(options: &str) -> Result<Engine, Error> {
    Engine::from_options(&Data::from_json(options)?)
}

#[test]
fn options_take_effect() {
    assert_eq!(
        engine(r#"{"dialect": null, "types": null}"#)
            .unwrap()
            .dialect(),
        Dialect::Flow
    );
    assert_eq!(
        engine(r#"{"dialect": "lwir"}"#).unwrap().dialect(),
        Dialect::Lwir
    );

    let typed = engine(r#"{"types": {"wait": "duration"}, "returns": "list[duration]"}"#).unwrap();
    assert_eq!(
        typed
            .expression("[wait * 2, '90s']")
            .unwrap()
            .eval_json(r#"{"wait": "1h"}"#)
            .unwrap(),
        r#"["2h","1m30s"]"#
    );

    let limited = engine(r#"{"limits": {"nesting": 1e0, "fuel": 1}}"#).unwrap();
    assert_eq!(
        limited.expression("((1))").unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        limited
            .expression("n + n")
            .unwrap()
            .eval(r#"{"n": 1}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::Fuel
    );
}

#[test]
fn a_mistake_in_the_options_is_named() {
    for (options, said) in [
        ("[]", "must be a map"),
        (r#"{"dialekt": "flow"}"#, "there is no option `dialekt`"),
        (r#"{"dialect": "cel"}"#, "there is no dialect `cel`"),
        (r#"{"dialect": 1}"#, "`dialect` must be a string"),
        (r#"{"types": []}"#, "must be a map"),
        (
            r#"{"types": {"a": "int", "b": "int?"}}"#,
            "b: malformed type",
        ),
        (r#"{"limits": {"feul": 1}}"#, "there is no limit `feul`"),
        (
            r#"{"limits": {"depth": -1}}"#,
            "`depth` must be a whole number",
        ),
        (
            r#"{"limits": {"depth": 1.5}}"#,
            "`depth` must be a whole number",
        ),
    ] {
        let error = engine(options).err().unwrap();
        assert!(
            error.to_string().contains(said) && error.phase() == Phase::Check,
            "{options}: {error}"
        );
    }
}

#[test]
fn a_warning_has_a_json_form() {
    let program =
        engine(r#"{"dialect": "lwir", "types": {"input": {"type": "object", "properties": {"a": {}}, "additionalProperties": false}}}"#).unwrap().expression("input.b").unwrap();
    let warning = program.warnings()[0].to_json();
    assert!(
        ["code", "message", "span"]
            .iter()
            .all(|field| warning.get(field).is_some()),
        "{warning}"
    );
}
