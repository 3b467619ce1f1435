//! The fields of a step that hold expressions.

use flowexpr::{Diagnostic, Error, Mode, Program, Reference, Type, lwir};

use super::flow::Flow;
use super::scope::Scope;
use super::steps::{Kind, Step, cases_of, parts_of_case};
use super::{host, rules, schemas, views};
use crate::document::site::Site;
use crate::document::tree::Content;
use crate::lint::{Diagnostics, Rule, lints};

/// A path with the root `steps`.
pub(super) struct Read<'s, 'd> {
    pub reader: &'s Step<'d>,
    /// The string that holds it.
    pub site: Site<'d>,
    pub reference: Reference,
}

impl Read<'_, '_> {
    pub fn id(&self) -> &str {
        self.reference.key(1).unwrap_or_default()
    }

    pub fn accessor(&self) -> Option<&str> {
        self.reference.key(2)
    }

    /// Whether it has a result before the step has run.
    pub fn is_of_visits(&self) -> bool {
        matches!(self.accessor(), Some("lastOutput" | "allVisits"))
    }
}

/// Checks the strings of one step, and gathers what they read.
pub(super) struct Fields<'f, 's, 'd> {
    pub diagnostics: &'f mut Diagnostics<'d>,
    pub scope: &'f Scope<'s, 'd>,
    pub flow: &'f Flow,
    pub step: &'s Step<'d>,
    pub reads: &'f mut Vec<Read<'s, 'd>>,
}

impl<'d> Fields<'_, '_, 'd> {
    /// Everything but the `with` of a parallel step.
    pub fn check(&mut self) {
        let (step, item) = (&self.step.site, self.scope.around.item.as_ref());
        for field in ["input", "cache"].into_iter().filter_map(|name| step.get(name)) {
            self.resolved_template(&field);
        }
        match (self.step.kind, step.get("with")) {
            (Some(Kind::Parallel), _) | (_, None) => {}
            (Some(Kind::Decision), _) => {
                // An author writes `when` before the `to` that makes a case whole.
                cases_of(step).filter_map(|case| case.get("when")).for_each(|when| self.show(&when, item));
                for (when, _) in cases_of(step).filter_map(|case| parts_of_case(&case)) {
                    if let Some(program) = self.single(&when, "when", &rules::INVALID_EXPRESSION, item) {
                        lints::constant_condition(self.diagnostics, &program, &when);
                    }
                }
            }
            (_, Some(with)) if with.node.as_map().is_none() => self.template(&with),
            (kind, Some(with)) => with.entries().for_each(|(name, value)| match (kind, name) {
                (Some(Kind::Code), "files") => {}
                (_, "args") => self.resolved_template(&value),
                _ => self.template(&value),
            }),
        }
    }

    fn template(&mut self, site: &Site<'d>) {
        site.for_each_leaf(&mut |leaf| {
            if self.diagnostics.only_looks() {
                self.show(leaf, self.scope.around.item.as_ref());
            } else if leaf.as_str().is_some_and(|text| text.contains(['{', '}'])) {
                self.compile(leaf, &rules::INVALID_EXPRESSION, self.scope.around.item.as_ref());
            }
        });
    }

    /// A template whose objects are built anew, so that their keys matter too.
    fn resolved_template(&mut self, site: &Site<'d>) {
        match site.node.content() {
            Content::List(_) => site.items().for_each(|item| self.resolved_template(&item)),
            Content::Map(_) => site.entries().for_each(|(key, value)| {
                if let (Err(error), Some(key)) = (lwir::check_key(key), value.key) {
                    let finding = self.diagnostics.report(&rules::FORBIDDEN_SEGMENT, &Site::top(key), error.message());
                    finding.filed_under(value.path());
                }
                self.resolved_template(&value);
            }),
            _ => self.template(site),
        }
    }

    /// A string that must be one hole and nothing else. `malformed` is the rule for faults without a code of their own.
    pub fn single(&mut self, site: &Site<'d>, name: &str, malformed: &Rule, item: Option<&Type>) -> Option<Program> {
        self.show(site, item);
        let text = site.as_str().unwrap_or_default();
        let is_one_hole = |text: &str| lwir::holes(text).next() == Some(0..text.len());
        if is_one_hole(text) {
            return self.compile(site, malformed, item);
        }
        let help = match lwir::holes(text).count() {
            0 if text.is_empty() || text.contains(['{', '}']) => None,
            0 => Some("put the expression between `{{` and `}}`"),
            1 if is_one_hole(text.trim()) => Some("remove the white space around the braces"),
            _ => Some("move the whole expression into one pair of `{{` and `}}`"),
        };
        let message = format!("`{name}` must be a string that is one `{{{{ }}}}` expression and nothing else");
        self.diagnostics.report(malformed, site, message).help(help);
        None
    }

    fn show(&mut self, site: &Site<'d>, item: Option<&Type>) {
        self.diagnostics.show(site, || views::of_expression(self.scope, self.flow, self.step, item));
    }

    /// Compiles twice: without schemas for the errors, then with those of the steps that it reads, for the warnings.
    fn compile(&mut self, site: &Site<'d>, malformed: &Rule, item: Option<&Type>) -> Option<Program> {
        let code_of = |error: &Error| {
            let specific = rules::ALL.iter().find(|rule| Some(rule.code) == error.code());
            specific.filter(|&rule| *rule != rules::INVALID_EXPRESSION).unwrap_or(malformed).code
        };
        let engine = schemas::plain_engine(item.is_some()).clone().with_limits(self.diagnostics.profile.limits);
        let plain = self.diagnostics.compile(&engine, Mode::Template, site, code_of)?;
        let (text, references) = (site.as_str()?, plain.references());
        host::check_string(self.diagnostics, self.step, site, &references);

        let typed = schemas::engine_for(self.scope, item, &references).template(text).ok();
        let is_new = |warning: &&Diagnostic| !plain.warnings().contains(warning);
        for warning in typed.iter().flat_map(Program::warnings).filter(is_new) {
            self.diagnostics.forward(warning.clone(), site);
        }
        if !self.step.is_duplicate {
            let of_steps = references.into_iter().filter(|reference| reference.key(0) == Some("steps"));
            self.reads.extend(of_steps.map(|reference| Read { reader: self.step, site: site.clone(), reference }));
        }
        Some(typed.unwrap_or(plain))
    }
}
