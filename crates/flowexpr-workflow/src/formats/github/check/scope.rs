//! What the expressions in one place of a file can see.

use std::rc::Rc;

use flowexpr::Engine;

use super::contexts::Contexts;
use super::expressions::Trees;
use super::names::Names;
use super::schema::IN_JOB_CONDITION;
use crate::document::Site;
use crate::formats::github::model::{Action, InputType, Workflow};

/// The outputs of a job or a step, if the files say which there are.
pub(super) type Outputs = Option<Rc<DeclaredOutputs>>;

pub(super) struct DeclaredOutputs {
    pub names: Names,
    /// Whether they are declared in the file that is being checked, and not in one that it names.
    pub are_here: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub file: &'s FileScope,
    pub job: Option<&'s JobScope>,
    /// All the steps of the job or action that have an id.
    pub steps: Option<&'s Names<StepFacts>>,
    pub step: Option<&'s StepScope>,
    pub allowed: Contexts,
}

impl<'s> Scope<'s> {
    /// The scope at the top of a file, where no expression may stand.
    pub fn of(file: &'s FileScope) -> Self {
        Self {
            file,
            job: None,
            steps: None,
            step: None,
            allowed: Contexts::NONE,
        }
    }

    pub fn allowing(self, contexts: Contexts) -> Self {
        let allowed = match self.file.is_action {
            true => contexts.without(Contexts::NOT_IN_ACTIONS),
            false => contexts,
        };
        Self { allowed, ..self }
    }

    /// An engine that refuses the contexts and functions that are not allowed here.
    pub fn engine(self) -> Engine {
        let mut place = flowexpr::internals::Scope::default();
        place.names.reserve(Contexts::COUNT);
        place.names.extend(self.allowed.names());
        if self.allowed == IN_JOB_CONDITION {
            place.variadic = &["success", "failure"];
        }
        self.file.engine.clone().with_scope(place)
    }

    /// Whether that step has ended by the time that an expression here is evaluated.
    pub fn comes_after(self, step: &StepFacts) -> bool {
        self.step.is_none_or(|own| step.position < own.position)
    }

    /// The variables that the step, the job and the workflow declare, in that order.
    pub fn variables(self) -> impl Iterator<Item = &'s Names> {
        let inner = [self.step.map(|it| &it.env), self.job.map(|it| &it.env)];
        inner.into_iter().flatten().chain([&self.file.env])
    }
}

pub(super) struct FileScope {
    pub engine: Engine,
    pub trees: Trees,
    pub is_action: bool,
    /// The inputs of all triggers. One has no type here if the triggers disagree on that.
    pub inputs: Names<Option<InputType>>,
    /// The secrets that a caller may pass.
    pub secrets: Names,
    pub env: Names,
    /// What `github.event_name` can be, unless a caller decides that.
    pub events: Option<Names>,
    pub jobs: Names<Outputs>,
}

impl FileScope {
    pub fn of_workflow(engine: Engine, workflow: &Workflow<'_>, jobs: Names<Outputs>) -> Self {
        let (mut inputs, mut secrets, mut events) = (Names::new(), Names::new(), Names::new());
        for trigger in &workflow.triggers {
            events.declare(&trigger.event, &trigger.site.at_key(), ());
            for input in &trigger.inputs {
                // The text of a number is all that a manual run gives.
                let is_text = input.ty == InputType::Number && trigger.event != "workflow_call";
                let ty = Some(if is_text { InputType::String } else { input.ty });
                if let Some(earlier) = inputs.declare(input.name, &input.site.at_key(), ty) {
                    earlier.facts.take_if(|earlier| Some(*earlier) != ty);
                }
            }
            for secret in &trigger.secrets {
                secrets.declare(secret.name, &secret.site.at_key(), ());
            }
        }
        let decides_event =
            !workflow.triggers.is_empty() && workflow.trigger("workflow_call").is_none();
        Self {
            engine,
            trees: Trees::default(),
            is_action: false,
            inputs,
            secrets,
            env: variables_of(&workflow.site),
            events: decides_event.then_some(events),
            jobs,
        }
    }

    pub fn of_action(engine: Engine, action: &Action<'_>) -> Self {
        let mut inputs = Names::new();
        for input in &action.inputs {
            inputs.declare(input.name, &input.site.at_key(), Some(InputType::String));
        }
        Self {
            engine,
            trees: Trees::default(),
            is_action: true,
            inputs,
            secrets: Names::new(),
            env: Names::new(),
            events: None,
            jobs: Names::new(),
        }
    }
}

pub(super) struct JobScope {
    pub needs: Names,
    pub matrix: MatrixKeys,
    pub env: Names,
    /// Whether its `runs-on` names Windows, where the case of a variable does not count.
    pub is_on_windows: bool,
    /// Whether its `if` calls a status function, so that it may run although a need did not succeed.
    pub tests_status: bool,
}

/// The keys that some leg of a job's matrix has.
pub(super) struct MatrixKeys {
    pub keys: Names,
    /// Whether there can be no others, which is so unless the matrix has expressions.
    pub are_all: bool,
}

pub(super) struct StepFacts {
    pub position: usize,
    pub outputs: Outputs,
}

pub(super) struct StepScope {
    pub position: usize,
    pub env: Names,
}

/// The names in the `env` of a workflow, job or step.
pub(super) fn variables_of(parent: &Site<'_>) -> Names {
    Names::of_keys(parent.entries_at("env"))
}
