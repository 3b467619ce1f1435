//! The optimizer and the kind of context change no value, no error and no fuel.

use fastrand::Rng;
use flowexpr::{Context, Dialect, Engine, Error, Input, Program, Scratch, Type};
use serde_json::json;

use crate::generate::{self, Grammar};

fn outcome(program: &Program, context: Input<'_>, fuel: u64) -> (Result<String, Error>, u64) {
    let (scratch, mut text) = (Scratch::new(), String::new());
    let outcome = program.run_with_fuel(context, &scratch, fuel);
    (outcome.result.and_then(|value| program.write_json(value, &mut text)).map(|()| text), outcome.fuel)
}

pub fn assert_agreement(engine: &Engine, grammar: Grammar) {
    const PROGRAMS: usize = 1_500;
    let (mut rng, mut values) = (Rng::with_seed(1), 0);
    for _ in 0..PROGRAMS {
        let source = generate::expand(grammar, 'E', rng.usize(1..5), &mut rng);
        let (optimized, plain) =
            match (engine.expression(&source), engine.clone().without_optimizing().expression(&source)) {
                (Ok(optimized), Ok(plain)) => (optimized, plain),
                (optimized, plain) => {
                    assert_eq!(optimized.err(), plain.err(), "{source}");
                    continue;
                }
            };
        for _ in 0..2 {
            let tree = generate::context(&mut rng);
            let (text, prepared) = (tree.to_string(), Context::copy_of(&tree).unwrap());
            let (result, burned) = outcome(&plain, (&prepared).into(), 10_000);
            values += usize::from(result.is_ok());
            if let Ok(verdict @ ("true" | "false")) = result.as_deref() {
                assert_eq!(optimized.test(&prepared), Ok(verdict == "true"), "{source} on {text}");
            }
            for fuel in [10_000, burned, burned.saturating_sub(1), rng.u64(..=burned)] {
                let expected = outcome(&plain, (&prepared).into(), fuel);
                for context in [Input::from(&prepared), (&tree).into(), (&text).into()] {
                    assert_eq!(outcome(&optimized, context, fuel), expected, "{source} on {text} with {fuel} fuel");
                }
            }
        }
    }
    assert!(values > PROGRAMS, "only {values} runs gave a value");
}

#[test]
fn flow_agrees() {
    assert_agreement(&Engine::new(Dialect::Flow), generate::FLOW);
}

#[test]
fn flow_agrees_under_declared_types() {
    let fields = json!({"n": "int", "x": "float", "s": {"type": ["string", "null"]}, "b": "bool"});
    let record = json!({"type": "object", "properties": fields});
    let mut input = record.clone();
    input["properties"]["rows"] = json!({"type": "array", "items": record});
    input["properties"]["r"] = json!({"anyOf": [record, {"type": "null"}]});
    input["properties"]["ns"] = json!("list[float]");
    assert_agreement(&Engine::new(Dialect::Flow).with_types([("input", Type::new(&input).unwrap())]), generate::FLOW);
}
