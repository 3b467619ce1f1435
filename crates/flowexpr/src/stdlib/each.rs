//! Filters whose argument is evaluated for each element.

use super::{order, pipeline};
use crate::data::Node;
use crate::error::Error;
use crate::eval::{Evaluated, Machine, Miss};
use crate::function::{Function, Role};
use crate::ir::Link;
use crate::value::{List, ListBuilder, Map, MapBuilder, Value};

const ONE: (usize, usize) = (1, 1);

pub(super) const FILTERS: &[Function] = &[
    Function::lazy("map", ONE, |m, &input, link| pipeline(m, input.list()?, std::slice::from_ref(link)))
        .acts_as(Role::Map)
        .typed(&["list[T], e: each[U] -> list[U]"])
        .described("The value of `e` for each element.")
        .shown_by("[1, 2] | map(it * 10)", "[10,20]"),
    Function::lazy("where", ONE, |m, &input, link| pipeline(m, input.list()?, std::slice::from_ref(link)))
        .acts_as(Role::Where)
        .typed(&["list[T], e: each[bool] -> list[T]"])
        .described("The elements for which `e` is true.")
        .shown_by("[3, 8, 5] | where(it > 4)", "[8,5]"),
    Function::lazy("count", ONE, |m, &input, link| pipeline(m, input.list()?, std::slice::from_ref(link)))
        .acts_as(Role::Count)
        .typed(&["list[T], e: each[bool] -> int"])
        .described("The number of elements for which `e` is true.")
        .shown_by("[3, 8, 5] | count(it > 4)", "2"),
    Function::lazy("any", ONE, |m, &input, link| Ok(Value::Bool(first_with(m, input, link, true)?.is_some())))
        .acts_as(Role::Quantifier)
        .typed(&["list[T], e: each[bool] -> bool"])
        .described("Whether `e` is true for some element. Stops at the first.")
        .shown_by("[3, 8] | any(it > 4)", "true"),
    Function::lazy("all", ONE, |m, &input, link| Ok(Value::Bool(first_with(m, input, link, false)?.is_none())))
        .acts_as(Role::Quantifier)
        .typed(&["list[T], e: each[bool] -> bool"])
        .described("Whether `e` is true for every element. Stops at the first for which it is not.")
        .shown_by("[3, 8] | all(it > 4)", "false"),
    Function::lazy("find", ONE, |m, &input, link| {
        first_with(m, input, link, true)?.ok_or_else(|| m.miss(Miss::nothing("no element meets the condition")))
    })
    .acts_as(Role::Element)
    .typed(&["list[T], e: each[bool] -> T"])
    .described("The first element for which `e` is true; missing if there is none.")
    .shown_by("[3, 8, 5] | find(it > 4)", "8"),
    Function::lazy("sort_by", ONE, |m, &input, link| {
        let list = input.list()?;
        let keys = values_for(m, list, link)?;
        order::sorted(m, list, keys)
    })
    .acts_as(Role::Sublist)
    .typed(&[
        "list[T], e: each[number] -> list[T]",
        "list[T], e: each[timestamp|string] -> list[T]",
        "list[T], e: each[duration] -> list[T]",
    ])
    .described("The elements in the order that `sort` would give their values of `e`.")
    .shown_by("['pear', 'fig'] | sort_by(it | length)", r#"["fig","pear"]"#),
    Function::lazy("group_by", ONE, group_by)
        .typed(&["list[T], e: each[string] -> map[list[T]]"])
        .described("The elements under their values of `e`, in the order in which those first come.")
        .shown_by("[1, 2, 3] | group_by('odd' if it % 2 == 1 else 'even')", r#"{"odd":[1,3],"even":[2]}"#),
];

/// The argument's value for one element. A miss in it is the expression's fault, so nothing outside may catch it.
#[inline(always)]
pub(super) fn value_for<'a>(m: &mut Machine<'a>, link: &'a Link, element: Node<'a>) -> Result<Value<'a>, Error> {
    m.bind(link.slot(), element);
    m.eval(&link.args[0]).map_err(|stop| m.harden(stop))
}

#[inline(always)]
pub(super) fn holds_for<'a>(m: &mut Machine<'a>, link: &'a Link, element: Node<'a>) -> Result<bool, Error> {
    m.bind(link.slot(), element);
    m.test(&link.args[0], order::only_bools, link.function.name, 0).map_err(|stop| m.harden(stop))
}

fn first_with<'a>(
    m: &mut Machine<'a>,
    input: Value<'a>,
    link: &'a Link,
    verdict: bool,
) -> Result<Option<Value<'a>>, Error> {
    for element in input.list()?.nodes() {
        if holds_for(m, link, element)? == verdict {
            return Ok(Some(element.value()));
        }
    }
    Ok(None)
}

fn values_for<'a>(m: &mut Machine<'a>, list: List<'a>, link: &'a Link) -> Result<List<'a>, Error> {
    let mut values = m.reserve(list.len())?;
    for element in list.nodes() {
        values.push(value_for(m, link, element)?);
    }
    values.finish().list()
}

fn group_by<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let arena = m.arena();
    let (mut places, mut groups) = (MapBuilder::new(0, arena), Vec::new());
    for element in input.list()?.nodes() {
        let key = value_for(m, link, element)?;
        let key = m.scan(key).map_err(|error| error.at(link.args[0].span))?;
        m.meter.charge_stored(3)?;
        let place = places.insert(key, Value::Null);
        if place == groups.len() {
            m.meter.charge_stored(8)?;
            groups.push((key, ListBuilder::new(0, arena)));
        }
        groups[place].1.push(element.value());
    }
    let entries = arena.alloc_slice_fill_iter(groups.into_iter().map(|(key, group)| (key, group.finish())));
    Ok(Value::Map(Map::of(entries, arena)))
}
