//! Cycles and reachability among the steps of a list.
//!
//! The graph is reduced to its strongly connected components, in topological order. Questions are then answered for 64
//! sources at a time, by one sweep of bit masks over only the stretch between those sources and their furthest goal.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// An edge or a question from one step to another, by their positions in the list.
pub(super) type StepPair = (usize, usize);

/// A strongly connected component: the steps of one loop, or a single step.
pub(super) struct Component {
    /// The steps are in the order of the list.
    pub members: Vec<usize>,
    pub has_cycle: bool,
    /// The other components with an edge into this one.
    entered_from: Vec<usize>,
}

/// A graph of steps, reduced to its strongly connected components.
pub(super) struct Condensation {
    /// Each comes after those that lead to it.
    pub components: Vec<Component>,
    /// For each step, this is the position of its component.
    pub component_of: Vec<usize>,
}

impl Condensation {
    pub fn new(steps: usize, edges: &[StepPair]) -> Self {
        let mut graph = DiGraph::<(), (), usize>::with_capacity(steps, edges.len());
        for _ in 0..steps {
            graph.add_node(());
        }
        graph.extend_with_edges(edges);
        let mut components = Vec::new();
        let mut component_of = vec![0; steps];
        // Unlike `tarjan_scc`, `kosaraju_scc` does not recurse, so a long chain cannot overflow the stack.
        for members in kosaraju_scc(&graph).into_iter().rev() {
            let mut members: Vec<_> = members.into_iter().map(NodeIndex::index).collect();
            members.sort_unstable();
            for &member in &members {
                component_of[member] = components.len();
            }
            components.push(Component {
                members,
                has_cycle: false,
                entered_from: Vec::new(),
            });
        }
        for &(from, to) in edges {
            let from = component_of[from];
            let to = component_of[to];
            if from == to {
                components[to].has_cycle = true;
            } else {
                components[to].entered_from.push(from);
            }
        }
        Self {
            components,
            component_of,
        }
    }

    pub fn cycles(&self) -> impl Iterator<Item = &Component> {
        self.components
            .iter()
            .filter(|component| component.has_cycle)
    }

    pub fn on_one_cycle(&self, first: usize, second: usize) -> bool {
        self.component_of[first] == self.component_of[second]
            && self.components[self.component_of[first]].has_cycle
    }

    /// Returns, for each pair, whether one or more edges lead from the first step to the second.
    pub fn leads(&self, pairs: &[StepPair]) -> Vec<bool> {
        self.precedes(pairs, |_| &[])
    }

    /// Works as [`leads`](Self::leads) does, except for a step outside any cycle that has `alternatives`. A run enters
    /// that step from just one of them, so only what precedes them all precedes it.
    pub fn precedes<'a>(
        &self,
        pairs: &[StepPair],
        alternatives: impl Fn(usize) -> &'a [usize],
    ) -> Vec<bool> {
        let mut answers: Vec<_> = pairs
            .iter()
            .map(|&(from, to)| self.on_one_cycle(from, to))
            .collect();
        let ends = pairs
            .iter()
            .enumerate()
            .map(|(at, &(from, to))| (self.component_of[from], self.component_of[to], at));
        let mut open: Vec<_> = ends.filter(|(source, goal, _)| source < goal).collect();
        open.sort_unstable();
        let by_source: Vec<_> = open.chunk_by(|a, b| a.0 == b.0).collect();
        for batch in by_source.chunks(u64::BITS as usize) {
            let questions = || {
                batch
                    .iter()
                    .enumerate()
                    .flat_map(|(bit, group)| group.iter().map(move |q| (1 << bit, q)))
            };
            let first = batch[0][0].0;
            let last = questions()
                .map(|(_, &(_, goal, _))| goal)
                .max()
                .unwrap_or(first);
            // Bit `n` of a component's mask says that the `n`th source of this batch precedes it.
            let mut masks = vec![0_u64; last + 1 - first];
            for (bit, &(source, ..)) in questions() {
                masks[source - first] |= bit;
            }
            for (at, component) in self.components[first..=last].iter().enumerate() {
                let mask =
                    |component: usize| component.checked_sub(first).map_or(0, |at| masks[at]);
                masks[at] |= match alternatives(component.members[0]) {
                    entries @ [_, ..] if !component.has_cycle => entries
                        .iter()
                        .fold(u64::MAX, |all, &step| all & mask(self.component_of[step])),
                    _ => component
                        .entered_from
                        .iter()
                        .fold(0, |any, &before| any | mask(before)),
                };
            }
            for (bit, &(_, goal, at)) in questions() {
                answers[at] = masks[goal - first] & bit != 0;
            }
        }
        answers
    }
}
