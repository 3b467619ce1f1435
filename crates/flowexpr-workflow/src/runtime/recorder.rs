//! What a plan writes to as it runs: the steps' entries in the report, their tasks, and the context.
//!
//! The workflow alone decides where each entry is sorted, so the order in which results arrive changes no report. Every
//! evaluation goes through here too, so that it is charged to the run's budget and its secrets are masked.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flowexpr::internals::{Derived, Evaluation, Fingerprinter, SharedStrings};
use flowexpr::{Context, Data, Explanation, Limits, Program, Scratch, Secrets, Type, Value};
use futures_channel::oneshot;

use super::budget::{Budget, STEP_FUEL, VALUE_BYTES, is_unshared, unshared_bytes};
use super::journal::Journal;
use super::plan::Field;
use super::resolved::Resolved;
use super::script::Script;
use super::secrecy::Secrecy;
use super::snapshots::{Snapshots, table_bytes};
use super::step_recorder::StepRecorder;
use super::{Fault, Premises, Start, Status, StepReport, Task};
use crate::document::key_path;

/// Copying the table of a map costs one unit of fuel for each entry, which [`table_bytes`] counts as this many bytes.
const TABLE_BYTES_PER_FUEL: u64 = 4 * VALUE_BYTES as u64;

/// The key by which entries and tasks are sorted: the position among siblings at each level, outermost first.
type EntryOrder = smallvec::SmallVec<[u32; 6]>;

/// What the host gives for a task: its output, or why it failed.
pub(crate) type TaskResult = Result<Data, String>;

/// All that a run has recorded, apart from its context.
pub(crate) struct Records {
    /// The entries as they were begun. One that was withdrawn has no order.
    pub steps: Vec<(Option<EntryOrder>, StepReport)>,
    /// Tasks that the host has not been handed yet.
    pub ready: BTreeMap<EntryOrder, Task>,
    /// Each task that has no result yet, with the channel on which the plan waits for it.
    pub awaited: HashMap<String, (EntryOrder, oneshot::Sender<TaskResult>)>,
    /// The run's output as a report may show it, if that differs.
    pub shown_output: Option<Data>,
    /// The warnings of each sequence of steps.
    pub warnings: BTreeMap<EntryOrder, Vec<Fault>>,
    /// The status that the plan has given the run in place of `completed` or `failed`, and why.
    pub ending: Option<(Status, String)>,
    pub premises: Option<Premises>,
    pub script: Option<Script>,
    pub budget: Budget,
    pub secrecy: Secrecy,
    pub journal: Option<Box<Journal>>,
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
        let mut steps: Vec<_> = self
            .steps
            .iter()
            .filter(|(order, _)| order.is_some())
            .collect();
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
        self.depths.extend(
            data.address()
                .map(|address| (address, (data.clone(), depth))),
        );
        depth
    }
}

/// The state that a [`Run`](super::Run) shares with the recorders inside its plan.
pub(crate) struct SharedState {
    records: Mutex<Records>,
    context: Mutex<Context>,
}

impl SharedState {
    pub fn new(limits: Limits, start: &Start) -> Self {
        let records = Records {
            steps: Vec::new(),
            ready: BTreeMap::new(),
            awaited: HashMap::new(),
            shown_output: None,
            warnings: BTreeMap::new(),
            ending: None,
            premises: None,
            script: start.script.clone(),
            budget: Budget::new(limits),
            secrecy: Secrecy::new(start.secrets.clone()),
            journal: start
                .keeps_journal
                .then(|| Box::new(Journal::new(start.secrets.clone()))),
            snapshots: Snapshots::default(),
            explained_bytes: 0,
            strings: SharedStrings::default(),
            steps_address: None,
            accepted: HashMap::new(),
            depths: HashMap::new(),
        };
        Self {
            records: Mutex::new(records),
            context: Mutex::default(),
        }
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
    /// The fingerprints of the values that were stored under those names. Only a run with a journal has this.
    derived: Option<Arc<Derived>>,
    explains: bool,
    pub(super) order: EntryOrder,
    /// How many entries and branches this sequence has begun.
    entries: u32,
}

impl Recorder {
    pub fn new(shared: Arc<SharedState>, start: &Start) -> Self {
        let derived = start.keeps_journal.then(Arc::default);
        Self {
            shared,
            secrets: start.secrets.clone(),
            derived,
            explains: start.explains,
            order: EntryOrder::new(),
            entries: 0,
        }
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
        let mut context = self.context();
        let mut records = self.shared.records();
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
            return Err(
                flowexpr::Error::limit("the value is nested too deeply", "depth", max).into(),
            );
        }
        Ok(())
    }

    /// Whether the run has passed a limit, so that no failure may be tolerated.
    pub fn has_halted(&self) -> bool {
        self.budget(|budget| budget.halt.is_some())
    }

    /// `shown` without the parts that `ty` declares secret. Their text in `value` is masked wherever it comes back.
    pub fn mask_declared(&self, ty: &Type, value: &Data, shown: &Data) -> Data {
        self.shared
            .records()
            .secrecy
            .mask_declared(ty, value, shown)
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

    /// Lends the script of a dry run to `read`, with the budget. A host's run has none.
    pub fn script<T>(&self, read: impl FnOnce(&mut Script, &mut Budget) -> T) -> Option<T> {
        let Records { script, budget, .. } = &mut *self.shared.records();
        Some(read(script.as_mut()?, budget))
    }

    /// Lends what the run takes for granted to `change`.
    pub fn premises(&self, change: impl FnOnce(&mut Premises)) {
        change(self.shared.records().premises.get_or_insert_default());
    }

    /// Says that the run, when the plan ends, is `skipped` or `cancelled` for this reason.
    pub fn end_as(&self, status: Status, reason: String) {
        self.shared.records().ending = Some((status, reason));
    }

    /// Makes `path` secret from here on, so that what is read there is masked.
    pub fn conceal(&mut self, path: &[&str]) {
        self.secrets = self.secrets.clone().with(key_path(path));
    }

    /// Notes the fingerprint of what now lies at `path`. Without one, all values at a concealed path look alike to the
    /// journal.
    pub fn derive(&mut self, path: &[&str], fingerprint: impl FnOnce() -> Data) {
        if self.derived.is_some() && self.is_secret(path) {
            let keys = path.iter().map(|&key| key.to_owned()).collect();
            Arc::make_mut(self.derived.get_or_insert_default()).insert(keys, fingerprint());
        }
    }

    /// Gives what `make` makes, if the run has a journal.
    pub fn fingerprint(&self, make: impl FnOnce(&mut Fingerprinter) -> Data) -> Option<Data> {
        self.derived.as_ref()?;
        self.shared
            .records()
            .journal
            .as_mut()
            .map(|journal| make(&mut journal.fingerprinter))
    }

    /// Gives the element at `position` of `list`, whose value is `element`.
    pub fn element(&self, list: &Resolved, position: usize, element: Data) -> Resolved {
        if !list.is_secret {
            return Resolved::plain(element);
        }
        Resolved::secret(
            element,
            self.fingerprint(|prints| prints.element(list.fingerprint(), position)),
        )
    }

    /// Gives a fingerprint of all that `field` reads of `context`, if the run has a journal.
    pub fn fingerprint_of_reads(&self, field: &Field, context: &Context) -> Option<Data> {
        let program = field.compiled().ok()?;
        let evaluation = self.evaluation(context, true)?;
        self.fingerprint(|prints| prints.of_reads(program, evaluation))
    }

    fn evaluation<'e>(
        &'e self,
        context: &'e Context,
        reads_unlisted: bool,
    ) -> Option<Evaluation<'e>> {
        Some(Evaluation {
            context,
            secrets: &self.secrets,
            derived: self.derived.as_deref()?,
            reads_unlisted,
        })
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
        let order = self
            .order
            .iter()
            .copied()
            .chain([position as u32])
            .collect();
        let secrets = self.secrets.clone();
        let derived = self.derived.clone();
        Self {
            shared: self.shared.clone(),
            secrets,
            derived,
            explains: self.explains,
            order,
            entries: 0,
        }
    }

    /// Begins the entry of a step, as `pending`. `id` tells apart the visits and branches of the step `name`.
    pub fn begin(&mut self, name: &str, id: String) -> StepRecorder {
        self.branch().into_step(StepReport::pending(name, id))
    }

    /// Begins an entry that no report lists, for the expressions that belong to no step.
    pub fn begin_unlisted(&mut self) -> StepRecorder {
        let entry = self.begin("", String::new());
        self.shared.records().steps[entry.index].0 = None;
        entry
    }

    pub(super) fn into_step(self, entry: StepReport) -> StepRecorder {
        let mut records = self.shared.records();
        let index = records.steps.len();
        records.steps.push((Some(self.order.clone()), entry));
        // If this is refused, so is whatever the step does first.
        _ = records.budget.burn(STEP_FUEL);
        drop(records);
        StepRecorder {
            recorder: self,
            index,
        }
    }

    /// Enters a step that the run does not start, as `skipped` or `pending`.
    pub fn pass(&mut self, name: &str, id: &str, status: Status, reason: Option<String>) {
        self.begin(name, id.to_owned())
            .update(|step| (step.status, step.reason) = (status, reason));
    }

    /// Evaluates `field` on the run's fuel, and gives what `finish` makes of its value.
    pub(super) fn evaluate<T>(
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
            records
                .budget
                .settle(outcome.fuel, outcome.result.as_ref().err())?;
            let finished = outcome
                .result
                .and_then(|value| finish(program, value, &mut records));
            finished.map_err(|error| {
                let masked = if records.secrecy.has_unlisted {
                    program.masked_error_beside_unlisted(&error, &self.secrets)
                } else {
                    program.masked_error(&error, &self.secrets)
                };
                Fault::at(&field.path, &masked)
            })
        })
    }

    /// Evaluates a condition without noting its verdict.
    pub fn holds(&self, field: &Field, context: &Context) -> Result<bool, Fault> {
        self.evaluate(field, context, |_, value, _| {
            Ok(matches!(value, Value::Bool(true)))
        })
    }

    /// Evaluates a template. What it builds counts towards `run_bytes` until it is [discarded](Self::discard).
    pub fn resolve(&self, field: &Field, context: &Context) -> Result<Resolved, Fault> {
        let steps = context.as_data().get("steps");
        let holders = || {
            if let Some(Data::Map(steps)) = steps {
                Arc::strong_count(steps)
            } else {
                0
            }
        };
        let holders_before = holders();
        let value = self.evaluate(field, context, |program, value, records| {
            program.to_shared_data(value, &mut records.strings, &records.budget.limits)
        })?;
        let mut records = self.shared.records();
        records.budget.hold(unshared_bytes(&value))?;
        let mut shown = None;
        if let Some(steps) = steps.filter(|_| holders() > holders_before) {
            // The next change to `steps` will have to copy it, since the value holds it as it is now.
            records
                .budget
                .burn(table_bytes(steps) as u64 / TABLE_BYTES_PER_FUEL)?;
            if steps.address() == records.steps_address {
                shown = Some(records.snapshots.detach(&value, steps));
            } else {
                records.budget.hold(table_bytes(steps))?;
            }
        }
        let program = field.compiled()?;
        let shown = shown.unwrap_or_else(|| value.clone());
        let may_read_unlisted = records.secrecy.has_unlisted;
        drop(records);
        let masked = if may_read_unlisted {
            flowexpr::internals::mask_unlisted(program, context.into(), &shown)
        } else {
            None
        };
        if masked.is_none() && !field.reads_secret(&self.secrets) {
            return Ok(Resolved {
                value,
                shown,
                is_secret: false,
                fingerprint: None,
            });
        }
        let evaluation = self.evaluation(context, masked.is_some());
        let shown = program.masked(&masked.unwrap_or(shown), &self.secrets);
        let fingerprint = evaluation.and_then(|it| {
            self.fingerprint(|prints| prints.of_result(program, it, &value, &shown))
        });
        let mut records = self.shared.records();
        let learned = records.secrecy.learn_computed(&value, &shown);
        // The automaton that finds a text takes many times its size.
        records.budget.hold(learned * VALUE_BYTES)?;
        Ok(Resolved {
            value,
            shown,
            is_secret: true,
            fingerprint,
        })
    }

    /// Gives back the memory of those parts of a value that nothing else holds.
    pub fn discard(&self, resolved: Resolved) {
        drop((resolved.shown, resolved.fingerprint));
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
            Some((given, converted)) if given.address() == output.address() => {
                Ok(converted.clone())
            }
            _ => {
                let converted = convert(&output)?;
                records
                    .accepted
                    .insert(name.to_owned(), (output, converted.clone()));
                Ok(converted)
            }
        }
    }

    /// Explains a condition, if the run asks for explanations and its report still has room for them.
    pub(super) fn explain(&self, program: &Program, context: &Context) -> Option<Explanation> {
        self.explains.then(|| self.explanation(program, context))?
    }

    /// The line that says why a condition has its verdict, whether or not the run asks for explanations.
    pub fn summarize(&self, field: &Field, context: &Context) -> Option<String> {
        let explanation = self.explanation(field.compiled().ok()?, context)?;
        Some(explanation.summary().to_owned())
    }

    fn explanation(&self, program: &Program, context: &Context) -> Option<Explanation> {
        let texts = {
            let Records {
                budget,
                explained_bytes,
                secrecy,
                ..
            } = &*self.shared.records();
            (budget.halt.is_none() && *explained_bytes <= budget.limits.result_bytes)
                .then(|| secrecy.texts.clone())?
        };
        let explanation = program.explain_with(context, &self.secrets, &texts);
        self.shared.records().explained_bytes += explanation
            .to_json()
            .json_size_within(usize::MAX)
            .unwrap_or_default();
        Some(explanation)
    }

    /// Adds a warning to the report, after those of the steps that this sequence has begun.
    pub fn warn(&self, warning: Fault) {
        let order = self
            .order
            .iter()
            .copied()
            .chain([self.entries + 1])
            .collect();
        self.shared
            .records()
            .warnings
            .entry(order)
            .or_default()
            .push(warning);
    }

    /// Makes `output` the run's output.
    pub fn conclude(&self, output: Resolved) -> Data {
        self.shared.records().shown_output = Some(output.shown);
        output.value
    }
}

impl Field {
    /// The field's program, or the fault of compiling it.
    pub(super) fn compiled(&self) -> Result<&Program, Fault> {
        self.program
            .as_ref()
            .map_err(|error| Fault::at(&self.path, error))
    }
}
