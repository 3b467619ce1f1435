//! Compiles the model for a run, and records its outline. Compiled steps of one list refer to each other by position.

use std::collections::HashSet;

use flowexpr::{Data, Mode, ToValue};
use indexmap::IndexSet;

use super::{declared, stored_at};
use crate::document::Site;
use crate::formats::lwir::model::{Case, END, Step, StepKind, StepList, number_at};
use crate::runtime::{Declared, Field, Planner};

pub(super) struct CompiledList {
    pub steps: Vec<CompiledStep>,
    /// For each step, these are the steps that list it in `needs`.
    pub dependents: Vec<Vec<usize>>,
    /// For each step, these are the steps whose expressions read it.
    pub readers: Vec<Vec<usize>>,
    /// The steps that nothing follows.
    pub terminals: Vec<usize>,
    /// The steps outside a body that its own steps need. The body can read no others.
    pub outer: IndexSet<String>,
    /// The input of a step that has none of its own.
    pub fallback_input: Field,
}

pub(super) struct CompiledStep {
    pub id: String,
    /// The step as the document has it.
    pub written: Data,
    /// These are only the needs in the same list, since outer ones are done from the start.
    pub needs: Vec<usize>,
    pub targets: Vec<usize>,
    pub max_visits: usize,
    /// The field that supplies its input, and the path under the root `step` at which expressions see that input.
    pub input: Option<(Field, &'static [&'static str])>,
    pub action: Action,
}

/// What a step does: it becomes a task for the host, chooses a target, or runs its body once for each item.
pub(super) enum Action {
    Host {
        prompts: Vec<(&'static str, Field)>,
    },
    Decide {
        cases: Vec<CompiledCase>,
        default: Chosen,
    },
    FanOut(Box<CompiledParallel>),
}

/// The position of the step that a decision chooses. `None` ends the list.
pub(super) type Chosen = Option<usize>;

pub(super) struct CompiledCase {
    /// The condition is the text between the braces of `written`, which starts at the byte `offset`.
    pub when: Field,
    pub written: String,
    pub offset: usize,
    pub to: Chosen,
}

pub(super) struct CompiledParallel {
    pub items: Field,
    pub item_key: Field,
    pub max_branches: usize,
    pub max_concurrency: usize,
    /// Whether a branch that fails becomes an element of the output, instead of failing the step.
    pub settles_all: bool,
    pub sorts_by_key: bool,
    pub output_step: Option<usize>,
    pub body: CompiledList,
}

impl CompiledList {
    /// Compiles `list`, which is the document's or else the body of the step `parallel`.
    pub fn plan(planner: &mut Planner<'_>, list: &StepList<'_>, parallel: Option<&str>) -> Self {
        let fallback = planner.engine.compile(
            Mode::Expr,
            if parallel.is_some() { "item" } else { "input" }.to_value(),
        );
        let mut owner = list.site.path();
        owner.0.pop();
        let mut compiled = Self {
            steps: Vec::new(),
            dependents: vec![Vec::new(); list.steps.len()],
            readers: vec![Vec::new(); list.steps.len()],
            terminals: list.terminals().iter().map(|step| step.index).collect(),
            outer: IndexSet::new(),
            fallback_input: Field::new(owner, fallback),
        };
        for step in &list.steps {
            let first_expression = planner.outline.expressions.len();
            compiled.steps.push(
                StepPlanner {
                    planner,
                    list,
                    step,
                }
                .plan(parallel.is_some()),
            );
            let expressions = &planner.outline.expressions[first_expression..];
            for reference in expressions
                .iter()
                .flat_map(|expression| expression.program.references())
            {
                if reference.key(0) == Some("steps")
                    && let Some(source) = reference.key(1).and_then(|id| list.index_of(id))
                {
                    compiled.readers[source].push(step.index);
                }
            }
            for need in &step.needs {
                match list.index_of(need.text()) {
                    Some(need) => compiled.dependents[need].push(step.index),
                    None => _ = compiled.outer.insert(need.text().to_owned()),
                }
            }
        }
        compiled.outline_dependencies(planner, list, parallel);
        compiled
    }

    /// Adds the edges from a parallel step to the first steps of its body, and from each need to its step.
    fn outline_dependencies(
        &self,
        planner: &mut Planner<'_>,
        list: &StepList<'_>,
        parallel: Option<&str>,
    ) {
        if let Some(parallel) = parallel {
            let targets: HashSet<_> = list.steps.iter().flat_map(Step::targets).collect();
            for (at, step) in self.steps.iter().enumerate() {
                if step.needs.is_empty() && (at == 0 || !targets.contains(&*step.id)) {
                    planner.dependency(parallel, &step.id);
                }
            }
        }
        for step in &list.steps {
            for need in &step.needs {
                let needed = list.index_of(need.text()).map(|need| &self.steps[need]);
                // A decision already has an edge to each of its targets.
                if needed.is_none_or(|needed| !needed.targets.contains(&step.index)) {
                    let last = needed.map_or(vec![need.text()], CompiledStep::last_steps);
                    for id in last {
                        planner.dependency(id, step.id);
                    }
                }
            }
        }
    }

    pub fn id_of(&self, target: Chosen) -> &str {
        target.map_or(END, |at| &self.steps[at].id)
    }
}

impl CompiledStep {
    /// Returns the declaration of its output.
    pub fn output(&self) -> &Data {
        self.written.get("output").unwrap_or(&Data::Null)
    }

    /// Returns the steps with which its work ends: the step itself, or the last steps of its body.
    fn last_steps(&self) -> Vec<&str> {
        match &self.action {
            Action::FanOut(parallel) if !parallel.body.terminals.is_empty() => parallel
                .body
                .terminals
                .iter()
                .flat_map(|&at| parallel.body.steps[at].last_steps())
                .collect(),
            _ => vec![&self.id],
        }
    }
}

/// Compiles one step.
struct StepPlanner<'a, 'p, 'd> {
    planner: &'a mut Planner<'p>,
    list: &'a StepList<'d>,
    step: &'a Step<'d>,
}

/// Returns what the schema of a step's output declares, or else its mode.
fn declared_output(step: &Step<'_>) -> Declared {
    let first_choice = || {
        step.site
            .get("output")?
            .items_at("values")
            .next()?
            .as_str()
            .map(Data::from)
    };
    match (step.output_mode(), step.output_schema()) {
        (Some("choice"), _) => first_choice().map_or(Declared::Nothing, Declared::Value),
        (Some("text"), None) => Declared::Value("text".into()),
        (Some("object"), None) => Declared::Entries(Vec::new()),
        (Some("array"), None) => Declared::Value(Data::list([])),
        (_, schema) => declared(schema),
    }
}

impl StepPlanner<'_, '_, '_> {
    fn plan(mut self, is_in_body: bool) -> CompiledStep {
        let step @ &Step {
            ref site, id, kind, ..
        } = self.step;
        let max_visits = step.max_visits as usize;
        let is_for_host = !matches!(kind, Some(StepKind::Decision | StepKind::Parallel));
        self.planner
            .step(id, is_for_host, is_in_body || max_visits > 1)
            .output = declared_output(step);

        let input = site
            .get("input")
            .map(|input| (input, &["step", "input"][..]));
        let input = input.or_else(|| {
            Some((
                self.step.setting("args").filter(|_| is_for_host)?,
                &["step", "with", "args"][..],
            ))
        });
        let input = input.map(|(field, keys)| (self.field(Mode::Template, &field), keys));
        let action = match kind {
            Some(StepKind::Decision) => self.decision(),
            Some(StepKind::Parallel) => Action::FanOut(Box::new(self.parallel())),
            Some(StepKind::Generate) => Action::Host {
                prompts: ["prompt", "system"]
                    .into_iter()
                    .filter_map(|name| self.prompt(name))
                    .collect(),
            },
            _ => Action::Host {
                prompts: Vec::new(),
            },
        };
        let position = |id| self.list.index_of(id);
        CompiledStep {
            id: id.to_owned(),
            written: stored_at(site).unwrap_or_default(),
            needs: step
                .needs
                .iter()
                .filter_map(|need| position(need.text()))
                .collect(),
            targets: step.targets().filter_map(position).collect(),
            max_visits,
            input,
            action,
        }
    }

    fn field(&mut self, mode: Mode, site: &Site<'_>) -> Field {
        self.planner.field_from(mode, site.path(), stored_at(site))
    }

    fn prompt(&mut self, name: &'static str) -> Option<(&'static str, Field)> {
        let site = self.step.setting(name)?;
        Some((
            name,
            self.field(
                if site.as_str().is_some() {
                    Mode::Text
                } else {
                    Mode::Template
                },
                &site,
            ),
        ))
    }

    fn decision(&mut self) -> Action {
        let cases = self
            .step
            .cases
            .iter()
            .filter_map(Case::parts)
            .map(|(when, to)| {
                let written = when.text();
                let unopened = written.trim_start_matches(['{', ' ']);
                let condition = unopened.trim_end_matches(['}', ' ']);
                CompiledCase {
                    when: self.planner.field_from(
                        Mode::Condition,
                        when.path(),
                        Ok(condition.into()),
                    ),
                    written: written.to_owned(),
                    offset: written.len() - unopened.len(),
                    to: self.target(to.text(), condition),
                }
            });
        let cases = cases.collect();
        let default = self.step.default.as_ref().map_or(END, Site::text);
        Action::Decide {
            cases,
            default: self.target(default, "default"),
        }
    }

    /// Resolves a target of this decision, and adds its edge to the outline.
    fn target(&mut self, id: &str, label: &str) -> Chosen {
        let target = self.list.index_of(id).filter(|_| id != END);
        target.inspect(|_| self.planner.edge(self.step.id, id, Some(label)))
    }

    fn parallel(&mut self) -> CompiledParallel {
        let [items, item_key] = ["items", "itemKey"].map(|name| {
            let site = self.step.setting(name).expect("the check requires it");
            self.field(Mode::Template, &site)
        });
        let body = self.step.body.as_ref().expect("the check requires it");
        let fan_in = |name| self.step.fan_in(name)?.as_str();
        let count = |name| {
            self.step
                .setting(name)
                .and_then(|most| number_at(&most))
                .expect("the check requires it") as usize
        };
        CompiledParallel {
            items,
            item_key,
            max_branches: count("maxBranches"),
            max_concurrency: count("maxConcurrency"),
            settles_all: self
                .step
                .setting("failureMode")
                .is_some_and(|mode| mode.text() == "all_settled"),
            sorts_by_key: fan_in("order") == Some("itemKey"),
            output_step: fan_in("outputStep").and_then(|id| body.index_of(id)),
            body: CompiledList::plan(self.planner, body, Some(self.step.id)),
        }
    }
}
