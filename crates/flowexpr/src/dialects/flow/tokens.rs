//! White space, comments and names. Here lies most of what `flow` adds to `flow-core`.

use super::parser::Parser;

/// Which of the two grammars a parser reads. A source that `Core` accepts gives the same tree in `Extended`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::dialects) enum Variant {
    /// The published grammar, to the letter.
    Core,
    /// It adds names in any case, line breaks, comments, `not in`, trailing commas and raw strings.
    Extended,
}

/// The words that cannot name a root or an element.
pub(super) const KEYWORDS: [&str; 9] = [
    "true", "false", "null", "not", "and", "or", "in", "if", "else",
];

/// Returns whether `name` is a keyword in any letter case, or `None`. Such a word is far likelier a slip than a root.
#[inline]
pub(super) fn is_reserved(name: &str) -> bool {
    name.len() <= 5
        && (name == "None"
            || KEYWORDS
                .iter()
                .any(|keyword| keyword.eq_ignore_ascii_case(name)))
}

#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    // One look into a table is quicker than four comparisons.
    const IN_NAMES: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            (table[byte as usize], byte) = (byte.is_ascii_alphanumeric() || byte == b'_', byte + 1);
        }
        table
    };
    IN_NAMES[usize::from(byte)]
}

/// Returns whether the published grammar has this name. The names of filters are always of this sort.
#[inline]
pub(super) fn is_lower_case(name: &str) -> bool {
    name.as_bytes().first().is_some_and(u8::is_ascii_lowercase)
        && !name.bytes().any(|byte| byte.is_ascii_uppercase())
}

#[inline]
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Returns the length of the comment that `text` starts with, if that comment is closed.
pub(super) fn comment_length(text: &str) -> Option<usize> {
    Some(text.strip_prefix("/*")?.find("*/")? + 4)
}

impl<'s> Parser<'_, '_, 's> {
    #[inline]
    pub fn is_extended(&self) -> bool {
        self.variant == Variant::Extended
    }

    /// Skips white space, which includes comments, and returns whether it skipped any.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        let start = self.cursor.at;
        while is_blank(self.cursor.peek()) {
            self.cursor.at += 1;
        }
        if matches!(self.cursor.peek(), b'\n' | b'\r' | b'/') && self.is_extended() {
            self.skip_lines_and_comments();
        }
        self.cursor.at != start
    }

    /// It stops before a comment that is never closed, where the caller then finds something unexpected.
    #[inline(never)]
    fn skip_lines_and_comments(&mut self) {
        loop {
            self.cursor
                .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
            let Some(length) = comment_length(self.cursor.rest()) else {
                return;
            };
            self.cursor.at += length;
        }
    }

    /// Skips what may stand around a whole expression, which is comments and any white space of Unicode.
    #[inline]
    pub fn skip_padding(&mut self) {
        while self.skip_space() {
            self.cursor = self.cursor.trimmed();
        }
    }

    /// Returns whether `word` comes next, with white space after it.
    #[inline]
    pub fn sees_word(&self, word: &str) -> bool {
        self.cursor.sees(word)
            && match self.cursor.peek_at(word.len()) {
                b' ' | b'\t' => true,
                b'\n' | b'\r' => self.is_extended(),
                b'/' => self.is_extended() && self.cursor.peek_at(word.len() + 1) == b'*',
                _ => false,
            }
    }

    /// Consumes `token` and any white space before it, and returns whether it was there.
    #[inline]
    pub fn eat_spaced(&mut self, token: &str) -> bool {
        let start = self.cursor.at;
        self.skip_space();
        let seen = self.cursor.eat(token);
        if !seen {
            self.cursor.at = start;
        }
        seen
    }

    /// Consumes a keyword with white space on both sides, and returns whether it was there.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let start = self.cursor.at;
        let seen = self.skip_space() && self.cursor.eat(word) && self.skip_space();
        if !seen {
            self.cursor.at = start;
        }
        seen
    }

    /// Consumes a name. If the word that comes next is not one in this grammar, the caller must put the cursor back.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'s str> {
        let name = self.cursor.take_while(is_name_byte);
        let is_valid = match self.variant {
            Variant::Core => is_lower_case(name),
            Variant::Extended => name
                .as_bytes()
                .first()
                .is_some_and(|first| !first.is_ascii_digit()),
        };
        let goes_on =
            !self.cursor.peek().is_ascii() && self.cursor.rest().starts_with(char::is_alphanumeric);
        (is_valid && !goes_on).then_some(name)
    }

    /// Returns whether a string literal comes next, quoted or raw.
    #[inline]
    pub fn sees_string(&self) -> bool {
        matches!(
            self.cursor.peek_at(usize::from(self.cursor.peek() == b'r')),
            b'"' | b'\''
        )
    }
}
