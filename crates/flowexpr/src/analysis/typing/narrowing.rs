//! Narrows the type of a path by the conditions that guard it, so that `x != null and x > 1` needs
//! no warning.

use super::TypeChecker;
use super::kinds::Kinds;
use super::ty::{Detail, LiteralKey, MAX_DEPTH, Ty, TypeArena};
use crate::ir::{Expr, Intrinsic, Link, Op, Path, Relation};
use crate::value::{Data, Key};

/// Only so many of the latest facts are searched for a path, and only `APPLIED` are used, so that a
/// long condition takes linear time.
const SEARCHED: usize = 256;
const APPLIED: usize = 8;

/// What a condition has shown: `path` has a value, and that value passes `test`.
#[derive(Clone, Copy)]
pub(super) struct Fact<'t> {
    path: &'t Path,
    test: Predicate<'t>,
}

#[derive(Clone, Copy)]
enum Predicate<'t> {
    Only(Kinds),
    Is(&'t Data),
    IsNot(&'t Data),
}

impl<'t> TypeChecker<'_, 't> {
    /// Notes what follows if `condition` is `verdict`.
    #[inline]
    pub(super) fn assume(&mut self, condition: &'t Expr, verdict: bool) {
        if self.narrows {
            self.add_facts(condition, verdict);
        }
    }

    #[inline(never)]
    fn add_facts(&mut self, condition: &'t Expr, verdict: bool) {
        match &condition.op {
            _ if !self.types.spend(1) => {}
            Op::Chain(chain) => {
                let negations = chain
                    .links
                    .iter()
                    .rev()
                    .take_while(|link| link.function.intrinsic == Intrinsic::Not)
                    .count();
                let verdict = verdict == (negations % 2 == 0);
                match &chain.links[..chain.links.len() - negations] {
                    [] => self.add_facts(&chain.first, verdict),
                    // A verdict that is not the fallback of `catch` is that of its input.
                    [links @ .., last]
                        if last.catches()
                            && last.args[0].constant() == Some(&Data::Bool(!verdict)) =>
                    {
                        match links {
                            [] => self.add_facts(&chain.first, verdict),
                            links => self.facts.extend(fact_of(&chain.first, links, verdict)),
                        }
                    }
                    links => self.facts.extend(fact_of(&chain.first, links, verdict)),
                }
            }
            Op::Logic(logic)
                if logic.connective.settled_by != verdict || logic.parts.len() == 1 =>
            {
                for part in &logic.parts {
                    self.add_facts(part, verdict);
                }
            }
            Op::Path(path) if verdict => self.facts.push(Fact {
                path,
                test: Predicate::Only(Kinds::NOT_NULL),
            }),
            _ => {}
        }
    }

    /// Narrows `start`, the type of what `path` starts from, by the facts that bear on the path.
    #[inline(never)]
    pub(super) fn narrowed(&self, start: Ty<'t>, path: &Path) -> Ty<'t> {
        let latest = &self.facts[self.facts.len().saturating_sub(SEARCHED)..];
        if !self.types.spend(latest.len() / 8) {
            return Ty::JSON;
        }
        let skipped = usize::from(path.slot == 0);
        // A fact's detour is the number of its keys that lie off the path. A fact about a sibling, whose detour
        // is one, may still tell which alternative a map is.
        let detour = |fact: &Fact<'_>| {
            let shared = fact
                .path
                .keys
                .iter()
                .zip(&*path.keys)
                .take_while(|(a, b)| LiteralKey::of(a) == LiteralKey::of(b))
                .count();
            let detour = if shared == path.keys.len() {
                0
            } else {
                fact.path.keys.len() - shared
            };
            (fact.path.slot == path.slot && shared >= skipped).then_some(detour)
        };
        let facts = (0..2).flat_map(|wanted| {
            latest
                .iter()
                .rev()
                .filter(move |fact| detour(fact) == Some(wanted))
        });
        facts.take(APPLIED).fold(start, |ty, fact| {
            self.types.refine(ty, &fact.path.keys[skipped..], fact.test)
        })
    }

    /// Narrows the type of a loop's `element` to those for which the condition of `link` holds.
    pub(super) fn kept_by(&mut self, link: &'t Link, element: Ty<'t>) -> Ty<'t> {
        let before = self.facts.len();
        self.assume(&link.args[0], true);
        let about_element = self
            .facts
            .drain(before..)
            .filter(|fact| fact.path.slot as usize == link.slot());
        about_element.take(APPLIED).fold(element, |ty, fact| {
            self.types.refine(ty, &fact.path.keys, fact.test)
        })
    }
}

/// Returns the fact that follows if `first`, passed through `links`, is `verdict`.
fn fact_of<'t>(first: &'t Expr, links: &'t [Link], verdict: bool) -> Option<Fact<'t>> {
    let (last, before) = links.split_last()?;
    let present = Predicate::Only(Kinds::NOT_NULL);
    let fallback = |link: &'t Link| {
        link.args
            .first()?
            .constant()
            .filter(|_| link.function.intrinsic == Intrinsic::Default && link.args.len() == 1)
    };
    let (subject, test) = match (last.function.intrinsic, before) {
        (Intrinsic::Compare(relation), _) if relation.is_equality() => {
            let (subject, literal) = match last.args[0].constant() {
                Some(literal) => (first, literal),
                None => (
                    &last.args[0],
                    first.constant().filter(|_| before.is_empty())?,
                ),
            };
            let test = match (before, literal, verdict == (relation == Relation::Equal)) {
                ([], Data::Null, true) => Predicate::Only(Kinds::NULL),
                ([], Data::Null, false) => present,
                ([], _, true) => Predicate::Is(literal),
                ([], _, false) => Predicate::IsNot(literal),
                ([link], Data::Str(name), is_equal)
                    if link.function.intrinsic == Intrinsic::TypeName =>
                {
                    let kind = Kinds::named(name).filter(|kind| kind.is_single())?;
                    Predicate::Only(if is_equal { kind } else { Kinds::ALL - kind })
                }
                ([link], _, false) if fallback(link) == Some(literal) => present,
                _ => return None,
            };
            (subject, test)
        }
        _ if !verdict => return None,
        (Intrinsic::Exists | Intrinsic::TypeName, []) => (first, Predicate::Only(Kinds::ALL)),
        (Intrinsic::Exists | Intrinsic::TypeName, [link])
            if link.function.intrinsic == Intrinsic::NonEmpty =>
        {
            (first, present)
        }
        (Intrinsic::Default, []) if fallback(last) == Some(&Data::Bool(false)) => (first, present),
        _ => return None,
    };
    Some(Fact {
        path: subject.as_path()?,
        test,
    })
}

impl<'t> TypeArena<'t> {
    /// Narrows `ty` to the values in which `keys` lead to something that passes `test`.
    fn refine(&self, ty: Ty<'t>, keys: &'t [Key], test: Predicate<'t>) -> Ty<'t> {
        let Some((key, rest)) = keys.split_first() else {
            return self.passing(ty, test);
        };
        if rest.len() >= usize::from(MAX_DEPTH) {
            return ty;
        }
        let key = LiteralKey::of(key);
        self.union(ty.only(key.container()).alternatives().map(|base| {
            if base.is_plain() {
                return base;
            }
            let member = self.refine(self.member(base, key).0, rest, test);
            match base.depth.max(member.depth) {
                _ if member.is_never() => Ty::NEVER,
                MAX_DEPTH.. => base,
                depth => Ty {
                    known: base.known,
                    ..self.make(base.kinds, depth, Detail::Refined { base, key, member })
                },
            }
        }))
    }

    /// Narrows `ty` to the values that pass `test`.
    fn passing(&self, ty: Ty<'t>, test: Predicate<'t>) -> Ty<'t> {
        match test {
            Predicate::Only(kinds) => ty.only(kinds),
            // Without conversions, equality may coerce.
            Predicate::Is(literal) if !self.converts && literal.as_str().is_none() => {
                ty.only(Kinds::NOT_NULL)
            }
            Predicate::Is(literal) => {
                let equal = ty
                    .alternatives()
                    .filter(|&alternative| self.may_equal(alternative, literal));
                self.union(equal).only(Kinds::of(literal).with_equals())
            }
            Predicate::IsNot(literal) => {
                let is_just_that =
                    |ty: &Ty<'_>| matches!(ty.values(), Some([only]) if only == literal);
                self.union(
                    ty.alternatives()
                        .filter(|alternative| !is_just_that(alternative)),
                )
            }
        }
    }
}
