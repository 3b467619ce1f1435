//! Sorts, and finds the least and the greatest.
//!
//! The keys are checked and converted once, to plain integers wherever they can be. The comparisons are then quick and
//! cannot fail.

use std::cmp::Ordering;

use super::look_alike::{self, TimeSpelling};
use super::order::unordered;
use crate::error::Error;
use crate::runtime::{Evaluated, Machine, Stop};
use crate::value::{List, Recipe, Timestamp, Value, compare_numbers, with_values};

/// The keys of a sort with their positions, in the one form in which they compare fastest.
enum SortKeys<'a> {
    /// Ints, durations, instants, or floats that were mapped to ints of the same order. See [`ranked`].
    Ranks(&'a mut [i128]),
    Texts(&'a mut [(TextKey<'a>, u32)]),
    /// Floats among ints that no float holds exactly.
    Numbers(&'a mut [(Value<'a>, u32)]),
}

/// A string after its first eight bytes as one number, which decides most comparisons.
type TextKey<'a> = (u64, &'a str);

/// The kinds of key that can be ordered among themselves.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Number,
    Duration,
    Text,
}

impl Family {
    #[inline(always)]
    fn of(key: Value<'_>) -> Result<Self, Error> {
        match key {
            Value::Int(_) | Value::Float(_) | Value::BigInt(_) => Ok(Self::Number),
            Value::Duration(_) => Ok(Self::Duration),
            Value::Str(_) | Value::Timestamp(_) => Ok(Self::Text),
            _ => Err(key.is_not("numbers, strings, timestamps or durations to order")),
        }
    }
}

/// Returns the position and the fault of the first key that has no order, or none beside the first key.
#[cold]
pub(super) fn first_misfit(keys: &[Value<'_>]) -> Option<(usize, Error)> {
    let check = |first: Value<'_>, key: Value<'_>| match Family::of(key)? {
        own if Family::of(first).is_ok_and(|family| family == own) => Ok(()),
        _ => Err(unordered(first, key)),
    };
    keys.iter().enumerate().find_map(|(position, &key)| {
        let checked = match (keys[0], key) {
            (Value::List(first), Value::List(own)) => first
                .iter()
                .zip(own.iter())
                .try_for_each(|(a, b)| check(a, b)),
            (first, _) => check(first, key),
        };
        Some((position, checked.err()?))
    })
}

/// Packs a rank and a position into one number. Equal ranks are then ordered by position, which makes any sort stable.
#[inline]
fn ranked(rank: i128, position: u32) -> i128 {
    rank << 32 | i128::from(position)
}

/// Maps a float to an integer of the same order. Both zeros map to 0.
#[inline]
fn float_rank(float: f64) -> i128 {
    let size = float.abs().to_bits() as i64;
    (if float < 0.0 { -size } else { size }).into()
}

#[inline]
fn text_key(text: &str) -> TextKey<'_> {
    let bytes = text.as_bytes();
    let padded = || {
        (0..8).fold(0, |head, at| {
            head << 8 | u64::from(bytes.get(at).copied().unwrap_or(0))
        })
    };
    (
        bytes
            .first_chunk()
            .map_or_else(padded, |&head| u64::from_be_bytes(head)),
        text,
    )
}

impl<'a> SortKeys<'a> {
    /// Checks that `keys` can be ordered, and converts them.
    #[inline(always)]
    fn of(m: &mut Machine<'a>, keys: &[Value<'a>]) -> Result<Self, Error> {
        m.meter.charge_stored(keys.len())?;
        let mut floats = false;
        let mut wide_ints = false;
        let mut timestamps = false;
        let mut family = None;
        for &key in keys {
            let own = Family::of(key)?;
            if *family.get_or_insert(own) != own {
                return Err(unordered(keys[0], key));
            }
            floats |= matches!(key, Value::Float(_));
            timestamps |= matches!(key, Value::Timestamp(_));
            wide_ints |= matches!(key, Value::Int(int) if int.unsigned_abs() > 1 << 53);
            if let Value::BigInt(int) = key {
                int.to_u64()?;
                wide_ints = true;
            }
        }
        if family == Some(Family::Text) && !timestamps {
            return Self::of_texts(m, keys);
        }
        if floats && wide_ints {
            return Ok(Self::Numbers(
                m.arena()
                    .alloc_slice_fill_with(keys.len(), |at| (keys[at], at as u32)),
            ));
        }
        let ranks = m.arena().alloc_slice_fill_copy(keys.len(), 0);
        for ((&key, at), rank) in keys.iter().zip(0..).zip(&mut *ranks) {
            let own = match key {
                _ if floats => float_rank(key.as_f64().unwrap_or_default()),
                Value::Int(int) => int.into(),
                Value::BigInt(int) => int.to_u64()?.into(),
                Value::Duration(duration) => duration.0.into(),
                _ => key.timestamp(m)?.unix_nanos(),
            };
            *rank = ranked(own, at);
        }
        Ok(Self::Ranks(ranks))
    }

    /// Converts keys that are all strings. They are ordered as instants if all spell one, and otherwise as text.
    fn of_texts(m: &mut Machine<'a>, keys: &[Value<'a>]) -> Result<Self, Error> {
        let text = |at: usize| keys[at].as_str().unwrap_or_default();
        m.meter
            .charge_bytes((0..keys.len()).map(|at| text(at).len()).sum())?;
        let mut instants = bumpalo::collections::Vec::new_in(m.arena());
        let mut spelling = None;
        for at in (0..keys.len()).filter(|&at| Timestamp::resembled_by(text(at))) {
            match Timestamp::parse(text(at)) {
                Some(instant) => instants.push(ranked(instant.unix_nanos(), at as u32)),
                None => {
                    let own = TimeSpelling::of(text(at));
                    spelling
                        .as_ref()
                        .map_or(Ok(()), |earlier| own.require_same(earlier))?;
                    spelling = Some(own);
                }
            }
        }
        if spelling.is_some() && !instants.is_empty() {
            return Err(look_alike::beside_timestamp());
        }
        if instants.len() == keys.len() {
            return Ok(Self::Ranks(instants.into_bump_slice_mut()));
        }
        if instants.len() > 1 {
            require_order_of_text(m, &mut instants, keys)?;
        }
        Ok(Self::Texts(
            m.arena()
                .alloc_slice_fill_with(keys.len(), |at| (text_key(text(at)), at as u32)),
        ))
    }
}

/// Among other strings, timestamps are ordered as text. This refuses the keys if that would reverse any two `instants`.
fn require_order_of_text(
    m: &mut Machine<'_>,
    instants: &mut [i128],
    keys: &[Value<'_>],
) -> Result<(), Error> {
    let text = |rank: i128| keys[rank as u32 as usize].as_str().unwrap_or_default();
    let rounds = instants.len().ilog2() as usize;
    m.meter.charge_items(instants.len() * rounds / 4)?;
    m.meter
        .charge_bytes(instants.iter().map(|&rank| text(rank).len()).sum::<usize>() / 16 * rounds)?;
    instants.sort_unstable_by_key(|&rank| (rank >> 32, text(rank)));
    if instants.is_sorted_by_key(|&rank| text(rank)) {
        return Ok(());
    }
    Err(Error::argument(
        "only some of the strings are timestamps, and as text those would be in the wrong order",
    )
    .with_help("leave the other strings out first, as in `| where(it != \"\")`"))
}

/// Orders two numbers, which [`SortKeys::of`] has checked to have exact values.
fn by_number(left: Value<'_>, right: Value<'_>) -> Ordering {
    compare_numbers(left, right)
        .ok()
        .flatten()
        .unwrap_or(Ordering::Equal)
}

/// Pays for and copies the elements, so that a host's list is read only once.
#[inline]
pub(super) fn values<'a>(m: &mut Machine<'a>, list: List<'a>) -> Result<&'a [Value<'a>], Error> {
    m.meter.charge_stored(list.len())?;
    Ok(with_values!(list, |values| m
        .arena()
        .alloc_slice_fill_iter(values)))
}

/// Sorts as [`sorted`] does, but the keys may also be lists of one length, which are ordered position by position.
pub(super) fn sorted_by<'a>(
    m: &mut Machine<'a>,
    elements: &[Value<'a>],
    keys: &[Value<'a>],
) -> Evaluated<'a> {
    let Some(Value::List(first)) = keys.first() else {
        return sorted(m, elements, keys);
    };
    let count = elements.len().min(keys.len());
    let width = first.len();
    let lists = keys[..count]
        .iter()
        .map(|&key| key.list().map_err(|_| unordered(keys[0], key)));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    if lists.iter().any(|list| list.len() != width) {
        return Err(Error::argument("the lists to sort by differ in length").into());
    }
    // Each position is judged in turn, so that the first fault is the one reported.
    m.meter.charge_stored(count.saturating_mul(width))?;
    let columns: Vec<Vec<_>> = (0..width)
        .map(|at| {
            lists
                .iter()
                .map(|list| list.get(at).unwrap_or(Value::Null))
                .collect()
        })
        .collect();
    columns
        .iter()
        .try_for_each(|column| SortKeys::of(m, column).map(drop))?;
    // Stable sorts from the last position to the first leave the rows in the order of the whole lists.
    let mut rows: Vec<_> = (0..count as i64).map(Value::Int).collect();
    let position = |row: Value<'_>| row.int().unwrap_or_default() as usize;
    for column in columns.iter().rev() {
        let keys: Vec<_> = rows.iter().map(|&row| column[position(row)]).collect();
        rows = sorted(m, &rows, &keys)?.list()?.iter().collect();
    }
    m.collect(count, rows.into_iter().map(|row| elements[position(row)]))
}

/// Sorts as [`sorted_by`] does, but with the greatest key first. Equal ones still keep their order.
pub(super) fn sorted_descending_by<'a>(
    m: &mut Machine<'a>,
    elements: &[Value<'a>],
    keys: &[Value<'a>],
) -> Evaluated<'a> {
    // Equal keys are reversed twice, and all others once.
    let count = elements.len().min(keys.len());
    m.meter.charge_stored(2 * count)?;
    let [elements, keys] = [elements, keys].map(|all| {
        &*m.arena()
            .alloc_slice_fill_iter(all[..count].iter().rev().copied())
    });
    let ascending = sorted_by(m, elements, keys)?.list()?;
    m.make(count, Recipe::Reversed(ascending))
}

/// Returns the `elements` in the ascending order of their `keys`. Equal ones keep their order.
pub(super) fn sorted<'a>(
    m: &mut Machine<'a>,
    elements: &[Value<'a>],
    keys: &[Value<'a>],
) -> Evaluated<'a> {
    // A host's list may have changed its length between the reads of the elements and of the keys.
    let count = elements.len().min(keys.len());
    let keys = SortKeys::of(m, &keys[..count])?;
    let rounds = count.max(1).ilog2() as usize;
    m.meter.charge_items(count * rounds / 4)?;
    match keys {
        SortKeys::Ranks(keys) => {
            keys.sort_unstable();
            m.collect(count, keys.iter().map(|&key| elements[key as u32 as usize]))
        }
        SortKeys::Texts(keys) => {
            m.meter.charge_bytes(
                keys.iter().map(|((_, text), _)| text.len()).sum::<usize>() / 16 * rounds,
            )?;
            keys.sort_unstable();
            m.collect(count, keys.iter().map(|key| elements[key.1 as usize]))
        }
        SortKeys::Numbers(keys) => {
            keys.sort_by(|left, right| by_number(left.0, right.0));
            m.collect(count, keys.iter().map(|key| elements[key.1 as usize]))
        }
    }
}

/// Returns the first of the least or the greatest elements, as `side` says.
#[inline(always)]
pub(super) fn extreme<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    side: Ordering,
) -> Result<Option<Value<'a>>, Error> {
    m.meter.charge_items(list.len())?;
    match with_values!(list, |values| extreme_number(values, side)) {
        Some(number) => Ok(Some(number)),
        None => extreme_key(m, list, side),
    }
}

/// Finds the extreme in one pass if all values are ints or all are floats, and otherwise returns `None`.
#[inline(always)]
fn extreme_number<'a>(
    mut values: impl Iterator<Item = Value<'a>>,
    side: Ordering,
) -> Option<Value<'a>> {
    fn better<T: PartialOrd>(best: T, next: T, side: Ordering) -> T {
        let is_better = if side.is_lt() {
            next < best
        } else {
            next > best
        };
        if is_better { next } else { best }
    }
    match values.next()? {
        Value::Int(first) => values
            .try_fold(first, |best, next| {
                if let Value::Int(next) = next {
                    Some(better(best, next, side))
                } else {
                    None
                }
            })
            .map(Value::Int),
        Value::Float(first) => values
            .try_fold(first, |best, next| {
                if let Value::Float(next) = next {
                    Some(better(best, next, side))
                } else {
                    None
                }
            })
            .map(Value::Float),
        _ => None,
    }
}

/// Finds the extreme of any list, by converting its elements as a sort would.
#[inline(never)]
fn extreme_key<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    side: Ordering,
) -> Result<Option<Value<'a>>, Error> {
    let elements = values(m, list)?;
    Ok(extreme_position(m, elements, side)?.map(|at| elements[at]))
}

/// Returns the position of the first of the least or the greatest `keys`.
fn extreme_position<'a>(
    m: &mut Machine<'a>,
    keys: &[Value<'a>],
    side: Ordering,
) -> Result<Option<usize>, Error> {
    fn best<K>(
        keys: impl Iterator<Item = (K, u32)>,
        side: Ordering,
        order: fn(&K, &K) -> Ordering,
    ) -> Option<usize> {
        keys.reduce(|best, next| {
            if order(&next.0, &best.0) == side {
                next
            } else {
                best
            }
        })
        .map(|key| key.1 as usize)
    }
    Ok(match SortKeys::of(m, keys)? {
        SortKeys::Ranks(keys) => best(
            keys.iter().map(|&key| (key >> 32, key as u32)),
            side,
            Ord::cmp,
        ),
        SortKeys::Texts(keys) => best(keys.iter().copied(), side, Ord::cmp),
        SortKeys::Numbers(keys) => best(keys.iter().copied(), side, |&left, &right| {
            by_number(left, right)
        }),
    })
}

/// Finds a position as [`extreme_position`] does, but the keys may also be lists, as in [`sorted_by`].
pub(super) fn extreme_position_by<'a>(
    m: &mut Machine<'a>,
    keys: &[Value<'a>],
    side: Ordering,
) -> Result<Option<usize>, Stop> {
    let Some(Value::List(_)) = keys.first() else {
        return Ok(extreme_position(m, keys, side)?);
    };
    m.meter.charge_stored(keys.len())?;
    let positions = m
        .arena()
        .alloc_slice_fill_with(keys.len(), |at| Value::Int(at as i64));
    let ordered = if side.is_lt() {
        sorted_by(m, positions, keys)
    } else {
        sorted_descending_by(m, positions, keys)
    };
    Ok(ordered?
        .list()?
        .get(0)
        .and_then(|first| first.int().ok())
        .map(|first| first as usize))
}
