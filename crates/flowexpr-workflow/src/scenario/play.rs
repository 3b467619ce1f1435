//! Drives a run from a scenario.

use std::collections::{HashMap, HashSet};

use flowexpr::internals::suggest;
use flowexpr::{Secrets, Severity};

use super::fit::TaskSteps;
use super::{GivenResults, Misfit, Scenario, Subject};
use crate::formats::workflow::Workflow;
use crate::runtime::{Report, Start, Status, Task};

/// How often one result may serve a step. A loop may allow any number of visits, and would otherwise never end.
const MOST_REPEATS: usize = 100_000;

/// How far a scenario took a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DryRun {
    /// What happened, with secrets masked.
    pub report: Report,
    /// What the run needed but the scenario does not give: the result of a step, or that of a call of a host's filter.
    pub lack: Option<Misfit>,
    /// A warning for each result that is given by the id of a task which the run did not have.
    pub unused: Vec<Misfit>,
}

/// A scenario that fits its subject, which has the scenario's stubs as its filters.
pub(super) struct Player<'s> {
    subject: Subject,
    scenario: &'s Scenario,
    pub task_steps: TaskSteps<'s>,
    /// How often one result may serve a step.
    pub most_repeats: usize,
}

impl Subject {
    /// Runs as far as the results of `scenario` go. If it `explains`, each verdict has an explanation.
    ///
    /// # Errors
    /// The scenario names a step, a task, a filter or a port that does not exist, or gives a step results that it
    /// cannot take.
    pub fn play(
        &self,
        scenario: &Scenario,
        secrets: &Secrets,
        explains: bool,
    ) -> Result<DryRun, Misfit> {
        Player::new(self, scenario)?.play(&self.outline().with_secrets(secrets.clone()), explains)
    }
}

impl<'s> Player<'s> {
    pub fn new(subject: &Subject, scenario: &'s Scenario) -> Result<Self, Misfit> {
        let task_steps = scenario.fit(subject)?;
        Ok(Self {
            subject: scenario.stub_filters(subject)?,
            scenario,
            task_steps,
            most_repeats: MOST_REPEATS,
        })
    }

    /// Plays the scenario. It masks only `secrets`, and not the paths that declared types mark.
    pub fn play(&self, secrets: &Secrets, explains: bool) -> Result<DryRun, Misfit> {
        let scenario = self.scenario;
        let inputs = scenario.inputs.clone();
        let roots = scenario.roots.clone();
        let start = Start {
            roots,
            secrets: secrets.clone(),
            explains,
            ..Start::new(inputs)
        };
        match &self.subject {
            Subject::Workflow(workflow) => Ok(self.drive(workflow, start)),
            Subject::Cell(cell) => {
                let result = scenario
                    .results
                    .get(cell.plan.id())
                    .and_then(|given| given.all().first());
                let report = cell.plan.play(&start, result).map_err(|error| {
                    scenario
                        .misfit_at(&error.path, error.code, error.message)
                        .help(error.help)
                })?;
                Ok(DryRun {
                    report,
                    lack: None,
                    unused: Vec::new(),
                })
            }
        }
    }

    /// Runs `workflow` on the scenario's results. It always takes the first task in the order of the report, so that a
    /// step's results go to its visits and items in that order, however many are open at once.
    fn drive(&self, workflow: &Workflow, start: Start) -> DryRun {
        let scenario = self.scenario;
        let mut run = workflow.start_exactly(start);
        let (mut turns, mut used) = (HashMap::<String, usize>::new(), HashSet::new());
        while let Some(task) = run
            .first_ready()
            .filter(|_| run.status() == Status::Running)
        {
            let turn = turns.entry(task.step.clone()).or_default();
            let own = self
                .task_steps
                .get_key_value(task.id.as_str())
                .map(|(&id, _)| id);
            used.extend(own);
            let result = match scenario.results.get(own.unwrap_or(&task.step)) {
                Some(GivenResults::Always(result))
                    if own.is_some() || *turn < self.most_repeats =>
                {
                    result
                }
                Some(GivenResults::InTurn(results)) if *turn < results.len() => &results[*turn],
                _ => {
                    let report = run.report();
                    let lack = scenario.lack_of_filter(&self.subject, &report);
                    let lack = lack.unwrap_or_else(|| scenario.lack(&task, *turn));
                    return DryRun {
                        report,
                        lack: Some(lack),
                        unused: Vec::new(),
                    };
                }
            };
            *turn += 1;
            run.finish(&task.id, result.clone())
                .expect("a run waits for each task that it hands out");
        }
        let report = run.report();
        let unused = self
            .task_steps
            .keys()
            .filter(|id| !used.contains(*id))
            .map(|id| scenario.unused(id));
        DryRun {
            lack: scenario.lack_of_filter(&self.subject, &report),
            unused: unused.collect(),
            report,
        }
    }
}

impl Scenario {
    /// The input or root for which the run of `report` did not start, unless the scenario expects that run to fail.
    pub fn refusal(&self, report: &Report) -> Option<Misfit> {
        let fault = report.error.as_ref()?;
        let expects_failure = self.expect.as_ref().is_some_and(|expect| {
            expect.get("error").is_some() || expect.get("status") == Some(&"failed".into())
        });
        let path = fault.refused.as_deref().filter(|_| !expects_failure)?;
        let mut misfit = self.misfit_at(path, "", fault.message.clone());
        misfit.diagnostic.code.clone_from(&fault.code);
        Some(misfit)
    }

    fn unused(&self, task: &str) -> Misfit {
        let message = format!(
            "the run had no task {}, so this result was not used",
            suggest::quote(task)
        );
        let mut warning = self.misfit(&["results", task], "unused-result", message);
        warning.diagnostic.severity = Severity::Warning;
        warning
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
                format!(
                    "the step {name} has no result for its run number {}",
                    turns + 1
                ),
                "add one to its list, or give one result without a list for all its runs",
            ),
            Some(GivenResults::Always(_)) => (
                "limit",
                format!("the step {name} runs more than {MOST_REPEATS} times on one result"),
                "if it is in a loop, give it a list of results that ends the loop",
            ),
        };
        self.misfit(&["results", &task.step], code, message)
            .help(Some(help.to_owned()))
    }
}
