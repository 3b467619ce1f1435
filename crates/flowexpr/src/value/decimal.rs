//! The shortest decimal digits of a float, from which every text form of a number is laid out.

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::Value;
use crate::error::Error;

/// The number `0.DIGITS × 10^point`. Zero has no digits, and no other number begins or ends with `0`.
pub(crate) struct Decimal {
    negative: bool,
    digits: SmallVec<[u8; 24]>,
    point: i32,
}

impl Decimal {
    /// Finds the shortest digits that read back as `float`, which must be finite.
    pub fn of(float: f64) -> Self {
        Self::parse(zmij::Buffer::new().format_finite(float))
    }

    /// Rounds the exact value of `float`, which must be finite, to 15 significant digits. A tie goes to the even digit.
    pub fn of_fifteen_digits(float: f64) -> Self {
        let shortest = Self::of(float);
        // The shortest digits round as the exact ones do, unless they look like a tie or the float is imprecise.
        if shortest.digits.get(15..) == Some(b"5") || float.is_subnormal() {
            return Self::parse(&format!("{float:.14e}"));
        }
        shortest.keep(15)
    }

    /// Finds the digits of an int or a float. Any other value is an error.
    pub fn of_number(number: Value<'_>) -> Result<Self, Error> {
        Ok(match number {
            Value::Int(int) => Self::parse(itoa::Buffer::new().format(int)),
            Value::BigInt(int) => Self::parse(itoa::Buffer::new().format(int.to_u64()?)),
            Value::Float(float) => Self::of(float),
            _ => return Err(number.is_not("a number")),
        })
    }

    /// Reads what `zmij` or `itoa` wrote.
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let mut digits: SmallVec<_> = unsigned.bytes().filter(u8::is_ascii_digit).collect();
        let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
        digits.drain(..zeros);
        let point = unsigned.find('.').unwrap_or(unsigned.len()) as i32 - zeros as i32
            + exponent.parse().unwrap_or(0);
        let mut decimal = Self {
            negative: text.starts_with('-'),
            digits,
            point,
        };
        decimal.trim();
        decimal
    }

    /// Drops trailing zeros, and gives zero its one canonical form.
    fn trim(&mut self) {
        while self.digits.last() == Some(&b'0') {
            self.digits.pop();
        }
        if self.digits.is_empty() {
            self.point = 1;
        }
    }

    /// The power of ten in scientific notation.
    pub fn exponent(&self) -> i32 {
        self.point - 1
    }

    /// Returns the absolute value as an integer and the power of ten that multiplies it.
    pub fn scaled(&self) -> (u128, i32) {
        let digits = self
            .digits
            .iter()
            .fold(0, |sum, digit| sum * 10 + u128::from(digit - b'0'));
        (digits, self.point - self.digits.len() as i32)
    }

    /// Rounds to `decimals` places, with halves going away from zero. A result of zero loses its sign.
    pub fn round(self, decimals: usize) -> Self {
        let count = self.point + decimals as i32;
        self.keep(count)
    }

    /// Rounds to the first `count` digits, as [`round`](Self::round) does.
    fn keep(mut self, count: i32) -> Self {
        let kept = usize::try_from(count);
        let up = kept.is_ok_and(|kept| self.digits.get(kept).is_some_and(|&digit| digit >= b'5'));
        self.digits.truncate(kept.unwrap_or(0));
        if up {
            while self.digits.last() == Some(&b'9') {
                self.digits.pop();
            }
            match self.digits.last_mut() {
                Some(digit) => *digit += 1,
                None => {
                    self.digits.push(b'1');
                    self.point += 1;
                }
            }
        }
        self.trim();
        self.negative &= !self.digits.is_empty();
        self
    }

    /// Writes `120.5`, with at least `decimals` digits after the point.
    pub fn write_plain(&self, decimals: usize, out: &mut String) {
        let digit = |at: i32| {
            usize::try_from(at)
                .ok()
                .and_then(|at| self.digits.get(at))
                .map_or('0', |&digit| digit.into())
        };
        out.extend(self.negative.then_some('-'));
        out.extend((self.point.min(1) - 1..self.point).map(digit));
        let end = (self.digits.len() as i32).max(self.point + decimals as i32);
        if end > self.point {
            out.push('.');
            out.extend((self.point..end).map(digit));
        }
    }

    /// Writes `1.205e+2`, with at least `width` digits in the exponent.
    pub fn write_scientific(&self, width: usize, out: &mut String) {
        Self {
            negative: self.negative,
            digits: self.digits.clone(),
            point: 1,
        }
        .write_plain(0, out);
        out.push_str(if self.exponent() < 0 { "e-" } else { "e+" });
        let mut buffer = itoa::Buffer::new();
        let exponent = buffer.format(self.exponent().abs());
        out.extend(repeat_n('0', width.saturating_sub(exponent.len())));
        out.push_str(exponent);
    }
}
