//! These commands answer algal's requests, and admit and run its consumers.

use flowexpr::algal::{self, Consumer, Evaluator};
use flowexpr::{Data, Error};

use crate::commands::Arguments;
use crate::diagnostics::{facts, with};
use crate::held::Held;
use crate::read::Reader;

static EVALUATOR: Evaluator = Evaluator::new();

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "admit" => admit(arguments),
        "activate" => activate(arguments),
        _ => Reader::with(false, |reader| {
            let given = arguments.view(reader, 0);
            Ok(match name {
                "evaluateRequest" => EVALUATOR.evaluate(given),
                "checkRequest" => EVALUATOR.check(given),
                _ => algal::digest(&given)?.as_str().into(),
            })
        }),
    }
}

/// Admits an envelope for a kind of consumer, with its inputs and output. A refusal is a reply, since it has a name.
fn admit(arguments: &Arguments) -> Result<Data, Error> {
    let (kind, inputs) = (
        arguments.text(1, "the kind")?,
        arguments.texts(2, "`inputs`")?,
    );
    let consumer = Consumer::named(&kind, inputs, &arguments.copy(3)?)?;
    Ok(consumer
        .admit(&arguments.copy(0)?)
        .map_or_else(|failure| named(&failure), |it| Held::Consumer(it).keep()))
}

fn activate(arguments: &Arguments) -> Result<Data, Error> {
    let Held::Consumer(admitted) = &*arguments.held(0) else {
        unreachable!("the glue names a consumer")
    };
    let activation = Reader::with(false, |reader| {
        arguments.with_context(reader, 1, |env| Ok(admitted.activate(env)))
    })?;
    let outcome = activation.result.map_or_else(
        |failure| ("error", named(&failure)),
        |value| ("value", value),
    );
    Ok(Data::map([outcome, ("work", activation.work.into())]))
}

fn named(failure: &algal::Failure) -> Data {
    with(&facts(&failure.error), "failure", failure.name.into())
}
