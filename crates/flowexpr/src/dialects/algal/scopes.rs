//! Defines the ops that bind names, and `get`, which reads them. The inlined functions are parts of their loops.

use super::bounds::{self, SizeCounter};
use super::errors::{self, truth};
use super::operands::{MANY, OpArgs, as_index, op};
use crate::ir::{Absence, Access, Expr, Function, Portable};
use crate::runtime::fast::elements::ElementTest;
use crate::runtime::fast::formula::run_loop;
use crate::runtime::{Evaluated, Machine, Stop};
use crate::value::{AnyRef, DataRef, List, ListBuilder, Value, with_data_refs};

/// The arity of these ops leaves out the binders, which are not evaluated.
pub(super) const OPS: &[Function] = &[
    op!("let", 2..=2, |m, args| {
        m.bind(args.link.slot(), AnyRef::Value(*args.input));
        m.eval(body(args))
    })
    .ported_as(Portable::Let)
    .typed(&["name, value: T, body: U -> U"])
    .described("The value of `body`, in which `name` is `value`.")
    .shown_by(r#"["let", "x", 2, ["mul", ["get", "x"], 3]]"#, "6"),
    op!("map", 2..=2, |m, args| {
        let list = args.first().list()?;
        let results = m.blanks(list.len());
let mut counter = SizeCounter::new();
        // A list of numbers cannot reach the bound on size, so a formula need not measure it.
        if run_loop(m, body(args), results.len(), 1, |m, formula| {
            with_data_refs!(list, |elements| elements.zip(&mut *results).try_for_each(|(element, result)| {
                formula.at(element, args.link.slot(), m.slots()).map(|number| *result = Value::Float(number))
            }))
        })
        .is_some()
        {
            return Ok(Value::List(List::of(results, m.arena())));
        }
        with_data_refs!(list, |elements| for (at, element) in elements.take(results.len()).enumerate() {
            bind_element(m, args.link.slot(), element.to_any())?;
            m.eval_into(body(args), &mut results[at]).map_err(|stop| m.leave_loop(stop, args.link, at))?;
            bounds::check_nesting(results[at]).and_then(|()| counter.add_element(&results[..at], &results[at]))?;
        });
        Ok(Value::List(List::of(results, m.arena())))
    })
    .per_element()
    .ported_as(Portable::Map)
    .typed(&["list[T], name, body: U -> list[U]"])
    .described("The value of `body` for each element, which is called `name`.")
    .shown_by(r#"["map", ["list", 1, 2], "x", ["neg", ["get", "x"]]]"#, "[-1,-2]"),
    op!("filter", 2..=2, |m, args| {
        let list = args.first().list()?;
        let mut kept = ListBuilder::new(list.len(), m.arena());
        let test = ElementTest { truth, on_entry: 1, ..ElementTest::of(args.link) };
        with_data_refs!(list, |elements| test.each(m, elements, |element, passes, _| {
            if passes {
                *kept.next_entry() = element.value();
            }
            true
        }))?;
        Ok(kept.finish())
    })
    .per_element()
    .ported_as(Portable::Where)
    .typed(&["list[T], name, body: bool -> list[T]"])
    .described("The elements for which `body` is true.")
    .shown_by(r#"["filter", ["list", 1, 2], "x", ["gt", ["get", "x"], 1]]"#, "[2]"),
    op!("fold", 3..=3, |m, args| {
        let list = args.first().list()?;
let mut total = args.eval(m, 1)?.value;
        if let Some(first) = total.as_f64().filter(|_| !list.is_empty())
            && let Some(last) = run_loop(m, body(args), list.len(), 1, |m, formula| {
                let slot = args.link.slot();
                with_data_refs!(list, |mut elements| elements.try_fold(first, |total, element| {
                    m.bind(slot, AnyRef::Value(Value::Float(total)));
                    formula.at(element, slot + 1, m.slots())
                }))
            })
        {
            return Ok(Value::Float(last));
        }
        with_data_refs!(list, |elements| for (at, element) in elements.enumerate() {
            m.bind(args.link.slot(), AnyRef::Value(total));
            bind_element(m, args.link.slot() + 1, element.to_any())?;
            m.eval_into(body(args), &mut total).map_err(|stop| m.leave_loop(stop, args.link, at))?;
        });
        Ok(total)
    })
    .per_element()
    .ported_as(Portable::Fold)
    .typed(&["list[T], first: U, total, element, body: U -> U"])
    .described("Starts from `first`, and for each element in turn replaces the total by `body`. `total` and `element` are names.")
    .shown_by(r#"["fold", ["list", 1, 2], 0, "sum", "x", ["add", ["get", "sum"], ["get", "x"]]]"#, "3"),
];

#[inline]
fn body<'a>(args: OpArgs<'_, 'a>) -> &'a Expr {
    &args.link.args[args.link.args.len() - 1]
}

/// Pays for one round of a loop, and binds its element.
#[inline(always)]
fn bind_element<'a>(m: &mut Machine<'a>, slot: usize, element: AnyRef<'a>) -> Result<(), Stop> {
    m.meter.charge(1)?;
    m.bind(slot, element);
    Ok(())
}

/// This is the access for a `get` whose name and steps are all literal. A missing key gives null.
pub(super) static ACCESS: Access = Access::new(|_, stuck| match &stuck.path.keys[..] {
    [name, ..] if stuck.is_root() => Err(errors::unbound(name.name().unwrap_or_default(), true)
        .at(name.span)
        .into()),
    _ => Ok(Value::Null),
})
.giving(Absence::Null);

/// This is a `get` with a literal name and steps that are not all literal. Its input is the value of the name.
pub(super) static GET_STEPS: Function = op!("get", 1..=MANY, |m, args| follow(
    m,
    args,
    *args.input,
    args.link.args.len()
))
.following_keys()
.ported_as(Portable::IndexOrNull);

/// This is a `get` with a computed name, which is its input. Its link holds the names of the binders in scope. Its last
/// argument is never evaluated: it stands for the whole context, so that the analyses know that it may be read.
pub(super) static GET_NAMED: Function = op!("get", 1..=MANY, |m, args| {
    let name = args
        .input
        .as_str()
        .ok_or_else(|| args.first().is_not("name string"))?;
    let binders = args.link.names();
    let value = match binders.iter().rposition(|binder| binder.as_str() == name) {
        Some(at) => m.slots().get(at + 1).map(|bound| bound.value()),
        None => m.slots()[0].value().map()?.get(name),
    };
    follow(
        m,
        args,
        value.ok_or_else(|| errors::unbound(name, false))?,
        args.link.args.len() - 1,
    )
})
.following_keys();

/// Follows the first `steps` arguments from `value`. After a miss it gives null, and evaluates no further step.
fn follow<'a>(
    m: &mut Machine<'a>,
    args: OpArgs<'_, 'a>,
    mut value: Value<'a>,
    steps: usize,
) -> Evaluated<'a> {
    for position in 1..=steps {
        let step = args.eval(m, position)?;
        let next = match (value, step.value, as_index(step.value)) {
            (Value::Map(map), Value::Str(key), _) => map.get(key),
            (Value::List(list), _, Some(index)) => list.get(index),
            (_, Value::Str(_), _) | (_, _, Some(_)) => None,
            _ if step.value.as_f64().is_some() => {
                return Err(step.is_not("nonneg integer index").into());
            }
            _ => return Err(step.is_not("string key or nonneg integer index").into()),
        };
        let Some(next) = next else {
            return Ok(Value::Null);
        };
        value = next;
    }
    Ok(value)
}
