//! Answers questions, mostly an editor's, about a declared type, in the way that the checker would.

use bumpalo::Bump;

use super::kinds::Kinds;
use super::members::KeyStatus;
use super::overloads::unbound;
use super::signature;
use super::ty::{Detail, Fit, LiteralKey, Ty, TypeArena};
use crate::ir::Function;
use crate::types::{Type, TypeNode};
use crate::value::{Data, Table};

const MAX_KEYS: usize = 10_000;
const OUTLINED_KEYS: usize = 12;

impl Type {
    /// The type of a list's elements, or `json` if none of its alternatives is a list.
    #[must_use]
    pub fn element(&self) -> Self {
        if let TypeNode::List(list) = self.graph.node(self.graph.unwrapped(self.root))
            && list.prefix.is_empty()
        {
            return Self::at(self.graph.clone(), list.items);
        }
        ask(self, |types, list| {
            if list.kinds.meets(Kinds::LIST) {
                types.to_type(types.element(list))
            } else {
                Self::json()
            }
        })
    }
}

/// Translates `ty` for the checker, and puts `question` to it.
fn ask<R>(ty: &Type, question: impl for<'t> FnOnce(&TypeArena<'t>, Ty<'t>) -> R) -> R {
    let arena = Bump::new();
    let types = TypeArena::new(&arena, true);
    question(&types, types.declared(ty))
}

/// Returns about `most` of the declared keys, without repeats.
fn keys_of(ty: Ty<'_>, most: usize) -> Vec<String> {
    let mut keys = Vec::new();
    ty.add_keys(&mut keys, most);
    keys.into_iter()
        .map(|key| (key, ()))
        .collect::<Table<()>>()
        .keys()
        .map(str::to_owned)
        .collect()
}

/// Returns the keys that `map` names.
pub(crate) fn keys(map: &Type) -> Vec<String> {
    ask(map, |_, map| keys_of(map, MAX_KEYS))
}

/// Returns the type under `key`, unless nothing can be there.
pub(crate) fn member(map: &Type, key: &str) -> Option<Type> {
    ask(map, |types, map| {
        match types.member(map, LiteralKey::Name(types.arena.alloc_str(key))) {
            (member, status) if member.is_never() || status == KeyStatus::Forbidden => None,
            (member, _) => Some(types.to_type(member)),
        }
    })
}

pub(crate) fn enum_members(ty: &Type) -> Vec<Data> {
    ask(ty, |_, ty| {
        let enums = ty
            .alternatives()
            .filter(|alternative| matches!(alternative.detail, Detail::Enum(_)));
        enums
            .filter_map(Ty::values)
            .flatten()
            .take(MAX_KEYS)
            .cloned()
            .collect()
    })
}

/// Returns the type that `function`, which has no arguments, gives for `input`.
pub(crate) fn result(function: &Function, input: &Type) -> Type {
    ask(input, |types, input| {
        match types.call(signature::of(function), &[input]) {
            (_, Fit::Never) => Type::json(),
            (result, _) => types.to_type(result),
        }
    })
}

/// Whether some signature of `function` takes some value of `input`.
pub(crate) fn may_take(function: &Function, input: &Type) -> bool {
    ask(input, |types, input| {
        let mut inputs = signature::of(function)
            .iter()
            .map(|signature| signature.operand(0));
        inputs.any(|pattern| types.admit(pattern, input, &mut unbound()) > Fit::Never)
    })
}

/// Whether some value of `ty` is of a kind that is converted to `wanted`.
pub(crate) fn may_fit(ty: &Type, wanted: &Type) -> bool {
    let [own, wanted] = [ty, wanted].map(|ty| ask(ty, |_, ty| ty.kinds));
    own.with_equals().meets(wanted) || own.meets(Kinds::STRING) && wanted.meets(Kinds::DURATION)
}

/// Words `ty`, with the first keys of a map, or of a list's maps, spelled out.
pub(crate) fn outline(ty: &Type) -> String {
    let text = ty.to_string();
    match text.as_str() {
        "object" => fields(ty),
        "object or null" => fields(ty) + " or null",
        "list[object]" => format!("list[{}]", fields(&ty.element())),
        _ => text,
    }
}

/// Words the first members of a map, as in `{title: string, votes: int}`.
fn fields(map: &Type) -> String {
    let keys = ask(map, |_, map| keys_of(map, OUTLINED_KEYS + 1));
    let field = |key: &String| Some(format!("{key}: {}", member(map, key)?));
    let more = (keys.len() > OUTLINED_KEYS).then(|| "…".to_owned());
    format!(
        "{{{}}}",
        keys.iter()
            .take(OUTLINED_KEYS)
            .filter_map(field)
            .chain(more)
            .collect::<Vec<_>>()
            .join(", ")
    )
}
