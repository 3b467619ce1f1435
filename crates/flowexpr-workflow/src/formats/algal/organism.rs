//! Checks the expr cells, the recall cells and the guards of an organism, and that its edges name cells that exist.

use flowexpr::algal::{Consumer, Output};
use flowexpr::internals::suggest::{self, Hint};
use indexmap::IndexSet;

use super::{PARSE_FAILED, UNKNOWN_CELL, divergences, envelope};
use crate::document::Site;
use crate::lint::{DefinedName, Diagnostics, Keys, View, lints};

const ORGANISM: Keys = Keys {
    usual: &["key", "name"],
    ..Keys::of(&["contract", "budgets", "interface", "cells", "edges"])
};
const CELL: Keys = Keys {
    usual: &["outputs", "prompt", "fn"],
    ..Keys::of(&["id", "kind", "inputs", "output", "expr", "query"])
};
const PORT: Keys = Keys::of(&["type", "optional", "many"]);
const EDGE: Keys = Keys {
    synonyms: &[("guard", &["if", "when", "condition"])],
    ..Keys::of(&["from", "to", "guard", "on"])
};
const END: Keys = Keys::of(&["cell", "port"]);
const GUARD: Keys = Keys {
    synonyms: &[("expr", &["expression", "program"])],
    ..Keys::of(&["expr", "equals", "field"])
};

/// A search for a suggestion compares a name with up to a thousand others, so one file gets only so many.
const MOST_SEARCHES: usize = 100;

pub(super) fn check(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    ORGANISM.check(diagnostics, top);
    Keys::of(&["inputs", "outputs"]).check_under(diagnostics, top, "interface");
    lints::empty_workflow(diagnostics, top, "cells");
    for cell in top.items_at("cells") {
        check_cell(diagnostics, &cell);
    }
    for edge in top.items_at("edges") {
        check_edge(diagnostics, &edge);
    }
    if diagnostics.is_for_editor() {
        show_ends(diagnostics, top);
    } else {
        check_ends(diagnostics, top);
    }
}

/// The ends of the edges, and the ports of the interface. Each names a cell and one of its ports.
fn ends<'d>(top: &Site<'d>) -> impl Iterator<Item = Site<'d>> + use<'d> {
    let of_edges = top
        .items_at("edges")
        .flat_map(|edge| ["from", "to"].map(|end| edge.get(end)))
        .flatten();
    let sides = top.entries_at("interface");
    let of_interface = sides
        .flat_map(|(_, side)| side.entries())
        .map(|(_, end)| end);
    of_edges.chain(of_interface)
}

/// Warns of each end of an edge, and each port of the interface, that names no cell.
fn check_ends(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    let ids: IndexSet<_> = top
        .items_at("cells")
        .filter_map(|cell| cell.str_at("id"))
        .collect();
    let mut searches = 0..MOST_SEARCHES;
    for end in ends(top) {
        END.check(diagnostics, &end);
        if let Some(cell) = end.get("cell")
            && let Some(id) = cell.as_str().filter(|id| !ids.contains(id))
        {
            let hint = searches
                .next()
                .and_then(|_| Hint::among(id, "cells", || ids.iter().copied()));
            diagnostics.report_name(
                &UNKNOWN_CELL,
                &cell,
                format!("there is no cell {}", suggest::quote(id)),
                hint,
            );
        }
    }
}

/// Offers an editor the ids of the cells, where the caret is in the end of an edge.
fn show_ends(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    for end in ends(top) {
        END.check(diagnostics, &end);
        let Some(end) = end.get("cell") else { continue };
        let ids = top.items_at("cells").filter_map(|cell| cell.get("id"));
        diagnostics.show(&end, || {
            View::of_step_id(
                ids.filter_map(|id| Some(DefinedName::step(&[id.as_str()?], id.node.span(), true))),
            )
        });
    }
}

fn check_cell(diagnostics: &mut Diagnostics<'_>, cell: &Site<'_>) {
    CELL.check(diagnostics, cell);
    for (_, port) in cell.entries_at("inputs") {
        PORT.check(diagnostics, &port);
    }
    let inputs = cell
        .entries_at("inputs")
        .map(|(port, _)| port.to_owned())
        .collect();
    let (key, consumer, knows_result) = match cell.str_at("kind") {
        Some("recall") => ("query", Consumer::Recall { inputs }, true),
        Some("expr") => match read_output(diagnostics, cell) {
            Some(output) => ("expr", Consumer::Cell { inputs, output }, true),
            // Any consumer with the same names admits the same programs.
            None => ("expr", Consumer::Recall { inputs }, false),
        },
        _ => return,
    };
    if let Some(checked) = envelope::check(diagnostics, cell, key, consumer) {
        divergences::check_optional_ports(diagnostics, cell, &checked);
        if knows_result {
            checked.check_outcome(diagnostics);
        }
    }
}

/// Reads the type that an expr cell declares for its result, and reports it if it is absent or malformed.
fn read_output(diagnostics: &mut Diagnostics<'_>, cell: &Site<'_>) -> Option<Output> {
    let Some(site) = cell.get("output") else {
        diagnostics.report_absent(
            &PARSE_FAILED,
            cell,
            "output",
            "this expr cell has no `output`",
        );
        return None;
    };
    let output = Output::new(&site.node.to_data().ok()?);
    output
        .inspect_err(|error| _ = diagnostics.report(&PARSE_FAILED, &site, error.message()))
        .ok()
}

fn check_edge(diagnostics: &mut Diagnostics<'_>, edge: &Site<'_>) {
    EDGE.check(diagnostics, edge);
    GUARD.check_under(diagnostics, edge, "guard");
    let Some(guard) = edge.given("guard") else {
        return;
    };
    let has_expr = guard.has("expr");
    if edge.str_at("on") == Some("fail") {
        diagnostics.report(
            &PARSE_FAILED,
            &guard,
            r#"an edge with `"on": "fail"` cannot have a guard"#,
        );
    } else if let Some(rival) = ["equals", "field"]
        .into_iter()
        .find(|&key| has_expr && guard.has(key))
    {
        diagnostics.report(
            &PARSE_FAILED,
            &guard,
            format!("a guard cannot have both `expr` and `{rival}`"),
        );
    }
    if has_expr && let Some(checked) = envelope::check(diagnostics, &guard, "expr", Consumer::Guard)
    {
        checked.check_outcome(diagnostics);
    }
}
