//! Filters on timestamps and the calendar. There is no clock: a host that wants `now` puts it in the context.

use std::borrow::Cow;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};

use super::zone::{self, Zone};
use crate::error::Error;
use crate::ir::Function;
use crate::runtime::{Evaluated, Machine};
use crate::value::{Data, Timestamp, Value};

const NANOS_PER_MILLI: i128 = 1_000_000;

pub(super) const FILTERS: &[Function] = &[
    Function::binary("in_zone", &|m, &input, &name| {
        name.string()?;
        let instant = input.timestamp(m)?;
        Ok(Value::Timestamp(Zone::named(name, &mut m.meter)?.view(instant.unix_nanos())?))
    })
    .prepared_by(zone::require::<0>)
    .typed(&["timestamp|string, zone: string -> timestamp"])
    .described("The same instant, at the offset that the IANA `zone` has then. The result remembers `zone`, so `+`, `-`, `add_months` and `start_of` follow its changes of offset.")
    .noted("IANA name")
    .shown_by("'2027-07-01T12:00:00Z' | in_zone('Europe/Berlin')", "\"2027-07-01T14:00:00+02:00\""),
    Function::binary("format_time", &format_time)
        .prepared_by(|link, _| match link.args[0].constant().and_then(Data::as_str) {
            Some(format) => require_directive(format).map_err(|error| error.at(link.args[0].span)),
            None => Ok(()),
        })
        .typed(&["timestamp|string, format: string -> string"])
        .described("As text at its own offset, by a `strftime` format as the `jiff` crate reads it. A format without `%` is an error.")
        .noted(r#"strftime, also for parts: `t | format_time("%H") | int`; %u is 1 for Monday"#)
        .shown_by("'2027-07-01T12:00:00Z' | format_time('%d %b %Y')", "\"01 Jul 2027\""),
    Function::eager("parse_time", (1, 2), &parse_time)
        .prepared_by(zone::require::<1>)
        .typed(&["string, format: string -> timestamp", "string, format: string, zone: string -> timestamp"])
        .described("Reads a full date by a `strptime` format; without a time it is midnight. The offset is the text's own, or else that of `zone`, or else UTC.")
        .noted(r#"strptime: `s | parse_time("%Y-%m-%d")`; UTC unless zone"#)
        .shown_by("'14/03/2027' | parse_time('%d/%m/%Y')", "\"2027-03-14T00:00:00Z\""),
    Function::eager("start_of", (1, 2), &start_of)
        .prepared_by(zone::require::<1>)
        .typed(&["timestamp|string, unit: string -> timestamp", "timestamp|string, unit: string, zone: string -> timestamp"])
        .described("The first instant of its `day`, `week` (from Monday), `month` or `year`, in `zone`, or else in the zone that it remembers, or else at its own offset.")
        .noted(r#""day", "week", "month" or "year""#)
        .shown_by("'2027-07-15T12:00:00Z' | start_of('month')", "\"2027-07-01T00:00:00Z\""),
    Function::binary("add_months", &|m, &input, &months| {
        let months = months.int()?;
let instant = input.timestamp(m)?;
        let local = jiff::Span::new().try_months(months).and_then(|months| instant.local().checked_add(months));
        Ok(Value::Timestamp(zone::resolve_like(instant, local.map_err(|_| Timestamp::out_of_range())?, &mut m.meter)?))
    })
    .typed(&["timestamp|string, months: int -> timestamp"])
    .described("The same day and time that many months later, or that month's last day if it is shorter.")
    .shown_by("'2027-01-31T09:00:00Z' | add_months(1)", "\"2027-02-28T09:00:00Z\""),
    Function::unary("unix_ms", &|m, &input| Ok(Value::Int(input.timestamp(m)?.unix_millis())))
        .typed(&["timestamp|string -> int"])
        .described("Milliseconds since 1970 began, rounded down.")
        .shown_by("'1970-01-01T00:00:01Z' | unix_ms", "1000"),
    Function::unary("from_unix_ms", &|_, &input| Ok(Value::Timestamp(Timestamp::new(i128::from(input.int()?) * NANOS_PER_MILLI, 0)?)))
        .typed(&["int -> timestamp"])
        .described("The reverse of `unix_ms`, in UTC.")
        .noted("seconds: `(n * 1000) | from_unix_ms`")
        .shown_by("1000 | from_unix_ms", "\"1970-01-01T00:00:01Z\""),
];

fn format_time<'a>(m: &mut Machine<'a>, &input: &Value<'a>, &format: &Value<'a>) -> Evaluated<'a> {
    let format = format.string()?;
    let instant = input.timestamp(m)?;
    // A directive of five bytes can ask for a width of 255.
    m.meter.charge(4 + 8 * format.len() as u64)?;
    require_directive(format)?;
    let offset =
        Offset::from_seconds(i32::from(instant.offset_minutes()) * 60).unwrap_or(Offset::UTC);
    let zoned = TimeZone::fixed(offset).to_zoned_datetime(instant.local());
    let (mut parts, format) = match &zoned {
        Ok(zoned) => (BrokenDownTime::from(zoned), Cow::Borrowed(format)),
        Err(_) => (
            BrokenDownTime::from(instant.local()),
            Cow::Owned(with_instant_written(format, instant, offset)),
        ),
    };
    parts.set_offset(Some(offset));
    m.scratch.write(|out| {
        Ok(parts
            .format(&*format, out)
            .map_err(|_| Error::argument("the format is not one that `strftime` can write"))?)
    })
}

/// Refuses a format without `%`. It is probably in another notation, and would come back unchanged.
fn require_directive(format: &str) -> Result<(), Error> {
    if format.contains('%') {
        return Ok(());
    }
    Err(
        Error::argument("the format has no `%`, so it would write no part of the time").with_help(
            "a format is written as for `strftime`: `%Y-%m-%d %H:%M:%S`, not `yyyy-MM-dd HH:mm:ss`",
        ),
    )
}

/// Fills in the directives that `jiff` cannot write in the last two days of 9999, where its instants end.
#[cold]
fn with_instant_written(format: &str, instant: Timestamp, offset: Offset) -> String {
    let seconds = (instant.unix_nanos() / (1_000 * NANOS_PER_MILLI)).to_string();
    let earlier =
        TimeZone::fixed(offset).to_zoned_datetime(Date::ZERO.to_datetime(Time::midnight()));
    let zone = earlier
        .and_then(|zoned| BrokenDownTime::from(&zoned).to_string("%Z"))
        .unwrap_or_default();
    format
        .split("%%")
        .map(|run| run.replace("%s", &seconds).replace("%Z", &zone))
        .collect::<Vec<_>>()
        .join("%%")
}

fn optional_zone(name: Option<&Value<'_>>, m: &mut Machine<'_>) -> Result<Option<Zone>, Error> {
    name.map(|&name| Zone::named(name, &mut m.meter))
        .transpose()
}

fn parse_time<'a>(m: &mut Machine<'a>, &input: &Value<'a>, args: &[Value<'a>]) -> Evaluated<'a> {
    let text = m.scan(input)?;
    let format = args[0].string()?;
    m.meter.charge(4 + format.len() as u64)?;
    let zone = optional_zone(args.get(1), m)?;
    // The messages of `jiff` quote the text, which is data.
    let parts = BrokenDownTime::parse(format, text)
        .map_err(|_| Error::argument("the text does not fit the format"))?;
    let offset = parts.offset().map(zone::minutes);
    if offset.is_some_and(|minutes| minutes.abs() >= 24 * 60) {
        return Err(Error::argument("the offset in the text is a day or more").into());
    }
    // A zone that `%Q` reads is how the text gives its offset.
    let own_zone = parts
        .iana_time_zone()
        .filter(|_| offset.is_none())
        .map(Value::Str);
    let zone = optional_zone(own_zone.as_ref(), m)?.or(zone);
    let instant = match (parts.timestamp(), parts.to_datetime(), offset, zone) {
        (Some(instant), _, None, Some(zone)) => zone.view(instant.as_nanosecond()),
        (Some(instant), ..) => Timestamp::new(instant.as_nanosecond(), offset.unwrap_or(0)),
        (_, Err(_), ..) => Err(Error::argument(
            "the text does not give a full, real date and time",
        )),
        (_, Ok(local), None, Some(zone)) => zone.resolve(local),
        (_, Ok(local), ..) => {
            let odd_seconds = parts.offset().map_or(0, |offset| offset.seconds() % 60);
            Timestamp::from_local(
                local.saturating_sub(jiff::SignedDuration::from_secs(odd_seconds.into())),
                offset.unwrap_or(0),
            )
        }
    };
    Ok(Value::Timestamp(instant?))
}

fn start_of<'a>(m: &mut Machine<'a>, &input: &Value<'a>, args: &[Value<'a>]) -> Evaluated<'a> {
    // The types of all arguments are checked before any value is.
    for argument in args {
        argument.string()?;
    }
    let unit = args[0].string()?;
    let instant = input.timestamp(m)?;
    let zone = optional_zone(args.get(1), m)?;
    let first_day: fn(Date) -> Date = match unit {
        "day" => |date| date,
        "week" => |date| {
            date.saturating_sub(jiff::Span::new().days(date.weekday().to_monday_zero_offset()))
        },
        "month" => Date::first_of_month,
        "year" => Date::first_of_year,
        _ => {
            return Err(
                Error::argument("the unit must be `day`, `week`, `month` or `year`").into(),
            );
        }
    };
    let midnight =
        |instant: Timestamp| first_day(instant.local().date()).to_datetime(Time::midnight());
    Ok(Value::Timestamp(match zone {
        Some(zone) => zone.resolve(midnight(zone.view(instant.unix_nanos())?))?,
        None => zone::resolve_like(instant, midnight(instant), &mut m.meter)?,
    }))
}
