//! A text, with its byte offsets as the protocol counts them: lines from 0, and UTF-16 code units within a line.

use std::ops::Range as Span;

use flowexpr_workflow::internals::LineIndex;
use gen_lsp_types::{Position, Range};

pub struct Lines {
    text: String,
    index: LineIndex,
}

impl Lines {
    pub fn new(text: String) -> Self {
        Self {
            index: LineIndex::new(&text),
            text,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn replace(&mut self, range: Range, new: &str) {
        let start = self.offset(range.start);
        self.text
            .replace_range(start..self.offset(range.end).max(start), new);
        self.index = LineIndex::new(&self.text);
    }

    /// A position past the end of its line or of the text is that end, and one inside a character is its start.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(start) = self.index.line_start((line as usize).saturating_add(1)) else {
            return self.text.len();
        };
        let mut units = 0;
        let stop = self.text[start..].find(|next: char| {
            units += next.len_utf16();
            units > character as usize || matches!(next, '\n' | '\r')
        });
        stop.map_or(self.text.len(), |length| start + length)
    }

    pub fn range(&self, span: &Span<usize>) -> Range {
        Range {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.index.position(&self.text, offset).line;
        let before = &self.text[self.index.line_start(line).unwrap_or(0)..offset];
        let units = if before.is_ascii() {
            before.len()
        } else {
            before.encode_utf16().count()
        };
        Position {
            line: line as u32 - 1,
            character: units as u32,
        }
    }
}
