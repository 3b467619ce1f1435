//! Evaluates a chain: one value, which each link in turn replaces.
//!
//! A miss does not end the chain. Each later link is paid for and skipped, until one that can recover from it, such as
//! `default`. A fault travels in the same way if a `catch` lies ahead.

use smallvec::SmallVec;

use super::{Done, Machine, Stop};
use crate::base::features::HAS_LOOPS;
use crate::ir::call::{Call, Eager};
use crate::ir::{Chain, Link};
use crate::value::Value;
use crate::value::meter::REPEATABLE_FUEL;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn chain(&mut self, chain: &'a Chain, value: &mut Value<'a>) -> Done {
        let (mut rest, mut is_there) = (&chain.links[..], true);
        match self.eval_into(&chain.first, value) {
            Ok(()) => {}
            Err(Stop::Miss) => is_there = false,
            Err(failed) => {
                self.stop_in_chain(failed, chain, rest.len())?;
                is_there = false;
            }
        }
        while let [link, later @ ..] = rest {
            if HAS_LOOPS && link.plan.fused > 0 && is_there && self.fuse(value, rest) {
                rest = &rest[link.plan.fused as usize..];
                continue;
            }
            is_there = match self.call(link, value, is_there) {
                Ok(()) => true,
                Err(stop) => {
                    self.stop_in_chain(stop, chain, later.len())?;
                    false
                }
            };
            rest = later;
        }
        if is_there { Ok(()) } else { Err(Stop::Miss) }
    }

    /// Applies `link` to `value` in place. `is_there` is false if the input is missing.
    #[inline(always)]
    pub fn call(&mut self, link: &'a Link, value: &mut Value<'a>, is_there: bool) -> Done {
        self.meter.charge(link.function.cost.into())?;
        match link.function.call {
            Call::Rescue(rescue) => rescue(self, value, is_there, link),
            _ if !is_there => Err(Stop::Miss),
            Call::Unary(function) => function.apply(self, value),
            Call::Binary(function) => {
                let mut argument = Value::Null;
                self.eval_into(&link.args[0], &mut argument)?;
                function.apply(self, value, &argument)
            }
            Call::Eager(function) => self.call_eagerly(function, link, value),
            Call::Lazy(function) => function.apply(self, value, link),
        }
    }

    /// Evaluates the arguments and calls `function`. Up to three arguments lie in a plain array on the stack.
    #[inline(never)]
    fn call_eagerly(
        &mut self,
        function: &dyn Eager,
        link: &'a Link,
        value: &mut Value<'a>,
    ) -> Done {
        let mut few = [Value::Null; 3];
        let Some(arguments) = few.get_mut(..link.args.len()) else {
            let arguments = self.arguments(link)?;
            return function.apply(self, value, &arguments);
        };
        for (argument, out) in link.args.iter().zip(&mut *arguments) {
            self.eval_into(argument, out)?;
        }
        function.apply(self, value, arguments)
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
    #[inline(never)]
    fn fuse(&mut self, value: &mut Value<'a>, links: &'a [Link]) -> bool {
        let &Value::List(list) = &*value else {
            return false;
        };
        self.attempt(|m| {
            super::fast::pipeline::run(m, list, &links[..links[0].plan.fused as usize], value)
        })
    }

    /// Does `work`, which evaluates in an order of its own, and returns whether it succeeded. If not, its fuel is
    /// refunded, the caller must do it again in the written order to find the right fault, and nothing more is
    /// attempted.
    #[inline(always)]
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Done) -> bool {
        if !self.may_attempt {
            return false;
        }
        // What a failure has burned is burned again, so an attempt gets only half of a large budget.
        let (fuel, left, reserve) = (self.meter.total(), self.meter.left, self.meter.reserve);
        let withheld = (fuel / 2)
            .min(fuel.saturating_sub(REPEATABLE_FUEL))
            .min(reserve);
        self.meter.reserve -= withheld;
        let is_done = work(self).is_ok();
        if is_done {
            self.meter.reserve += withheld;
        } else {
            (self.meter.left, self.meter.reserve) = (left, reserve);
        }
        self.may_attempt &= is_done;
        is_done
    }
}
