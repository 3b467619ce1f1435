//! The shape of a recipe: the types of its fields, its ids and its ops.

use std::collections::HashMap;

use flowexpr::suggest;
use flowexpr::suggest::quote;

use super::rules::{
    DUPLICATE_ID, EXTRACT_OVERWRITES, EXTRACT_REFERENCE, IGNORED_FIELD, INVALID_FIELD, INVALID_ID, MISSING_GOTO,
    MISSING_ID, MISSING_OP, NO_STEPS, RESERVED_ID, UNKNOWN_OP,
};
use crate::document::site::Site;
use crate::lint::slips::{CONDITION_WORDS, Keys};
use crate::lint::view::{Name, View};
use crate::lint::{Diagnostics, Rule};

const OPS: [&str; 7] = ["system_info", "system_stats", "models", "sleep", "load", "unload", "chat"];

const RECIPE: Keys = Keys { usual: &["name"], ..Keys::of(&["inputs", "definition", "steps"]) };
const STEP: Keys = Keys {
    known: &["id", "op", "when", "params", "extract", "branch", "on_done", "on_fail"],
    usual: &[],
    synonyms: &[
        ("when", CONDITION_WORDS),
        ("params", &["parameters", "args", "with"]),
        ("branch", &["branches"]),
        ("on_done", &["on_success", "next", "goto"]),
        ("on_fail", &["on_failure", "on_error"]),
    ],
};
const CASE: Keys =
    Keys { synonyms: &[("when", CONDITION_WORDS), ("goto", &["to", "then", "next"])], ..Keys::of(&["when", "goto"]) };

/// A string of the recipe, and where it stands.
pub(super) struct StringField<'d> {
    pub value: &'d str,
    pub site: Site<'d>,
}

/// What is well formed in a step. A field that is empty, or has its default, is `None`.
pub(super) struct Step<'d> {
    pub id: Option<StringField<'d>>,
    pub when: Option<StringField<'d>>,
    pub params: Option<Site<'d>>,
    pub extract: Vec<(&'d str, Site<'d>)>,
    pub branch: Vec<Case<'d>>,
    pub on_done: Option<StringField<'d>>,
    pub on_fail: Option<StringField<'d>>,
    /// Whether every field that steers the job could be read.
    pub is_steerable: bool,
}

pub(super) struct Case<'d> {
    pub when: Option<StringField<'d>>,
    pub goto: Option<StringField<'d>>,
}

impl<'d> Step<'d> {
    pub fn name(&self) -> Option<&'d str> {
        self.id.as_ref().map(|id| id.value)
    }

    /// The keys that it writes into the context when it succeeds.
    pub fn stores(&self) -> impl Iterator<Item = &'d str> {
        self.name().into_iter().chain(self.extract.iter().map(|&(key, _)| key))
    }
}

/// `definition` if that has the member `steps`, or else the recipe itself.
pub(super) fn holder_of_steps<'d>(top: &Site<'d>) -> Site<'d> {
    top.get("definition").filter(|definition| definition.get("steps").is_some()).unwrap_or_else(|| top.clone())
}

/// For an editor: a jump leads to a later step.
pub(super) fn show_targets(diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) {
    for (at, step) in steps.iter().enumerate() {
        for target in step.branch.iter().flat_map(|case| &case.goto).chain(&step.on_done).chain(&step.on_fail) {
            let ids = steps.iter().enumerate().filter_map(|(position, step)| Some((step.id.as_ref()?, position > at)));
            let names = ids.map(|(id, is_later)| Name::step(&[id.value], id.site.node.span(), is_later));
            diagnostics.show(&target.site, || View::of_step_id(names));
        }
    }
}

pub(super) fn read<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Vec<Step<'d>> {
    let mut reader = Reader { diagnostics, is_steerable: true };
    if !reader.is_object(top, "a recipe") {
        return Vec::new();
    }
    reader.string(top, "name");
    RECIPE.check(reader.diagnostics, top);
    Keys::of(&["steps"]).check_under(reader.diagnostics, top, "definition");
    let holder = holder_of_steps(top);
    let list = holder.get("steps");
    let steps: Vec<_> = list.iter().flat_map(Site::items).map(|step| reader.step(&step)).collect();
    match list {
        None => _ = diagnostics.report_absent(&NO_STEPS, &holder, "steps", "the recipe has no `steps`"),
        Some(list) if steps.is_empty() => {
            diagnostics.report(&NO_STEPS, &list, "`steps` must be an array of one step or more");
        }
        Some(_) => check_names(diagnostics, &steps),
    }
    steps
}

struct Reader<'r, 'd> {
    diagnostics: &'r mut Diagnostics<'d>,
    is_steerable: bool,
}

impl<'d> Reader<'_, 'd> {
    fn step(&mut self, site: &Site<'d>) -> Step<'d> {
        self.is_steerable = true;
        STEP.check(self.diagnostics, site);
        let mut id = None;
        if self.is_object(site, "a step") {
            self.required(site, "op", &MISSING_OP, "this step").inspect(|op| self.check_op(op));
            id = self.required(site, "id", &MISSING_ID, "this step");
        }
        Step {
            id,
            when: self.optional(site, "when"),
            params: self.collection(site, "params"),
            extract: self.collection(site, "extract").map_or_else(Vec::new, |extract| self.extractions(&extract)),
            branch: self.collection(site, "branch").iter().flat_map(Site::items).map(|case| self.case(&case)).collect(),
            on_done: self.optional(site, "on_done"),
            on_fail: self.string(site, "on_fail").filter(|on_fail| on_fail.value != "abort"),
            is_steerable: self.is_steerable,
        }
    }

    fn case(&mut self, site: &Site<'d>) -> Case<'d> {
        CASE.check(self.diagnostics, site);
        let is_object = self.is_object(site, "a branch case");
        let goto = is_object.then(|| self.required(site, "goto", &MISSING_GOTO, "this branch case")).flatten();
        Case { when: self.optional(site, "when"), goto }
    }

    fn check_op(&mut self, op: &StringField<'d>) {
        let profile = self.diagnostics.profile;
        let ops = || OPS.into_iter().chain(profile.ops.iter().map(String::as_str));
        if !ops().any(|known| known == op.value) {
            self.diagnostics
                .report(&UNKNOWN_OP, &op.site, format!("there is no op {}", quote(op.value)))
                .help(suggest::hint(op.value, "ops", ops))
                .help(["list a server's further ops under `ops` in `flowexpr.toml`"]);
        }
    }

    fn extractions(&mut self, extract: &Site<'d>) -> Vec<(&'d str, Site<'d>)> {
        let entries: Vec<_> = extract.entries().collect();
        for (_, site) in &entries {
            let Some(path) = site.as_str() else {
                self.diagnostics.report(&INVALID_FIELD, site, "an `extract` path must be a string").at_run();
                continue;
            };
            if let Some(inner) = path.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
                self.diagnostics
                    .report(&EXTRACT_REFERENCE, site, "`${` and `}` count as part of the keys in an `extract` path")
                    .at_run()
                    .help([format!("write a bare path into this step's own output, as in {}", quote(inner))]);
            }
        }
        entries
    }

    fn is_object(&mut self, site: &Site<'d>, subject: &str) -> bool {
        let is_object = site.node.as_map().is_some();
        if !is_object {
            self.is_steerable = false;
            self.diagnostics.report(&INVALID_FIELD, site, format!("{subject} must be an object"));
        }
        is_object
    }

    fn string(&mut self, parent: &Site<'d>, key: &'static str) -> Option<StringField<'d>> {
        let site = parent.get(key)?;
        if site.as_str().is_none() {
            self.is_steerable = false;
            self.diagnostics.report(&INVALID_FIELD, &site, format!("`{key}` must be a string"));
        }
        Some(StringField { value: site.as_str()?, site })
    }

    fn optional(&mut self, parent: &Site<'d>, key: &'static str) -> Option<StringField<'d>> {
        self.string(parent, key).filter(|text| !text.value.is_empty())
    }

    fn required(
        &mut self,
        parent: &Site<'d>,
        key: &'static str,
        rule: &Rule,
        subject: &str,
    ) -> Option<StringField<'d>> {
        match parent.get(key) {
            None => self.diagnostics.report_absent(rule, parent, key, format!("{subject} has no `{key}`")),
            Some(site) if site.as_str() == Some("") => {
                self.diagnostics.report(rule, &site, format!("`{key}` is empty"))
            }
            Some(_) => return self.string(parent, key),
        };
        None
    }

    /// The array `branch`, or an object. Null is how generators write "none", and the server takes it so.
    fn collection(&mut self, step: &Site<'d>, key: &'static str) -> Option<Site<'d>> {
        let site = step.get(key).filter(|site| site.node.as_scalar() != Some(&flowexpr::Data::Null))?;
        let (fits, wanted) = match key {
            "branch" => (site.node.as_list().is_some(), "an array"),
            _ => (site.node.as_map().is_some(), "an object"),
        };
        if !fits {
            self.diagnostics.report(
                &IGNORED_FIELD,
                &site,
                format!("`{key}` is not {wanted}, so the server ignores it"),
            );
        }
        fits.then_some(site)
    }
}

/// Ids and `extract` keys, which share the context with `inputs`.
fn check_names(diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) {
    let mut seen = HashMap::new();
    for step in steps {
        if let Some(StringField { value: id, site }) = &step.id {
            let first = *seen.entry(*id).or_insert(site.node);
            if *id == "inputs" {
                diagnostics.report(&RESERVED_ID, site, "the id `inputs` is reserved for the job's inputs");
            } else if id.contains('.') {
                diagnostics.report(&INVALID_ID, site, format!("the id {} has a `.`, which splits paths", quote(id)));
            } else if !std::ptr::eq(first, site.node) {
                let line = diagnostics.document.position(first.span().start).line;
                diagnostics.report(
                    &DUPLICATE_ID,
                    site,
                    format!("the step on line {line} is already called {}", quote(id)),
                );
            }
        }
        for (key, site) in &step.extract {
            let replaced = match *key {
                "inputs" => "the job's inputs".to_owned(),
                _ if seen.contains_key(key) => format!("the output of step {}", quote(key)),
                _ => continue,
            };
            diagnostics.report(&EXTRACT_OVERWRITES, site, format!("this value replaces {replaced}"));
        }
    }
}
