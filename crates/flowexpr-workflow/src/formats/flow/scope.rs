//! What the expressions in one place of a file can see, and the check of a string there.
//!
//! Names are judged first, so that a wrong one gets the finding that the file's inputs and steps explain.
//! Only if all the names in a string are right do the types judge it.

use std::borrow::Cow;
use std::ops::Range;

use flowexpr::Error;
use flowexpr::internals::Reference;
use flowexpr::{Assistant, Data, Dialect, Engine, Mode, Program, Type, Value};

use super::names::Names;
use super::returns::{self, Mismatch};
use super::rules::{NOT_READY, UNKNOWN_NAME};
use super::shape;
use crate::document::Site;
use crate::lint::{Diagnostics, View};
use crate::profile::Profile;

#[derive(Clone)]
pub(crate) struct Scope<'n> {
    pub dialect: Dialect,
    engine: Cow<'n, Engine>,
    /// The roots whose keys are the file's own names.
    names: Vec<(&'n str, &'n Names<'n>)>,
    /// Roots that exist elsewhere in the file, each with the reason why it does not here.
    elsewhere: Vec<(&'n str, &'n str)>,
    /// Says why the step with an index cannot be read here, if it cannot.
    unready: &'n dyn Fn(usize) -> Option<Unready>,
}

/// What to report of a step that exists but cannot be read.
pub(crate) struct Unready {
    pub message: String,
    pub help: String,
}

impl<'n> Scope<'n> {
    /// A scope after the last step, in which any root may be read until some are declared.
    pub fn new(dialect: Dialect, profile: &Profile) -> Self {
        let engine = Cow::Owned(profile.engine(dialect).with_shared_budget());
        Self {
            dialect,
            engine,
            names: Vec::new(),
            elsewhere: Vec::new(),
            unready: &|_| None,
        }
    }

    pub fn with_roots(mut self, roots: impl IntoIterator<Item = (impl AsRef<str>, Type)>) -> Self {
        let roots = roots.into_iter().inspect(|(root, _)| {
            self.elsewhere
                .retain(|(absent, _)| *absent != root.as_ref())
        });
        self.engine = Cow::Owned(self.engine.into_owned().with_types(roots));
        self
    }

    pub fn with_returns(self, returns: Type) -> Self {
        Self {
            engine: Cow::Owned(self.engine.into_owned().with_returns(returns)),
            ..self
        }
    }

    pub fn with_names(mut self, root: &'n str, names: &'n Names<'n>) -> Self {
        self.names.push((root, names));
        self
    }

    pub fn without(mut self, elsewhere: impl IntoIterator<Item = (&'n str, &'n str)>) -> Self {
        self.elsewhere.extend(elsewhere);
        self
    }

    /// The same roots, at a place from which only the steps can be read that are not `unready`.
    pub fn seeing<'s>(&'s self, unready: &'s dyn Fn(usize) -> Option<Unready>) -> Scope<'s> {
        let names = self.names.clone();
        let elsewhere = self.elsewhere.clone();
        Scope {
            dialect: self.dialect,
            engine: Cow::Borrowed(&self.engine),
            names,
            elsewhere,
            unready,
        }
    }

    /// The ids of the steps that the condition at `site` names, unless it may read any.
    pub fn steps_named_in(&self, site: &Site<'_>) -> Option<Vec<String>> {
        let references = self
            .engine
            .references(Mode::Condition, Value::Str(site.as_str()?));
        let of_steps = references
            .iter()
            .filter(|reference| reference.key(0) == Some("steps"));
        of_steps
            .map(|reference| reference.key(1).map(str::to_owned))
            .collect()
    }

    /// Finds the part of a template that keeps its value from ever being of the type `returns`. Its strings must have
    /// no fault.
    pub fn mismatch<'d>(&self, site: &Site<'d>, returns: &Type) -> Option<Mismatch<'d>> {
        returns::mismatch(&self.engine, site, returns)
    }

    /// The type of what `source` gives, or `json` if it has a fault. Reports nothing.
    pub fn type_of(&self, mode: Mode, source: Value<'_>) -> Type {
        self.engine
            .compile(mode, source)
            .map_or_else(|_| Type::json(), |program| program.result_type())
    }

    /// Checks a condition, which is a string or a bool.
    pub fn condition(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Option<Program> {
        if !matches!(site.node.as_scalar(), Some(Data::Bool(_) | Data::Str(_))) {
            shape::refuse(
                diagnostics,
                site,
                "a condition must be an expression, `true` or `false`",
            );
        }
        self.string(diagnostics, Mode::Condition, site)
    }

    /// Checks a part of a template that is no list or map.
    pub fn leaf(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Option<Program> {
        let is_flow = matches!(self.dialect, Dialect::Flow | Dialect::FlowCore);
        let is_literal = is_flow
            && site
                .as_str()
                .is_some_and(|text| !text.contains("{{") && !text.contains("{%"));
        if is_literal || shape::refuse_foreign(diagnostics, site) {
            None
        } else {
            self.string(diagnostics, Mode::Template, site)
        }
    }

    /// Checks the string at `site`, and gives its program if it has no fault.
    pub fn string(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        mode: Mode,
        site: &Site<'_>,
    ) -> Option<Program> {
        diagnostics.show(site, || {
            let names = self.names.iter().flat_map(|(root, names)| {
                names.for_editor(root, move |index| {
                    *root == "inputs" || (self.unready)(index).is_none()
                })
            });
            View::of_expression(
                Assistant::new(Engine::clone(&self.engine), mode),
                names.collect(),
            )
        });
        if diagnostics.is_for_editor() {
            return None;
        }
        let source = Value::Str(site.as_str()?);
        let mut faulty: Vec<Range<usize>> = Vec::new();
        for reference in self.engine.references(mode, source) {
            let start = reference.span().start;
            if faulty.last().is_none_or(|last| last.end <= start) {
                faulty.extend(
                    self.judge(diagnostics, site, &reference)
                        .map(|end| start..end),
                );
            }
        }
        if faulty.is_empty() {
            return diagnostics.compile(&self.engine, mode, site, |error| error.kind().name());
        }
        // The engine finds those names too, in plainer words, so only its other faults are news.
        for fault in self
            .engine
            .compile(mode, source)
            .err()
            .iter()
            .flat_map(Error::all)
        {
            let is_apart = |span: Range<usize>| {
                faulty
                    .iter()
                    .all(|name| span.end <= name.start || name.end <= span.start)
            };
            if fault.span().is_some_and(is_apart) {
                diagnostics.forward(fault.diagnostic().clone(), site);
            }
        }
        None
    }

    /// Reports a name that cannot be read here, and gives the offset at which the fault ends.
    fn judge(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        reference: &Reference,
    ) -> Option<usize> {
        let root = reference.key(0)?;
        if let Some((_, reason)) = self.elsewhere.iter().find(|(absent, _)| *absent == root) {
            let message = format!("there is no `{root}` here");
            diagnostics
                .report_in(&UNKNOWN_NAME, site, reference.spans[0].clone(), message)
                .help([*reason]);
            return Some(reference.span().end);
        }
        let (_, names) = self
            .names
            .iter()
            .find(|(own, names)| *own == root && names.is_complete)?;
        let name = reference.key(1)?;
        // `inputs.n-1` is sound arithmetic, but nothing can be subtracted from a step.
        let is_cut_short = root != "inputs" && names.has_longer_name(site, reference);
        let Some(index) = names.index_of(name).filter(|_| !is_cut_short) else {
            return Some(names.report_unknown(diagnostics, site, reference));
        };
        let Unready { message, help } = (root != "inputs").then(|| (self.unready)(index))??;
        diagnostics
            .report_in(&NOT_READY, site, reference.spans[1].clone(), message)
            .help([help]);
        Some(reference.span().end)
    }
}
