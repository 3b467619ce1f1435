//! Checks the contract's bounds on programs, contexts and values.
//!
//! The size of a value is the length of its JSON text. Measuring that exactly is slow, so each check first tries a
//! cheap estimate from above, and measures only near the bound. The inlined functions run for every value that an op
//! builds.

use bumpalo::Bump;

use super::errors;
use crate::base::Limits;
use crate::base::suggest::Hint;
use crate::error::{Error, Phase};
use crate::runtime::Scratch;
use crate::syntax::Gate;
use crate::value::{
    AnyRef, Bounds, Data, HostMap, Key, List, Map, Measure, Projection, Value, with_values,
};

/// One of the contract's upper bounds.
#[derive(Clone, Copy)]
pub(crate) struct Bound {
    /// The contract's name for the bound, which errors repeat.
    name: &'static str,
    pub max: usize,
}

pub(crate) const PROGRAM_BYTES: Bound = Bound::new("program-bytes", 16_384);
pub(super) const PROGRAM_NODES: Bound = Bound::new("program-nodes", 512);
pub(super) const PROGRAM_DEPTH: Bound = Bound::new("program-depth", 16);
pub(super) const VALUE_BYTES: Bound = Bound::new("value-bytes", 262_144);
pub(super) const VALUE_DEPTH: Bound = Bound::new("value-depth", 32);
pub(super) const LIST_LEN: Bound = Bound::new("list-len", 1_024);
pub(super) const OBJECT_KEYS: Bound = Bound::new("object-keys", 256);
pub(super) const STRING_BYTES: Bound = Bound::new("string-bytes", 65_536);
const ENV_BYTES: Bound = Bound::new("env-bytes", 262_144);
const OUTPUT_BYTES: Bound = Bound::new("output-bytes", 65_536);
const BUDGET: Bound = Bound::new("fuel budget must be an integer in [0, 1000000]", 1_000_000);

impl Bound {
    const fn new(name: &'static str, max: usize) -> Self {
        Self { name, max }
    }
    #[inline]
    pub fn check(self, amount: usize) -> Result<(), Error> {
        if amount <= self.max {
            Ok(())
        } else {
            Err(self.exceeded())
        }
    }

    /// Makes the error for an amount above this bound.
    #[cold]
    pub fn exceeded(self) -> Error {
        Error::limit("a bound of the contract is passed", self.name, self.max)
    }

    /// Checks the size of `value`, measuring it only if it could be too large.
    #[inline]
    pub fn check_size(self, value: Value<'_>) -> Result<(), Error> {
        if room_after(value, self.max, VALUE_DEPTH.max).is_some() {
            Ok(())
        } else {
            self.check(size(value.aside()))
        }
    }
}

/// Subtracts an estimate of the size of `value` from `room`. Returns `None` if it may not fit, or is deeper than
/// `levels`. A list or map that was just built is looked at only once, so this is cheaper than measuring it.
#[inline(always)]
fn room_after(value: Value<'_>, room: usize, levels: usize) -> Option<usize> {
    match value {
        Value::List(list) if list.stored().is_none() => {
            room_after_list(list, room, levels.checked_sub(1)?)
        }
        Value::Map(map) if map.stored().is_none() => {
            room_after_map(map, room, levels.checked_sub(1)?)
        }
        _ => room.checked_sub(size_at_most(value)),
    }
}

fn room_after_list(list: List<'_>, room: usize, levels: usize) -> Option<usize> {
    let mut room = room.checked_sub(2 + list.len())?;
    with_values!(list, |items| for item in items {
        room = room_after(item, room, levels)?;
    });
    Some(room)
}

fn room_after_map(map: Map<'_>, room: usize, levels: usize) -> Option<usize> {
    let mut room = room.checked_sub(2)?;
    for (key, item) in map.iter() {
        room = room_after(
            item,
            room.checked_sub(size_at_most(Value::Str(key)) + 2)?,
            levels,
        )?;
    }
    Some(room)
}

/// Makes the error for a fuel budget that the contract does not allow.
fn bad_budget() -> Error {
    let mut error = BUDGET.exceeded().in_phase(Phase::Check);
    error.diagnostic_mut().message = format!("the {}", BUDGET.name);
    error
}

/// Returns the exact size of `value`.
pub(super) fn size(value: Value<'_>) -> usize {
    Measure::of(value).size as usize
}

/// Returns the size of a list or map, or an estimate from above for a scalar.
#[inline(always)]
fn size_at_most(value: Value<'_>) -> usize {
    match value {
        // An escape takes at most six bytes for one.
        Value::Str(text) => 6 * text.len() + 2,
        Value::List(_) | Value::Map(_) => size(value.aside()),
        // No number, bool or null has a longer text.
        _ => 40,
    }
}

/// Checks that `value` may become an element of a list or object.
#[inline(always)]
pub(super) fn check_nesting(value: Value<'_>) -> Result<(), Error> {
    if let Value::List(_) | Value::Map(_) = value {
        VALUE_DEPTH.check(usize::from(Measure::of(value.aside()).depth) + 1)
    } else {
        Ok(())
    }
}

/// Counts the size of a growing list or object. The count is an estimate from above until it nears the bound, and is
/// exact from then on.
pub(super) struct SizeCounter {
    bytes: usize,
    is_exact: bool,
}

impl SizeCounter {
    pub fn new() -> Self {
        Self {
            bytes: 1,
            is_exact: false,
        }
    }

    /// Counts `value`, which comes after `earlier` in a list.
    #[inline(always)]
    pub fn add_element(&mut self, earlier: &[Value<'_>], value: &Value<'_>) -> Result<(), Error> {
        self.add(value, 1, || {
            earlier.iter().map(|&value| size(value) + 1).sum()
        })
    }

    /// Counts the last of an object's `fields`: its key, and then its value, which must not be too deep.
    #[inline(always)]
    pub fn add_field(&mut self, fields: &[(&str, Value<'_>)]) -> Result<(), Error> {
        let Some(((key, value), earlier)) = fields.split_last() else {
            return Ok(());
        };
        let before = || {
            earlier
                .iter()
                .map(|&(key, value)| size(Value::Str(key)) + 2 + size(value))
                .sum()
        };
        self.add(&Value::Str(key), 2, before)?;
        check_nesting(*value)?;
        self.add(value, 0, || before() + size(Value::Str(key)) + 2)
    }

    /// Counts `value` and its punctuation. `before` measures all that was counted so far.
    #[inline(always)]
    fn add(
        &mut self,
        value: &Value<'_>,
        punctuation: usize,
        before: impl FnOnce() -> usize,
    ) -> Result<(), Error> {
        let estimate = self.bytes + size_at_most(*value) + punctuation;
        if estimate <= VALUE_BYTES.max && !self.is_exact {
            self.bytes = estimate;
            return Ok(());
        }
        std::hint::cold_path();
        if !self.is_exact {
            self.is_exact = true;
            self.bytes = 1 + before();
        }
        self.bytes += size(value.aside()) + punctuation;
        VALUE_BYTES.check(self.bytes)
    }
}

/// Reports the first bound that a part of `value` exceeds, in the contract's order: parents first, then the entries in
/// the byte order of their keys. `depth` counts the lists and maps around `value`.
pub(super) fn check_parts(value: Value<'_>, depth: usize) -> Result<(), Error> {
    match value {
        Value::Str(text) => STRING_BYTES.check(text.len()),
        Value::List(list) => {
            VALUE_DEPTH
                .check(depth + 1)
                .and(LIST_LEN.check(list.len()))?;
            list.iter()
                .try_for_each(|item| check_parts(item, depth + 1))
        }
        Value::Map(map) => {
            VALUE_DEPTH
                .check(depth + 1)
                .and(OBJECT_KEYS.check(map.len()))?;
            // The context's own names are not values, and so have no bound of their own.
            let check_key = |key: &str| {
                if depth == 0 {
                    Ok(())
                } else {
                    STRING_BYTES.check(key.len())
                }
            };
            entries_in_byte_order(map)
                .into_iter()
                .try_for_each(|(key, item)| {
                    check_key(key).and_then(|()| check_parts(item, depth + 1))
                })
        }
        _ => Ok(()),
    }
}

pub(super) fn entries_in_byte_order(map: Map<'_>) -> Vec<(&str, Value<'_>)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|&(key, _)| key);
    entries
}

/// The engine calls these checks before and after each run.
pub(super) static GATE: Gate = Gate {
    usual_fuel: 10_000,
    bounds: Bounds {
        context_bytes: ENV_BYTES.max,
        result_bytes: OUTPUT_BYTES.max,
        text_bytes: STRING_BYTES.max,
        list_length: LIST_LEN.max,
        map_length: OBJECT_KEYS.max,
        depth: VALUE_DEPTH.max,
        fuel: BUDGET.max,
    },
    passes,
    admit,
    release: |&result| OUTPUT_BYTES.check_size(result),
};

/// Returns whether the measure of a context shows that it keeps every bound.
#[inline]
fn is_within_bounds(env: Measure) -> bool {
    env.size as usize <= ENV_BYTES.max
        && usize::from(env.depth) <= VALUE_DEPTH.max
        && usize::from(env.longest_list) <= LIST_LEN.max
        && usize::from(env.widest_map) <= OBJECT_KEYS.max
        && env.longest_text as usize <= STRING_BYTES.max
}

/// Returns true if a prepared context is already known to keep every bound and to have all `names`, so that [`admit`]
/// can be skipped.
fn passes(env: &Data, names: &[Key], fuel: u64) -> bool {
    matches!(env, Data::Map(map) if map.measure.get().is_some_and(|&measure| is_within_bounds(measure)))
        && fuel <= BUDGET.max as u64
        && names.iter().all(|name| env.step(name).is_some())
}

/// Checks a context, the `names` that it must have and the budget. Returns the context to run on, which is a copy if
/// the original is the host's: of all of it, or of the `projection` if the host vouches for the bounds.
fn admit<'a>(
    context: AnyRef<'a>,
    names: &[Key],
    projection: &Projection,
    fuel: u64,
    scratch: &'a Scratch,
) -> Result<AnyRef<'a>, Error> {
    let roots = context.value().map()?;
    let is_vouched = roots
        .host()
        .is_some_and(|host| host.is_within(&GATE.bounds));
    if !is_vouched {
        OBJECT_KEYS.check(roots.len())?;
    }
    let context = match roots.host() {
        Some(host) if host.stored().is_none() => {
            let mut copier = ContextCopier {
                arena: scratch.arena(),
                room: ENV_BYTES.max,
            };
            let needed = if is_vouched {
                projection
            } else {
                Projection::whole()
            };
            AnyRef::Value(copier.select(context.value(), needed, 0)?)
        }
        _ => context,
    };
    let measure = Measure::of(context.value());
    if !is_within_bounds(measure) {
        ENV_BYTES
            .check(measure.size as usize)
            .and(VALUE_DEPTH.check(measure.depth.into()))?;
        check_parts(context.value(), 0)?;
    }
    if let Some((name, span)) = names
        .iter()
        .filter_map(|key| Some((key.name()?, key.span)))
        .find(|(name, _)| roots.get(name).is_none())
    {
        let hint = Hint::among(name, "names", || roots.keys());
        return Err(errors::unbound(name, true)
            .with_hint(hint)
            .in_phase(Phase::Check)
            .at(span));
    }
    if fuel <= BUDGET.max as u64 {
        Ok(context)
    } else {
        Err(bad_budget())
    }
}

/// Copies the host's lists and maps to ones that can remember their measures.
struct ContextCopier<'a> {
    arena: &'a Bump,
    /// The bytes left of the bound on a context. Each element and key takes at least one, so the copy is bounded too.
    room: usize,
}

impl<'a> ContextCopier<'a> {
    #[inline(always)]
    /// Copies `value`, but of a map only the entries that are `needed`.
    fn select(
        &mut self,
        value: Value<'a>,
        needed: &Projection,
        depth: usize,
    ) -> Result<Value<'a>, Error> {
        let (Value::Map(map), false, None) = (value, needed.whole, &needed.items) else {
            return self.copy(value, depth);
        };
        let mut entries = bumpalo::collections::Vec::new_in(self.arena);
        for (key, needed) in needed.keys.iter() {
            if let Some(item) = map.get(key) {
                entries.push((
                    &*self.arena.alloc_str(key),
                    self.select(item, needed, depth + 1)?,
                ));
            }
        }
        Ok(Value::Map(Map::of(entries.into_bump_slice(), self.arena)))
    }

    fn copy(&mut self, value: Value<'a>, depth: usize) -> Result<Value<'a>, Error> {
        match value {
            Value::List(list) => self.list(list, depth).map(Value::List),
            Value::Map(map) => self.map(map, depth).map(Value::Map),
            Value::Str(text) => self.take(text.len()).map(|()| value),
            _ => value.usable(),
        }
    }

    /// Takes `bytes` from the room that is left.
    #[inline]
    fn take(&mut self, bytes: usize) -> Result<(), Error> {
        self.room = self
            .room
            .checked_sub(bytes)
            .ok_or_else(|| ENV_BYTES.exceeded())?;
        Ok(())
    }

    fn list(&mut self, list: List<'a>, depth: usize) -> Result<List<'a>, Error> {
        let items = list.iter();
        Limits::DEFAULT
            .enter(depth)
            .and_then(|()| self.take(items.len()))?;
        let copies = self
            .arena
            .alloc_slice_fill_with(items.len(), |_| Value::Null);
        for (item, copy) in items.zip(&mut *copies) {
            *copy = self.copy(item, depth + 1)?;
        }
        Ok(List::of(copies, self.arena))
    }

    fn map(&mut self, map: Map<'a>, depth: usize) -> Result<Map<'a>, Error> {
        let count = map.len();
        Limits::DEFAULT
            .enter(depth)
            .and_then(|()| self.take(count))?;
        let mut copies = bumpalo::collections::Vec::with_capacity_in(count, self.arena);
        for (key, item) in map.iter() {
            self.take(key.len())?;
            copies.push((key, self.copy(item, depth + 1)?));
        }
        let listed = Map::of(copies.into_bump_slice(), self.arena)
            .with_computed_keys(map.has_computed_keys());
        let unlisted = map.unlisted();
        let aliases = map.host().map_or_else(Vec::new, HostMap::aliases);
        if unlisted.is_empty() && aliases.is_empty() {
            Ok(listed)
        } else {
            self.record(listed, unlisted, aliases, depth)
        }
    }

    /// Joins a copy of a map's entries with the members that only a name leads to.
    #[cold]
    fn record(
        &mut self,
        listed: Map<'a>,
        mut unlisted: Vec<(&'a str, Value<'a>)>,
        aliases: Vec<(&'a str, &'a str)>,
        depth: usize,
    ) -> Result<Map<'a>, Error> {
        self.take(unlisted.len())?;
        for (_, item) in unlisted
            .iter_mut()
            .filter(|(_, item)| !matches!(item, Value::Opaque(_)))
        {
            *item = self.copy(*item, depth + 1)?;
        }
        let unlisted = Map::of(self.arena.alloc_slice_copy(&unlisted), self.arena);
        let aliases = aliases
            .into_iter()
            .map(|(alias, key)| (alias, Value::Str(key)));
        let aliases = Map::of(self.arena.alloc_slice_fill_iter(aliases), self.arena);
        Ok(Map::record(listed, unlisted, aliases, self.arena))
    }
}
