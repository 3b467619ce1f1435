//! flowexpr on the cases in `cases/`, through each of its Rust interfaces.

use std::hint::black_box;

use flowexpr::{Context, Data, Engine, Input, Mode, Program, Scratch, ToValue};
use harness::case::{Case, Entry, Interface, Results, reason, serve};
use serde_json::json;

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
    let mode: Mode = name("mode").parse().map_err(reason)?;
    let source = Data::copy_of(case.source()).map_err(reason)?;
    let compile = move || engine.compile(mode, black_box(&source).to_value());
    let (program, mut scratch) = (compile().map_err(reason)?, Scratch::new());
    macro_rules! entry {
        ($inputs:expr, |$input:ident| $program:expr, $context:expr) => {
            Entry::new(
                $inputs,
                #[inline(always)]
                move |$input, results| evaluate($program, mode, $context, &mut scratch, results),
            )
        };
    }
    let prepared = case.contexts(Context::from_json)?;
    match case.interface() {
        Interface::Prepared => entry!(prepared, |context| &program, context),
        Interface::SerdeValue => entry!(case.values()?, |value| &program, value),
        Interface::JsonText => entry!(case.texts(), |text| &program, text),
        Interface::Uncompiled => entry!(prepared, |context| &compile().unwrap(), context),
        Interface::Preparing => entry!(
            case.texts(),
            |text| &program,
            &Context::from_json(text).unwrap()
        ),
    }
}

#[inline(always)]
fn evaluate<'a>(
    program: &'a Program,
    mode: Mode,
    context: impl Into<Input<'a>>,
    scratch: &'a mut Scratch,
    results: Results<'_>,
) -> bool {
    if mode == Mode::Condition {
        return results.take(&program.test(context), |verdict| json!(verdict));
    }
    scratch.reset();
    results.take(&program.run(context, scratch).result, |&value| {
        let mut text = String::new();
        program.write_json(value, &mut text).unwrap();
        serde_json::from_str(&text).unwrap()
    })
}
