//! What an expression can know of the steps: which names they define, whether a step has finished, whether its result
//! may be null, and what an editor offers.
//!
//! A *reader* is the position of the step that evaluates an expression. A reader of `None` comes after the last step.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::fields::name_at;
use super::model::{Nesting, OnError, Pipeline, Step, StepKind, filled, has_variable, is_empty};
use crate::document::{Document, Node};
use crate::lint::DefinedName;

/// The names under the root `steps`. Several steps may have one name, in different lists.
#[derive(Default)]
pub(super) struct StepNames<'d> {
    positions: IndexMap<Cow<'d, str>, Vec<usize>>,
    children: HashMap<&'d str, ChildNames<'d>>,
    /// The position of the first step whose name cannot be told.
    pub first_unnamed: Option<usize>,
    /// For each name that holds a variable, this is the text before the first one.
    variable_prefixes: HashSet<String>,
}

/// The children of all the parallel steps that have one name.
#[derive(Default)]
pub(super) struct ChildNames<'d> {
    pub by_name: IndexMap<&'d str, usize>,
    /// Whether the result under that name may have other keys too.
    pub is_open: bool,
}

impl<'d> StepNames<'d> {
    pub fn of(pipeline: &Pipeline<'d>, document: &'d Document) -> Self {
        let name_of = |step: &Step<'d>| {
            step.name()
                .filter(|name| !is_empty(name))
                .map(|name| name_at(document, &name))
        };
        let mut names = Self::default();
        for (at, step) in pipeline.steps.iter().enumerate() {
            let name = name_of(step);
            let parent = step
                .parent
                .and_then(|parent| name_of(&pipeline.steps[parent]));
            if step.nesting == Nesting::Member {
                if let Some((ensemble, own)) = parent.zip(name) {
                    names.define(format!("{ensemble}.{own}").into(), at, parent);
                }
                continue;
            }
            if let Some(name) = name {
                names.define(name.into(), at, parent);
                names.children.entry(name).or_default().is_open |= step.kind != StepKind::Parallel;
                if let Some(parent) = parent.filter(|_| step.nesting == Nesting::Child) {
                    names
                        .children
                        .entry(parent)
                        .or_default()
                        .by_name
                        .insert(name, at);
                }
            } else {
                names.first_unnamed.get_or_insert(at);
                names.open(parent);
            }
            // Under its right type the step may define more names, and reading those is no further fault.
            for inner in ["steps", "then", "else"]
                .iter()
                .filter(|_| step.kind == StepKind::Unknown)
            {
                let Some(inner) = step.site.get(inner) else {
                    continue;
                };
                inner.for_each_leaf(&mut |leaf| {
                    if leaf.key.and_then(Node::as_str) == Some("name") {
                        names.define(name_at(document, leaf).into(), at, parent);
                    }
                });
            }
        }
        names
    }

    /// Returns the positions of the steps with this name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.positions.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns whether the environment could give some step this name.
    pub fn may_expand_to(&self, name: &str) -> bool {
        !self.variable_prefixes.is_empty()
            && name
                .char_indices()
                .any(|(at, _)| self.variable_prefixes.contains(&name[..at]))
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &str> {
        self.positions.keys().map(|name| &**name)
    }

    pub fn children(&self, name: &str) -> Option<&ChildNames<'d>> {
        self.children.get(name)
    }

    /// Returns what an editor offers to `reader`: each step, with its children and the keys of an inline schema.
    pub fn offered(&self, pipeline: &Pipeline<'_>, reader: Option<usize>) -> Vec<DefinedName> {
        let step = |keys: &[&str], at: usize, has_namesake| {
            let node = pipeline.steps[at].site.node;
            let id = node
                .get("name")
                .or_else(|| node.get("model"))
                .unwrap_or(node);
            DefinedName::step(
                keys,
                id.span(),
                pipeline.why_unfinished(at, reader, has_namesake).is_none(),
            )
        };
        let mut names = Vec::new();
        for (name, positions) in &self.positions {
            names.push(step(&["steps", name], positions[0], positions.len() > 1));
            let children = self
                .children(name)
                .into_iter()
                .flat_map(|children| &children.by_name);
            names.extend(children.map(|(child, &at)| step(&["steps", name, child], at, false)));
            let fields = pipeline.steps[positions[0]].site.entries_at("schema");
            names.extend(fields.map(|(key, field)| {
                DefinedName::data(&["steps", name, key], field.at_key().node.span(), true)
            }));
        }
        names
    }

    /// Adds a name of the step at `at`, which stands in the step called `parent`.
    fn define(&mut self, name: Cow<'d, str>, at: usize, parent: Option<&'d str>) {
        if let Some((prefix, _)) = name.split_once("${").filter(|_| has_variable(&name)) {
            self.variable_prefixes.insert(prefix.to_owned());
            self.open(parent);
        }
        self.positions.entry(name).or_default().push(at);
    }

    /// Notes that the step called `parent` has a child whose name cannot be told.
    fn open(&mut self, parent: Option<&'d str>) {
        if let Some(parent) = parent {
            self.children.entry(parent).or_default().is_open = true;
        }
    }
}

impl<'d> Step<'d> {
    /// Returns whether it has a `condition` that can be false.
    fn may_be_skipped(&self) -> bool {
        self.gate()
            .is_some_and(|gate| !is_empty(&gate) && gate.as_bool() != Some(true))
    }

    /// Returns the expression in a condition field, without its braces.
    fn test(&self, key: &str) -> Option<&'d str> {
        let text = self.site.str_at(key)?;
        Some(
            text.trim()
                .trim_start_matches("{{")
                .trim_end_matches("}}")
                .trim(),
        )
    }
}

impl Pipeline<'_> {
    /// Returns why `step` cannot have finished when `reader` evaluates its expressions, if that is so. If a later step
    /// has the same name, only their order in the file counts.
    pub fn why_unfinished(
        &self,
        step: usize,
        reader: Option<usize>,
        has_namesake: bool,
    ) -> Option<&'static str> {
        if step > reader? {
            let is_beside = matches!(
                self.fork(step, reader),
                Some((Nesting::Child | Nesting::Member, _))
            );
            return Some(if is_beside {
                "it runs at the same time"
            } else {
                "it runs later"
            });
        }
        match self.fork(step, reader) {
            _ if has_namesake => None,
            None if Some(step) == reader => Some("it is this very step"),
            None => Some("it ends only after the steps inside it"),
            Some((Nesting::Child | Nesting::Member, _)) => Some("it runs at the same time"),
            Some((own, readers)) => (own != readers).then_some("it is in the other branch"),
        }
    }

    /// Returns the nestings at which the ancestors of two steps part, unless one step lies inside the other.
    fn fork(&self, step: usize, reader: Option<usize>) -> Option<(Nesting, Nesting)> {
        let [own, readers] = [Some(step), reader].map(|at| self.ancestors(at).collect::<Vec<_>>());
        let (&own, &readers) = own
            .iter()
            .rev()
            .zip(readers.iter().rev())
            .find(|(own, readers)| own != readers)?;
        Some((self.steps[own].nesting, self.steps[readers].nesting))
    }

    /// Returns why the result of `step`, which has had its turn, may be null for `reader`, if that is so.
    pub fn why_null(
        &self,
        step: usize,
        reader: Option<usize>,
        is_tested: impl Fn(usize) -> bool,
    ) -> Option<&'static str> {
        if is_tested(step) {
            return None;
        }
        let target = &self.steps[step];
        if target.kind == StepKind::Condition
            && let Some((_, taken)) = [("then", Nesting::Else), ("else", Nesting::Then)]
                .into_iter()
                .find(|(branch, _)| filled(&target.site, branch).is_none())
            && !self.is_known(target.test("if"), taken, reader)
        {
            return Some("one of its branches is empty");
        }
        let around_reader: Vec<_> = self.ancestors(reader).collect();
        let mut own = self
            .ancestors(Some(step))
            .take_while(|at| !around_reader.contains(at) && !is_tested(*at));
        own.find_map(|at| {
            let step = &self.steps[at];
            match (step.nesting, step.parent) {
                _ if step.may_be_skipped()
                    && !self.is_known(step.test("condition"), Nesting::Then, reader) =>
                {
                    Some("a 'condition' may skip it")
                }
                (Nesting::Top, _) => (step.on_error() == OnError::Continue)
                    .then_some("the run goes on after it fails"),
                (Nesting::Child | Nesting::Member, _) => {
                    (!step.is_required()).then_some("it is not required to succeed")
                }
                (nesting, Some(parent)) if !around_reader.contains(&parent) => {
                    (!self.is_known(self.steps[parent].test("if"), nesting, reader))
                        .then_some("its branch may not be taken")
                }
                _ => None,
            }
        })
    }

    /// Returns whether `reader` runs only if `test` is true (for `Then`) or false (for `Else`), as its own conditions
    /// and those around it say. Conditions are compared as text, because one that holds a variable has no program
    /// before a run.
    fn is_known(&self, test: Option<&str>, outcome: Nesting, reader: Option<usize>) -> bool {
        let Some(test) = test else { return false };
        let implies = |own: Option<&str>, own_outcome| {
            let own = own.and_then(|own| {
                if own_outcome == outcome {
                    Some(own)
                } else {
                    own.strip_prefix("not ")
                }
            });
            let rest = own.and_then(|own| own.strip_prefix(test));
            rest.is_some_and(|rest| {
                rest.is_empty() || own_outcome == Nesting::Then && rest.starts_with(" and ")
            })
        };
        self.ancestors(reader)
            .map(|at| &self.steps[at])
            .any(|step| {
                let branch_test = step
                    .parent
                    .filter(|_| matches!(step.nesting, Nesting::Then | Nesting::Else));
                implies(step.test("condition"), Nesting::Then)
                    || implies(
                        branch_test.and_then(|parent| self.steps[parent].test("if")),
                        step.nesting,
                    )
            })
    }
}
