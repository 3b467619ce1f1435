//! What a scan of the text before the caret finds.

use std::ops::Range;

/// What sort of thing belongs at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Operand,
    /// An operand that can only be a literal.
    Literal,
    /// An operand that can only be a root or a bound name.
    Name,
    Key,
    Filter,
    Op,
    Operator,
}

/// The string literal that the caret is in.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub mark: char,
    pub is_closed: bool,
}

pub(super) struct Place {
    pub wanted: Wanted,
    /// The word around the caret, or the inside of the string.
    pub word: Range<usize>,
    pub quote: Option<Quote>,
    /// Whole expressions with the mark in place of the word, in case one parses. Each holds less than the one before.
    pub drafts: Vec<String>,
}

/// The end of the inside of the string that the quote at `open` starts, if that string is closed on its line.
pub(super) fn string_end(source: &str, open: usize) -> Option<usize> {
    let bytes = source.as_bytes();
    let mut at = open + 1;
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' | b'\r' => return None,
            byte if byte == bytes[open] => return Some(at),
            _ => at += 1,
        }
    }
}

/// The word and the quote for a caret at `offset`, in the string that starts at `open`.
pub(super) fn in_string(source: &str, open: usize, offset: usize) -> (Range<usize>, Option<Quote>) {
    // A quote beyond an operator or a bracket is likelier to open the next string than to close this one.
    let is_own = |&end: &usize| end >= offset && !source[offset..end].contains(['=', ']', '}', ')', ',', '|']);
    let close = string_end(source, open).filter(is_own);
    let end = close.unwrap_or_else(|| word_end(source, offset, is_word_char));
    (open + 1..end, Some(Quote { mark: source.as_bytes()[open].into(), is_closed: close.is_some() }))
}

pub(super) fn is_word_char(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

pub(super) fn word_end(source: &str, from: usize, continues: impl Fn(char) -> bool) -> usize {
    source[from..].find(|next| !continues(next)).map_or(source.len(), |length| from + length)
}
