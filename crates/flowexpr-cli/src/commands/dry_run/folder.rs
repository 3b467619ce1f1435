//! `flowexpr dry-run FOLDER`: shows which of the workflows in a folder an event starts.

use std::path::{Path, PathBuf};

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_workflow::{Refusal, Report, Status as RunStatus, Subject, WhatIf, to_json};

use super::{Layout, jobs, what_if};
use crate::input::Input;
use crate::report::{self, Failure, Status, count, printable};
use crate::workflow::{CheckedFile, Profiles, findings, walk};

/// What the event does to one workflow.
struct Start {
    file: Input,
    /// The run, or why the options do not say enough for one.
    run: Result<Report, String>,
}

pub fn run(
    folder: &Path,
    mut what_if: WhatIf,
    layout: Layout,
    secrets: &Secrets,
    dialect: Option<Dialect>,
    profiles: &Profiles,
) -> Result<Status, Failure> {
    let misuse =
        |problem: &str| Failure::unusable("usage", format!("{}: {problem}", folder.display()));
    if !what_if.failures.is_empty() || !what_if.outputs.is_empty() || what_if.cancellation.is_some()
    {
        return Err(misuse(
            "--fail, --output and --cancel name steps, so they need one workflow and not a folder",
        ));
    }
    if matches!(layout, Layout::Mermaid) {
        return Err(misuse("a flowchart shows one workflow, and not a folder"));
    }
    let event = what_if.event.get_or_insert_with(|| "push".into()).clone();
    let found = walk::map_files(&[PathBuf::from(folder)], |input, _| {
        let Some(file) = CheckedFile::found_in_folder(input, dialect, profiles)? else {
            return Ok(None);
        };
        start(file, &what_if, secrets)
    });
    let (mut starts, mut status) = (Vec::new(), Status::Fine);
    for outcome in found {
        match outcome {
            Ok(start) => starts.push(start),
            Err(failure) => status = status.max(failure.report()),
        }
    }
    if starts.is_empty() && status == Status::Fine {
        return Err(misuse("there is no workflow here that events start"));
    }
    starts.sort_by_key(Start::rank);
    let text = match layout {
        Layout::Json => to_json(&Data::list(starts.iter().map(Start::to_json)))?,
        _ => render(&starts, &event),
    };
    report::print(text.as_bytes()).map(|()| status)
}

/// Tries the event on a file. It gives `None` for one that no event starts, such as an action.
fn start(
    mut file: CheckedFile,
    what_if: &WhatIf,
    secrets: &Secrets,
) -> Result<Option<Start>, Failure> {
    let Some(dialect) = file.dialect.filter(|_| file.host_format.is_none()) else {
        return Ok(None);
    };
    let subject = match Subject::compile(&file.text, dialect, None, &file.profile) {
        Ok(subject) if subject.has_triggers() => subject,
        Err(Refusal::Errors(errors)) if file.has_errors() => {
            file.findings = errors;
            let draw = |colour| findings::render(&[file], findings::Layout::Human, colour);
            return Err(Failure::rendered(draw));
        }
        _ => return Ok(None),
    };
    let scenario = subject.scenario_for(what_if);
    let scenario = scenario.map_err(|diagnostic| Failure::unreadable(&diagnostic, None))?;
    let run = subject.play(&scenario, secrets, false).map_err(|misfit| {
        let diagnostic = what_if::explained(&misfit);
        [vec![diagnostic.message], diagnostic.help]
            .concat()
            .join("; ")
    });
    Ok(Some(Start {
        file: file.input,
        run: run.map(|run| run.report),
    }))
}

impl Start {
    /// Those that start come first, then those that may, and then the rest.
    fn rank(&self) -> u8 {
        match &self.run {
            Ok(report) if report.status != RunStatus::Skipped => 0,
            Err(_) => 1,
            Ok(_) => 2,
        }
    }

    fn sentence(&self) -> String {
        let report = match &self.run {
            Ok(report) => report,
            Err(lack) => return format!("undecided: {lack}"),
        };
        if let (RunStatus::Skipped, Some(reason)) = (report.status, &report.reason) {
            return format!("skipped because {reason}");
        }
        let jobs = report.steps.iter();
        let jobs = jobs.filter(|entry| entry.details.as_ref().is_some_and(|it| it.depth == 0));
        let statuses = Vec::from_iter(jobs.map(|job| job.status));
        let total = count(statuses.len(), "job");
        format!(
            "starts, with {total}: {}",
            jobs::tally(statuses.into_iter())
        )
    }

    fn to_json(&self) -> Data {
        let (starts, reason) = match &self.run {
            Ok(report) => ((self.rank() == 0).into(), report.reason.as_deref()),
            Err(lack) => (Data::Null, Some(lack.as_str())),
        };
        Data::map([
            ("workflow", self.file.to_string().into()),
            ("starts", starts),
            (
                "status",
                self.run
                    .as_ref()
                    .map_or(Data::Null, |it| it.status.name().into()),
            ),
            ("reason", reason.map_or(Data::Null, Data::from)),
        ])
    }
}

fn render(starts: &[Start], event: &str) -> String {
    let names = Vec::from_iter(starts.iter().map(|start| start.file.to_string()));
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .max()
        .unwrap_or(0);
    let lines = (names.iter().zip(starts))
        .map(|(name, start)| format!("{name:width$}  {}", start.sentence()));
    let started = starts.iter().filter(|start| start.rank() == 0).count();
    let mut events = starts
        .iter()
        .filter_map(|start| start.run.as_ref().ok()?.premises.as_ref());
    // Workflows that differ in their `types` have each been given an action of their own.
    let first = events.next().map(|premises| premises.event());
    let common = first.filter(|first| events.all(|premises| premises.event() == *first));
    let event = common.map_or_else(|| format!("`{event}`"), str::to_owned);
    let total = format!(
        "{started} of {} start, for {event}.",
        count(starts.len(), "workflow")
    );
    let lines = lines.chain([String::new(), total]);
    lines.map(|line| printable(&line) + "\n").collect()
}
