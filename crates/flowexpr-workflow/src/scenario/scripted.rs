//! Plays a scenario on a plan that reads the results itself, as a [`Script`].

use std::collections::HashMap;

use flowexpr::Data;
use flowexpr::internals::suggest::quote;

use super::{DryRun, Misfit, Scenario, Subject};
use crate::formats::workflow::Workflow;
use crate::runtime::script::{Address, Script, Simulator};
use crate::runtime::{Start, Task};

impl Subject {
    /// Whether its workflow has jobs and is started by events. A [`WhatIf`](crate::WhatIf) can then stand in for a scenario.
    pub fn has_triggers(&self) -> bool {
        self.simulator().is_some()
    }

    pub(super) fn simulator(&self) -> Option<&dyn Simulator> {
        match self {
            Self::Workflow(workflow) => workflow.plan.simulator(),
            Self::Cell(_) => None,
        }
    }
}

/// Says that `address` takes no result.
pub(super) fn takes_no_result(address: &Address) -> String {
    format!(
        "{} takes no result: the run works it out",
        quote(&address.id)
    )
}

impl Scenario {
    /// Checks the results against the workflow, and makes a script of them.
    pub(super) fn script(&self, simulator: &dyn Simulator) -> Result<Script, Misfit> {
        let mut script = Script::default();
        let mut keys = HashMap::new();
        script.assumes_outputs = self.is_made_up;
        for (key, results) in &self.results {
            let refuse = |code, message| self.misfit(&["results", key], code, message);
            let address = simulator.address(key).map_err(|help| {
                refuse("unknown_name", format!("there is no step {}", quote(key))).help(help)
            })?;
            if !address.takes_result {
                let help = (address.stand_in.as_deref())
                    .map(|step| format!("give it to one of its steps, such as {}", quote(step)));
                return Err(refuse("structure", takes_no_result(&address)).help(help));
            }
            let is_map = |value: &Data| matches!(value, Data::Map(_) | Data::Null);
            let problem = match keys.insert(address.id.clone(), key) {
                Some(earlier) => format!("is the same step as {}", quote(earlier)),
                None if results.all().len() > 1 && !address.legs.contains(&None) => {
                    "has more results than it can have runs".to_owned()
                }
                None if !results.outputs().all(is_map) => {
                    "has an `output` that is no map of names to values".to_owned()
                }
                None => {
                    script.add(key, address, results.clone());
                    continue;
                }
            };
            return Err(refuse(
                "structure",
                format!("the step {} {problem}", quote(key)),
            ));
        }
        Ok(script)
    }

    /// Runs `workflow` from a `start` that has the scenario's script.
    pub(super) fn play_script(&self, workflow: &Workflow, start: Start) -> Result<DryRun, Misfit> {
        let mut run = workflow.start_exactly(start);
        let report = run.report();
        let script = run.take_script().unwrap_or_default();
        if let Some(misfit) = report
            .error
            .as_ref()
            .and_then(|fault| self.refusal_by(fault))
        {
            return Err(misfit);
        }
        let lack = run.first_ready().map(|task| match &script.exhausted {
            Some((key, turns)) => self.lack(key, *turns),
            None => self.lack_of_outputs(&task),
        });
        // A scenario may give results to steps that it does not reach, but a leg that no run has is likely a slip.
        let unused = script.unused();
        let is_reported = |key: &&String| {
            (unused.get(key.as_str())).is_some_and(|&names_leg| names_leg || self.is_made_up)
        };
        let unused = self.results.keys().filter(is_reported);
        Ok(DryRun {
            unused: (unused.filter(|_| lack.is_none()))
                .map(|key| self.unused(key))
                .collect(),
            lack,
            report,
        })
    }

    fn lack_of_outputs(&self, task: &Task) -> Misfit {
        let step = quote(&task.step);
        let message =
            format!("the step {step} runs and its outputs are read, but it has no result");
        let help = "give it an `output` under `results`, which is `{}` if it sets none";
        self.misfit(&["results", &task.step], "no_result", message)
            .help(Some(help.into()))
    }
}
