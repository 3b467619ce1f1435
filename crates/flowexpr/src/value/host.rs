//! The traits through which programs read a host's data in place.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::packed::Entry;
use super::{
    Bounds, DataList, DataMap, Duration, Elements, Key, List, Map, Opaque, Recipe, Timestamp, Value,
};

/// Something that a program can read without a copy.
///
/// ```
/// use flowexpr::{Dialect, Engine, HostMap, Map, ToValue, Value};
///
/// struct Ticket { title: String, votes: Vec<i64> }
///
/// impl HostMap for Ticket {
///     fn count(&self) -> usize { 2 }
///     fn member(&self, key: &str) -> Option<Value<'_>> {
///         self.members().find(|(name, _)| *name == key).map(|(_, value)| value)
///     }
///     fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
///         Box::new([("title", self.title.to_value()), ("votes", self.votes.to_value())].into_iter())
///     }
/// }
///
/// impl ToValue for Ticket {
///     fn to_value(&self) -> Value<'_> { Value::Map(Map::new(self)) }
/// }
///
/// let ticket = Ticket { title: "Crash on save".into(), votes: vec![3, 4] };
/// let guard = Engine::new(Dialect::Flow).condition("votes | sum > 5 and 'Crash' in title")?;
/// assert!(guard.test(ticket.to_value())?);
/// # Ok::<(), flowexpr::Error>(())
/// ```
pub trait ToValue {
    /// A view of this value. It should take constant time.
    fn to_value(&self) -> Value<'_>;
}

/// A list of the host's.
pub trait HostList {
    /// The number of elements.
    fn count(&self) -> usize;

    /// The element at `index`.
    fn element(&self, index: usize) -> Option<Value<'_>>;

    /// The names by which the elements of a named tuple can be read too, in order.
    fn field_names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Whether it is a tuple, which a dialect that follows Python prints differently from a list.
    fn is_tuple(&self) -> bool {
        false
    }

    /// A token by which the host knows this list again in a result.
    fn handle(&self) -> Option<usize> {
        None
    }

    /// Where it lies in the context, if the evaluation keeps track of that.
    #[doc(hidden)]
    fn place(&self) -> Option<&Place<'_>> {
        None
    }

    /// Whether it is what a wildcard has selected, so that the next segment of a path applies to each element.
    #[doc(hidden)]
    fn is_selection(&self) -> bool {
        false
    }

    /// A copy that is much quicker to read as a whole than the original, if the host can make one.
    #[doc(hidden)]
    fn copied(&self) -> Option<Value<'_>> {
        None
    }

    /// Whether the host's exporter follows a [`Recipe`] over this list in bulk.
    #[doc(hidden)]
    fn is_bulk(&self) -> bool {
        false
    }

    /// How it is made, if the engine has deferred that.
    #[doc(hidden)]
    fn recipe(&self) -> Option<Recipe<List<'_>, Map<'_>>> {
        None
    }

    /// Lets the engine recognize its own list, and read it without virtual calls.
    #[doc(hidden)]
    fn stored(&self) -> Option<&Arc<DataList>> {
        None
    }

    /// Lets the engine go through a list in a form that it knows without virtual calls.
    #[doc(hidden)]
    fn known_elements(&self) -> Option<Elements<'_>> {
        None
    }
}

/// A map or record of the host's.
pub trait HostMap {
    /// The number of entries.
    fn count(&self) -> usize;

    /// The value under `key`.
    fn member(&self, key: &str) -> Option<Value<'_>>;

    /// The entries, always in the same order.
    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_>;

    /// The keys of [`members`](Self::members), for a host that can list them without reading their values.
    fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.members().map(|(key, _)| key))
    }

    /// Follows the first of `keys`, and as many more as the host finds convenient.
    /// Gives the value reached and the number followed, or `None` if the first is absent.
    fn walk(&self, keys: &[Key]) -> Option<(Value<'_>, usize)> {
        Some((self.member(keys.first()?.name()?)?, 1))
    }

    /// The members that [`member`](Self::member) finds but that are never counted, listed or printed, such as a
    /// password. A copy keeps them, and maps that differ in them are not equal. One may have the name of a listed
    /// entry, which then is only what is shown of it.
    fn unlisted(&self) -> Vec<(&str, Value<'_>)> {
        Vec::new()
    }

    /// Each further name by which [`member`](Self::member) finds a member, with that member's own key.
    fn aliases(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    /// What the map counts as against a declared type, if its owner serializes it as something other than its entries.
    fn serialized(&self) -> Option<Value<'_>> {
        None
    }

    /// The value under a key that is null, a bool or a number. Only a dialect that follows Python asks for it.
    fn member_by_scalar(&self, _key: Value<'_>) -> Option<Value<'_>> {
        None
    }

    /// A token by which the host knows this map again in a result.
    fn handle(&self) -> Option<usize> {
        None
    }

    /// Where it lies in the context, if the evaluation keeps track of that.
    #[doc(hidden)]
    fn place(&self) -> Option<&Place<'_>> {
        None
    }

    /// Whether some of its keys came from values, so that no error may name them. Only the engine's own maps say so.
    #[doc(hidden)]
    fn has_computed_keys(&self) -> bool {
        self.stored().is_some_and(|stored| stored.has_computed_keys)
    }

    /// A copy that is much quicker to read as a whole than the original, if the host can make one.
    #[doc(hidden)]
    fn copied(&self) -> Option<Value<'_>> {
        None
    }

    /// Whether the host knows that this context is plain data within `bounds`, so the engine need not look through it.
    #[doc(hidden)]
    fn is_within(&self, _bounds: &Bounds) -> bool {
        false
    }

    /// Whether it has only what it lists, and the host's exporter lists and merges it in bulk. The host may look at
    /// every key to answer.
    #[doc(hidden)]
    fn is_bulk(&self) -> bool {
        false
    }

    /// The maps that it is merged from, if the engine has deferred that.
    #[doc(hidden)]
    fn merged_from(&self) -> Option<[Map<'_>; 2]> {
        None
    }

    /// Lets the engine recognize its own map, and read it without virtual calls.
    #[doc(hidden)]
    fn stored(&self) -> Option<&Arc<DataMap>> {
        None
    }

    /// Lets the engine go through a packed map without virtual calls.
    #[doc(hidden)]
    fn packed(&self) -> Option<std::slice::Iter<'_, Entry<'_>>> {
        None
    }
}

/// A place in the context. It tells lists and maps apart where an address would not, since hosts share equal parts.
#[derive(PartialEq, Eq)]
pub struct Place<'a> {
    /// The position in the list around it, or 0.
    pub(crate) index: usize,
    /// The key in the map around it, or the empty string.
    pub(crate) key: &'a str,
    /// The place of that list or map, unless it is the context itself.
    pub(crate) within: Option<&'a Place<'a>>,
}

/// A NaN or an infinity is read as this opaque value, so that every [`Value::Float`] is finite.
struct NotFinite;

impl Opaque for NotFinite {
    fn describe(&self) -> String {
        "a float that is not finite".to_owned()
    }
}

/// Implements [`ToValue`] for each type with the given expression.
macro_rules! to_value {
    ($($type:ty => |$it:ident| $value:expr,)*) => {$(
        impl ToValue for $type {
            #[inline]
            fn to_value(&self) -> Value<'_> {
                let $it = self;
                $value
            }
        }
    )*};
}

to_value! {
    bool => |bool| Value::Bool(*bool),
    i32 => |int| Value::Int((*int).into()),
    u32 => |int| Value::Int((*int).into()),
    i64 => |int| Value::Int(*int),
    u64 => |int| Value::from(*int),
    f64 => |float| if float.is_finite() { Value::Float(*float) } else { Value::Opaque(&NotFinite) },
    str => |text| Value::Str(text),
    String => |text| Value::Str(text),
    Timestamp => |instant| Value::Timestamp(*instant),
    Duration => |duration| Value::Duration(*duration),
    Value<'_> => |value| *value,
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value<'_> {
        (**self).to_value()
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_value)
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value<'_> {
        Value::List(List::new(self))
    }
}

impl<T: ToValue> HostList for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.get(index).map(T::to_value)
    }
}

impl<T: ToValue> HostMap for BTreeMap<String, T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn member(&self, key: &str) -> Option<Value<'_>> {
        self.get(key).map(T::to_value)
    }

    fn members(&self) -> Box<dyn Iterator<Item = (&str, Value<'_>)> + '_> {
        Box::new(
            self.iter()
                .map(|(key, value)| (key.as_str(), value.to_value())),
        )
    }
}

impl<T: ToValue> ToValue for BTreeMap<String, T> {
    fn to_value(&self) -> Value<'_> {
        Value::Map(Map::new(self))
    }
}
