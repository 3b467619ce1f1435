//! The forms of date that `date` reads.

use jiff::SignedDuration;
use jiff::civil::Date;

/// The instant as JavaScript's `toISOString` writes it.
pub(super) fn in_utc(text: &str) -> Option<String> {
    let mut text = Fields(text);
    let year = text.digits(4)?;
    let month = text.after("-");
    let day = month.and_then(|_| text.after("-"));
    let millis = if day.is_some() && text.eat(&['T', 't', ' ']) { text.time()? } else { 0 };
    if !text.0.is_empty() {
        return None;
    }
    // The calendar repeats every 400 years, which lets `jiff` reach the year 10000.
    let shift = year / 400 * 400 - 2000;
    let date = Date::new((year - shift) as i16, month.unwrap_or(1) as i8, day.unwrap_or(1) as i8).ok()?;
    let instant = date.at(0, 0, 0, 0).checked_add(SignedDuration::from_millis(millis)).ok()?;
    let year = match i64::from(instant.year()) + shift {
        year @ 0..=9999 => format!("{year:04}"),
        year => format!("{year:+07}"),
    };
    Some(format!("{year}{}Z", instant.strftime("-%m-%dT%H:%M:%S%.3f")))
}

struct Fields<'t>(&'t str);

impl Fields<'_> {
    fn eat(&mut self, any: &[char]) -> bool {
        self.0.strip_prefix(any).map(|rest| self.0 = rest).is_some()
    }

    fn digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) =
            self.0.split_at_checked(count).filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.0 = rest;
        digits.parse().ok()
    }

    /// Two digits after `separator`. Without them, nothing is stepped over.
    fn after(&mut self, separator: &str) -> Option<i64> {
        let mut ahead = Self(self.0.strip_prefix(separator)?);
        ahead.digits(2).inspect(|_| *self = ahead)
    }

    /// A time of day with its offset, as milliseconds after midnight in UTC.
    fn time(&mut self) -> Option<i64> {
        let (hours, minutes, seconds) = (self.digits(2)?, self.after(":")?, self.after(":"));
        let mut fraction = "";
        if seconds.is_some() && self.eat(&['.']) {
            (fraction, self.0) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
            fraction.chars().next()?;
        }
        let seconds = seconds.unwrap_or(0);
        let is_next_midnight = (hours, minutes, seconds) == (24, 0, 0) && fraction.bytes().all(|digit| digit == b'0');
        if hours > 23 && !is_next_midnight || minutes > 59 || seconds > 59 {
            return None;
        }
        let millis: i64 = format!("{fraction:0<3.3}").parse().ok()?;
        Some(((hours * 60 + minutes - self.offset()?) * 60 + seconds) * 1_000 + millis)
    }

    /// In minutes.
    fn offset(&mut self) -> Option<i64> {
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        if self.eat(&['Z', 'z']) || !self.eat(&['+', '-']) {
            return Some(0);
        }
        let (hours, minutes) = (self.digits(2)?, self.after(":").or_else(|| self.digits(2))?);
        (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))
    }
}
