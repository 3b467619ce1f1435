//! What a report has besides, in a format that has jobs and is started by events.

use flowexpr::Data;
use indexmap::{IndexMap, IndexSet};

use super::Status;

/// What an entry of a report stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// A job, of the workflow or of one that it calls.
    Job,
    /// One run of a job, with one combination of its matrix.
    Leg,
    /// A step, of a job or of an action that it uses.
    Step,
}

/// The further parts of a [`StepReport`](super::StepReport) in a workflow that has jobs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Details {
    /// What the entry stands for.
    pub level: Level,
    /// How many entries it is listed under.
    pub depth: usize,
    /// What tells a reader which one it is: a step's name, action or script, or the values of a leg.
    pub title: Option<String>,
    /// Once it has ended, its status before a failure was tolerated.
    pub outcome: Option<Status>,
    /// Its outputs, as a map.
    pub output: Data,
    /// For a job with a matrix, the values of its legs.
    pub matrix: Option<Data>,
}

impl Details {
    pub(crate) fn new(level: Level, depth: usize, title: Option<String>) -> Self {
        Self {
            level,
            depth,
            title,
            outcome: None,
            output: Data::map::<&str>([]),
            matrix: None,
        }
    }
}

/// What a run that an event starts has taken for granted.
#[derive(Clone, Debug, Default)]
pub struct Premises {
    pub(crate) event: String,
    pub(crate) is_listed: bool,
    /// The outputs that were taken to be empty, under the ids of their steps. A step whose outputs are read only as a
    /// whole has none.
    pub(crate) assumed: IndexMap<String, IndexSet<String>>,
    pub(crate) unset: IndexSet<String>,
}

impl Premises {
    /// The event in a few words, such as "`push` to `main`".
    pub fn event(&self) -> &str {
        &self.event
    }

    /// Whether the workflow lists the event among its triggers. A filter may still keep it from starting.
    pub fn is_listed(&self) -> bool {
        self.is_listed
    }

    /// Each output that was read but not given, and was taken to be empty, as `STEP.NAME`.
    pub fn assumed(&self) -> impl Iterator<Item = String> {
        let steps = self.assumed.iter();
        steps.flat_map(|(step, names)| names.iter().map(move |name| format!("{step}.{name}")))
    }

    /// The paths that were not given, and whose being null has started or skipped a job.
    pub fn unset(&self) -> impl Iterator<Item = &str> {
        self.unset.iter().map(String::as_str)
    }

    pub(crate) fn assume(&mut self, step: &str, outputs: Vec<String>) {
        let assumed = self.assumed.entry(step.to_owned()).or_default();
        assumed.extend(outputs);
    }
}
