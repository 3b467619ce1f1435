//! Instruments a tree: copies it with probes around each sub-expression. A probe is a call that
//! costs no fuel and tells a [`Tracer`] the value. The evaluator runs the copy like any other
//! tree, and so needs no hook.
//!
//! The functions that are never inlined keep the frames of the copying and of the evaluation small.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::trace::{Observed, Tracer};
use crate::analysis::taint::{Taint, Taints, gives_secret};
use crate::base::Span;
use crate::error::Error;
use crate::ir::{
    Call, Chain, Choice, Connective, DataFlow, Expr, Function, Intrinsic, Link, Logic, NodeId,
    Observer, Op, Path, Payload, Text, Truth,
};
use crate::runtime::{Machine, Stop};
use crate::value::{Data, Name, Value};

/// Probes take stack, so a sub-expression this deep is watched only as a whole.
const MAX_DEPTH: usize = 64;

/// A sub-expression that has a probe. Sites are numbered in the order of evaluation.
pub(super) struct ProbeSite {
    pub node: NodeId,
    pub span: Span,
    pub construct: Construct,
    pub taint: Taint,
    /// Whether it takes its value from the context or a bound name, and not only from its parts.
    pub reads: bool,
    /// Whether it is evaluated once for each element.
    pub repeats: bool,
    /// Whether it is a link of its parent's chain, whose input is the part before it.
    pub is_stage: bool,
    /// The sites directly inside it.
    pub parts: Vec<usize>,
}

impl ProbeSite {
    /// Returns the name of the function, if this is a call that the dialect implies and the source does not spell.
    pub fn implied_call(&self) -> Option<&'static str> {
        match self.construct {
            Construct::Call(function) if self.span == Span::NONE && !function.doc().is_empty() => {
                Some(function.name)
            }
            _ => None,
        }
    }
}

/// What sort of expression a site is.
#[derive(Clone, Copy)]
pub(super) enum Construct {
    Literal,
    Logic(&'static Connective),
    Choice(Truth),
    /// A chain up to a link with this function.
    Call(&'static Function),
    Other,
}

impl Construct {
    /// Whether the values of its parts decide which of the later ones are evaluated.
    pub fn short_circuits(self) -> bool {
        match self {
            Self::Logic(connective) => !connective.eager,
            Self::Choice(_) => true,
            Self::Call(function) => matches!(function.call, Call::Lazy(_) | Call::Rescue(_)),
            Self::Literal | Self::Other => false,
        }
    }

    pub fn intrinsic(self) -> Intrinsic {
        if let Self::Call(function) = self {
            function.intrinsic
        } else {
            Intrinsic::None
        }
    }
}

pub(super) type SharedTracer = Arc<Mutex<Tracer>>;

pub(super) fn lock(tracer: &SharedTracer) -> MutexGuard<'_, Tracer> {
    tracer.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells the tracer what happens at one site.
struct Probe {
    tracer: SharedTracer,
    site: usize,
}

impl Observer for Probe {
    fn open(&self) {
        lock(&self.tracer).open(self.site);
    }

    fn close(&self, outcome: Result<&Value<'_>, &Stop>) {
        let outcome = outcome.copied().map_err(|stop| {
            if let Stop::Miss = stop {
                Observed::Missing
            } else {
                Observed::Failed
            }
        });
        lock(&self.tracer).close(self.site, outcome);
    }

    fn note_unlisted(&self) {
        lock(&self.tracer).note_unlisted();
    }
}

/// Returns the observer that the probe `link` reports to.
fn probe(link: &Link) -> &dyn Observer {
    let Payload::Observer(probe) = &link.payload else {
        unreachable!("only links with an observer call this")
    };
    &***probe
}

/// Returns whether `key` reads a member of `within` that is never listed. Without a key, it returns
/// whether any key could.
fn reads_unlisted(within: Value<'_>, key: Option<&str>) -> bool {
    let Value::Map(map) = within.shown() else {
        return false;
    };
    let is_readable = |value| !matches!(value, Value::Opaque(_));
    match key {
        Some(key) => map.hides(key) && map.get(key).is_some_and(is_readable),
        None => map
            .unlisted()
            .into_iter()
            .any(|(_, value)| is_readable(value)),
    }
}

/// Follows `path`, and tells the tracer if it reads an unlisted member.
#[inline(never)]
fn watch_path(m: &Machine<'_>, path: &Path, link: &Link) {
    let mut within = m.slots()[path.slot as usize].value();
    for key in path.keys.iter() {
        if key.name().is_some() && reads_unlisted(within, key.name()) {
            return probe(link).note_unlisted();
        }
        let (next, 1) = within.shown().walk(std::slice::from_ref(key)) else {
            return;
        };
        within = next;
    }
}

/// Returns whether following `keys` from `within` could read an unlisted member. A key that is no
/// literal string stands for any key or index.
fn leads_to_unlisted(within: Value<'_>, keys: &[Expr]) -> bool {
    let Some((key, rest)) = keys.split_first() else {
        return false;
    };
    let key = key.constant().and_then(Data::as_str);
    reads_unlisted(within, key)
        || !rest.is_empty()
            && match (within.shown(), key) {
                (Value::Map(map), Some(key)) => map
                    .get(key)
                    .is_some_and(|member| leads_to_unlisted(member, rest)),
                (Value::Map(map), None) => map
                    .iter()
                    .any(|(_, member)| leads_to_unlisted(member, rest)),
                (Value::List(list), None) => {
                    list.iter().any(|element| leads_to_unlisted(element, rest))
                }
                _ => false,
            }
}

/// The probe before a link that looks up keys in its input. Its arguments, which are never
/// evaluated, are the literal keys, with null for each computed one.
static BEFORE_LOOKUP: Function =
    Function::rescue("before", (0, usize::MAX), |_, input, is_there, link| {
        if is_there && leads_to_unlisted(*input, &link.args) {
            probe(link).note_unlisted();
        }
        is_there.then_some(()).ok_or(Stop::Miss)
    })
    .costs(0);

/// As [`BEFORE_LOOKUP`], where the first key is the computed name of a root or of a binding.
static BEFORE_NAMED_LOOKUP: Function =
    Function::rescue("before", (1, usize::MAX), |m, _, is_there, link| {
        let context = m.slots()[0].value();
        let bindings = &m.slots()[1..];
        if leads_to_unlisted(context, &link.args)
            || bindings
                .iter()
                .any(|bound| leads_to_unlisted(bound.value(), &link.args[1..]))
        {
            probe(link).note_unlisted();
        }
        is_there.then_some(()).ok_or(Stop::Miss)
    })
    .costs(0);

/// The probe around a whole expression, which is its argument.
static WATCH: Function = Function::lazy("watch", (1, 1), &|m, _, link| {
    probe(link).open();
    if let Op::Path(path) = &link.args[0].op {
        watch_path(m, path, link);
    }
    let outcome = m.eval(&link.args[0]);
    probe(link).close(outcome.as_ref());
    outcome
})
.costs(0);

/// This probe and the next stand on either side of a link in a chain. They hand on the value, or
/// the miss, that they get.
static BEFORE_LINK: Function = Function::rescue("before", (0, 0), |_, _, is_there, link| {
    probe(link).open();
    is_there.then_some(()).ok_or(Stop::Miss)
})
.costs(0);

static AFTER_LINK: Function = Function::rescue("after", (0, 0), |m, output, is_there, link| {
    let stop = m
        .fault_in_flight(is_there)
        .map_or(Stop::Miss, |kind| Error::new(kind, "").into());
    probe(link).close(is_there.then_some(&*output).ok_or(&stop));
    is_there.then_some(()).ok_or(Stop::Miss)
})
.costs(0);

/// Returns the instrumented copy of `root`, and its sites. The root is site 0.
pub(super) fn instrument(
    root: &Expr,
    taints: &Taints,
    tracer: &SharedTracer,
) -> (Expr, Vec<ProbeSite>) {
    let mut instrumenter = Instrumenter {
        taints,
        tracer,
        sites: Vec::new(),
        depth: 0,
    };
    (instrumenter.watched(root, None), instrumenter.sites)
}

struct Instrumenter<'c> {
    taints: &'c Taints,
    tracer: &'c SharedTracer,
    sites: Vec<ProbeSite>,
    /// How many watched sub-expressions lie around the one being copied.
    depth: usize,
}

impl Instrumenter<'_> {
    /// Adds a site inside `parent`, and returns its number.
    fn site(&mut self, node: NodeId, span: Span, parent: Option<usize>) -> usize {
        let site = self.sites.len();
        self.sites.push(ProbeSite {
            node,
            span,
            construct: Construct::Other,
            taint: self.taints.get(node),
            reads: false,
            repeats: false,
            is_stage: false,
            parts: Vec::new(),
        });
        if let Some(parent) = parent {
            self.sites[parent].parts.push(site);
        }
        site
    }

    /// Makes a link that calls the probe `function` for `site`.
    fn call(&self, function: &'static Function, site: usize, args: Vec<Expr>) -> Link {
        let probe = Probe {
            tracer: self.tracer.clone(),
            site,
        };
        Link {
            payload: Payload::Observer(Arc::new(Box::new(probe))),
            ..Link::new(function, args, Span::NONE, Span::NONE)
        }
    }

    /// Copies the node `expr`, whose site is `site`, without its shortcut. Its parts get probes.
    fn copy(&mut self, expr: &Expr, site: usize) -> Expr {
        Expr {
            op: self.op(&expr.op, site),
            shortcut: None,
            ..*expr
        }
    }

    /// Copies `expr` and wraps it in a probe.
    #[inline(never)]
    fn watched(&mut self, expr: &Expr, parent: Option<usize>) -> Expr {
        let site = self.site(expr.id, expr.span, parent);
        let outer = self.depth;
        self.depth += usize::from(expr.span != Span::NONE);
        let mut copy = self.copy(expr, site);
        if self.depth == MAX_DEPTH {
            self.fill_in(expr, &mut copy, site);
            self.sites[site].construct = Construct::Other;
            self.sites[site].reads = true;
        }
        self.depth = outer;
        let links = vec![self.call(&WATCH, site, vec![copy])];
        Expr::new(
            Op::Chain(Box::new(Chain::new(
                Expr {
                    cost: 0,
                    ..Expr::null()
                },
                links,
            ))),
            expr.span,
        )
    }

    /// Copies a part of the site `parent`. At the deepest level it gives a placeholder, which
    /// `fill_in` replaces.
    fn part(&mut self, expr: &Expr, parent: usize) -> Expr {
        if self.depth == MAX_DEPTH {
            Expr::null()
        } else {
            self.watched(expr, Some(parent))
        }
    }

    /// Copies the parts of `expr` level by level, which keeps the frames of the recursion small.
    fn fill_in(&mut self, expr: &Expr, copy: &mut Expr, site: usize) {
        let mut parts = expr.children().into_iter();
        copy.for_each_child(|place| {
            let Some(part) = parts.next() else { return };
            self.copy_to(part, place, site);
            self.fill_in(part, place, site);
        });
    }

    #[inline(never)]
    fn copy_to(&mut self, expr: &Expr, place: &mut Expr, site: usize) {
        *place = self.copy(expr, site);
    }

    /// Copies each of `exprs` with `copy`. A loop takes less stack than `collect`.
    #[inline(never)]
    fn each(
        &mut self,
        exprs: &[Expr],
        site: usize,
        copy: fn(&mut Self, &Expr, usize) -> Expr,
    ) -> Vec<Expr> {
        let mut copies = Vec::with_capacity(exprs.len());
        for expr in exprs {
            copies.push(copy(self, expr, site));
        }
        copies
    }

    /// As `part`, but a literal gets no probe: it explains itself, and functions word their errors
    /// by whether they were given one.
    fn operand(&mut self, expr: &Expr, parent: usize) -> Expr {
        let op = match &expr.op {
            Op::Const(data) => Op::Const(data.clone()),
            // The whole context as an argument says that the function may read any of it by itself.
            Op::Path(path) if is_whole_context(expr) => {
                self.sites[parent].reads = true;
                copy_path(path)
            }
            _ => return self.part(expr, parent),
        };
        Expr {
            op,
            shortcut: None,
            ..*expr
        }
    }

    fn op(&mut self, op: &Op, site: usize) -> Op {
        match op {
            Op::Const(data) => {
                self.sites[site].construct = Construct::Literal;
                Op::Const(data.clone())
            }
            Op::Path(path) => {
                self.sites[site].reads = true;
                copy_path(path)
            }
            Op::Chain(chain) => self.chain(chain, site),
            Op::Logic(Logic { connective, parts }) => {
                self.sites[site].construct = Construct::Logic(connective);
                Op::Logic(Logic {
                    connective,
                    parts: self.each(parts, site, Self::part),
                })
            }
            Op::Choice(choice) => self.choice(choice, site),
            Op::List(items) => Op::List(self.each(items, site, Self::operand)),
            Op::Map(entries) => self.map(entries, site),
            Op::Text(text) => self.text(text, site),
        }
    }

    #[inline(never)]
    fn map(&mut self, entries: &[(Name, Expr)], site: usize) -> Op {
        Op::Map(
            entries
                .iter()
                .map(|(key, item)| (key.clone(), self.operand(item, site)))
                .collect(),
        )
    }

    #[inline(never)]
    fn text(&mut self, text: &Text, site: usize) -> Op {
        let parts = text
            .parts
            .iter()
            .map(|(before, hole)| (before.clone(), self.operand(hole, site)));
        Op::Text(Box::new(Text {
            parts: parts.collect(),
            tail: text.tail.clone(),
            style: text.style,
        }))
    }

    #[inline(never)]
    fn choice(&mut self, choice: &Choice, site: usize) -> Op {
        self.sites[site].construct = Construct::Choice(choice.truth);
        let mut arms = Vec::with_capacity(choice.arms.len());
        for (condition, value) in &choice.arms {
            arms.push((self.part(condition, site), self.part(value, site)));
        }
        Op::Choice(Box::new(Choice {
            arms,
            otherwise: self.part(&choice.otherwise, site),
            truth: choice.truth,
        }))
    }

    /// Copies a chain. Each link but the last is a stage, with a site of its own. The last link has
    /// the site of the chain.
    #[inline(never)]
    fn chain(&mut self, chain: &Chain, site: usize) -> Op {
        let first = self.operand(&chain.first, site);
        let mut links = Vec::new();
        for (position, link) in chain.links.iter().enumerate() {
            if position + 1 < chain.links.len() && self.depth < MAX_DEPTH {
                self.stage(link, site, &mut links);
            } else {
                self.link(link, site, &mut links);
            }
        }
        Op::Chain(Box::new(Chain::new(first, links)))
    }

    /// Appends a copy of `link` between two probes.
    #[inline(never)]
    fn stage(&mut self, link: &Link, parent: usize, links: &mut Vec<Link>) {
        let stage = self.site(link.id, link.extent, Some(parent));
        self.sites[stage].is_stage = true;
        // An error of the input that has no place yet takes that of the next link.
        links.push(Link {
            span: link.span,
            ..self.call(&BEFORE_LINK, stage, Vec::new())
        });
        self.link(link, stage, links);
        links.push(self.call(&AFTER_LINK, stage, Vec::new()));
    }

    /// Appends a copy of `link`, whose arguments get probes.
    #[inline(never)]
    fn link(&mut self, link: &Link, site: usize, links: &mut Vec<Link>) {
        self.sites[site].construct = Construct::Call(link.function);
        self.sites[site].reads |= gives_secret(link);
        // `fill_in` pairs the parts of the copy with those of the original, so it must find no probe's arguments.
        if (link.function.data_flow == DataFlow::Index || link.function.follows_keys)
            && self.depth < MAX_DEPTH
        {
            self.before_lookup(link, site, links);
        }
        let args = self.each(&link.args, site, Self::operand);
        if link.binding.is_some()
            && link
                .args
                .last()
                .is_some_and(|body| body.constant().is_none())
            && let Some(&body) = self.sites[site].parts.last()
        {
            self.sites[body].repeats = link.function.is_per_element;
        }
        push_copy(link, args, links);
    }

    /// Appends the probe that tells whether `link` looks up an unlisted member.
    #[inline(never)]
    fn before_lookup(&self, link: &Link, site: usize, links: &mut Vec<Link>) {
        let literal = |key: &Expr| {
            Expr::new(
                Op::Const(key.constant().cloned().unwrap_or_default()),
                Span::NONE,
            )
        };
        let (probe, keys) = match &link.args[..] {
            [keys @ .., last] if is_whole_context(last) => (
                &BEFORE_NAMED_LOOKUP,
                [Expr::null()]
                    .into_iter()
                    .chain(keys.iter().map(literal))
                    .collect(),
            ),
            keys => (&BEFORE_LOOKUP, keys.iter().map(literal).collect()),
        };
        links.push(Link {
            span: link.span,
            ..self.call(probe, site, keys)
        });
    }
}

fn is_whole_context(expr: &Expr) -> bool {
    matches!(&expr.op, Op::Path(path) if path.slot == 0 && path.keys.is_empty())
}

/// Appends a copy of `link` that has `args` and no shortcut.
#[inline(never)]
fn push_copy(link: &Link, args: Vec<Expr>, links: &mut Vec<Link>) {
    links.push(Link {
        args,
        binding: link.binding.clone(),
        payload: link.payload.clone(),
        plan: Default::default(),
        ..*link
    });
}

#[inline(never)]
fn copy_path(path: &Path) -> Op {
    Op::Path(path.clone())
}
