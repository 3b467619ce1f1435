//! Files in a format of the host's own, whose profile says where the expressions and the step ids stand.

mod pattern;

use std::collections::HashSet;

use flowexpr::{Dialect, Type};
use globset::GlobSet;
pub(crate) use pattern::PathPattern;

use super::WorkflowFormat;
use super::flow::{self, Names, Scope};
use crate::lint::{Diagnostics, Site, check_with};
use crate::{Finding, Profile};

/// A file format that a [`Profile`] describes.
#[derive(Clone, Debug)]
pub struct HostFormat {
    pub(crate) files: GlobSet,
    pub(crate) dialect: Dialect,
    pub(crate) conditions: Vec<PathPattern>,
    pub(crate) templates: Vec<PathPattern>,
    pub(crate) step_ids: Vec<PathPattern>,
    /// The root under which steps are read. If it is empty, each id is a root.
    pub(crate) steps_root: String,
    pub(crate) roots: Vec<(String, Type)>,
}

impl HostFormat {
    /// The dialect of its expressions.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub(crate) fn read_as(&self) -> WorkflowFormat {
        WorkflowFormat { dialect: self.dialect, ..flow::FORMAT }
    }

    pub(crate) fn diagnostics<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        let steps = self.steps(diagnostics, top);
        let scope = self.scope(diagnostics.profile, &steps);
        // Paths may overlap, as `tasks[*].if` does with `tasks[*]`.
        let mut seen = HashSet::new();
        for site in self.conditions.iter().flat_map(|pattern| pattern.find(top)) {
            site.for_each_leaf(&mut |leaf| {
                if seen.insert(leaf.path()) {
                    scope.condition(diagnostics, leaf);
                }
            });
        }
        for site in self.templates.iter().flat_map(|pattern| pattern.find(top)) {
            site.for_each_leaf(&mut |leaf| {
                if seen.insert(leaf.path()) {
                    scope.leaf(diagnostics, leaf);
                }
            });
        }
    }

    fn steps<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Names<'d> {
        let mut steps = Names::new("step");
        for pattern in &self.step_ids {
            for site in pattern.find(top) {
                match site.key.filter(|_| pattern.ends_in_wildcard()) {
                    Some(key) => {
                        let id = key.as_str().unwrap_or(&diagnostics.document.text()[key.span()]);
                        steps.define(diagnostics, id, &site, 0);
                    }
                    None => _ = steps.define_id(diagnostics, &site, 0),
                }
            }
        }
        steps
    }

    fn scope<'n>(&'n self, profile: &Profile, steps: &'n Names<'n>) -> Scope<'n> {
        let mut scope = Scope::new(self.dialect, profile);
        let mut roots = [&profile.roots[..], &self.roots].concat();
        let is_declared = |name: &str| self.roots.iter().any(|(root, _)| root == name);
        if self.steps_root.is_empty() {
            roots.extend(steps.iter().map(|id| (id.to_owned(), Type::json())));
            scope = scope.with_names("", steps);
        } else if !self.step_ids.is_empty() {
            scope = scope.with_names(&self.steps_root, steps);
            if !roots.is_empty() && !is_declared(&self.steps_root) {
                roots.push((self.steps_root.clone(), Type::json()));
            }
        }
        if roots.is_empty() { scope } else { scope.with_roots(roots) }
    }
}

/// Every finding in a file of one of the host's own formats, in the order of the file.
pub fn check_host_file(text: &str, format: &HostFormat, profile: &Profile) -> Vec<Finding> {
    check_with(text, &format.read_as(), profile, |diagnostics, top| format.diagnostics(diagnostics, top))
}
