//! The lists and steps of a document, compiled. Steps of one list name each other by position.

use std::collections::HashMap;

use flowexpr::{Data, Mode, ToValue};
use indexmap::IndexSet;

use super::{schema_under, stored_at};
use crate::document::site::Site;
use crate::formats::lwir::model::{END, Kind, cases_of, kind_of, needs_of, parts_of_case, targets_of};
use crate::runtime::plan::{Field, Planner, text_at};

const DEFAULT_MAX_BRANCHES: f64 = 100.0;

pub(super) struct CompiledList {
    pub steps: Vec<CompiledStep>,
    /// For each step, those that list it in `needs`.
    pub dependents: Vec<Vec<usize>>,
    /// For each step, those whose expressions read it.
    pub readers: Vec<Vec<usize>>,
    /// The steps that nothing follows.
    pub terminals: Vec<usize>,
    /// The steps outside a body that its own steps need. They can read no others.
    pub outer: IndexSet<String>,
    /// The input of a step that has none of its own.
    pub fallback_input: Field,
}

pub(super) struct CompiledStep {
    pub id: String,
    /// The step as the document has it.
    pub written: Data,
    /// Only those in the same list, since outer ones are done from the start.
    pub needs: Vec<usize>,
    pub targets: Vec<usize>,
    pub max_visits: usize,
    /// The field that supplies its input, and the way to it from the root `step`.
    pub input: Option<(Field, &'static [&'static str])>,
    pub action: Action,
}

pub(super) enum Action {
    Host { prompts: Vec<(&'static str, Field)> },
    Decide { cases: Vec<CompiledCase>, default: Target },
    FanOut(Box<CompiledParallel>),
}

/// `None` ends the list.
pub(super) type Target = Option<usize>;

pub(super) struct CompiledCase {
    /// What is between the braces of `written`, from the byte `offset` on.
    pub when: Field,
    pub written: String,
    pub offset: usize,
    pub to: Target,
}

pub(super) struct CompiledParallel {
    pub items: Field,
    pub item_key: Field,
    pub max_branches: f64,
    pub settles_all: bool,
    pub sorts_by_key: bool,
    pub output_step: Option<usize>,
    pub body: CompiledList,
}

impl CompiledList {
    /// Compiles the `steps` of `owner`, which is the document or the parallel step `parallel`.
    pub fn plan(planner: &mut Planner<'_>, owner: &Site<'_>, parallel: Option<&str>) -> Self {
        let sites: Vec<_> = owner.get("steps").into_iter().flat_map(|steps| steps.items()).collect();
        let positions: HashMap<_, _> = sites.iter().map(|site| text_at(site, "id")).zip(0..).collect();
        let fallback = planner.engine.compile(Mode::Expr, if parallel.is_some() { "item" } else { "input" }.to_value());
        let mut list = Self {
            steps: Vec::new(),
            dependents: vec![Vec::new(); sites.len()],
            readers: vec![Vec::new(); sites.len()],
            terminals: Vec::new(),
            outer: IndexSet::new(),
            fallback_input: Field { path: owner.path(), program: fallback },
        };
        let (mut is_target, mut needs) = (vec![false; sites.len()], Vec::new());
        for (at, site) in sites.iter().enumerate() {
            let first_expression = planner.outline.expressions.len();
            let step = StepPlanner { planner, site, positions: &positions }.plan(parallel.is_some());
            let references =
                planner.outline.expressions[first_expression..].iter().flat_map(|field| field.program.references());
            let read = references
                .filter(|path| path.key(0) == Some("steps"))
                .filter_map(|path| positions.get(path.key(1)?).copied());
            read.for_each(|read| list.readers[read].push(at));
            for need in needs_of(site) {
                needs.push((need.id, at));
                match positions.get(need.id) {
                    Some(&need) => list.dependents[need].push(at),
                    None => _ = list.outer.insert(need.id.to_owned()),
                }
            }
            step.targets.iter().for_each(|&target| is_target[target] = true);
            list.steps.push(step);
        }
        for (at, step) in list.steps.iter().enumerate().filter(|&(at, _)| !is_target[at] || at == 0) {
            if let Some(parallel) = parallel.filter(|_| step.needs.is_empty()) {
                planner.dependency(parallel, &step.id);
            }
            if !is_target[at] && list.dependents[at].is_empty() && !matches!(step.action, Action::Decide { .. }) {
                list.terminals.push(at);
            }
        }
        for (need, at) in needs {
            let needed = positions.get(need).map(|&need| &list.steps[need]);
            // A decision's edge to its target says all.
            if needed.is_none_or(|needed| !needed.targets.contains(&at)) {
                let last = needed.map_or(vec![need], CompiledStep::last_steps);
                last.into_iter().for_each(|last| planner.dependency(last, &list.steps[at].id));
            }
        }
        list
    }

    pub fn id_of(&self, target: Target) -> &str {
        target.map_or(END, |at| &self.steps[at].id)
    }
}

impl CompiledStep {
    /// The steps with which its work ends: itself, or the last of its body.
    fn last_steps(&self) -> Vec<&str> {
        match &self.action {
            Action::FanOut(parallel) if !parallel.body.terminals.is_empty() => {
                parallel.body.terminals.iter().flat_map(|&at| parallel.body.steps[at].last_steps()).collect()
            }
            _ => vec![&self.id],
        }
    }
}

struct StepPlanner<'a, 'p, 'd> {
    planner: &'a mut Planner<'p>,
    site: &'a Site<'d>,
    positions: &'a HashMap<&'d str, usize>,
}

impl<'d> StepPlanner<'_, '_, 'd> {
    fn plan(mut self, is_in_body: bool) -> CompiledStep {
        let (site, id, kind) = (self.site, text_at(self.site, "id"), kind_of(self.site));
        let max_visits = number_at(site.get("maxVisits")).map_or(1, |visits| visits as usize);
        let is_for_host = !matches!(kind, Some(Kind::Decision | Kind::Parallel));
        self.planner.step(id, is_for_host, is_in_body || max_visits > 1).output = schema_under(site, "output");

        let input = site.get("input").map(|input| (input, &["step", "input"][..]));
        let input =
            input.or_else(|| Some((self.setting("args").filter(|_| is_for_host)?, &["step", "with", "args"][..])));
        let input = input.map(|(field, way)| (self.field(Mode::Template, &field), way));
        let action = match kind {
            Some(Kind::Decision) => self.decision(),
            Some(Kind::Parallel) => Action::FanOut(Box::new(self.parallel())),
            Some(Kind::Generate) => Action::Host {
                prompts: ["prompt", "system"].into_iter().filter_map(|name| self.prompt(name)).collect(),
            },
            _ => Action::Host { prompts: Vec::new() },
        };
        let position = |id| self.positions.get(id).copied();
        CompiledStep {
            id: id.to_owned(),
            written: stored_at(site).unwrap_or_default(),
            needs: needs_of(site).filter_map(|need| position(need.id)).collect(),
            targets: targets_of(site).into_iter().filter_map(position).collect(),
            max_visits,
            input,
            action,
        }
    }

    fn setting(&self, name: &str) -> Option<Site<'d>> {
        self.site.get("with")?.get(name)
    }

    fn field(&mut self, mode: Mode, site: &Site<'_>) -> Field {
        self.planner.field_from(mode, site.path(), stored_at(site))
    }

    fn prompt(&mut self, name: &'static str) -> Option<(&'static str, Field)> {
        let site = self.setting(name)?;
        Some((name, self.field(if site.as_str().is_some() { Mode::Text } else { Mode::Template }, &site)))
    }

    fn decision(&mut self) -> Action {
        let cases = cases_of(self.site).filter_map(|case| parts_of_case(&case)).map(|(when, to)| {
            let written = when.as_str().unwrap_or_default();
            let unopened = written.trim_start_matches(['{', ' ']);
            let condition = unopened.trim_end_matches(['}', ' ']);
            CompiledCase {
                when: self.planner.field_from(Mode::Condition, when.path(), Ok(condition.into())),
                written: written.to_owned(),
                offset: written.len() - unopened.len(),
                to: self.target(to.id, condition),
            }
        });
        let cases = cases.collect();
        let default = self.setting("default").and_then(|default| default.as_str());
        Action::Decide { cases, default: self.target(default.unwrap_or(END), "default") }
    }

    fn target(&mut self, id: &str, label: &str) -> Target {
        let target = self.positions.get(id).copied().filter(|_| id != END);
        target.inspect(|_| self.planner.edge(text_at(self.site, "id"), id, Some(label)))
    }

    fn parallel(&mut self) -> CompiledParallel {
        let [items, item_key] = ["items", "itemKey"].map(|name| {
            let site = self.setting(name).expect("the check requires it");
            self.field(Mode::Template, &site)
        });
        let body = CompiledList::plan(self.planner, self.site, Some(text_at(self.site, "id")));
        let fan_in = |name| self.setting("fanIn")?.get(name)?.as_str();
        CompiledParallel {
            items,
            item_key,
            max_branches: number_at(self.setting("maxBranches")).unwrap_or(DEFAULT_MAX_BRANCHES),
            settles_all: self.setting("failureMode").and_then(|mode| mode.as_str()) == Some("all_settled"),
            sorts_by_key: fan_in("order") == Some("itemKey"),
            output_step: fan_in("outputStep").and_then(|id| body.steps.iter().position(|step| step.id == id)),
            body,
        }
    }
}

fn number_at(site: Option<Site<'_>>) -> Option<f64> {
    site?.node.as_scalar()?.to_value().as_f64()
}
