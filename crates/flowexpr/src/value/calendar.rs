//! Converts between dates and days since 1970, and writes a moment as ISO 8601 does.
//!
//! `jiff` can do both, but its arithmetic and printers would be a large part of a small build. The years here start in
//! March, so that a leap day comes last, and are counted from the year -400, so that none is negative.

use std::fmt;

use jiff::civil::Date;

pub(crate) const SECONDS_PER_DAY: i64 = 86_400;
/// The days from March of the year -400 to 1970.
const DAYS_TO_EPOCH: i64 = 865_565;
const DAYS_PER_400_YEARS: u32 = 146_097;

/// Counts the days from 1970 to `date`.
#[inline]
pub(crate) fn days_since_epoch(date: Date) -> i64 {
    let year = (date.year() + 400) as u32 - u32::from(date.month() < 3);
    let month = (date.month() + 9) as u32 % 12;
    i64::from(days_before_year(year) + days_before_month(month) + date.day() as u32 - 1)
        - DAYS_TO_EPOCH
}

#[inline]
fn days_before_year(year: u32) -> u32 {
    365 * year + year / 4 - year / 100 + year / 400
}

#[inline]
fn days_before_month(month: u32) -> u32 {
    (153 * month + 2) / 5
}

/// A date and a time of day as seconds since 1970, which is displayed as `2027-01-02T03:04:05`. A year outside 0000
/// to 9999 has a sign and six digits, as in JavaScript.
pub(crate) struct Clock(pub i64);

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days = (self.0.div_euclid(SECONDS_PER_DAY) + DAYS_TO_EPOCH) as u32;
        let year = (4 * (days % DAYS_PER_400_YEARS) + 3) / DAYS_PER_400_YEARS;
        let year = days / DAYS_PER_400_YEARS * 400 + year * 100;
        let year = year + (4 * (days - days_before_year(year)) + 3) / 1_461;
        let day = days - days_before_year(year);
        let month = (5 * day + 2) / 153;
        let day = day - days_before_month(month) + 1;
        match year as i32 - 400 + i32::from(month >= 10) {
            year @ 0..=9999 => write!(f, "{year:04}")?,
            year => write!(f, "{year:+07}")?,
        }
        let time = self.0.rem_euclid(SECONDS_PER_DAY) as u32;
        let mut text = *b"-00-00T00:00:00";
        let fields = [
            (month + 2) % 12 + 1,
            day,
            time / 3_600,
            time / 60 % 60,
            time % 60,
        ];
        for (place, field) in text.chunks_mut(3).zip(fields) {
            place[1] += (field / 10) as u8;
            place[2] += (field % 10) as u8;
        }
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_agrees_with_jiff() {
        let days = |year, count| {
            Date::constant(year, 1, 1)
                .series(jiff::Span::new().days(1))
                .take(count)
        };
        for date in days(0, 800)
            .chain(days(1899, 147_000))
            .chain(days(9999, 365))
        {
            let seconds = days_since_epoch(date) * SECONDS_PER_DAY + 86_398;
            assert_eq!(Clock(seconds).to_string(), format!("{date}T23:59:58"));
        }
        assert_eq!(Clock(0).to_string(), "1970-01-01T00:00:00");
    }
}
