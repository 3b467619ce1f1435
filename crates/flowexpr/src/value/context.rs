//! A context that is prepared once, read often, and grows step by step.

use std::fmt;
use std::sync::Arc;

use super::packed::Packed;
use super::{Data, FAVOURS_SPEED, Node, ToValue, Value};
use crate::base::key_path::{KeyPath, Segment};
use crate::base::limits::Limits;
use crate::error::Error;

/// The roots that programs read, in the form that is fastest to read. A clone shares all its data.
///
/// ```
/// use flowexpr::{Context, Data, Dialect, Engine};
///
/// let mut context = Context::from_json(r#"{"inputs": {"floor": 0.8}}"#)?;
/// context.set(&["steps", "triage", "output"], Data::from_json(r#"{"score": 0.9}"#)?)?;
///
/// let guard = Engine::new(Dialect::Flow).condition("steps.triage.output.score > inputs.floor")?;
/// assert!(guard.test(&context)?);
/// # Ok::<(), flowexpr::Error>(())
/// ```
#[derive(Clone)]
pub struct Context {
    /// A small context that was read from JSON lies in one block, until it is changed.
    packed: Option<Packed>,
    /// The roots, unless they are packed.
    data: Data,
}

impl Context {
    /// A context without roots.
    pub fn new() -> Self {
        Self {
            packed: None,
            data: Data::Map(Arc::default()),
        }
    }

    /// Reads a JSON object.
    ///
    /// # Errors
    /// As [`Data::from_json`], and `type` if it is no object.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        match FAVOURS_SPEED.then(|| Packed::from_json(text)).flatten() {
            Some(packed) => Ok(Self {
                packed: Some(packed),
                data: Data::Null,
            }),
            None => Data::from_json(text)?.try_into(),
        }
    }

    /// Copies a map, such as a `serde_json::Value`.
    ///
    /// # Errors
    /// As [`Data::copy_of`], and `type` if it is no map.
    pub fn copy_of(value: &(impl ToValue + ?Sized)) -> Result<Self, Error> {
        Data::copy_of(value)?.try_into()
    }

    /// Puts `value` at `path`, making the maps on the way that are not there yet.
    /// The time does not depend on what the context holds, unless a clone still shares those maps.
    ///
    /// # Errors
    /// `type` if the path is empty or leads through something that is no map, and `limit` if it is too long.
    pub fn set(&mut self, path: &[impl AsRef<str>], value: Data) -> Result<(), Error> {
        let Some(last) = path.len().checked_sub(1) else {
            return Err(Error::mistyped("the path to set has no key"));
        };
        Limits::DEFAULT.enter(last)?;
        if let Some(packed) = self.packed.take() {
            self.data = packed.as_data().clone();
        }
        let mut place = &mut self.data;
        for (depth, key) in path.iter().enumerate() {
            let Data::Map(map) = place else {
                let parent = KeyPath(
                    path[..depth]
                        .iter()
                        .map(|key| Segment::Key(key.as_ref().to_owned()))
                        .collect(),
                );
                let found = place.to_value().described();
                return Err(Error::mistyped(format!(
                    "cannot set a key in `{parent}`, which is {found}"
                )));
            };
            place = Arc::make_mut(map).member_mut(key.as_ref(), || Self::new().data);
        }
        *place = value;
        Ok(())
    }

    /// The roots, as a map.
    #[inline]
    pub fn as_data(&self) -> &Data {
        self.packed
            .as_ref()
            .map_or(&self.data, |packed| packed.as_data())
    }

    /// The roots, if they are packed.
    #[inline(always)]
    pub(crate) fn as_packed(&self) -> Option<&Node<'_>> {
        Some(self.packed.as_ref().filter(|_| FAVOURS_SPEED)?.root())
    }

    /// The error for a context that is not a map.
    #[cold]
    pub(crate) fn no_map(found: Value<'_>) -> Error {
        Error::mistyped(format!(
            "a context must be a map of roots, not {}",
            found.described()
        ))
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl TryFrom<Data> for Context {
    type Error = Error;

    fn try_from(data: Data) -> Result<Self, Error> {
        if matches!(data, Data::Map(_)) {
            Ok(Self { packed: None, data })
        } else {
            Err(Self::no_map(data.to_value()))
        }
    }
}

impl ToValue for Context {
    fn to_value(&self) -> Value<'_> {
        self.as_data().to_value()
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.as_data() == other.as_data()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(self.as_data()).finish()
    }
}
