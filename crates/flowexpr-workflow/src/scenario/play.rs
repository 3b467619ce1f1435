//! Drives a run from a scenario.

use std::collections::{HashMap, HashSet};

use flowexpr::internals::suggest;
use flowexpr::{Secrets, Severity};

use super::fit::TaskSteps;
use super::{GivenResults, Misfit, Scenario, Subject};
use crate::formats::workflow::Workflow;
use crate::runtime::script::{Given, Script};
use crate::runtime::{Fault, Report, Start, Status};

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
    /// The results, if the workflow's plan reads them by itself.
    script: Option<Script>,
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
        let (task_steps, script) = match subject.simulator() {
            Some(simulator) => (TaskSteps::new(), Some(scenario.script(simulator)?)),
            None => (scenario.fit(subject)?, None),
        };
        Ok(Self {
            subject: scenario.stub_filters(subject)?,
            scenario,
            task_steps,
            script,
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
            changed: scenario.changed.clone(),
            script: self.script.clone(),
            ..Start::new(inputs)
        };
        match &self.subject {
            Subject::Workflow(workflow) if self.script.is_some() => {
                scenario.play_script(workflow, start)
            }
            Subject::Workflow(workflow) => Ok(self.drive(workflow, start)),
            Subject::Cell(cell) => {
                let result = scenario
                    .results
                    .get(cell.plan.id())
                    .and_then(|given| given.all().first())
                    .map(Given::result);
                let report = cell.plan.play(&start, result.as_ref()).map_err(|error| {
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
                    let lack = lack.unwrap_or_else(|| scenario.lack(&task.step, *turn));
                    return DryRun {
                        report,
                        lack: Some(lack),
                        unused: Vec::new(),
                    };
                }
            };
            *turn += 1;
            run.finish(&task.id, result.result())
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
        self.refusal_by(fault).filter(|_| !expects_failure)
    }

    /// The misfit of the part of the scenario that `fault` refuses, if it refuses one.
    pub(super) fn refusal_by(&self, fault: &Fault) -> Option<Misfit> {
        let path = fault.refused.as_deref()?;
        let mut misfit = self.misfit_at(path, "", fault.message.clone());
        misfit.diagnostic.code.clone_from(&fault.code);
        Some(misfit)
    }

    pub(super) fn unused(&self, task: &str) -> Misfit {
        let id = suggest::quote(task);
        let message = match self.is_made_up {
            true => format!("{id} did not run, so what was said of it made no difference"),
            false => format!("the run had no task {id}, so this result was not used"),
        };
        let mut warning = self.misfit(&["results", task], "unused-result", message);
        warning.diagnostic.severity = Severity::Warning;
        warning
    }

    /// Says why the scenario has no result for `step`, which has had `turns` results already.
    pub(super) fn lack(&self, step: &str, turns: usize) -> Misfit {
        let name = suggest::quote(step);
        let (code, message, help) = match self.results.get(step) {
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
        self.misfit(&["results", step], code, message)
            .help(Some(help.to_owned()))
    }
}
