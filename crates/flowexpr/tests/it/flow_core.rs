//! `flow-core` is `flow` without the extensions of its grammar.

use fastrand::Rng;
use flowexpr::{Dialect, Engine, ErrorKind};
use flowexpr_testkit::properties::assert_core_is_flow;
use flowexpr_testkit::{generate, grammars};

#[test]
fn whatever_it_accepts_means_the_same_in_flow() {
    const PIECES: [&str; 16] = [
        "", " ", "\n", "/*", "*/", "/", "r", "R", "_", ",", "not ", "'", "(", ".", "=>", "`",
    ];
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut source = generate::expand(grammars::of(Dialect::FlowCore), 'E', 3, &mut rng);
        // Damage leads to the edges of the grammar, where the two could part.
        for _ in 0..rng.usize(..3) {
            let at = source.floor_char_boundary(rng.usize(..=source.len()));
            source.replace_range(
                at..source.ceil_char_boundary(at + rng.usize(..2)),
                PIECES[rng.usize(..PIECES.len())],
            );
        }
        let compile = |dialect| Engine::new(dialect).expression(&source);
        accepted += usize::from(assert_core_is_flow(compile, &generate::context(&mut rng)));
    }
    assert!((1000..2500).contains(&accepted), "{accepted}");
}

#[test]
fn the_extensions_change_no_meaning() {
    let (mut rng, mut values) = (Rng::with_seed(2), 0);
    for _ in 0..500 {
        let plain = generate::expand(grammars::of(Dialect::FlowCore), 'E', 3, &mut rng);
        let (extended, context) = (
            generate::with_extensions(&plain, &mut rng),
            generate::context(&mut rng),
        );
        let result = |dialect, source: &str| {
            let program = Engine::new(dialect).expression(source);
            program
                .and_then(|program| program.eval_json(&context))
                .map_err(|error| error.kind())
        };
        let expected = result(Dialect::FlowCore, &plain);
        assert_eq!(result(Dialect::Flow, &extended), expected, "{extended}");
        values += usize::from(expected.is_ok());
    }
    assert!(values > 250, "{values}");
}

#[test]
fn it_refuses_each_extension_with_its_own_spelling() {
    for (extended, plain) in [
        ("input.ticketId", r#"input["ticketId"]"#),
        ("{URL: 1}", r#"{"URL": 1}"#),
        ("a and\n  b", "a and b"),
        ("not\na", "not a"),
        ("a/* b */+ 1", "a + 1"),
        ("c and a not in b", "c and not (a in b)"),
        ("[1,]", "[1]"),
        (r#"m[r"\d\"]"#, r#"m["\\d\\"]"#),
    ] {
        Engine::new(Dialect::Flow).expression(extended).unwrap();
        let error = Engine::new(Dialect::FlowCore)
            .expression(extended)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Syntax);
        let fix = error.diagnostic().fix.clone().unwrap();
        assert_eq!(
            [
                &extended[..fix.span.start],
                &fix.replacement,
                &extended[fix.span.end..]
            ]
            .concat(),
            plain
        );
        Engine::new(Dialect::FlowCore).expression(plain).unwrap();
    }
}
