//! Checks the properties of one source, whether it was mutated or generated.

use flowexpr::{Dialect, Engine, Error, Program};
use flowexpr_testkit::generate::Chooser;
use flowexpr_testkit::properties::{ProgramPair, assert_explained};
use serde_json::Value;

use crate::diagnostics::{assert_presentable, assert_reportable};

/// Gives `engine` budgets so small that a slow or large run shows work that was not paid for.
pub fn with_small_limits(engine: Engine, dialect: Dialect) -> Engine {
    let mut limits = dialect.limits();
    limits.fuel = 10_000;
    limits.result_bytes = 1 << 16;
    limits.compiled_pattern_bytes = 1 << 18;
    engine.with_limits(limits)
}

/// Compiles a source and, if it is accepted, runs and explains it on `context`. Returns the optimized program.
pub fn examine(
    engine: &Engine,
    compile: impl Fn(&Engine) -> Result<Program, Error>,
    context: &Value,
    chooser: &mut impl Chooser,
) -> Option<Program> {
    let pair = ProgramPair::compile(engine, compile)
        .inspect_err(assert_reportable)
        .ok()?;
    pair.optimized
        .warnings()
        .iter()
        .for_each(assert_presentable);
    if let Err(error) = pair.assert_agreement(context, chooser) {
        assert_reportable(&error);
    }
    assert_explained(&pair.optimized, context.into());
    Some(pair.optimized)
}
