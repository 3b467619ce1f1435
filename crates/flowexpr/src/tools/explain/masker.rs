//! Masks the text of secrets in values, keeping shared what they share.

use std::borrow::Cow;
use std::collections::HashMap;

use super::SecretTexts;
use crate::value::{Data, DataList, DataMap};

/// A shorter string is searched again faster than it is remembered.
const REMEMBERED_BYTES: usize = 64;

/// Masks [`SecretTexts`] in many values. A list, map or string that several of them share is searched once and
/// stays shared, and one that holds no secret is not copied.
pub struct Masker<'t> {
    texts: &'t SecretTexts,
    /// The masked form of each list, map or long string, by its address. The original is kept so
    /// that no other value gets that address.
    done: HashMap<usize, (Data, Option<Data>)>,
}

impl<'t> Masker<'t> {
    /// A masker that has seen no value yet.
    pub fn new(texts: &'t SecretTexts) -> Self {
        Self {
            texts,
            done: HashMap::new(),
        }
    }

    /// `data` with the secrets in its strings and keys masked. A number whose digits hold one becomes a string.
    /// Keys that become equal are numbered, as in `*** (2)`, so that no entry is lost.
    pub fn mask(&mut self, data: &Data) -> Data {
        let masked = if self.texts.is_empty() {
            None
        } else {
            self.changed(data)
        };
        masked.unwrap_or_else(|| data.clone())
    }

    /// Returns the masked value, or `None` if it holds no secret.
    fn changed(&mut self, data: &Data) -> Option<Data> {
        match data {
            Data::Str(text) if text.len() < REMEMBERED_BYTES => self.text(text),
            Data::Str(text) => self.once(data, |masker| masker.text(text)),
            Data::List(list) => self.once(data, |masker| masker.list(list)),
            Data::Map(map) => self.once(data, |masker| masker.map(map)),
            Data::Opaque(object) => self.changed(&Data::copy_of(&object.shown()?).ok()?),
            Data::Null | Data::Bool(_) => None,
            _ if self.texts.may_match_scalars => self.text(data.to_string().trim_matches('"')),
            _ => None,
        }
    }

    /// Calls `mask` for a string, list or map, unless its result is known already.
    fn once(&mut self, data: &Data, mask: impl FnOnce(&mut Self) -> Option<Data>) -> Option<Data> {
        let address = data.address()?;
        if let Some((_, masked)) = self.done.get(&address) {
            return masked.clone();
        }
        let masked = mask(self);
        self.done.insert(address, (data.clone(), masked.clone()));
        masked
    }

    fn text(&self, text: &str) -> Option<Data> {
        match self.texts.mask(text) {
            Cow::Owned(masked) => Some(masked.into()),
            Cow::Borrowed(_) => None,
        }
    }

    fn list(&mut self, list: &DataList) -> Option<Data> {
        let (at, first) = list
            .iter()
            .enumerate()
            .find_map(|(at, item)| Some((at, self.changed(item)?)))?;
        let rest = list[at + 1..].iter().map(|item| self.mask(item));
        Some(Data::list(
            list[..at].iter().cloned().chain([first]).chain(rest),
        ))
    }

    fn map(&mut self, map: &DataMap) -> Option<Data> {
        let changes: Vec<_> = map
            .iter()
            .map(|(key, value)| (self.texts.mask(key), self.changed(value)))
            .collect();
        if changes
            .iter()
            .all(|change| matches!(change, (Cow::Borrowed(_), None)))
        {
            return None;
        }
        let mut counts = HashMap::<String, usize>::new();
        let mut unused = |key: String| loop {
            let count = counts
                .entry(key.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1);
            let name = if *count == 1 {
                key.clone()
            } else {
                format!("{key} ({count})")
            };
            if map.get(&name).is_none() && (name == key || counts.insert(name.clone(), 1).is_none())
            {
                break name;
            }
        };
        Some(Data::map(changes.into_iter().zip(map.iter()).map(
            |((key, masked), (_, value))| {
                let key = if let Cow::Owned(key) = key {
                    Cow::Owned(unused(key))
                } else {
                    key
                };
                (key, masked.unwrap_or_else(|| value.clone()))
            },
        )))
    }
}
