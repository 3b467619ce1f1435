//! minijinja: a compiled expression or template, over its own reference-counted `Value`.

use std::hint::black_box;

use minijinja::value::Serde;
use minijinja::{Environment, Error, Expression, Template, Value};
use serde_json::json;

use crate::case::{Case, Entry, Interface, Results, reason};

pub const NAME: &str = "minijinja";

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let environment = &*Box::leak(Box::new(Environment::new()));
    let (source, is_text) = (
        &*source.to_owned().leak(),
        case.text("mode") == Some("text"),
    );
    let compile = move || Compiled::new(environment, black_box(source), is_text);
    let compiled = compile().map_err(reason)?;
    let values = case.values()?;
    let prepared = values.iter().map(|json| Value::from(Serde(json))).collect();
    match case.interface() {
        Interface::Prepared => Entry::new(prepared, move |context: &Value, results| {
            compiled.run(context.clone(), results)
        }),
        Interface::SerdeValue => Entry::new(values, move |value, results| {
            compiled.run(Serde(value).into(), results)
        }),
        Interface::JsonText | Interface::Preparing => {
            Entry::new(case.texts(), move |text, results| {
                compiled.run(serde_json::from_str(text).unwrap(), results)
            })
        }
        Interface::Uncompiled => Entry::new(prepared, move |context: &Value, results| {
            compile().unwrap().run(context.clone(), results)
        }),
    }
}

enum Compiled {
    Expression(Expression<'static, 'static>),
    Template(Template<'static, 'static>),
}

impl Compiled {
    fn new(
        environment: &'static Environment,
        source: &'static str,
        is_text: bool,
    ) -> Result<Self, Error> {
        if is_text {
            environment.template_from_str(source).map(Self::Template)
        } else {
            environment.compile_expression(source).map(Self::Expression)
        }
    }

    #[inline(always)]
    fn run(&self, context: Value, results: Results<'_>) -> bool {
        match self {
            Self::Expression(code) => results.take(&code.eval(context), |value| json!(value)),
            Self::Template(code) => results.take(&code.render(context), |text| json!(text)),
        }
    }
}
