//! minijinja: a compiled expression or template, over its own reference-counted `Value`.

use std::hint::black_box;

use minijinja::value::Serde;
use minijinja::{Environment, Expression, Template, Value};

use crate::{Answer, Contender, Document, Interface, Workload};

const NAME: &str = "minijinja";

pub fn contender(work: Workload, interface: Interface) -> Option<Contender> {
    let source = work.jinja?;
    let Workload { context: Document { text, value }, answer, .. } = work;
    let environment = &*Box::leak(Box::new(Environment::new()));
    let compiled = Compiled::new(environment, source, answer);
    let prepared = Value::from(Serde(value));
    Some(match interface {
        Interface::Prepared => Contender::new(NAME, move || compiled.is_right(black_box(&prepared).clone())),
        Interface::SerdeValue => Contender::new(NAME, move || compiled.is_right(Serde(black_box(value)).into())),
        Interface::JsonText => {
            Contender::new(NAME, move || compiled.is_right(serde_json::from_str(black_box(text)).unwrap()))
        }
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
        let expression = |expected| Self::Expression(environment.compile_expression(source).unwrap(), expected);
        match answer {
            Answer::Bool(expected) => expression(expected.into()),
            Answer::Int(expected) => expression(expected.into()),
            Answer::Text(expected) => Self::Template(environment.template_from_str(source).unwrap(), expected),
        }
    }

    fn is_right(&self, context: Value) -> bool {
        match self {
            Self::Expression(expression, expected) => expression.eval(context).unwrap() == *expected,
            Self::Template(template, expected) => template.render(context).unwrap() == *expected,
        }
    }
}
