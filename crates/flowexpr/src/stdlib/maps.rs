//! Filters on maps.

use crate::error::Error;
use crate::ir::function::{Function, Moves};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{Map, MapBuilder, Value, with_entries};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("keys", &|m, &input| each(m, input.map()?, |key, _| Value::Str(key)))
        .typed(&["map[T] -> list[string]"])
        .described("The keys, in order.")
        .shown_by("{b: 1, a: 2} | keys", r#"["b","a"]"#),
    Function::unary("values", &|m, &input| each(m, input.map()?, |_, value| value))
        .moving(Moves::Members)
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
    .shown_by("{a: 1} | entries", r#"[{"key":"a","value":1}]"#),
    Function::unary("from_entries", &from_entries)
        .typed(&["list[{key: string, value: T}] -> map[T]"])
        .described("The reverse of `entries`. A repeated key keeps its first place and takes its last value.")
        .shown_by("[{key: 'a', value: 1}] | from_entries", r#"{"a":1}"#),
    Function::binary("merge", &|m, &input, &other| {
        let (map, other) = (input.map()?, other.map()?);
        m.meter.charge_stored(map.len() + other.len())?;
        let mut merged = MapBuilder::new(map.len() + other.len(), m.arena());
        for part in [map, other] {
            with_entries!(part, |mut entries| entries.try_for_each(|(key, value)| insert(m, &mut merged, key, value)))?;
        }
        Ok(Value::Map(merged.finish().with_computed_keys(map.has_computed_keys() || other.has_computed_keys())))
    })
    .moving(Moves::MembersOfBoth)
    .typed(&["map[T], other: map[U] -> map[T|U]"])
    .described("The entries of both, one level deep. Under a shared key, `other` wins and the place stays.")
    .shown_by("{a: 1, b: 2} | merge({a: 3})", r#"{"a":3,"b":2}"#),
    Function::binary("pick", &|m, &input, &keys| select(m, input, keys, true))
        .moving(Moves::Members)
        .typed(&["map[T], keys: list[string] -> map[T]"])
        .described("Only the entries under `keys`, in the input's order. Keys that it lacks are passed over.")
        .shown_by("{a: 1, b: 2} | pick(['b', 'c'])", r#"{"b":2}"#),
    Function::binary("omit", &|m, &input, &keys| select(m, input, keys, false))
        .moving(Moves::Members)
        .typed(&["map[T], keys: list[string] -> map[T]"])
        .described("Without the entries under `keys`.")
        .shown_by("{a: 1, b: 2} | omit(['b'])", r#"{"a":1}"#),
];

/// Returns a list of what `part` makes of each entry.
#[inline(always)]
fn each<'a>(m: &mut Machine<'a>, map: Map<'a>, part: impl Fn(&'a str, Value<'a>) -> Value<'a>) -> Evaluated<'a> {
    with_entries!(map, |entries| m.collect(map.len(), entries.map(|(key, value)| part(key, value))))
}

/// Pays for an entry and inserts it. The price covers the entry, its room in the index, and the copies that are left
/// behind as both grow.
#[inline(always)]
fn insert<'a>(m: &mut Machine<'a>, map: &mut MapBuilder<'a>, key: &'a str, value: Value<'a>) -> Result<(), Error> {
    m.meter.charge(8 + Meter::bytes_price(key.len()))?;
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

/// Returns the entries whose keys are among `keys` if `keep_listed`, and otherwise all the others.
fn select<'a>(m: &mut Machine<'a>, input: Value<'a>, keys: Value<'a>, keep_listed: bool) -> Evaluated<'a> {
    let (map, mut listed) = (input.map()?, MapBuilder::new(0, m.arena()));
    for key in keys.list()?.iter() {
        insert(m, &mut listed, key.string()?, Value::Null)?;
    }
    let (listed, mut selected) = (listed.finish(), MapBuilder::new(0, m.arena()));
    for (key, value) in map.iter() {
        m.meter.charge(1 + Meter::bytes_price(key.len()))?;
        if listed.get(key).is_some() == keep_listed {
            insert(m, &mut selected, key, value)?;
        }
    }
    let selected = selected.finish();
    if keep_listed && selected.len() < listed.len() {
        // A member that the host does not read, such as a getter, must not be passed over as absent.
        listed.keys().filter(|key| selected.get(key).is_none()).try_for_each(|key| map.has(key).map(drop))?;
    }
    Ok(Value::Map(selected.with_computed_keys(map.has_computed_keys())))
}
