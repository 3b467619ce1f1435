//! Reads the ISO 8601 forms that the function `date` accepts.

use jiff::civil::Date;

use crate::value::calendar::{Clock, SECONDS_PER_DAY, days_since_epoch};

/// Parses a date with an optional time, and writes that instant as JavaScript's `toISOString` does.
pub(super) fn in_utc(text: &str) -> Option<String> {
    let mut text = DateScanner(text);
    let year = text.digits(4)?;
    let month = text.after("-");
    let day = month.and_then(|_| text.after("-"));
    let millis = if day.is_some() && text.eat(&['T', 't', ' ']) {
        text.time()?
    } else {
        0
    };
    if !text.0.is_empty() {
        return None;
    }
    let date = Date::new(
        year as i16,
        month.unwrap_or(1) as i8,
        day.unwrap_or(1) as i8,
    )
    .ok()?;
    let seconds = days_since_epoch(date) * SECONDS_PER_DAY + millis.div_euclid(1_000);
    Some(format!(
        "{}.{:03}Z",
        Clock(seconds),
        millis.rem_euclid(1_000)
    ))
}

/// The text of a date that has not been read yet.
struct DateScanner<'t>(&'t str);

impl DateScanner<'_> {
    /// Steps over the next character if it is one of `any`, and returns whether it did.
    fn eat(&mut self, any: &[char]) -> bool {
        let Some(rest) = self.0.strip_prefix(any) else {
            return false;
        };
        self.0 = rest;
        true
    }

    /// Reads a number of exactly `count` digits.
    fn digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) = self
            .0
            .split_at_checked(count)
            .filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.0 = rest;
        digits.parse().ok()
    }

    /// Reads `separator` and two digits. If they do not come next, it steps over nothing.
    fn after(&mut self, separator: &str) -> Option<i64> {
        let mut ahead = Self(self.0.strip_prefix(separator)?);
        let number = ahead.digits(2)?;
        *self = ahead;
        Some(number)
    }

    /// Reads a time of day with its offset, and returns the milliseconds after midnight in UTC.
    fn time(&mut self) -> Option<i64> {
        let (hours, minutes, seconds) = (self.digits(2)?, self.after(":")?, self.after(":"));
        let mut fraction = "";
        if seconds.is_some() && self.eat(&['.']) {
            (fraction, self.0) = self
                .0
                .split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
            if fraction.is_empty() {
                return None;
            }
        }
        let seconds = seconds.unwrap_or(0);
        let is_next_midnight =
            (hours, minutes, seconds) == (24, 0, 0) && fraction.bytes().all(|digit| digit == b'0');
        if hours > 23 && !is_next_midnight || minutes > 59 || seconds > 59 {
            return None;
        }
        // The fraction is padded or cut to three digits.
        let millis: i64 = format!("{fraction:0<3.3}").parse().ok()?;
        Some(((hours * 60 + minutes - self.offset()?) * 60 + seconds) * 1_000 + millis)
    }

    /// Reads an offset from UTC in minutes. It is zero if there is none.
    fn offset(&mut self) -> Option<i64> {
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        if self.eat(&['Z', 'z']) || !self.eat(&['+', '-']) {
            return Some(0);
        }
        let (hours, minutes) = (self.digits(2)?, self.after(":").or_else(|| self.digits(2))?);
        (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))
    }
}
