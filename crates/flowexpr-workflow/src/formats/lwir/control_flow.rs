//! The order in which the steps of a list can run, and its faults: loops that cannot repeat, deadlocks, and several
//! ends.

use std::collections::HashSet;

use flowexpr::internals::suggest::{listing, quote};

use super::graph::{Component, Condensation, StepPair};
use super::model::{Step, StepList};
use super::rules;
use super::scope::Scope;
use crate::document::Site;
use crate::lint::Diagnostics;

pub(super) struct ControlFlow {
    /// Its edges lead from a need to the step that lists it, and from a decision to its targets.
    pub graph: Condensation,
    /// This graph has only the edges of needs.
    pub needs: Condensation,
    /// For each step, these are the decisions that may choose it.
    pub deciders: Vec<Vec<usize>>,
    /// For each step, this is one of its deciders that does not depend on it through `needs`.
    independent_decider: Vec<Option<usize>>,
    need_edges: Vec<StepPair>,
}

impl ControlFlow {
    pub fn of(list: &StepList<'_>) -> Self {
        let count = list.steps.len();
        let mut need_edges = Vec::new();
        let mut choices = Vec::new();
        for step in list.distinct() {
            need_edges.extend(
                step.needs
                    .iter()
                    .filter_map(|need| Some((list.index_of(need.text())?, step.index))),
            );
            choices.extend(
                step.targets()
                    .filter_map(|id| Some((step.index, list.index_of(id)?))),
            );
        }
        choices.sort_unstable();
        choices.dedup();
        let backwards: Vec<_> = choices
            .iter()
            .map(|&(decision, target)| (target, decision))
            .collect();
        let mut deciders = vec![Vec::new(); count];
        let mut independent_decider = vec![None; count];
        let needs = Condensation::new(count, &need_edges);
        for (&(target, decision), depends) in backwards.iter().zip(needs.leads(&backwards)) {
            deciders[target].push(decision);
            if !depends {
                independent_decider[target].get_or_insert(decision);
            }
        }
        choices.extend(&need_edges);
        Self {
            graph: Condensation::new(count, &choices),
            needs,
            deciders,
            independent_decider,
            need_edges,
        }
    }

    pub fn is_target(&self, step: &Step<'_>) -> bool {
        !self.deciders[step.index].is_empty()
    }

    /// Finds the steps that could wait forever: no decision chooses them, and they need a target that has needs of its
    /// own. Each comes with that need and with a decision that may pass the need over. Without such a decision, the
    /// need is the first step of a sound loop.
    pub fn waits_for_targets<'l, 'd>(
        &self,
        list: &'l StepList<'d>,
    ) -> impl Iterator<Item = (&'l Step<'d>, &'l Site<'d>, Option<&'l Step<'d>>)> {
        let waiting = list
            .distinct()
            .filter(|step| !step.is_decision() && !self.is_target(step));
        waiting
            .flat_map(|step| step.needs.iter().map(move |need| (step, need)))
            .filter_map(|(step, need)| {
                let target = list
                    .get(need.text())
                    .filter(|target| self.is_target(target) && !target.needs.is_empty())?;
                Some((
                    step,
                    need,
                    self.independent_decider[target.index].map(|decision| &list.steps[decision]),
                ))
            })
    }

    pub fn check(&self, diagnostics: &mut Diagnostics<'_>, scope: &Scope<'_, '_>) {
        for need in scope
            .list
            .distinct()
            .flat_map(|step| &step.needs)
            .filter(|need| scope.visible(need.text()).is_none())
        {
            let (message, (hint, help)) = scope.explain_unknown(diagnostics, need.text());
            diagnostics
                .report_name(&rules::MISSING_DEPENDENCY, need, message, hint)
                .help(help);
        }
        self.check_cycles(diagnostics, scope.list);
        self.check_deadlocks(diagnostics, scope.list);
        check_terminals(diagnostics, scope);
    }

    fn check_cycles(&self, diagnostics: &mut Diagnostics<'_>, list: &StepList<'_>) {
        let ids = |steps: &[usize]| listing(steps.iter().map(|&index| list.steps[index].id));
        let mut report = |step: usize, message: String, help: &str| {
            let finding =
                diagnostics.report(&rules::INVALID_CYCLE, &list.steps[step].id_site(), message);
            finding.filed_under(list.site.path()).help([help]);
        };
        let has_decision = |cycle: &Component| {
            cycle
                .members
                .iter()
                .any(|&step| list.steps[step].is_decision())
        };
        let needs_itself = |cycle: &Component| {
            format!(
                "`needs` go round in a circle through {}",
                ids(&cycle.members)
            )
        };
        let use_a_decision =
            "remove one of the needs; only a decision can lead back to an earlier step";

        let mut reported = HashSet::new();
        for cycle in self.graph.cycles() {
            let once: Vec<_> = cycle
                .members
                .iter()
                .copied()
                .filter(|&step| list.steps[step].max_visits < 2.0)
                .collect();
            let Some(&first) = once.first() else { continue };
            reported.insert(self.graph.component_of[first]);
            if has_decision(cycle) {
                let message = format!(
                    "the loop through {} has a step that may run only once",
                    ids(&cycle.members)
                );
                report(
                    first,
                    message,
                    &format!("set `maxVisits` to 2 or more in {}", ids(&once)),
                );
            } else {
                report(first, needs_itself(cycle), use_a_decision);
            }
        }
        // A loop that has a decision may still hold a circle of plain needs, which shows without the decisions' edges.
        let edges: Vec<_> = self
            .need_edges
            .iter()
            .copied()
            .filter(|&(from, _)| !list.steps[from].is_decision())
            .collect();
        for cycle in Condensation::new(list.steps.len(), &edges).cycles() {
            if !reported.contains(&self.graph.component_of[cycle.members[0]]) {
                report(cycle.members[0], needs_itself(cycle), use_a_decision);
            }
        }
    }

    fn check_deadlocks(&self, diagnostics: &mut Diagnostics<'_>, list: &StepList<'_>) {
        for (step, need, decision) in self.waits_for_targets(list) {
            let Some((decision, needs)) = decision.zip(step.site.get("needs")) else {
                continue;
            };
            let step = quote(step.id);
            let target = quote(need.text());
            let decision = quote(decision.id);
            let message = format!(
                "{step} waits for {target}, which the decision {decision} may never choose"
            );
            let help = format!("add a decision that needs {target} and leads to {step}");
            diagnostics
                .report(&rules::TARGET_NEEDED, need, message)
                .filed_under(needs.path())
                .help([help]);
        }
    }
}

/// Reports a list in which more than one step could give the output.
fn check_terminals(diagnostics: &mut Diagnostics<'_>, scope: &Scope<'_, '_>) {
    let terminals = scope.list.terminals();
    let [_, second, ..] = &terminals[..] else {
        return;
    };
    let names = listing(terminals.iter().map(|step| step.id));
    let message = format!("only one step can give the output, but nothing follows {names}");
    let finding = diagnostics
        .report(&rules::AMBIGUOUS_TERMINAL, &second.id_site(), message)
        .filed_under(scope.list.site.path());
    finding.help(["list the others in the `needs` of the step that comes last"]);
    if scope.is_body() {
        finding.at_run();
    }
}
