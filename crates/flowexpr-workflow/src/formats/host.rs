//! Checks a file in a format of the host's own, whose profile says where the expressions and the step ids stand.

use std::collections::HashSet;
use std::sync::Arc;

use flowexpr::Type;

use super::flow::{FlowFormat, Names, Scope};
use super::{BuiltinFormat, WorkflowFormat};
use crate::document::{Node, Options, Site};
use crate::lint::rules::UNRECOGNISED;
use crate::lint::{Conventions, Diagnostics, Rule};
use crate::profile::{HostFormat, Profile};
use crate::runtime::{Plan, Planner};

/// Such a file is parsed and reported as a `flow` document is. Only its path says that it has the format.
impl WorkflowFormat for HostFormat {
    fn conventions(&self) -> Conventions {
        let json_encoder =
            BuiltinFormat::of(self.dialect).and_then(|format| format.0.conventions().json_encoder);
        Conventions {
            json_encoder,
            ..FlowFormat(self.dialect).conventions()
        }
    }

    fn rules(&self) -> &'static [Rule] {
        FlowFormat(self.dialect).rules()
    }

    fn options(&self, text: &str) -> Options {
        FlowFormat(self.dialect).options(text)
    }

    fn recognises(&self, _: &Node) -> bool {
        false
    }

    fn resembles(&self, _: &str) -> bool {
        false
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        _: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        diagnostics.report(
            &UNRECOGNISED,
            top,
            "only the host can run a file of its own format",
        );
        None
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        let steps = self.steps(diagnostics, top);
        let scope = self.scope(diagnostics.profile, &steps);
        // Paths may overlap, as `tasks[*].if` does with `tasks[*]`.
        let mut seen = HashSet::new();
        let [condition, template] = [Scope::condition, Scope::leaf];
        for (patterns, check) in [(&self.conditions, condition), (&self.templates, template)] {
            for site in patterns.iter().flat_map(|pattern| pattern.find(top)) {
                site.for_each_leaf(&mut |leaf| {
                    if seen.insert(leaf.path()) {
                        check(&scope, diagnostics, leaf);
                    }
                });
            }
        }
    }
}

impl HostFormat {
    /// Gathers the ids of the file's steps, and reports those that are malformed or repeated.
    fn steps<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Names<'d> {
        let mut steps = Names::new("step");
        for pattern in &self.step_ids {
            for site in pattern.find(top) {
                match site.key.filter(|_| pattern.ends_in_wildcard()) {
                    Some(key) => {
                        let id = key
                            .as_str()
                            .unwrap_or(&diagnostics.document.text()[key.span()]);
                        steps.define(diagnostics, id, &site, 0);
                    }
                    None => _ = steps.define_id(diagnostics, &site, 0),
                }
            }
        }
        steps
    }

    /// What the file's expressions may read. If no root is declared, they may read any.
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
        if roots.is_empty() {
            scope
        } else {
            scope.with_roots(roots)
        }
    }
}
