//! A lemonade recipe runs its steps in order, and may jump forward.

use std::collections::HashMap;
use std::sync::Arc;

use flowexpr::{Data, KeyPath, Mode, Segment, lemonade, suggest};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::document::site::Site;
use crate::document::tree::{entries, key_path};
use crate::runtime::plan::{ContextLayout, Declared, Field, Plan, Planner, data_at, text_at};
use crate::runtime::recorder::{Recorder, Resolved, StepRecorder};
use crate::runtime::{Fault, Start};

struct CompiledRecipe {
    /// The recipe's own, for a run that is given none.
    inputs: Data,
    steps: Vec<CompiledStep>,
}

struct CompiledStep {
    id: String,
    when: Option<Field>,
    params: Option<Field>,
    /// Keys of the context, each with a path into the output if it is a string.
    extract: Vec<(String, Option<String>)>,
    branch: Vec<CompiledCase>,
    on_done: Option<usize>,
    on_fail: OnFail,
}

struct CompiledCase {
    when: Option<Field>,
    /// What a graph calls its edge.
    label: String,
    target: usize,
}

enum OnFail {
    Abort,
    Continue,
    Jump(usize),
}

pub(crate) fn plan(planner: &mut Planner<'_>, top: &Site<'_>) -> Arc<dyn Plan> {
    let list = top.get("definition").and_then(|definition| definition.get("steps")).or_else(|| top.get("steps"));
    let sites: Vec<_> = list.into_iter().flat_map(|list| list.items()).collect();
    let positions: HashMap<_, _> = sites.iter().map(|site| text_at(site, "id")).zip(0..).collect();
    let steps = sites.iter().enumerate().map(|(at, site)| {
        let id = text_at(site, "id");
        let jump = |planner: &mut Planner<'_>, target: &str, label: &str| {
            positions.get(target).copied().inspect(|_| planner.edge(id, target, Some(label)))
        };
        let condition = |planner: &mut Planner<'_>, site: &Site<'_>| {
            site.get("when").map(|when| planner.field(Mode::Condition, &when))
        };
        let extracts = site.get("extract").into_iter().flat_map(|extract| extract.entries());
        let cases = site.get("branch").into_iter().flat_map(|cases| cases.items());
        let definition = CompiledStep {
            id: id.to_owned(),
            when: condition(planner, site),
            params: site
                .get("params")
                .filter(|params| params.node.as_map().is_some())
                .map(|params| planner.field(Mode::Template, &params)),
            extract: extracts.map(|(key, path)| (key.to_owned(), path.as_str().map(str::to_owned))).collect(),
            branch: cases
                .filter_map(|case| {
                    let label = Some(text_at(&case, "when")).filter(|when| !when.is_empty()).unwrap_or("branch");
                    let when = condition(planner, &case);
                    Some(CompiledCase {
                        when,
                        label: label.to_owned(),
                        target: jump(planner, text_at(&case, "goto"), label)?,
                    })
                })
                .collect(),
            on_done: jump(planner, text_at(site, "on_done"), "on_done"),
            on_fail: match text_at(site, "on_fail") {
                "abort" => OnFail::Abort,
                "continue" => OnFail::Continue,
                target => jump(planner, target, "on_fail").map_or(OnFail::Abort, OnFail::Jump),
            },
        };
        planner.step(id, true, false).output = definition.extracted_paths();
        planner.outline.derived_roots.extend(definition.extract.iter().map(|(key, _)| key.clone()));
        if let Some(next) = sites.get(at + 1).filter(|_| definition.may_go_on_in_order()) {
            planner.edge(id, text_at(next, "id"), None);
        }
        definition
    });
    let steps = steps.collect();
    let inputs = top.get("inputs").and_then(|inputs| data_at(&inputs).ok()).unwrap_or_default();
    let defaults = entries(&inputs).map(|(name, value)| (name.to_owned(), Declared::Value(value.clone())));
    planner.outline.inputs = Declared::Entries(defaults.collect());
    Arc::new(CompiledRecipe { inputs, steps })
}

impl Plan for CompiledRecipe {
    fn layout(&self) -> ContextLayout {
        ContextLayout { inputs: &["inputs"], derived_roots: &[], output_paths: |id, _| vec![key_path(&[id])] }
    }

    fn run(self: Arc<Self>, start: Start, mut recorder: Recorder) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            let inputs = [start.inputs, self.inputs.clone()].into_iter().find(|inputs| !matches!(inputs, Data::Null));
            recorder.store(&["inputs"], inputs.unwrap_or(Data::Map(Arc::default())))?;
            start.roots.into_iter().try_for_each(|(name, value)| recorder.store(&[&name], value))?;
            let (mut outcome, mut jumped_over) = (Ok(0), Vec::new());
            for (at, definition) in self.steps.iter().enumerate() {
                let mut step = recorder.begin(&definition.id, definition.id.clone());
                match outcome {
                    Ok(next) if next > at => jumped_over.push((step, next)),
                    Ok(_) => {
                        outcome = self
                            .visit(definition, &mut step)
                            .await
                            .map(|jump| jump.unwrap_or(0))
                            .map_err(|fault| step.fail(fault));
                        recorder.secrets = step.recorder.secrets;
                    }
                    Err(_) => {}
                }
            }
            // In a job that fails, a step that was jumped over stays pending.
            outcome?;
            jumped_over.iter().for_each(|(step, target)| {
                step.skip(format!("the job jumped to {}", suggest::quote(&self.steps[*target].id)))
            });
            Ok(Data::Null)
        }
        .boxed()
    }
}

impl CompiledRecipe {
    /// Gives the position to jump to, if the job does not go on in order. An error fails the job.
    async fn visit(&self, definition: &CompiledStep, step: &mut StepRecorder) -> Result<Option<usize>, Fault> {
        let holds = |step: &StepRecorder, when: &Option<Field>| {
            when.as_ref().map_or(Ok(true), |when| step.test(when, &step.recorder.context()))
        };
        let jump = |step: &StepRecorder, target: usize, label: &str, reason: &str| {
            step.jump(label, &self.steps[target].id, reason);
            Some(target)
        };
        if !holds(step, &definition.when)? {
            step.skip("`when` is false");
            return Ok(None);
        }
        let params = definition
            .params
            .as_ref()
            .map(|params| step.recorder.resolve(params, &step.recorder.context()))
            .transpose()?;
        let output = match (
            step.perform(params.unwrap_or(Resolved::plain(Data::Map(Arc::default())))).await,
            &definition.on_fail,
        ) {
            (Ok(output), _) => output,
            (Err(fault), OnFail::Abort) => return Err(fault),
            (Err(fault), _) if step.recorder.budget(|budget| budget.halt.is_some()) => return Err(fault),
            (Err(fault), recovery) => {
                step.fail(fault);
                return Ok(if let OnFail::Jump(target) = recovery {
                    jump(step, *target, "on_fail", "`on_fail`")
                } else {
                    None
                });
            }
        };
        step.recorder.store(&[&definition.id], output.clone())?;
        definition.extract(&output, &mut step.recorder)?;
        step.complete();
        for (at, case) in definition.branch.iter().enumerate() {
            if holds(step, &case.when)? {
                return Ok(jump(step, case.target, &case.label, &format!("`branch[{at}]` holds")));
            }
        }
        Ok(definition.on_done.and_then(|target| jump(step, target, "on_done", "`on_done`")))
    }
}

impl CompiledStep {
    /// The parts of the step's output that its `extract` reads.
    fn extracted_paths(&self) -> Declared {
        let segment = |key: &str| key.parse().map_or_else(|_| Segment::Key(key.into()), Segment::Index);
        let parse = |path: &str| KeyPath(path.split('.').filter(|key| !key.is_empty()).map(segment).collect());
        Declared::Paths(self.extract.iter().filter_map(|(_, path)| path.as_deref()).map(parse).collect())
    }

    fn may_go_on_in_order(&self) -> bool {
        let always_jumps = self.on_done.is_some() || self.branch.iter().any(|case| case.when.is_none());
        self.when.is_some() || matches!(self.on_fail, OnFail::Continue) || !always_jumps
    }

    fn extract(&self, output: &Data, recorder: &mut Recorder) -> Result<(), Fault> {
        for (key, path) in &self.extract {
            let path = path.as_deref().ok_or_else(|| {
                Fault::new("type", format!("the `extract` path of {} is not a string", suggest::quote(key)))
            })?;
            let value = lemonade::select(output, path).ok_or_else(|| {
                Fault::new("missing", format!("the output has nothing at {} to extract", suggest::quote(path)))
            })?;
            recorder.store(&[key], value.clone())?;
            // A segment of digits may be a key or an index.
            let segment = |key: &str| {
                if key.trim().parse::<i64>().is_ok() { Segment::Each } else { Segment::Key(key.to_owned()) }
            };
            if recorder.secrets.touches(&KeyPath(
                [Segment::Key(self.id.clone())].into_iter().chain(path.split('.').map(segment)).collect(),
            )) {
                recorder.conceal(&[key]);
            }
        }
        Ok(())
    }
}
