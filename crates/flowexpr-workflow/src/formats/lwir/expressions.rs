//! Compiles the fields of a step that hold expressions, and checks what they read of other steps: that the step exists,
//! is among the needs, and cannot have been skipped by a decision.

use std::collections::{HashMap, HashSet};

use flowexpr::internals::suggest::quote;
use flowexpr::internals::{Reference, tree};
use flowexpr::{Diagnostic, Error, Mode, Program, Type, lwir};

use super::check::report_under;
use super::control_flow::ControlFlow;
use super::model::{Case, Step, StepKind, StepList};
use super::scope::{Scope, engine_with_steps, expression_view, plain_engine};
use super::{divergences, rules};
use crate::document::{Content, Site};
use crate::lint::rules::MAYBE_SKIPPED;
use crate::lint::{Diagnostics, Rule, lints};

/// A reference whose root is `steps`, in an expression of the step `reader`.
pub(super) struct StepRead<'s, 'd> {
    pub reader: &'s Step<'d>,
    /// The string that holds the reference.
    pub site: Site<'d>,
    pub reference: Reference,
    /// Whether it is the argument of `lower` or `upper`.
    pub is_recased: bool,
}

impl StepRead<'_, '_> {
    pub fn id(&self) -> &str {
        self.reference.key(1).unwrap_or_default()
    }

    /// Returns the key after the id, such as `output`.
    pub fn accessor(&self) -> Option<&str> {
        self.reference.key(2)
    }

    /// Returns whether it reads the history of visits, which exists even before the step has run.
    pub fn reads_visits(&self) -> bool {
        matches!(self.accessor(), Some("lastOutput" | "allVisits"))
    }
}

/// Checks the strings of one step, and gathers what they read.
pub(super) struct StepChecker<'f, 's, 'd> {
    pub diagnostics: &'f mut Diagnostics<'d>,
    pub scope: &'f Scope<'s, 'd>,
    pub flow: &'f ControlFlow,
    pub step: &'s Step<'d>,
    pub reads: &'f mut Vec<StepRead<'s, 'd>>,
}

impl<'d> StepChecker<'_, '_, 'd> {
    /// Checks every field that holds expressions, except for the `with` of a parallel step.
    pub fn check(&mut self) {
        let step = &self.step.site;
        let item = self.scope.item.as_ref();
        for field in ["input", "cache"]
            .into_iter()
            .filter_map(|name| step.get(name))
        {
            self.template_with_keys(&field);
        }
        match (self.step.kind, step.get("with")) {
            (Some(StepKind::Parallel), _) | (_, None) => {}
            (Some(StepKind::Decision), _) => {
                // An author writes `when` before `to`, so an editor also helps in a case that is not complete.
                for when in self.step.cases.iter().flat_map(|case| &case.when) {
                    self.show(when, item);
                }
                for (when, _) in self.step.cases.iter().filter_map(Case::parts) {
                    if let Some(program) =
                        self.single(when, "when", &rules::INVALID_EXPRESSION, item)
                    {
                        lints::constant_condition(self.diagnostics, &program, when);
                    }
                }
            }
            (_, Some(with)) if !with.is_map() => self.template(&with),
            (kind, Some(with)) => with.entries().for_each(|(name, value)| match (kind, name) {
                (Some(StepKind::Code), "files") => {}
                (_, "args") => self.template_with_keys(&value),
                _ => self.template(&value),
            }),
        }
    }

    /// Checks each string at or below `site`.
    fn template(&mut self, site: &Site<'d>) {
        site.for_each_leaf(&mut |leaf| {
            if self.diagnostics.is_for_editor() {
                self.show(leaf, self.scope.item.as_ref());
            } else if leaf.text().contains(['{', '}']) {
                self.compile(leaf, &rules::INVALID_EXPRESSION, self.scope.item.as_ref());
            }
        });
    }

    /// Checks a template whose objects a run builds anew, so that some keys are forbidden in them.
    fn template_with_keys(&mut self, site: &Site<'d>) {
        match site.node.content() {
            Content::List(_) => site.items().for_each(|item| self.template_with_keys(&item)),
            Content::Map(_) => site.entries().for_each(|(key, value)| {
                if let Err(error) = lwir::check_key(key) {
                    self.diagnostics.report(
                        &rules::FORBIDDEN_SEGMENT,
                        &value.at_key(),
                        error.message(),
                    );
                }
                self.template_with_keys(&value);
            }),
            _ => self.template(site),
        }
    }

    /// Compiles a string that must be one `{{ }}` and nothing else. Faults without a code of their own are reported
    /// under the rule `malformed`.
    pub fn single(
        &mut self,
        site: &Site<'d>,
        name: &str,
        malformed: &Rule,
        item: Option<&Type>,
    ) -> Option<Program> {
        self.show(site, item);
        let text = site.text();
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
        let message = format!(
            "`{name}` must be a string that is one `{{{{ }}}}` expression and nothing else"
        );
        self.diagnostics.report(malformed, site, message).help(help);
        None
    }

    fn show(&mut self, site: &Site<'d>, item: Option<&Type>) {
        self.diagnostics.show(site, || {
            expression_view(self.scope, self.flow, self.step, item)
        });
    }

    /// Compiles a string twice: without schemas for its errors, and then with those of the steps that it reads for its
    /// warnings.
    fn compile(
        &mut self,
        site: &Site<'d>,
        malformed: &Rule,
        item: Option<&Type>,
    ) -> Option<Program> {
        let code_of = |error: &Error| {
            let specific = rules::ALL
                .iter()
                .find(|rule| Some(rule.code) == error.code());
            specific
                .filter(|&rule| *rule != rules::INVALID_EXPRESSION)
                .unwrap_or(malformed)
                .code
        };
        let engine = plain_engine(item.is_some())
            .clone()
            .with_limits(self.diagnostics.profile.limits);
        let plain = self
            .diagnostics
            .compile(&engine, Mode::Template, site, code_of)?;
        let text = site.as_str()?;
        let references = plain.references();
        divergences::check_string(self.diagnostics, self.step, site, &references);

        let ids = references
            .iter()
            .filter(|path| path.key(0) == Some("steps"))
            .filter_map(|path| path.key(1));
        let typed = engine_with_steps(self.scope, item, ids).template(text).ok();
        let is_new = |warning: &&Diagnostic| !plain.warnings().contains(warning);
        for warning in typed.iter().flat_map(Program::warnings).filter(is_new) {
            self.diagnostics.forward(warning.clone(), site);
        }
        if !self.step.is_duplicate {
            let of_steps = references
                .into_iter()
                .filter(|reference| reference.key(0) == Some("steps"));
            let recasings = tree(&plain)
                .calls()
                .filter(|(name, _)| matches!(*name, "lower" | "upper"));
            let recased: HashSet<_> = recasings.flat_map(|(_, operands)| operands).collect();
            for reference in of_steps {
                let is_recased = recased.contains(&reference.span());
                self.reads.push(StepRead {
                    reader: self.step,
                    site: site.clone(),
                    reference,
                    is_recased,
                });
            }
        }
        Some(typed.unwrap_or(plain))
    }
}

/// Checks that each read names a step that its reader may read.
pub(super) fn check_step_reads(
    diagnostics: &mut Diagnostics<'_>,
    scope: &Scope<'_, '_>,
    flow: &ControlFlow,
    reads: &[StepRead<'_, '_>],
) {
    // Of the reads of this list's steps, `unlisted` are not among the needs, and are sound only if the graph says so.
    let mut allowed = Vec::new();
    let mut unlisted = Vec::new();
    for read in reads {
        let Some(source) = scope.visible(read.id()) else {
            let (message, (hint, help)) = scope.explain_unknown(diagnostics, read.id());
            diagnostics
                .report_name_in(
                    &rules::MISSING_DEPENDENCY,
                    &read.site,
                    read.reference.spans[1].clone(),
                    message,
                    hint,
                )
                .help(help);
            continue;
        };
        check_output(diagnostics, read, source);
        match (read.reader.lists_need(source.id), scope.list.get(source.id)) {
            (true, own) => allowed.extend(own.map(|source| (source, read))),
            (false, Some(source)) if read.reads_visits() => unlisted.push((source, read)),
            (false, _) => report_undeclared(diagnostics, read),
        }
    }
    let pairs: Vec<_> = unlisted
        .iter()
        .map(|(source, read)| (source.index, read.reader.index))
        .collect();
    for ((source, read), is_exempt) in unlisted.into_iter().zip(flow.graph.leads(&pairs)) {
        if is_exempt {
            divergences::check_unlisted_read(
                diagnostics,
                read,
                flow.graph.on_one_cycle(source.index, read.reader.index),
            );
            allowed.push((source, read));
        } else {
            report_undeclared(diagnostics, read);
        }
    }
    check_skipped_sources(diagnostics, scope.list, flow, allowed);
}

fn report_undeclared(diagnostics: &mut Diagnostics<'_>, read: &StepRead<'_, '_>) {
    let reader = quote(read.reader.id);
    let source = quote(read.id());
    let (message, help) = if read.reader.id == read.id() {
        (
            format!("{reader} reads itself"),
            "only a step in a loop can, with `lastOutput` or `allVisits`".to_owned(),
        )
    } else {
        (
            format!("{reader} reads {source}, but does not need it"),
            format!("add {source} to the `needs` of {reader}"),
        )
    };
    diagnostics
        .report_in(
            &rules::UNDECLARED_DEPENDENCY,
            &read.site,
            read.reference.spans[1].clone(),
            message,
        )
        .help([help]);
}

/// Checks that `source` has one output to read, and a schema for it if it needs one.
fn check_output(diagnostics: &mut Diagnostics<'_>, read: &StepRead<'_, '_>, source: &Step<'_>) {
    if read.accessor() == Some("output") && source.may_repeat() {
        let message = format!(
            "{} may run more than once, so its `output` is ambiguous",
            quote(source.id)
        );
        let finding = diagnostics.report_in(
            &rules::AMBIGUOUS_OUTPUT,
            &read.site,
            read.reference.spans[2].clone(),
            message,
        );
        finding.help(["read `lastOutput` for the latest visit, or `allVisits` for all of them"]);
    }
    if source.output_mode() == Some("json") && source.output_schema().is_none() {
        let message = format!(
            "{} reads {}, whose `json` output has no schema",
            quote(read.reader.id),
            quote(source.id)
        );
        let finding = report_under(
            diagnostics,
            &rules::MISSING_SCHEMA,
            &source.site,
            &["output", "schema"],
            message,
        );
        finding.help(["add a `schema`; `true` accepts anything"]);
    }
}

/// Warns of reads of a step that a decision may have passed over. Each of `reads` comes with the step that it reads.
fn check_skipped_sources(
    diagnostics: &mut Diagnostics<'_>,
    list: &StepList<'_>,
    flow: &ControlFlow,
    mut reads: Vec<(&Step<'_>, &StepRead<'_, '_>)>,
) {
    reads.retain(|(_, read)| !read.reference.is_caught && read.accessor() != Some("allVisits"));
    let pairs: Vec<_> = reads
        .iter()
        .map(|(source, read)| (source.index, read.reader.index))
        .collect();
    let has_run = flow.graph.precedes(&pairs, |step| &flow.deciders[step]);
    let openers = branch_openers(list, flow);
    let exclusive = exclusive_needs(list, flow);
    for ((source, read), has_run) in reads.into_iter().zip(has_run) {
        let Some(opener) = openers[source.index] else {
            continue;
        };
        let reader = quote(read.reader.id);
        let help = if !has_run {
            "give it a fallback with `coalesce`".to_owned()
        } else if exclusive
            .get(&(read.reader.index, opener))
            .is_some_and(|&(_, are_several)| are_several)
        {
            format!(
                "{reader} waits for two steps of which only one runs; let a decision after each lead to it"
            )
        } else {
            continue;
        };
        let source = quote(source.id);
        let decision = quote(list.steps[opener].id);
        let message =
            format!("{source} may not have run, since the decision {decision} can go another way");
        diagnostics
            .report_in(&MAYBE_SKIPPED, &read.site, read.reference.span(), message)
            .help([help]);
    }
}

/// Returns, for each step that runs only on some branch, the decision that opens that branch.
fn branch_openers(list: &StepList<'_>, flow: &ControlFlow) -> Vec<Option<usize>> {
    let mut openers = vec![None; list.steps.len()];
    for component in &flow.graph.components {
        let members = || component.members.iter().copied();
        let from_outside = |step: usize| {
            flow.deciders[step]
                .iter()
                .copied()
                .find(|&by| !flow.graph.on_one_cycle(by, step))
        };
        let needs = members()
            .flat_map(|step| &list.steps[step].needs)
            .filter_map(|need| list.get(need.text()));
        let opener = members()
            .find_map(from_outside)
            .or_else(|| needs.into_iter().find_map(|need| openers[need.index]));
        for step in members() {
            openers[step] = opener;
        }
    }
    openers
}

/// Finds the needs that exclude each other. Each key is a step and a decision that runs once. Its value is the first
/// need of the step that only this decision chooses, and whether there is a second.
fn exclusive_needs(
    list: &StepList<'_>,
    flow: &ControlFlow,
) -> HashMap<(usize, usize), (usize, bool)> {
    let mut exclusive = HashMap::new();
    for step in list.distinct() {
        for need in step.needs.iter().filter_map(|need| list.get(need.text())) {
            if let [decision] = flow.deciders[need.index][..]
                && !flow.graph.on_one_cycle(decision, decision)
            {
                let (first, are_several) = exclusive
                    .entry((step.index, decision))
                    .or_insert((need.index, false));
                *are_several |= *first != need.index;
            }
        }
    }
    exclusive
}
