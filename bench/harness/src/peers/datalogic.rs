//! datalogic-rs: `Engine::evaluate` with a reused arena and a borrowed result.

use std::hint::black_box;

use datalogic_rs::bumpalo::Bump;
use datalogic_rs::{DataValue, Engine, ParsedData};
use serde_json::{Value, json};

use crate::case::{Case, Entry, Interface, reason};

pub const NAME: &str = "datalogic-rs";

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let engine = Engine::builder()
        .with_templating(Engine::new().compile(source).is_err())
        // Folding does not pay for a rule that runs once.
        .with_constant_folding(case.interface() != Interface::Uncompiled)
        .build();
    let (logic, source) = (engine.compile(source).map_err(reason)?, source.to_owned());
    let mut arena = Bump::new();
    macro_rules! entry {
        ($inputs:expr, |$input:ident| $logic:expr, $data:expr) => {
            Entry::new(
                $inputs,
                #[inline(always)]
                move |$input, results| {
                    arena.reset();
                    results.take(&engine.evaluate($logic, $data, &arena), to_json)
                },
            )
        };
    }
    let prepared = case.contexts(ParsedData::from_json)?;
    match case.interface() {
        Interface::Prepared => entry!(prepared, |data| &logic, data),
        Interface::SerdeValue => entry!(case.values()?, |value| &logic, value),
        Interface::JsonText => entry!(case.texts(), |text| &logic, text.as_str()),
        Interface::Uncompiled => entry!(
            prepared,
            |data| &engine.compile(black_box(source.as_str())).unwrap(),
            data
        ),
        Interface::Preparing => entry!(
            case.texts(),
            |text| &logic,
            &ParsedData::from_json(text).unwrap()
        ),
    }
}

fn to_json(value: &&DataValue<'_>) -> Value {
    json!(value)
}
