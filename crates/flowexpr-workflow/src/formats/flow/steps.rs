//! The steps of a document: their ids and outputs first, then the expressions of each.

use std::collections::HashSet;
use std::sync::LazyLock;

use flowexpr::{Data, Mode, ToValue, Type};
use indexmap::IndexMap;

use super::declarations::declared_type;
use super::names::Names;
use super::rules::{STRUCTURE, TYPE};
use super::scope::Scope;
use super::skipped::Skips;
use super::{shape, shell};
use crate::document::site::Site;
use crate::document::tree::Content;
use crate::lint::Diagnostics;
use crate::lint::slips::{self, CONDITION_WORDS, Keys};

static STATUS: LazyLock<Type> =
    LazyLock::new(|| Type::parse("enum[completed, skipped]").expect("the type is well formed"));

const STEP: Keys = Keys {
    known: &["when", "for_each", "output"],
    usual: &["id", "uses", "with", "run", "command", "env", "timeout", "retry"],
    synonyms: &[("when", CONDITION_WORDS), ("for_each", &["for", "each", "with_items"])],
};

pub struct Steps<'d> {
    pub ids: Names<'d>,
    sites: Vec<Site<'d>>,
    outputs: IndexMap<&'d str, Type>,
    /// The ids of those that may be skipped.
    conditional: HashSet<&'d str>,
}

impl<'d> Steps<'d> {
    pub fn read(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Self {
        let mut steps =
            Self { ids: Names::new("step"), sites: Vec::new(), outputs: IndexMap::new(), conditional: HashSet::new() };
        let Some(list) = top.get("steps") else { return steps };
        if list.node.as_list().is_none() {
            shape::refuse(diagnostics, &list, "`steps` must be a list");
            steps.ids.is_complete = false;
        }
        list.items().for_each(|step| steps.add(diagnostics, step));
        steps
    }

    fn add(&mut self, diagnostics: &mut Diagnostics<'d>, step: Site<'d>) {
        if step.node.as_map().is_none() {
            return shape::refuse(diagnostics, &step, "a step must be a map with an `id`");
        }
        STEP.check(diagnostics, &step);
        step.get("output").iter().for_each(|schema| slips::check_schema(diagnostics, schema));
        let mut output = step.get("output").map_or_else(Type::json, |output| declared_type(diagnostics, &output));
        if step.node.get("for_each").is_some() {
            output = Type::list_of(output);
        }
        let Some(id) = step.get("id") else {
            diagnostics.report(&STRUCTURE, &step, "this step has no `id`").help(slips::hint_for_absent(&step, "id"));
            return self.sites.push(step);
        };
        if let Some(id) = self.ids.define_id(diagnostics, &id, self.sites.len() + 1) {
            // A reader of an id that two steps have may mean either.
            self.outputs.entry(id).and_modify(|first| *first = Type::json()).or_insert(output);
            if step.node.get("when").is_some_and(|when| !matches!(when.as_scalar(), Some(Data::Bool(true)))) {
                self.conditional.insert(id);
            }
        }
        self.sites.push(step);
    }

    /// The type of the root `steps`.
    pub fn ty(&self) -> Type {
        let step = |output: &Type| Type::record([("status", STATUS.clone()), ("output", output.clone())], true);
        let steps = self.outputs.iter().map(|(id, output)| (id, step(output)));
        if self.ids.is_complete { Type::record(steps, true) } else { Type::json() }
    }

    pub fn check(&self, diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_>) {
        for (position, step) in self.sites.iter().enumerate() {
            let (mut scope, mut skips) = (scope.at(position), Skips::of(&self.conditional));
            if let Some(when) = step.get("when")
                && let Some(program) = scope.condition(diagnostics, &when)
            {
                skips.check(diagnostics, &when, &program);
                skips.note_tests(&program);
            }
            if let Some(for_each) = step.get("for_each") {
                let item = check_for_each(diagnostics, scope.at(position), &skips, &for_each);
                scope = scope.with_roots([("item", item)]).without(&[]);
            }
            let mut programs = shell::Programs::new();
            for (_, value) in step.entries().filter(|(key, _)| !["id", "when", "for_each", "output"].contains(key)) {
                value.for_each_leaf(&mut |leaf| {
                    let Some(program) = scope.leaf(diagnostics, leaf) else { return };
                    skips.check(diagnostics, leaf, &program);
                    programs.insert(leaf.node, program);
                });
            }
            shell::check(diagnostics, &scope, step, &programs);
        }
    }

    pub fn check_outputs(&self, diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_>, outputs: &Site<'d>) {
        check_template(diagnostics, scope, &Skips::of(&self.conditional), outputs);
    }
}

fn check_template(diagnostics: &mut Diagnostics<'_>, scope: &Scope<'_>, skips: &Skips<'_>, template: &Site<'_>) {
    template.for_each_leaf(&mut |leaf| {
        if let Some(program) = scope.leaf(diagnostics, leaf) {
            skips.check(diagnostics, leaf, &program);
        }
    });
}

/// Gives the type of `item`.
fn check_for_each(diagnostics: &mut Diagnostics<'_>, scope: Scope<'_>, skips: &Skips<'_>, site: &Site<'_>) -> Type {
    let list = site.node.to_data().map_or_else(|_| Type::json(), |data| scope.type_of(Mode::Template, data.to_value()));
    match site.node.content() {
        Content::List(_) => check_template(diagnostics, &scope, skips, site),
        Content::Scalar(Data::Str(text)) if text.contains("{{") => {
            check_template(diagnostics, &scope.with_returns(Type::list_of(Type::json())), skips, site);
        }
        Content::Foreign(_) | Content::Scalar(Data::Null) => {
            shape::refuse(diagnostics, site, "`for_each` must give a list")
        }
        _ => {
            let finding = diagnostics.report(&TYPE, site, "`for_each` must give a list");
            finding.help(["write a list, or an expression inside `\"{{ }}\"`"]);
        }
    }
    list.element()
}
