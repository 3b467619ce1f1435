//! Checks and completes a scenario against the workflow that it names.

use std::path::{Path, PathBuf};

use flowexpr::{Completion, Diagnostic, KeyPath, Limits, Secrets, Segment, Severity};
use flowexpr_workflow::internals::check_as;
use flowexpr_workflow::{Format, Misfit, Refusal, Scenario, Subject, complete_scenario};

use super::file::Surroundings;
use crate::input::Input;

/// Why a scenario has no subject, and the key of the scenario at which to say so.
struct NoSubject(&'static str, Severity, String);

/// What a dry run of the scenario in `input` would say of it. Whether the run is as expected is left to `flowexpr test`.
pub fn problems(input: &Input, text: &str, around: &Surroundings<'_>) -> Vec<Diagnostic> {
    let scenario = match Scenario::parse(text, input.format().unwrap_or(Format::Yaml)) {
        Ok(scenario) => scenario,
        Err(misfit) => return vec![in_scenario(misfit)],
    };
    let Some(workflow) = &scenario.workflow else {
        return Vec::new();
    };
    let subject = match compile(
        &beside(input, workflow),
        scenario.cell.as_deref(),
        &scenario.roots(),
        around,
    ) {
        Ok(subject) => subject,
        Err(NoSubject(key, severity, message)) => {
            let mut diagnostic = Diagnostic::new(severity, key, message);
            diagnostic.span = scenario.span_of(&KeyPath(vec![Segment::Key(key.into())]));
            return vec![diagnostic];
        }
    };
    let misfits = match subject.play(&scenario, &Secrets::default(), false) {
        Ok(played) => (scenario.refusal(&played.report).into_iter())
            .chain(played.lack)
            .chain(played.unused)
            .collect(),
        Err(misfit) => vec![misfit],
    };
    misfits.into_iter().map(in_scenario).collect()
}

pub fn completions(
    input: &Input,
    text: &str,
    offset: usize,
    around: &Surroundings<'_>,
) -> Vec<Completion> {
    complete_scenario(text, offset, |target| {
        compile(
            &beside(input, target.workflow?),
            target.cell,
            &target.roots,
            around,
        )
        .ok()
    })
}

fn in_scenario(misfit: Misfit) -> Diagnostic {
    let mut diagnostic = *misfit.diagnostic;
    diagnostic.span = misfit.span;
    diagnostic
}

/// The path of the file that the scenario in `input` calls `name`.
fn beside(input: &Input, name: &str) -> PathBuf {
    match input {
        Input::File(path) => path.with_file_name("").join(name),
        Input::Stdin => name.into(),
    }
}

/// Compiles the workflow at `path`, as the editor has it if it is open there.
fn compile(
    path: &Path,
    cell: Option<&str>,
    roots: &[String],
    around: &Surroundings<'_>,
) -> Result<Subject, NoSubject> {
    let refuse = |message: &str| NoSubject("workflow", Severity::Error, message.to_owned());
    let input = Input::File(path.to_owned());
    let text = match around.open_text(path) {
        Some(text) => text.to_owned(),
        // Reading a pipe or a device could stall the server.
        None if !path.is_file() => return Err(refuse(&format!("there is no file {input}"))),
        None => (input.text(2 * Limits::default().document_bytes))
            .map_err(|failure| refuse(&failure.in_one_line()))?,
    };
    let profile = around
        .host
        .profiles()
        .and_then(|profiles| profiles.of(&input, around.dialect));
    let profile = profile
        .map_err(|failure| refuse(&failure.in_one_line()))?
        .0
        .with_roots(roots);
    let dialect = around
        .dialect
        .or_else(|| check_as(&text, None, None, &profile).dialect);
    let dialect =
        dialect.ok_or_else(|| refuse(&format!("{input} is no workflow file of a known format")))?;
    Subject::compile(&text, dialect, cell, &profile).map_err(|refusal| match refusal {
        Refusal::Cell(problem) => NoSubject("cell", Severity::Error, problem),
        Refusal::Errors(_) => {
            let message =
                format!("{input} has errors, so this scenario cannot be checked against it");
            NoSubject("workflow", Severity::Warning, message)
        }
    })
}
