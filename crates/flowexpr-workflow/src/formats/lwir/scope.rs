//! What the expressions of one list of steps can see: the steps, the types that JSON Schemas give to the roots, and
//! what an editor offers.

use std::sync::LazyLock;

use flowexpr::internals::suggest::{self, Hint, quote};
use flowexpr::{Assistant, Data, Dialect, Engine, Mode, Type};
use indexmap::IndexMap;

use super::control_flow::ControlFlow;
use super::model::{Step, StepKind, StepList, input_schema};
use crate::document::{Content, Node, Site};
use crate::lint::{DefinedName, Diagnostics, View};

pub(super) struct Scope<'s, 'd> {
    pub list: &'s StepList<'d>,
    /// The type of `item`, which only a body has.
    pub item: Option<Type>,
    input: Type,
    schema_reader: Engine,
    /// For a body, this is the list that holds the parallel step.
    parent: Option<&'s StepList<'d>>,
    /// For a body, these are the steps that the parallel step needs.
    outer_steps: IndexMap<&'d str, &'s Step<'d>>,
}

impl<'s, 'd> Scope<'s, 'd> {
    pub fn of_document(list: &'s StepList<'d>, top: &Site<'d>, schema_reader: Engine) -> Self {
        let input = schema_type(&schema_reader, input_schema(top));
        Self {
            list,
            item: None,
            input,
            schema_reader,
            parent: None,
            outer_steps: IndexMap::new(),
        }
    }

    /// Returns the scope of `body`, which belongs to the step `parallel` of this list.
    pub fn of_body(&self, parallel: &Step<'d>, body: &'s StepList<'d>, item: Type) -> Self {
        Self {
            list: body,
            item: Some(item),
            input: self.input.clone(),
            schema_reader: self.schema_reader.clone(),
            parent: Some(self.list),
            outer_steps: parallel
                .needs
                .iter()
                .filter_map(|need| Some((need.text(), self.visible(need.text())?)))
                .collect(),
        }
    }

    pub fn is_body(&self) -> bool {
        self.parent.is_some()
    }

    /// Returns the step with this id, from this list or from those that its parallel step needs.
    pub fn visible(&self, id: &str) -> Option<&'s Step<'d>> {
        self.list
            .get(id)
            .or_else(|| self.outer_steps.get(id).copied())
    }

    /// Returns every visible step, with those of this list first.
    pub fn steps(&self) -> impl Iterator<Item = &'s Step<'d>> {
        self.list
            .distinct()
            .chain(self.outer_steps.values().copied())
    }

    /// Returns the message and the help for an id that is not visible.
    pub fn explain_unknown(
        &self,
        diagnostics: &Diagnostics<'_>,
        id: &str,
    ) -> (String, (Option<Hint>, Option<String>)) {
        if self.parent.is_some_and(|parent| parent.get(id).is_some()) {
            let help = format!(
                "add {} to the `needs` of the parallel step, and of this one",
                quote(id)
            );
            return (
                format!("the step {} is outside this body", quote(id)),
                (None, Some(help)),
            );
        }
        let names = || self.steps().map(|step| step.id);
        (
            format!("there is no step {} in this list", quote(id)),
            name_hints(diagnostics, id, "defined steps", names),
        )
    }
}

/// Returns help for an `unknown` name: the nearest of `names`, and a list of them, which it calls `plural`.
pub(super) fn name_hints<'n, I: Iterator<Item = &'n str>>(
    diagnostics: &Diagnostics<'_>,
    unknown: &str,
    plural: &str,
    names: impl Fn() -> I,
) -> (Option<Hint>, Option<String>) {
    if diagnostics.is_full() {
        return (None, None);
    }
    let listing = names()
        .next()
        .map(|_| format!("the {plural} are {}", suggest::listing(names())));
    (Hint::nearest(unknown, names()), listing)
}

/// Returns the type that a schema describes. A schema that is absent or cannot be read allows anything.
fn schema_type(reader: &Engine, schema: Option<&Node>) -> Type {
    let Some(schema) = schema
        .filter(|schema| schema.as_map().is_some())
        .map(without_formats)
    else {
        return Type::json();
    };
    // LWIR validates with a library of its own, so a keyword that the engine cannot check is no fault.
    let migrated = |_| reader.read_type(&reader.migrate_type(&schema));
    reader
        .read_type(&schema)
        .or_else(migrated)
        .unwrap_or_else(|_| Type::json())
}

/// Removes each `format: date-time`. The engine would read such a value as a timestamp, but in LWIR it stays a string.
fn without_formats(schema: &Node) -> Data {
    match schema.content() {
        Content::List(items) => Data::list(items.iter().map(without_formats)),
        Content::Map(map) => {
            let entries = map.iter().map(|(key, entry)| (key, entry.value()));
            let kept = entries
                .filter(|(key, value)| (*key, value.as_str()) != ("format", Some("date-time")));
            Data::map(kept.map(|(key, value)| (key, without_formats(value))))
        }
        _ => schema.as_scalar().cloned().unwrap_or(Data::Null),
    }
}

fn engine_with_roots(input: Type, steps: Type, item: Option<Type>) -> Engine {
    let roots = [
        ("input", input),
        ("steps", steps),
        ("step", Type::json()),
        ("workflow", Type::json()),
    ];
    Engine::new(Dialect::Lwir).with_types(roots.into_iter().chain(item.map(|item| ("item", item))))
}

/// Returns an engine that knows the names of the roots, but not their types.
pub(super) fn plain_engine(has_item: bool) -> &'static Engine {
    static ENGINES: LazyLock<[Engine; 2]> = LazyLock::new(|| {
        [None, Some(Type::json())].map(|item| engine_with_roots(Type::json(), Type::json(), item))
    });
    &ENGINES[usize::from(has_item)]
}

/// Returns an engine that knows the types of the roots. Of the steps it knows only those with these `ids`, so that the
/// cost of compiling one string does not grow with the list.
pub(super) fn engine_with_steps<'i>(
    scope: &Scope<'_, '_>,
    item: Option<&Type>,
    ids: impl Iterator<Item = &'i str>,
) -> Engine {
    let entry = |step: &Step<'_>| {
        step.entry_type
            .get_or_init(|| entry_type(&scope.schema_reader, step))
            .clone()
    };
    let entries: IndexMap<_, _> = ids
        .map(|id| (id, scope.visible(id).map_or_else(Type::json, entry)))
        .collect();
    engine_with_roots(
        scope.input.clone(),
        Type::record(entries, true),
        item.cloned(),
    )
}

/// Returns the type of `steps.ID` for this step.
fn entry_type(reader: &Engine, step: &Step<'_>) -> Type {
    let output = output_type(reader, step);
    let visits = step
        .may_repeat()
        .then(|| ("visits", Type::list_of(output.clone())));
    Type::record([("output", output)].into_iter().chain(visits), true)
}

fn output_type(reader: &Engine, step: &Step<'_>) -> Type {
    let string = || Type::parse("string").unwrap_or_else(|_| Type::json());
    let describes_list = |schema: &&Node| schema.get("items").is_some();
    match (step.kind, step.output_mode()) {
        (Some(StepKind::Decision), _) => Type::record([("chosen", string())], true),
        (Some(StepKind::Generate), Some("text")) => string(),
        // In this mode the schema may describe one element, and then it says nothing of the whole output.
        (_, Some("array")) => schema_type(reader, step.output_schema().filter(describes_list)),
        _ => schema_type(reader, step.output_schema()),
    }
}

fn step_name(step: &Step<'_>, is_readable: bool) -> DefinedName {
    DefinedName::step(&["steps", step.id], step.id_site().node.span(), is_readable)
}

/// Returns what an editor offers in an expression of `reader`. A step may read the steps that it needs, and the visits
/// of any step that leads to it.
pub(super) fn expression_view(
    scope: &Scope<'_, '_>,
    flow: &ControlFlow,
    reader: &Step<'_>,
    item: Option<&Type>,
) -> View {
    let pairs: Vec<_> = scope
        .list
        .distinct()
        .map(|source| (source.index, reader.index))
        .collect();
    let leads_here = flow
        .graph
        .leads(&pairs)
        .into_iter()
        .chain(std::iter::repeat(false));
    let names = scope
        .steps()
        .zip(leads_here)
        .flat_map(|(source, leads_here)| {
            let is_needed = reader.lists_need(source.id);
            let key =
                |key, is_readable| DefinedName::data(&["steps", source.id, key], None, is_readable);
            [
                step_name(source, is_needed || leads_here),
                key("output", is_needed && !source.may_repeat()),
                key("visits", false),
            ]
        });
    let engine = engine_with_steps(scope, item, scope.steps().map(|step| step.id));
    View::of_expression(Assistant::new(engine, Mode::Template), names.collect())
}

/// Offers the ids of steps to an editor whose caret is in a need or a target of `step`.
pub(super) fn show_step_refs(
    diagnostics: &mut Diagnostics<'_>,
    scope: &Scope<'_, '_>,
    step: &Step<'_>,
) {
    if !diagnostics.is_for_editor() {
        return;
    }
    for need in &step.needs {
        diagnostics.show(need, || {
            View::of_step_id(
                scope
                    .steps()
                    .map(|other| step_name(other, other.id != step.id)),
            )
        });
    }
    // A case's `to` is offered targets while it is still empty, too.
    let targets = step.cases.iter().filter_map(|case| case.site.get("to"));
    for target in targets.chain(step.default.clone()) {
        diagnostics.show(&target, || {
            View::of_step_id(scope.list.distinct().map(|other| step_name(other, true)))
        });
    }
}
