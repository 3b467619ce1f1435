//! The values that programs compute with, and the data that they read: the host's own, JSON text, or a prepared copy.
//!
//! Read the files in this order:
//!
//! - This file, `list` and `map` define [`Value`], the borrowed view that the evaluator works on. `number`,
//!   `timestamp`, `duration` and `opaque` define its scalars.
//! - `host` has the traits through which a host shows its data, and `serde` implements them for `serde_json`.
//! - `stored` defines [`Data`], the owned form. `table`, `key` and `unlisted` hold its maps.
//! - `packed` holds a small document in one block. A `context` is either that or `Data`.
//! - `deferred` holds the lists and maps that a host can make more quickly than the engine.
//! - `data_ref` and `elements` let hot loops read each form of data without virtual calls.
//! - `meter` counts fuel. `equality`, `truth`, `print`, `measure` and `export` are the operations that dialects share.
//! - `json` parses text, and builds only the parts that a projection asks for. `exact` writes data without loss.
//!
//! The `#[inline]` attributes in this folder are on the evaluator's hot path, where a call would pass a three-word
//! value through memory. `#[inline(never)]` and `#[cold]` keep rare cases out of those loops.

pub(crate) mod calendar;
pub(crate) mod case;
mod context;
mod data_ref;
mod decimal;
mod deferred;
mod duration;
mod elements;
pub(crate) mod equality;
pub(crate) mod errors;
pub(crate) mod exact;
mod export;
mod host;
pub(crate) mod json;
mod key;
pub(crate) mod key_order;
mod list;
mod map;
mod measure;
pub(crate) mod meter;
mod number;
mod opaque;
mod packed;
#[cfg_attr(not(feature = "patterns"), path = "no_pattern.rs")]
pub(crate) mod pattern;
pub(crate) mod print;
mod projection;
mod serde;
mod sorted;
mod stored;
mod table;
mod timestamp;
pub(crate) mod truth;
mod unlisted;

use std::fmt;

pub use context::Context;
pub(crate) use data_ref::{AnyRef, DataRef, FAVOURS_SPEED, with_data_ref};
pub(crate) use decimal::Decimal;
pub(crate) use deferred::DeferredMerge;
pub use deferred::Recipe;
pub use duration::Duration;
pub(crate) use duration::DurationLiteral;
pub(crate) use elements::{Elements, with_data_refs, with_values};
pub use export::Exporter;
pub(crate) use export::{ToArena, ToData, ToSerde, VALUE_WEIGHT, data_exporter, export};
pub use host::{HostList, HostMap, Place, ToValue};
pub use key::Key;
pub(crate) use key::{Name, Tag, position_in, same_text};
pub use list::List;
pub(crate) use list::{ListBuilder, Tuple};
pub use map::Map;
pub(crate) use map::{MapBuilder, with_entries};
pub use measure::Bounds;
pub(crate) use measure::Measure;
pub use number::BigInt;
pub(crate) use number::{
    EXACT_IN_FLOAT, compare_numbers, from_binary_digits, reading_price, whole,
};
pub(crate) use opaque::Described;
pub use opaque::{Answer, Opaque, Operation, SharedOpaque};
pub(crate) use packed::Node;
pub(crate) use projection::Projection;
pub use stored::{Data, DataList, DataMap};
pub(crate) use table::{KeyIndex, Table};
pub use timestamp::Timestamp;
pub use unlisted::Unlisted;

use crate::error::Error;

/// A value that borrows from the context, the program or a [`Scratch`](crate::Scratch).
///
/// The enum is exhaustive on purpose. A host converts every kind of value, so a new kind should fail to compile instead
/// of falling into a wildcard arm.
#[derive(Clone, Copy)]
// With a whole word for the tag, a value moves as three words instead of in odd pieces.
#[repr(u64)]
pub enum Value<'a> {
    /// No value at all, which some dialects tell apart from null.
    Absent,
    /// Null.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// An integer that does not fit in `i64`.
    BigInt(BigInt),
    /// A finite float.
    Float(f64),
    /// Text.
    Str(&'a str),
    /// An instant with an offset.
    Timestamp(Timestamp),
    /// A length of time.
    Duration(Duration),
    /// A list.
    List(List<'a>),
    /// A map with string keys, in order.
    Map(Map<'a>),
    /// Something of the host's that can be passed through but not operated on.
    Opaque(&'a dyn Opaque),
}

impl<'a> Value<'a> {
    /// The text of a string.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// The float nearest to a number.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::BigInt(int) => Some(int.to_f64()),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The name of the type, such as `string`.
    #[inline]
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Absent => "no value",
            Self::Null => "null",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "string",
            Self::Timestamp(_) => "timestamp",
            Self::Duration(_) => "duration",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Opaque(_) => "opaque",
        }
    }

    /// Copies the value for a call off the hot path. Passing the value itself would make the compiler keep it in memory
    /// on the hot path too, where reading back a value that has only just been written stalls the processor.
    #[inline(always)]
    pub(crate) fn aside(self) -> Self {
        std::hint::black_box(self)
    }

    /// Names the type as a sentence would: `a string`, `an int`, `null`.
    pub(crate) fn described(self) -> String {
        match self {
            Self::Absent | Self::Null => self.type_name().to_owned(),
            Self::Int(_) | Self::BigInt(_) => "an int".to_owned(),
            Self::Opaque(opaque) => opaque.describe(),
            _ => format!("a {}", self.type_name()),
        }
    }

    /// The error for finding this value where `wanted` is needed.
    #[inline(always)]
    pub(crate) fn is_not(self, wanted: &str) -> Error {
        #[cold]
        fn error(found: Value<'_>, wanted: &str) -> Error {
            Error::mistyped(format!("expected {wanted}, found {}", found.described()))
        }
        error(self.aside(), wanted)
    }

    /// The plain value that stands for this one in reports and explanations. Most values stand for themselves.
    pub(crate) fn shown(self) -> Self {
        if let Self::Opaque(opaque) = self {
            opaque.shown().unwrap_or(self)
        } else {
            self
        }
    }

    /// Refuses a value that no operation may look into.
    #[inline]
    pub(crate) fn usable(self) -> Result<Self, Error> {
        match self {
            Self::Opaque(opaque) => Err(opaque::refusal(opaque)),
            _ => Ok(self),
        }
    }

    /// See [`Opaque::unread_member_of`].
    #[inline]
    pub(crate) fn unread_member_of(self) -> Option<u64> {
        if let Self::Opaque(opaque) = self {
            opaque.unread_member_of()
        } else {
            None
        }
    }

    /// Gives true, except that it is an error to ask this of a member that the host does not read.
    #[inline]
    pub(crate) fn is_present(self) -> Result<bool, Error> {
        if self.unread_member_of().is_some() {
            self.usable().map(|_| true)
        } else {
            Ok(true)
        }
    }

    /// See [`Opaque::is_property`].
    pub(crate) fn is_property(self) -> bool {
        matches!(self, Self::Opaque(opaque) if opaque.is_property())
    }

    /// Follows `keys` as far as they lead, and returns the value reached and the number of keys followed.
    #[inline]
    pub(crate) fn walk(mut self, keys: &[Key]) -> (Self, usize) {
        let mut taken = 0;
        while taken < keys.len() {
            let (next, count) = match self {
                Self::Map(map) => map.walk(&keys[taken..]),
                Self::List(list) => list
                    .position_of(&keys[taken], list.len())
                    .and_then(|at| list.get(at))
                    .map(|next| (next, 1)),
                _ => None,
            }
            .unwrap_or((self, 0));
            if count == 0 {
                break;
            }
            (self, taken) = (next, taken + count);
        }
        (self, taken)
    }
}

impl From<u64> for Value<'_> {
    fn from(int: u64) -> Self {
        i64::try_from(int).map_or_else(|_| Self::BigInt(BigInt::from_u64(int)), Self::Int)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &print::JSON
                .print(*self)
                .unwrap_or_else(|error| format!("<{}>", error.message())),
        )
    }
}
