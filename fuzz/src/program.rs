//! All that is done with a source, whether it was mutated or generated.

use flowexpr::{Dialect, Engine, Error, Limits, Program};
use flowexpr_testkit::generate::Dice;
use flowexpr_testkit::properties::{Twins, assert_explained};
use serde_json::Value;

use crate::diagnostics::{assert_presentable, assert_reportable};

/// With budgets so small that a slow or large run shows work that was not paid for.
pub fn frugal(engine: Engine, dialect: Dialect) -> Engine {
    let limits = Limits { fuel: 10_000, result_bytes: 1 << 16, compiled_pattern_bytes: 1 << 18, ..dialect.limits() };
    engine.with_limits(limits)
}

/// Compiles, and runs and explains what is accepted on `context`.
pub fn examine(
    engine: &Engine,
    compile: impl Fn(&Engine) -> Result<Program, Error>,
    context: &Value,
    dice: &mut impl Dice,
) -> Option<Program> {
    let twins = Twins::compile(engine, compile).inspect_err(assert_reportable).ok()?;
    twins.optimized.warnings().iter().for_each(assert_presentable);
    if let Err(error) = twins.assert_agreement(context, dice) {
        assert_reportable(&error);
    }
    assert_explained(&twins.optimized, context.into());
    Some(twins.optimized)
}
