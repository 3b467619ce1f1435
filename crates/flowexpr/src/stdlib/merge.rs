//! Makes a map from the members of others: `merge`, `deep_merge`, `pick` and `omit`.
//!
//! A host's record may have members that it does not list, and aliases. Those stay readable by name in the result, and
//! stay unlisted.

use super::maps::{entry_price, insert};
use crate::error::Error;
use crate::runtime::Machine;
use crate::value::meter::Meter;
use crate::value::{DeferredMerge, HostMap, Map, MapBuilder, Value, with_entries};

/// The names that a record answers to besides those that it lists.
struct FurtherNames<'a> {
    unlisted: Vec<(&'a str, Value<'a>)>,
    /// Each alias, with the key that it stands for.
    aliases: Vec<(&'a str, &'a str)>,
}

impl<'a> FurtherNames<'a> {
    #[inline]
    fn of(map: Map<'a>) -> Self {
        Self {
            unlisted: map.unlisted(),
            aliases: map.host().map_or_else(Vec::new, HostMap::aliases),
        }
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.unlisted.is_empty() && self.aliases.is_empty()
    }

    /// Makes the record of the `listed` entries and these names.
    #[cold]
    fn beside(self, m: &mut Machine<'a>, listed: Map<'a>) -> Result<Map<'a>, Error> {
        let mut unlisted = MapBuilder::new(0, m.arena());
        let mut aliases = MapBuilder::new(0, m.arena());
        // The result is a new object, so it does not take over a member that stands for the old one's identity.
        for (key, value) in self
            .unlisted
            .into_iter()
            .filter(|&member| !Map::is_identity(member))
        {
            insert(m, &mut unlisted, key, value)?;
        }
        for (alias, key) in self.aliases {
            insert(m, &mut aliases, alias, Value::Str(key))?;
        }
        let unlisted = unlisted.finish();
        let aliases = aliases.finish();
        let is_plain = unlisted.is_empty() && aliases.is_empty();
        Ok(if is_plain {
            listed
        } else {
            Map::record(listed, unlisted, aliases, m.arena())
        })
    }
}

/// Returns the entries of both maps, whose room the caller has paid for. Under a shared key, `resolve` gets the value of
/// `map` and then that of `other`.
#[inline(always)]
fn merge_with<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    other: Map<'a>,
    resolve: impl Fn(&mut Machine<'a>, Value<'a>, Value<'a>) -> Result<Value<'a>, Error>,
) -> Result<Map<'a>, Error> {
    let mut merged = MapBuilder::new(map.len() + other.len(), m.arena());
    with_entries!(map, |mut entries| entries
        .try_for_each(|(key, value)| insert(m, &mut merged, key, value)))?;
    with_entries!(other, |entries| for (key, value) in entries {
        m.meter.charge(entry_price(key))?;
        let entry = merged.entry(key);
        *entry = resolve(m, *entry, value)?;
    });
    let merged = merged
        .finish()
        .with_computed_keys(map.has_computed_keys() || other.has_computed_keys());
    let names = [map, other].map(FurtherNames::of);
    if names.iter().all(FurtherNames::is_empty) {
        Ok(merged)
    } else {
        merge_records(m, merged, other, names)
    }
}

pub(super) fn merge<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    other: Map<'a>,
) -> Result<Map<'a>, Error> {
    m.meter.charge_stored(map.len() + other.len())?;
    let Some(deferred) = DeferredMerge::of([map, other], m.arena()) else {
        return merge_with(m, map, other, |_, _, later| Ok(later));
    };
    for source in [map, other] {
        let pay = |key| m.meter.charge(entry_price(key));
        match source.host() {
            Some(host) => host.names().try_for_each(pay)?,
            None => source.keys().try_for_each(pay)?,
        }
    }
    Ok(deferred)
}

/// Merges as [`merge`] does, and two maps under one key in turn. `depth` maps lie around these.
pub(super) fn deep_merge<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    other: Map<'a>,
    depth: usize,
) -> Result<Map<'a>, Error> {
    m.meter.limits.enter(depth)?;
    m.meter.charge(8)?;
    m.meter.charge_stored(map.len() + other.len())?;
    merge_with(m, map, other, |m, earlier, later| match (earlier, later) {
        (Value::Map(earlier), Value::Map(later)) => {
            deep_merge(m, earlier, later, depth + 1).map(Value::Map)
        }
        _ => Ok(later),
    })
}

/// Adds the further names of two maps to their `merged` entries. Whatever name `other` answers to, it wins.
#[cold]
fn merge_records<'a>(
    m: &mut Machine<'a>,
    merged: Map<'a>,
    other: Map<'a>,
    [mut names, mut later]: [FurtherNames<'a>; 2],
) -> Result<Map<'a>, Error> {
    // A property is no part of its record's data, so it gives way to any member.
    later
        .unlisted
        .retain(|&(key, value)| !value.is_property() || merged.get(key).is_none());
    let mut shadows = MapBuilder::new(0, m.arena());
    for (key, value) in later
        .unlisted
        .iter()
        .copied()
        .chain(later.aliases.iter().map(|alias| (alias.0, Value::Null)))
    {
        insert(m, &mut shadows, key, value)?;
    }
    let mut listed_later = MapBuilder::new(0, m.arena());
    other
        .keys()
        .try_for_each(|key| insert(m, &mut listed_later, key, Value::Null))?;
    let shadows = shadows.finish();
    let listed_later = listed_later.finish();
    let mut listed = MapBuilder::new(0, m.arena());
    for (key, value) in merged.iter() {
        match shadows.get(key).filter(|_| listed_later.get(key).is_none()) {
            Some(winner) => _ = winner.is_present()?,
            None => insert(m, &mut listed, key, value)?,
        }
    }
    let is_kept = |key: &str| {
        listed_later.get(key).is_none() && shadows.get(key).is_none_or(Value::is_property)
    };
    names.unlisted.retain(|&(key, _)| is_kept(key));
    names.aliases.retain(|&(alias, _)| is_kept(alias));
    let (properties, members) = later
        .unlisted
        .into_iter()
        .partition::<Vec<_>, _>(|member| member.1.is_property());
    names.unlisted = [properties, names.unlisted, members].concat();
    names.aliases.extend(later.aliases);
    names.beside(
        m,
        listed
            .finish()
            .with_computed_keys(merged.has_computed_keys()),
    )
}

/// Returns the members that `keys` name if `keeps_named`, and otherwise all the others.
pub(super) fn select<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    keys: Value<'a>,
    keeps_named: bool,
) -> Result<Map<'a>, Error> {
    let mut named = MapBuilder::new(0, m.arena());
    let mut names = FurtherNames::of(map);
    let keys = keys.list()?;
    for key in keys.iter() {
        insert(m, &mut named, key.string()?, Value::Null)?;
    }
    for &(alias, key) in &names.aliases {
        m.meter.charge(1)?;
        if named.has(alias) {
            insert(m, &mut named, key, Value::Null)?;
        }
    }
    let named = named.finish();
    let mut selected = MapBuilder::new(0, m.arena());
    let is_kept = |key: &str| named.get(key).is_some() == keeps_named;
    for (key, value) in map.iter() {
        m.meter.charge(1 + Meter::bytes_price(key.len()))?;
        if is_kept(key) {
            insert(m, &mut selected, key, value)?;
        }
    }
    let selected = selected
        .finish()
        .with_computed_keys(map.has_computed_keys());
    if keeps_named && selected.len() < named.len() {
        // A member that the host does not read, such as a getter, must not be passed over as absent.
        named
            .keys()
            .filter(|key| selected.get(key).is_none())
            .try_for_each(|key| map.has(key).map(drop))?;
    }
    m.meter.charge_items(names.unlisted.len())?;
    names.unlisted.retain(|&(key, _)| is_kept(key));
    names.aliases.retain(|&(_, key)| is_kept(key));
    if names.is_empty() {
        Ok(selected)
    } else {
        names.beside(m, selected)
    }
}
