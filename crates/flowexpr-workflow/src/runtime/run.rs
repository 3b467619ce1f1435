//! One run of a workflow. It is a tiny executor, which polls the plan's future until that waits for the host.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, MutexGuard};
use std::task::{self, Poll, Wake, Waker};

use flowexpr::internals::suggest;
use flowexpr::{Context, Data, Duration, Error, ErrorKind, Limits};
use futures_util::future::BoxFuture;

use super::plan::Plan;
use super::recorder::{Recorder, Records, SharedState, TaskResult};
use super::script::Script;
use super::{Fault, Report, Start, Status, journal};

/// Work for the host: one step, one visit of it, or one of its items.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Task {
    /// The id is unique in its run, and the same whenever that run is replayed.
    pub id: String,
    /// The id of the step in the file.
    pub step: String,
    /// The step's parameters, resolved.
    pub params: Data,
    /// How long the host should wait before it does the work, as between the attempts of a step with `retry`.
    pub delay: Option<Duration>,
    /// The JSON Schema of the output that the step declares, which a host can give to a model.
    pub output_schema: Option<Data>,
}

/// A run in progress. Its state follows from its start and its results alone, whatever order those come in.
/// So its [journal](Self::take_journal) is all that a host needs to [resume](crate::Workflow::resume) it after a restart.
pub struct Run {
    shared: Arc<SharedState>,
    state: State,
    woken: Arc<Woken>,
}

enum State {
    Running(BoxFuture<'static, Result<Data, Fault>>),
    /// The outcome of a cancelled run is the fault `cancelled`.
    Ended(Status, Result<Data, Fault>),
}

/// A waker that only notes that the future should be polled again.
#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Run {
    pub(crate) fn new(plan: Arc<dyn Plan>, start: Start, limits: Limits) -> Self {
        let shared = Arc::new(SharedState::new(limits, &start));
        let recorder = Recorder::new(shared.clone(), &start);
        let mut run = Self {
            shared,
            state: State::Running(plan.run(start, recorder)),
            woken: Arc::default(),
        };
        run.advance();
        run
    }

    /// Replays `text` on a run that has just begun, and keeps a journal.
    pub(crate) fn resumed(
        mut self,
        text: &[u8],
        hash: impl FnOnce() -> Option<String>,
    ) -> Result<Self, Error> {
        journal::replay(&mut self, text, hash).map(|()| self)
    }

    pub(super) fn records(&self) -> MutexGuard<'_, Records> {
        self.shared.records()
    }

    /// Polls the plan until it has ended or can get no further without a result.
    fn advance(&mut self) {
        self.woken.0.store(true, Ordering::Relaxed);
        let waker = Waker::from(self.woken.clone());
        while self.woken.0.swap(false, Ordering::Relaxed)
            && let State::Running(rules) = &mut self.state
        {
            let polled = rules.as_mut().poll(&mut task::Context::from_waker(&waker));
            let mut records = self.shared.records();
            let halt = records.budget.halt.clone();
            if halt.is_some() {
                // Without their senders the open tasks fail, and the plan goes on to its end.
                records.awaited.clear();
                records.ready.clear();
            }
            if let Poll::Ready(outcome) = polled {
                records.ending.take_if(|_| halt.is_some());
                let mut outcome = halt.map_or(outcome, Err);
                if let Err(fault) = &mut outcome {
                    fault.mask(&records.secrecy.texts);
                }
                let status = match (&records.ending, &outcome) {
                    (Some((status, _)), _) => *status,
                    (None, Ok(_)) => Status::Completed,
                    (None, Err(_)) => Status::Failed,
                };
                self.state = State::Ended(status, outcome);
            }
        }
    }

    /// The tasks that have become ready and are not yet taken or finished, in the order of the workflow. They are independent.
    pub fn take_ready(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.shared.records().ready)
            .into_values()
            .collect()
    }

    /// The tasks that [`take_ready`](Self::take_ready) would give, which stay ready.
    pub fn ready(&self) -> Vec<Task> {
        self.shared.records().ready.values().cloned().collect()
    }

    /// The first of the [`ready`](Self::ready) tasks.
    pub(crate) fn first_ready(&self) -> Option<Task> {
        self.shared.records().ready.values().next().cloned()
    }

    /// The script of a dry run, as far as the run has used it.
    pub(crate) fn take_script(&mut self) -> Option<Script> {
        self.records().script.take()
    }

    /// Takes a task's output, or why it failed, and goes on as far as that allows.
    ///
    /// # Errors
    /// `argument` if the run is not waiting for a task of that id. `type` or `limit` if the run keeps a journal that
    /// could not give the result back exactly, as with an object of the host's. Nothing has then changed.
    pub fn finish(&mut self, task: &str, result: Result<Data, String>) -> Result<(), Error> {
        let mut records = self.records();
        if !records.awaited.contains_key(task) {
            let cause = if self.status() == Status::Cancelled {
                "was cancelled, and is"
            } else {
                "is"
            };
            return Err(Error::new(
                ErrorKind::Argument,
                format!("the run {cause} not waiting for {}", suggest::quote(task)),
            ));
        }
        let run_bytes = records.budget.limits.run_bytes;
        if let Some(journal) = &mut records.journal {
            journal.note_result(task, &result, run_bytes)?;
        }
        drop(records);
        self.deliver(task, result);
        Ok(())
    }

    /// Hands the plan the result of a task, if it still waits for that.
    pub(super) fn deliver(&mut self, task: &str, result: TaskResult) {
        let mut records = self.records();
        let Some((order, sender)) = records.awaited.remove(task) else {
            return;
        };
        records.ready.remove(&order);
        drop(records);
        // If the run has failed meanwhile, nothing listens.
        let _ = sender.send(result);
        self.advance();
    }

    /// Ends a run that is still running, and returns whether it was. Its status and that of its running steps is then
    /// `cancelled`, and no task is open. Work that the host has begun is for the host to stop.
    pub fn cancel(&mut self) -> bool {
        let was_running = self.stop();
        if was_running && let Some(journal) = &mut self.records().journal {
            journal.note_cancel();
        }
        was_running
    }

    /// Does as [`cancel`](Self::cancel) does, without an entry in the journal.
    pub(super) fn stop(&mut self) -> bool {
        if !matches!(self.state, State::Running(_)) {
            return false;
        }
        let fault = Fault::new("cancelled", "the run was cancelled");
        self.state = State::Ended(Status::Cancelled, Err(fault));
        let mut records = self.records();
        records.awaited.clear();
        records.ready.clear();
        let running = records
            .steps
            .iter_mut()
            .filter(|(_, step)| step.status == Status::Running);
        for (_, step) in running {
            step.status = Status::Cancelled;
        }
        true
    }

    /// The text that the journal has gained since this was last called. Append it to what you have stored, as it is,
    /// before you start the tasks that have become ready.
    ///
    /// # Errors
    /// `argument` if the run [keeps no journal](Start::keeps_journal).
    pub fn take_journal(&mut self) -> Result<String, Error> {
        let untaken = self
            .records()
            .journal
            .as_mut()
            .map(|journal| std::mem::take(&mut journal.untaken));
        untaken
            .ok_or_else(|| Error::new(ErrorKind::Argument, "the run was started without a journal"))
    }

    /// If the run was resumed from a journal whose last entry was cut short, the line of that entry, from 1. The entry
    /// does not count, so its task is open again.
    pub fn cut_short_line(&self) -> Option<usize> {
        self.records().journal.as_ref()?.cut_line
    }

    /// Whether the run is `running`, `completed`, `failed` or `cancelled`, or `skipped` because its event does not start it.
    pub fn status(&self) -> Status {
        match self.state {
            State::Running(_) => Status::Running,
            State::Ended(status, _) => status,
        }
    }

    /// The output or the failure of a run that has ended. A cancelled one has the fault `cancelled`. Secrets are masked in a
    /// fault, so that it can be logged, but not in an output.
    pub fn outcome(&self) -> Option<&Result<Data, Fault>> {
        if let State::Ended(_, outcome) = &self.state {
            Some(outcome)
        } else {
            None
        }
    }

    /// What the workflow's expressions see now. Nothing in it is masked.
    pub fn context(&self) -> Context {
        self.shared.context().clone()
    }

    /// What has happened so far, with secrets masked.
    pub fn report(&self) -> Report {
        let records = self.shared.records();
        let output = self.outcome().and_then(|outcome| outcome.as_ref().ok());
        let mut report = Report {
            status: self.status(),
            steps: records.steps_in_order(),
            output: output.map(|output| records.shown_output.as_ref().unwrap_or(output).clone()),
            error: self.outcome().and_then(|outcome| outcome.clone().err()),
            warnings: records.warnings.values().flatten().cloned().collect(),
            reason: records.ending.as_ref().map(|(_, reason)| reason.clone()),
            premises: records.premises.clone(),
            overflow: None,
            secret_texts: records.secrecy.texts.clone(),
        };
        let max = records.budget.limits.result_bytes;
        if records.snapshots.bytes > 0 && report.bound(max, records.snapshots.bytes) {
            let restore = records.snapshots.restorer();
            for value in report.values_mut() {
                *value = restore(value);
            }
        }
        report.bound(max, 0);
        report.mask();
        report
    }
}
