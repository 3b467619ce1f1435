//! A text, with its byte offsets as the protocol counts them: lines from 0, and UTF-16 code units within a line.

use std::ops::Range as Span;

use flowexpr_workflow::internals::{LineIndex, Utf16Index};
use gen_lsp_types::{Position, Range};

pub struct Lines {
    text: String,
    lines: LineIndex,
    units: Utf16Index,
}

impl Lines {
    pub fn new(text: String) -> Self {
        Self {
            lines: LineIndex::new(&text),
            units: Utf16Index::new(&text),
            text,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A position past the end of its line or of the text is that end, and one inside a character is its start.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let line = self.line(line as usize);
        let units = self
            .units
            .units(&self.text, line.start)
            .saturating_add(character as usize);
        self.units.offset(&self.text, units).min(line.end)
    }

    pub fn range(&self, span: &Span<usize>) -> Range {
        Range {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }

    /// The bytes of the line that holds `offset`, without its line break.
    pub fn line_around(&self, offset: usize) -> Span<usize> {
        self.line(self.position(offset).line as usize)
    }

    fn line(&self, number: usize) -> Span<usize> {
        let start_of = |number: usize| {
            self.lines
                .line_start(number.saturating_add(1))
                .unwrap_or(self.text.len())
        };
        let (start, next) = (start_of(number), start_of(number.saturating_add(1)));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.lines.position(&self.text, offset).line - 1;
        let units = |offset| self.units.units(&self.text, offset);
        Position {
            line: line as u32,
            character: (units(offset) - units(self.line(line).start)) as u32,
        }
    }
}
