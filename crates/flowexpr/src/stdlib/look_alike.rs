//! Orders look-alikes: strings that begin like a timestamp but are not RFC 3339, such as `2027-01-02 03:04`.
//!
//! Their order as text is their order in time only if they have the same separator and zone. Any other mix is an error.

use crate::error::Error;

/// What must be the same in two look-alikes for them to be ordered.
#[derive(PartialEq)]
pub(super) struct TimeSpelling<'t> {
    /// The character after the date.
    separator: u8,
    /// The zone or offset as it is written, which is empty if there is none.
    zone: &'t [u8],
}

impl<'t> TimeSpelling<'t> {
    /// Reads the spelling of `text`, which must begin with a date, a separator and `hh:mm`.
    pub fn of(text: &'t str) -> Self {
        let bytes = text.as_bytes();
        let rest = after_number(after_number(&bytes[16..], b":"), b".,");
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        let length = match rest {
            [b'+' | b'-', b'0'..=b'9', more @ ..] => {
                2 + more
                    .iter()
                    .take_while(|byte| matches!(byte, b'0'..=b'9' | b':'))
                    .count()
            }
            _ if rest.iter().all(u8::is_ascii_uppercase) => rest.len(),
            _ => 0,
        };
        Self {
            separator: bytes[10],
            zone: &rest[..length],
        }
    }

    /// Refuses to order two look-alikes that are spelled differently.
    pub fn require_same(&self, other: &Self) -> Result<(), Error> {
        if self == other {
            return Ok(());
        }
        let difference = if self.zone == other.zone {
            "the character after the date"
        } else {
            "their zones"
        };
        Err(Error::argument(format!(
            "cannot order two dates and times that are not RFC 3339 and differ in {difference}"
        ))
        .with_help("read them with `parse_time` first"))
    }
}

/// Returns what follows one of `marks` and the digits after it, or all of `text` if it does not begin so.
fn after_number<'t>(text: &'t [u8], marks: &[u8]) -> &'t [u8] {
    match text {
        [mark, rest @ ..] if marks.contains(mark) => {
            match rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
                0 => text,
                digits => &rest[digits..],
            }
        }
        _ => text,
    }
}

/// Makes the error for ordering a look-alike against a real timestamp.
#[cold]
pub(super) fn beside_timestamp() -> Error {
    Error::argument("cannot order a timestamp against a date and time that is not RFC 3339")
        .with_help("read that string with `parse_time`, which takes a format and a zone")
}
