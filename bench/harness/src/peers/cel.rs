//! cel: a parsed expression over a shared environment, and the optional Pratt parser in place of the slower default.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use cel::parser::PrattParser;
use cel::{Context, Env, IdedExpr, ResolveResult, Value, extensions};

use crate::case::{Case, Entry, reason};
use crate::{Answer, Contender, Document, Interface, Workload};

pub const NAME: &str = "cel";

pub fn contender(work: Workload, interface: Interface) -> Option<Contender> {
    let source = work.cel?;
    let Workload {
        context: Document { text, value },
        answer,
        ..
    } = work;
    let expression = parse(source);
    let mut functions = Context::with_env(Arc::new(Env::stdlib()));
    functions.add_function("sum", sum).unwrap();
    Some(match interface {
        Interface::Prepared => {
            let context = with_variables(functions, value);
            Contender::new(NAME, move || {
                is(black_box(&context).resolve(&expression), answer)
            })
        }
        Interface::SerdeValue => Contender::new(NAME, move || {
            is(
                with_variables(functions.new_inner_scope(), black_box(value)).resolve(&expression),
                answer,
            )
        }),
        Interface::JsonText => Contender::new(NAME, move || {
            let value = serde_json::from_str(black_box(text)).unwrap();
            is(
                with_variables(functions.new_inner_scope(), &value).resolve(&expression),
                answer,
            )
        }),
        Interface::Uncompiled => {
            let context = with_variables(functions, value);
            Contender::new(NAME, move || {
                is(context.resolve(&parse(black_box(source))), answer)
            })
        }
    })
}

fn parse(source: &str) -> IdedExpr {
    PrattParser::new().parse(source).unwrap()
}

fn with_variables<'p, 'v>(
    mut context: Context<'p, 'v>,
    variables: &serde_json::Value,
) -> Context<'p, 'v> {
    for (name, value) in variables.as_object().unwrap() {
        context.add_variable(name, value).unwrap();
    }
    context
}

/// CEL has neither a sum nor a fold.
fn sum(items: Arc<Vec<Value>>) -> i64 {
    let amount = |item: &Value| match *item {
        Value::UInt(amount) => amount.cast_signed(),
        _ => panic!("sum takes unsigned integers"),
    };
    items.iter().map(amount).sum()
}

fn is(result: ResolveResult, answer: Answer) -> bool {
    match (result.unwrap(), answer) {
        (Value::Bool(result), Answer::Bool(expected)) => result == expected,
        (Value::Int(result), Answer::Int(expected)) => result == expected,
        (Value::String(result), Answer::Text(expected)) => *result == expected,
        _ => false,
    }
}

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
    let mut context = Context::with_env(Arc::new(env));
    for (name, value) in case.context().as_object().into_iter().flatten() {
        context.add_variable_from_value(name, with_signed_ints(value));
    }
    let answer = program
        .execute(&context)
        .map_err(reason)?
        .json()
        .map_err(reason)?;
    Ok(Entry::new(answer, move || {
        black_box(&program.execute(black_box(&context))).is_ok()
    }))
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
