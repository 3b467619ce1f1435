//! The one tree that every dialect compiles to.
//!
//! Whatever differs between dialects is named in the tree: the [`Function`] behind an operator, the
//! [`Truth`] of a condition, what a [`Path`] does when it is stuck, the [`Style`] of a text.
//! Runs of operators, filters and `else` branches are flat, so only brackets make the tree deep.

pub(crate) mod call;
pub(crate) mod filter;
pub(crate) mod function;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use crate::base::span::Span;
use crate::error::Error;
use crate::passes::Shortcut;
use crate::runtime::{Evaluated, Machine, Stuck};
use crate::types::{Leaf, Type};
use crate::value::print::Style;
use crate::value::{Data, Key, Name, Need, Value};
use function::Function;

pub(crate) struct Expr {
    pub op: Op,
    /// The fuel paid on entry.
    pub cost: u32,
    pub span: Span,
    /// A quicker way to the same value and fuel, which the optimizer may add.
    pub shortcut: Option<Shortcut>,
}

pub(crate) enum Op {
    Const(Data),
    Path(Path),
    /// A value passed through operators and filters, left to right.
    Chain(Box<Chain>),
    Logic(Logic),
    Choice(Box<Choice>),
    /// An element with no value becomes null.
    List(Vec<Expr>),
    /// The keys differ. An entry with no value is left out.
    Map(Vec<(Name, Expr)>),
    Text(Box<Text>),
}

/// A root or a bound name, and the literal keys after it. It pays one for the name and for each key tried.
pub(crate) struct Path {
    /// Zero is the context, in which the first key is the root. Any other is a [`Binding`].
    pub slot: u32,
    /// The span of the name.
    pub head: Span,
    pub keys: Arc<[Key]>,
    pub access: &'static Access,
    pub declared: Option<Box<Declared>>,
}

/// A dialect's way with paths.
pub(crate) struct Access {
    /// Gives the result of a path whose next key is not there.
    pub stuck: Unstick,
    /// The other paths from the context that `stuck` may try.
    pub detours: fn(&[Key]) -> Vec<Vec<Key>>,
}

type Unstick = for<'a> fn(&mut Machine<'a>, Stuck<'a>) -> Evaluated<'a>;

impl Access {
    pub const fn new(stuck: Unstick) -> Self {
        Self { stuck, detours: |_| Vec::new() }
    }
}

/// The type of a path's root.
pub(crate) struct Declared {
    pub root: Type,
    pub leaf: Option<Arc<Leaf>>,
    /// The parts of the path's value that the program uses. Only they are converted.
    pub need: OnceLock<Need>,
}

pub(crate) struct Chain {
    pub first: Expr,
    pub links: Vec<Link>,
}

/// One function applied to the value so far.
pub(crate) struct Link {
    pub function: &'static Function,
    pub args: Vec<Expr>,
    /// The names that the function binds for its last argument.
    pub binding: Option<Box<Binding>>,
    /// What was worked out once at compile time, such as a pattern.
    pub prepared: Option<Arc<dyn Any + Send + Sync>>,
    /// The operator or the filter's name.
    pub span: Span,
    /// The whole sub-expression that ends with this link.
    pub extent: Span,
    /// How many links from this one on the optimizer lets run as a single loop.
    pub fused: u32,
    /// Whether the optimizer lets a `map` take its argument's links one by one over many elements.
    pub in_columns: bool,
}

pub(crate) struct Binding {
    /// The slot of the first name; the others follow it.
    pub slot: u32,
    pub names: Vec<Name>,
}

/// Decides whether a value counts as true. It is told the operator that asks, and the operand's position.
pub(crate) type Truth = fn(Value<'_>, &'static str, usize) -> Result<bool, Error>;

/// A dialect's `and` or `or`.
pub(crate) struct Connective {
    pub name: &'static str,
    /// The truth that settles the result: true for `or`.
    pub settled_by: bool,
    /// Whether operands are evaluated even after the result is settled.
    pub eager: bool,
    /// Whether the result is the deciding operand itself instead of a bool.
    pub gives_operand: bool,
    pub truth: Truth,
}

impl Connective {
    /// One that stops as soon as it can, and gives a bool.
    pub const fn lazy(name: &'static str, settled_by: bool, truth: Truth) -> Self {
        Self { name, settled_by, eager: false, gives_operand: false, truth }
    }
}

pub(crate) struct Logic {
    pub connective: &'static Connective,
    pub parts: Vec<Expr>,
}

/// The value beside the first condition that holds.
pub(crate) struct Choice {
    pub arms: Vec<(Expr, Expr)>,
    pub otherwise: Expr,
    pub truth: Truth,
}

pub(crate) struct Text {
    /// Each interpolation, with the literal text before it.
    pub parts: Vec<(Box<str>, Expr)>,
    pub tail: Box<str>,
    pub style: &'static Style,
}

impl Expr {
    /// A node at the usual price. Chains and paths pay for their steps instead.
    #[inline]
    pub fn new(op: Op, span: Span) -> Self {
        let cost = match &op {
            Op::Chain(_) | Op::Path(_) => 0,
            Op::List(items) => 2 + items.len() as u32,
            Op::Map(entries) => 3 + 2 * entries.len() as u32,
            _ => 1,
        };
        Self { op, cost, span, shortcut: None }
    }

    #[inline]
    pub fn null() -> Self {
        Self::new(Op::Const(Data::Null), Span::NONE)
    }

    /// Moves the expression out, leaving null.
    #[inline]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::null())
    }

    /// As `then`, in place.
    #[inline(never)]
    pub fn push(&mut self, link: Link) {
        *self = self.take().then(link);
    }

    /// Passes this value through `link`.
    #[inline]
    pub fn then(mut self, link: Link) -> Self {
        let span = link.extent;
        if let Op::Chain(chain) = &mut self.op {
            chain.links.push(link);
            return Self { span, ..self };
        }
        Self::new(Op::Chain(Box::new(Chain { first: self, links: vec![link] })), span)
    }

    /// Joins `parts`, of which there is at least one. A lone part stays as it is.
    pub fn joined(connective: &'static Connective, mut parts: Vec<Self>, span: Span) -> Self {
        let is_lone = parts.len() == 1;
        parts.pop_if(|_| is_lone).unwrap_or_else(|| Self::new(Op::Logic(Logic { connective, parts }), span))
    }

    /// A path with no declared type. `head` is the span of its name. Long keys pay for their bytes on entry.
    pub fn path(slot: u32, head: Span, keys: Arc<[Key]>, access: &'static Access) -> Self {
        let span = keys.last().map_or(head, |last| head.to(last.span));
        let cost = keys.iter().filter_map(Key::name).map(|name| name.len() as u32 / 16).sum();
        Self { cost, ..Self::new(Op::Path(Path { slot, head, keys, access, declared: None }), span) }
    }

    /// Reduces this value to a bool. `connective` gives the rule.
    pub fn into_condition(self, connective: &'static Connective) -> Self {
        let span = self.span;
        Self { cost: 0, ..Self::new(Op::Logic(Logic { connective, parts: vec![self] }), span) }
    }

    pub fn constant(&self) -> Option<&Data> {
        if let Op::Const(data) = &self.op { Some(data) } else { None }
    }

    /// The value of a literal or of what the optimizer has folded, and what evaluating it costs.
    #[inline]
    pub fn folded(&self) -> Option<(&Data, u64)> {
        match &self.shortcut {
            Some(Shortcut::Constant(folded)) => Some((&folded.value, folded.cost)),
            _ => Some((self.constant()?, self.cost.into())),
        }
    }

    /// The direct sub-expressions, in the order of evaluation.
    pub fn children(&self) -> Vec<&Self> {
        match &self.op {
            Op::Const(_) | Op::Path(_) => Vec::new(),
            Op::Chain(chain) => {
                [&chain.first].into_iter().chain(chain.links.iter().flat_map(|link| &link.args)).collect()
            }
            Op::Logic(Logic { parts, .. }) | Op::List(parts) => parts.iter().collect(),
            Op::Choice(choice) => {
                choice.arms.iter().flat_map(|(test, value)| [test, value]).chain([&choice.otherwise]).collect()
            }
            Op::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            Op::Text(text) => text.parts.iter().map(|(_, hole)| hole).collect(),
        }
    }

    /// Visits the direct sub-expressions, in the order of evaluation.
    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Self)) {
        match &mut self.op {
            Op::Const(_) | Op::Path(_) => {}
            Op::Chain(chain) => {
                visit(&mut chain.first);
                chain.links.iter_mut().flat_map(|link| &mut link.args).for_each(visit);
            }
            Op::Logic(Logic { parts, .. }) | Op::List(parts) => parts.iter_mut().for_each(visit),
            Op::Choice(choice) => {
                choice.arms.iter_mut().flat_map(|(condition, value)| [condition, value]).for_each(&mut visit);
                visit(&mut choice.otherwise);
            }
            Op::Map(entries) => entries.iter_mut().for_each(|(_, value)| visit(value)),
            Op::Text(text) => text.parts.iter_mut().for_each(|(_, hole)| visit(hole)),
        }
    }
}

impl Path {
    /// The span of the path up to, but without, the key at `position`.
    pub fn before(&self, position: usize) -> Span {
        position.checked_sub(1).map_or(self.head, |last| self.head.to(self.keys[last].span))
    }

    /// What trying `keys` of the keys costs.
    #[inline]
    pub fn price(&self, keys: usize) -> usize {
        keys + usize::from(self.slot > 0)
    }
}

impl Link {
    #[inline]
    pub fn new(function: &'static Function, args: Vec<Expr>, span: Span, extent: Span) -> Self {
        Self { function, args, binding: None, prepared: None, span, extent, fused: 0, in_columns: false }
    }

    pub fn prepared<T: Any>(&self) -> Option<&T> {
        self.prepared.as_ref()?.downcast_ref()
    }

    /// The slot of the first name that this link binds.
    #[inline]
    pub fn slot(&self) -> usize {
        self.binding.as_ref().map_or(0, |binding| binding.slot as usize)
    }
}
