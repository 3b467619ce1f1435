//! Defines the ops on lists and objects. Their helpers are inlined, to spare a call for each op or element.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::bounds::{self, LIST_LEN, OBJECT_KEYS, SizeCounter};
use super::errors::with_op_and_reason;
use super::operands::{MANY, OpArgs, Operand, op};
use super::values::{SortKey, equal};
use super::{CANONICAL, canonical_order};
use crate::error::{Error, ErrorKind};
use crate::ir::{Function, Link, Portable};
use crate::runtime::{Evaluated, Machine};
use crate::stdlib::Distinct;
use crate::value::{List, Map, MapBuilder, VALUE_WEIGHT, Value, with_values};

pub(super) const OPS: &[Function] = &[
    op!("list", 1..=MANY, |m, args| {
        let items = args.eval_all(m)?;
        items.iter().try_for_each(|&item| bounds::check_nesting(item))?;
        Ok(Value::List(List::of(items, m.arena())))
    })
    .ported_as(Portable::List)
    .typed(&["T... -> list[T]"])
    .described("Its arguments, of which there may be none, as a list.")
    .shown_by(r#"["list", 1, ["add", 1, 1]]"#, "[1,2]"),
    op!("len", 1..=1, |_, args| Ok(Value::Int(args.first().list()?.len() as i64)))
        .ported_as(Portable::ListLength)
        .typed(&["list[T] -> number"])
        .described("The number of elements.")
        .shown_by(r#"["len", ["list"]]"#, "0"),
    op!("nth", 2..=2, |m, args| nth(m, args))
        .typed(&["list[T], index: number -> T"])
        .described("The element at `index`, which must be there.")
        .shown_by(r#"["nth", ["list", 7, 8], 1]"#, "8"),
    op!("take", 2..=2, |m, args| {
        let list = args.first().list()?;
let count = args.eval(m, 1)?.index()?;
        Ok(Value::List(list.part(0..count.min(list.len()), m.arena())))
    })
    .typed(&["list[T], count: number -> list[T]"])
    .described("The first `count` elements, or all there are.")
    .shown_by(r#"["take", ["list", 7, 8], 1]"#, "[7]"),
    op!("drop", 2..=2, |m, args| {
        let list = args.first().list()?;
let count = args.eval(m, 1)?.index()?;
        Ok(Value::List(list.part(count.min(list.len())..list.len(), m.arena())))
    })
    .typed(&["list[T], count: number -> list[T]"])
    .described("What `take` leaves.")
    .shown_by(r#"["drop", ["list", 7, 8], 1]"#, "[8]"),
    op!("reverse", 1..=1, |m, args| {
        let list = args.first().list()?;
        list_of(m, list.len(), |items| list.copy_reversed_to(items))
    })
    .ported_as(Portable::Reverse)
    .typed(&["list[T] -> list[T]"])
    .described("The elements, last first.")
    .shown_by(r#"["reverse", ["list", 7, 8]]"#, "[8,7]"),
    op!("concat", 1..=MANY, |m, args| args
        .eval_all_as(m, Operand::list)
        .and_then(|lists| concatenate_lists(m, &lists)))
    .typed(&["list[T]... -> list[T]"])
    .described("The lists, one after another.")
    .shown_by(r#"["concat", ["list", 7], ["list", 8]]"#, "[7,8]"),
    op!("flat", 1..=1, |m, args| {
        let inner = args.first().list()?.iter().enumerate().map(|(at, item)| args.at(at, item).list());
        concatenate_lists(m, &inner.collect::<Result<Vec<_>, _>>()?)
    })
    .typed(&["list[list[T]] -> list[T]"])
    .described("The inner lists, one after another.")
    .shown_by(r#"["flat", ["quote", [[7], [8]]]]"#, "[7,8]"),
    op!("contains", 2..=2, |m, args| {
        let list = args.first().list()?;
let sought = args.eval(m, 1)?.value;
        with_values!(list, |items| for item in items {
            m.meter.charge(1)?;
            if equal(item, sought)? {
                return Ok(Value::Bool(true));
            }
        });
        Ok(Value::Bool(false))
    })
    .ported_as(Portable::HasElement)
    .typed(&["list[T], sought: U -> bool"])
    .described("Whether an element equals `sought`.")
    .shown_by(r#"["contains", ["list", 7], 7]"#, "true"),
    op!("unique", 1..=1, |m, args| {
        let list = args.first().list()?;
        let mut seen = count_unpaid(m, list.len()).map(|()| Distinct::new(list.len(), m.arena()))?;
        // The contract pays for comparing each element with the kept ones in turn, which a hash can spare.
        with_values!(list, |items| for item in items {
            let hash = rough_hash(item, &seen.seed);
let kept = seen.kept.as_slice().len();
            let earlier = seen.add(item, hash, |other| equal(item, other).unwrap_or(false));
            m.meter.charge_singly(earlier.map_or(kept, |at| at + 1))?;
        });
        Ok(seen.kept.finish())
    })
    .typed(&["list[T] -> list[T]"])
    .described("Without the elements that equal an earlier one.")
    .shown_by(r#"["unique", ["list", 7, 8, 7]]"#, "[7,8]"),
    op!("sort", 1..=1, |m, args| {
        let list = args.first().list()?;
        m.meter.charge_items(list.len())?;
        if let Some(mut numbers) = with_values!(list, |items| items.map(Value::as_f64).collect::<Option<Vec<_>>>()) {
            // Equal numbers cannot be told apart, so their order does not matter.
            numbers.sort_unstable_by(f64::total_cmp);
            return list_from(m, numbers.into_iter().map(Value::Float));
        }
        let mut items = list.iter().map(|item| Ok((SortKey::of(item)?, item))).collect::<Result<Vec<_>, Error>>()?;
        items.sort_by(|(left, _), (right, _)| left.partial_cmp(right).unwrap_or(Ordering::Equal));
        list_from(m, items.into_iter().map(|(_, item)| item))
    })
    .typed(&["list[T] -> list[T]"])
    .described("Ascending and stable: null, bools, numbers, strings, lists, and objects by their canonical text.")
    .shown_by(r#"["sort", ["list", "a", 8, null]]"#, r#"[null,8,"a"]"#),
    op!("has", 2..=2, |m, args| Ok(Value::Bool(args.first().map()?.has(args.eval(m, 1)?.string()?)?)))
        .typed(&["map[T], key: string -> bool"])
        .described("Whether the object has `key`, even if it holds null.")
        .shown_by(r#"["has", {"a": null}, "a"]"#, "true"),
    op!("keys", 1..=1, |m, args| each_entry(m, args.first().map()?, |(key, _)| Value::Str(key)))
        .typed(&["map[T] -> list[string]"])
        .described("The keys, in canonical order.")
        .shown_by(r#"["keys", {"b": 1, "10": 2, "9": 3}]"#, r#"["9","10","b"]"#),
    op!("values", 1..=1, |m, args| each_entry(m, args.first().map()?, |(_, value)| value))
        .typed(&["map[T] -> list[T]"])
        .described("The values, in the order of `keys`.")
        .shown_by(r#"["values", {"b": 1, "a": 2}]"#, "[2,1]"),
    op!("merge", 1..=MANY, |m, args| {
        let mut merged = MapBuilder::new(4, m.arena());
let mut count = 0;
let mut are_computed = false;
        for (at, &value) in args.eval_all(m)?.iter().enumerate() {
            let map = args.at(at, value).map()?;
            m.meter.charge_items(map.len())?;
            count = map.iter().fold(count, |count, (key, value)| count.max(merged.insert(key, value) + 1));
            OBJECT_KEYS.check(count)?;
            are_computed |= map.has_computed_keys();
        }
        Ok(Value::Map(merged.finish().with_computed_keys(are_computed)))
    })
    .typed(&["map[T]... -> map[T]"])
    .described("The fields of all, one level deep. The last with a key wins.")
    .shown_by(r#"["merge", {"a": 1}, {"a": 2, "b": 3}]"#, r#"{"a":2,"b":3}"#),
];

/// This builds an object of the program. Its link has the fields as arguments and their keys as names, in byte order.
pub(super) static OBJECT: Function = Function::lazy("{}", (0, MANY), &object)
    .costs(0)
    .ported_as(Portable::Record);

#[inline(always)]
fn object<'a>(m: &mut Machine<'a>, _: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let keys = link.names();
    OBJECT_KEYS.check(keys.len())?;
    let fields = m
        .arena()
        .alloc_slice_fill_with(keys.len(), |at| (keys[at].as_str(), Value::Null));
    let mut counter = SizeCounter::new();
    for (at, field) in link.args.iter().enumerate() {
        m.eval_into(field, &mut fields[at].1)?;
        counter.add_field(&fields[..=at])?;
    }
    Ok(Value::Map(Map::of(fields, m.arena())))
}

/// Counts elements for which the contract charges nothing. Its largest budget would buy gigabytes of them, and they
/// last as long as the run, so together they count as a result does.
#[inline]
fn count_unpaid(m: &mut Machine<'_>, count: usize) -> Result<(), Error> {
    let max = m.meter.limits.result_bytes;
    m.unpaid_items += count;
    if m.unpaid_items > max / VALUE_WEIGHT {
        return Err(Error::limit(
            "the program builds too many lists",
            "result_bytes",
            max,
        ));
    }
    Ok(())
}

/// Builds a list of `count` elements, which `fill` writes, and counts them as unpaid.
#[inline(always)]
fn list_of<'a>(
    m: &mut Machine<'a>,
    count: usize,
    fill: impl FnOnce(&mut [Value<'a>]),
) -> Evaluated<'a> {
    count_unpaid(m, count)?;
    Ok(m.filled(count, fill))
}

/// Builds a list of `items`, and counts them as unpaid.
#[inline(always)]
fn list_from<'a>(
    m: &mut Machine<'a>,
    items: impl ExactSizeIterator<Item = Value<'a>>,
) -> Evaluated<'a> {
    count_unpaid(m, items.len())?;
    Ok(Value::List(List::collect(items.len(), items, m.arena())))
}

#[inline(always)]
fn nth<'a>(m: &mut Machine<'a>, args: OpArgs<'_, 'a>) -> Evaluated<'a> {
    let list = args.first().list()?;
    let index = args.eval(m, 1)?;
    let Some(element) = list.get(index.index()?) else {
        let what = format!(
            "index {} out of range {}",
            CANONICAL.print(index.value)?,
            list.len()
        );
        return Err(with_op_and_reason(
            Error::new(
                ErrorKind::Missing,
                "the index is beyond the end of the list",
            ),
            "nth",
            &what,
        )
        .into());
    };
    Ok(element)
}

fn concatenate_lists<'a>(m: &mut Machine<'a>, lists: &[List<'a>]) -> Evaluated<'a> {
    let count = lists.iter().map(|list| list.len()).sum();
    m.meter
        .charge_items(count)
        .and_then(|()| LIST_LEN.check(count))?;
    list_of(m, count, |items| {
        _ = lists.iter().fold(items, |rest, list| list.copy_to(rest))
    })
}

/// Returns a hash on which equal values agree. It looks at little of a value, because no fuel pays for it.
#[inline(always)]
fn rough_hash(value: Value<'_>, seed: &RandomState) -> u64 {
    match value {
        Value::Str(text) => seed.hash_one((text.len(), &text.as_bytes()[..text.len().min(64)])),
        Value::List(list) => seed.hash_one(list.len()),
        Value::Map(map) => seed.hash_one(!map.len()),
        // Adding zero takes the sign from a negative zero.
        _ => seed.hash_one(value.as_f64().map(|number| (number + 0.0).to_bits())),
    }
}

/// Builds the list of what `part` makes of each entry, in canonical order.
#[inline(always)]
fn each_entry<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    part: impl Fn((&'a str, Value<'a>)) -> Value<'a>,
) -> Evaluated<'a> {
    if map
        .keys()
        .is_sorted_by(|left, right| canonical_order(left, right).is_le())
    {
        return list_of(m, map.len(), |items| {
            items
                .iter_mut()
                .zip(map.iter())
                .for_each(|(item, entry)| *item = part(entry))
        });
    }
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by(|left, right| canonical_order(left.0, right.0));
    list_from(m, entries.into_iter().map(part))
}
