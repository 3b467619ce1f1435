//! Lengths of time and their text.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// The units and their milliseconds, from the largest to the smallest, which is the order they are written in.
const UNITS: [(&str, u64); 5] = [
    ("d", 86_400_000),
    ("h", 3_600_000),
    ("m", 60_000),
    ("s", 1_000),
    ("ms", 1),
];

/// A whole number of milliseconds, which may be negative. Its text is like `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub i64);

impl Duration {
    /// Makes a duration from the result of checked arithmetic, where `None` means that it overflowed.
    pub(crate) fn checked(millis: Option<i128>) -> Result<Self, Error> {
        let millis = millis.and_then(|millis| millis.try_into().ok());
        millis
            .map(Self)
            .ok_or_else(|| Error::overflow("the duration does not fit in 64 bits of milliseconds"))
    }

    /// The unit that `text` begins with, and its milliseconds.
    pub(crate) fn unit(text: &str) -> Option<(&'static str, u64)> {
        UNITS
            .into_iter()
            .rev()
            .find(|(name, _)| text.starts_with(name))
    }
}

/// A duration such as `1h30m` at the start of a text, before it has been validated.
pub(crate) struct DurationLiteral {
    /// The length of its text.
    pub bytes: usize,
    /// The sum of its parts, or `None` if that overflows.
    pub millis: Option<i128>,
    /// Whether each unit is smaller than the one before.
    pub descending: bool,
}

impl DurationLiteral {
    /// Reads as many pairs of a number and a unit as `text` starts with. Returns `None` if there is none.
    pub fn scan(text: &str) -> Option<Self> {
        let mut literal = Self {
            bytes: 0,
            millis: Some(0),
            descending: true,
        };
        let mut previous = u64::MAX;
        loop {
            let rest = &text[literal.bytes..];
            let (digits, after) =
                rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let Some((name, unit)) = Duration::unit(after).filter(|_| !digits.is_empty()) else {
                return (literal.bytes > 0).then_some(literal);
            };
            let part = digits
                .parse::<u64>()
                .ok()
                .map(|count| i128::from(count) * i128::from(unit));
            literal.millis = literal
                .millis
                .zip(part)
                .and_then(|(sum, part)| sum.checked_add(part));
            literal.descending &= unit < previous;
            literal.bytes += digits.len() + name.len();
            previous = unit;
        }
    }
}

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        match DurationLiteral::scan(unsigned) {
            Some(literal) if literal.descending && literal.bytes == unsigned.len() => {
                Self::checked(literal.millis.map(|millis| sign * millis))
            }
            _ => Err(Error::argument("the string is not a duration")
                .with_help("a duration looks like `1h30m` or `500ms`")),
        }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => return f.write_str("0s"),
            ..0 => f.write_str("-")?,
            _ => {}
        }
        let mut rest = self.0.unsigned_abs();
        for (name, unit) in UNITS {
            if rest >= unit {
                write!(f, "{}{name}", rest / unit)?;
                rest %= unit;
            }
        }
        Ok(())
    }
}
