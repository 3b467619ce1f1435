//! flowexpr as a contender, for the suites in `src/bin`.

use std::hint::black_box;

use flowexpr::{Context, Dialect, Engine, Input, Program, Scratch, Value};
use harness::{Answer, Contender, Document, Interface, Workload};

const NAME: &str = "flowexpr";

/// flowexpr doing `work` in the `flow` dialect.
pub fn contender(work: Workload, interface: Interface) -> Contender {
    let Workload {
        context: Document { text, value },
        answer,
        flow: source,
        ..
    } = work;
    let engine = Engine::new(Dialect::Flow);
    let program = compile(&engine, source, answer);
    let prepared = Context::from_json(text).unwrap();
    let mut scratch = Scratch::new();
    match interface {
        Interface::Prepared => Contender::new(NAME, move || {
            gives(&program, black_box(&prepared), &mut scratch, answer)
        }),
        Interface::SerdeValue => Contender::new(NAME, move || {
            gives(&program, black_box(value), &mut scratch, answer)
        }),
        Interface::JsonText => Contender::new(NAME, move || {
            gives(&program, black_box(text), &mut scratch, answer)
        }),
        Interface::Uncompiled => Contender::new(NAME, move || {
            gives(
                &compile(&engine, black_box(source), answer),
                &prepared,
                &mut scratch,
                answer,
            )
        }),
    }
}

fn compile(engine: &Engine, source: &str, answer: Answer) -> Program {
    match answer {
        Answer::Bool(_) => engine.condition(source),
        Answer::Int(_) => engine.expression(source),
        Answer::Text(_) => engine.text(source),
    }
    .unwrap()
}

#[inline(always)]
fn gives<'a>(
    program: &'a Program,
    input: impl Into<Input<'a>>,
    scratch: &'a mut Scratch,
    answer: Answer,
) -> bool {
    if let Answer::Bool(expected) = answer {
        return program.test(input).unwrap() == expected;
    }
    scratch.reset();
    match (program.run(input, scratch).result.unwrap(), answer) {
        (Value::Int(result), Answer::Int(expected)) => result == expected,
        (Value::Str(result), Answer::Text(expected)) => result == expected,
        _ => false,
    }
}
