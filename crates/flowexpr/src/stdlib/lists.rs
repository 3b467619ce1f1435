//! Lists.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::arithmetic::{self, Sum};
use super::order;
use crate::eval::{Evaluated, Machine, Miss};
use crate::function::{Arithmetic, Function, Role};
use crate::value::{ListBuilder, Value, equality};

const EMPTY: Miss<'static> = Miss::nothing("the list is empty");

pub(super) const FILTERS: &[Function] = &[
    Function::unary("length", length)
        .acts_as(Role::Length)
        .typed(&["string|list[T]|map[T] -> int"])
        .described("The number of code points, elements or entries.")
        .shown_by("'héllo' | length", "5"),
    Function::unary("first", |m, &input| input.list()?.get(0).ok_or_else(|| m.miss(EMPTY)))
        .acts_as(Role::Element)
        .typed(&["list[T] -> T"])
        .described("The first element; missing if there is none.")
        .shown_by("[3, 8] | first", "3"),
    Function::unary("last", |m, &input| {
        let list = input.list()?;
        list.len().checked_sub(1).and_then(|last| list.get(last)).ok_or_else(|| m.miss(EMPTY))
    })
    .acts_as(Role::Element)
    .typed(&["list[T] -> T"])
    .described("The last element; missing if there is none.")
    .shown_by("[3, 8] | last", "8"),
    Function::eager("slice", (1, 2), slice)
        .acts_as(Role::Sublist)
        .typed(&[
            "list[T], start: int -> list[T]",
            "list[T], start: int, end: int -> list[T]",
            "string, start: int -> string",
            "string, start: int, end: int -> string",
        ])
        .described("From `start` up to, but without, `end`. Negative positions count from the end, and any beyond an end stop there.")
        .shown_by("'deadbeef' | slice(0, 4)", "\"dead\""),
    Function::unary("reverse", |m, &input| {
        let list = input.list()?;
        m.collect(list.len(), (0..list.len()).rev().filter_map(|at| list.get(at)))
    })
    .acts_as(Role::Sublist)
    .typed(&["list[T] -> list[T]"])
    .described("The elements, last first.")
    .shown_by("[1, 2] | reverse", "[2,1]"),
    Function::unary("unique", unique)
        .typed(&["list[T] -> list[T]"])
        .described("Without the elements that equal an earlier one.")
        .shown_by("[1, 2, 1.0] | unique", "[1,2]"),
    Function::unary("flatten", flatten)
        .typed(&["list[list[T]] -> list[T]"])
        .described("The inner lists, one after another.")
        .shown_by("[[1], [2, 3]] | flatten", "[1,2,3]"),
    Function::unary("enumerate", |m, &input| {
        let list = input.list()?;
        let mut pairs = m.reserve(list.len())?;
        for (value, index) in list.iter().zip(0..) {
            pairs.push(m.pair([("index", Value::Int(index)), ("value", value)])?);
        }
        Ok(pairs.finish())
    })
    .typed(&["list[T] -> list[{index: int, value: T}]"])
    .described("Each element with its position, from 0.")
    .shown_by("['a'] | enumerate", r#"[{"index":0,"value":"a"}]"#),
    Function::unary("sort", |m, &input| order::sorted(m, input.list()?, input.list()?))
        .typed(&["list[T: number] -> list[T]", "list[T: timestamp|string] -> list[T]", "list[T: duration] -> list[T]"])
        .described("Ascending and stable. The elements are all numbers, all durations, all timestamps or all strings.")
        .shown_by("[3, 1.5, 2] | sort", "[1.5,2,3]"),
    Function::unary("min", |m, &input| order::extreme(m, input.list()?, Ordering::Less)?.ok_or_else(|| m.miss(EMPTY)))
        .typed(&["list[T: number] -> T", "list[T: timestamp|string] -> T", "list[T: duration] -> T"])
        .described("The first of the least elements, in the order of `sort`; missing if there is none.")
        .shown_by("[2h, 90m] | min", "\"1h30m\""),
    Function::unary("max", |m, &input| order::extreme(m, input.list()?, Ordering::Greater)?.ok_or_else(|| m.miss(EMPTY)))
        .typed(&["list[T: number] -> T", "list[T: timestamp|string] -> T", "list[T: duration] -> T"])
        .described("The first of the greatest elements, in the order of `sort`; missing if there is none.")
        .shown_by("[3, 8, 5] | max", "8"),
    Function::unary("sum", sum)
        .acts_as(Role::Sum)
        .typed(&["list[int] -> int", "list[number] -> number", "list[duration] -> duration|int"])
        .described("The elements added from the left. An empty list gives the int 0, so for durations write `([0s] + waits) | sum`.")
        .shown_by("[1, 2.5] | sum", "3.5"),
    Function::unary("avg", |m, &input| {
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
    .typed(&["list[number] -> float"])
    .described("The mean; missing for an empty list.")
    .shown_by("[1, 2] | avg", "1.5"),
];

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
    sum.add_all(input.list()?.iter(), &mut m.meter)?;
    Ok(sum.total())
}

fn slice<'a>(m: &mut Machine<'a>, &input: &Value<'a>, args: &[Value<'a>]) -> Evaluated<'a> {
    let (start, end) = (args[0].int()?, args.get(1).map_or(Ok(i64::MAX), |end| end.int())?);
    let range = |place: &dyn Fn(i64) -> usize| -> Range<usize> { place(start)..place(end).max(place(start)) };
    match input {
        Value::List(list) => {
            let length = list.len() as i64;
            let range = range(&|at| if at < 0 { at + length } else { at }.clamp(0, length) as usize);
            m.collect(range.len(), range.filter_map(|at| list.get(at)))
        }
        Value::Str(text) => {
            // Only the characters that are counted are paid for, so the start of a long text is cheap.
            let counted = |at: i64| usize::try_from(at.unsigned_abs()).ok().filter(|&count| count < text.len());
            m.meter.charge_bytes(4 * (counted(start).unwrap_or(0) + counted(end).unwrap_or(0)))?;
            Ok(Value::Str(
                &text[range(&|at| match counted(at) {
                    Some(count) if at < 0 => text.char_indices().nth_back(count - 1).map_or(0, |(at, _)| at),
                    Some(count) => text.char_indices().nth(count).map_or(text.len(), |(at, _)| at),
                    None if at < 0 => 0,
                    None => text.len(),
                })],
            ))
        }
        _ => Err(input.is_not("a string or a list").into()),
    }
}

fn flatten<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let outer = input.list()?;
    m.meter.charge_items(outer.len())?;
    let count =
        outer.iter().try_fold(0usize, |count, inner| inner.list().map(|inner| count.saturating_add(inner.len())))?;
    m.collect(count, outer.iter().filter_map(|inner| inner.list().ok()).flat_map(|inner| inner.iter()))
}

fn unique<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let list = input.list()?;
    m.meter.charge_stored(2 * list.len())?;
    let seed = RandomState::default();
    let mut seen = HashTable::<(u64, Value<'a>)>::new();
    let mut kept = ListBuilder::new(0, m.arena());
    for item in list.iter() {
        let hash = equality::hash(item, 0, &seed, &mut m.meter)?;
        // Hashing has paid for the item's size. Paying again here would make fuel depend on chance collisions.
        let mut meter = crate::limits::Meter::unmetered(m.meter.limits);
        let is_twin = |(other_hash, other): &(u64, Value<'a>)| {
            *other_hash == hash && equality::equal(item, *other, equality::exact, &mut meter).unwrap_or(false)
        };
        if seen.find(hash, is_twin).is_none() {
            seen.insert_unique(hash, (hash, item), |entry| entry.0);
            kept.push(item);
        }
    }
    Ok(kept.finish())
}
