//! Walks into the local workflow that a job calls, and into the composite action that a step uses.

use std::collections::{HashMap, HashSet};

use flowexpr::Data;
use flowexpr::internals::github::{fold, same_name};
use flowexpr::internals::suggest::quote;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::cancellation::REASON;
use super::definition::{Call, Content, Input, LocalFile, Setting, Table, Workflow};
use super::jobs::Invocation;
use super::results::{Request, answer};
use super::scope::{Members, Scope, Traced, to_map};
use super::steps::{Started, StepList, Variables};
use super::{Ending, Place, Runner};
use crate::formats::github::model::InputType;
use crate::formats::github::values::{is_container, is_number, to_text};
use crate::runtime::script::Answer;
use crate::runtime::{Fault, Status, StepRecorder};

/// Local files are walked this many calls deep.
const MOST_CALLS: usize = 10;

impl<'p> Runner<'p> {
    /// Runs one leg of a job that calls a workflow. `params` has the job's other parameters.
    pub(super) async fn run_call(
        &mut self,
        call: &'p Call,
        caller: &Invocation<'p>,
        scope: &Scope<'p>,
        mut params: Members,
        place: &Place,
        entry: &mut StepRecorder,
    ) -> Result<Ending, Fault> {
        let mut inputs = scope.resolve_table(&call.with, entry)?;
        let secrets = self.passed_secrets(call, caller, scope, entry)?;
        let file = call.file.map(|at| &self.files[at]);
        let mut callee = None;
        if let Some(file) = file
            && let Content::Workflow(workflow) = &file.content
        {
            let mut inner = self.base.entering(file);
            let refuse = |name: &str, message: &str| match call.with.at(name) {
                Some(setting) => scope.refuse(setting, "type", message),
                None => Fault::new("type", message),
            };
            inputs = call_inputs(&workflow.call_inputs, inputs, &mut inner, entry, refuse)?;
            callee = Some((&**workflow, inner));
        }
        params.insert("uses".into(), Traced::plain(call.uses.as_str().into()));
        params.insert("with".into(), to_map(&inputs).into());
        let params = to_map(&params);
        entry.update(|step| step.params = Some(params.shown.clone()));

        let answer = answer(place, &entry.recorder);
        let (Some(file), Answer::Absent) = (file, &answer) else {
            let request = Request {
                place,
                params,
                answer,
                read_outputs: call.read_outputs.as_deref(),
                is_step: false,
            };
            return Ok(self.take_result(request, entry).await.0);
        };
        let (workflow, scope) = callee.ok_or_else(|| unusable(file, "workflow"))?;
        let place = place.called()?;
        Ok((self.walk_workflow(workflow, scope, secrets, place, entry)).await)
    }

    /// The secrets that a called workflow sees.
    fn passed_secrets(
        &mut self,
        call: &Call,
        caller: &Invocation<'_>,
        scope: &Scope<'_>,
        entry: &mut StepRecorder,
    ) -> Result<Members, Fault> {
        let mut secrets = scope.resolve_table(&call.secrets, entry)?;
        self.note_secrets(&secrets);
        let inherited = (caller.secrets.iter())
            .filter(|(name, _)| call.inherits_secrets || same_name(name, "GITHUB_TOKEN"));
        secrets.extend(inherited.map(|(name, secret)| (name.clone(), secret.clone())));
        Ok(secrets)
    }

    pub(super) fn note_secrets(&mut self, secrets: &Members) {
        for secret in secrets.values().filter(|secret| !secret.is_empty()) {
            if let Data::Str(text) = to_text(secret.value()) {
                self.secret_values.insert(text);
            }
        }
    }

    /// The future is boxed because the called workflow's jobs may come here again.
    fn walk_workflow<'a>(
        &'a mut self,
        workflow: &'p Workflow,
        mut scope: Scope<'p>,
        secrets: Members,
        place: Place,
        entry: &'a mut StepRecorder,
    ) -> BoxFuture<'a, Ending> {
        async move {
            scope.set_members(&["secrets"], &secrets, &entry.recorder);
            let invocation = Invocation {
                workflow,
                scope,
                secrets,
            };
            let (mut ending, scope) =
                (self.run_jobs(&invocation, &place, &mut entry.recorder)).await;
            if self.cancellation.stops_job() && ending.status != Status::Failed {
                ending = Ending::new(Status::Cancelled);
            }
            if ending.status == Status::Skipped {
                let reason = "every job of the workflow that it calls was skipped";
                entry.update(|step| step.reason = Some(reason.into()));
            }
            ending.resolve_outputs(&workflow.outputs, &scope, entry);
            ending
        }
        .boxed()
    }

    /// Runs the steps of the composite action at `file`, for a step with the inputs `with`.
    pub(super) async fn walk_action(
        &mut self,
        file: usize,
        mut with: Members,
        caller: Started<'_, 'p>,
        variables: &mut Variables,
        entry: &mut StepRecorder,
    ) -> Result<Ending, Fault> {
        let file = &self.files[file];
        let Content::Action(action) = &file.content else {
            return Err(unusable(file, "composite action"));
        };
        let (place, mut scope) = (caller.place.called()?, caller.scope.entering(file));
        let given: HashSet<String> = with.keys().map(|name| fold(name).into()).collect();
        for input in action
            .inputs
            .iter()
            .filter(|it| !given.contains(&*fold(&it.name)))
        {
            let default = input.default.as_ref().map(|it| scope.resolve(it, entry));
            let default = default.unwrap_or_else(|| Ok(Traced::plain("".into())))?;
            with.insert(input.name.clone(), default);
        }
        scope.set_members(&["inputs"], &with, &entry.recorder);
        let mut list = StepList::of_action(scope, caller.own_env, variables, &entry.recorder);
        let mut ending = (self.run_steps(&action.steps, &mut list, variables, &place, entry)).await;
        if ending.status == Status::Cancelled {
            entry.update(|step| step.reason = Some(REASON.into()));
        }
        ending.resolve_outputs(&action.outputs, &list.scope, entry);
        Ok(ending)
    }
}

impl Ending {
    fn resolve_outputs(&mut self, outputs: &Table, scope: &Scope<'_>, entry: &mut StepRecorder) {
        match scope.resolve_table(outputs, entry) {
            Ok(outputs) => self.outputs = outputs,
            Err(fault) => self.fail(fault),
        }
    }
}

impl Place {
    /// The same place, inside the file that it calls.
    fn called(&self) -> Result<Self, Fault> {
        if self.calls == MOST_CALLS {
            let message =
                format!("local workflows and actions are nested more than {MOST_CALLS} deep");
            return Err(Fault::new("limit", message));
        }
        Ok(Self {
            calls: self.calls + 1,
            ..self.clone()
        })
    }
}

impl Table {
    /// The setting that gives the member `name`.
    fn at(&self, name: &str) -> Option<&Setting> {
        match self {
            Self::Whole { map, .. } => Some(map),
            Self::Entries(entries) => {
                let entry = entries.iter().find(|(key, _)| same_name(key, name));
                entry.map(|(_, setting)| setting)
            }
        }
    }
}

/// Why `file` cannot be walked as a `kind`.
fn unusable(file: &LocalFile, kind: &str) -> Fault {
    match &file.content {
        Content::Faulty(fault) => fault.clone(),
        _ => Fault::new("structure", format!("{} is no {kind}", quote(&file.path))),
    }
}

/// Gives each `declared` input of a called workflow its value, and makes them the root `inputs` of `scope`. `refuse` makes
/// the fault of a `given` value.
pub(super) fn call_inputs(
    declared: &[Input],
    given: Members,
    scope: &mut Scope<'_>,
    entry: &mut StepRecorder,
    refuse: impl Fn(&str, &str) -> Fault,
) -> Result<Members, Fault> {
    let mistyped = |input: &Input| {
        format!(
            "the input {} must be {}",
            quote(&input.name),
            input.ty.noun()
        )
    };
    let given: HashMap<_, _> = given.iter().map(|(name, it)| (fold(name), it)).collect();
    let mut inputs = Members::new();
    for input in declared {
        if let Some(value) = given.get(&fold(&input.name)) {
            let value = input.ty.accept(value);
            let value = value.ok_or_else(|| refuse(&input.name, &mistyped(input)))?;
            inputs.insert(input.name.clone(), value);
        }
    }
    // A default may read the inputs that were given.
    scope.set_members(&["inputs"], &inputs, &entry.recorder);
    let mut all = Members::new();
    for input in declared {
        let value = match (inputs.swap_remove(&input.name), &input.default) {
            (Some(value), _) => value,
            (None, Some(default)) => (input.ty.accept(&scope.resolve(default, entry)?))
                .ok_or_else(|| scope.refuse(default, "type", &mistyped(input)))?,
            (None, None) => Traced::plain(input.ty.blank()),
        };
        all.insert(input.name.clone(), value);
    }
    scope.set_members(&["inputs"], &all, &entry.recorder);
    Ok(all)
}

impl InputType {
    /// The value of an input that has neither a value nor a default.
    pub(super) fn blank(self) -> Data {
        match self {
            Self::String => "".into(),
            Self::Boolean => false.into(),
            Self::Number => Data::Int(0),
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
        }
    }

    /// `given` as a value of this type, if it can be one.
    fn accept(self, given: &Traced) -> Option<Traced> {
        match (self, given.value()) {
            (Self::String, value) if !is_container(value) => Some(given.with_value(to_text(value))),
            (Self::Boolean, Data::Bool(_)) => Some(given.clone()),
            (Self::Number, value) if is_number(value) => Some(given.clone()),
            _ => None,
        }
    }
}
