//! Tells where in the context an array or an object was read.
//!
//! Two containers are equal only if they come from one place, and the keys of `env` alone are case-sensitive. An address
//! cannot say either, because hosts share equal parts and wrap their objects anew on each read. So in the rare
//! expression where it could matter, the parser has the root wrapped in a view that knows its place, and that hands out
//! its parts in the same way.

use std::sync::Arc;

use bumpalo::Bump;

use super::paths;
use crate::ir::{DataFlow, Expr, Function, Intrinsic, Link, Op, Path, Payload};
use crate::value::{Data, HostList, HostMap, Key, List, Map, Name, Place, Value, case};

/// Operands with more pairs of paths than this are taken to overlap, without a look at each pair.
const MOST_PAIRS: usize = 64;

/// This wraps the root that its link names.
static PLACED: Function = Function::lazy("", (0, 0), &|m, &root, link| {
    let key = link.names()[0].as_str();
    Ok(placed(
        root,
        Place {
            index: 0,
            key,
            within: None,
        },
        m.arena(),
    ))
})
.acts_as(Intrinsic::ImplicitAccessor)
.flows(DataFlow::Fallback)
.costs(4)
.typed(&["T -> T"]);

/// Returns whether two containers were read from one place.
pub(super) fn is_same(left: Value<'_>, right: Value<'_>) -> bool {
    place_of(left).is_some_and(|place| Some(place) == place_of(right))
}

/// Returns whether `map` is the root `env`. It knows that only after [`track_env`].
pub(super) fn is_env(map: Map<'_>) -> bool {
    place_of(Value::Map(map)).is_some_and(|place| place.within.is_none() && place.key == "env")
}

/// Returns what reading one part of `container` costs besides, for the view that is made of that part.
#[inline]
pub(super) fn surcharge(container: Value<'_>) -> usize {
    if place_of(container).is_some() { 6 } else { 0 }
}

fn place_of(value: Value<'_>) -> Option<&Place<'_>> {
    match value {
        Value::List(list) => list.host()?.place(),
        Value::Map(map) => map.host()?.place(),
        _ => None,
    }
}

/// Makes the operands of a comparison keep track of places, if they or their parts could be one container.
pub(super) fn track_if_overlapping(left: &mut Expr, right: &mut Expr) {
    let mut of_right = Vec::new();
    for_each_origin(right, &mut |origin| of_right.extend(keys_of(origin)));
    if of_right.is_empty() {
        return;
    }
    let mut of_left = Vec::new();
    for_each_origin(left, &mut |origin| of_left.extend(keys_of(origin)));
    let overlaps = |left: &Arc<[Key]>| of_right.iter().any(|right| may_overlap(left, right));
    if of_left.len() * of_right.len() > MOST_PAIRS || of_left.iter().any(overlaps) {
        for_each_origin(left, &mut track);
        for_each_origin(right, &mut track);
    }
}

/// Makes `operand`, which is about to be indexed, keep track of whether it is the root `env`.
pub(super) fn track_env(operand: &mut Expr) {
    for_each_origin(operand, &mut |origin| {
        if keys_of(origin)
            .is_some_and(|keys| matches!(&*keys, [root] if root.name() == Some("env")))
        {
            track(origin);
        }
    });
}

/// Visits each path, tracked or not, whose value or a part of it may be the value of `expr`.
fn for_each_origin(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match &mut expr.op {
        Op::Path(_) => visit(expr),
        Op::Logic(logic) => logic
            .parts
            .iter_mut()
            .for_each(|part| for_each_origin(part, visit)),
        Op::Choice(choice) => {
            choice
                .arms
                .iter_mut()
                .for_each(|(_, value)| for_each_origin(value, visit));
            for_each_origin(&mut choice.otherwise, visit);
        }
        Op::Chain(chain) => match chain
            .links
            .iter()
            .rposition(|link| !paths::is_segment(link))
        {
            None => for_each_origin(&mut chain.first, visit),
            Some(at) if std::ptr::eq(chain.links[at].function, &PLACED) => visit(expr),
            Some(_) => {}
        },
        _ => {}
    }
}

/// Returns the literal keys that an origin starts with.
fn keys_of(origin: &Expr) -> Option<Arc<[Key]>> {
    match &origin.op {
        Op::Path(path) => Some(path.keys.clone()),
        Op::Chain(chain) => keys_of(&chain.first),
        _ => None,
    }
}

/// Returns false if neither path can lead to the other's value, or into it.
fn may_overlap(left: &[Key], right: &[Key]) -> bool {
    left.iter()
        .zip(right)
        .all(|(left, right)| match (left.name(), right.name()) {
            (Some(left), Some(right)) => case::equal(left, right),
            _ => left.index() == right.index(),
        })
}

/// Rewrites a path as its wrapped root, and a link for each further key.
fn track(origin: &mut Expr) {
    let Op::Path(Path {
        head, keys, access, ..
    }) = &origin.op
    else {
        return;
    };
    let mut tracked = Expr::path(0, *head, [keys[0].without_hints()].into(), access);
    let names = keys[0].name().map(Name::new).into_iter().collect();
    tracked.push(Link {
        payload: Payload::Names(Arc::new(names)),
        ..Link::new(&PLACED, Vec::new(), *head, *head)
    });
    for key in &keys[1..] {
        let index = key
            .name()
            .map_or(Data::Int(key.index().unwrap_or(0)), Data::from);
        let index = Expr::new(Op::Const(index), key.span);
        tracked.push(Link::new(
            &paths::INDEX,
            vec![index],
            key.span,
            head.to(key.span),
        ));
    }
    *origin = tracked;
}

/// A list or a map, with its place.
struct Placed<'a, T> {
    inner: T,
    place: Place<'a>,
    arena: &'a Bump,
}

fn placed<'a>(value: Value<'a>, place: Place<'a>, arena: &'a Bump) -> Value<'a> {
    match value {
        Value::List(inner) => Value::List(List::new(arena.alloc(Placed {
            inner,
            place,
            arena,
        }))),
        Value::Map(inner) => Value::Map(Map::new(arena.alloc(Placed {
            inner,
            place,
            arena,
        }))),
        _ => value,
    }
}

impl<T> Placed<'_, T> {
    fn part<'s>(&'s self, value: Value<'s>, index: usize, key: &'s str) -> Value<'s> {
        placed(
            value,
            Place {
                index,
                key,
                within: Some(&self.place),
            },
            self.arena,
        )
    }
}

impl HostList for Placed<'_, List<'_>> {
    fn count(&self) -> usize {
        self.inner.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        Some(self.part(self.inner.get(index)?, index, ""))
    }

    fn place(&self) -> Option<&Place<'_>> {
        Some(&self.place)
    }
}

impl HostMap for Placed<'_, Map<'_>> {
    fn count(&self) -> usize {
        self.inner.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        let value = self.inner.get(key)?;
        Some(self.part(value, 0, self.arena.alloc_str(key)))
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        let inner: Map<'_> = self.inner;
        Box::new(
            inner
                .iter()
                .map(|(key, value)| (key, self.part(value, 0, key))),
        )
    }

    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        let inner: Map<'_> = self.inner;
        inner
            .host()
            .map_or_else(|| Box::new(inner.keys()) as _, HostMap::names)
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        self.inner.unlisted()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        self.inner.host().map_or_else(Vec::new, HostMap::aliases)
    }

    fn has_computed_keys(&self) -> bool {
        self.inner.has_computed_keys()
    }

    fn place(&self) -> Option<&Place<'_>> {
        Some(&self.place)
    }
}
