//! Which steps a pipeline defines, and how they nest.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::fields::{described, expect, expect_mapping, filled, is_empty, name_at, quote, required};
use super::rules::{BRANCH_IS_TEXT, DUPLICATE_STEP, UNUSABLE_NAME};
use crate::document::site::Site;
use crate::lint::Diagnostics;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Llm,
    Transform,
    Io,
    Validate,
    Http,
    Parallel,
    Condition,
    Ensemble,
}

impl Kind {
    pub const ALL: [(&str, Self); 8] = [
        ("llm", Self::Llm),
        ("transform", Self::Transform),
        ("io", Self::Io),
        ("validate", Self::Validate),
        ("http", Self::Http),
        ("parallel", Self::Parallel),
        ("condition", Self::Condition),
        ("ensemble", Self::Ensemble),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind)
    }
}

/// Where a step stands in its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    Top,
    Child,
    Then,
    Else,
    Member,
}

/// A step, or a member of an ensemble.
pub(super) struct Step<'d> {
    pub site: Site<'d>,
    /// `None` for a member, and for a type that is unknown.
    pub kind: Option<Kind>,
    pub parent: Option<usize>,
    pub placement: Placement,
    /// Whether it has, or may have, children whose names cannot be told.
    pub is_open: bool,
}

/// The children of all the steps that have one name.
#[derive(Default)]
pub(super) struct Children<'d> {
    pub by_name: IndexMap<&'d str, usize>,
    /// Whether their result may have other keys too.
    pub is_open: bool,
}

#[derive(Default)]
pub(super) struct Pipeline<'d> {
    /// In the order of the file, a parent before its children.
    pub steps: Vec<Step<'d>>,
    names: IndexMap<Cow<'d, str>, Vec<usize>>,
    children: HashMap<&'d str, Children<'d>>,
    /// How many steps come before the first whose name cannot be told.
    pub first_unnamed: Option<usize>,
    /// For each name that holds a variable, the text before the first.
    variable_stems: HashSet<String>,
}

impl<'d> Pipeline<'d> {
    /// Reports the faults of shape and naming that it meets.
    pub fn draw(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Self {
        let mut pipeline = Self::default();
        if let Some(steps) = top.get("steps") {
            pipeline.list(diagnostics, &steps, None, Placement::Top);
        }
        pipeline
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the environment could give some step this name.
    pub fn may_expand_to(&self, name: &str) -> bool {
        !self.variable_stems.is_empty() && name.char_indices().any(|(at, _)| self.variable_stems.contains(&name[..at]))
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.keys().map(|name| &**name)
    }

    pub fn children(&self, name: &str) -> Option<&Children<'d>> {
        self.children.get(name)
    }

    /// The step and those around it, innermost first.
    pub fn ancestors(&self, at: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(at, |&at| self.steps[at].parent)
    }

    fn note_unnamed(&mut self, parent: Option<usize>) {
        self.first_unnamed.get_or_insert(self.steps.len());
        parent.into_iter().for_each(|parent| self.steps[parent].is_open = true);
    }

    fn define(&mut self, name: Cow<'d, str>, at: usize) {
        if let Some((stem, _)) = name.split_once("${").filter(|_| has_variable(&name)) {
            self.variable_stems.insert(stem.to_owned());
            self.steps[at].parent.into_iter().for_each(|parent| self.steps[parent].is_open = true);
        }
        self.names.entry(name).or_default().push(at);
    }

    /// Gives the steps that have a name.
    fn list(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        list: &Site<'d>,
        parent: Option<usize>,
        placement: Placement,
    ) -> Vec<(&'d str, usize)> {
        if !expect(diagnostics, list, list.node.as_list().is_some(), "a list of steps") {
            self.note_unnamed(parent);
        }
        let (mut seen, mut named) = (HashSet::new(), Vec::new());
        for site in list.items() {
            let at = self.steps.len();
            let Some((name, field)) = self.step(diagnostics, site, parent, placement) else { continue };
            if !seen.insert(name) && !has_variable(name) {
                diagnostics.report(&DUPLICATE_STEP, &field, format!("This list already has a step {}.", quote(name)));
            }
            named.push((name, at));
        }
        named
    }

    /// Gives the step's name, and the field that holds it.
    fn step(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        site: Site<'d>,
        parent: Option<usize>,
        placement: Placement,
    ) -> Option<(&'d str, Site<'d>)> {
        if !expect_mapping(diagnostics, &site) {
            self.note_unnamed(parent);
            return None;
        }
        let at = self.steps.len();
        let kind = site.get("type").map_or(Some(Kind::Llm), |kind| kind.as_str().and_then(Kind::named));
        let named =
            required(diagnostics, &site, "name", "step").map(|field| (name_at(diagnostics.document, &field), field));
        if named.is_none() {
            self.note_unnamed(parent);
        }
        self.steps.push(Step { site: site.clone(), kind, parent, placement, is_open: false });
        if let Some((name, field)) = &named {
            self.define(Cow::Borrowed(name), at);
            if field.as_str().is_none() {
                let message =
                    format!("The name is {}, which no expression can read.", described(diagnostics.document, field));
                diagnostics.report(&UNUSABLE_NAME, field, message).help(["Put it in quotes."]);
            }
        }
        let name = named.as_ref().map(|(name, _)| *name);
        let children = self.nested(diagnostics, &site, at, name);
        if let Some(name) = name {
            let all = self.children.entry(name).or_default();
            all.by_name.extend(children);
            all.is_open |= kind != Some(Kind::Parallel) || self.steps[at].is_open;
        }
        named
    }

    /// Adds what the step holds, and gives its parallel children.
    fn nested(
        &mut self,
        diagnostics: &mut Diagnostics<'d>,
        site: &Site<'d>,
        at: usize,
        name: Option<&str>,
    ) -> Vec<(&'d str, usize)> {
        match self.steps[at].kind {
            Some(Kind::Parallel) => {
                return site
                    .get("steps")
                    .map_or(Vec::new(), |steps| self.list(diagnostics, &steps, Some(at), Placement::Child));
            }
            Some(Kind::Condition) => site.entries().for_each(|(key, branch)| match key {
                "then" => self.branch(diagnostics, branch, at, Placement::Then),
                "else" => self.branch(diagnostics, branch, at, Placement::Else),
                _ => {}
            }),
            Some(Kind::Ensemble) => self.members(diagnostics, site, at, name),
            Some(_) => {}
            // Under its right type the step may define more names, and reading those is no further fault.
            None => ["steps", "then", "else"].iter().filter_map(|key| site.get(key)).for_each(|inner| {
                inner.for_each_leaf(&mut |leaf| {
                    if leaf.key.and_then(|key| key.as_str()) == Some("name") {
                        self.define(name_at(diagnostics.document, leaf).into(), at);
                    }
                });
            }),
        }
        Vec::new()
    }

    fn branch(&mut self, diagnostics: &mut Diagnostics<'d>, branch: Site<'d>, parent: usize, placement: Placement) {
        if is_empty(&branch) {
            return;
        }
        if branch.as_str().is_some() {
            let help = ["Write the step itself here, or a list of steps."];
            diagnostics.report(&BRANCH_IS_TEXT, &branch, "A branch that is a string runs nothing.").help(help);
        } else if branch.node.as_list().is_some() {
            self.list(diagnostics, &branch, Some(parent), placement);
        } else {
            self.step(diagnostics, branch, Some(parent), placement);
        }
    }

    fn members(&mut self, diagnostics: &mut Diagnostics<'d>, ensemble: &Site<'d>, parent: usize, name: Option<&str>) {
        let Some(members) = required(diagnostics, ensemble, "members", "step") else { return };
        expect(diagnostics, &members, members.node.as_list().is_some(), "a list of members");
        for site in members.items() {
            if !expect_mapping(diagnostics, &site) {
                continue;
            }
            let own = filled(&site, "name").or_else(|| filled(&site, "model"));
            self.steps.push(Step {
                site,
                kind: None,
                parent: Some(parent),
                placement: Placement::Member,
                is_open: false,
            });
            if let Some((name, own)) = name.zip(own) {
                self.define(format!("{name}.{}", name_at(diagnostics.document, &own)).into(), self.steps.len() - 1);
            }
        }
    }
}

pub(crate) fn variables(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("${").filter_map(|(start, _)| {
        let name = &text[start + 2..];
        let length = name.find(['{', '}']).filter(|&length| length > 0 && name[length..].starts_with('}'))?;
        Some(start..start + length + 3)
    })
}

pub(super) fn has_variable(text: &str) -> bool {
    variables(text).next().is_some()
}

/// `text` with each variable overwritten by as many `$`, so that its brace cannot close a placeholder.
pub(super) fn blank_variables(text: &str) -> Cow<'_, str> {
    variables(text).fold(Cow::Borrowed(text), |mut masked, variable| {
        masked.to_mut().replace_range(variable.clone(), &"$".repeat(variable.len()));
        masked
    })
}
