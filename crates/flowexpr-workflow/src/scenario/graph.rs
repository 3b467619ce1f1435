//! Draws a workflow as a graph of its steps, with the path that a run took.

use std::collections::{HashMap, HashSet};

use flowexpr::Data;
use indexmap::IndexMap;

use super::Subject;
use crate::runtime::{Report, Status};

/// A step with several runs shows the status that is latest here.
const PRECEDENCE: [Status; 6] = [
    Status::Pending,
    Status::Skipped,
    Status::Completed,
    Status::Running,
    Status::Cancelled,
    Status::Failed,
];

/// A workflow as one run left it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// Each step's id in the file, and its status.
    pub steps: Vec<(String, Status)>,
    /// How often each of the [`steps`](Self::steps) ran. Every item, round, attempt and visit counts.
    pub runs: Vec<usize>,
    /// The edges. Two steps may have several between them, such as plain order and a jump.
    pub ways: Vec<GraphEdge>,
}

/// How a run can get from one step to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEdge {
    /// The index in [`Graph::steps`] of the step that the edge leaves.
    pub from: usize,
    /// The index of the step that it leads to.
    pub to: usize,
    /// The conditions or keys by which a run jumps along it.
    pub jumps: Vec<String>,
    /// Whether the run went along it.
    pub is_taken: bool,
}

impl Subject {
    /// Its steps with their statuses in `report`, and the edges between them.
    pub fn graph(&self, report: &Report) -> Graph {
        let outline = self.outline();
        let rank = |status: &Status| PRECEDENCE.iter().position(|other| other == status);
        let mut statuses: IndexMap<_, _> = outline
            .steps
            .iter()
            .filter(|step| !step.is_in_job)
            .map(|step| (&*step.id, Status::Pending))
            .collect();
        let mut reached = HashSet::new();
        let mut departures = HashSet::new();
        for step in report.steps.iter().filter(|step| step.is_outermost()) {
            if !step.is_part {
                let status = statuses.entry(&step.name).or_insert(Status::Pending);
                *status = std::cmp::max_by_key(*status, step.status, rank);
            }
            if step.was_reached {
                reached.insert(step.name.as_str());
                departures.insert((
                    step.name.as_str(),
                    step.exit.as_deref(),
                    step.next.as_deref(),
                ));
            }
        }
        // Jumps to one step share an edge, but the one that the run took stands apart, as does plain order.
        let mut ways = IndexMap::new();
        for edge in &outline.edges {
            let start = edge.from.as_str();
            let end = edge.to.as_str();
            let label = edge.jump.as_deref();
            let Some((from, to)) = statuses.get_index_of(start).zip(statuses.get_index_of(end))
            else {
                continue;
            };
            let has_left = if edge.is_dependency {
                reached.contains(start)
            } else {
                departures.contains(&(start, label, None))
            };
            let is_taken = has_left && reached.contains(end)
                || departures.contains(&(start, label, Some(end)));
            let way = GraphEdge {
                from,
                to,
                jumps: Vec::new(),
                is_taken,
            };
            ways.entry((from, to, label.is_some(), is_taken))
                .or_insert(way)
                .jumps
                .extend(label.map(|label| report.secret_texts.mask(label).into_owned()));
        }
        let counts = runs(report);
        let runs = statuses
            .keys()
            .map(|id| counts.get(id).copied().unwrap_or(0))
            .collect();
        let steps = statuses
            .into_iter()
            .map(|(id, status)| (id.to_owned(), status))
            .collect();
        Graph {
            steps,
            runs,
            ways: ways.into_values().collect(),
        }
    }
}

/// How often each step ran, by its id in the file.
fn runs(report: &Report) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for (at, step) in report.steps.iter().enumerate() {
        // An entry that is followed by its own parts only sums them up.
        let has_parts = report.steps.get(at + 1).is_some_and(|next| {
            next.is_part && next.name == step.name && next.id.starts_with(&step.id)
        });
        if !has_parts && !matches!(step.status, Status::Pending | Status::Skipped) {
            *counts.entry(step.name.as_str()).or_default() += 1;
        }
    }
    counts
}

impl Graph {
    /// The graph as a map of `steps`, each with `id`, `status` and `runs`, and `ways`, each with the ids `from` and
    /// `to`, `jumps` and `taken`.
    pub fn to_json(&self) -> Data {
        let step = |((id, status), &runs): (&(String, Status), &usize)| {
            Data::map([
                ("id", id.as_str().into()),
                ("status", status.name().into()),
                ("runs", (runs as u64).into()),
            ])
        };
        let way = |way: &GraphEdge| {
            Data::map([
                ("from", self.steps[way.from].0.as_str().into()),
                ("to", self.steps[way.to].0.as_str().into()),
                (
                    "jumps",
                    Data::list(way.jumps.iter().map(|jump| jump.as_str().into())),
                ),
                ("taken", Data::Bool(way.is_taken)),
            ])
        };
        Data::map([
            (
                "steps",
                Data::list(self.steps.iter().zip(&self.runs).map(step)),
            ),
            ("ways", Data::list(self.ways.iter().map(way))),
        ])
    }
}
