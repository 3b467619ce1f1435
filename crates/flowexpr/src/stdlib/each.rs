//! Filters whose argument is evaluated for each element.

use super::sort;
use crate::error::Error;
use crate::ir::Link;
use crate::ir::function::{DataFlow, Function, Intrinsic, Moves};
use crate::runtime::fast::elements::{ElementTest, evaluate_for};
use crate::runtime::fast::pipeline;
use crate::runtime::{Evaluated, Machine, Miss};
use crate::value::meter::Meter;
use crate::value::{DataRef, List, ListBuilder, MapBuilder, Value, with_data_refs};

/// The arity of a filter that takes exactly one argument.
const ONE: (usize, usize) = (1, 1);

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
    .flows(DataFlow::Element)
    .moving(Moves::Outward)
    .per_element()
    .typed(&["list[T], e: each[bool] -> T"])
    .described("The first element for which `e` is true; missing if there is none.")
    .shown_by("[3, 8, 5] | find(it > 4)", "8"),
    Function::lazy("sort_by", ONE, &|m, &input, link| {
        let list = input.list()?;
        let keys = values_for(m, list, link)?;
        let elements = sort::values(m, list)?;
        sort::sorted_by(m, elements, keys)
    })
    .flows(DataFlow::Sublist)
    .moving(Moves::Members)
    .per_element()
    .typed(&[
        "list[T], e: each[number] -> list[T]",
        "list[T], e: each[timestamp|string] -> list[T]",
        "list[T], e: each[duration] -> list[T]",
        "list[T], e: each[list[number|string|timestamp|duration]] -> list[T]",
    ])
    .described("The elements in the order that `sort` would give their values of `e`. Those may also be lists of one length, which are ordered by their first position, then their second.")
    .shown_by("['pear', 'fig'] | sort_by(it | length)", r#"["fig","pear"]"#),
    Function::lazy("group_by", ONE, &group_by)
        .moving(Moves::Inward)
        .per_element()
        .typed(&["list[T], e: each[string] -> map[list[T]]"])
        .described("The elements under their values of `e`, in the order in which those first come.")
        .shown_by("[1, 2, 3] | group_by('odd' if it % 2 == 1 else 'even')", r#"{"odd":[1,3],"even":[2]}"#),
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
    Ok(with_data_refs!(input.list()?, |places| first_among(m, places, link, verdict)?.map(DataRef::value)))
}

/// This is the loop of [`first_with_verdict`], compiled once for each form of data.
#[inline(never)]
fn first_among<'a, P: DataRef<'a>>(
    m: &mut Machine<'a>,
    places: impl ExactSizeIterator<Item = P>,
    link: &'a Link,
    wanted: bool,
) -> Result<Option<P>, Error> {
    let (mut found, on_entry) = (None, Meter::reach_price(places.len()));
    ElementTest { on_entry, ..ElementTest::of(link) }.each(m, places, |place, verdict, _| {
        if verdict == wanted {
            found = Some(place);
        }
        verdict != wanted
    })?;
    Ok(found)
}

/// Returns the value of the link's argument for each element.
fn values_for<'a>(m: &mut Machine<'a>, list: List<'a>, link: &'a Link) -> Result<&'a [Value<'a>], Error> {
    m.meter.charge_stored(list.len())?;
    let values = m.blanks(list.len());
    with_data_refs!(list, |places| {
        places.zip(&mut *values).try_for_each(|(place, value)| evaluate_for(m, link, place.to_any(), value))
    })?;
    Ok(values)
}

fn group_by<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let arena = m.arena();
    let (mut by_key, mut groups) = (MapBuilder::new(0, arena), bumpalo::collections::Vec::new_in(arena));
    let mut key = Value::Null;
    with_data_refs!(input.list()?, |elements| for element in elements {
        evaluate_for(m, link, element.to_any(), &mut key)?;
        let key = m.scan(key).map_err(|error| error.at(link.args[0].span))?;
        m.meter.charge_stored(3)?;
        let position = by_key.place(key);
        if position == groups.len() {
            m.meter.charge_stored(8)?;
            groups.push(ListBuilder::new(4, arena));
        }
        *groups[position].next_entry() = element.value();
    });
    by_key.values_mut().zip(groups).for_each(|(value, group)| *value = group.finish());
    Ok(Value::Map(by_key.finish().with_computed_keys(true)))
}
