//! Works out the type and the value of a scalar that has no quotes.

use flowexpr::{BigInt, Data};

use super::YamlVersion;
use crate::document::tree::{Content, Foreign};

/// What `text` is in this version of YAML. JSON's numbers are a subset of those of 1.2.
pub(crate) fn resolve(text: &str, version: YamlVersion) -> Content {
    let old = version == YamlVersion::V1_1;
    Content::Scalar(match text {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "true" | "True" | "TRUE" => Data::Bool(true),
        "false" | "False" | "FALSE" => Data::Bool(false),
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" if old => Data::Bool(true),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" if old => Data::Bool(false),
        _ => return number(text, version).unwrap_or_else(|| Content::Scalar(text.into())),
    })
}

/// Reads `text` as a number, or gives `None` if it is a string.
fn number(text: &str, version: YamlVersion) -> Option<Content> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c == '.' || c.is_ascii_digit()) {
        return None;
    }
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Some(Content::Foreign(Foreign::Number));
    }
    let sign = &text[..text.len() - unsigned.len()];
    match version {
        YamlVersion::V1_1 => number_1_1(sign, unsigned),
        YamlVersion::V1_2 => match (text.strip_prefix("0x"), text.strip_prefix("0o")) {
            (Some(digits), _) => integer(sign, digits, 16),
            (_, Some(digits)) => integer(sign, digits, 8),
            // After a digit or a point, Rust's grammar for a float is that of the core schema.
            _ => integer(sign, unsigned, 10).or_else(|| text.parse().ok().map(float)),
        },
    }
}

/// Reads a number of YAML 1.1, which allows underscores, base 60, and octal with a leading zero.
fn number_1_1(sign: &str, unsigned: &str) -> Option<Content> {
    let bare = unsigned.replace('_', "");
    if let Some((_, sixtieths)) = unsigned.split_once(':') {
        let has_stray_underscore = sixtieths.split('.').next()?.contains('_');
        return sexagesimal(sign, &bare).filter(|_| !has_stray_underscore);
    }
    if let Some((whole, fraction)) = bare.split_once('.') {
        let exponent_has_sign = fraction
            .split_once(['e', 'E'])
            .is_none_or(|(_, power)| power.starts_with(['+', '-']));
        let well_formed = exponent_has_sign
            && !unsigned.starts_with("._")
            && (!whole.is_empty() || sign.is_empty());
        return format!("{sign}{bare}")
            .parse()
            .ok()
            .filter(|_| well_formed)
            .map(float);
    }
    match unsigned.get(..2) {
        Some("0x") => integer(sign, &bare[2..], 16),
        Some("0b") => integer(sign, &bare[2..], 2),
        _ => integer(sign, &bare, if bare.starts_with('0') { 8 } else { 10 }),
    }
}

/// Reads a number in base 60: `1:30` is 90, and `1:30.5` is 90.5.
fn sexagesimal(sign: &str, text: &str) -> Option<Content> {
    let (whole, fraction) = text
        .split_once('.')
        .map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let (first, rest) = whole.split_once(':')?;
    let only_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !only_digits(first) || !fraction.map_or(!first.starts_with('0'), only_digits) {
        return None;
    }
    let mut total = first.parse::<u128>().ok();
    for part in rest.split(':') {
        let sixtieths = part
            .parse::<u128>()
            .ok()
            .filter(|&n| n < 60 && part.len() <= 2 && only_digits(part))?;
        total = total.and_then(|total| total.checked_mul(60)?.checked_add(sixtieths));
    }
    match (total, fraction) {
        (None, _) => Some(Content::Foreign(Foreign::Number)),
        (Some(total), None) => integer(sign, &total.to_string(), 10),
        (Some(total), Some(fraction)) => {
            format!("{sign}{total}.{fraction}").parse().ok().map(float)
        }
    }
}

fn float(value: f64) -> Content {
    if value.is_finite() {
        Content::Scalar(Data::Float(value))
    } else {
        Content::Foreign(Foreign::Number)
    }
}

fn integer(sign: &str, digits: &str, radix: u32) -> Option<Content> {
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return None;
    }
    let value = match i128::from_str_radix(digits, radix) {
        Ok(size) => {
            let exact = if sign == "-" { -size } else { size };
            i64::try_from(exact)
                .ok()
                .map(Data::Int)
                .or_else(|| BigInt::parse(&exact.to_string()).map(Data::BigInt))
        }
        Err(_) if radix == 10 => BigInt::parse(&format!("{sign}{digits}")).map(Data::BigInt),
        Err(_) => None,
    };
    Some(value.map_or(Content::Foreign(Foreign::Number), Content::Scalar))
}
