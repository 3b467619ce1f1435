//! Instants with an offset, and their RFC 3339 text.
//!
//! `jiff::Timestamp` ends before the last day of 9999, which data often uses for "never",
//! so the instant is kept here and only the calendar comes from `jiff`.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use super::calendar::{Clock, SECONDS_PER_DAY, days_since_epoch};
use crate::error::Error;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const NANOS: i128 = 1_000_000_000;
/// The local times of the years 0000 to 9999, in seconds from the epoch.
const YEARS: std::ops::Range<i64> = -62_167_219_200..253_402_300_800;

/// An instant to the nanosecond, with the offset that it was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    seconds: i64,
    nanos: u32,
    offset_minutes: i16,
    /// The named zone that a filter put it in, as a position in the zone database. An exported result drops it.
    zone: Option<NonZeroU16>,
}

impl Timestamp {
    /// The instant `unix_nanos` after 1970 began, seen at an offset from UTC.
    ///
    /// # Errors
    /// `overflow` unless the year at that offset is 0000 to 9999 and the offset is less than a day.
    #[inline]
    pub fn new(unix_nanos: i128, offset_minutes: i16) -> Result<Self, Error> {
        // A billion is 2^9 × 5^9, and after the shift a division of 64 bits will do.
        let scaled = i64::try_from(unix_nanos >> 9).map_err(|_| Self::out_of_range())?;
        let seconds = scaled.div_euclid(5_i64.pow(9));
        Self::of_parts(
            seconds,
            (unix_nanos - i128::from(seconds) * NANOS) as u32,
            offset_minutes,
        )
    }

    #[inline]
    fn of_parts(seconds: i64, nanos: u32, offset_minutes: i16) -> Result<Self, Error> {
        if offset_minutes.unsigned_abs() >= 24 * 60
            || !YEARS.contains(&(seconds + i64::from(offset_minutes) * 60))
        {
            return Err(Self::out_of_range());
        }
        Ok(Self {
            seconds,
            nanos,
            offset_minutes,
            zone: None,
        })
    }

    #[inline]
    pub(crate) fn zone(self) -> Option<NonZeroU16> {
        self.zone
    }

    /// The same timestamp, remembering `zone`. Its offset is already the zone's.
    #[inline]
    pub(crate) fn in_zone(self, zone: Option<NonZeroU16>) -> Self {
        Self { zone, ..self }
    }

    /// Whole milliseconds since 1970 began, rounded down.
    pub(crate) fn unix_millis(self) -> i64 {
        self.seconds * 1_000 + i64::from(self.nanos / 1_000_000)
    }

    /// The time since `earlier`, without its fraction of a millisecond.
    pub(crate) fn millis_since(self, earlier: Self) -> i64 {
        let since = |instant: Self| SignedDuration::new(instant.seconds, instant.nanos as i32);
        (since(self) - since(earlier)).as_millis() as i64
    }

    pub(crate) fn out_of_range() -> Error {
        Error::overflow("the timestamp is outside the years 0000 to 9999")
    }

    /// Nanoseconds since 1970 began. Timestamps compare by this alone.
    #[inline]
    pub fn unix_nanos(self) -> i128 {
        i128::from(self.seconds) * NANOS + i128::from(self.nanos)
    }

    /// Minutes ahead of UTC.
    pub fn offset_minutes(self) -> i16 {
        self.offset_minutes
    }

    pub(crate) fn from_local(local: DateTime, offset_minutes: i16) -> Result<Self, Error> {
        Self::new(
            local.duration_since(EPOCH).as_nanos() - i128::from(offset_minutes) * 60 * NANOS,
            offset_minutes,
        )
    }

    /// The date and time on the clock at its own offset.
    pub(crate) fn local(self) -> DateTime {
        EPOCH.saturating_add(SignedDuration::new(
            self.seconds + i64::from(self.offset_minutes) * 60,
            self.nanos as i32,
        ))
    }

    /// Whether `text` begins with a date and a time of day, whatever follows.
    #[inline]
    pub(crate) fn resembled_by(text: &str) -> bool {
        let Some(start) = text.as_bytes().first_chunk::<16>() else {
            return false;
        };
        // `slack` is how far each byte may lie above the pattern. Without an early exit, all are compared at once.
        let (pattern, slack) = (
            b"0000-00-00T00:00",
            [9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 255, 9, 9, 0, 9, 9],
        );
        (0..16).fold(true, |fits, at| {
            fits & (start[at].wrapping_sub(pattern[at]) <= slack[at])
        }) && matches!(start[10], b'T' | b't' | b' ')
    }

    /// Parses RFC 3339, where a space may stand for the `T`. Digits beyond nanoseconds are dropped.
    #[inline]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        if !Self::resembled_by(text) || bytes.get(16) != Some(&b':') {
            return None;
        }
        let two_digits = |at: usize| match bytes.get(at..at + 2)? {
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                Some(((tens - b'0') * 10 + (ones - b'0')) as i8)
            }
            _ => None,
        };
        let second = two_digits(17)?;
        let (mut end, mut nanos) = (19, 0);
        if bytes.get(end) == Some(&b'.') {
            let digits = bytes[20..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count();
            if digits == 0 {
                return None;
            }
            end += 1 + digits;
            nanos = (0..9).fold(0, |sum, at| {
                sum * 10
                    + if at < digits {
                        i32::from(bytes[20 + at] - b'0')
                    } else {
                        0
                    }
            });
        }
        let offset = match bytes[end..] {
            [b'Z' | b'z'] => 0,
            [sign @ (b'+' | b'-'), _, _, b':', _, _] => {
                let (hours, minutes) = (
                    two_digits(end + 1).filter(|&h| h < 24)?,
                    two_digits(end + 4).filter(|&m| m < 60)?,
                );
                (i16::from(hours) * 60 + i16::from(minutes)) * if sign == b'-' { -1 } else { 1 }
            }
            _ => return None,
        };
        // `resembled_by` has checked that these positions hold digits.
        let known = |at: usize| ((bytes[at] & 15) * 10 + (bytes[at + 1] & 15)) as i8;
        let year = i16::from(known(0)) * 100 + i16::from(known(2));
        let time = Time::new(known(11), known(14), second, 0).ok()?;
        let seconds = SECONDS_PER_DAY * days_since_epoch(Date::new(year, known(5), known(8)).ok()?)
            + 60 * (60 * i64::from(time.hour()) + i64::from(time.minute()) - i64::from(offset))
            + i64::from(second);
        Some(Self {
            seconds,
            nanos: nanos as u32,
            offset_minutes: offset,
            zone: None,
        })
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    #[inline]
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| {
            Error::argument("the string is not a timestamp").with_help(
                "a timestamp looks like `2027-01-02T03:04:05Z`, with its offset; `parse_time` reads other forms",
            )
        })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Clock(self.seconds + i64::from(self.offset_minutes) * 60).fmt(f)?;
        if self.nanos > 0 {
            let (mut fraction, mut digits) = (self.nanos, 9);
            while fraction % 10 == 0 {
                (fraction, digits) = (fraction / 10, digits - 1);
            }
            write!(f, ".{fraction:0digits$}")?;
        }
        let minutes = self.offset_minutes.abs();
        match self.offset_minutes {
            0 => f.write_str("Z"),
            offset => write!(
                f,
                "{}{:02}:{:02}",
                if offset < 0 { '-' } else { '+' },
                minutes / 60,
                minutes % 60
            ),
        }
    }
}
