//! These commands give completion and hover.

use flowexpr::{Assistant, Completion, Data, Error, Hover, ToValue, Value};
use flowexpr_workflow::internals::{Preview, check_as, without_bom};
use flowexpr_workflow::{FileAssistant, ScenarioTarget, Subject};

use super::units::Units;
use super::{engine, problems};
use crate::commands::{Arguments, wrong};
use crate::diagnostics::with;
use crate::read::Reader;
use crate::workflow::with_file;

pub fn complete(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    Ok(caret.completions(&assistant(arguments)?.complete(without_bom(&caret.text), caret.offset)))
}

pub fn hover(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    Ok(caret.hover(assistant(arguments)?.hover(without_bom(&caret.text), caret.offset)))
}

pub fn complete_file(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    with_file(arguments, |_, dialect, profile| {
        Ok(caret.completions(
            &FileAssistant::new(dialect, &profile).complete(without_bom(&caret.text), caret.offset),
        ))
    })
}

/// The scenario follows the workflow's own arguments.
pub fn complete_scenario(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::in_text(arguments, arguments.text(4, "the scenario")?)?;
    with_file(arguments, |workflow, dialect, profile| {
        let compile = |target: &ScenarioTarget<'_>| {
            let (workflow, profile) = (workflow.ok()?, profile.with_roots(&target.roots));
            let dialect = dialect.or_else(|| check_as(&workflow, None, None, &profile).dialect)?;
            Subject::compile(&workflow, dialect, target.cell, &profile).ok()
        };
        let offered =
            flowexpr_workflow::complete_scenario(without_bom(&caret.text), caret.offset, compile);
        Ok(caret.completions(&offered))
    })
}

pub fn hover_file(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    with_file(arguments, |_, dialect, profile| {
        Ok(caret.hover(
            FileAssistant::new(dialect, &profile).hover(without_bom(&caret.text), caret.offset),
        ))
    })
}

/// The problems of a source, without running it.
pub fn lint(arguments: &Arguments) -> Result<Data, Error> {
    let (text, (engine, mode)) = (arguments.text(0, "the source")?, engine(arguments)?);
    let found = with_sample(arguments, |sample| {
        // A JSON program's faults must be found again in its text, which takes the reader of files.
        if engine.dialect().has_json_programs() {
            return Preview::lint(&engine, mode, without_bom(&text), sample);
        }
        engine.lint(mode, Value::Str(without_bom(&text)), sample)
    })?;
    Ok(problems(&text, &found))
}

fn assistant(arguments: &Arguments) -> Result<Assistant, Error> {
    let (engine, mode) = engine(arguments)?;
    with_sample(arguments, |sample| {
        Assistant::new(engine, mode).with_sample(&sample)
    })
}

/// Lends the sample context, which follows the filters. A text that cannot be read yet is no sample.
fn with_sample<T>(arguments: &Arguments, work: impl FnOnce(Value<'_>) -> T) -> Result<T, Error> {
    Reader::with(true, |reader| {
        Ok(
            match (arguments.view(reader, 4), arguments.view(reader, 5)) {
                (Value::Bool(true), _) => {
                    work(arguments.held(5).context().borrow().as_data().to_value())
                }
                (_, Value::Str(text)) => match Preview::context(without_bom(text)) {
                    Ok(context) => work(context.as_data().to_value()),
                    Err(_) => work(Value::Null),
                },
                (_, object) => work(object),
            },
        )
    })
}

/// A place in a text. Its offset is the last argument.
struct Caret {
    text: String,
    offset: usize,
}

impl Caret {
    /// The place in the text that is the first argument.
    fn of(arguments: &Arguments) -> Result<Self, Error> {
        Self::in_text(arguments, arguments.text(0, "the text")?)
    }

    fn in_text(arguments: &Arguments, text: String) -> Result<Self, Error> {
        let Data::Int(units @ 0..) = arguments.copy(arguments.count() - 1)? else {
            return Err(wrong("the offset", "a whole number, 0 or more"));
        };
        Ok(Self {
            offset: Units::of(&text).bytes(units.try_into().unwrap_or(usize::MAX)),
            text,
        })
    }

    fn completions(&self, offered: &[Completion]) -> Data {
        let units = Units::of(&self.text);
        Data::list(
            offered.iter().map(|completion| {
                with(&completion.to_json(), "span", units.span(&completion.span))
            }),
        )
    }

    fn hover(&self, hover: Option<Hover>) -> Data {
        hover.map_or(Data::Null, |hover| {
            with(
                &hover.to_json(),
                "span",
                Units::of(&self.text).span(&hover.span),
            )
        })
    }
}
