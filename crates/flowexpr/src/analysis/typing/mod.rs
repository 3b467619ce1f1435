//! The gradual type checker.
//!
//! It gives each node the set of values that it could have, from literals, declarations and the
//! signatures of functions. A value of which nothing is known has the type `json`. An operation
//! that fails for the whole set is an error. One that fails for a part of the set other than `json`
//! is a doubt, which may become a warning.
//!
//! Errors must not depend on how clever the checker is, so a first pass finds them and looks at no
//! condition. Only if it had a doubt does a second pass narrow paths by the tests that guard them,
//! and warn of the doubts that are left.
//!
//! Checking is part of every compilation. Throughout this folder, `#[inline]` marks the small steps
//! of a check that finds nothing, and `#[inline(never)]` keeps rare work and large frames out of
//! the recursion.

mod conversion;
mod declared;
mod enums;
mod kinds;
pub(crate) mod marker;
mod members;
mod messages;
mod narrowing;
mod overloads;
mod precheck;
pub(crate) mod queries;
mod signature;
mod ty;
mod unrelated;
mod walk;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use kinds::Kinds;
use narrowing::Fact;
use ty::{Fit, Ty, TypeArena};

use crate::base::features::HAS_TYPE_CHECK;
use crate::base::{Mode, Span};
use crate::error::diagnostic::{MOST_OTHERS, MOST_WARNINGS};
use crate::error::{Error, Sources};
use crate::ir::{Expr, Op, Payload};
use crate::runtime::Scratch;
use crate::types::Type;
use crate::value::Table;

/// How a dialect treats declared types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Typing {
    /// Values are checked against them during a run, and nothing is checked before it.
    Dynamic,
    /// They convert values, and a type fault is an error at compile time, whether or not types are
    /// declared.
    Strict,
    /// They describe the data and change no run. A type fault is a warning.
    Advisory,
}

/// Checks `root` against the declared `roots`. It returns the first type error, or all of them if
/// `finds_all`. If there is none, it returns the warnings.
pub(crate) fn check(
    root: &Expr,
    mode: Mode,
    typing: Typing,
    roots: Option<&Table<Type>>,
    sources: &Sources,
    finds_all: bool,
) -> Vec<TypeFinding> {
    if !HAS_TYPE_CHECK || typing == Typing::Dynamic || typing == Typing::Advisory && roots.is_none()
    {
        return Vec::new();
    }
    if roots.is_none() && precheck::is_clear(root) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    Scratch::with(|scratch| {
        let mut checker =
            TypeChecker::new(scratch.arena(), typing, roots, sources, Some(&mut findings));
        checker.keeps_lone_values = mode == Mode::Template && typing == Typing::Strict;
        checker.finds_all = finds_all;
        checker.expr(root);
        if checker.has_doubts && !finds_all {
            checker.narrows = true;
            checker.types = TypeArena::new(scratch.arena(), checker.types.converts);
            checker.expr(root);
        }
    });
    if findings.is_empty() {
        findings
    } else {
        sifted(findings)
    }
}

/// Returns the errors among `findings`, or else the warnings in the order of the source.
#[cold]
fn sifted(mut findings: Vec<TypeFinding>) -> Vec<TypeFinding> {
    if findings.iter().any(|(code, _)| code.is_none()) {
        findings.retain(|(code, _)| code.is_none());
        return findings;
    }
    // The second pass meets the faults of the first again.
    findings.sort_by_key(|(_, error)| error.span().map(|span| (span.start, span.end)));
    findings
        .dedup_by(|later, first| later.1.span() == first.1.span() && first.0 == Some(TYPE_FAULT));
    findings
}

/// Returns a type that every result of `root` fits.
pub(crate) fn result_type(
    root: &Expr,
    typing: Typing,
    roots: Option<&Table<Type>>,
    sources: &Sources,
) -> Type {
    if let Some(Payload::Returns(returns)) = root.links().last().map(|link| &link.payload) {
        return Type::clone(returns);
    }
    let arena = Bump::new();
    let mut checker = TypeChecker {
        narrows: true,
        ..TypeChecker::new(&arena, typing, roots, sources, None)
    };
    let ty = match &root.op {
        Op::Text(_) => Ty::plain(Kinds::STRING),
        Op::Logic(logic) if !logic.connective.gives_operand => Ty::plain(Kinds::BOOL),
        _ if typing == Typing::Dynamic => Ty::JSON,
        // Where any read may give null, a declared type says too little of a result.
        _ if roots.is_some()
            && root
                .walk()
                .any(|expr| expr.as_path().is_some_and(|path| path.access.is_loose)) =>
        {
            return result_type(root, typing, None, sources);
        }
        _ => checker.expr(root),
    };
    // A read that has no value gives null by itself, null in a list, and no entry in a map.
    let is_built_here =
        ty.kinds.meets(Kinds::LIST | Kinds::MAP) && !matches!(root.op, Op::Chain(_));
    checker
        .types
        .to_type(match (checker.may_lack_value, is_built_here) {
            (false, _) => ty,
            (true, true) => Ty::plain(ty.kinds),
            (true, false) => checker.types.either(ty, Ty::plain(Kinds::NULL)),
        })
}

/// The code of the warning that stands for a type error where types are advisory.
const TYPE_FAULT: &str = "type-fault";

/// The code of the warning about a key that its map's type neither lists nor forbids.
pub(crate) const UNLISTED_KEY: &str = "unlisted-key";

/// A warning with its code, or an error with none.
pub(crate) type TypeFinding = (Option<&'static str>, Error);

/// The type of an operand, with its span for messages.
#[derive(Clone, Copy)]
struct TypedOperand<'t> {
    ty: Ty<'t>,
    span: Span,
}

struct TypeChecker<'c, 't> {
    types: TypeArena<'t>,
    typing: Typing,
    roots: Option<&'t Table<Type>>,
    sources: &'c Sources,
    /// The type of the name in each slot, from the first after the context.
    bound: ArenaVec<'t, Ty<'t>>,
    /// A stack of the operands of the calls that are being checked, innermost last.
    operands: ArenaVec<'t, Ty<'t>>,
    /// What the conditions around the current node imply. Only the second pass has any.
    facts: ArenaVec<'t, Fact<'t>>,
    /// It is `None` once nothing more is to be reported.
    findings: Option<&'c mut Vec<TypeFinding>>,
    /// Whether reporting goes on after an error.
    finds_all: bool,
    /// Whether this is the second pass.
    narrows: bool,
    has_doubts: bool,
    /// Whether a `catch` recovers from a fault of the current node, so that a doubt needs no warning.
    is_caught: bool,
    /// Whether a string that is one interpolation gives that value, and not its text.
    keeps_lone_values: bool,
    /// Whether something was read that may have no value at all.
    may_lack_value: bool,
    /// Whether a path so far finds its keys [loosely](crate::ir::Access::is_loose).
    is_loose: bool,
}

impl<'c, 't> TypeChecker<'c, 't> {
    #[inline]
    fn new(
        arena: &'t Bump,
        typing: Typing,
        roots: Option<&'t Table<Type>>,
        sources: &'c Sources,
        findings: Option<&'c mut Vec<TypeFinding>>,
    ) -> Self {
        Self {
            types: TypeArena::new(arena, typing != Typing::Advisory),
            typing,
            roots,
            sources,
            bound: ArenaVec::new_in(arena),
            operands: ArenaVec::with_capacity_in(8, arena),
            facts: ArenaVec::new_in(arena),
            findings,
            finds_all: false,
            narrows: false,
            has_doubts: false,
            is_caught: false,
            keeps_lone_values: false,
            may_lack_value: false,
            is_loose: false,
        }
    }

    /// Reports an operation that does not always fit. `explain` words the message, and is called
    /// only if one is needed.
    #[inline(never)]
    fn report_misfit(&mut self, fit: Fit, explain: impl FnOnce(&Self) -> Error) {
        match fit {
            Fit::Never | Fit::Doubtful if self.narrows && self.is_caught => {}
            Fit::Never | Fit::Doubtful if self.narrows => self.add(Some("maybe-type"), explain),
            Fit::Never => self.fault(explain),
            Fit::Doubtful => self.has_doubts = true,
            Fit::Plausible | Fit::Always => {}
        }
    }

    /// Reports an operation that can never succeed. That is an error, unless types are advisory.
    fn fault(&mut self, explain: impl FnOnce(&Self) -> Error) {
        if self.typing == Typing::Advisory {
            self.warn_once(TYPE_FAULT, explain);
        } else if !self.narrows {
            self.add(None, explain);
            if !self.finds_all
                || self
                    .findings
                    .as_ref()
                    .is_some_and(|findings| findings.len() > MOST_OTHERS)
            {
                self.findings = None;
                self.has_doubts = false;
            }
        }
    }

    /// Reports a warning that narrowing does not change, and so only in the first pass.
    fn warn_once(&mut self, code: &'static str, explain: impl FnOnce(&Self) -> Error) {
        if !self.narrows && !self.finds_all {
            self.add(Some(code), explain);
        }
    }

    fn add(&mut self, code: Option<&'static str>, explain: impl FnOnce(&Self) -> Error) {
        if self
            .findings
            .as_ref()
            .is_some_and(|findings| code.is_none() || findings.len() < MOST_WARNINGS)
        {
            let error = explain(self);
            if let Some(findings) = &mut self.findings {
                findings.push((code, error));
            }
        }
    }
}
