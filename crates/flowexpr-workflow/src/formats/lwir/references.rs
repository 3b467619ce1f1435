//! Whether a step may read the steps that it does.

use flowexpr::suggest::quote;

use super::fields::Read;
use super::flow::Flow;
use super::scope::Scope;
use super::steps::Step;
use super::{host, report_under, rules, skipped};
use crate::document::tree::Node;
use crate::lint::Diagnostics;

pub(super) fn check<'d>(diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_, 'd>, flow: &Flow, reads: &[Read<'_, 'd>]) {
    // Reads of a step of this list: those that are allowed, and those that the graph must allow.
    let (mut allowed, mut unlisted) = (Vec::new(), Vec::new());
    for read in reads {
        let Some(source) = scope.visible(read.id()) else {
            let (message, help) = scope.explain_unknown(diagnostics, read.id());
            diagnostics
                .report_in(&rules::MISSING_DEPENDENCY, &read.site, read.reference.spans[1].clone(), message)
                .help(help);
            continue;
        };
        check_output(diagnostics, read, source);
        match (read.reader.lists_need(source.id), scope.list.get(source.id)) {
            (true, own) => allowed.extend(own.map(|source| (source, read))),
            (false, Some(source)) if read.is_of_visits() => unlisted.push((source, read)),
            (false, _) => report_undeclared(diagnostics, read),
        }
    }
    let pairs: Vec<_> = unlisted.iter().map(|(source, read)| (source.index, read.reader.index)).collect();
    for ((source, read), is_exempt) in unlisted.into_iter().zip(flow.graph.leads(&pairs)) {
        if is_exempt {
            host::check_unlisted_read(diagnostics, read, flow.graph.on_one_cycle(source.index, read.reader.index));
            allowed.push((source, read));
        } else {
            report_undeclared(diagnostics, read);
        }
    }
    skipped::check(diagnostics, scope.list, flow, allowed);
}

fn report_undeclared<'d>(diagnostics: &mut Diagnostics<'d>, read: &Read<'_, 'd>) {
    let (reader, source) = (quote(read.reader.id), quote(read.id()));
    let (message, help) = if read.reader.id == read.id() {
        (format!("{reader} reads itself"), "only a step in a loop can, with `lastOutput` or `allVisits`".to_owned())
    } else {
        (format!("{reader} reads {source}, but does not need it"), format!("add {source} to the `needs` of {reader}"))
    };
    diagnostics
        .report_in(&rules::UNDECLARED_DEPENDENCY, &read.site, read.reference.spans[1].clone(), message)
        .help([help]);
}

fn check_output<'d>(diagnostics: &mut Diagnostics<'d>, read: &Read<'_, 'd>, source: &Step<'d>) {
    if read.accessor() == Some("output") && source.may_repeat() {
        let message = format!("{} may run more than once, so its `output` is ambiguous", quote(source.id));
        let finding =
            diagnostics.report_in(&rules::AMBIGUOUS_OUTPUT, &read.site, read.reference.spans[2].clone(), message);
        finding.help(["read `lastOutput` for the latest visit, or `allVisits` for all of them"]);
    }
    if let Some(output) = source.site.node.get("output")
        && output.get("mode").and_then(Node::as_str) == Some("json")
        && output.get("schema").is_none()
    {
        let message =
            format!("{} reads {}, whose `json` output has no schema", quote(read.reader.id), quote(source.id));
        let finding = report_under(diagnostics, &rules::MISSING_SCHEMA, &source.site, &["output", "schema"], message);
        finding.help(["add a `schema`; `true` accepts anything"]);
    }
}
