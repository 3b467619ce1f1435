//! Evaluates the arguments of an op, in one of two orders. The order decides which of two errors comes first.
//!
//! With [`OpArgs::eval`], an op tests each argument before it evaluates the next. With [`OpArgs::eval_all`], it
//! evaluates them all first. The small methods are always inlined, so that an op's operands stay in registers.

use smallvec::SmallVec;

use super::bounds::SizeCounter;
use super::errors::wrong_type;
use crate::error::Error;
use crate::ir::Link;
use crate::runtime::{Machine, Stop};
use crate::value::{List, Map, Value};

/// An evaluated argument, which knows its op and position for the error if it has the wrong type.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub value: Value<'a>,
    pub op: &'static str,
    pub position: usize,
}

impl<'a> Operand<'a> {
    /// Makes the error for an operand whose type is not `want`.
    #[inline(always)]
    pub fn is_not(self, want: &str) -> Error {
        wrong_type(self.op, self.position, want, self.value.aside())
    }

    #[inline(always)]
    pub fn number(self) -> Result<f64, Error> {
        self.value.as_f64().ok_or_else(|| self.is_not("number"))
    }

    #[inline(always)]
    pub fn string(self) -> Result<&'a str, Error> {
        self.value.as_str().ok_or_else(|| self.is_not("string"))
    }

    #[inline(always)]
    pub fn list(self) -> Result<List<'a>, Error> {
        if let Value::List(list) = self.value {
            Ok(list)
        } else {
            Err(self.is_not("list"))
        }
    }

    #[inline(always)]
    pub fn map(self) -> Result<Map<'a>, Error> {
        if let Value::Map(map) = self.value {
            Ok(map)
        } else {
            Err(self.is_not("map"))
        }
    }

    #[inline(always)]
    pub fn index(self) -> Result<usize, Error> {
        as_index(self.value).ok_or_else(|| self.is_not("nonneg integer"))
    }
}

/// Reads a whole number that is not negative. One that is too large becomes `usize::MAX`, which is past any list.
#[inline]
pub(super) fn as_index(value: Value<'_>) -> Option<usize> {
    if let Value::Int(int @ 0..=0xffff_ffff) = value {
        return Some(int as usize);
    }
    value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as usize)
}

/// The arguments of one call, of which only the first has been evaluated.
#[derive(Clone, Copy)]
pub(super) struct OpArgs<'r, 'a> {
    pub input: &'r Value<'a>,
    pub link: &'a Link,
}

impl<'a> OpArgs<'_, 'a> {
    #[inline(always)]
    pub fn op(self) -> &'static str {
        self.link.function.name
    }

    /// Wraps `value` as the argument, or the element, at `position`.
    #[inline(always)]
    pub fn at(self, position: usize, value: Value<'a>) -> Operand<'a> {
        Operand {
            value,
            op: self.op(),
            position,
        }
    }

    #[inline(always)]
    pub fn first(self) -> Operand<'a> {
        self.at(0, *self.input)
    }

    /// Evaluates the argument at `position`, which is at least 1.
    #[inline(always)]
    pub fn eval(self, m: &mut Machine<'a>, position: usize) -> Result<Operand<'a>, Stop> {
        Ok(self.at(position, m.eval(&self.link.args[position - 1])?))
    }

    /// Evaluates all arguments. Together they must be no larger than one value may be.
    pub fn eval_all(self, m: &mut Machine<'a>) -> Result<&'a [Value<'a>], Stop> {
        self.eval_rest(m, &[], *self.input)
    }

    /// Finishes [`Self::eval_all`] when the first arguments are already known to be `numbers` and then `next`.
    #[inline(always)]
    fn eval_rest(
        self,
        m: &mut Machine<'a>,
        numbers: &[f64],
        next: Value<'a>,
    ) -> Result<&'a [Value<'a>], Stop> {
        let values = m.blanks(1 + self.link.args.len());
        let mut counter = SizeCounter::new();
        values
            .iter_mut()
            .zip(numbers)
            .for_each(|(value, &number)| *value = Value::Float(number));
        values[numbers.len()] = next;
        for at in 0..values.len() {
            if at > numbers.len() {
                m.eval_into(&self.link.args[at - 1], &mut values[at])?;
            }
            counter.add_element(&values[..at], &values[at])?;
        }
        Ok(values)
    }

    /// Evaluates all arguments, and then converts each with `take`.
    #[inline(always)]
    pub fn eval_all_as<T>(
        self,
        m: &mut Machine<'a>,
        take: fn(Operand<'a>) -> Result<T, Error>,
    ) -> Result<SmallVec<[T; 4]>, Stop> {
        let mut taken = SmallVec::new();
        for (at, &value) in self.eval_all(m)?.iter().enumerate() {
            taken.push(take(self.at(at, value))?);
        }
        Ok(taken)
    }

    /// Evaluates all arguments as numbers, and combines them from the left. Numbers alone cannot reach the bound on
    /// size, so none is measured.
    #[inline(always)]
    pub fn reduce_numbers(
        self,
        m: &mut Machine<'a>,
        combine: impl Fn(f64, f64) -> f64,
    ) -> Result<f64, Stop> {
        let Some(mut total) = self.input.as_f64() else {
            return Err(self.not_a_number(m, &[], *self.input));
        };
        if let [only] = &self.link.args[..] {
            let second = m.eval(only)?;
            return second
                .as_f64()
                .map(|number| combine(total, number))
                .ok_or_else(|| self.not_a_number(m, &[total], second.aside()));
        }
        let mut numbers = SmallVec::<[f64; 4]>::new();
        numbers.push(total);
        for argument in &self.link.args {
            let value = m.eval(argument)?;
            let Some(number) = value.as_f64() else {
                return Err(self.not_a_number(m, &numbers, value.aside()));
            };
            numbers.push(number);
            total = combine(total, number);
        }
        Ok(total)
    }

    /// Makes the error for an argument that is no number. The later arguments are evaluated first, since an error in
    /// one of them counts before it.
    #[cold]
    fn not_a_number(self, m: &mut Machine<'a>, before: &[f64], found: Value<'a>) -> Stop {
        let evaluated = self.eval_rest(m, before, found);
        evaluated
            .err()
            .unwrap_or_else(|| self.at(before.len(), found).is_not("number").into())
    }
}

/// Defines an op from its name, the least and most of its arguments, and a body that sees the machine and its [`OpArgs`].
macro_rules! op {
    ($name:literal, $least:literal ..= $most:expr, |$m:pat_param, $args:ident| $body:expr) => {
        $crate::ir::function::Function::lazy($name, ($least - 1, $most - 1), &|$m, input, link| {
            let $args = $crate::dialects::algal::operands::OpArgs { input, link };
            $body
        })
        .costs(0)
    };
}
pub(super) use op;

/// This is the upper arity of an op that takes any number of arguments.
pub(super) const MANY: usize = usize::MAX;
