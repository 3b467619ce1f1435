//! What the errors of the `lwir` dialect say.

use flowexpr::{Dialect, Engine, Error, lwir};
use serde_json::json;

fn error(source: &str) -> Error {
    let context = json!({"input": {"xs": []}, "steps": {"a": {"output": {"note": 1}}}});
    Engine::new(Dialect::Lwir)
        .expression(source)
        .and_then(|program| program.eval(&context))
        .unwrap_err()
}

#[test]
fn a_miss_after_an_accessor_names_what_was_read() {
    assert_eq!(
        error("steps.a.lastOutput.nte").message(),
        "`steps.a.lastOutput` has no key `nte`"
    );
    assert_eq!(
        error("steps.a.ouput").message(),
        "`steps.a` has no key `ouput`"
    );
}

#[test]
fn left_over_text_is_quoted_as_a_whole_word() {
    assert_eq!(
        error("input.a and input.b").message(),
        "expected an operator or the end, found `and`"
    );
}

#[test]
fn habits_from_other_languages_get_a_hint() {
    for (source, hint) in [
        ("input.xs.length", "`len(…)`"),
        ("input.a or input.b", "`||`"),
        ("input.a | lower", "no filters"),
        ("input.a = 1", "`==`"),
        ("1 < 2 < 3", "`&&`"),
        ("!input.a", "`== false`"),
        ("{{ input.a }}", "bare expression"),
        ("json(input).a", "only a path"),
        ("True", "`true`"),
    ] {
        let help = error(source).diagnostic().help.concat();
        assert!(help.contains(hint), "{source}: {help}");
    }
}

#[test]
fn holes_are_found_without_regard_to_quotes() {
    let text = "{{{ a }}} {{}} '{{b}}' {{ '}' }}";
    assert_eq!(
        lwir::holes(text)
            .map(|hole| &text[hole])
            .collect::<Vec<_>>(),
        ["{{ a }}", "{{b}}"]
    );
}
