//! What a format's rules write to as they go: the steps, their tasks and the context.
//!
//! Each entry has a place that the workflow alone decides, so the order in which results arrive changes no report.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flowexpr::{Context, Data, KeyPath, Program, Scratch, Secrets, Segment};
use futures_channel::oneshot;

use super::plan::Field;
use super::{Fault, Start, Status, StepReport, Task, Verdict};

/// Positions among siblings, outermost first.
type Place = Vec<u32>;

pub(super) type Outcome = Result<Data, String>;

#[derive(Default)]
pub(super) struct Records {
    pub steps: BTreeMap<Place, StepReport>,
    /// Tasks that the host has not been handed yet.
    pub ready: BTreeMap<Place, Task>,
    pub awaited: HashMap<String, oneshot::Sender<Outcome>>,
    /// The run's output as a report may show it, if that differs.
    pub shown_output: Option<Data>,
}

#[derive(Default)]
pub(super) struct Shared {
    records: Mutex<Records>,
    context: Mutex<Context>,
}

impl Shared {
    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn context(&self) -> MutexGuard<'_, Context> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One sequence of steps: the whole run, or a branch of it.
pub(super) struct Journal {
    pub shared: Arc<Shared>,
    pub secrets: Secrets,
    explains: bool,
    place: Place,
    entries: u32,
}

/// A field's value, and the same with secrets masked.
#[derive(Clone)]
pub(super) struct Resolved {
    pub value: Data,
    pub shown: Data,
    pub is_secret: bool,
}

impl Resolved {
    /// A value that holds no secret.
    pub fn plain(value: Data) -> Self {
        Self { shown: value.clone(), value, is_secret: false }
    }
}

impl Journal {
    pub fn new(shared: Arc<Shared>, start: &Start) -> Self {
        Self { shared, secrets: start.secrets.clone(), explains: start.explains, place: Place::new(), entries: 0 }
    }

    /// The run's context, which [`Run::context`](super::Run::context) shows. Do not hold it across an `await`.
    pub fn context(&self) -> MutexGuard<'_, Context> {
        self.shared.context()
    }

    pub fn store(&self, path: &[&str], value: Data) -> Result<(), Fault> {
        Ok(self.context().set(path, value)?)
    }

    /// From here on, what is read at `path` is masked.
    pub fn conceal(&mut self, path: &[&str]) {
        self.secrets = self.secrets.clone().with(key_path(path));
    }

    pub fn is_secret(&self, path: &[&str]) -> bool {
        self.secrets.touches(&key_path(path))
    }

    /// A sequence that runs beside others. Its steps are reported here, whenever they happen.
    pub fn branch(&mut self) -> Self {
        self.entries += 1;
        let place = [&self.place[..], &[self.entries]].concat();
        Self { shared: self.shared.clone(), secrets: self.secrets.clone(), explains: self.explains, place, entries: 0 }
    }

    /// Begins the entry of a step, as `pending`. `id` tells apart the visits and branches of the step `name`.
    pub fn begin(&mut self, name: &str, id: String) -> Step {
        let journal = self.branch();
        self.shared.records().steps.insert(journal.place.clone(), StepReport::pending(name, id));
        Step { journal }
    }

    /// Enters a step that the run does not start, as `skipped` or `pending`.
    pub fn pass(&mut self, name: &str, status: Status, reason: Option<String>) {
        self.begin(name, name.to_owned()).update(|step| (step.status, step.reason) = (status, reason));
    }

    pub fn resolve(&self, field: &Field, context: &Context) -> Result<Resolved, Fault> {
        let program = field.compiled()?;
        let value = Scratch::with(|scratch| program.to_shared_data(program.run(context, scratch).result?));
        let value = value.map_err(|error| Fault::at(&field.path, &program.masked_error(&error, &self.secrets)))?;
        let is_secret = program.reads_secret(&self.secrets);
        Ok(Resolved {
            shown: if is_secret { program.masked(&value, &self.secrets) } else { value.clone() },
            value,
            is_secret,
        })
    }

    /// Makes `output` the run's output.
    pub fn conclude(&self, output: Resolved) -> Data {
        self.shared.records().shown_output = Some(output.shown);
        output.value
    }
}

fn key_path(keys: &[&str]) -> KeyPath {
    KeyPath(keys.iter().map(|&key| Segment::Key(key.to_owned())).collect())
}

impl Field {
    fn compiled(&self) -> Result<&Program, Fault> {
        self.program.as_ref().map_err(|error| Fault::at(&self.path, error))
    }
}

/// The entry of one step. What is begun from its journal is reported under it.
pub(super) struct Step {
    pub journal: Journal,
}

impl Step {
    pub fn update<T>(&self, change: impl FnOnce(&mut StepReport) -> T) -> T {
        change(
            self.journal
                .shared
                .records()
                .steps
                .get_mut(&self.journal.place)
                .expect("a step has an entry from its start"),
        )
    }

    /// Evaluates a condition, and notes the verdict.
    pub fn test(&self, field: &Field, context: &Context) -> Result<bool, Fault> {
        let program = field.compiled()?;
        let holds = program.test(context);
        let explanation = self.journal.explains.then(|| program.explain(context, &self.journal.secrets));
        self.update(|step| {
            step.conditions.push(Verdict { path: field.path.clone(), holds: holds.clone().ok(), explanation })
        });
        holds.map_err(|error| Fault::at(&field.path, &program.masked_error(&error, &self.journal.secrets)))
    }

    /// Hands the host a task, at once. `id` must be unique in the run.
    pub fn delegate(&mut self, id: String, params: Data) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let (sender, receiver) = oneshot::channel();
        let (step, place) = (self.update(|step| step.name.clone()), self.journal.branch().place);
        self.update(|step| step.status = Status::Running);
        let mut records = self.journal.shared.records();
        records.awaited.insert(id.clone(), sender);
        records.ready.insert(place, Task { id, step, params });
        async {
            receiver
                .await
                .unwrap_or_else(|_| Err("the task was dropped".to_owned()))
                .map_err(|cause| Fault::new("failed", cause))
        }
    }

    /// Hands the host the step's one task.
    pub fn perform(&mut self, params: Resolved) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let id = self.update(|step| {
            step.params = Some(params.shown);
            step.id.clone()
        });
        self.delegate(id, params.value)
    }

    /// Takes the entry back, for a step that turns out not to be ready.
    pub fn withdraw(self) {
        self.journal.shared.records().steps.remove(&self.journal.place);
    }

    pub fn complete(&self) {
        self.update(|step| step.status = Status::Completed);
    }

    pub fn skip(&self, reason: impl Into<String>) {
        self.update(|step| (step.status, step.reason) = (Status::Skipped, Some(reason.into())));
    }

    /// Marks the step as failed, and gives the fault back with the step's id.
    pub fn fail(&self, mut fault: Fault) -> Fault {
        self.update(|step| {
            fault.step.get_or_insert_with(|| step.id.clone());
            (step.status, step.error) = (Status::Failed, Some(fault.clone()));
        });
        fault
    }

    /// Notes that the run goes on at the step `target` rather than in order, and why.
    pub fn jump(&self, target: &str, reason: impl Into<String>) {
        self.update(|step| (step.next, step.reason) = (Some(target.to_owned()), Some(reason.into())));
    }
}
