//! Integers beyond `i64`, and exact comparison between integers and floats.

use std::cmp::Ordering;
use std::num::NonZeroU64;

use super::Value;
use crate::base::float::parse_float;
use crate::error::Error;

/// A float holds every integer below this size exactly.
pub(crate) const EXACT_IN_FLOAT: f64 = (1u64 << 53) as f64;

/// An integer outside `i64`. Up to 2^64−1 it is exact; beyond, only dialects that round all numbers can use it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BigInt {
    exact: Option<NonZeroU64>,
    nearest: f64,
}

impl BigInt {
    /// Reads decimal digits with an optional sign. Returns `None` if they fit in `i64`, or are not a finite integer.
    pub fn parse(digits: &str) -> Option<Self> {
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
        if !unsigned.bytes().all(|byte| byte.is_ascii_digit()) || digits.parse::<i64>().is_ok() {
            return None;
        }
        let nearest = parse_float(digits).filter(|nearest: &f64| nearest.is_finite())?;
        Some(Self {
            exact: digits.parse().ok(),
            nearest,
        })
    }

    /// Makes an integer whose digits were not kept.
    #[doc(hidden)]
    pub fn inexact(nearest: f64) -> Self {
        Self {
            exact: None,
            nearest,
        }
    }

    pub(super) fn from_u64(int: u64) -> Self {
        Self {
            exact: NonZeroU64::new(int),
            nearest: int as f64,
        }
    }

    /// The exact value.
    ///
    /// # Errors
    /// `overflow` for an integer above 2^64−1 or below −2^63.
    pub fn to_u64(self) -> Result<u64, Error> {
        self.exact
            .map(u64::from)
            .ok_or_else(|| Error::overflow("an integer in the data does not fit in 64 bits"))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.nearest
    }
}

/// Converts a float to an integer if it has no fraction and is small enough to be exact.
#[inline]
pub(crate) fn whole(float: f64) -> Option<i64> {
    (float.abs() < EXACT_IN_FLOAT && float as i64 as f64 == float).then_some(float as i64)
}

/// Orders two numbers by their exact values. Returns `None` if either is not a number.
#[inline(always)]
pub(crate) fn compare_numbers(
    left: Value<'_>,
    right: Value<'_>,
) -> Result<Option<Ordering>, Error> {
    Ok(match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(&right)),
        _ => match left
            .as_f64()
            .zip(right.as_f64())
            .and_then(|(left, right)| left.partial_cmp(&right))
        {
            // Rounding keeps order, so only a tie needs the exact values.
            Some(Ordering::Equal) => Some(exact(left.aside())?.cmp(&exact(right.aside())?)),
            order => order,
        },
    })
}

/// The exact value of a number that is known to be whole.
fn exact(number: Value<'_>) -> Result<i128, Error> {
    Ok(match number {
        Value::Int(int) => int.into(),
        Value::BigInt(int) => int.to_u64()?.into(),
        _ => number.as_f64().unwrap_or_default() as i128,
    })
}

/// The fuel for parsing the numbers in `text`, besides that for its bytes.
///
/// A number of 20 digits or more may lie so near the middle between two floats that rounding it takes big-integer
/// arithmetic. Such a number covers one of every 20 bytes, so the search looks only at those.
pub(crate) fn reading_price(text: &str) -> u64 {
    const LONG: usize = 20;
    let is_numeric = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.');
    let (bytes, mut at, mut price) = (text.as_bytes(), LONG - 1, 0);
    while at < bytes.len() {
        let end = at + bytes[at..].iter().take_while(is_numeric).count();
        let length = bytes[..end].iter().rev().take_while(is_numeric).count();
        price += match (length, bytes.get(end)) {
            (..LONG, _) => 0,
            (40.., _) | (_, Some(b'e' | b'E')) => 200 + length.min(800) as u64,
            _ => 16,
        };
        at = end + LONG;
    }
    price
}

/// The float nearest to `digits` × 2^`scale`, where a digit has `width` bits, at most 4.
pub(crate) fn from_binary_digits(
    digits: impl IntoIterator<Item = u32>,
    width: u32,
    mut scale: i64,
) -> f64 {
    let mut bits = 0u64;
    for digit in digits.into_iter().map(u64::from) {
        if bits >> 60 == 0 {
            bits = bits << width | digit;
        } else {
            // Digits that do not fit still break a tie in rounding.
            (bits, scale) = (bits | u64::from(digit != 0), scale + i64::from(width));
        }
    }
    if scale < -1074 {
        // Round here to the smallest float's precision, or it would happen twice.
        let dropped = (-1074 - scale).min(65) as u32;
        if bits.checked_shr(dropped).unwrap_or(0) < 1 << 53 {
            let wide = u128::from(bits);
            let rounded = (wide + (1 << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped;
            return f64::from_bits(1) * rounded as f64;
        }
    }
    // Half of the scale at a time stays within the range of a float.
    let scale = scale.clamp(-1_200, 1_200) as i32;
    bits as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2)
}
