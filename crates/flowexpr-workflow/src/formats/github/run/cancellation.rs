//! Works out what a cancellation stops.
//!
//! The jobs and steps that are running form a stack, from the outermost call to the step that has the result. When the
//! run is cancelled, the `if` of each is evaluated again from the outside in. The first that still holds goes on
//! untouched, with all that lies inside it, and those outside it are cancelled.

use flowexpr::Data;
use flowexpr::internals::github::STATUS;

use super::definition::Condition;
use super::scope::{Scope, word};
use crate::runtime::{Level, Recorder, Status};

/// The reason of whatever a cancellation stops.
pub(super) const REASON: &str = "the run was cancelled";

#[derive(Default)]
pub(super) struct Cancellation<'p> {
    /// Whether the run has been cancelled.
    pub has_happened: bool,
    running: Vec<Running<'p>>,
}

/// A job or a step that is running.
struct Running<'p> {
    level: Level,
    condition: Option<&'p Condition>,
    /// What its `if` saw.
    scope: Scope<'p>,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Undecided,
    Cancelled,
    Spared,
}

impl<'p> Cancellation<'p> {
    /// Notes that a job or a step starts, because its `condition` has held in `scope`.
    pub fn enter(&mut self, level: Level, condition: Option<&'p Condition>, scope: &Scope<'p>) {
        self.running.push(Running {
            level,
            condition,
            scope: scope.clone(),
            fate: Fate::Undecided,
        });
    }

    pub fn leave(&mut self) {
        self.running.pop();
    }

    /// Cancels the run.
    pub fn cancel(&mut self, recorder: &Recorder) {
        if std::mem::replace(&mut self.has_happened, true) {
            return;
        }
        for running in &mut self.running {
            let scope = &mut running.scope;
            scope.set(&[STATUS, "success"], Data::Bool(false));
            scope.set(&[STATUS, "cancelled"], Data::Bool(true));
            if running.level == Level::Step {
                scope.set(&[STATUS, "failure"], Data::Bool(false));
                scope.set(&["job", "status"], word(Status::Cancelled));
            }
            let holds = |it: &Condition| recorder.holds(&it.expression.field, &scope.context);
            if running.condition.is_some_and(|it| holds(it) == Ok(true)) {
                running.fate = Fate::Spared;
                return;
            }
            running.fate = Fate::Cancelled;
        }
    }

    /// Whether the `if` of the next job sees a cancelled run. It does not inside a call that goes on untouched.
    pub fn is_seen_by_jobs(&self) -> bool {
        self.has_happened && self.running.iter().all(|it| it.fate != Fate::Spared)
    }

    /// Whether it has stopped the innermost job or step that is running.
    pub fn stops_innermost(&self) -> bool {
        let innermost = self.running.last();
        innermost.is_some_and(|it| it.fate == Fate::Cancelled)
    }

    /// Whether it has stopped the innermost job that is running.
    pub fn stops_job(&self) -> bool {
        let job = self.running.iter().rfind(|it| it.level == Level::Job);
        job.is_some_and(|it| it.fate == Fate::Cancelled)
    }
}
