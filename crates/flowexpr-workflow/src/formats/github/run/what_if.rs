//! Makes the start of a scenario from a few facts about an event, and chooses what they leave open.

use flowexpr::internals::suggest::{Hint, quote};
use flowexpr::{Context, Data, Error, ErrorKind, Limits};

use super::GithubPlan;
use super::definition::Workflow;
use super::event::with_defaults;
use crate::document::entries;
use crate::formats::github::triggers::{EVENT_NAMES, Event, Trigger, is_pull_request};
use crate::formats::github::values::{member, text_at};
use crate::runtime::script::{Address, Simulator};
use crate::runtime::{Budget, WhatIf};

const USUAL_BRANCH: &str = "main";
const USUAL_TAG: &str = "v1.0.0";

impl Simulator for GithubPlan {
    fn address(&self, id: &str) -> Result<Address, Option<String>> {
        self.find(id)
    }

    fn opening(&self, what_if: &WhatIf, is_thorough: bool) -> Result<Context, Error> {
        let workflow = &self.workflow;
        let mut opening = Opening::new(&what_if.values)?;
        let given = Some(opening.text_at(&["event_name"])).filter(|name| !name.is_empty());
        let given = what_if.event.clone().or(given);
        let is_open = given.is_none();
        let has_inputs = what_if.values.as_data().get("inputs").is_some();
        let event = given.unwrap_or_else(|| usual_event(workflow, has_inputs).to_owned());
        let trigger = workflow.triggers.iter().find(|it| it.event == event);
        if trigger.is_none() {
            refuse_slip(&event)?;
        }
        opening.set(&["event_name"], &event)?;

        let chosen = || Opening::passing_ref(trigger?);
        let git_ref = what_if
            .git_ref
            .clone()
            .or_else(|| chosen().filter(|_| is_open));
        match (&*event, git_ref.as_deref()) {
            ("release", tag) => opening.set_release(tag.unwrap_or(USUAL_TAG))?,
            (_, git_ref) => opening.set_ref(&event, git_ref.unwrap_or(USUAL_BRANCH))?,
        }
        if let Some(trigger) = trigger {
            opening.choose_activity(trigger, is_open)?;
        }
        let mut changed = what_if.changed.clone();
        if is_open || is_thorough {
            changed = changed.or_else(|| Some(vec![opening.passing_file(trigger?, workflow)?]));
            opening.choose_inputs(workflow, &event)?;
        }
        if let Some(files) = changed {
            let files = Data::list(files.into_iter().map(Data::from));
            opening.0.set(&["changed"], files)?;
        }
        Ok(opening.0)
    }
}

/// The event to try when none is named.
fn usual_event(workflow: &Workflow, has_inputs: bool) -> &str {
    let events = workflow.triggers.iter().map(|trigger| &*trigger.event);
    let rank = |event: &&str| match *event {
        "push" => 0,
        "pull_request" => 1,
        "workflow_call" => 3,
        _ => 2,
    };
    let refuses_inputs = |event: &str| has_inputs && workflow.inputs_of(event).is_empty();
    let best = events.min_by_key(|event| (refuses_inputs(event), rank(event)));
    best.unwrap_or("push")
}

/// Refuses a misspelt event, which would start nothing and so pass for an answer.
fn refuse_slip(event: &str) -> Result<(), Error> {
    match Hint::nearest(event, EVENT_NAMES.iter().copied()) {
        Some(hint) if !EVENT_NAMES.contains(&event) => {
            let message = format!("there is no event {}; {}", quote(event), hint.text);
            Err(Error::new(ErrorKind::UnknownName, message))
        }
        _ => Ok(()),
    }
}

/// The `roots`, `inputs` and `changed` of a scenario.
struct Opening(Context);

impl Opening {
    fn new(values: &Context) -> Result<Self, Error> {
        let mut parts = Context::new();
        parts.set(&["roots", "github"], Data::map::<&str>([]))?;
        for (root, value) in entries(values.as_data()) {
            match root {
                "inputs" => parts.set(&[root], value.clone())?,
                _ => parts.set(&["roots", root], value.clone())?,
            }
        }
        Ok(Self(parts))
    }

    fn text_at(&self, keys: &[&str]) -> String {
        text_at(self.0.as_data(), &[&["roots", "github"], keys].concat())
    }

    /// Sets a member of `github`.
    fn set(&mut self, keys: &[&str], text: &str) -> Result<(), Error> {
        self.0
            .set(&[&["roots", "github"], keys].concat(), text.into())
    }

    /// Sets a member of `github`, unless it was given.
    fn fill(&mut self, keys: &[&str], text: &str) -> Result<(), Error> {
        match self.text_at(keys).is_empty() {
            true => self.set(keys, text),
            false => Ok(()),
        }
    }

    /// Puts a branch, or a whole ref, where `event` has the one that its filters test.
    fn set_ref(&mut self, event: &str, git_ref: &str) -> Result<(), Error> {
        let whole = match git_ref.starts_with("refs/") {
            true => git_ref.to_owned(),
            false => format!("refs/heads/{git_ref}"),
        };
        let branch = whole.strip_prefix("refs/heads/").ok_or_else(|| {
            let message = format!("for {} the ref must be a branch", quote(event));
            Error::new(ErrorKind::Argument, message)
        });
        match event {
            "pull_request" => self.fill(&["event", "pull_request", "base", "ref"], branch?),
            "pull_request_target" => {
                self.fill(&["event", "pull_request", "base", "ref"], branch?)?;
                self.fill(&["ref"], &whole)
            }
            "workflow_run" => self.fill(&["event", "workflow_run", "head_branch"], branch?),
            "merge_group" => {
                self.fill(
                    &["ref"],
                    &format!("refs/heads/gh-readonly-queue/{}/pr-1", branch?),
                )?;
                self.fill(&["event", "merge_group", "base_ref"], &whole)
            }
            _ => self.fill(&["ref"], &whole),
        }
    }

    /// The ref of a release is its tag, so a bare name is no branch here.
    fn set_release(&mut self, tag: &str) -> Result<(), Error> {
        let given = self.text_at(&["event", "release", "tag_name"]);
        let tag = if given.is_empty() { tag } else { &given };
        match tag.starts_with("refs/") {
            true => self.fill(&["ref"], tag)?,
            false => self.fill(&["ref"], &format!("refs/tags/{tag}"))?,
        }
        match self.text_at(&["ref"]).strip_prefix("refs/tags/") {
            Some(name) => self.fill(&["event", "release", "tag_name"], name),
            None => Ok(()),
        }
    }

    /// Takes the first of `types` and of `workflows`. A pull request has an action of its own, unless the event `is_open`.
    fn choose_activity(&mut self, trigger: &Trigger, is_open: bool) -> Result<(), Error> {
        if let Some(action) = trigger.types.iter().flatten().next()
            && (is_open || !is_pull_request(&trigger.event))
        {
            let opened = trigger
                .types
                .iter()
                .flatten()
                .find(|action| *action == "opened");
            self.fill(&["event", "action"], opened.unwrap_or(action))?;
        }
        match trigger.workflows.iter().flatten().next() {
            Some(name) => self.fill(&["event", "workflow_run", "name"], name),
            None => Ok(()),
        }
    }

    /// Gives each required input that is lacking its first option, or a blank.
    fn choose_inputs(&mut self, workflow: &Workflow, event: &str) -> Result<(), Error> {
        let given = self.0.as_data().get("inputs").cloned().unwrap_or_default();
        let required = workflow
            .inputs_of(event)
            .iter()
            .filter(|it| it.must_be_given());
        for input in required.filter(|input| member(&given, &input.name).is_none()) {
            let option = input.options.iter().flatten().next();
            let blank = || input.ty.in_event(event).blank();
            let value = option.map_or_else(blank, |option| option.as_str().into());
            self.0.set(&["inputs", &input.name], value)?;
        }
        Ok(())
    }

    /// A ref that passes the filters of `trigger`, if it has any.
    fn passing_ref(trigger: &Trigger) -> Option<String> {
        let budget = &mut Budget::new(Limits::default());
        match (&trigger.branches, &trigger.tags) {
            (Some(branches), _) => branches.example(USUAL_BRANCH, budget),
            (None, Some(tags)) => Some(format!("refs/tags/{}", tags.example(USUAL_TAG, budget)?)),
            (None, None) => None,
        }
    }

    /// A changed file that passes the filter of `trigger`, if the event reaches one.
    fn passing_file(&self, trigger: &Trigger, workflow: &Workflow) -> Option<String> {
        let github = with_defaults(self.0.as_data().get("roots")?.get("github"), workflow).ok()?;
        let event = Event {
            github: &github,
            changed: None,
        };
        let (filter, preferred) = (trigger.paths_for(&event)?, "src/example");
        let example = filter.example(preferred, &mut Budget::new(Limits::default()));
        example.or_else(|| Some(preferred.to_owned()))
    }
}
