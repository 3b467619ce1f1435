//! Writes a suggested name in the place of a misspelt one, as the dialect spells names there.

use std::ops::Range;

use super::notation::Notation;
use crate::error::{Error, ErrorKind, Fix, Sources};
use crate::value::Data;

impl Notation {
    /// Gives `error` the fix for the name that it suggests. Its span must still count from the start of `sources`.
    pub fn spell_guess(&self, error: Error, sources: &Sources) -> Error {
        let names_a_function =
            error.kind() == ErrorKind::UnknownFunction && self.json_scanner.is_none();
        error.spell_guess(|span, meant| {
            if names_a_function {
                Some(Fix::new(span, meant))
            } else {
                self.respell(sources.all_text(), span, meant)
            }
        })
    }

    /// The edit that puts `name` in the place of the root, key or string at `span` of `source`. There is none if the
    /// dialect cannot write that name there.
    pub fn respell(&self, source: &str, mut span: Range<usize>, name: &str) -> Option<Fix> {
        span.start += usize::from(source.get(span.clone())?.starts_with('.'));
        let fix = |span, replacement: &str| Some(Fix::new(span, replacement));
        if name.contains(char::is_control) {
            return None;
        }
        if self.has_references && source[..span.start].rfind("${") > source[..span.start].rfind('}')
        {
            return if name.contains(['.', '}']) {
                None
            } else {
                fix(span, name)
            };
        }
        let literal = if self.doubles_quotes {
            format!("'{}'", self.escaped(name, '\''))
        } else {
            Data::from(name).to_string()
        };
        if let Some(open) = source[span.clone()]
            .find(['"', '\''])
            .map(|at| span.start + at)
        {
            let close = self
                .string_end(source, open)
                .filter(|&close| close < span.end)?;
            if !name.contains(['\\', char::from(source.as_bytes()[open])]) {
                return fix(open + 1..close, name);
            }
            // A raw string has no escapes, so its `r` goes too.
            return fix(
                open - usize::from(source[span.start..open].ends_with('r'))..close + 1,
                &literal,
            );
        }
        if self.is_bare(name) {
            return fix(span, name);
        }
        let dot = source[..span.start].strip_suffix('.')?.len();
        fix(dot..span.end, &format!("[{literal}]"))
    }

    /// Whether `name` needs no quotes.
    fn is_bare(&self, name: &str) -> bool {
        let is_letter = |c: char| {
            c.is_ascii_lowercase()
                || !self.has_lower_case_names && (c.is_ascii_uppercase() || c == '_')
        };
        name.starts_with(is_letter)
            && name.chars().all(|c| {
                is_letter(c) || c.is_ascii_digit() || c == '_' || self.key_punctuation.contains(&c)
            })
    }
}
