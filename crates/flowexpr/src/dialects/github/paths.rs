//! Defines how arrays and objects are read. What is absent is null, and a key is found in any case.
//!
//! A root and its literal keys are one path, which the evaluator follows by exact keys, as in every dialect. Only after
//! a miss is an object searched. So of two keys that differ in case, the one that is spelt as written comes first.

use super::coerce::{is_container, number, scalar_text};
use super::identity;
use crate::base::Span;
use crate::error::Error;
use crate::ir::{Absence, Access, DataFlow, Expr, Function, Link, Portable, Purity};
use crate::runtime::{Evaluated, Machine, Stuck};
use crate::value::case::{self, FEW_SEARCHED, LONG_KEY, SEARCH_PRICE};
use crate::value::meter::STORED_PRICE;
use crate::value::{HostList, Key, List, ListBuilder, Map, Value};

/// The roots of the context.
pub const ROOTS: [&str; 12] = [
    "github", "env", "vars", "job", "jobs", "steps", "runner", "secrets", "strategy", "matrix",
    "needs", "inputs",
];

static LOOSE: Access = Access {
    is_loose: true,
    absence: Absence::NullInAnyCase,
    ..Access::new(|m, stuck| go_on(m, stuck, false))
};

/// This is the access for `env`, whose keys depend on the runner's system.
static ENV: Access = Access {
    detours: |_| {
        vec![
            ["runner", "os"]
                .map(|name| Key::new(Some(name), None, 0, Span::NONE))
                .into(),
        ]
    },
    is_loose: true,
    ..Access::new(|m, stuck| go_on(m, stuck, true))
};

/// This is `x[i]`, where that is no part of a path.
pub(super) static INDEX: Function = Function::lazy("[]", (1, 1), &|m, &within, link| {
    if !is_container(within)? {
        return Ok(Value::Null);
    }
    let index = m.eval(&link.args[0])?;
    let Some(elements) = selected(within) else {
        return Ok(part(m, within, index)?.unwrap_or(Value::Null));
    };
    m.meter.charge_stored(elements.len())?;
    let mut found = ListBuilder::new(elements.len(), m.arena());
    for element in elements.iter() {
        found.extend(part(m, element, index)?);
    }
    selection(m, found)
})
.flows(DataFlow::Index)
.ported_as(Portable::IndexSelection);

/// This is `x.*`. It is never folded into a constant, which would forget that it is filtered.
pub(super) static FILTER: Function = Function::unary("*", &|m, &within| {
    let mut found = ListBuilder::new(0, m.arena());
    match selected(within) {
        Some(elements) => {
            m.meter.charge_items(elements.len())?;
            elements
                .iter()
                .try_for_each(|element| add_parts(m, element, &mut found))?
        }
        None => add_parts(m, within, &mut found)?,
    }
    selection(m, found)
})
.with_purity(Purity::Caches)
.ported_as(Portable::Select)
.costs(4)
.typed(&["T -> json"]);

/// Makes the path of `keys`, of which the first is a root.
pub(super) fn path(keys: Vec<Key>) -> Expr {
    let access = if keys[0].name() == Some("env") {
        &ENV
    } else {
        &LOOSE
    };
    Expr::path(0, keys[0].span, keys.into(), access)
}

/// Returns whether `link` is an index or a filter.
pub(super) fn is_segment(link: &Link) -> bool {
    std::ptr::eq(link.function, &INDEX) || std::ptr::eq(link.function, &FILTER)
}

/// Follows the rest of a path whose next key is not there as it is spelt.
fn go_on<'a>(m: &mut Machine<'a>, stuck: Stuck<'a>, is_in_env: bool) -> Evaluated<'a> {
    let mut within = stuck.within;
    for (at, key) in stuck.path.keys.iter().enumerate().skip(stuck.at) {
        let is_env = is_in_env && at == 1;
        let found = match (within, key.name()) {
            (Value::Map(map), Some(name)) if at == stuck.at => search(m, map, name, is_env),
            (Value::Map(map), Some(name)) => map
                .get(name)
                .map_or_else(|| search(m, map, name, is_env), |found| Ok(Some(found))),
            (_, Some(_)) => is_container(within).map(|_| None),
            (_, None) => part(m, within, Value::Int(key.index().unwrap_or(0))),
        };
        match found.map_err(|error| error.at(key.span))? {
            Some(found) => within = found,
            None => return Ok(Value::Null),
        }
        m.meter.charge(1).map_err(|error| error.at(key.span))?;
    }
    Ok(within)
}

/// Returns the element or member of `within` that `index` names, if there is one.
fn part<'a>(
    m: &mut Machine<'a>,
    within: Value<'a>,
    index: Value<'a>,
) -> Result<Option<Value<'a>>, Error> {
    m.meter.charge_items(identity::surcharge(within))?;
    match within {
        Value::List(list) => {
            let position = number(index, &mut m.meter)?;
            Ok((position >= 0.0)
                .then(|| list.get(position as usize))
                .flatten())
        }
        Value::Map(map) => match scalar_text(m, index)? {
            Some(key) => member(m, map, key),
            None => Ok(None),
        },
        _ => is_container(within).map(|_| None),
    }
}

/// Returns the member of `map` under `key`, in any case.
pub(super) fn member<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    key: &str,
) -> Result<Option<Value<'a>>, Error> {
    m.meter.charge(1 + key.len() as u64 / 16)?;
    match map.get(key) {
        None => search(m, map, key, identity::is_env(map)),
        found => Ok(found),
    }
}

/// Returns the first member of `map` whose key is `key` in another case.
fn search<'a>(
    m: &mut Machine<'a>,
    map: Map<'a>,
    key: &str,
    is_env: bool,
) -> Result<Option<Value<'a>>, Error> {
    if is_env && !is_on_windows(m)? {
        return Ok(None);
    }
    m.meter.charge(SEARCH_PRICE)?;
    let count = Some(map.len()).filter(|&count| count > FEW_SEARCHED);
    let for_each_key = if key.is_ascii() {
        key.len() / LONG_KEY
    } else {
        key.len()
    };
    let for_texts = for_each_key.saturating_mul(count.unwrap_or(FEW_SEARCHED));
    m.meter
        .charge_items(for_texts.saturating_add(count.unwrap_or(0)))?;
    Ok(if key.is_ascii() {
        map.find(|other| other.eq_ignore_ascii_case(key))
    } else {
        map.find(|other| case::equal(other, key))
    })
}

fn is_on_windows(m: &mut Machine<'_>) -> Result<bool, Error> {
    let mut reached = m.slots()[0].value();
    for key in ["runner", "os"] {
        reached = part(m, reached, Value::Str(key))?.unwrap_or(Value::Null);
    }
    Ok(reached
        .as_str()
        .is_some_and(|system| system.eq_ignore_ascii_case("Windows")))
}

/// Appends the elements of an array or the values of an object.
fn add_parts<'a>(
    m: &mut Machine<'a>,
    within: Value<'a>,
    found: &mut ListBuilder<'a>,
) -> Result<(), Error> {
    // A list that grows leaves its smaller forms behind, so each element costs twice.
    let price = 2 * STORED_PRICE as usize + identity::surcharge(within);
    match within {
        Value::List(list) => {
            m.meter.charge_items(list.len().saturating_mul(price))?;
            found.extend(list.iter());
        }
        Value::Map(map) => {
            m.meter.charge_items(map.len().saturating_mul(price))?;
            found.extend(map.iter().map(|(_, value)| value));
        }
        _ => _ = is_container(within)?,
    }
    Ok(())
}

/// A filtered array.
struct Selection<'a>(List<'a>);

impl HostList for Selection<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.0.get(index)
    }

    fn is_selection(&self) -> bool {
        true
    }
}

fn selection<'a>(m: &Machine<'a>, found: ListBuilder<'a>) -> Evaluated<'a> {
    Ok(Value::List(List::new(
        m.arena().alloc(Selection(found.finish().list()?)),
    )))
}

/// Returns the elements of a filtered array.
fn selected(value: Value<'_>) -> Option<List<'_>> {
    match value {
        Value::List(list) if list.host().is_some_and(HostList::is_selection) => Some(list),
        _ => None,
    }
}
