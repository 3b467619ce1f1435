//! Reads a list of steps, and reports what is malformed in each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use flowexpr::suggest::quote;
use flowexpr::{ToValue, Type, suggest};

use super::check::check_step_keys;
use super::{report_under, rules};
use crate::document::site::Site;
use crate::lint::Diagnostics;

/// The target that ends a list. It never names a step.
pub(crate) const END: &str = "end";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Generate,
    Tool,
    Code,
    Decision,
    Parallel,
}

const KINDS: [(&str, Kind); 5] = [
    ("ai.generate", Kind::Generate),
    ("tool.call", Kind::Tool),
    ("code.run", Kind::Code),
    ("decision", Kind::Decision),
    ("parallel", Kind::Parallel),
];

/// An id, where it is written.
pub(crate) struct StepRef<'d> {
    pub id: &'d str,
    pub site: Site<'d>,
}

impl<'d> StepRef<'d> {
    fn at(site: Site<'d>) -> Option<Self> {
        site.as_str().filter(|id| !id.is_empty()).map(|id| Self { id, site })
    }
}

pub(super) struct Step<'d> {
    pub site: Site<'d>,
    pub id: &'d str,
    /// Its place in [`StepList::steps`].
    pub index: usize,
    /// Whether an earlier step has the same id.
    pub is_duplicate: bool,
    pub kind: Option<Kind>,
    pub needs: Vec<StepRef<'d>>,
    need_ids: HashSet<&'d str>,
    pub max_visits: f64,
    /// The type of its entry in `steps`, once an expression has asked for it.
    pub entry_type: OnceCell<Type>,
}

impl Step<'_> {
    pub fn is_decision(&self) -> bool {
        self.kind == Some(Kind::Decision)
    }

    pub fn may_repeat(&self) -> bool {
        self.max_visits > 1.0
    }

    pub fn lists_need(&self, id: &str) -> bool {
        self.need_ids.contains(id)
    }
}

pub(super) struct StepList<'d> {
    pub site: Site<'d>,
    /// The steps that have a valid id.
    pub steps: Vec<Step<'d>>,
    by_id: HashMap<&'d str, usize>,
}

impl<'d> StepList<'d> {
    pub fn read(diagnostics: &mut Diagnostics<'d>, site: Site<'d>) -> Self {
        let mut list = Self { site: site.clone(), steps: Vec::new(), by_id: HashMap::new() };
        site.items().for_each(|step| list.add(diagnostics, step));
        for decision in list.steps.iter().filter(|step| step.is_decision()) {
            list.check_decision(diagnostics, &decision.site);
        }
        list
    }

    pub fn get(&self, id: &str) -> Option<&Step<'d>> {
        self.by_id.get(id).map(|&index| &self.steps[index])
    }

    /// The steps that own their id, in order.
    pub fn distinct(&self) -> impl Iterator<Item = &Step<'d>> {
        self.steps.iter().filter(|step| !step.is_duplicate)
    }

    fn add(&mut self, diagnostics: &mut Diagnostics<'d>, site: Site<'d>) {
        check_step_keys(diagnostics, &site);
        let Some(id) = valid_id(diagnostics, &site) else { return };
        let index = self.steps.len();
        let first = *self.by_id.entry(id).or_insert(index);
        if first != index {
            let line = diagnostics.document.position(self.steps[first].site.node.span().start).line;
            let message = format!("the id {} is already that of the step on line {line}", quote(id));
            report_under(diagnostics, &rules::DUPLICATE_ID, &site, &["id"], message);
        }
        check_needs(diagnostics, &site);
        let needs: Vec<_> = needs_of(&site).collect();
        self.steps.push(Step {
            id,
            index,
            is_duplicate: first != index,
            kind: valid_kind(diagnostics, &site),
            need_ids: needs.iter().map(|need| need.id).collect(),
            needs,
            max_visits: max_visits(diagnostics, &site),
            entry_type: OnceCell::new(),
            site,
        });
    }

    fn check_decision(&self, diagnostics: &mut Diagnostics<'d>, step: &Site<'d>) {
        let default = default_of(step);
        if default.is_none() {
            let message = "a decision needs a `default`: the id of a step, or `end`";
            report_under(diagnostics, &rules::DEFAULT_REQUIRED, step, &["with", "default"], message);
        }
        let Some(with) = step.get("with") else { return };
        let is_null = |site: &Site<'_>| matches!(site.node.as_scalar(), Some(flowexpr::Data::Null));
        if let Some(cases) = with.get("cases").filter(|cases| cases.node.as_list().is_none() && !is_null(cases)) {
            diagnostics.report(&rules::INVALID_CASE, &cases, "`cases` must be an array");
        }
        for case in cases_of(step).filter(|case| parts_of_case(case).is_none()) {
            diagnostics.report(
                &rules::INVALID_CASE,
                &case,
                "a case needs a string `when`, and a step's id or `end` as `to`",
            );
        }
        let mut seen = HashSet::from([END]);
        for target in cases_of(step).filter_map(|case| parts_of_case(&case)).map(|(_, to)| to).chain(default) {
            if seen.insert(target.id) && self.get(target.id).is_none() {
                let message = format!("there is no step {} in the list of this decision", quote(target.id));
                let choices = || self.distinct().map(|step| step.id).chain([END]);
                let help = name_hints(diagnostics, target.id, "possible targets", choices);
                diagnostics.report(&rules::UNKNOWN_TARGET, &target.site, message).filed_under(with.path()).help(help);
            }
        }
    }
}

/// The nearest of `names` to one that is unknown, and a list of them.
pub(super) fn name_hints<'n, I: Iterator<Item = &'n str>>(
    diagnostics: &Diagnostics<'_>,
    unknown: &str,
    plural: &str,
    names: impl Fn() -> I,
) -> Vec<String> {
    if diagnostics.is_full() {
        return Vec::new();
    }
    let listing = names().next().map(|_| format!("the {plural} are {}", suggest::listing(names())));
    suggest::did_you_mean(unknown, names()).into_iter().chain(listing).collect()
}

fn valid_id<'d>(diagnostics: &mut Diagnostics<'d>, step: &Site<'d>) -> Option<&'d str> {
    if step.node.as_map().is_none() {
        diagnostics.report(&rules::INVALID_STEP, step, "a step must be an object with an `id` and a `uses`");
        return None;
    }
    let fault = match step.get("id").and_then(StepRef::at) {
        None => "a step needs an `id`, a string that is not empty".to_owned(),
        Some(StepRef { id, .. }) => match [".", "[", "]", "@attempt_"].into_iter().find(|part| id.contains(part)) {
            Some(part) => format!("an id cannot hold `{part}`"),
            None => return Some(id),
        },
    };
    report_under(diagnostics, &rules::INVALID_ID, step, &["id"], fault);
    None
}

pub(crate) fn kind_of(step: &Site<'_>) -> Option<Kind> {
    let uses = step.node.get("uses")?.as_str()?;
    KINDS.iter().find(|(name, _)| *name == uses).map(|&(_, kind)| kind)
}

fn valid_kind<'d>(diagnostics: &mut Diagnostics<'d>, step: &Site<'d>) -> Option<Kind> {
    let kind = kind_of(step);
    if kind.is_none() {
        let uses = step.get("uses").and_then(|uses| uses.as_str());
        let unknown = |uses| format!("there is no type of step {}", quote(uses));
        let message = uses.map_or_else(|| "a step needs a `uses` that names its type".to_owned(), unknown);
        let hint = suggest::hint(uses.unwrap_or_default(), "types", || KINDS.iter().map(|&(name, _)| name));
        report_under(diagnostics, &rules::INVALID_TYPE, step, &["uses"], message).help(hint);
    }
    kind
}

fn check_needs<'d>(diagnostics: &mut Diagnostics<'d>, step: &Site<'d>) {
    let Some(needs) = step.get("needs") else { return };
    if needs.node.as_list().is_none() {
        diagnostics.report(&rules::INVALID_NEEDS, &needs, "`needs` must be an array of ids");
    }
    for need in needs.items().filter(|need| need.as_str().is_none_or(str::is_empty)) {
        diagnostics.report(&rules::INVALID_NEEDS, &need, "a need must be the id of a step");
    }
}

/// A number out of range is kept, so that one slip is one finding.
fn max_visits<'d>(diagnostics: &mut Diagnostics<'d>, step: &Site<'d>) -> f64 {
    let Some(site) = step.get("maxVisits") else { return 1.0 };
    let number = site.node.as_scalar().and_then(|data| data.to_value().as_f64());
    if !number.is_some_and(|number| number.fract() == 0.0 && (1.0..=100.0).contains(&number)) {
        diagnostics.report(&rules::MAX_VISITS, &site, "`maxVisits` must be an integer from 1 to 100");
    }
    number.unwrap_or(1.0)
}

pub(crate) fn needs_of<'d>(step: &Site<'d>) -> impl Iterator<Item = StepRef<'d>> + use<'d> {
    step.get("needs").into_iter().flat_map(|needs| needs.items()).filter_map(StepRef::at)
}

pub(crate) fn cases_of<'d>(step: &Site<'d>) -> impl Iterator<Item = Site<'d>> + use<'d> {
    step.get("with").and_then(|with| with.get("cases")).into_iter().flat_map(|cases| cases.items())
}

/// The `when` and the `to` of a case that is well formed.
pub(crate) fn parts_of_case<'d>(case: &Site<'d>) -> Option<(Site<'d>, StepRef<'d>)> {
    case.get("when").filter(|when| when.as_str().is_some()).zip(case.get("to").and_then(StepRef::at))
}

pub(super) fn default_of<'d>(step: &Site<'d>) -> Option<StepRef<'d>> {
    step.get("with")?.get("default").and_then(StepRef::at)
}

/// The ids that a decision may choose. Any other step has none.
pub(crate) fn targets_of<'d>(step: &Site<'d>) -> Vec<&'d str> {
    if kind_of(step) != Some(Kind::Decision) {
        return Vec::new();
    }
    let targets = cases_of(step).filter_map(|case| case.get("to").and_then(StepRef::at)).chain(default_of(step));
    targets.map(|target| target.id).filter(|&id| id != END).collect()
}
