//! Checks the graph that the `needs` of the jobs make.

use flowexpr::internals::suggest::quote;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::conditions::Guard;
use super::editor::view_of_jobs;
use super::scope::FileScope;
use crate::formats::github::model::{Job, Workflow, has_expression};
use crate::formats::github::rules::{NEEDS_CYCLE, TRANSITIVE_SKIP, UNKNOWN_NEED};
use crate::lint::Diagnostics;

/// `guards` has what the `if` of each job does.
pub(super) fn check_needs(
    diagnostics: &mut Diagnostics<'_>,
    file: &FileScope,
    workflow: &Workflow<'_>,
    guards: &[Guard],
) {
    let groups = groups(workflow);
    let mut group_of = vec![0; workflow.jobs.len()];
    for (group, members) in groups.iter().enumerate() {
        members.iter().for_each(|job| group_of[job.index()] = group);
    }
    let mut has_cycle = false;
    for (at, job) in workflow.jobs.iter().enumerate() {
        for need in &job.needs {
            diagnostics.show(&need.site, || view_of_jobs(file, job.id));
            let name = quote(&need.text);
            match workflow.position(&need.text) {
                None if has_expression(need.site.text()) => {}
                None => {
                    let others = || file.jobs.texts().filter(|&id| id != job.id);
                    let hint = diagnostics.hint(&need.text, "other jobs", others);
                    let list = need.text.contains([',', ' ']);
                    let message = format!("there is no job {name}");
                    diagnostics
                        .report_name(&UNKNOWN_NEED, &need.site, message, hint)
                        .help(list.then_some("write several jobs as a list, as in `[a, b]`"));
                }
                Some(needed) if group_of[needed] == group_of[at] => {
                    let own = quote(job.id);
                    let message = match needed == at {
                        true => format!("{own} needs itself"),
                        false => {
                            format!("{own} needs {name}, which cannot start before {own} ends")
                        }
                    };
                    diagnostics.report(&NEEDS_CYCLE, &need.site, message);
                    has_cycle = true;
                }
                Some(_) => {}
            }
        }
    }
    if !has_cycle {
        let order = groups.iter().flatten().map(|job| job.index());
        warn_of_transitive_skips(diagnostics, workflow, guards, order);
    }
}

/// Groups the jobs that lie on a cycle together. A group comes after those that it needs.
fn groups(workflow: &Workflow<'_>) -> Vec<Vec<NodeIndex>> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> = workflow.jobs.iter().map(|_| graph.add_node(())).collect();
    for (job, &node) in workflow.jobs.iter().zip(&nodes) {
        for need in workflow.needs_of(job) {
            graph.add_edge(node, nodes[need], ());
        }
    }
    kosaraju_scc(&graph)
}

/// The implied `success()` looks at all ancestors, so a skip passes through a job that runs anyway. `order` has each job
/// after its needs.
fn warn_of_transitive_skips(
    diagnostics: &mut Diagnostics<'_>,
    workflow: &Workflow<'_>,
    guards: &[Guard],
    order: impl Iterator<Item = usize>,
) {
    // For each job, this is an ancestor that its own `if` can skip.
    let mut skippable = vec![None; workflow.jobs.len()];
    for at in order {
        let job = &workflow.jobs[at];
        skippable[at] = workflow
            .needs_of(job)
            .find_map(|need| guards[need].can_skip.then_some(need).or(skippable[need]));
        let passage = job.needs.iter().find_map(|entry| {
            let need = workflow.position(&entry.text)?;
            Some((
                entry,
                skippable[need].filter(|_| guards[need].outlasts_skips)?,
            ))
        });
        if let Some((entry, source)) = passage.filter(|_| !guards[at].tests_status) {
            let (need, source) = (&entry.text, quote(workflow.jobs[source].id));
            let message = format!(
                "{} is skipped whenever {source} is, even if {} runs",
                quote(job.id),
                quote(need)
            );
            diagnostics.report(&TRANSITIVE_SKIP, &entry.site, message).help([
                "without a status function in its `if`, a job runs only if all its ancestors succeeded".to_owned(),
                way_past_skips(job),
            ]);
        }
    }
}

/// The condition that runs `job` after a skipped ancestor. It tests every need, since any of them may be a gate.
fn way_past_skips(job: &Job<'_>) -> String {
    let needs = job.needs.iter();
    let tests = needs.map(|need| format!(" && needs.{}.result == 'success'", need.text));
    let tests = String::from_iter(tests);
    match job.condition {
        Some(_) => {
            format!("to run it all the same, make its `if` `${{{{ !cancelled(){tests} && (…) }}}}`")
        }
        None => format!("to run it all the same, write `if: ${{{{ !cancelled(){tests} }}}}`"),
    }
}
