//! These commands give completion and hover in a source.

use flowexpr::internals::without_bom;
use flowexpr::{Assistant, Completion, Context, Data, Error, Hover, ToValue, Value};
#[cfg(feature = "full")]
use flowexpr_workflow::internals::Preview;

use super::units::Units;
use super::{engine, problems};
use crate::commands::{Arguments, wrong};
use crate::diagnostics::with;
use crate::read::Reader;

pub fn complete(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    Ok(caret.completions(&assistant(arguments)?.complete(without_bom(&caret.text), caret.offset)))
}

pub fn hover(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    Ok(caret.hover(assistant(arguments)?.hover(without_bom(&caret.text), caret.offset)))
}

/// The problems of a source, without running it.
pub fn lint(arguments: &Arguments) -> Result<Data, Error> {
    let (text, (engine, mode)) = (arguments.text(0, "the source")?, engine(arguments)?);
    let found = with_sample(arguments, |sample| {
        // A JSON program's faults must be found again in its text, which takes the reader of files.
        #[cfg(feature = "full")]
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
                (_, Value::Str(text)) => match sample(without_bom(text))? {
                    Some(context) => work(context.as_data().to_value()),
                    None => work(Value::Null),
                },
                (_, object) => work(object),
            },
        )
    })
}

/// A text that cannot be read yet is no sample.
#[cfg(feature = "full")]
fn sample(text: &str) -> Result<Option<Context>, Error> {
    Ok(Preview::context(text).ok())
}

#[cfg(not(feature = "full"))]
fn sample(text: &str) -> Result<Option<Context>, Error> {
    match text.trim_start().chars().next() {
        None | Some('{') => Ok(Context::from_json(text).ok()),
        _ => Err(crate::entry::left_out("YAML")),
    }
}

/// A place in a text. Its offset is the last argument.
pub struct Caret {
    pub text: String,
    pub offset: usize,
}

impl Caret {
    /// The place in the text that is the first argument.
    pub fn of(arguments: &Arguments) -> Result<Self, Error> {
        Self::in_text(arguments, arguments.text(0, "the text")?)
    }

    pub fn in_text(arguments: &Arguments, text: String) -> Result<Self, Error> {
        let Data::Int(units @ 0..) = arguments.copy(arguments.count() - 1)? else {
            return Err(wrong("the offset", "a whole number, 0 or more"));
        };
        Ok(Self {
            offset: Units::of(&text).bytes(units.try_into().unwrap_or(usize::MAX)),
            text,
        })
    }

    pub fn completions(&self, offered: &[Completion]) -> Data {
        let units = Units::of(&self.text);
        Data::list(
            offered.iter().map(|completion| {
                with(&completion.to_json(), "span", units.span(&completion.span))
            }),
        )
    }

    pub fn hover(&self, hover: Option<Hover>) -> Data {
        hover.map_or(Data::Null, |hover| {
            with(
                &hover.to_json(),
                "span",
                Units::of(&self.text).span(&hover.span),
            )
        })
    }
}
