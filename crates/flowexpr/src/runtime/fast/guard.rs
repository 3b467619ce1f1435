//! Runs a [`Guard`], once or for each element of a list.

use super::loader::{Loader, compare, short, small};
use crate::ir::plan::{Branch, BranchTest, Guard, TRUE};
use crate::value::{AnyRef, DataRef, with_data_ref};

impl Guard {
    /// Returns the verdict, and the fuel that the plain tree would burn to reach it.
    #[inline(always)]
    pub(super) fn test<'a>(
        &self,
        loader: &Loader<'_, 'a, impl DataRef<'a>>,
    ) -> Option<(bool, u64)> {
        let (mut branch, mut cost) = (self.branches.last()?, 0);
        loop {
            cost += u64::from(branch.cost);
            // Branching lets the processor run ahead, which selecting the next test by the verdict would not.
            let next = if loader.holds(&branch.test, &mut cost)? {
                branch.on_true
            } else {
                std::hint::cold_path();
                branch.on_false
            };
            match self.branches.get(next as usize) {
                Some(next) => branch = next,
                None => return Some((next == TRUE, cost)),
            }
        }
    }

    /// Tests each of `places` as the value in `slot`. It calls `take` with the place, its verdict and how many passed
    /// before it, and stops when that returns false.
    #[inline(always)]
    pub fn scan<'a, P: DataRef<'a>>(
        &self,
        places: &mut impl Iterator<Item = P>,
        (slot, others): (u32, &[AnyRef<'a>]),
        take: &mut impl FnMut(P, bool, usize) -> bool,
    ) -> Scanned<P> {
        let loader = |near| Loader { near, slot, others };
        if let [
            Branch {
                test,
                cost,
                on_false,
                on_true,
            },
        ] = &*self.branches
            && on_false != on_true
        {
            // A lone test needs no branch on its verdict.
            let (is_negated, cost) = (*on_false == TRUE, u64::from(*cost));
            let outcome = move |holds: bool| Some((holds != is_negated, cost));
            match test {
                &BranchTest::Bound(ref load, relation, bound) if load.slot == slot => {
                    let holds = move |number: Option<f64>| {
                        outcome(compare(small(number?)?, relation, bound))
                    };
                    // With a known number of keys there is no loop inside the loop.
                    return match &load.keys[..] {
                        [] => scan(places, take, move |place| holds(place.number())),
                        [key] => scan(places, take, move |place| {
                            holds(place.number_at(std::slice::from_ref(key)))
                        }),
                        keys => scan(places, take, move |place| holds(place.number_at(keys))),
                    };
                }
                BranchTest::IsText(load, text) if load.slot == slot => {
                    return scan(places, take, |place| {
                        outcome(text.is_text(short(place.text_at(&load.keys)?)?))
                    });
                }
                BranchTest::IsTrue(load, _) if load.slot == slot => {
                    return scan(places, take, |place| outcome(place.bool_at(&load.keys)?));
                }
                _ => {}
            }
        }
        scan(places, take, |place| self.test(&loader(place)))
    }

    /// Runs the guard of a whole program, which has no bound names.
    #[inline(always)]
    pub fn test_context<'a>(&self, context: impl DataRef<'a>) -> Option<(bool, u64)> {
        self.test(&Loader {
            near: context,
            slot: 0,
            others: &[],
        })
    }

    /// Runs the guard on the slots of an evaluation.
    #[inline(never)]
    pub fn test_in(&self, slots: &[AnyRef<'_>]) -> Option<(bool, u64)> {
        with_data_ref!(*slots.get(self.slot as usize)?, |near| self.test(&Loader {
            near,
            slot: self.slot,
            others: slots
        }))
    }
}

/// How far [`Guard::scan`] has come.
pub(crate) struct Scanned<P> {
    pub tested: usize,
    pub passed: usize,
    /// The fuel for the tests so far.
    pub cost: u64,
    /// The place on which the guard gave up, if it did.
    pub left_over: Option<P>,
}

/// This is the loop of [`Guard::scan`]. Each copy of it is a function of its own, so that it has all the registers.
#[inline(never)]
fn scan<P: Copy>(
    places: &mut impl Iterator<Item = P>,
    take: &mut impl FnMut(P, bool, usize) -> bool,
    test: impl Fn(P) -> Option<(bool, u64)>,
) -> Scanned<P> {
    let (mut tested, mut passed, mut cost) = (0, 0, 0);
    for place in places {
        let Some((passes, price)) = test(place) else {
            return Scanned {
                tested,
                passed,
                cost,
                left_over: Some(place),
            };
        };
        let goes_on = take(place, passes, passed);
        (tested, passed, cost) = (tested + 1, passed + usize::from(passes), cost + price);
        if !goes_on {
            break;
        }
    }
    Scanned {
        tested,
        passed,
        cost,
        left_over: None,
    }
}
