//! `flowexpr dry-run FOLDER`: shows which of the workflows in a folder an event starts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_workflow::{Premises, Refusal, Report, Status as RunStatus, Subject, WhatIf, to_json};

use super::{Layout, jobs, what_if};
use crate::input::Input;
use crate::report::{self, Failure, Status, count, printable};
use crate::workflow::{CheckedFile, Profiles, findings, walk};

/// More workflows than this that are for other events are only named, and get no line of their own.
const MOST_OTHERS: usize = 5;

/// The workflows are listed in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Started,
    Undecided,
    FilteredOut,
    ForOtherEvents,
}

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
            Ok(start) => starts.push(start?),
            Err(failure) => status = status.max(failure.report()),
        }
    }
    if starts.is_empty() && status == Status::Fine {
        return Err(misuse("there is no workflow here that events start"));
    }
    starts.sort_by_key(Start::fate);
    let text = match layout {
        Layout::Json => to_json(&Data::list(starts.iter().map(Start::to_json)))?,
        _ => render(&starts, &event),
    };
    report::print(text.as_bytes()).map(|()| status)
}

/// Tries the event on a file. It gives `None` for one that no event starts, such as an action. The inner failure
/// is one of the options, which every other file would repeat.
fn start(
    mut file: CheckedFile,
    what_if: &WhatIf,
    secrets: &Secrets,
) -> Result<Option<Result<Start, Failure>>, Failure> {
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
    let scenario = match subject.scenario_for(what_if) {
        Ok(scenario) => scenario,
        Err(diagnostic) => return Ok(Some(Err(Failure::unreadable(&diagnostic, None)))),
    };
    let run = subject.play(&scenario, secrets, false).map_err(|misfit| {
        let diagnostic = what_if::explained(&misfit);
        [vec![diagnostic.message], diagnostic.help]
            .concat()
            .join("; ")
    });
    Ok(Some(Ok(Start {
        file: file.input,
        run: run.map(|run| run.report),
    })))
}

impl Start {
    fn premises(&self) -> Option<&Premises> {
        self.run.as_ref().ok()?.premises.as_ref()
    }

    fn fate(&self) -> Fate {
        match &self.run {
            Err(_) => Fate::Undecided,
            Ok(report) if report.status != RunStatus::Skipped => Fate::Started,
            Ok(_) if self.premises().is_some_and(Premises::is_listed) => Fate::FilteredOut,
            Ok(_) => Fate::ForOtherEvents,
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
            Ok(report) => (
                (self.fate() == Fate::Started).into(),
                report.reason.as_deref(),
            ),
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
    let (mut others, mut listed): (Vec<_>, Vec<_>) = starts
        .iter()
        .partition(|it| it.fate() == Fate::ForOtherEvents);
    if others.len() <= MOST_OTHERS {
        listed.append(&mut others);
    }
    let name = |start: &Start| start.file.to_string();
    let width = listed
        .iter()
        .map(|start| name(start).chars().count())
        .max()
        .unwrap_or(0);
    let line =
        |start: &&Start| printable(&format!("{:width$}  {}", name(start), start.sentence())) + "\n";
    let mut text = String::from_iter(listed.iter().map(line));
    text += &jobs::listed(
        &printable(&format!("Skipped because `on` has no `{event}`:")),
        others.iter().map(|start| {
            name(start)
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .to_owned()
        }),
    );
    let started = starts
        .iter()
        .filter(|start| start.fate() == Fate::Started)
        .count();
    text += &format!(
        "\nThe event starts {started} of {}.\n",
        count(starts.len(), "workflow")
    );
    // Workflows that differ in their `types` have each been given an action of their own.
    let premises = starts.iter().filter_map(Start::premises);
    let is_any_listed = premises.clone().any(Premises::is_listed);
    let premises = premises.filter(|it| it.is_listed() == is_any_listed);
    for event in BTreeSet::from_iter(premises.map(Premises::event)) {
        text += &(printable(&format!("Event: {event}.")) + "\n");
    }
    text
}
