//! Checks values against types, and converts them, as from a string to a `timestamp`.
//!
//! A value is checked against a set of nodes at once, which is how `allOf` gives it the conversions
//! of all its parts. Only the program's projection is visited, and a list or map is rebuilt only if
//! something in it changes.
//!
//! The functions that are never inlined keep the frames of the recursion small.

mod assertions;

use bumpalo::Bump;

use super::graph::{ANY, NEVER, TypeGraph, TypeId, TypeIds, TypeNode, category_of};
use super::{Conversions, Type};
use crate::base::{KeyPath, Limits, Segment, Span, suggest};
use crate::error::Error;
use crate::value::equality::{equal, exact};
use crate::value::meter::Meter;
use crate::value::{
    Data, Key, List, ListBuilder, Map, MapBuilder, Projection, Timestamp, ToValue, Value, whole,
};

/// Checks all of `value` against `ty` and gives it converted, as a host does to admit an input.
///
/// ```
/// use flowexpr::{Type, convert};
/// use serde_json::json;
///
/// let waits = Type::parse("list[duration]")?;
/// assert_eq!(convert(&json!(["90m"]), &waits)?.to_string(), r#"["1h30m"]"#);
///
/// let error = convert(&json!(["90m", 5]), &waits).unwrap_err();
/// assert_eq!(error.message(), "`[1]` in the value is an int that does not fit `duration`");
/// # Ok::<(), flowexpr::Error>(())
/// ```
///
/// # Errors
/// `type`, which names the first part that does not fit; `limit` or `fuel` past the default limits.
pub fn convert(value: &(impl ToValue + ?Sized), ty: &Type) -> Result<Data, Error> {
    ty.convert(value)
}

impl Type {
    /// The same as [`convert`].
    pub fn convert(&self, value: &(impl ToValue + ?Sized)) -> Result<Data, Error> {
        let arena = Bump::new();
        let mut meter = Meter::new(Limits::DEFAULT.fuel, &Limits::DEFAULT);
        Data::copy_of(&self.convert_in(&arena, &mut meter, value.to_value(), "the value")?)
    }

    /// Returns whether all of `value` fits. The work is paid from `fuel`.
    pub(super) fn admits(&self, value: Value<'_>, fuel: &mut u64) -> bool {
        let arena = Bump::new();
        let mut meter = Meter::new(*fuel, &Limits::DEFAULT);
        let fits = Converter::new(self, &arena, &mut meter)
            .convert(value, &[self.root], Projection::whole(), 0)
            .is_ok();
        *fuel = meter.total();
        fits
    }

    /// Converts all of `value`. A message calls it `subject`.
    pub(crate) fn convert_in<'a>(
        &self,
        arena: &'a Bump,
        meter: &mut Meter<'a>,
        value: Value<'a>,
        subject: &str,
    ) -> Result<Value<'a>, Error> {
        match Converter::new(self, arena, meter).convert(
            value,
            &[self.root],
            Projection::whole(),
            0,
        ) {
            Ok(changed) => Ok(changed.unwrap_or(value)),
            Err(failure) => Err(failure.into_error(&self.graph, subject)),
        }
    }

    /// Follows `path` from the context, whose root has this type, as [`Value::walk`] does. It fits each value on the way,
    /// and converts the needed parts of the last. `locate` gives the quoted source and the span of the first so many keys.
    pub(crate) fn read_path<'a>(
        &self,
        arena: &'a Bump,
        meter: &mut Meter<'a>,
        context: Value<'a>,
        path: &[Key],
        projection: &Projection,
        locate: impl Fn(usize) -> (String, Span),
    ) -> Result<(Value<'a>, usize), Error> {
        let failed = |failure: ConversionFailure<'_>, taken| {
            let (subject, span) = locate(taken);
            failure.into_error(&self.graph, &subject).at(span)
        };
        let mut converter = Converter::new(self, arena, meter);
        let (mut value, 1) = context.walk(&path[..1]) else {
            return Ok((context, 0));
        };
        let mut ids = TypeIds::from_slice(&[self.root]);
        for (taken, key) in path.iter().enumerate().skip(1) {
            let given = serialized(value, &ids, &self.graph).unwrap_or(value);
            let keys = std::slice::from_ref(key);
            let nodes = converter
                .resolve(given, &ids, 0)
                .map_err(|failure| failed(failure, taken))?;
            // A field that is serialized under an alias can still be read by its name.
            let step = Some(given.walk(keys))
                .filter(|(_, taken)| *taken == 1)
                .unwrap_or_else(|| value.walk(keys));
            ids = match (value, step) {
                (Value::List(list), (next, 1)) => {
                    value = next;
                    converter.of_element(&nodes, key.position_in(list.len()).unwrap_or(0))
                }
                (_, (next, 1)) => {
                    value = next;
                    converter.of_member(&nodes, key.name().unwrap_or_default())?
                }
                _ => return Ok((value, taken)),
            };
        }
        let changed = converter.convert(value, &ids, projection, 0);
        let changed = changed.map_err(|failure| failed(failure, path.len()))?;
        Ok(match self.conversions {
            Conversions::None => context.walk(path),
            _ => (changed.unwrap_or(value), path.len()),
        })
    }
}

/// Returns the form in which a host's record is checked against the nodes `ids`, if that differs
/// from its entries.
#[inline]
fn serialized<'a>(value: Value<'a>, ids: &[TypeId], graph: &TypeGraph) -> Option<Value<'a>> {
    let Value::Map(map) = value else { return None };
    map.host()
        .filter(|_| ids.iter().any(|&id| !graph.accepts_anything(id)))?
        .serialized()
}

/// Why a conversion failed. Alternatives are tried and dropped all the time, so a mismatch builds
/// no message.
enum ConversionFailure<'a> {
    /// `found` is `None` for a required key that is absent. `path` leads from the mismatch out to
    /// the whole value.
    Mismatch {
        expected: TypeId,
        found: Option<Value<'a>>,
        path: Vec<Segment>,
    },
    /// The conversion could not go on, as when the fuel has run out.
    Error(Error),
}

impl From<Error> for ConversionFailure<'_> {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl<'a> ConversionFailure<'a> {
    fn new(expected: TypeId, found: Option<Value<'a>>) -> Self {
        Self::Mismatch {
            expected,
            found,
            path: Vec::new(),
        }
    }

    /// Notes that the mismatch lies under `segment`.
    fn under(mut self, segment: Segment) -> Self {
        if let Self::Mismatch { path, .. } = &mut self {
            path.push(segment);
        }
        self
    }

    /// Words the failure. The message calls the whole value `subject`.
    #[cold]
    fn into_error(self, graph: &TypeGraph, subject: &str) -> Error {
        let (expected, found, mut path) = match self {
            Self::Mismatch {
                expected,
                found,
                path,
            } => (expected, found, path),
            Self::Error(error) => return error,
        };
        path.reverse();
        let place = if path.is_empty() {
            subject.to_owned()
        } else {
            format!("`{}` in {subject}", KeyPath(path))
        };
        let Some(found) = found else {
            return Error::mistyped(format!("{place} is required, but absent"));
        };
        let fault = match graph.node(expected) {
            _ if expected == NEVER => {
                return Error::mistyped(format!("{place} is not allowed by its declared type"));
            }
            TypeNode::Assert(assertion) => {
                format!("breaks {}", suggest::quote(&assertion.describe()))
            }
            _ => format!("does not fit `{}`", graph.describe(expected)),
        };
        Error::mistyped(
            format!("{place} is {} that {fault}", found.described())
                .replace("is null that", "is null, which"),
        )
    }
}

/// The converted value, or `None` if it is fine as it is.
type Converted<'a> = Result<Option<Value<'a>>, ConversionFailure<'a>>;

struct Converter<'c, 'a> {
    graph: &'c TypeGraph,
    conversions: Conversions,
    meter: &'c mut Meter<'a>,
    arena: &'a Bump,
    /// How many calls of `trial` are in progress.
    nesting: usize,
}

impl<'c, 'a> Converter<'c, 'a> {
    fn new(ty: &'c Type, arena: &'a Bump, meter: &'c mut Meter<'a>) -> Self {
        Self {
            graph: &ty.graph,
            conversions: ty.conversions,
            arena,
            meter,
            nesting: 0,
        }
    }

    /// Checks the parts of `value` that `projection` names against all of the nodes `ids`, and converts
    /// them.
    fn convert(
        &mut self,
        value: Value<'a>,
        ids: &[TypeId],
        projection: &Projection,
        depth: usize,
    ) -> Converted<'a> {
        let serialized = serialized(value, ids, self.graph);
        let value = serialized.unwrap_or(value);
        let nodes = self.resolve(value, ids, depth)?;
        // Paths only pass through a map of which some keys are read, so its assertions are not checked.
        if self.graph.has_assertions
            && (projection.keys.is_empty() || projection.any_key || !matches!(value, Value::Map(_)))
        {
            self.check_assertions(value, &nodes, depth)?;
        }
        match value {
            _ if nodes.is_empty() => Ok(None),
            Value::List(list) => self.list(list, &nodes, projection, depth),
            Value::Map(map) => {
                let changed = self.map(map, &nodes, projection, depth)?;
                Ok(changed.or(serialized.filter(|_| self.conversions != Conversions::None)))
            }
            _ => Ok(nodes
                .iter()
                .find_map(|&id| match (self.graph.node(id), self.conversions) {
                    (_, Conversions::None) | (TypeNode::DateTime, Conversions::WithoutFormats) => {
                        None
                    }
                    (node, _) => node.fit_scalar(value).flatten(),
                })),
        }
    }

    /// Chooses among alternatives, and returns the plain nodes that then apply to `value`. It
    /// checks neither the contents of a list or map nor assertions.
    fn resolve(
        &mut self,
        value: Value<'a>,
        ids: &[TypeId],
        depth: usize,
    ) -> Result<TypeIds, ConversionFailure<'a>> {
        let mut open = TypeIds::from_slice(ids);
        let mut nodes = TypeIds::new();
        while let Some(id) = open.pop() {
            self.meter.charge(1 + nodes.len() as u64 / 16)?;
            let fits = match (self.graph.node(id), value) {
                (TypeNode::Any, _) => continue,
                (TypeNode::AllOf(parts), _) => {
                    open.extend_from_slice(parts);
                    continue;
                }
                (TypeNode::AnyOf(alternatives), _) => {
                    let (chosen, tried) = self.choose(value, id, alternatives, depth)?;
                    // A trial only asks whether the value fits. Asking again would double the work at every level.
                    if !tried || self.nesting == 0 {
                        open.push(chosen);
                    }
                    continue;
                }
                (TypeNode::Enum(members), _) => self.is_member(value, members)?,
                (TypeNode::List(_), Value::List(_))
                | (TypeNode::Map(_), Value::Map(_))
                | (TypeNode::Assert(_), _) => true,
                (
                    node @ (TypeNode::Timestamp | TypeNode::DateTime | TypeNode::Duration),
                    Value::Str(text),
                ) => {
                    self.meter.charge_bytes(text.len())?;
                    node.fit_scalar(value).is_some()
                }
                (node, _) => node.fit_scalar(value).is_some(),
            };
            if !fits {
                return Err(ConversionFailure::new(id, Some(value)));
            }
            if !nodes.contains(&id) {
                nodes.push(id);
            }
        }
        Ok(nodes)
    }

    fn is_member(&mut self, value: Value<'a>, members: &[Data]) -> Result<bool, Error> {
        for member in members {
            self.meter.charge(1)?;
            if equal(value, member.to_value(), exact, self.meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the first alternative that fits, and whether it was checked in full. A list or map
    /// that only one alternative could accept is left for the caller to check.
    fn choose(
        &mut self,
        value: Value<'a>,
        id: TypeId,
        alternatives: &[TypeId],
        depth: usize,
    ) -> Result<(TypeId, bool), ConversionFailure<'a>> {
        self.meter.charge_items(alternatives.len() / 16)?;
        let graph = self.graph;
        let candidates = alternatives
            .iter()
            .copied()
            .filter(|&id| graph.accepts[id as usize] & category_of(value) != 0);
        if matches!(value, Value::List(_) | Value::Map(_)) && candidates.clone().nth(1).is_none() {
            return candidates
                .clone()
                .next()
                .map(|only| (only, false))
                .ok_or_else(|| ConversionFailure::new(id, Some(value)));
        }
        let mut nearest = None;
        for alternative in candidates {
            match self.trial(value, alternative, depth) {
                Ok(()) => return Ok((alternative, true)),
                // A value that only breaks an assertion has one of the types, so the list of them would mislead.
                Err(failure @ ConversionFailure::Mismatch { expected, .. })
                    if graph.is_assertion(expected) =>
                {
                    nearest.get_or_insert(failure);
                }
                Err(ConversionFailure::Mismatch { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Err(nearest.unwrap_or_else(|| ConversionFailure::new(id, Some(value))))
    }

    /// Returns the nodes that apply to the element at `position` of a list of the nodes `nodes`.
    fn of_element(&self, nodes: &[TypeId], position: usize) -> TypeIds {
        let of = |&id: &TypeId| match self.graph.node(id) {
            TypeNode::List(list) => list.at(position),
            _ => ANY,
        };
        nodes.iter().map(of).collect()
    }

    /// Returns the nodes that apply to the member `key` of a map of the nodes `nodes`.
    fn of_member(&mut self, nodes: &[TypeId], key: &str) -> Result<TypeIds, Error> {
        let mut ids = TypeIds::new();
        for &id in nodes {
            self.meter.charge(1 + key.len() as u64 / 16)?;
            let TypeNode::Map(map) = self.graph.node(id) else {
                continue;
            };
            let before = ids.len();
            map.add_named(key, &mut ids, self.meter)?;
            if ids.len() == before {
                ids.extend(map.additional);
            }
        }
        Ok(ids)
    }

    #[inline(never)]
    fn list(
        &mut self,
        list: List<'a>,
        nodes: &[TypeId],
        projection: &Projection,
        depth: usize,
    ) -> Converted<'a> {
        let Some(projection) = projection
            .of_element()
            .filter(|projection| !projection.is_unused())
        else {
            return Ok(None);
        };
        self.meter.limits.enter(depth)?;
        let mut rebuilt = None;
        for (position, item) in list.iter().enumerate() {
            let changed = self.convert(
                item,
                &self.of_element(nodes, position),
                projection,
                depth + 1,
            );
            let changed =
                changed.map_err(|failure| failure.under(Segment::Index(position as i64)))?;
            if changed.is_some() && rebuilt.is_none() {
                self.meter.charge_stored(list.len())?;
                rebuilt
                    .insert(ListBuilder::new(list.len(), self.arena))
                    .extend(list.iter().take(position));
            }
            if let Some(rebuilt) = &mut rebuilt {
                rebuilt.push(changed.unwrap_or(item));
            }
        }
        Ok(rebuilt.map(ListBuilder::finish))
    }

    #[inline(never)]
    fn map(
        &mut self,
        map: Map<'a>,
        nodes: &[TypeId],
        projection: &Projection,
        depth: usize,
    ) -> Converted<'a> {
        self.meter.limits.enter(depth)?;
        if projection.whole {
            self.require(map, nodes)?;
        }
        let mut entries = Vec::new();
        match projection.of_every_member() {
            Some(every) if every.is_unused() => {}
            Some(every) => {
                self.meter.charge_items(map.len())?;
                entries.extend(map.iter().map(|(key, item)| (key, item, every)));
            }
            None => entries.extend(
                projection
                    .keys
                    .iter()
                    .filter_map(|(key, projection)| Some((key, map.get(key)?, projection))),
            ),
        }
        let mut is_changed = false;
        for (key, item, projection) in &mut entries {
            let ids = self.of_member(nodes, key)?;
            if let Some(changed) = self
                .convert(*item, &ids, projection, depth + 1)
                .map_err(|failure| failure.under(self.segment(map, key, nodes)))?
            {
                *item = changed;
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(None);
        }
        self.meter.charge_stored(2 * entries.len())?;
        let mut rebuilt = MapBuilder::new(entries.len(), self.arena);
        for (key, item, _) in entries {
            rebuilt.insert(self.arena.alloc_str(key), item);
        }
        Ok(Some(Value::Map(
            rebuilt.finish().with_computed_keys(map.has_computed_keys()),
        )))
    }

    /// Returns how a message names `key`. A key that was computed from a value is not shown, unless
    /// the type names it too.
    #[cold]
    fn segment(&self, map: Map<'a>, key: &str, nodes: &[TypeId]) -> Segment {
        let names = |&id: &TypeId| matches!(self.graph.node(id), TypeNode::Map(node) if node.properties.get(key).is_some());
        if !map.has_computed_keys() || nodes.iter().any(names) {
            Segment::key(key)
        } else {
            Segment::Each
        }
    }

    /// Fails if `map` lacks a key that one of `nodes` requires.
    fn require(&mut self, map: Map<'a>, nodes: &[TypeId]) -> Result<(), ConversionFailure<'a>> {
        for &id in nodes {
            let TypeNode::Map(node) = self.graph.node(id) else {
                continue;
            };
            self.meter.charge_items(node.required.len())?;
            if let Some(absent) = node.required.iter().find(|key| map.get(key).is_none()) {
                return Err(ConversionFailure::new(id, None).under(Segment::key(absent)));
            }
        }
        Ok(())
    }
}

impl TypeNode {
    /// Returns `None` if the value does not fit, `Some(None)` if it fits as it is, and otherwise
    /// what it is converted to.
    pub fn fit_scalar(&self, value: Value<'_>) -> Option<Option<Value<'static>>> {
        match (self, value) {
            (Self::Null, Value::Null)
            | (Self::Bool, Value::Bool(_))
            | (Self::String, Value::Str(_))
            | (Self::Timestamp | Self::DateTime, Value::Timestamp(_))
            | (Self::Duration, Value::Duration(_))
            | (Self::Int | Self::Number, Value::Int(_) | Value::BigInt(_))
            | (Self::Float | Self::Number, Value::Float(_)) => Some(None),
            (Self::Int, Value::Float(float)) => whole(float).map(Value::Int).map(Some),
            (Self::Float, _) => value.as_f64().map(Value::Float).map(Some),
            (Self::Timestamp | Self::DateTime, Value::Str(text)) => {
                Timestamp::parse(text).map(Value::Timestamp).map(Some)
            }
            (Self::Duration, Value::Str(text)) => text.parse().ok().map(Value::Duration).map(Some),
            _ => None,
        }
    }
}
