//! Completes the keys of a scenario that may be half written.

use flowexpr::Completion;

use super::keys::KeyPlace;
use crate::document::{Site, YamlVersion};
use crate::lint::view::map_with_key_at;
use crate::scenario::Subject;

/// What a scenario says of the [`Subject`] that it is played on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScenarioTarget<'s> {
    /// The workflow's file, relative to the scenario's own.
    pub workflow: Option<&'s str>,
    /// The id of the cell, if the format of the workflow has cells.
    pub cell: Option<&'s str>,
    /// The names of the roots that the scenario supplies.
    pub roots: Vec<String>,
}

/// The keys that may stand at the byte `offset` of a scenario. If `compile` gives the scenario's subject, they include
/// its inputs, the ids of its steps and the fields of their types.
///
/// ```
/// use flowexpr::Dialect;
/// use flowexpr_workflow::{Profile, Subject, complete_scenario};
///
/// let (workflow, scenario) = ("flow: 1\nsteps: [{id: page}]\n", "results:\n  pa");
/// let offered = complete_scenario(scenario, scenario.len(), |target| {
///     Subject::compile(workflow, Dialect::Flow, target.cell, &Profile::default()).ok()
/// });
/// assert_eq!(offered[0].insert, "page: ");
/// ```
pub fn complete_scenario(
    text: &str,
    offset: usize,
    compile: impl FnOnce(&ScenarioTarget<'_>) -> Option<Subject>,
) -> Vec<Completion> {
    let completions = KeyPlace::at(text, offset).and_then(|place| {
        let (document, caret) = place.read(YamlVersion::V1_2)?;
        let top = Site::top(document.root());
        let map = map_with_key_at(top.clone(), caret)?;
        let subject = compile(&ScenarioTarget {
            workflow: top.str_at("workflow"),
            cell: top.str_at("cell"),
            roots: top
                .entries_at("roots")
                .map(|(name, _)| name.into())
                .collect(),
        });
        let keys = crate::scenario::keys_at(&map, subject.as_ref());
        Some(place.completions(map.node, keys))
    });
    completions.unwrap_or_default()
}
