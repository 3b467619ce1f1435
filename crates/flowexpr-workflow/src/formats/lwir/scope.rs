//! What the steps of one list can see.

use std::sync::LazyLock;

use flowexpr::suggest::quote;
use flowexpr::{Assistant, Data, Dialect, Engine, Mode, Reference, Type};
use indexmap::IndexMap;

use super::control_flow::{ControlFlow, id_of};
use super::model::{Kind, Step, StepList, cases_of, default_of, name_hints};
use crate::document::site::Site;
use crate::document::tree::{Content, Node};
use crate::lint::Diagnostics;
use crate::lint::view::{Name, View};

/// What a list gets from outside.
pub(super) struct Surroundings<'s, 'd> {
    pub schema_reader: Engine,
    pub input: Type,
    /// The type of `item`, which only a body has.
    pub item: Option<Type>,
    /// The list that holds the parallel step.
    pub parent: Option<&'s StepList<'d>>,
    /// The steps that the parallel step needs.
    pub steps: IndexMap<&'d str, &'s Step<'d>>,
}

impl Surroundings<'_, '_> {
    pub fn of_document(top: &Site<'_>, schema_reader: Engine) -> Self {
        let input = schema_type(&schema_reader, top.node.get("input").and_then(|input| input.get("schema")));
        Self { schema_reader, input, item: None, parent: None, steps: IndexMap::new() }
    }
}

pub(super) struct Scope<'s, 'd> {
    pub list: &'s StepList<'d>,
    pub around: Surroundings<'s, 'd>,
}

impl<'s, 'd> Scope<'s, 'd> {
    pub fn is_body(&self) -> bool {
        self.around.parent.is_some()
    }

    pub fn visible(&self, id: &str) -> Option<&'s Step<'d>> {
        self.list.get(id).or_else(|| self.around.steps.get(id).copied())
    }

    /// All that are visible.
    pub fn steps(&self) -> impl Iterator<Item = &'s Step<'d>> {
        self.list.distinct().chain(self.around.steps.values().copied())
    }

    /// What the body of `parallel`, a step of this list, gets.
    pub fn around_body(&self, parallel: &Step<'d>, item: Type) -> Surroundings<'s, 'd> {
        let steps = parallel.needs.iter().filter_map(|need| Some((need.id, self.visible(need.id)?))).collect();
        Surroundings {
            schema_reader: self.around.schema_reader.clone(),
            input: self.around.input.clone(),
            item: Some(item),
            parent: Some(self.list),
            steps,
        }
    }

    /// The message and the help for an id that is not visible.
    pub fn explain_unknown(&self, diagnostics: &Diagnostics<'_>, id: &str) -> (String, Vec<String>) {
        if self.around.parent.is_some_and(|parent| parent.get(id).is_some()) {
            let help = format!("add {} to the `needs` of the parallel step, and of this one", quote(id));
            return (format!("the step {} is outside this body", quote(id)), vec![help]);
        }
        let names = || self.steps().map(|step| step.id);
        (format!("there is no step {} in this list", quote(id)), name_hints(diagnostics, id, "defined steps", names))
    }
}

/// The type that a schema describes. One that is absent or cannot be read allows anything.
pub(super) fn schema_type(reader: &Engine, schema: Option<&Node>) -> Type {
    let Some(schema) = schema.filter(|schema| schema.as_map().is_some()).map(without_formats) else {
        return Type::json();
    };
    // LWIR validates with a library of its own, so a keyword that the engine cannot check is no fault.
    let migrated = |_| reader.read_type(&reader.migrate_type(&schema));
    reader.read_type(&schema).or_else(migrated).unwrap_or_else(|_| Type::json())
}

/// The engine would take a `date-time` for a timestamp, but in LWIR it stays a string.
fn without_formats(schema: &Node) -> Data {
    match schema.content() {
        Content::List(items) => Data::list(items.iter().map(without_formats)),
        Content::Map(map) => {
            let entries = map.iter().map(|(key, entry)| (key, entry.value()));
            let kept = entries.filter(|(key, value)| (*key, value.as_str()) != ("format", Some("date-time")));
            Data::map(kept.map(|(key, value)| (key, without_formats(value))))
        }
        _ => schema.as_scalar().cloned().unwrap_or(Data::Null),
    }
}

fn engine_with_roots(input: Type, steps: Type, item: Option<Type>) -> Engine {
    let roots = [("input", input), ("steps", steps), ("step", Type::json()), ("workflow", Type::json())];
    Engine::new(Dialect::Lwir).with_types(roots.into_iter().chain(item.map(|item| ("item", item))))
}

/// An engine that knows which roots there are, and no more.
pub(super) fn plain_engine(has_item: bool) -> &'static Engine {
    static ENGINES: LazyLock<[Engine; 2]> =
        LazyLock::new(|| [None, Some(Type::json())].map(|item| engine_with_roots(Type::json(), Type::json(), item)));
    &ENGINES[usize::from(has_item)]
}

/// An engine for a string with these `references`. It knows only the steps that they name, so its cost does not grow
/// with the list.
pub(super) fn engine_for(scope: &Scope<'_, '_>, item: Option<&Type>, references: &[Reference]) -> Engine {
    let ids = references.iter().filter(|path| path.key(0) == Some("steps")).filter_map(|path| path.key(1));
    engine_with_steps(scope, item, ids)
}

/// An engine that knows the steps with these `ids`.
pub(super) fn engine_with_steps<'i>(
    scope: &Scope<'_, '_>,
    item: Option<&Type>,
    ids: impl Iterator<Item = &'i str>,
) -> Engine {
    let entry = |step: &Step<'_>| step.entry_type.get_or_init(|| entry_type(&scope.around.schema_reader, step)).clone();
    let entries: IndexMap<_, _> = ids.map(|id| (id, scope.visible(id).map_or_else(Type::json, entry))).collect();
    engine_with_roots(scope.around.input.clone(), Type::record(entries, true), item.cloned())
}

fn entry_type(reader: &Engine, step: &Step<'_>) -> Type {
    let output = output_type(reader, step);
    let visits = step.may_repeat().then(|| ("visits", Type::list_of(output.clone())));
    Type::record([("output", output)].into_iter().chain(visits), true)
}

fn output_type(reader: &Engine, step: &Step<'_>) -> Type {
    let output = |key| step.site.node.get("output")?.get(key);
    let string = || Type::parse("string").unwrap_or_else(|_| Type::json());
    let describes_list = |schema: &&Node| schema.get("items").is_some();
    match (step.kind, output("mode").and_then(Node::as_str)) {
        (Some(Kind::Decision), _) => Type::record([("chosen", string())], true),
        (Some(Kind::Generate), Some("text")) => string(),
        // The schema of an array may be that of one element.
        (_, Some("array")) => schema_type(reader, output("schema").filter(describes_list)),
        _ => schema_type(reader, output("schema")),
    }
}

fn step_name(step: &Step<'_>, is_readable: bool) -> Name {
    Name::step(&["steps", step.id], id_of(&step.site).node.span(), is_readable)
}

/// A step reads those that it needs, and the visits of any that leads to it.
pub(super) fn expression_view(
    scope: &Scope<'_, '_>,
    flow: &ControlFlow,
    reader: &Step<'_>,
    item: Option<&Type>,
) -> View {
    let pairs: Vec<_> = scope.list.distinct().map(|source| (source.index, reader.index)).collect();
    let leads_here = flow.graph.leads(&pairs).into_iter().chain(std::iter::repeat(false));
    let names = scope.steps().zip(leads_here).flat_map(|(source, leads_here)| {
        let is_needed = reader.lists_need(source.id);
        let key = |key, is_readable| Name::data(&["steps", source.id, key], None, is_readable);
        [
            step_name(source, is_needed || leads_here),
            key("output", is_needed && !source.may_repeat()),
            key("visits", false),
        ]
    });
    let engine = engine_with_steps(scope, item, scope.steps().map(|step| step.id));
    View::of_expression(Assistant::new(engine, Mode::Template), names.collect())
}

/// The needs of `step`, and its targets.
pub(super) fn show_step_refs<'d>(diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_, 'd>, step: &Step<'d>) {
    if !diagnostics.only_looks() {
        return;
    }
    for need in &step.needs {
        diagnostics
            .show(&need.site, || View::of_step_id(scope.steps().map(|other| step_name(other, other.id != step.id))));
    }
    let targets =
        cases_of(&step.site).filter_map(|case| case.get("to")).chain(default_of(&step.site).map(|to| to.site));
    for target in targets.filter(|_| step.is_decision()) {
        diagnostics.show(&target, || View::of_step_id(scope.list.distinct().map(|other| step_name(other, true))));
    }
}
