//! A `flow` document of either version, read once for its check and its run.
//!
//! Reading reports every fault of the document's shape. It then goes on with what it could understand, so that one
//! fault gives one finding. Expressions are left to the check.

use std::ops::RangeInclusive;

use flowexpr::internals::suggest::{self, Hint};
use flowexpr::{Data, Type};

use super::declarations::{Inputs, declared_type};
use super::names::Names;
use super::order::Order;
use super::rules::{NOT_READY, STRUCTURE, UNKNOWN_NAME};
use super::{keys, shape};
use crate::document::Site;
use crate::lint::{Diagnostics, slips};
use crate::profile::Profile;

const ROUNDS: RangeInclusive<i64> = 1..=10_000;
const ATTEMPTS: RangeInclusive<i64> = 1..=100;
/// The roots that a run of version 2 defines.
const OWN_ROOTS: [&str; 4] = ["inputs", "steps", "loop", "attempt"];
const RESERVED_WORDS: [&str; 9] = [
    "true", "false", "null", "not", "and", "or", "in", "if", "else",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// Steps in a row, whose other keys all belong to the host.
    One,
    /// Groups, loops and retries, with closed keys.
    Two,
}

pub struct Model<'d> {
    pub version: Version,
    pub top: Site<'d>,
    pub inputs: Inputs<'d>,
    /// All steps in the order of the file, those in groups too. Everything else names a step by its index here.
    pub steps: Vec<Step<'d>>,
    /// The steps at the top.
    pub list: Vec<usize>,
    pub ids: Names<'d>,
    pub order: Order,
}

pub struct Step<'d> {
    pub site: Site<'d>,
    /// Empty if it has none, which is an error.
    pub id: &'d str,
    pub when: Option<Site<'d>>,
    pub for_each: Option<ForEach<'d>>,
    pub repeat: Option<Repeat<'d>>,
    /// The type of one attempt, round or item.
    pub output: Option<Type>,
    /// Whether it has `on_error: continue`.
    pub may_fail: bool,
    pub kind: Kind<'d>,
    /// The roots that a faulty key of the step was meant to give it. Reading one is not reported too.
    pub assumed_roots: Vec<&'d str>,
}

pub struct ForEach<'d> {
    pub items: Site<'d>,
    /// The root under which expressions read the element.
    pub name: &'d str,
    pub concurrency: usize,
}

pub struct Repeat<'d> {
    pub until: Option<Site<'d>>,
    pub max: usize,
}

pub struct Retry<'d> {
    pub max: usize,
    pub when: Option<Site<'d>>,
    pub delay: Option<Site<'d>>,
}

pub enum Kind<'d> {
    Group {
        list: Vec<usize>,
        value: Option<Site<'d>>,
    },
    Fail(Site<'d>),
    Value(Site<'d>),
    Task {
        /// The host's keys.
        params: Vec<(&'d str, Site<'d>)>,
        /// The type that the profile gives to `with`.
        with: Option<Type>,
        retry: Option<Retry<'d>>,
    },
}

impl<'d> Model<'d> {
    /// Gives `None` if the document is no map.
    pub fn read(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Option<Self> {
        if !top.is_map() {
            shape::refuse(
                diagnostics,
                top,
                "a `flow` document must be a map with `flow: 2` and `steps`",
            );
            return None;
        }
        let version = read_version(diagnostics, top);
        keys::check_top(diagnostics, version, top);
        let mut model = Self {
            version,
            top: top.clone(),
            inputs: Inputs::read(diagnostics, top),
            steps: Vec::new(),
            list: Vec::new(),
            ids: Names::new("step"),
            order: Order::default(),
        };
        if version == Version::Two {
            model.inputs.names.is_complete &= !keys::is_misspelt_at_top(top, "inputs");
            model.ids.is_complete = !keys::is_misspelt_at_top(top, "steps");
        }
        if let Some(list) = top.get("steps") {
            model.list = model.read_list(diagnostics, &list, None);
        }
        // An entry of `needs` may name any step, so all ids must be known first.
        for at in 0..model.steps.len() {
            let needs = model.steps[at]
                .site
                .get("needs")
                .filter(|_| version == Version::Two);
            let needs = needs.and_then(|needs| model.read_needs(diagnostics, at, &needs));
            model.order.set_needs(at, needs);
        }
        Some(model)
    }

    fn read_list(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        list: &Site<'d>,
        group: Option<usize>,
    ) -> Vec<usize> {
        match list.node.as_list() {
            None => {
                shape::refuse(diagnostics, list, "`steps` must be a list");
                self.ids.is_complete = false;
            }
            Some([]) if group.is_some() => {
                shape::refuse(diagnostics, list, "a group must have at least one step")
            }
            Some(_) => {}
        }
        let mut steps = Vec::new();
        for site in list.items() {
            if !site.is_map() {
                shape::refuse(diagnostics, &site, "a step must be a map with an `id`");
                continue;
            }
            let at = self.order.add(group, steps.last().copied());
            steps.push(at);
            let step = self.read_step(diagnostics, site, at);
            let inner = step
                .site
                .get("steps")
                .filter(|_| matches!(step.kind, Kind::Group { .. }));
            self.steps.push(step);
            let inner = inner.map(|inner| self.read_list(diagnostics, &inner, Some(at)));
            if let Kind::Group { list, .. } = &mut self.steps[at].kind {
                *list = inner.unwrap_or_default();
            }
        }
        steps
    }

    /// Reads all of a step but its `needs` and its inner steps.
    fn read_step(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        site: Site<'d>,
        at: usize,
    ) -> Step<'d> {
        let id = self.read_id(diagnostics, &site, at);
        let for_each = site.get("for_each").map(|items| ForEach {
            items,
            name: "item",
            concurrency: usize::MAX,
        });
        let mut step = Step {
            id,
            when: site.get("when"),
            for_each,
            repeat: None,
            output: site
                .get("output")
                .map(|output| declared_type(diagnostics, &output)),
            may_fail: false,
            assumed_roots: Vec::new(),
            kind: read_kind(diagnostics, self.version, &site),
            site,
        };
        if self.version == Version::Two {
            self.read_control(diagnostics, &mut step, at);
            self.assume_what_was_meant(diagnostics.profile, &mut step);
            apply_task_type(diagnostics, &mut step);
        }
        step
    }

    fn read_id(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        step: &Site<'d>,
        at: usize,
    ) -> &'d str {
        let Some(site) = step.get("id") else {
            slips::report_lacking(diagnostics, &STRUCTURE, step, "id", "this step has no `id`");
            return "";
        };
        let Some(id) = self.ids.define_id(diagnostics, &site, at) else {
            return "";
        };
        if self.version == Version::Two && (id.starts_with('-') || !is_name(&id.replace('-', "_")))
        {
            let demand = "an id must start with a letter or `_`, and go on with letters, digits, `_` and `-`";
            shape::refuse(diagnostics, &site, demand);
        }
        id
    }

    /// Reads the keys that version 2 gives to every kind of step.
    fn read_control(&self, diagnostics: &mut Diagnostics<'d>, step: &mut Step<'d>, at: usize) {
        if let Some(for_each) = &mut step.for_each {
            if let Some(name) = step.site.get("as") {
                match self.element_name_fault(diagnostics.profile, name.text(), at) {
                    Some(fault) => shape::refuse(diagnostics, &name, &fault),
                    None => for_each.name = name.text(),
                }
            }
            if let Some(concurrency) = step.site.get("concurrency") {
                for_each.concurrency =
                    count(diagnostics, &concurrency, "concurrency", 1..=i64::MAX);
            }
        }
        step.repeat = step.site.get("repeat").map(|repeat| {
            keys::check_settings(
                diagnostics,
                &repeat,
                "repeat",
                &keys::REPEAT,
                &["until", "max"],
            );
            let max = repeat
                .get("max")
                .map_or(1, |max| count(diagnostics, &max, "max", ROUNDS));
            Repeat {
                until: repeat.get("until"),
                max,
            }
        });
        if let Some(on_error) = step.site.get("on_error") {
            step.may_fail = on_error.as_str() != Some("fail");
            if !matches!(on_error.as_str(), Some("fail" | "continue")) {
                shape::refuse(
                    diagnostics,
                    &on_error,
                    "`on_error` must be `fail` or `continue`",
                );
            }
        }
    }

    /// Says why the step `at` cannot call its element `name`, if it cannot.
    fn element_name_fault(&self, profile: &Profile, name: &str, at: usize) -> Option<String> {
        let is_outer = |group: usize| self.steps[group].site.str_at("as") == Some(name);
        Some(if !is_name(name) {
            "`as` must be a name of letters, digits and `_`, such as `row`".to_owned()
        } else if name == "None"
            || RESERVED_WORDS
                .iter()
                .any(|word| word.eq_ignore_ascii_case(name))
        {
            format!("`{name}` is a reserved word, so it cannot name an element")
        } else if OWN_ROOTS.contains(&name) || profile.roots.iter().any(|(root, _)| root == name) {
            format!("an element called `{name}` would hide the root of that name")
        } else if self.order.groups_around(at).any(is_outer) {
            format!("a group around this step calls its element `{name}` already")
        } else {
            return None;
        })
    }

    /// Gives a step what its misspelt or misplaced keys would have. Each of those has its own finding.
    fn assume_what_was_meant(&mut self, profile: &Profile, step: &mut Step<'d>) {
        let meant = |name| keys::entry_meant_as(&step.site, name, profile);
        let name = step
            .site
            .str_at("as")
            .filter(|name| !["inputs", "steps"].contains(name));
        let has_retry = matches!(step.kind, Kind::Task { retry: Some(_), .. });
        let roots = [
            name.filter(|&name| {
                step.for_each
                    .as_ref()
                    .is_none_or(|for_each| for_each.name != name)
            }),
            meant("for_each")
                .filter(|_| step.for_each.is_none())
                .map(|_| "item"),
            meant("repeat")
                .filter(|_| step.repeat.is_none())
                .map(|_| "loop"),
            meant("retry").filter(|_| !has_retry).map(|_| "attempt"),
        ];
        step.assumed_roots.extend(roots.into_iter().flatten());
        step.may_fail |= !step.site.has("on_error") && meant("on_error").is_some();
        if !step.site.has("steps") && meant("steps").is_some_and(|inner| inner.is_list()) {
            self.ids.is_complete = false;
        }
        if step.for_each.is_none() && meant("for_each").is_some() {
            step.output = None;
        }
    }

    /// Gives `None` after a fault. The step then counts as needing all before it, so that its reads are not reported too.
    fn read_needs(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        at: usize,
        needs: &Site<'d>,
    ) -> Option<Vec<usize>> {
        if !needs.is_list() {
            shape::refuse(
                diagnostics,
                needs,
                "`needs` must be a list of ids, such as `[build]`",
            );
            return None;
        }
        let entries: Vec<_> = needs
            .items()
            .map(|entry| self.read_need(diagnostics, at, &entry))
            .collect();
        entries.into_iter().collect()
    }

    fn read_need(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        at: usize,
        entry: &Site<'d>,
    ) -> Option<usize> {
        self.ids.show_as_ids(diagnostics, entry, |other| {
            self.order.is_earlier_sibling(other, at)
        });
        let Some(id) = entry.as_str() else {
            shape::refuse(
                diagnostics,
                entry,
                "an entry of `needs` must be the id of a step",
            );
            return None;
        };
        let Some(need) = self.ids.index_of(id) else {
            if self.ids.is_complete {
                self.ids.report_absent(diagnostics, entry, None, id);
            }
            return None;
        };
        if self.order.is_earlier_sibling(need, at) {
            return Some(need);
        }
        // The name may belong to a second step too, which has its own finding.
        if !self.ids.is_duplicated(id) {
            let message = format!(
                "the step {} is not an earlier step of this list",
                suggest::quote(id)
            );
            let help = "a step can need only the steps above it in its own list; it also sees what its group needs";
            diagnostics.report(&NOT_READY, entry, message).help([help]);
        }
        None
    }
}

fn read_version(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) -> Version {
    match top.get("flow") {
        Some(version) => match version.node.as_scalar() {
            Some(Data::Int(2)) => return Version::Two,
            Some(Data::Int(1)) => return Version::One,
            _ => shape::refuse(diagnostics, &version, "`flow` must be the number 1 or 2"),
        },
        None => {
            let finding = slips::report_lacking(
                diagnostics,
                &STRUCTURE,
                top,
                "flow",
                "the document has no `flow`",
            );
            finding.help(["start it with `flow: 2`"]);
        }
    }
    // The rest is read as the version that it seems to have, so that this stays the only finding.
    let has_control = |step: Site<'_>| {
        ["steps", "repeat", "as", "on_error"]
            .iter()
            .any(|key| step.get(key).is_some())
    };
    let is_second = top.str_at("flow") == Some("2") || top.items_at("steps").any(has_control);
    if is_second {
        Version::Two
    } else {
        Version::One
    }
}

fn read_kind<'d>(diagnostics: &mut Diagnostics<'d>, version: Version, step: &Site<'d>) -> Kind<'d> {
    let own = |key| step.get(key).filter(|_| version == Version::Two);
    let kind = match (own("steps"), own("fail"), own("value")) {
        (Some(_), _, value) => Kind::Group {
            list: Vec::new(),
            value,
        },
        (_, Some(text), _) => Kind::Fail(text),
        (_, _, Some(value)) => Kind::Value(value),
        _ => {
            let params = step
                .entries()
                .filter(|(key, _)| keys::is_the_hosts(key, version, diagnostics.profile))
                .collect();
            let retry = own("retry").map(|retry| {
                keys::check_settings(diagnostics, &retry, "retry", &keys::RETRY, &["max"]);
                let max = retry
                    .get("max")
                    .map_or(1, |max| count(diagnostics, &max, "max", ATTEMPTS));
                Retry {
                    max,
                    when: retry.get("when"),
                    delay: retry.get("delay"),
                }
            });
            Kind::Task {
                params,
                with: None,
                retry,
            }
        }
    };
    keys::check_step(diagnostics, version, step, &kind);
    kind
}

/// Gives a task the types that the profile declares for what it `uses`.
fn apply_task_type(diagnostics: &mut Diagnostics<'_>, step: &mut Step<'_>) {
    let known = &diagnostics.profile.uses;
    let (Kind::Task { with, .. }, Some(uses)) = (&mut step.kind, step.site.get("uses")) else {
        return;
    };
    let Some(name) = uses
        .as_str()
        .filter(|name| !known.is_empty() && !name.contains("{{"))
    else {
        return;
    };
    match known.iter().find(|task| task.name == name) {
        Some(task) => {
            with.clone_from(&task.with);
            if let Some((site, ty)) = step.site.get("with").zip(task.with.as_ref()) {
                keys::offer_fields(diagnostics, &site, ty);
            }
            step.output = step.output.take().or_else(|| task.output.clone());
        }
        None => {
            let hint = Hint::among(name, "tasks", || {
                known.iter().map(|task| task.name.as_str())
            });
            let message = format!("the host has no task {}", suggest::quote(name));
            diagnostics.report_name(&UNKNOWN_NAME, &uses, message, hint);
        }
    }
}

fn count(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    key: &str,
    range: RangeInclusive<i64>,
) -> usize {
    if let Some(&Data::Int(count)) = site.node.as_scalar()
        && range.contains(&count)
    {
        return count.try_into().unwrap_or(usize::MAX);
    }
    let to = if *range.end() == i64::MAX {
        String::new()
    } else {
        format!(" to {}", range.end())
    };
    shape::refuse(
        diagnostics,
        site,
        &format!("`{key}` must be a whole number from 1{to}, written out"),
    );
    1
}

/// Whether `text` is spelled like a root.
fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
