//! Starts a run: fills in what the event leaves out, tests the triggers, takes the inputs, and ends the run after its jobs.

use flowexpr::internals::github::fold;
use flowexpr::internals::suggest::{self, quote};
use flowexpr::{Context, Data};
use indexmap::{IndexMap, IndexSet};

use super::calls::call_inputs;
use super::cancellation::{Cancellation, REASON};
use super::definition::{Input, Setting, Workflow};
use super::jobs::Invocation;
use super::scope::{Members, Scope, Traced, texts_of, to_map};
use super::{GithubPlan, Place, Runner};
use crate::document::tree::entries;
use crate::formats::github::model::InputType;
use crate::formats::github::triggers::{Event, is_pull_request};
use crate::formats::github::values::{is_container, is_number, member, text_at, to_text};
use crate::runtime::recorder::Recorder;
use crate::runtime::{Fault, Start, Status};

/// The roots that a run may be given. It works out the others.
const GIVEN_ROOTS: [&str; 6] = ["github", "vars", "secrets", "runner", "job", "hashFiles"];

pub(super) async fn run(
    plan: &GithubPlan,
    start: Start,
    mut recorder: Recorder,
) -> Result<Data, Fault> {
    let workflow = &plan.workflow;
    let mut context = given_roots(&start.roots)?;
    let github = with_defaults(context.as_data().get("github"), workflow)?;
    let event = Event {
        github: &github,
        changed: start.changed.as_deref(),
    };
    context.set(&["github"], github.clone())?;
    for (name, root) in entries(context.as_data()) {
        recorder.store(&[name], root.clone())?;
    }
    recorder.premises(|premises| {
        premises.event = event.describe();
        premises.is_listed = workflow.triggers.iter().any(|it| it.event == event.name());
    });
    if let Some(reason) = recorder.budget(|budget| event.refusal(&workflow.triggers, budget))? {
        recorder.end_as(Status::Skipped, reason);
        return Ok(Data::Null);
    }

    let secrets = texts_of(context.as_data().get("secrets").unwrap_or(&Data::Null));
    let mut base = Scope::new(context, recorder.secrets.clone());
    let name = event.name();
    let mut inputs = given_inputs(workflow.inputs_of(&name), &start.inputs, &name)?;
    if name == "workflow_dispatch" {
        inputs = dispatch_inputs(&workflow.dispatch_inputs, inputs);
        let copy = |(name, input): (&String, &Traced)| {
            let mut copy = input.with_value(to_text(input.value()));
            // What hides an input must hide its copy too.
            copy.resolved.is_secret = base.hides(&["inputs", name]);
            (name.clone(), copy)
        };
        let texts = inputs.iter().map(copy).collect();
        base.set_members(&["github", "event", "inputs"], &texts, &recorder);
    }
    let mut scope = base.clone();
    // The workflow's own expressions belong to no entry of the report.
    let mut nowhere = recorder.begin_unlisted();
    if name == "workflow_call" {
        let refuse = |_: &str, message: &str| Fault::new("type", message);
        call_inputs(
            &workflow.call_inputs,
            inputs,
            &mut scope,
            &mut nowhere,
            refuse,
        )?;
    } else {
        scope.set_members(&["inputs"], &inputs, &recorder);
    }

    let mut runner = Runner {
        files: &plan.files,
        base,
        secret_values: IndexSet::new(),
        cancellation: Cancellation::default(),
    };
    runner.note_secrets(&secrets);
    let token = member(&github, "token").cloned().unwrap_or_default();
    runner.note_secrets(&Members::from([("token".into(), Traced::plain(token))]));
    let invocation = Invocation {
        workflow,
        scope,
        secrets,
    };
    let (ending, scope) = (runner.run_jobs(&invocation, &Place::default(), &mut recorder)).await;
    if runner.cancellation.has_happened {
        recorder.end_as(Status::Cancelled, REASON.into());
        return Err(Fault::new("cancelled", REASON));
    }
    match ending.fault {
        Some(fault) => Err(fault),
        None if name == "workflow_call" => {
            let outputs = scope.resolve_table(&workflow.outputs, &mut nowhere)?;
            Ok(recorder.conclude(to_map(&outputs)))
        }
        None => Ok(Data::Null),
    }
}

impl Workflow {
    pub(super) fn inputs_of(&self, event: &str) -> &[Input] {
        match event {
            "workflow_dispatch" => &self.dispatch_inputs,
            "workflow_call" => &self.call_inputs,
            _ => &[],
        }
    }
}

/// Makes a context of the roots that the run is given. Each must be a map.
fn given_roots(roots: &[(String, Data)]) -> Result<Context, Fault> {
    let mut context = Context::new();
    for name in ["vars", "secrets"] {
        context.set(&[name], Data::map::<&str>([]))?;
    }
    for (name, root) in roots {
        let refuse = |code, message| Err(Fault::new(code, message).refusing(&["roots", name]));
        match root {
            _ if !GIVEN_ROOTS.contains(&name.as_str()) => {
                let hint = suggest::hint(name, "roots to give", || GIVEN_ROOTS.into_iter());
                let (name, hint) = (quote(name), hint.unwrap_or_default());
                return refuse(
                    "unknown_name",
                    format!("the root {name} cannot be given; {hint}"),
                );
            }
            Data::Map(_) => context.set(&[name], root.clone())?,
            Data::Null => {}
            _ => return refuse("type", format!("the root {} must be a map", quote(name))),
        }
    }
    Ok(context)
}

/// The root `github`, with a value for each member that follows from the others and is not given.
pub(super) fn with_defaults(given: Option<&Data>, workflow: &Workflow) -> Result<Data, Fault> {
    let refuse =
        |key, code, message| Err(Fault::new(code, message).refusing(&["roots", "github", key]));
    let mut github = given.cloned().unwrap_or_default();
    let Some(name) = member(&github, "event_name").and_then(Data::as_str) else {
        let message = "`github.event_name` must be given as text, such as `push`";
        return refuse("event_name", "missing", message);
    };
    let name = name.to_owned();
    let mut event = member(&github, "event").cloned().unwrap_or_default();
    if !matches!(event, Data::Map(_) | Data::Null) {
        return refuse("event", "type", "`github.event` must be a map");
    }
    let action = is_pull_request(&name).then(|| ("action", "opened".to_owned()));
    event = filled(&event, action);
    let number = Some(text_at(&event, &["number"])).filter(|number| !number.is_empty());
    let usual_ref = match &*name {
        "pull_request" => format!("refs/pull/{}/merge", number.as_deref().unwrap_or("1")),
        _ => "refs/heads/main".to_owned(),
    };
    github = filled(&github, [("ref", usual_ref)]);
    let full = text_at(&github, &["ref"]);
    let prefixes = ["refs/heads/", "refs/tags/", "refs/pull/"].into_iter();
    let short = prefixes.filter_map(|it| full.strip_prefix(it)).next();
    let is_tag = full.starts_with("refs/tags/");
    github = filled(
        &github,
        [
            ("ref_name", short.unwrap_or(&full).to_owned()),
            ("ref_type", if is_tag { "tag" } else { "branch" }.to_owned()),
            (
                "base_ref",
                text_at(&event, &["pull_request", "base", "ref"]),
            ),
            (
                "head_ref",
                text_at(&event, &["pull_request", "head", "ref"]),
            ),
            ("workflow", workflow.name.clone()),
        ],
    );
    let others = entries(&github).filter(|(key, _)| fold(key) != "EVENT");
    let others = others.map(|(key, value)| (key, value.clone()));
    Ok(Data::map(others.chain([("event", event)])))
}

/// `map` without its nulls, and with each of `defaults` that it then lacks.
fn filled(map: &Data, defaults: impl IntoIterator<Item = (&'static str, String)>) -> Data {
    let given = entries(map).filter(|(_, value)| **value != Data::Null);
    let given = Data::map(given.map(|(key, value)| (key, value.clone())));
    let lacking = (defaults.into_iter()).filter(|(key, _)| member(&given, key).is_none());
    let kept = entries(&given).map(|(key, value)| (key, value.clone()));
    Data::map(kept.chain(lacking.map(|(key, text)| (key, text.into()))))
}

/// Holds the inputs that the run is given against those that its event declares.
fn given_inputs(declared: &[Input], given: &Data, event: &str) -> Result<Members, Fault> {
    if !matches!(given, Data::Map(_) | Data::Null) {
        return Err(Fault::new("type", "the inputs must be a map").refusing(&["inputs"]));
    }
    let by_name: IndexMap<_, _> = declared.iter().map(|it| (fold(&it.name), it)).collect();
    let mut inputs = Members::new();
    for (name, value) in entries(given) {
        let refuse = |code, message| Fault::new(code, message).refusing(&["inputs", name]);
        let input = by_name.get(&fold(name)).ok_or_else(|| {
            let hint = suggest::hint(name, "inputs", || declared.iter().map(|it| &*it.name));
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            let message = format!("{} has no input {}{hint}", quote(event), quote(name));
            refuse("unknown_name", message)
        })?;
        if *value == Data::Null {
            continue;
        }
        let must_be = |what: &str| format!("the input {} must be {what}", quote(name));
        let ty = input.ty.in_event(event);
        let value = (ty.read(value)).ok_or_else(|| refuse("type", must_be(ty.noun())))?;
        if let Some(options) = &input.options
            && !options
                .iter()
                .any(|it| to_text(&value).as_str() == Some(it))
        {
            let options = suggest::listing(options.iter().map(String::as_str));
            return Err(refuse("argument", must_be(&format!("one of {options}"))));
        }
        inputs.insert(input.name.clone(), Traced::input(&input.name, value));
    }
    let is_lacking = |it: &&Input| it.must_be_given() && !inputs.contains_key(&it.name);
    match declared.iter().find(is_lacking) {
        Some(input) => {
            let message = format!(
                "the input {} is required, and has no default",
                quote(&input.name)
            );
            Err(Fault::new("missing", message).refusing(&["inputs", &input.name]))
        }
        None => Ok(inputs),
    }
}

/// Gives every input of `workflow_dispatch` its value.
fn dispatch_inputs(declared: &[Input], mut given: Members) -> Members {
    let value = |input: &Input| {
        let ty = input.ty.in_event("workflow_dispatch");
        let default = || match &input.default {
            Some(Setting::Literal(default, _)) => ty.read(default),
            _ => None,
        };
        let fallback = || Traced::input(&input.name, default().unwrap_or_else(|| ty.blank()));
        (
            input.name.clone(),
            given.swap_remove(&input.name).unwrap_or_else(fallback),
        )
    };
    declared.iter().map(value).collect()
}

impl Input {
    pub(super) fn must_be_given(&self) -> bool {
        self.is_required && self.default.is_none()
    }
}

impl Traced {
    /// An input of the run itself.
    fn input(name: &str, value: Data) -> Self {
        let mut input = Self::plain(value);
        input.origin = (input.is_empty()).then(|| quote(&format!("inputs.{name}")).into());
        input
    }
}

impl InputType {
    /// The type that such an input has in `inputs`. A form hands over a number as text.
    pub(super) fn in_event(self, event: &str) -> Self {
        match self {
            Self::Number if event == "workflow_dispatch" => Self::String,
            _ => self,
        }
    }

    /// Reads a value from outside the run, where a boolean or a number may be written as text.
    fn read(self, value: &Data) -> Option<Data> {
        let spelled = || Data::from_json(value.as_str()?).ok();
        match self {
            _ if is_container(value) => None,
            Self::String => Some(to_text(value)),
            Self::Boolean => {
                Some(spelled().unwrap_or(value.clone())).filter(|it| matches!(it, Data::Bool(_)))
            }
            Self::Number => Some(spelled().unwrap_or(value.clone())).filter(is_number),
        }
    }
}
