//! The ways to read a fuzzer's bytes: as texts, as data, and as choices.

use std::borrow::Cow;

use flowexpr::Data;
use flowexpr_testkit::generate::Chooser;
use flowexpr_workflow::{Document, Format, Options};

/// This byte separates the texts of an input. It never occurs in UTF-8, so a text may hold any character.
pub const SEPARATOR: u8 = 0xFF;

/// Returns the first `N` texts of `input`. Those that it lacks are empty.
pub fn texts<const N: usize>(input: &[u8]) -> [Cow<'_, str>; N] {
    let mut parts = input.split(|&byte| byte == SEPARATOR);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()))
}

pub fn read_yaml(text: &str) -> Option<(Document, Data)> {
    let document = Document::parse(text, Options::new(Format::Yaml)).ok()?;
    document.to_data().ok().map(|data| (document, data))
}

/// Makes each choice from one byte, so that a small mutation makes a small change.
/// After the last byte, it always takes the first option.
pub struct Choices<'i>(pub &'i [u8]);

impl Chooser for Choices<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0
            .split_off_first()
            .map_or(0, |&byte| usize::from(byte) % count)
    }
}
