//! A pipeline's steps, compiled.

use std::collections::{HashMap, HashSet};

use flowexpr::{Data, Mode};

use super::variables::{MaskedField, Source, StepName, holds_variable};
use crate::runtime::plan::Planner;

pub struct CompiledPipeline {
    pub steps: Vec<CompiledStep>,
    /// Of all steps at any depth, and of ensemble members.
    pub names: Vec<String>,
    pub models: Data,
    pub dir: Option<MaskedField>,
}

pub struct CompiledStep {
    pub name: StepName,
    /// The name, with a count if an earlier step has it too.
    pub id: StepName,
    pub gate: Option<MaskedField>,
    pub is_required: bool,
    pub on_error: OnError,
    pub action: Action,
}

pub enum OnError {
    Raise,
    Continue,
    SkipRemaining,
}

pub enum Action {
    /// Work for the host. If it validates, a falsy result is a failure.
    Task {
        params: Option<MaskedField>,
        validates: bool,
    },
    /// A `validate` step that has a condition and no function.
    Assertion(MaskedField),
    Parallel(Vec<CompiledStep>),
    Choice {
        test: Option<MaskedField>,
        then: Vec<CompiledStep>,
        otherwise: Vec<CompiledStep>,
    },
    /// A type that the format lacks, which fails when it is reached.
    Unknown,
    /// `judge` says, if there is one, whether it needs every required member.
    Ensemble {
        members: Vec<CompiledStep>,
        judge: Option<bool>,
    },
}

/// The label of the edge by which a run leaves a step whose `condition` keeps it from its inner steps.
pub const SKIPPED: &str = "skipped";

impl CompiledStep {
    /// The steps from which a run goes on to the step after this one, each with the label of its edge.
    fn exits(&self) -> Vec<(&str, Option<&str>)> {
        let own = self.name.written.as_str();
        let inner: Vec<_> = match &self.action {
            Action::Parallel(children) | Action::Ensemble { members: children, .. } if !children.is_empty() => {
                children.iter().flat_map(Self::exits).collect()
            }
            Action::Choice { then, otherwise, .. } => [(then, "then"), (otherwise, "else")]
                .into_iter()
                .flat_map(|(steps, label)| steps.last().map_or(vec![(own, Some(label))], Self::exits))
                .collect(),
            _ => return vec![(own, None)],
        };
        inner.into_iter().chain(self.gate.as_ref().map(|_| (own, Some(SKIPPED)))).collect()
    }

    pub fn has_inner_steps(&self) -> bool {
        match &self.action {
            Action::Parallel(children) | Action::Ensemble { members: children, .. } => !children.is_empty(),
            kind => matches!(kind, Action::Choice { .. }),
        }
    }
}

impl CompiledPipeline {
    pub fn read(planner: &mut Planner<'_>, top: &Source<'_>) -> Self {
        let mut reader = StepPlanner { planner, names: Vec::new(), uses: HashMap::new(), ids: HashSet::new() };
        let steps = reader.sequence(&top.list("steps"));
        let models = if let Some(Data::Map(models)) = top.data.get("models") { Some(models.iter()) } else { None };
        let models = Data::map(models.into_iter().flatten().map(|(name, settings)| {
            let is_unresolved = settings.get("required") == Some(&Data::Bool(false)) && holds_variable(settings);
            (name, if is_unresolved { Data::Null } else { settings.clone() })
        }));
        let dir = top
            .get("outputs")
            .and_then(|outputs| outputs.get("dir"))
            .map(|dir| dir.compile(reader.planner, Mode::Template));
        Self { steps, names: reader.names, models, dir }
    }
}

struct StepPlanner<'r, 'p> {
    planner: &'r mut Planner<'p>,
    names: Vec<String>,
    uses: HashMap<String, usize>,
    ids: HashSet<String>,
}

impl StepPlanner<'_, '_> {
    fn sequence(&mut self, sources: &[Source<'_>]) -> Vec<CompiledStep> {
        let steps: Vec<_> = sources.iter().map(|source| self.step(source)).collect();
        for pair in steps.windows(2) {
            pair[0].exits().into_iter().for_each(|(last, label)| self.planner.edge(last, &pair[1].name.written, label));
        }
        steps
    }

    fn define(
        &mut self,
        name: StepName,
        source: &Source<'_>,
        takes_result: bool,
        kind: impl FnOnce(&mut Self, &StepName) -> Action,
    ) -> CompiledStep {
        let uses = self.uses.entry(name.real.clone()).or_default();
        if *uses == 0 {
            self.planner.step(&name.written, takes_result, false);
            self.names.push(name.real.clone());
        }
        // Another step may be named just like a counted one.
        let id = loop {
            *uses += 1;
            let id = if *uses == 1 { name.clone() } else { name.join("#", &StepName::plain(&uses.to_string())) };
            if self.ids.insert(id.real.clone()) {
                break id;
            }
        };
        let on_error = match source.text("on_error") {
            Some("continue") => OnError::Continue,
            Some("skip_remaining") => OnError::SkipRemaining,
            _ => OnError::Raise,
        };
        let is_required = source.data.get("required") != Some(&Data::Bool(false));
        CompiledStep { action: kind(self, &name), name, id, gate: None, is_required, on_error }
    }

    fn task(&mut self, source: &Source<'_>, key: &str, validates: bool) -> Action {
        Action::Task { params: source.get(key).map(|params| params.compile(self.planner, Mode::Template)), validates }
    }

    fn step(&mut self, source: &Source<'_>) -> CompiledStep {
        let name = source.get("name").map(|name| name.name()).unwrap_or_default();
        let mut gate = source.get("condition").map(|condition| condition.compile(self.planner, Mode::Condition));
        let sort = source.text("type").unwrap_or("llm");
        let assertion = gate.take_if(|_| sort == "validate" && source.text("fn").is_none_or(str::is_empty));
        let takes_result = assertion.is_none()
            && !matches!(sort, "parallel" | "condition")
            && (sort != "ensemble" || source.get("judge").is_some());
        let definition = self.define(name, source, takes_result, |reader, name| match (sort, assertion) {
            (_, Some(assertion)) => Action::Assertion(assertion),
            ("llm", _) => reader.task(source, "vars", false),
            ("transform" | "io" | "validate", _) => reader.task(source, "inputs", sort == "validate"),
            ("http", _) => Action::Task {
                params: Some(source.compile_part(reader.planner, Mode::Template, request)),
                validates: false,
            },
            ("parallel", _) => {
                let children = source.list("steps").iter().map(|child| reader.step(child)).collect();
                Action::Parallel(reader.under(name, children))
            }
            ("condition", _) => {
                let test = source.get("if").map(|test| test.compile(reader.planner, Mode::Condition));
                let [then, otherwise] = ["then", "else"].map(|branch| {
                    let steps = reader.sequence(&source.list(branch));
                    steps
                        .first()
                        .inspect(|first| reader.planner.edge(&name.written, &first.name.written, Some(branch)));
                    steps
                });
                Action::Choice { test, then, otherwise }
            }
            ("ensemble", _) => reader.ensemble(name, source),
            _ => Action::Unknown,
        });
        CompiledStep { gate, ..definition }
    }

    fn under(&mut self, parent: &StepName, children: Vec<CompiledStep>) -> Vec<CompiledStep> {
        children.iter().for_each(|child| self.planner.dependency(&parent.written, &child.name.written));
        children
    }

    fn ensemble(&mut self, name: &StepName, source: &Source<'_>) -> Action {
        let members = source.list("members").into_iter().map(|member| {
            let own = ["name", "model"].into_iter().find_map(|key| member.text(key).and(member.get(key)));
            let own = own.map(|own| own.name()).unwrap_or_default();
            self.define(name.join(".", &own), &member, true, |reader, _| reader.task(&member, "vars", false))
        });
        let members = members.collect();
        Action::Ensemble {
            members: self.under(name, members),
            judge: source.get("judge").map(|judge| judge.text("condition") != Some("any_succeeded")),
        }
    }
}

/// The parts of an `http` step that are templates.
fn request(step: &Data) -> Data {
    let given = ["method", "url", "headers", "params", "body"]
        .into_iter()
        .filter_map(|key| Some((key, step.get(key)?.clone())));
    Data::map([("method", "GET".into())].into_iter().chain(given))
}
