//! Running one step of any type.

use std::sync::{Arc, LazyLock};

use flowexpr::{Context, Data, Dialect, Engine, Program};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use super::compile::{Action, CompiledStep, SKIPPED};
use super::variables::StepName;
use crate::runtime::recorder::{Recorder, Resolved, StepRecorder};
use crate::runtime::{Fault, Status};

pub struct Failure {
    pub fault: Fault,
    /// An error in a `condition` ends the run, whatever `on_error` and `required` say.
    pub is_fatal: bool,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, is_fatal: false }
    }
}

/// The context that steps see: the run's own, or what a child of a parallel step makes of the one before that step.
#[derive(Default)]
pub struct StepContext {
    own: Option<Context>,
    /// What was stored in `own`, for the parent to store too.
    stored: Vec<(String, Data)>,
}

/// A step's result, or `None` if it was skipped.
type StepResult = Result<Option<Data>, Failure>;

fn is_truthy(value: Data) -> Result<bool, Fault> {
    static TRUTH: LazyLock<Program> =
        LazyLock::new(|| Engine::new(Dialect::Pyconveyor).condition("ctx").expect("it is a root"));
    Ok(TRUTH.test(&Data::map([("ctx", value)]))?)
}

impl CompiledStep {
    fn begin(&self, recorder: &mut Recorder) -> StepRecorder {
        recorder.begin(&self.name.written, self.id.shown.clone())
    }

    /// Enters the step as one that the run does not start.
    pub fn pass(&self, recorder: &mut Recorder, status: Status, reason: Option<String>) {
        recorder.pass(&self.name.written, &self.name.shown, status, reason);
    }

    fn perform(&self, step: &mut StepRecorder, params: Resolved) -> impl Future<Output = Result<Data, Fault>> + use<> {
        step.update(|step| step.params = Some(params.shown));
        step.delegate(self.id.real.clone(), params.value)
    }
}

impl StepContext {
    fn context(&self, recorder: &Recorder) -> Context {
        self.own.clone().unwrap_or_else(|| recorder.context().clone())
    }

    fn store(&mut self, name: &str, value: Data, recorder: &Recorder) -> Result<(), Fault> {
        let Some(context) = &mut self.own else { return recorder.store(&["steps", name], value) };
        self.stored.push((name.to_owned(), value.clone()));
        recorder.store_in(context, &["steps", name], value)
    }

    /// Runs a step of a sequence. One that is skipped or fails leaves null.
    pub async fn run_and_store(&mut self, definition: &CompiledStep, recorder: &mut Recorder) -> Result<Data, Failure> {
        let ended = self.run(definition, definition.begin(recorder)).await.map(Option::unwrap_or_default);
        self.store(&definition.name.real, ended.as_ref().map_or(Data::Null, Data::clone), recorder)?;
        ended
    }

    fn run<'r>(&'r mut self, definition: &'r CompiledStep, mut step: StepRecorder) -> BoxFuture<'r, StepResult> {
        async move {
            let fatal = |fault| Failure { fault, is_fatal: true };
            let ended =
                match definition.gate.as_ref().map_or(Ok(true), |gate| gate.test(&step, &self.context(&step.recorder)))
                {
                    Ok(true) => self.run_action(definition, &mut step).await.map(Some),
                    Ok(false) => Ok(None),
                    Err(fault) => Err(fatal(fault)),
                };
            match &ended {
                Ok(Some(_)) => step.complete(),
                Ok(None) => {
                    step.skip("`condition` is false");
                    if definition.has_inner_steps() {
                        step.leave_by(SKIPPED);
                    }
                }
                Err(_) => {}
            }
            ended.map_err(|failure| Failure { fault: step.fail(failure.fault), ..failure })
        }
        .boxed()
    }

    async fn run_action(&mut self, definition: &CompiledStep, step: &mut StepRecorder) -> Result<Data, Failure> {
        step.start();
        let invalid = || Fault::new("validation", "the validation did not pass").into();
        match &definition.action {
            Action::Task { params, validates } => {
                let params = params
                    .as_ref()
                    .map(|params| params.resolve(&step.recorder, &self.context(&step.recorder)))
                    .transpose()?;
                let result =
                    definition.perform(step, params.unwrap_or(Resolved::plain(Data::Map(Arc::default())))).await?;
                if *validates && !is_truthy(result.clone())? { Err(invalid()) } else { Ok(result) }
            }
            Action::Assertion(test) => {
                let holds = test
                    .test(step, &self.context(&step.recorder))
                    .map_err(|fault| Failure { fault, is_fatal: true })?;
                if holds { Ok(true.into()) } else { Err(invalid()) }
            }
            Action::Parallel(children) => {
                let results = self.run_together(children, step).await?;
                Ok(Data::map(children.iter().map(|child| &child.name.real).zip(results)))
            }
            Action::Choice { test, then, otherwise } => {
                let holds = test.as_ref().map_or(Ok(false), |test| test.test(step, &self.context(&step.recorder)))?;
                let ((taken, other), reason) =
                    (if holds { (then, otherwise) } else { (otherwise, then) }, format!("`if` is {holds}"));
                let label = if holds { "then" } else { "else" };
                match taken.first() {
                    Some(first) => step.jump(label, &first.name.written, &reason),
                    None => step.leave_by(label),
                }
                let mut result = Ok(Data::Null);
                for definition in taken {
                    match result {
                        Ok(_) => result = self.run_and_store(definition, &mut step.recorder).await,
                        Err(_) => definition.pass(&mut step.recorder, Status::Pending, None),
                    }
                }
                // A step of the same name in the branch that was taken speaks for both.
                let names: std::collections::HashSet<_> =
                    taken.iter().map(|definition| &definition.name.real).collect();
                let passed = other.iter().filter(|definition| !names.contains(&definition.name.real));
                passed
                    .for_each(|definition| definition.pass(&mut step.recorder, Status::Skipped, Some(reason.clone())));
                result
            }
            Action::Ensemble { members, judge } => {
                let results = self.run_together(members, step).await?;
                let answers: Vec<_> =
                    members.iter().zip(results).filter(|(_, result)| !matches!(result, Data::Null)).collect();
                let has_all = answers.iter().filter(|(member, _)| member.is_required).count()
                    == members.iter().filter(|member| member.is_required).count();
                let mut verdict = Data::Null;
                if answers.len() >= 2 && judge.is_some_and(|needs_all| has_all || !needs_all) {
                    let params = |form: fn(&StepName) -> &str| {
                        Data::map([(
                            "members",
                            Data::list(answers.iter().map(|(member, _)| form(&member.name).into())),
                        )])
                    };
                    let (value, shown) = (params(|name| &name.real), params(|name| &name.shown));
                    let params = Resolved { value, shown, is_secret: false };
                    verdict = definition.perform(step, params).await.unwrap_or_default();
                    step.recorder.budget(|budget| budget.check())?;
                }
                Ok([verdict]
                    .into_iter()
                    .chain(answers.into_iter().map(|(_, answer)| answer))
                    .find(|result| !matches!(result, Data::Null))
                    .unwrap_or_default())
            }
            Action::Unknown => {
                Err(Fault::new("unknown_type", "the step's `type` is not one that a pipeline has").into())
            }
        }
    }

    /// Runs `children` side by side, each on the context as it is now, and stores those that succeed.
    async fn run_together(&mut self, children: &[CompiledStep], step: &mut StepRecorder) -> Result<Vec<Data>, Failure> {
        let runs = children.iter().map(|child| {
            let mut scope = Self { own: Some(self.context(&step.recorder)), stored: Vec::new() };
            let entry = child.begin(&mut step.recorder);
            async move { (scope.run(child, entry).await, scope.stored) }
        });
        let (mut results, mut failures) = (Vec::new(), Vec::new());
        for (child, (ended, stored)) in children.iter().zip(join_all(runs.collect::<Vec<_>>()).await) {
            let result = ended.unwrap_or_else(|failure| {
                failures.extend((child.is_required || failure.is_fatal).then_some(failure));
                None
            });
            for (name, value) in
                stored.into_iter().chain(result.clone().map(|result| (child.name.real.clone(), result)))
            {
                self.store(&name, value, &step.recorder)?;
            }
            results.push(result.unwrap_or_default());
        }
        step.recorder.budget(|budget| budget.check())?;
        failures.into_iter().min_by_key(|failure| !failure.is_fatal).map_or(Ok(results), Err)
    }
}
