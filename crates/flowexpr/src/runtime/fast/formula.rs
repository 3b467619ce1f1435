//! Works out a [`Formula`].
//!
//! This is a small evaluator for usual values. It needs no [`Machine`], knows the form of its data at compile time, and
//! raises no errors. Each function takes the fuel that is `left`, writes its value to `out`, and returns the fuel that is
//! then left, or `None` to give up.

use super::loader::Loader;
use crate::base::features::HAS_LOOPS;
use crate::ir::function::Arithmetic;
use crate::ir::plan::{Formula, Load, MOST_LOOPED, ShortLoop, Shortcut, Sink, Term, TermOp};
use crate::ir::{Connective, Expr, Text};
use crate::runtime::numbers::on_numbers;
use crate::runtime::{Machine, Scratch, text};
use crate::value::meter::Meter;
use crate::value::print::Printer;
use crate::value::{AnyRef, DataRef, List, Map, Name, ToValue, Value, with_data_ref};

impl Formula {
    /// Runs the formula of a whole program.
    #[inline(always)]
    pub fn on_context<'a>(
        &'a self,
        context: impl DataRef<'a>,
        scratch: &'a Scratch,
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let loader = Loader {
            near: context,
            slot: 0,
            others: &[],
        };
        Executor { loader, scratch }.term(&self.term, left, out)
    }

    /// Runs the formula on the slots of an evaluation.
    #[inline(never)]
    pub fn within<'a>(&'a self, m: &Machine<'a>, out: &mut Value<'a>) -> Option<u64> {
        let (slot, others, scratch) = (self.slot, m.slots(), m.scratch);
        with_data_ref!(*others.get(slot as usize)?, |near| {
            let loader = Loader { near, slot, others };
            Executor { loader, scratch }.any_term(&self.term, m.meter.left, out)
        })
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

struct Executor<'s, 'a, P> {
    loader: Loader<'s, 'a, P>,
    scratch: &'a Scratch,
}

impl<'a, P: DataRef<'a>> Executor<'_, 'a, P> {
    /// Works out `term`. A path or a constant, which most operands are, takes no call.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    fn term(&self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<u64> {
        match &term.op {
            TermOp::Load(path) if path.slot == self.loader.slot => {
                *out = self.loader.near.follow(&path.keys)?.value();
            }
            TermOp::Const(data) => *out = data.to_value(),
            _ => return self.any_term(term, left, out),
        }
        left.checked_sub(term.cost.into())
    }

    /// Only dispatches, so that it saves no registers.
    #[inline(never)]
    fn any_term(&self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<u64> {
        let left = left.checked_sub(term.cost.into())?;
        match &term.op {
            TermOp::Default(path, fallback) => self.default(path, fallback, left, out),
            TermOp::Arithmetic(operands) => self.arithmetic(operands, left, out),
            TermOp::Logic(connective, parts) => self.logic(connective, parts, left, out),
            TermOp::Choice(arms, otherwise) => self.choice(arms, otherwise, left, out),
            TermOp::Text(text) => self.text(text, left, out),
            TermOp::List(items) => self.list(items, left, out),
            TermOp::Map(entries) => self.map(entries, left, out),
            TermOp::Loop(short) if HAS_LOOPS => self.short_loop(short, left, out),
            op => self.leaf(op, left, out),
        }
    }

    /// Works out an operation that holds no other terms.
    #[inline(never)]
    fn leaf(&self, op: &'a TermOp, mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        *out = match op {
            TermOp::Load(path) => self.loader.value(path)?,
            TermOp::Const(data) => data.to_value(),
            TermOp::Length(path) => Value::Int(self.loader.length(path)? as i64),
            TermOp::Float(number) => Value::Float(self.loader.numeric(number)?),
            TermOp::Guard(guard) => {
                let (verdict, cost) = guard.test(&self.loader)?;
                left = left.checked_sub(cost)?;
                Value::Bool(verdict)
            }
            _ => return None,
        };
        Some(left)
    }

    #[inline(never)]
    fn default(
        &self,
        path: &Load,
        fallback: &'a Term,
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        if path.slot != self.loader.slot {
            return None;
        }
        let (reached, taken) = self.loader.near.walk(&path.keys);
        let tried = match path.keys.get(taken) {
            None => {
                *out = reached.value();
                if is_ordinary(out) {
                    return left.checked_sub(taken as u64);
                }
                matches!(out, Value::Null).then_some(taken)?
            }
            // A root that is not there is an error, which nothing recovers from.
            Some(_) if taken == 0 && path.slot == 0 => return None,
            Some(key) => (reached.is_map() && key.index().is_none()).then_some(taken + 1)?,
        };
        let left = self.term(fallback, left.checked_sub(tried as u64)?, out)?;
        is_ordinary(out).then_some(left)
    }

    #[inline(never)]
    fn arithmetic(
        &self,
        operands: &'a [(Arithmetic, Term)],
        left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let ((_, first), others) = operands.split_first()?;
        let (mut left, mut right) = (self.term(first, left, out)?, Value::Null);
        if let Value::Str(start) = *out {
            return self.concatenate(start, others, left, out);
        }
        for (operation, operand) in others {
            left = self.term(operand, left, &mut right)?;
            *out = on_numbers(*operation, *out, right)?.ok()?;
        }
        Some(left)
    }

    /// Adds strings to `start`, and copies each only once.
    #[inline(never)]
    fn concatenate(
        &self,
        start: &'a str,
        others: &'a [(Arithmetic, Term)],
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let (arena, mut length) = (self.scratch.arena(), start.len());
        let pieces = arena.alloc_slice_fill_copy(1 + others.len(), start);
        for ((operation, operand), piece) in others.iter().zip(&mut pieces[1..]) {
            left = self.term(operand, left, out)?;
            *piece = out.as_str().filter(|_| *operation == Arithmetic::Add)?;
            length += piece.len();
            left = left.checked_sub(Meter::bytes_price(length))?;
        }
        *out = Value::Str(text::joined(pieces, "", arena));
        Some(left)
    }

    /// Works out a condition, and returns its verdict too. It must give a bool.
    #[inline(always)]
    fn test(&self, term: &'a Term, left: u64, out: &mut Value<'a>) -> Option<(bool, u64)> {
        if let TermOp::Guard(guard) = &term.op {
            let (verdict, cost) = guard.test(&self.loader)?;
            return Some((verdict, left.checked_sub(cost)?));
        }
        match (self.term(term, left, out)?, *out) {
            (left, Value::Bool(verdict)) => Some((verdict, left)),
            _ => None,
        }
    }

    #[inline(never)]
    fn logic(
        &self,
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
        &self,
        arms: &'a [(Term, Term)],
        otherwise: &'a Term,
        mut left: u64,
        out: &mut Value<'a>,
    ) -> Option<u64> {
        let mut chosen = otherwise;
        for (condition, value) in arms {
            let verdict;
            (verdict, left) = self.test(condition, left, out)?;
            if verdict {
                chosen = value;
                break;
            }
        }
        self.term(chosen, left, out)
    }

    #[inline(never)]
    fn text(&self, text: &'a Text<Term>, mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let scratch = self.scratch;
        let holes = scratch.blanks(text.parts.len());
        for ((_, term), hole) in text.parts.iter().zip(&mut *holes) {
            left = self.term(term, left, hole)?;
            let piece = match *hole {
                Value::Str(piece) => piece,
                Value::Int(int) if Printer::FREE_INTS.contains(&int) => continue,
                Value::Int(int) if !text.style.doubles => {
                    scratch.arena().alloc_str(itoa::Buffer::new().format(int))
                }
                Value::Float(float) => scratch.print(|out| (text.style.float)(float, out)),
                _ => return None,
            };
            left = left.checked_sub(Printer::price(piece.len()))?;
            *hole = Value::Str(piece);
        }
        *out = Value::Str(text::fill(text, holes, scratch.arena()));
        Some(left)
    }

    #[inline(never)]
    fn list(&self, items: &'a [Term], mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let scratch = self.scratch;
        let values = scratch.blanks(items.len());
        for (item, value) in items.iter().zip(&mut *values) {
            left = self.term(item, left, value).filter(|_| is_there(value))?;
        }
        *out = Value::List(List::of(values, scratch.arena()));
        Some(left)
    }

    #[inline(never)]
    fn map(&self, items: &'a [(Name, Term)], mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let arena = self.scratch.arena();
        let blank = |at: usize| (items[at].0.as_str(), Value::Null);
        let entries = arena.alloc_slice_fill_with(items.len(), blank);
        for ((_, item), (_, value)) in items.iter().zip(&mut *entries) {
            left = self.term(item, left, value).filter(|_| is_there(value))?;
        }
        *out = Value::Map(Map::of(entries, arena));
        Some(left)
    }

    #[inline(never)]
    fn short_loop(&self, short: &'a ShortLoop, mut left: u64, out: &mut Value<'a>) -> Option<u64> {
        let Loader { near, slot, others } = self.loader;
        let list = (short.list.slot == slot).then(|| near.follow(&short.list.keys))??;
        let elements = list.items().filter(|items| items.len() <= MOST_LOOPED)?;
        // The formula of a whole program has no slots, so the loop's body needs one for the context.
        let context = [near.to_any()];
        let others = if others.is_empty() { &context } else { others };
        let values = match short.sink {
            Sink::List => self.scratch.blanks(elements.len()),
            _ => &mut [],
        };
        let (mut kept, mut total) = (0, Value::Int(0));
        for near in elements {
            let (slot, scratch) = (short.slot, self.scratch);
            let loader = Loader { near, slot, others };
            if let Some(guard) = &short.filter {
                let (passes, cost) = guard.test(&loader)?;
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
                Some(term) => left = Executor { loader, scratch }.term(term, left, value)?,
                None => *value = near.value(),
            }
            if short.sink == Sink::Sum {
                total = on_numbers(Arithmetic::Add, total, *value)?.ok()?;
            }
            (kept, left) = (kept + 1, left.checked_sub(short.on_kept.into())?);
        }
        *out = match short.sink {
            Sink::List => Value::List(List::of(&values[..kept], self.scratch.arena())),
            Sink::Count => Value::Int(kept as i64),
            Sink::Sum => total,
            Sink::Any | Sink::All => Value::Bool(short.sink == Sink::All),
        };
        Some(left)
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
