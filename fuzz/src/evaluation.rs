//! Fuzzes well-formed programs on generated data. The input is the sequence of choices that generates them.

use std::sync::LazyLock;

use fastrand::Rng;
use flowexpr::{Dialect, Engine, Program};
use flowexpr_testkit::generate::{self, Chooser};
use flowexpr_testkit::properties::assert_sound;
use flowexpr_testkit::secrecy::assert_hides_secrets;
use flowexpr_testkit::{any_filter, grammars};
use serde_json::{Value, json};

use crate::input::Choices;
use crate::program::{self, with_small_limits};

const DEEPEST: usize = 8;

pub fn examine(input: &[u8]) {
    let Some((seed, choices)) = input.split_first_chunk() else {
        return;
    };
    let (mut rng, mut choices) = (
        Rng::with_seed(u32::from_le_bytes(*seed).into()),
        Choices(choices),
    );
    let depth = 1 + choices.below(DEEPEST);
    match choices.below(2) {
        0 => well_typed(depth, &mut choices, &mut rng),
        _ => any_filter(depth, &mut choices, &mut rng),
    }
}

fn well_typed(depth: usize, choices: &mut Choices<'_>, rng: &mut Rng) {
    static ENGINES: LazyLock<Vec<(Dialect, Engine)>> = LazyLock::new(|| {
        let typed = Engine::new(Dialect::Flow).with_types([("input", grammars::input_type())]);
        let untyped = Dialect::ALL.map(|dialect| (dialect, Engine::new(dialect)));
        untyped
            .into_iter()
            .chain([(Dialect::Flow, typed)])
            .collect()
    });
    let (dialect, engine) = ENGINES[choices.below(ENGINES.len())].clone();
    let source = generate::expand(grammars::of(dialect), 'E', depth, choices);
    examine_with_secret(
        &with_small_limits(engine, dialect),
        &source,
        &generate::context(rng),
        rng,
    );
}

fn any_filter(depth: usize, choices: &mut Choices<'_>, rng: &mut Rng) {
    static ENGINES: LazyLock<Vec<Engine>> = LazyLock::new(any_filter::engines);
    // Without types, fewer programs are refused before they run.
    let typed = ENGINES.get(choices.below(2 * ENGINES.len()));
    let engine = with_small_limits(
        typed.cloned().unwrap_or_else(|| Engine::new(Dialect::Flow)),
        Dialect::Flow,
    );
    let (source, context) = (
        any_filter::program('E', depth, choices),
        json!({"i": any_filter::data(rng, 0)}),
    );
    let program = examine_with_secret(&engine, &source, &context, rng);
    if let Some(program) = program.filter(|_| typed.is_some()) {
        assert_sound(&program, [&context]);
    }
}

/// Examines `source`, and then checks its secrecy with one of the paths that it reads as the secret.
fn examine_with_secret(
    engine: &Engine,
    source: &str,
    context: &Value,
    rng: &mut Rng,
) -> Option<Program> {
    let program = program::examine(engine, |engine| engine.expression(source), context, rng)?;
    if let Some(secret) = rng.choice(program.reads()) {
        assert_hides_secrets(&program, context, &[secret], rng);
    }
    Some(program)
}
