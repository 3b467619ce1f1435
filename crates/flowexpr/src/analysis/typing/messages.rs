//! Words the checker's errors and warnings, with their hints.

use super::kinds::Kinds;
use super::members::KeyStatus;
use super::overloads::unbound;
use super::signature::{self, PatternTerm, Signature};
use super::ty::{Fit, LiteralKey, Ty};
use super::{TypeChecker, TypedOperand, Typing};
use crate::base::Span;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::{Intrinsic, Link};
use crate::types::Type;

/// How many declared keys a suggestion is chosen among.
const CANDIDATES: usize = 1_000;

impl<'t> TypeChecker<'_, 't> {
    pub(super) fn quote(&self, span: Span) -> String {
        self.sources.quote(span)
    }

    /// Words a type, as in `a list of strings or null`.
    fn describe(&self, ty: Ty<'t>) -> String {
        let element = self.types.element(ty).kinds;
        let kinds = ty.kinds.described(false);
        if element == Kinds::ALL || element.is_empty() {
            return kinds;
        }
        kinds.replace("a list", &format!("a list of {}", element.described(true)))
    }

    /// Words what was found, as in "`x` is a string", or "`x` may be null" if only some of its
    /// kinds are not `wanted`.
    fn finding(&self, fit: Fit, found: TypedOperand<'t>, wanted: Kinds) -> String {
        let subject = self.quote(found.span);
        let refused = found.ty.known - wanted;
        match fit {
            Fit::Never => format!("{subject} is {}", self.describe(found.ty)),
            _ if refused.is_empty() => {
                format!("{subject} is {}", self.describe(found.ty.only(wanted)))
            }
            _ => format!("{subject} may be {}", self.describe(found.ty.only(refused))),
        }
    }

    /// Returns a hint on how to turn a value of `found` into one of the `wanted` kinds.
    fn remedy(&self, found: Ty<'t>, wanted: Kinds) -> Option<String> {
        let refused = if wanted.covers(found.known) {
            found.kinds
        } else {
            found.known
        } - wanted;
        let remedy = match refused {
            Kinds::NULL if self.typing == Typing::Advisory => {
                "say what stands for null with `coalesce(…)`"
            }
            Kinds::NULL => "say what stands for null with `| default(…)`, or test `!= null` first",
            _ if self.typing == Typing::Advisory || refused.is_empty() => return None,
            Kinds::STRING if wanted == Kinds::BOOL => {
                "compare it, as in `!= \"\"`, or read the words true and false with `| bool`"
            }
            Kinds::LIST | Kinds::MAP if wanted == Kinds::BOOL => {
                "test its size, as in `| length > 0`"
            }
            _ if wanted == Kinds::BOOL => "compare it with something",
            _ if wanted.meets(found.kinds) => {
                "tell the alternatives apart first, as in `| type == \"string\"`"
            }
            Kinds::STRING if wanted.meets(Kinds::NUMBER) => {
                "read the number in it with `| int` or `| float`"
            }
            Kinds::FLOAT | Kinds::NUMBER if wanted.meets(Kinds::INT) => {
                "make it whole with `| round` or `| int`"
            }
            _ if wanted == Kinds::STRING => "take its text with `| string`",
            _ => return None,
        };
        Some(remedy.to_owned())
    }

    /// Returns the error that says that `asker`, a function or a construct, needs `wanted`.
    fn needs(&self, asker: &str, wanted: Ty<'t>, fit: Fit, found: TypedOperand<'t>) -> Error {
        let asker = if asker.contains(' ') {
            asker.to_owned()
        } else {
            suggest::quote(asker)
        };
        let finding = self.finding(fit, found, wanted.kinds);
        Error::mistyped(format!(
            "{asker} needs {}, but {finding}",
            self.describe(wanted)
        ))
        .with_hints(self.remedy(found.ty, wanted.kinds))
        .at(found.span)
    }

    /// Reports `found` unless it has one of the `wanted` kinds, which `asker` needs.
    #[inline]
    pub(super) fn require(&mut self, found: TypedOperand<'t>, wanted: Kinds, asker: &str) {
        let fit = found.ty.fit(wanted);
        if fit <= Fit::Doubtful {
            self.report_misfit(fit, |this| this.needs(asker, Ty::plain(wanted), fit, found));
        }
    }

    /// Reports `found` unless it converts to `wanted`. It is an operand of the extension `filter`,
    /// or else the program's result.
    pub(super) fn require_declared(
        &mut self,
        found: TypedOperand<'t>,
        wanted: &'t Type,
        filter: Option<&str>,
    ) {
        let fit = self.types.converts_to(found.ty, wanted);
        self.report_misfit(fit, |this| {
            let subject = filter.map_or("the result".to_owned(), |_| this.quote(found.span));
            let verb = if fit == Fit::Never { "does" } else { "may" };
            let place = filter.map_or("its declared type".to_owned(), |name| {
                format!("what `{name}` takes,")
            });
            let kinds = this.types.declared(wanted).kinds;
            Error::mistyped(format!(
                "{subject} is {}, and {verb} not fit {place} `{wanted}`",
                this.describe(found.ty)
            ))
            .with_hints(
                this.remedy(found.ty, kinds)
                    .filter(|_| found.ty.kinds.meets(Kinds::NULL) || fit == Fit::Never),
            )
            .at(found.span)
        });
    }

    /// Reports a call that no signature surely takes. It blames one operand if it can, and
    /// otherwise their combination.
    #[cold]
    pub(super) fn bad_call(&mut self, fit: Fit, link: &'t Link, input: Span, base: usize) {
        self.report_misfit(fit, |this| {
            let operands: Vec<_> = this.operands_of(link, input, base).collect();
            let signatures = signature::of(link.function)
                .iter()
                .filter_map(|signature| signature.taking(operands.len()));
            let admit = |signature: &'t Signature, at: usize| {
                this.types
                    .admit(signature.operand(at), operands[at].ty, &mut unbound())
            };
            let takes_all_but = |signature, skipped| {
                (0..operands.len()).all(|at| at == skipped || admit(signature, at) > Fit::Never)
            };
            let candidates: Vec<_> = signatures
                .clone()
                .filter(|&signature| fit == Fit::Never || takes_all_but(signature, operands.len()))
                .collect();
            let is_culprit = |&at: &usize| {
                let patterns = || candidates.iter().map(|signature| signature.operand(at));
                let takes = patterns().fold(Kinds::NONE, |kinds, pattern| kinds | pattern.kinds);
                let is_refused = candidates
                    .iter()
                    .all(|signature| admit(signature, at) <= fit);
                is_refused
                    && (operands[at].ty.fit(takes) <= fit
                        || patterns().any(signature::TypePattern::looks_inside))
            };
            match (0..operands.len()).find(is_culprit) {
                Some(at) => this.bad_operand(
                    fit,
                    link,
                    &signatures
                        .filter(|&signature| fit == Fit::Never || takes_all_but(signature, at))
                        .collect::<Vec<_>>(),
                    at,
                    operands[at],
                ),
                None => this.bad_combination(fit, link, &operands),
            }
        });
    }

    /// Returns the error for the operand at position `at`, which none of `signatures` takes.
    fn bad_operand(
        &self,
        fit: Fit,
        link: &Link,
        signatures: &[&'t Signature],
        at: usize,
        found: TypedOperand<'t>,
    ) -> Error {
        let patterns = || signatures.iter().map(|signature| signature.operand(at));
        let wanted = self
            .types
            .union(patterns().map(|pattern| self.types.instantiate(pattern, &[Ty::JSON; 2])));
        let error = self.needs(link.function.name, wanted, fit, found);
        let is_about_contents =
            wanted.kinds.covers(found.ty.known) && found.ty.kinds.meets(Kinds::LIST);
        let wants_records = |term: &PatternTerm| matches!(term, PatternTerm::List(inner) if matches!(inner.terms[..], [PatternTerm::Record(_)]));
        match self.types.element(found.ty) {
            _ if !is_about_contents => error,
            element if element.known.meets(Kinds::NULL) => {
                error.with_help("leave the nulls out with `| where(it != null)`")
            }
            _ if patterns()
                .flat_map(|pattern| &pattern.terms)
                .any(wants_records) =>
            {
                let name = link.function.name;
                let verb = if fit == Fit::Never { "do" } else { "may" };
                Error::mistyped(format!(
                    "the elements of {} {verb} not have the keys that `{name}` needs",
                    self.quote(found.span)
                ))
                .with_help(format!(
                    "its signature is `{}`",
                    link.function.signatures()[0]
                ))
                .at(found.span)
            }
            _ if signatures.len() > 1 && found.ty.kinds == Kinds::LIST && fit == Fit::Doubtful => {
                error.with_help("the elements must all be of one of those types")
            }
            _ => error,
        }
    }

    /// Returns the error for operands that could each be taken, but not together.
    fn bad_combination(&self, fit: Fit, link: &Link, operands: &[TypedOperand<'t>]) -> Error {
        let found = |operand: &TypedOperand<'t>| match operand.ty.kinds {
            Kinds::ALL => self.quote(operand.span),
            _ => format!(
                "{} ({})",
                self.quote(operand.span),
                self.describe(operand.ty)
            ),
        };
        let name = link.function.name;
        let found = operands.iter().map(found).collect::<Vec<_>>().join(" and ");
        let has = |kinds| operands.iter().any(|operand| operand.ty.known.meets(kinds));
        let help = match link.function.intrinsic {
            _ if !has(Kinds::NUMBER) => None,
            Intrinsic::Member(_) => {
                has(Kinds::STRING | Kinds::MAP).then_some("take the number's text with `| string`")
            }
            _ if has(Kinds::STRING) => {
                Some("convert one side with `| string`, `| int` or `| float`")
            }
            _ if has(Kinds::DURATION | Kinds::TIMESTAMP) => {
                Some("a duration has a unit, as in `60s` or `n * 1s`")
            }
            _ => None,
        };
        let verb = if fit == Fit::Never {
            "cannot take"
        } else {
            "may fail on"
        };
        Error::mistyped(format!("`{name}` {verb} {found}"))
            .with_hints(help.map(str::to_owned))
            .at(link.span)
    }

    /// Reports a literal key or index on a value that is no map or list.
    #[cold]
    pub(super) fn bad_selection(
        &mut self,
        fit: Fit,
        within: TypedOperand<'t>,
        literal_key: LiteralKey<'t>,
        key: Span,
    ) {
        self.report_misfit(fit, |this| {
            let finding = this.finding(fit, within, literal_key.container() | Kinds::NULL);
            let (what, help) = match (literal_key, within.ty.kinds - Kinds::NULL) {
                (LiteralKey::Name("length"), Kinds::LIST | Kinds::STRING) => (
                    "key `length`".to_owned(),
                    Some("its length is `| length`".to_owned()),
                ),
                (LiteralKey::Name(name), kinds) => {
                    let help = (kinds == Kinds::LIST).then(|| {
                        "choose an element first, as in `[0]`, or read each with `| map(…)`"
                            .to_owned()
                    });
                    (format!("key {}", suggest::quote(name)), help)
                }
                (LiteralKey::Index(_), kinds) => (
                    "elements".to_owned(),
                    (kinds == Kinds::STRING)
                        .then(|| "take a part of it with `| slice(…)`".to_owned()),
                ),
            };
            let help = match within.ty.known {
                Kinds::ALL => {
                    Some("a schema with no `type` lets any type in; give it one".to_owned())
                }
                _ => help.filter(|_| this.typing == Typing::Strict),
            };
            let is_length = matches!(literal_key, LiteralKey::Name("length"))
                && (Kinds::LIST | Kinds::STRING).covers(within.ty.kinds - Kinds::NULL);
            let error = Error::mistyped(format!("{finding}, which has no {what}"))
                .with_hints(help)
                .at(key);
            if is_length && this.typing == Typing::Strict {
                // The span of a key after a dot leaves the dot out.
                let start = key.start - u32::from(this.sources.text(key) == "length");
                return error.with_guess(Span { start, ..key }, " | length");
            }
            error
        });
    }

    /// Reports a computed key or index that does not suit its container.
    #[cold]
    pub(super) fn bad_index(
        &mut self,
        fit: Fit,
        within: TypedOperand<'t>,
        key: TypedOperand<'t>,
        link: &Link,
    ) {
        let containers = Kinds::LIST | Kinds::MAP;
        self.report_misfit(fit, |this| match within.ty.kinds & containers {
            _ if within.ty.fit(containers | Kinds::NULL) <= fit => {
                this.needs("an index", Ty::plain(containers), fit, within)
            }
            Kinds::LIST => this.needs("the index of a list", Ty::plain(Kinds::INT), fit, key),
            Kinds::MAP => this.needs("the key of a map", Ty::plain(Kinds::STRING), fit, key),
            _ => this.bad_combination(fit, link, &[within, key]),
        });
    }

    /// Reports a key that the declared type forbids or does not list.
    #[cold]
    pub(super) fn bad_key(
        &mut self,
        status: KeyStatus,
        within: TypedOperand<'t>,
        name: &str,
        key: Span,
    ) {
        let error = |this: &Self, verb: &str| {
            let mut keys = Vec::new();
            within.ty.add_keys(&mut keys, CANDIDATES);
            let mut seen = std::collections::HashSet::new();
            keys.retain(|&key| seen.insert(key));
            let message = format!(
                "the type of {} {verb} key {}",
                this.quote(within.span),
                suggest::quote(name)
            );
            Error::new(ErrorKind::Missing, message)
                .with_hint(Hint::among(name, "keys", || keys.iter().copied()))
                .at(key)
        };
        if status == KeyStatus::Forbidden {
            self.fault(|this| error(this, "has no"));
        } else {
            self.warn_once(super::UNLISTED_KEY, |this| error(this, "does not list the"));
        }
    }

    /// Warns if only white space surrounds the interpolation of `value`, and so turns it into text.
    /// `whole` is the span of the string.
    #[cold]
    pub(super) fn check_padding(
        &mut self,
        padding: [&str; 2],
        value: TypedOperand<'t>,
        whole: Span,
    ) {
        if padding.iter().all(|text| text.trim().is_empty()) {
            self.warn_once("padded-value", |this| {
                let found = this.describe(value.ty);
                Error::mistyped(format!("white space around this interpolation turns {found} into text"))
                    .with_help("remove the white space to keep the value, or write `| string` if text is meant")
                    .with_fix(whole, this.sources.text(whole).trim())
                    .at(value.span)
            });
        }
    }
}
