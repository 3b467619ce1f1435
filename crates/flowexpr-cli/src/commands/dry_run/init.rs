//! `flowexpr dry-run --init`: writes a first scenario for a workflow.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use flowexpr::{Diagnostic, Severity};
use flowexpr_workflow::{Format, Subject, WhatIf, to_json, to_yaml};

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::workflow::repository;

/// Writes a skeleton scenario to standard output, or to `target` if that does not exist yet.
pub fn write(
    subject: &Subject,
    what_if: &WhatIf,
    workflow: &Input,
    target: Option<&Input>,
) -> Result<Status, Failure> {
    let skeleton = |name: &str| match subject.has_triggers() {
        true => (subject.skeleton_for(name, what_if)).map_err(|it| Failure::unreadable(&it, None)),
        false => Ok(subject.skeleton(name)),
    };
    let Some(target @ Input::File(path)) = target else {
        return report::print(to_yaml(&skeleton(&workflow.to_string())?)?.as_bytes())
            .map(|()| Status::Fine);
    };
    let cannot_write =
        |error: io::Error| Failure::unusable("io", format!("cannot write {target}: {error}"));
    let name = match workflow {
        Input::File(workflow) => relative(workflow, path).map_err(cannot_write)?,
        Input::Stdin => workflow.to_string(),
    };
    let skeleton = skeleton(&name)?;
    let text = if target.format() == Some(Format::Json) {
        to_json(&skeleton)
    } else {
        to_yaml(&skeleton)
    }?;
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(cannot_write)?;
    if repository::is_run_by_github(path) {
        let message = format!(
            "GitHub will take {target} for a workflow, so keep scenarios in another folder"
        );
        let warning = Diagnostic::new(Severity::Warning, "usage", message);
        report::warn(&[warning], None, Clone::clone);
    }
    Ok(Status::Fine)
}

/// The path to `workflow` from the folder of `scenario`, with `/` on every system.
fn relative(workflow: &Path, scenario: &Path) -> io::Result<String> {
    let folder = fs::canonicalize(Path::new(".").join(scenario.parent().unwrap_or(scenario)))?;
    let workflow = fs::canonicalize(workflow)?;
    let shared = folder
        .components()
        .zip(workflow.components())
        .take_while(|(one, other)| one == other)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(workflow.components().skip(shared)).collect();
    Ok(way
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/"))
}
