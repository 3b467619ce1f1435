//! cel: a parsed expression over a shared environment. For a source that runs once, the optional Pratt parser takes
//! the place of the slower default.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use cel::parser::PrattParser;
use cel::{Context, Env, Value, extensions};

use crate::case::{Case, Entry, Interface, reason};

pub const NAME: &str = "cel";

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let mut env = Env::stdlib();
    let libraries = [
        env.add_extension(extensions::strings),
        env.add_extension(extensions::lists),
        env.add_extension(extensions::math),
        env.add_extension(extensions::encoders),
        env.add_extension(extensions::two_var_comprehensions),
    ];
    libraries
        .into_iter()
        .collect::<Result<(), _>>()
        .map_err(reason)?;
    let program = env.compile(source).map_err(reason)?;
    let env = Arc::new(env);
    let context_of = move |json: &serde_json::Value| {
        let mut context = Context::with_env(env.clone());
        for (name, value) in json.as_object().into_iter().flatten() {
            context.add_variable_from_value(name, with_signed_ints(value));
        }
        context
    };
    let values = case.values()?;
    let prepared = values.iter().map(&context_of).collect();
    match case.interface() {
        Interface::Prepared => Entry::new(prepared, move |context: &Context, results| {
            results.take(&program.execute(context), to_json)
        }),
        Interface::SerdeValue => Entry::new(values, move |value, results| {
            results.take(&program.execute(&context_of(value)), to_json)
        }),
        Interface::JsonText | Interface::Preparing => {
            Entry::new(case.texts(), move |text, results| {
                let context = context_of(&serde_json::from_str(text).unwrap());
                results.take(&program.execute(&context), to_json)
            })
        }
        Interface::Uncompiled => {
            let source = source.to_owned();
            Entry::new(prepared, move |context: &Context, results| {
                let expression = PrattParser::new().parse(black_box(&source)).unwrap();
                results.take(&context.resolve(&expression), to_json)
            })
        }
    }
}

fn to_json(value: &Value) -> serde_json::Value {
    value.json().unwrap_or_default()
}

/// Through serde a positive int becomes a `uint`, which CEL does not add to a literal.
fn with_signed_ints(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Array(items) => items
            .iter()
            .map(with_signed_ints)
            .collect::<Vec<_>>()
            .into(),
        serde_json::Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.clone(), with_signed_ints(value)))
            .collect::<HashMap<_, _>>()
            .into(),
        _ => json
            .as_i64()
            .map_or_else(|| cel::to_value(json).unwrap(), Value::Int),
    }
}
