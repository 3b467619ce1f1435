//! The plan of shortcuts: quicker ways to the value and the fuel of a sub-expression, as plain data.
//!
//! `passes/` writes the plan and `runtime/fast/` executes it, and another back end can read it as well. A shortcut knows
//! only what all dialects agree on: numbers below 2^53, short strings, bools and null. It raises no errors. On anything
//! else it gives up, and the plain tree beside it runs instead.

use std::fmt;
use std::sync::Arc;

use super::function::{Affix, Arithmetic, Function, Relation};
use super::{Connective, Text};
use crate::types::ScalarCheck;
use crate::value::{Data, Key, Name};

/// A quicker way to evaluate one expression.
#[derive(Clone, Debug)]
pub(crate) enum Shortcut {
    Constant(Box<Folded>),
    Guard(Box<Guard>),
    Formula(Box<Formula>),
}

/// The value of a sub-expression that reads nothing, and what evaluating it costs.
#[derive(Clone, Debug)]
pub(crate) struct Folded {
    pub value: Data,
    pub cost: u64,
}

/// An expression that gives a value, as a tree of terms.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub term: Term,
    /// The innermost slot that it reads.
    pub slot: u32,
}

/// One node of a [`Formula`].
#[derive(Clone)]
pub(crate) struct Term {
    /// The fuel that the plain tree burns here whatever the data is, apart from that of the terms within.
    pub cost: u32,
    pub op: TermOp,
}

/// What a term does.
#[derive(Clone, Debug)]
// With a tag of its own, dispatching takes one instruction instead of five.
#[repr(u8)]
pub(crate) enum TermOp {
    /// A path from the formula's own slot. It gives any fallback if it is null or a map on its way lacks a key.
    Path(Arc<[Key]>, Option<Box<Term>>),
    Const(Data),
    /// A path from another slot, or one with a declared type.
    Far(Load),
    Guard(Guard),
    /// Arithmetic whose result is a float whatever its operands are.
    Float(Numeric),
    /// Applies each operation from the left, to numbers or to strings. That beside the first operand is not used.
    Arithmetic(Box<[(Arithmetic, Term)]>),
    /// Adds strings.
    Concatenate(Box<[(Arithmetic, Term)]>),
    /// Calls a pure function that takes values. The first operand is its input, which must be short.
    Call(&'static Function, Box<[Term]>),
    /// An `and` or `or` that stops as soon as it can.
    Logic(&'static Connective, Box<[Term]>),
    /// Gives the value beside the first condition that is true, or else the last term.
    Choice(Box<[(Term, Term)]>, Box<Term>),
    /// A text, and the bytes to reserve for it.
    Text(Box<Text<Term>>, usize),
    List(Box<[Term]>),
    Map(Box<[(Name, Term)]>),
    Loop(Box<ShortLoop>),
}

/// A loop over at most [`MOST_LOOPED`] elements, too few to repay the batches of a [`LoopPlan`].
#[derive(Clone, Debug)]
pub(crate) struct ShortLoop {
    /// The path of the list, from the formula's own slot.
    pub list: Arc<[Key]>,
    /// The slot of the element.
    pub slot: u32,
    /// Keeps the elements for which it holds.
    pub filter: Option<Guard>,
    /// Replaces each element that is kept.
    pub map: Option<Term>,
    /// The fuel for each element that is kept.
    pub on_kept: u32,
    pub sink: Sink,
}

/// What a loop makes of the elements that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sink {
    List,
    Count,
    Sum,
    /// Whether it keeps any. It stops at the first.
    Any,
    /// Whether it keeps all. It stops at the first that it does not.
    All,
}

/// The most arguments of a call in a formula.
pub(crate) const MOST_ARGUMENTS: usize = 2;

/// A [`ShortLoop`] gives up on a list with more elements than this.
pub(crate) const MOST_LOOPED: usize = 16;

/// A condition as a flat list of branches, each of which says where to go next.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// The last branch runs first.
    pub branches: Box<[Branch]>,
    /// The innermost slot that it reads.
    pub slot: u32,
    /// No way through the branches costs more than this.
    pub most_cost: u64,
}

/// One test of a guard. Its targets are positions of other branches, or [`FALSE`] or [`TRUE`].
#[derive(Clone)]
pub(crate) struct Branch {
    pub test: BranchTest,
    /// The fuel that the plain tree burns from the end of the previous branch to the end of this one.
    pub cost: u32,
    pub on_false: u32,
    pub on_true: u32,
}

/// The target that ends a guard with the verdict false.
pub(crate) const FALSE: u32 = u32::MAX - 1;
/// The target that ends a guard with the verdict true.
pub(crate) const TRUE: u32 = u32::MAX;

/// What one branch asks.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum BranchTest {
    /// Compares a path with a constant number, which is the most common test of all.
    Bound(Load, Relation, f64),
    /// Compares any two numbers.
    Numbers(Box<[Numeric; 2]>, Relation),
    /// Whether a path is this string.
    IsText(Load, Name),
    /// Whether a path is true. It must be a bool, unless there is a connective whose rule of truth judges other values.
    IsTrue(Load, Option<&'static Connective>),
    IsNull(Load),
    /// Whether a path is true, or else its fallback, a bool of the given cost. Only its last key may be missing.
    Flag(Load, bool, u32),
    /// Whether two paths hold equal scalars.
    Same(Load, Load),
    /// Whether the last key of a path is not in its map.
    IsMissing {
        path: Load,
        or_null: bool,
    },
    HasAffix(Load, Affix, Name),
    /// Whether a path is one of these strings. Each that is tried adds one to the cost of its branch.
    IsOneOf(Load, Box<[Name]>),
    /// Whether the first is in the second. The search adds at most [`MOST_TRIED`] to the cost of its branch.
    Member(Box<[ConstOrLoad; 2]>),
    Always(bool),
    /// Calls a test of the dialect's own.
    Quick(Box<QuickCall>),
    /// For a short string, whether being this ASCII word in any case is as the flag says. Anything else goes to the call.
    IsWord(Load, Name, bool, Box<QuickCall>),
}

/// A call of a test that is the dialect's own, on constants and paths.
#[derive(Clone, Debug)]
pub(crate) struct QuickCall {
    pub judge: Judge,
    pub operands: [QuickOperand; 2],
}

/// What gives the verdict of a [`QuickCall`].
#[derive(Clone, Debug)]
pub(crate) enum Judge {
    /// The function's [`QuickTest`](super::function::QuickTest), which may burn up to [`MOST_TRIED`].
    Function(&'static super::Function),
    /// The truth of the first operand.
    Truth(&'static Connective),
}

/// An operand of a [`QuickCall`].
#[derive(Clone, Debug)]
pub(crate) enum QuickOperand {
    Const(Data),
    Load(Load),
    /// A path that gives null if its key is not there in any case.
    LoadOrNull(Load),
}

/// The most fuel that a guard spends on looking through a list or a string. It gives up on a longer one.
pub(crate) const MOST_TRIED: usize = 64;

/// An operand of a membership test.
#[derive(Clone, Debug)]
pub(crate) enum ConstOrLoad {
    Const(Data),
    Load(Load),
}

/// An expression that gives a number. The most common shapes have variants of their own, which need no loop.
#[derive(Clone, Debug)]
pub(crate) enum Numeric {
    Const(f64),
    Load(Load),
    /// The number of elements of a list or map.
    Length(Load),
    Pair(Load, Arithmetic, Load),
    WithConst(Load, Arithmetic, f64),
    /// Applies each operation from the left. The operation beside the first operand is not used.
    Fold(Box<[(Arithmetic, Numeric)]>),
}

/// A path, as a shortcut reads it.
#[derive(Clone)]
pub(crate) struct Load {
    /// The slot in which it starts, or [`TYPED_SLOT`].
    pub slot: u32,
    pub keys: Arc<[Key]>,
    /// The scalars that its declared type admits, if it has one.
    pub scalar_check: Option<Arc<ScalarCheck>>,
}

/// Sentinel slot for typed paths, which start in the context: it forces the slow path that checks the type.
pub(crate) const TYPED_SLOT: u32 = u32::MAX;

/// The shortcuts of a link that loops over a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoopPlan {
    /// How many links from this one on may run as a single loop, or 0 if this one starts no such run.
    pub fused: u16,
    /// Whether this `map` may take each link of its argument over many elements before the next.
    pub in_columns: bool,
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} costs {}", self.op, self.cost)
    }
}

impl fmt::Debug for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [on_true, on_false] = [self.on_true, self.on_false].map(|target| match target {
            TRUE => "true".to_owned(),
            FALSE => "false".to_owned(),
            position => format!("#{position}"),
        });
        write!(
            f,
            "{:?} costs {} then {on_true} else {on_false}",
            self.test, self.cost
        )
    }
}

impl fmt::Debug for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.slot {
            TYPED_SLOT => write!(f, "typed $0{:?}", self.keys),
            slot => write!(f, "${slot}{:?}", self.keys),
        }
    }
}
