//! Mends the declared types in the text of a `flowexpr.toml`.

use std::ops::Range;

use flowexpr::{Dialect, Engine, Segment};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Declaration, Profile, Written};

/// One rename may call for another, as in [`flowexpr::Type::migrate`].
const MOST_PASSES: usize = 4;

impl Profile {
    /// The text of a profile with its types [migrated](flowexpr::Type::migrate) and all else kept, and the number of
    /// edits.
    pub fn migrate(text: &str) -> (String, usize) {
        let (mut text, mut edits) = (text.to_owned(), 0);
        let engine = Engine::new(Dialect::Flow).with_shared_budget();
        for _ in 0..MOST_PASSES {
            let insertions = insertions(&text, &engine).unwrap_or_default();
            if insertions.is_empty() {
                break;
            }
            edits += insertions.len();
            insertions.iter().rev().for_each(|(at, prefix)| text.insert_str(*at, prefix));
        }
        (text, edits)
    }
}

/// What to put before which keys, in the order of the text.
fn insertions(text: &str, engine: &Engine) -> Option<Vec<(usize, String)>> {
    let (written, top): (Written, _) = (toml::from_str(text).ok()?, DeTable::parse(text).ok()?);
    let top = DeValue::Table(top.into_inner());
    let mut insertions = Vec::new();
    for (place, declaration) in written.declarations() {
        for rename in engine.type_renames(declaration.get_ref()) {
            let path = [&place[..], &rename.path.0].concat();
            let Some(Segment::Key(old)) = path.last() else { continue };
            let Some((key, prefix)) = key_at(&top, &path).zip(rename.name.strip_suffix(old.as_str())) else { continue };
            insertions.push((key.start + usize::from(text[key].starts_with(['"', '\''])), prefix.to_owned()));
        }
    }
    insertions.sort();
    Some(insertions)
}

/// Where the last key of `path` is written. A key that several headers or dotted keys repeat is found once in a pass.
fn key_at(top: &DeValue<'_>, path: &[Segment]) -> Option<Range<usize>> {
    let (Segment::Key(last), way) = path.split_last()? else { return None };
    let parent = way.iter().try_fold(top, |value, segment| match segment {
        Segment::Key(key) => value.get(key.as_str()).map(Spanned::get_ref),
        Segment::Index(at) => value.get(*at as usize).map(Spanned::get_ref),
        Segment::Each => None,
    })?;
    parent.as_table()?.keys().find(|key| key.get_ref() == last).map(Spanned::span)
}

impl Written {
    /// Each declared type, with its path in the file.
    fn declarations(&self) -> Vec<(Vec<Segment>, &Declaration)> {
        let key = |name: &str| Segment::Key(name.to_owned());
        let mut found: Vec<_> =
            self.roots.iter().map(|(name, ty)| (vec![key("roots"), key(name.get_ref())], ty)).collect();
        for (name, signature) in &self.filters {
            let under = |rest: &[Segment]| [&[key("filters"), key(name.get_ref())], rest].concat();
            found.extend([(under(&[key("input")]), &signature.input), (under(&[key("returns")]), &signature.returns)]);
            found.extend((0..).zip(&signature.args).map(|(at, ty)| (under(&[key("args"), Segment::Index(at)]), ty)));
        }
        for (at, format) in (0..).zip(&self.formats) {
            let place = |name: &str| vec![key("formats"), Segment::Index(at), key("roots"), key(name)];
            found.extend(format.roots.iter().map(|(name, ty)| (place(name.get_ref()), ty)));
        }
        found
    }
}
