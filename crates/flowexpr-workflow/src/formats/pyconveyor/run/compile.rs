//! Compiles the model for a run, and records its outline.

use std::collections::{HashMap, HashSet};

use flowexpr::{Data, Mode};

use super::variables::{MaskedField, OtherForms, StepName, holds_variable, plain};
use crate::document::{Node, Site};
use crate::formats::pyconveyor::model::{BRANCHES, Nesting, OnError, Pipeline, StepKind};
use crate::formats::pyconveyor::schema::KnownFields;
use crate::runtime::Planner;

pub struct CompiledPipeline {
    pub steps: Vec<CompiledStep>,
    /// The names of all steps at any depth, and of the members of ensembles.
    pub names: Vec<String>,
    /// The value of the root `models`.
    pub models: Data,
    /// The directory for outputs.
    pub dir: Option<MaskedField>,
}

pub struct CompiledStep {
    pub name: StepName,
    /// The name, with a count if an earlier step has it too.
    pub id: StepName,
    /// The `condition` that decides whether the step runs.
    pub gate: Option<MaskedField>,
    /// The function that it calls, as the file writes it.
    pub function: Option<Data>,
    pub is_required: bool,
    /// Whether the result of its task is a pydantic model in pyconveyor.
    pub gives_model: bool,
    pub on_error: OnError,
    pub action: Action,
}

/// What a step does.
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
    /// Members that run side by side. If there is a `judge`, it says whether the judge needs every required member.
    Ensemble {
        members: Vec<CompiledStep>,
        judge: Option<bool>,
    },
}

/// The label of the edge by which a run leaves a step whose `condition` keeps it from its inner steps.
pub const SKIPPED: &str = "skipped";

impl CompiledStep {
    /// Returns the steps from which a run goes on to the step after this one, each with the label of its edge.
    fn exits(&self) -> Vec<(&str, Option<&str>)> {
        let own = self.name.written.as_str();
        let inner: Vec<_> = match &self.action {
            Action::Parallel(children)
            | Action::Ensemble {
                members: children, ..
            } if !children.is_empty() => children.iter().flat_map(Self::exits).collect(),
            Action::Choice {
                then, otherwise, ..
            } => [(then, "then"), (otherwise, "else")]
                .into_iter()
                .flat_map(|(steps, label)| {
                    steps.last().map_or(vec![(own, Some(label))], Self::exits)
                })
                .collect(),
            _ => return vec![(own, None)],
        };
        inner
            .into_iter()
            .chain(self.gate.as_ref().map(|_| (own, Some(SKIPPED))))
            .collect()
    }

    pub fn has_inner_steps(&self) -> bool {
        match &self.action {
            Action::Parallel(children)
            | Action::Ensemble {
                members: children, ..
            } => !children.is_empty(),
            kind => matches!(kind, Action::Choice { .. }),
        }
    }
}

impl CompiledPipeline {
    pub fn plan(planner: &mut Planner<'_>, pipeline: &Pipeline<'_>, forms: OtherForms<'_>) -> Self {
        let mut planner = StepPlanner {
            planner,
            pipeline,
            forms,
            fields: KnownFields::of(pipeline),
            names: Vec::new(),
            uses: HashMap::new(),
            ids: HashSet::new(),
        };
        let steps = planner.sequence(None, Nesting::Top);
        let models = pipeline.top.entries_at("models");
        let models = Data::map(models.map(|(name, model)| {
            // An optional model that lacks one of its variables is null, so that a condition can test for it.
            let settings = plain(model.node);
            let is_unresolved = settings.get("required") == Some(&Data::Bool(false))
                && holds_variable(model.node, &|_| true);
            (name, if is_unresolved { Data::Null } else { settings })
        }));
        let dir = pipeline
            .top
            .get("outputs")
            .and_then(|outputs| planner.field(Mode::Template, outputs.given("dir")));
        Self {
            steps,
            names: planner.names,
            models,
            dir,
        }
    }
}

struct StepPlanner<'a, 'p, 'd> {
    planner: &'a mut Planner<'p>,
    pipeline: &'a Pipeline<'d>,
    forms: OtherForms<'a>,
    fields: KnownFields<'d>,
    names: Vec<String>,
    /// How many ids have been tried for each name.
    uses: HashMap<String, usize>,
    ids: HashSet<String>,
}

impl StepPlanner<'_, '_, '_> {
    fn field(&mut self, mode: Mode, site: Option<Site<'_>>) -> Option<MaskedField> {
        Some(
            self.forms
                .compile(self.planner, mode, &site?, plain)
                .held_to(&self.fields),
        )
    }

    /// Compiles steps that run one after the other.
    fn sequence(&mut self, parent: Option<usize>, nesting: Nesting) -> Vec<CompiledStep> {
        let steps: Vec<_> = self
            .pipeline
            .steps_in(parent, nesting)
            .map(|at| self.step(at, None))
            .collect();
        for pair in steps.windows(2) {
            for (last, label) in pair[0].exits() {
                self.planner.edge(last, &pair[1].name.written, label);
            }
        }
        steps
    }

    /// Compiles the children or the members of the step `parent`, which run side by side.
    fn together(&mut self, parent: usize, name: &StepName, nesting: Nesting) -> Vec<CompiledStep> {
        let ensemble = (nesting == Nesting::Member).then_some(name);
        let steps: Vec<_> = self
            .pipeline
            .steps_in(Some(parent), nesting)
            .map(|at| self.step(at, ensemble))
            .collect();
        for step in &steps {
            self.planner.dependency(&name.written, &step.name.written);
        }
        steps
    }

    /// Compiles the step at `at`. The name of a member starts with that of its `ensemble`.
    fn step(&mut self, at: usize, ensemble: Option<&StepName>) -> CompiledStep {
        let step = &self.pipeline.steps[at];
        let own = step
            .name()
            .map(|name| self.forms.name(&name))
            .unwrap_or_default();
        let name = ensemble
            .map(|ensemble| ensemble.join(".", &own))
            .unwrap_or(own);
        let gate = self.field(Mode::Condition, step.gate());
        let takes_result = match step.kind {
            StepKind::Parallel | StepKind::Condition => false,
            StepKind::Ensemble => step.site.given("judge").is_some(),
            _ => !step.is_assertion(),
        };
        let id = self.define(&name, takes_result);
        let action = self.action(at, &name);
        let owner = step
            .parent
            .filter(|_| step.kind == StepKind::Member)
            .unwrap_or(at);
        let gives_model = self.pipeline.steps[owner].schema().is_some();
        CompiledStep {
            name,
            id,
            gate,
            function: step.site.str_at("fn").map(Data::from),
            gives_model,
            is_required: step.is_required(),
            on_error: step.on_error(),
            action,
        }
    }

    /// Adds a name to the outline if it is new, and returns an id for its step that no other step has.
    fn define(&mut self, name: &StepName, takes_result: bool) -> StepName {
        let uses = self.uses.entry(name.real.clone()).or_default();
        if *uses == 0 {
            self.planner.step(&name.written, takes_result, false);
            self.names.push(name.real.clone());
        }
        // The first count may be taken, by a step whose own name ends in one.
        loop {
            *uses += 1;
            let id = if *uses == 1 {
                name.clone()
            } else {
                name.join("#", &StepName::plain(&uses.to_string()))
            };
            if self.ids.insert(id.real.clone()) {
                return id;
            }
        }
    }

    fn action(&mut self, at: usize, name: &StepName) -> Action {
        let step = &self.pipeline.steps[at];
        let site = &step.site;
        if step.is_assertion()
            && let Some(test) = self.field(Mode::Condition, site.get("condition"))
        {
            return Action::Assertion(test);
        }
        match step.kind {
            StepKind::Llm
            | StepKind::Member
            | StepKind::Transform
            | StepKind::Io
            | StepKind::Validate => Action::Task {
                params: self.field(
                    Mode::Template,
                    step.params_key().and_then(|key| site.given(key)),
                ),
                validates: step.kind == StepKind::Validate,
            },
            StepKind::Http => {
                let params = self
                    .forms
                    .compile(self.planner, Mode::Template, site, request)
                    .held_to(&self.fields);
                Action::Task {
                    params: Some(params),
                    validates: false,
                }
            }
            StepKind::Parallel => Action::Parallel(self.together(at, name, Nesting::Child)),
            StepKind::Condition => {
                let test = self.field(Mode::Condition, site.given("if"));
                let [then, otherwise] = BRANCHES.map(|(label, nesting)| {
                    let steps = self.sequence(Some(at), nesting);
                    if let Some(first) = steps.first() {
                        self.planner
                            .edge(&name.written, &first.name.written, Some(label));
                    }
                    steps
                });
                Action::Choice {
                    test,
                    then,
                    otherwise,
                }
            }
            StepKind::Ensemble => {
                let needs_all =
                    |judge: Site<'_>| judge.str_at("condition") != Some("any_succeeded");
                let members = self.together(at, name, Nesting::Member);
                Action::Ensemble {
                    members,
                    judge: site.given("judge").map(needs_all),
                }
            }
            StepKind::Unknown | StepKind::Malformed(_) => Action::Unknown,
        }
    }
}

/// Returns the parts of an `http` step that are templates.
fn request(step: &Node) -> Data {
    let parts = ["method", "url", "headers", "params", "body"]
        .into_iter()
        .filter_map(|key| Some((key, plain(step.get(key)?))));
    Data::map([("method", "GET".into())].into_iter().chain(parts))
}
