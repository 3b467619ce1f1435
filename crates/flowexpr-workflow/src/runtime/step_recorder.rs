//! Records one step of a run, and hands its tasks to the host.

use flowexpr::{Context, Data};
use futures_channel::oneshot;

use super::plan::Field;
use super::recorder::Recorder;
use super::resolved::Resolved;
use super::{Fault, Status, StepReport, Task, Verdict};

/// What a task has besides its id and its parameters.
#[derive(Default)]
pub(crate) struct TaskDetails {
    /// The id without secrets, if the id may hold one.
    pub public_id: Option<String>,
    /// The kind of work, in a format that keeps it beside the parameters. A journal's digest covers it too.
    pub op: Option<Data>,
    pub delay: Option<Resolved>,
    pub output_schema: Option<Data>,
}

/// A step's fault, and whether it ends the run even where the workflow lets that step fail.
pub(crate) struct RunFailure {
    pub fault: Fault,
    pub is_fatal: bool,
}

impl RunFailure {
    pub fn fatal(fault: Fault) -> Self {
        Self {
            fault,
            is_fatal: true,
        }
    }
}

impl From<Fault> for RunFailure {
    fn from(fault: Fault) -> Self {
        Self {
            fault,
            is_fatal: false,
        }
    }
}

/// Records the entry of one step. Whatever is begun from its `recorder` is reported under that step.
pub(crate) struct StepRecorder {
    pub recorder: Recorder,
    pub(super) index: usize,
}

impl StepRecorder {
    /// Lends the step's entry to `change`.
    pub fn update<T>(&self, change: impl FnOnce(&mut StepReport) -> T) -> T {
        change(&mut self.recorder.shared.records().steps[self.index].1)
    }

    pub fn id(&self) -> String {
        self.update(|step| step.id.clone())
    }

    /// Begins the entry of one item, round or attempt of this step, whose id ends in `suffix`.
    pub fn begin_part(&self, position: usize, suffix: std::fmt::Arguments<'_>) -> Self {
        let entry =
            self.update(|step| StepReport::pending(&step.name, format!("{}{suffix}", step.id)));
        self.recorder.branch_at(position).into_step(StepReport {
            is_part: true,
            ..entry
        })
    }

    /// Evaluates a condition, and notes the verdict.
    pub fn test(&self, field: &Field, context: &Context) -> Result<bool, Fault> {
        let recorder = &self.recorder;
        let program = field.compiled()?;
        let holds = recorder.holds(field, context);
        let explanation = recorder.explain(program, context);
        self.update(|step| {
            step.was_reached = true;
            step.conditions.reserve_exact(1);
            step.conditions.push(Verdict {
                path: field.path.clone(),
                holds: holds.clone().ok(),
                explanation,
                is_in_other_file: false,
            })
        });
        holds
    }

    /// Makes a task ready at once, and gives a future of its result. `id` must be unique in the run.
    pub fn delegate(
        &mut self,
        id: String,
        params: Resolved,
        details: TaskDetails,
    ) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let delay = if let Some(Resolved {
            value: Data::Duration(delay),
            ..
        }) = details.delay
        {
            Some(delay)
        } else {
            None
        };
        let (sender, receiver) = oneshot::channel();
        let step = self.update(|step| step.name.clone());
        let order = self.recorder.branch().order;
        self.start();
        let shared = self.recorder.shared.clone();
        let mut records = self.recorder.shared.records();
        if records.budget.count_tasks(1).is_ok() {
            records.awaited.insert(id.clone(), (order.clone(), sender));
            if let Some(journal) = &mut records.journal {
                let mut fingerprint = params.fingerprint().clone();
                if let Some(op) = details.op {
                    fingerprint = Data::list([op, fingerprint]);
                }
                journal.note_task(&id, details.public_id.as_ref().unwrap_or(&id), &fingerprint);
            }
            records.ready.insert(
                order,
                Task {
                    id,
                    step,
                    params: params.value,
                    delay,
                    output_schema: details.output_schema,
                },
            );
        }
        async move {
            let outcome = receiver.await;
            let budget = &mut shared.records().budget;
            // A sender is dropped only when the run has passed a limit.
            budget.check()?;
            outcome
                .unwrap_or(Ok(Data::Null))
                .map_err(|cause| match budget.hold(cause.len()) {
                    Ok(()) => Fault::new("failed", cause),
                    Err(halt) => halt,
                })
        }
    }

    /// Hands the host the step's only task, which has the step's id, and puts its parameters into the report.
    pub fn perform(
        &mut self,
        params: Resolved,
        details: TaskDetails,
    ) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let id = self.update(|step| {
            step.params = Some(params.shown.clone());
            step.delay = details.delay.as_ref().map(|delay| delay.shown.clone());
            step.id.clone()
        });
        self.delegate(id, params, details)
    }

    /// Takes the entry back, for a step that turns out not to be ready.
    pub fn withdraw(self) {
        self.recorder.shared.records().steps[self.index].0 = None;
    }

    /// Marks the step as running.
    pub fn start(&self) {
        self.update(|step| (step.status, step.was_reached) = (Status::Running, true));
    }

    pub fn complete(&self) {
        self.update(|step| (step.status, step.was_reached) = (Status::Completed, true));
    }

    pub fn skip(&self, reason: impl Into<String>) {
        self.update(|step| (step.status, step.reason) = (Status::Skipped, Some(reason.into())));
    }

    /// Marks the step as failed, and gives the fault back with the step's id.
    pub fn fail(&self, mut fault: Fault) -> Fault {
        self.update(|step| {
            if fault.step.is_none() {
                (fault.step, fault.step_name) = (Some(step.id.clone()), Some(step.name.clone()));
            }
            step.status = Status::Failed;
            step.error = Some(fault.clone());
            step.was_reached = true;
        });
        // A limit that was passed is blamed on the first step that it fails.
        self.recorder.budget(|budget| {
            for halt in budget
                .halt
                .iter_mut()
                .filter(|halt| halt.step.is_none() && halt.message == fault.message)
            {
                *halt = fault.clone();
            }
        });
        fault
    }

    /// Notes that the run leaves the step by the edge with `label`, for the step `target`, and why.
    pub fn jump(&self, label: &str, target: &str, reason: impl Into<String>) {
        self.leave_by(label);
        self.update(|step| {
            (step.next, step.reason) = (Some(target.to_owned()), Some(reason.into()))
        });
    }

    /// Notes that the run leaves the step by the edge with `label`.
    pub fn leave_by(&self, label: &str) {
        self.update(|step| step.exit = Some(label.to_owned()));
    }
}
