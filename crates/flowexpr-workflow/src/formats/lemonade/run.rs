//! The run of a recipe: its steps go in order, and each may jump forward.

use std::sync::Arc;

use flowexpr::internals::suggest;
use flowexpr::{Data, KeyPath, Mode, Segment, lemonade};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::model::{Case, OnFail, Recipe, Step};
use crate::document::{Site, entries, key_path};
use crate::runtime::{
    ContextLayout, Declared, Fault, Field, Plan, Planner, Recorder, Resolved, Start, StepRecorder,
    TaskDetails,
};

struct CompiledRecipe {
    /// A run that is given no inputs gets these.
    inputs: Data,
    steps: Vec<CompiledStep>,
}

struct CompiledStep {
    id: String,
    op: Option<Data>,
    when: Option<Field>,
    params: Option<Field>,
    /// Each key to store, with its path into the output. A path that is no string is `None`, and fails the job.
    extract: Vec<(String, Option<String>)>,
    branch: Vec<CompiledCase>,
    on_done: Option<usize>,
    on_fail: OnFail<usize>,
}

struct CompiledCase {
    when: Option<Field>,
    /// The label of its edge in a graph.
    label: String,
    target: usize,
}

/// Compiles a recipe that has passed its check, and records its outline.
pub(super) fn plan(planner: &mut Planner<'_>, recipe: &Recipe<'_>) -> Arc<dyn Plan> {
    let mut steps = Vec::new();
    for (at, step) in recipe.steps.iter().enumerate() {
        let id = step.name().unwrap_or_default();
        let compiled = CompiledStep::plan(planner, recipe, step);
        if let Some(next) = recipe
            .steps
            .get(at + 1)
            .and_then(Step::name)
            .filter(|_| compiled.may_go_on_in_order())
        {
            planner.edge(id, next, None);
        }
        let outline = planner.step(id, true, false);
        outline.op = step.op.as_ref().map(|op| op.text().to_owned());
        outline.output = compiled.extracted_paths();
        planner
            .outline
            .derived_roots
            .extend(compiled.extract.iter().map(|(key, _)| key.clone()));
        steps.push(compiled);
    }
    let inputs = recipe.inputs.clone().unwrap_or_default();
    let defaults =
        entries(&inputs).map(|(name, value)| (name.to_owned(), Declared::Value(value.clone())));
    planner.outline.inputs = Declared::Entries(defaults.collect());
    Arc::new(CompiledRecipe { inputs, steps })
}

impl Plan for CompiledRecipe {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["inputs"],
            derived_roots: &[],
            output_paths: |id, _| vec![key_path(&[id])],
        }
    }

    fn run(
        self: Arc<Self>,
        start: Start,
        mut recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            let inputs = [start.inputs, self.inputs.clone()]
                .into_iter()
                .find(|inputs| !matches!(inputs, Data::Null));
            recorder.store(&["inputs"], inputs.unwrap_or(Data::Map(Arc::default())))?;
            for (name, value) in start.roots {
                recorder.store(&[&name], value)?;
            }
            // `outcome` holds the first position that may run next, or the fault that ended the job.
            let mut outcome = Ok(0);
            let mut jumped_over = Vec::new();
            for (at, compiled) in self.steps.iter().enumerate() {
                let mut step = recorder.begin(&compiled.id, compiled.id.clone());
                match outcome {
                    Ok(next) if next > at => jumped_over.push((step, next)),
                    Ok(_) => {
                        outcome = self
                            .run_step(compiled, &mut step)
                            .await
                            .map(|jump| jump.unwrap_or(at + 1))
                            .map_err(|fault| step.fail(fault));
                        recorder.secrets = step.recorder.secrets;
                    }
                    Err(_) => {}
                }
            }
            // In a job that fails, a step that was jumped over stays pending.
            outcome?;
            for (step, target) in jumped_over {
                step.skip(format!(
                    "the job jumped to {}",
                    suggest::quote(&self.steps[target].id)
                ));
            }
            Ok(Data::Null)
        }
        .boxed()
    }
}

impl CompiledRecipe {
    /// Runs a step, and returns the position to jump to if the job does not go on in order. An error fails the job.
    async fn run_step(
        &self,
        compiled: &CompiledStep,
        step: &mut StepRecorder,
    ) -> Result<Option<usize>, Fault> {
        let holds = |step: &StepRecorder, when: &Option<Field>| {
            when.as_ref()
                .map_or(Ok(true), |when| step.test(when, &step.recorder.context()))
        };
        let jump = |step: &StepRecorder, target: usize, label: &str, reason: &str| {
            step.jump(label, &self.steps[target].id, reason);
            Some(target)
        };
        if !holds(step, &compiled.when)? {
            step.skip("`when` is false");
            return Ok(None);
        }
        let params = match &compiled.params {
            Some(params) => step.recorder.resolve(params, &step.recorder.context())?,
            None => Resolved::plain(Data::Map(Arc::default())),
        };
        let details = TaskDetails {
            op: compiled.op.clone(),
            ..TaskDetails::default()
        };
        let output = match (step.perform(params, details).await, &compiled.on_fail) {
            (Ok(output), _) => output,
            (Err(fault), OnFail::Abort) => return Err(fault),
            // A run that has used up its budget cannot recover.
            (Err(fault), _) if step.recorder.has_halted() => return Err(fault),
            (Err(fault), OnFail::Continue) => {
                step.fail(fault);
                return Ok(None);
            }
            (Err(fault), OnFail::Jump(target)) => {
                step.fail(fault);
                return Ok(jump(step, *target, "on_fail", "`on_fail`"));
            }
        };
        step.recorder.store(&[&compiled.id], output.clone())?;
        compiled.extract(&output, &mut step.recorder)?;
        step.complete();
        for (at, case) in compiled.branch.iter().enumerate() {
            if holds(step, &case.when)? {
                return Ok(jump(
                    step,
                    case.target,
                    &case.label,
                    &format!("`branch[{at}]` holds"),
                ));
            }
        }
        Ok(compiled
            .on_done
            .and_then(|target| jump(step, target, "on_done", "`on_done`")))
    }
}

impl CompiledStep {
    fn plan(planner: &mut Planner<'_>, recipe: &Recipe<'_>, step: &Step<'_>) -> Self {
        let id = step.name().unwrap_or_default();
        let jump = |planner: &mut Planner<'_>, target: &Site<'_>, label: &str| {
            recipe
                .position(target.text())
                .inspect(|_| planner.edge(id, target.text(), Some(label)))
        };
        let case = |planner: &mut Planner<'_>, case: &Case<'_>| {
            let label = case.when.as_ref().map_or("branch", |when| when.text());
            let when = case
                .when
                .as_ref()
                .map(|when| planner.field(Mode::Condition, when));
            Some(CompiledCase {
                when,
                label: label.to_owned(),
                target: jump(planner, case.goto.as_ref()?, label)?,
            })
        };
        Self {
            op: step.op.as_ref().map(|op| op.text().into()),
            id: id.to_owned(),
            when: step
                .when
                .as_ref()
                .map(|when| planner.field(Mode::Condition, when)),
            params: step
                .params
                .as_ref()
                .map(|params| planner.field(Mode::Template, params)),
            extract: step
                .extract
                .iter()
                .map(|(key, path)| ((*key).to_owned(), path.as_str().map(str::to_owned)))
                .collect(),
            branch: step
                .branch
                .iter()
                .filter_map(|written| case(planner, written))
                .collect(),
            on_done: step
                .on_done
                .as_ref()
                .and_then(|target| jump(planner, target, "on_done")),
            on_fail: match &step.on_fail {
                OnFail::Abort => OnFail::Abort,
                OnFail::Continue => OnFail::Continue,
                OnFail::Jump(target) => {
                    jump(planner, target, "on_fail").map_or(OnFail::Abort, OnFail::Jump)
                }
            },
        }
    }

    /// Returns the parts of the step's output that its `extract` reads.
    fn extracted_paths(&self) -> Declared {
        let segment = |key: &str| {
            key.parse()
                .map_or_else(|_| Segment::key(key), Segment::Index)
        };
        let parse = |path: &str| {
            KeyPath(
                path.split('.')
                    .filter(|key| !key.is_empty())
                    .map(segment)
                    .collect(),
            )
        };
        Declared::Paths(
            self.extract
                .iter()
                .filter_map(|(_, path)| path.as_deref())
                .map(parse)
                .collect(),
        )
    }

    /// Returns whether a job can pass from this step to the next without a jump.
    fn may_go_on_in_order(&self) -> bool {
        let always_jumps =
            self.on_done.is_some() || self.branch.iter().any(|case| case.when.is_none());
        self.when.is_some() || matches!(self.on_fail, OnFail::Continue) || !always_jumps
    }

    /// Stores the parts of `output` that `extract` names. A part that comes from a secret stays one under its new key.
    fn extract(&self, output: &Data, recorder: &mut Recorder) -> Result<(), Fault> {
        for (key, path) in &self.extract {
            let path = path.as_deref().ok_or_else(|| {
                Fault::new(
                    "type",
                    format!(
                        "the `extract` path of {} is not a string",
                        suggest::quote(key)
                    ),
                )
            })?;
            let value = lemonade::select(output, path).ok_or_else(|| {
                Fault::new(
                    "missing",
                    format!(
                        "the output has nothing at {} to extract",
                        suggest::quote(path)
                    ),
                )
            })?;
            recorder.store(&[key], value.clone())?;
            // A segment of digits may be a key or an index.
            let segment = |key: &str| {
                if key.trim().parse::<i64>().is_ok() {
                    Segment::Each
                } else {
                    Segment::key(key)
                }
            };
            if recorder.secrets.touches(&KeyPath(
                [Segment::Key(self.id.clone())]
                    .into_iter()
                    .chain(path.split('.').map(segment))
                    .collect(),
            )) {
                recorder.conceal(&[key]);
            }
            // The journal has the output, so the step and the path tell the value.
            recorder.derive(&[key], || {
                Data::list([self.id.as_str().into(), path.into()])
            });
        }
        Ok(())
    }
}
