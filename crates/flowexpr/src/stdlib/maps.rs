//! Filters on maps.

use super::merge::{deep_merge, merge, select};
use crate::error::Error;
use crate::ir::{Function, Moves, Portable};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{List, Map, MapBuilder, Recipe, Value, with_entries};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("keys", &|m, &input| list_of(m, input, Recipe::Keys))
        .ported_as(Portable::Keys)
        .typed(&["map[T] -> list[string]"])
        .described("The keys, in order.")
        .shown_by("{b: 1, a: 2} | keys", r#"["b","a"]"#),
    Function::unary("values", &|m, &input| list_of(m, input, Recipe::Values))
        .moving(Moves::Members)
        .ported_as(Portable::Values)
        .typed(&["map[T] -> list[T]"])
        .described("The values, in order.")
        .shown_by("{b: 1, a: 2} | values", "[1,2]"),
    Function::unary("entries", &|m, &input| {
        let map = input.map()?;
        with_entries!(map, |entries| m.pairs(
            map.len(),
            ["key", "value"],
            entries.map(|(key, value)| (Value::Str(key), value))
        ))
    })
    .moving(Moves::Inward)
    .typed(&["map[T] -> list[{key: string, value: T}]"])
    .described("Each key with its value, in order.")
    .noted("list of {key, value}, as from_entries takes")
    .shown_by("{a: 1} | entries", r#"[{"key":"a","value":1}]"#),
    Function::unary("from_entries", &from_entries)
        .typed(&["list[{key: string, value: T}] -> map[T]"])
        .described("The reverse of `entries`. A repeated key keeps its first place and takes its last value.")
        .shown_by("[{key: 'a', value: 1}] | from_entries", r#"{"a":1}"#),
    Function::binary("merge", &|m, &input, &other| Ok(Value::Map(merge(m, input.map()?, other.map()?)?)))
        .moving(Moves::MembersOfBoth)
        .typed(&["map[T], other: map[U] -> map[T|U]"])
        .described("The entries of both, one level deep. Under a shared key, `other` wins and the place stays.")
        .noted("shallow; other wins")
        .shown_by("{a: 1, b: 2} | merge({a: 3})", r#"{"a":3,"b":2}"#),
    Function::binary("deep_merge", &|m, &input, &other| Ok(Value::Map(deep_merge(m, input.map()?, other.map()?, 0)?)))
        .typed(&["map[T], other: map[U] -> map[json]"])
        .described("As `merge`, but two maps under one key are merged in turn.")
        .shown_by("{a: {b: 1}} | deep_merge({a: {c: 2}})", r#"{"a":{"b":1,"c":2}}"#),
    Function::binary("pick", &|m, &input, &keys| Ok(Value::Map(select(m, input.map()?, keys, true)?)))
        .moving(Moves::Members)
        .typed(&["map[T], keys: list[string] -> map[T]"])
        .described("Only the entries under `keys`, in the input's order. Keys that it lacks are passed over.")
        .noted(r#"takes a list, as omit does: `m | pick(["a", "b"])`"#)
        .shown_by("{a: 1, b: 2} | pick(['b', 'c'])", r#"{"b":2}"#),
    Function::binary("omit", &|m, &input, &keys| Ok(Value::Map(select(m, input.map()?, keys, false)?)))
        .moving(Moves::Members)
        .typed(&["map[T], keys: list[string] -> map[T]"])
        .described("Without the entries under `keys`.")
        .shown_by("{a: 1, b: 2} | omit(['b'])", r#"{"a":1}"#),
];

/// Returns the list that `recipe` makes of the map `input`.
#[inline(always)]
fn list_of<'a>(
    m: &mut Machine<'a>,
    input: Value<'a>,
    recipe: impl Fn(Map<'a>) -> Recipe<List<'a>, Map<'a>>,
) -> Evaluated<'a> {
    let map = input.map()?;
    m.make(map.len(), recipe(map))
}

/// Returns the price of a new entry. It covers the entry, its room in the index, and the copies that are left behind as
/// both grow.
#[inline(always)]
pub(super) fn entry_price(key: &str) -> u64 {
    8 + Meter::bytes_price(key.len())
}

/// Pays for an entry and inserts it.
#[inline(always)]
pub(super) fn insert<'a>(
    m: &mut Machine<'a>,
    map: &mut MapBuilder<'a>,
    key: &'a str,
    value: Value<'a>,
) -> Result<(), Error> {
    m.meter.charge(entry_price(key))?;
    map.insert(key, value);
    Ok(())
}

fn from_entries<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let mut map = MapBuilder::new(0, m.arena());
    for entry in input.list()?.iter() {
        let entry = entry.map()?;
        let (key, value) = entry
            .get("key")
            .zip(entry.get("value"))
            .ok_or_else(|| Error::mistyped("an entry needs both `key` and `value`"))?;
        insert(m, &mut map, key.string()?, value)?;
    }
    Ok(Value::Map(map.finish().with_computed_keys(true)))
}
