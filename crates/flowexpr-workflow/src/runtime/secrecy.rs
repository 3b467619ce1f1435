//! Collects the text of the secrets that a run meets, so that its report can mask that text wherever it comes back.

use std::collections::HashSet;

use super::budget::is_unshared;
use crate::document::key_path;
use flowexpr::{Data, SecretTexts, Secrets, Segment, ToValue, Type, Value};

/// Longer than any token, signature or header that is computed from a secret.
const LONGEST_COMPUTED: usize = 4096;

pub(crate) struct Secrecy {
    /// The paths that the host and the declared types name. Those that a plan adds during the run are left out, since
    /// they may only lead to a secret.
    paths: Secrets,
    pub texts: SecretTexts,
    /// Whether a context may hold a record with unlisted members, which are secret wherever they are read.
    pub has_unlisted: bool,
    /// The addresses of the shared lists and maps that hold no such record. They stay valid because the run's
    /// `SharedStrings` keeps every stored value alive.
    searched: HashSet<usize>,
}

impl Secrecy {
    pub fn new(paths: Secrets) -> Self {
        Self {
            paths,
            texts: SecretTexts::default(),
            has_unlisted: false,
            searched: HashSet::new(),
        }
    }

    /// Looks for a record with unlisted members in a value that is being stored in a context.
    pub fn note_stored(&mut self, value: &Data) {
        let mut open = smallvec::SmallVec::<[_; 16]>::from_slice(&[value]);
        while let Some(data) = open.pop().filter(|_| !self.has_unlisted) {
            let mut is_new = || {
                is_unshared(data)
                    || data
                        .address()
                        .is_none_or(|address| self.searched.insert(address))
            };
            match data {
                Data::List(items) if is_new() => open.extend(items.iter()),
                Data::Map(entries) if is_new() => {
                    self.has_unlisted =
                        matches!(data.to_value(), Value::Map(map) if !map.unlisted().is_empty());
                    open.extend(entries.iter().map(|(_, member)| member));
                }
                // The inside of a host's object is not searched, since it may be endless.
                Data::Opaque(object) => {
                    self.has_unlisted =
                        matches!(object.shown(), Some(Value::Map(_) | Value::List(_)))
                }
                _ => {}
            }
        }
    }

    /// Learns the secrets in a value that belongs at `path` of the context.
    pub fn learn(&mut self, path: &[&str], value: &Data) {
        if self.paths.touches(&key_path(path)) {
            let context = path
                .iter()
                .rev()
                .fold(value.clone(), |inner, key| Data::map([(key, inner)]));
            self.texts.collect(&context, &self.paths);
        }
    }

    /// Learns the strings of `value` that `shown` masks, such as a secret in Base64. Returns how many bytes were new.
    pub fn learn_computed(&mut self, value: &Data, shown: &Data) -> usize {
        match (value, shown) {
            _ if value.address() == shown.address() => 0,
            // A string that holds a known secret needs only that part masked.
            (Data::Str(text), _) if text.len() <= LONGEST_COMPUTED && !self.holds_secret(text) => {
                self.texts.add(text);
                text.len()
            }
            (Data::List(items), Data::List(shown)) => items
                .iter()
                .zip(shown.iter())
                .map(|(item, shown)| self.learn_computed(item, shown))
                .sum(),
            (Data::Map(entries), Data::Map(_)) => entries
                .iter()
                .filter_map(|(key, value)| Some(self.learn_computed(value, shown.get(key)?)))
                .sum(),
            _ => 0,
        }
    }

    /// `shown` without the parts that `ty` declares secret, whose text it learns from `value`.
    pub fn mask_declared(&mut self, ty: &Type, value: &Data, shown: &Data) -> Data {
        ty.secret_paths()
            .into_iter()
            .fold(shown.clone(), |shown, path| {
                let masked = masked_at(&shown, &path.0);
                self.texts.collect(value, &Secrets::none().with(path));
                masked
            })
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        self.texts.mask(text) != text
    }
}

/// `data` with a mask in the place of whatever lies at `path`.
fn masked_at(data: &Data, path: &[Segment]) -> Data {
    match (data, path) {
        (_, []) => Secrets::MASK.into(),
        (Data::List(items), [Segment::Each | Segment::Index(_), rest @ ..]) => {
            Data::list(items.iter().map(|item| masked_at(item, rest)))
        }
        (Data::Map(entries), [first, rest @ ..]) => {
            Data::map(entries.iter().map(|(key, value)| {
                let is_on_path = first.as_key().is_none_or(|named| named == key);
                (
                    key,
                    if is_on_path {
                        masked_at(value, rest)
                    } else {
                        value.clone()
                    },
                )
            }))
        }
        _ => data.clone(),
    }
}
