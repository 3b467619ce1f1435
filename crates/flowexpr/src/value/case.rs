//! Compares text without regard to case, as .NET's `OrdinalIgnoreCase` does: by each character's simple upper case.
//!
//! No character outside ASCII folds to one inside it. So ASCII text equals only ASCII text of the same length, and
//! Unicode's tables are consulted only where both sides leave ASCII.

use std::borrow::Cow;
use std::cmp::Ordering;

/// What it costs to search a map for a key in another case, if it has at most [`FEW_SEARCHED`] keys, and the key is ASCII
/// and shorter than [`LONG_KEY`].
pub(crate) const SEARCH_PRICE: u64 = 8;
/// Up to this many keys, the price of a search does not depend on their number, so projection may leave some out.
pub(crate) const FEW_SEARCHED: usize = 64;
/// Comparing an ASCII key with another costs one for each so many bytes.
pub(crate) const LONG_KEY: usize = 32;

/// Long texts are compared this many bytes at a time.
const CHUNK: usize = 16;

/// Returns the one-to-one upper case of a character. The dotless `ı` and the long `ſ` stay as they are.
pub(crate) fn fold_char(letter: char) -> char {
    let shifted = |by| char::from_u32(u32::from(letter) + by).unwrap_or(letter);
    match letter {
        '\0'..='\x7f' => letter.to_ascii_uppercase(),
        'ı' | 'ſ' => letter,
        // These Greek letters have a simple upper case beside the full one that Rust gives.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => {
            let mut upper = letter.to_uppercase();
            match (upper.next(), upper.next()) {
                (Some(one), None) => one,
                _ => letter,
            }
        }
    }
}

/// Returns the form of `text` that all its spellings share.
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        text.chars().map(fold_char).collect()
    } else if text.bytes().any(|byte| byte.is_ascii_lowercase()) {
        text.to_ascii_uppercase().into()
    } else {
        text.into()
    }
}

/// Returns whether two texts are the same but for case.
#[inline]
pub fn equal(left: &str, right: &str) -> bool {
    compare_ascii(left, right)
        .unwrap_or_else(|at| compare(&left[at..], &right[at..]))
        .is_eq()
}

/// Compares the folded texts as far as that needs no table. The error is the offset at which both leave ASCII.
#[inline]
pub(crate) fn compare_ascii(left: &str, right: &str) -> Result<Ordering, usize> {
    let chunks = left.as_bytes().as_chunks().0.iter();
    let alike = chunks
        .zip(right.as_bytes().as_chunks().0)
        .take_while(|(one, other)| is_same_ascii(one, other));
    let start = CHUNK * alike.count();
    let rest = left.as_bytes()[start..]
        .iter()
        .zip(&right.as_bytes()[start..]);
    for (at, (one, other)) in (start..).zip(rest) {
        if !(one & other).is_ascii() {
            return Err(at);
        }
        if !one.eq_ignore_ascii_case(other) {
            return Ok(one.to_ascii_uppercase().cmp(&other.to_ascii_uppercase()));
        }
    }
    Ok(left.len().cmp(&right.len()))
}

/// Returns whether two chunks are ASCII, and the same but for case. It has no branch, so it compiles to vector instructions.
#[inline]
fn is_same_ascii(one: &[u8; CHUNK], other: &[u8; CHUNK]) -> bool {
    let difference = |(one, other): (&u8, &u8)| {
        (one.to_ascii_lowercase() ^ other.to_ascii_lowercase()) | (one & 0x80)
    };
    one.iter()
        .zip(other)
        .map(difference)
        .fold(0, |all, bits| all | bits)
        == 0
}

/// Compares the folded texts by their code points.
pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    left.chars()
        .map(fold_char)
        .cmp(right.chars().map(fold_char))
}

/// Returns whether `key` is ASCII, and cannot be read as a position in a list.
pub(crate) fn is_plain_key(key: &str) -> bool {
    key.is_ascii() && key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}
