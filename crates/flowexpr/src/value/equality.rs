//! Deep equality, and a hash that agrees with it.
//!
//! Both charge fuel for every part that they visit, so a list that holds one large value many times costs its full
//! size.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::{Elements, List, Map, ToValue, Value, compare_numbers, same_text};
use crate::error::Error;
use crate::value::meter::Meter;

/// Strings up to this long are compared for the price of the operator alone.
pub(crate) const SHORT_TEXT: usize = 256;

/// A dialect's rule for two values that are not both strings, lists or maps.
pub(crate) type ScalarEquality = fn(Value<'_>, Value<'_>) -> Result<bool, Error>;

/// Compares numbers by their exact values and timestamps as instants. Values of different types are never equal, but an
/// int equals a float of the same value.
#[inline]
pub(crate) fn exact(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    Ok(match (left, right) {
        (Value::Absent, Value::Absent) | (Value::Null, Value::Null) => true,
        (Value::Null, other) | (other, Value::Null) if other.unread_member_of().is_none() => false,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Duration(left), Value::Duration(right)) => left == right,
        (Value::Timestamp(left), Value::Timestamp(right)) => {
            left.unix_nanos() == right.unix_nanos()
        }
        _ => compare_numbers(left.usable()?, right.usable()?)?.is_some_and(|order| order.is_eq()),
    })
}

/// Compares as [`exact`] does, but rounds every number to a double first.
#[inline]
pub(crate) fn as_doubles(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    left.as_f64()
        .zip(right.as_f64())
        .map_or_else(|| exact(left, right), |(left, right)| Ok(left == right))
}

/// Compares two values if every dialect gives the same answer for them and charges nothing. Returns `None` otherwise.
#[inline(always)]
pub(crate) fn agreed(left: Value<'_>, right: Value<'_>) -> Option<bool> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) if left.unsigned_abs() < 1 << 53 => {
            Some(left == right)
        }
        (Value::Str(left), Value::Str(right)) if left.len() <= SHORT_TEXT => {
            Some(same_text(left, right))
        }
        (Value::Float(left), Value::Float(right)) => Some(left == right),
        _ => None,
    }
}

/// Pays for comparing two strings.
#[inline]
pub(crate) fn charge_texts(left: &str, right: &str, meter: &mut Meter<'_>) -> Result<(), Error> {
    meter.charge_bytes(left.len().min(right.len()).saturating_sub(SHORT_TEXT))
}

/// Compares lists element by element, maps key by key in any order, and all else with the dialect's `scalars`.
#[inline(always)]
pub(crate) fn equal(
    left: Value<'_>,
    right: Value<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    equal_at(0, left, right, scalars, meter)
}

/// Does the work of [`equal`] for values that have `depth` lists and maps around them.
#[inline(always)]
fn equal_at(
    depth: usize,
    left: Value<'_>,
    right: Value<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    if let Some(verdict) = agreed(left, right) {
        return Ok(verdict);
    }
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => {
            charge_texts(left, right, meter).map(|()| left == right)
        }
        (Value::List(left), Value::List(right)) => lists_equal(depth, left, right, scalars, meter),
        (Value::Map(left), Value::Map(right)) => maps_equal(depth, left, right, scalars, meter),
        _ => scalars(left.aside(), right.aside()),
    }
}

/// Checks the depth, and pays for starting to compare two lists or two maps.
#[inline(always)]
fn enter(depth: usize, meter: &mut Meter<'_>) -> Result<(), Error> {
    meter.limits.enter(depth).and_then(|()| meter.charge(2))
}

fn lists_equal(
    depth: usize,
    left: List<'_>,
    right: List<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    enter(depth, meter)?;
    if left.len() != right.len() {
        return Ok(false);
    }
    match (left.elements(), right.elements()) {
        (Elements::Stored(left), Elements::Stored(right)) => all_equal(
            depth,
            left.zip(right)
                .map(|(left, right)| (1, left.to_value(), right.to_value())),
            scalars,
            meter,
        ),
        _ => all_equal(
            depth,
            left.iter()
                .zip(right.iter())
                .map(|(left, right)| (1, left, right)),
            scalars,
            meter,
        ),
    }
}

fn maps_equal(
    depth: usize,
    left: Map<'_>,
    right: Map<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    enter(depth, meter)?;
    let price = |key: &str, count| 2 + key.len() as u64 / 16 + Meter::lookup_price(count);
    // Maps that have the same keys in the same order need no lookups.
    if let (Some(left), Some(right)) = (left.stored(), right.stored())
        && let Some(entries) = left.zip_same_keys(right)
    {
        let pairs = entries
            .map(|(key, one, other)| (price(key, left.len()), one.to_value(), other.to_value()));
        return all_equal(depth, pairs, scalars, meter);
    }
    let count = right.len();
    if left.len() != count {
        return Ok(false);
    }
    let (unlisted, others) = (left.unlisted(), right.unlisted());
    if !unlisted.is_empty() || !others.is_empty() {
        return records_equal(depth, [(left, unlisted), (right, others)], scalars, meter);
    }
    for (key, left) in left.iter() {
        meter.charge(price(key, count))?;
        match right.get(key) {
            Some(right) if equal_at(depth + 1, left, right, scalars, meter)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// Compares two maps, each with its unlisted members, by what their names read.
/// Where only members that the host does not read could tell the two apart, that is an error.
#[cold]
fn records_equal<'v>(
    depth: usize,
    records: [(Map<'v>, Vec<(&'v str, Value<'v>)>); 2],
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    let mut pairs = BTreeMap::<&str, [Option<Value<'_>>; 2]>::new();
    for (side, (map, unlisted)) in records.into_iter().enumerate() {
        for (key, value) in map
            .iter()
            .chain(unlisted)
            .filter(|(_, value)| !value.is_property())
        {
            meter.charge(8 + key.len() as u64 / 16)?;
            pairs.entry(key).or_default()[side] = Some(value);
        }
    }
    let mut undecided = None;
    for pair in pairs.into_values() {
        let [left_owner, right_owner] = pair.map(|value| value?.unread_member_of());
        if left_owner != right_owner {
            let [left, right] = pair;
            undecided = undecided.or(if left_owner.is_some() { left } else { right });
        } else if left_owner.is_none() {
            let [Some(left), Some(right)] = pair else {
                return Ok(false);
            };
            if !equal_at(depth + 1, left, right, scalars, meter)? {
                return Ok(false);
            }
        }
    }
    undecided.map_or(Ok(true), |unread| unread.usable().map(|_| false))
}

/// Compares each pair of values after charging the price that comes with it.
#[inline(always)]
fn all_equal<'v>(
    depth: usize,
    pairs: impl Iterator<Item = (u64, Value<'v>, Value<'v>)>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    for (price, left, right) in pairs {
        meter.charge(price)?;
        if !equal_at(depth + 1, left, right, scalars, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Hashes a value so that values which are equal by [`exact`] have the same hash.
#[inline(always)]
pub(crate) fn hash(
    value: Value<'_>,
    seed: &RandomState,
    meter: &mut Meter<'_>,
) -> Result<u64, Error> {
    match value {
        Value::Str(text) => meter.charge(1).and_then(|()| hash_text(text, seed, meter)),
        _ => hash_at(0, value.aside(), seed, meter),
    }
}

#[inline(always)]
fn hash_text(text: &str, seed: &RandomState, meter: &mut Meter<'_>) -> Result<u64, Error> {
    meter.charge_bytes(text.len()).map(|()| seed.hash_one(text))
}

fn hash_at(
    depth: usize,
    value: Value<'_>,
    seed: &RandomState,
    meter: &mut Meter<'_>,
) -> Result<u64, Error> {
    // The hasher packs small fields into one number, so a narrower payload would hash as some int does.
    let tagged = |tag: u8, payload: i128| seed.hash_one((tag, payload));
    meter.charge(1)?;
    Ok(match value.usable()? {
        Value::Absent | Value::Null | Value::Opaque(_) => 0,
        Value::Bool(bool) => tagged(1, bool.into()),
        Value::Int(int) => seed.hash_one(i128::from(int)),
        Value::BigInt(int) => seed.hash_one(i128::from(int.to_u64()?)),
        Value::Float(float) if float.fract() == 0.0 && float.abs() < 1e20 => {
            seed.hash_one(float as i128)
        }
        Value::Float(float) => tagged(2, float.to_bits().into()),
        Value::Timestamp(instant) => tagged(3, instant.unix_nanos()),
        Value::Duration(duration) => tagged(4, duration.0.into()),
        Value::Str(text) => hash_text(text, seed, meter)?,
        Value::List(list) => {
            meter.limits.enter(depth)?;
            list.iter().try_fold(5, |sum, item| {
                Ok::<_, Error>(tagged(
                    5,
                    i128::from(sum) << 64 | i128::from(hash_at(depth + 1, item, seed, meter)?),
                ))
            })?
        }
        Value::Map(map) => {
            meter.limits.enter(depth)?;
            // This also pays for comparing it with a map of the same hash.
            meter
                .charge_items(1 + map.len())
                .and_then(|()| meter.charge_lookups(map.len(), map.len()))?;
            let unlisted = map.unlisted();
            meter.charge_items(unlisted.len())?;
            let unlisted = unlisted
                .into_iter()
                .filter(|(_, item)| item.unread_member_of().is_none());
            map.iter()
                .chain(unlisted)
                .try_fold(6u64, |sum, (key, item)| {
                    meter.charge_bytes(key.len())?;
                    Ok::<_, Error>(
                        sum.wrapping_add(
                            seed.hash_one((key, hash_at(depth + 1, item, seed, meter)?)),
                        ),
                    )
                })?
        }
    })
}
