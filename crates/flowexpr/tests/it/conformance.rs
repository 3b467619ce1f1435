//! Every recorded case, on each kind of context and with and without the optimizer.

use std::collections::BTreeMap;

use flowexpr::{Data, Dialect, Engine, Error, Input, Program, Scratch, ToValue, Type};
use flowexpr_testkit::cases;
use flowexpr_testkit::contexts::Contexts;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case<'l> {
    id: String,
    dialect: String,
    mode: String,
    #[serde(borrow)]
    source: &'l RawValue,
    #[serde(borrow)]
    context: Option<&'l RawValue>,
    fuel: Option<Value>,
    types: Option<BTreeMap<String, Value>>,
    returns: Option<Value>,
    expect: Value,
}

impl Case<'_> {
    fn compile(&self, optimized: bool, context: Input<'_>) -> Result<Program, Error> {
        let mut engine = Engine::new(self.dialect.parse()?);
        if let Some(types) = &self.types {
            engine = engine.with_types(
                types
                    .iter()
                    .map(|(root, ty)| Ok((root, Type::new(ty)?)))
                    .collect::<Result<Vec<_>, Error>>()?,
            );
        }
        if let Some(returns) = &self.returns {
            engine = engine.with_returns(Type::new(returns)?);
        }
        let engine = if optimized {
            engine
        } else {
            engine.without_optimizing()
        };
        engine.compile_for(
            self.mode.parse()?,
            Data::from_json(self.source.get())?.to_value(),
            context,
        )
    }

    fn respond(&self, optimized: bool, context: Input<'_>) -> Value {
        let failure =
            |error: Error| serde_json::from_str::<Value>(&error.to_json().to_string()).unwrap();
        let program = match self.compile(optimized, context) {
            Ok(program) => program,
            Err(error) => return json!({"error": failure(error)}),
        };
        let scratch = Scratch::new();
        let dialect: Dialect = self.dialect.parse().unwrap();
        let fuel = self
            .fuel
            .as_ref()
            .map(|fuel| dialect.budget(&Data::copy_of(fuel).unwrap()).unwrap());
        let outcome = fuel.map_or_else(
            || program.run(context, &scratch),
            |fuel| program.run_with_fuel(context, &scratch, fuel),
        );
        let mut text = String::new();
        match outcome
            .result
            .and_then(|value| program.write_json(value, &mut text))
        {
            Ok(()) => {
                json!({"value": serde_json::from_str::<Value>(&text).unwrap(), "fuel": outcome.fuel})
            }
            Err(error) => json!({"error": failure(error), "fuel": outcome.fuel}),
        }
    }
}

#[test]
fn every_case_gives_its_result_in_every_way() {
    let mut failures = Vec::new();
    for line in cases::lines() {
        let case: Case<'_> = serde_json::from_str(&line).unwrap();
        if case.mode == "document" {
            continue;
        }
        let contexts = Contexts::from_json(case.context.map_or("{}", RawValue::get));
        let plain = case.respond(false, (&contexts.prepared).into());
        if !cases::passes(&case.expect, &plain) {
            failures.push(format!(
                "{} {}: {:.200}\n  want {}\n  got  {plain}",
                case.dialect,
                case.id,
                case.source.get(),
                case.expect
            ));
        }
        for (form, context) in contexts.forms() {
            let response = case.respond(true, context);
            if response != plain {
                failures.push(format!(
                    "{} {} differs on {form}:\n  {plain}\n  {response}",
                    case.dialect, case.id
                ));
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} failures\n{}",
        failures.len(),
        failures[..failures.len().min(25)].join("\n")
    );
}
