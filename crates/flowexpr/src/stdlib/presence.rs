//! Filters that ask whether a value is there, and recover if it is not.

use crate::ir::{DataFlow, Function, Intrinsic, Portable};
use crate::runtime::Miss;
use crate::value::Value;

pub(super) const FILTERS: &[Function] = &[
    Function::rescue("default", (1, 1), |m, value, is_there, link| {
        if is_there && !matches!(value, Value::Null) {
            return Ok(());
        }
        m.pass_fault_on(is_there)?;
        m.eval_into(&link.args[0], value)
    })
    .acts_as(Intrinsic::Default)
    .flows(DataFlow::Fallback)
    .ported_as(Portable::Default)
    .typed(&["T|null, fallback: U -> T|U"])
    .described("`fallback` if the input is null or missing, and otherwise the input. `fallback` is evaluated only when needed.")
    .noted("if null or missing")
    .shown_by("{a: 1}.b | default(0)", "0"),
    Function::rescue("catch", (1, 1), |m, value, is_there, link| {
        if is_there { Ok(()) } else { m.eval_into(&link.args[0], value) }
    })
    .acts_as(Intrinsic::Catch)
    .flows(DataFlow::Fallback)
    .typed(&["T, fallback: U -> T|U"])
    .described("`fallback` if evaluating the input fails with `missing`, `type`, `argument`, `div_zero` or `overflow`, inside a loop too. Null stays null. It hides no error at check, and none that a host's filter raises.")
    .noted("if the input fails: `s | int | catch(0)`")
    .shown_by("'n/a' | int | catch(0)", "0"),
    Function::rescue("exists", (0, 0), |m, value, is_there, _| {
        m.pass_fault_on(is_there)?;
        *value = Value::Bool(is_there && value.is_present()?);
        Ok(())
    })
    .acts_as(Intrinsic::Exists)
    .flows(DataFlow::Peek)
    .typed(&["T -> bool"])
    .described("Whether the input is there. A null is there.")
    .noted("true for null too")
    .shown_by("{a: null}.a | exists", "true"),
    Function::unary("non_empty", &|m, &input| {
        let is_empty = match input {
            Value::Null => true,
            Value::Str(text) => text.is_empty(),
            Value::List(list) => list.is_empty(),
            Value::Map(map) => map.has_no_members(),
            _ => false,
        };
        if is_empty { Err(m.miss(Miss::nothing("the value is null or empty"))) } else { Ok(input) }
    })
    .acts_as(Intrinsic::NonEmpty)
    .typed(&["T|null -> T"])
    .described("The input, except that null, `\"\"`, `[]` and `{}` count as missing.")
    .noted(r#"makes "", [], {} and null missing"#)
    .shown_by("'' | non_empty | default('n/a')", "\"n/a\""),
];
