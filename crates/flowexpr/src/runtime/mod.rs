//! The one evaluator: a walk of the tree that pays for each node before it does the node's work.
//!
//! Each node writes its value into the `out` that it is given, and a chain works on one value in place, because copying
//! a value that has only just been written stalls the processor. A node that has a shortcut tries that first, and falls
//! back on its plain operation.
//!
//! Inlining is set by hand throughout this folder. `#[inline(always)]` keeps operands in registers on the way to a
//! constant, a path or a call. `#[inline(never)]` gives each kind of node a function of its own, so that the dispatch
//! stays small and the stack frames of the recursion do too.

mod chain;
pub(crate) mod fast;
mod faults;
pub(crate) mod numbers;
mod operands;
mod path;
mod scratch;
mod stop;
pub(crate) mod text;

use std::collections::HashMap;
use std::sync::Arc;

use bumpalo::Bump;
use foldhash::fast::RandomState;
pub(crate) use operands::only_bools;
pub(crate) use scratch::CachedPattern;
pub use scratch::Scratch;
pub(crate) use stop::{Done, Evaluated, Lookup, Miss, Stop, Stuck};

use crate::base::features::HAS_SHORTCUTS;
use crate::error::Error;
use crate::error::sources::Sources;
use crate::ir::plan::Shortcut;
use crate::ir::{Choice, Expr, Logic, NodeId, Op, Text, Truth, prices};
use crate::value::meter::Meter;
use crate::value::print::{PrintStyle, Printer};
use crate::value::{AnyRef, Data, DataRef, List, Map, Name, ToValue, Value};

/// What a slot holds before a name is bound in it.
const UNBOUND: AnyRef<'static> = AnyRef::Value(Value::Null);

/// The state of one evaluation.
pub(crate) struct Machine<'a> {
    pub meter: Meter<'a>,
    pub scratch: &'a Scratch,
    pub sources: &'a Sources,
    /// The context, then the bound names from the outermost in.
    slots: &'a mut [AnyRef<'a>],
    /// What the latest [`Stop::Miss`] was about.
    miss: Option<Miss<'a>>,
    /// Whether an [attempt](Self::attempt) may be made. One failure clears it, so that nested loops are not retried at
    /// every level.
    may_attempt: bool,
    /// How often a formula has given up.
    failed_formulas: u64,
    /// The number of elements that were built for free, because a dialect's contract allows no charge for them.
    pub unpaid_items: usize,
    /// It is made on first use, which keeps a machine quick to start and to drop.
    memory: Option<Box<Memory<'a>>>,
}

/// What only a few evaluations have to remember.
#[derive(Default)]
pub(crate) struct Memory<'a> {
    /// The declared lists and maps converted so far, by the id of their path's root, so that a loop converts each once.
    converted: HashMap<usize, Value<'a>, RandomState>,
    /// The pattern that each link compiled from a computed string at its latest call.
    pub patterns: Vec<(NodeId, Arc<CachedPattern>)>,
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn new(
        context: AnyRef<'a>,
        meter: Meter<'a>,
        scratch: &'a Scratch,
        sources: &'a Sources,
    ) -> Self {
        Self {
            slots: scratch.arena().alloc([context, UNBOUND]),
            ..Self::without_slots(meter, scratch, sources)
        }
    }

    /// Makes a machine that can call functions on values, but evaluate no expression.
    #[inline(always)]
    pub fn without_slots(meter: Meter<'a>, scratch: &'a Scratch, sources: &'a Sources) -> Self {
        Self {
            meter,
            scratch,
            sources,
            slots: &mut [],
            miss: None,
            may_attempt: true,
            failed_formulas: 0,
            unpaid_items: 0,
            memory: None,
        }
    }

    #[inline]
    pub fn arena(&self) -> &'a Bump {
        self.scratch.arena()
    }

    pub fn memory(&mut self) -> &mut Memory<'a> {
        self.memory.get_or_insert_default()
    }

    /// Binds the name in `slot` to `node`.
    #[inline(always)]
    pub fn bind(&mut self, slot: usize, node: AnyRef<'a>) {
        if slot >= self.slots.len() {
            self.widen(slot);
        }
        self.slots[slot] = node;
    }

    /// Makes room for `slot`, in a program whose bindings nest.
    #[cold]
    fn widen(&mut self, slot: usize) {
        let wider = self.arena().alloc_slice_fill_with(2 * slot, |at| {
            self.slots.get(at).copied().unwrap_or(UNBOUND)
        });
        self.slots = wider;
    }

    /// Returns the context, then the bound names from the outermost in.
    #[inline]
    pub fn slots(&self) -> &[AnyRef<'a>] {
        self.slots
    }

    /// Evaluates `expr`. It is inlined only in native release builds, because that would cost a debug build its stack
    /// and WebAssembly its size.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    pub fn eval(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        let mut value = Value::Null;
        self.eval_into(expr, &mut value).map(|()| value)
    }

    /// Evaluates `expr` into `out`. A constant takes no call, and a path only one.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    pub fn eval_into(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        match &expr.op {
            Op::Const(data) if let Some(left) = self.meter.left.checked_sub(expr.cost.into()) => {
                (self.meter.left, *out) = (left, data.to_value());
                Ok(())
            }
            Op::Path(path) => self.usual_path(expr, path, out),
            _ => self.compound(expr, out),
        }
    }

    /// Returns and pays for the value of a constant, or of a path through prepared data. For anything else, or if this
    /// slice of fuel is too small, it returns `None` and takes no fuel.
    #[inline(always)]
    pub fn at_hand(&mut self, expr: &'a Expr) -> Option<&'a Data> {
        let (data, cost) = match &expr.op {
            Op::Const(data) => (data, expr.cost.into()),
            Op::Path(path) if path.declared.is_none() => {
                let AnyRef::Stored(start) = self.slots.get(path.slot as usize)? else {
                    return None;
                };
                (start.follow(&path.keys)?, prices::of_whole_path(expr, path))
            }
            _ => return None,
        };
        self.meter.left = self.meter.left.checked_sub(cost)?;
        Some(data)
    }

    /// Evaluates `expr` as the operand at `position` of the operator `name`, which wants a bool.
    #[inline(always)]
    pub fn test(
        &mut self,
        expr: &'a Expr,
        truth: Truth,
        name: &'static str,
        position: usize,
    ) -> Result<bool, Stop> {
        if let Some(verdict) = self.guard(expr) {
            return Ok(verdict);
        }
        let mut value = Value::Null;
        match expr.shortcut {
            Some(Shortcut::Guard(_)) => self.plain(expr, &mut value)?,
            _ => self.eval_into(expr, &mut value)?,
        }
        match value {
            Value::Bool(verdict) => Ok(verdict),
            _ => Ok(truth(value.aside(), name, position).map_err(|error| error.at(expr.span))?),
        }
    }

    /// Returns and pays for the verdict of the guard of `expr`, unless there is none or it gives up.
    #[inline(always)]
    fn guard(&mut self, expr: &Expr) -> Option<bool> {
        let Some(Shortcut::Guard(guard)) = expr.shortcut.as_ref().filter(|_| HAS_SHORTCUTS) else {
            return None;
        };
        let (verdict, cost) = guard.test_in(self.slots)?;
        self.meter.left = self.meter.left.checked_sub(cost)?;
        Some(verdict)
    }

    /// Evaluates any expression, by its shortcut if it has one.
    #[inline(never)]
    fn compound(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        if expr.shortcut.is_some() {
            self.shortcut(expr, out)
        } else {
            self.plain(expr, out)
        }
    }

    /// Evaluates `expr` by its shortcut, or plainly if that gives up.
    #[inline(never)]
    fn shortcut(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        match &expr.shortcut {
            Some(Shortcut::Constant(folded)) if folded.cost <= self.meter.left => {
                self.meter.left -= folded.cost;
                *out = folded.value.to_value();
            }
            Some(Shortcut::Formula(formula))
                if HAS_SHORTCUTS && formula.within(self, out).is_some() => {}
            _ => match self.guard(expr) {
                Some(verdict) => *out = Value::Bool(verdict),
                None => return self.plain(expr, out),
            },
        }
        Ok(())
    }

    /// Evaluates `expr` without its own shortcut.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        let Some(left) = self.meter.left.checked_sub(expr.cost.into()) else {
            return self.in_next_slice(expr, out);
        };
        self.meter.left = left;
        self.paid(expr, out)
    }

    /// Does the operation of `expr`, whose entry has been paid for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn paid(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        match &expr.op {
            Op::Chain(chain) => self.chain(chain, out),
            Op::Path(path) => self.path(path, out),
            Op::Const(data) => Self::constant(data, out),
            Op::Logic(logic) => self.logic(logic, out),
            Op::Choice(choice) => self.choice(choice, out),
            Op::List(items) => self.list(items, out),
            Op::Map(entries) => self.map(entries, out),
            Op::Text(text) => self.text(text, out),
        }
    }

    /// Evaluates `expr` when the current slice of fuel does not cover its entry.
    #[cold]
    #[inline(never)]
    fn in_next_slice(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        self.meter
            .charge(expr.cost.into())
            .map_err(|error| error.at(expr.span))?;
        self.paid(expr, out)
    }

    #[inline(never)]
    fn constant(data: &'a Data, out: &mut Value<'a>) -> Done {
        *out = data.to_value();
        Ok(())
    }

    #[inline(never)]
    fn logic(&mut self, Logic { connective, parts }: &'a Logic, out: &mut Value<'a>) -> Done {
        let mut verdict = !connective.settled_by;
        for (position, part) in parts.iter().enumerate() {
            if connective.gives_operand {
                self.eval_into(part, out)?;
                let truth = || match *out {
                    Value::Bool(verdict) => Ok(verdict),
                    _ => (connective.truth)(*out, connective.name, position)
                        .map_err(|error| error.at(part.span)),
                };
                if position + 1 == parts.len() || truth()? == connective.settled_by {
                    return Ok(());
                }
            } else if self.test(part, connective.truth, connective.name, position)?
                == connective.settled_by
            {
                verdict = connective.settled_by;
                if !connective.eager {
                    break;
                }
            }
        }
        *out = Value::Bool(verdict);
        Ok(())
    }

    #[inline(never)]
    fn choice(&mut self, choice: &'a Choice, out: &mut Value<'a>) -> Done {
        let mut chosen = &choice.otherwise;
        for (condition, value) in &choice.arms {
            if self.test(condition, choice.truth, "if", 0)? {
                chosen = value;
                break;
            }
        }
        self.eval_into(chosen, out)
    }

    #[inline(never)]
    fn list(&mut self, items: &'a [Expr], out: &mut Value<'a>) -> Done {
        let values = self.blanks(items.len());
        for (item, value) in items.iter().zip(&mut *values) {
            self.eval_into(item, value)?;
            if let Value::Absent = value {
                *value = Value::Null;
            }
        }
        *out = Value::List(List::of(values, self.arena()));
        Ok(())
    }

    /// Allocates `count` nulls in the arena, to be overwritten. The caller has paid for them.
    #[inline(always)]
    pub fn blanks(&self, count: usize) -> &'a mut [Value<'a>] {
        self.scratch.blanks(count)
    }

    #[inline(never)]
    fn map(&mut self, items: &'a [(Name, Expr)], out: &mut Value<'a>) -> Done {
        let (entries, mut count) = (
            self.arena()
                .alloc_slice_fill_with(items.len(), |_| ("", Value::Null)),
            0,
        );
        for (key, item) in items {
            let entry = &mut entries[count];
            entry.0 = key.as_str();
            self.eval_into(item, &mut entry.1)?;
            count += usize::from(!matches!(entry.1, Value::Absent));
        }
        *out = Value::Map(Map::of(&entries[..count], self.arena()));
        Ok(())
    }

    #[inline(never)]
    fn text(&mut self, text: &'a Text, out: &mut Value<'a>) -> Done {
        let holes = self.blanks(text.parts.len());
        for ((_, expr), hole) in text.parts.iter().zip(&mut *holes) {
            self.eval_into(expr, hole)?;
            match *hole {
                Value::Str(piece) => self.meter.charge(Printer::price(piece.len())),
                Value::Int(int) if Printer::FREE_INTS.contains(&int) => Ok(()),
                _ => self.print(hole, text.style),
            }
            .map_err(|error| error.at(expr.span))?;
        }
        *out = Value::Str(text::fill(text, holes, self.arena()));
        Ok(())
    }

    /// Replaces `value` by the text that an interpolation shows of it.
    #[inline(never)]
    fn print(&mut self, value: &mut Value<'a>, style: &PrintStyle) -> Result<(), Error> {
        let scratch = self.scratch;
        *value = Value::Str(scratch.text(|out| self.printer(out, style).embedded(*value))?);
        Ok(())
    }

    /// Returns a printer that appends to `out` and pays from this evaluation's fuel.
    #[inline]
    pub fn printer<'p>(
        &'p mut self,
        out: &'p mut String,
        style: &'p PrintStyle,
    ) -> Printer<'p, 'a> {
        Printer::new(out, style, &mut self.meter)
    }

    /// Stops with a fault that `default` and its like may catch. Nothing is allocated unless it goes uncaught.
    #[inline]
    pub fn miss(&mut self, miss: Miss<'a>) -> Stop {
        self.miss = Some(miss);
        Stop::Miss
    }
}
