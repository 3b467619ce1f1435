//! Reads attributes, items and slices. A chain of such accessors that starts at `steps` is strict. Any other chain
//! gives `None` where a strict one would fail.

use super::operators::bool_as_int;
use super::{objects, similarity};
use crate::base::{Span, suggest};
use crate::error::{Error, ErrorKind};
use crate::ir::{Absence, Access, DataFlow, Function, Link, Portable};
use crate::runtime::{Evaluated, Lookup, Machine, Stuck};
use crate::value::{Key, List, Map, Tuple, Value, position_in};

/// The parts of a strict or null-safe chain: its path, and the functions for the accessors that a path cannot hold.
pub(super) struct AccessRules {
    pub path: Access,
    pub attribute: Function,
    pub item: Function,
    pub slice: Function,
}

const fn access_rules<const STRICT: bool>() -> AccessRules {
    AccessRules {
        path: Access {
            is_loose: false,
            stuck: stuck::<STRICT>,
            detours: if STRICT { detours } else { |_| Vec::new() },
            absence: if STRICT {
                Absence::Unknown
            } else {
                Absence::Null
            },
        },
        attribute: Function::lazy(".", (1, 1), &select_by_link::<STRICT, true>)
            .flows(DataFlow::Index),
        item: Function::lazy("[]", (1, 1), &select_by_link::<STRICT, false>)
            .flows(DataFlow::Index)
            .ported_as(Portable::IndexOrNull),
        slice: Function::eager("[:]", (3, 3), &slice::<STRICT>).flows(DataFlow::Sublist),
    }
}

pub(super) static NULL_SAFE: AccessRules = access_rules::<false>();
pub(super) static STRICT: AccessRules = access_rules::<true>();

/// This reads `steps[key]` with a computed key. An optional second argument is the `.name` after it.
pub(super) static STEP: Function = Function::lazy("steps[]", (1, 2), &|m, &steps, link| {
    let key = m.eval(&link.args[0])?;
    let found = match select(m, steps, key, false)? {
        Selected::Found(result) => Ok(result),
        Selected::NoSuchKey => Err(ErrorKind::UnknownName),
        Selected::Failed(kind) => Err(kind),
    };
    let result = found.map_err(|kind| Lookup::of_link(link, steps).error(kind, m.sources))?;
    let Some(member) = link.args.get(1) else {
        return Ok(result);
    };
    let name = m.eval(member)?;
    if let Some(value) = step_member(steps, key, result, name)? {
        return Ok(value);
    }
    match select(m, result, name, true)? {
        Selected::Failed(kind) => {
            let message = format!(
                "the step's result is {}, which has no keys",
                result.described()
            );
            Err(Error::new(kind, message).at(member.span).into())
        }
        selected => Ok(selected.or_null()),
    }
});

/// Resolves `steps.ID.name` to the result's own key, or else to the result itself if `name` is `value`, or else to the
/// step `ID.name`, which is a member of an ensemble. Returns `None` if the usual rule applies.
fn step_member<'a>(
    steps: Value<'a>,
    id: Value<'_>,
    result: Value<'a>,
    name: Value<'_>,
) -> Result<Option<Value<'a>>, Error> {
    let get = |within, key: &str| {
        if let Value::Map(map) = within {
            map.get(key)
        } else {
            None
        }
    };
    let Some((id, name)) = objects::as_key(id)?.as_str().zip(name.as_str()) else {
        return Ok(None);
    };
    let own = if let Value::Opaque(object) = result {
        objects::attribute(object, name)?
    } else {
        get(result, name)
    };
    Ok(own
        .or((name == "value").then_some(result))
        .or_else(|| get(steps, &format!("{id}.{name}"))))
}

/// Returns the other path that [`step_member`] may read in place of `keys`, so that projection keeps it.
fn detours(keys: &[Key]) -> Vec<Vec<Key>> {
    let [steps, id, member, rest @ ..] = keys else {
        return Vec::new();
    };
    let (Some(id), Some(member)) = (id.name(), member.name()) else {
        return Vec::new();
    };
    let id = if member == "value" {
        id.to_owned()
    } else {
        format!("{id}.{member}")
    };
    vec![
        [
            steps.without_hints(),
            Key::new(Some(&id), None, 0, Span::NONE),
        ]
        .into_iter()
        .chain(rest.iter().map(Key::without_hints))
        .collect(),
    ]
}

/// The result of applying one accessor.
enum Selected<'a> {
    Found(Value<'a>),
    /// A map lacks the key, which gives `None` even in a strict chain.
    NoSuchKey,
    /// Python would raise an exception. A strict chain fails with this kind of error, and any other gives `None`.
    Failed(ErrorKind),
}

impl<'a> Selected<'a> {
    fn or_null(self) -> Value<'a> {
        if let Self::Found(value) = self {
            value
        } else {
            Value::Null
        }
    }
}

/// Applies `.key` if `is_dotted`, and otherwise `[key]`.
fn select<'a>(
    m: &mut Machine<'a>,
    within: Value<'a>,
    key: Value<'_>,
    is_dotted: bool,
) -> Result<Selected<'a>, Error> {
    let member = |found: Option<Value<'a>>| found.map_or(Selected::NoSuchKey, Selected::Found);
    let required = |found: Option<Value<'a>>| {
        found.map_or(Selected::Failed(ErrorKind::Missing), Selected::Found)
    };
    if let (Value::Opaque(object), Value::Str(name), true) = (within, key, is_dotted) {
        return Ok(required(objects::attribute(object, name)?));
    }
    let Some(within) = objects::subscripted(within)? else {
        return Ok(Selected::Failed(ErrorKind::Type));
    };
    let key = objects::as_key(key)?;
    let index = match bool_as_int(key) {
        int @ (Value::Int(_) | Value::BigInt(_)) => Some(int.int()?),
        _ => None,
    };
    Ok(match (within, key, index) {
        (Value::Map(map), Value::Str(_), _) => member(map.get(m.scan(key)?)),
        (Value::Map(_), Value::List(_) | Value::Map(_), _) => Selected::Failed(ErrorKind::Type),
        (Value::Map(map), ..) => member(map.host().and_then(|host| host.member_by_scalar(key))),
        (Value::List(list), _, Some(index)) => match position_in(index, list.len()) {
            Some(at) => member(list.get(at)),
            None => Selected::Failed(ErrorKind::Missing),
        },
        (Value::Str(text), _, Some(index)) => {
            m.meter
                .charge_bytes(4 * (index.unsigned_abs() as usize).min(text.len()))?;
            let mut chars = text.char_indices();
            let found = if index < 0 {
                chars.nth_back((-1 - index) as usize)
            } else {
                usize::try_from(index).ok().and_then(|at| chars.nth(at))
            };
            required(found.map(|(at, next)| Value::Str(&text[at..at + next.len_utf8()])))
        }
        _ => Selected::Failed(if is_dotted {
            ErrorKind::Missing
        } else {
            ErrorKind::Type
        }),
    })
}

/// Evaluates the key of `link`, and applies it as an accessor.
fn select_by_link<'a, const STRICT: bool, const DOTTED: bool>(
    m: &mut Machine<'a>,
    &within: &Value<'a>,
    link: &'a Link,
) -> Evaluated<'a> {
    let key = m.eval(&link.args[0])?;
    match select(m, within, key, DOTTED)? {
        Selected::Failed(kind) if STRICT => {
            Err(Lookup::of_link(link, within).error(kind, m.sources).into())
        }
        selected => Ok(selected.or_null()),
    }
}

/// Follows the rest of a path, one accessor at a time, from the first key that the evaluator did not find.
fn stuck<'a, const STRICT: bool>(m: &mut Machine<'a>, mut stuck: Stuck<'a>) -> Evaluated<'a> {
    let keys = &stuck.path.keys;
    let as_value = |key: &'a Key| {
        key.name()
            .map_or(Value::Int(key.index().unwrap_or(0)), Value::Str)
    };
    // A dict may have a number as a key, which a path does not look for.
    let is_absent = match stuck.within {
        Value::Map(map) => {
            keys[stuck.at].name().is_some()
                || map
                    .host()
                    .is_none_or(|host| host.member_by_scalar(as_value(&keys[stuck.at])).is_none())
        }
        within => matches!(within, Value::Null),
    };
    if !STRICT && stuck.at > 0 && is_absent {
        return Ok(Value::Null);
    }
    m.meter.charge_items(keys.len() - stuck.at)?;
    while let Some(key) = keys.get(stuck.at) {
        let is_dotted = !m.sources.text(key.span).starts_with('[');
        let special = match stuck.at {
            // A root that the context lacks counts as an empty map.
            0 => Some(Value::Map(Map::of(&[], m.arena()))),
            1 if STRICT => return Err(unknown_step(stuck).into()),
            2 if STRICT && is_dotted => step_member(
                m.slots()[0].walk(&keys[..1]).0,
                as_value(&keys[1]),
                stuck.within,
                as_value(key),
            )
            .map_err(|error| error.at(key.span))?,
            _ => None,
        };
        let selected = match special {
            Some(value) => Selected::Found(value),
            None => select(m, stuck.within, as_value(key), is_dotted)
                .map_err(|error| error.at(key.span))?,
        };
        stuck.within = match selected {
            Selected::Failed(kind) if STRICT => return Err(stuck.error(kind, m.sources).into()),
            selected => selected.or_null(),
        };
        stuck.at += 1;
    }
    Ok(stuck.within)
}

#[cold]
fn unknown_step(stuck: Stuck<'_>) -> Error {
    let key = &stuck.path.keys[1];
    let name = key
        .name()
        .map_or_else(|| key.index().unwrap_or(0).to_string(), str::to_owned);
    let hint = stuck
        .within
        .map()
        .ok()
        .filter(|steps| !steps.has_computed_keys())
        .and_then(|steps| similarity::hint(&name, steps.keys()));
    Error::new(
        ErrorKind::UnknownName,
        format!("the step {} is not defined", suggest::quote(&name)),
    )
    .with_hint(hint)
    .at(key.span)
}

/// Applies `[start:stop:step]`, whose three parts are null where they are left out.
fn slice<'a, const STRICT: bool>(
    m: &mut Machine<'a>,
    &within: &Value<'a>,
    parts: &[Value<'a>],
) -> Evaluated<'a> {
    let within = objects::subscripted(within)?.unwrap_or(within);
    let parts = [
        objects::as_key(parts[0])?,
        objects::as_key(parts[1])?,
        objects::as_key(parts[2])?,
    ];
    let part = |at: usize| {
        if let Value::Null = parts[at] {
            Ok(None)
        } else {
            bool_as_int(parts[at]).int().map(Some)
        }
    };
    let bounds = match within {
        Value::List(_) | Value::Str(_) if matches!(part(2), Ok(Some(0))) => {
            return Err(Error::argument("the step of a slice is zero").into());
        }
        Value::List(_) | Value::Str(_) => (0..3).map(part).collect::<Result<Vec<_>, _>>(),
        _ => Err(within.is_not("a list or a string to slice")),
    };
    let bounds = match bounds {
        Err(_) if !STRICT => return Ok(Value::Null),
        bounds => bounds?,
    };
    if let Value::List(list) = within {
        let positions = positions(list.len(), &bounds);
        let items = m.collect(positions.len(), positions.filter_map(|at| list.get(at)))?;
        if !list.is_tuple() {
            return Ok(items);
        }
        return Ok(Value::List(List::new(m.arena().alloc(Tuple {
            items: items.list()?,
            names: &[],
        }))));
    }
    let text = within.string()?;
    m.meter.charge_bytes(6 * text.len())?;
    let chars: Vec<_> = text.chars().collect();
    m.keep(
        &positions(chars.len(), &bounds)
            .map(|at| chars[at])
            .collect::<String>(),
    )
}

/// Returns the positions that `[start:stop:step]` selects among `length` elements.
fn positions(
    length: usize,
    bounds: &[Option<i64>],
) -> impl ExactSizeIterator<Item = usize> + use<> {
    let length = length as i128;
    let step = i128::from(bounds[2].unwrap_or(1));
    let (first, end) = if step > 0 {
        (0, length)
    } else {
        (length - 1, -1)
    };
    let place = |bound: i64| {
        (i128::from(bound) + if bound < 0 { length } else { 0 })
            .clamp(first.min(end), first.max(end))
    };
    let start = bounds[0].map_or(first, place);
    let stop = bounds[1].map_or(end, place);
    let count = ((stop - start + step - step.signum()) / step).max(0);
    (0..count as usize).map(move |taken| (start + taken as i128 * step) as usize)
}
