//! The model of an LWIR document, which the check, the run and the editor all work from.
//!
//! Reading never fails and reports nothing: what is malformed is left out or given its default, and `check` says so.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use flowexpr::{ToValue, Type};

use crate::document::{Node, Site};

/// The target that ends a list. It never names a step.
pub(super) const END: &str = "end";

/// The type of a step, which its `uses` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepKind {
    Generate,
    Tool,
    Code,
    Decision,
    Parallel,
}

pub(super) const KINDS: [(&str, StepKind); 5] = [
    ("ai.generate", StepKind::Generate),
    ("tool.call", StepKind::Tool),
    ("code.run", StepKind::Code),
    ("decision", StepKind::Decision),
    ("parallel", StepKind::Parallel),
];

/// Returns the JSON Schema of the document's input.
pub(super) fn input_schema<'d>(top: &Site<'d>) -> Option<&'d Node> {
    top.node.get("input")?.get("schema")
}

/// Returns the part of `id` that an id may not hold, if it has one.
pub(super) fn forbidden_part(id: &str) -> Option<&'static str> {
    [".", "[", "]", "@attempt_"]
        .into_iter()
        .find(|part| id.contains(part))
}

/// Returns the value at `site` if it is a number.
pub(super) fn number_at(site: &Site<'_>) -> Option<f64> {
    site.node.as_scalar()?.to_value().as_f64()
}

/// The steps of the document, or the body of a parallel step.
pub(super) struct StepList<'d> {
    pub site: Site<'d>,
    /// The steps that have a valid id.
    pub steps: Vec<Step<'d>>,
    /// The other elements of the list, which nothing can refer to.
    pub invalid: Vec<Step<'d>>,
    by_id: HashMap<&'d str, usize>,
}

impl<'d> StepList<'d> {
    /// Reads the `steps` of `owner`, which is the document or a parallel step, if they are an array.
    pub fn read(owner: &Site<'d>) -> Option<Self> {
        let site = owner.get("steps").filter(Site::is_list)?;
        let mut steps = Vec::new();
        let mut invalid = Vec::new();
        let mut by_id = HashMap::new();
        for item in site.items() {
            let mut step = Step::read(item, steps.len());
            if step.id.is_empty() || forbidden_part(step.id).is_some() {
                invalid.push(step);
            } else {
                step.is_duplicate = *by_id.entry(step.id).or_insert(step.index) != step.index;
                steps.push(step);
            }
        }
        Some(Self {
            site,
            steps,
            invalid,
            by_id,
        })
    }

    /// Returns the first step with this id.
    pub fn get(&self, id: &str) -> Option<&Step<'d>> {
        self.index_of(id).map(|index| &self.steps[index])
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Returns the steps in order, without those that repeat an earlier id.
    pub fn distinct(&self) -> impl Iterator<Item = &Step<'d>> {
        self.steps.iter().filter(|step| !step.is_duplicate)
    }

    /// Returns the steps that could give the list's output: they are no decisions, and no step needs or targets them.
    /// A step with an invalid id counts too, as long as that id is a string.
    pub fn terminals(&self) -> Vec<&Step<'d>> {
        let all = || self.steps.iter().chain(&self.invalid);
        let linked: HashSet<_> = all()
            .flat_map(|step| step.need_ids.iter().copied().chain(step.targets()))
            .collect();
        let has_id = |step: &Step<'_>| step.site.str_at("id").is_some();
        let mut terminals: Vec<_> = all()
            .filter(|step| has_id(step) && !step.is_decision() && !linked.contains(step.id))
            .collect();
        terminals.sort_by_key(|step| step.site.node.span().start);
        terminals
    }
}

pub(super) struct Step<'d> {
    pub site: Site<'d>,
    pub id: &'d str,
    /// Its position in [`StepList::steps`].
    pub index: usize,
    /// Whether an earlier step has the same id.
    pub is_duplicate: bool,
    /// It is `None` if `uses` names no type of step.
    pub kind: Option<StepKind>,
    pub needs: Vec<Site<'d>>,
    need_ids: HashSet<&'d str>,
    /// A number out of range is kept, so that one mistake causes one finding.
    pub max_visits: f64,
    /// The cases of a decision.
    pub cases: Vec<Case<'d>>,
    /// The target of a decision when none of its cases holds.
    pub default: Option<Site<'d>>,
    /// The steps of a parallel step, if it has at least one.
    pub body: Option<StepList<'d>>,
    /// The type of its entry under the root `steps`, cached once an expression has asked for it.
    pub entry_type: OnceCell<Type>,
}

impl<'d> Step<'d> {
    fn read(site: Site<'d>, index: usize) -> Self {
        let text = |key| site.str_at(key).unwrap_or_default();
        let kind = KINDS
            .iter()
            .find(|(name, _)| *name == text("uses"))
            .map(|&(_, kind)| kind);
        let needs: Vec<_> = site.items_at("needs").filter(Site::has_text).collect();
        let of_decision = |key| {
            site.get("with")?
                .get(key)
                .filter(|_| kind == Some(StepKind::Decision))
        };
        let body = if kind == Some(StepKind::Parallel) {
            StepList::read(&site)
        } else {
            None
        };
        Self {
            id: text("id"),
            index,
            is_duplicate: false,
            kind,
            need_ids: needs.iter().map(Site::text).collect(),
            needs,
            max_visits: site
                .get("maxVisits")
                .and_then(|visits| number_at(&visits))
                .unwrap_or(1.0),
            cases: of_decision("cases")
                .iter()
                .flat_map(Site::items)
                .map(Case::read)
                .collect(),
            default: of_decision("default").filter(Site::has_text),
            body: body.filter(|body| body.site.items().next().is_some()),
            entry_type: OnceCell::new(),
            site,
        }
    }

    /// Returns the site of its id, or that of the whole step if it has none.
    pub fn id_site(&self) -> Site<'d> {
        self.site.get("id").unwrap_or_else(|| self.site.clone())
    }

    /// Returns the member `name` of its `with`.
    pub fn setting(&self, name: &str) -> Option<Site<'d>> {
        self.site.get("with")?.get(name)
    }

    /// Returns the member `name` of a parallel step's `fanIn`.
    pub fn fan_in(&self, name: &str) -> Option<Site<'d>> {
        self.setting("fanIn")?.get(name)
    }

    pub fn output_mode(&self) -> Option<&'d str> {
        self.site.node.get("output")?.get("mode")?.as_str()
    }

    pub fn output_schema(&self) -> Option<&'d Node> {
        self.site.node.get("output")?.get("schema")
    }

    /// Returns the ids of the steps that a decision may choose.
    pub fn targets(&self) -> impl Iterator<Item = &'d str> {
        let targets = self
            .cases
            .iter()
            .flat_map(|case| &case.to)
            .chain(&self.default);
        targets.map(Site::text).filter(|&id| id != END)
    }

    pub fn is_decision(&self) -> bool {
        self.kind == Some(StepKind::Decision)
    }

    pub fn may_repeat(&self) -> bool {
        self.max_visits > 1.0
    }

    pub fn lists_need(&self, id: &str) -> bool {
        self.need_ids.contains(id)
    }
}

/// A case of a decision.
pub(super) struct Case<'d> {
    pub site: Site<'d>,
    pub when: Option<Site<'d>>,
    pub to: Option<Site<'d>>,
}

impl<'d> Case<'d> {
    fn read(site: Site<'d>) -> Self {
        Self {
            when: site.get("when"),
            to: site.get("to").filter(Site::has_text),
            site,
        }
    }

    /// Returns its `when` and its `to` if both are well formed.
    pub fn parts(&self) -> Option<(&Site<'d>, &Site<'d>)> {
        self.when
            .as_ref()
            .filter(|when| when.as_str().is_some())
            .zip(self.to.as_ref())
    }
}
