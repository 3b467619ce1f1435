//! Works out the types of the elements of lists and the members of maps.

use super::kinds::Kinds;
use super::ty::{Detail, LiteralKey, Ty, TypeArena};
use crate::types::graph::{ANY, MapType, NEVER, TypeNode};
use crate::value::{Key, position_in};

/// The values of a map with more declared keys than this are `json`, so that its size costs no time.
const MAX_PROPERTIES: usize = 256;

/// What a type says about a key, from the most to the least permissive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum KeyStatus {
    /// The type names the key.
    Named,
    /// The type allows any key.
    Open,
    /// The type has other `properties`, and does not say whether more keys are allowed.
    Unlisted,
    Forbidden,
}

impl<'t> LiteralKey<'t> {
    pub fn of(key: &'t Key) -> Self {
        key.name()
            .map_or_else(|| Self::Index(key.index().unwrap_or(0)), Self::Name)
    }

    /// Returns the kind of value that has such keys.
    pub fn container(self) -> Kinds {
        if let Self::Name(_) = self {
            Kinds::MAP
        } else {
            Kinds::LIST
        }
    }
}

impl<'t> Ty<'t> {
    /// Returns the declaration, if this is the type of a declared map.
    pub fn declared_map(self) -> Option<&'t MapType> {
        let Detail::Declared(graph, id) = *self.detail else {
            return None;
        };
        if let TypeNode::Map(map) = graph.node(id) {
            Some(map)
        } else {
            None
        }
    }

    /// Adds the declared keys to `keys`, until it holds about `most`.
    pub fn add_keys(self, keys: &mut Vec<&'t str>, most: usize) {
        for alternative in self.alternatives() {
            match *alternative.detail {
                _ if keys.len() >= most => return,
                Detail::Refined { base, .. } => base.add_keys(keys, most),
                Detail::Both(first, second) => {
                    first.add_keys(keys, most);
                    second.add_keys(keys, most);
                }
                _ => keys.extend(
                    alternative
                        .declared_map()
                        .iter()
                        .flat_map(|map| map.properties.keys().take(most)),
                ),
            }
        }
    }
}

impl<'t> TypeArena<'t> {
    /// Returns the type under `literal_key` in those alternatives that can have such a key, and what they
    /// say about the key.
    pub fn member(&self, within: Ty<'t>, literal_key: LiteralKey<'t>) -> (Ty<'t>, KeyStatus) {
        let mut status = None::<KeyStatus>;
        let member = self.union(within.only(literal_key.container()).alternatives().map(
            |alternative| {
                let (member, own) = self.member_of_one(alternative, literal_key);
                status = Some(status.map_or(own, |best| best.min(own)));
                member
            },
        ));
        (member, status.unwrap_or(KeyStatus::Open))
    }

    /// As `member`, for a type that is no union.
    fn member_of_one(&self, within: Ty<'t>, literal_key: LiteralKey<'t>) -> (Ty<'t>, KeyStatus) {
        let member = match (within.detail, literal_key) {
            _ if !self.spend(1) => Ty::JSON,
            (&Detail::Refined { key, member, .. }, _) if key == literal_key => {
                return (member, KeyStatus::Named);
            }
            (&Detail::Refined { base, .. }, _) => return self.member_of_one(base, literal_key),
            (&Detail::Both(first, second), _) => {
                let (first, one) = self.member(first, literal_key);
                let (second, other) = self.member(second, literal_key);
                let is_named =
                    one.min(other) == KeyStatus::Named && one.max(other) != KeyStatus::Forbidden;
                return (
                    self.both(first, second),
                    if is_named {
                        KeyStatus::Named
                    } else {
                        one.max(other)
                    },
                );
            }
            (&Detail::Declared(graph, id), _) => match (graph.node(id), literal_key) {
                (TypeNode::Map(map), LiteralKey::Name(name)) => {
                    let Some(named) = self.nodes_named(map, name) else {
                        return (Ty::JSON, KeyStatus::Open);
                    };
                    let types = named.iter().map(|&id| self.unfold(graph, id));
                    return match (
                        types.reduce(|first, second| self.both(first, second)),
                        map.additional,
                    ) {
                        (Some(member), _) => (member, KeyStatus::Named),
                        (None, Some(NEVER)) => (Ty::NEVER, KeyStatus::Forbidden),
                        (None, None) if !map.properties.is_empty() => {
                            (Ty::JSON, KeyStatus::Unlisted)
                        }
                        (None, other) => {
                            (self.unfold(graph, other.unwrap_or(ANY)), KeyStatus::Open)
                        }
                    };
                }
                (TypeNode::List(list), LiteralKey::Index(index @ 0..)) => {
                    self.unfold(graph, list.at(usize::try_from(index).unwrap_or(usize::MAX)))
                }
                _ => self.any_of_one(within),
            },
            (Detail::Tuple(items), LiteralKey::Index(index)) => {
                position_in(index, items.len()).map_or(Ty::NEVER, |at| items[at])
            }
            (Detail::Record(fields), LiteralKey::Name(name)) if self.spend(fields.len() / 8) => {
                fields
                    .iter()
                    .find(|field| field.0 == name)
                    .map_or(Ty::NEVER, |field| field.1)
            }
            _ => self.any_of_one(within),
        };
        (member, KeyStatus::Open)
    }

    pub fn element(&self, list: Ty<'t>) -> Ty<'t> {
        self.any_member(list.only(Kinds::LIST))
    }

    /// Returns the union of the elements and values of `within`, which must have only the kinds
    /// list and map.
    pub fn any_member(&self, within: Ty<'t>) -> Ty<'t> {
        if within.is_plain() {
            return if within.is_never() {
                Ty::NEVER
            } else {
                Ty::JSON
            };
        }
        self.union(
            within
                .alternatives()
                .map(|alternative| self.any_of_one(alternative)),
        )
    }

    /// As `any_member`, for a type that is no union.
    fn any_of_one(&self, within: Ty<'t>) -> Ty<'t> {
        match *within.detail {
            _ if !self.spend(1) => Ty::JSON,
            Detail::List {
                element: member, ..
            }
            | Detail::Map(member) => member,
            Detail::Tuple(items) if self.spend(items.len()) => self.union(items.iter().copied()),
            Detail::Record(fields) if self.spend(fields.len()) => {
                self.union(fields.iter().map(|field| field.1))
            }
            Detail::Refined { base, .. } => self.any_of_one(base),
            Detail::Both(first, second) => {
                self.both(self.any_member(first), self.any_member(second))
            }
            Detail::Declared(graph, id) => match graph.node(id) {
                TypeNode::List(list) if self.spend(list.prefix.len()) => self.union(
                    list.prefix
                        .iter()
                        .chain([&list.items])
                        .map(|&id| self.unfold(graph, id)),
                ),
                TypeNode::Map(map)
                    if map.properties.len() <= MAX_PROPERTIES && map.patterns.is_empty() =>
                {
                    let ids = map
                        .properties
                        .iter()
                        .map(|(_, &id)| id)
                        .chain([map.additional.unwrap_or(ANY)]);
                    self.union(ids.map(|id| self.unfold(graph, id)))
                }
                TypeNode::Map(map) if map.properties.is_empty() && map.patterns.len() == 1 => self
                    .union(
                        [map.patterns[0].1, map.additional.unwrap_or(ANY)]
                            .map(|id| self.unfold(graph, id)),
                    ),
                _ => Ty::JSON,
            },
            _ => Ty::JSON,
        }
    }

    /// Returns whether every map of this type has the key `name`, or `None` if nothing is known of
    /// its keys.
    pub fn has_key(&self, map: Ty<'t>, name: &str) -> Option<bool> {
        match *map.detail {
            _ if !self.spend(1) => None,
            Detail::Record(fields) if self.spend(fields.len() / 8) => {
                Some(fields.iter().any(|field| field.0 == name))
            }
            Detail::Refined {
                key: LiteralKey::Name(key),
                ..
            } if key == name => Some(true),
            Detail::Refined { base, .. } => self.has_key(base, name),
            Detail::Both(first, second) => {
                self.has_key(first, name).max(self.has_key(second, name))
            }
            Detail::Map(_) => Some(false),
            _ => {
                let required = &map.declared_map()?.required;
                self.spend(required.len() / 8)
                    .then(|| required.iter().any(|key| key == name))
            }
        }
    }
}
