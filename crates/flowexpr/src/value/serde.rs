//! Reading a `serde_json::Value` in place.

use serde_json::Value as Json;

use super::{DataRef, Elements, HostList, HostMap, Key, List, Map, ToValue, Value};

type Object = serde_json::Map<String, Json>;

/// Up to this many keys, a scan beats the map's own search.
const SCANNED: usize = 12;

impl ToValue for Json {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn to_value(&self) -> Value<'_> {
        match self {
            Json::Null => Value::Null,
            Json::Bool(bool) => Value::Bool(*bool),
            Json::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(int), _) => Value::Int(int),
                (_, Some(int)) => Value::from(int),
                _ => number
                    .as_f64()
                    .map_or(f64::INFINITY.to_value(), Value::Float),
            },
            Json::String(text) => Value::Str(text),
            Json::Array(_) => Value::List(List::new(self)),
            Json::Object(object) => Value::Map(Map::new(object)),
        }
    }
}

/// Follows one key into an object or an array.
#[inline(always)]
pub(super) fn step<'a>(json: &'a Json, key: &Key) -> Option<&'a Json> {
    if let Json::Object(object) = json {
        return lookup(object, key);
    }
    std::hint::cold_path();
    json.as_array()
        .and_then(|items| items.get(key.position_in(items.len())?))
}

/// Looks `key` up, first at the position where it was last found. In a small map that is faster than the map's own
/// search.
#[inline(always)]
fn lookup<'a>(object: &'a Object, key: &Key) -> Option<&'a Json> {
    // A prepared context may have left a hint that lies far into a large map.
    match object.iter().nth(key.hint().min(SCANNED)) {
        Some((name, value)) if key.is(name) => Some(value),
        _ => search(object, key),
    }
}

/// Looks `key` up after its hint has missed, and updates the hint if the map is small.
#[inline(never)]
fn search<'a>(object: &'a Object, key: &Key) -> Option<&'a Json> {
    if object.len() > SCANNED {
        return object.get(key.name()?);
    }
    let (at, (_, value)) = object
        .iter()
        .enumerate()
        .find(|(_, (name, _))| key.is(name))?;
    key.remember(at);
    Some(value)
}

impl HostList for Json {
    fn count(&self) -> usize {
        self.as_array().map_or(0, Vec::len)
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.get(index).map(Json::to_value)
    }

    fn known_elements(&self) -> Option<Elements<'_>> {
        Some(Elements::Json(self.as_array()?.iter()))
    }
}

impl HostMap for Object {
    fn count(&self) -> usize {
        self.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.get(key).map(Json::to_value)
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(
            self.iter()
                .map(|(key, value)| (key.as_str(), value.to_value())),
        )
    }

    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.keys().map(String::as_str))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let (first, rest) = keys.split_first()?;
        let (reached, taken) = lookup(self, first)?.walk(rest);
        Some((reached.value(), taken + 1))
    }
}
