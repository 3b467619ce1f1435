//! The run of a workflow that has jobs, as people read it: a line for each job with its reason, and on request the
//! legs and steps below it.

use std::collections::HashMap;

use flowexpr::Error;
use flowexpr::internals::suggest::{self, quote};
use flowexpr_workflow::{Details, Level, Premises, Report, Status, StepReport};

use super::{Args, human};
use crate::report::{Failure, count, printable};

/// The column of ids grows to this width. A longer id pushes the rest of its line along.
const WIDEST_ID: usize = 40;
/// A longer reason is spelled out only for what did not run, and only the first time.
const LONG_REASON: usize = 120;
/// A list of names is wrapped at this width.
const LINE_WIDTH: usize = 100;

#[derive(clap::Args)]
#[command(next_help_heading = "GitHub Actions")]
pub struct Detail {
    /// List the legs and steps under each job, or with =JOB only those of one
    #[arg(long, value_name = "JOB", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    steps: Option<String>,
    /// List them with their resolved parameters
    #[arg(long)]
    params: bool,
}

/// An entry that gets a line.
struct Row<'r> {
    entry: &'r StepReport,
    details: &'r Details,
    /// The entries that lie directly under it.
    parts: Vec<&'r StepReport>,
}

impl Detail {
    /// The entries to show. `explains` asks for every condition, and so for every step.
    fn rows<'r>(&self, report: &'r Report, explains: bool) -> Result<Vec<Row<'r>>, Failure> {
        let (mut rows, mut around) = (Vec::<Row<'r>>::new(), Vec::<usize>::new());
        for entry in &report.steps {
            let Some(details) = entry.details.as_deref() else {
                continue;
            };
            around.truncate(details.depth);
            around
                .last()
                .into_iter()
                .for_each(|&outer| rows[outer].parts.push(entry));
            around.push(rows.len());
            rows.push(Row {
                entry,
                details,
                parts: Vec::new(),
            });
        }
        match self.steps.as_deref() {
            None if !explains && !self.params => {
                rows.retain(|row| {
                    row.details.level == Level::Job && row.entry.id == row.entry.name
                });
            }
            Some(job) if !job.is_empty() && !rows.is_empty() => {
                let is_inside = |id: &str| {
                    let rest = id.strip_prefix(job);
                    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                };
                rows.retain(|row| is_inside(&row.entry.id));
                if rows.is_empty() {
                    return Err(no_job(job, report));
                }
            }
            _ => {}
        }
        Ok(rows)
    }
}

fn no_job(job: &str, report: &Report) -> Failure {
    let is_job = |entry: &&StepReport| {
        entry
            .details
            .as_ref()
            .is_some_and(|it| it.level == Level::Job)
    };
    let ids = || report.steps.iter().filter(is_job).map(|entry| &*entry.id);
    let hint = suggest::hint(job, "jobs", ids).unwrap_or_default();
    Failure::unusable(
        "usage",
        format!("the run has no job {}; {hint}", quote(job)),
    )
}

pub fn render(
    report: &Report,
    premises: &Premises,
    args: &Args,
    max_bytes: usize,
) -> Result<String, Failure> {
    let rows = args.detail.rows(report, args.explain)?;
    let label = |row: &Row<'_>| format!("{:1$}{2}", "", 2 * row.details.depth, row.entry.id);
    let widths = rows.iter().map(|row| label(row).chars().count());
    let width = widths.max().unwrap_or(0).min(WIDEST_ID);
    let titled = report.steps.iter();
    let titles: HashMap<_, _> = titled
        .filter_map(|entry| Some((&*entry.id, entry.details.as_ref()?.title.as_deref()?)))
        .collect();
    let (mut text, mut first_with_reason) = (String::new(), HashMap::new());
    for row in &rows {
        text += &printable(&format!(
            "{:width$}  {}",
            label(row),
            sentence(row, &titles, &mut first_with_reason)
        ));
        text.push('\n');
        let params = row.entry.params.as_ref().filter(|_| args.detail.params);
        text += &human::details(row.entry, width + 2, params)?;
        if text.len() > max_bytes {
            return Err(Error::limit("the report is too large", "result_bytes", max_bytes).into());
        }
    }
    text.extend((!rows.is_empty()).then_some('\n'));
    text += &(printable(&conclusion(report)) + "\n");
    text += &(printable(&format!("Event: {}.", premises.event())) + "\n");
    text += &listed(
        "Outputs assumed to be \"\" (give one with --output STEP.NAME=VALUE):",
        premises.assumed(),
    );
    let how = match args.scenario {
        Some(_) => "under `roots`",
        None => "with --set PATH=TEXT or --set-json",
    };
    text += &listed(
        &format!("Not given, and so null (give one {how}):"),
        premises.unset().map(str::to_owned),
    );
    text += &human::output(report)?;
    Ok(text)
}

/// How an entry has ended, and why. `first_with_reason` has the id of the line that has spelled out each long reason.
fn sentence<'r>(
    row: &Row<'r>,
    titles: &HashMap<&str, &str>,
    first_with_reason: &mut HashMap<&'r str, &'r str>,
) -> String {
    let Row { entry, details, .. } = row;
    let status = entry.status.name();
    let (head, comma) = match &details.title {
        Some(title) => (format!("{status:9}  {title}"), ","),
        None => (status.to_owned(), ""),
    };
    let legs = legs(row)
        .map(|legs| format!(" ({legs})"))
        .unwrap_or_default();
    let Some(fault) = &entry.error else {
        let Some(reason) = entry.reason.as_deref() else {
            return head + &legs;
        };
        let is_long = reason.len() > LONG_REASON;
        return match entry.status {
            Status::Skipped | Status::Cancelled => {
                match *first_with_reason.entry(reason).or_insert(&entry.id) {
                    first if is_long && first != entry.id => format!(
                        "{head}{legs}{comma} for the same reason as {}",
                        quote(first)
                    ),
                    _ => format!("{head}{legs}{comma} because {reason}"),
                }
            }
            // Among the many lines of steps, those that did not run should stand out.
            _ if details.level == Level::Step => head,
            _ if is_long => format!("{head}{legs}; it ran because its `if` is true"),
            _ => format!("{head}{legs}; it ran because {reason}"),
        };
    };
    let mut place = String::new();
    if let Some(culprit) = fault.step.as_deref().filter(|&step| step != entry.id) {
        place = format!(" in {}", quote(culprit));
        place.extend(titles.get(culprit).map(|title| format!(" ({title})")));
    }
    let lead = match entry.status {
        Status::Completed => "; `continue-on-error` let it fail",
        _ if place.is_empty() => "",
        _ => comma,
    };
    format!("{head}{lead}{place}: {}{legs}", fault.message)
}

/// Counts the legs of a job, and those of each status if they differ.
fn legs(row: &Row<'_>) -> Option<String> {
    let legs = Vec::from_iter(row.parts.iter().filter(|part| part.is_part));
    let all = count(legs.len(), "leg");
    if legs.iter().all(|leg| leg.status == row.entry.status) {
        return (!legs.is_empty()).then_some(all);
    }
    Some(format!(
        "{all}: {}",
        tally(legs.iter().map(|leg| leg.status))
    ))
}

/// Counts each status, as in "2 completed, 1 skipped".
pub fn tally(statuses: impl Iterator<Item = Status>) -> String {
    let mut counts = Vec::<(Status, usize)>::new();
    for status in statuses {
        match counts.iter_mut().find(|(known, _)| *known == status) {
            Some((_, count)) => *count += 1,
            None => counts.push((status, 1)),
        }
    }
    counts.sort_by_key(|(status, _)| *status != Status::Completed);
    let words = counts
        .iter()
        .map(|(status, count)| format!("{count} {}", status.name()));
    words.collect::<Vec<_>>().join(", ")
}

fn conclusion(report: &Report) -> String {
    match (report.status, &report.reason) {
        (Status::Skipped, Some(reason)) => format!("The run was skipped because {reason}."),
        (Status::Completed, _) => "The run completed.".to_owned(),
        (Status::Failed, _) => "The run failed.".to_owned(),
        (Status::Cancelled, _) => "The run was cancelled.".to_owned(),
        _ => "The run is waiting for a result.".to_owned(),
    }
}

/// `heading` over the names in indented lines, or nothing if there are no names.
pub fn listed(heading: &str, names: impl Iterator<Item = String>) -> String {
    let mut lines = Vec::<String>::new();
    for name in names.map(|name| printable(&name)) {
        match lines.last_mut() {
            Some(line) if line.len() + name.len() < LINE_WIDTH => *line += &format!("  {name}"),
            _ => lines.push(format!("  {name}")),
        }
    }
    match lines.is_empty() {
        true => String::new(),
        false => format!("{heading}\n{}\n", lines.join("\n")),
    }
}
