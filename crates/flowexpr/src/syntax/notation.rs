//! What a dialect tells completion about its spelling.
//!
//! No parser recovers from errors, so completion first scans the half-written text up to the caret. The scan needs
//! only the few facts in a [`Notation`], and ends in a [`CompletionPoint`].

use std::ops::Range;

use crate::base::KeyPath;
use crate::ir::Function;
use crate::value::case;

/// Finds the completion point for a caret at an offset in a source.
type Scanner = fn(&str, usize) -> Option<CompletionPoint>;

pub(crate) struct Notation {
    /// Whether a path is written `${a.b}`, which is then also the only interpolation.
    pub has_references: bool,
    /// What opens an interpolation, unless the dialect has references.
    pub hole: &'static str,
    pub has_filters: bool,
    /// Whether a string has single quotes only, with `''` for a quote and no other escape.
    pub doubles_quotes: bool,
    /// Whether names are found in any case, and `*` may stand for a key.
    pub has_loose_keys: bool,
    /// Whether `/* … */` is white space.
    pub has_comments: bool,
    /// Whether a backslash is itself in `r"…"`.
    pub has_raw_strings: bool,
    /// The characters that a key after a dot may hold besides letters, digits and `_`.
    pub key_punctuation: &'static [char],
    /// Whether a name without quotes must start with a lower-case letter and hold no capital.
    pub has_lower_case_names: bool,
    /// The roots that are offered when the host declares none.
    pub roots: &'static [&'static str],
    /// The keywords that may start an operand.
    pub operands: &'static [&'static str],
    /// The keywords that may follow an operand.
    pub operators: &'static [&'static str],
    pub special_forms: &'static [SpecialForm],
    /// The functions that a [`Scope`](super::Scope) allows only by naming them.
    pub scoped_functions: &'static [&'static str],
    /// Gives the functions that may follow a path as if they were keys.
    pub accessors_after: fn(&KeyPath) -> &'static [&'static Function],
    /// The scanner of a dialect whose programs are JSON. Every name in such a program is written as a JSON string.
    pub json_scanner: Option<Scanner>,
}

impl Notation {
    /// Dotted paths and JSON's constants, and nothing else. A dialect states how it differs from this.
    pub const PLAIN: Self = Self {
        has_references: false,
        hole: "{{",
        has_filters: false,
        doubles_quotes: false,
        has_loose_keys: false,
        has_comments: false,
        has_raw_strings: false,
        key_punctuation: &[],
        has_lower_case_names: false,
        roots: &[],
        operands: &["true", "false", "null"],
        operators: &[],
        special_forms: &[],
        scoped_functions: &[],
        accessors_after: |_| &[],
        json_scanner: None,
    };

    /// As [`string_end`], by this dialect's rule for quotes.
    pub fn string_end(&self, source: &str, open: usize) -> Option<usize> {
        if !self.doubles_quotes {
            return string_end(source, open);
        }
        let mut at = open;
        loop {
            at += 1 + source[at + 1..].find('\'')?;
            if !source[at + 1..].starts_with('\'') {
                return Some(at);
            }
            at += 1;
        }
    }

    /// Returns `text` as it is written between two of `quote`.
    pub fn escaped(&self, text: &str, quote: char) -> String {
        if self.doubles_quotes {
            return text.replace('\'', "''");
        }
        text.replace('\\', r"\\")
            .replace(quote, &format!(r"\{quote}"))
    }

    /// Returns whether two names are the same one.
    pub fn is_same_name(&self, one: &str, other: &str) -> bool {
        one == other || self.has_loose_keys && case::equal(one, other)
    }
}

/// An operation that is written like a call but has no [`Function`], because the tree has a node for it.
pub(crate) struct SpecialForm {
    pub name: &'static str,
    /// The least and the most arguments that it takes.
    pub arity: (usize, usize),
    pub signature: &'static str,
    pub doc: &'static str,
}

/// What sort of thing belongs at the caret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Operand,
    /// An operand that can only be a literal.
    Literal,
    /// An operand that can only be a root or a bound name.
    Name,
    Key,
    Filter,
    /// The name of a function or of a special form.
    Callee,
    Operator,
}

/// The string literal that the caret is in.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub mark: char,
    pub is_closed: bool,
}

/// What a scan of the text before the caret has found.
pub(crate) struct CompletionPoint {
    pub wanted: Wanted,
    /// The word around the caret, or the inside of the string that holds the caret.
    pub word: Range<usize>,
    pub quote: Option<Quote>,
    /// Guesses at a whole expression, with a marker in place of the word. The first that parses is used, so each
    /// keeps less of the source than the one before.
    pub drafts: Vec<String>,
}

/// Returns the offset of the quote that closes the string opened at `open`, if that is on the same line.
pub(crate) fn string_end(source: &str, open: usize) -> Option<usize> {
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

/// Returns the word and the quote for a caret at `offset`, in the string that starts at `open`.
pub(crate) fn in_string(source: &str, open: usize, offset: usize) -> (Range<usize>, Option<Quote>) {
    // A quote beyond an operator or a bracket is likelier to open the next string than to close this one.
    let is_own = |&end: &usize| {
        end >= offset && !source[offset..end].contains(['=', ']', '}', ')', ',', '|'])
    };
    let close = string_end(source, open).filter(is_own);
    let end = close.unwrap_or_else(|| word_end(source, offset, is_word_char));
    (
        open + 1..end,
        Some(Quote {
            mark: source.as_bytes()[open].into(),
            is_closed: close.is_some(),
        }),
    )
}

pub(crate) fn is_word_char(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

/// Returns the offset of the first character from `from` on that does not continue a word.
pub(crate) fn word_end(source: &str, from: usize, continues: impl Fn(char) -> bool) -> usize {
    source[from..]
        .find(|next| !continues(next))
        .map_or(source.len(), |length| from + length)
}
