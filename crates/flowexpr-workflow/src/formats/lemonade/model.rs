//! The model of a recipe, which the check, the run and the editor all work from.
//!
//! Reading never fails and reports nothing: a field that is empty or has the wrong type is left out, and `check` says
//! so.

use std::collections::HashMap;

use flowexpr::Data;

use crate::document::Site;

pub(super) struct Recipe<'d> {
    /// The inputs of a job that is given none.
    pub inputs: Option<Data>,
    /// The object that has the member `steps`.
    pub holder: Site<'d>,
    pub steps: Vec<Step<'d>>,
    /// Of steps with the same id this has the last, so that the repeated id causes no second finding.
    positions: HashMap<&'d str, usize>,
}

impl<'d> Recipe<'d> {
    pub fn read(top: &Site<'d>) -> Self {
        let holder = holder_of_steps(top);
        let steps: Vec<_> = holder.items_at("steps").map(Step::read).collect();
        let positions = steps
            .iter()
            .enumerate()
            .filter_map(|(at, step)| Some((step.name()?, at)))
            .collect();
        Self {
            inputs: top
                .node
                .get("inputs")
                .and_then(|inputs| inputs.to_data().ok()),
            holder,
            steps,
            positions,
        }
    }

    /// Returns the position of the step with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }
}

/// Returns `definition` if that has the member `steps`, or else the recipe itself.
pub(super) fn holder_of_steps<'d>(top: &Site<'d>) -> Site<'d> {
    top.get("definition")
        .filter(|definition| definition.has("steps"))
        .unwrap_or_else(|| top.clone())
}

pub(super) struct Step<'d> {
    pub site: Site<'d>,
    pub id: Option<Site<'d>>,
    pub op: Option<Site<'d>>,
    pub when: Option<Site<'d>>,
    pub params: Option<Site<'d>>,
    /// Each key that the step stores in the context, with its path into the output.
    pub extract: Vec<(&'d str, Site<'d>)>,
    pub branch: Vec<Case<'d>>,
    pub on_done: Option<Site<'d>>,
    pub on_fail: OnFail<Site<'d>>,
}

impl<'d> Step<'d> {
    fn read(site: Site<'d>) -> Self {
        let on_fail = match site.get("on_fail").filter(|field| field.as_str().is_some()) {
            Some(field) if field.text() == "continue" => OnFail::Continue,
            Some(field) if field.text() != "abort" => OnFail::Jump(field),
            _ => OnFail::Abort,
        };
        let case = |site| Case {
            when: filled(&site, "when"),
            goto: filled(&site, "goto"),
            site,
        };
        Self {
            id: filled(&site, "id"),
            op: filled(&site, "op"),
            when: filled(&site, "when"),
            params: site.get("params").filter(Site::is_map),
            extract: site.entries_at("extract").collect(),
            branch: site.items_at("branch").map(case).collect(),
            on_done: filled(&site, "on_done"),
            on_fail,
            site,
        }
    }

    pub fn name(&self) -> Option<&'d str> {
        self.id.as_ref()?.as_str()
    }

    /// Returns the keys that the step writes into the context when it succeeds.
    pub fn stores(&self) -> impl Iterator<Item = &'d str> {
        self.name()
            .into_iter()
            .chain(self.extract.iter().map(|&(key, _)| key))
    }
}

/// A case of a step's `branch`. A case without a `when` always holds.
pub(super) struct Case<'d> {
    pub site: Site<'d>,
    pub when: Option<Site<'d>>,
    pub goto: Option<Site<'d>>,
}

/// What a job does when the op of a step fails. The `Target` of a jump is an id, or in a run a position.
pub(super) enum OnFail<Target> {
    Abort,
    Continue,
    Jump(Target),
}

/// Returns the string under `key`, unless it is empty, which the server takes for absent.
fn filled<'d>(parent: &Site<'d>, key: &str) -> Option<Site<'d>> {
    parent.get(key).filter(Site::has_text)
}
