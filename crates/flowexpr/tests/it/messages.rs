//! What errors and warnings say.

use flowexpr::{Diagnostic, Dialect, Engine};
use serde_json::json;

fn diagnostic(source: &str) -> Option<Diagnostic> {
    let context = json!({"steps": {"fetch-data": {"output": 1}, "run": 1}, "job": {"name": "lint", "tags": []}});
    match Engine::new(Dialect::Flow).expression(source) {
        Ok(program) => program
            .warnings()
            .first()
            .cloned()
            .or_else(|| Some(program.eval(&context).err()?.diagnostic().clone())),
        Err(error) => Some(error.diagnostic().clone()),
    }
}

const TRAPS: [(&str, &str); 21] = [
    ("steps.fetch-data.output", r#"steps["fetch-data"].output"#),
    ("steps.run-a.output", r#"steps["run-a"].output"#),
    ("xs | first.name", "(xs | first).name"),
    ("not(a)", "not (a)"),
    ("a&&b", "a and b"),
    ("a || b", "a or b"),
    ("!a", "not a"),
    ("a = b", "a == b"),
    ("a.b ?? 0", "a.b | default(0)"),
    ("c ? a : b", "a if c else b"),
    ("len(a) > 1", "a | length > 1"),
    ("a == True", "a == true"),
    ("None", "null"),
    ("1.5h", "1h30m"),
    ("30m1h", "1h30m"),
    ("- a", "-a"),
    (r#""\d""#, r#""\\d""#),
    ("a < b < c", "a < b and b < c"),
    ("not a == b", "not (a == b)"),
    ("-1 | abs", "(-1) | abs"),
    ("a + b | round", "(a + b) | round"),
];

#[test]
fn each_trap_has_the_fix_that_its_author_meant() {
    for (written, meant) in TRAPS {
        let fix = diagnostic(written)
            .unwrap()
            .fix
            .unwrap_or_else(|| panic!("{written} has no fix"));
        let mut fixed = written.to_owned();
        fixed.replace_range(fix.span, &fix.replacement);
        assert_eq!(fixed, meant);
        assert_eq!(
            Engine::new(Dialect::Flow)
                .expression(&fixed)
                .unwrap()
                .warnings(),
            []
        );
    }
}

#[test]
fn reports_read_well() {
    let others = [
        "job.nmae",
        "job.owner",
        "jbo",
        "job.name.first",
        "job.tags[0]",
        "job[job.name]",
        "job.tags | first",
        "job.name + 1",
        "job.name | lenght",
        "job.name | split",
        "job.name and true",
        "job.name | matches('(')",
        "job.name.upper()",
        "(1",
        "1 +",
    ];
    let sources = TRAPS.map(|(written, _)| written).into_iter().chain(others);
    insta::assert_snapshot!(
        sources
            .map(|source| diagnostic(source).unwrap().render(None, false))
            .collect::<Vec<_>>()
            .join("\n\n")
    );
}

#[test]
fn an_error_in_a_template_names_its_string() {
    let program = Engine::new(Dialect::Flow)
        .template(&json!({"a": "{{ 1 }}", "with": [0, "to {{ job.x }}"]}))
        .unwrap();
    let error = program.eval(r#"{"job": {}}"#).unwrap_err();
    assert_eq!(error.to_string(), "with[1]: `job` has no key `x`");
    assert_eq!(&error.diagnostic().source[error.span().unwrap()], "x");
}

#[test]
fn no_error_shows_a_value_from_the_context() {
    let context = json!({"s": "hunter2(", "m": {"k": "hunter2("}, "t": "2027-01-01T00:00:00Z"});
    let names = Dialect::Flow
        .functions()
        .iter()
        .flat_map(|(_, functions)| *functions)
        .map(|function| function.name());
    let calls = names.flat_map(|name| {
        [
            "s | {}",
            "s | {}(s)",
            "t | {}(s)",
            "s | {}(s, s)",
            "[s, m] | {}",
        ]
        .map(|call| call.replace("{}", name))
    });
    let mut errors = 0;
    for source in calls.chain(["m[s]", "s - t", "s + 1h", "s and true", "m < s"].map(String::from))
    {
        if let Ok(Err(error)) = Engine::new(Dialect::Flow)
            .expression(&source)
            .map(|program| program.eval(&context))
        {
            assert!(
                !format!("{error:#} {}", error.to_json()).contains("hunter2"),
                "{error:#}"
            );
            errors += 1;
        }
    }
    assert!(errors > 80);
}
