//! From a file's bytes to its text, and from an offset in that text to a line and column.

pub use flowexpr::internals::without_bom;
use std::borrow::Cow;
use std::fmt;

use crate::document::error::ReadError;

/// The text of a UTF-8 file, or of a UTF-16 file that has a byte order mark. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (text, malformed_encoding) = decode_lossy(bytes);
    let Some(encoding) = malformed_encoding else {
        return Ok(text);
    };
    let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    let line = LineIndex::new(&text).position(&text, offset).line;
    let error = ReadError::syntax(
        format!("line {line} is not valid {encoding}"),
        offset..offset,
    );
    Err(error.with_help("save the file as UTF-8"))
}

/// Does as [`decode`] does, but replaces what is malformed. If anything was, it also gives the name of the encoding.
pub(crate) fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let (body, encoding, unit): (_, _, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, body @ ..] => (body, "UTF-16LE", u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => (body, "UTF-16BE", u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, body @ ..] | body => {
            return str::from_utf8(body).map_or_else(
                |_| (String::from_utf8_lossy(body), Some("UTF-8")),
                |text| (text.into(), None),
            );
        }
    };
    let (pairs, odd_byte) = body.as_chunks();
    // Half a unit at the end is malformed, as is the lone surrogate that stands for it here.
    let units: Vec<_> = pairs
        .iter()
        .copied()
        .map(unit)
        .chain(odd_byte.first().map(|_| 0xd800))
        .collect();
    String::from_utf16(&units).map_or_else(
        |_| (String::from_utf16_lossy(&units).into(), Some(encoding)),
        |text| (text.into(), None),
    )
}

/// A place in a text, as people count it. It prints as `line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, counted from 1.
    pub line: usize,
    /// The column, counted from 1 in code points.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Where each line of a text starts. A line ends with LF, CRLF or CR.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
    /// For each block of the text, this is the number of characters before it. So finding a column in a very long line
    /// needs no count from the line's start.
    characters: Vec<usize>,
}

const BLOCK_BYTES: usize = 256;

/// The number of characters that start in `bytes`, a piece of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&byte| byte & 0xC0 != 0x80).count()
}

impl LineIndex {
    /// Finds the lines of `text`.
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let follows_break = |&at: &usize| {
            bytes[at - 1] == b'\n' || (bytes[at - 1] == b'\r' && bytes.get(at) != Some(&b'\n'))
        };
        let totals = bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
            *total += characters(block);
            Some(*total)
        });
        Self {
            starts: [0]
                .into_iter()
                .chain((1..=bytes.len()).filter(follows_break))
                .collect(),
            characters: [0].into_iter().chain(totals).collect(),
        }
    }

    /// The position of byte `offset` in `text`, which must be the text that was indexed.
    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset);
        let before = |at: usize| {
            self.characters[at / BLOCK_BYTES]
                + characters(&text.as_bytes()[at - at % BLOCK_BYTES..at])
        };
        Position {
            line,
            column: before(offset) - before(self.starts[line - 1]) + 1,
        }
    }

    /// The byte offset at which `line`, counted from 1, starts.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        self.starts.get(line.checked_sub(1)?).copied()
    }
}
