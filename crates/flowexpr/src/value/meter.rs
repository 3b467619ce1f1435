//! The meter that counts the fuel of an evaluation.
//!
//! It lies in this folder because comparing, printing and copying values all charge it.

use super::Data;
use crate::base::interrupt::is_interrupted;
use crate::base::limits::Limits;
use crate::error::{Error, ErrorKind};

/// Work that cost at most this much may be repeated for free after a shortcut has failed.
pub(crate) const REPEATABLE_FUEL: u64 = 1_000_000;

/// What it costs to store one element.
pub(crate) const STORED_PRICE: u64 = 2;

/// The fuel that an evaluation burns between two calls of the host's interrupt check.
const SLICE: u64 = 100_000;

/// The fuel that is left. Work is charged before it is done, so fuel bounds memory too.
///
/// A run gets its fuel in slices, so the test that every charge makes anyway also says when to look for an interrupt.
pub(crate) struct Meter<'a> {
    /// The fuel left in this slice. A shortcut that finds too little here gives up, and the plain tree starts the next
    /// slice.
    pub left: u64,
    /// The fuel of the later slices.
    pub reserve: u64,
    pub limits: &'a Limits,
}

impl<'a> Meter<'a> {
    pub fn new(fuel: u64, limits: &'a Limits) -> Self {
        Self {
            left: fuel,
            reserve: 0,
            limits,
        }
    }

    /// Makes the meter of an evaluation, which the host may interrupt between slices.
    #[inline]
    pub fn sliced(fuel: u64, limits: &'a Limits) -> Self {
        let left = fuel.min(SLICE);
        Self {
            left,
            reserve: fuel - left,
            limits,
        }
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

    /// Makes the meter for the work of compiling that the size of a source does not bound.
    pub fn for_compiling(limits: &'a Limits) -> Self {
        Self::new(Limits::DEFAULT.fuel, limits)
    }

    /// Makes a meter that never runs out, for work that another limit bounds.
    pub fn unmetered(limits: &'a Limits) -> Self {
        Self::new(u64::MAX, limits)
    }

    /// Takes `cost`, or takes nothing and fails.
    #[inline]
    pub fn charge(&mut self, cost: u64) -> Result<(), Error> {
        let Some(left) = self.left.checked_sub(cost) else {
            return self.charge_beyond_slice(cost);
        };
        self.left = left;
        Ok(())
    }

    /// Starts the next slice, unless the fuel is spent or the host has asked to stop.
    #[cold]
    #[inline(never)]
    fn charge_beyond_slice(&mut self, cost: u64) -> Result<(), Error> {
        match self.total().checked_sub(cost) {
            Some(fuel) if !is_interrupted() => *self = Self::sliced(fuel, self.limits),
            _ => return Err(self.exhausted(cost)),
        }
        Ok(())
    }

    /// Has the effect of `count` separate charges of one, so a failure leaves no fuel.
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
        self.charge((count as u64).saturating_mul(STORED_PRICE))
    }

    /// Pays for reading or writing `count` bytes.
    #[inline]
    pub fn charge_bytes(&mut self, count: usize) -> Result<(), Error> {
        self.charge(Self::bytes_price(count))
    }

    #[inline]
    pub const fn bytes_price(count: usize) -> u64 {
        count as u64 / 16
    }

    /// Pays for `times` lookups of computed keys among `count`. In a large map each is a search through cold memory.
    #[inline]
    pub fn charge_lookups(&mut self, times: usize, count: usize) -> Result<(), Error> {
        self.charge(times as u64 * Self::lookup_price(count))
    }

    /// The fuel for one lookup of a computed key among `count` keys.
    #[inline]
    pub fn lookup_price(count: usize) -> u64 {
        u64::from((count / 64).max(1).ilog2()) + 2 * Self::reach_price(count)
    }

    /// The extra fuel for reading one of `count` elements. Those of a very large list or map are not in the cache.
    #[inline]
    pub fn reach_price(count: usize) -> u64 {
        if count < 1 << 16 { 0 } else { 2 }
    }

    #[cold]
    fn exhausted(&self, cost: u64) -> Error {
        Error::new(ErrorKind::Fuel, "the evaluation ran out of fuel")
            .with_help("work on less data, or raise the limit `fuel`")
            .with_details([
                ("cost", Data::from(cost)),
                ("left", Data::from(self.total())),
            ])
    }
}

impl Limits {
    /// Refuses to enter a list or map that already has `depth` others around it.
    #[inline]
    pub(crate) fn enter(&self, depth: usize) -> Result<(), Error> {
        if depth < self.depth {
            Ok(())
        } else {
            Err(Error::limit(
                "the data is nested too deeply",
                "depth",
                self.depth,
            ))
        }
    }
}
