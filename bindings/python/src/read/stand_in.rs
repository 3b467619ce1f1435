//! This module lets a list or map be read in place of an object, such as the root of a root model.

use flowexpr::{HostList, HostMap, Key, List, Map, Value};

use super::containers::{Located, Members};

/// A stand-in reads as `read` does, but a result that holds it holds the object of `node`.
struct StandIn<'a, T: ?Sized> {
    node: Located<'a>,
    read: &'a T,
}

impl<'a> Located<'a> {
    /// Wraps `value`, so that it is read in place of this object.
    pub fn read_as(self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::List(list) if let Some(read) = list.host() => {
                Value::List(List::new(self.reader.alloc(StandIn { node: self, read })))
            }
            Value::Map(map) if let Some(read) = map.host() => {
                Value::Map(Map::new(self.reader.alloc(StandIn { node: self, read })))
            }
            _ => value,
        }
    }
}

impl HostList for StandIn<'_, dyn HostList + '_> {
    fn count(&self) -> usize {
        self.read.count()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.read.element(index)
    }

    fn field_names(&self) -> Vec<&str> {
        self.read.field_names()
    }

    fn is_tuple(&self) -> bool {
        self.read.is_tuple()
    }

    fn handle(&self) -> Option<usize> {
        self.node.handle()
    }
}

impl HostMap for StandIn<'_, dyn HostMap + '_> {
    fn count(&self) -> usize {
        self.read.count()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.read.member(key)
    }

    fn members(&self) -> Members<'_> {
        self.read.members()
    }

    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        self.read.walk(keys)
    }

    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        self.read.unlisted()
    }

    fn aliases(&self) -> Vec<(&str, &str)> {
        self.read.aliases()
    }

    fn serialized(&self) -> Option<Value<'_>> {
        self.read.serialized()
    }

    fn member_by_scalar(&self, key: Value<'_>) -> Option<Value<'_>> {
        self.read.member_by_scalar(key)
    }

    fn handle(&self) -> Option<usize> {
        self.node.handle()
    }
}
