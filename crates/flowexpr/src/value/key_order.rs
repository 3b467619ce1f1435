//! The orders that JavaScript gives to strings and keys.

use std::cmp::Ordering;

/// Orders by UTF-16 code units, in which U+E000 to U+FFFF come after every character that needs a surrogate pair.
pub(crate) fn utf16(left: &str, right: &str) -> Ordering {
    // In UTF-8 those characters begin with 0xEE or 0xEF, and the paired ones with 0xF0 to 0xF4.
    let rank = |byte: u8| {
        if matches!(byte, 0xee | 0xef) {
            byte + 0x10
        } else {
            byte
        }
    };
    match left
        .bytes()
        .zip(right.bytes())
        .find(|(left, right)| left != right)
    {
        Some((left, right)) => rank(left).cmp(&rank(right)),
        None => left.len().cmp(&right.len()),
    }
}

/// Puts keys that spell an array index first, in numeric order. All other keys compare as equal.
pub(crate) fn indexes_first(left: &str, right: &str) -> Ordering {
    let index = |key: &str| match key.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => key.parse().unwrap_or(u32::MAX),
        _ => u32::MAX,
    };
    index(left).cmp(&index(right))
}

/// The length in UTF-16 code units.
pub(crate) fn utf16_length(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.chars().count() + text.bytes().filter(|&byte| byte >= 0xf0).count()
}
