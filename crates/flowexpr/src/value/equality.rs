//! Deep equality, and a hash that agrees with it. Both pay for the expanded size of what they visit.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::{Value, compare_numbers};
use crate::error::Error;
use crate::limits::Meter;

/// Strings up to this long are compared for the price of the operator alone.
pub(crate) const SHORT_TEXT: usize = 256;

/// A dialect's rule for two values that are not both strings, lists or maps.
pub(crate) type ScalarEquality = fn(Value<'_>, Value<'_>) -> Result<bool, Error>;

/// Numbers by exact value, timestamps as instants; different types are unequal.
#[inline]
pub(crate) fn exact(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    Ok(match (left, right) {
        (Value::Absent, Value::Absent) | (Value::Null, Value::Null) => true,
        (Value::Null, _) | (_, Value::Null) => false,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Duration(left), Value::Duration(right)) => left == right,
        (Value::Timestamp(left), Value::Timestamp(right)) => left.unix_nanos() == right.unix_nanos(),
        _ => compare_numbers(left.usable()?, right.usable()?)?.is_some_and(|order| order.is_eq()),
    })
}

/// As [`exact`], where every number is a double.
#[inline]
pub(crate) fn as_doubles(left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
    left.as_f64().zip(right.as_f64()).map_or_else(|| exact(left, right), |(left, right)| Ok(left == right))
}

/// Pays for comparing two strings.
#[inline]
pub(crate) fn charge_texts(left: &str, right: &str, meter: &mut Meter<'_>) -> Result<(), Error> {
    meter.charge_bytes(left.len().min(right.len()).saturating_sub(SHORT_TEXT))
}

/// Lists by element and maps by key, in any order.
#[inline]
pub(crate) fn equal(
    left: Value<'_>,
    right: Value<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    equal_at(0, left, right, scalars, meter)
}

#[inline]
fn equal_at(
    depth: usize,
    left: Value<'_>,
    right: Value<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => charge_texts(left, right, meter).map(|()| left == right),
        (Value::List(_), Value::List(_)) | (Value::Map(_), Value::Map(_)) => {
            containers_equal(depth, left, right, scalars, meter)
        }
        _ => scalars(left, right),
    }
}

fn containers_equal(
    depth: usize,
    left: Value<'_>,
    right: Value<'_>,
    scalars: ScalarEquality,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    meter.limits.enter(depth)?;
    meter.charge(2)?;
    match (left, right) {
        (Value::List(left), Value::List(right)) if left.len() == right.len() => {
            for (left, right) in left.iter().zip(right.iter()) {
                meter.charge(1)?;
                if !equal_at(depth + 1, left, right, scalars, meter)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (Value::Map(left), Value::Map(right)) if left.len() == right.len() => {
            let count = right.len();
            for (key, left) in left.iter() {
                meter.charge(2 + key.len() as u64 / 16)?;
                meter.charge_lookups(1, count)?;
                match right.get(key) {
                    Some(right) if equal_at(depth + 1, left, right, scalars, meter)? => {}
                    _ => return Ok(false),
                }
            }
            Ok(true)
        }
        _ => Ok(false),
    }
}

/// A hash on which values agree if they are equal by [`exact`].
pub(crate) fn hash(value: Value<'_>, depth: usize, seed: &RandomState, meter: &mut Meter<'_>) -> Result<u64, Error> {
    // The hasher packs small fields into one number, so a narrower payload would hash as some int does.
    let tagged = |tag: u8, payload: i128| seed.hash_one((tag, payload));
    meter.charge(1)?;
    Ok(match value.usable()? {
        Value::Absent | Value::Null | Value::Opaque(_) => 0,
        Value::Bool(bool) => tagged(1, bool.into()),
        Value::Int(int) => seed.hash_one(i128::from(int)),
        Value::BigInt(int) => seed.hash_one(i128::from(int.to_u64()?)),
        Value::Float(float) if float.fract() == 0.0 && float.abs() < 1e20 => seed.hash_one(float as i128),
        Value::Float(float) => tagged(2, float.to_bits().into()),
        Value::Timestamp(instant) => tagged(3, instant.unix_nanos()),
        Value::Duration(duration) => tagged(4, duration.0.into()),
        Value::Str(text) => meter.charge_bytes(text.len()).map(|()| seed.hash_one(text))?,
        Value::List(list) => {
            meter.limits.enter(depth)?;
            list.iter().try_fold(5, |sum, item| {
                Ok::<_, Error>(tagged(5, i128::from(sum) << 64 | i128::from(hash(item, depth + 1, seed, meter)?)))
            })?
        }
        Value::Map(map) => {
            meter.limits.enter(depth)?;
            // This also pays for comparing it with a map of the same hash.
            meter.charge_items(1 + map.len()).and_then(|()| meter.charge_lookups(map.len(), map.len()))?;
            map.iter().try_fold(6u64, |sum, (key, item)| {
                meter.charge_bytes(key.len())?;
                Ok::<_, Error>(sum.wrapping_add(seed.hash_one((key, hash(item, depth + 1, seed, meter)?))))
            })?
        }
    })
}
