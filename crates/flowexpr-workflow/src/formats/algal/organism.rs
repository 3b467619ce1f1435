//! The expr cells, recall cells and guards of an organism.

use flowexpr::Data;
use flowexpr::algal::{Consumer, Output};

use super::{PARSE_FAILED, divergences, envelope};
use crate::assist::view::{Name, View};
use crate::check::{Review, Site};

pub(super) fn check(review: &mut Review<'_>, top: &Site<'_>) {
    top.get("cells").iter().flat_map(Site::items).for_each(|cell| check_cell(review, &cell));
    top.get("edges").iter().flat_map(Site::items).for_each(|edge| check_edge(review, &edge));
    if review.only_looks() {
        show_ends(review, top);
    }
}

/// For an editor: each end of an edge names a cell.
fn show_ends(review: &mut Review<'_>, top: &Site<'_>) {
    let under = |key| top.get(key).into_iter().flat_map(|list| list.items());
    for end in under("edges").flat_map(|edge| ["from", "to"].map(|end| edge.get(end)?.get("cell"))).flatten() {
        let ids = under("cells").filter_map(|cell| cell.get("id"));
        review.show(&end, || {
            View::of_step_id(ids.filter_map(|id| Some(Name::step(&[id.as_str()?], id.node.span(), true))))
        });
    }
}

fn check_cell(review: &mut Review<'_>, cell: &Site<'_>) {
    let inputs = cell.get("inputs").iter().flat_map(Site::entries).map(|(port, _)| port.to_owned()).collect();
    let (key, consumer, knows_result) = match cell.get("kind").and_then(|kind| kind.as_str()) {
        Some("recall") => ("query", Consumer::Recall { inputs }, true),
        Some("expr") => match read_output(review, cell) {
            Some(output) => ("expr", Consumer::Cell { inputs, output }, true),
            // Any consumer with the same names admits the same programs.
            None => ("expr", Consumer::Recall { inputs }, false),
        },
        _ => return,
    };
    if let Some(checked) = envelope::check(review, cell, key, consumer) {
        divergences::check_optional_ports(review, cell, &checked);
        if knows_result {
            checked.check_outcome(review);
        }
    }
}

fn read_output(review: &mut Review<'_>, cell: &Site<'_>) -> Option<Output> {
    let Some(site) = cell.get("output") else {
        review.report_absent(&PARSE_FAILED, cell, "output", "this expr cell has no `output`");
        return None;
    };
    let output = Output::new(&site.node.to_data().ok()?);
    output.inspect_err(|error| _ = review.report(&PARSE_FAILED, &site, error.message())).ok()
}

fn check_edge(review: &mut Review<'_>, edge: &Site<'_>) {
    let Some(guard) = edge.get("guard").filter(|guard| guard.node.as_scalar() != Some(&Data::Null)) else { return };
    let has_expr = guard.get("expr").is_some();
    if edge.get("on").and_then(|on| on.as_str()) == Some("fail") {
        review.report(&PARSE_FAILED, &guard, r#"an edge with `"on": "fail"` cannot have a guard"#);
    } else if let Some(rival) = ["equals", "field"].into_iter().find(|&key| has_expr && guard.get(key).is_some()) {
        review.report(&PARSE_FAILED, &guard, format!("a guard cannot have both `expr` and `{rival}`"));
    }
    if has_expr && let Some(checked) = envelope::check(review, &guard, "expr", Consumer::Guard) {
        checked.check_outcome(review);
    }
}
