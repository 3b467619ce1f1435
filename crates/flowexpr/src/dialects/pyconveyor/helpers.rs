//! Defines the three functions that an expression may call, which pyconveyor calls helpers.

use crate::ir::{DataFlow, Function, Intrinsic, Portable};
use crate::runtime::{Evaluated, Machine};
use crate::value::{Answer, ListBuilder, Operation, Value};

pub(super) const FIRST_NON_NONE: Function =
    Function::eager("first_non_none", (0, usize::MAX), &|_, first, others| {
        Ok(std::iter::once(first)
            .chain(others)
            .copied()
            .find(|value| !matches!(value, Value::Null))
            .unwrap_or(Value::Null))
    })
    .acts_as(Intrinsic::Default)
    .flows(DataFlow::Fallback)
    .ported_as(Portable::FirstNotNull)
    .typed(&["T, others: U... -> T|U"])
    .described("The first argument that is not `None`, or else `None`. All of them are evaluated.")
    .shown_by("first_non_none(ctx.title, 0, 1)", "0");

pub(super) const ACTIVE_MODELS: Function = Function::unary("active_models", &|m, &models| {
    let mut names = ListBuilder::new(0, m.arena());
    if let Value::Map(models) = models.usable()? {
        m.meter.charge_stored(2 * models.len())?;
        names.extend(models.iter().filter(|(_, model)| !matches!(model, Value::Null)).map(|(name, _)| Value::Str(name)));
    }
    Ok(names.finish())
})
.typed(&["T -> list[string]"])
.described("The keys of a map whose values are not `None`; for anything else, `[]`. Without an argument it reads the context's `models`.")
.shown_by("active_models()", "[]");

pub(super) const LEN: Function = Function::unary("len", &length)
    .acts_as(Intrinsic::Length)
    .flows(DataFlow::Size)
    .ported_as(Portable::Length)
    .typed(&["string|list[T]|map[T]|null -> int"])
    .described("The number of code points, elements or keys. `None` has none.")
    .shown_by("len(ctx.documents)", "0");

fn length<'a>(m: &mut Machine<'a>, input: &Value<'a>) -> Evaluated<'a> {
    match *input {
        Value::Null => Ok(Value::Int(0)),
        Value::Opaque(object) => match object.operate(Operation::Length) {
            Answer::Value(count) => Ok(count),
            Answer::CountsAs(plain) => length(m, &plain),
            other => Err(other.error("take the length of", object).into()),
        },
        _ => crate::stdlib::length(m, input),
    }
}
