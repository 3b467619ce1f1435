//! Values of the host's that have no counterpart in the engine.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::Value;
use crate::error::Error;

/// A value of the host's that has no counterpart here. Operating on it is a `type` error.
pub trait Opaque {
    /// What it is and, if the host knows, where: `a naive datetime at inputs.due`.
    fn describe(&self) -> String;

    /// A token by which the host knows this value again in a result.
    fn handle(&self) -> Option<usize> {
        None
    }

    /// If this stands for a member that the host does not read, such as a getter, a number that identifies its object.
    /// Such a member may well be null, so it is an error to ask. It equals only the same member of the same object.
    /// An unlisted one with an empty name stands only for the object's identity, and matters only to comparisons.
    fn unread_member_of(&self) -> Option<u64> {
        None
    }

    /// Whether this stands for an unread member that is no part of its record's data, such as a property in Python.
    /// Records compare as if they lacked it. Under the key `*` it stands for every name that its record lacks.
    fn is_property(&self) -> bool {
        false
    }

    /// The form in which [`Data`](crate::Data) keeps this value. Without one, it cannot be copied.
    fn share(&self) -> Option<SharedOpaque> {
        None
    }

    /// The plain value that stands for this one in reports and explanations.
    fn shown(&self) -> Option<Value<'_>> {
        None
    }

    /// What `operation` gives in the host's own language. Only a dialect that follows that language asks.
    fn operate(&self, _operation: Operation<'_>) -> Answer<'_> {
        Answer::Refused
    }

    /// The NaN or infinity that this stands for, in a dialect that computes with those.
    #[doc(hidden)]
    fn not_finite(&self) -> Option<f64> {
        None
    }
}

/// Makes the error for using `opaque`, or for writing it out.
#[cold]
pub(super) fn refusal(opaque: &dyn Opaque) -> Error {
    match opaque.not_finite() {
        Some(_) => {
            Error::overflow("the result holds a number that is not finite, which JSON cannot")
        }
        None => Error::mistyped(format!("cannot use {}", opaque.describe())),
    }
}

/// An opaque value that is owned.
pub type SharedOpaque = Arc<dyn Opaque + Send + Sync + RefUnwindSafe>;

/// What a program wants of an [`Opaque`] value.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Operation<'a> {
    /// Whether it is true.
    Truth,
    /// Its text, where it is embedded in a string.
    Text,
    /// Its text, where it stands in a list or map.
    Repr,
    /// The number of its elements.
    Length,
    /// Whether it equals the value.
    Equal(Value<'a>),
    /// −1, 0 or 1, as it is less than, equal to or greater than the value.
    Order(Value<'a>),
    /// Whether it holds the value.
    Contains(Value<'a>),
    /// Its attribute of this name.
    Attribute(&'a str),
    /// An element or a slice of it.
    Item,
    /// Its use as a key, an index or a substring.
    Key,
}

/// The outcome of an [`Operation`].
#[non_exhaustive]
pub enum Answer<'a> {
    /// The result.
    Value(Value<'a>),
    /// The result, which is new text.
    Text(String),
    /// The result is what the same operation gives for this plain value.
    CountsAs(Value<'a>),
    /// The operation fails in the host's language too.
    Fails,
    /// The host does not carry the operation out.
    Refused,
    /// The value is an integer that is too large for the operation.
    Overflows,
}

impl Answer<'_> {
    /// The error for an answer that carries no result. `doing` is a verb, such as `compare`.
    #[cold]
    pub(crate) fn error(&self, doing: &str, object: &dyn Opaque) -> Error {
        match self {
            Self::Overflows => {
                Error::overflow(format!("{} does not fit in 64 bits", object.describe()))
            }
            _ => Error::mistyped(format!("cannot {doing} {}", object.describe())),
        }
    }
}

/// What a copy keeps of an opaque value that it cannot own. Its text says what the value was.
pub(crate) struct Described<T> {
    text: T,
    unread_member_of: Option<u64>,
    is_property: bool,
}

impl<T> Described<T> {
    pub fn new(text: T, opaque: &dyn Opaque) -> Self {
        Self {
            text,
            unread_member_of: opaque.unread_member_of(),
            is_property: opaque.is_property(),
        }
    }

    /// Makes one that was written down. A property is still an unread member, but of no object that exists.
    pub fn restored(text: T, is_property: bool) -> Self {
        Self {
            text,
            unread_member_of: is_property.then_some(0),
            is_property,
        }
    }
}

impl<T: AsRef<str>> Opaque for Described<T> {
    fn describe(&self) -> String {
        self.text.as_ref().to_owned()
    }

    fn unread_member_of(&self) -> Option<u64> {
        self.unread_member_of
    }

    fn is_property(&self) -> bool {
        self.is_property
    }
}
