//! Checks a value, before it is converted, against the assertions of its type.
//!
//! The functions that are never inlined keep the frames of the recursion small.

use std::cmp::Ordering;

use super::{ConversionFailure, Converter};
use crate::error::Error;
use crate::types::assertion::{Assertion, Counted};
use crate::types::graph::{TypeId, TypeNode};
use crate::value::equality::{equal, exact, hash};
use crate::value::meter::Meter;
use crate::value::{Decimal, List, Map, Projection, ToValue, Value, compare_numbers};

impl<'a> Converter<'_, 'a> {
    /// Fails with the first assertion among `nodes` that `value` breaks.
    #[inline(never)]
    pub(super) fn check_assertions(
        &mut self,
        value: Value<'a>,
        nodes: &[TypeId],
        depth: usize,
    ) -> Result<(), ConversionFailure<'a>> {
        // The nodes were gathered from the last keyword to the first.
        for &id in nodes.iter().rev() {
            let TypeNode::Assert(assertion) = self.graph.node(id) else {
                continue;
            };
            if !self.holds(assertion, value.usable()?, depth)? {
                return Err(ConversionFailure::new(id, Some(value)));
            }
        }
        Ok(())
    }

    /// Returns whether `assertion` holds. One that applies a schema fails with the mismatch inside
    /// that schema.
    fn holds(
        &mut self,
        assertion: &Assertion,
        value: Value<'a>,
        depth: usize,
    ) -> Result<bool, ConversionFailure<'a>> {
        Ok(match (assertion, value) {
            (&Assertion::Not(schema), _) => !self.fits(value, schema, depth)?,
            (
                &Assertion::If {
                    condition,
                    then,
                    otherwise,
                },
                _,
            ) => {
                let branch = if self.fits(value, condition, depth)? {
                    then
                } else {
                    otherwise
                };
                self.trial(value, branch, depth).map(|()| true)?
            }
            (Assertion::Dependent(schemas), Value::Map(map)) => {
                for (key, schema) in schemas {
                    self.meter.charge(1 + key.len() as u64 / 16)?;
                    if map.get(key).is_some() {
                        self.trial(value, *schema, depth)?;
                    }
                }
                true
            }
            (
                &Assertion::Contains {
                    schema,
                    least,
                    most,
                },
                Value::List(list),
            ) => self.contains(list, schema, least, most, depth)?,
            (&Assertion::PropertyNames(schema), Value::Map(map)) => {
                self.names_fit(map, schema, depth)?
            }
            (Assertion::UniqueItems, Value::List(list)) => is_unique(list, self.meter)?,
            _ => holds_without_schema(assertion, value, self.meter)?,
        })
    }

    /// Checks all of `value` against the node `id`, and drops its conversions.
    pub(super) fn trial(
        &mut self,
        value: Value<'a>,
        id: TypeId,
        depth: usize,
    ) -> Result<(), ConversionFailure<'a>> {
        self.meter.limits.enter(self.nesting)?;
        self.nesting += 1;
        let outcome = self.convert(value, &[id], Projection::whole(), depth);
        self.nesting -= 1;
        outcome.map(drop)
    }

    /// As `trial`, but a mismatch is an answer and not a failure.
    fn fits(&mut self, value: Value<'a>, id: TypeId, depth: usize) -> Result<bool, Error> {
        match self.trial(value, id, depth) {
            Ok(()) => Ok(true),
            Err(ConversionFailure::Mismatch { .. }) => Ok(false),
            Err(ConversionFailure::Error(error)) => Err(error),
        }
    }

    /// Returns whether the number of elements that fit the node `id` lies between `least` and
    /// `most`.
    #[inline(never)]
    fn contains(
        &mut self,
        list: List<'a>,
        id: TypeId,
        least: u64,
        most: Option<u64>,
        depth: usize,
    ) -> Result<bool, Error> {
        self.meter.limits.enter(depth)?;
        let mut count = 0;
        for item in list.iter() {
            if most.map_or(count >= least, |most| count > most) {
                break;
            }
            count += u64::from(self.fits(item, id, depth + 1)?);
        }
        Ok(count >= least && most.is_none_or(|most| count <= most))
    }

    /// Returns whether every key of `map` fits the node `id`.
    #[inline(never)]
    fn names_fit(&mut self, map: Map<'a>, id: TypeId, depth: usize) -> Result<bool, Error> {
        self.meter.charge_items(map.len())?;
        for key in map.keys() {
            if !self.fits(Value::Str(key), id, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Checks an assertion that has no schema in it.
#[inline(never)]
fn holds_without_schema(
    assertion: &Assertion,
    value: Value<'_>,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    Ok(match (assertion, value) {
        (
            Assertion::Bound {
                limit,
                beyond,
                is_exclusive,
                ..
            },
            _,
        ) => compare_numbers(value, limit.to_value())?
            .is_none_or(|order| order != *beyond && !(*is_exclusive && order == Ordering::Equal)),
        (Assertion::MultipleOf(divisor), Value::Int(_) | Value::BigInt(_) | Value::Float(_)) => {
            is_multiple(value, divisor.to_value(), meter)?
        }
        (
            &Assertion::Size {
                of, limit, beyond, ..
            },
            _,
        ) => {
            let size = match (of, value) {
                (Counted::Characters, Value::Str(text)) => {
                    meter.charge_bytes(text.len())?;
                    text.chars().count()
                }
                (Counted::Elements, Value::List(list)) => list.len(),
                (Counted::Entries, Value::Map(map)) => map.len(),
                _ => return Ok(true),
            };
            (size as u64).cmp(&limit) != beyond
        }
        (Assertion::Pattern(pattern), Value::Str(text)) => pattern.is_match(text, meter)?,
        _ => true,
    })
}

/// Divides the shortest decimal texts of two numbers, so that 19.99 is a multiple of 0.01.
fn is_multiple(
    number: Value<'_>,
    divisor: Value<'_>,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    if let (Value::Int(number), Value::Int(divisor)) = (number, divisor) {
        return Ok(number % divisor == 0);
    }
    let (digits, power) = Decimal::of_number(number)?.scaled();
    let (divisor, divisor_power) = Decimal::of_number(divisor)?.scaled();
    // The digits do not end in 0, so no power of ten divides them. No more than 64 zeros can help a 64-bit divisor.
    let Ok(zeros) = u32::try_from((power - divisor_power).min(64)) else {
        return Ok(digits == 0);
    };
    meter.charge(8 + u64::from(zeros))?;
    Ok((0..zeros).fold(digits % divisor, |rest, _| rest * 10 % divisor) == 0)
}

#[inline(never)]
fn is_unique(list: List<'_>, meter: &mut Meter<'_>) -> Result<bool, Error> {
    meter.charge_stored(list.len())?;
    meter.charge_lookups(list.len(), list.len())?;
    let seed = foldhash::fast::RandomState::default();
    let mut seen = hashbrown::HashTable::<(u64, Value<'_>)>::with_capacity(list.len());
    for item in list.iter() {
        let hash = hash(item, &seed, meter)?;
        for &(_, earlier) in seen.iter_hash(hash).filter(|(other, _)| *other == hash) {
            if equal(item, earlier, exact, meter)? {
                return Ok(false);
            }
        }
        seen.insert_unique(hash, (hash, item), |entry| entry.0);
    }
    Ok(true)
}
