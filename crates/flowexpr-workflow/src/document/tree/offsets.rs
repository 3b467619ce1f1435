//! Maps an offset in a decoded string to the place in the file where it was written.
//!
//! Quoting, folding and indentation add, drop and change white space, but nothing else: every other character of the
//! string comes from exactly one character or escape in the file, in order. So one pass that pairs those up, and pairs
//! white space where it happens to agree, aligns every style without repeating the parser's rules.

use std::ops::Range;

use flowexpr::{Data, Fix};

use super::{Content, Node, Style};
use crate::document::read::{YamlVersion, resolve};
use crate::document::site::Site;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Maps byte ranges of one decoded string to byte ranges of its file.
#[derive(Clone, Debug)]
pub struct OffsetMap {
    /// These are in the order of the string.
    stretches: Vec<Stretch>,
    /// The scalar's span in the file, without its quotes or its header line.
    body: Range<usize>,
}

/// A part of the string and where it was written. It is either the same bytes on both sides, or one character and its
/// escape.
#[derive(Clone, Debug)]
struct Stretch {
    decoded: Range<usize>,
    written: Range<usize>,
}

impl Stretch {
    fn is_verbatim(&self) -> bool {
        self.decoded.len() == self.written.len()
    }

    fn translate(&self, offset: usize) -> usize {
        if offset >= self.decoded.end {
            self.written.end
        } else {
            self.written.start + (offset - self.decoded.start)
        }
    }
}

impl Style {
    pub(crate) fn is_quoted(self) -> bool {
        matches!(self, Self::SingleQuoted | Self::DoubleQuoted)
    }
    /// How `text` is written inside a scalar of this style.
    pub(crate) fn escaped(self, text: &str) -> String {
        match self {
            Self::SingleQuoted => text.replace('\'', "''"),
            Self::DoubleQuoted => {
                let quoted = Data::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
            _ => text.to_owned(),
        }
    }
}

impl OffsetMap {
    pub(crate) fn new(text: &str, node: &Node) -> Self {
        let mut map = Self {
            stretches: Vec::new(),
            body: body(text, node),
        };
        let mut decoded = node.as_str().unwrap_or_default().char_indices().peekable();
        let mut at = map.body.start;
        while let Some((length, blank)) = text
            .get(at..map.body.end)
            .and_then(|rest| next_piece(rest, node.style))
        {
            let partner = match blank {
                Some(blank) => decoded.next_if(|&(_, c)| c == blank),
                None => decoded.find(|&(_, c)| !is_blank(c)),
            };
            if let Some((offset, c)) = partner {
                map.push(Stretch {
                    decoded: offset..offset + c.len_utf8(),
                    written: at..at + length,
                });
            }
            at += length;
        }
        map
    }

    /// Adds `stretch`, and joins it to the last one if both are verbatim and they touch.
    fn push(&mut self, stretch: Stretch) {
        match self.stretches.last_mut() {
            Some(last)
                if last.is_verbatim()
                    && stretch.is_verbatim()
                    && (last.decoded.end, last.written.end)
                        == (stretch.decoded.start, stretch.written.start) =>
            {
                last.decoded.end = stretch.decoded.end;
                last.written.end = stretch.written.end;
            }
            _ => self.stretches.push(stretch),
        }
    }

    /// Where the character at byte `offset` of the string starts in the file.
    pub fn offset(&self, offset: usize) -> usize {
        self.translate_in(
            self.stretches
                .partition_point(|stretch| stretch.decoded.start <= offset),
            offset,
        )
    }

    /// The bytes of the file that these bytes of the string were written as.
    pub fn span(&self, span: Range<usize>) -> Range<usize> {
        let start = self.offset(span.start);
        let end = self.translate_in(
            self.stretches
                .partition_point(|stretch| stretch.decoded.start < span.end),
            span.end,
        );
        start..end.max(start)
    }

    /// The byte of the string that was written at `offset` in the file, if one was written there as it is.
    pub(crate) fn decoded(&self, offset: usize) -> Option<usize> {
        let stretch = self
            .stretches
            .iter()
            .find(|stretch| stretch.is_verbatim() && stretch.written.contains(&offset))?;
        Some(stretch.decoded.start + offset - stretch.written.start)
    }

    /// A `fix` of the string at `site` as an edit of `text`, its file. The new text is escaped as the scalar needs, and a
    /// scalar without quotes gets them if it cannot hold that text.
    pub(crate) fn fix_in_file(&self, text: &str, site: &Site<'_>, fix: &Fix) -> Option<Fix> {
        let node = site.node;
        let string = site.as_str()?;
        let new = &fix.replacement;
        let fixed = || {
            Some(
                [
                    string.get(..fix.span.start)?,
                    new,
                    string.get(fix.span.end..)?,
                ]
                .concat(),
            )
        };
        let escaped = match node.style {
            Style::DoubleQuoted => node.style.escaped(new),
            _ if new.contains(char::is_control) => return None,
            Style::Plain if !can_be_plain(&fixed()?, site.is_in_brackets) => {
                return Some(Fix::new(node.span(), Data::from(fixed()?).to_string()));
            }
            style => style.escaped(new),
        };
        self.fix_in_place(text, string, fix.span.clone(), &escaped)
    }

    /// The edit of `text` that writes `new` for the bytes `span` of `string`, if there is one that keeps the file's layout.
    ///
    /// A space of the string may be a line break and its indentation in the file. Those stay, unless the fix is to
    /// remove them.
    fn fix_in_place(
        &self,
        text: &str,
        string: &str,
        span: Range<usize>,
        mut new: &str,
    ) -> Option<Fix> {
        let Range { mut start, mut end } = span;
        let old = string.get(start..end)?;
        let is_between_words =
            !string[..start].trim_ascii().is_empty() && !string[end..].trim_ascii().is_empty();
        if !old.is_empty() && old.trim_ascii().is_empty() && is_between_words {
            // All the white space of a line break goes with it. At either end of the string, that is the file's own.
            let span = self.span(0..string[..start].trim_ascii_end().len()).end
                ..self.offset(string.len() - string[end..].trim_ascii_start().len());
            return Some(Fix::new(span, new));
        }
        if old.contains(LINE_ENDS) {
            return None;
        }
        // Where the string has white space already, it stands in for that of the replacement.
        let leading = old.len() - old.trim_ascii_start().len();
        let trailing = old.len() - old.trim_ascii_end().len();
        if new.starts_with(' ') && string[..start + leading].ends_with(is_blank) {
            start += leading;
            new = new.trim_ascii_start();
        }
        if new.ends_with(' ') && string[end - trailing..].starts_with(is_blank) {
            end -= trailing;
            new = new.trim_ascii_end();
        }
        let span = self.span(start..end.max(start));
        let before = text.get(..span.start)?;
        let written = text.get(span.clone())?;
        let after = text.get(span.end..)?;
        let cuts_a_break = written.starts_with(is_blank)
            && before.trim_end_matches([' ', '\t']).ends_with(LINE_ENDS)
            || written.ends_with(is_blank)
                && after.trim_start_matches([' ', '\t']).starts_with(LINE_ENDS);
        (!cuts_a_break).then_some(Fix::new(span, folded_like(written, new)?))
    }

    /// Translates `offset` by the last of the first `count` stretches.
    fn translate_in(&self, count: usize, offset: usize) -> usize {
        self.stretches[..count]
            .last()
            .map_or(self.body.start, |stretch| stretch.translate(offset))
    }
}

/// Whether YAML reads `text` without quotes as that same string.
fn can_be_plain(text: &str, is_in_brackets: bool) -> bool {
    let is_string = |version| matches!(resolve(text, version), Content::Scalar(Data::Str(_)));
    let is_syntax = text.starts_with(|first| "'\":#,[]{}&*!|>%@`?- ".contains(first))
        || text.ends_with([':', ' '])
        || text.contains(": ")
        || text.contains(" #")
        || is_in_brackets && text.contains([',', '[', ']', '{', '}']);
    !is_syntax && is_string(YamlVersion::V1_1) && is_string(YamlVersion::V1_2)
}

/// Gives `new` with the line breaks of `written` in the place of some of its spaces. Each break stays before the same
/// word, if that word is still there.
fn folded_like(mut written: &str, new: &str) -> Option<String> {
    let words: Vec<_> = new.split(' ').collect();
    let mut gaps = vec![" "; words.len() - 1];
    while let Some(line_end) = written.find(LINE_ENDS) {
        let next_line = written[line_end..].trim_ascii_start();
        let next_word = next_line
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        // Only a lone space is the same after folding.
        let is_free =
            |&at: &usize| gaps[at] == " " && !words[at].is_empty() && !words[at + 1].is_empty();
        let mut free = (0..gaps.len()).filter(is_free);
        let at = free
            .clone()
            .find(|&at| words[at + 1].starts_with(next_word))
            .or_else(|| free.next())?;
        gaps[at] = &written[line_end..written.len() - next_line.len()];
        written = next_line;
    }
    Some(
        words
            .into_iter()
            .zip(gaps.into_iter().chain([""]))
            .flat_map(<[&str; 2]>::from)
            .collect(),
    )
}

/// A scalar's span without its quotes or its header line.
fn body(text: &str, node: &Node) -> Range<usize> {
    let Range { start, end } = node.span();
    match node.style {
        Style::SingleQuoted | Style::DoubleQuoted => start + 1..end - 1,
        Style::Literal | Style::Folded => {
            text.get(start..end)
                .and_then(|block| block.find(['\n', '\r']))
                .map_or(end, |header| start + header)..end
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

/// The length of the backslash escape that `rest` starts with, and the character that it stands for where that is plain
/// to see.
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
    match rest
        .get(2..length)
        .and_then(|hex| u32::from_str_radix(hex, 16).ok())
    {
        // A high surrogate: the escape of the low one belongs to it.
        Some(0xD800..=0xDBFF) => (length + 6, None),
        code => (length, code.and_then(char::from_u32)),
    }
}
