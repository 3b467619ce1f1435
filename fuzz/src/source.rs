//! Fuzzes any text as a source. The input is a digit for the mode, the source and, as JSON, its context, the types of
//! its roots and the type of its result.

use std::hint::black_box;

use fastrand::Rng;
use flowexpr::{Data, Dialect, Engine, Error, Mode, Program, Type};
use flowexpr_testkit::properties::assert_core_is_flow;
use serde_json::{Map, Value};

use crate::diagnostics::{assert_reportable, assert_within};
use crate::input::texts;
use crate::program;

pub fn examine(dialect: Dialect, input: &[u8]) {
    let [digit, source, context, roots, result] = texts(input);
    let mode = Mode::ALL[digit.bytes().next().map_or(0, usize::from) % Mode::ALL.len()];
    let Ok(engine) = typed(Engine::new(dialect), &roots, &result).inspect_err(assert_reportable)
    else {
        return;
    };

    let template = Data::from_json(&source).unwrap_or_else(|_| Data::from(&*source));
    let compile = |engine: &Engine| match mode {
        Mode::Expr => engine.expression(&source),
        Mode::Condition => engine.condition(&source),
        Mode::Text => engine.text(&source),
        _ => engine.template(&template),
    };
    let (engine, context) = (
        program::with_small_limits(engine, dialect),
        Value::Object(map(&context)),
    );
    if let Some(program) = program::examine(
        &engine,
        compile,
        &context,
        &mut Rng::with_seed(input.len() as u64),
    ) {
        analyse(&program);
    }
    if dialect == Dialect::Flow {
        assert_core_is_flow(
            |dialect| compile(&program::with_small_limits(Engine::new(dialect), dialect)),
            &context,
        );
    }
    if dialect != Dialect::Algal && mode != Mode::Template {
        let references = engine.references(mode, flowexpr::Value::Str(&source));
        references
            .iter()
            .flat_map(|reference| &reference.spans)
            .for_each(|span| assert_within(&source, span));
    }
}

fn map(text: &str) -> Map<String, Value> {
    serde_json::from_str(text).unwrap_or_default()
}

fn typed(mut engine: Engine, roots: &str, result: &str) -> Result<Engine, Error> {
    for (root, declaration) in map(roots) {
        engine = engine.with_types([(root, Type::new(&declaration)?)]);
    }
    Ok(match Data::from_json(result) {
        Ok(declaration) => engine.with_returns(Type::new(&declaration)?),
        Err(_) => engine,
    })
}

/// Asks all that a host may ask of a program without running it.
fn analyse(program: &Program) {
    black_box((program.reads(), program.references(), program.passthrough()));
    black_box((
        program.result_type().to_string(),
        program.foregone_verdict(),
        program.filled_with("0"),
    ));
}
