//! One visit of a step, up to what it commits.

use flowexpr::{Context, Data};

use super::definition::{Action, Case, Definition, List, Target};
use super::list::StepPath;
use super::{Failure, entries_of};
use crate::runtime::Fault;
use crate::runtime::plan::Field;
use crate::runtime::recorder::{Resolved, StepRecorder};

pub(super) enum Commit {
    Output(Resolved),
    Choice(Target),
}

pub(super) struct Visit<'v> {
    pub list: &'v List,
    pub definition: &'v Definition,
    pub path: StepPath,
    pub step: &'v mut StepRecorder,
    pub context: Context,
}

impl Visit<'_> {
    pub async fn run(mut self) -> Result<Commit, Failure> {
        let input = self.resolve_input()?;
        match &self.definition.action {
            Action::Host { prompts } => self.hand_over(input, prompts).await.map(Commit::Output),
            Action::Decide { cases, default } => Ok(Commit::Choice(self.decide(cases, *default)?)),
            Action::FanOut(parallel) => self.fan_out(parallel).await.map(Commit::Output),
        }
    }

    pub fn resolve(&self, field: &Field) -> Result<Resolved, Fault> {
        self.step.recorder.resolve(field, &self.context)
    }

    /// Also gives the context its root `step`.
    fn resolve_input(&mut self) -> Result<Resolved, Fault> {
        let supplier = self.definition.input.as_ref();
        let input = self.resolve(supplier.map_or(&self.list.fallback_input, |(field, _)| field))?;
        self.context.set(&["step"], self.definition.written.clone())?;
        if let Some((_, way)) = supplier {
            self.context.set(way, input.value.clone())?;
            if input.is_secret {
                self.step.recorder.conceal(way);
            }
        }
        Ok(input)
    }

    /// The task's parameters are `uses`, the members of `with` other than `args`, and `input`.
    async fn hand_over(self, input: Resolved, prompts: &[(&'static str, Field)]) -> Result<Resolved, Failure> {
        let resolved = prompts.iter().map(|(name, field)| Ok((*name, self.resolve(field)?)));
        let resolved: Vec<_> =
            resolved.chain([Ok(("input", input))]).collect::<Result<_, _>>().map_err(Failure::fatal)?;
        let written = &self.definition.written;
        let params = |form: fn(&Resolved) -> &Data| {
            let settings = entries_of(written.get("with")).filter(|(name, _)| !matches!(*name, "args" | "uses"));
            let uses = written.get("uses").map(|uses| ("uses", uses.clone()));
            Data::map(
                uses.into_iter()
                    .chain(settings)
                    .chain(resolved.iter().map(|(name, field)| (*name, form(field).clone()))),
            )
        };
        self.step.update(|step| step.params = Some(params(|field| &field.shown)));
        let output = self.step.delegate(self.path.real, params(|field| &field.value)).await?;
        let sorted = self.step.recorder.accept(&self.definition.id, output, |output| Ok(output.with_sorted_keys()))?;
        Ok(Resolved::plain(sorted))
    }

    fn decide(&self, cases: &[Case], default: Target) -> Result<Target, Fault> {
        for (at, case) in cases.iter().enumerate() {
            if self.step.test(&case.when, &self.context).map_err(|fault| case.locate(fault))? {
                self.step.jump(case.condition(), self.list.id_of(case.to), format!("`cases[{at}]` holds"));
                return Ok(case.to);
            }
        }
        self.step.jump("default", self.list.id_of(default), "no case holds");
        Ok(default)
    }
}

impl Case {
    fn condition(&self) -> &str {
        self.written[self.offset..].trim_end_matches(['}', ' '])
    }

    /// Moves a fault of the bare condition into the string that the document has.
    fn locate(&self, mut fault: Fault) -> Fault {
        if let Some(diagnostic) = &mut fault.diagnostic {
            diagnostic.source = self.written.as_str().into();
            for span in [&mut diagnostic.span].into_iter().chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span)) {
                *span = span.start + self.offset..span.end + self.offset;
            }
        }
        fault
    }
}
