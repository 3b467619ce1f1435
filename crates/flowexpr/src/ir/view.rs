//! A read-only view of a compiled program's tree, so that a lint in another crate need not parse the source again.

use std::ops::Range;

use super::plan::LoopPlan;
use super::{Expr, Op, Payload};

/// One expression of a compiled program.
#[derive(Clone, Copy, Debug)]
pub struct ExprView<'p>(pub(crate) &'p Expr);

impl<'p> ExprView<'p> {
    /// Returns its bytes in the source.
    pub fn span(self) -> Range<usize> {
        self.0.span.range()
    }

    /// Returns this expression and all those inside it, each before its own parts.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        self.0.walk().map(Self)
    }

    /// Returns the whole expressions of a source string: what stands in each `{{ }}`, or all of a bare expression.
    pub fn interpolations(self) -> Vec<Self> {
        match &self.0.op {
            Op::Const(_) => Vec::new(),
            Op::Text(text) => text.parts.iter().map(|(_, hole)| Self(hole)).collect(),
            _ => vec![self],
        }
    }

    /// Returns the name of each operator and filter that this expression itself applies, in order.
    pub fn functions(self) -> impl Iterator<Item = &'static str> {
        self.0.links().iter().map(|link| link.function.name)
    }

    /// Returns the name of each filter of the host's that this expression itself applies.
    pub fn extensions(self) -> impl Iterator<Item = &'p str> {
        self.0
            .links()
            .iter()
            .filter_map(|link| match &link.payload {
                Payload::Extension(filter) => Some(filter.name()),
                _ => None,
            })
    }

    /// Returns the name of each operator and function anywhere in this expression, with the bytes of its operands.
    pub fn calls(self) -> impl Iterator<Item = (&'static str, Vec<Range<usize>>)> {
        let chains = self.walk().filter_map(|expr| {
            if let Op::Chain(chain) = &expr.0.op {
                Some(chain)
            } else {
                None
            }
        });
        chains.flat_map(|chain| {
            let inputs = [chain.first.span]
                .into_iter()
                .chain(chain.links.iter().map(|link| link.extent));
            chain.links.iter().zip(inputs).map(|(link, input)| {
                let operands = [input]
                    .into_iter()
                    .chain(link.args.iter().map(|arg| arg.span));
                (
                    link.function.name,
                    operands.map(|span| span.range()).collect(),
                )
            })
        })
    }

    /// Returns the operands of its outermost `and`, which must all hold for it to hold, or else just itself.
    pub fn conjuncts(self) -> Vec<Self> {
        match &self.0.op {
            Op::Logic(logic) if logic.parts.len() == 1 || !logic.connective.settled_by => logic
                .parts
                .iter()
                .flat_map(|part| Self(part).conjuncts())
                .collect(),
            _ => vec![self],
        }
    }

    /// Returns each `c` if this expression is an `a if c else b`, and otherwise nothing.
    pub fn conditions(self) -> impl Iterator<Item = Self> {
        let arms = if let Op::Choice(choice) = &self.0.op {
            &choice.arms[..]
        } else {
            &[]
        };
        arms.iter().map(|(condition, _)| Self(condition))
    }

    /// Describes each shortcut that the optimizer has given this expression itself, for tests that pin them.
    pub fn shortcuts(self) -> impl Iterator<Item = String> {
        let loops = self
            .0
            .links()
            .iter()
            .filter(|link| link.plan != LoopPlan::default());
        let loops = loops.map(|link| format!("{:?} {:?}", link.function, link.plan));
        self.0
            .shortcut
            .iter()
            .map(|shortcut| format!("{shortcut:?}"))
            .chain(loops)
    }
}
