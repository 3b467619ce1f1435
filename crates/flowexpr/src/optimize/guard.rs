//! A condition as a flat list of tests, each of which says where to go next.
//!
//! A guard builds no values and raises no errors. It knows only what every dialect agrees on:
//! numbers below 2^53, short strings, bools and null. On anything else it gives up.

use std::sync::Arc;

use crate::data::{Key, Name, Node, Place, with_place};
use crate::function::{Arithmetic, Relation};
use crate::types::Leaf;
use crate::value::equality::SHORT_TEXT;
use crate::value::{EXACT_IN_FLOAT, Value};

/// Where a test leads: to another test, or to one of these.
pub(super) const FALSE: u32 = u32::MAX - 1;
pub(super) const TRUE: u32 = u32::MAX;

/// Is no slot, and so keeps a read off the quickest way.
pub(super) const CHECKED: u32 = u32::MAX;

/// The last test runs first.
pub(crate) struct Guard(pub(super) Box<[Test]>);

pub(super) struct Test {
    pub check: Check,
    /// The fuel that the plain tree burns from the end of the previous test to the end of this one.
    pub cost: u32,
    pub on_false: u32,
    pub on_true: u32,
}

pub(super) enum Check {
    /// A path against a number, which is the most common test of all.
    Bound(Read, Relation, f64),
    Numbers(Box<[Term; 2]>, Relation),
    IsText(Read, Name),
    IsTrue(Read),
    IsNull(Read),
    Same(Read, Read),
}

pub(super) enum Term {
    Const(f64),
    Read(Read),
    Pair(Read, Arithmetic, Read),
    /// Starts from the first term; its operation is not used.
    Run(Box<[(Arithmetic, Term)]>),
}

pub(super) struct Read {
    /// [`CHECKED`] for a declared path, which starts in the context.
    pub slot: u32,
    pub keys: Arc<[Key]>,
    pub leaf: Option<Arc<Leaf>>,
}

/// What a guard reads. Most of its paths start at one place, whose form is known.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s, 'a, P> {
    pub near: P,
    /// The slot that `near` stands for.
    pub slot: u32,
    pub others: &'s [Node<'a>],
}

impl<'a, P: Place<'a>> Scope<'_, 'a, P> {
    #[inline(always)]
    fn value(&self, read: &Read) -> Option<Value<'a>> {
        if read.slot == self.slot {
            Some(self.near.follow(&read.keys)?.value())
        } else {
            Self::far(self.near, self.slot, self.others, read)
        }
    }

    #[inline(always)]
    fn number(&self, read: &Read) -> Option<f64> {
        small(if read.slot == self.slot {
            self.near.number_at(&read.keys)
        } else {
            Self::far(self.near, self.slot, self.others, read)?.as_f64()
        }?)
    }

    #[inline(always)]
    fn text(&self, read: &Read) -> Option<&'a str> {
        short(if read.slot == self.slot {
            self.near.text_at(&read.keys)
        } else {
            Self::far(self.near, self.slot, self.others, read)?.as_str()
        }?)
    }

    #[cold]
    #[inline(never)]
    fn far(near: P, near_slot: u32, others: &[Node<'a>], read: &Read) -> Option<Value<'a>> {
        let slot = if read.leaf.is_some() { 0 } else { read.slot };
        let reached = if slot == near_slot {
            near.follow(&read.keys)?.value()
        } else {
            with_place!(*others.get(slot as usize)?, |place| place.follow(&read.keys)?.value())
        };
        read.leaf.as_ref().map_or(Some(reached), |leaf| leaf.fit(reached))
    }

    #[inline(always)]
    fn term(&self, term: &Term) -> Option<f64> {
        match term {
            Term::Const(number) => Some(*number),
            Term::Read(read) => self.number(read),
            Term::Pair(left, operation, right) => small(operation.on_floats(self.number(left)?, self.number(right)?)),
            Term::Run(terms) => Self::run(*self, terms),
        }
    }

    #[inline(never)]
    fn run(self, terms: &[(Arithmetic, Term)]) -> Option<f64> {
        let ((_, first), rest) = terms.split_first()?;
        let mut total = self.term(first)?;
        for (operation, term) in rest {
            total = small(operation.on_floats(total, self.term(term)?))?;
        }
        Some(total)
    }

    #[inline(always)]
    fn holds(&self, check: &Check) -> Option<bool> {
        if let Check::Bound(read, relation, bound) = check {
            return Some(compare(self.number(read)?, *relation, *bound));
        }
        if let Check::IsText(read, text) = check {
            return Some(text.is_text(self.text(read)?));
        }
        Self::holds_otherwise(*self, check)
    }

    #[inline(never)]
    fn holds_otherwise(self, check: &Check) -> Option<bool> {
        match check {
            Check::Numbers(terms, relation) => Some(compare(self.term(&terms[0])?, *relation, self.term(&terms[1])?)),
            Check::IsTrue(read) => boolean(self.value(read)?),
            Check::IsNull(read) => Some(matches!(self.value(read)?, Value::Null)),
            Check::Same(left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Bool(left), Value::Bool(right)) => Some(left == right),
                (left @ Value::Str(_), right) => Some(short_text(left)? == short_text(right)?),
                (left, right) => Some(number(left)? == number(right)?),
            },
            Check::Bound(..) | Check::IsText(..) => None,
        }
    }
}

impl Guard {
    /// The verdict, and the fuel that the plain tree would burn to reach it.
    #[inline(always)]
    pub fn test<'a>(&self, scope: Scope<'_, 'a, impl Place<'a>>) -> Option<(bool, u64)> {
        let (mut test, mut cost) = (self.0.last()?, 0);
        loop {
            cost += u64::from(test.cost);
            // Branching lets the processor run ahead, which selecting the next test by the verdict would not.
            let next = if scope.holds(&test.check)? {
                test.on_true
            } else {
                std::hint::cold_path();
                test.on_false
            };
            match self.0.get(next as usize) {
                Some(next) => test = next,
                None => return Some((next == TRUE, cost)),
            }
        }
    }

    /// Moves the places that pass in `slot` to the front. Gives their number, and the fuel for testing all.
    #[inline(always)]
    pub fn retain<'a, P: Place<'a>>(&self, places: &mut [P], slot: u32, others: &[Node<'a>]) -> Option<(usize, u64)> {
        let scope = |near| Scope { near, slot, others };
        let [Test { check, cost, on_false, on_true }] = &*self.0 else {
            return retain(places, |place| self.test(scope(place)));
        };
        // A lone test needs no branch on its verdict, which data would make hard to predict.
        let verdicts = [*on_false == TRUE, *on_true == TRUE];
        let outcome = |holds: bool| (verdicts[usize::from(holds)], u64::from(*cost));
        match check {
            Check::Bound(read, relation, bound) if read.slot == slot => {
                retain(places, |place| Some(outcome(compare(small(place.number_at(&read.keys)?)?, *relation, *bound))))
            }
            Check::IsTrue(read) if read.slot == slot => {
                retain(places, |place| boolean(place.follow(&read.keys)?.value()).map(outcome))
            }
            _ => retain(places, |place| scope(place).holds(check).map(outcome)),
        }
    }

    /// As `test`, with the last of `slots` as the near place.
    #[inline(never)]
    pub fn test_in(&self, slots: &[Node<'_>]) -> Option<(bool, u64)> {
        with_place!(*slots.last()?, |near| self.test(Scope { near, slot: slots.len() as u32 - 1, others: slots }))
    }
}

#[inline(always)]
fn retain<P: Copy>(places: &mut [P], test: impl Fn(P) -> Option<(bool, u64)>) -> Option<(usize, u64)> {
    let (mut kept, mut total) = (0, 0);
    for at in 0..places.len() {
        let (passes, cost) = test(places[at])?;
        places[kept] = places[at];
        (kept, total) = (kept + usize::from(passes), total + cost);
    }
    Some((kept, total))
}

#[inline(always)]
fn compare(left: f64, relation: Relation, right: f64) -> bool {
    relation as u8 >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1
}

/// Below 2^53, integer and float arithmetic agree.
#[inline(always)]
fn small(number: f64) -> Option<f64> {
    (number.abs() < EXACT_IN_FLOAT).then_some(number)
}

#[inline(always)]
pub(super) fn number(value: Value<'_>) -> Option<f64> {
    small(value.as_f64()?)
}

#[inline(always)]
fn boolean(value: Value<'_>) -> Option<bool> {
    if let Value::Bool(bool) = value { Some(bool) } else { None }
}

#[inline(always)]
pub(super) fn short_text(value: Value<'_>) -> Option<&str> {
    short(value.as_str()?)
}

#[inline(always)]
fn short(text: &str) -> Option<&str> {
    (text.len() <= SHORT_TEXT).then_some(text)
}
