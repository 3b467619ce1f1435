//! Runs a workflow without doing any of its work: the host is handed each step that is ready, and hands back its result.
//!
//! A format's [`Plan`](plan::Plan) is one `async` function, in which a step's work is an `await`. Nothing here does I/O
//! or needs an executor: a [`Run`] polls that function whenever a result arrives.

pub(crate) mod budget;
mod jobs;
mod journal;
pub(crate) mod plan;
pub(crate) mod recorder;
mod report;
pub(crate) mod resolved;
mod run;
pub(crate) mod script;
mod secrecy;
pub(crate) mod snapshots;
pub(crate) mod step_recorder;

pub(crate) use budget::Budget;
use flowexpr::{Data, Limits, Secrets};
pub use jobs::{Details, Level, Premises};
pub(crate) use plan::{CellPlan, ContextLayout, Declared, Field, Plan, Planner, StartError};
pub use plan::{Edge, Expression, Outline, StepOutline};
pub(crate) use recorder::Recorder;
pub use report::{Fault, Report, Status, StepReport, Verdict};
pub(crate) use resolved::Resolved;
pub use run::{Run, Task};
pub use script::WhatIf;
pub(crate) use step_recorder::{RunFailure, StepRecorder, TaskDetails};

/// What a run starts from.
#[derive(Clone)]
#[non_exhaustive]
pub struct Start {
    /// The run's input.
    pub inputs: Data,
    /// Other roots that the host supplies, such as `env`.
    pub roots: Vec<(String, Data)>,
    /// The files that the run's event has changed, in a format whose triggers can filter by them.
    pub changed: Option<Vec<String>>,
    /// What the [`Report`] masks. The host's [`Task`]s always have the real values.
    pub secrets: Secrets,
    /// Whether each condition's [`Verdict`] has an explanation.
    pub explains: bool,
    /// Whether the run keeps a journal, for [`Run::take_journal`]. One that is [resumed](crate::Workflow::resume) always does.
    pub keeps_journal: bool,
    /// The bounds of this run, in place of [those of its workflow](crate::Workflow::limits). Of these, `fuel`, `run_fuel`,
    /// `run_bytes`, `tasks` and `result_bytes` apply; the others were used when the workflow was compiled.
    pub limits: Option<Limits>,
    /// In a dry run, the results that the plan reads by itself.
    pub(crate) script: Option<script::Script>,
}

impl Start {
    /// Makes a start with no other roots, the default secrets, no explanations and no journal. Set its fields to change those.
    pub fn new(inputs: Data) -> Self {
        Self {
            inputs,
            roots: Vec::new(),
            changed: None,
            secrets: Secrets::default(),
            explains: false,
            keeps_journal: false,
            limits: None,
            script: None,
        }
    }
}
