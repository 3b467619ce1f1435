//! Tells whether a value of an inferred type would convert to a declared one, as a result and the
//! operands of an extension filter must.

use std::sync::Arc;

use super::enums::is_member;
use super::kinds::Kinds;
use super::ty::{Detail, Fit, LiteralKey, MAX_DEPTH, Ty, TypeArena};
use crate::types::graph::ANY;
use crate::types::{ListType, MapType, Type, TypeGraph, TypeId, TypeNode};
use crate::value::{Data, ToValue};

impl<'t> TypeArena<'t> {
    pub fn converts_to(&self, ty: Ty<'t>, target: &'t Type) -> Fit {
        ConversionTarget {
            types: self,
            graph: &target.graph,
            remaining: MAX_DEPTH,
        }
        .takes(ty, target.root)
    }
}

/// The declared type that an inferred one is compared with.
#[derive(Clone, Copy)]
struct ConversionTarget<'c, 't> {
    types: &'c TypeArena<'t>,
    graph: &'t Arc<TypeGraph>,
    /// How many more levels are compared. Two recursive types have no last one.
    remaining: u8,
}

impl<'t> ConversionTarget<'_, 't> {
    /// Returns how surely the node `id` accepts a value of `ty`.
    fn takes(self, ty: Ty<'t>, id: TypeId) -> Fit {
        if self.graph.accepts_anything(id) {
            return Fit::Always;
        }
        let pieces = ty
            .alternatives()
            .flat_map(|one| one.kinds.each().map(move |kind| one.only(kind)));
        Fit::of_any(pieces.map(|piece| (piece, self.takes_one(piece, id))))
    }

    /// As `takes`, for a type that has one kind and is no union.
    fn takes_one(self, ty: Ty<'t>, id: TypeId) -> Fit {
        if self.remaining == 0 || !self.types.spend(1) {
            return Fit::Plausible;
        }
        let id = self.graph.unwrapped(id);
        let inner = Self {
            remaining: self.remaining - 1,
            ..self
        };
        if matches!(*ty.detail, Detail::Declared(graph, own) if own == id && Arc::ptr_eq(graph, self.graph))
        {
            return Fit::Always;
        }
        let node = self.graph.node(id);
        // A scalar node accepts some kinds always, and others only for some of their values.
        let (always, by_value) = match node {
            TypeNode::AnyOf(ids) if self.types.spend(ids.len()) => {
                return ids
                    .iter()
                    .map(|&id| inner.takes_one(ty, id))
                    .max()
                    .unwrap_or(Fit::Never);
            }
            TypeNode::AllOf(ids) if self.types.spend(ids.len()) => {
                return Fit::of_all(ids.iter().map(|&id| inner.takes_one(ty, id)));
            }
            TypeNode::List(list) if ty.kinds == Kinds::LIST => return inner.list(ty, list),
            TypeNode::Map(map) if ty.kinds == Kinds::MAP => {
                return inner.map(ty, map).unwrap_or(Fit::Plausible);
            }
            TypeNode::List(_) | TypeNode::Map(_) => return Fit::Never,
            TypeNode::Any | TypeNode::AnyOf(_) | TypeNode::AllOf(_) => return Fit::Always,
            // An assertion depends on the value, which is left to the run.
            TypeNode::Assert(_) => return Fit::Plausible,
            TypeNode::Enum(_) => (Kinds::NONE, self.types.unfold(self.graph, id).kinds),
            TypeNode::Null => (Kinds::NULL, Kinds::NONE),
            TypeNode::Bool => (Kinds::BOOL, Kinds::NONE),
            TypeNode::Int => (Kinds::INT, Kinds::FLOAT),
            TypeNode::Float | TypeNode::Number => (Kinds::NUMBER, Kinds::NONE),
            TypeNode::String => (Kinds::STRING, Kinds::NONE),
            TypeNode::Timestamp | TypeNode::DateTime => (Kinds::TIMESTAMP, Kinds::STRING),
            TypeNode::Duration => (Kinds::DURATION, Kinds::STRING),
        };
        match ty.kinds {
            kind if always.meets(kind) => Fit::Always,
            kind if !by_value.meets(kind) => Fit::Never,
            Kinds::NULL => Fit::Always,
            _ if self.takes_every_value(ty, node) => Fit::Always,
            _ => Fit::Doubtful,
        }
    }

    /// Returns whether the values of `ty` can be listed, as those of a literal or an enum can, and
    /// all fit `node`.
    fn takes_every_value(self, ty: Ty<'t>, node: &TypeNode) -> bool {
        let takes = |value: &Data| match node {
            TypeNode::Enum(members) => {
                !self.types.spend(1 + members.len() / 16) || is_member(value, members)
            }
            _ => node.fit_scalar(value.to_value()).is_some(),
        };
        match *ty.detail {
            Detail::Literal(value) => takes(value),
            Detail::Enum(values) => values
                .iter()
                .filter(|value| Kinds::of(value).with_equals().meets(ty.kinds))
                .all(takes),
            _ => ty.kinds == Kinds::BOOL && [false, true].map(Data::Bool).iter().all(takes),
        }
    }

    /// Compares the elements of a list type, position by position.
    fn list(self, ty: Ty<'t>, list: &ListType) -> Fit {
        if !self.types.spend(list.prefix.len()) {
            return Fit::Plausible;
        }

        if let Detail::Tuple(items) = ty.detail {
            self.types.spend(items.len());
            return Fit::of_all(
                items
                    .iter()
                    .enumerate()
                    .map(|(at, &item)| self.takes(item, list.at(at))),
            );
        }
        let own_prefix = match *ty.detail {
            Detail::Declared(graph, id) if let TypeNode::List(own) = graph.node(id) => {
                own.prefix.len()
            }
            _ => 0,
        };
        let last = list.prefix.len().max(own_prefix);
        let is_uniform = matches!(ty.detail, Detail::Declared(..) | Detail::List { .. });
        let fits = (0..=last).take_while(|_| self.types.spend(1)).map(|at| {
            let is_any = at == last && !is_uniform;
            let item = if is_any {
                self.types.element(ty)
            } else {
                self.types.member(ty, LiteralKey::Index(at as i64)).0
            };
            // Only the first element counts as being there.
            self.takes(item, list.at(at))
                .max(if at == 0 { Fit::Never } else { Fit::Doubtful })
        });
        fits.min().unwrap_or(Fit::Plausible)
    }

    /// Compares the required keys and the members of a map type. It returns `None` if the budget is
    /// too small to tell.
    fn map(self, ty: Ty<'t>, map: &'t MapType) -> Option<Fit> {
        let types = self.types;
        types
            .spend(map.required.len() + map.properties.len())
            .then_some(())?;
        let mut fit = Fit::of_all(map.required.iter().map(|key| types.presence(ty, key)));
        let takes_entry = |key: &str, value: Ty<'t>| {
            let mut ids = types.nodes_named(map, key).filter(|_| types.spend(1))?;
            ids.extend(map.additional.filter(|_| ids.is_empty()));
            Some(Fit::of_all(ids.iter().map(|&id| self.takes(value, id))))
        };
        if let Detail::Record(fields) = ty.detail {
            return fields.iter().try_fold(fit, |fit, &(key, field)| {
                Some(fit.min(takes_entry(key, field)?))
            });
        }
        let mut keys: Vec<_> = map.properties.keys().collect();
        let binds_others = map
            .additional
            .is_some_and(|id| !self.graph.accepts_anything(id))
            || !map.patterns.is_empty();
        if binds_others {
            ty.add_keys(&mut keys, types.budget.get());
        }
        for key in keys {
            let floor = if types.has_key(ty, key) == Some(true) {
                Fit::Never
            } else {
                Fit::Doubtful
            };
            fit = fit.min(takes_entry(key, types.member(ty, LiteralKey::Name(key)).0)?.max(floor));
        }
        let others = match (ty.detail, ty.declared_map()) {
            _ if !binds_others => Ty::NEVER,
            (Detail::Declared(graph, _), Some(own)) if own.patterns.is_empty() => {
                types.unfold(graph, own.additional.unwrap_or(ANY))
            }
            _ => types.any_member(ty),
        };
        let nodes = map
            .patterns
            .iter()
            .map(|pattern| pattern.1)
            .chain(map.additional);
        Some(
            nodes
                .map(|id| self.takes(others, id).max(Fit::Doubtful))
                .fold(fit, Fit::min),
        )
    }
}
