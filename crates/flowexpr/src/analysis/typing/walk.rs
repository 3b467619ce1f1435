//! Infers the type of each node of the tree, and checks each operation on the way.
//!
//! The functions recurse as deeply as the tree goes, so most are not inlined, which keeps their
//! frames small.

use bumpalo::collections::Vec as ArenaVec;
use smallvec::SmallVec;

use super::kinds::Kinds;
use super::members::KeyStatus;
use super::ty::{Detail, Fit, LiteralKey, Ty};
use super::{TypeChecker, TypedOperand, Typing, signature};
use crate::base::Span;
use crate::base::features::HAS_LOOSE_KEYS;
use crate::ir::{
    Arithmetic, Chain, Choice, DataFlow, Expr, Intrinsic, Link, Logic, Op, Path, Payload, Text,
};
use crate::value::{Data, Name, case};

/// A key in another case is sought among only so many declared ones.
const MOST_SPELLINGS: usize = 256;

impl<'t> TypeChecker<'_, 't> {
    #[inline]
    pub(super) fn expr(&mut self, expr: &'t Expr) -> Ty<'t> {
        match &expr.op {
            Op::Const(data) => self.types.literal(data, 0),
            Op::Path(path) if path.slot == 0 && self.roots.is_none() => Ty::JSON,
            Op::Path(path) => self.path(path),
            Op::Chain(chain) => self.chain(chain),
            Op::Logic(logic) => self.logic(logic),
            Op::Choice(choice) => self.choice(choice),
            Op::List(items) => self.list(items),
            Op::Map(entries) => self.map(entries),
            Op::Text(text) => self.text(text, expr.span),
        }
    }

    #[inline(never)]
    fn list(&mut self, items: &'t [Expr]) -> Ty<'t> {
        let arena = self.types.arena;
        let items = arena.alloc_slice_fill_iter(items.iter().map(|item| self.expr(item)));
        self.types.tuple(items)
    }

    #[inline(never)]
    fn map(&mut self, entries: &'t [(Name, Expr)]) -> Ty<'t> {
        let arena = self.types.arena;
        let fields = arena.alloc_slice_fill_iter(
            entries
                .iter()
                .map(|(key, item)| (key.as_str(), self.expr(item))),
        );
        self.types.record(fields)
    }

    #[inline(never)]
    fn text(&mut self, text: &'t Text, span: Span) -> Ty<'t> {
        for (before, hole) in &text.parts {
            let ty = self.expr(hole);
            let value = TypedOperand {
                ty,
                span: hole.span,
            };
            if text.style.embedded_null.is_none() {
                self.require(value, Kinds::NOT_NULL, "an interpolation");
            }
            if self.keeps_lone_values
                && text.parts.len() == 1
                && !ty.is_never()
                && !ty.kinds.meets(Kinds::STRING)
            {
                self.check_padding([before, &text.tail], value, span);
            }
        }
        Ty::plain(Kinds::STRING)
    }

    /// Checks an expression that `asker` uses as a bool.
    fn condition(&mut self, expr: &'t Expr, asker: &'static str) {
        let ty = self.expr(expr);
        if self.typing == Typing::Strict {
            self.require(
                TypedOperand {
                    ty,
                    span: expr.span,
                },
                Kinds::BOOL,
                asker,
            );
        }
    }

    #[inline(never)]
    fn logic(&mut self, logic: &'t Logic) -> Ty<'t> {
        let before = self.facts.len();
        for part in &logic.parts {
            self.condition(part, logic.connective.name);
            self.assume(part, !logic.connective.settled_by);
        }
        self.facts.truncate(before);
        if logic.connective.gives_operand {
            Ty::JSON
        } else {
            Ty::plain(Kinds::BOOL)
        }
    }

    #[inline(never)]
    fn choice(&mut self, choice: &'t Choice) -> Ty<'t> {
        let before = self.facts.len();
        let mut values = ArenaVec::with_capacity_in(choice.arms.len() + 1, self.types.arena);
        for (condition, value) in &choice.arms {
            self.condition(condition, "if");
            let so_far = self.facts.len();
            self.assume(condition, true);
            values.push(self.expr(value));
            self.facts.truncate(so_far);
            self.assume(condition, false);
        }
        values.push(self.expr(&choice.otherwise));
        self.facts.truncate(before);
        self.types.union(values.iter().copied())
    }

    /// Returns the type of the root or the bound name that `path` starts from.
    #[inline(always)]
    pub(super) fn start_of(&self, path: &'t Path) -> Ty<'t> {
        let start = match path.slot {
            // A path without keys is the whole context, in which a computed name is looked up.
            0 => path
                .keys
                .first()
                .and_then(|root| self.roots?.get(root.name()?))
                .map(|ty| self.types.declared(ty)),
            slot => self.bound.get(slot as usize - 1).copied(),
        };
        start.map_or(Ty::JSON, |ty| {
            if self.facts.is_empty() {
                ty
            } else {
                self.narrowed(ty, path)
            }
        })
    }

    #[inline(never)]
    fn path(&mut self, path: &'t Path) -> Ty<'t> {
        let mut ty = self.start_of(path);
        self.is_loose |= HAS_LOOSE_KEYS && path.access.is_loose;
        for (at, key) in path
            .keys
            .iter()
            .enumerate()
            .skip(usize::from(path.slot == 0))
        {
            ty = self.select(
                TypedOperand {
                    ty,
                    span: path.before(at),
                },
                LiteralKey::of(key),
                key.span,
            );
        }
        ty
    }

    /// Checks the selection of a literal key or index, whose span is `key`, and returns the type
    /// found there.
    fn select(
        &mut self,
        within: TypedOperand<'t>,
        literal_key: LiteralKey<'t>,
        key: Span,
    ) -> Ty<'t> {
        if within.ty.is_plain()
            && within.ty.known.is_empty()
            && within.ty.kinds.meets(literal_key.container())
        {
            return Ty::JSON;
        }
        let Some(literal_key) = self.as_declared(within.ty, literal_key) else {
            return Ty::JSON;
        };
        // Any key of null is missing, which is no fault of type.
        let fit = within.ty.fit(literal_key.container() | Kinds::NULL);
        if fit == Fit::Never || fit == Fit::Doubtful && self.typing == Typing::Strict {
            self.bad_selection(fit, within, literal_key, key);
        }
        match (self.types.member(within.ty, literal_key), literal_key) {
            _ if fit == Fit::Never => Ty::JSON,
            (
                (_, status @ (KeyStatus::Unlisted | KeyStatus::Forbidden)),
                LiteralKey::Name(name),
            ) => {
                self.bad_key(status, within, name, key);
                if self.narrows && status == KeyStatus::Forbidden {
                    Ty::NEVER
                } else {
                    Ty::JSON
                }
            }
            ((member, _), _) => member,
        }
    }

    /// Returns `key` as the type `within` spells it. It is `None` for a loose key that may stand for another kind of key.
    pub(super) fn as_declared(
        &self,
        within: Ty<'t>,
        key: LiteralKey<'t>,
    ) -> Option<LiteralKey<'t>> {
        match key {
            _ if !HAS_LOOSE_KEYS || !self.is_loose => Some(key),
            LiteralKey::Index(index) => {
                (index >= 0 && !within.kinds.meets(Kinds::MAP)).then_some(key)
            }
            LiteralKey::Name(name) if !case::is_plain_key(name) => None,
            LiteralKey::Name(name) if self.types.member(within, key).1 > KeyStatus::Named => {
                let mut declared = Vec::new();
                within.add_keys(&mut declared, MOST_SPELLINGS);
                let spelt = declared
                    .into_iter()
                    .find(|other| other.eq_ignore_ascii_case(name));
                Some(spelt.map_or(key, LiteralKey::Name))
            }
            LiteralKey::Name(_) => Some(key),
        }
    }

    #[inline(never)]
    fn chain(&mut self, chain: &'t Chain) -> Ty<'t> {
        let was_caught = self.is_caught;
        self.is_caught |= chain.catching_links > 0;
        let mut ty = self.expr(&chain.first);
        for at in 0..chain.links.len() {
            self.is_caught = was_caught || at + 1 < chain.catching_links;
            ty = self.check_link(chain, at, ty);
        }
        ty
    }

    /// Checks the arguments and the call of the link at position `at`, whose input has the type
    /// `ty`.
    #[inline(always)]
    pub(super) fn check_link(&mut self, chain: &'t Chain, at: usize, ty: Ty<'t>) -> Ty<'t> {
        let link = &chain.links[at];
        let base = self.operands.len();
        self.operands.push(ty);
        if link.binding.is_some() {
            self.bind_element(link, ty);
        }
        for argument in &link.args {
            let argument = self.expr(argument);
            self.operands.push(argument);
        }
        let result = self.link(chain, at, base);
        self.operands.truncate(base);
        result
    }

    /// Binds the name of `link` to the type of what it stands for in `input`.
    #[inline(never)]
    pub(super) fn bind_element(&mut self, link: &Link, input: Ty<'t>) {
        self.bound.push(match link.function.data_flow {
            DataFlow::Let => input,
            DataFlow::MapValues if input.kinds.meets(Kinds::MAP) => {
                self.types.any_member(input.only(Kinds::MAP))
            }
            DataFlow::MapValues => Ty::JSON,
            _ if input.kinds.meets(Kinds::LIST) => self.types.element(input),
            _ => Ty::JSON,
        });
    }

    /// Checks the call of the link at position `at`, whose operands are on the stack from `base`
    /// on.
    #[inline(never)]
    fn link(&mut self, chain: &'t Chain, at: usize, base: usize) -> Ty<'t> {
        let link = &chain.links[at];
        let written = (at == 0).then_some(&chain.first);
        let input = TypedOperand {
            ty: self.operands[base],
            span: written.map_or_else(|| chain.links[at - 1].extent, |first| first.span),
        };
        let intrinsic = link.function.intrinsic;
        if link.binding.is_some() {
            self.unbind_element(link, base);
        } else if link.function.data_flow == DataFlow::Index {
            return self.index(input, self.operands[base + 1], link);
        } else if link.function.signatures().is_empty() {
            return self.declared_call(link, input, base);
        }
        let (result, fit) = self
            .types
            .call(signature::of(link.function), &self.operands[base..]);
        if matches!(intrinsic, Intrinsic::Accessor | Intrinsic::ImplicitAccessor) {
            self.may_lack_value |= intrinsic == Intrinsic::Accessor;
            return if result.is_never() { Ty::JSON } else { result };
        }
        if fit <= Fit::Doubtful {
            self.bad_call(fit, link, input.span, base);
        }
        let is_simple =
            |operand: &Ty<'_>| matches!(operand.detail, Detail::Plain | Detail::Literal(_));
        if !self.operands[base..].iter().all(is_simple)
            && matches!(intrinsic, Intrinsic::Compare(_) | Intrinsic::Member(_))
            && !self.is_loose
        {
            self.check_enums(link, written, input, self.operands[base + 1]);
        }
        if self.typing == Typing::Strict && intrinsic.tests_equality() {
            self.check_related(
                chain,
                at,
                input,
                TypedOperand {
                    ty: self.operands[base + 1],
                    span: link.args[0].span,
                },
            );
        }
        match intrinsic {
            _ if fit == Fit::Never => Ty::JSON,
            // An int to a literal power is an int, since a literal is never negative.
            Intrinsic::Power
                if input.ty.kinds == Kinds::INT
                    && matches!(link.args[0].constant(), Some(Data::Int(0..))) =>
            {
                Ty::plain(Kinds::INT)
            }
            // The sum of no durations is an int. For errors, no list counts as empty.
            Intrinsic::Sum
                if (!self.narrows || input.ty.is_filled())
                    && self.types.element(input.ty).kinds == Kinds::DURATION =>
            {
                self.has_doubts |= !input.ty.is_filled();
                Ty::plain(Kinds::DURATION)
            }
            Intrinsic::Arithmetic(Arithmetic::Add)
                if self.operands[base..]
                    .iter()
                    .any(|operand| operand.is_filled()) =>
            {
                self.types.list(self.types.element(result), true)
            }
            _ => result,
        }
    }

    /// Ends the scope of a loop's name. A loop that filters also narrows the elements of its input
    /// by its condition.
    #[inline(never)]
    fn unbind_element(&mut self, link: &'t Link, base: usize) {
        let list = self.operands[base];
        let element = self.bound.pop().unwrap_or(Ty::JSON);
        if element.is_never() {
            self.operands[base + 1] = Ty::NEVER;
        } else if self.narrows
            && matches!(link.function.intrinsic, Intrinsic::Where | Intrinsic::Find)
            && list.known.meets(Kinds::LIST)
        {
            let kept = self.kept_by(link, element);
            self.operands[base] = self.types.either(
                list.only(Kinds::ALL - Kinds::LIST),
                self.types.list(kept, false),
            );
        }
    }

    /// Checks `within[key]`, and returns the type of what it selects.
    #[inline(never)]
    fn index(&mut self, within: TypedOperand<'t>, key: Ty<'t>, link: &'t Link) -> Ty<'t> {
        let selector = &link.args[0];
        match selector.constant() {
            Some(Data::Str(name)) => {
                return self.select(within, LiteralKey::Name(name), selector.span);
            }
            Some(&Data::Int(index)) => {
                return self.select(within, LiteralKey::Index(index), link.span);
            }
            _ if self.is_loose => return Ty::JSON,
            _ => {}
        }
        let pairs = [
            (Kinds::MAP, Kinds::STRING),
            (Kinds::LIST, Kinds::INT),
            (Kinds::NULL, Kinds::ALL),
        ];
        let wanted = |within: Ty<'_>| {
            pairs
                .iter()
                .find(|pair| pair.0 == within.kinds)
                .map_or(Kinds::NONE, |pair| pair.1)
        };
        let pieces = within.ty.kinds.each().map(|kind| within.ty.only(kind));
        let fit = Fit::of_any(pieces.map(|piece| match wanted(piece) {
            Kinds::NONE => (piece, Fit::Never),
            keys => (piece, key.fit(keys)),
        }));
        // Whatever `json` turns out to be, it takes only some keys.
        let fit = fit.min(key.fit(Kinds::STRING | Kinds::INT).max(Fit::Doubtful));
        if fit <= Fit::Doubtful {
            self.bad_index(
                fit,
                within,
                TypedOperand {
                    ty: key,
                    span: selector.span,
                },
                link,
            );
        }
        let reached = pairs[..2]
            .iter()
            .filter(|pair| key.kinds.meets(pair.1))
            .fold(Kinds::NONE, |all, pair| all | pair.0);
        if fit == Fit::Never {
            Ty::JSON
        } else {
            self.types.any_member(within.ty.only(reached))
        }
    }

    /// Checks a call whose types the host has declared: an extension filter, or the conversion of
    /// the result.
    #[inline(never)]
    fn declared_call(&mut self, link: &'t Link, input: TypedOperand<'t>, base: usize) -> Ty<'t> {
        if let Payload::Returns(returns) = &link.payload {
            self.require_declared(input, returns, None);
            return self.types.declared(returns);
        }
        let Payload::Extension(filter) = &link.payload else {
            return Ty::JSON;
        };
        let operands: SmallVec<[_; 4]> = self.operands_of(link, input.span, base).collect();
        for (operand, ty) in operands
            .into_iter()
            .zip([&filter.input].into_iter().chain(&filter.args))
        {
            self.require_declared(operand, ty, Some(filter.name()));
        }
        self.types.declared(&filter.returns)
    }

    /// Pairs the operands on the stack from `base` on with their spans.
    pub(super) fn operands_of(
        &self,
        link: &'t Link,
        input: Span,
        base: usize,
    ) -> impl Iterator<Item = TypedOperand<'t>> {
        let spans = [input]
            .into_iter()
            .chain(link.args.iter().map(|argument| argument.span));
        self.operands[base..]
            .iter()
            .zip(spans)
            .map(|(&ty, span)| TypedOperand { ty, span })
    }
}
