//! Looks up time zones in the bundled database, and converts between instants and local times in them.

use std::num::NonZeroU16;
use std::sync::{LazyLock, OnceLock};

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use crate::base::features::LEFT_OUT;
use crate::error::{Error, ErrorKind};
use crate::ir::Link;
use crate::value::meter::Meter;
use crate::value::{Timestamp, Value};

/// What it costs to look a time up in a zone.
const PRICE: u64 = 4;

/// Each zone's name in lower case, in order, with its rules once they have been read.
static ZONES: LazyLock<Vec<(String, OnceLock<Option<TimeZone>>)>> = LazyLock::new(|| {
    let mut names: Vec<_> = TimeZoneDatabase::bundled()
        .available()
        .map(|name| name.as_str().to_ascii_lowercase())
        .collect();
    names.sort_unstable();
    names
        .into_iter()
        .map(|name| (name, OnceLock::new()))
        .collect()
});

/// An IANA time zone. A timestamp remembers it by its id, which is its position in [`ZONES`] plus one.
pub(super) struct Zone {
    id: NonZeroU16,
    rules: &'static TimeZone,
}

/// Refuses a call that has a zone as its argument at `POSITION`, if this build has no zones.
pub(super) fn require<const POSITION: usize>(
    link: &mut Link,
    _: &mut Meter<'_>,
) -> Result<(), Error> {
    if cfg!(feature = "zones") || link.args.len() <= POSITION {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::UnknownFunction,
        format!("{LEFT_OUT} time zones"),
    ))
}

/// Returns `offset` in whole minutes. Old local mean times have seconds too, which RFC 3339 cannot write.
pub(super) fn minutes(offset: Offset) -> i16 {
    (offset.seconds() / 60) as i16
}

/// Returns the instant `unix_nanos` in the zone that `origin` remembers, or else at its offset.
#[inline]
pub(super) fn view_like(
    origin: Timestamp,
    unix_nanos: i128,
    meter: &mut Meter<'_>,
) -> Result<Timestamp, Error> {
    match Zone::of(origin, meter)? {
        Some(zone) => zone.view(unix_nanos),
        None => Timestamp::new(unix_nanos, origin.offset_minutes()),
    }
}

/// Returns the instant at which clocks show `local`, in the zone that `origin` remembers or else at its offset.
pub(super) fn resolve_like(
    origin: Timestamp,
    local: DateTime,
    meter: &mut Meter<'_>,
) -> Result<Timestamp, Error> {
    match Zone::of(origin, meter)? {
        Some(zone) => zone.resolve(local),
        None => Timestamp::from_local(local, origin.offset_minutes()),
    }
}

impl Zone {
    /// Pays for and finds the zone called `name`, in any letter case.
    pub fn named(name: Value<'_>, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let name = name.string()?;
        meter.charge(PRICE + Meter::bytes_price(name.len()))?;
        let lower_case = name.bytes().map(|byte| byte.to_ascii_lowercase());
        let position = ZONES
            .binary_search_by(|(known, _)| known.bytes().cmp(lower_case.clone()))
            .ok();
        position
            .and_then(|position| Self::with_id(NonZeroU16::new(position as u16 + 1)?))
            .ok_or_else(|| {
                Error::argument("the string names no IANA time zone")
                    .with_help("a zone looks like `Europe/Berlin`")
            })
    }

    /// Pays for and returns the zone that `instant` remembers.
    #[inline]
    fn of(instant: Timestamp, meter: &mut Meter<'_>) -> Result<Option<Self>, Error> {
        let Some(id) = instant.zone() else {
            return Ok(None);
        };
        meter.charge(PRICE).map(|()| Self::with_id(id))
    }

    fn with_id(id: NonZeroU16) -> Option<Self> {
        let (name, rules) = ZONES.get(usize::from(id.get()) - 1)?;
        let rules = rules.get_or_init(|| {
            TimeZoneDatabase::bundled()
                .get(name)
                .ok()
                .filter(|zone| !zone.is_unknown())
        });
        Some(Self {
            id,
            rules: rules.as_ref()?,
        })
    }

    /// Returns the instant `unix_nanos` at the offset that the zone has then.
    pub fn view(&self, unix_nanos: i128) -> Result<Timestamp, Error> {
        // `jiff` ends in the last two days of 9999, when no zone changes its offset.
        let near = jiff::Timestamp::from_second(unix_nanos.div_euclid(1_000_000_000) as i64);
        let offset = self.rules.to_offset(near.unwrap_or(jiff::Timestamp::MAX));
        Ok(Timestamp::new(unix_nanos, minutes(offset))?.in_zone(Some(self.id)))
    }

    /// Returns the instant at which the zone's clocks show `local`. If they show it twice, that is the first time. If
    /// they skip it, it is later by the length of the gap.
    pub fn resolve(&self, local: DateTime) -> Result<Timestamp, Error> {
        let instant = match self.rules.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset }
            | AmbiguousOffset::Fold { before: offset, .. } => {
                Timestamp::from_local(local, minutes(offset))
            }
            AmbiguousOffset::Gap { before, after } => Timestamp::new(
                Timestamp::from_local(local, minutes(before))?.unix_nanos(),
                minutes(after),
            ),
        };
        Ok(instant?.in_zone(Some(self.id)))
    }
}
