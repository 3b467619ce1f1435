//! Completes the keys of a map.
//!
//! A half-typed key is no YAML or JSON, so a whole entry is written in its place and the file is parsed with that.
//! Whoever knows the map that the entry then stands in says which keys it may have.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::{Completion, Data, Symbol, SymbolKind};

use super::draft::{Draft, line_around};
use super::unclosed::Unclosed;
use crate::document::text::without_bom;
use crate::document::write::yaml_key;
use crate::document::{Document, Node, YamlVersion};
use crate::lint::OfferedKey;

/// The key that stands in for the one that is being typed. No format has one like it.
const MARKER: &str = "__caret__";
const QUOTES: [char; 2] = ['"', '\''];
const BLANKS: [char; 2] = [' ', '\t'];

/// A place in a file where a key may be being typed.
pub(super) struct KeyPlace<'t> {
    text: &'t str,
    /// What has been typed of the key, with its quotes.
    span: Range<usize>,
    has_colon: bool,
    /// Whether the file is JSON, as far as it has been written.
    pub is_json: bool,
}

impl<'t> KeyPlace<'t> {
    /// Gives `None` if the caret's line alone shows that no key can stand at `offset`.
    pub fn at(text: &'t str, offset: usize) -> Option<Self> {
        let start_of_body = text.len() - without_bom(text).len();
        let offset = text.floor_char_boundary(offset).max(start_of_body);
        let line = line_around(text, offset);
        let in_word = |c: char| c.is_alphanumeric() || "_-$.".contains(c);
        let lead = text[line.start.max(start_of_body)..offset].trim_end_matches(in_word);
        let rest = text[offset..line.end].trim_start_matches(in_word);
        let (lead, rest) = match lead.chars().last().filter(|c| QUOTES.contains(c)) {
            Some(quote) => (
                &lead[..lead.len() - 1],
                rest.strip_prefix(quote).unwrap_or(rest),
            ),
            None => (lead, rest),
        };
        let span = line.start.max(start_of_body) + lead.len()..line.end - rest.len();
        let is_list_mark = |word: &str| word == "-";
        let starts_entry = lead.split_whitespace().all(is_list_mark)
            || lead.trim_end().ends_with(['{', ',']) && !lead.trim_end().ends_with("{{");
        // A dash alone is about to start an item of a list.
        if !starts_entry || is_list_mark(&text[span.clone()]) {
            return None;
        }
        // To learn from the parser that a string or a list has no keys would take many tries.
        let open = Unclosed::after(lead);
        if open.quote.is_some() || open.brackets.last() == Some(&']') {
            return None;
        }
        let mut others = (text[start_of_body..span.start].chars())
            .chain(text[span.end..].chars())
            .filter(|c| !c.is_whitespace());
        Some(Self {
            text,
            has_colon: rest.trim_start_matches(BLANKS).starts_with(':'),
            is_json: others.next() == Some('{')
                && matches!(others.next(), None | Some('"' | '}' | ',' | ':')),
            span,
        })
    }

    /// Parses the file with a whole entry at this place, and gives an offset inside the key of that entry.
    pub fn read(&self, yaml_version: YamlVersion) -> Option<(Document, usize)> {
        let before = &self.text[..self.span.start];
        let after = &self.text[self.span.end..];
        let quote = if self.is_json { "\"" } else { "" };
        // The author of JSON has yet to type the commas around a new entry.
        let comma = |is_wanted: bool| if self.is_json && is_wanted { "," } else { "" };
        let leading = comma(!before.trim_end().ends_with(['{', ',']));
        // The draft puts its filler at the caret, where it makes the value or lengthens the key.
        let (to_caret, from_caret) = if self.has_colon {
            (String::new(), quote)
        } else {
            (
                format!("{quote}: "),
                comma(after.trim_start().starts_with('"')),
            )
        };
        let head = format!("{before}{leading}{quote}{MARKER}{to_caret}");
        let text = format!("{head}{from_caret}{after}");
        let (draft, document) = Draft::read(&text, head.len(), yaml_version)?;
        Some((document, draft.filler.start - to_caret.len() - 1))
    }

    /// Whether the file has nothing but what has been typed of the key.
    pub fn is_whole_file(&self) -> bool {
        without_bom(self.text).trim() == &self.text[self.span.clone()]
    }

    /// A completion for each of `keys` that `map` does not have yet.
    pub fn completions(&self, map: &Node, keys: Vec<OfferedKey>) -> Vec<Completion> {
        let mut seen = HashSet::new();
        let is_new =
            |key: &OfferedKey| map.get(&key.name).is_none() && seen.insert(key.name.clone());
        let completion = |key: OfferedKey| Completion {
            span: self.span.clone(),
            insert: self.entry(&key),
            symbol: Symbol::new(SymbolKind::Field, &key.name, key.detail),
        };
        keys.into_iter().filter(is_new).map(completion).collect()
    }

    /// As [`completions`](Self::completions), for a file that must be JSON and has no brace yet.
    pub fn openings_of_json(&self, map: &Node, keys: Vec<OfferedKey>) -> Vec<Completion> {
        let in_json = Self {
            is_json: true,
            span: self.span.clone(),
            ..*self
        };
        let mut completions = in_json.completions(map, keys);
        for it in &mut completions {
            it.insert.insert(0, '{');
        }
        completions
    }

    /// The text that starts an entry with this key.
    fn entry(&self, OfferedKey { name, value, .. }: &OfferedKey) -> String {
        let is_quoted = self.is_json || self.text[self.span.clone()].starts_with(QUOTES);
        let key = if is_quoted {
            Data::from(name.as_str()).to_string()
        } else {
            yaml_key(name)
        };
        match value {
            _ if self.has_colon => key,
            Some(value) => format!("{key}: {value}"),
            None => format!("{key}: "),
        }
    }
}

/// The keys of `map`, without the one that is being typed.
pub(super) fn written_keys(map: &Node) -> impl Iterator<Item = &str> {
    let entries = map.as_map().into_iter().flat_map(|map| map.iter());
    entries
        .map(|(name, _)| name)
        .filter(|name| !name.starts_with(MARKER))
}
