//! Checks each call of a local workflow against what that declares, and finds the outputs of local files.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use flowexpr::Data;
use flowexpr::internals::suggest::{Hint, quote};

use super::names::Names;
use super::scope::{DeclaredOutputs, Outputs};
use super::shape::is_number;
use crate::document::{Document, Site};
use crate::formats::github::local;
use crate::formats::github::model::{
    Action, Call, Input, InputType, Literal, Workflow, has_expression,
};
use crate::formats::github::rules::INVALID_CALL;
use crate::lint::Diagnostics;
use crate::lint::rules::HOST_DIFFERS;
use crate::profile::{NoFile, Profile};

/// A message names at most this many missing inputs, and as many secrets.
const MOST_NAMED: usize = 5;

/// The local files that one file names. Each is looked into once, however often it is named.
pub(super) struct LocalCalls<'p> {
    profile: &'p Profile,
    workflows: HashMap<FileId, Rc<Callee>>,
    actions: HashMap<FileId, Outputs>,
    /// For each workflow whose calls have been followed, a cycle that they lead to.
    cycles: HashMap<FileId, Option<Rc<str>>>,
}

/// The profile keeps one document for each file, so its address tells files apart.
type FileId = *const Document;

/// What a local workflow declares under `workflow_call`.
struct Callee {
    id: FileId,
    is_callable: bool,
    inputs: Parameters,
    secrets: Parameters,
    outputs: Rc<DeclaredOutputs>,
    /// The paths of the local workflows that it calls in turn.
    calls: Vec<String>,
}

struct Parameters {
    types: Names<InputType>,
    required: Vec<String>,
}

impl Parameters {
    fn new(declared: &[Input<'_>]) -> Self {
        let mut types = Names::new();
        for input in declared {
            types.declare(input.name, &input.site.at_key(), input.ty);
        }
        let required = declared.iter().filter(|input| input.is_required);
        Self {
            types,
            required: required.map(|input| input.name.to_owned()).collect(),
        }
    }
}

impl Callee {
    fn read(document: &Arc<Document>) -> Self {
        let workflow = Workflow::read(&Site::top(document.root()));
        let trigger = workflow.trigger("workflow_call");
        let calls = workflow.jobs.iter().filter_map(|job| job.call.as_ref());
        let paths = calls.filter_map(|call| local::path_of(&call.uses.text));
        Self {
            id: Arc::as_ptr(document),
            is_callable: trigger.is_some(),
            inputs: Parameters::new(trigger.map_or(&[], |it| &it.inputs)),
            secrets: Parameters::new(trigger.map_or(&[], |it| &it.secrets)),
            outputs: outputs_of(trigger.map(|it| &it.site)),
            calls: paths.map(str::to_owned).collect(),
        }
    }
}

/// The `outputs` of an action or of a `workflow_call` in another file.
fn outputs_of(parent: Option<&Site<'_>>) -> Rc<DeclaredOutputs> {
    let entries = parent.into_iter().flat_map(|it| it.entries_at("outputs"));
    Rc::new(DeclaredOutputs {
        names: Names::of_keys(entries),
        are_here: false,
    })
}

impl<'p> LocalCalls<'p> {
    pub fn new(profile: &'p Profile) -> Self {
        Self {
            profile,
            workflows: HashMap::new(),
            actions: HashMap::new(),
            cycles: HashMap::new(),
        }
    }

    /// The outputs of the action that `uses` names, if that is local and composite. Others may set any output.
    pub fn outputs_of_action(&mut self, uses: &str) -> Outputs {
        let document = local::action(self.profile, local::path_of(uses)?).ok()?;
        let top = Site::top(document.root());
        let outputs = || outputs_of(Some(&top));
        let known = self.actions.entry(Arc::as_ptr(&document));
        known
            .or_insert_with(|| Action::is_composite(&top).then(outputs))
            .clone()
    }

    /// Offers the inputs of the local action that a step uses, if an editor's caret is in a key of its `with`.
    pub fn offer_inputs(&self, diagnostics: &mut Diagnostics<'_>, uses: &str, with: &Site<'_>) {
        if diagnostics.wants_keys_of(with)
            && let Some(Ok(document)) =
                local::path_of(uses).map(|it| local::action(self.profile, it))
        {
            let inputs = Site::top(document.root()).entries_at("inputs");
            diagnostics.offer_keys(with, inputs.map(|(name, _)| name));
        }
    }

    /// Checks a call, and returns the outputs of the workflow if that is local and can be called.
    pub fn check(
        &mut self,
        diagnostics: &mut Diagnostics<'_>,
        job: &Site<'_>,
        call: &Call<'_>,
    ) -> Outputs {
        warn_of_rootless_path(diagnostics, &call.uses);
        let uses = &call.uses.site;
        // An expression there has its own error.
        let path = local::path_of(&call.uses.text).filter(|_| !has_expression(uses.text()))?;
        let file = format!("`{path}`");
        let callee = match self.callee(path) {
            Ok(callee) => callee,
            Err(NoFile::NotSupplied) => return None,
            Err(why) => {
                let help = match why {
                    NoFile::Absent if path.contains('@') => {
                        Some("a local call takes no `@` and version")
                    }
                    NoFile::Absent => Some(
                        "the path starts at the repository's root, as in `./.github/workflows/build.yml`",
                    ),
                    _ => None,
                };
                diagnostics
                    .report(&INVALID_CALL, uses, format!("{file} {why}"))
                    .help(help);
                return None;
            }
        };
        if !callee.is_callable {
            diagnostics
                .report(&INVALID_CALL, uses, format!("{file} cannot be called"))
                .help(["add `workflow_call` to its `on`"]);
            return None;
        }
        for (key, declared) in [("with", &callee.inputs), ("secrets", &callee.secrets)] {
            if let Some(map) = job.get(key) {
                diagnostics.offer_keys(&map, declared.types.texts());
            }
        }
        let mut missing = check_arguments(diagnostics, &file, "input", &callee.inputs, &call.with);
        let lacks_input = !missing.is_empty();
        if !call.inherits_secrets {
            let (declared, given) = (&callee.secrets, &call.secrets);
            missing.extend(check_arguments(
                diagnostics,
                &file,
                "secret",
                declared,
                given,
            ));
        }
        if let Some(cycle) = self.cycle_from(path, &callee) {
            let message = format!("the calls go round in a cycle: {cycle}");
            diagnostics.report(&INVALID_CALL, uses, message);
        } else if !missing.is_empty() {
            let message = format!("{file} requires {}", missing.join(" and "));
            let help = match lacks_input {
                true => "give an input under `with`, even if it has a default",
                false => "give a secret under `secrets`, or write `secrets: inherit`",
            };
            diagnostics
                .report(&INVALID_CALL, uses, message)
                .help([help]);
        }
        Some(Rc::clone(&callee.outputs))
    }

    fn callee(&mut self, path: &str) -> Result<Rc<Callee>, NoFile> {
        let document = local::workflow(self.profile, path)?;
        let known = self.workflows.entry(Arc::as_ptr(&document));
        Ok(Rc::clone(
            known.or_insert_with(|| Rc::new(Callee::read(&document))),
        ))
    }

    /// Follows the calls from `first` depth first, and describes the first cycle that they come to.
    fn cycle_from(&mut self, path: &str, first: &Rc<Callee>) -> Option<Rc<str>> {
        // Each workflow on the way has its path, and how many of its calls have been followed.
        let mut way = indexmap::IndexMap::<FileId, (String, Rc<Callee>, usize)>::new();
        let mut next = Some((path.to_owned(), Rc::clone(first)));
        let cycle = loop {
            if let Some((path, callee)) = next.take() {
                match (self.cycles.get(&callee.id), way.get(&callee.id)) {
                    (Some(Some(cycle)), _) => break Rc::clone(cycle),
                    (Some(None), _) => {}
                    (None, Some(_)) => {
                        let (&id, (last, ..)) = way.last()?;
                        if id == callee.id {
                            break format!("`{path}` calls itself").into();
                        }
                        break format!("`{last}` calls `{path}`, which leads back to it").into();
                    }
                    (None, None) => _ = way.insert(callee.id, (path, callee, 0)),
                }
            }
            let (_, (_, caller, followed)) = way.last_mut()?;
            match caller.calls.get(*followed) {
                Some(path) => {
                    *followed += 1;
                    next = self.callee(path).ok().map(|callee| (path.clone(), callee));
                }
                None => _ = self.cycles.insert(way.pop()?.0, None),
            }
        };
        let found = way.keys().map(|&id| (id, Some(Rc::clone(&cycle))));
        self.cycles.extend(found);
        Some(cycle)
    }
}

/// Warns of a `uses` that was meant as a local path, which GitHub takes for the name of a repository.
pub(super) fn warn_of_rootless_path(diagnostics: &mut Diagnostics<'_>, uses: &Literal<'_>) {
    let path = uses.text.trim_start_matches('/');
    if path.starts_with(".github/") {
        let hint = Some(Hint::meant(&format!("./{path}")));
        let message = "GitHub refuses a local path that does not start with `./`";
        diagnostics.report_name(&HOST_DIFFERS, &uses.site, message, hint);
    }
}

/// Checks the inputs or the secrets that a call gives to `file`, and names the first few that it should give too.
fn check_arguments(
    diagnostics: &mut Diagnostics<'_>,
    file: &str,
    noun: &str,
    declared: &Parameters,
    given: &[(&str, Site<'_>)],
) -> Vec<String> {
    let mut supplied = Names::of_keys(given.iter().cloned());
    for (name, value) in given.iter().filter(|(name, _)| !has_expression(name)) {
        let Some(parameter) = declared.types.get(name) else {
            let hint = diagnostics.hint(name, &format!("{noun}s"), || declared.types.texts());
            // A misspelling is one mistake, so the name that it was meant as is not missed too.
            if let Some(meant) = hint.as_ref().and_then(|hint| hint.meant.as_ref()) {
                supplied.declare(meant, value, ());
            }
            let message = format!("{file} has no {noun} {}", quote(name));
            diagnostics.report_name(&INVALID_CALL, &value.at_key(), message, hint);
            continue;
        };
        let literal = value.node.as_scalar();
        let wanted = match (parameter.facts, literal) {
            _ if value.as_str().is_some_and(has_expression) => continue,
            (_, None) | (InputType::String, _) | (InputType::Boolean, Some(Data::Bool(_))) => {
                continue;
            }
            (InputType::Number, _) if is_number(value.node) => continue,
            (InputType::Boolean, _) => "`true` or `false`",
            (InputType::Number, _) => "a number",
        };
        let message = format!("the {noun} {} of {file} must be {wanted}", quote(name));
        diagnostics
            .report(&INVALID_CALL, value, message)
            .help(value.as_str().map(|_| "YAML reads this value as text"));
    }
    let missing = declared.required.iter();
    let missing = missing.filter(|name| supplied.get(name).is_none());
    let describe = |name: &String| format!("the {noun} {}", quote(name));
    missing.take(MOST_NAMED).map(describe).collect()
}
