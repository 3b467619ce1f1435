//! A run of `where` and `map`, with the `sum`, `length` or `count` that may end it, as one loop.
//!
//! It pays what the links would pay one by one, including for the lists between them that are never built.
//! Elements go through the leading stages in batches, so that each of those is a tight loop of its own.

use smallvec::SmallVec;

use super::arithmetic::Sum;
use super::each::{holds_for, value_for};
use crate::data::{Key, Node, Place};
use crate::error::Error;
use crate::eval::{Evaluated, Machine};
use crate::function::Role;
use crate::ir::{Link, Op};
use crate::optimize::{Guard, Shortcut};
use crate::value::{List, ListBuilder, Nodes, Value};

const BATCH: usize = 32;

struct Stage<'a> {
    link: &'a Link,
    slot: u32,
    quick: Quick<'a>,
    /// What an element that goes on costs.
    onward: u64,
}

/// How a stage can mostly do without the evaluator.
enum Quick<'a> {
    Guard(&'a Guard),
    /// `map` of a path into the element, and that path's price.
    Keys(&'a [Key], u64),
    No,
}

enum Sink<'a> {
    Sum(Sum),
    Count(i64),
    List(ListBuilder<'a>),
}

/// The price of entering the first link is paid already.
pub(crate) fn pipeline<'a>(m: &mut Machine<'a>, list: List<'a>, links: &'a [Link]) -> Evaluated<'a> {
    m.meter.charge(links.iter().skip(1).map(|link| u64::from(link.function.cost)).sum())?;
    let stages: SmallVec<[Stage<'a>; 4]> = links.iter().filter(|link| link.binding.is_some()).map(Stage::new).collect();
    let mut sink = match links.last().map(|last| last.function.role) {
        Some(Role::Sum) => Sink::Sum(Sum::new()),
        Some(Role::Length | Role::Count) => Sink::Count(0),
        // The fuel that is left bounds how many elements can be kept.
        _ => Sink::List(ListBuilder::new(list.len().min(m.meter.left as usize / 2).min(1 << 16), m.arena())),
    };
    match list.nodes() {
        Nodes::Stored(items) => drive(m, items, &stages, &mut sink),
        Nodes::Json(items) => drive(m, items, &stages, &mut sink),
        others => drive(m, others.map(Node::value), &stages, &mut sink),
    }?;
    Ok(match sink {
        Sink::Sum(sum) => sum.total(),
        Sink::Count(count) => Value::Int(count),
        Sink::List(kept) => kept.finish(),
    })
}

impl<'a> Stage<'a> {
    fn new(link: &'a Link) -> Self {
        let (body, slot, role) = (&link.args[0], link.slot() as u32, link.function.role);
        let quick = match (role, &body.op, &body.shortcut) {
            (Role::Map, Op::Path(path), _) if path.slot == slot => {
                Quick::Keys(&path.keys, u64::from(body.cost) + path.price(path.keys.len()) as u64)
            }
            (Role::Where | Role::Count, _, Some(Shortcut::Guard(guard))) => Quick::Guard(guard),
            _ => Quick::No,
        };
        Self { link, slot, quick, onward: if role == Role::Count { 0 } else { 2 } }
    }

    /// The element as it leaves this stage, if it does.
    #[inline(always)]
    fn pass(&self, m: &mut Machine<'a>, element: Node<'a>) -> Result<Option<Node<'a>>, Error> {
        let passed = match self.link.function.role {
            Role::Map => Some(Node::Value(value_for(m, self.link, element)?)),
            _ => holds_for(m, self.link, element)?.then_some(element),
        };
        m.meter.charge(if passed.is_some() { self.onward } else { 0 }).map(|()| passed)
    }
}

#[inline(never)]
fn drive<'a, P: Place<'a>>(
    m: &mut Machine<'a>,
    mut elements: impl Iterator<Item = P>,
    stages: &[Stage<'a>],
    sink: &mut Sink<'a>,
) -> Result<(), Error> {
    let (quick, later) = stages.split_at(stages.iter().take_while(|stage| !matches!(stage.quick, Quick::No)).count());
    while let Some(first) = elements.next() {
        let mut batch = [first; BATCH];
        let count = 1 + batch[1..].iter_mut().zip(&mut elements).map(|(place, element)| *place = element).count();
        let (count, rest) = sift(m, &mut batch, count, quick).map_or((count, stages), |left| (left, later));
        if rest.is_empty() {
            sink.take_all(m, &batch[..count])?;
        } else {
            batch[..count].iter().try_for_each(|element| finish_slowly(m, element.node(), rest, sink))?;
        }
    }
    Ok(())
}

/// Takes the first `count` of `batch` through `stages`, and gives how many come out. If it cannot, nothing has changed.
#[inline(never)]
fn sift<'a, P: Place<'a>>(
    m: &mut Machine<'a>,
    batch: &mut [P; BATCH],
    mut count: usize,
    stages: &[Stage<'a>],
) -> Option<usize> {
    let (mut places, mut left) = (*batch, m.meter.left);
    for stage in stages {
        let cost;
        (count, cost) = match stage.quick {
            Quick::Guard(guard) => guard.retain(&mut places[..count], stage.slot, m.slots())?,
            Quick::Keys(keys, cost) => {
                for place in &mut places[..count] {
                    *place = place.follow(keys)?;
                }
                (count, cost * count as u64)
            }
            Quick::No => return None,
        };
        left = left.checked_sub(cost + stage.onward * count as u64)?;
    }
    (*batch, m.meter.left) = (places, left);
    Some(count)
}

#[inline(never)]
fn finish_slowly<'a>(
    m: &mut Machine<'a>,
    mut element: Node<'a>,
    stages: &[Stage<'a>],
    sink: &mut Sink<'a>,
) -> Result<(), Error> {
    for stage in stages {
        match stage.pass(m, element)? {
            Some(next) => element = next,
            None => return Ok(()),
        }
    }
    sink.take_all(m, &[element.value()])
}

impl<'a> Sink<'a> {
    #[inline(always)]
    fn take_all(&mut self, m: &mut Machine<'a>, places: &[impl Place<'a>]) -> Result<(), Error> {
        let values = places.iter().map(|place| place.value());
        match self {
            Self::Sum(sum) => return sum.add_all(values, &mut m.meter),
            Self::Count(count) => *count += places.len() as i64,
            Self::List(kept) => kept.extend(values),
        }
        Ok(())
    }
}
