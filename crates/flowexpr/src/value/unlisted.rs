//! What a record has besides the entries that it lists.

use super::{Data, Table};

/// The parts of a record that only a copy takes along. [`HostMap`](super::HostMap) describes each of them.
pub struct Unlisted<'k, T> {
    /// The members that can be read by name alone.
    pub members: Vec<(&'k str, T)>,
    /// Each alias, with the key that it stands for.
    pub aliases: Vec<(&'k str, &'k str)>,
    /// What the record counts as against a declared type.
    pub serialized: Option<T>,
}

impl<T> Unlisted<'_, T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty() && self.aliases.is_empty() && self.serialized.is_none()
    }
}

impl<T> Default for Unlisted<'_, T> {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            aliases: Vec::new(),
            serialized: None,
        }
    }
}

/// [`Unlisted`] as a [`DataMap`](super::DataMap) owns it.
#[derive(Clone)]
pub(super) struct StoredUnlisted {
    pub members: Table<Data>,
    pub aliases: Table<Box<str>>,
    pub serialized: Option<Data>,
}

impl StoredUnlisted {
    pub fn new(
        Unlisted {
            members,
            aliases,
            serialized,
        }: Unlisted<'_, Data>,
    ) -> Self {
        let aliases = aliases
            .into_iter()
            .map(|(alias, key)| (alias, key.into()))
            .collect();
        Self {
            members: members.into_iter().collect(),
            aliases,
            serialized,
        }
    }

    /// Finds an unlisted member by its key, or any member by an alias. The caller has already searched `listed`.
    pub fn get<'d>(&'d self, key: &str, listed: &'d Table<Data>) -> Option<&'d Data> {
        let by_alias = || {
            self.aliases
                .get(key)
                .and_then(|key| listed.get(key).or_else(|| self.members.get(key)))
        };
        let any_name = || {
            self.members
                .get("*")
                .filter(|member| matches!(member, Data::Opaque(any) if any.is_property()))
        };
        self.members.get(key).or_else(by_alias).or_else(any_name)
    }
}
