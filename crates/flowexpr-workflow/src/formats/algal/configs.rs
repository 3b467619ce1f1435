//! Checks the scorers and the axes of foundry and bench configs.

use std::collections::HashSet;

use flowexpr::algal::Consumer;
use flowexpr::internals::suggest::quote;

use super::{PARSE_FAILED, envelope};
use crate::document::Site;
use crate::lint::{Diagnostics, Keys};

const MOST_AXES: usize = 8;
const CONFIG: Keys = Keys::of(&[
    "contract",
    "scorer",
    "axes",
    "cases",
    "candidates",
    "systems",
]);

pub(super) fn check_foundry(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    CONFIG.check(diagnostics, top);
    Keys::of(&["id", "split", "args", "expect"]).check_under(diagnostics, top, "cases");
    if top.given("scorer").is_some()
        && let Some(checked) = envelope::check(diagnostics, top, "scorer", Consumer::Scorer)
    {
        checked.check_outcome(diagnostics);
    }
}

pub(super) fn check_bench(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    check_foundry(diagnostics, top);
    let Some(axes) = top.given("axes") else {
        return;
    };
    if !(1..=MOST_AXES).contains(&axes.items().count()) {
        diagnostics.report(
            &PARSE_FAILED,
            &axes,
            format!("`axes` must be a list of 1 to {MOST_AXES} axes"),
        );
    }
    let mut names = HashSet::new();
    for axis in axes.items() {
        check_axis(diagnostics, &axis, &mut names);
    }
}

/// Checks one axis of a bench config. `names` holds the names of the earlier axes.
fn check_axis<'d>(
    diagnostics: &mut Diagnostics<'_>,
    axis: &Site<'d>,
    names: &mut HashSet<&'d str>,
) {
    const DIRECTIONS: &str = "an axis needs `up` or `down` as its `dir`";
    if !axis.is_map() {
        diagnostics.report(
            &PARSE_FAILED,
            axis,
            "an axis must be an object with `name`, `dir` and `expr`",
        );
        return;
    }
    Keys::of(&["name", "dir", "expr"]).check(diagnostics, axis);
    let repeated = axis
        .get("name")
        .filter(|name| name.as_str().is_some_and(|name| !names.insert(name)));
    match (axis.get("dir"), repeated) {
        (None, _) => _ = diagnostics.report_absent(&PARSE_FAILED, axis, "dir", DIRECTIONS),
        (Some(dir), _) if !matches!(dir.as_str(), Some("up" | "down")) => {
            diagnostics.report(&PARSE_FAILED, &dir, DIRECTIONS);
        }
        (_, Some(name)) => {
            let message = format!("an earlier axis is called {}", quote(name.text()));
            diagnostics.report(&PARSE_FAILED, &name, message);
        }
        _ => {}
    }
    if let Some(checked) = envelope::check(diagnostics, axis, "expr", Consumer::Axis) {
        checked.check_outcome(diagnostics);
    }
}
