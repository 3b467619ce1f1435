//! Defines the arithmetic ops, which all work on doubles. Their helpers are inlined so that each op keeps only its own
//! operation.

use super::errors::{with_op, with_op_and_reason};
use super::operands::{MANY, OpArgs, op};
use crate::error::Error;
use crate::ir::{Arithmetic, Function, Portable};
use crate::runtime::numbers::{division_by_zero, finite};
use crate::runtime::{Evaluated, Machine};
use crate::value::Value;

const ANY: &[&str] = &["number... -> number"];
const ONE: &[&str] = &["number -> number"];
const TWO: &[&str] = &["number, number -> number"];

pub(super) const OPS: &[Function] = &[
    op!("add", 1..=MANY, |m, args| finite_result(
        args,
        args.reduce_numbers(m, |sum, next| sum + next)?
    ))
    .on_floats(Arithmetic::Add)
    .typed(ANY)
    .described("The sum.")
    .shown_by(r#"["add", 1, 2, 3]"#, "6"),
    op!("mul", 1..=MANY, |m, args| finite_result(
        args,
        args.reduce_numbers(m, |product, next| product * next)?
    ))
    .on_floats(Arithmetic::Multiply)
    .typed(ANY)
    .described("The product.")
    .shown_by(r#"["mul", 2, 3]"#, "6"),
    op!("sub", 2..=2, |m, args| calculate(
        m,
        args,
        Arithmetic::Subtract
    ))
    .on_floats(Arithmetic::Subtract)
    .typed(TWO)
    .described("The difference.")
    .shown_by(r#"["sub", 2, 3]"#, "-1"),
    op!("div", 2..=2, |m, args| calculate(
        m,
        args,
        Arithmetic::Divide
    ))
    .on_floats(Arithmetic::Divide)
    .typed(TWO)
    .described("The quotient, with its fraction.")
    .shown_by(r#"["div", 7, 2]"#, "3.5"),
    op!("mod", 2..=2, |m, args| calculate(
        m,
        args,
        Arithmetic::Remainder
    ))
    .on_floats(Arithmetic::Remainder)
    .typed(TWO)
    .described("The remainder, with the dividend's sign.")
    .shown_by(r#"["mod", -7, 3]"#, "-1"),
    op!("min", 1..=MANY, |m, args| Ok(Value::Float(
        args.reduce_numbers(m, f64::min)?
    )))
    .ported_as(Portable::Least)
    .typed(ANY)
    .described("The least.")
    .shown_by(r#"["min", 2, 1]"#, "1"),
    op!("max", 1..=MANY, |m, args| Ok(Value::Float(
        args.reduce_numbers(m, f64::max)?
    )))
    .ported_as(Portable::Greatest)
    .typed(ANY)
    .described("The greatest.")
    .shown_by(r#"["max", 2, 1]"#, "2"),
    op!("neg", 1..=1, |_, args| Ok(Value::Float(
        -args.first().number()?
    )))
    .ported_as(Portable::Negate)
    .typed(ONE)
    .described("With the other sign.")
    .shown_by(r#"["neg", 2]"#, "-2"),
    op!("abs", 1..=1, |_, args| Ok(Value::Float(
        args.first().number()?.abs()
    )))
    .ported_as(Portable::Abs)
    .typed(ONE)
    .described("Without its sign.")
    .shown_by(r#"["abs", -2]"#, "2"),
    op!("floor", 1..=1, |_, args| Ok(Value::Float(
        args.first().number()?.floor()
    )))
    .ported_as(Portable::Floor)
    .typed(ONE)
    .described("Rounded down.")
    .shown_by(r#"["floor", 2.7]"#, "2"),
    op!("ceil", 1..=1, |_, args| Ok(Value::Float(
        args.first().number()?.ceil()
    )))
    .ported_as(Portable::Ceil)
    .typed(ONE)
    .described("Rounded up.")
    .shown_by(r#"["ceil", 2.1]"#, "3"),
    op!("round", 1..=1, |_, args| {
        let number = args.first().number()?;
        Ok(Value::Float(if number - number.floor() >= 0.5 {
            number.ceil()
        } else {
            number.floor()
        }))
    })
    .ported_as(Portable::Round)
    .typed(ONE)
    .described("The nearest whole number; a half goes up.")
    .shown_by(r#"["round", -2.5]"#, "-2"),
    op!("clamp", 3..=3, |m, args| {
        let number = args.first().number()?;
        let low = args.eval(m, 1)?.number()?;
        let high = args.eval(m, 2)?.number()?;
        if low > high {
            return Err(with_op_and_reason(
                Error::argument("the lower bound is above the upper one"),
                "clamp",
                "clamp lo must be <= hi",
            )
            .into());
        }
        Ok(Value::Float(number.clamp(low, high)))
    })
    .ported_as(Portable::Clamp)
    .typed(&["number, low: number, high: number -> number"])
    .described("The nearest number from `low` to `high`.")
    .shown_by(r#"["clamp", 12, 1, 10]"#, "10"),
];

#[inline(always)]
fn finite_result<'a>(args: OpArgs<'_, 'a>, number: f64) -> Evaluated<'a> {
    Ok(finite(number).map_err(|error| with_op(error, args.op()))?)
}

#[inline(always)]
fn calculate<'a>(
    m: &mut Machine<'a>,
    args: OpArgs<'_, 'a>,
    operation: Arithmetic,
) -> Evaluated<'a> {
    let left = args.first().number()?;
    let right = args.eval(m, 1)?.number()?;
    // The contract counts 0/0 as a result that is not finite.
    if right == 0.0
        && (operation == Arithmetic::Remainder || operation == Arithmetic::Divide && left != 0.0)
    {
        return Err(with_op(division_by_zero(), args.op()).into());
    }
    finite_result(args, operation.on_floats(left, right))
}
