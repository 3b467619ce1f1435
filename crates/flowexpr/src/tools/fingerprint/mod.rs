//! Fingerprints tell values apart without depending on the secrets in them.
//!
//! A value's fingerprint is the value itself, with a *seal* in the place of each secret part. The seal of a secret in the
//! context is the hash of its path. The seal of a computed secret is the hash of its recipe: the functions that made it,
//! and the fingerprints of what went into them. So `/pay/zed?key=SECRET` and `/pay/amy?key=SECRET` differ, even in
//! Base64. No secret is ever hashed, which is why none can be guessed from a fingerprint and any can be rotated.

mod digest;
mod memo;
mod recipe;

use std::collections::BTreeMap;

use self::digest::Digests;
use self::memo::Memo;
use crate::analysis::Secrets;
use crate::base::Segment;
use crate::value::print::labelled_digest;
use crate::value::{Context, Data, HostMap, position_in};

/// What the text of a seal starts with.
const SEAL: &str = "\0sealed ";

/// The fingerprints of values that were computed and then put into a context, by their paths.
pub type Derived = BTreeMap<Vec<String>, Data>;

/// What a program was evaluated on.
#[derive(Clone, Copy)]
pub struct Evaluation<'e> {
    /// The context.
    pub context: &'e Context,
    /// All that is secret in it, whether declared or computed.
    pub secrets: &'e Secrets,
    /// What stands for the computed ones.
    pub derived: &'e Derived,
    /// Whether the program read a member that its record does not list. The tree does not tell where.
    pub reads_unlisted: bool,
}

/// Makes fingerprints and their digests. A part that many values share costs it time only once.
pub struct Fingerprinter {
    declared: Secrets,
    digests: Digests,
    /// The fingerprints of lists and maps that hold secrets, each with the place that it was made for.
    holders: Memo<(Place, Data)>,
}

/// A path in a context, with the secrets at and under it.
#[derive(Clone, PartialEq)]
struct Place {
    path: Vec<Segment>,
    secrets: Vec<Secrets>,
}

impl Place {
    fn top(secrets: &Secrets) -> Self {
        Self {
            path: Vec::new(),
            secrets: vec![secrets.clone()],
        }
    }

    fn is_secret(&self) -> bool {
        self.secrets.iter().any(|secrets| secrets.is_secret)
    }

    /// Returns the place under `step`. A secret path may name a key by any of its `aliases`.
    fn under(&self, step: Segment, aliases: &[(&str, &str)]) -> Self {
        let mut names = vec![step.clone()];
        if let Segment::Key(key) = &step {
            names.extend(
                aliases
                    .iter()
                    .filter(|(_, own)| own == key)
                    .map(|&(alias, _)| Segment::key(alias)),
            );
        }
        let mut secrets = Vec::new();
        for outer in &self.secrets {
            if outer.is_secret {
                secrets.push(outer.clone());
            } else if step.is_position() {
                // Positions shift and count from either end, so any number stands for any other.
                secrets.extend(
                    outer
                        .under
                        .iter()
                        .filter(|(branch, _)| branch.is_position())
                        .map(|(_, it)| it.clone()),
                );
            } else {
                secrets.extend(
                    names
                        .iter()
                        .chain([&Segment::Each])
                        .filter_map(|name| outer.under.get(name))
                        .cloned(),
                );
            }
        }
        Self {
            path: [&self.path[..], &[step]].concat(),
            secrets,
        }
    }
}

impl Fingerprinter {
    /// `declared` are the paths that the host and the types call secret.
    pub fn new(declared: Secrets) -> Self {
        Self {
            declared,
            digests: Digests::default(),
            holders: Memo::default(),
        }
    }

    /// Returns the SHA-256 digest of a fingerprint, in hexadecimal.
    pub fn digest(&mut self, fingerprint: &Data) -> String {
        labelled_digest(&self.digests.of(fingerprint)).split_off("sha256:".len())
    }

    /// Returns the fingerprint of the element at `position` of a list that has `fingerprint`.
    pub fn element(&mut self, fingerprint: &Data, position: usize) -> Data {
        match fingerprint {
            Data::List(items) if position < items.len() => items[position].clone(),
            _ => self.seal([fingerprint.clone(), Data::Int(position as i64)]),
        }
    }

    /// Seals those parts of `fingerprint` that are declared secret if it lies at `path` of a context.
    pub fn at(&mut self, path: &[impl AsRef<str>], fingerprint: &Data) -> Data {
        let place = self.declared_place(path);
        self.sealed(fingerprint, &place)
    }

    /// Seals those parts of `fingerprint` that `secrets` names.
    pub fn without(&mut self, secrets: &Secrets, fingerprint: &Data) -> Data {
        self.sealed(fingerprint, &Place::top(secrets))
    }

    fn declared_place(&self, path: &[impl AsRef<str>]) -> Place {
        path.iter().fold(Place::top(&self.declared), |place, key| {
            place.under(Segment::key(key.as_ref()), &[])
        })
    }

    fn seal(&mut self, parts: impl IntoIterator<Item = Data>) -> Data {
        [SEAL, &self.digest(&Data::list(parts))]
            .concat()
            .as_str()
            .into()
    }

    /// Returns `value`, which lies at `place`, with its secrets sealed.
    fn sealed(&mut self, value: &Data, place: &Place) -> Data {
        if place.secrets.is_empty() || is_seal(value) {
            return value.clone();
        }
        if place.is_secret() {
            return self.seal(place.path.iter().map(step_as_data));
        }
        if let Some((_, fingerprint)) = self.holders.get(value).filter(|(known, _)| known == place)
        {
            return fingerprint.clone();
        }
        let (fingerprint, count) = match value {
            Data::List(items) => {
                let at = |position| place.under(Segment::Index(position as i64), &[]);
                let sealed = items
                    .iter()
                    .enumerate()
                    .map(|(position, item)| self.sealed(item, &at(position)));
                (Data::list(sealed), items.len())
            }
            Data::Map(map) => {
                let aliases = map.aliases();
                let at = |key: &str| place.under(Segment::key(key), &aliases);
                (
                    Data::map(
                        map.iter()
                            .map(|(key, member)| (key, self.sealed(member, &at(key)))),
                    ),
                    map.len(),
                )
            }
            Data::Opaque(_) => return self.sealed(&shown(value), place),
            _ => return value.clone(),
        };
        self.holders.insert(
            value,
            (place.clone(), fingerprint.clone()),
            128 * count as u64,
        );
        fingerprint
    }

    /// Returns the fingerprint of what lies at `path` of the context. Where the path leaves the listed data, as it does
    /// at an alias or a missing key, it is sealed together with the last value that it reached.
    fn look_up(&mut self, evaluation: Evaluation<'_>, path: &[Segment]) -> Data {
        let keys: Vec<_> = path
            .iter()
            .map_while(Segment::as_key)
            .map(str::to_owned)
            .collect();
        let derived =
            (1..=keys.len()).find_map(|length| evaluation.derived.get_key_value(&keys[..length]));
        let (mut value, mut place) = match derived {
            Some((keys, fingerprint)) => (fingerprint, self.declared_place(keys)),
            None => (evaluation.context.as_data(), Place::top(evaluation.secrets)),
        };
        while let Some(step) = path.get(place.path.len()).filter(|_| !place.is_secret()) {
            (value, place) = match (value, step) {
                (Data::Map(map), Segment::Key(key)) if let Some(member) = map.listed(key) => {
                    (member, place.under(step.clone(), &map.aliases()))
                }
                (Data::List(items), Segment::Index(index))
                    if let Some(at) = position_in(*index, items.len()) =>
                {
                    (&items[at], place.under(Segment::Index(at as i64), &[]))
                }
                _ if place.path.is_empty() => return self.seal(path.iter().map(step_as_data)),
                _ => break,
            };
        }
        let (reached, rest) = path.split_at(place.path.len());
        let mut fingerprint = self.sealed(value, &place);
        if let Some(keys) = keys.get(..reached.len()).filter(|_| derived.is_none()) {
            fingerprint = self.with_derived(fingerprint, keys, evaluation.derived);
        }
        if rest.is_empty() {
            fingerprint
        } else {
            self.seal(
                [fingerprint]
                    .into_iter()
                    .chain(rest.iter().map(step_as_data)),
            )
        }
    }

    /// Puts the fingerprints of the computed values under `keys` into that of the map there.
    fn with_derived(&mut self, fingerprint: Data, keys: &[String], derived: &Derived) -> Data {
        let Ok(mut whole) = Context::try_from(fingerprint.clone()) else {
            return fingerprint;
        };
        for (path, inner) in derived
            .range(keys.to_vec()..)
            .take_while(|(path, _)| path.starts_with(keys))
        {
            // If the path leads through a seal, that stands for the value.
            _ = whole.set(&path[keys.len()..], self.at(path, inner));
        }
        whole.as_data().clone()
    }
}

fn is_seal(data: &Data) -> bool {
    data.as_str()
        .is_some_and(|text| text.len() == SEAL.len() + 64 && text.starts_with(SEAL))
}

fn step_as_data(step: &Segment) -> Data {
    match step {
        Segment::Key(key) => key.as_str().into(),
        Segment::Index(index) => Data::Int(*index),
        _ => Data::Null,
    }
}

/// Returns the plain data that reports show for an object of the host's, or null.
fn shown(object: &Data) -> Data {
    let Data::Opaque(object) = object else {
        return object.clone();
    };
    let copy = object.shown().and_then(|shown| Data::copy_of(&shown).ok());
    copy.filter(|copy| !matches!(copy, Data::Opaque(_)))
        .unwrap_or_default()
}
