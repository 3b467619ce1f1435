//! Evaluates the argument of a per-element function, such as the condition of `where`, for the elements of a list.
//!
//! If the argument has a guard, that scans the elements without binding them. The plain tree takes over at the first
//! element on which the guard gives up.

use crate::base::features::HAS_SHORTCUTS;
use crate::error::Error;
use crate::ir::plan::Shortcut;
use crate::ir::{Link, Truth};
use crate::runtime::{Machine, only_bools};
use crate::value::{AnyRef, DataRef, Value};

/// Evaluates the argument for the element at `position`.
#[inline(always)]
pub(crate) fn evaluate_for<'a>(
    m: &mut Machine<'a>,
    link: &'a Link,
    position: usize,
    element: AnyRef<'a>,
    out: &mut Value<'a>,
) -> Result<(), Error> {
    m.bind(link.slot(), element);
    m.eval_into(&link.args[0], out)
        .map_err(|stop| m.leave_loop(stop, link, position))
}

/// A link's argument, used as a condition on the elements of a list.
#[derive(Clone, Copy)]
pub(crate) struct ElementTest<'a> {
    pub link: &'a Link,
    pub truth: Truth,
    /// What each element costs before it is tested.
    pub on_entry: u64,
    /// What an element costs besides if it passes.
    pub on_true: u64,
    /// How many elements of the list come before those that are tested, for the position in an error.
    pub skipped: usize,
}

impl<'a> ElementTest<'a> {
    /// Makes a test that wants a bool, and costs nothing besides the argument.
    #[inline]
    pub fn of(link: &'a Link) -> Self {
        Self {
            link,
            truth: only_bools,
            on_entry: 0,
            on_true: 0,
            skipped: 0,
        }
    }

    /// Tests each of `places`. It calls `take` with the place, its verdict and how many passed before it, and stops
    /// when that returns false. It returns the number that passed.
    #[inline(always)]
    pub fn each<P: DataRef<'a>>(
        self,
        m: &mut Machine<'a>,
        mut places: impl ExactSizeIterator<Item = P>,
        mut take: impl FnMut(P, bool, usize) -> bool,
    ) -> Result<usize, Error> {
        let (mut position, mut passed, mut next) = (0, 0, None);
        if HAS_SHORTCUTS
            && let Some(Shortcut::Guard(guard)) = &self.link.args[0].shortcut
            && (guard.most_cost + self.on_entry + self.on_true).saturating_mul(places.len() as u64)
                <= m.meter.total()
        {
            let scanned = guard.scan(&mut places, (self.link.slot() as u32, m.slots()), &mut take);
            m.meter.deduct(
                scanned.cost
                    + self.on_entry * scanned.tested as u64
                    + self.on_true * scanned.passed as u64,
            );
            if scanned.left_over.is_none() {
                return Ok(scanned.passed);
            }
            (position, passed, next) = (scanned.tested, scanned.passed, scanned.left_over);
        }
        while let Some(place) = next.take().or_else(|| places.next()) {
            m.bind(self.link.slot(), place.to_any());
            let passes = self.bound(m, position)?;
            let goes_on = take(place, passes, passed);
            (position, passed) = (position + 1, passed + usize::from(passes));
            if !goes_on {
                break;
            }
        }
        Ok(passed)
    }

    /// Returns the verdict of the plain tree on the element that has just been bound.
    #[inline(never)]
    fn bound(&self, m: &mut Machine<'a>, position: usize) -> Result<bool, Error> {
        m.meter.charge(self.on_entry)?;
        let verdict = m.test(
            &self.link.args[0],
            self.truth,
            self.link.function.name,
            position,
        );
        let verdict =
            verdict.map_err(|stop| m.leave_loop(stop, self.link, self.skipped + position))?;
        m.meter
            .charge(self.on_true * u64::from(verdict))
            .map(|()| verdict)
    }
}
