//! Data that a program can reach only through the [`HostMap`] and [`HostList`] traits.
//!
//! The engine has fast paths for its own stored data and for `serde_json`. The objects of Python and JavaScript
//! take neither, so the tests need a context that takes neither.

use flowexpr::{HostList, HostMap, List, Map, ToValue, Value};
use serde_json::Value as Json;

/// A copy of a JSON tree, whose lists and maps implement only the methods that the traits require.
pub enum HostValue {
    Scalar(Json),
    List(Elements),
    Map(Members),
}

pub struct Elements(Vec<HostValue>);

pub struct Members(Vec<(String, HostValue)>);

impl From<&Json> for HostValue {
    fn from(json: &Json) -> Self {
        match json {
            Json::Array(items) => Self::List(Elements(items.iter().map(Self::from).collect())),
            Json::Object(map) => Self::Map(Members(
                map.iter()
                    .map(|(key, item)| (key.clone(), item.into()))
                    .collect(),
            )),
            scalar => Self::Scalar(scalar.clone()),
        }
    }
}

impl ToValue for HostValue {
    fn to_value(&self) -> Value<'_> {
        match self {
            Self::Scalar(scalar) => scalar.to_value(),
            Self::List(elements) => Value::List(List::new(elements)),
            Self::Map(members) => Value::Map(Map::new(members)),
        }
    }
}

impl HostList for Elements {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.0.get(index).map(HostValue::to_value)
    }
}

impl HostMap for Members {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.0
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, item)| item.to_value())
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(
            self.0
                .iter()
                .map(|(name, item)| (name.as_str(), item.to_value())),
        )
    }
}
