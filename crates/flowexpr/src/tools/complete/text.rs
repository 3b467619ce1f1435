//! Finds what belongs at the caret in a dialect whose sources are text.
//!
//! A rough tokenizer runs from the start of the expression to the caret. It tracks what may come
//! next and which brackets are open, so that it can finish the text as drafts for the real parser.

use std::ops::Range;

use crate::analysis::typing::marker::MARKER;
use crate::base::{Limits, Mode};
use crate::syntax::notation::{
    CompletionPoint, Notation, Quote, Wanted, in_string, is_word_char, word_end,
};

/// To get past a syntax error further left, a draft may start at a later operand. Only so many of
/// the last are tried.
const MAX_STARTS: usize = 24;
/// An `if` counts as an open bracket, which this text closes.
const ELSE: &str = " else 0";

/// Scans each interpolation in turn, or the whole of a bare expression, until it reaches the caret
/// at `offset`.
pub(super) fn point(
    notation: &Notation,
    mode: Mode,
    source: &str,
    offset: usize,
    limits: &Limits,
) -> Option<CompletionPoint> {
    let before = &source[..offset];
    let has_interpolations = match mode {
        Mode::Expr => false,
        Mode::Condition => before
            .split_once(notation.hole)
            .is_some_and(|(lead, _)| notation.doubles_quotes || !lead.contains(['\'', '"'])),
        Mode::Template | Mode::Text => true,
    };
    let mut at = 0;
    loop {
        if has_interpolations {
            at += if notation.has_references {
                before[at..].find("${")?
            } else {
                before[at..].find(notation.hole)? + notation.hole.len()
            };
        }
        let mut scan = CaretScanner {
            notation,
            source,
            offset,
            at,
            wanted: Wanted::Operand,
            open: Vec::new(),
            starts: vec![],
        };
        match scan.run(has_interpolations) {
            ScanEnd::Word(word, None)
                if scan.wanted == Wanted::Key && !source[..word.start].ends_with('.') =>
            {
                return None;
            }
            ScanEnd::Word(word, quote) => {
                return (offset - at <= limits.expression_bytes).then(|| scan.point(word, quote));
            }
            ScanEnd::Nothing => return None,
            ScanEnd::EndOfInterpolation => at = scan.at,
        }
    }
}

/// How the scan of one expression ended.
enum ScanEnd {
    /// The caret is at this word, or in this string.
    Word(Range<usize>, Option<Quote>),
    /// The caret is where nothing can be offered, as in a number.
    Nothing,
    /// The interpolation ended before the caret.
    EndOfInterpolation,
}

/// A bracket that is not closed yet.
struct UnclosedBracket {
    at: usize,
    closer: &'static str,
    /// Whether it is a `[` after an operand.
    selects: bool,
}

struct CaretScanner<'s> {
    notation: &'s Notation,
    source: &'s str,
    /// The position of the caret.
    offset: usize,
    at: usize,
    wanted: Wanted,
    open: Vec<UnclosedBracket>,
    /// Where each operand so far starts.
    starts: Vec<usize>,
}

impl CaretScanner<'_> {
    /// Reads tokens up to the caret. The method for each sort of token returns `None` if the scan
    /// is to go on.
    fn run(&mut self, is_in_interpolation: bool) -> ScanEnd {
        while let Some(next) = self.source[self.at..self.offset].chars().next() {
            if next.is_whitespace() {
                self.at += next.len_utf8();
                continue;
            }
            if self.notation.has_comments && self.source[self.at..].starts_with("/*") {
                let Some(length) = self.source[self.at..self.offset]
                    .get(2..)
                    .and_then(|inside| inside.find("*/"))
                else {
                    return ScanEnd::Nothing;
                };
                self.at += length + "/**/".len();
                continue;
            }
            if self.wanted == Wanted::Operand {
                self.starts.push(self.at);
            }
            let found = match next {
                '"' if self.notation.doubles_quotes => Some(ScanEnd::Nothing),
                '"' | '\'' => self.string(),
                'r' if self.notation.has_raw_strings
                    && self.source[self.at + 1..self.offset].starts_with(['"', '\'']) =>
                {
                    self.raw_string()
                }
                '$' if self.notation.has_references
                    && self.source[self.at..self.offset].starts_with("${") =>
                {
                    self.reference()
                        .or(is_in_interpolation.then_some(ScanEnd::EndOfInterpolation))
                }
                '}' if is_in_interpolation && self.open.iter().all(|open| open.closer != "}") => {
                    Some(ScanEnd::EndOfInterpolation)
                }
                _ if self.continues_word(next) => self.word(),
                _ => {
                    self.punctuation(next);
                    None
                }
            };
            if let Some(found) = found {
                return found;
            }
        }
        ScanEnd::Word(
            self.offset..word_end(self.source, self.offset, |next| self.continues_word(next)),
            None,
        )
    }

    fn continues_word(&self, next: char) -> bool {
        is_word_char(next)
            || self.wanted == Wanted::Key && self.notation.key_punctuation.contains(&next)
            || self.wanted == Wanted::Filter && next == '.'
    }

    fn string(&mut self) -> Option<ScanEnd> {
        if let Some(end) = self
            .notation
            .string_end(self.source, self.at)
            .filter(|&end| end < self.offset)
        {
            self.at = end + 1;
            self.wanted = Wanted::Operator;
            return None;
        }
        let starts_selection = |open: &UnclosedBracket| {
            open.selects && self.source[open.at + 1..self.at].trim().is_empty()
        };
        self.wanted = if self.open.last().is_some_and(starts_selection) {
            Wanted::Key
        } else {
            Wanted::Literal
        };
        let (word, quote) = in_string(self.source, self.at, self.offset);
        Some(ScanEnd::Word(word, quote))
    }

    /// Reads `r"…"`. Such a string is mostly a pattern, so nothing is offered inside it.
    fn raw_string(&mut self) -> Option<ScanEnd> {
        let (quote, inside) = self.source[self.at + 1..self.offset].split_at(1);
        let Some(length) = inside.find(quote) else {
            return Some(ScanEnd::Nothing);
        };
        self.at = self.at + length + "r''".len();
        self.wanted = Wanted::Operator;
        None
    }

    /// Reads `${a.b}`, whose keys may hold anything but a dot.
    fn reference(&mut self) -> Option<ScanEnd> {
        let inside = &self.source[self.at + 2..self.offset];
        if let Some(length) = inside.find('}') {
            self.at = self.at + length + 3;
            self.wanted = Wanted::Operator;
            return None;
        }
        let dot = inside.rfind('.');
        self.wanted = if dot.is_some() {
            Wanted::Key
        } else {
            Wanted::Name
        };
        self.open.push(UnclosedBracket {
            at: self.at,
            closer: "}",
            selects: false,
        });
        self.starts = vec![self.at];
        let end = word_end(self.source, self.offset, |next| {
            is_word_char(next) || next == '-'
        });
        Some(ScanEnd::Word(
            self.at + 2 + dot.map_or(0, |dot| dot + 1)..end,
            None,
        ))
    }

    fn word(&mut self) -> Option<ScanEnd> {
        let span = self.at..word_end(self.source, self.at, |next| self.continues_word(next));
        let word = &self.source[span.clone()];
        if span.end >= self.offset {
            let is_number = word.starts_with(|first: char| first.is_ascii_digit());
            return Some(if is_number {
                ScanEnd::Nothing
            } else {
                ScanEnd::Word(span, None)
            });
        }
        if word == "not"
            && self.wanted == Wanted::Operator
            && self.notation.operators.contains(&"not in")
        {
            self.at = span.end;
            return None;
        }
        let is_keyword = matches!(self.wanted, Wanted::Operand | Wanted::Operator)
            && (word == "not" || self.notation.operators.contains(&word));
        match word {
            "if" if is_keyword => self.open.push(UnclosedBracket {
                at: self.at,
                closer: ELSE,
                selects: false,
            }),
            "else" if is_keyword => _ = self.open.pop_if(|open| open.closer == ELSE),
            _ => {}
        }
        self.at = span.end;
        self.wanted = if is_keyword {
            Wanted::Operand
        } else {
            Wanted::Operator
        };
        None
    }

    fn punctuation(&mut self, next: char) {
        if let Some((_, closer)) = [('(', ")"), ('[', "]"), ('{', "}")]
            .into_iter()
            .find(|pair| pair.0 == next)
        {
            self.open.push(UnclosedBracket {
                at: self.at,
                closer,
                selects: next == '[' && self.wanted == Wanted::Operator,
            });
        }
        self.at += next.len_utf8();
        self.wanted = match next {
            '.' => Wanted::Key,
            '*' if self.notation.has_loose_keys => Wanted::Operator,
            '|' if self.notation.has_filters => Wanted::Filter,
            ')' | ']' | '}' => {
                while self.open.pop().is_some_and(|open| open.closer == ELSE) {}
                Wanted::Operator
            }
            _ => Wanted::Operand,
        };
    }

    /// Builds the drafts. Each runs from the start of an operand to the marker, and closes the
    /// brackets that are open.
    fn point(mut self, word: Range<usize>, quote: Option<Quote>) -> CompletionPoint {
        let cut = word.start - usize::from(quote.is_some());
        let mark = match self.wanted {
            Wanted::Key | Wanted::Name if quote.is_none() => MARKER.to_owned(),
            Wanted::Filter => format!("default('{MARKER}')"),
            _ => format!("'{MARKER}'"),
        };
        if self.starts.is_empty() {
            self.starts.push(cut);
        }
        self.starts
            .drain(1..self.starts.len().saturating_sub(MAX_STARTS).max(1));
        let drafts = self.starts.iter().flat_map(|&start| {
            let closers = self
                .open
                .iter()
                .rev()
                .take_while(|open| open.at >= start)
                .map(|open| open.closer);
            let lead = &self.source[start..cut];
            let closers = closers.collect::<String>();
            // The innermost call may need a further argument.
            let padded = closers
                .contains(')')
                .then(|| closers.replacen(')', ", '')", 1));
            [closers]
                .into_iter()
                .chain(padded)
                .map(|closers| format!("{lead}{mark}{closers}"))
                .collect::<Vec<_>>()
        });
        CompletionPoint {
            wanted: self.wanted,
            word,
            quote,
            drafts: drafts.collect(),
        }
    }
}
