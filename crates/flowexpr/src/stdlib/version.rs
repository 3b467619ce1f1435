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

const ZERO: Identifier<'static> = Identifier::Number(0, &[]);

impl<'t> SemanticVersion<'t> {
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        let (rest, build) = split(text.strip_prefix('v').unwrap_or(text).as_bytes(), b'+');
        let (numbers, pre_release) = split(rest, b'-');
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
        if is_made_of(numbers, u8::is_ascii_digit)
            && [pre_release, build].into_iter().flatten().all(|label| is_made_of(label, is_in_word))
        {
            return Ok(Self { numbers, pre_release });
        }
        Err(Error::argument("the string is not a version")
            .with_help("a version looks like `1.10.2`, `v2` or `2.0.0-rc.1`"))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let (mut left, mut right) = (identifiers(self.numbers), identifiers(other.numbers));
        loop {
            let order = match (left.next(), right.next()) {
                (None, None) => break,
                (left, right) => left.unwrap_or(ZERO).cmp(&right.unwrap_or(ZERO)),
            };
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

/// Returns what comes before the first `mark`, and what comes after it.
fn split(text: &[u8], mark: u8) -> (&[u8], Option<&[u8]>) {
    text.iter().position(|&byte| byte == mark).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

/// Returns whether each part between the dots is not empty and has only allowed bytes.
fn is_made_of(dotted: &[u8], is_allowed: impl Fn(&u8) -> bool) -> bool {
    dotted.split(|&byte| byte == b'.').all(|part| !part.is_empty() && part.iter().all(&is_allowed))
}

fn identifiers(dotted: &[u8]) -> impl Iterator<Item = Identifier<'_>> {
    dotted.split(|&byte| byte == b'.').map(|part| {
        if !part.iter().all(u8::is_ascii_digit) {
            return Identifier::Word(part);
        }
        let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
        Identifier::Number(digits.len(), digits)
    })
}
