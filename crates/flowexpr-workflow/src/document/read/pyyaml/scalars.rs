//! Scans plain, quoted and block scalars, and works out their text.

use super::invalid;
use super::scanner::{Scanner, Token, is_blank, is_break};
use crate::document::error::ReadError;
use crate::document::tree::Style;

/// Returns what the line breaks between two lines come to: the first is a space if it is alone, and else is dropped.
fn folded(breaks: &str) -> &str {
    match breaks.strip_prefix('\n') {
        Some("") => " ",
        rest => rest.unwrap_or(breaks),
    }
}

impl<'t> Scanner<'t> {
    /// Steps over line breaks and the `padding` after each, and gives the breaks. It stops at a document marker.
    fn breaks(&mut self, padding: &[char]) -> String {
        let mut breaks = String::new();
        while let Some(next) = self.line_break() {
            breaks.push(next);
            self.advance_while(|next| padding.contains(&next));
        }
        breaks
    }

    pub fn plain_scalar(&mut self) -> Token<'t> {
        let mut text = String::new();
        let mut gap = String::new();
        let is_in_brackets = self.brackets > 0;
        let ends_word = |next| is_blank(next) || is_in_brackets && ",[]{}".contains(next);
        loop {
            let rest = self.rest();
            let is_end = |&(at, next): &(usize, char)| {
                ends_word(next)
                    || next == '?' && is_in_brackets
                    || next == ':' && rest[at + 1..].chars().next().is_none_or(ends_word)
            };
            let word = self.advance(
                rest.char_indices()
                    .find(is_end)
                    .map_or(rest.len(), |(at, _)| at),
            );
            if word.is_empty() {
                break;
            }
            text.extend([&gap, word]);
            let spaces = self.advance_while(|next| next == ' ');
            let breaks = self.breaks(&[' ']);
            self.allows_key = !breaks.is_empty();
            let has_left = !is_in_brackets && self.mark.column < self.inner_column()
                || self.sees_document_marker();
            if spaces.is_empty() && breaks.is_empty() || self.ahead(0) == '#' || has_left {
                break;
            }
            gap.clear();
            gap += if breaks.is_empty() {
                spaces
            } else {
                folded(&breaks)
            };
        }
        Token::Scalar(text, Style::Plain)
    }

    pub fn quoted_scalar(&mut self) -> Result<Token<'t>, ReadError> {
        let start = self.mark.byte;
        let quote = self.ahead(0);
        let mut text = String::new();
        self.advance(1);
        loop {
            match self.ahead(0) {
                next if next == '\0' || self.sees_document_marker() => {
                    return Err(invalid("this quote is never closed", start));
                }
                '\'' if quote == '\'' && self.ahead(1) == '\'' => {
                    text.push_str(&self.advance(2)[1..])
                }
                next if next == quote => break,
                '\\' if quote == '"' => self.escape(&mut text)?,
                next if is_blank(next) => {
                    let spaces = self.advance_while(|it| matches!(it, ' ' | '\t'));
                    let breaks = self.breaks(&[' ', '\t']);
                    text.push_str(if breaks.is_empty() {
                        spaces
                    } else {
                        folded(&breaks)
                    });
                }
                next => text.push_str(self.advance(next.len_utf8())),
            }
        }
        self.advance(1);
        Ok(Token::Scalar(
            text,
            if quote == '"' {
                Style::DoubleQuoted
            } else {
                Style::SingleQuoted
            },
        ))
    }

    /// Adds what the backslash that comes next stands for.
    fn escape(&mut self, text: &mut String) -> Result<(), ReadError> {
        const LETTERS: &str = "0abt\tnvfre \"\\/N_LP";
        const MEANINGS: &str = "\0\x07\x08\t\t\n\x0B\x0C\r\x1B \"\\/\u{85}\u{A0}\u{2028}\u{2029}";
        let unknown = self.refuse("this escape is unknown or incomplete");
        self.advance(1);
        let digits = match self.ahead(0) {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            next if is_break(next) => {
                text.extend(self.breaks(&[' ', '\t']).chars().skip(1));
                return Ok(());
            }
            next => {
                text.push(
                    LETTERS
                        .find(next)
                        .and_then(|at| MEANINGS.chars().nth(at))
                        .ok_or(unknown)?,
                );
                self.advance(1);
                return Ok(());
            }
        };
        let hex = |text: &str, at: usize, digits: usize| {
            let digits = text
                .get(at..at + digits)
                .filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            u32::from_str_radix(digits, 16).ok()
        };
        let code = hex(self.rest(), 1, digits)
            .filter(|&code| code <= 0x10_FFFF)
            .ok_or(unknown)?;
        self.advance(1 + digits);
        // A string holds no surrogate, so a pair is joined as in JSON, and a lone one is replaced.
        let low = hex(self.rest(), 2, 4)
            .filter(|low| self.rest().starts_with("\\u") && (0xDC00..0xE000).contains(low));
        let code = low
            .filter(|_| (0xD800..0xDC00).contains(&code))
            .map_or(code, |low| {
                self.advance(6);
                0x1_0000 + ((code - 0xD800) << 10) + (low - 0xDC00)
            });
        text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        Ok(())
    }

    pub fn block_scalar(&mut self) -> Result<Token<'t>, ReadError> {
        let style = if self.advance(1) == ">" {
            Style::Folded
        } else {
            Style::Literal
        };
        let mut chomping = None;
        let mut increment = None;
        loop {
            match self.ahead(0) {
                sign @ ('+' | '-') if chomping.is_none() => chomping = Some(sign),
                digit @ '1'..='9' if increment.is_none() => {
                    increment = Some(digit as usize - '1' as usize)
                }
                _ => break,
            }
            self.advance(1);
        }
        if self.ahead(0) == ' ' {
            self.skip_comment();
        }
        if self.line_break().is_none() && self.ahead(0) != '\0' {
            return Err(
                self.refuse("only a space and a comment may follow the header of a block scalar")
            );
        }
        let least = self.inner_column().max(1);
        let (mut breaks, widest) =
            self.blank_lines(increment.map_or(usize::MAX, |more| least + more));
        let indent = increment.map_or(least.max(widest), |more| least + more);
        let mut text = String::new();
        let mut last_break = None;
        let mut follows_flush_line = false;
        while self.mark.column == indent && self.ahead(0) != '\0' {
            let is_flush = !matches!(self.ahead(0), ' ' | '\t');
            let between: String = last_break.into_iter().chain(breaks.chars()).collect();
            text += if style == Style::Folded && follows_flush_line && is_flush {
                folded(&between)
            } else {
                &between
            };
            text += self.advance_while(|next| !is_break(next));
            (last_break, breaks, follows_flush_line) =
                (self.line_break(), self.blank_lines(indent).0, is_flush);
        }
        text.extend(last_break.filter(|_| chomping != Some('-')));
        if chomping == Some('+') {
            text += &breaks;
        }
        Ok(Token::Scalar(text, style))
    }

    /// Steps over blank lines and at most `indent` spaces of each line. Gives their breaks and the furthest column.
    fn blank_lines(&mut self, indent: usize) -> (String, usize) {
        let mut breaks = String::new();
        let mut widest = 0;
        loop {
            self.advance(
                self.rest()
                    .bytes()
                    .take(indent)
                    .take_while(|&byte| byte == b' ')
                    .count(),
            );
            widest = widest.max(self.mark.column);
            match self.line_break() {
                Some(next) => breaks.push(next),
                None => return (breaks, widest),
            }
        }
    }
}
