//! Works out a [`Formula`], once or for each element of a list.

use super::loader::Loader;
use crate::ir::Expr;
use crate::ir::plan::{Formula, Shortcut};
use crate::runtime::Machine;
use crate::value::{AnyRef, DataRef, with_data_ref};

impl Formula {
    /// Returns the result with `near` in `slot`, unless the formula gives up.
    #[inline(always)]
    pub fn at<'a>(
        &self,
        near: impl DataRef<'a>,
        slot: usize,
        others: &[AnyRef<'a>],
    ) -> Option<f64> {
        Loader {
            near,
            slot: slot as u32,
            others,
        }
        .numeric(&self.number)
    }

    /// Returns the result on the slots of an evaluation, unless the formula gives up.
    #[inline(never)]
    pub fn within(&self, slots: &[AnyRef<'_>]) -> Option<f64> {
        with_data_ref!(*slots.get(self.slot as usize)?, |near| self.at(
            near,
            self.slot as usize,
            slots
        ))
    }
}

/// Lets `work` do a whole loop over `count` elements, if its `body` is a formula, and pays for it unless `work` gives up.
/// Each element costs `on_entry` besides the body.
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
    let cost =
        Some((on_entry + formula.cost) * count as u64).filter(|&cost| cost <= m.meter.total())?;
    work(m, formula).inspect(|_| m.meter.deduct(cost))
}
