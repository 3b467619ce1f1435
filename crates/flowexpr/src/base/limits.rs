//! What a program may use, and the meter that counts it.

use super::interrupt::is_interrupted;
use crate::error::{Error, ErrorKind};
use crate::value::Data;

/// The bounds of compilation and evaluation. Past one, the error is `limit` or `fuel` and names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes in one expression.
    pub expression_bytes: usize,
    /// Open brackets and prefix operators around any part of an expression.
    pub nesting: usize,
    /// Bytes of text in one template or workflow file.
    pub document_bytes: usize,
    /// Values in one template or workflow file. In a template, each byte of an interpolation counts as one.
    pub document_nodes: usize,
    /// Levels of data, built values, templates and types.
    pub depth: usize,
    /// Bytes in a result that is copied out, or in the report of a run.
    pub result_bytes: usize,
    /// Bytes in the text of a pattern.
    pub pattern_bytes: usize,
    /// Bytes in a compiled pattern.
    pub compiled_pattern_bytes: usize,
    /// Work in one evaluation: about one unit for a node, an element or 16 bytes.
    pub fuel: u64,
    /// Work in a whole run of a workflow.
    pub run_fuel: u64,
    /// Bytes in the values that the expressions of a run have built, and that the run still holds.
    pub run_bytes: usize,
    /// Tasks that one run hands to the host.
    pub tasks: usize,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        expression_bytes: 64 << 10,
        nesting: 128,
        document_bytes: 16 << 20,
        document_nodes: 1_000_000,
        depth: 200,
        result_bytes: 256 << 20,
        pattern_bytes: 4 << 10,
        compiled_pattern_bytes: 32 << 20,
        fuel: 20_000_000,
        run_fuel: 200_000_000,
        run_bytes: 256 << 20,
        tasks: 1_000_000,
    };

    /// Refuses to enter a list or map that already has `depth` others around it.
    #[inline]
    pub(crate) fn enter(&self, depth: usize) -> Result<(), Error> {
        if depth < self.depth {
            Ok(())
        } else {
            Err(Error::limit("the data is nested too deeply", "depth", self.depth))
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Work that is little enough to be done a second time for free, after a shortcut has failed.
pub(crate) const REPEATABLE_FUEL: u64 = 1_000_000;

/// The fuel that an evaluation burns between two calls of the host's interrupt check.
const SLICE: u64 = 100_000;

/// The fuel that is left. Work is charged before it is done, so fuel bounds memory too.
///
/// A run gets its fuel in slices, so the test that every charge makes anyway also says when to look for an interrupt.
pub(crate) struct Meter<'a> {
    /// What is left of this slice. A shortcut that finds too little here gives up, and the plain tree takes the next.
    pub left: u64,
    /// The fuel of the later slices.
    pub reserve: u64,
    pub limits: &'a Limits,
}

impl<'a> Meter<'a> {
    pub fn new(fuel: u64, limits: &'a Limits) -> Self {
        Self { left: fuel, reserve: 0, limits }
    }

    /// For a run, which the host may interrupt.
    #[inline]
    pub fn sliced(fuel: u64, limits: &'a Limits) -> Self {
        let left = fuel.min(SLICE);
        Self { left, reserve: fuel - left, limits }
    }

    /// All the fuel that is left.
    #[inline]
    pub fn total(&self) -> u64 {
        self.left + self.reserve
    }

    /// Takes a `cost` that the total is known to cover. If that ends the slice, the next charge starts another.
    #[inline]
    pub fn deduct(&mut self, cost: u64) {
        self.reserve -= cost.saturating_sub(self.left);
        self.left = self.left.saturating_sub(cost);
    }

    /// For the work of compiling that the size of a source does not bound.
    pub fn for_compiling(limits: &'a Limits) -> Self {
        Self::new(Limits::DEFAULT.fuel, limits)
    }

    /// For work that another limit bounds.
    pub fn unmetered(limits: &'a Limits) -> Self {
        Self::new(u64::MAX, limits)
    }

    /// Takes `cost`, or takes nothing and fails.
    #[inline]
    pub fn charge(&mut self, cost: u64) -> Result<(), Error> {
        let Some(left) = self.left.checked_sub(cost) else { return self.charge_beyond_slice(cost) };
        self.left = left;
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn charge_beyond_slice(&mut self, cost: u64) -> Result<(), Error> {
        match self.total().checked_sub(cost) {
            Some(fuel) if !is_interrupted() => *self = Self::sliced(fuel, self.limits),
            _ => return Err(self.exhausted(cost)),
        }
        Ok(())
    }

    /// As `count` separate charges of one.
    #[inline]
    pub fn charge_singly(&mut self, count: usize) -> Result<(), Error> {
        if self.left < count as u64 && self.total() < count as u64 {
            (self.left, self.reserve) = (0, 0);
            return Err(self.exhausted(1));
        }
        self.charge_items(count)
    }

    /// Pays for visiting `count` elements.
    #[inline]
    pub fn charge_items(&mut self, count: usize) -> Result<(), Error> {
        self.charge(count as u64)
    }

    /// Pays for storing `count` elements, which take more than 16 bytes each.
    #[inline]
    pub fn charge_stored(&mut self, count: usize) -> Result<(), Error> {
        self.charge((count as u64).saturating_mul(2))
    }

    /// Pays for reading or writing `count` bytes.
    #[inline]
    pub fn charge_bytes(&mut self, count: usize) -> Result<(), Error> {
        self.charge(count as u64 / 16)
    }

    /// Pays for `times` lookups of computed keys among `count`. In a large map each is a search through cold memory.
    #[inline]
    pub fn charge_lookups(&mut self, times: usize, count: usize) -> Result<(), Error> {
        self.charge(times as u64 * Self::lookup_price(count))
    }

    #[inline]
    pub fn lookup_price(count: usize) -> u64 {
        u64::from((count / 64).max(1).ilog2()) + 2 * Self::reach_price(count)
    }

    /// What reaching into one of `count` elements costs besides. Those of a very large list or map lie in cold memory.
    #[inline]
    pub fn reach_price(count: usize) -> u64 {
        if count < 1 << 16 { 0 } else { 2 }
    }

    #[cold]
    fn exhausted(&self, cost: u64) -> Error {
        Error::new(ErrorKind::Fuel, "the evaluation ran out of fuel")
            .with_help("work on less data, or raise the limit `fuel`")
            .with_details([("cost", Data::from(cost)), ("left", Data::from(self.total()))])
    }
}
