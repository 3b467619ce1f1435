//! Runs a job that has started: once for each leg of its matrix, or once if it has none.

use flowexpr::internals::github::{fold, number};
use flowexpr::{Data, Secrets, ToValue};

use super::cancellation::REASON;
use super::definition::{Body, Job, Setting, StepsJob};
use super::jobs::Invocation;
use super::scope::{Members, Scope, Traced, to_map, word};
use super::steps::{StepList, Variables};
use super::{Ending, Place, Runner, pass};
use crate::document::{entries, key_path};
use crate::formats::github::matrix;
use crate::formats::github::values::{is_number, member, text_at};
use crate::runtime::snapshots::table_bytes;
use crate::runtime::{Fault, Level, Resolved, Status, StepRecorder};

/// The title of a leg leaves out a value of more bytes than this.
const LONGEST_VALUE: usize = 80;

/// A job's `strategy`, resolved.
struct Strategy {
    /// The values of each leg. A job without a matrix has none, and so has one whose legs are all excluded.
    legs: Vec<Data>,
    has_matrix: bool,
    is_secret: bool,
    fails_fast: bool,
    max_parallel: Option<Data>,
}

impl<'p> Runner<'p> {
    pub(super) async fn run_legs(
        &mut self,
        job: &'p Job,
        invocation: &Invocation<'p>,
        scope: &Scope<'p>,
        place: &Place,
        entry: &mut StepRecorder,
    ) -> Ending {
        entry.start();
        let mut scope = scope.clone();
        if scope.lacks(&["github", "job"]) {
            scope.set(&["github", "job"], job.id.as_str().into());
        }
        let strategy = match Strategy::resolve(job.strategy.as_ref(), &scope, entry) {
            Ok(strategy) => strategy,
            Err(fault) => return Ending::failed(fault),
        };
        entry.update(|step| {
            let details = step.details.iter_mut();
            details.for_each(|details| details.matrix = strategy.shown_matrix());
        });
        if strategy.legs.is_empty() {
            let mut place = place.clone();
            place.legs.extend(job.may_have_legs.then_some(None));
            let scope = strategy.scope_of(0, &scope);
            return self.run_leg(job, invocation, scope, &place, entry).await;
        }
        let legs = Vec::from_iter((0..strategy.legs.len()).map(|at| {
            let place = place.leg(at);
            let entry = place.begin(&mut entry.recorder, Level::Leg, strategy.title(at));
            (place, entry)
        }));
        let (mut whole, mut first_failed) = (Ending::new(Status::Skipped), None);
        for (at, (place, mut entry)) in legs.into_iter().enumerate() {
            let mut ending = match &first_failed {
                _ if self.cancellation.stops_job() => pass(&entry, Status::Cancelled, REASON),
                Some(leg) if strategy.fails_fast => {
                    let reason = format!("`{leg}` failed, and `fail-fast` is on");
                    pass(&entry, Status::Cancelled, reason)
                }
                _ => {
                    let scope = strategy.scope_of(at, &scope);
                    (self.run_leg(job, invocation, scope, &place, &mut entry)).await
                }
            };
            ending.record(&entry, to_map(&ending.outputs).shown);
            whole.absorb(&ending);
            if ending.status == Status::Failed {
                first_failed.get_or_insert(place.id);
            }
            for (name, output) in ending.outputs {
                if *output.value() != Data::Null || !whole.outputs.contains_key(&name) {
                    whole.outputs.insert(name, output);
                }
            }
            if entry.recorder.has_halted() {
                break;
            }
        }
        note_cancellation(&whole, entry);
        whole
    }

    /// Runs one leg, or a job without legs, and applies the job's `continue-on-error`.
    async fn run_leg(
        &mut self,
        job: &'p Job,
        invocation: &Invocation<'p>,
        scope: Scope<'p>,
        place: &Place,
        entry: &mut StepRecorder,
    ) -> Ending {
        entry.start();
        let tolerates = match scope.tolerates(job.continue_on_error.as_ref(), entry) {
            Ok(tolerates) => tolerates,
            Err(fault) => return Ending::failed(fault),
        };
        let ending = self.run_body(job, invocation, scope, place, entry).await;
        let mut ending = ending.unwrap_or_else(Ending::failed);
        if tolerates && ending.status == Status::Failed {
            ending.status = Status::Completed;
        }
        note_cancellation(&ending, entry);
        ending
    }

    /// Resolves the job's own fields, where an error ends it, and does its work.
    async fn run_body(
        &mut self,
        job: &'p Job,
        invocation: &Invocation<'p>,
        mut scope: Scope<'p>,
        place: &Place,
        entry: &mut StepRecorder,
    ) -> Result<Ending, Fault> {
        let mut params = Members::new();
        if let Some(name) = &job.name {
            params.insert("name".into(), scope.resolve(name, entry)?);
        }
        if let Some(timeout) = &job.timeout_minutes
            && !is_number(scope.resolve(timeout, entry)?.value())
        {
            return Err(scope.refuse(timeout, "type", "`timeout-minutes` must give a number"));
        }
        let body = match &job.body {
            Body::Steps(body) => body,
            Body::Call(call) => {
                scope.resolve_all(&job.unmodelled, entry)?;
                return (self.run_call(call, invocation, &scope, params, place, entry)).await;
            }
        };
        if let Some(runs_on) = &body.runs_on {
            params.insert("runs-on".into(), scope.resolve(runs_on, entry)?);
        }
        entry.update(|step| step.params = Some(to_map(&params).shown));
        if scope.lacks(&["runner", "os"]) {
            let labels = params.get("runs-on").map_or(&Data::Null, Traced::value);
            scope.set(&["runner", "os"], system_of(labels).into());
        }
        let is_windows = fold(&text_at(scope.context.as_data(), &["runner", "os"])) == "WINDOWS";
        let mut variables = Variables::new(is_windows);
        variables.set(scope.resolve_table(&invocation.workflow.env, entry)?);
        variables.set(scope.resolve_table(&body.env, entry)?);
        scope.set(&["job", "status"], word(Status::Completed));
        let mut list = StepList::of_job(scope, &variables, &entry.recorder);
        list.scope.resolve_all(&job.unmodelled, entry)?;
        let steps = self.run_steps(&body.steps, &mut list, &mut variables, place, entry);
        let mut ending = steps.await;
        match self.job_outputs(body, &list.scope, entry) {
            Ok(outputs) => ending.outputs = outputs,
            Err(fault) => ending.fail(fault),
        }
        Ok(ending)
    }

    /// Resolves what a job evaluates last. An output that is empty or holds a secret is dropped.
    fn job_outputs(
        &self,
        body: &StepsJob,
        scope: &Scope<'_>,
        entry: &mut StepRecorder,
    ) -> Result<Members, Fault> {
        let mut outputs = scope.resolve_table(&body.outputs, entry)?;
        for output in outputs.values_mut() {
            let text = output.value().as_str().unwrap_or_default();
            let fuel = self.secret_values.len() * (1 + text.len() / 16);
            entry.recorder.budget(|budget| budget.burn(fuel as u64))?;
            if text.is_empty() || self.secret_values.iter().any(|it| text.contains(&**it)) {
                output.resolved = Resolved::plain(Data::Null);
            }
        }
        scope.resolve_all(body.environment_url.as_slice(), entry)?;
        Ok(outputs)
    }
}

fn note_cancellation(ending: &Ending, entry: &StepRecorder) {
    if ending.status == Status::Cancelled {
        entry.update(|step| step.reason = Some(REASON.into()));
    }
}

impl Place {
    fn leg(&self, at: usize) -> Self {
        let mut place = self.clone();
        place.id += &format!("[{at}]");
        place.legs.push(Some(at));
        place.depth += 1;
        place
    }
}

impl Strategy {
    fn resolve(
        setting: Option<&Setting>,
        scope: &Scope<'_>,
        entry: &mut StepRecorder,
    ) -> Result<Self, Fault> {
        let mut strategy = Self {
            legs: Vec::new(),
            has_matrix: false,
            is_secret: false,
            fails_fast: true,
            max_parallel: None,
        };
        let Some(setting) = setting else {
            return Ok(strategy);
        };
        let resolved = scope.resolve(setting, entry)?.resolved;
        let mistyped =
            |keys, message| scope.refuse_below(setting, &key_path(keys), "type", message);
        if !matches!(resolved.value, Data::Map(_)) {
            return Err(mistyped(&[], "`strategy` must give an object"));
        }
        match member(&resolved.value, "fail-fast") {
            None => {}
            Some(Data::Bool(fails_fast)) => strategy.fails_fast = *fails_fast,
            Some(_) => return Err(mistyped(&["fail-fast"], "`fail-fast` must give a boolean")),
        }
        strategy.max_parallel = match member(&resolved.value, "max-parallel") {
            Some(most) if !is_number(most) => {
                return Err(mistyped(
                    &["max-parallel"],
                    "`max-parallel` must give a number",
                ));
            }
            most => most.filter(|most| number(most.to_value()) > 0.0).cloned(),
        };
        strategy.is_secret = resolved.is_secret || scope.hides(&["matrix"]);
        let Some(matrix) = member(&resolved.value, "matrix") else {
            return Ok(strategy);
        };
        let expanded = matrix::legs(matrix).map_err(|fault| {
            // The names of the axes may come from a secret too.
            let (below, message) = match resolved.is_secret {
                true => (Vec::new(), "the matrix is faulty"),
                false => (fault.path.0, &*fault.message),
            };
            let path = key_path(&["matrix"]).join(&below);
            scope.refuse_below(setting, &path, "invalid_matrix", message)
        })?;
        entry.recorder.budget(|budget| {
            budget.burn(expanded.work)?;
            let mut tables = expanded.legs.iter().map(table_bytes);
            tables.try_for_each(|bytes| budget.hold(bytes))
        })?;
        (strategy.legs, strategy.has_matrix) = (expanded.legs, true);
        Ok(strategy)
    }

    /// The scope of the leg at `index`, with `matrix` and `strategy`.
    fn scope_of<'p>(&self, index: usize, scope: &Scope<'p>) -> Scope<'p> {
        let (mut scope, total) = (scope.clone(), Data::from(self.legs.len().max(1) as u64));
        let strategy = Data::map([
            ("fail-fast", self.fails_fast.into()),
            ("job-index", (index as u64).into()),
            ("job-total", total.clone()),
            ("max-parallel", self.max_parallel.clone().unwrap_or(total)),
        ]);
        scope.set(&["strategy"], strategy);
        scope.set(
            &["matrix"],
            self.legs.get(index).cloned().unwrap_or_default(),
        );
        if self.is_secret {
            scope.conceal(&["matrix"]);
        }
        scope
    }

    fn shown_matrix(&self) -> Option<Data> {
        self.has_matrix.then(|| match &self.legs[..] {
            [] => Data::Null,
            _ if self.is_secret => Secrets::MASK.into(),
            legs => Data::list(legs.iter().cloned()),
        })
    }

    /// The values of a leg on one line, as in "os: linux, tier: low".
    fn title(&self, index: usize) -> Option<String> {
        let describe = |(name, value): (&str, &Data)| match value {
            _ if value.json_size_within(LONGEST_VALUE).is_none() => format!("{name}: …"),
            Data::Str(text) if !text.is_empty() => format!("{name}: {text}"),
            _ => format!("{name}: {value}"),
        };
        let values = entries(&self.legs[index]).map(describe);
        (!self.is_secret).then(|| values.collect::<Vec<_>>().join(", "))
    }
}

/// The `runner.os` that the labels of a `runs-on` suggest.
fn system_of(runs_on: &Data) -> &'static str {
    let labels = match member(runs_on, "labels").unwrap_or(runs_on) {
        Data::List(labels) => &labels[..],
        label => std::slice::from_ref(label),
    };
    let is_named = |system: &&str| {
        let mut labels = labels.iter().filter_map(Data::as_str);
        labels.any(|label| fold(label).contains(&*fold(system)))
    };
    let mut systems = ["Windows", "macOS"].into_iter();
    systems.find(is_named).unwrap_or("Linux")
}
