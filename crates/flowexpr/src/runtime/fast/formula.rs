//! Works out a [`Formula`].
//!
//! This is a small evaluator for usual values. It needs no [`Machine`], knows the form of its data at compile time, and
//! raises no errors. Each function takes the fuel that is `left`, writes its value to `out`, and returns the fuel that is
//! then left, or `None` to give up.

use bumpalo::collections::String as ArenaString;

use super::loader::Loader;
use crate::base::features::HAS_LOOPS;
use crate::base::limits::Limits;
use crate::error::sources::Sources;
use crate::ir::call::Call;
use crate::ir::function::{Arithmetic, DataFlow, Function};
use crate::ir::plan::{
    Formula, MOST_ARGUMENTS, MOST_LOOPED, ShortLoop, Shortcut, Sink, Term, TermOp,
};
use crate::ir::{Connective, Expr, Text};
use crate::runtime::numbers::on_numbers;
use crate::runtime::text::push;
use crate::runtime::{Machine, Scratch};
use crate::value::meter::{Meter, REPEATABLE_FUEL};
use crate::value::print::Printer;
use crate::value::{AnyRef, DataRef, Key, List, Map, Name, ToValue, Value, with_data_ref};

/// A formula gives up on building on, or calling with, a longer string. The plain tree sizes its memory exactly.
const MOST_BYTES: usize = 1_024;
/// It gives up on calling with a larger list or map, on which it might run out of its slice of fuel.
const MOST_ELEMENTS: usize = 256;
/// What a formula has done before it gives up is not paid for, and in a loop that could happen without end. So an
/// evaluation lets formulas give up only this often, and gives each only its share of the fuel that may be repeated.
const MOST_FAILURES: u64 = 256;
const MOST_FUEL: u64 = REPEATABLE_FUEL / MOST_FAILURES;

/// What a formula needs besides the value in its own slot.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'s, 'a> {
    pub scratch: &'a Scratch,
    /// The limits and the sources are for the functions that it calls.
    pub program: (&'a Limits, &'a Sources),
    /// The formula's own slot.
    pub slot: u32,
    /// All the slots. The formula of a whole program needs none.
    pub slots: &'s [AnyRef<'a>],
}

impl Formula {
    /// Runs the formula with `near` in its own slot.
    #[inline(always)]
    pub fn run<'a>(
        &'a self,
        near: impl DataRef<'a>,
        around: &Surroundings<'_, 'a>,
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        Executor { near, around }.any_term(&self.term, left, out)
    }

    /// Returns the value and the fuel left, if the formula is one path from `context` with at most a constant to fall
    /// back on. Half of all real programs are, and here their value never leaves the registers.
    #[inline(always)]
    pub fn lone_path<'a>(
        &'a self,
        context: impl DataRef<'a>,
        left: u64,
    ) -> Option<(Value<'a>, u64)> {
        let TermOp::Path(keys, fallback) = &self.term.op else {
            return None;
        };
        let left = left.checked_sub(self.term.cost.into())?;
        let Some(fallback) = fallback else {
            return Some((context.follow(keys)?.value(), left));
        };
        let TermOp::Const(data) = &fallback.op else {
            return None;
        };
        let (value, left) = match look_up(context, keys, true)? {
            Lookup::Found(value) => (value, left),
            Lookup::Missing { untried } => (
                data.to_value(),
                (left + untried).checked_sub(fallback.cost.into())?,
            ),
        };
        is_ordinary(&value).then_some((value, left))
    }

    /// Runs the formula on the slots of an evaluation, and pays for it unless it gives up.
    #[inline(never)]
    pub fn within<'a>(&'a self, m: &mut Machine<'a>, out: &mut Value<'a>) -> Option<()> {
        if m.failed_formulas == MOST_FAILURES {
            return None;
        }
        let around = &Surroundings {
            scratch: m.scratch,
            program: (m.meter.limits, m.sources),
            slot: self.slot,
            slots: m.slots(),
        };
        let given = m.meter.left.min(MOST_FUEL);
        let left = with_data_ref!(*around.slots.get(self.slot as usize)?, |near| {
            Executor { near, around }.any_term(&self.term, given, out)
        });
        match left {
            Some(left) => m.meter.left -= given - left,
            None => m.failed_formulas += 1,
        }
        left.map(drop)
    }

    /// Returns the float that it gives with `near` in `slot`, unless it gives up.
    #[inline(always)]
    pub fn at<'a>(
        &self,
        near: impl DataRef<'a>,
        slot: usize,
        others: &[AnyRef<'a>],
    ) -> Option<f64> {
        let (TermOp::Float(number), slot) = (&self.term.op, slot as u32) else {
            return None;
        };
        Loader { near, slot, others }.numeric(number)
    }
}

/// It is passed by value, in two registers.
#[derive(Clone, Copy)]
struct Executor<'s, 'a, P> {
    near: P,
    around: &'s Surroundings<'s, 'a>,
}

impl<'s, 'a, P: DataRef<'a>> Executor<'s, 'a, P> {
    #[inline(always)]
    fn loader(self) -> Loader<'s, 'a, P> {
        Loader {
            near: self.near,
            slot: self.around.slot,
            others: self.around.slots,
        }
    }

    /// Works out `term`. A path or a constant, which most operands are, takes no call.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    fn term(self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<u64> {
        let paid = left.checked_sub(term.cost.into())?;
        match &term.op {
            TermOp::Path(keys, None) => *out = self.near.follow(keys)?.value(),
            TermOp::Path(keys, Some(fallback)) => return self.default(keys, fallback, paid, out),
            TermOp::Const(data) => *out = data.to_value(),
            _ => return self.any_term(term, left, out),
        }
        Some(paid)
    }

    /// Only dispatches, so that it saves no registers.
    #[inline(never)]
    fn any_term(self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<u64> {
        let left = left.checked_sub(term.cost.into())?;
        match &term.op {
            TermOp::Path(keys, Some(fallback)) => self.default(keys, fallback, left, out),
            TermOp::Arithmetic(operands) => self.arithmetic(operands, left, out),
            TermOp::Concatenate(operands) => self.concatenate(operands, left, out),
            TermOp::Call(function, operands) => self.call(function, operands, left, out),
            TermOp::Logic(connective, parts) => self.logic(connective, parts, left, out),
            TermOp::Choice(arms, otherwise) => self.choice(arms, otherwise, left, out),
            TermOp::Text(text, room) => self.text(text, *room, left, out),
            TermOp::List(items) => self.list(items, left, out),
            TermOp::Map(entries) => self.map(entries, left, out),
            TermOp::Loop(short) if HAS_LOOPS => self.short_loop(short, left, out),
            op => self.leaf(op, left, out),
        }
    }

    /// Works out an operation that holds no other terms.
    #[inline(never)]
    fn leaf(self, op: &'a TermOp, mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        *out = match op {
            TermOp::Path(keys, None) => self.near.follow(keys)?.value(),
            TermOp::Const(data) => data.to_value(),
            TermOp::Far(path) => self.loader().value(path)?,
            TermOp::Float(number) => Value::Float(self.loader().numeric(number)?),
            TermOp::Guard(guard) => {
                let (verdict, cost) = guard.test(&self.loader())?;
                left = left.checked_sub(cost)?;
                Value::Bool(verdict)
            }
            _ => return None,
        };
        Some(left)
    }

    #[inline(never)]
    fn default(
        self,
        keys: &[Key],
        fallback: &'a Term,
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let left = match look_up(self.near, keys, self.around.slot == 0)? {
            Lookup::Found(value) => {
                *out = value;
                left
            }
            Lookup::Missing { untried } => self.term(fallback, left + untried, out)?,
        };
        is_ordinary(out).then_some(left)
    }

    /// Works out a term that must give an int or a float. Matching the data directly keeps the number in a register.
    #[inline(always)]
    fn number(self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<(Number, u64)> {
        let paid = left.checked_sub(term.cost.into())?;
        match &term.op {
            TermOp::Path(keys, None) => Some((Number::of(&self.near.follow(keys)?.value())?, paid)),
            TermOp::Const(data) => Some((Number::of(&data.to_value())?, paid)),
            _ => {
                let left = self.any_term(term, left, out)?;
                Some((Number::of(out)?, left))
            }
        }
    }

    #[inline(never)]
    fn arithmetic(
        self,
        operands: &'a [(Arithmetic, Term)],
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let ((_, first), others) = operands.split_first()?;
        let Some((mut total, mut left)) = self.number(first, left, out) else {
            // Any other first operand would be worked out twice at every level of nesting.
            let is_path = matches!(first.op, TermOp::Path(_, None) | TermOp::Far(_));
            return is_path.then(|| self.concatenate(operands, left, out))?;
        };
        for (operation, operand) in others {
            let right;
            (right, left) = self.number(operand, left, out)?;
            total = total.apply(*operation, right)?;
        }
        *out = total.value();
        Some(left)
    }

    /// Adds strings, and copies each only once.
    #[inline(never)]
    fn concatenate(
        self,
        operands: &'a [(Arithmetic, Term)],
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let mut text =
            ArenaString::with_capacity_in(24 * operands.len(), self.around.scratch.arena());
        for (position, (operation, operand)) in operands.iter().enumerate() {
            left = self.term(operand, left, out)?;
            let piece = out.as_str().filter(|piece| piece.len() <= MOST_BYTES)?;
            push(
                &mut text,
                Some(piece).filter(|_| *operation == Arithmetic::Add)?,
            );
            if position > 0 {
                left = left.checked_sub(Meter::bytes_price(text.len()))?;
            }
        }
        *out = Value::Str(text.into_bump_str());
        Some(left)
    }

    /// Calls a function on a machine that has no slots. The input must be short, since a failure wastes the work.
    #[inline(never)]
    fn call(
        self,
        function: &Function,
        operands: &'a [Term],
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let (input, terms) = operands.split_first()?;
        let mut left = self.term(input, left, out)?;
        if function.data_flow != DataFlow::Size && !is_short(out) {
            return None;
        }
        let mut arguments = [Value::Null; MOST_ARGUMENTS];
        for (term, argument) in terms.iter().zip(&mut arguments) {
            left = self.term(term, left, argument)?;
        }
        let (limits, sources) = self.around.program;
        let m = &mut Machine::without_slots(Meter::new(left, limits), self.around.scratch, sources);
        match function.call {
            Call::Unary(function) => function.apply(m, out),
            Call::Binary(function) => function.apply(m, out, &arguments[0]),
            Call::Eager(function) => function.apply(m, out, arguments.get(..terms.len())?),
            Call::Lazy(_) | Call::Rescue(_) => return None,
        }
        .ok()?;
        (m.unpaid_items == 0).then_some(m.meter.left)
    }

    #[inline(never)]
    fn logic(
        self,
        connective: &Connective,
        parts: &'a [Term],
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        for part in parts {
            left = self.term(part, left, out)?;
            let verdict = match *out {
                Value::Bool(verdict) => verdict,
                Value::Opaque(_) => return None,
                other => (connective.truth)(other.aside(), "", 0).ok()?,
            };
            if !connective.gives_operand {
                *out = Value::Bool(verdict);
            }
            if verdict == connective.settled_by {
                break;
            }
        }
        (!parts.is_empty()).then_some(left)
    }

    #[inline(never)]
    fn choice(
        self,
        arms: &'a [(Term, Term)],
        otherwise: &'a Term,
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let mut chosen = otherwise;
        for (condition, value) in arms {
            let (verdict, cost) = match &condition.op {
                TermOp::Guard(guard) => guard.test(&self.loader())?,
                TermOp::Path(keys, None) => (self.near.bool_at(keys)?, condition.cost.into()),
                _ => {
                    left = self.any_term(condition, left, out)?;
                    (out.bool_at(&[])?, 0)
                }
            };
            left = left.checked_sub(cost)?;
            if verdict {
                chosen = value;
                break;
            }
        }
        self.term(chosen, left, out)
    }

    #[inline(never)]
    fn text(
        self,
        text: &'a Text<Term>,
        room: usize,
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let scratch = self.around.scratch;
        let mut filled = ArenaString::with_capacity_in(room, scratch.arena());
        for (before, term) in &text.parts {
            push(&mut filled, before);
            left = self.term(term, left, out)?;
            let mut digits = itoa::Buffer::new();
            let piece = match *out {
                Value::Str(piece) if piece.len() <= MOST_BYTES => piece,
                Value::Int(int) if Printer::FREE_INTS.contains(&int) => digits.format(int as i32),
                Value::Int(int) if !text.style.doubles => digits.format(int),
                Value::Float(float) => scratch.print(|out| (text.style.float)(float, out)),
                _ => return None,
            };
            left = left.checked_sub(Printer::price(piece.len()))?;
            push(&mut filled, piece);
        }
        push(&mut filled, &text.tail);
        *out = Value::Str(filled.into_bump_str());
        Some(left)
    }

    #[inline(never)]
    fn list(self, items: &'a [Term], mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let scratch = self.around.scratch;
        let values = scratch.blanks(items.len());
        for (item, value) in items.iter().zip(&mut *values) {
            left = self.term(item, left, value).filter(|_| is_there(value))?;
        }
        *out = Value::List(List::of(values, scratch.arena()));
        Some(left)
    }

    #[inline(never)]
    fn map(self, items: &'a [(Name, Term)], mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let arena = self.around.scratch.arena();
        let blank = |at: usize| (items[at].0.as_str(), Value::Null);
        let entries = arena.alloc_slice_fill_with(items.len(), blank);
        for ((_, item), (_, value)) in items.iter().zip(&mut *entries) {
            left = self.term(item, left, value).filter(|_| is_there(value))?;
        }
        *out = Value::Map(Map::of(entries, arena));
        Some(left)
    }

    #[inline(never)]
    fn short_loop(self, short: &'a ShortLoop, mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let elements = self.near.follow(&short.list)?.items();
        let elements = elements.filter(|items| items.len() <= MOST_LOOPED)?;
        // The formula of a whole program has no slots, so the loop's body needs one for the context.
        let (context, slots) = ([self.near.to_any()], self.around.slots);
        let around = &Surroundings {
            slot: short.slot,
            slots: if slots.is_empty() { &context } else { slots },
            ..*self.around
        };
        let values = match short.sink {
            Sink::List => around.scratch.blanks(elements.len()),
            _ => &mut [],
        };
        let (mut kept, mut total) = (0, Number::Int(0));
        for near in elements {
            let body = Executor { near, around };
            if let Some(guard) = &short.filter {
                let (passes, cost) = guard.test(&body.loader())?;
                left = left.checked_sub(cost)?;
                if let (Sink::Any, true) | (Sink::All, false) = (short.sink, passes) {
                    *out = Value::Bool(passes);
                    return Some(left);
                }
                if !passes {
                    continue;
                }
            }
            let value = values.get_mut(kept).unwrap_or(&mut *out);
            match &short.map {
                Some(term) => left = body.term(term, left, value)?,
                None => *value = near.value(),
            }
            if short.sink == Sink::Sum {
                total = total.apply(Arithmetic::Add, Number::of(value)?)?;
            }
            kept += 1;
        }
        *out = match short.sink {
            Sink::List => Value::List(List::of(&values[..kept], around.scratch.arena())),
            Sink::Count => Value::Int(kept as i64),
            Sink::Sum => total.value(),
            Sink::Any | Sink::All => Value::Bool(short.sink == Sink::All),
        };
        left.checked_sub(kept as u64 * u64::from(short.on_kept))
    }
}

/// What a path that has a fallback leads to.
enum Lookup<'a> {
    Found(Value<'a>),
    /// The fallback applies. All keys were paid for in advance, so those that were not tried are refunded.
    Missing {
        untried: u64,
    },
}

#[inline(always)]
fn look_up<'a>(start: impl DataRef<'a>, keys: &[Key], is_context: bool) -> Option<Lookup<'a>> {
    let (reached, taken) = start.walk(keys);
    let untried = match &keys[taken..] {
        [] => match reached.value() {
            Value::Null => 0,
            value => return Some(Lookup::Found(value)),
        },
        // A root that is not there is an error, which nothing recovers from.
        _ if taken == 0 && is_context => return None,
        [key, later @ ..] if reached.is_map() && key.index().is_none() => later.len() as u64,
        _ => return None,
    };
    Some(Lookup::Missing { untried })
}

/// A number that fits in two registers, which a [`Value`] does not.
#[derive(Clone, Copy)]
enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline(always)]
    fn of(value: &Value<'_>) -> Option<Self> {
        match *value {
            Value::Int(int) => Some(Self::Int(int)),
            Value::Float(float) => Some(Self::Float(float)),
            _ => None,
        }
    }

    #[inline(always)]
    fn value(self) -> Value<'static> {
        match self {
            Self::Int(int) => Value::Int(int),
            Self::Float(float) => Value::Float(float),
        }
    }

    #[inline(always)]
    fn apply(self, operation: Arithmetic, right: Self) -> Option<Self> {
        Self::of(&on_numbers(operation, self.value(), right.value())?.ok()?)
    }
}

#[inline(always)]
fn is_there(value: &Value<'_>) -> bool {
    !matches!(value, Value::Absent)
}

/// Returns whether every dialect takes `value` as it is, instead of a fallback.
#[inline(always)]
fn is_ordinary(value: &Value<'_>) -> bool {
    !matches!(value, Value::Null | Value::Absent | Value::Opaque(_))
}

/// Returns whether `value` is small, and no object of the host's on which a call could have an effect.
#[inline(always)]
fn is_short(value: &Value<'_>) -> bool {
    match value {
        Value::Str(text) => text.len() <= MOST_BYTES,
        Value::List(list) => list.len() <= MOST_ELEMENTS,
        Value::Map(map) => map.len() <= MOST_ELEMENTS,
        other => !matches!(other, Value::Opaque(_)),
    }
}

/// Lets `work` do a whole loop over `count` elements, if its `body` is a formula for a float, and pays for it unless
/// `work` gives up. Each element costs `on_entry` besides the body.
#[inline(always)]
pub(crate) fn run_loop<'a, T>(
    m: &mut Machine<'a>,
    body: &Expr,
    count: usize,
    on_entry: u64,
    work: impl FnOnce(&mut Machine<'a>, &Formula) -> Option<T>,
) -> Option<T> {
    let Some(Shortcut::Formula(formula)) = &body.shortcut else {
        return None;
    };
    let cost = (on_entry + u64::from(formula.term.cost)) * count as u64;
    if !matches!(formula.term.op, TermOp::Float(_)) || cost > m.meter.total() {
        return None;
    }
    work(m, formula).inspect(|_| m.meter.deduct(cost))
}
