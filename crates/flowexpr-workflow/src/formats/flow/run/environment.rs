//! What the expressions at one point of a run can see.
//!
//! Nothing is copied when a run enters a group, an item or a round. An expression gets the run's own context if that
//! will do, and else a context with just the steps that it names. So its cost does not grow with the workflow.

use std::sync::OnceLock;

use flowexpr::{Context, Data};

use super::Flow;
use super::compile::Expression;
use crate::runtime::{Fault, Recorder, Resolved, StepRecorder};

/// For each step of one run of a list, `steps.ID` once it has ended.
pub type Endings = [OnceLock<Resolved>];

#[derive(Clone)]
pub struct Environment<'r> {
    pub flow: &'r Flow,
    /// What the ids of the steps of the innermost list start with, such as `write#2/`.
    pub prefix: String,
    /// The lists around this point, from the top inwards.
    lists: Vec<&'r Endings>,
    /// Elements, `loop` and `attempt`. A later one hides an earlier one of its name.
    bindings: Vec<(&'r str, Resolved)>,
    /// The step whose `until` this is, as that sees it.
    own_step: Option<(usize, Resolved)>,
}

impl<'r> Environment<'r> {
    pub fn new(flow: &'r Flow) -> Self {
        Self {
            flow,
            prefix: String::new(),
            lists: Vec::new(),
            bindings: Vec::new(),
            own_step: None,
        }
    }

    /// The environment inside a list whose steps will end in `endings`.
    pub fn entering(mut self, endings: &'r Endings, prefix: String) -> Self {
        self.lists.push(endings);
        Self { prefix, ..self }
    }

    pub fn with(mut self, root: &'r str, value: Resolved) -> Self {
        self.bindings.retain(|(name, _)| *name != root);
        self.bindings.push((root, value));
        self
    }

    pub fn with_own_step(self, index: usize, ending: Resolved) -> Self {
        Self {
            own_step: Some((index, ending)),
            ..self
        }
    }

    /// Notes how the step `index` of the innermost list has ended.
    pub fn end(&self, index: usize, ending: Resolved, recorder: &Recorder) -> Result<(), Fault> {
        let value = ending.value.clone();
        _ = self.lists[self.lists.len() - 1][self.flow.order.position(index)].set(ending);
        if self.lists.len() == 1 {
            return recorder.store_learned(&["steps", &self.flow.ids[index]], value);
        }
        recorder.note_stored(&value);
        Ok(())
    }

    fn ending_of(&self, step: usize) -> Option<&Resolved> {
        let order = &self.flow.order;
        match &self.own_step {
            Some((own, ending)) if *own == step => Some(ending),
            _ => self
                .lists
                .get(order.groups_around(step).count())?
                .get(order.position(step))?
                .get(),
        }
    }

    pub fn resolve(
        &self,
        expression: &Expression,
        recorder: &mut Recorder,
    ) -> Result<Resolved, Fault> {
        let context = self.context(expression, recorder)?;
        recorder.resolve(&expression.field, &context)
    }

    pub fn test(&self, expression: &Expression, step: &mut StepRecorder) -> Result<bool, Fault> {
        let context = self.context(expression, &mut step.recorder)?;
        step.test(&expression.field, &context)
    }

    /// The context of `expression`. What it can read of a computed secret is concealed in `recorder`.
    fn context(&self, expression: &Expression, recorder: &mut Recorder) -> Result<Context, Fault> {
        let Flow { ids, order, .. } = self.flow;
        // The clone shares all its data, and is gone before the run's own context changes.
        let mut context = recorder.context().clone();
        let visible: Vec<_>;
        let steps = match &expression.named_steps {
            Some(named) => named,
            None => {
                recorder.budget(|budget| budget.burn(order.len() as u64 / 4))?;
                visible = (0..order.len())
                    .filter(|&step| order.can_read(expression.viewpoint, step))
                    .collect();
                &visible
            }
        };
        let endings = || {
            steps
                .iter()
                .filter_map(|&step| Some((ids[step].as_str(), self.ending_of(step)?)))
        };
        for (id, ending) in endings() {
            conceal(recorder, &["steps", id], ending);
        }
        if !expression.reads_top_steps {
            context.set(
                &["steps"],
                Data::map(endings().map(|(id, ending)| (id, ending.value.clone()))),
            )?;
        }
        for (root, binding) in &self.bindings {
            conceal(recorder, &[root], binding);
            context.set(&[root], binding.value.clone())?;
        }
        Ok(context)
    }
}

/// Has `recorder` mask those parts of the value at `path` that were computed from a secret.
fn conceal(recorder: &mut Recorder, path: &[&str], resolved: &Resolved) {
    fn conceal_differences(recorder: &mut Recorder, path: &[&str], value: &Data, shown: &Data) {
        match (value, shown) {
            (Data::Map(entries), Data::Map(_)) if value.address() != shown.address() => {
                for (key, value) in entries.iter() {
                    conceal_differences(
                        recorder,
                        &[path, &[key]].concat(),
                        value,
                        shown.get(key).unwrap_or(&Data::Null),
                    );
                }
            }
            _ if value.address() == shown.address() && value.is_identical_to(shown) => {}
            _ => recorder.conceal(path),
        }
    }
    if resolved.is_secret {
        conceal_differences(recorder, path, &resolved.value, &resolved.shown);
    }
    recorder.derive(path, || resolved.fingerprint().clone());
}
