//! The cases in `cases/`, on prepared contexts.

use std::hint::black_box;

use flowexpr::{Context, Data, Engine, Scratch, ToValue};
use harness::case::{Case, Entry, reason, serve};

/// The most that algal's contract allows.
const ALGAL_FUEL: u64 = 1_000_000;

fn main() {
    serve(enter);
}

fn enter(case: &Case) -> Result<Entry, String> {
    let name = |key| case.text(key).unwrap_or_default();
    let engine = Engine::new(name("dialect").parse().map_err(reason)?);
    let limits = engine.dialect().limits();
    let engine = engine.with_limits(limits.with_fuel(limits.fuel.max(ALGAL_FUEL)));
    let source = Data::copy_of(case.source()).map_err(reason)?;
    let program = engine
        .compile(name("mode").parse().map_err(reason)?, source.to_value())
        .map_err(reason)?;
    let context = Context::from_json(&case.context().to_string()).map_err(reason)?;
    let answer = program.eval(&context).map_err(reason)?;
    if name("mode") == "condition" {
        return Ok(Entry::new(answer, move || {
            black_box(&program.test(black_box(&context))).is_ok()
        }));
    }
    let mut scratch = Scratch::new();
    Ok(Entry::new(answer, move || {
        scratch.reset();
        black_box(&program.run(black_box(&context), &scratch).result).is_ok()
    }))
}
