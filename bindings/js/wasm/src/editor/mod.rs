//! These commands answer an editor's questions about texts that may be half written.

mod assist;
#[cfg(feature = "full")]
mod dry_run;
#[cfg(feature = "full")]
mod files;
#[cfg(feature = "full")]
mod preview;
mod units;

use flowexpr::{Data, Diagnostic, Engine, Error, Mode, Severity};
pub use units::Units;

use crate::commands::Arguments;
use crate::entry::{self, direction};
use crate::filters::filters;

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "complete" => assist::complete(arguments),
        "hover" => assist::hover(arguments),
        "lint" => assist::lint(arguments),
        #[cfg(feature = "full")]
        _ => match name {
            "completeFile" => files::complete(arguments),
            "completeScenario" => files::complete_scenario(arguments),
            "hoverFile" => files::hover(arguments),
            "firstScenario" => dry_run::first_scenario(arguments),
            "preview" => preview::preview(arguments),
            "reference" => Ok(engine(arguments)?.0.reference().as_str().into()),
            _ => dry_run::dry_run(arguments),
        },
        #[cfg(not(feature = "full"))]
        _ => unreachable!("the glue names a command"),
    }
}

/// The mode, the options and the filters that follow a source.
fn engine(arguments: &Arguments) -> Result<(Engine, Mode), Error> {
    let mode = arguments.text(1, "the mode")?.parse()?;
    let engine = entry::engine(&arguments.copy(2)?)?;
    Ok((
        filters(&arguments.copy(3)?)?
            .into_iter()
            .fold(engine, Engine::with_filter),
        mode,
    ))
}

/// An editor may give `false` for the secrets, to show its user all of their own data.
#[cfg(feature = "full")]
fn secrets(arguments: &Arguments, position: usize) -> Result<flowexpr::Secrets, Error> {
    if arguments.copy(position)? == Data::Bool(false) {
        return Ok(flowexpr::Secrets::none());
    }
    crate::program::secrets(arguments, position)
}

/// Diagnostics whose spans lie in `text`.
fn problems<'d>(text: &str, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Data {
    let units = Units::of(text);
    Data::list(diagnostics.into_iter().map(|diagnostic| {
        let fix = diagnostic.fix.as_ref().map(|fix| {
            let edit = [
                ("span", units.span(&fix.span)),
                ("replacement", fix.replacement.as_str().into()),
            ];
            let guess = diagnostic
                .fix_is_guess
                .then_some(("guess", Data::Bool(true)));
            ("fix", Data::map(edit.into_iter().chain(guess)))
        });
        let fields = [
            (
                "severity",
                if diagnostic.severity == Severity::Error {
                    "error"
                } else {
                    "warning"
                }
                .into(),
            ),
            ("code", (*diagnostic.code).into()),
            ("message", diagnostic.message.as_str().into()),
            (
                "help",
                Data::list(
                    diagnostic
                        .help
                        .iter()
                        .map(String::as_str)
                        .chain(direction(&diagnostic.message))
                        .map(Data::from),
                ),
            ),
            ("span", units.span(&diagnostic.span)),
        ];
        Data::map(fields.into_iter().chain(fix))
    }))
}
