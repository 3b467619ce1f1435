//! The one tree that every dialect compiles to.
//!
//! Whatever differs between dialects is named in the tree: the [`Function`] behind an operator, the [`Truth`] of a
//! condition, the [`Access`] that says what a missing key gives, and the [`PrintStyle`] of a text. Runs of operators,
//! filters and `else` branches are flat lists, so only brackets make the tree deep, and no length of source overflows
//! the stack.
//!
//! The small constructors are `#[inline]` so that a parser builds a node in place, without copying it.

pub(crate) mod call;
mod copy;
pub(crate) mod filter;
pub(crate) mod function;
pub(crate) mod plan;
pub(crate) mod portable;
pub(crate) mod prices;
pub(crate) mod view;

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::base::Span;
use crate::error::Error;
use crate::runtime::{Evaluated, Machine, Stop, Stuck};
use crate::types::{ScalarCheck, Type};
use crate::value::pattern::Pattern;
use crate::value::print::PrintStyle;
use crate::value::{Data, Key, Name, Projection, Value};
pub(crate) use call::Call;
pub(crate) use filter::Filter;
pub(crate) use function::{
    Affix, Arithmetic, DataFlow, Function, Intrinsic, Moves, Purity, Relation, TextEffect,
};
use plan::{LoopPlan, Shortcut};
pub(crate) use portable::{Absence, Portable};

/// Tells the expressions and links of one compiled program apart. [`Expr::assign_ids`] hands them out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);

/// A node of the tree, which evaluates to one value.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub id: NodeId,
    pub op: Op,
    /// The fuel that is paid on entering the node.
    pub cost: u32,
    pub span: Span,
    /// A quicker way to the same value and fuel, which the optimizer may add.
    pub shortcut: Option<Shortcut>,
}

/// What an expression does.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    Const(Data),
    Path(Path),
    /// A value passed through operators and filters, left to right.
    Chain(Box<Chain>),
    Logic(Logic),
    Choice(Box<Choice>),
    /// A list literal. An element that has no value becomes null.
    List(Vec<Expr>),
    /// A map literal with distinct keys. An entry that has no value is left out.
    Map(Vec<(Name, Expr)>),
    Text(Box<Text>),
}

/// A root of the context or a bound name, and the literal keys after it.
#[derive(Clone)]
pub(crate) struct Path {
    /// Where the path starts. Slot 0 is the context, in which the first key is the root. Any other slot holds a name
    /// from a [`Binding`].
    pub slot: u32,
    /// The span of the root or the bound name.
    pub head: Span,
    pub keys: Arc<[Key]>,
    pub access: &'static Access,
    pub declared: Option<Box<DeclaredType>>,
}

/// A dialect's rule for a path that meets a missing key.
pub(crate) struct Access {
    /// This gives the result of a path whose next key is not there.
    pub stuck: OnStuck,
    /// This lists the other paths from the context that `stuck` may read, so that analyses can allow for them.
    pub detours: fn(&[Key]) -> Vec<Vec<Key>>,
    /// Whether `stuck` finds a key in another [case](crate::value::case), reads a list by the text of a number, and a map
    /// by a number. The functions that index the path's value may then do so too.
    pub is_loose: bool,
    /// This is what `stuck` promises to another back end.
    pub absence: Absence,
}

type OnStuck = for<'a> fn(&mut Machine<'a>, Stuck<'a>) -> Evaluated<'a>;

impl Access {
    /// Makes a rule whose `stuck` reads no other path.
    pub const fn new(stuck: OnStuck) -> Self {
        Self {
            stuck,
            detours: |_| Vec::new(),
            is_loose: false,
            absence: Absence::Unknown,
        }
    }

    pub const fn giving(self, absence: Absence) -> Self {
        Self { absence, ..self }
    }
}

/// The type that the host has declared for a path's root.
#[derive(Clone)]
pub(crate) struct DeclaredType {
    pub root: Type,
    /// A quick check of the value at the end of the path, if its type is a plain scalar.
    pub scalar_check: Option<Arc<ScalarCheck>>,
    /// The parts of the path's value that the program uses. Only they are converted.
    pub projection: OnceLock<Projection>,
}

/// A first value and the links that transform it in turn. Both `a + b - c` and `x | f | g` are chains.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub first: Expr,
    pub links: Vec<Link>,
    /// The number of links up to and with the last `catch`, or 0 if there is none. A fault need not search for one.
    pub catching_links: usize,
}

impl Chain {
    #[inline]
    pub fn new(first: Expr, links: Vec<Link>) -> Self {
        Self {
            first,
            catching_links: links
                .iter()
                .rposition(Link::catches)
                .map_or(0, |last| last + 1),
            links,
        }
    }
}

/// One operator or filter of a chain. Its input is the value so far.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub id: NodeId,
    pub function: &'static Function,
    pub args: Vec<Expr>,
    /// The names that the function binds for its last argument.
    pub binding: Option<Box<Binding>>,
    pub payload: Payload,
    /// The span of the operator or of the filter's name.
    pub span: Span,
    /// The span of the whole sub-expression that ends with this link.
    pub extent: Span,
    pub plan: LoopPlan,
}

/// What a link's function needs besides its operands, settled at compile time.
/// Each is behind one thin pointer, which keeps a link small.
#[derive(Clone)]
pub(crate) enum Payload {
    None,
    /// The compiled form of a literal pattern.
    Pattern(Arc<Pattern>),
    /// The host's filter that the link calls.
    Extension(Arc<Filter>),
    /// The type to which the program's result is converted.
    Returns(Arc<Type>),
    /// Literal names, such as the keys of a map that the function builds.
    Names(Arc<Vec<Name>>),
    /// The operator before each argument of a chained comparison, such as `a < b <= c`.
    Operators(Arc<Vec<&'static Function>>),
    /// The observer to which a link of an instrumented tree reports.
    Observer(Arc<Box<dyn Observer>>),
}

/// Watches one sub-expression of an instrumented tree as it is evaluated.
pub(crate) trait Observer: Send + Sync {
    /// Notes that its evaluation begins.
    fn open(&self);
    /// Notes how its evaluation ended.
    fn close(&self, outcome: Result<&Value<'_>, &Stop>);
    /// Notes that it reads a member which its map does not list.
    fn note_unlisted(&self);
}

/// The names that a link binds while its last argument is evaluated, such as `it` in `where(it > 0)`.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// The slot of the first name; the others follow it.
    pub slot: u32,
    pub names: Vec<Name>,
}

/// A dialect's rule for whether a value counts as true. For its error, it is told the name of the operator that asks
/// and the operand's position.
pub(crate) type Truth = fn(Value<'_>, &'static str, usize) -> Result<bool, Error>;

/// A dialect's `and` or `or`.
pub(crate) struct Connective {
    pub name: &'static str,
    /// The truth of an operand that settles the result, which is true for `or` and false for `and`.
    pub settled_by: bool,
    /// Whether operands are evaluated even after the result is settled.
    pub eager: bool,
    /// Whether the result is the deciding operand itself instead of a bool.
    pub gives_operand: bool,
    pub truth: Truth,
}

impl Connective {
    /// Makes a connective that stops as soon as it can, and gives a bool.
    pub const fn lazy(name: &'static str, settled_by: bool, truth: Truth) -> Self {
        Self {
            name,
            settled_by,
            eager: false,
            gives_operand: false,
            truth,
        }
    }
}

/// Operands joined by one connective, as in `a and b and c`.
#[derive(Clone, Debug)]
pub(crate) struct Logic {
    pub connective: &'static Connective,
    pub parts: Vec<Expr>,
}

/// A conditional, which gives the value beside the first condition that holds.
#[derive(Clone)]
pub(crate) struct Choice {
    pub arms: Vec<(Expr, Expr)>,
    pub otherwise: Expr,
    pub truth: Truth,
}

/// A string that is made of literal text and interpolations.
#[derive(Clone)]
pub(crate) struct Text<Hole = Expr> {
    /// Each interpolation, with the literal text before it.
    pub parts: Vec<(Box<str>, Hole)>,
    /// The literal text after the last interpolation.
    pub tail: Box<str>,
    pub style: &'static PrintStyle,
}

impl Expr {
    /// Makes a node at the usual price.
    #[inline]
    pub fn new(op: Op, span: Span) -> Self {
        Self {
            id: NodeId::default(),
            cost: prices::on_entry(&op),
            op,
            span,
            shortcut: None,
        }
    }

    #[inline]
    pub fn null() -> Self {
        Self::new(Op::Const(Data::Null), Span::NONE)
    }

    #[inline]
    pub fn literal(value: impl Into<Data>, span: Span) -> Self {
        Self::new(Op::Const(value.into()), span)
    }

    /// The name or index that `key` selects, as a literal.
    pub fn of_key(key: &Key) -> Self {
        Self::literal(
            key.name()
                .map_or(Data::Int(key.index().unwrap_or(0)), Data::from),
            key.span,
        )
    }

    /// Moves the expression out, leaving null.
    #[inline]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::null())
    }

    /// Passes this value through `link`, as [`then`](Self::then) does, in place. It is not inlined, which keeps the
    /// stack frames of a recursive parser small.
    #[inline(never)]
    pub fn push(&mut self, link: Link) {
        *self = self.take().then(link);
    }

    /// Passes this value through `link`.
    #[inline]
    pub fn then(mut self, link: Link) -> Self {
        let span = link.extent;
        if let Op::Chain(chain) = &mut self.op {
            if link.catches() {
                chain.catching_links = chain.links.len() + 1;
            }
            chain.links.push(link);
            return Self { span, ..self };
        }
        Self::new(Op::Chain(Box::new(Chain::new(self, vec![link]))), span)
    }

    /// Joins `parts`, of which there is at least one. A lone part stays as it is.
    pub fn joined(connective: &'static Connective, mut parts: Vec<Self>, span: Span) -> Self {
        if parts.len() == 1 {
            parts.remove(0)
        } else {
            Self::new(Op::Logic(Logic { connective, parts }), span)
        }
    }

    /// Makes a path with no declared type. `head` is the span of its root or bound name.
    pub fn path(slot: u32, head: Span, keys: Arc<[Key]>, access: &'static Access) -> Self {
        let span = keys.last().map_or(head, |last| head.to(last.span));
        Self::new(
            Op::Path(Path {
                slot,
                head,
                keys,
                access,
                declared: None,
            }),
            span,
        )
    }

    /// Reduces this value to a bool, by the rule of truth of `connective`.
    pub fn into_condition(self, connective: &'static Connective) -> Self {
        let span = self.span;
        Self {
            cost: 0,
            ..Self::new(
                Op::Logic(Logic {
                    connective,
                    parts: vec![self],
                }),
                span,
            )
        }
    }

    /// Returns the value of a literal.
    pub fn constant(&self) -> Option<&Data> {
        if let Op::Const(data) = &self.op {
            Some(data)
        } else {
            None
        }
    }

    pub fn as_path(&self) -> Option<&Path> {
        if let Op::Path(path) = &self.op {
            Some(path)
        } else {
            None
        }
    }

    /// The links of a chain, and none of any other node.
    pub fn links(&self) -> &[Link] {
        if let Op::Chain(chain) = &self.op {
            &chain.links
        } else {
            &[]
        }
    }

    /// Returns the value of a literal or of what the optimizer has folded, and what evaluating it costs.
    #[inline]
    pub fn folded(&self) -> Option<(&Data, u64)> {
        match &self.shortcut {
            Some(Shortcut::Constant(folded)) => Some((&folded.value, folded.cost)),
            _ => Some((self.constant()?, self.cost.into())),
        }
    }

    /// Gives each expression and link of this finished tree an id of its own. It returns what
    /// [`has_loops`](Self::has_loops) would, which saves compiling a second walk.
    pub fn assign_ids(&mut self) -> bool {
        fn assign(expr: &mut Expr, count: &mut u32, has_loops: &mut bool) {
            let mut next_id = || {
                *count += 1;
                NodeId(*count)
            };
            expr.id = next_id();
            if let Op::Chain(chain) = &mut expr.op {
                for link in &mut chain.links {
                    link.id = next_id();
                    *has_loops |= link.binding.is_some();
                }
            }
            expr.for_each_child(|child| assign(child, count, has_loops));
        }
        let mut has_loops = false;
        assign(self, &mut 0, &mut has_loops);
        has_loops
    }

    /// Returns this expression and all those inside it, each before its own parts. It does not recurse.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            open.pop()
                .inspect(|expr| open.extend(expr.children().into_iter().rev()))
        })
    }

    /// Returns whether some link in it binds a name.
    pub fn has_loops(&self) -> bool {
        let mut has_loops = self.links().iter().any(|link| link.binding.is_some());
        self.visit_children(|child| has_loops = has_loops || child.has_loops());
        has_loops
    }

    /// Returns the direct sub-expressions, in the order of evaluation.
    pub fn children(&self) -> Vec<&Self> {
        let mut children = Vec::new();
        self.visit_children(|child| children.push(child));
        children
    }

    /// Visits the direct sub-expressions, in the order of evaluation.
    pub fn visit_children<'e>(&'e self, mut visit: impl FnMut(&'e Self)) {
        match &self.op {
            Op::Const(_) | Op::Path(_) => {}
            Op::Chain(chain) => {
                visit(&chain.first);
                chain
                    .links
                    .iter()
                    .flat_map(|link| &link.args)
                    .for_each(visit);
            }
            Op::Logic(Logic { parts, .. }) | Op::List(parts) => parts.iter().for_each(visit),
            Op::Choice(choice) => {
                let arms = choice.arms.iter().flat_map(|(test, value)| [test, value]);
                arms.chain([&choice.otherwise]).for_each(visit);
            }
            Op::Map(entries) => entries.iter().for_each(|(_, value)| visit(value)),
            Op::Text(text) => text.parts.iter().for_each(|(_, hole)| visit(hole)),
        }
    }

    /// As [`visit_children`](Self::visit_children), to change them.
    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Self)) {
        match &mut self.op {
            Op::Const(_) | Op::Path(_) => {}
            Op::Chain(chain) => {
                visit(&mut chain.first);
                chain
                    .links
                    .iter_mut()
                    .flat_map(|link| &mut link.args)
                    .for_each(visit);
            }
            Op::Logic(Logic { parts, .. }) | Op::List(parts) => parts.iter_mut().for_each(visit),
            Op::Choice(choice) => {
                choice
                    .arms
                    .iter_mut()
                    .flat_map(|(condition, value)| [condition, value])
                    .for_each(&mut visit);
                visit(&mut choice.otherwise);
            }
            Op::Map(entries) => entries.iter_mut().for_each(|(_, value)| visit(value)),
            Op::Text(text) => text.parts.iter_mut().for_each(|(_, hole)| visit(hole)),
        }
    }
}

impl Path {
    /// Returns the span of the path up to, but without, the key at `position`.
    pub fn before(&self, position: usize) -> Span {
        position
            .checked_sub(1)
            .map_or(self.head, |last| self.head.to(self.keys[last].span))
    }
}

impl Link {
    #[inline]
    pub fn new(function: &'static Function, args: Vec<Expr>, span: Span, extent: Span) -> Self {
        Self {
            id: NodeId::default(),
            function,
            args,
            binding: None,
            payload: Payload::None,
            span,
            extent,
            plan: LoopPlan::default(),
        }
    }

    /// Returns whether it recovers from faults, and not only from a miss.
    #[inline]
    pub fn catches(&self) -> bool {
        self.function.intrinsic == Intrinsic::Catch
    }

    /// Returns the names in the payload, if it has any.
    pub fn names(&self) -> &[Name] {
        if let Payload::Names(names) = &self.payload {
            names
        } else {
            &[]
        }
    }

    /// Returns the operators of a chained comparison, or else the link's own function.
    pub fn operators(&self) -> &[&'static Function] {
        if let Payload::Operators(operators) = &self.payload {
            operators
        } else {
            std::slice::from_ref(&self.function)
        }
    }

    /// Returns the slot of the first name that this link binds.
    #[inline]
    pub fn slot(&self) -> usize {
        self.binding
            .as_ref()
            .map_or(0, |binding| binding.slot as usize)
    }
}

// These implementations leave out function pointers, whose addresses would differ from run to run.

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}{:?}", self.slot, self.keys)?;
        self.declared
            .as_ref()
            .map_or(Ok(()), |declared| write!(f, " in {}", declared.root))
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Pattern(pattern) => write!(f, "Pattern({:?})", pattern.source()),
            Self::Extension(filter) => write!(f, "Extension({})", filter.name()),
            Self::Returns(returns) => write!(f, "Returns({returns})"),
            Self::Names(names) => write!(f, "Names({names:?})"),
            Self::Operators(operators) => write!(f, "Operators({operators:?})"),
            Self::Observer(_) => f.write_str("Observer"),
        }
    }
}

impl fmt::Debug for Connective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)
    }
}

impl fmt::Debug for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(&self.arms)
            .entry(&self.otherwise)
            .finish()
    }
}

impl<Hole: fmt::Debug> fmt::Debug for Text<Hole> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(&self.parts)
            .entry(&self.tail)
            .finish()
    }
}
