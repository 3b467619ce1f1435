//! A fix changes what it is about, and no more of the file.

use flowexpr_workflow::{Profile, apply_fixes, check};

fn file(lines: &str) -> String {
    format!(
        "flow: 1\ninputs: {{a: \"bool\", b: \"bool\", xs: \"list[bool]\"}}\nsteps:\n  - id: s\n    {lines}\n"
    )
}

fn fixed(text: &str) -> String {
    match apply_fixes(text, &check(text, None, &Profile::default())) {
        (text, 0) => text,
        (text, _) => fixed(&text),
    }
}

#[test]
fn a_fix_keeps_the_line_breaks_of_a_folded_string() {
    for (before, after) in [
        ("inputs.a &&↵inputs.b", "inputs.a and↵inputs.b"),
        ("inputs.a↵&& inputs.b", "inputs.a↵and inputs.b"),
        ("inputs.a ↵|| inputs.b", "inputs.a ↵or inputs.b"),
        ("inputs.a&& ↵inputs.b", "inputs.a and ↵inputs.b"),
        ("inputs.a↵AND↵inputs.b", "inputs.a↵and↵inputs.b"),
        ("inputs.a  &&  inputs.b", "inputs.a  and  inputs.b"),
        ("inputs.a &&↵!↵inputs.b", "inputs.a and↵not↵inputs.b"),
        (
            "inputs.a ?↵inputs.b :↵false",
            "inputs.b if↵inputs.a else↵false",
        ),
    ] {
        for (open, close) in [(">-↵", ""), ("'", "'"), ("\"", "\""), ("", "")] {
            for line_end in ["\n", "\r\n"] {
                let written = |when| {
                    file(&format!("when: {open}{when}{close}").replace('↵', "\n      "))
                        .replace('\n', line_end)
                };
                // Without quotes, a colon at the end of a line makes a key.
                if !(open.is_empty() && before.contains(':')) {
                    assert_eq!(fixed(&written(before)), written(after));
                    assert!(
                        check(&written(after), None, &Profile::default())
                            .iter()
                            .all(|finding| !finding.is_error())
                    );
                }
            }
        }
    }
}

#[test]
fn a_string_that_is_also_a_command_is_left_alone() {
    let text = file("when: &both true && false\n    run: *both");
    assert_eq!(check(&text, None, &Profile::default())[0].code(), "syntax");
    assert_eq!(fixed(&text), text);
}
