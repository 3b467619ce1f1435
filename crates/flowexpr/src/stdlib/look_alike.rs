//! Strings that begin like a timestamp but are none. Their order as text is right only among those written alike.

use crate::error::Error;

/// What must be the same in two look-alikes for them to be ordered.
#[derive(PartialEq)]
pub(super) struct TimeSpelling<'t> {
    /// The character after the date.
    separator: u8,
    /// It is empty if there is none.
    zone: &'t [u8],
}

impl<'t> TimeSpelling<'t> {
    /// `text` begins with a date, a separator and `hh:mm`.
    pub fn of(text: &'t str) -> Self {
        let bytes = text.as_bytes();
        let rest = after_number(after_number(&bytes[16..], b":"), b".,");
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        let length = match rest {
            [b'+' | b'-', b'0'..=b'9', more @ ..] => {
                2 + more.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b':')).count()
            }
            _ if rest.iter().all(u8::is_ascii_uppercase) => rest.len(),
            _ => 0,
        };
        Self { separator: bytes[10], zone: &rest[..length] }
    }

    pub fn require_same(&self, other: &Self) -> Result<(), Error> {
        let difference = match () {
            () if self == other => return Ok(()),
            () if self.zone != other.zone => "their zones",
            () => "the character after the date",
        };
        Err(Error::argument(format!(
            "cannot order two dates and times that are not RFC 3339 and differ in {difference}"
        ))
        .with_help("read them with `parse_time` first"))
    }
}

/// What follows one of `marks` and the digits after it, or all of `text` if it does not begin so.
fn after_number<'t>(text: &'t [u8], marks: &[u8]) -> &'t [u8] {
    match text {
        [mark, rest @ ..] if marks.contains(mark) => match rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
        {
            0 => text,
            digits => &rest[digits..],
        },
        _ => text,
    }
}

#[cold]
pub(super) fn beside_timestamp() -> Error {
    Error::argument("cannot order a timestamp against a date and time that is not RFC 3339")
        .with_help("read that string with `parse_time`, which takes a format and a zone")
}
