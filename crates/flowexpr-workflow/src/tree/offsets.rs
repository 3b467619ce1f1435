//! From an offset in a decoded string to the place where it was written.
//!
//! Quoting, folding and indentation add, drop and change white space, but nothing else: every other character of the
//! string comes from exactly one character or escape in the file, in order. So one pass that pairs those up, and pairs
//! white space where it happens to agree, aligns every style without repeating the parser's rules.

use std::ops::Range;

use super::{Node, Style};

/// Maps byte ranges of one decoded string to byte ranges of its file.
#[derive(Clone, Debug)]
pub struct OffsetMap {
    /// In order. Each is either the same bytes on both sides, or one character and its escape.
    runs: Vec<Run>,
    body: Range<usize>,
}

#[derive(Clone, Debug)]
struct Run {
    decoded: Range<usize>,
    written: Range<usize>,
}

impl Run {
    fn is_verbatim(&self) -> bool {
        self.decoded.len() == self.written.len()
    }

    fn translate(&self, offset: usize) -> usize {
        if offset >= self.decoded.end { self.written.end } else { self.written.start + (offset - self.decoded.start) }
    }
}

impl OffsetMap {
    pub(crate) fn new(text: &str, node: &Node) -> Self {
        let mut map = Self { runs: Vec::new(), body: body(text, node) };
        let mut decoded = node.as_str().unwrap_or_default().char_indices().peekable();
        let mut at = map.body.start;
        while let Some((length, blank)) = text.get(at..map.body.end).and_then(|rest| next_piece(rest, node.style)) {
            let partner = match blank {
                Some(blank) => decoded.next_if(|&(_, c)| c == blank),
                None => decoded.find(|&(_, c)| !is_blank(c)),
            };
            if let Some((offset, c)) = partner {
                map.push(Run { decoded: offset..offset + c.len_utf8(), written: at..at + length });
            }
            at += length;
        }
        map
    }

    fn push(&mut self, run: Run) {
        match self.runs.last_mut() {
            Some(last)
                if last.is_verbatim()
                    && run.is_verbatim()
                    && (last.decoded.end, last.written.end) == (run.decoded.start, run.written.start) =>
            {
                last.decoded.end = run.decoded.end;
                last.written.end = run.written.end;
            }
            _ => self.runs.push(run),
        }
    }

    /// Where the character at byte `offset` of the string starts in the file.
    pub fn offset(&self, offset: usize) -> usize {
        self.translate_in(self.runs.partition_point(|run| run.decoded.start <= offset), offset)
    }

    /// The bytes of the file that these bytes of the string were written as.
    pub fn span(&self, span: Range<usize>) -> Range<usize> {
        let start = self.offset(span.start);
        let end = self.translate_in(self.runs.partition_point(|run| run.decoded.start < span.end), span.end);
        start..end.max(start)
    }

    /// The byte of the string that was written at `offset` in the file, if one was written there as it is.
    pub(crate) fn decoded(&self, offset: usize) -> Option<usize> {
        let run = self.runs.iter().find(|run| run.is_verbatim() && run.written.contains(&offset))?;
        Some(run.decoded.start + offset - run.written.start)
    }

    /// Translates `offset` by the last of the first `count` runs.
    fn translate_in(&self, count: usize, offset: usize) -> usize {
        self.runs[..count].last().map_or(self.body.start, |run| run.translate(offset))
    }
}

/// A scalar's span without its quotes or its header line.
fn body(text: &str, node: &Node) -> Range<usize> {
    let Range { start, end } = node.span();
    match node.style {
        Style::SingleQuoted | Style::DoubleQuoted => start + 1..end - 1,
        Style::Literal | Style::Folded => {
            text.get(start..end).and_then(|block| block.find(['\n', '\r'])).map_or(end, |header| start + header)..end
        }
        Style::Plain | Style::Flow | Style::Block => start..end,
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The length of the character or escape that `rest` starts with, and the white space that it stands for, if it does.
fn next_piece(rest: &str, style: Style) -> Option<(usize, Option<char>)> {
    let (length, meaning) = match (rest.chars().next()?, style) {
        ('\'', Style::SingleQuoted) => (2, None),
        ('\\', Style::DoubleQuoted) => escape(rest),
        (c, _) => (c.len_utf8(), Some(c)),
    };
    Some((length, meaning.filter(|&c| is_blank(c))))
}

fn escape(rest: &str) -> (usize, Option<char>) {
    let digits = match rest.as_bytes().get(1) {
        Some(b'x') => 2,
        Some(b'u') => 4,
        Some(b'U') => 8,
        Some(b'n') => return (2, Some('\n')),
        Some(b'r') => return (2, Some('\r')),
        Some(b't') => return (2, Some('\t')),
        other => return (2, other.map(|&byte| char::from(byte))),
    };
    let length = 2 + digits;
    match rest.get(2..length).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        // A high surrogate: the escape of the low one belongs to it.
        Some(0xD800..=0xDBFF) => (length + 6, None),
        code => (length, code.and_then(char::from_u32)),
    }
}
