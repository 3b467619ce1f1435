//! Compiles a checked document into the definitions that a run works from, and fills in its outline.

use std::sync::{Arc, OnceLock};

use flowexpr::{Data, Mode, Type};

use super::Flow;
use crate::document::Site;
use crate::formats::flow::model::{Kind, Model, Step};
use crate::formats::flow::order::Viewpoint;
use crate::runtime::plan::{Declared, Field, Plan, Planner, data_at};

/// The label of the edge that leads from the end of a round to the start of the next.
pub const REPEAT: &str = "repeat";
/// The label of the edge by which a run goes past a group.
pub const SKIPPED: &str = "skipped";

pub struct List {
    pub steps: Vec<Definition>,
    /// For each step, the positions of those that need it.
    pub dependents: Vec<Vec<usize>>,
}

pub struct Definition {
    pub id: String,
    /// Its index in the file's [`Order`](crate::formats::flow::order::Order).
    pub index: usize,
    pub need_count: usize,
    pub when: Option<Expression>,
    pub for_each: Option<Items>,
    pub repeat: Option<Rounds>,
    pub output: Option<Type>,
    /// The JSON Schema of `output`. It is made for the first task.
    pub output_schema: OnceLock<Option<Data>>,
    pub may_fail: bool,
    pub action: Action,
}

pub struct Items {
    pub list: Expression,
    pub name: String,
    pub concurrency: usize,
}

pub struct Rounds {
    pub until: Expression,
    pub max: usize,
}

pub struct Attempts {
    pub max: usize,
    pub when: Option<Expression>,
    pub delay: Option<Expression>,
}

pub enum Action {
    Group {
        list: List,
        value: Option<Expression>,
    },
    Fail(Expression),
    Value(Expression),
    Task {
        params: Expression,
        with: Option<Type>,
        retry: Option<Attempts>,
    },
}

/// A field, with what it needs of the root `steps`.
pub struct Expression {
    pub field: Field,
    pub viewpoint: Viewpoint,
    /// The steps that it names, unless it may read any.
    pub named_steps: Option<Vec<usize>>,
    /// Whether the run's own `steps` looks to it just like the one that it may see.
    pub reads_top_steps: bool,
}

pub fn plan(planner: &mut Planner<'_>, model: Model<'_>) -> Arc<dyn Plan> {
    let inputs = model.inputs.declared(&model.top);
    for (name, (ty, _)) in &inputs {
        planner.declare(&["inputs", name], ty);
    }
    let declared = inputs.iter().map(|(name, (ty, default))| {
        (
            name.clone(),
            default
                .clone()
                .map_or_else(|| Declared::Type(ty.clone()), Declared::Value),
        )
    });
    planner.outline.inputs = Declared::Entries(declared.collect());
    planner.outline.roots.clone_from(&planner.profile.roots);
    let mut compiler = Compiler {
        planner,
        model: &model,
        is_sequence: model.order.is_sequence(),
    };
    let list = compiler.list(&model.list, false);
    let outputs = model
        .top
        .get("outputs")
        .map(|site| compiler.expression(Mode::Template, &site, Viewpoint::Outputs));
    let ids = model.steps.iter().map(|step| step.id.to_owned()).collect();
    let roots = planner.profile.roots.clone();
    Arc::new(Flow {
        version: model.version,
        inputs,
        roots,
        list,
        outputs,
        ids,
        order: model.order,
    })
}

struct Compiler<'c, 'p, 'd> {
    planner: &'c mut Planner<'p>,
    model: &'c Model<'d>,
    is_sequence: bool,
}

impl Compiler<'_, '_, '_> {
    /// `repeats` says whether a group around the list has `for_each` or `repeat`.
    fn list(&mut self, steps: &[usize], repeats: bool) -> List {
        let order = &self.model.order;
        let mut list = List {
            steps: Vec::new(),
            dependents: vec![Vec::new(); steps.len()],
        };
        for (position, &at) in steps.iter().enumerate() {
            let definition = self.step(at, repeats);
            for &need in order.needs(at) {
                list.dependents[order.position(need)].push(position);
                for (last, label) in list.steps[order.position(need)].exits() {
                    match label {
                        Some(_) => self.planner.edge(last, &definition.id, label),
                        None => self.planner.dependency(last, &definition.id),
                    }
                }
            }
            list.steps.push(definition);
        }
        list
    }

    fn step(&mut self, at: usize, repeats: bool) -> Definition {
        let step = &self.model.steps[at];
        let before = Viewpoint::Before(at);
        let has_retry = matches!(step.kind, Kind::Task { retry: Some(_), .. });
        let repeats = repeats || step.for_each.is_some() || step.repeat.is_some();
        let outline = self.planner.step(
            step.id,
            matches!(step.kind, Kind::Task { .. }),
            repeats || has_retry,
        );
        outline.output = step
            .output
            .clone()
            .map_or(Declared::Nothing, Declared::Type);
        outline.lists_outputs = step.for_each.is_some();
        if step.output.is_some() {
            self.planner
                .declare(&["steps", step.id, "output"], &step.whole_output());
        }
        self.planner.outline.derived_roots.extend(
            step.site
                .get("as")
                .and(step.for_each.as_ref())
                .map(|each| each.name.to_owned()),
        );
        let when = step
            .when
            .as_ref()
            .map(|when| self.expression(Mode::Condition, when, before));
        let for_each = step.for_each.as_ref().map(|for_each| Items {
            list: self.expression(Mode::Template, &for_each.items, before),
            name: for_each.name.to_owned(),
            concurrency: for_each.concurrency,
        });
        let action = self.action(at, step, repeats);
        let repeat = step.repeat.as_ref().and_then(|repeat| {
            self.planner.edge(step.id, step.id, Some(REPEAT));
            Some(Rounds {
                until: self.expression(
                    Mode::Condition,
                    repeat.until.as_ref()?,
                    Viewpoint::Until(at),
                ),
                max: repeat.max,
            })
        });
        Definition {
            id: step.id.to_owned(),
            index: at,
            need_count: self.model.order.needs(at).len(),
            when,
            for_each,
            repeat,
            output: step.output.clone(),
            output_schema: OnceLock::new(),
            may_fail: step.may_fail,
            action,
        }
    }

    fn action(&mut self, at: usize, step: &Step<'_>, repeats: bool) -> Action {
        let before = Viewpoint::Before(at);
        match &step.kind {
            Kind::Group { list, value } => {
                let list = self.list(list, repeats);
                let first_steps = list.steps.iter().filter(|inner| inner.need_count == 0);
                for inner in first_steps {
                    self.planner.dependency(step.id, &inner.id);
                }
                let value = value
                    .as_ref()
                    .map(|value| self.expression(Mode::Template, value, Viewpoint::Value(at)));
                Action::Group { list, value }
            }
            Kind::Fail(text) => Action::Fail(self.expression(Mode::Text, text, before)),
            Kind::Value(value) => {
                let value = self.expression(Mode::Template, value, before);
                // The value is kept for good, so a whole `steps` in it must be a copy that the run pays for.
                Action::Value(Expression {
                    reads_top_steps: value.reads_top_steps && value.named_steps.is_some(),
                    ..value
                })
            }
            Kind::Task {
                params,
                with,
                retry,
            } => {
                let entries = params.iter().map(|(key, value)| Ok((key, data_at(value)?)));
                let source = entries.collect::<Result<Vec<_>, _>>().map(Data::map);
                let params = self
                    .planner
                    .field_from(Mode::Template, step.site.path(), source);
                let retry = retry.as_ref().map(|retry| Attempts {
                    max: retry.max,
                    when: retry
                        .when
                        .as_ref()
                        .map(|when| self.expression(Mode::Condition, when, before)),
                    delay: retry
                        .delay
                        .as_ref()
                        .map(|delay| self.expression(Mode::Template, delay, before)),
                });
                Action::Task {
                    params: self.placed(params, before),
                    with: with.clone(),
                    retry,
                }
            }
        }
    }

    fn expression(&mut self, mode: Mode, site: &Site<'_>, viewpoint: Viewpoint) -> Expression {
        let field = self.planner.field(mode, site);
        self.placed(field, viewpoint)
    }

    fn placed(&self, field: Field, viewpoint: Viewpoint) -> Expression {
        let Model { ids, order, .. } = self.model;
        let references = field
            .program
            .iter()
            .flat_map(|program| program.references());
        let of_steps = references.filter(|reference| reference.key(0) == Some("steps"));
        let mut named_steps: Option<Vec<_>> = of_steps
            .map(|reference| ids.index_of(reference.key(1)?))
            .collect();
        if let Some(named) = &mut named_steps {
            named.sort_unstable();
            named.dedup();
        }
        let is_at_top = |step| order.groups_around(step).next().is_none();
        let reads_top_steps = match (&named_steps, viewpoint) {
            (Some(named), Viewpoint::Until(reader)) if named.contains(&reader) => false,
            (Some(named), _) => named.iter().all(|&step| is_at_top(step)),
            (None, Viewpoint::Before(reader)) => self.is_sequence && is_at_top(reader),
            (None, Viewpoint::Outputs) => self.is_sequence,
            (None, Viewpoint::Value(_) | Viewpoint::Until(_)) => false,
        };
        Expression {
            field,
            viewpoint,
            named_steps,
            reads_top_steps,
        }
    }
}

impl Definition {
    /// The steps from which a run goes on to those that need this one, each with the label of its edge.
    fn exits(&self) -> Vec<(&str, Option<&str>)> {
        let Action::Group { list, .. } = &self.action else {
            return vec![(&self.id, None)];
        };
        let last_steps = list
            .steps
            .iter()
            .zip(&list.dependents)
            .filter(|(_, dependents)| dependents.is_empty());
        let skip = self
            .when
            .as_ref()
            .map(|_| (self.id.as_str(), Some(SKIPPED)));
        last_steps
            .flat_map(|(step, _)| step.exits())
            .chain(skip)
            .collect()
    }
}
