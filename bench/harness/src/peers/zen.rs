//! zen-expression: compiled bytecode on a reused VM, and a reused `Isolate` for compiling.

use std::hint::black_box;

use zen_expression::vm::VM;
use zen_expression::{Isolate, IsolateError, Scope, Variable, compile_expression};

use crate::case::{Case, Entry, reason};
use crate::{Answer, Contender, Document, Interface, Workload};

pub const NAME: &str = "zen-expression";

pub fn contender(work: Workload, interface: Interface) -> Option<Contender> {
    let source = work.zen?;
    let Workload {
        context: Document { text, value },
        answer,
        ..
    } = work;
    let expression = compile_expression(source).unwrap();
    let mut vm = VM::new();
    Some(match interface {
        Interface::Prepared => {
            let scope = Scope::new(value.into());
            Contender::new(NAME, move || {
                is(
                    expression.evaluate_with_scope(black_box(&scope), &mut vm),
                    answer,
                )
            })
        }
        Interface::SerdeValue => Contender::new(NAME, move || {
            is(
                expression.evaluate_with(black_box(value).into(), &mut vm),
                answer,
            )
        }),
        Interface::JsonText => Contender::new(NAME, move || {
            let context = serde_json::from_str(black_box(text)).unwrap();
            is(expression.evaluate_with(context, &mut vm), answer)
        }),
        Interface::Uncompiled => {
            let mut isolate = Isolate::with_environment(value.into());
            Contender::new(NAME, move || {
                is(isolate.run_standard(black_box(source)), answer)
            })
        }
    })
}

#[inline(always)]
fn is(result: Result<Variable, IsolateError>, answer: Answer) -> bool {
    let result = result.unwrap();
    match answer {
        Answer::Bool(expected) => result.as_bool() == Some(expected),
        Answer::Int(expected) => result.as_number() == Some(expected.into()),
        Answer::Text(expected) => result.as_str() == Some(expected),
    }
}

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let expression = compile_expression(source).map_err(reason)?;
    let (scope, mut vm) = (Scope::new(case.context().into()), VM::new());
    let answer = expression
        .evaluate_with_scope(&scope, &mut vm)
        .map_err(reason)?
        .to_value();
    Ok(Entry::new(answer, move || {
        black_box(&expression.evaluate_with_scope(black_box(&scope), &mut vm)).is_ok()
    }))
}
