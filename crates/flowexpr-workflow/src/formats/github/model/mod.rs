//! The model of a workflow and of a composite action, which the check, the run and the editor all work from.
//!
//! Reading never fails and reports nothing. A part that has the wrong shape is left out, and `check` says so. A value
//! that may hold expressions stays a [`Site`], and one that may not is a [`Literal`]. A null counts as absent.

mod job;
mod literal;
mod step;
mod trigger;

use std::collections::HashMap;

use flowexpr::internals::github::fold;

pub(super) use self::job::{Call, Job};
pub(super) use self::literal::{Literal, has_expression, has_hole, is_lone_hole};
pub(super) use self::step::{Step, StepKind, flatten};
pub(super) use self::trigger::{Filter, Input, InputType, Output, Trigger};
use crate::document::Site;

/// A file of the format.
pub(super) enum File<'d> {
    Workflow(Workflow<'d>),
    Action(Action<'d>),
}

impl<'d> File<'d> {
    /// A file is an action if it has `runs` and no `jobs`.
    pub fn read(top: &Site<'d>) -> Self {
        if top.get("runs").is_some() && top.get("jobs").is_none() {
            Self::Action(Action::read(top))
        } else {
            Self::Workflow(Workflow::read(top))
        }
    }
}

pub(super) struct Workflow<'d> {
    pub site: Site<'d>,
    pub name: Option<Literal<'d>>,
    /// A map, or a lone hole that gives one.
    pub env: Option<Site<'d>>,
    /// The events of `on`, however that is written.
    pub triggers: Vec<Trigger<'d>>,
    pub jobs: Vec<Job<'d>>,
    /// The position of each job under its folded id.
    positions: HashMap<String, usize>,
}

impl<'d> Workflow<'d> {
    pub fn read(top: &Site<'d>) -> Self {
        let jobs: Vec<_> = top.entries_at("jobs").map(Job::read).collect();
        let positions = jobs.iter().enumerate().rev();
        Self {
            site: top.clone(),
            name: Literal::at(top, "name"),
            env: top.given("env"),
            triggers: Trigger::read_all(top),
            positions: positions
                .map(|(at, job)| (fold(job.id).into(), at))
                .collect(),
            jobs,
        }
    }

    /// The position in `jobs` of the job with this id, in any case.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(&*fold(id)).copied()
    }

    /// The positions of the jobs that `job` needs directly.
    pub fn needs_of(&self, job: &Job<'d>) -> impl Iterator<Item = usize> {
        job.needs
            .iter()
            .filter_map(|need| self.position(&need.text))
    }

    pub fn trigger(&self, event: &str) -> Option<&Trigger<'d>> {
        self.triggers.iter().find(|trigger| trigger.event == event)
    }
}

/// An action of any kind. Only a composite one has steps, and values for its outputs.
pub(super) struct Action<'d> {
    pub site: Site<'d>,
    pub is_composite: bool,
    pub inputs: Vec<Input<'d>>,
    pub outputs: Vec<Output<'d>>,
    pub steps: Vec<Step<'d>>,
}

impl<'d> Action<'d> {
    pub fn read(top: &Site<'d>) -> Self {
        let runs = top.get("runs").filter(|_| Self::is_composite(top));
        Self {
            site: top.clone(),
            is_composite: runs.is_some(),
            inputs: top.entries_at("inputs").map(Input::read).collect(),
            outputs: top.entries_at("outputs").map(Output::read).collect(),
            steps: runs.map_or_else(Vec::new, |runs| Step::read_all(&runs, "steps")),
        }
    }

    pub fn is_composite(top: &Site<'_>) -> bool {
        let using = top.get("runs").and_then(|runs| runs.str_at("using"));
        using.is_some_and(|using| using.eq_ignore_ascii_case("composite"))
    }
}
