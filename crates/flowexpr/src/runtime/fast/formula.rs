//! Arithmetic whose result is a float whatever its operands are, worked out as a guard would.

use super::check::{Scope, Term};
use crate::value::{Node, Place, with_place};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) term: Term,
    /// The innermost slot that it reads.
    pub(crate) slot: u32,
    /// The fuel that the plain tree burns.
    pub cost: u64,
}

impl Formula {
    /// The result with `near` in `slot`, unless it gives up.
    #[inline(always)]
    pub fn at<'a>(&self, near: impl Place<'a>, slot: usize, others: &[Node<'a>]) -> Option<f64> {
        Scope { near, slot: slot as u32, others }.term(&self.term)
    }

    /// As `at`, for any slots.
    #[inline(never)]
    pub fn within(&self, slots: &[Node<'_>]) -> Option<f64> {
        with_place!(*slots.get(self.slot as usize)?, |near| self.at(near, self.slot as usize, slots))
    }
}
