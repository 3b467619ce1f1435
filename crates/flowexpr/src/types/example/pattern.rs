//! Writes texts that a pattern is likely to match.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::LONGEST;

/// A character class is written with one of these characters, if it has any of them.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// Writes `count` texts for the pattern `source`, as near to `least` characters long as it allows.
pub(super) fn matches(source: &str, least: usize, count: usize) -> Vec<String> {
    let Ok(hir) = regex_syntax::parse(source) else {
        return Vec::new();
    };
    let text = |variant| {
        let shortest = MatchWriter::write(&hir, variant, 0);
        let text = MatchWriter::write(
            &hir,
            variant,
            least.saturating_sub(shortest.chars().count()),
        );
        format!("{text:a<least$}")
    };
    (0..count).map(text).collect()
}

struct MatchWriter {
    text: String,
    /// The number of the text. `choose` reads it digit by digit, so that different numbers give
    /// different texts.
    variant: usize,
    /// How many more characters the repetitions should add.
    lacking: usize,
    /// How many more parts may be written. Nested repetitions multiply.
    remaining: usize,
}

impl MatchWriter {
    fn write(hir: &Hir, variant: usize, lacking: usize) -> String {
        let mut writer = Self {
            text: String::new(),
            variant,
            lacking,
            remaining: 4 * LONGEST,
        };
        writer.add(hir);
        writer.text
    }

    /// Picks one of `count` options.
    fn choose(&mut self, count: usize) -> usize {
        let chosen = self.variant % count;
        self.variant /= count;
        chosen
    }

    /// Appends a text that matches `hir`.
    fn add(&mut self, hir: &Hir) {
        self.remaining = self.remaining.saturating_sub(1);
        match hir.kind() {
            _ if self.remaining == 0 || self.text.len() > 4 * LONGEST => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(Class::Unicode(class)) => {
                self.add_one_of(class.iter().map(|range| (range.start(), range.end())))
            }
            HirKind::Class(Class::Bytes(class)) => {
                self.add_one_of(
                    class
                        .iter()
                        .map(|range| (range.start().into(), range.end().into())),
                );
            }
            HirKind::Alternation(alternatives) => {
                let chosen = self.choose(alternatives.len());
                self.add(&alternatives[chosen]);
            }
            HirKind::Repetition(repeat) => {
                for round in 0..repeat.max.unwrap_or(u32::MAX) {
                    let before = self.text.len();
                    let is_extra = round >= repeat.min;
                    if self.remaining == 0 || is_extra && self.lacking == 0 {
                        break;
                    }
                    self.add(&repeat.sub);
                    if is_extra {
                        self.lacking = self
                            .lacking
                            .saturating_sub(self.text[before..].chars().count());
                    }
                }
            }
            other => other.subs().iter().for_each(|part| self.add(part)),
        }
    }

    /// Appends one character of a class.
    fn add_one_of(&mut self, ranges: impl Iterator<Item = (char, char)>) {
        let ranges: Vec<_> = ranges.take(8).collect();
        let mut options: Vec<_> = PLAIN
            .chars()
            .filter(|c| ranges.iter().any(|(start, end)| (start..=end).contains(&c)))
            .collect();
        if options.is_empty() {
            options.extend(ranges.iter().map(|(start, _)| start));
        }
        if !options.is_empty() {
            let chosen = self.choose(options.len());
            self.text.push(options[chosen]);
        }
    }
}
