//! Translates a declared [`Type`] into the checker's [`Ty`], and back.

use std::sync::Arc;

use super::kinds::Kinds;
use super::ty::{Detail, MAX_DEPTH, Ty, TypeArena};
use crate::base::Limits;
use crate::types::graph::{ANY, NEVER};
use crate::types::{Composer, MapType, Type, TypeGraph, TypeId, TypeIds, TypeNode};
use crate::value::meter::Meter;

impl<'t> TypeArena<'t> {
    pub fn declared(&self, ty: &'t Type) -> Ty<'t> {
        self.unfold(&ty.graph, ty.root)
    }

    /// Translates the outermost level of the node `id`. The inside of a list or map is translated
    /// when the program looks there.
    pub fn unfold(&self, graph: &'t Arc<TypeGraph>, id: TypeId) -> Ty<'t> {
        self.unfold_within(graph, id, MAX_DEPTH)
    }

    fn unfold_within(&self, graph: &'t Arc<TypeGraph>, id: TypeId, remaining: u8) -> Ty<'t> {
        if remaining == 0 || !self.spend(1) {
            return Ty::JSON;
        }
        let id = graph.unwrapped(id);
        let inner = |&id: &TypeId| self.unfold_within(graph, id, remaining - 1);
        match graph.node(id) {
            TypeNode::Null => Ty::plain(Kinds::NULL),
            TypeNode::Bool => Ty::plain(Kinds::BOOL),
            TypeNode::Int if self.converts => Ty::plain(Kinds::INT),
            TypeNode::Float if self.converts => Ty::plain(Kinds::FLOAT),
            TypeNode::Timestamp | TypeNode::DateTime if self.converts => {
                Ty::plain(Kinds::TIMESTAMP)
            }
            TypeNode::Duration if self.converts => Ty::plain(Kinds::DURATION),
            TypeNode::Int | TypeNode::Float | TypeNode::Number => Ty::plain(Kinds::NUMBER),
            TypeNode::String | TypeNode::Timestamp | TypeNode::DateTime | TypeNode::Duration => {
                Ty::plain(Kinds::STRING)
            }
            TypeNode::Enum(members) if self.spend(members.len() / 16) => {
                let kinds = members
                    .iter()
                    .fold(Kinds::NONE, |kinds, member| kinds | Kinds::of(member));
                // The member 1 lets 1.0 in, as it is.
                self.make(
                    kinds | (kinds.with_equals() & Kinds::NUMBER),
                    0,
                    Detail::Enum(members),
                )
            }
            TypeNode::List(_) => self.make(Kinds::LIST, 0, Detail::Declared(graph, id)),
            TypeNode::Map(_) => self.make(Kinds::MAP, 0, Detail::Declared(graph, id)),
            TypeNode::AnyOf(ids) if self.spend(ids.len()) => self.union(ids.iter().map(inner)),
            TypeNode::AllOf(ids) if self.spend(ids.len()) => ids
                .iter()
                .map(inner)
                .fold(Ty::JSON, |all, part| self.both(all, part)),
            _ => Ty::JSON,
        }
    }

    /// Returns the type of a value that fits two declared types, and gets the conversions of both.
    #[inline(never)]
    pub fn both(&self, first: Ty<'t>, second: Ty<'t>) -> Ty<'t> {
        let is_json = |ty: Ty<'_>| ty.is_plain() && ty.kinds == Kinds::ALL && ty.known.is_empty();
        if (is_json(first) || is_json(second)) && self.spend(1) {
            return if is_json(first) { second } else { first };
        }
        if !self.spend(first.alternatives().count() * second.alternatives().count()) {
            return Ty::JSON;
        }
        let pairs = first
            .alternatives()
            .flat_map(|one| second.alternatives().map(move |other| (one, other)));
        self.union(pairs.map(|(one, other)| self.pair(one, other)))
    }

    /// As `both`, for two types that are no unions.
    fn pair(&self, first: Ty<'t>, second: Ty<'t>) -> Ty<'t> {
        let shared = first.kinds & second.kinds;
        let converted =
            converted_by(first.kinds, second.kinds) | converted_by(second.kinds, first.kinds);
        let kept = match (first.detail, second.detail) {
            _ if shared.is_empty() => Ty::NEVER,
            // Either enum holds all that fits both, and the shorter one says more.
            (Detail::Enum(one), Detail::Enum(other)) if other.len() < one.len() => {
                second.only(shared)
            }
            (Detail::Plain, _) | (Detail::Declared(..) | Detail::Both(..), Detail::Enum(_)) => {
                second.only(shared)
            }
            (_, Detail::Plain) | (Detail::Enum(_), _) => first.only(shared),
            _ => self.make(
                shared,
                first.depth.max(second.depth),
                Detail::Both(first, second),
            ),
        };
        self.either(kept, Ty::plain(converted))
    }

    /// Returns the nodes that `map` gives to `key` by name or by pattern, or `None` if the budget
    /// is too small to tell.
    pub fn nodes_named(&self, map: &MapType, key: &str) -> Option<TypeIds> {
        let mut ids = TypeIds::new();
        let mut meter = Meter::new(self.budget.get() as u64, &Limits::DEFAULT);
        let outcome = map.add_named(key, &mut ids, &mut meter);
        self.budget.set(meter.left as usize);
        outcome.ok().map(|()| ids)
    }

    /// Returns a declared type that every value of `ty` fits.
    pub fn to_type(&self, ty: Ty<'t>) -> Type {
        if let (Detail::Declared(graph, root), false) = (ty.detail, ty.is_never()) {
            return Type::at(Arc::clone(graph), *root);
        }
        let mut composer = Composer::new();
        let root = self.compose(ty, &mut composer);
        composer.finish(root)
    }

    /// Adds the nodes for `ty` to `composer`, and returns the outermost.
    fn compose(&self, ty: Ty<'t>, composer: &mut Composer) -> TypeId {
        let mut ids = Vec::new();
        let mut plain = Kinds::NONE;
        for alternative in ty.alternatives() {
            match self.compose_detail(alternative, composer) {
                Some(id) if !ids.contains(&id) => ids.push(id),
                Some(_) => {}
                None => plain = plain | alternative.kinds,
            }
        }
        if plain == Kinds::ALL {
            return ANY;
        }
        let nodes = [
            (Kinds::BOOL, TypeNode::Bool),
            (Kinds::NUMBER, TypeNode::Number),
            (Kinds::INT, TypeNode::Int),
            (Kinds::FLOAT, TypeNode::Float),
            (Kinds::STRING, TypeNode::String),
            (Kinds::TIMESTAMP, TypeNode::Timestamp),
            (Kinds::DURATION, TypeNode::Duration),
            (Kinds::LIST, TypeNode::list_of(ANY)),
            (Kinds::MAP, TypeNode::Map(Box::default())),
            (Kinds::NULL, TypeNode::Null),
        ];
        for (kinds, node) in nodes {
            if plain.covers(kinds) {
                plain = plain - kinds;
                ids.push(composer.add(node));
            }
        }
        if let [only] = ids[..] {
            only
        } else {
            composer.add(TypeNode::AnyOf(ids))
        }
    }

    /// As `compose`, for a type that is no union. It returns `None` if the kinds say all that there
    /// is to say.
    fn compose_detail(&self, ty: Ty<'t>, composer: &mut Composer) -> Option<TypeId> {
        let node = match *ty.detail {
            _ if !self.spend(4) => return None,
            Detail::Plain | Detail::Literal(_) | Detail::Union(_) => return None,
            Detail::Declared(graph, id) => return Some(composer.import(graph, id)),
            Detail::Refined { base, .. } => return Some(self.compose(base, composer)),
            Detail::Enum(members) => {
                self.spend(members.len());
                let is_left = |member: &&_| Kinds::of(member).with_equals().meets(ty.kinds);
                TypeNode::Enum(members.iter().filter(is_left).cloned().collect())
            }
            Detail::List { .. } | Detail::Tuple(_) => {
                TypeNode::list_of(self.compose(self.element(ty), composer))
            }
            Detail::Map(value) => TypeNode::map_of(self.compose(value, composer)),
            Detail::Record(fields) => {
                self.spend(fields.len());
                TypeNode::Map(Box::new(MapType {
                    properties: fields
                        .iter()
                        .map(|&(key, field)| (key, self.compose(field, composer)))
                        .collect(),
                    required: fields.iter().map(|&(key, _)| key.to_owned()).collect(),
                    patterns: Vec::new(),
                    additional: Some(NEVER),
                }))
            }
            Detail::Both(first, second) => TypeNode::AllOf(
                [first, second]
                    .map(|part| self.compose(part, composer))
                    .into(),
            ),
        };
        Some(composer.add(node))
    }
}

/// Returns the kinds that conversion adds when a value must fit two types, one with `kinds` and one
/// with `other`. A string that must also be a `timestamp` becomes one, for example.
fn converted_by(kinds: Kinds, other: Kinds) -> Kinds {
    let from_text = if other.meets(Kinds::STRING) {
        Kinds::TIMESTAMP | Kinds::DURATION
    } else {
        Kinds::NONE
    };
    let numbers = [Kinds::INT, Kinds::FLOAT];
    let are_opposed =
        numbers.contains(&(kinds & Kinds::NUMBER)) && numbers.contains(&(other & Kinds::NUMBER));
    (kinds
        & (from_text
            | if are_opposed {
                Kinds::NUMBER
            } else {
                Kinds::NONE
            }))
        - other
}
