//! Lists and objects.

use std::cmp::Ordering;

use super::bounds::{self, LIST_LEN, OBJECT_KEYS, VALUE_BYTES};
use super::faults::explained;
use super::operands::{Args, MANY, Operand, op};
use super::values::{Place, equal};
use super::{CANONICAL, canonical_order};
use crate::data::Name;
use crate::error::{Error, ErrorKind};
use crate::eval::{Evaluated, Machine};
use crate::function::Function;
use crate::ir::Link;
use crate::value::{List, ListBuilder, MapBuilder, VALUE_WEIGHT, Value};

pub(super) const OPS: &[Function] = &[
    op!("list", 1..=MANY, |m, args| {
        let items = args.pack(m)?;
        items.iter().try_for_each(|&item| bounds::check_nesting(item))?;
        list_of(m, items)
    })
    .typed(&["T... -> list[T]"])
    .described("Its arguments, of which there may be none, as a list.")
    .shown_by(r#"["list", 1, ["add", 1, 1]]"#, "[1,2]"),
    op!("len", 1..=1, |_, args| Ok(Value::Int(args.first().list()?.len() as i64)))
        .typed(&["list[T] -> number"])
        .described("The number of elements.")
        .shown_by(r#"["len", ["list"]]"#, "0"),
    op!("nth", 2..=2, |m, args| nth(m, args))
        .typed(&["list[T], index: number -> T"])
        .described("The element at `index`, which must be there.")
        .shown_by(r#"["nth", ["list", 7, 8], 1]"#, "8"),
    op!("take", 2..=2, |m, args| {
        let (list, count) = (args.first().list()?, args.eval(m, 1)?.index()?);
        list_of(m, list.iter().take(count))
    })
    .typed(&["list[T], count: number -> list[T]"])
    .described("The first `count` elements, or all there are.")
    .shown_by(r#"["take", ["list", 7, 8], 1]"#, "[7]"),
    op!("drop", 2..=2, |m, args| {
        let (list, count) = (args.first().list()?, args.eval(m, 1)?.index()?);
        list_of(m, list.iter().skip(count))
    })
    .typed(&["list[T], count: number -> list[T]"])
    .described("What `take` leaves.")
    .shown_by(r#"["drop", ["list", 7, 8], 1]"#, "[8]"),
    op!("reverse", 1..=1, |m, args| {
        let list = args.first().list()?;
        list_of(m, (0..list.len()).rev().filter_map(|at| list.get(at)))
    })
    .typed(&["list[T] -> list[T]"])
    .described("The elements, last first.")
    .shown_by(r#"["reverse", ["list", 7, 8]]"#, "[8,7]"),
    op!("concat", 1..=MANY, |m, args| args.pack_of(m, Operand::list).and_then(|lists| chained(m, &lists)))
        .typed(&["list[T]... -> list[T]"])
        .described("The lists, one after another.")
        .shown_by(r#"["concat", ["list", 7], ["list", 8]]"#, "[7,8]"),
    op!("flat", 1..=1, |m, args| {
        let inner = args.first().list()?.iter().enumerate().map(|(at, item)| args.at(at, item).list());
        chained(m, &inner.collect::<Result<Vec<_>, _>>()?)
    })
    .typed(&["list[list[T]] -> list[T]"])
    .described("The inner lists, one after another.")
    .shown_by(r#"["flat", ["quote", [[7], [8]]]]"#, "[7,8]"),
    op!("contains", 2..=2, |m, args| {
        let (list, sought) = (args.first().list()?, args.eval(m, 1)?.value);
        Ok(Value::Bool(is_among(m, sought, list.iter())?))
    })
    .typed(&["list[T], sought: U -> bool"])
    .described("Whether an element equals `sought`.")
    .shown_by(r#"["contains", ["list", 7], 7]"#, "true"),
    op!("unique", 1..=1, |m, args| {
        let mut kept = Vec::new();
        for item in args.first().list()?.iter() {
            if !is_among(m, item, kept.iter().copied())? {
                kept.push(item);
            }
        }
        list_of(m, kept)
    })
    .typed(&["list[T] -> list[T]"])
    .described("Without the elements that equal an earlier one.")
    .shown_by(r#"["unique", ["list", 7, 8, 7]]"#, "[7,8]"),
    op!("sort", 1..=1, |m, args| {
        let list = args.first().list()?;
        m.meter.charge_items(list.len())?;
        let mut items = list.iter().map(|item| Ok((Place::of(item)?, item))).collect::<Result<Vec<_>, Error>>()?;
        items.sort_by(|(left, _), (right, _)| left.partial_cmp(right).unwrap_or(Ordering::Equal));
        list_of(m, items.into_iter().map(|(_, item)| item))
    })
    .typed(&["list[T] -> list[T]"])
    .described("Ascending and stable: null, bools, numbers, strings, lists, and objects by their canonical text.")
    .shown_by(r#"["sort", ["list", "a", 8, null]]"#, r#"[null,8,"a"]"#),
    op!("has", 2..=2, |m, args| Ok(Value::Bool(args.first().map()?.get(args.eval(m, 1)?.string()?).is_some())))
        .typed(&["map[T], key: string -> bool"])
        .described("Whether the object has `key`, even if it holds null.")
        .shown_by(r#"["has", {"a": null}, "a"]"#, "true"),
    op!("keys", 1..=1, |m, args| list_of(m, entries(args)?.into_iter().map(|(key, _)| Value::Str(key))))
        .typed(&["map[T] -> list[string]"])
        .described("The keys, in canonical order.")
        .shown_by(r#"["keys", {"b": 1, "10": 2, "9": 3}]"#, r#"["9","10","b"]"#),
    op!("values", 1..=1, |m, args| list_of(m, entries(args)?.into_iter().map(|(_, value)| value)))
        .typed(&["map[T] -> list[T]"])
        .described("The values, in the order of `keys`.")
        .shown_by(r#"["values", {"b": 1, "a": 2}]"#, "[2,1]"),
    op!("merge", 1..=MANY, |m, args| {
        let (mut merged, mut count) = (MapBuilder::new(0, m.arena()), 0);
        for (at, value) in args.pack(m)?.into_iter().enumerate() {
            let map = args.at(at, value).map()?;
            m.meter.charge_items(map.len())?;
            count = map.iter().fold(count, |count, (key, value)| count.max(merged.insert(key, value) + 1));
            OBJECT_KEYS.check(count)?;
        }
        Ok(Value::Map(merged.finish()))
    })
    .typed(&["map[T]... -> map[T]"])
    .described("The fields of all, one level deep. The last with a key wins.")
    .shown_by(r#"["merge", {"a": 1}, {"a": 2, "b": 3}]"#, r#"{"a":2,"b":3}"#),
];

/// An object in a program. Its link holds the fields' values, and their keys as `Vec<Name>`, in byte order.
pub(super) static OBJECT: Function = Function::lazy("{}", (0, MANY), object).costs(0);

fn object<'a>(m: &mut Machine<'a>, _: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    OBJECT_KEYS.check(link.args.len())?;
    let (mut fields, mut bytes) = (MapBuilder::new(link.args.len(), m.arena()), 1);
    for (key, field) in link.prepared::<Vec<Name>>().into_iter().flatten().zip(&link.args) {
        let value = m.eval(field)?;
        bytes += bounds::size(Value::Str(key.as_str())) + 2;
        VALUE_BYTES.check(bytes).and_then(|()| bounds::check_nesting(value))?;
        bytes += bounds::size(value);
        VALUE_BYTES.check(bytes)?;
        fields.insert(key.as_str(), value);
    }
    Ok(Value::Map(fields.finish()))
}

/// A list for which the contract charges nothing more. Its largest budget would buy gigabytes of them, and they last
/// as long as the run, so together they count as a result does.
pub(super) fn list_of<'a>(m: &mut Machine<'a>, items: impl IntoIterator<Item = Value<'a>>) -> Evaluated<'a> {
    let (items, max) = (items.into_iter(), m.meter.limits.result_bytes);
    let count = items.size_hint().1.unwrap_or(0);
    m.unpaid_items += count;
    if m.unpaid_items > max / VALUE_WEIGHT {
        return Err(Error::limit("the program builds too many lists", "result_bytes", max).into());
    }
    let mut list = ListBuilder::new(count, m.arena());
    list.extend(items);
    Ok(list.finish())
}

fn nth<'a>(m: &mut Machine<'a>, args: Args<'_, 'a>) -> Evaluated<'a> {
    let (list, index) = (args.first().list()?, args.eval(m, 1)?);
    let Some(element) = list.get(index.index()?) else {
        let what = format!("index {} out of range {}", CANONICAL.print(index.value)?, list.len());
        return Err(
            explained(Error::new(ErrorKind::Missing, "the index is beyond the end of the list"), "nth", &what).into()
        );
    };
    Ok(element)
}

fn chained<'a>(m: &mut Machine<'a>, lists: &[List<'a>]) -> Evaluated<'a> {
    let count = lists.iter().map(|list| list.len()).sum();
    m.meter.charge_items(count).and_then(|()| LIST_LEN.check(count))?;
    list_of(m, lists.iter().flat_map(|list| list.iter()).take(count))
}

/// Pays one for each comparison.
fn is_among<'a>(m: &mut Machine<'a>, sought: Value<'a>, items: impl Iterator<Item = Value<'a>>) -> Result<bool, Error> {
    for item in items {
        m.meter.charge(1)?;
        if equal(item, sought)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn entries<'a>(args: Args<'_, 'a>) -> Result<Vec<(&'a str, Value<'a>)>, Error> {
    let mut entries: Vec<_> = args.first().map()?.iter().collect();
    entries.sort_unstable_by(|left, right| canonical_order(left.0, right.0));
    Ok(entries)
}
