//! Drives a run from a scenario.

use std::collections::HashMap;

use flowexpr::Secrets;
use flowexpr::internals::suggest;

use super::{GivenResults, Misfit, Scenario, Subject};
use crate::formats::workflow::Workflow;
use crate::runtime::{Outline, Report, Start, Status, Task};

/// How often one result may serve a step. A loop may allow any number of visits, and would otherwise never end.
const MOST_REPEATS: usize = 100_000;

/// How far a scenario took a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DryRun {
    /// What happened, with secrets masked.
    pub report: Report,
    /// Why the run is still running: the scenario has no result for a step.
    pub lack: Option<Misfit>,
}

impl Subject {
    /// Runs as far as the results of `scenario` go. If it `explains`, each verdict has an explanation.
    ///
    /// # Errors
    /// The scenario names a step or a port that does not exist, or gives a step results that it cannot take.
    pub fn play(&self, scenario: &Scenario, secrets: &Secrets, explains: bool) -> Result<DryRun, Misfit> {
        self.play_exactly(scenario, &self.outline().with_secrets(secrets.clone()), explains)
    }

    /// Does as [`play`](Self::play) does, but masks only `secrets` and not the paths that declared types mark.
    pub(super) fn play_exactly(
        &self,
        scenario: &Scenario,
        secrets: &Secrets,
        explains: bool,
    ) -> Result<DryRun, Misfit> {
        scenario.fit(self.outline())?;
        let is_the_runs_own = |name: &str| name == "steps" || self.layout().inputs.contains(&name);
        if let Some((name, _)) = scenario.roots.iter().find(|(name, _)| is_the_runs_own(name)) {
            let message = format!("the run makes the root `{name}` itself, from `inputs` and `results`");
            return Err(scenario.misfit(&["roots", name], "structure", message));
        }
        let (inputs, roots) = (scenario.inputs.clone(), scenario.roots.clone());
        let start = Start { roots, secrets: secrets.clone(), explains, ..Start::new(inputs) };
        match self {
            Self::Workflow(workflow) => Ok(scenario.drive(workflow, start)),
            Self::Cell(cell) => {
                let result = scenario.results.get(cell.plan.id()).and_then(|given| given.all().first());
                let report = cell
                    .plan
                    .play(&start, result)
                    .map_err(|error| scenario.misfit_at(&error.path, error.code, error.message).help(error.help))?;
                Ok(DryRun { report, lack: None })
            }
        }
    }
}

impl Scenario {
    /// Refuses a result for a step that does not exist or takes none, and more results than a step can have runs.
    fn fit(&self, outline: &Outline) -> Result<(), Misfit> {
        // Steps in different bodies may share an id, and then its results.
        let mut capacities = HashMap::<&str, usize>::new();
        for step in &outline.steps {
            let capacity = capacities.entry(&step.id).or_default();
            *capacity = if step.takes_result && step.repeats {
                usize::MAX
            } else {
                capacity.saturating_add(step.takes_result.into())
            };
        }
        for (id, given) in &self.results {
            let refuse = |code, message| self.misfit(&["results", id], code, message);
            let name = suggest::quote(id);
            match capacities.get(id.as_str()) {
                None => {
                    let takers = || outline.steps.iter().filter(|step| step.takes_result).map(|step| step.id.as_str());
                    let hint = suggest::hint(id, "steps", takers);
                    return Err(refuse("unknown_name", format!("there is no step {name}")).help(hint));
                }
                Some(0) => {
                    return Err(refuse("structure", format!("the step {name} takes no result: the run works it out")));
                }
                Some(&capacity) if given.all().len() > capacity => {
                    return Err(refuse("structure", format!("the step {name} has more results than it can have runs")));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Runs `workflow` on the scenario's results. It goes depth first, so that a step's results go to its visits and
    /// items in the order in which a report lists them.
    fn drive(&self, workflow: &Workflow, start: Start) -> DryRun {
        let mut run = workflow.start_exactly(start);
        let (mut waiting, mut turns) = (Vec::new(), HashMap::<String, usize>::new());
        while run.status() == Status::Running {
            waiting.extend(run.take_ready().into_iter().rev());
            let Some(task) = waiting.pop() else { break };
            let turn = turns.entry(task.step.clone()).or_default();
            let result = match self.results.get(&task.step) {
                Some(GivenResults::Always(result)) if *turn < MOST_REPEATS => result,
                Some(GivenResults::InTurn(results)) if *turn < results.len() => &results[*turn],
                _ => return DryRun { report: run.report(), lack: Some(self.lack(&task, *turn)) },
            };
            *turn += 1;
            run.finish(&task.id, result.clone()).expect("a run waits for each task that it hands out");
        }
        DryRun { report: run.report(), lack: None }
    }

    /// Says why the scenario has no result for `task`, whose step has had `turns` results already.
    fn lack(&self, task: &Task, turns: usize) -> Misfit {
        let name = suggest::quote(&task.step);
        let (code, message, help) = match self.results.get(&task.step) {
            None => (
                "no_result",
                format!("the step {name} runs, but has no result"),
                "give it an `output` or an `error` under `results`",
            ),
            Some(GivenResults::InTurn(_)) => (
                "no_result",
                format!("the step {name} has no result for its run number {}", turns + 1),
                "add one to its list, or give one result without a list for all its runs",
            ),
            Some(GivenResults::Always(_)) => (
                "limit",
                format!("the step {name} runs more than {MOST_REPEATS} times on one result"),
                "if it is in a loop, give it a list of results that ends the loop",
            ),
        };
        self.misfit(&["results", &task.step], code, message).help(Some(help.to_owned()))
    }
}
