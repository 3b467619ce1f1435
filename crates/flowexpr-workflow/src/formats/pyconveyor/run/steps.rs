//! Runs one step of any type.

use std::sync::{Arc, LazyLock};

use flowexpr::{Context, Data, Dialect, Engine, Program};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use super::compile::{Action, CompiledStep, SKIPPED};
use super::objects::Models;
use super::variables::{MaskedField, StepName};
use crate::runtime::{Fault, Recorder, Resolved, RunFailure, Status, StepRecorder, TaskDetails};

/// The context that a step sees. That is the run's own, except in a child of a parallel step or a member of an
/// ensemble, which works on a copy so that it cannot see the steps beside it.
pub struct StepContext {
    models: Models,
    own: Option<Context>,
    /// What was stored in the copy, which the parent stores too once all its children have ended.
    stored: Vec<(String, Data)>,
}

/// A step's result, or `None` if it was skipped.
type StepResult = Result<Option<Data>, RunFailure>;

/// Returns whether Python would take the value as true.
fn is_truthy(value: Data) -> Result<bool, Fault> {
    static TRUTH: LazyLock<Program> = LazyLock::new(|| {
        Engine::new(Dialect::Pyconveyor)
            .condition("ctx")
            .expect("it is a root")
    });
    Ok(TRUTH.test(&Data::map([("ctx", value)]))?)
}

impl CompiledStep {
    fn begin(&self, recorder: &mut Recorder) -> StepRecorder {
        recorder.begin(&self.name.written, self.id.shown.clone())
    }

    /// Records the step as one that the run does not start.
    pub fn pass(&self, recorder: &mut Recorder, status: Status, reason: Option<String>) {
        recorder.pass(&self.name.written, &self.name.shown, status, reason);
    }

    /// Hands the step to the host as a task.
    fn perform(
        &self,
        step: &mut StepRecorder,
        params: Resolved,
    ) -> impl Future<Output = Result<Data, Fault>> + use<> {
        step.update(|step| step.params = Some(params.shown.clone()));
        let public_id = (self.id.shown != self.id.real).then(|| self.id.written.clone());
        step.delegate(
            self.id.real.clone(),
            params,
            TaskDetails {
                public_id,
                op: self.function.clone(),
                ..TaskDetails::default()
            },
        )
    }
}

impl StepContext {
    pub fn new(models: &Models) -> Self {
        Self {
            models: models.clone(),
            own: None,
            stored: Vec::new(),
        }
    }

    /// Returns the context on which `step` evaluates `field`, and reports where pyconveyor would not do the same.
    fn context_for(&self, field: &MaskedField, step: &StepRecorder) -> Context {
        let context = self.context(&step.recorder);
        if !step.recorder.has_halted() {
            for warning in field.warnings(&self.models, &context) {
                step.recorder.warn(Fault {
                    step: Some(step.id()),
                    ..warning
                });
            }
        }
        context
    }

    /// Returns the result of a step's task as it is to be stored.
    fn accept(&self, compiled: &CompiledStep, result: Data) -> Data {
        if compiled.gives_model {
            self.models.add(result)
        } else {
            result
        }
    }

    fn context(&self, recorder: &Recorder) -> Context {
        self.own
            .clone()
            .unwrap_or_else(|| recorder.context().clone())
    }

    fn store(&mut self, name: &str, value: Data, recorder: &Recorder) -> Result<(), Fault> {
        let Some(context) = &mut self.own else {
            return recorder.store(&["steps", name], value);
        };
        self.stored.push((name.to_owned(), value.clone()));
        recorder.store_in(context, &["steps", name], value)
    }

    /// Runs a step of a sequence. One that is skipped or fails leaves null.
    pub async fn run_and_store(
        &mut self,
        compiled: &CompiledStep,
        recorder: &mut Recorder,
    ) -> Result<Data, RunFailure> {
        let ended = self
            .run(compiled, compiled.begin(recorder))
            .await
            .map(Option::unwrap_or_default);
        self.store(
            &compiled.name.real,
            ended.as_ref().map_or(Data::Null, Data::clone),
            recorder,
        )?;
        ended
    }

    /// Tests the gate of a step, runs it, and records how it ended. The future is boxed because steps nest.
    fn run<'r>(
        &'r mut self,
        compiled: &'r CompiledStep,
        mut step: StepRecorder,
    ) -> BoxFuture<'r, StepResult> {
        async move {
            let ended = match compiled.gate.as_ref().map_or(Ok(true), |gate| {
                gate.test(&step, &self.context_for(gate, &step))
            }) {
                Ok(true) => self.run_action(compiled, &mut step).await.map(Some),
                Ok(false) => Ok(None),
                Err(fault) => Err(RunFailure::fatal(fault)),
            };
            match &ended {
                Ok(Some(_)) => step.complete(),
                Ok(None) => {
                    step.skip("`condition` is false");
                    if compiled.has_inner_steps() {
                        step.leave_by(SKIPPED);
                    }
                }
                Err(_) => {}
            }
            ended.map_err(|failure| RunFailure {
                fault: step.fail(failure.fault),
                ..failure
            })
        }
        .boxed()
    }

    async fn run_action(
        &mut self,
        compiled: &CompiledStep,
        step: &mut StepRecorder,
    ) -> Result<Data, RunFailure> {
        step.start();
        let invalid = || Fault::new("validation", "the validation did not pass").into();
        match &compiled.action {
            Action::Task { params, validates } => {
                let params = match params {
                    Some(params) => {
                        params.resolve(&step.recorder, &self.context_for(params, step))?
                    }
                    None => Resolved::plain(Data::Map(Arc::default())),
                };
                let result = compiled.perform(step, params).await?;
                if *validates && !is_truthy(result.clone())? {
                    Err(invalid())
                } else {
                    Ok(self.accept(compiled, result))
                }
            }
            Action::Assertion(test) => {
                let holds = test
                    .test(step, &self.context_for(test, step))
                    .map_err(RunFailure::fatal)?;
                if holds {
                    Ok(true.into())
                } else {
                    Err(invalid())
                }
            }
            Action::Parallel(children) => {
                let results = self.run_together(children, step).await?;
                Ok(Data::map(
                    children.iter().map(|child| &child.name.real).zip(results),
                ))
            }
            Action::Choice {
                test,
                then,
                otherwise,
            } => {
                let holds = match test {
                    Some(test) => test.test(step, &self.context_for(test, step))?,
                    None => false,
                };
                let (label, taken, other) = if holds {
                    ("then", then, otherwise)
                } else {
                    ("else", otherwise, then)
                };
                let reason = format!("`if` is {holds}");
                match taken.first() {
                    Some(first) => step.jump(label, &first.name.written, &reason),
                    None => step.leave_by(label),
                }
                let mut result = Ok(Data::Null);
                for inner in taken {
                    match result {
                        Ok(_) => result = self.run_and_store(inner, &mut step.recorder).await,
                        Err(_) => inner.pass(&mut step.recorder, Status::Pending, None),
                    }
                }
                // A step of the same name in the branch that was taken speaks for both.
                let names: std::collections::HashSet<_> =
                    taken.iter().map(|inner| &inner.name.real).collect();
                for inner in other
                    .iter()
                    .filter(|inner| !names.contains(&inner.name.real))
                {
                    inner.pass(&mut step.recorder, Status::Skipped, Some(reason.clone()));
                }
                result
            }
            Action::Ensemble { members, judge } => {
                let results = members.iter().zip(self.run_together(members, step).await?);
                let (answers, silent): (Vec<_>, Vec<_>) =
                    results.partition(|(_, result)| !matches!(result, Data::Null));
                let has_all = silent.iter().all(|(member, _)| !member.is_required);
                if answers.len() >= 2 && judge.is_some_and(|needs_all| has_all || !needs_all) {
                    let params = |form: fn(&StepName) -> &str| {
                        let names = answers.iter().map(|(member, _)| form(&member.name).into());
                        Data::map([("members", Data::list(names))])
                    };
                    let value = params(|name| &name.real);
                    let shown = params(|name| &name.shown);
                    let params = Resolved {
                        value,
                        fingerprint: Some(shown.clone()),
                        shown,
                        is_secret: false,
                    };
                    let verdict = compiled.perform(step, params).await.unwrap_or_default();
                    step.recorder.budget(|budget| budget.check())?;
                    if !matches!(verdict, Data::Null) {
                        return Ok(self.accept(compiled, verdict));
                    }
                }
                // Without a judge, or after one that fails, the first answer stands.
                Ok(answers
                    .into_iter()
                    .next()
                    .map(|(_, answer)| answer)
                    .unwrap_or_default())
            }
            Action::Unknown => Err(Fault::new(
                "unknown_type",
                "the step's `type` is not one that a pipeline has",
            )
            .into()),
        }
    }

    /// Runs `children` side by side, each on the context as it is now, and stores those that succeed.
    async fn run_together(
        &mut self,
        children: &[CompiledStep],
        step: &mut StepRecorder,
    ) -> Result<Vec<Data>, RunFailure> {
        let runs = children.iter().map(|child| {
            let mut context = Self {
                own: Some(self.context(&step.recorder)),
                ..Self::new(&self.models)
            };
            let entry = child.begin(&mut step.recorder);
            async move { (context.run(child, entry).await, context.stored) }
        });
        let mut results = Vec::new();
        let mut failures = Vec::new();
        for (child, (ended, stored)) in children
            .iter()
            .zip(join_all(runs.collect::<Vec<_>>()).await)
        {
            let result = ended.unwrap_or_else(|failure| {
                failures.extend((child.is_required || failure.is_fatal).then_some(failure));
                None
            });
            for (name, value) in stored.into_iter().chain(
                result
                    .clone()
                    .map(|result| (child.name.real.clone(), result)),
            ) {
                self.store(&name, value, &step.recorder)?;
            }
            results.push(result.unwrap_or_default());
        }
        step.recorder.budget(|budget| budget.check())?;
        // The first fatal failure wins, and otherwise the first of all.
        failures
            .into_iter()
            .min_by_key(|failure| !failure.is_fatal)
            .map_or(Ok(results), Err)
    }
}
