//! The one evaluator: a walk of the tree that pays for each node before it does the node's work.

mod scratch;
mod stop;

use std::collections::HashMap;

use bumpalo::Bump;
use foldhash::fast::RandomState;
pub use scratch::Scratch;
use smallvec::{SmallVec, smallvec};
pub(crate) use stop::{Evaluated, Lookup, Miss, Stop, Stuck};

use crate::data::{Name, Node, Place, ToValue};
use crate::error::Error;
use crate::function::Call;
use crate::ir::{Chain, Choice, Declared, Expr, Link, Logic, Op, Path, Text, Truth};
use crate::limits::{Meter, REPEATABLE_FUEL};
use crate::optimize::Shortcut;
use crate::syntax::{Sources, Span};
use crate::value::print::{Printer, Style};
use crate::value::{ListBuilder, Map, Value};

/// The state of one evaluation.
pub(crate) struct Machine<'a> {
    pub meter: Meter<'a>,
    pub scratch: &'a Scratch,
    pub sources: &'a Sources,
    slots: SmallVec<[Node<'a>; 4]>,
    /// What the latest [`Stop::Miss`] was about.
    miss: Option<Miss<'a>>,
    /// The declared lists and maps converted so far, by the id of their path's root, so that a loop converts each once.
    converted: Option<HashMap<usize, Value<'a>, RandomState>>,
    /// Cleared once a fused loop has failed, so that nested ones are not retried at every level.
    may_fuse: bool,
    /// Elements built for which a dialect's contract allows no charge.
    pub unpaid_items: usize,
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(context: Node<'a>, meter: Meter<'a>, scratch: &'a Scratch, sources: &'a Sources) -> Self {
        let slots = smallvec![context];
        Self { meter, scratch, sources, slots, miss: None, converted: None, may_fuse: true, unpaid_items: 0 }
    }

    #[inline]
    pub fn arena(&self) -> &'a Bump {
        &self.scratch.arena
    }

    /// Sets the name in `slot`.
    #[inline(always)]
    pub fn bind(&mut self, slot: usize, node: Node<'a>) {
        match self.slots.get_mut(slot) {
            Some(bound) => *bound = node,
            None => self.slots.resize(slot + 1, node),
        }
    }

    /// The context, then the bound names from the outermost in.
    #[inline]
    pub fn slots(&self) -> &[Node<'a>] {
        &self.slots
    }

    /// Evaluates `expr`. Constants and paths, which most operands are, take no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eval(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        match self.at_hand(expr) {
            Some(Node::Stored(data)) => Ok(data.to_value()),
            Some(node) => Ok(node.value()),
            None => self.compound(expr),
        }
    }

    /// The place of a constant, or of a path through data of a known form, paid for. `None` takes no fuel.
    #[inline(always)]
    pub fn at_hand(&mut self, expr: &'a Expr) -> Option<Node<'a>> {
        let (node, cost) = match &expr.op {
            Op::Const(data) => (Node::Stored(data), 0),
            Op::Path(path) if path.declared.is_none() => {
                let reached = match self.slots.get(path.slot as usize)? {
                    Node::Stored(data) => data.follow(&path.keys)?.node(),
                    Node::Json(json) => json.follow(&path.keys)?.node(),
                    bound if path.keys.is_empty() => *bound,
                    Node::Value(_) => return None,
                };
                (reached, path.price(path.keys.len()) as u64)
            }
            _ => return None,
        };
        self.meter.left = self.meter.left.checked_sub(u64::from(expr.cost) + cost)?;
        Some(node)
    }

    /// Evaluates `expr` as the operand at `position` of the operator `name`, which wants a bool.
    #[inline(always)]
    pub fn test(&mut self, expr: &'a Expr, truth: Truth, name: &'static str, position: usize) -> Result<bool, Stop> {
        if let Some(verdict) = self.guard(expr) {
            return Ok(verdict);
        }
        match self.plain(expr)? {
            Value::Bool(verdict) => Ok(verdict),
            other => Ok(truth(other, name, position).map_err(|error| error.at(expr.span))?),
        }
    }

    #[inline(always)]
    fn enter(&mut self, expr: &Expr) -> Result<(), Stop> {
        Ok(self.meter.charge(expr.cost.into()).map_err(|error| error.at(expr.span))?)
    }

    #[inline(always)]
    fn guard(&mut self, expr: &Expr) -> Option<bool> {
        let Some(Shortcut::Guard(guard)) = &expr.shortcut else { return None };
        let (verdict, cost) = guard.test_in(&self.slots)?;
        self.meter.left = self.meter.left.checked_sub(cost)?;
        Some(verdict)
    }

    fn compound(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        match &expr.shortcut {
            Some(Shortcut::Constant(folded)) if folded.cost <= self.meter.left => {
                self.meter.left -= folded.cost;
                Ok(folded.value.to_value())
            }
            _ => match self.guard(expr) {
                Some(verdict) => Ok(Value::Bool(verdict)),
                None => self.plain(expr),
            },
        }
    }

    /// Evaluates `expr` without its own shortcut.
    fn plain(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        self.enter(expr)?;
        match &expr.op {
            Op::Const(data) => Ok(data.to_value()),
            Op::Path(path) => self.path(path),
            Op::Chain(chain) => self.chain(chain),
            Op::Logic(logic) => self.logic(logic),
            Op::Choice(choice) => self.choice(choice),
            Op::List(items) => self.list(items),
            Op::Map(entries) => self.map(entries),
            Op::Text(text) => self.text(text),
        }
    }

    #[inline(never)]
    fn path(&mut self, path: &'a Path) -> Evaluated<'a> {
        if let Some(declared) = &path.declared {
            return self.declared_path(path, declared);
        }
        let (reached, taken) = self.slots[path.slot as usize].walk(&path.keys);
        if taken < path.keys.len() {
            return self.stuck(Stuck { path, at: taken, within: reached });
        }
        self.pay_for_keys(path, taken)?;
        Ok(reached)
    }

    #[inline(always)]
    fn pay_for_keys(&mut self, path: &Path, tried: usize) -> Result<(), Error> {
        self.meter.charge_singly(path.price(tried)).map_err(|error| error.at(path.before(tried)))
    }

    #[inline(never)]
    fn stuck(&mut self, stuck: Stuck<'a>) -> Evaluated<'a> {
        self.pay_for_keys(stuck.path, stuck.at + 1)?;
        (stuck.path.access.stuck)(self, stuck)
    }

    #[inline(never)]
    fn declared_path(&mut self, path: &'a Path, declared: &'a Declared) -> Evaluated<'a> {
        if let Some(leaf) = &declared.leaf
            && let (reached, taken) = self.slots[0].walk(&path.keys)
            && let Some(value) = leaf.fit(reached).filter(|_| taken == path.keys.len())
        {
            self.pay_for_keys(path, taken)?;
            return Ok(value);
        }
        let id = path.keys[0].id();
        if let Some(&known) = self.converted.as_ref().and_then(|converted| converted.get(&id)) {
            self.pay_for_keys(path, path.keys.len())?;
            return Ok(known);
        }
        let (reached, taken) = declared.read(self.slots[0].value(), path, self)?;
        if taken < path.keys.len() {
            return self.stuck(Stuck { path, at: taken, within: reached });
        }
        self.pay_for_keys(path, taken)?;
        if self.slots.len() > 1 && declared.leaf.is_none() && matches!(reached, Value::List(_) | Value::Map(_)) {
            self.converted.get_or_insert_default().insert(id, reached);
        }
        Ok(reached)
    }

    #[inline(never)]
    fn chain(&mut self, chain: &'a Chain) -> Evaluated<'a> {
        let (mut input, mut rest) = (self.eval(&chain.first), &chain.links[..]);
        loop {
            // The last two results are written where they are read, without a copy.
            match rest {
                [] => return input,
                [last] => return self.apply(last, &mut input),
                [link, ..] if link.fused > 0 && self.fuse(&mut input, rest) => rest = &rest[link.fused as usize..],
                [link, later @ ..] => {
                    let mut output = self.apply(link, &mut input);
                    match later {
                        _ if matches!(output, Err(Stop::Error(_))) => return output,
                        [last] => return self.apply(last, &mut output),
                        _ => (input, rest) = (output, later),
                    }
                }
            }
        }
    }

    fn apply(&mut self, link: &'a Link, input: &mut Evaluated<'a>) -> Evaluated<'a> {
        let mut output = self.call(link, input);
        if let Err(stop) = &mut output {
            self.place(stop, link.span);
        }
        output
    }

    #[inline(always)]
    fn call(&mut self, link: &'a Link, input: &mut Evaluated<'a>) -> Evaluated<'a> {
        let input = match input {
            Ok(value) => Some(&*value),
            Err(Stop::Miss) => None,
            Err(failed) => return Err(std::mem::replace(failed, Stop::Miss)),
        };
        self.meter.charge(link.function.cost.into())?;
        match (&link.function.call, input) {
            (Call::Rescue(call), _) => call(self, input, link),
            (_, None) => Err(Stop::Miss),
            (Call::Unary(call), Some(input)) => call(self, input),
            (Call::Binary(call), Some(input)) => match self.eval(&link.args[0]) {
                Ok(ref argument) => call(self, input, argument),
                Err(stop) => Err(stop),
            },
            (Call::Eager(call), Some(input)) => self.with_arguments(link, |m, arguments| call(m, input, arguments)),
            (Call::Lazy(call), Some(input)) => call(self, input, link),
        }
    }

    #[inline(never)]
    fn with_arguments(
        &mut self,
        link: &'a Link,
        call: impl FnOnce(&mut Self, &[Value<'a>]) -> Evaluated<'a>,
    ) -> Evaluated<'a> {
        let arguments = self.arguments(link)?;
        call(self, &arguments)
    }

    /// Evaluates all of a link's arguments in order.
    #[inline(never)]
    pub fn arguments(&mut self, link: &'a Link) -> Result<SmallVec<[Value<'a>; 2]>, Stop> {
        let mut values = SmallVec::new();
        for argument in &link.args {
            values.push(self.eval(argument)?);
        }
        Ok(values)
    }

    /// Takes `value` through the fused run that `links` start with, and says whether that worked.
    /// Fusing changes the order of the work, so after a fault the links must run again one by one.
    #[inline(never)]
    fn fuse(&mut self, value: &mut Evaluated<'a>, links: &'a [Link]) -> bool {
        let (&Ok(Value::List(list)), true) = (&*value, self.may_fuse) else { return false };
        // What a failed loop has burned is burned again, so it gets only half of a large budget.
        let fuel = self.meter.left;
        let withheld = (fuel / 2).min(fuel.saturating_sub(REPEATABLE_FUEL));
        self.meter.left -= withheld;
        let entered = self.meter.charge(links[0].function.cost.into()).map_err(Stop::from);
        match entered.and_then(|()| crate::stdlib::pipeline(self, list, &links[..links[0].fused as usize])) {
            Ok(output) => (*value, self.meter.left) = (Ok(output), self.meter.left + withheld),
            Err(_) => (self.meter.left, self.may_fuse) = (fuel, false),
        }
        self.may_fuse
    }

    #[inline(never)]
    fn logic(&mut self, Logic { connective, parts }: &'a Logic) -> Evaluated<'a> {
        let mut verdict = !connective.settled_by;
        for (position, part) in parts.iter().enumerate() {
            if connective.gives_operand {
                let operand = self.eval(part)?;
                let truth =
                    || (connective.truth)(operand, connective.name, position).map_err(|error| error.at(part.span));
                if position + 1 == parts.len() || truth()? == connective.settled_by {
                    return Ok(operand);
                }
            } else if self.test(part, connective.truth, connective.name, position)? == connective.settled_by {
                verdict = connective.settled_by;
                if !connective.eager {
                    break;
                }
            }
        }
        Ok(Value::Bool(verdict))
    }

    #[inline(never)]
    fn choice(&mut self, choice: &'a Choice) -> Evaluated<'a> {
        let mut chosen = &choice.otherwise;
        for (condition, value) in &choice.arms {
            if self.test(condition, choice.truth, "if", 0)? {
                chosen = value;
                break;
            }
        }
        self.eval(chosen)
    }

    #[inline(never)]
    fn list(&mut self, items: &'a [Expr]) -> Evaluated<'a> {
        let mut list = ListBuilder::new(items.len(), self.arena());
        for item in items {
            let value = self.eval(item)?;
            list.push(if let Value::Absent = value { Value::Null } else { value });
        }
        Ok(list.finish())
    }

    #[inline(never)]
    fn map(&mut self, entries: &'a [(Name, Expr)]) -> Evaluated<'a> {
        let mut map = bumpalo::collections::Vec::with_capacity_in(entries.len(), self.arena());
        for (key, item) in entries {
            match self.eval(item)? {
                Value::Absent => {}
                value => map.push((key.as_str(), value)),
            }
        }
        Ok(Value::Map(Map::of(map.into_bump_slice(), self.arena())))
    }

    #[inline(never)]
    fn text(&mut self, text: &'a Text) -> Evaluated<'a> {
        self.scratch.write(|out| {
            for (before, hole) in &text.parts {
                out.push_str(before);
                let written = match self.at_hand(hole) {
                    Some(Node::Stored(data)) => self.printer(out, text.style).embedded(data.to_value()),
                    other => {
                        let value = other.map_or_else(|| self.compound(hole), |node| Ok(node.value()))?;
                        self.printer(out, text.style).embedded(value)
                    }
                };
                written.map_err(|error| error.at(hole.span))?;
            }
            if !text.tail.is_empty() {
                out.push_str(&text.tail);
            }
            Ok(())
        })
    }

    #[inline]
    pub fn printer<'p>(&'p mut self, out: &'p mut String, style: &'p Style) -> Printer<'p, 'a> {
        Printer::new(out, style, &mut self.meter)
    }

    /// Stops with a fault that `default` and its like may catch. Nothing is allocated unless it goes uncaught.
    #[inline]
    pub fn miss(&mut self, miss: Miss<'a>) -> Stop {
        self.miss = Some(miss);
        Stop::Miss
    }

    /// Makes a miss an error like any other, which nothing catches.
    #[cold]
    pub fn harden(&mut self, stop: Stop) -> Error {
        match stop {
            Stop::Error(error) => error,
            Stop::Miss => self.miss.take().unwrap_or(Miss::nothing("a value is missing")).into_error(self.sources),
        }
    }

    /// Gives a fault its place, unless it has one.
    #[inline(never)]
    fn place(&mut self, stop: &mut Stop, span: Span) {
        match (std::mem::replace(stop, Stop::Miss), &mut self.miss) {
            (Stop::Error(error), _) => *stop = Stop::Error(error.at(span)),
            (Stop::Miss, Some(Miss::Other { span: unknown @ Span::NONE, .. })) => *unknown = span,
            (Stop::Miss, _) => {}
        }
    }
}
