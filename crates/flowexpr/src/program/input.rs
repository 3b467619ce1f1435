//! The forms that a context may have.

use crate::base::limits::Limits;
use crate::runtime::Scratch;
use crate::value::{AnyRef, Context, Data, Projection, ToValue, Value, json};

/// A context to run on: a [`Context`], a `&serde_json::Value`, a [`Value`] of the host's own,
/// or JSON text as `&str` or `&[u8]`. None of them is copied.
#[derive(Clone, Copy)]
pub struct Input<'a>(pub(crate) InputForm<'a>);

/// The context as the host gave it. Text is parsed only once a program says what it reads.
#[derive(Clone, Copy)]
pub(crate) enum InputForm<'a> {
    AnyRef(AnyRef<'a>),
    Context(&'a Context),
    Text(&'a str),
    Bytes(&'a [u8]),
}

macro_rules! inputs {
    ($($type:ty => |$it:ident| $source:expr,)*) => {$(
        impl<'a> From<$type> for Input<'a> {
            #[inline]
            fn from($it: $type) -> Self {
                Self($source)
            }
        }
    )*};
}

inputs! {
    &'a Context => |context| InputForm::Context(context),
    &'a Data => |data| InputForm::AnyRef(AnyRef::Stored(data)),
    &'a serde_json::Value => |json| InputForm::AnyRef(AnyRef::Json(json)),
    Value<'a> => |value| InputForm::AnyRef(AnyRef::Value(value)),
    &'a str => |text| InputForm::Text(text),
    &'a String => |text| InputForm::Text(text),
    &'a [u8] => |bytes| InputForm::Bytes(bytes),
}

impl Input<'_> {
    /// Applies `look` to the whole context. Returns `None` if that is malformed text.
    pub(crate) fn inspect<T>(self, look: impl FnOnce(Value<'_>) -> T) -> Option<T> {
        let scratch = Scratch::new();
        let read = |text| json::read(text, Projection::whole(), &Limits::DEFAULT, scratch.arena());
        let context = match self.0 {
            InputForm::AnyRef(any) => Ok(any.value()),
            InputForm::Context(context) => Ok(context.to_value()),
            InputForm::Text(text) => read(text),
            InputForm::Bytes(bytes) => json::utf8(bytes).and_then(read),
        };
        context.ok().map(look)
    }

    /// The keys of the context, or none if it is no map.
    pub(crate) fn roots(self) -> Vec<String> {
        let keys =
            |context: Value<'_>| Some(context.map().ok()?.keys().map(str::to_owned).collect());
        self.inspect(keys).flatten().unwrap_or_default()
    }
}
