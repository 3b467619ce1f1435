//! Equality, membership and order for operators and filters, where a string that spells a timestamp counts as one.

use std::cmp::Ordering;

use super::look_alike::{self, TimeSpelling};
use crate::error::Error;
use crate::runtime::Machine;
use crate::value::equality::{self, charge_texts};
use crate::value::meter::Meter;
use crate::value::{List, Timestamp, Value, compare_numbers, with_values};

#[inline(always)]
pub(crate) fn equal<'a>(
    m: &mut Machine<'a>,
    left: Value<'a>,
    right: Value<'a>,
) -> Result<bool, Error> {
    match (left, right) {
        (Value::Timestamp(instant), Value::Str(text))
        | (Value::Str(text), Value::Timestamp(instant)) => {
            Ok(Timestamp::parse(m.scan(Value::Str(text))?)
                .is_some_and(|other| other.unix_nanos() == instant.unix_nanos()))
        }
        _ => equality::equal(left, right, equality::exact, &mut m.meter),
    }
}

/// Returns whether `item` is an element of a list, a key of a map, or a part of a string.
#[inline(always)]
pub(crate) fn contains<'a>(
    m: &mut Machine<'a>,
    container: Value<'a>,
    item: Value<'a>,
    equal: impl Fn(&mut Machine<'a>, Value<'a>, Value<'a>) -> Result<bool, Error>,
) -> Result<bool, Error> {
    match (item, container) {
        (_, Value::List(list)) => Ok(position_in(m, list, item, equal)?.is_some()),
        (Value::Str(_), Value::Map(map)) => {
            m.meter.charge_lookups(1, map.len())?;
            map.has(m.scan(item)?)
        }
        (Value::Str(part), Value::Str(_)) => Ok(m.scan(container)?.contains(part)),
        _ => Err(Error::mistyped(format!(
            "cannot look for {} in {}",
            item.aside().described(),
            container.aside().described()
        ))),
    }
}

/// Returns the position of the first element of `list` that equals `item`.
#[inline(always)]
pub(super) fn position_in<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    item: Value<'a>,
    equal: impl Fn(&mut Machine<'a>, Value<'a>, Value<'a>) -> Result<bool, Error>,
) -> Result<Option<usize>, Error> {
    let looks_inside = matches!(item, Value::List(_) | Value::Map(_));
    let price = 1 + if looks_inside {
        Meter::reach_price(list.len())
    } else {
        0
    };
    with_values!(
        list,
        |elements| for (position, element) in elements.enumerate() {
            m.meter.charge(price)?;
            match equality::agreed(item, element) {
                Some(true) => return Ok(Some(position)),
                None if equal(m, item.aside(), element.aside())? => return Ok(Some(position)),
                _ => {}
            }
        }
    );
    Ok(None)
}

#[inline(always)]
pub(crate) fn compare<'a>(
    m: &mut Machine<'a>,
    left: Value<'a>,
    right: Value<'a>,
) -> Result<Ordering, Error> {
    match compare_numbers(left, right)? {
        Some(order) => Ok(order),
        None => compare_others(m, left.aside(), right.aside()),
    }
}

/// Orders two values that are not both numbers. Two strings are ordered as instants if both spell one, and otherwise as
/// text.
fn compare_others<'a>(
    m: &mut Machine<'a>,
    left: Value<'a>,
    right: Value<'a>,
) -> Result<Ordering, Error> {
    match (left, right) {
        (Value::Duration(left), Value::Duration(right)) => Ok(left.cmp(&right)),
        (Value::Str(first), Value::Str(second)) => {
            charge_texts(first, second, &mut m.meter)?;
            if !Timestamp::resembled_by(first) || !Timestamp::resembled_by(second) {
                return Ok(first.cmp(second));
            }
            match (
                Timestamp::parse(m.scan(left)?),
                Timestamp::parse(m.scan(right)?),
            ) {
                (Some(left), Some(right)) => Ok(left.unix_nanos().cmp(&right.unix_nanos())),
                (None, None) => TimeSpelling::of(first)
                    .require_same(&TimeSpelling::of(second))
                    .map(|()| first.cmp(second)),
                _ => Err(look_alike::beside_timestamp()),
            }
        }
        (Value::Timestamp(_) | Value::Str(_), Value::Timestamp(_) | Value::Str(_)) => Ok(left
            .timestamp(m)?
            .unix_nanos()
            .cmp(&right.timestamp(m)?.unix_nanos())),
        _ => Err(unordered(left, right)),
    }
}

/// Makes the error for two values that have no order.
#[cold]
pub(crate) fn unordered(left: Value<'_>, right: Value<'_>) -> Error {
    Error::mistyped(format!(
        "cannot order {} and {}",
        left.described(),
        right.described()
    ))
}
