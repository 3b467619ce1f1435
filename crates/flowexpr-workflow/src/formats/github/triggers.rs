//! Decides whether an event starts a workflow, and says which filter stops one that does not.

use flowexpr::Data;
use flowexpr::internals::github::{fold, same_name};
use flowexpr::internals::suggest::{listing, quote};

use super::model::{self, Literal};
use super::pattern::Pattern;
use super::values::text_at;
use crate::runtime::{Budget, Fault};

/// The events that are known today. GitHub may add others.
#[rustfmt::skip]
pub(super) const EVENT_NAMES: &[&str] = &[
    "push", "pull_request", "pull_request_target", "workflow_dispatch", "workflow_call", "workflow_run", "schedule",
    "merge_group", "release", "repository_dispatch", "branch_protection_rule", "check_run", "check_suite", "create",
    "delete", "deployment", "deployment_status", "discussion", "discussion_comment", "fork", "gollum", "image_version",
    "issue_comment", "issues", "label", "milestone", "page_build", "project", "project_card", "project_column", "public",
    "pull_request_review", "pull_request_review_comment", "registry_package", "status", "watch",
];

/// A push starts nothing if the message of its last commit holds one of these.
const SKIP_MARKS: [&str; 5] = [
    "[skip ci]",
    "[ci skip]",
    "[no ci]",
    "[skip actions]",
    "[actions skip]",
];

/// The activities of a pull request that start a workflow which has no `types`.
const PULL_REQUEST_TYPES: [&str; 3] = ["opened", "synchronize", "reopened"];

/// One event of `on`, with its filters.
pub(super) struct Trigger {
    pub event: String,
    pub types: Option<Vec<String>>,
    pub workflows: Option<Vec<String>>,
    pub branches: Option<Filter>,
    pub tags: Option<Filter>,
    pub paths: Option<Filter>,
}

/// A list of patterns, in its plain or its `-ignore` form.
pub(super) struct Filter {
    key: &'static str,
    ignores: bool,
    /// Each pattern with its text.
    patterns: Vec<(String, Pattern)>,
}

/// What has happened in the repository.
pub(super) struct Event<'e> {
    /// The root `github`, with its defaults.
    pub github: &'e Data,
    pub changed: Option<&'e [String]>,
}

pub(super) fn is_pull_request(event: &str) -> bool {
    matches!(event, "pull_request" | "pull_request_target")
}

impl Event<'_> {
    pub fn name(&self) -> String {
        text_at(self.github, &["event_name"])
    }

    fn action(&self) -> String {
        text_at(self.github, &["event", "action"])
    }

    fn is_tag(&self) -> bool {
        text_at(self.github, &["ref_type"]) == "tag"
    }

    /// The name that a filter of branches or tags is tested against, and the path at which it is read.
    fn tested_ref(&self) -> Option<(String, &'static str)> {
        let path = match &*self.name() {
            "push" => "ref_name",
            name if is_pull_request(name) => "base_ref",
            "workflow_run" => "event.workflow_run.head_branch",
            "merge_group" => "event.merge_group.base_ref",
            _ => return None,
        };
        let name = text_at(self.github, &Vec::from_iter(path.split('.')));
        let short = name.strip_prefix("refs/heads/");
        let short = short.filter(|_| self.name() == "merge_group");
        Some((short.unwrap_or(&name).to_owned(), path))
    }

    /// The event in a few words, such as "`pull_request` (opened) into `main`".
    pub fn describe(&self) -> String {
        let (name, action) = (self.name(), self.action());
        let mut words = quote(&name);
        if !action.is_empty() {
            words += &format!(" ({action})");
        }
        let tested = self.tested_ref().map(|(name, _)| name);
        let place = tested.unwrap_or_else(|| text_at(self.github, &["ref_name"]));
        let preposition = match &*name {
            _ if is_pull_request(&name) || name == "merge_group" => "into",
            "push" if self.is_tag() => "of the tag",
            "push" => "to",
            _ if self.is_tag() => "on the tag",
            _ => "on",
        };
        if !place.is_empty() {
            words += &format!(" {preposition} {}", quote(&place));
        }
        match self.changed {
            None => words,
            Some([]) => words + ", changing no file",
            Some(files) => format!("{words}, changing {}", listed(files)),
        }
    }

    /// Says why it starts no workflow with these `triggers`, or gives `None` if it does start one.
    pub fn refusal(
        &self,
        triggers: &[Trigger],
        budget: &mut Budget,
    ) -> Result<Option<String>, Fault> {
        let name = self.name();
        let Some(trigger) = triggers.iter().find(|trigger| trigger.event == name) else {
            let events = listing(triggers.iter().map(|trigger| &*trigger.event));
            return Ok(Some(format!("`on` has no {}, only {events}", quote(&name))));
        };
        let mut refusal = trigger.by_type(self).or_else(|| trigger.by_workflow(self));
        if refusal.is_none() {
            refusal = trigger.by_ref(self, budget)?;
        }
        if refusal.is_none() {
            refusal = trigger.by_paths(self, budget)?;
        }
        Ok(refusal.or_else(|| self.by_message()))
    }

    fn by_message(&self) -> Option<String> {
        let message = text_at(self.github, &["event", "head_commit", "message"]);
        let message = fold(&message);
        let mut marks = SKIP_MARKS.iter().filter(|_| self.name() == "push");
        let mark = marks.find(|mark| message.contains(&*fold(mark)))?;
        Some(format!("the commit's message holds `{mark}`"))
    }
}

impl Trigger {
    pub fn new(written: &model::Trigger<'_>) -> Self {
        let texts = |list: &Vec<Literal<'_>>| list.iter().map(|it| it.text.to_string()).collect();
        Self {
            event: written.event.to_string(),
            types: written.types.as_ref().map(texts),
            workflows: written.workflows.as_ref().map(texts),
            branches: written.branches.as_ref().map(Filter::new),
            tags: written.tags.as_ref().map(Filter::new),
            paths: written.paths.as_ref().map(Filter::new),
        }
    }

    fn by_type(&self, event: &Event<'_>) -> Option<String> {
        let action = event.action();
        let is_held = |ty: &str| same_name(ty, &action);
        let allowed = match &self.types {
            Some(types) if types.iter().any(|ty| is_held(ty)) => return None,
            Some(types) => format!("`types` has only {}", listed(types)),
            None if !is_pull_request(&self.event) => return None,
            None if PULL_REQUEST_TYPES.into_iter().any(is_held) => return None,
            None => format!(
                "without `types`, only {} count",
                listing(PULL_REQUEST_TYPES)
            ),
        };
        Some(match &*action {
            "" => format!("`github.event.action` is not given, and {allowed}"),
            _ => format!("the action is {}, and {allowed}", quote(&action)),
        })
    }

    fn by_workflow(&self, event: &Event<'_>) -> Option<String> {
        let names = self.workflows.as_ref()?;
        let name = text_at(event.github, &["event", "workflow_run", "name"]);
        if names.iter().any(|listed| same_name(listed, &name)) {
            return None;
        }
        let ended = match &*name {
            "" => "`github.event.workflow_run.name` is not given".to_owned(),
            _ => format!("the workflow that ran is {}", quote(&name)),
        };
        Some(format!(
            "{ended}, and `workflows` has only {}",
            listed(names)
        ))
    }

    fn by_ref(&self, event: &Event<'_>, budget: &mut Budget) -> Result<Option<String>, Fault> {
        let Some((name, path)) = event.tested_ref() else {
            return Ok(None);
        };
        let (kind, own, other) = match &*self.event {
            "push" if event.is_tag() => ("tag", &self.tags, &self.branches),
            "push" => ("branch", &self.branches, &self.tags),
            _ => ("branch", &self.branches, &None),
        };
        let subject = match &*name {
            "" => format!("`github.{path}`, which is not given,"),
            _ => format!("the {kind} {}", quote(&name)),
        };
        let refusal = match (own, other) {
            (Some(filter), _) => filter
                .refusal(&name, budget)?
                .map(|why| format!("{subject} {why}")),
            (None, Some(Filter { key, .. })) => Some(format!(
                "{} is a {kind}, and `push` has only `{key}`",
                quote(&name)
            )),
            (None, None) => None,
        };
        let may_be_meant_as_tag = match other.as_ref().filter(|_| !event.is_tag()) {
            Some(_) if own.is_none() => true,
            Some(tags) => !tags.ignores && tags.refusal(&name, budget)?.is_none(),
            None => false,
        };
        Ok(refusal.map(|refusal| match may_be_meant_as_tag {
            true => refusal + " (the ref of a tag starts with `refs/tags/`)",
            false => refusal,
        }))
    }

    /// Its filter of paths, if that applies to `event`.
    pub fn paths_for(&self, event: &Event<'_>) -> Option<&Filter> {
        let applies = self.event == "push" && !event.is_tag() || is_pull_request(&self.event);
        self.paths.as_ref().filter(|_| applies)
    }

    fn by_paths(&self, event: &Event<'_>, budget: &mut Budget) -> Result<Option<String>, Fault> {
        let Some(filter) = self.paths_for(event) else {
            return Ok(None);
        };
        let Some(changed) = event.changed else {
            let message = format!(
                "`{}` needs `changed`, the list of changed files",
                filter.key
            );
            return Err(Fault::new("missing", message).refusing(&["changed"]));
        };
        let mut last = None;
        for file in changed {
            last = filter.refusal(file, budget)?;
            if last.is_none() {
                return Ok(None);
            }
        }
        let key = filter.key;
        Ok(Some(match (changed, last) {
            ([only], Some(why)) => format!("the changed file {} {why}", quote(only)),
            ([], _) => format!("no file has changed, and `{key}` needs one"),
            _ if filter.ignores => format!("`{key}` selects every changed file"),
            _ => format!("`{key}` selects none of the changed files"),
        }))
    }
}

impl Filter {
    fn new(written: &model::Filter<'_>) -> Self {
        // The check has refused a file with a malformed pattern.
        let parsed = |it: &Literal<'_>| Some((it.text.to_string(), Pattern::parse(&it.text).ok()?));
        Self {
            key: written.key,
            ignores: written.ignores,
            patterns: written.patterns.iter().filter_map(parsed).collect(),
        }
    }

    /// Says why `name` does not pass, in words that complete a sentence about it.
    fn refusal(&self, name: &str, budget: &mut Budget) -> Result<Option<String>, Fault> {
        let mut decider = None;
        for (text, pattern) in self.patterns.iter().rev() {
            budget.burn(1 + (text.len() as u64).saturating_mul(name.len() as u64) / 8)?;
            if pattern.matches(name) {
                decider = Some((text, pattern));
                break;
            }
        }
        let is_selected = decider.is_some_and(|(_, pattern)| !pattern.is_negated);
        Ok((is_selected == self.ignores).then(|| match decider {
            Some((text, _)) => format!("matches {} in `{}`", quote(text), self.key),
            None => format!("matches nothing in `{}`", self.key),
        }))
    }

    /// A name that passes: `preferred`, or else one that is made from a pattern.
    pub fn example(&self, preferred: &str, budget: &mut Budget) -> Option<String> {
        let made = ["1", "example"].into_iter().flat_map(|filler| {
            let patterns = self.patterns.iter();
            patterns.map(move |(_, pattern)| pattern.example(filler))
        });
        std::iter::once(preferred.to_owned())
            .chain(made)
            .chain(["example".to_owned()])
            .find(|name| self.refusal(name, budget) == Ok(None))
    }
}

fn listed(names: &[String]) -> String {
    listing(names.iter().map(String::as_str))
}
