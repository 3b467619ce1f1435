//! Reads of a step that a decision may have passed over.

use std::collections::HashMap;

use flowexpr::suggest::quote;

use super::fields::Read;
use super::flow::Flow;
use super::steps::{Step, StepList};
use crate::lint::Diagnostics;
use crate::lint::rules::MAYBE_SKIPPED;

/// `reads` are those that are allowed, each with the step that it reads.
pub(super) fn check<'d>(
    diagnostics: &mut Diagnostics<'d>,
    list: &StepList<'d>,
    flow: &Flow,
    mut reads: Vec<(&Step<'d>, &Read<'_, 'd>)>,
) {
    reads.retain(|(_, read)| !read.reference.is_caught && read.accessor() != Some("allVisits"));
    let pairs: Vec<_> = reads.iter().map(|(source, read)| (source.index, read.reader.index)).collect();
    let has_run = flow.graph.precedes(&pairs, |step| &flow.choosers[step]);
    let (gates, rivals) = (gates(list, flow), rival_needs(list, flow));
    for ((source, read), has_run) in reads.into_iter().zip(has_run) {
        let Some(gate) = gates[source.index] else { continue };
        let reader = quote(read.reader.id);
        let help = if !has_run {
            "give it a fallback with `coalesce`".to_owned()
        } else if rivals.get(&(read.reader.index, gate)).is_some_and(|&(_, are_several)| are_several) {
            format!("{reader} waits for two steps of which only one runs; let a decision after each lead to it")
        } else {
            continue;
        };
        let (source, decision) = (quote(source.id), quote(list.steps[gate].id));
        let message = format!("{source} may not have run, since the decision {decision} can go another way");
        diagnostics.report_in(&MAYBE_SKIPPED, &read.site, read.reference.span(), message).help([help]);
    }
}

/// For each step that runs only on some branch, the decision that opens the branch.
fn gates(list: &StepList<'_>, flow: &Flow) -> Vec<Option<usize>> {
    let mut gates = vec![None; list.steps.len()];
    for component in flow.graph.components() {
        let members = || component.members.iter().copied();
        let from_outside =
            |step: usize| flow.choosers[step].iter().copied().find(|&by| !flow.graph.on_one_cycle(by, step));
        let needs = members().flat_map(|step| &list.steps[step].needs).filter_map(|need| list.get(need.id));
        let gate = members().find_map(from_outside).or_else(|| needs.into_iter().find_map(|need| gates[need.index]));
        members().for_each(|step| gates[step] = gate);
    }
    gates
}

/// For a step and a decision that runs once: a need that only this decision chooses, and whether there is another.
fn rival_needs(list: &StepList<'_>, flow: &Flow) -> HashMap<(usize, usize), (usize, bool)> {
    let mut rivals = HashMap::new();
    for step in list.distinct() {
        for need in step.needs.iter().filter_map(|need| list.get(need.id)) {
            if let [decision] = flow.choosers[need.index][..]
                && !flow.graph.on_one_cycle(decision, decision)
            {
                let (first, are_several) = rivals.entry((step.index, decision)).or_insert((need.index, false));
                *are_several |= *first != need.index;
            }
        }
    }
    rivals
}
