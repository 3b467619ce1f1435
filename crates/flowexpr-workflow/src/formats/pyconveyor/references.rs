//! Reads of `steps`: whether the step exists, has finished, and has a result to read from.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::Reference;

use super::Checker;
use super::expressions::Source;
use super::fields::{listing, quote};
use super::outline::Slot;
use super::rules::{UNFINISHED_STEP, UNKNOWN_CHILD, UNKNOWN_STEP};
use crate::lint::Rule;
use crate::lint::rules::MAYBE_SKIPPED;

/// One step that a reference reaches. `steps.read.quick.title` reaches two.
struct Visit<'r> {
    step: usize,
    name: &'r str,
    span: Range<usize>,
    /// Whether the reference goes on into the result, which fails if that is null.
    goes_inside: bool,
    /// Whether other steps have its name, so that the result may be theirs.
    has_namesake: bool,
}

impl<'d> Checker<'_, 'd> {
    /// `references` are those of one expression.
    pub fn references(&mut self, source: &mut Source<'_, 'd>, references: &[Reference]) {
        let visits: Vec<_> = references.iter().flat_map(|reference| self.follow(source, reference)).collect();
        // Which way a test comes out is not followed: an author who looks at a result has thought of null.
        let looked_at: HashSet<_> = visits.iter().filter(|visit| !visit.goes_inside).map(|visit| visit.step).collect();
        for visit in &visits {
            let is_tested = |step| {
                let mut around = self.outline.lineage(source.reader).map(Some).chain([None]);
                looked_at.contains(&step) || around.any(|owner| self.tested.contains(&(owner, step)))
            };
            let name = quote(visit.name);
            if let Some(cause) = self.outline.why_unfinished(visit.step, source.reader, visit.has_namesake) {
                self.warn(source, &UNFINISHED_STEP, visit, format!("Step {name} has no result here: {cause}."), None);
            } else if visit.goes_inside
                && !visit.has_namesake
                && let Some(cause) = self.outline.why_null(visit.step, source.reader, is_tested)
            {
                let message = format!("Reading into step {name} fails when its result is null: {cause}.");
                let help = format!("Test it first, with '{} is not none'.", &source.text[visit.span.clone()]);
                self.warn(source, &MAYBE_SKIPPED, visit, message, Some(help));
            }
        }
        if source.is_condition {
            let holds_onwards = |&reader: &usize| {
                self.outline.steps[reader].is_assertion() && self.outline.steps[reader].slot == Slot::Top
            };
            let owner = source.reader.filter(|reader| !holds_onwards(reader));
            self.tested.extend(visits.iter().map(|visit| (owner, visit.step)));
        }
    }

    fn warn(&mut self, source: &mut Source<'_, 'd>, rule: &Rule, visit: &Visit, message: String, help: Option<String>) {
        if source.is_news(&message) {
            self.diagnostics.report_in(rule, source.site, visit.span.clone(), message).at_run().help(help);
        }
    }

    /// Reports the names in `reference` that lead nowhere, and gives the steps that it reaches.
    fn follow<'r>(&mut self, source: &mut Source<'_, 'd>, reference: &'r Reference) -> Vec<Visit<'r>> {
        let (outline, text, spans) = (self.outline, source.text, &reference.spans);
        let Some(name) = reference.key(1) else { return Vec::new() };
        let Some(&step) = outline.named(name).first() else {
            self.undefined(source, name, spans[1].clone());
            return Vec::new();
        };
        let dotted = |at: usize| reference.key(at).filter(|_| !text[spans[at].clone()].starts_with('['));
        let visit = |step, name, named_at: usize, ends_at: usize| Visit {
            step,
            name,
            span: spans[0].start..spans[named_at].end,
            goes_inside: spans.len() > ends_at + 1 || text[spans[ends_at].end..].starts_with('['),
            has_namesake: outline.named(name).len() > 1,
        };
        let children = outline.children(name);
        let child_at = |at| children?.by_name.get(reference.key(at)?).copied();
        if let Some(member) = dotted(2)
            && let Some(&listed) = outline.named(&format!("{name}.{member}")).first()
        {
            let behaviour = "does not find an ensemble's member after a dot, only as steps[\"ENSEMBLE.MEMBER\"]";
            self.differs_in(source, spans[2].clone(), behaviour);
            return vec![visit(listed, member, 2, 2)];
        }
        let is_wrapped = dotted(2) == Some("value") && child_at(2).is_none();
        let schema = outline.steps[step].site.node.get("schema");
        if is_wrapped && schema.is_none_or(|schema| schema.get("value").is_none()) {
            let behaviour = "reads '.value' as a key of the step's result; without '.value' both give the result";
            self.differs_in(source, spans[2].clone(), behaviour);
        }
        let inner = 2 + usize::from(is_wrapped);
        let mut visits = vec![visit(step, name, 1, inner - 1)];
        match (reference.key(inner), child_at(inner), children) {
            (Some(key), Some(child), _) => visits.push(visit(child, key, inner, inner)),
            (Some(key), None, Some(children)) if !children.is_open => {
                let rule = if inner == 2 && dotted(2).is_some() { &UNKNOWN_STEP } else { &UNKNOWN_CHILD };
                let message = format!("Reference error: step {} is not defined in {}.", quote(key), quote(name));
                if source.is_news(&message) {
                    let names = || children.by_name.keys().copied();
                    let (near, defined) = (self.did_you_mean(key, names()), listing("Defined steps", names()));
                    let finding = self.diagnostics.report_in(rule, source.site, spans[inner].clone(), message);
                    finding.at_run().help(near).help(defined);
                }
                visits.clear();
            }
            (None, _, Some(children)) if !children.is_open && !visits[0].goes_inside => {
                let before = text[..spans[0].start].trim_end();
                if before.ends_with("len(") || before.ends_with(" in") {
                    self.differs_in(
                        source,
                        reference.span(),
                        "can neither measure nor search a parallel step's result",
                    );
                }
            }
            _ => {}
        }
        visits
    }

    fn undefined(&mut self, source: &mut Source<'_, 'd>, name: &str, span: Range<usize>) {
        let message = format!("Reference error: step {} is not defined.", quote(name));
        if !source.is_news(&message) || self.outline.may_expand_to(name) {
            return;
        }
        let near = self.did_you_mean(name, self.outline.names());
        // An earlier step that has lost its name is already a finding, and is likely the one meant.
        let follows_unnamed =
            self.outline.first_unnamed.is_some_and(|first| source.reader.is_none_or(|at| first <= at));
        if near.is_some() || !follows_unnamed {
            let defined = listing("Defined steps", self.outline.names());
            self.diagnostics.report_in(&UNKNOWN_STEP, source.site, span, message).at_run().help(near).help(defined);
        }
    }
}
