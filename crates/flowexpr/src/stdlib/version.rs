//! Parses and compares version numbers, with the precedence of Semantic Versioning 2.0.

use std::cmp::Ordering;

use crate::error::Error;

pub(super) struct SemanticVersion<'t> {
    numbers: &'t [u8],
    pre_release: Option<&'t [u8]>,
}

/// A part between dots. The order of the variants and fields is its precedence.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'t> {
    /// The count of its digits without leading zeros, and those digits.
    Number(usize, &'t [u8]),
    Word(&'t [u8]),
}

impl<'t> SemanticVersion<'t> {
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        Self::read(text.strip_prefix('v').unwrap_or(text).as_bytes()).ok_or_else(|| {
            Error::argument("the string is not a version")
                .with_help("a version looks like `1.10.2`, `v2` or `2.0.0-rc.1`")
        })
    }

    fn read(mut text: &'t [u8]) -> Option<Self> {
        let numbers = take_dotted(&mut text, |byte| byte.is_ascii_digit())?;
        let [mut pre_release, mut build] = [None; 2];
        for (mark, label) in [(b'-', &mut pre_release), (b'+', &mut build)] {
            if let Some(rest) = text.strip_prefix(&[mark]) {
                text = rest;
                *label = Some(take_dotted(&mut text, |byte| {
                    byte.is_ascii_alphanumeric() || byte == b'-'
                })?);
            }
        }
        text.is_empty().then_some(Self {
            numbers,
            pre_release,
        })
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let mut left = self.numbers;
        let mut right = other.numbers;
        while !(left.is_empty() && right.is_empty()) {
            let one = take_number(&mut left);
            let another = take_number(&mut right);
            // Numbers are a few digits long, so comparing them one by one is faster than a call of `memcmp`.
            let order = one
                .len()
                .cmp(&another.len())
                .then_with(|| one.iter().cmp(another));
            if order.is_ne() {
                return order;
            }
        }
        match (self.pre_release, other.pre_release) {
            (Some(left), Some(right)) => identifiers(left).cmp(identifiers(right)),
            (left, right) => left.is_none().cmp(&right.is_none()),
        }
    }
}

/// Takes parts of allowed bytes that are joined by dots from the start of `text`. It fails if one of them is empty.
fn take_dotted<'t>(text: &mut &'t [u8], is_allowed: impl Fn(u8) -> bool) -> Option<&'t [u8]> {
    let mut length = 0;
    let mut is_in_part = false;
    for &byte in *text {
        is_in_part = match byte {
            b'.' if is_in_part => false,
            _ if is_allowed(byte) => true,
            _ => break,
        };
        length += 1;
    }
    text.split_off(..length).filter(|_| is_in_part)
}

/// Takes the first of the dotted `numbers`, and gives its digits without leading zeros. An absent number has none.
fn take_number<'t>(numbers: &mut &'t [u8]) -> &'t [u8] {
    while let [b'0', rest @ ..] = numbers {
        *numbers = rest;
    }
    let (digits, rest) = numbers.split_at(numbers.iter().take_while(|&&byte| byte != b'.').count());
    *numbers = rest.get(1..).unwrap_or_default();
    digits
}

fn identifiers(dotted: &[u8]) -> impl Iterator<Item = Identifier<'_>> {
    dotted.split(|&byte| byte == b'.').map(|mut part| {
        if !part.iter().all(u8::is_ascii_digit) {
            return Identifier::Word(part);
        }
        let digits = take_number(&mut part);
        Identifier::Number(digits.len(), digits)
    })
}
