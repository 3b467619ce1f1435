//! The types that the checker infers, and how they are built.
//!
//! A [`Ty`] is a set of kinds with optional details in an arena, so it is `Copy` and most questions
//! are answered by its bits.

use std::cell::Cell;
use std::sync::Arc;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::kinds::Kinds;
use crate::types::{TypeGraph, TypeId};
use crate::value::Data;

/// Beyond this depth or this many alternatives a type forgets its details, which keeps the
/// recursion shallow and each step short.
pub(super) const MAX_DEPTH: u8 = 24;
const MAX_ALTERNATIVES: usize = 256;
/// What one pass may spend on looking into types, at about one unit for each type that it touches.
const BUDGET: usize = 2_000_000;

/// What the checker knows of a value.
#[derive(Clone, Copy)]
pub(super) struct Ty<'t> {
    /// The kinds that the value could have. An error needs all of them to fail.
    pub kinds: Kinds,
    /// The kinds that a declaration or a literal names, as opposed to `json`. A warning needs one
    /// of them to fail.
    pub known: Kinds,
    /// How deeply types are nested in `detail`.
    pub depth: u8,
    pub detail: &'t Detail<'t>,
}

/// What is known of a value besides its kinds.
pub(super) enum Detail<'t> {
    /// Nothing more is known.
    Plain,
    Literal(&'t Data),
    Enum(&'t [Data]),
    /// A declared list or map. It is unfolded only as far as the program looks into it.
    Declared(&'t Arc<TypeGraph>, TypeId),
    /// A list of any length. `is_filled` says that it surely has an element.
    List {
        element: Ty<'t>,
        is_filled: bool,
    },
    /// A list literal.
    Tuple(&'t [Ty<'t>]),
    /// A map with any keys, whose values have this type.
    Map(Ty<'t>),
    /// A map with exactly these keys.
    Record(&'t [(&'t str, Ty<'t>)]),
    /// A list or map that is of both types.
    Both(Ty<'t>, Ty<'t>),
    /// The type `base`, in which a condition has narrowed the member under `key` to `member`.
    Refined {
        base: Ty<'t>,
        key: LiteralKey<'t>,
        member: Ty<'t>,
    },
    /// A value of one of these types, none of which is itself a union.
    Union(&'t [Ty<'t>]),
}

/// A key or an index that is written in the source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LiteralKey<'t> {
    Name(&'t str),
    Index(i64),
}

/// How surely a value is accepted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Never,
    /// Some of the kinds that it is known to have are refused.
    Doubtful,
    /// It can be refused only for parts that are `json`, of which nothing is known.
    Plausible,
    Always,
}

impl Fit {
    /// How well a whole fits whose parts must all fit.
    pub fn of_all(fits: impl Iterator<Item = Self>) -> Self {
        fits.min().unwrap_or(Self::Always)
    }
    /// Returns the fit of a value that has one of several types, each given with its own fit.
    pub fn of_any<'t>(fits: impl Iterator<Item = (Ty<'t>, Self)>) -> Self {
        let mut best = None;
        let mut worst = Self::Always;
        for (ty, fit) in fits {
            best = best.max(Some(fit));
            worst = worst.min(fit.max(if ty.known.is_empty() {
                Self::Plausible
            } else {
                Self::Doubtful
            }));
        }
        if best == Some(Self::Never) {
            Self::Never
        } else {
            worst
        }
    }
}

impl<'t> Ty<'t> {
    pub const JSON: Self = Self {
        known: Kinds::NONE,
        ..Self::plain(Kinds::ALL)
    };
    /// The type of what never gives a value, such as an element of `[]`.
    pub const NEVER: Self = Self::plain(Kinds::NONE);

    pub const fn plain(kinds: Kinds) -> Self {
        Self {
            kinds,
            known: kinds,
            depth: 0,
            detail: &Detail::Plain,
        }
    }

    pub fn is_never(self) -> bool {
        self.kinds.is_empty()
    }

    pub fn is_plain(self) -> bool {
        matches!(self.detail, Detail::Plain)
    }

    /// Restricts the type to `kinds`.
    pub fn only(self, kinds: Kinds) -> Self {
        Self {
            kinds: self.kinds & kinds,
            known: self.known & kinds,
            ..self
        }
    }

    /// Returns how its kinds alone fit `wanted`.
    pub fn fit(self, wanted: Kinds) -> Fit {
        if wanted.covers(self.kinds) {
            Fit::Always
        } else if !wanted.meets(self.kinds) {
            Fit::Never
        } else if wanted.covers(self.known) {
            Fit::Plausible
        } else {
            Fit::Doubtful
        }
    }

    /// Returns the members of a union, or else the type itself.
    pub fn alternatives(self) -> impl Iterator<Item = Self> + Clone {
        let (many, one) = if let Detail::Union(many) = self.detail {
            (*many, None)
        } else {
            (&[][..], Some(self))
        };
        let masked = move |ty: Self| Self {
            kinds: ty.kinds & self.kinds,
            known: ty.known & self.known,
            ..ty
        };
        many.iter()
            .copied()
            .chain(one)
            .map(masked)
            .filter(|ty| !ty.is_never())
    }

    /// Whether it is a list that has an element for sure.
    pub fn is_filled(self) -> bool {
        matches!(
            self.detail,
            Detail::List {
                is_filled: true,
                ..
            } | Detail::Tuple([_, ..])
        )
    }
}

/// The arena that inferred types are built in, and the budget for looking into them.
pub(super) struct TypeArena<'t> {
    pub arena: &'t Bump,
    pub budget: Cell<usize>,
    /// Whether a program sees declared values converted. If not, a `timestamp` is a string to it.
    pub converts: bool,
}

impl<'t> TypeArena<'t> {
    pub fn new(arena: &'t Bump, converts: bool) -> Self {
        Self {
            arena,
            budget: Cell::new(BUDGET),
            converts,
        }
    }

    /// Takes `cost` from the budget. It returns false once the budget is spent, and the caller then
    /// answers as it would for `json`.
    pub fn spend(&self, cost: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(cost));
        self.budget.get() > 0
    }

    /// Builds a type whose `detail` holds types up to `inner` deep.
    #[inline]
    pub fn make(&self, kinds: Kinds, inner: u8, detail: Detail<'t>) -> Ty<'t> {
        if inner >= MAX_DEPTH {
            return Ty::plain(kinds);
        }
        Ty {
            kinds,
            known: kinds,
            depth: inner + 1,
            detail: self.arena.alloc(detail),
        }
    }

    pub fn list(&self, element: Ty<'t>, is_filled: bool) -> Ty<'t> {
        self.make(
            Kinds::LIST,
            element.depth,
            Detail::List { element, is_filled },
        )
    }

    pub fn tuple(&self, items: &'t [Ty<'t>]) -> Ty<'t> {
        self.make(
            Kinds::LIST,
            deepest(items.iter().copied()),
            Detail::Tuple(items),
        )
    }

    pub fn record(&self, fields: &'t [(&'t str, Ty<'t>)]) -> Ty<'t> {
        self.make(
            Kinds::MAP,
            deepest(fields.iter().map(|field| field.1)),
            Detail::Record(fields),
        )
    }

    /// Returns the type of a literal that lies `depth` levels inside another.
    pub fn literal(&self, data: &'t Data, depth: u8) -> Ty<'t> {
        match data {
            Data::Null => Ty::plain(Kinds::NULL),
            Data::List(items) if depth < MAX_DEPTH => self.tuple(
                self.arena
                    .alloc_slice_fill_iter(items.iter().map(|item| self.literal(item, depth + 1))),
            ),
            Data::Map(map) if depth < MAX_DEPTH => {
                let fields = map
                    .iter()
                    .map(|(key, item)| (key, self.literal(item, depth + 1)));
                self.record(self.arena.alloc_slice_fill_iter(fields))
            }
            _ => self.make(Kinds::of(data), 0, Detail::Literal(data)),
        }
    }

    /// Returns the union of two types. It is quicker than `union` for plain ones.
    #[inline]
    pub fn either(&self, first: Ty<'t>, second: Ty<'t>) -> Ty<'t> {
        if first.is_never() {
            second
        } else if first.is_plain() && second.is_plain() {
            merged(first, second)
        } else {
            self.union([first, second])
        }
    }

    #[inline(never)]
    pub fn union(&self, types: impl IntoIterator<Item = Ty<'t>>) -> Ty<'t> {
        let mut whole = Ty::NEVER;
        let mut plain = Ty::NEVER;
        let mut others = SmallVec::<[Ty<'t>; 4]>::new();
        for ty in types {
            whole = merged(whole, ty);
            if others.len() > MAX_ALTERNATIVES || !self.spend(1) {
                continue;
            }
            for alternative in ty.alternatives() {
                if alternative.is_plain() {
                    plain = merged(plain, alternative)
                } else {
                    others.push(alternative)
                }
            }
        }
        if others.is_empty() || others.len() > MAX_ALTERNATIVES || !self.spend(others.len()) {
            return whole;
        }
        others.extend((!plain.is_never()).then_some(plain));
        if let [only] = others[..] {
            return only;
        }
        let detail = self
            .arena
            .alloc(Detail::Union(self.arena.alloc_slice_copy(&others)));
        Ty {
            depth: deepest(others.iter().copied()),
            detail,
            ..whole
        }
    }
}

/// Returns the union of the kinds of two types, without their details.
pub(super) fn merged<'t>(first: Ty<'t>, second: Ty<'t>) -> Ty<'t> {
    Ty {
        known: first.known | second.known,
        ..Ty::plain(first.kinds | second.kinds)
    }
}

fn deepest<'t>(types: impl Iterator<Item = Ty<'t>>) -> u8 {
    types.map(|ty| ty.depth).max().unwrap_or(0)
}
