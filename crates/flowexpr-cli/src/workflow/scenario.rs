//! What `dry-run` and `test` share: reading a scenario, and compiling what it is played on.

use flowexpr::{Diagnostic, Dialect, Limits};
use flowexpr_workflow::{Fault, Format, Misfit, Refusal, Scenario, Subject};

use super::{CheckedFile, Profiles, findings};
use crate::input::Input;
use crate::report::{self, Failure};

/// The warnings about what a run passes over in silence, which a dry run would therefore never show.
const SKIPPED_BY_RUNS: [&str; 3] = ["empty-workflow", "misspelled-key", "unknown-cell"];

pub fn read(input: &Input) -> Result<Scenario, Failure> {
    let text = input.text(2 * Limits::default().document_bytes)?;
    Scenario::parse(&text, input.format().unwrap_or(Format::Yaml))
        .map_err(|misfit| refuse(input, &misfit))
}

pub fn refuse(scenario: &Input, misfit: &Misfit) -> Failure {
    Failure::unreadable(&placed(scenario, misfit), None)
}

/// The misfit as a diagnostic that names its place without showing the line, since a scenario may hold secrets.
pub fn placed(scenario: &Input, misfit: &Misfit) -> Diagnostic {
    let mut diagnostic = (*misfit.diagnostic).clone();
    diagnostic.message = format!("{scenario}:{}: {}", misfit.position, diagnostic.message);
    diagnostic
}

/// The file to name with a fault: only one in an expression has a place there.
pub fn origin(fault: &Fault, workflow: &Input) -> Option<String> {
    let file = || fault.file.clone().unwrap_or_else(|| workflow.to_string());
    fault.diagnostic.is_some().then(file)
}

/// Compiles the workflow in `input`, or its `cell` if its format has cells. `roots` count as declared.
pub fn subject(
    input: Input,
    cell: Option<&str>,
    roots: &[String],
    dialect: Option<Dialect>,
    profiles: &Profiles,
) -> Result<Subject, Failure> {
    let mut file = CheckedFile::named(input.clone(), dialect, profiles)?;
    let misuse = |problem: &str| Failure::unusable("usage", format!("{input}: {problem}"));
    if file.host_format.is_some() {
        return Err(misuse(
            "a format of the host's own can be checked, but has no rules to be run by",
        ));
    }
    if let Some(dialect) = file.dialect {
        match Subject::compile(&file.text, dialect, cell, &file.profile.with_roots(roots)) {
            Ok(subject) => {
                file.findings
                    .retain(|finding| SKIPPED_BY_RUNS.contains(&finding.code()));
                report::eprint(&findings::render(&[file], findings::Layout::Human, false));
                return Ok(subject);
            }
            Err(Refusal::Cell(problem)) => {
                let how = if cell.is_none() {
                    " (choose one with `--cell`, or `cell` in the scenario)"
                } else {
                    ""
                };
                return Err(misuse(&(problem + how)));
            }
            Err(Refusal::Errors(errors)) => file.findings = errors,
        }
    }
    Err(Failure::rendered(|colour| {
        findings::render(&[file], findings::Layout::Human, colour)
    }))
}
