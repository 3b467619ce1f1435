//! The optimizer and the kind of context change no value, no error and no fuel.

use fastrand::Rng;
use flowexpr::{Dialect, Engine};
use flowexpr_testkit::properties::ProgramPair;
use flowexpr_testkit::{generate, grammars};

fn assert_agreement(engine: &Engine, dialect: Dialect) {
    const PROGRAMS: usize = 1_500;
    let (mut rng, mut values) = (Rng::with_seed(1), 0);
    for _ in 0..PROGRAMS {
        let source = generate::expand(grammars::of(dialect), 'E', rng.usize(1..5), &mut rng);
        let Ok(pair) = ProgramPair::compile(engine, |engine| engine.expression(&source)) else {
            continue;
        };
        for _ in 0..2 {
            values += usize::from(
                pair.assert_agreement(&generate::context(&mut rng), &mut rng)
                    .is_ok(),
            );
        }
    }
    assert!(values > PROGRAMS, "only {values} runs gave a value");
}

#[test]
fn in_every_dialect() {
    for dialect in Dialect::ALL {
        assert_agreement(&Engine::new(dialect), dialect);
    }
}

#[test]
fn under_declared_types() {
    assert_agreement(
        &Engine::new(Dialect::Flow).with_types([("input", grammars::input_type())]),
        Dialect::Flow,
    );
}
