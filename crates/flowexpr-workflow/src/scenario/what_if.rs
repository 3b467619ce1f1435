//! Makes a scenario from a few facts, for a first dry run and for the first scenario of a workflow that has jobs.

use flowexpr::internals::suggest::{self, quote};
use flowexpr::{Context, Data, Diagnostic, Error, Secrets, Severity};

use super::scripted::takes_no_result;
use super::{Scenario, Subject};
use crate::document::{Format, entries};
use crate::runtime::script::{Address, Simulator};
use crate::runtime::{Report, WhatIf};

/// Why a step fails that a [`WhatIf`] fails.
const CAUSE: &str = "exit 1";

/// Why a [`WhatIf`] does not fit its workflow.
type Unfit = Box<Diagnostic>;

impl Subject {
    /// The scenario of `what_if`, for a workflow that [has triggers](Self::has_triggers). In its run, an output that is
    /// read but not given is empty, and the report's [`Premises`](crate::Premises) name it.
    ///
    /// # Errors
    /// The workflow has no triggers, or lacks a step that `what_if` names.
    pub fn scenario_for(&self, what_if: &WhatIf) -> Result<Scenario, Box<Diagnostic>> {
        made_up(&self.parts_for(what_if, false)?)
    }

    /// The scenario of `what_if` as data to write down, for this workflow in the file `workflow`. It spells out what its
    /// run assumes, and expects the status that the run and each of its jobs end with.
    ///
    /// # Errors
    /// As [`scenario_for`](Self::scenario_for) and [`play`](Self::play).
    pub fn skeleton_for(&self, workflow: &str, what_if: &WhatIf) -> Result<Data, Box<Diagnostic>> {
        let mut parts = self.parts_for(what_if, true)?;
        let played = self.play(&made_up(&parts)?, &Secrets::none(), false);
        let report = played.map_err(|misfit| misfit.diagnostic)?.report;
        self.add_assumptions(&mut parts, &report).map_err(unfit)?;
        let written = ["roots", "changed", "inputs", "results"].into_iter();
        let written = written.filter_map(|key| Some((key, parts.as_data().get(key)?.clone())));
        let first = [("workflow", workflow.into())].into_iter();
        Ok(Data::map(
            first
                .chain(written)
                .chain([("expect", expectation(&report))]),
        ))
    }

    /// The top-level parts of the scenario.
    fn parts_for(&self, what_if: &WhatIf, is_thorough: bool) -> Result<Context, Unfit> {
        let simulator = self.simulator().ok_or_else(|| {
            let message = "no event starts a workflow of this format, so it needs a scenario";
            refuse("usage", message.into(), None)
        })?;
        let mut parts = simulator.opening(what_if, is_thorough).map_err(unfit)?;
        let failures = what_if
            .failures
            .iter()
            .map(|id| (id, "error", CAUSE.into()));
        let cancellation = what_if.cancellation.iter();
        for (id, key, value) in failures.chain(cancellation.map(|id| (id, "cancel", true.into()))) {
            let address = find(simulator, id)?;
            let step = match &address.stand_in {
                _ if address.takes_result => &address.id,
                Some(step) => step,
                None => return Err(refuse("structure", takes_no_result(&address), None)),
            };
            parts.set(&["results", step, key], value).map_err(unfit)?;
        }
        for (output, text) in &what_if.outputs {
            let (step, name) = find_output(simulator, output)?;
            let path = ["results", &step, "output", name];
            parts.set(&path, text.as_str().into()).map_err(unfit)?;
        }
        Ok(parts)
    }

    /// Writes each assumed output into the results of its step, and gives each value that is not set a null to fill in.
    fn add_assumptions(&self, parts: &mut Context, report: &Report) -> Result<(), Error> {
        let (Some(simulator), Some(premises)) = (self.simulator(), &report.premises) else {
            return Ok(());
        };
        let given = parts.as_data().get("results").cloned().unwrap_or_default();
        let given = entries(&given).filter_map(|(key, _)| simulator.address(key).ok());
        let of_legs = given
            .filter(|it| it.id != it.name)
            .map(|it| (it.id, it.name));
        let of_steps = premises.assumed.keys().map(|it| (it.clone(), it.clone()));
        for (key, step) in of_steps.chain(of_legs) {
            let Some(assumed) = premises.assumed.get(&step) else {
                continue;
            };
            let path = ["results", &key, "output"];
            let known = (path.iter()).try_fold(parts.as_data(), |map, key| map.get(key));
            let known = known.into_iter().flat_map(entries);
            let blanks = assumed.iter().map(|name| (name.as_str(), "".into()));
            let outputs = Data::map(blanks.chain(known.map(|(name, it)| (name, it.clone()))));
            parts.set(&path, outputs)?;
        }
        // A deeper null would need maps around it, which a condition could tell from their absence.
        let shallow = premises.unset().filter_map(|path| path.split_once('.'));
        for (root, key) in shallow.filter(|(_, key)| !key.contains('.')) {
            parts.set(&["roots", root, key], Data::Null)?;
        }
        Ok(())
    }
}

fn made_up(parts: &Context) -> Result<Scenario, Unfit> {
    let text = parts.as_data().to_json_text().map_err(unfit)?;
    let scenario = Scenario::parse(&text, Format::Json).map_err(|misfit| misfit.diagnostic)?;
    Ok(Scenario {
        is_made_up: true,
        ..scenario
    })
}

/// The status of the run, and those of its own jobs.
fn expectation(report: &Report) -> Data {
    let jobs = report.steps.iter().filter(|entry| entry.is_outermost());
    let status = |name: &str| ("status", Data::from(name));
    let jobs = Data::map(jobs.map(|job| (&job.id, Data::map([status(job.status.name())]))));
    let steps = (!report.steps.is_empty()).then_some(("steps", jobs));
    Data::map([status(report.status.name())].into_iter().chain(steps))
}

fn find(simulator: &dyn Simulator, id: &str) -> Result<Address, Unfit> {
    let absent = |help| {
        refuse(
            "unknown_name",
            format!("there is no step {}", quote(id)),
            help,
        )
    };
    simulator.address(id).map_err(absent)
}

/// Splits `STEP.NAME` into the id of the step and the name.
fn find_output<'o>(simulator: &dyn Simulator, output: &'o str) -> Result<(String, &'o str), Unfit> {
    let Some((id, name)) = output.rsplit_once('.') else {
        let message = format!(
            "an output is named with its step, but {} has none",
            quote(output)
        );
        return Err(refuse("structure", message, None));
    };
    let address = find(simulator, id)?;
    let read = || address.read_outputs.iter().map(String::as_str);
    let whole = |rest: &str| format!("{}.{rest}", address.id);
    if !address.takes_result {
        let all = Vec::from_iter(read().map(whole));
        let same = all.iter().find(|it| it.ends_with(&format!(".{name}")));
        let help = same
            .map(|meant| suggest::Hint::meant(meant).text)
            .or_else(|| {
                suggest::hint(output, "outputs that are read", || {
                    all.iter().map(String::as_str)
                })
            });
        return Err(refuse("structure", takes_no_result(&address), help));
    }
    // An expression may read outputs without naming them, so only a near miss is refused.
    match suggest::nearest(name, read()).filter(|near| !near.eq_ignore_ascii_case(name)) {
        Some(near) => {
            let message = format!("nothing reads the output {}", quote(output));
            let help = suggest::Hint::meant(&whole(near)).text;
            Err(refuse("unknown_name", message, Some(help)))
        }
        None => Ok((address.id, name)),
    }
}

fn refuse(code: &'static str, message: String, help: Option<String>) -> Unfit {
    let mut diagnostic = Diagnostic::new(Severity::Error, code, message);
    diagnostic.help.extend(help);
    Box::new(diagnostic)
}

fn unfit(error: Error) -> Unfit {
    Box::new(error.diagnostic().clone())
}
