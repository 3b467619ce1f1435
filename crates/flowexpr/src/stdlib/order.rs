//! Truth, equality and order, where a string that holds a timestamp counts as one.

use std::cmp::Ordering;

use crate::error::Error;
use crate::eval::{Evaluated, Machine};
use crate::value::equality::{self, charge_texts};
use crate::value::{List, Timestamp, Value, compare_numbers};

/// The truth of a dialect in which nothing but a bool has any.
pub(crate) fn only_bools(value: Value<'_>, asker: &'static str, _position: usize) -> Result<bool, Error> {
    let hint = match value {
        Value::Bool(verdict) => return Ok(verdict),
        Value::Null => "say what null means with `| default(false)`, or compare with `!= null`",
        Value::Str(_) => "compare it, as in `!= \"\"`, or read the words true and false with `| bool`",
        Value::List(_) | Value::Map(_) => "test its size, as in `| length > 0`",
        _ => "compare it with something",
    };
    let asker = if asker.contains(' ') { asker.to_owned() } else { format!("`{asker}`") };
    Err(Error::mistyped(format!("{asker} needs a bool, found {}", value.described())).with_help(hint))
}

#[inline]
pub(crate) fn equal<'a>(m: &mut Machine<'a>, left: Value<'a>, right: Value<'a>) -> Result<bool, Error> {
    match (left, right) {
        (Value::Timestamp(instant), text @ Value::Str(_)) | (text @ Value::Str(_), Value::Timestamp(instant)) => {
            Ok(Timestamp::parse(m.scan(text)?).is_some_and(|other| other.unix_nanos() == instant.unix_nanos()))
        }
        _ => equality::equal(left, right, equality::exact, &mut m.meter),
    }
}

/// Whether `item` is an element of a list, a key of a map, or a part of a string.
#[inline]
pub(crate) fn contains<'a>(
    m: &mut Machine<'a>,
    container: Value<'a>,
    item: Value<'a>,
    equal: impl Fn(&mut Machine<'a>, Value<'a>, Value<'a>) -> Result<bool, Error>,
) -> Result<bool, Error> {
    match (item, container) {
        (_, Value::List(list)) => {
            for element in list.iter() {
                m.meter.charge(1)?;
                if equal(m, item, element)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        (Value::Str(_), Value::Map(map)) => {
            m.meter.charge_lookups(1, map.len())?;
            Ok(map.get(m.scan(item)?).is_some())
        }
        (Value::Str(part), Value::Str(_)) => Ok(m.scan(container)?.contains(part)),
        _ => Err(Error::mistyped(format!("cannot look for {} in {}", item.described(), container.described()))),
    }
}

#[inline]
pub(crate) fn compare<'a>(m: &mut Machine<'a>, left: Value<'a>, right: Value<'a>) -> Result<Ordering, Error> {
    match compare_numbers(left, right)? {
        Some(order) => Ok(order),
        None => compare_others(m, left, right),
    }
}

fn compare_others<'a>(m: &mut Machine<'a>, left: Value<'a>, right: Value<'a>) -> Result<Ordering, Error> {
    match (left, right) {
        (Value::Duration(left), Value::Duration(right)) => Ok(left.cmp(&right)),
        (Value::Str(first), Value::Str(second)) => {
            charge_texts(first, second, &mut m.meter)?;
            if !Timestamp::resembled_by(first) || !Timestamp::resembled_by(second) {
                return Ok(first.cmp(second));
            }
            match (Timestamp::parse(m.scan(left)?), Timestamp::parse(m.scan(right)?)) {
                (Some(left), Some(right)) => Ok(left.unix_nanos().cmp(&right.unix_nanos())),
                (None, None) => Ok(first.cmp(second)),
                _ => Err(zone_unknown()),
            }
        }
        (Value::Timestamp(_) | Value::Str(_), Value::Timestamp(_) | Value::Str(_)) => {
            Ok(left.timestamp(m)?.unix_nanos().cmp(&right.timestamp(m)?.unix_nanos()))
        }
        _ => Err(unordered(left, right)),
    }
}

#[cold]
pub(crate) fn unordered(left: Value<'_>, right: Value<'_>) -> Error {
    Error::mistyped(format!("cannot order {} and {}", left.described(), right.described()))
}

fn zone_unknown() -> Error {
    Error::argument("cannot order a timestamp against a date and time whose zone is unknown")
        .with_help("read that string with `parse_time`, which takes a zone")
}

/// The keys of a sort, in the one form in which they compare fastest.
enum Keys<'a> {
    /// Ints, durations, instants, or floats that were mapped to ints of the same order.
    Ranks(Vec<(i128, u32)>),
    Texts(Vec<(&'a str, u32)>),
    /// Floats among ints that no float holds exactly.
    Numbers(Vec<(Value<'a>, u32)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Number,
    Duration,
    Text,
}

fn float_rank(float: f64) -> i128 {
    let size = i128::from(float.abs().to_bits());
    if float < 0.0 { -size } else { size }
}

impl<'a> Keys<'a> {
    fn of(m: &mut Machine<'a>, keys: List<'a>) -> Result<Self, Error> {
        m.meter.charge_stored(keys.len())?;
        let (mut floats, mut wide_ints, mut timestamps, mut family) = (false, false, false, None);
        for key in keys.iter() {
            let own = match key {
                Value::Int(_) | Value::Float(_) | Value::BigInt(_) => Family::Number,
                Value::Duration(_) => Family::Duration,
                Value::Str(_) | Value::Timestamp(_) => Family::Text,
                _ => return Err(key.is_not("numbers, strings, timestamps or durations to order")),
            };
            if *family.get_or_insert(own) != own {
                return Err(unordered(keys.get(0).unwrap_or(key), key));
            }
            floats |= matches!(key, Value::Float(_));
            timestamps |= matches!(key, Value::Timestamp(_));
            wide_ints |= matches!(key, Value::Int(int) if int.unsigned_abs() > 1 << 53);
            if let Value::BigInt(int) = key {
                wide_ints = int.to_u64().map(|_| true)?;
            }
        }
        let numbered = keys.iter().zip(0..);
        if family == Some(Family::Text) && !timestamps {
            return Self::of_texts(m, numbered.map(|(key, at)| (key.as_str().unwrap_or_default(), at)).collect());
        }
        if floats && wide_ints {
            return Ok(Self::Numbers(numbered.collect()));
        }
        let mut ranks = Vec::with_capacity(keys.len());
        for (key, at) in numbered {
            let rank = match key {
                _ if floats => float_rank(key.as_f64().unwrap_or_default()),
                Value::Int(int) => int.into(),
                Value::BigInt(int) => int.to_u64()?.into(),
                Value::Duration(duration) => duration.0.into(),
                _ => key.timestamp(m)?.unix_nanos(),
            };
            ranks.push((rank, at));
        }
        Ok(Self::Ranks(ranks))
    }

    fn of_texts(m: &mut Machine<'a>, texts: Vec<(&'a str, u32)>) -> Result<Self, Error> {
        m.meter.charge_bytes(texts.iter().map(|(text, _)| text.len()).sum())?;
        let (mut instants, mut lookalikes) = (Vec::new(), false);
        for &(text, at) in texts.iter().filter(|(text, _)| Timestamp::resembled_by(text)) {
            match Timestamp::parse(text) {
                Some(instant) => instants.push((instant.unix_nanos(), at)),
                None => lookalikes = true,
            }
        }
        if lookalikes && !instants.is_empty() {
            return Err(zone_unknown());
        }
        Ok(if instants.len() == texts.len() { Self::Ranks(instants) } else { Self::Texts(texts) })
    }
}

/// [`Keys::of`] has made sure that these are numbers with exact values.
fn by_number(left: Value<'_>, right: Value<'_>) -> Ordering {
    compare_numbers(left, right).ok().flatten().unwrap_or(Ordering::Equal)
}

/// The elements of `list` in the ascending order of `keys`. Equal ones keep their order.
pub(super) fn sorted<'a>(m: &mut Machine<'a>, list: List<'a>, keys: List<'a>) -> Evaluated<'a> {
    let keys = Keys::of(m, keys)?;
    let rounds = list.len().max(1).ilog2() as usize;
    m.meter.charge_items(list.len() * rounds / 4)?;
    let element = |at: u32| list.get(at as usize).unwrap_or(Value::Null);
    match keys {
        Keys::Ranks(mut keys) => {
            keys.sort_unstable();
            m.collect(keys.len(), keys.iter().map(|key| element(key.1)))
        }
        Keys::Texts(mut keys) => {
            m.meter.charge_bytes(keys.iter().map(|key| key.0.len()).sum::<usize>() / 16 * rounds)?;
            keys.sort_unstable();
            m.collect(keys.len(), keys.iter().map(|key| element(key.1)))
        }
        Keys::Numbers(mut keys) => {
            keys.sort_by(|left, right| by_number(left.0, right.0));
            m.collect(keys.len(), keys.iter().map(|key| element(key.1)))
        }
    }
}

/// The first of the least or greatest elements, as `side` says.
pub(super) fn extreme<'a>(m: &mut Machine<'a>, list: List<'a>, side: Ordering) -> Result<Option<Value<'a>>, Error> {
    fn best<K: Copy>(keys: Vec<(K, u32)>, side: Ordering, order: impl Fn(K, K) -> Ordering) -> Option<u32> {
        keys.into_iter().reduce(|best, next| if order(next.0, best.0) == side { next } else { best }).map(|key| key.1)
    }
    let at = match Keys::of(m, list)? {
        Keys::Ranks(keys) => best(keys, side, |left, right| left.cmp(&right)),
        Keys::Texts(keys) => best(keys, side, str::cmp),
        Keys::Numbers(keys) => best(keys, side, by_number),
    };
    Ok(at.and_then(|at| list.get(at as usize)))
}
