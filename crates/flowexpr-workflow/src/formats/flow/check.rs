//! Checks the expressions of a document, each in the scope of its place.
//!
//! One type describes `steps` for the whole file, and each reference is judged by whether its reader waits for the step
//! that it names. So nothing is rebuilt from one step to the next, and time is linear in their number.

use std::collections::HashMap;

use flowexpr::internals::suggest::quote;
use flowexpr::{Data, Dialect, KeyPath, Mode, Segment, ToValue, Type};

use super::model::{ForEach, Kind, Model, Retry, Step, Version};
use super::order::Viewpoint;
use super::returns::Mismatch;
use super::rules::TYPE;
use super::scope::{Scope, Unready};
use super::skipped::Skips;
use super::{keys, shape, shell};
use crate::document::{Content, Site};
use crate::lint::{Diagnostics, Finding};

const ONLY_INPUTS: &str = "a top-level key other than `steps` and `outputs` sees only `inputs`";
/// The roots that exist only in some places, each with where that is.
const LOCAL_ROOTS: [(&str, &str); 3] = [
    (
        "item",
        "`item` exists in a step with `for_each` and no `as`, outside its `when` and `for_each`",
    ),
    (
        "loop",
        "`loop` exists in a step with `repeat`, outside its `when` and `for_each`",
    ),
    (
        "attempt",
        "`attempt` exists in the parameters and the `retry` of a task that has `retry`",
    ),
];

pub fn check<'d>(diagnostics: &mut Diagnostics<'d>, model: &Model<'d>, dialect: Dialect) {
    let profile = diagnostics.profile;
    let local_roots = &LOCAL_ROOTS[..if model.version == Version::One { 1 } else { 3 }];
    let only_inputs = Scope::new(dialect, profile)
        .without(local_roots.iter().copied())
        .with_roots([("inputs", model.inputs.ty())])
        .with_names("inputs", &model.inputs.names);
    let scope = only_inputs
        .clone()
        .with_roots(
            profile
                .roots
                .iter()
                .map(|(root, ty)| (root.as_str(), ty.clone())),
        )
        .with_roots([("steps", steps_type(model))])
        .with_names("steps", &model.ids);
    let of_steps = profile
        .roots
        .iter()
        .map(|(root, _)| root.as_str())
        .chain(["steps"]);
    let only_inputs = only_inputs.without(of_steps.map(|root| (root, ONLY_INPUTS)));

    let may_lack_output: HashMap<_, _> = model
        .steps
        .iter()
        .filter_map(|step| Some((step.id, step.why_no_output()?)))
        .collect();
    let skips = Skips::of(&may_lack_output);
    let mut checker = Checker { diagnostics, model };
    for (key, value) in model.top.entries() {
        match key {
            "flow" | "inputs" => {}
            "defaults" => model.inputs.check_defaults(checker.diagnostics, &value),
            "steps" => model
                .list
                .iter()
                .for_each(|&at| checker.step(at, &scope, skips.clone())),
            "outputs" => {
                let unready = |target| unready(model, Viewpoint::Outputs, target);
                checker.template(&scope.seeing(&unready), &skips, &value, None);
            }
            _ if model.version == Version::Two => {}
            _ => value.for_each_leaf(&mut |leaf| _ = only_inputs.leaf(checker.diagnostics, leaf)),
        }
    }
    if model.version == Version::Two {
        advise_on_error(diagnostics);
    }
}

/// The types rule out the status `failed` and the `error` of most steps, but cannot say what would allow them.
fn advise_on_error(diagnostics: &mut Diagnostics<'_>) {
    let text = diagnostics.document.text();
    for finding in diagnostics.errors_mut() {
        let token = text
            .get(finding.diagnostic.span.clone())
            .unwrap_or_default()
            .trim_matches(['"', '\'', '\\']);
        let subject = finding
            .diagnostic
            .message
            .split('`')
            .find(|quoted| quoted.starts_with("steps"))
            .unwrap_or_default();
        let is_about_failure = match subject.parse::<KeyPath>().as_ref().map(|path| &path.0[..]) {
            Ok([_, _]) => token == "error",
            Ok([_, _, Segment::Key(key)]) => key == "status" && token == "failed",
            _ => false,
        };
        if is_about_failure {
            finding.help([
                "give that step `on_error: continue`; without it, nothing that needs the step runs after it fails",
            ]);
        }
    }
}

impl Step<'_> {
    /// How a run can go on without its output, if it can.
    fn why_no_output(&self) -> Option<&'static str> {
        match &self.when {
            Some(when) if when.as_bool() != Some(true) => {
                Some("has a `when`, and no output if it is skipped")
            }
            _ => (self.may_fail && self.site.str_at("on_error") == Some("continue"))
                .then_some("has `on_error: continue`, and no output if it fails"),
        }
    }

    /// The type of one attempt, round or item.
    fn single_output(&self) -> Type {
        self.output.clone().unwrap_or_else(Type::json)
    }

    /// The type of `steps.ID.output`.
    pub fn whole_output(&self) -> Type {
        if self.for_each.is_some() {
            Type::list_of(self.single_output())
        } else {
            self.single_output()
        }
    }
}

fn known_type(expression: &str) -> Type {
    Type::parse(expression).expect("the type is well formed")
}

/// The type of the root `steps`.
fn steps_type(model: &Model<'_>) -> Type {
    if !model.ids.is_complete {
        return Type::json();
    }
    let entry_type = entry_types();
    let entries = model.steps.iter().map(|step| {
        // A reader of an id that two steps have may mean either.
        (
            step.id,
            if model.ids.is_duplicated(step.id) {
                Type::json()
            } else {
                entry_type(step, step.whole_output())
            },
        )
    });
    Type::record(
        entries.filter(|(id, _)| model.ids.index_of(id).is_some()),
        true,
    )
}

/// A function that gives the type of `steps.ID` for a step with that output.
fn entry_types() -> impl Fn(&Step<'_>, Type) -> Type {
    let [status, any_status, error] = [
        "enum[completed, skipped]",
        "enum[completed, skipped, failed]",
        "string",
    ]
    .map(known_type);
    move |step, output| {
        let status = (
            "status",
            if step.may_fail { &any_status } else { &status }.clone(),
        );
        let error = step.may_fail.then(|| ("error", error.clone()));
        Type::record([status, ("output", output)].into_iter().chain(error), true)
    }
}

/// Why the step `target` cannot be read from `viewpoint`, if it cannot.
fn unready(model: &Model<'_>, viewpoint: Viewpoint, target: usize) -> Option<Unready> {
    let order = &model.order;
    let id = model.steps[target].id;
    if order.can_read(viewpoint, target)
        || model.ids.is_duplicated(id) && model.version == Version::Two
    {
        return None;
    }
    let name = |step: usize| quote(model.steps[step].id);
    let reader = match viewpoint {
        Viewpoint::Before(reader) | Viewpoint::Value(reader) | Viewpoint::Until(reader) => {
            Some(reader)
        }
        Viewpoint::Outputs => None,
    };
    let is_around_reader =
        |step| reader.is_some_and(|reader| order.groups_around(reader).any(|group| group == step));
    let hiding_group = order
        .groups_around(target)
        .take_while(|&group| !is_around_reader(group))
        .last();
    let (problem, help) = match (
        reader.and_then(|reader| order.could_need(reader, target)),
        hiding_group,
    ) {
        _ if reader == Some(target) => (
            "reads itself".into(),
            "a step can read only the steps above it".into(),
        ),
        (Some(step), _) => (
            format!(
                "may not have run yet, since {} does not need it",
                name(step)
            ),
            format!("add {} to the `needs` of {}", name(target), name(step)),
        ),
        (_, Some(group)) if Some(group) != reader => (
            format!("is inside the group {}", name(group)),
            format!(
                "hand on what you need in the `value` of {}, and read its output",
                name(group)
            ),
        ),
        _ if is_around_reader(target) => (
            "is a group that has not ended".into(),
            "under `repeat`, `loop.previous` is its last output".into(),
        ),
        _ => (
            "has not run yet".into(),
            "a step can read only the steps above it".into(),
        ),
    };
    Some(Unready {
        message: format!("the step {} {problem}", name(target)),
        help,
    })
}

struct Checker<'c, 'd> {
    diagnostics: &'c mut Diagnostics<'d>,
    model: &'c Model<'d>,
}

impl<'d> Checker<'_, 'd> {
    /// Checks a step from the outside in. `scope` and `skips` are those of its list.
    fn step(&mut self, at: usize, scope: &Scope<'_>, mut skips: Skips<'_>) {
        let model = self.model;
        let step = &self.model.steps[at];
        let before = |target| unready(model, Viewpoint::Before(at), target);
        let mut scope = scope.seeing(&before);
        if let Some(when) = &step.when {
            self.condition(&scope, &skips, when)
                .inspect(|program| skips.note_tests(program));
        }
        if let Some(for_each) = &step.for_each {
            let item = self.for_each(&scope, &skips, for_each);
            scope = scope.with_roots([(for_each.name, item)]);
        }
        if !step.assumed_roots.is_empty() {
            scope = scope.with_roots(step.assumed_roots.iter().map(|root| (root, Type::json())));
        }
        if step.repeat.is_some() {
            let previous = step.output.clone().map_or_else(Type::json, Type::or_null);
            scope = scope.with_roots([(
                "loop",
                Type::record([("round", known_type("int")), ("previous", previous)], true),
            )]);
        }
        match &step.kind {
            Kind::Group { list, value } => {
                for &inner in list {
                    self.step(inner, &scope, skips.clone());
                }
                let after = |target| unready(model, Viewpoint::Value(at), target);
                if let Some(value) = value {
                    self.template(&scope.seeing(&after), &skips, value, step.output.as_ref());
                }
            }
            Kind::Fail(text) if text.as_str().is_none() => {
                shape::refuse(self.diagnostics, text, "`fail` must be a string")
            }
            Kind::Fail(text) => {
                scope
                    .string(self.diagnostics, Mode::Text, text)
                    .inspect(|program| skips.check(self.diagnostics, text, program));
            }
            Kind::Value(value) => self.template(&scope, &skips, value, step.output.as_ref()),
            Kind::Task {
                params,
                with,
                retry,
            } => {
                let mut scope = scope.seeing(&before);
                if let Some(retry) = retry {
                    scope = self.retry(scope, &skips, retry);
                }
                self.task(&scope, &skips, step, params, with.as_ref());
            }
        }
        if let Some(until) = step
            .repeat
            .as_ref()
            .and_then(|repeat| repeat.until.as_ref())
        {
            let after = |target| unready(model, Viewpoint::Until(at), target);
            let mut scope = scope.seeing(&after);
            if step.for_each.is_some() {
                // Here the step's own output is that of one item. Only the steps that are named get a type, to stay linear.
                let ty = scope
                    .steps_named_in(until)
                    .map_or_else(Type::json, |named| {
                        let entry_type = entry_types();
                        let named = named.iter().filter_map(|id| model.ids.index_of(id));
                        let entries = named.map(|index| {
                            let other = &model.steps[index];
                            (
                                other.id,
                                entry_type(
                                    other,
                                    if index == at {
                                        other.single_output()
                                    } else {
                                        other.whole_output()
                                    },
                                ),
                            )
                        });
                        Type::record(entries, false)
                    });
                scope = scope.with_roots([("steps", ty)]);
            }
            skips.note_completed(step.id);
            self.condition(&scope, &skips, until);
        }
    }

    fn condition(
        &mut self,
        scope: &Scope<'_>,
        skips: &Skips<'_>,
        site: &Site<'_>,
    ) -> Option<flowexpr::Program> {
        scope
            .condition(self.diagnostics, site)
            .inspect(|program| skips.check(self.diagnostics, site, program))
    }

    /// Checks each string of a template, and then whether its value can be of the type `returns`.
    fn template(
        &mut self,
        scope: &Scope<'_>,
        skips: &Skips<'_>,
        site: &Site<'_>,
        returns: Option<&Type>,
    ) {
        let Some(mismatch) =
            self.template_into(scope, skips, site, returns, &mut shell::Programs::new())
        else {
            return;
        };
        // The type is declared for the template as a whole, so that is the faulty value wherever the finding points.
        let path = site.path().to_string();
        self.report_mismatch(mismatch).path = path;
    }

    /// Checks each string of a template, and adds its program to `programs`.
    fn template_into<'s>(
        &mut self,
        scope: &Scope<'_>,
        skips: &Skips<'_>,
        site: &Site<'s>,
        returns: Option<&Type>,
        programs: &mut shell::Programs,
    ) -> Option<Mismatch<'s>> {
        let errors_before = self.diagnostics.error_count();
        site.for_each_leaf(&mut |leaf| {
            let Some(program) = scope.leaf(self.diagnostics, leaf) else {
                return;
            };
            skips.check(self.diagnostics, leaf, &program);
            programs.insert(leaf.node, program);
        });
        let is_sound =
            self.diagnostics.error_count() == errors_before && !self.diagnostics.is_for_editor();
        scope.mismatch(site, returns.filter(|_| is_sound)?)
    }

    fn report_mismatch(
        &mut self,
        Mismatch {
            site,
            diagnostic,
            hint,
        }: Mismatch<'_>,
    ) -> &mut Finding {
        match hint {
            Some(_) => self
                .diagnostics
                .report_name(&TYPE, &site, diagnostic.message, hint),
            None => self.diagnostics.forward(diagnostic, &site),
        }
    }

    /// Gives the type of the element.
    fn for_each(
        &mut self,
        scope: &Scope<'_>,
        skips: &Skips<'_>,
        ForEach { items, .. }: &ForEach<'_>,
    ) -> Type {
        let list = items
            .node
            .to_data()
            .map(|data| scope.type_of(Mode::Template, data.to_value()));
        match items.node.content() {
            Content::List(_) => self.template(scope, skips, items, None),
            Content::Scalar(Data::Str(text)) if text.contains("{{") => {
                self.template(
                    &scope.clone().with_returns(Type::list_of(Type::json())),
                    skips,
                    items,
                    None,
                );
            }
            Content::Foreign(_) | Content::Scalar(Data::Null) => {
                shape::refuse(self.diagnostics, items, "`for_each` must give a list");
            }
            _ => {
                let finding = self
                    .diagnostics
                    .report(&TYPE, items, "`for_each` must give a list");
                finding.help(["write a list, or an expression inside `\"{{ }}\"`"]);
            }
        }
        list.map_or_else(|_| Type::json(), |list| list.element())
    }

    /// Gives the scope of the task's parameters, which has `attempt`.
    fn retry<'s>(&mut self, scope: Scope<'s>, skips: &Skips<'_>, retry: &Retry<'_>) -> Scope<'s> {
        let attempt = |error| {
            [(
                "attempt",
                Type::record([("number", known_type("int")), ("error", error)], true),
            )]
        };
        // These two see the attempt that would come next, so there always is an error.
        let next = scope.clone().with_roots(attempt(known_type("string")));
        if let Some(when) = &retry.when {
            self.condition(&next, skips, when);
        }
        if let Some(delay) = &retry.delay {
            let duration = known_type("duration");
            // By its type any string may be a duration, so a literal one is converted as a run would convert it.
            if let Some(text) = delay.node.as_str().filter(|text| !text.contains("{{")) {
                let problem = match duration.convert(text) {
                    Ok(Data::Duration(length)) if length.0 < 0 => {
                        Some("`delay` must not be negative")
                    }
                    Ok(_) => None,
                    Err(_) => Some("`delay` must be a duration"),
                };
                if let Some(problem) = problem {
                    self.diagnostics
                        .report(&TYPE, delay, problem)
                        .help(["write it like `30s` or `1m30s`"]);
                }
            } else {
                self.template(&next, skips, delay, Some(&duration));
            }
        }
        scope.with_roots(attempt(known_type("string").or_null()))
    }

    fn task(
        &mut self,
        scope: &Scope<'_>,
        skips: &Skips<'_>,
        step: &Step<'_>,
        params: &[(&str, Site<'_>)],
        with: Option<&Type>,
    ) {
        let mut programs = shell::Programs::new();
        for (key, value) in params {
            if let Some(mismatch) = self.template_into(
                scope,
                skips,
                value,
                with.filter(|_| *key == "with"),
                &mut programs,
            ) {
                self.report_mismatch(mismatch);
            }
        }
        let lacks_with =
            keys::entry_meant_as(&step.site, "with", self.diagnostics.profile).is_none();
        if let Some(Err(error)) = with
            .filter(|_| lacks_with)
            .map(|ty| ty.convert(&Data::map::<&str>([])))
        {
            self.diagnostics.report(
                &TYPE,
                &step.site,
                format!("this task needs a `with`: {}", error.message()),
            );
        }
        shell::check(self.diagnostics, scope, &step.site, &programs);
    }
}
