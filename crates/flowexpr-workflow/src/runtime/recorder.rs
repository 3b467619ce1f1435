//! What a plan writes to as it runs: the steps' entries in the report, their tasks, and the context.
//!
//! The workflow alone decides where each entry is sorted, so the order in which results arrive changes no report. Every
//! evaluation goes through here too, so that it is charged to the run's budget and its secrets are masked.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flowexpr::internals::SharedStrings;
use flowexpr::{Context, Data, Duration, Explanation, Limits, Program, Scratch, Secrets, Type, Value};
use futures_channel::oneshot;

use super::budget::{Budget, STEP_FUEL, VALUE_BYTES, is_unshared, unshared_bytes};
use super::plan::Field;
use super::secrecy::Secrecy;
use super::snapshots::{Snapshots, table_bytes};
use super::{Fault, Start, Status, StepReport, Task, Verdict};
use crate::document::tree::key_path;

/// Copying the table of a map costs one unit of fuel for each entry, which [`table_bytes`] counts as this many bytes.
const TABLE_BYTES_PER_FUEL: u64 = 4 * VALUE_BYTES as u64;

/// The key by which entries and tasks are sorted: the position among siblings at each level, outermost first.
type EntryOrder = Vec<u32>;

/// What the host gives for a task: its output, or why it failed.
pub(crate) type TaskResult = Result<Data, String>;

/// All that a run has recorded, apart from its context.
pub(crate) struct Records {
    /// The entries as they were begun. One that was withdrawn has no order.
    steps: Vec<(Option<EntryOrder>, StepReport)>,
    /// Tasks that the host has not been handed yet.
    pub ready: BTreeMap<EntryOrder, Task>,
    /// Each task that has no result yet, with the channel on which the plan waits for it.
    pub awaited: HashMap<String, (EntryOrder, oneshot::Sender<TaskResult>)>,
    /// The run's output as a report may show it, if that differs.
    pub shown_output: Option<Data>,
    pub budget: Budget,
    pub secrecy: Secrecy,
    pub snapshots: Snapshots,
    /// The size of the explanations so far. Once no report could hold them, no more are made.
    pub explained_bytes: usize,
    /// The strings in the context, which results share instead of copying them.
    strings: SharedStrings,
    /// The address of the root `steps` in the run's own context.
    steps_address: Option<usize>,
    /// For each step, this has the last output that the host may give again, and what it was converted to.
    accepted: HashMap<String, (Data, Data)>,
    /// The depth of each list and map that was measured, by its address. Keeping the value keeps that address taken.
    depths: HashMap<usize, (Data, usize)>,
}

impl Records {
    /// The entries in the order of the workflow.
    pub fn steps_in_order(&self) -> Vec<StepReport> {
        let mut steps: Vec<_> = self.steps.iter().filter(|(order, _)| order.is_some()).collect();
        steps.sort_by_key(|(order, _)| order);
        steps.into_iter().map(|(_, step)| step.clone()).collect()
    }

    fn depth_of(&mut self, data: &Data) -> usize {
        if let Some((_, depth)) = data.address().and_then(|address| self.depths.get(&address)) {
            return *depth;
        }
        let deepest = match data {
            Data::List(items) => items.iter().map(|item| self.depth_of(item)).max(),
            Data::Map(entries) => entries.iter().map(|(_, value)| self.depth_of(value)).max(),
            _ => return 0,
        };
        let depth = 1 + deepest.unwrap_or(0);
        self.depths.extend(data.address().map(|address| (address, (data.clone(), depth))));
        depth
    }
}

/// The state that a [`Run`](super::Run) shares with the recorders inside its plan.
pub(crate) struct SharedState {
    records: Mutex<Records>,
    context: Mutex<Context>,
}

impl SharedState {
    pub fn new(limits: Limits, secrets: Secrets) -> Self {
        let records = Records {
            steps: Vec::new(),
            ready: BTreeMap::new(),
            awaited: HashMap::new(),
            shown_output: None,
            budget: Budget::new(limits),
            secrecy: Secrecy::new(secrets),
            snapshots: Snapshots::default(),
            explained_bytes: 0,
            strings: SharedStrings::default(),
            steps_address: None,
            accepted: HashMap::new(),
            depths: HashMap::new(),
        };
        Self { records: Mutex::new(records), context: Mutex::default() }
    }

    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn context(&self) -> MutexGuard<'_, Context> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Records one sequence of steps, which is the whole run or a branch of it.
pub(crate) struct Recorder {
    pub shared: Arc<SharedState>,
    /// The paths that are secret in this sequence. They grow as secret values are stored under new names.
    pub secrets: Secrets,
    explains: bool,
    order: EntryOrder,
    /// How many entries and branches this sequence has begun.
    entries: u32,
}

/// A field's value, and the same with secrets masked.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub value: Data,
    pub shown: Data,
    pub is_secret: bool,
}

impl Resolved {
    /// A value that holds no secret.
    pub fn plain(value: Data) -> Self {
        Self { shown: value.clone(), value, is_secret: false }
    }

    /// A value that is secret as a whole.
    pub fn secret(value: Data) -> Self {
        Self { value, shown: Secrets::MASK.into(), is_secret: true }
    }

    pub fn list(items: Vec<Self>) -> Self {
        let value = Data::list(items.iter().map(|item| item.value.clone()));
        if items.iter().all(|item| !item.is_secret) {
            return Self::plain(value);
        }
        Self { value, shown: Data::list(items.into_iter().map(|item| item.shown)), is_secret: true }
    }

    pub fn map<const N: usize>(entries: [(&str, Self); N]) -> Self {
        let value = Data::map(entries.iter().map(|(key, entry)| (key, entry.value.clone())));
        if entries.iter().all(|(_, entry)| !entry.is_secret) {
            return Self::plain(value);
        }
        Self { value, shown: Data::map(entries.map(|(key, entry)| (key, entry.shown))), is_secret: true }
    }
}

impl Recorder {
    pub fn new(shared: Arc<SharedState>, start: &Start) -> Self {
        Self { shared, secrets: start.secrets.clone(), explains: start.explains, order: EntryOrder::new(), entries: 0 }
    }

    /// The run's context, which [`Run::context`](super::Run::context) shows. Do not hold it across an `await`.
    pub fn context(&self) -> MutexGuard<'_, Context> {
        self.shared.context()
    }

    /// Puts `value` into the run's context.
    pub fn store(&self, path: &[&str], value: Data) -> Result<(), Fault> {
        self.learn_secrets(path, &value);
        self.store_learned(path, value)
    }

    /// Does as [`store`](Self::store) does, for a value that [`learn_secrets`](Self::learn_secrets) has already seen.
    pub fn store_learned(&self, path: &[&str], value: Data) -> Result<(), Fault> {
        let (mut context, mut records) = (self.context(), self.shared.records());
        records.snapshots.record(path, &value);
        records.strings.add(&value);
        records.secrecy.note_stored(&value);
        context.set(path, value)?;
        records.steps_address = context.as_data().get("steps").and_then(Data::address);
        Ok(())
    }

    /// Puts `value` into the context of a branch.
    pub fn store_in(&self, context: &mut Context, path: &[&str], value: Data) -> Result<(), Fault> {
        self.learn_secrets(path, &value);
        self.note_stored(&value);
        Ok(context.set(path, value)?)
    }

    /// Notes a value that expressions can read from now on, so that tasks share its long strings and reports mask its
    /// unlisted members.
    pub fn note_stored(&self, value: &Data) {
        let mut records = self.shared.records();
        records.strings.add(value);
        records.secrecy.note_stored(value);
    }

    /// Refuses a value that is nested more deeply than data may be. Each list and map is measured only once.
    pub fn limit_depth(&self, value: &Data) -> Result<(), Fault> {
        let mut records = self.shared.records();
        let max = records.budget.limits.depth;
        if records.depth_of(value) > max {
            return Err(flowexpr::Error::limit("the value is nested too deeply", "depth", max).into());
        }
        Ok(())
    }

    /// Whether the run has passed a limit, so that no failure may be tolerated.
    pub fn has_halted(&self) -> bool {
        self.budget(|budget| budget.halt.is_some())
    }

    /// `shown` without the parts that `ty` declares secret. Their text in `value` is masked wherever it comes back.
    pub fn mask_declared(&self, ty: &Type, value: &Data, shown: &Data) -> Data {
        self.shared.records().secrecy.mask_declared(ty, value, shown)
    }

    /// Notes the secrets in a value that belongs at `path`, so that the report masks their text wherever it comes back.
    pub fn learn_secrets(&self, path: &[&str], value: &Data) {
        self.shared.records().secrecy.learn(path, value);
    }

    /// Whether `text` contains the text of a secret that the run has met.
    pub fn holds_secret(&self, text: &str) -> bool {
        self.shared.records().secrecy.holds_secret(text)
    }

    /// Lends the run's budget to `change`.
    pub fn budget<T>(&self, change: impl FnOnce(&mut Budget) -> T) -> T {
        change(&mut self.shared.records().budget)
    }

    /// Makes `path` secret from here on, so that what is read there is masked.
    pub fn conceal(&mut self, path: &[&str]) {
        self.secrets = self.secrets.clone().with(key_path(path));
    }

    /// Whether the value at `path` is secret, or holds a secret.
    pub fn is_secret(&self, path: &[&str]) -> bool {
        self.secrets.touches(&key_path(path))
    }

    /// Makes the recorder of a sequence that runs beside others. Its steps are reported at this point, whenever they
    /// happen.
    pub fn branch(&mut self) -> Self {
        self.entries += 1;
        self.branch_at(self.entries as usize)
    }

    /// As [`branch`](Self::branch), for sequences that start in any order and have a `position` among each other.
    pub fn branch_at(&self, position: usize) -> Self {
        let order = [&self.order[..], &[position as u32]].concat();
        Self { shared: self.shared.clone(), secrets: self.secrets.clone(), explains: self.explains, order, entries: 0 }
    }

    /// Begins the entry of a step, as `pending`. `id` tells apart the visits and branches of the step `name`.
    pub fn begin(&mut self, name: &str, id: String) -> StepRecorder {
        self.branch().into_step(StepReport::pending(name, id))
    }

    fn into_step(self, entry: StepReport) -> StepRecorder {
        let mut records = self.shared.records();
        let index = records.steps.len();
        records.steps.push((Some(self.order.clone()), entry));
        // If this is refused, so is whatever the step does first.
        _ = records.budget.burn(STEP_FUEL);
        drop(records);
        StepRecorder { recorder: self, index }
    }

    /// Enters a step that the run does not start, as `skipped` or `pending`.
    pub fn pass(&mut self, name: &str, id: &str, status: Status, reason: Option<String>) {
        self.begin(name, id.to_owned()).update(|step| (step.status, step.reason) = (status, reason));
    }

    /// Evaluates `field` on the run's fuel, and gives what `finish` makes of its value.
    fn evaluate<T>(
        &self,
        field: &Field,
        context: &Context,
        finish: impl FnOnce(&Program, Value<'_>, &mut Records) -> Result<T, flowexpr::Error>,
    ) -> Result<T, Fault> {
        let program = field.compiled()?;
        let allowance = self.budget(|budget| budget.check().map(|()| budget.allowance()))?;
        Scratch::with(|scratch| {
            let outcome = program.run_with_fuel(context, scratch, allowance);
            let mut records = self.shared.records();
            records.budget.settle(outcome.fuel, outcome.result.as_ref().err())?;
            let finished = outcome.result.and_then(|value| finish(program, value, &mut records));
            finished.map_err(|error| Fault::at(&field.path, &program.masked_error(&error, &self.secrets)))
        })
    }

    /// Evaluates a template. What it builds counts towards `run_bytes` until it is [discarded](Self::discard).
    pub fn resolve(&self, field: &Field, context: &Context) -> Result<Resolved, Fault> {
        let steps = context.as_data().get("steps");
        let holders = || if let Some(Data::Map(steps)) = steps { Arc::strong_count(steps) } else { 0 };
        let holders_before = holders();
        let value = self.evaluate(field, context, |program, value, records| {
            program.to_shared_data(value, &mut records.strings, &records.budget.limits)
        })?;
        let mut records = self.shared.records();
        records.budget.hold(unshared_bytes(&value))?;
        let mut shown = None;
        if let Some(steps) = steps.filter(|_| holders() > holders_before) {
            // The next change to `steps` will have to copy it, since the value holds it as it is now.
            records.budget.burn(table_bytes(steps) as u64 / TABLE_BYTES_PER_FUEL)?;
            if steps.address() == records.steps_address {
                shown = Some(records.snapshots.detach(&value, steps));
            } else {
                records.budget.hold(table_bytes(steps))?;
            }
        }
        let (program, shown) = (field.compiled()?, shown.unwrap_or_else(|| value.clone()));
        let may_read_unlisted = records.secrecy.has_unlisted;
        drop(records);
        let masked =
            if may_read_unlisted { flowexpr::internals::mask_unlisted(program, context.into(), &shown) } else { None };
        if masked.is_none() && !program.reads_secret(&self.secrets) {
            return Ok(Resolved { value, shown, is_secret: false });
        }
        let shown = program.masked(&masked.unwrap_or(shown), &self.secrets);
        let mut records = self.shared.records();
        let learned = records.secrecy.learn_computed(&value, &shown);
        // The automaton that finds a text takes many times its size.
        records.budget.hold(learned * VALUE_BYTES)?;
        Ok(Resolved { value, shown, is_secret: true })
    }

    /// Gives back the memory of those parts of a value that nothing else holds.
    pub fn discard(&self, resolved: Resolved) {
        drop(resolved.shown);
        self.budget(|budget| budget.release(unshared_bytes(&resolved.value)));
    }

    /// Gives what `convert` makes of an output of the step `name`. An output that is given to many tasks is converted
    /// only once.
    pub fn accept(
        &self,
        name: &str,
        output: Data,
        convert: impl FnOnce(&Data) -> Result<Data, Fault>,
    ) -> Result<Data, Fault> {
        if output.address().is_none() || is_unshared(&output) {
            return convert(&output);
        }
        let mut records = self.shared.records();
        match records.accepted.get(name) {
            Some((given, converted)) if given.address() == output.address() => Ok(converted.clone()),
            _ => {
                let converted = convert(&output)?;
                records.accepted.insert(name.to_owned(), (output, converted.clone()));
                Ok(converted)
            }
        }
    }

    /// Explains a condition, if the run asks for explanations and its report still has room for them.
    fn explain(&self, program: &Program, context: &Context) -> Option<Explanation> {
        if !self.explains {
            return None;
        }
        let texts = {
            let Records { budget, explained_bytes, secrecy, .. } = &*self.shared.records();
            (budget.halt.is_none() && *explained_bytes <= budget.limits.result_bytes).then(|| secrecy.texts.clone())?
        };
        let explanation = program.explain_with(context, &self.secrets, &texts);
        self.shared.records().explained_bytes += explanation.to_json().json_size_within(usize::MAX).unwrap_or_default();
        Some(explanation)
    }

    /// Makes `output` the run's output.
    pub fn conclude(&self, output: Resolved) -> Data {
        self.shared.records().shown_output = Some(output.shown);
        output.value
    }
}

impl Field {
    /// The field's program, or the fault of compiling it.
    fn compiled(&self) -> Result<&Program, Fault> {
        self.program.as_ref().map_err(|error| Fault::at(&self.path, error))
    }
}

/// Records the entry of one step. Whatever is begun from its `recorder` is reported under that step.
pub(crate) struct StepRecorder {
    pub recorder: Recorder,
    index: usize,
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
        let entry = self.update(|step| StepReport::pending(&step.name, format!("{}{suffix}", step.id)));
        self.recorder.branch_at(position).into_step(StepReport { is_part: true, ..entry })
    }

    /// Evaluates a condition, and notes the verdict.
    pub fn test(&self, field: &Field, context: &Context) -> Result<bool, Fault> {
        let (recorder, program) = (&self.recorder, field.compiled()?);
        let holds = recorder.evaluate(field, context, |_, value, _| Ok(matches!(value, Value::Bool(true))));
        let explanation = recorder.explain(program, context);
        self.update(|step| {
            step.was_reached = true;
            step.conditions.reserve_exact(1);
            step.conditions.push(Verdict { path: field.path.clone(), holds: holds.clone().ok(), explanation })
        });
        holds
    }

    /// Makes a task ready at once, and gives a future of its result. `id` must be unique in the run.
    pub fn delegate(&mut self, id: String, params: Data) -> impl Future<Output = Result<Data, Fault>> + use<> {
        self.delegate_after(id, params, None)
    }

    fn delegate_after(
        &mut self,
        id: String,
        params: Data,
        delay: Option<Duration>,
    ) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let (sender, receiver) = oneshot::channel();
        let (step, order) = (self.update(|step| step.name.clone()), self.recorder.branch().order);
        self.start();
        let shared = self.recorder.shared.clone();
        let mut records = self.recorder.shared.records();
        if records.budget.count_tasks(1).is_ok() {
            records.awaited.insert(id.clone(), (order.clone(), sender));
            records.ready.insert(order, Task { id, step, params, delay });
        }
        async move {
            let outcome = receiver.await;
            let budget = &mut shared.records().budget;
            // A sender is dropped only when the run has passed a limit.
            budget.check()?;
            outcome.unwrap_or(Ok(Data::Null)).map_err(|cause| match budget.hold(cause.len()) {
                Ok(()) => Fault::new("failed", cause),
                Err(halt) => halt,
            })
        }
    }

    /// Hands the host the step's only task, which has the step's id, and puts its parameters into the report.
    pub fn perform(&mut self, params: Resolved) -> impl Future<Output = Result<Data, Fault>> + use<> {
        self.perform_after(params, None)
    }

    /// As [`perform`](Self::perform), with a duration for the host to wait first.
    pub fn perform_after(
        &mut self,
        params: Resolved,
        delay: Option<Resolved>,
    ) -> impl Future<Output = Result<Data, Fault>> + use<> {
        let id = self.update(|step| {
            (step.params, step.delay) = (Some(params.shown), delay.as_ref().map(|delay| delay.shown.clone()));
            step.id.clone()
        });
        let delay = if let Some(Resolved { value: Data::Duration(delay), .. }) = delay { Some(delay) } else { None };
        self.delegate_after(id, params.value, delay)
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
            (step.status, step.error, step.was_reached) = (Status::Failed, Some(fault.clone()), true);
        });
        // A limit that was passed is blamed on the first step that it fails.
        self.recorder.budget(|budget| {
            budget
                .halt
                .iter_mut()
                .filter(|halt| halt.step.is_none() && halt.message == fault.message)
                .for_each(|halt| *halt = fault.clone());
        });
        fault
    }

    /// Notes that the run leaves the step by the edge with `label`, for the step `target`, and why.
    pub fn jump(&self, label: &str, target: &str, reason: impl Into<String>) {
        self.leave_by(label);
        self.update(|step| (step.next, step.reason) = (Some(target.to_owned()), Some(reason.into())));
    }

    /// Notes that the run leaves the step by the edge with `label`.
    pub fn leave_by(&self, label: &str) {
        self.update(|step| step.exit = Some(label.to_owned()));
    }
}
