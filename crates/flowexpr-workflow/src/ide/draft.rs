//! Repairs a half-written file until it can be parsed.
//!
//! A filler is put at the caret, and guesses at the quotes and brackets that the author has yet to type are tried in
//! turn. If none parses, the faulty line is blanked and they are tried again. Repairs only insert text and overwrite
//! text with spaces, so every offset can be mapped back to the file.

use std::ops::Range;

use super::unclosed::Unclosed;
use crate::document::text::without_bom;
use crate::document::{Document, Format, Options, ReadError, YamlVersion};

/// How many lines other than the caret's may be blanked for their faults.
const MOST_DROPPED: usize = 3;
const BREAKS: [char; 2] = ['\n', '\r'];

/// How the repaired text differs from the file.
pub(super) struct Draft {
    /// What was put at the caret, so that a value is there even if nothing has been typed.
    pub filler: Range<usize>,
    /// All that was inserted, in order.
    inserted: Vec<Range<usize>>,
    /// The length of the byte order mark, which the draft lacks.
    skipped: usize,
}

/// One guess at what the author has yet to type.
#[derive(Default)]
struct Guess {
    /// What follows the filler.
    at_caret: String,
    /// The end of what is overwritten after the caret, if anything is.
    blanked_to: usize,
    /// What is added at the end of the caret's line.
    at_line_end: String,
}

impl Draft {
    /// Repairs and parses `file`, whose caret is at `offset`.
    pub fn read(file: &str, offset: usize, yaml_version: YamlVersion) -> Option<(Self, Document)> {
        let text = without_bom(file);
        let skipped = file.len() - text.len();
        let mut repairer = Repairer::new(text, offset.checked_sub(skipped)?, skipped);
        repairer.options.yaml_version = yaml_version;
        for _ in 0..=MOST_DROPPED {
            let mut furthest = 0;
            for guess in repairer.guesses() {
                match repairer.attempt(&guess) {
                    (draft, Ok(document)) => return Some((draft, document)),
                    (draft, Err(error)) => {
                        furthest = furthest.max(draft.original(error.span.start))
                    }
                }
            }
            if !repairer.drop_line_at(furthest) {
                break;
            }
        }
        // All else has failed, so the file ends at the caret.
        let start = if repairer.options.format == Format::Json {
            0
        } else {
            repairer.line.start
        };
        let at_caret = Unclosed::after(&repairer.text[start..repairer.caret]).closers(usize::MAX);
        let (draft, document) = repairer.attempt(&Guess {
            at_caret,
            blanked_to: text.len(),
            ..Guess::default()
        });
        Some((draft, document.ok()?))
    }

    /// Where `span` of the draft is in the file.
    pub fn in_original(&self, span: Range<usize>) -> Range<usize> {
        self.skipped + self.original(span.start)..self.skipped + self.original(span.end)
    }

    /// Maps an offset of the draft to the file, not counting a byte order mark.
    fn original(&self, offset: usize) -> usize {
        offset
            - self
                .inserted
                .iter()
                .map(|new| offset.min(new.end).saturating_sub(new.start))
                .sum::<usize>()
    }
}

/// The text that is being repaired, with the caret and its line.
struct Repairer {
    text: String,
    caret: usize,
    skipped: usize,
    line: Range<usize>,
    /// What the caret's line has opened before it.
    open: Unclosed,
    options: Options,
}

impl Repairer {
    fn new(text: &str, caret: usize, skipped: usize) -> Self {
        let is_json = text
            .trim_start()
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('"'));
        let options = Options {
            last_key_wins: true,
            ..Options::new(if is_json { Format::Json } else { Format::Yaml })
        };
        let line = line_around(text, caret);
        Self {
            open: Unclosed::after(&text[line.start..caret]),
            text: text.to_owned(),
            caret,
            skipped,
            line,
            options,
        }
    }

    /// The guesses to try. Those that keep the most of the text come first.
    fn guesses(&self) -> Vec<Guess> {
        let whole_line = Unclosed::after(&self.text[self.line.clone()]);
        let mut guesses = Vec::new();
        let is_in_open_string = self.open.quote.is_some() && whole_line.quote.is_some();
        guesses.extend((!is_in_open_string).then(Guess::default));
        if !self.text[self.caret..self.line.end].trim().is_empty() {
            guesses.extend(is_in_open_string.then(|| Guess {
                at_caret: self.open.closers(0),
                ..Guess::default()
            }));
            let endings = whole_line.endings().filter(|ending| !ending.is_empty());
            guesses.extend(endings.map(|at_line_end| Guess {
                at_line_end,
                ..Guess::default()
            }));
        }
        let endings = self
            .balancing_ending()
            .into_iter()
            .chain(self.open.endings());
        guesses.extend(endings.map(|at_caret| Guess {
            at_caret,
            blanked_to: self.line.end,
            ..Guess::default()
        }));
        // A string of YAML may go on in the next line.
        guesses.extend(is_in_open_string.then(Guess::default));
        guesses
    }

    /// In JSON, what balances the file if the caret's line ends at the caret. It may close what earlier lines opened.
    fn balancing_ending(&self) -> Option<String> {
        let before = &self.text[..self.caret];
        let after = &self.text[self.line.end..];
        let open = (self.options.format == Format::Json).then(|| Unclosed::after(before))?;
        let left_open = Unclosed::after(&[before, &open.closers(0), after].concat())
            .brackets
            .len();
        Some(
            open.closers(left_open)
                + if after.trim_start().starts_with(['"', '{', '[']) {
                    ","
                } else {
                    ""
                },
        )
    }

    /// Applies `guess` and parses the result.
    fn attempt(&self, guess: &Guess) -> (Draft, Result<Document, ReadError>) {
        let filler = if self.options.format == Format::Json && self.open.quote.is_none() {
            "\"\""
        } else {
            "x"
        };
        // After a letter, the braces are part of a scalar.
        let (lead, letter) = self
            .open
            .bare_interpolation
            .map_or((self.caret, ""), |at| (self.line.start + at, "x"));
        let insertions = [
            (lead, letter),
            (self.caret, filler),
            (self.caret, &guess.at_caret),
            (self.line.end, &guess.at_line_end),
        ];
        let mut source = self.text.clone();
        blank(&mut source, self.caret..guess.blanked_to.max(self.caret));
        let mut text = String::with_capacity(source.len() + 16);
        let mut inserted = Vec::new();
        let mut copied = 0;
        for (at, new) in insertions {
            text += &source[copied..at];
            inserted.push(text.len()..text.len() + new.len());
            text += new;
            copied = at;
        }
        text += &source[copied..];
        let draft = Draft {
            filler: inserted[1].clone(),
            inserted,
            skipped: self.skipped,
        };
        (draft, Document::parse(&text, self.options))
    }

    /// Blanks the line at `offset`, and returns whether it did. A line of JSON is seldom whole in itself, so it never
    /// is.
    fn drop_line_at(&mut self, offset: usize) -> bool {
        let line = line_around(&self.text, self.text.floor_char_boundary(offset));
        let drops = self.options.format == Format::Yaml
            && line != self.line
            && !self.text[line.clone()].trim().is_empty();
        if drops {
            blank(&mut self.text, line);
        }
        drops
    }
}

/// The line that holds `offset`, without its line break.
pub(super) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let end = text[offset..]
        .find(BREAKS)
        .map_or(text.len(), |length| offset + length);
    text[..offset].rfind(BREAKS).map_or(0, |at| at + 1)..end
}

/// Overwrites `span` with spaces.
fn blank(text: &mut String, span: Range<usize>) {
    text.replace_range(span.clone(), &" ".repeat(span.len()));
}
