//! Reads of the output of a step that may have been skipped.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use flowexpr::Program;
use flowexpr::internals::{ExprView, Reference, suggest, tree};

use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::MAYBE_SKIPPED;

#[derive(Clone)]
pub struct Skips<'s> {
    /// The steps that may end without an output, each with the reason.
    conditional: &'s HashMap<&'s str, &'s str>,
    /// Those that the `when` of the reading step, or of a group around it, tests.
    tested: HashSet<String>,
}

impl<'s> Skips<'s> {
    pub fn of(conditional: &'s HashMap<&'s str, &'s str>) -> Self {
        Self {
            conditional,
            tested: HashSet::new(),
        }
    }

    /// From here on, the steps that `when` tests count as having run.
    pub fn note_tests(&mut self, when: &Program) {
        self.tested.extend(
            when.references()
                .iter()
                .filter_map(tested_step)
                .map(str::to_owned),
        );
    }

    pub fn note_completed(&mut self, id: &str) {
        self.tested.insert(id.to_owned());
    }

    /// Warns once for each step whose output the string at `site` reads without a test.
    pub fn check(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, program: &Program) {
        if self.conditional.is_empty() {
            return;
        }
        let references = program.references();
        let mut warned = HashSet::new();
        for expression in tree(program).interpolations() {
            let inside = within(&references, &expression.span());
            let mut tested = tested_first(inside, expression);
            for reference in inside {
                tested.extend(tested_step(reference));
                if let Some(id) = step_of(reference, "output")
                    && let Some(reason) = self.conditional.get(id)
                    && !tested.contains(id)
                    && !self.tested.contains(id)
                    && warned.insert(id)
                {
                    let message = format!("the step {} {reason}", suggest::quote(id));
                    let help =
                        "add `| default(…)`, or first test that its `status` is `'completed'`";
                    diagnostics
                        .report_in(&MAYBE_SKIPPED, site, reference.span(), message)
                        .help([help]);
                }
            }
        }
    }
}

/// The references that start in `span`.
fn within<'r>(references: &'r [Reference], span: &Range<usize>) -> &'r [Reference] {
    let before = |offset| references.partition_point(|reference| reference.span().start < offset);
    &references[before(span.start)..before(span.end)]
}

/// The steps that the conditionals of `expression` test.
fn tested_first<'r>(references: &'r [Reference], expression: ExprView<'_>) -> HashSet<&'r str> {
    expression
        .walk()
        .flat_map(ExprView::conditions)
        .flat_map(|test| within(references, &test.span()))
        .filter_map(tested_step)
        .collect()
}

/// The `id` in `steps.id.member`.
fn step_of<'r>(reference: &'r Reference, member: &str) -> Option<&'r str> {
    reference
        .key(1)
        .filter(|_| reference.key(0) == Some("steps") && reference.key(2) == Some(member))
}

/// The step of which `reference` asks whether it ran: by its status, or by its output under `exists` or `default`.
fn tested_step(reference: &Reference) -> Option<&str> {
    step_of(reference, "status").or(step_of(reference, "output").filter(|_| reference.is_caught))
}
