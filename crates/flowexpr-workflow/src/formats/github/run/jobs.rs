//! Takes the jobs of one workflow in turn, and decides which of them start.

use flowexpr::Data;
use flowexpr::internals::github::{STATUS, fold};
use flowexpr::internals::suggest::quote;

use super::cancellation::REASON;
use super::definition::{Condition, Job, Workflow};
use super::scope::{Members, Scope, to_map, word};
use super::{Ending, Place, Runner, pass};
use crate::runtime::recorder::Recorder;
use crate::runtime::step_recorder::StepRecorder;
use crate::runtime::{Fault, Level, Status};

/// One workflow as it is run: the top one, or one that is called.
pub(super) struct Invocation<'p> {
    pub workflow: &'p Workflow,
    /// The scope with its inputs and its secrets.
    pub scope: Scope<'p>,
    pub secrets: Members,
}

/// The ancestor that keeps `success()` from holding for a job.
#[derive(Clone, Copy)]
struct Blocker {
    job: usize,
    status: Status,
    /// The job that needs it directly.
    needed_by: usize,
}

struct Ended {
    ending: Ending,
    blocker: Option<Blocker>,
}

impl<'p> Runner<'p> {
    /// Runs a workflow's jobs, which are reported under `place`. It also gives the scope of the workflow's outputs.
    pub(super) async fn run_jobs(
        &mut self,
        invocation: &Invocation<'p>,
        place: &Place,
        parent: &mut Recorder,
    ) -> (Ending, Scope<'p>) {
        let jobs = &invocation.workflow.jobs;
        let places = Vec::from_iter(jobs.values().map(|job| place.inner(&job.id)));
        let mut entries =
            Vec::from_iter(places.iter().map(|it| it.begin(parent, Level::Job, None)));
        let mut ended: Vec<Option<Ended>> = jobs.iter().map(|_| None).collect();
        let (mut after_jobs, mut whole) = (invocation.scope.clone(), Ending::new(Status::Skipped));
        after_jobs.clear("jobs");
        for &at in &invocation.workflow.order {
            let (job, entry) = (&jobs[at], &mut entries[at]);
            let blocker = blocker(at, job, &ended);
            let mut scope = after_jobs.clone();
            scope.clear("needs");
            for &need in &job.needs {
                if let Some(Ended { ending, .. }) = &ended[need] {
                    publish(&mut scope, ["needs", &jobs[need].id], ending, parent);
                }
            }
            let is_cancelled = self.cancellation.is_seen_by_jobs();
            let has_failure = blocker.is_some_and(|it| it.status == Status::Failed);
            scope.set_status(
                !is_cancelled && blocker.is_none(),
                has_failure,
                is_cancelled,
            );
            let obstacle = match is_cancelled {
                true => Some(REASON.to_owned()),
                false => blocker.map(|blocker| blocker.describe(at, invocation.workflow)),
            };
            let mut ending = match decide(job.condition.as_ref(), obstacle, &scope, entry) {
                Decision::Run => {
                    let reason = entry.update(|step| step.reason.clone()).unwrap_or_default();
                    note_unset(job.condition.as_ref(), &reason, &scope, entry);
                    self.cancellation
                        .enter(Level::Job, job.condition.as_ref(), &scope);
                    let ending = (self.run_legs(job, invocation, &scope, &places[at], entry)).await;
                    self.cancellation.leave();
                    ending
                }
                Decision::Fail(fault) => Ending::failed(fault),
                Decision::Skip(_) if is_cancelled => pass(entry, Status::Cancelled, REASON),
                Decision::Skip(reason) => {
                    note_unset(job.condition.as_ref(), &reason, &scope, entry);
                    pass(entry, Status::Skipped, reason)
                }
            };
            // While a copy of a map is alive, adding to the map would copy it.
            drop(scope);
            ending.record(entry, to_map(&ending.outputs).shown);
            publish(&mut after_jobs, ["jobs", &job.id], &ending, parent);
            after_jobs.set(&[STATUS, "jobs", &job.id], word(ending.status));
            whole.absorb(&ending);
            ended[at] = Some(Ended { ending, blocker });
            if parent.has_halted() {
                break;
            }
        }
        // A failure that a job has tolerated is none of the workflow's.
        whole.outcome = whole.status;
        whole.fault = whole.fault.filter(|_| whole.status == Status::Failed);
        (whole, after_jobs)
    }
}

impl Ending {
    /// Adds the ending of one of its jobs or legs. The worst status counts, and the first fault that was not tolerated.
    pub(super) fn absorb(&mut self, part: &Self) {
        let rank = |status: &Status| match status {
            Status::Failed => 3,
            Status::Cancelled => 2,
            Status::Completed => 1,
            _ => 0,
        };
        if self.fault.is_none() || part.status == Status::Failed && self.status != Status::Failed {
            self.fault.clone_from(&part.fault);
        }
        self.status = std::cmp::max_by_key(self.status, part.status, rank);
        self.outcome = std::cmp::max_by_key(self.outcome, part.outcome, rank);
    }
}

/// Puts the result and the outputs of a job at `path`.
fn publish(scope: &mut Scope<'_>, [root, id]: [&str; 2], ending: &Ending, recorder: &Recorder) {
    scope.set(&[root, id], Data::map([("result", word(ending.status))]));
    scope.set_members(&[root, id, "outputs"], &ending.outputs, recorder);
}

/// Finds the ancestor to blame among those that have not completed. A failed one comes first, and of a chain of skipped
/// jobs the one where it began.
fn blocker(at: usize, job: &Job, ended: &[Option<Ended>]) -> Option<Blocker> {
    let candidates = job.needs.iter().filter_map(|&need| {
        let Ended { ending, blocker } = ended[need].as_ref()?;
        let own = Blocker {
            job: need,
            status: ending.status,
            needed_by: at,
        };
        match ending.status {
            Status::Completed => *blocker,
            Status::Failed => Some(own),
            _ => blocker.or(Some(own)),
        }
    });
    candidates.min_by_key(|blocker| blocker.status != Status::Failed)
}

impl Blocker {
    /// Says why it stops the job at `blocked`.
    fn describe(self, blocked: usize, workflow: &Workflow) -> String {
        let id = |at: usize| quote(&workflow.jobs[at].id);
        let needer = match self.needed_by == blocked {
            true => "it".to_owned(),
            false => id(self.needed_by),
        };
        let fate = match self.status {
            Status::Failed => "failed",
            Status::Cancelled => "was cancelled",
            _ => "was skipped",
        };
        format!("{}, which {needer} needs, {fate}", id(self.job))
    }
}

pub(super) enum Decision {
    Run,
    /// The `if` is false, for this reason.
    Skip(String),
    Fail(Fault),
}

/// Evaluates the `if` of a job or a step. `obstacle` says why `success()` is false, if it is.
pub(super) fn decide(
    condition: Option<&Condition>,
    obstacle: Option<String>,
    scope: &Scope<'_>,
    entry: &mut StepRecorder,
) -> Decision {
    let Some(condition) = condition else {
        return obstacle.map_or(Decision::Run, Decision::Skip);
    };
    let holds = match scope.test(condition, entry) {
        Ok(holds) => holds,
        Err(fault) => return Decision::Fail(fault),
    };
    if let Some(obstacle) = obstacle.as_ref().filter(|_| condition.implies_success) {
        return Decision::Skip(obstacle.clone());
    }
    let reason = match (scope.cause(condition, holds, entry), obstacle) {
        (cause, Some(obstacle)) if cause == "`success()` is false" && !holds => obstacle,
        (cause, Some(obstacle)) if holds => format!("{cause} ({obstacle})"),
        (cause, _) => cause,
    };
    if !holds {
        return Decision::Skip(reason);
    }
    entry.update(|step| step.reason = Some(reason));
    Decision::Run
}

/// Notes the values of the event and the repository that were not given, and that the reason of a job names.
/// They may start a job as well as skip it, since two of them are equal.
fn note_unset(
    condition: Option<&Condition>,
    reason: &str,
    scope: &Scope<'_>,
    entry: &StepRecorder,
) {
    let references = condition
        .into_iter()
        .flat_map(|it| &it.expression.references);
    let is_given_root = |root: &String| ["GITHUB", "VARS"].contains(&&*fold(root));
    let unset = references
        .filter(|keys| keys.first().is_some_and(is_given_root) && scope.lacks(keys))
        .map(|keys| keys.join("."))
        .filter(|path| reason.contains(path));
    entry
        .recorder
        .premises(|premises| premises.unset.extend(unset));
}
