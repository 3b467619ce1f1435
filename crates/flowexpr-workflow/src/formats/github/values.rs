//! Reads owned data by the rules of the dialect.

use flowexpr::internals::github::{same_name, text};
use flowexpr::{Data, ToValue};

use crate::document::entries;

/// The member of a map whose key is `name` in any case.
pub(super) fn member<'d>(map: &'d Data, name: &str) -> Option<&'d Data> {
    let in_any_case = || entries(map).find(|(key, _)| same_name(key, name));
    map.get(name).or_else(|| Some(in_any_case()?.1))
}

/// The text of a value, as a hole gives it.
pub(super) fn text_of(value: &Data) -> String {
    text(value.to_value())
}

/// The text of what `keys` lead to in `value`. What is absent is empty.
pub(super) fn text_at(value: &Data, keys: &[&str]) -> String {
    let found = keys.iter().try_fold(value, |map, key| member(map, key));
    found.map(text_of).unwrap_or_default()
}

/// The same as [`text_of`], as data. A string is shared.
pub(super) fn to_text(value: &Data) -> Data {
    match value {
        Data::Str(_) => value.clone(),
        _ => text_of(value).into(),
    }
}

pub(super) fn is_container(value: &Data) -> bool {
    matches!(value, Data::List(_) | Data::Map(_))
}

pub(super) fn is_number(value: &Data) -> bool {
    matches!(value, Data::Int(_) | Data::BigInt(_) | Data::Float(_))
}
