//! Refuses a scenario that gives what no run of its workflow could take.

use std::collections::HashMap;

use flowexpr::Data;
use flowexpr::internals::suggest::{self, quote};
use indexmap::IndexMap;

use super::{GivenResults, Misfit, Scenario, Subject};
use crate::document::Site;
use crate::formats::{BuiltinFormat, StepOfTask};
use crate::runtime::Outline;
use crate::runtime::script::Given;

/// The keys of a scenario's `results` that are the ids of tasks, each with the id of its step.
pub(super) type TaskSteps<'s> = IndexMap<&'s str, String>;

impl Scenario {
    /// Checks the names of the roots and the keys of the results.
    pub(super) fn fit(&self, subject: &Subject) -> Result<TaskSteps<'_>, Misfit> {
        if self.changed.is_some() {
            let message = "no event starts a workflow of this format, so nothing reads `changed`";
            return Err(self.misfit(&["changed"], "structure", message.into()));
        }
        let outline = subject.outline();
        let mut task_steps = TaskSteps::new();
        let capacities = capacities(outline);
        let mut step_of_task = None;
        for (id, given) in &self.results {
            let refuse = |code, message| self.misfit(&["results", id], code, message);
            if let Some(problem) = given.all().iter().find_map(beyond_hosts) {
                return Err(refuse("structure", problem.into()));
            }
            if !capacities.contains_key(id.as_str()) {
                let step = step_of_task.get_or_insert_with(|| subject.step_of_task())(id).map_err(
                    |help| {
                        let takers = || {
                            outline
                                .steps
                                .iter()
                                .filter(|step| step.takes_result)
                                .map(|step| step.id.as_str())
                        };
                        match help {
                            Some(_) => refuse(
                                "unknown_name",
                                format!("no run can have a task {}", quote(id)),
                            )
                            .help(help),
                            None => {
                                refuse("unknown_name", format!("there is no step {}", quote(id)))
                                    .hint(&self.document, suggest::Hint::among(id, "steps", takers))
                            }
                        }
                    },
                )?;
                if let GivenResults::InTurn(_) = given {
                    return Err(refuse(
                        "structure",
                        format!("the task {} takes one result, not a list", quote(id)),
                    ));
                }
                task_steps.insert(id, step);
            }
            let step = task_steps.get(id.as_str()).unwrap_or(id);
            let problem = match capacities[step.as_str()] {
                0 => "takes no result: the run works it out",
                capacity if given.all().len() > capacity => {
                    "has more results than it can have runs"
                }
                _ => continue,
            };
            return Err(refuse(
                "structure",
                format!("the step {} {problem}", quote(step)),
            ));
        }
        let is_the_runs_own =
            |name: &str| name == "steps" || subject.layout().inputs.contains(&name);
        if let Some((name, _)) = self.roots.iter().find(|(name, _)| is_the_runs_own(name)) {
            let message =
                format!("the run makes the root `{name}` itself, from `inputs` and `results`");
            return Err(self.misfit(&["roots", name], "structure", message));
        }
        Ok(task_steps)
    }
}

/// Says why no host could hand back `given`, if none could.
fn beyond_hosts(given: &Given) -> Option<&'static str> {
    if given.cancels || given.env != Data::Null {
        return Some("only the steps of jobs can have `env` or `cancel`");
    }
    (given.output.is_some() == given.error.is_some())
        .then_some("a result must have either `output` or `error`")
}

/// How many results each step can take. Steps in different bodies may share an id, and then its results.
fn capacities(outline: &Outline) -> HashMap<&str, usize> {
    let mut capacities = HashMap::<&str, usize>::new();
    for step in &outline.steps {
        let capacity = capacities.entry(&step.id).or_default();
        let own = if step.takes_result && step.repeats {
            usize::MAX
        } else {
            step.takes_result.into()
        };
        *capacity = capacity.saturating_add(own);
    }
    capacities
}

impl Subject {
    fn step_of_task(&self) -> StepOfTask<'_> {
        if let Self::Workflow(workflow) = self
            && let Some(format) = BuiltinFormat::of(workflow.dialect())
        {
            return format
                .0
                .step_of_task(&Site::top(self.document().root()), self.outline());
        }
        Box::new(|_| Err(None))
    }
}
