//! The corners of `lemonade` that its recorded cases leave out.

use flowexpr::{Dialect, Engine, Error, ErrorKind, Phase};

fn evaluated(source: &str, context: &str) -> Result<String, Error> {
    Engine::new(Dialect::Lemonade)
        .expression(source)?
        .eval_json(context)
}

fn embedded(value: &str) -> String {
    let program = Engine::new(Dialect::Lemonade).text("${a}").unwrap();
    program
        .eval_as(format!(r#"{{"a": {value}}}"#).as_str())
        .unwrap()
}

#[test]
fn how_a_number_was_written_decides_its_text() {
    for (written, text) in [
        ("-0", "0"),
        ("-0.0", "-0.0"),
        ("1E2", "100.0"),
        ("999999999999999.9", "999999999999999.9"),
        ("[1e15, 0.00009]", "[1e+15,9e-05]"),
        ("18446744073709551615", "18446744073709551615"),
    ] {
        assert_eq!(embedded(written), text);
    }
}

#[test]
fn an_integer_beyond_64_bits_is_a_float() {
    assert_eq!(embedded("18446744073709551616"), "1.8446744073709552e+19");
    assert_eq!(
        embedded("[-9223372036854775809]"),
        "[-9.223372036854776e+18]"
    );
    let context = r#"{"a": 100000000000000000000, "b": 200000000000000000000, "c": 1}"#;
    assert_eq!(
        evaluated(
            "${a} < ${b} && ${a} != ${b} && ${c} < ${a} && ${a} == 1e20 && ${a} == ${a}",
            context
        )
        .unwrap(),
        "true"
    );
}

#[test]
fn large_integers_never_wrap() {
    let context = r#"{"a": 18446744073709551615, "b": 18446744073709551614, "c": -1}"#;
    assert_eq!(
        evaluated("${a} > ${b} && ${a} != ${c} && ${a} > 0 && ${a}", context).unwrap(),
        "true"
    );
}

#[test]
fn literals_at_the_ends_of_the_range_round_or_overflow() {
    for source in [
        "0x1p-1074 == 5e-324",
        "0x1p-1075 == 0",
        "0x1.8p-1075 > 0",
        "0x0p99999999999 == 0",
        "0x.8 == .5",
    ] {
        assert_eq!(evaluated(source, "{}").unwrap(), "true", "{source}");
    }
    for source in ["0x1p1024", "0x1.fffffffffffff8p1023", "1e99999999999"] {
        let error = evaluated(source, "{}").unwrap_err();
        assert_eq!(
            (error.kind(), error.phase()),
            (ErrorKind::Overflow, Phase::Check),
            "{source}"
        );
    }
}

#[test]
fn a_settled_condition_still_meets_its_first_fault() {
    for (source, kind) in [
        ("true || 1 / 0 || ${absent}", ErrorKind::DivZero),
        ("false && ${absent} && 1 / 0", ErrorKind::Missing),
        ("'a' + ${absent}", ErrorKind::Missing),
        ("'a' + 1 + ${absent}", ErrorKind::Type),
        ("${text} / ${zero}", ErrorKind::DivZero),
        ("${zero} > 1 && ${text} > 1", ErrorKind::Type),
    ] {
        let error = Engine::new(Dialect::Lemonade)
            .condition(source)
            .unwrap()
            .test(r#"{"text": "a", "zero": 0}"#);
        assert_eq!(
            error.map_err(|error| (error.kind(), error.phase())),
            Err((kind, Phase::Run)),
            "{source}"
        );
    }
}
