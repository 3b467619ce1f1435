//! Runs a workflow as GitHub would, on the results that a scenario or the host gives its steps.
//!
//! [`compile`] turns the model into a [`definition`]. A run starts in [`event`], and goes down through [`jobs`], their
//! [`legs`] and their [`steps`], and through [`calls`] into other files. Each of those evaluates in a [`scope`], takes
//! [`results`], and may meet a [`cancellation`]. [`address`] and [`what_if`] serve scenarios.

mod address;
mod calls;
mod cancellation;
mod compile;
mod definition;
mod event;
mod jobs;
mod legs;
mod results;
mod scope;
mod steps;
mod what_if;

use std::sync::Arc;

use flowexpr::Data;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use indexmap::IndexSet;

use self::cancellation::Cancellation;
pub(super) use self::compile::plan;
use self::definition::{LocalFile, Workflow};
use self::scope::{Members, Scope};
use crate::document::key_path;
use crate::runtime::script::Simulator;
use crate::runtime::snapshots::table_bytes;
use crate::runtime::{
    ContextLayout, Details, Fault, Level, Plan, Recorder, Start, Status, StepRecorder,
};

/// What an entry and its copy in the report count for towards `run_bytes`, besides their id. Calls within matrices can
/// make very many.
const ENTRY_BYTES: usize = 1536;

struct GithubPlan {
    workflow: Workflow,
    files: Vec<LocalFile>,
}

impl Plan for GithubPlan {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["inputs"],
            derived_roots: &[
                "github", "env", "job", "jobs", "steps", "runner", "strategy", "matrix", "needs",
            ],
            output_paths: |id, _| match id.rsplit_once('.') {
                Some((_, step)) => vec![key_path(&["steps", step, "outputs"])],
                None => vec![key_path(&["needs", id, "outputs"])],
            },
        }
    }

    fn run(
        self: Arc<Self>,
        start: Start,
        recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>> {
        async move { event::run(&self, start, recorder).await }.boxed()
    }

    fn simulator(&self) -> Option<&dyn Simulator> {
        Some(self)
    }
}

/// The state of one run.
struct Runner<'p> {
    files: &'p [LocalFile],
    /// What every workflow of the run sees: the given roots, but no inputs or secrets.
    base: Scope<'p>,
    /// The text of every secret. A job's output that holds one is dropped.
    secret_values: IndexSet<Arc<str>>,
    cancellation: Cancellation<'p>,
}

/// Where an entry stands in the report.
#[derive(Clone, Default)]
struct Place {
    /// Its id, such as `test[1].unit`.
    id: String,
    /// Its id without the legs.
    name: String,
    /// The leg of each job on the way to it that may have legs.
    legs: Vec<Option<usize>>,
    /// How many entries it lies under.
    depth: usize,
    /// How many calls of local files lead to it.
    calls: usize,
}

impl Place {
    /// The place of a job or a step under this one.
    fn inner(&self, key: &str) -> Self {
        if self.id.is_empty() {
            return Self {
                id: key.to_owned(),
                name: key.to_owned(),
                ..Self::default()
            };
        }
        Self {
            id: format!("{}.{key}", self.id),
            name: format!("{}.{key}", self.name),
            depth: self.depth + 1,
            ..self.clone()
        }
    }

    /// Begins the entry at this place, as `pending`.
    fn begin(&self, parent: &mut Recorder, level: Level, title: Option<String>) -> StepRecorder {
        let entry = parent.begin(&self.name, self.id.clone());
        let bytes = ENTRY_BYTES + 2 * self.id.len() + title.as_ref().map_or(0, String::len);
        _ = parent.budget(|budget| budget.hold(bytes));
        entry.update(|step| {
            step.is_part = level == Level::Leg;
            step.details = Some(Box::new(Details::new(level, self.depth, title)));
        });
        entry
    }
}

/// How a job, a leg or a step has ended.
#[derive(Clone)]
struct Ending {
    status: Status,
    /// The status before `continue-on-error`.
    outcome: Status,
    outputs: Members,
    /// Why its outcome is a failure.
    fault: Option<Fault>,
}

impl Ending {
    fn new(status: Status) -> Self {
        Self {
            status,
            outcome: status,
            outputs: Members::new(),
            fault: None,
        }
    }

    fn failed(fault: Fault) -> Self {
        Self {
            fault: Some(fault),
            ..Self::new(Status::Failed)
        }
    }

    /// Makes it a failure. An earlier fault stays the cause.
    fn fail(&mut self, fault: Fault) {
        (self.status, self.outcome) = (Status::Failed, Status::Failed);
        self.fault.get_or_insert(fault);
    }

    /// Writes it into `entry`, with `output` as the outputs that a report may show. A fault that names no step yet gets
    /// the entry's id.
    fn record(&mut self, entry: &StepRecorder, output: Data) {
        let bytes = table_bytes(&output) + self.fault.as_ref().map_or(0, |it| it.message.len());
        if let Err(halt) = entry.recorder.budget(|budget| budget.hold(bytes)) {
            (self.status, self.outcome, self.fault) = (Status::Failed, Status::Failed, Some(halt));
        }
        self.fault = self.fault.take().map(|fault| entry.fail(fault));
        entry.update(|step| {
            step.status = self.status;
            let culprit = self.fault.as_ref().and_then(|fault| fault.step.as_ref());
            match culprit {
                Some(culprit) if *culprit != step.id => {
                    step.reason = Some(format!("`{culprit}` failed"));
                }
                Some(_) => step.reason = None,
                None => {}
            }
            if let Some(details) = &mut step.details {
                (details.outcome, details.output) = (Some(self.outcome), output);
            }
        });
    }
}

/// Gives the ending of what does not start, and notes `reason` in its entry.
fn pass(entry: &StepRecorder, status: Status, reason: impl Into<String>) -> Ending {
    entry.update(|step| (step.reason, step.was_reached) = (Some(reason.into()), false));
    Ending::new(status)
}
