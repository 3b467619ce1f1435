//! The corners of `flow` that its recorded cases leave out.

use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, Phase, Type};
use serde_json::json;

const CONTEXT: &str = r#"{
    "wide": 18446744073709551615, "never": "9999-12-31T23:59:59Z", "dawn": "0000-01-01T00:00:00Z",
    "users": [{"age": 1}, {}]
}"#;

fn evaluated(source: &str) -> Result<String, Error> {
    Engine::new(Dialect::Flow)
        .expression(source)?
        .eval_json(CONTEXT)
}

#[track_caller]
fn gives_text(source: &str, text: &str) {
    assert_eq!(evaluated(source).unwrap(), json!(text).to_string());
}

#[track_caller]
fn fails(source: &str, kind: ErrorKind) {
    assert_eq!(evaluated(source).map_err(|error| error.kind()), Err(kind));
}

#[test]
fn an_integer_above_the_signed_range_is_printed_but_never_computed() {
    gives_text("wide | fixed(1)", "18446744073709551615.0");
    fails("wide | int", ErrorKind::Overflow);
    fails("wide | floor", ErrorKind::Overflow);
    fails("[wide] | sum", ErrorKind::Overflow);
}

#[test]
fn the_first_and_last_years_are_whole() {
    gives_text(
        "never | format_time('%F %s %Z %%s %%%s')",
        "9999-12-31 253402300799 UTC %s %253402300799",
    );
    gives_text(
        "never | in_zone('America/New_York') | format_time('%s %Z')",
        "253402300799 -05",
    );
    gives_text("dawn | add_months(119999)", "9999-12-01T00:00:00Z");
    fails("never + 1s", ErrorKind::Overflow);
    fails("dawn | start_of('week')", ErrorKind::Overflow);
}

#[test]
fn parsed_text_keeps_its_own_zone_or_offset() {
    gives_text(
        "'2027-01-01 Europe/Berlin' | parse_time('%F %Q', 'Asia/Tokyo')",
        "2027-01-01T00:00:00+01:00",
    );
    gives_text(
        "'2027-01-01 +0200 Europe/Berlin' | parse_time('%F %z %Q')",
        "2027-01-01T00:00:00+02:00",
    );
    fails(
        "'2027-01-01 Mars/Olympus' | parse_time('%F %Q')",
        ErrorKind::Argument,
    );
    fails(
        "'2027-01-01 +2400' | parse_time('%F %z')",
        ErrorKind::Argument,
    );
}

#[test]
fn a_day_starts_when_its_clocks_first_show_it() {
    gives_text(
        "'2018-11-04T15:00:00Z' | start_of('day', 'America/Sao_Paulo')",
        "2018-11-04T01:00:00-02:00",
    );
    gives_text(
        "'2023-11-05T15:00:00Z' | start_of('day', 'America/Havana')",
        "2023-11-05T00:00:00-04:00",
    );
}

#[test]
fn a_miss_in_an_element_is_not_caught_outside() {
    fails("users | sort_by(it.age) | default([])", ErrorKind::Missing);
    fails(
        "[users] | map(it | map(it.age) | default([]))",
        ErrorKind::Missing,
    );
}

#[test]
fn a_constant_narrows_the_enum_that_it_refines() {
    for parts in [
        json!(["enum[cat, dog]", {"const": "cat"}]),
        json!([{"const": "cat"}, "enum[cat, dog]"]),
    ] {
        let engine = Engine::new(Dialect::Flow)
            .with_types([("kind", Type::new(&json!({"allOf": parts})).unwrap())]);
        assert!(engine.condition("kind == 'cat'").is_ok());
        let error = engine.condition("kind == 'dog'").unwrap_err();
        assert_eq!(
            (error.kind(), error.phase()),
            (ErrorKind::Type, Phase::Check)
        );
    }
}

#[test]
fn rounding_goes_by_the_printed_digits_near_a_half_and_far_from_one() {
    let program = Engine::new(Dialect::Flow)
        .expression("[x | fixed(2), x | round(2), x | round, x | floor]")
        .unwrap();
    for thousandths in (-3_000..3_000_i64).chain(999_999_999_000..1_000_000_001_000) {
        let nearest = |unit: i64| (thousandths.abs() + unit / 2) / unit * thousandths.signum();
        let (cents, sign) = (nearest(10), if nearest(10) < 0 { "-" } else { "" });
        let text = format!("{sign}{}.{:02}", cents.abs() / 100, cents.abs() % 100);
        let expected = json!([
            text,
            cents as f64 / 100.0,
            nearest(1_000),
            thousandths.div_euclid(1_000)
        ]);
        assert_eq!(
            program
                .eval(&json!({"x": thousandths as f64 / 1_000.0}))
                .unwrap(),
            expected
        );
    }
}

#[test]
fn every_month_of_every_century_is_read_as_the_calendar_has_it() {
    let program = Engine::new(Dialect::Flow)
        .expression("text | unix_ms | from_unix_ms")
        .unwrap();
    for year in (0..10_000)
        .step_by(100)
        .flat_map(|century| [century, century + 1, century + 96])
    {
        for month in 1..=12 {
            let text = json!(format!("{year:04}-{month:02}-28T23:59:59Z"));
            assert_eq!(program.eval(&json!({"text": text})).unwrap(), text);
        }
    }
}

#[test]
fn strings_that_begin_alike_are_sorted_by_all_of_their_bytes() {
    let sorted = r#"["", "a", "a\u{0}", "abcdefgh", "abcdefgh\u{0}", "abcdefghi", "b", "é"]"#;
    assert_eq!(
        evaluated(&format!("{sorted} | reverse | sort == {sorted}")).unwrap(),
        "true"
    );
}

#[test]
fn times_are_ordered_rightly_or_not_at_all() {
    assert_eq!(
        evaluated("'2027-01-01 10:00:00+02:00' < '2027-01-01 09:00:00+00:00'").unwrap(),
        "true"
    );
    for (first, second) in [
        ("10:00:00+0200", "09:00:00+0000"),
        ("10:00:00.5 +0200", "09:00:00.25 +0000"),
        ("10:00:00,5+0200", "09:00:00,5+0000"),
        ("11:00 AM", "01:00 PM"),
        ("10:00Z", "09:00"),
    ] {
        fails(
            &format!("'2027-01-01 {first}' < '2027-01-01 {second}'"),
            ErrorKind::Argument,
        );
        fails(
            &format!("['2027-01-01 {first}', '', '2027-01-01 {second}'] | sort"),
            ErrorKind::Argument,
        );
    }
    gives_text(
        "['2027-01-01 10:00+0200', '2027-01-01 09:00:30 +0200'] | max",
        "2027-01-01 10:00+0200",
    );
    fails(
        "['2027-01-01T10:00:00+02:00', '', '2027-01-01T09:00:00Z'] | max",
        ErrorKind::Argument,
    );
    gives_text(
        "['2027-01-01T11:00:00+02:00', '', '2027-01-01T09:00:00Z'] | max",
        "2027-01-01T11:00:00+02:00",
    );
}

#[test]
fn a_zone_is_remembered_until_the_evaluation_ends() {
    let (engine, berlin) = (
        Engine::new(Dialect::Flow),
        "'2027-03-30T12:00:00Z' | in_zone('europe/berlin')",
    );
    gives_text(
        &format!("{berlin} | start_of('month')"),
        "2027-03-01T00:00:00+01:00",
    );
    // The optimizer folds these, since they read nothing.
    gives_text(
        &format!("({berlin} if wide > 0 else null) - 7d"),
        "2027-03-23T13:00:00+01:00",
    );
    gives_text(
        &format!("([{berlin}] if wide > 0 else [])[0] - 7d"),
        "2027-03-23T13:00:00+01:00",
    );

    let first = engine.expression(&format!("{{t: {berlin}}}")).unwrap();
    let result: Data = first
        .to_data(first.run("{}", &flowexpr::Scratch::new()).result.unwrap())
        .unwrap();
    assert_eq!(
        engine.expression("t - 7d").unwrap().eval(&result).unwrap(),
        "2027-03-23T14:00:00+02:00"
    );
}

#[test]
fn sides_that_are_never_equal_get_the_literal_that_was_meant() {
    let types = [
        ("prod", "bool"),
        ("wait", "duration"),
        ("name", "string"),
        ("n", "float"),
    ];
    let engine = Engine::new(Dialect::Flow)
        .with_types(types.map(|(root, ty)| (root, Type::parse(ty).unwrap())));
    for (source, meant) in [
        ("prod != 'true'", Some("true")),
        ("'90m' == wait", Some("90m")),
        ("n == '3'", Some("3")),
        ("name == 3", Some("\"3\"")),
        ("prod == 'yes'", None),
        ("prod in ['true']", None),
    ] {
        let error = engine.condition(source).unwrap_err();
        assert_eq!(
            (error.kind(), error.phase()),
            (ErrorKind::Type, Phase::Check)
        );
        assert_eq!(
            error
                .diagnostic()
                .fix
                .as_ref()
                .map(|fix| fix.replacement.as_str()),
            meant,
            "{source}"
        );
    }
}
