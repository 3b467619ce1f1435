//! Evaluates the argument of `map` for a batch of elements at once, column by column: each link of its chain goes over
//! all of them before the next link begins.
//!
//! A link then looks up its function and its constant arguments once for the batch. The order of the work changes, so
//! after a fault the caller must go through the elements again one by one, to find the fault that comes first.

use super::elements::ElementTest;
use crate::ir::call::Call;
use crate::ir::{Expr, Link, Op, prices};
use crate::runtime::{Done, Machine, Stop};
use crate::value::{DataRef, Key, ToValue, Value};

/// Writes to `values` what the argument of `map` gives for each of `places`.
#[inline(always)]
pub(crate) fn evaluate<'a>(
    m: &mut Machine<'a>,
    map: &'a Link,
    places: &[impl DataRef<'a>],
    values: &mut [Value<'a>],
) -> Done {
    let (body, slot) = (&map.args[0], map.slot());
    let (first, links) = match (&body.op, &body.shortcut) {
        // A guard is the only shortcut with which a body is planned for columns.
        (_, Some(_)) => {
            let mut values = values.iter_mut();
            let write = |_, verdict, _| {
                values
                    .next()
                    .map(|value| *value = Value::Bool(verdict))
                    .is_some()
            };
            ElementTest::of(map).each(m, places.iter().copied(), write)?;
            return Ok(());
        }
        (Op::Chain(chain), None) => {
            m.meter.charge(u64::from(body.cost) * places.len() as u64)?;
            (&chain.first, &chain.links[..])
        }
        _ => (body, &[][..]),
    };
    if let Some(keys) = paid_keys(m, first, slot, places.len())? {
        for (place, value) in places.iter().zip(&mut *values) {
            *value = place.follow(keys).ok_or(Stop::Miss)?.value();
        }
    } else {
        for (place, value) in places.iter().zip(&mut *values) {
            m.bind(slot, place.to_any());
            m.eval_into(first, value)?;
        }
    }
    for link in links {
        if !with_constants(m, link, values)? {
            for (place, value) in places.iter().zip(&mut *values) {
                m.bind(slot, place.to_any());
                m.call(link, value, true)?;
            }
        }
    }
    Ok(())
}

/// If `expr` is a path into the element in `slot`, pays for it `count` times and returns its keys.
#[inline]
pub(crate) fn paid_keys<'a>(
    m: &mut Machine<'a>,
    expr: &'a Expr,
    slot: usize,
    count: usize,
) -> Result<Option<&'a [Key]>, Stop> {
    match &expr.op {
        Op::Path(path) if path.slot as usize == slot => {
            m.meter
                .charge(prices::of_whole_path(expr, path) * count as u64)?;
            Ok(Some(&path.keys))
        }
        _ => Ok(None),
    }
}

/// Applies `link` to all of `values` if its arguments are constants, and returns whether it did.
#[inline(never)]
fn with_constants<'a>(
    m: &mut Machine<'a>,
    link: &'a Link,
    values: &mut [Value<'a>],
) -> Result<bool, Stop> {
    let (mut arguments, mut cost) = ([Value::Null; 2], u64::from(link.function.cost));
    let Some(arguments) = arguments.get_mut(..link.args.len()) else {
        return Ok(false);
    };
    for (argument, out) in link.args.iter().zip(&mut *arguments) {
        let Some((data, price)) = argument.folded() else {
            return Ok(false);
        };
        (*out, cost) = (data.to_value(), cost + price);
    }
    if matches!(link.function.call, Call::Lazy(_) | Call::Rescue(_)) {
        return Ok(false);
    }
    m.meter.charge(cost * values.len() as u64)?;
    let mut values = values.iter_mut();
    match link.function.call {
        Call::Unary(function) => values.try_for_each(|value| function.apply(m, value)),
        Call::Binary(function) => {
            values.try_for_each(|value| function.apply(m, value, &arguments[0]))
        }
        Call::Eager(function) => values.try_for_each(|value| function.apply(m, value, arguments)),
        Call::Lazy(_) | Call::Rescue(_) => Ok(()),
    }
    .map(|()| true)
}
