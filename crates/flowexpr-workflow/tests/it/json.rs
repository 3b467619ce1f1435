//! Reading JSON files.

use flowexpr_workflow::{Format, Options};
use proptest::prelude::*;
use proptest::string::string_regex;

use crate::read;

fn json() -> Options {
    Options::new(Format::Json)
}

#[test]
fn order_and_big_integers_survive_and_the_last_key_wins() {
    let text =
        r#"{"b": 1, "a": [18446744073709551615, -2.5e-1], "<<": {"x": null}, "b": "\ud83d\ude00"}"#;
    assert_eq!(
        read(text, json()).unwrap(),
        r#"{"b":"😀","a":[18446744073709551615,-0.25],"<<":{"x":null}}"#
    );
}

#[test]
fn errors_name_the_cause_and_the_place() {
    for (text, cause, offset) in [
        ("", "expected a value, but the file ends", 0),
        ("[1,]", "a comma is not allowed before a closing bracket", 3),
        ("[1 2]", "expected `,` or `]`", 3),
        ("{a: 1}", "expected a key in double quotes", 1),
        ("{\"a\" 1}", "expected `:`", 5),
        ("{\"a\": 1\n", "expected `,` or `}`, but the file ends", 7),
        ("1 // one", "comments are not allowed", 2),
        ("['a']", "single-quoted strings are not allowed", 1),
        ("{} {}", "expected the end of the file", 3),
        ("[\u{A0}1]", "U+00A0 is not white space here", 1),
    ] {
        let error = read(text, json()).unwrap_err();
        assert_eq!(
            (error.message, error.span.start),
            (format!("not valid JSON: {cause}"), offset),
            "{text}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4000))]

    #[test]
    fn accepts_what_serde_json_accepts(
        // A bare pattern would be compiled again for each case.
        text in string_regex(r#"(\[|\]|\{|\}|,|:| |\x0C|"a"|"a":|"\\u00e9"|"\\ud800"|"\\'"|"\t"|0|1|-|\.5|e1|true|null|x|é){0,7}"#).unwrap(),
    ) {
        let theirs = serde_json::from_str::<serde_json::Value>(&text);
        prop_assert_eq!(read(&text, json()).is_ok(), theirs.is_ok());
    }
}
