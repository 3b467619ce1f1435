//! The passes that rewrite a parsed tree: [`declare`] adds the host's types, and [`optimize`] adds shortcuts.
//!
//! The optimizer classifies each sub-expression from the leaves up. It folds the largest constant ones, lowers the
//! largest simple conditions to guards, and fuses the loops of pure chains. From the root down it then gives a formula
//! to the largest of the others that can have one. The plain tree stays, and takes over whenever a shortcut cannot be
//! sure, so optimizing never changes a value, an error or the fuel burned.

pub(crate) mod declare;
mod lower;

use crate::base::limits::Limits;
use crate::error::sources::Sources;
use crate::ir::call::Call;
use crate::ir::function::{Intrinsic, Purity};
use crate::ir::plan::{Folded, Shortcut};
use crate::ir::{Expr, Link, Op, Payload};
use crate::runtime::{Machine, Scratch};
use crate::value::meter::Meter;
use crate::value::{AnyRef, Data, Value, data_exporter, export};
pub(crate) use lower::formula;

/// What folding may spend on one program, in fuel and in bytes of results.
const FOLDING_FUEL: u64 = 100_000;
const FOLDING_BYTES: usize = 1 << 20;

/// What the optimizer knows of a sub-expression. The classes are in order, and each allows all that the later ones do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ExprClass {
    /// It reads nothing.
    Constant,
    /// It is made only of paths, constants, logic and the functions that a guard may know.
    Simple,
    /// Evaluating it again, or earlier, changes nothing.
    Pure,
    /// It must be evaluated exactly where and as often as it is written.
    Ordered,
}

/// Adds shortcuts to the tree under `root`.
pub(crate) fn optimize(root: &mut Expr, sources: &Sources, limits: &Limits) {
    // A short source gets less, so that a file of very many is compiled in time proportional to its size.
    let fuel = FOLDING_FUEL.min(128 + 8 * sources.bytes() as u64);
    let mut optimizer = Optimizer {
        sources,
        limits,
        fuel,
        classes: Vec::new(),
    };
    let class = optimizer.classify(root);
    optimizer.add_shortcut(root, class);
    add_formulas(root);
}

/// Gives a formula to `expr`, or else to its largest parts.
fn add_formulas(expr: &mut Expr) {
    if expr.shortcut.is_some() || matches!(expr.op, Op::Path(_) | Op::Const(_)) {
        return;
    }
    expr.shortcut = lower::formula(expr).map(Box::new).map(Shortcut::Formula);
    // A formula gives up on a long list, and then the parts need their own.
    if expr.shortcut.is_some() && !expr.has_loops() {
        return;
    }
    if let Op::Chain(chain) = &mut expr.op {
        add_formulas(&mut chain.first);
        let links = chain.links.iter_mut().filter(|link| !link.plan.in_columns);
        links.flat_map(|link| &mut link.args).for_each(add_formulas);
    } else {
        expr.for_each_child(add_formulas);
    }
}

struct Optimizer<'o> {
    sources: &'o Sources,
    limits: &'o Limits,
    /// The fuel that is left for folding.
    fuel: u64,
    /// The classes of the children of the nodes being classified.
    classes: Vec<ExprClass>,
}

impl Optimizer<'_> {
    /// Returns the class of `expr`. It gives a shortcut to each child of a stricter class, since that child is then the
    /// largest sub-expression that can have it.
    fn classify(&mut self, expr: &mut Expr) -> ExprClass {
        let own = match &expr.op {
            Op::Const(_) => return ExprClass::Constant,
            // The first conversion of a declared list or map costs more than later ones.
            Op::Path(path)
                if path
                    .declared
                    .as_ref()
                    .is_some_and(|declared| declared.scalar_check.is_none()) =>
            {
                return ExprClass::Ordered;
            }
            Op::Path(_) => return ExprClass::Simple,
            Op::Chain(chain) => chain
                .links
                .iter()
                .map(class_of)
                .max()
                .unwrap_or(ExprClass::Simple),
            Op::Logic(_) => ExprClass::Simple,
            _ => ExprClass::Pure,
        };
        let base = self.classes.len();
        expr.for_each_child(|child| {
            let class = self.classify(child);
            self.classes.push(class);
        });
        let widest = self.classes[base..]
            .iter()
            .copied()
            .max()
            .unwrap_or(ExprClass::Constant);
        let class = if widest == ExprClass::Constant && own != ExprClass::Ordered {
            widest
        } else {
            widest.max(own)
        };
        let bodies_are_pure = own != ExprClass::Ordered
            && !self
                .classes
                .iter()
                .skip(base + 1)
                .any(|&class| class == ExprClass::Ordered);
        let mut next = base;
        expr.for_each_child(|child| {
            if self.classes[next] < class {
                self.add_shortcut(child, self.classes[next]);
            }
            next += 1;
        });
        self.classes.truncate(base);
        if let (Op::Chain(chain), ExprClass::Pure | ExprClass::Ordered) = (&mut expr.op, class) {
            guard_lone_paths(&mut chain.links);
            if bodies_are_pure {
                fuse(&mut chain.links);
                chain
                    .links
                    .iter_mut()
                    .for_each(|link| link.plan.in_columns = suits_columns(link));
            }
        }
        class
    }

    /// Gives `expr` the shortcut that its class allows. If a simple expression has none as a whole, its parts are
    /// tried. It is not inlined, which keeps the stack frame of `classify` small.
    #[inline(never)]
    fn add_shortcut(&mut self, expr: &mut Expr, class: ExprClass) {
        expr.shortcut = match class {
            ExprClass::Constant if expr.constant().is_none() => {
                self.fold(expr).map(Box::new).map(Shortcut::Constant)
            }
            // A lone path is most likely not a condition, and is as quick without a guard.
            ExprClass::Simple if !matches!(expr.op, Op::Path(_)) => {
                lower::guard(expr).map(Box::new).map(Shortcut::Guard)
            }
            _ => None,
        };
        if class == ExprClass::Simple && expr.shortcut.is_none() {
            expr.for_each_child(|child| {
                if child.shortcut.is_none() {
                    self.add_shortcut(child, class);
                }
            });
        }
    }

    /// Evaluates a constant expression now. If that fails, the fault is left for the run, which may never reach it.
    fn fold(&mut self, expr: &Expr) -> Option<Folded> {
        Scratch::with(|scratch| {
            let meter = Meter::new(self.fuel, self.limits);
            let mut machine =
                Machine::new(AnyRef::Value(Value::Null), meter, scratch, self.sources);
            let value = machine.eval(expr);
            let cost = self.fuel - machine.meter.left;
            self.fuel = machine.meter.left;
            // A value that is shared many times over is cheap to make but not to copy.
            let limits = Limits {
                result_bytes: (cost as usize * 64).min(FOLDING_BYTES),
                ..*self.limits
            };
            let value = value.ok().filter(|value| !matches!(value, Value::Absent))?;
            let copy = export(value, &mut data_exporter(true), false, &limits).ok()?;
            // A copy forgets zones. A list or map that kept them could be shared with a result, which must not.
            match value {
                Value::Timestamp(instant) => Some(Folded {
                    value: Data::Timestamp(instant),
                    cost,
                }),
                _ => (!remembers_zone(value)).then_some(Folded { value: copy, cost }),
            }
        })
    }
}

/// Returns whether `value` is or holds a timestamp that remembers its time zone.
fn remembers_zone(value: Value<'_>) -> bool {
    match value {
        Value::Timestamp(instant) => instant.zone().is_some(),
        Value::List(list) => list.stored().is_none() && list.iter().any(remembers_zone),
        Value::Map(map) => {
            map.stored().is_none() && map.iter().any(|(_, item)| remembers_zone(item))
        }
        _ => false,
    }
}

/// Returns the class of a call of `link`, apart from its operands.
fn class_of(link: &Link) -> ExprClass {
    match link.function.intrinsic {
        _ if link.function.purity == Purity::CallsHost => ExprClass::Ordered,
        _ if link.function.purity == Purity::Caches && matches!(link.payload, Payload::None) => {
            ExprClass::Ordered
        }
        _ if link.function.quick_test.is_some() => ExprClass::Simple,
        Intrinsic::Arithmetic(_) | Intrinsic::Compare(_) | Intrinsic::Not => ExprClass::Simple,
        Intrinsic::Member(_)
        | Intrinsic::Affix(_)
        | Intrinsic::Length
        | Intrinsic::Default
        | Intrinsic::Exists
        | Intrinsic::TypeName => ExprClass::Simple,
        _ => ExprClass::Pure,
    }
}

/// Gives a guard to each lone path that is a condition after all, as in `where(it.active)`.
fn guard_lone_paths(links: &mut [Link]) {
    let tests = links.iter_mut().filter(|link| {
        matches!(
            link.function.intrinsic,
            Intrinsic::Where | Intrinsic::Count | Intrinsic::Any | Intrinsic::All
        )
    });
    for body in tests
        .flat_map(|link| &mut link.args)
        .filter(|body| matches!(body.op, Op::Path(_)))
    {
        body.shortcut = lower::guard(body).map(Box::new).map(Shortcut::Guard);
    }
}

/// Returns whether `link` is a `map` that can be evaluated column by column. In a column a miss cannot be told from a
/// fault, so nothing in the argument may recover from one.
fn suits_columns(link: &Link) -> bool {
    let is_plain =
        |link: &Link| link.plan.fused == 0 && !matches!(link.function.call, Call::Rescue(_));
    match (link.function.intrinsic, &link.args[..]) {
        (
            Intrinsic::Map,
            [
                Expr {
                    shortcut: Some(Shortcut::Guard(_)),
                    ..
                }
                | Expr {
                    op: Op::Path(_), ..
                },
            ],
        ) => true,
        (
            Intrinsic::Map,
            [
                Expr {
                    op: Op::Chain(chain),
                    shortcut: None,
                    ..
                },
            ],
        ) => chain.links.iter().all(is_plain),
        _ => false,
    }
}

/// Marks each run of `where` and `map`, with the `sum`, `length` or `count` that ends it, as one loop.
fn fuse(mut links: &mut [Link]) {
    while !links.is_empty() {
        let stages = links
            .iter()
            .take(usize::from(u16::MAX - 1))
            .take_while(|link| matches!(link.function.intrinsic, Intrinsic::Where | Intrinsic::Map))
            .count();
        let ends = links.get(stages).is_some_and(|link| {
            matches!(
                link.function.intrinsic,
                Intrinsic::Sum | Intrinsic::Length | Intrinsic::Count
            )
        });
        let run = stages + usize::from(ends);
        if run > 1 {
            links[0].plan.fused = run as u16;
        }
        links = &mut links[run.max(1)..];
    }
}
