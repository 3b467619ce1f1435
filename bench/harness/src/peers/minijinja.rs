//! minijinja: a compiled expression or template, over its own reference-counted `Value`.

use std::hint::black_box;

use minijinja::value::Serde;
use minijinja::{Environment, Expression, Template, Value};

use crate::case::{Case, Entry, reason};
use crate::{Answer, Contender, Document, Interface, Workload};

pub const NAME: &str = "minijinja";

pub fn contender(work: Workload, interface: Interface) -> Option<Contender> {
    let source = work.jinja?;
    let Workload {
        context: Document { text, value },
        answer,
        ..
    } = work;
    let environment = &*Box::leak(Box::new(Environment::new()));
    let compiled = Compiled::new(environment, source, answer);
    let prepared = Value::from(Serde(value));
    Some(match interface {
        Interface::Prepared => Contender::new(NAME, move || {
            compiled.is_right(black_box(&prepared).clone())
        }),
        Interface::SerdeValue => Contender::new(NAME, move || {
            compiled.is_right(Serde(black_box(value)).into())
        }),
        Interface::JsonText => Contender::new(NAME, move || {
            compiled.is_right(serde_json::from_str(black_box(text)).unwrap())
        }),
        Interface::Uncompiled => Contender::new(NAME, move || {
            Compiled::new(environment, black_box(source), answer).is_right(prepared.clone())
        }),
    })
}

/// Compiled source, with the answer that it should give.
enum Compiled {
    Expression(Expression<'static, 'static>, Value),
    Template(Template<'static, 'static>, &'static str),
}

impl Compiled {
    fn new(environment: &'static Environment, source: &'static str, answer: Answer) -> Self {
        let expression =
            |expected| Self::Expression(environment.compile_expression(source).unwrap(), expected);
        match answer {
            Answer::Bool(expected) => expression(expected.into()),
            Answer::Int(expected) => expression(expected.into()),
            Answer::Text(expected) => {
                Self::Template(environment.template_from_str(source).unwrap(), expected)
            }
        }
    }

    fn is_right(&self, context: Value) -> bool {
        match self {
            Self::Expression(expression, expected) => {
                expression.eval(context).unwrap() == *expected
            }
            Self::Template(template, expected) => template.render(context).unwrap() == *expected,
        }
    }
}

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let (environment, source) = (
        &*Box::leak(Box::new(Environment::new())),
        &*source.to_owned().leak(),
    );
    let prepared = Value::from(Serde(case.context()));
    if case.text("mode") == Some("text") {
        let template = environment.template_from_str(source).map_err(reason)?;
        let answer = template.render(prepared.clone()).map_err(reason)?;
        return Ok(Entry::new(answer.into(), move || {
            black_box(&template.render(prepared.clone())).is_ok()
        }));
    }
    let expression = environment.compile_expression(source).map_err(reason)?;
    let answer =
        serde_json::to_value(expression.eval(prepared.clone()).map_err(reason)?).map_err(reason)?;
    Ok(Entry::new(answer, move || {
        black_box(&expression.eval(prepared.clone())).is_ok()
    }))
}
