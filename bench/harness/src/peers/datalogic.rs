//! datalogic-rs: `Engine::evaluate` with a reused arena and a borrowed result.

use std::hint::black_box;

use datalogic_rs::bumpalo::Bump;
use datalogic_rs::{DataValue, Engine, ParsedData, Result};

use crate::case::{Case, Entry, reason};
use crate::{Answer, Contender, Document, Interface, Workload};

pub const NAME: &str = "datalogic-rs";

pub fn contender(work: Workload, interface: Interface) -> Option<Contender> {
    let source = work.json_logic?;
    let Workload {
        context: Document { text, value },
        answer,
        ..
    } = work;
    let engine = Engine::new();
    let logic = engine.compile(source).unwrap();
    let prepared = ParsedData::from_json(text).unwrap();
    let mut arena = Bump::new();
    Some(match interface {
        Interface::Prepared => Contender::new(NAME, move || {
            arena.reset();
            is(
                engine.evaluate(&logic, black_box(&prepared), &arena),
                answer,
            )
        }),
        Interface::SerdeValue => Contender::new(NAME, move || {
            arena.reset();
            is(engine.evaluate(&logic, black_box(value), &arena), answer)
        }),
        Interface::JsonText => Contender::new(NAME, move || {
            arena.reset();
            is(engine.evaluate(&logic, black_box(text), &arena), answer)
        }),
        Interface::Uncompiled => {
            // Folding does not pay for a rule that runs once.
            let engine = Engine::builder().with_constant_folding(false).build();
            Contender::new(NAME, move || {
                arena.reset();
                let logic = engine.compile(black_box(source)).unwrap();
                is(engine.evaluate(&logic, &prepared, &arena), answer)
            })
        }
    })
}

#[inline(always)]
fn is(result: Result<&DataValue>, answer: Answer) -> bool {
    let result = result.unwrap();
    match answer {
        Answer::Bool(expected) => result.as_bool() == Some(expected),
        Answer::Int(expected) => result.as_i64() == Some(expected),
        Answer::Text(expected) => result.as_str() == Some(expected),
    }
}

pub fn enter(case: &Case, source: &str) -> std::result::Result<Entry, String> {
    let engine = Engine::builder()
        .with_templating(Engine::new().compile(source).is_err())
        .build();
    let logic = engine.compile(source).map_err(reason)?;
    let prepared = ParsedData::from_json(&case.context().to_string()).map_err(reason)?;
    let mut arena = Bump::new();
    let answer = serde_json::to_value(engine.evaluate(&logic, &prepared, &arena).map_err(reason)?)
        .map_err(reason)?;
    Ok(Entry::new(answer, move || {
        arena.reset();
        black_box(&engine.evaluate(&logic, black_box(&prepared), &arena)).is_ok()
    }))
}
