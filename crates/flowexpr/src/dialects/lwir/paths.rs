//! Compiles paths, and defines what a path gives when a key is missing.
//!
//! Paths under `steps` are special. A step has completed once it has an output or a visit. Reading it earlier is a
//! `not_ready` error, except through the accessors `lastOutput` and `allVisits`.

use super::INVALID_ROOT;
use crate::base::{KeyPath, Segment, Span};
use crate::error::ErrorKind;
use crate::ir::{Absence, Access, DataFlow, Expr, Function, Intrinsic, Link};
use crate::runtime::{Evaluated, Machine, Miss, Stop, Stuck};
use crate::value::{Key, List, Map, Value, position_in};

/// This is the access for every path outside `steps`.
static PLAIN: Access = Access::new(stuck_in_data).giving(Absence::Miss);
/// This is the access for `steps.ID.output`, which is a plain path whenever it has a value.
static OUTPUT: Access = Access {
    stuck: stuck_in_output,
    detours: to_visits,
    is_loose: false,
    absence: Absence::Miss,
};
/// This is the access for `steps.ID` before any other accessor.
static ENTRY: Access = Access::new(|_, _| Ok(Value::Absent));

/// This unnamed accessor passes on the entry of a completed step, and refuses any other as not ready.
static COMPLETED: Function = Function::unary("", &|m, &entry| {
    completed(entry)
        .map(Value::Map)
        .ok_or_else(|| not_ready(m, Span::NONE))
})
.acts_as(Intrinsic::ImplicitAccessor)
.typed(&["T -> T"]);

static LAST_OUTPUT: Function = Function::unary("lastOutput", &|_, &entry| {
    let last = |entry| {
        visits(entry)
            .and_then(|visits| visits.get(visits.len().checked_sub(1)?))
            .or_else(|| entry.get("output"))
    };
    Ok(completed(entry).and_then(last).unwrap_or(Value::Absent))
})
.acts_as(Intrinsic::Accessor)
.typed(&["{output: T} -> T"])
.described("The output of the latest visit. It has no value before the first.");

static ALL_VISITS: Function = Function::unary("allVisits", &|m, &entry| match completed(entry) {
    Some(entry) => visits(entry).map_or_else(
        || m.collect(1, entry.get("output")),
        |visits| Ok(Value::List(visits)),
    ),
    None => m.collect(0, None),
})
.acts_as(Intrinsic::Accessor)
.typed(&["{output: T} -> list[T]"])
.described("The outputs of all the visits so far.");

/// Returns the accessors that may follow `path` as if they were keys.
pub(crate) fn accessors_after(path: &KeyPath) -> &'static [&'static Function] {
    static OF_STEPS: [&Function; 2] = [&LAST_OUTPUT, &ALL_VISITS];
    if matches!(&path.0[..], [Segment::Key(root), _] if root == "steps") {
        &OF_STEPS
    } else {
        &[]
    }
}

/// This reads one key or index after an accessor, where the plain path has ended.
static SELECT: Function = Function::lazy("[]", (1, 1), &|m, &within, link| {
    let found = match (within, m.eval(&link.args[0])?) {
        (Value::Absent, _) => Some(Value::Absent),
        (Value::Map(map), Value::Str(key)) => map.get(key),
        (Value::List(list), Value::Int(index)) => {
            position_in(index, list.len()).and_then(|at| list.get(at))
        }
        _ => None,
    };
    found.ok_or_else(|| m.miss(Miss::Index { link, within }))
})
.flows(DataFlow::Index);

/// Builds the expression for the path of `keys`. The root `steps` must be followed by an id.
pub(super) fn compile(mut keys: Vec<Key>) -> Expr {
    let head = keys[0].span;
    let accessor = match (keys[0].name(), keys.get(2).and_then(Key::name)) {
        (Some("steps"), Some("output")) => return Expr::path(0, head, keys.into(), &OUTPUT),
        (Some("steps"), Some("lastOutput")) => &LAST_OUTPUT,
        (Some("steps"), Some("allVisits")) => &ALL_VISITS,
        (Some("steps"), _) => &COMPLETED,
        _ => return Expr::path(0, head, keys.into(), &PLAIN),
    };
    let mut rest = keys.split_off(2).into_iter();
    let mut expr = Expr::path(0, head, keys.into(), &ENTRY);
    let span = if accessor.intrinsic == Intrinsic::ImplicitAccessor {
        None
    } else {
        rest.next()
    }
    .map_or(expr.span, |key| key.span);
    expr.push(Link::new(accessor, Vec::new(), span, head.to(span)));
    for key in rest {
        expr.push(Link::new(
            &SELECT,
            vec![Expr::of_key(&key)],
            key.span,
            head.to(key.span),
        ));
    }
    expr
}

fn visits(entry: Map<'_>) -> Option<List<'_>> {
    if let Value::List(visits) = entry.get("visits")? {
        Some(visits)
    } else {
        None
    }
}

/// Returns a step's entry if the step has completed.
fn completed(entry: Value<'_>) -> Option<Map<'_>> {
    let Value::Map(entry) = entry else {
        return None;
    };
    (entry.get("output").is_some() || visits(entry).is_some_and(|visits| !visits.is_empty()))
        .then_some(entry)
}

fn not_ready(m: &mut Machine<'_>, span: Span) -> Stop {
    m.miss(Miss::Other {
        kind: ErrorKind::NotReady,
        reason: "the step has not completed",
        span,
    })
}

/// Handles a missing key outside `steps`. A root by itself is absent, but a missing `item` is an error.
fn stuck_in_data<'a>(m: &mut Machine<'a>, stuck: Stuck<'a>) -> Evaluated<'a> {
    match &stuck.path.keys[..] {
        [root, ..] if stuck.is_root() && root.name() == Some("item") => Err(stuck
            .error(ErrorKind::UnknownName, m.sources)
            .with_code(INVALID_ROOT)
            .into()),
        [_] => Ok(Value::Absent),
        _ => Err(m.miss(Miss::Key(stuck))),
    }
}

/// Handles a missing key in `steps.ID.output…`, which means "not ready" unless the step has completed.
fn stuck_in_output<'a>(m: &mut Machine<'a>, stuck: Stuck<'a>) -> Evaluated<'a> {
    let is_pending = stuck.at < 2 || stuck.at == 2 && completed(stuck.within).is_none();
    Err(if is_pending {
        not_ready(m, stuck.path.before(2))
    } else {
        m.miss(Miss::Key(stuck))
    })
}

/// Returns `steps.ID.visits[0]`, which [`stuck_in_output`] reads too, so that projection keeps it.
fn to_visits(keys: &[Key]) -> Vec<Vec<Key>> {
    let key = |name, index| Key::new(name, index, 0, Span::NONE);
    vec![vec![
        keys[0].without_hints(),
        keys[1].without_hints(),
        key(Some("visits"), None),
        key(None, Some(0)),
    ]]
}
