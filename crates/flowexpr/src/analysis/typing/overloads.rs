//! Overload resolution: matches the types of a call's operands against the signatures of its
//! function.

use super::kinds::Kinds;
use super::signature::{PatternTerm, Signature, TypePattern, VARIABLES};
use super::ty::{Detail, Fit, LiteralKey, Ty, TypeArena};

/// What the type variables `T` and `U` of a signature stand for.
pub(super) type Variables<'t> = [Ty<'t>; VARIABLES.len()];

pub(super) fn unbound<'t>() -> Variables<'t> {
    [Ty::NEVER; VARIABLES.len()]
}

impl<'t> TypeArena<'t> {
    /// Returns the type of a call's result, and how surely some signature takes `operands`.
    #[inline]
    pub fn call(&self, signatures: &'t [Signature], operands: &[Ty<'t>]) -> (Ty<'t>, Fit) {
        let mut result = Ty::NEVER;
        let mut best = Fit::Never;
        let mut matches = 0;
        for signature in signatures
            .iter()
            .filter_map(|signature| signature.taking(operands.len()))
        {
            let mut fit = Fit::Always;
            for (position, operand) in operands.iter().enumerate() {
                fit = fit.min(operand.fit(signature.operand(position).kinds));
            }
            let (own, fit) = match fit {
                Fit::Never => continue,
                _ if signature.is_flat => (given_plainly(&signature.result), fit),
                _ => match self.call_generic(signature, operands) {
                    (_, Fit::Never) => continue,
                    (own, inside) => (own, fit.min(inside)),
                },
            };
            result = self.either(result, own);
            best = best.max(fit);
            matches += 1;
            if fit == Fit::Always {
                break;
            }
        }
        if matches > 1 && self.may_be_anything(operands) && !result.kinds.is_single() {
            result.known = Kinds::NONE;
        }
        if best == Fit::Doubtful && self.cover(signatures, operands) {
            best = Fit::Plausible;
        }
        (result, best)
    }

    /// Whether `json` in an operand, or in its elements, may be why several signatures fit.
    #[inline]
    fn may_be_anything(&self, operands: &[Ty<'t>]) -> bool {
        let is_vague = |ty: Ty<'_>| ty.known != ty.kinds;
        operands
            .iter()
            .any(|&operand| is_vague(operand) || is_vague(self.element(operand)))
    }

    /// As `call`, for one signature that has type variables or looks inside a list or map.
    #[inline(never)]
    fn call_generic(&self, signature: &'t Signature, operands: &[Ty<'t>]) -> (Ty<'t>, Fit) {
        let mut variables = unbound();
        let mut fit = Fit::Always;
        for (position, &operand) in operands.iter().enumerate() {
            fit = fit.min(self.bind(signature.operand(position), operand, &mut variables));
        }
        (self.instantiate(&signature.result, &variables), fit)
    }

    /// Whether the signatures together take each combination of known kinds, though none takes all.
    #[inline(never)]
    fn cover(&self, signatures: &'t [Signature], operands: &[Ty<'t>]) -> bool {
        fn each_combination(left: &[&Signature], operands: &[Ty<'_>], position: usize) -> bool {
            let Some(operand) = operands.get(position).filter(|_| !left.is_empty()) else {
                return !left.is_empty();
            };
            let holds_for = |kinds: Kinds| {
                let takes = |signature: &&Signature| {
                    operand.only(kinds).fit(signature.operand(position).kinds) > Fit::Never
                };
                each_combination(
                    &left.iter().copied().filter(takes).collect::<Vec<_>>(),
                    operands,
                    position + 1,
                )
            };
            if operand.known.is_empty() {
                holds_for(Kinds::ALL)
            } else {
                operand.known.each().all(holds_for)
            }
        }
        let takes_contents = |signature: &&'t Signature| {
            signature.is_flat || self.call_generic(signature, operands).1 >= Fit::Plausible
        };
        let candidates = signatures
            .iter()
            .filter_map(|signature| signature.taking(operands.len()));
        signatures.len() > 1
            && !signatures[0].is_per_element
            && each_combination(
                &candidates.filter(takes_contents).collect::<Vec<_>>(),
                operands,
                0,
            )
    }

    /// Returns how `ty` fits `pattern`, by its kinds and by its contents.
    pub fn admit(
        &self,
        pattern: &'t TypePattern,
        ty: Ty<'t>,
        variables: &mut Variables<'t>,
    ) -> Fit {
        ty.fit(pattern.kinds).min(self.bind(pattern, ty, variables))
    }

    /// Adds to `variables` what they stand for in `ty`, and returns how the contents of `ty` fit
    /// `pattern`.
    fn bind(&self, pattern: &'t TypePattern, ty: Ty<'t>, variables: &mut Variables<'t>) -> Fit {
        let fits = pattern.terms.iter().map(|term| match term {
            &PatternTerm::Variable(variable, bound) => {
                variables[variable] =
                    self.either(variables[variable], ty.only(bound - pattern.plain));
                Fit::Always
            }
            PatternTerm::List(inner) => {
                Fit::of_any(ty.only(Kinds::LIST).alternatives().map(|list| {
                    (
                        list,
                        self.of_elements(list, |element| self.admit(inner, element, variables)),
                    )
                }))
            }
            PatternTerm::Map(inner) => self
                .admit(inner, self.any_member(ty.only(Kinds::MAP)), variables)
                .max(Fit::Doubtful),
            PatternTerm::Pair(_) => Fit::Plausible,
            PatternTerm::Record(fields) => {
                Fit::of_any(ty.only(Kinds::MAP).alternatives().map(|map| {
                    let fits = fields.iter().map(|(name, inner)| {
                        self.presence(map, name).min(self.admit(
                            inner,
                            self.member(map, LiteralKey::Name(name)).0,
                            variables,
                        ))
                    });
                    (map, Fit::of_all(fits))
                }))
            }
        });
        Fit::of_all(fits)
    }

    /// Returns the worst fit among the elements of one list type. Every list but `[]` counts as
    /// having elements.
    pub fn of_elements(&self, list: Ty<'t>, mut fit: impl FnMut(Ty<'t>) -> Fit) -> Fit {
        match list.detail {
            Detail::Tuple(items) if items.len() <= 16 && self.spend(items.len()) => {
                Fit::of_all(items.iter().copied().map(fit))
            }
            _ => fit(self.element(list)),
        }
    }

    /// Returns how surely a map of one type has the key `name`.
    pub fn presence(&self, map: Ty<'t>, name: &'t str) -> Fit {
        match self.has_key(map, name) {
            Some(true) => Fit::Always,
            None => Fit::Plausible,
            Some(false) if self.member(map, LiteralKey::Name(name)).0.is_never() => Fit::Never,
            Some(false) => Fit::Doubtful,
        }
    }

    /// Returns the type that `pattern` describes, with `variables` filled in.
    pub fn instantiate(&self, pattern: &'t TypePattern, variables: &Variables<'t>) -> Ty<'t> {
        let terms = pattern.terms.iter().map(|term| match term {
            &PatternTerm::Variable(variable, bound) => variables[variable].only(bound),
            PatternTerm::List(inner) => self.list(self.instantiate(inner, variables), false),
            PatternTerm::Map(inner) => {
                let value = self.instantiate(inner, variables);
                self.make(Kinds::MAP, value.depth, Detail::Map(value))
            }
            PatternTerm::Pair(items) => self.tuple(
                self.arena.alloc(
                    items
                        .each_ref()
                        .map(|item| self.instantiate(item, variables)),
                ),
            ),
            PatternTerm::Record(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, inner)| (*name, self.instantiate(inner, variables)));
                self.record(self.arena.alloc_slice_fill_iter(fields))
            }
        });
        terms.fold(given_plainly(pattern), |all, term| self.either(all, term))
    }
}

/// Returns the type of the kinds that `pattern` names without further detail.
#[inline]
fn given_plainly(pattern: &TypePattern) -> Ty<'static> {
    if pattern.plain == Kinds::ALL {
        Ty::JSON
    } else {
        Ty::plain(pattern.plain)
    }
}
