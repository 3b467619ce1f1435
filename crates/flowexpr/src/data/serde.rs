//! Reading a `serde_json::Value` in place.

use serde_json::Value as Json;

use super::{HostMap, Key, ToValue};
use crate::value::{List, Map, Value};

type Object = serde_json::Map<String, Json>;

impl ToValue for Json {
    #[inline(always)]
    fn to_value(&self) -> Value<'_> {
        match self {
            Json::Null => Value::Null,
            Json::Bool(bool) => Value::Bool(*bool),
            Json::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(int), _) => Value::Int(int),
                (_, Some(int)) => Value::from(int),
                _ => number.as_f64().map_or(f64::INFINITY.to_value(), Value::Float),
            },
            Json::String(text) => Value::Str(text),
            Json::Array(items) => Value::List(List::new(items)),
            Json::Object(object) => Value::Map(Map::new(object)),
        }
    }
}

/// A scan of a small map beats hashing the key, or comparing it down a tree.
#[inline(always)]
fn lookup<'a>(object: &'a Object, key: &Key) -> Option<&'a Json> {
    if object.len() <= 12 {
        object.iter().find(|(name, _)| key.is(name)).map(|(_, value)| value)
    } else {
        object.get(key.name()?)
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
        Box::new(self.iter().map(|(key, value)| (key.as_str(), value.to_value())))
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        let mut reached = lookup(self, keys.first()?)?;
        let mut taken = 1;
        while let (Json::Object(object), Some(key)) = (reached, keys.get(taken))
            && let Some(next) = lookup(object, key)
        {
            (reached, taken) = (next, taken + 1);
        }
        Some((reached.to_value(), taken))
    }
}
