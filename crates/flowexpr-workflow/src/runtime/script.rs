//! What a scenario says of the steps, for a format that has jobs and is started by events.
//!
//! In other formats a dry run is a host like any other, which answers each task. Here the plan has to know more: a step
//! without a result succeeds, and a result for a call stands in for all that is in it. So the plan reads a [`Script`]
//! itself, and hands out a task only where the script cannot answer.

use std::collections::HashMap;

use flowexpr::{Context, Data, Error};

use super::budget::Budget;

/// What a scenario gives one run of a step.
#[derive(Clone, Default)]
pub(crate) struct Given {
    pub output: Option<Data>,
    /// Why the step fails.
    pub error: Option<String>,
    /// The variables that the step sets for later ones.
    pub env: Data,
    /// Whether the run is cancelled during the step.
    pub cancels: bool,
}

impl Given {
    pub fn of(result: Result<Data, String>) -> Self {
        Self {
            error: result.as_ref().err().cloned(),
            output: result.ok(),
            ..Self::default()
        }
    }

    /// What a host would hand back for it.
    pub fn result(&self) -> Result<Data, String> {
        let output = self.output.clone().unwrap_or_default();
        self.error.clone().map_or(Ok(output), Err)
    }
}

/// The results that a scenario gives one step.
#[derive(Clone)]
pub(crate) enum GivenResults {
    /// One result serves every run of the step.
    Always(Given),
    /// Each run of the step takes the next result.
    InTurn(Vec<Given>),
}

impl GivenResults {
    pub fn all(&self) -> &[Given] {
        match self {
            Self::Always(result) => std::slice::from_ref(result),
            Self::InTurn(results) => results,
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Data> {
        self.all().iter().filter_map(|given| given.output.as_ref())
    }
}

/// What a plan that reads a [`Script`] tells the scenarios that are played on it.
pub(crate) trait Simulator {
    /// Finds the job, leg or step that a scenario calls `id`. The error may say what could have been meant.
    fn address(&self, id: &str) -> Result<Address, Option<String>>;

    /// The `roots`, `inputs` and `changed` of a scenario for `what_if`. If that names no event, or if the opening
    /// `is_thorough`, it also has whatever the run could not start without.
    fn opening(&self, what_if: &WhatIf, is_thorough: bool) -> Result<Context, Error>;
}

/// A few facts about an event and its steps, from which [`Subject::scenario_for`](crate::Subject::scenario_for) makes a
/// scenario. Start from [`WhatIf::default`] and set the fields that you need.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WhatIf {
    /// The name of the event. Without one, an event is chosen that starts the workflow.
    pub event: Option<String>,
    /// The branch, or a whole ref such as `refs/tags/v1`. For a pull request it is the base branch.
    pub git_ref: Option<String>,
    /// The files that the event has changed.
    pub changed: Option<Vec<String>>,
    /// Further values, where expressions read them: under `inputs`, or under a root that a scenario may give.
    pub values: Context,
    /// The ids of the steps that fail. That of a job stands for one of its steps.
    pub failures: Vec<String>,
    /// The id of the step during which the run is cancelled.
    pub cancellation: Option<String>,
    /// Outputs of steps, each as `STEP.NAME` with its text.
    pub outputs: Vec<(String, String)>,
}

/// A job, a leg or a step that a scenario names.
#[derive(Clone, Default)]
pub(crate) struct Address {
    /// Its id as a report spells it, with the legs that are named.
    pub id: String,
    /// Its id without any legs.
    pub name: String,
    /// For each job on the way to it that may have legs, the leg that is named.
    pub legs: Vec<Option<usize>>,
    pub takes_result: bool,
    /// For a job that takes no result, the id of the step that can fail in its place.
    pub stand_in: Option<String>,
    /// The outputs that are read of it, or of its steps, each as the rest of an id after its own.
    pub read_outputs: Vec<String>,
}

impl Address {
    /// Goes down to the job or step `key`.
    pub fn push(&mut self, key: &str) {
        for text in [&mut self.id, &mut self.name] {
            text.extend((!text.is_empty()).then_some('.'));
            text.push_str(key);
        }
    }
}

/// The results of a scenario, and how far a run has used them.
#[derive(Clone, Default)]
pub(crate) struct Script {
    /// The lines of each step, under its id without legs.
    lines: HashMap<String, Vec<Line>>,
    /// Whether an output that is read but not given is empty, instead of stopping the run.
    pub assumes_outputs: bool,
    /// The key of the list that had no result left, and how many it had.
    pub exhausted: Option<(String, usize)>,
}

/// One entry of a scenario's `results`.
#[derive(Clone)]
struct Line {
    key: String,
    legs: Vec<Option<usize>>,
    results: GivenResults,
    /// How many runs it has applied to, including those that had a result of their own.
    turns: usize,
    was_used: bool,
}

/// What a script says of one run of a step.
pub(crate) enum Answer {
    Given(Given),
    Absent,
    /// The step has a list, which has no result left.
    Exhausted,
}

impl Script {
    /// Adds the results that stand under `key`, which names `address`.
    pub fn add(&mut self, key: &str, address: Address, results: GivenResults) {
        self.lines.entry(address.name).or_default().push(Line {
            key: key.to_owned(),
            legs: address.legs,
            results,
            turns: 0,
            was_used: false,
        });
    }

    /// Takes the result for the run of the step `name` in `legs`. Of those that apply, the one that names most legs wins.
    pub fn take(&mut self, name: &str, legs: &[Option<usize>], budget: &mut Budget) -> Answer {
        let lines = self
            .lines
            .get_mut(name)
            .map_or(&mut [][..], Vec::as_mut_slice);
        _ = budget.burn(lines.len() as u64);
        let applies = |line: &&mut Line| {
            let mut pairs = line.legs.iter().zip(legs);
            pairs.all(|(named, leg)| named.is_none() || named == leg)
        };
        let mut applying = Vec::from_iter(lines.iter_mut().filter(applies));
        for line in &mut applying {
            line.turns += 1;
        }
        let Some(line) = applying
            .into_iter()
            .max_by_key(|line| line.legs.iter().flatten().count())
        else {
            return Answer::Absent;
        };
        line.was_used = true;
        let given = match &line.results {
            GivenResults::Always(given) => Some(given),
            GivenResults::InTurn(list) => list.get(line.turns - 1),
        };
        given.cloned().map(Answer::Given).unwrap_or_else(|| {
            self.exhausted = Some((line.key.clone(), line.turns - 1));
            Answer::Exhausted
        })
    }

    /// The keys whose results no step has taken, each with whether it names a leg.
    pub fn unused(&self) -> HashMap<&str, bool> {
        let unused = self.lines.values().flatten().filter(|line| !line.was_used);
        unused
            .map(|line| (&*line.key, line.legs.iter().any(Option::is_some)))
            .collect()
    }
}
