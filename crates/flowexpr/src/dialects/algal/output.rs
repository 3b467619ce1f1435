//! Reads the `output` contract of an expr cell, and checks a result against it.

use super::errors::type_name;
use crate::error::{Error, Phase};
use crate::value::{Data, Measure, ToValue, Value, key_order};

const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
/// Nothing in a schema may be more than this many levels below it.
const SCHEMA_DEPTH: u8 = 4;

/// The `output` contract of an expr cell.
#[derive(Clone, Debug)]
pub struct Output(OutputKind);

#[derive(Clone, Debug)]
enum OutputKind {
    Text,
    Choice(Vec<String>),
    Json(Data),
}

/// Returns the elements of a list, or any other value as a list of one.
fn items(data: Option<&Data>) -> &[Data] {
    match data {
        Some(Data::List(items)) => items,
        other => other.map_or(&[], std::slice::from_ref),
    }
}

fn properties(schema: &Data) -> impl Iterator<Item = (&str, &Data)> {
    let properties = if let Some(Data::Map(properties)) = schema.get("properties") { Some(properties) } else { None };
    properties.into_iter().flat_map(|properties| properties.iter())
}

impl Output {
    /// Reads `{"kind": "text"}`, `{"kind": "choice", "labels": […]}` or `{"kind": "json", "schema": {…}}`.
    ///
    /// # Errors
    /// `syntax`, of phase `check`, for anything else.
    pub fn new(contract: &Data) -> Result<Self, Error> {
        let kind = match (contract.get("kind").and_then(Data::as_str), contract.get("labels"), contract.get("schema")) {
            _ if contract.get("onMiss").is_some() => Err("the `output` of an expr cell cannot have `onMiss`"),
            (Some("text"), ..) => Ok(OutputKind::Text),
            (Some("choice"), labels, _) => read_labels(labels)
                .map(OutputKind::Choice)
                .ok_or("`labels` must be 1 to 32 different strings of at most 64 characters"),
            (Some("json"), _, Some(schema @ Data::Map(_))) => {
                check_schema(schema).map(|()| OutputKind::Json(schema.clone()))
            }
            (Some("json"), ..) => Err("an `output` of kind `json` needs an object as its `schema`"),
            _ => Err("`output` must be an object whose `kind` is `text`, `choice` or `json`"),
        };
        kind.map(Self).map_err(|message| Error::syntax(message).in_phase(Phase::Check))
    }

    /// Returns whether `value` keeps the contract.
    pub fn accepts(&self, value: &Data) -> bool {
        match &self.0 {
            OutputKind::Text => value.as_str().is_some(),
            OutputKind::Choice(labels) => labels.iter().any(|label| Some(label.as_str()) == value.as_str()),
            OutputKind::Json(schema) => fits(value, schema),
        }
    }
}

/// Reads the labels of a `choice`, or returns `None` if they are not valid.
fn read_labels(labels: Option<&Data>) -> Option<Vec<String>> {
    let Data::List(labels) = labels? else { return None };
    let is_new = |at: usize| !labels[..at].contains(&labels[at]);
    let label = |at: usize| {
        labels[at].as_str().filter(|label| key_order::utf16_length(label) <= 64 && is_new(at)).map(str::to_owned)
    };
    if (1..=32).contains(&labels.len()) { (0..labels.len()).map(label).collect() } else { None }
}

/// Checks the depth of a schema and its type names.
fn check_schema(schema: &Data) -> Result<(), &'static str> {
    // An empty list or object is itself at a level, but has nothing below it.
    fn levels_below(value: Value<'_>) -> u8 {
        let below = match value {
            Value::List(list) => list.iter().map(levels_below).max(),
            Value::Map(map) => map.iter().map(|(_, field)| levels_below(field)).max(),
            _ => None,
        };
        below.map_or(0, |levels| levels + 1)
    }
    // The measure is tested first, because it bounds the recursion.
    if Measure::of(schema.to_value()).depth > SCHEMA_DEPTH + 1 || levels_below(schema.to_value()) > SCHEMA_DEPTH {
        return Err("nothing in the `schema` may be more than 4 levels below it");
    }
    if !items(schema.get("type")).iter().all(|name| name.as_str().is_some_and(|name| TYPES.contains(&name))) {
        return Err("a `type` in the `schema` is none of object, array, string, number, integer, boolean and null");
    }
    properties(schema).try_for_each(|(_, property)| check_schema(property))
}

/// Returns whether `value` fits `schema`. The contract knows only `type`, which defaults to `object`, `required` and
/// `properties`.
fn fits(value: &Data, schema: &Data) -> bool {
    let has_type = |name: &str| match (name, type_name(value.to_value())) {
        ("object", "map")
        | ("array", "list")
        | ("string", "text")
        | ("number", "number")
        | ("boolean", "bool")
        | ("null", "null") => true,
        ("integer", _) => value.to_value().as_f64().is_some_and(|number| number.fract() == 0.0),
        _ => false,
    };
    schema
        .get("type")
        .map_or(has_type("object"), |names| items(Some(names)).iter().filter_map(Data::as_str).any(has_type))
        && items(schema.get("required")).iter().filter_map(Data::as_str).all(|key| value.get(key).is_some())
        && properties(schema).all(|(key, property)| value.get(key).is_none_or(|field| fits(field, property)))
}
