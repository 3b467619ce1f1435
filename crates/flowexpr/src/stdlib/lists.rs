//! Filters on lists. `length` and `slice` also take strings.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Distinct, arithmetic, order, sort};
use crate::error::Error;
use crate::ir::{Arithmetic, DataFlow, Function, Intrinsic, Moves, Portable, TextEffect};
use crate::runtime::numbers::{Sum, int_overflow};
use crate::runtime::{Evaluated, Machine, Miss};
use crate::value::meter::{Meter, STORED_PRICE};
use crate::value::{List, Recipe, Value, equality, with_values};

pub(super) const EMPTY: Miss<'static> = Miss::nothing("the list is empty");

pub(super) const FILTERS: &[Function] = &[
    Function::unary("length", &length)
        .acts_as(Intrinsic::Length)
        .flows(DataFlow::Size)
        .ported_as(Portable::Length)
        .typed(&["string|list[T]|map[T] -> int"])
        .described("The number of code points, elements or entries.")
        .noted("string, list or map")
        .shown_by("'héllo' | length", "5"),
    Function::unary("first", &|m, &input| input.list()?.get(0).ok_or_else(|| m.miss(EMPTY)))
        .flows(DataFlow::Element)
        .ported_as(Portable::First)
        .typed(&["list[T] -> T"])
        .described("The first element; missing if there is none.")
        .noted("of a list, missing if empty, as are last, min, max and avg")
        .shown_by("[3, 8] | first", "3"),
    Function::unary("last", &|m, &input| {
        let list = input.list()?;
        list.len().checked_sub(1).and_then(|last| list.get(last)).ok_or_else(|| m.miss(EMPTY))
    })
    .flows(DataFlow::Element)
    .ported_as(Portable::Last)
    .typed(&["list[T] -> T"])
    .described("The last element; missing if there is none.")
    .shown_by("[3, 8] | last", "8"),
    Function::eager("slice", (1, 2), &slice)
        .flows(DataFlow::Sublist)
        .ported_as(Portable::Slice)
        .typed(&[
            "list[T], start: int -> list[T]",
            "list[T], start: int, end: int -> list[T]",
            "string, start: int -> string",
            "string, start: int, end: int -> string",
        ])
        .described("From `start` up to, but without, `end`. Negative positions count from the end, and any beyond an end stop there.")
        .noted("list or string; negatives from the end")
        .shown_by("'deadbeef' | slice(0, 4)", "\"dead\""),
    Function::unary("reverse", &|m, &input| {
        let list = input.list()?;
        m.make(list.len(), Recipe::Reversed(list))
    })
    .flows(DataFlow::Sublist)
    .with_text_effect(TextEffect::KeepsElements)
    .ported_as(Portable::Reverse)
    .typed(&["list[T] -> list[T]"])
    .described("The elements, last first.")
    .shown_by("[1, 2] | reverse", "[2,1]"),
    Function::unary("unique", &|m, &input| Ok(distinct(m, input.list()?, |_| {})?))
        .with_text_effect(TextEffect::KeepsElements)
        .ported_as(Portable::Unique)
        .typed(&["list[T] -> list[T]"])
        .described("Without the elements that equal an earlier one.")
        .shown_by("[1, 2, 1.0] | unique", "[1,2]"),
    Function::binary("index_of", &|m, &input, &item| {
        let position = order::position_in(m, input.list()?, item, order::equal)?;
        position.map(|at| Value::Int(at as i64)).ok_or_else(|| m.miss(Miss::nothing("no element equals the argument")))
    })
    .typed(&["list[T], x: U -> int"])
    .described("The position of the first element that `in` would match; missing if there is none.")
    .noted("in a list, or missing")
    .shown_by("['a', 'b'] | index_of('b')", "1"),
    Function::eager("range", (0, 1), &|m, &input, args| match args {
        [end] => range(m, input, *end),
        _ => range(m, Value::Int(0), input),
    })
    .typed(&["int -> list[int]", "int, end: int -> list[int]"])
    .described("The ints from 0 up to, but without, the input; or from the input up to, but without, `end`.")
    .noted("`3 | range` is [0,1,2]; `1 | range(3)` is [1,2]")
    .shown_by("1 | range(4)", "[1,2,3]"),
    Function::binary("chunk", &chunk)
        .moving(Moves::Inward)
        .typed(&["list[T], n: int -> list[list[T]]"])
        .described("Lists of `n` elements, of which the last may be shorter. `n` is at least 1.")
        .shown_by("[1, 2, 3] | chunk(2)", "[[1,2],[3]]"),
    Function::binary("zip", &zip)
        .moving(Moves::InwardOfBoth)
        .typed(&["list[T], other: list[U] -> list[[T, U]]"])
        .described("Each element paired with the one at its position in `other`, which has the same length.")
        .noted("list of [a, b]")
        .shown_by("['a', 'b'] | zip([1, 2])", r#"[["a",1],["b",2]]"#),
    Function::unary("flatten", &flatten)
        .moving(Moves::Outward)
        .ported_as(Portable::Flatten)
        .typed(&["list[list[T]] -> list[T]"])
        .described("The inner lists, one after another.")
        .noted("one level")
        .shown_by("[[1], [2, 3]] | flatten", "[1,2,3]"),
    Function::unary("enumerate", &|m, &input| {
        let list = input.list()?;
        with_values!(list, |values| m.pairs(values.len(), ["index", "value"], (0..).map(Value::Int).zip(values)))
    })
    .moving(Moves::Inward)
    .typed(&["list[T] -> list[{index: int, value: T}]"])
    .described("Each element with its position, from 0.")
    .noted("list of {index, value}")
    .shown_by("['a'] | enumerate", r#"[{"index":0,"value":"a"}]"#),
    Function::unary("sort", &|m, &input| {
        let elements = sort::values(m, input.list()?)?;
        sort::sorted(m, elements, elements)
    })
    .with_text_effect(TextEffect::KeepsElements)
    .ported_as(Portable::Sort)
    .typed(&["list[T: number] -> list[T]", "list[T: timestamp|string] -> list[T]", "list[T: duration] -> list[T]"])
    .described("Ascending and stable. The elements are all numbers, all durations, all timestamps or all strings.")
    .shown_by("[3, 1.5, 2] | sort", "[1.5,2,3]"),
    Function::unary("min", &|m, &input| sort::extreme(m, input.list()?, Ordering::Less)?.ok_or_else(|| m.miss(EMPTY)))
        .ported_as(Portable::Min)
        .typed(&["list[T: number] -> T", "list[T: timestamp|string] -> T", "list[T: duration] -> T"])
        .described("The first of the least elements, in the order of `sort`; missing if there is none.")
        .shown_by("[2h, 90m] | min", "\"1h30m\""),
    Function::unary("max", &|m, &input| sort::extreme(m, input.list()?, Ordering::Greater)?.ok_or_else(|| m.miss(EMPTY)))
        .ported_as(Portable::Max)
        .typed(&["list[T: number] -> T", "list[T: timestamp|string] -> T", "list[T: duration] -> T"])
        .described("The first of the greatest elements, in the order of `sort`; missing if there is none.")
        .shown_by("[3, 8, 5] | max", "8"),
    Function::unary("sum", &sum)
        .acts_as(Intrinsic::Sum)
        .typed(&["list[int] -> int", "list[number] -> number", "list[duration] -> duration|int"])
        .described("The elements added from the left. An empty list gives the int 0, so for durations write `([0s] + waits) | sum`.")
        .noted("of durations: `([0s] + ds) | sum`")
        .shown_by("[1, 2.5] | sum", "3.5"),
    Function::unary("avg", &|m, &input| {
        let list = input.list()?;
        match list.get(0) {
            None => Err(m.miss(EMPTY)),
            Some(first @ Value::Duration(_)) => Err(first.is_not("only numbers in the list").into()),
            Some(_) => {
                let total = sum(m, &input)?;
                arithmetic::apply(m, Arithmetic::Divide, total, Value::Int(list.len() as i64))
            }
        }
    })
    .ported_as(Portable::Mean)
    .typed(&["list[number] -> float"])
    .described("The mean; missing for an empty list.")
    .shown_by("[1, 2] | avg", "1.5"),
];

#[inline(always)]
pub(crate) fn length<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let length = match input {
        Value::Str(_) => m.scan(input)?.chars().count(),
        Value::List(list) => list.len(),
        Value::Map(map) => map.len(),
        _ => return Err(input.is_not("a string, a list or a map").into()),
    };
    Ok(Value::Int(length as i64))
}

fn sum<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let mut sum = Sum::new();
    with_values!(input.list()?, |values| sum.add_all(values, &mut m.meter))?;
    Ok(sum.total())
}

#[inline(always)]
fn slice<'a>(m: &mut Machine<'a>, &input: &Value<'a>, args: &[Value<'a>]) -> Evaluated<'a> {
    let start = args[0].int()?;
    let end = args.get(1).map_or(Ok(i64::MAX), |end| end.int())?;
    match input {
        Value::List(list) => {
            let length = list.len() as i64;
            let range = between(start, end, |at| {
                if at < 0 { at + length } else { at }.clamp(0, length) as usize
            });
            m.meter.charge_stored(2)?;
            Ok(Value::List(list.part(range, m.arena())))
        }
        Value::Str(text) => {
            // Only the characters that are counted are paid for, so the start of a long text is cheap.
            let counted = |at: i64| {
                usize::try_from(at.unsigned_abs())
                    .ok()
                    .filter(|&count| count < text.len())
            };
            m.meter
                .charge_bytes(4 * (counted(start).unwrap_or(0) + counted(end).unwrap_or(0)))?;
            Ok(Value::Str(
                &text[between(start, end, |at| offset(text, counted(at), at < 0))],
            ))
        }
        _ => Err(input.is_not("a string or a list").into()),
    }
}

/// Returns the range from `start` to `end`, each of which `position` maps to an offset. It is empty if they cross.
#[inline(always)]
fn between(start: i64, end: i64, position: impl Fn(i64) -> usize) -> Range<usize> {
    let start = position(start);
    start..position(end).max(start)
}

/// Returns the byte offset after the first `count` characters, or before the last `count` if `from_end`. A count of
/// `None` is more than the text has.
#[inline]
fn offset(text: &str, count: Option<usize>, from_end: bool) -> usize {
    match (count, from_end) {
        (Some(count), false) if text.as_bytes()[..count].is_ascii() => count,
        (Some(count), false) => text
            .char_indices()
            .nth(count)
            .map_or(text.len(), |(at, _)| at),
        (Some(count), true) => text
            .char_indices()
            .nth_back(count - 1)
            .map_or(0, |(at, _)| at),
        (None, false) => text.len(),
        (None, true) => 0,
    }
}

fn range<'a>(m: &mut Machine<'a>, start: Value<'a>, end: Value<'a>) -> Evaluated<'a> {
    let exact = |bound: Value<'_>| match bound {
        Value::BigInt(int) => int.to_u64().map(i128::from),
        _ => bound.int().map(i128::from),
    };
    start.int().and(end.int())?;
    let start = exact(start)?;
    let end = exact(end)?;
    let count = u64::try_from((end - start).max(0)).unwrap_or(u64::MAX);
    m.meter.charge(count.saturating_mul(STORED_PRICE))?;
    if count > 0 && end - 1 > i128::from(i64::MAX) {
        return Err(int_overflow().into());
    }
    let count = usize::try_from(count).map_err(|_| int_overflow())?;
    let ints = m
        .arena()
        .alloc_slice_fill_with(count, |at| Value::Int(start as i64 + at as i64));
    Ok(Value::List(List::of(ints, m.arena())))
}

fn chunk<'a>(m: &mut Machine<'a>, &input: &Value<'a>, &size: &Value<'a>) -> Evaluated<'a> {
    let list = input.list()?;
    let size = size.int()?;
    if size < 1 {
        return Err(Error::argument("the size of a chunk is below 1").into());
    }
    let length = list.len();
    let size = usize::try_from(size).unwrap_or(usize::MAX);
    let count = length.div_ceil(size);
    let arena = m.arena();
    m.meter.charge_stored(2 * count)?;
    let part =
        |start: usize| Value::List(list.part(start..start + size.min(length - start), arena));
    m.collect(count, (0..length).step_by(size).map(part))
}

fn zip<'a>(m: &mut Machine<'a>, &input: &Value<'a>, &other: &Value<'a>) -> Evaluated<'a> {
    let list = input.list()?;
    let other = other.list()?;
    if list.len() != other.len() {
        return Err(Error::argument("the lists to zip differ in length").into());
    }
    m.meter.charge_stored(list.len().saturating_mul(4))?;
    let arena = m.arena();
    let pair = |(first, second)| Value::List(List::of(arena.alloc_with(|| [first, second]), arena));
    m.collect(list.len(), list.iter().zip(other.iter()).map(pair))
}

fn flatten<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let outer = input.list()?;
    m.meter.charge_items(outer.len())?;
    let count = outer.iter().try_fold(0usize, |count, inner| {
        inner.list().map(|inner| count.saturating_add(inner.len()))
    })?;
    m.build(count, |mut rest| {
        for inner in outer.iter().flat_map(Value::list) {
            rest = inner.copy_to(rest);
        }
    })
}

/// Returns the elements that equal no earlier one, and calls `on_kept` with the position of each.
#[inline(always)]
pub(super) fn distinct<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    mut on_kept: impl FnMut(usize),
) -> Result<Value<'a>, Error> {
    m.meter.charge_stored(2 * list.len())?;
    let mut seen = Distinct::new(list.len(), m.arena());
    with_values!(list, |values| for (position, item) in values.enumerate() {
        let hash = equality::hash(item, &seen.seed, &mut m.meter)?;
        // Hashing has paid for the item's size. Paying again here would make fuel depend on chance collisions.
        let mut meter = Meter::unmetered(m.meter.limits);
        // The hash passes over members that the host does not read, so comparing may still fail.
        let mut fault = None;
        let twin = seen.add(item, hash, |other| {
            equality::equal(item, other, equality::exact, &mut meter).unwrap_or_else(|error| {
                fault = Some(error);
                true
            })
        });
        fault.map_or(Ok(()), Err)?;
        if twin.is_none() {
            on_kept(position);
        }
    });
    Ok(seen.kept.finish())
}
