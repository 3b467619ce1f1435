//! Gives a scalar its value, and refuses those that PyYAML cannot construct.

use std::sync::Arc;

use flowexpr::Data;

use super::{STANDARD, invalid};
use crate::document::error::ReadError;
use crate::document::read::{YamlVersion, resolve};
use crate::document::tree::Content;

pub(super) fn unfit_tag(at: usize) -> ReadError {
    invalid("the tag is unknown or does not fit its value", at)
}

pub(super) fn string(text: &str) -> Content {
    Content::Scalar(text.into())
}

/// The value of a scalar without quotes or a tag, which starts at the byte `at`. A timestamp stays text.
pub(super) fn implicit(text: &str, is_key: bool, at: usize) -> Result<Content, ReadError> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = unsigned
        .strip_prefix("0x")
        .or_else(|| unsigned.strip_prefix("0b"));
    let cause = if matches!(text, "=" | "<<") && !is_key {
        "`=` and `<<` can only be keys"
    } else if digits
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte == b'_'))
    {
        "this number has no digits"
    } else if Timestamp::read(text, false).is_some_and(|timestamp| !timestamp.exists()) {
        "this date or time does not exist"
    } else {
        return Ok(resolve(text, YamlVersion::V1_1));
    };
    Err(invalid(cause, at).with_help("put it in quotes if it is text"))
}

/// The value of a scalar with `tag`, unless the two do not fit. The tag comes with it if JSON lacks its type.
pub(super) fn tagged(text: &str, tag: &str) -> Option<(Content, Option<Arc<String>>)> {
    let name = tag.strip_prefix(STANDARD)?;
    let lowered = text.trim().replace('_', "").to_ascii_lowercase();
    let content = match (name, resolve(&lowered, YamlVersion::V1_1)) {
        ("str", _) => string(text),
        ("null", _) => Content::Scalar(Data::Null),
        ("bool", fits @ Content::Scalar(Data::Bool(_))) if lowered.len() == text.len() => fits,
        ("int", fits @ Content::Scalar(Data::Int(_) | Data::BigInt(_))) => fits,
        ("float", _) if let Ok(number) = lowered.parse::<f64>() => resolve(
            &if number.is_finite() {
                format!("{number:e}")
            } else {
                ".inf".into()
            },
            YamlVersion::V1_2,
        ),
        ("float", Content::Scalar(Data::Int(whole))) if text.contains(':') => {
            Content::Scalar(Data::Float(whole as f64))
        }
        ("float", fits @ (Content::Scalar(Data::Float(_)) | Content::Foreign(_))) => fits,
        ("timestamp", _) if Timestamp::read(text, true)?.exists() => string(text),
        ("binary", _) if is_base64(text) => string(text),
        _ => return None,
    };
    Some((
        content,
        matches!(name, "timestamp" | "binary").then(|| Arc::new(format!("!!{name}"))),
    ))
}

/// Whether Python decodes `text` as base64. It skips the ASCII characters that are not part of the alphabet.
fn is_base64(text: &str) -> bool {
    let mut digits = 0;
    let mut pads = 0;
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/') {
            digits = (digits + 1) % 4;
            pads = 0;
        } else if byte == b'=' && digits >= 2 {
            pads += 1;
            if digits + pads == 4 {
                return text.is_ascii();
            }
        }
    }
    digits == 0 && text.is_ascii()
}

/// Whether `text` is a date or a time when it has no quotes.
pub(crate) fn is_timestamp(text: &str) -> bool {
    Timestamp::read(text, false).is_some()
}

#[derive(Default)]
struct Timestamp {
    date: [u32; 3],
    time: [u32; 3],
    offset_minutes: u32,
}

/// Takes `prefix` and then from `least` to `most` digits off the start of `text`.
fn number(text: &mut &str, prefix: &str, least: usize, most: usize) -> Option<u32> {
    let rest = text.strip_prefix(prefix)?;
    let length = Some(
        rest.bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count(),
    )
    .filter(|&it| it >= least)?;
    *text = &rest[length..];
    rest[..length].parse().ok()
}

impl Timestamp {
    /// Only with a tag may a date without a time have a month or a day of one digit.
    fn read(text: &str, is_tagged: bool) -> Option<Self> {
        let rest = &mut &*text;
        let date = [
            number(rest, "", 4, 4)?,
            number(rest, "-", 1, 2)?,
            number(rest, "-", 1, 2)?,
        ];
        if rest.is_empty() {
            return (is_tagged || text.len() == 10).then_some(Self {
                date,
                ..Self::default()
            });
        }
        *rest = rest
            .strip_prefix(['T', 't'])
            .or_else(|| Some(rest.strip_prefix(' ')?.trim_start_matches(' ')))?;
        let time = [
            number(rest, "", 1, 2)?,
            number(rest, ":", 2, 2)?,
            number(rest, ":", 2, 2)?,
        ];
        *rest = rest.strip_prefix('.').map_or(*rest, |digits| {
            digits.trim_start_matches(|it: char| it.is_ascii_digit())
        });
        let zone = rest.trim_start_matches(' ');
        if matches!(zone, "" | "Z") {
            return Some(Self {
                date,
                time,
                offset_minutes: 0,
            });
        }
        *rest = zone.strip_prefix(['+', '-'])?;
        let offset_minutes = 60 * number(rest, "", 1, 2)? + number(rest, ":", 2, 2).unwrap_or(0);
        rest.is_empty().then_some(Self {
            date,
            time,
            offset_minutes,
        })
    }

    fn exists(&self) -> bool {
        let [year, month, day] = self.date;
        let [hour, minute, second] = self.time;
        let days = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        year > 0
            && (1..=days).contains(&day)
            && hour < 24
            && minute < 60
            && second < 60
            && self.offset_minutes < 24 * 60
    }
}
