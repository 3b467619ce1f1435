//! Migrates the declared types in the text of a `flowexpr.toml`, for `check --fix`.
//!
//! A schema keyword that cannot be checked gets the prefix `x-`. The prefix is inserted into the text, so comments and
//! layout stay.

use std::collections::BTreeMap;
use std::ops::Range;

use flowexpr::{Dialect, Engine, Segment};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Declaration, Profile, ProfileFile};

/// One rename may call for another, as in [`flowexpr::Type::migrate`].
const MOST_ROUNDS: usize = 4;
/// How many headers or dotted keys may repeat one key.
const MOST_REPEATS: usize = 256;

impl Profile {
    /// The text of a profile with its types [migrated](flowexpr::Type::migrate) and all else kept, and the number of
    /// keys that were renamed. A profile that cannot be read stays as it is.
    pub fn migrate(text: &str) -> (String, usize) {
        migrated(text).unwrap_or_else(|| (text.to_owned(), 0))
    }
}

/// Gives `None` if the text cannot be parsed.
fn migrated(text: &str) -> Option<(String, usize)> {
    let mut text = text.to_owned();
    let mut count = 0;
    let engine = Engine::new(Dialect::Flow).with_shared_budget();
    for _ in 0..MOST_ROUNDS {
        let written = ProfileFile::parse(&text, &Dialect::ALL.map(Dialect::name)).ok()?;
        let mut renames = Vec::new();
        for (place, declaration) in written.declarations() {
            let own = engine.type_renames(declaration.get_ref()).into_iter();
            renames.extend(own.map(|rename| ([&place[..], &rename.path.0].concat(), rename.name)));
        }
        if renames.is_empty() {
            break;
        }
        count += renames.len();
        text = renamed(text, &renames)?;
    }
    Some((text, count))
}

/// Gives `text` with the key at each path of `renames` changed to its new name. A key may be written several times, and
/// the parser tells only one place of it, so the text is parsed again until none is left.
fn renamed(mut text: String, renames: &[(Vec<Segment>, String)]) -> Option<String> {
    for _ in 0..MOST_REPEATS {
        let top = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
        let insertion = |(path, name): &(Vec<Segment>, String)| {
            let key = key_at(&top, path)?;
            let start = key.start + usize::from(text[key].starts_with(['"', '\'']));
            Some((start, name.strip_suffix(path.last()?.as_key()?)?.to_owned()))
        };
        let insertions: BTreeMap<_, _> = renames.iter().filter_map(insertion).collect();
        if insertions.is_empty() {
            return Some(text);
        }
        for (at, prefix) in insertions.iter().rev() {
            text.insert_str(*at, prefix);
        }
    }
    None
}

/// Where the last key of `path` is written.
fn key_at(top: &DeValue<'_>, path: &[Segment]) -> Option<Range<usize>> {
    let (last, ancestors) = path.split_last()?;
    let parent = ancestors
        .iter()
        .try_fold(top, |value, segment| match segment {
            Segment::Key(key) => value.get(key.as_str()).map(Spanned::get_ref),
            Segment::Index(at) => value.get(*at as usize).map(Spanned::get_ref),
            Segment::Each => None,
        })?;
    parent
        .as_table()?
        .get_key_value(last.as_key()?)
        .map(|(key, _)| key.span())
}

impl ProfileFile {
    /// Each declared type, with its path in the file.
    fn declarations(&self) -> Vec<(Vec<Segment>, &Declaration)> {
        let key = Segment::key;
        let mut found: Vec<_> = self
            .roots
            .iter()
            .map(|(name, ty)| (vec![key("roots"), key(name.get_ref())], ty))
            .collect();
        for (name, signature) in &self.filters {
            let under = |rest: &[Segment]| [&[key("filters"), key(name.get_ref())], rest].concat();
            found.extend([
                (under(&[key("input")]), &signature.input),
                (under(&[key("returns")]), &signature.returns),
            ]);
            found.extend(
                (0..)
                    .zip(&signature.args)
                    .map(|(at, ty)| (under(&[key("args"), Segment::Index(at)]), ty)),
            );
        }
        for (at, format) in (0..).zip(&self.formats) {
            let place =
                |name: &str| vec![key("formats"), Segment::Index(at), key("roots"), key(name)];
            found.extend(
                format
                    .roots
                    .iter()
                    .map(|(name, ty)| (place(name.get_ref()), ty)),
            );
        }
        found
    }
}
