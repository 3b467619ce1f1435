//! What the expressions in one place of a file can see, and the check of a string there.
//!
//! Names are judged first, so that a wrong one gets the finding that the file's inputs and steps explain.
//! Only if all the names in a string are right do the types judge it.

use std::borrow::Cow;

use flowexpr::internals::{Reference, suggest};
use flowexpr::{Assistant, Data, Dialect, Engine, Mode, Program, Type, Value};

use super::names::Names;
use super::rules::{NOT_READY, UNKNOWN_NAME};
use super::shape;
use crate::document::site::Site;
use crate::lint::Diagnostics;
use crate::lint::view::View;
use crate::profile::Profile;

#[derive(Clone)]
pub(crate) struct Scope<'n> {
    dialect: Dialect,
    engine: Cow<'n, Engine>,
    /// The roots whose keys are the file's own names.
    names: Vec<(&'n str, &'n Names<'n>)>,
    /// Roots that exist elsewhere in the file, each with the reason why it does not here.
    elsewhere: &'n [(&'n str, &'n str)],
    /// The position of the step that reads.
    position: usize,
}

impl<'n> Scope<'n> {
    /// A scope after the last step, in which any root may be read until some are declared.
    pub fn new(dialect: Dialect, profile: &Profile) -> Self {
        let engine = profile.engine(dialect).with_shared_budget();
        Self { dialect, engine: Cow::Owned(engine), names: Vec::new(), elsewhere: &[], position: usize::MAX }
    }

    pub fn with_roots(self, roots: impl IntoIterator<Item = (impl AsRef<str>, Type)>) -> Self {
        Self { engine: Cow::Owned(self.engine.into_owned().with_types(roots)), ..self }
    }

    pub fn with_returns(self, returns: Type) -> Self {
        Self { engine: Cow::Owned(self.engine.into_owned().with_returns(returns)), ..self }
    }

    pub fn with_names(mut self, root: &'n str, names: &'n Names<'n>) -> Self {
        self.names.push((root, names));
        self
    }

    pub fn without(self, elsewhere: &'n [(&'n str, &'n str)]) -> Self {
        Self { elsewhere, ..self }
    }

    /// What the step at `position` sees.
    pub fn at(&self, position: usize) -> Scope<'_> {
        Scope { engine: Cow::Borrowed(&self.engine), names: self.names.clone(), position, ..*self }
    }

    /// The type of what `source` gives, or `json` if it has a fault. Reports nothing.
    pub fn type_of(&self, mode: Mode, source: Value<'_>) -> Type {
        self.engine.compile(mode, source).map_or_else(|_| Type::json(), |program| program.result_type())
    }

    /// Checks a condition, which is a string or a bool.
    pub fn condition(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Option<Program> {
        if !matches!(site.node.as_scalar(), Some(Data::Bool(_) | Data::Str(_))) {
            shape::refuse(diagnostics, site, "a condition must be an expression, `true` or `false`");
        }
        self.string(diagnostics, Mode::Condition, site)
    }

    /// Checks a part of a template that is no list or map.
    pub fn leaf(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Option<Program> {
        let is_literal = self.dialect == Dialect::Flow && site.as_str().is_some_and(|text| !text.contains("{{"));
        if is_literal || shape::refuse_foreign(diagnostics, site) {
            None
        } else {
            self.string(diagnostics, Mode::Template, site)
        }
    }

    /// Checks the string at `site`, and gives its program if it has no fault.
    fn string(&self, diagnostics: &mut Diagnostics<'_>, mode: Mode, site: &Site<'_>) -> Option<Program> {
        diagnostics.show(site, || {
            let names = self.names.iter().flat_map(|(root, names)| names.seen_from(root, self.position));
            View::of_expression(Assistant::new(Engine::clone(&self.engine), mode), names.collect())
        });
        if diagnostics.only_looks() {
            return None;
        }
        let mut fault_ends = None;
        for reference in self.engine.references(mode, Value::Str(site.as_str()?)) {
            if fault_ends.is_none_or(|end| end <= reference.span().start) {
                fault_ends = self.judge(diagnostics, site, &reference).or(fault_ends);
            }
        }
        if fault_ends.is_some() {
            None
        } else {
            diagnostics.compile(&self.engine, mode, site, |error| error.kind().name())
        }
    }

    /// Reports a name that cannot be read here, and gives the offset at which the fault ends.
    fn judge(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, reference: &Reference) -> Option<usize> {
        let root = reference.key(0)?;
        if let Some((_, reason)) = self.elsewhere.iter().find(|(absent, _)| *absent == root) {
            let message = format!("there is no `{root}` here");
            diagnostics.report_in(&UNKNOWN_NAME, site, reference.spans[0].clone(), message).help([*reason]);
            return Some(reference.span().end);
        }
        let (_, names) = self.names.iter().find(|(own, names)| *own == root && names.is_complete)?;
        let name = reference.key(1)?;
        // `inputs.n-1` is sound arithmetic, but nothing can be subtracted from a step.
        let is_cut_short = root != "inputs" && names.has_longer_name(site, reference);
        let message = match names.ready_at(name).filter(|_| !is_cut_short) {
            None => return Some(names.report_unknown(diagnostics, site, reference)),
            Some(ready_at) if ready_at <= self.position => return None,
            Some(ready_at) if ready_at == self.position + 1 => {
                format!("the step {} reads itself", suggest::quote(name))
            }
            Some(_) => format!("the step {} has not run yet", suggest::quote(name)),
        };
        let finding = diagnostics.report_in(&NOT_READY, site, reference.spans[1].clone(), message);
        finding.help(["a step can read only the steps above it"]);
        Some(reference.span().end)
    }
}
