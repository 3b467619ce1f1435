//! Time zones, from the bundled database.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use crate::error::{Error, ErrorKind};
use crate::ir::Link;
use crate::limits::Meter;
use crate::value::{Timestamp, Value};

static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

pub(super) struct Zone(TimeZone);

/// Refuses a zone in the argument at `POSITION` if this build has none.
pub(super) fn require<const POSITION: usize>(link: &mut Link, _: &mut Meter<'_>) -> Result<(), Error> {
    if cfg!(feature = "zones") || link.args.len() <= POSITION {
        return Ok(());
    }
    Err(Error::new(ErrorKind::UnknownFunction, "this build of flowexpr has no time zones"))
}

/// Old local mean times have seconds, which RFC 3339 cannot write.
pub(super) fn minutes(offset: Offset) -> i16 {
    (offset.seconds() / 60) as i16
}

impl Zone {
    pub fn named(name: Value<'_>, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let name = name.string()?;
        meter.charge(4 + name.len() as u64 / 16)?;
        let zone = DATABASE.get(name).ok().filter(|zone| !zone.is_unknown());
        zone.map(Self).ok_or_else(|| {
            Error::argument("the string names no IANA time zone").with_help("a zone looks like `Europe/Berlin`")
        })
    }

    /// The same instant at the offset that the zone has then.
    pub fn view(&self, instant: Timestamp) -> Result<Timestamp, Error> {
        // `jiff` ends in the last two days of 9999, when no zone changes its offset.
        let near = jiff::Timestamp::from_second(instant.unix_seconds()).unwrap_or(jiff::Timestamp::MAX);
        Timestamp::new(instant.unix_nanos(), minutes(self.0.to_offset(near)))
    }

    /// When the zone's clocks show `local`: the first time if twice, and later by the gap if never.
    pub fn resolve(&self, local: DateTime) -> Result<Timestamp, Error> {
        match self.0.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => {
                Timestamp::from_local(local, minutes(offset))
            }
            AmbiguousOffset::Gap { before, after } => {
                Timestamp::new(Timestamp::from_local(local, minutes(before))?.unix_nanos(), minutes(after))
            }
        }
    }
}
