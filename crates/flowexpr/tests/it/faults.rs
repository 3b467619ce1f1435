//! An error carries the fix for what it suggests, and the other faults of its source.

use flowexpr::{Context, Data, Dialect, Engine, Error, Fix, Scratch, Type};

const CONTEXT: &str = r#"{"user": {"name": 1, "full-name": 2, "a\"b": 3}, "steps": {"fetch": 4}, "input": {"ticketId": 5}}"#;

fn outcome(dialect: Dialect, source: &str) -> Result<(), Error> {
    let context = Context::try_from(Data::from_json(CONTEXT).unwrap()).unwrap();
    Engine::new(dialect)
        .expression(source)?
        .run(&context, &Scratch::new())
        .result
        .map(|_| ())
}

#[test]
fn the_guess_of_an_error_mends_it() {
    for (dialect, wrong, right) in [
        (Dialect::Flow, "usre.name", "user.name"),
        (Dialect::Flow, "user.nmae", "user.name"),
        (Dialect::Flow, "user['nmae']", "user['name']"),
        (
            Dialect::Flow,
            "([user] | first).nmae",
            "([user] | first).name",
        ),
        (Dialect::Flow, "user.full_name", r#"user["full-name"]"#),
        (Dialect::Flow, r#"user[r"a_b"]"#, r#"user["a\"b"]"#),
        (Dialect::Flow, "input.ticketid", "input.ticketId"),
        (Dialect::FlowCore, "input.ticketid", r#"input["ticketId"]"#),
        (Dialect::Flow, "user | lenght", "user | length"),
        (Dialect::Lwir, "inptu.ticketId", "input.ticketId"),
        (Dialect::Lwir, "input.ticketid", "input.ticketId"),
        (Dialect::Lwir, "coalesec(1, 2)", "coalesce(1, 2)"),
        (Dialect::Pyconveyor, "stepz.fetch", "steps.fetch"),
        (Dialect::Pyconveyor, "steps.fetsh", "steps.fetch"),
        (
            Dialect::Algal,
            r#"["gte",1,["get","usre","name"]]"#,
            r#"["gte",1,["get","user","name"]]"#,
        ),
    ] {
        let error = outcome(dialect, wrong).unwrap_err();
        let diagnostic = error.diagnostic();
        let Some(Fix {
            span, replacement, ..
        }) = &diagnostic.fix
        else {
            panic!("{wrong} has no fix: {error:#}")
        };
        assert_eq!(
            [
                &diagnostic.source[..span.start],
                replacement,
                &diagnostic.source[span.end..]
            ]
            .concat(),
            right
        );
        assert!(diagnostic.fix_is_guess, "{wrong}");
        outcome(dialect, right).unwrap();
    }
}

#[test]
fn no_fix_shows_a_key_that_came_from_a_value() {
    let error = outcome(Dialect::Flow, "(['hunter22'] | group_by(it)).hunter21").unwrap_err();
    assert_eq!(error.diagnostic().fix, None);
}

/// The kind and the text of each fault of a template.
fn faults(template: &str) -> Vec<String> {
    let types =
        [("n", "int"), ("xs", "list[int]")].map(|(name, ty)| (name, Type::parse(ty).unwrap()));
    let error = Engine::new(Dialect::Flow)
        .with_types(types)
        .template(&Data::from_json(template).unwrap())
        .unwrap_err();
    let describe = |fault: &Error| {
        format!(
            "{} {}",
            fault.kind().name(),
            &fault.diagnostic().source[fault.span().unwrap()]
        )
    };
    error.all().map(describe).collect()
}

#[test]
fn the_first_fault_is_the_error_and_the_others_follow_in_order() {
    assert_eq!(
        faults(
            r#"["{{ m }} {{ n | uper }} {{ 1 + * }} {{ xs | join }}", "{{ n | upper }} {{ (] }} {{ k }}"]"#
        ),
        [
            "syntax *",
            "unknown_name m",
            "unknown_function uper",
            "arity join",
            "type n",
            "syntax ]",
            "unknown_name k"
        ]
    );
}

#[test]
fn a_fault_causes_no_other() {
    for template in [
        r#""{{ xs | mapp(x, x + it) | sum + 1 }}""#,
        r#""{{ (n + 'a') | upper | length > 1 }}""#,
        r#""{{ nope.a | upper }}""#,
        r#""{{ n n '}} {{' }}""#,
        r#""{{ n + 'open }} {{ n }}""#,
    ] {
        assert_eq!(faults(template).len(), 1, "{template}");
    }
}

#[test]
fn the_number_of_faults_is_bounded() {
    assert!((20..=21).contains(&faults(&format!("\"{}\"", "{{ nope }}".repeat(500))).len()));
}
