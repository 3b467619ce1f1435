//! Finds misspelt keys: those that a format does not read, but that were probably meant as one that it does. Such a
//! misspelling is called a slip here.
//!
//! Every format lets a host add keys, so a key is suspect only if it is very close to a known one, or is another
//! system's word for it.

use flowexpr::internals::suggest::{Hint, quote};

use super::Finding;
use super::Rule;
use super::rules::MISSPELLED_KEY;
use super::{Diagnostics, lookalikes};
use crate::document::Site;

/// Longer keys are not compared.
const LONGEST_KEY: usize = 40;

/// These are words in their own right and no slips, although each is one edit away from a key of some format.
const ORDINARY_WORDS: [&str; 18] = [
    "user", "users", "used", "width", "mode", "modes", "modal", "stops", "safe", "vary", "part",
    "post", "sort", "contact", "brand", "extra", "formal", "prompts",
];

/// What other systems call the condition of a step.
pub(crate) const CONDITION_WORDS: &[&str] = &[
    "if",
    "when",
    "condition",
    "cond",
    "only_if",
    "run_if",
    "skip_if",
    "unless",
];

/// The keys of one kind of map.
pub(crate) struct Keys {
    /// The keys that the format reads.
    pub known: &'static [&'static str],
    /// The keys that are usual here but are the host's. Only two swapped letters count as a slip for one of them.
    pub usual: &'static [&'static str],
    /// Known keys, each with what other systems call it.
    pub synonyms: &'static [(&'static str, &'static [&'static str])],
}

impl Keys {
    pub const fn of(known: &'static [&'static str]) -> Self {
        Self {
            known,
            usual: &[],
            synonyms: &[],
        }
    }

    /// Warns of each probable slip among the keys of the map at `site`, or offers the keys to an editor.
    pub fn check(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) {
        if diagnostics.is_for_editor() {
            return diagnostics.offer_keys(site, self.known.iter().chain(self.usual).copied());
        }
        for (key, value) in site
            .entries()
            .filter(|(key, _)| !self.known.contains(key) && !self.usual.contains(key))
        {
            let meant = self.meant(key, site);
            let message = match (lookalikes::invisible_in(key), meant) {
                (Some(character), _) => format!("this key holds {character}"),
                (_, Some(meant)) => format!("the key {} does not count as `{meant}`", quote(key)),
                _ => continue,
            };
            diagnostics.report_name(
                &MISSPELLED_KEY,
                &value.at_key(),
                message,
                meant.map(|meant| hint_for_key(site, meant)),
            );
        }
    }

    /// Reports an entry of `map` that a format with closed keys does not allow. `help` is for a key that is no slip.
    pub fn refuse(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        rule: &Rule,
        map: &Site<'_>,
        (key, value): (&str, &Site<'_>),
        subject: &str,
        help: &str,
    ) {
        let message = match lookalikes::invisible_in(key) {
            Some(character) => format!("this key holds {character}"),
            None => format!("{subject} has no key {}", quote(key)),
        };
        let hint = self
            .meant(key, map)
            .map_or_else(|| Hint::plain(help), |meant| hint_for_key(map, meant));
        diagnostics.report_name(rule, &value.at_key(), message, Some(hint));
    }

    /// As [`Keys::check`], for the map under `key`, or for each map of the list there.
    pub fn check_under(&self, diagnostics: &mut Diagnostics<'_>, parent: &Site<'_>, key: &str) {
        if let Some(site) = parent.get(key) {
            self.check(diagnostics, &site);
            for item in site.items() {
                self.check(diagnostics, &item);
            }
        }
    }

    /// The key that `key` was probably meant as. If `map` already has that key, a mere likeness is not enough.
    pub fn meant(&self, key: &str, map: &Site<'_>) -> Option<&'static str> {
        let plain = plain(key)?;
        let is_absent = |name: &&str| !map.has(name);
        let known = || self.known.iter().copied();
        let is_synonym = |words: &[&str]| words.iter().any(|word| letters(word).eq(plain.chars()));
        let mut synonyms = self
            .synonyms
            .iter()
            .filter(|(_, words)| is_synonym(words))
            .map(|(name, _)| *name);
        known()
            .find(|name| letters(name).eq(plain.chars()))
            .or_else(|| synonyms.find(|name| is_absent(name) || key == "if"))
            .or_else(|| known().filter(is_absent).find(|name| is_near(&plain, name)))
            .or_else(|| {
                known()
                    .chain(self.usual.iter().copied())
                    .find(|name| is_swap(&plain, name))
            })
    }
}

/// The entry of `map` whose key is `name`, or else a slip for it.
pub(crate) fn entry_like<'d>(map: &Site<'d>, name: &str) -> Option<(&'d str, Site<'d>)> {
    map.entries()
        .find(|(key, _)| *key == name)
        .or_else(|| map.entries().find(|(key, _)| is_like(key, name)))
}

/// Whether `word` is `name`, or a slip for it.
pub(crate) fn is_like(word: &str, name: &str) -> bool {
    plain(word).is_some_and(|word| is_near(&word, name) || is_swap(&word, name))
}

/// Suggests `meant` for a key of `map`. If the map has that key already, no renaming can mend it.
pub(crate) fn hint_for_key(map: &Site<'_>, meant: &str) -> Hint {
    match map.get(meant) {
        Some(_) => Hint::plain(format!(
            "it looks like `{meant}`, which this map has already"
        )),
        None => Hint::meant(meant),
    }
}

/// Reports that `map` lacks `name`. If one of its keys is a slip for that, the fix renames it.
pub(crate) fn report_lacking<'r>(
    diagnostics: &'r mut Diagnostics<'_>,
    rule: &Rule,
    map: &Site<'_>,
    name: &str,
    message: &str,
) -> &'r mut Finding {
    let Some((key, value)) = entry_like(map, name) else {
        return diagnostics.report(rule, map, message);
    };
    let help = match lookalikes::invisible_in(key) {
        Some(character) => format!("the key that looks like `{name}` holds {character}"),
        None => format!("did you mean `{name}` instead of {}?", quote(key)),
    };
    let fix = diagnostics.renaming(&value.at_key(), name);
    diagnostics
        .report(rule, map, message)
        .help([help])
        .guess(fix)
}

/// `key` in lower case and without separators, unless it is marked as the host's or is a word of its own.
fn plain(key: &str) -> Option<String> {
    let is_hosts = key.len() > LONGEST_KEY || key.starts_with("x-") || key.starts_with(['_', '.']);
    (!is_hosts && !ORDINARY_WORDS.contains(&key)).then(|| letters(key).collect())
}

/// The characters of `key` in lower case, without separators and invisible ones.
fn letters(key: &str) -> impl Iterator<Item = char> {
    let is_separator = |c: char| matches!(c, '_' | '-' | ':' | ' ') || lookalikes::is_invisible(c);
    key.chars()
        .filter(move |&c| !is_separator(c))
        .map(|c| c.to_ascii_lowercase())
}

/// Whether `plain` is within a few edits of `name`; the longer the name, the more are allowed. A short word with
/// another first letter is usually another word, as `then` is beside `when`.
fn is_near(plain: &str, name: &str) -> bool {
    let name: String = letters(name).collect();
    let edits = match name.len() {
        0..=3 => 0,
        4..=5 if plain.len() == name.len() && plain.chars().next() != name.chars().next() => 0,
        4..=8 => 1,
        _ => 2,
    };
    plain.len().abs_diff(name.len()) <= edits + 1 && strsim::osa_distance(plain, &name) <= edits
}

/// Whether `plain` is `name` with two neighbouring letters swapped.
fn is_swap(plain: &str, name: &str) -> bool {
    let name: String = letters(name).collect();
    strsim::hamming(plain, &name) == Ok(2) && strsim::osa_distance(plain, &name) == 1
}

#[rustfmt::skip]
const SCHEMA: Keys = Keys {
    known: &[
        "type", "enum", "const", "properties", "required", "additionalProperties", "patternProperties", "items",
        "prefixItems", "anyOf", "oneOf", "allOf", "$ref", "$defs", "format", "pattern", "nullable", "minimum",
        "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems",
        "maxItems", "uniqueItems", "minProperties", "maxProperties", "writeOnly",
    ],
    usual: &["title", "description", "default", "readOnly", "additionalItems"],
    synonyms: &[],
};

/// Warns of probable slips among the keywords of a JSON Schema, and of the schemas in it.
pub(crate) fn check_schema(diagnostics: &mut Diagnostics<'_>, schema: &Site<'_>) {
    SCHEMA.check(diagnostics, schema);
    for (keyword, value) in schema.entries() {
        match keyword {
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                for (_, inner) in value.entries() {
                    check_schema(diagnostics, &inner);
                }
            }
            "items"
            | "prefixItems"
            | "additionalProperties"
            | "anyOf"
            | "oneOf"
            | "allOf"
            | "not" => {
                check_schema(diagnostics, &value);
                for inner in value.items() {
                    check_schema(diagnostics, &inner);
                }
            }
            _ => {}
        }
    }
}
