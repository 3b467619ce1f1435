//! Runs the steps of a leg, or of a composite action inside it.

use std::collections::HashSet;

use flowexpr::Data;
use flowexpr::internals::github::fold;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::cancellation::REASON;
use super::definition::{Step, Steps, Work};
use super::jobs::{Decision, decide};
use super::results::{Request, answer};
use super::scope::{Members, Scope, Traced, to_map, word};
use super::{Ending, Place, Runner, pass};
use crate::runtime::script::Answer;
use crate::runtime::{Fault, Level, Recorder, Resolved, Status, StepRecorder};

/// The environment variables of a leg.
#[derive(Clone)]
pub(super) struct Variables {
    members: Members,
    /// On Windows, names that differ only in case are one variable.
    ignores_case: bool,
    /// This counts the changes, so that a list of steps sees when its root `env` is out of date.
    version: usize,
}

impl Variables {
    pub fn new(ignores_case: bool) -> Self {
        Self {
            members: Members::new(),
            ignores_case,
            version: 0,
        }
    }

    /// Lays `members` over the variables.
    pub fn set(&mut self, members: Members) {
        if members.is_empty() {
            return;
        }
        if self.ignores_case {
            let names: HashSet<_> = members.keys().map(|name| fold(name)).collect();
            self.members.retain(|name, _| !names.contains(&fold(name)));
        }
        self.members.extend(members);
        self.version += 1;
    }

    /// The variables with each of `layers` laid over them in turn.
    fn under(&self, layers: &[&Members]) -> Members {
        let mut all = self.clone();
        layers.iter().for_each(|&layer| all.set(layer.clone()));
        all.members
    }
}

/// A list of steps while it runs.
pub(super) struct StepList<'p> {
    pub scope: Scope<'p>,
    /// What `success()` and `failure()` test, with the first fault. For a job's own steps it is `job.status`.
    ending: Ending,
    is_action: bool,
    /// The `env` of the steps that have called it, which lies over the leg's variables.
    callers_env: Members,
    /// The root `env` of `scope`, and the version of the variables that it was made from.
    env: (Resolved, usize),
}

impl<'p> StepList<'p> {
    pub fn of_job(scope: Scope<'p>, variables: &Variables, recorder: &Recorder) -> Self {
        Self {
            is_action: false,
            ..Self::of_action(scope, Members::new(), variables, recorder)
        }
    }

    pub fn of_action(
        mut scope: Scope<'p>,
        callers_env: Members,
        variables: &Variables,
        recorder: &Recorder,
    ) -> Self {
        scope.clear("steps");
        let env = scope.set_members(&["env"], &variables.under(&[&callers_env]), recorder);
        Self {
            scope,
            ending: Ending::new(Status::Completed),
            is_action: true,
            callers_env,
            env: (env, variables.version),
        }
    }

    /// Why `success()` is false, if it is.
    fn obstacle(&self) -> Option<String> {
        let culprit = self.ending.fault.as_ref().and_then(|it| it.step.as_ref());
        match self.ending.status {
            Status::Cancelled => Some(REASON.to_owned()),
            Status::Failed => culprit.map(|step| format!("`{step}` failed before it")),
            _ => None,
        }
    }
}

/// A step whose `if` has held.
pub(super) struct Started<'s, 'p> {
    pub step: &'p Step,
    pub place: &'s Place,
    /// The scope of its list, with the step's own `env`.
    pub scope: &'s Scope<'p>,
    /// Its whole `env`.
    env: Resolved,
    /// What it and the steps that have called it lay over the leg's variables.
    pub own_env: Members,
}

impl<'p> Runner<'p> {
    /// Runs `steps`, which are reported under `parent`. The future is boxed because an action's steps come here again.
    pub(super) fn run_steps<'a>(
        &'a mut self,
        steps: &'p Steps,
        list: &'a mut StepList<'p>,
        variables: &'a mut Variables,
        place: &'a Place,
        parent: &'a mut StepRecorder,
    ) -> BoxFuture<'a, Ending> {
        let entries = Vec::from_iter(steps.list.iter().map(|step| {
            let place = place.inner(&step.key);
            let entry = place.begin(&mut parent.recorder, Level::Step, step.title.clone());
            (step, place, entry)
        }));
        async move {
            for (step, place, mut entry) in entries {
                self.refresh(list, variables, &entry.recorder);
                let mut ending = (self.run_step(step, list, variables, &place, &mut entry)).await;
                let outputs = match &step.id {
                    Some(id) => publish(&mut list.scope, id, &ending, &entry.recorder),
                    None => to_map(&ending.outputs),
                };
                ending.record(&entry, outputs.shown);
                if ending.status == Status::Failed && list.ending.status == Status::Completed {
                    list.ending = Ending {
                        fault: ending.fault,
                        ..Ending::new(Status::Failed)
                    };
                }
                if entry.recorder.has_halted() {
                    break;
                }
            }
            self.refresh(list, variables, &parent.recorder);
            list.ending.clone()
        }
        .boxed()
    }

    /// Brings the list's scope up to date with the statuses and the variables.
    fn refresh(&self, list: &mut StepList<'p>, variables: &Variables, recorder: &Recorder) {
        if self.cancellation.stops_innermost() {
            list.ending = Ending::new(Status::Cancelled);
        }
        let (status, is_cancelled) = (list.ending.status, self.cancellation.stops_job());
        let scope = &mut list.scope;
        scope.set_status(
            status == Status::Completed,
            status == Status::Failed,
            is_cancelled,
        );
        if is_cancelled {
            scope.set(&["job", "status"], word(Status::Cancelled));
        } else if !list.is_action {
            scope.set(&["job", "status"], word(status));
        }
        if list.env.1 != variables.version {
            let env = variables.under(&[&list.callers_env]);
            list.env = (
                scope.set_members(&["env"], &env, recorder),
                variables.version,
            );
        }
    }

    async fn run_step(
        &mut self,
        step: &'p Step,
        list: &StepList<'p>,
        variables: &mut Variables,
        place: &Place,
        entry: &mut StepRecorder,
    ) -> Ending {
        let own = match list.scope.resolve_table(&step.env, entry) {
            Ok(own) => own,
            Err(fault) => return Ending::failed(fault),
        };
        let mut scope = list.scope.clone();
        let env = match own.is_empty() {
            true => list.env.0.clone(),
            false => {
                let env = variables.under(&[&list.callers_env, &own]);
                scope.set_members(&["env"], &env, &entry.recorder)
            }
        };
        match decide(step.condition.as_ref(), list.obstacle(), &scope, entry) {
            Decision::Run => entry.start(),
            Decision::Skip(reason) => return pass(entry, Status::Skipped, reason),
            Decision::Fail(fault) => return Ending::failed(fault),
        }
        let is_walked = matches!(step.work, Work::Uses(_, Some(_)));
        let callers_env = list.callers_env.iter().filter(|_| is_walked);
        let callers_env = callers_env.map(|(name, value)| (name.clone(), value.clone()));
        let started = Started {
            step,
            place,
            scope: &scope,
            env,
            own_env: callers_env.chain(own).collect(),
        };
        self.cancellation
            .enter(Level::Step, step.condition.as_ref(), &scope);
        let ending = self.do_work(started, variables, entry).await;
        self.cancellation.leave();
        let mut ending = ending.unwrap_or_else(Ending::failed);
        if ending.outcome == Status::Failed {
            match scope.tolerates(step.continue_on_error.as_ref(), entry) {
                Ok(true) => ending.status = Status::Completed,
                Ok(false) => {}
                Err(fault) => ending.fault = Some(fault),
            }
        }
        ending
    }

    /// Resolves a step's parameters, where an error is its failure, and takes its result or walks its action.
    async fn do_work(
        &mut self,
        started: Started<'_, 'p>,
        variables: &mut Variables,
        entry: &mut StepRecorder,
    ) -> Result<Ending, Fault> {
        let Started {
            step, place, scope, ..
        } = started;
        let with = step.with.as_ref().map(|it| scope.resolve_table(it, entry));
        let with = with.transpose()?;
        let mut params = Members::new();
        match &step.work {
            Work::Run(script) => params.insert("run".into(), scope.resolve(script, entry)?),
            Work::Uses(uses, _) => params.insert("uses".into(), Traced::plain((**uses).into())),
            Work::Control => return Ok(Ending::new(Status::Completed)),
            Work::Unknown => None,
        };
        scope.resolve_all(&step.unmodelled, entry)?;
        if let Some(with) = &with {
            params.insert("with".into(), to_map(with).into());
        }
        params.insert("env".into(), started.env.clone().into());
        let params = to_map(&params);
        entry.update(|step| step.params = Some(params.shown.clone()));

        let answer = answer(place, &entry.recorder);
        if let (Work::Uses(_, Some(file)), Answer::Absent) = (&step.work, &answer) {
            let with = with.unwrap_or_default();
            return (self.walk_action(*file, with, started, variables, entry)).await;
        }
        let request = Request {
            place,
            params,
            answer,
            read_outputs: step.read_outputs.as_deref(),
            is_step: true,
        };
        let (ending, env) = self.take_result(request, entry).await;
        variables.set(env);
        Ok(ending)
    }
}

/// Enters a step into the root `steps`, and gives its outputs.
fn publish(scope: &mut Scope<'_>, id: &str, ending: &Ending, recorder: &Recorder) -> Resolved {
    let members = [
        ("outputs", Data::Null),
        ("outcome", word(ending.outcome)),
        ("conclusion", word(ending.status)),
    ];
    scope.set(&["steps", id], Data::map(members));
    scope.set_members(&["steps", id, "outputs"], &ending.outputs, recorder)
}
