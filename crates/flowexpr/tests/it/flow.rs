//! The corners of `flow` that its recorded cases leave out.

use flowexpr::{Dialect, Engine, Error, ErrorKind, Phase, Type};
use serde_json::json;

const CONTEXT: &str = r#"{
    "wide": 18446744073709551615, "never": "9999-12-31T23:59:59Z", "dawn": "0000-01-01T00:00:00Z",
    "users": [{"age": 1}, {}]
}"#;

fn evaluated(source: &str) -> Result<String, Error> {
    Engine::new(Dialect::Flow).expression(source)?.eval_json(CONTEXT)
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
    gives_text("never | format_time('%F %s %Z %%s %%%s')", "9999-12-31 253402300799 UTC %s %253402300799");
    gives_text("never | in_zone('America/New_York') | format_time('%s %Z')", "253402300799 -05");
    gives_text("dawn | add_months(119999)", "9999-12-01T00:00:00Z");
    fails("never + 1s", ErrorKind::Overflow);
    fails("dawn | start_of('week')", ErrorKind::Overflow);
}

#[test]
fn parsed_text_keeps_its_own_zone_or_offset() {
    gives_text("'2027-01-01 Europe/Berlin' | parse_time('%F %Q', 'Asia/Tokyo')", "2027-01-01T00:00:00+01:00");
    gives_text("'2027-01-01 +0200 Europe/Berlin' | parse_time('%F %z %Q')", "2027-01-01T00:00:00+02:00");
    fails("'2027-01-01 Mars/Olympus' | parse_time('%F %Q')", ErrorKind::Argument);
    fails("'2027-01-01 +2400' | parse_time('%F %z')", ErrorKind::Argument);
}

#[test]
fn a_day_starts_when_its_clocks_first_show_it() {
    gives_text("'2018-11-04T15:00:00Z' | start_of('day', 'America/Sao_Paulo')", "2018-11-04T01:00:00-02:00");
    gives_text("'2023-11-05T15:00:00Z' | start_of('day', 'America/Havana')", "2023-11-05T00:00:00-04:00");
}

#[test]
fn a_miss_in_an_element_is_not_caught_outside() {
    fails("users | sort_by(it.age) | default([])", ErrorKind::Missing);
    fails("[users] | map(it | map(it.age) | default([]))", ErrorKind::Missing);
}

#[test]
fn a_constant_narrows_the_enum_that_it_refines() {
    for parts in [json!(["enum[cat, dog]", {"const": "cat"}]), json!([{"const": "cat"}, "enum[cat, dog]"])] {
        let engine = Engine::new(Dialect::Flow).with_types([("kind", Type::new(&json!({"allOf": parts})).unwrap())]);
        assert!(engine.condition("kind == 'cat'").is_ok());
        let error = engine.condition("kind == 'dog'").unwrap_err();
        assert_eq!((error.kind(), error.phase()), (ErrorKind::Type, Phase::Check));
    }
}
