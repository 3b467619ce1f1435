//! These commands answer an editor's questions about texts that may be half written.

mod assist;
mod dry_run;
mod preview;
mod units;

use flowexpr::{Data, Diagnostic, Engine, Error, Mode, Secrets, Severity};
pub use units::Units;

use crate::commands::Arguments;
use crate::filters::filters;

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "complete" => assist::complete(arguments),
        "hover" => assist::hover(arguments),
        "completeFile" => assist::complete_file(arguments),
        "completeScenario" => assist::complete_scenario(arguments),
        "hoverFile" => assist::hover_file(arguments),
        "lint" => assist::lint(arguments),
        "firstScenario" => dry_run::first_scenario(arguments),
        "preview" => preview::preview(arguments),
        "reference" => Ok(engine(arguments)?.0.reference().as_str().into()),
        _ => dry_run::dry_run(arguments),
    }
}

/// The mode, the options and the filters that follow a source.
fn engine(arguments: &Arguments) -> Result<(Engine, Mode), Error> {
    let mode = arguments.text(1, "the mode")?.parse()?;
    let engine = Engine::from_options(&arguments.copy(2)?)?;
    Ok((
        filters(&arguments.copy(3)?)?
            .into_iter()
            .fold(engine, Engine::with_filter),
        mode,
    ))
}

/// An editor may give `false` for the secrets, to show its user all of their own data.
fn secrets(arguments: &Arguments, position: usize) -> Result<Secrets, Error> {
    if arguments.copy(position)? == Data::Bool(false) {
        return Ok(Secrets::none());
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
                Data::list(diagnostic.help.iter().map(|help| help.as_str().into())),
            ),
            ("span", units.span(&diagnostic.span)),
        ];
        Data::map(fields.into_iter().chain(fix))
    }))
}
