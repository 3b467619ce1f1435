//! What `dry-run` and `test` share: reading a scenario, and compiling what it is played on.

use flowexpr::{Diagnostic, Dialect, Limits, Type};
use flowexpr_workflow::{Cell, Fault, Format, Misfit, Profile, Scenario, Subject};

use super::{Profiles, Workflow, findings};
use crate::input::Input;
use crate::report::Failure;

pub fn read(input: &Input) -> Result<Scenario, Failure> {
    let text = input.text(2 * Limits::default().document_bytes)?;
    Scenario::parse(&text, input.format().unwrap_or(Format::Yaml)).map_err(|misfit| refuse(input, &misfit))
}

pub fn refuse(scenario: &Input, misfit: &Misfit) -> Failure {
    Failure::unreadable(&placed(scenario, misfit), None)
}

/// Names the place without showing the line, since a scenario may hold secrets.
pub fn placed(scenario: &Input, misfit: &Misfit) -> Diagnostic {
    let message = format!("{scenario}:{}: {}", misfit.position, misfit.diagnostic.message);
    Diagnostic { message, ..(*misfit.diagnostic).clone() }
}

/// The file to name with a fault: only one in an expression has a place there.
pub fn origin(fault: &Fault, workflow: &Input) -> Option<String> {
    fault.diagnostic.is_some().then(|| workflow.to_string())
}

/// The workflow in `input`, or its `cell` if it is an algal organism. `roots` count as declared.
pub fn subject(
    input: Input,
    cell: Option<&str>,
    roots: &[String],
    dialect: Option<Dialect>,
    profiles: &Profiles,
) -> Result<Subject, Failure> {
    let mut file = Workflow::named(input.clone(), dialect, profiles)?;
    let misuse = |problem: &str| Failure::unusable("usage", format!("{input}: {problem}"));
    if file.host_format.is_some() {
        return Err(misuse("a format of the host's own can be checked, but has no rules to be run by"));
    }
    let mut profile = Profile::clone(&file.profile);
    let undeclared = roots.iter().filter(|&root| file.profile.roots.iter().all(|(declared, _)| declared != root));
    profile.roots.extend(undeclared.map(|root| (root.clone(), Type::json())));
    match (file.dialect, cell) {
        (Some(Dialect::Algal), _) if !file.has_errors() => {
            let how = if cell.is_none() { " (choose one with `--cell`, or `cell` in the scenario)" } else { "" };
            let cell = Cell::compile(&file.text, cell).map_err(|problem| misuse(&(problem + how)))?;
            return Ok(Subject::Cell(Box::new(cell)));
        }
        (Some(Dialect::Algal) | None, _) => file.findings.retain(|finding| finding.is_error()),
        (Some(_), Some(_)) => return Err(misuse("only an algal organism has cells")),
        (Some(dialect), None) => match flowexpr_workflow::Workflow::compile(&file.text, dialect, &profile) {
            Ok(workflow) => return Ok(Subject::Workflow(workflow)),
            Err(errors) => file.findings = errors,
        },
    }
    Err(Failure::rendered(|colour| findings::render(&[file], findings::Layout::Human, colour)))
}
