//! Filters that bind a name in their argument, which most of them evaluate for each element.

use std::cmp::Ordering;

use super::maps::entry_price;
use super::{lists, sort};
use crate::base::suggest;
use crate::error::{Error, ErrorKind};
use crate::ir::{DataFlow, Function, Intrinsic, Link, Moves, Portable};
use crate::runtime::fast::elements::{ElementTest, evaluate_for};
use crate::runtime::fast::pipeline;
use crate::runtime::{Evaluated, Machine, Miss, Stop};
use crate::value::meter::Meter;
use crate::value::{DataRef, List, ListBuilder, MapBuilder, Value, with_data_refs};

/// The arity of a filter that takes exactly one argument.
const ONE: (usize, usize) = (1, 1);

const SORTS: &[&str] = &[
    "list[T], e: each[number] -> list[T]",
    "list[T], e: each[timestamp|string] -> list[T]",
    "list[T], e: each[duration] -> list[T]",
    "list[T], e: each[list[number|string|timestamp|duration]] -> list[T]",
];

const EXTREMES: &[&str] = &[
    "list[T], e: each[number] -> T",
    "list[T], e: each[timestamp|string] -> T",
    "list[T], e: each[duration] -> T",
    "list[T], e: each[list[number|string|timestamp|duration]] -> T",
];

pub(crate) const FILTERS: &[Function] = &[
    Function::lazy("map", ONE, &as_pipeline)
        .acts_as(Intrinsic::Map)
        .flows(DataFlow::Map)
        .per_element()
        .typed(&["list[T], e: each[U] -> list[U]"])
        .described("The value of `e` for each element.")
        .shown_by("[1, 2] | map(it * 10)", "[10,20]"),
    Function::lazy("where", ONE, &as_pipeline)
        .acts_as(Intrinsic::Where)
        .flows(DataFlow::Sublist)
        .moving(Moves::Members)
        .per_element()
        .typed(&["list[T], e: each[bool] -> list[T]"])
        .described("The elements for which `e` is true.")
        .shown_by("[3, 8, 5] | where(it > 4)", "[8,5]"),
    Function::lazy("count", ONE, &as_pipeline)
        .acts_as(Intrinsic::Count)
        .flows(DataFlow::Summary)
        .per_element()
        .typed(&["list[T], e: each[bool] -> int"])
        .described("The number of elements for which `e` is true.")
        .noted("how many are true")
        .shown_by("[3, 8, 5] | count(it > 4)", "2"),
    Function::lazy("any", ONE, &|m, &input, link| Ok(Value::Bool(first_with_verdict(m, input, link, true)?.is_some())))
        .acts_as(Intrinsic::Any)
        .flows(DataFlow::Summary)
        .per_element()
        .typed(&["list[T], e: each[bool] -> bool"])
        .described("Whether `e` is true for some element. Stops at the first.")
        .shown_by("[3, 8] | any(it > 4)", "true"),
    Function::lazy("all", ONE, &|m, &input, link| Ok(Value::Bool(first_with_verdict(m, input, link, false)?.is_none())))
        .acts_as(Intrinsic::All)
        .flows(DataFlow::Summary)
        .per_element()
        .typed(&["list[T], e: each[bool] -> bool"])
        .described("Whether `e` is true for every element. Stops at the first for which it is not.")
        .shown_by("[3, 8] | all(it > 4)", "false"),
    Function::lazy("find", ONE, &|m, &input, link| {
        first_with_verdict(m, input, link, true)?.ok_or_else(|| m.miss(Miss::nothing("no element meets the condition")))
    })
    .acts_as(Intrinsic::Find)
    .flows(DataFlow::Element)
    .moving(Moves::Outward)
    .per_element()
    .typed(&["list[T], e: each[bool] -> T"])
    .described("The first element for which `e` is true; missing if there is none.")
    .noted(r#"first match, or missing: `(xs | find(it.id == 1)).name | default("")`"#)
    .shown_by("[3, 8, 5] | find(it > 4)", "8"),
    Function::lazy("sort_by", ONE, &|m, &input, link| {
        let list = input.list()?;
        let keys = values_for(m, list, link)?;
        let elements = sort::values(m, list)?;
        sort::sorted_by(m, elements, keys).map_err(|stop| place_misfit(m, stop, link, keys))
    })
    .flows(DataFlow::Sublist)
    .moving(Moves::Members)
    .per_element()
    .ported_as(Portable::SortBy)
    .typed(SORTS)
    .described("The elements in the order that `sort` would give their values of `e`. Those may also be lists of one length, which are ordered by their first position, then their second.")
    .noted("stable; several keys: `xs | sort_by([it.team, -it.age])`")
    .shown_by("['pear', 'fig'] | sort_by(it | length)", r#"["fig","pear"]"#),
    Function::lazy("sort_by_desc", ONE, &|m, &input, link| {
        let list = input.list()?;
        let keys = values_for(m, list, link)?;
        let elements = sort::values(m, list)?;
        sort::sorted_descending_by(m, elements, keys).map_err(|stop| place_misfit(m, stop, link, keys))
    })
    .flows(DataFlow::Sublist)
    .moving(Moves::Members)
    .per_element()
    .ported_as(Portable::SortByDescending)
    .typed(SORTS)
    .described("As `sort_by`, but the greatest first. Elements with equal values of `e` keep their order.")
    .shown_by("['fig', 'pear', 'plum'] | sort_by_desc(it | length)", r#"["pear","plum","fig"]"#),
    Function::lazy("min_by", ONE, &|m, &input, link| extreme_by(m, input.list()?, link, Ordering::Less))
        .flows(DataFlow::Element)
        .moving(Moves::Outward)
        .per_element()
        .ported_as(Portable::MinBy)
        .typed(EXTREMES)
        .described("The first element with the least value of `e`, in the order of `sort_by`; missing if there is none.")
        .noted("the element; missing if empty")
        .shown_by("['pear', 'fig'] | min_by(it | length)", "\"fig\""),
    Function::lazy("max_by", ONE, &|m, &input, link| extreme_by(m, input.list()?, link, Ordering::Greater))
        .flows(DataFlow::Element)
        .moving(Moves::Outward)
        .per_element()
        .ported_as(Portable::MaxBy)
        .typed(EXTREMES)
        .described("The first element with the greatest value of `e`, in the order of `sort_by`; missing if there is none.")
        .noted("likewise")
        .shown_by("['pear', 'plum'] | max_by(it | length)", "\"pear\""),
    Function::lazy("unique_by", ONE, &|m, &input, link| {
        let list = input.list()?;
        let keys = List::of(values_for(m, list, link)?, m.arena());
        let mut kept = ListBuilder::new(keys.len(), m.arena());
        m.meter.charge_stored(keys.len())?;
        lists::distinct(m, keys, |position| kept.extend(list.get(position)))?;
        Ok(kept.finish())
    })
    .flows(DataFlow::Sublist)
    .moving(Moves::Members)
    .per_element()
    .typed(&["list[T], e: each[U] -> list[T]"])
    .described("The first element for each value of `e`. The values are compared as by `unique`.")
    .shown_by("['pear', 'fig', 'plum'] | unique_by(it | length)", r#"["pear","fig"]"#),
    Function::lazy("group_by", ONE, &group_by)
        .moving(Moves::Inward)
        .per_element()
        .typed(&["list[T], e: each[string] -> map[list[T]]"])
        .described("The elements under their values of `e`, in the order in which those first come.")
        .noted("map of lists; e must give a string: `xs | group_by(it.k) | map_values(it | length)`")
        .shown_by("[1, 2, 3] | group_by('odd' if it % 2 == 1 else 'even')", r#"{"odd":[1,3],"even":[2]}"#),
    Function::lazy("index_by", ONE, &index_by)
        .moving(Moves::Members)
        .per_element()
        .typed(&["list[T], e: each[string] -> map[T]"])
        .described("Each element under its value of `e`. A repeated value is an error.")
        .noted("map from unique string key to element")
        .shown_by("[{id: 'a'}] | index_by(it.id)", r#"{"a":{"id":"a"}}"#),
    Function::lazy("map_values", ONE, &map_values)
        .flows(DataFlow::MapValues)
        .per_element()
        .typed(&["map[T], e: each[U] -> map[U]"])
        .described("The same keys, with `e` of each value.")
        .noted("on a map; `it` is a value")
        .shown_by("{a: 1, b: 2} | map_values(it * 10)", r#"{"a":10,"b":20}"#),
    Function::lazy("let", ONE, &|m, input, link| {
        m.bind(link.slot(), input.to_any());
        m.eval(&link.args[0])
    })
    .flows(DataFlow::Let)
    .ported_as(Portable::Let)
    .typed(&["T, e: U -> U"])
    .described("The value of `e`, which is evaluated once with the whole input as its element. A miss in it is an ordinary one.")
    .noted("names the whole input: `xs | sum | let(n, n * n)`")
    .shown_by("[1, 2] | sum | let(n, n * n)", "9"),
];

/// Runs a `map`, `where` or `count` that is not fused with others, as a pipeline of one link.
#[inline(always)]
fn as_pipeline<'a>(m: &mut Machine<'a>, input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let mut output = Value::Null;
    pipeline::run_entered(m, input.list()?, std::slice::from_ref(link), &mut output)?;
    Ok(output)
}

/// Returns the first element for which the link's condition gives `verdict`.
#[inline(always)]
fn first_with_verdict<'a>(
    m: &mut Machine<'a>,
    input: Value<'a>,
    link: &'a Link,
    verdict: bool,
) -> Result<Option<Value<'a>>, Error> {
    Ok(with_data_refs!(input.list()?, |places| first_among(
        m, places, link, verdict
    )?
    .map(DataRef::value)))
}

/// This is the loop of [`first_with_verdict`], compiled once for each form of data.
#[inline(never)]
fn first_among<'a, P: DataRef<'a>>(
    m: &mut Machine<'a>,
    places: impl ExactSizeIterator<Item = P>,
    link: &'a Link,
    wanted: bool,
) -> Result<Option<P>, Error> {
    let mut found = None;
    let on_entry = Meter::reach_price(places.len());
    ElementTest {
        on_entry,
        ..ElementTest::of(link)
    }
    .each(m, places, |place, verdict, _| {
        if verdict == wanted {
            found = Some(place);
        }
        verdict != wanted
    })?;
    Ok(found)
}

/// Returns the value of the link's argument for each element.
fn values_for<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    link: &'a Link,
) -> Result<&'a [Value<'a>], Error> {
    m.meter.charge_stored(list.len())?;
    let values = m.blanks(list.len());
    with_data_refs!(list, |places| {
        (places.zip(&mut *values).enumerate()).try_for_each(|(position, (place, value))| {
            evaluate_for(m, link, position, place.to_any(), value)
        })
    })?;
    Ok(values)
}

fn group_by<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let arena = m.arena();
    let mut by_key = MapBuilder::new(0, arena);
    let mut groups = bumpalo::collections::Vec::new_in(arena);
    let mut key = Value::Null;
    with_data_refs!(
        input.list()?,
        |elements| for (position, element) in elements.enumerate() {
            evaluate_for(m, link, position, element.to_any(), &mut key)?;
            let key = m
                .scan(key)
                .map_err(|error| m.leave_loop(error.into(), link, position))?;
            m.meter.charge_stored(3)?;
            let position = by_key.place(key);
            if position == groups.len() {
                m.meter.charge_stored(8)?;
                groups.push(ListBuilder::new(4, arena));
            }
            *groups[position].next_entry() = element.value();
        }
    );
    by_key
        .values_mut()
        .zip(groups)
        .for_each(|(value, group)| *value = group.finish());
    Ok(Value::Map(by_key.finish().with_computed_keys(true)))
}

fn index_by<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let list = input.list()?;
    let keys = values_for(m, list, link)?;
    m.meter.charge_stored(keys.len())?;
    let mut by_key = MapBuilder::new(keys.len(), m.arena());
    for (position, (&key, element)) in keys.iter().zip(list.iter()).enumerate() {
        let key = key
            .string()
            .map_err(|error| m.leave_loop(error.into(), link, position))?;
        m.meter.charge(entry_price(key))?;
        if by_key.insert(key, element) != position {
            let error = Error::argument("an earlier element has the same key").with_help(
                "keep all with `group_by`, or the first with `unique_by` before `index_by`",
            );
            return Err(m.leave_loop(error.into(), link, position).into());
        }
    }
    Ok(Value::Map(by_key.finish().with_computed_keys(true)))
}

fn map_values<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let map = input.map()?;
    m.meter.charge_stored(map.len())?;
    let mut mapped = MapBuilder::new(map.len(), m.arena());
    for (position, (key, value)) in map.iter().enumerate() {
        m.meter.charge(entry_price(key))?;
        evaluate_for(m, link, position, value.to_any(), mapped.entry(key)).map_err(|error| {
            let is_named = !map.has_computed_keys() && error.kind() != ErrorKind::Fuel;
            error.with_hints(
                is_named.then(|| format!("that entry has the key {}", suggest::quote(key))),
            )
        })?;
    }
    Ok(Value::Map(
        mapped.finish().with_computed_keys(map.has_computed_keys()),
    ))
}

/// Returns the first element with the least or the greatest value of the link's argument, as `side` says.
fn extreme_by<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    link: &'a Link,
    side: Ordering,
) -> Evaluated<'a> {
    let keys = values_for(m, list, link)?;
    let position = sort::extreme_position_by(m, keys, side)
        .map_err(|stop| place_misfit(m, stop, link, keys))?;
    position
        .and_then(|position| list.get(position))
        .ok_or_else(|| m.miss(lists::EMPTY))
}

/// If ordering `keys` has failed on their types, returns the fault of the first that does not fit, with its position.
#[cold]
fn place_misfit(m: &mut Machine<'_>, stop: Stop, link: &Link, keys: &[Value<'_>]) -> Stop {
    if matches!(&stop, Stop::Error(error) if error.kind() == ErrorKind::Type)
        && let Some((position, error)) = sort::first_misfit(keys)
    {
        return m.leave_loop(error.into(), link, position).into();
    }
    stop
}
