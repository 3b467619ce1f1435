//! One run of a workflow. It is a tiny executor, which polls the plan's future until that waits for the host.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{self, Poll, Wake, Waker};

use flowexpr::internals::suggest;
use flowexpr::{Context, Data, Duration, Error, ErrorKind, Limits};
use futures_util::future::BoxFuture;

use super::plan::Plan;
use super::recorder::{Recorder, SharedState};
use super::{Fault, Report, Start, Status};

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
}

/// A run in progress. Its state follows from its start and its results alone, whatever order those come in.
/// So a host resumes after a restart by starting again and passing the results that it recorded to [`finish`](Self::finish).
pub struct Run {
    shared: Arc<SharedState>,
    state: State,
}

enum State {
    Running(BoxFuture<'static, Result<Data, Fault>>),
    Ended(Result<Data, Fault>),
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
        let shared = Arc::new(SharedState::new(limits, start.secrets.clone()));
        let recorder = Recorder::new(shared.clone(), &start);
        let mut run = Self { shared, state: State::Running(plan.run(start, recorder)) };
        run.advance();
        run
    }

    /// Polls the plan until it has ended or can get no further without a result.
    fn advance(&mut self) {
        let woken = Arc::new(Woken(true.into()));
        let waker = Waker::from(woken.clone());
        while woken.0.swap(false, Ordering::Relaxed)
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
                self.state = State::Ended(halt.map_or(outcome, Err));
            }
        }
    }

    /// The tasks that have become ready and are not yet taken or finished, in the order of the workflow. They are independent.
    pub fn take_ready(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.shared.records().ready).into_values().collect()
    }

    /// The tasks that [`take_ready`](Self::take_ready) would give, which stay ready.
    pub fn ready(&self) -> Vec<Task> {
        self.shared.records().ready.values().cloned().collect()
    }

    /// Takes a task's output, or why it failed, and goes on as far as that allows.
    ///
    /// # Errors
    /// `argument` if the run is not waiting for a task of that id. Nothing has then changed.
    pub fn finish(&mut self, task: &str, result: Result<Data, String>) -> Result<(), Error> {
        let awaited = self.shared.records().awaited.remove(task);
        let (order, sender) = awaited.ok_or_else(|| {
            Error::new(ErrorKind::Argument, format!("the run is not waiting for {}", suggest::quote(task)))
        })?;
        self.shared.records().ready.remove(&order);
        // If the run has failed meanwhile, nothing listens.
        let _ = sender.send(result);
        self.advance();
        Ok(())
    }

    /// Whether the run is `running`, `completed` or `failed`.
    pub fn status(&self) -> Status {
        match self.state {
            State::Running(_) => Status::Running,
            State::Ended(Ok(_)) => Status::Completed,
            State::Ended(Err(_)) => Status::Failed,
        }
    }

    /// The output or the failure of a run that has ended. Nothing in it is masked.
    pub fn outcome(&self) -> Option<&Result<Data, Fault>> {
        if let State::Ended(outcome) = &self.state { Some(outcome) } else { None }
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
            overflow: None,
            secret_texts: records.secrecy.texts.clone(),
        };
        let max = records.budget.limits.result_bytes;
        if records.snapshots.bytes > 0 && report.bound(max, records.snapshots.bytes) {
            let restore = records.snapshots.restorer();
            report.values_mut().for_each(|value| *value = restore(value));
        }
        report.bound(max, 0);
        report.mask();
        report
    }
}
