//! The types that a document's JSON Schemas give to the roots.

use std::sync::LazyLock;

use flowexpr::{Data, Dialect, Engine, Reference, Type};
use indexmap::IndexMap;

use super::scope::Scope;
use super::steps::{Kind, Step};
use crate::document::tree::{Content, Node};

/// The type that a schema describes. One that is absent or cannot be read allows anything.
pub(super) fn declared(reader: &Engine, schema: Option<&Node>) -> Type {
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

fn engine(input: Type, steps: Type, item: Option<Type>) -> Engine {
    let roots = [("input", input), ("steps", steps), ("step", Type::json()), ("workflow", Type::json())];
    Engine::new(Dialect::Lwir).with_types(roots.into_iter().chain(item.map(|item| ("item", item))))
}

/// An engine that knows which roots there are, and no more.
pub(super) fn plain_engine(has_item: bool) -> &'static Engine {
    static ENGINES: LazyLock<[Engine; 2]> =
        LazyLock::new(|| [None, Some(Type::json())].map(|item| engine(Type::json(), Type::json(), item)));
    &ENGINES[usize::from(has_item)]
}

/// An engine for a string with these `references`. It knows only the steps that they name, so its cost does not grow
/// with the list.
pub(super) fn engine_for(scope: &Scope<'_, '_>, item: Option<&Type>, references: &[Reference]) -> Engine {
    let ids = references.iter().filter(|path| path.key(0) == Some("steps")).filter_map(|path| path.key(1));
    engine_with(scope, item, ids)
}

/// An engine that knows the steps with these `ids`.
pub(super) fn engine_with<'i>(
    scope: &Scope<'_, '_>,
    item: Option<&Type>,
    ids: impl Iterator<Item = &'i str>,
) -> Engine {
    let entry = |step: &Step<'_>| step.entry_type.get_or_init(|| entry_type(&scope.around.schema_reader, step)).clone();
    let entries: IndexMap<_, _> = ids.map(|id| (id, scope.visible(id).map_or_else(Type::json, entry))).collect();
    engine(scope.around.input.clone(), Type::record(entries, true), item.cloned())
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
        (_, Some("array")) => declared(reader, output("schema").filter(describes_list)),
        _ => declared(reader, output("schema")),
    }
}
