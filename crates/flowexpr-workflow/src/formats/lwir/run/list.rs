//! One run of a list of steps, which is the document's list or one branch of a parallel step.
//!
//! Each execution of a step is a *visit*. A visit works on a clone of the context, and its result is then *committed*:
//! it is stored under `steps`, and the schedule learns of it.

use flowexpr::internals::suggest::quote;
use flowexpr::{Context, Data};

use super::compile::{Action, Chosen, CompiledCase, CompiledList, CompiledStep};
use super::outputs;
use super::schedule::{Pick, Schedule};

use crate::document::entries;
use crate::runtime::{
    Fault, Field, Recorder, Resolved, RunFailure, Status, StepRecorder, TaskDetails,
};

/// The name of a visit, such as `each[a].check.visit[0]`, or the start of one.
#[derive(Default)]
pub(super) struct StepPath {
    pub real: String,
    /// This form goes into the report. It leaves out the key of an item if that may be a secret.
    pub shown: String,
}

impl StepPath {
    pub fn join(&self, real: &str, shown: &str) -> Self {
        Self {
            real: format!("{}{real}", self.real),
            shown: format!("{}{shown}", self.shown),
        }
    }
}

pub(super) struct ListRun<'w> {
    pub recorder: Recorder,
    list: &'w CompiledList,
    schedule: Schedule<'w>,
    prefix: StepPath,
    /// The context of a branch. The document's list has the run's.
    own_context: Option<Context>,
    /// For each step, these are the outputs of its visits.
    outputs: Vec<Vec<Resolved>>,
    /// The last step to commit that is no decision.
    pub latest: Option<usize>,
}

impl<'w> ListRun<'w> {
    pub fn new(
        list: &'w CompiledList,
        recorder: Recorder,
        prefix: StepPath,
        own_context: Option<Context>,
    ) -> Self {
        let outputs = vec![Vec::new(); list.steps.len()];
        Self {
            recorder,
            list,
            schedule: Schedule::new(list),
            prefix,
            own_context,
            outputs,
            latest: None,
        }
    }

    /// Runs the list to its end or its first failure.
    pub async fn finish(&mut self) -> Result<(), RunFailure> {
        while let Some(pick) = self.schedule.pick() {
            if let Err(failure) = self.visit(&pick).await {
                self.report_unvisited(Some(pick.step));
                return Err(failure);
            }
        }
        self.report_unvisited(None);
        let Some(stuck) = self.schedule.first_pending() else {
            return Ok(());
        };
        let message = format!(
            "the run is stuck at {}: {}",
            quote(&self.list.steps[stuck].id),
            self.why_pending(stuck)
        );
        Err(Fault::new("stuck", message).into())
    }

    /// Returns the last output of the step `source`. Without a source, it returns the last output of any step that is
    /// no decision.
    pub fn output(&self, source: Option<usize>) -> Result<Resolved, Fault> {
        let source = source
            .or(self.latest)
            .ok_or_else(|| Fault::new("no_output", "no step has given an output"))?;
        let never_ran = || {
            format!(
                "{} was to give the output, but it never ran",
                quote(&self.list.steps[source].id)
            )
        };
        self.outputs[source]
            .last()
            .cloned()
            .ok_or_else(|| Fault::new("no_output", never_ran()))
    }

    /// Runs the step that was picked and commits its result. A step whose input is not ready is deferred.
    async fn visit(&mut self, pick: &Pick) -> Result<(), RunFailure> {
        let definition = &self.list.steps[pick.step];
        let visits = self.outputs[pick.step].len();
        let CompiledStep { id, max_visits, .. } = definition;
        let name = if *max_visits > 1 || visits > 0 {
            format!("{id}.visit[{visits}]")
        } else {
            id.clone()
        };
        let path = self.prefix.join(&name, &name);
        let mut step = self.recorder.begin(id, path.shown.clone());
        let outcome = if visits < *max_visits {
            // A clone shares `steps`. It is gone before the commit, which therefore copies nothing.
            let context = self
                .own_context
                .clone()
                .unwrap_or_else(|| self.recorder.context().clone());
            Visit {
                list: self.list,
                definition,
                path,
                step: &mut step,
                context,
            }
            .run()
            .await
        } else {
            let message = format!(
                "{} is to run again, but its `maxVisits` is {max_visits}",
                quote(id)
            );
            Err(RunFailure::fatal(Fault::new(
                "max_visits_exceeded",
                message,
            )))
        };
        match outcome {
            Ok(commit) => {
                step.complete();
                Ok(self.commit(pick.step, commit)?)
            }
            // A fault that names a step comes from a branch, which has done its own waiting.
            Err(RunFailure { fault, .. })
                if fault.code == "not_ready" && fault.step.is_none() && !pick.is_last_try =>
            {
                step.withdraw();
                self.schedule.defer(pick.step);
                Ok(())
            }
            Err(failure) => Err(RunFailure {
                fault: step.fail(failure.fault),
                ..failure
            }),
        }
    }

    /// Stores the result of a visit under `steps`, and tells the schedule.
    fn commit(&mut self, at: usize, commit: Commit) -> Result<(), Fault> {
        let CompiledStep { id, max_visits, .. } = &self.list.steps[at];
        let mut output = match commit {
            Commit::Output(output) => {
                self.schedule.complete(at);
                self.latest = Some(at);
                output
            }
            Commit::Choice(target) => {
                self.schedule.decide(at, target);
                Resolved::plain(Data::map([("chosen", self.list.id_of(target).into())]))
            }
        };
        let path = ["steps", id];
        let is_from_secret = output.is_secret;
        if self.recorder.is_secret(&path) {
            // `visits` holds the same values under a path that the secret does not name.
            self.recorder.conceal(&["steps", id, "visits"]);
            let fingerprint = self
                .recorder
                .fingerprint(|prints| prints.at(&["steps", id, "output"], output.fingerprint()));
            output = Resolved::secret(output.value, fingerprint);
        }
        if is_from_secret {
            self.recorder.conceal(&path);
        }
        self.outputs[at].push(output);
        let outputs = &self.outputs[at];
        let entry = |form: fn(&Resolved) -> &Data| {
            let last = outputs
                .last()
                .map(|output| ("output", form(output).clone()));
            let visits = (*max_visits > 1)
                .then(|| Data::list(outputs.iter().map(|visit| form(visit).clone())));
            Data::map(
                last.into_iter()
                    .chain(visits.map(|visits| ("visits", visits))),
            )
        };
        self.recorder.derive(&path, || entry(Resolved::fingerprint));
        let entry = entry(|output| &output.value);
        match &mut self.own_context {
            Some(context) => self.recorder.store_in(context, &path, entry),
            None => self.recorder.store(&path, entry),
        }
    }

    /// Records each step that never began, with the reason.
    fn report_unvisited(&mut self, failed: Option<usize>) {
        let list = self.list;
        for (at, definition) in list.steps.iter().enumerate() {
            if !self.outputs[at].is_empty() || failed == Some(at) {
                continue;
            }
            let (status, reason) = match (self.schedule.passed_over(at), failed) {
                (Some((by, choice)), _) => (
                    Status::Skipped,
                    format!(
                        "the decision {} chose {}",
                        quote(&list.steps[by].id),
                        quote(list.id_of(choice))
                    ),
                ),
                (None, Some(failed)) => (
                    Status::Pending,
                    format!("{} failed", quote(&list.steps[failed].id)),
                ),
                (None, None) => (Status::Pending, self.why_pending(at)),
            };
            report_unvisited(
                &mut self.recorder,
                &self.prefix.shown,
                definition,
                status,
                &reason,
            );
        }
    }

    fn why_pending(&self, step: usize) -> String {
        match self.schedule.unmet_need(step) {
            Some(need) => format!(
                "it needs {}, which is not done",
                quote(&self.list.steps[need].id)
            ),
            None => "it waits for a decision to choose it".to_owned(),
        }
    }
}

/// Records a step that never began, and the steps of its body.
pub(super) fn report_unvisited(
    recorder: &mut Recorder,
    prefix: &str,
    definition: &CompiledStep,
    status: Status,
    reason: &str,
) {
    let path = format!("{prefix}{}", definition.id);
    recorder.pass(&definition.id, &path, status, Some(reason.to_owned()));
    if let Action::FanOut(parallel) = &definition.action {
        for inner in &parallel.body.steps {
            report_unvisited(recorder, &format!("{path}."), inner, status, reason);
        }
    }
}

/// The result of a visit.
pub(super) enum Commit {
    Output(Resolved),
    Choice(Chosen),
}

/// One execution of a step.
pub(super) struct Visit<'v> {
    pub list: &'v CompiledList,
    pub definition: &'v CompiledStep,
    pub path: StepPath,
    pub step: &'v mut StepRecorder,
    pub context: Context,
}

impl Visit<'_> {
    pub async fn run(mut self) -> Result<Commit, RunFailure> {
        let input = self.resolve_input()?;
        match &self.definition.action {
            Action::Host { prompts } => self.run_on_host(input, prompts).await.map(Commit::Output),
            Action::Decide { cases, default } => Ok(Commit::Choice(self.decide(cases, *default)?)),
            Action::FanOut(parallel) => self.fan_out(parallel).await.map(Commit::Output),
        }
    }

    pub fn resolve(&self, field: &Field) -> Result<Resolved, Fault> {
        self.step.recorder.resolve(field, &self.context)
    }

    /// Resolves the step's input, and gives the context its root `step`.
    fn resolve_input(&mut self) -> Result<Resolved, Fault> {
        let supplier = self.definition.input.as_ref();
        let input = self.resolve(supplier.map_or(&self.list.fallback_input, |(field, _)| field))?;
        self.context
            .set(&["step"], self.definition.written.clone())?;
        if let Some((_, keys)) = supplier {
            self.context.set(keys, input.value.clone())?;
            if input.is_secret {
                self.step.recorder.conceal(keys);
            }
            self.step
                .recorder
                .derive(keys, || input.fingerprint().clone());
        }
        Ok(input)
    }

    /// Hands the step to the host as a task, whose parameters are `uses`, the members of `with` other than `args`, and
    /// `input`.
    async fn run_on_host(
        self,
        input: Resolved,
        prompts: &[(&'static str, Field)],
    ) -> Result<Resolved, RunFailure> {
        let resolved = prompts
            .iter()
            .map(|(name, field)| Ok((*name, self.resolve(field)?)));
        let resolved: Vec<_> = resolved
            .chain([Ok(("input", input))])
            .collect::<Result<_, _>>()
            .map_err(RunFailure::fatal)?;
        let written = &self.definition.written;
        let params = |form: fn(&Resolved) -> &Data| {
            let settings = written.get("with").into_iter().flat_map(entries);
            let settings = settings.filter(|(name, _)| !matches!(*name, "args" | "uses"));
            let uses = written.get("uses").map(|uses| ("uses", uses));
            let resolved = resolved.iter().map(|(name, field)| (*name, form(field)));
            Data::map(
                uses.into_iter()
                    .chain(settings)
                    .chain(resolved)
                    .map(|(name, value)| (name, value.clone())),
            )
        };
        self.step
            .update(|step| step.params = Some(params(|field| &field.shown)));
        let params = Resolved::built(resolved.iter().map(|(_, field)| field), params);
        let output_schema = self.definition.output().get("schema").cloned();
        let details = TaskDetails {
            public_id: Some(self.path.shown),
            output_schema,
            ..TaskDetails::default()
        };
        let output = self.step.delegate(self.path.real, params, details).await?;
        let recorder = &self.step.recorder;
        recorder.learn_secrets(&["steps", &self.definition.id, "output"], &output);
        let sorted = recorder.accept(&self.definition.id, output, |output| {
            Ok(output.with_sorted_keys())
        })?;
        Ok(Resolved::plain(
            outputs::accept(self.definition.output(), sorted, recorder)
                .map_err(RunFailure::fatal)?,
        ))
    }

    /// Returns the target of the first case that holds, or else `default`.
    fn decide(&self, cases: &[CompiledCase], default: Chosen) -> Result<Chosen, Fault> {
        for (at, case) in cases.iter().enumerate() {
            if self
                .step
                .test(&case.when, &self.context)
                .map_err(|fault| case.locate(fault))?
            {
                self.step.jump(
                    case.condition(),
                    self.list.id_of(case.to),
                    format!("`cases[{at}]` holds"),
                );
                return Ok(case.to);
            }
        }
        self.step
            .jump("default", self.list.id_of(default), "no case holds");
        Ok(default)
    }
}

impl CompiledCase {
    fn condition(&self) -> &str {
        self.written[self.offset..].trim_end_matches(['}', ' '])
    }

    /// Moves the spans of a fault from the bare condition to the string that the document has.
    fn locate(&self, mut fault: Fault) -> Fault {
        if let Some(diagnostic) = &mut fault.diagnostic {
            diagnostic.source = self.written.as_str().into();
            for span in [&mut diagnostic.span]
                .into_iter()
                .chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span))
            {
                *span = span.start + self.offset..span.end + self.offset;
            }
        }
        fault
    }
}
