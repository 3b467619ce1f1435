//! References into data, in each form that the engine knows.
//!
//! Prepared data and `serde_json` values stay plain references, so a path through them makes no virtual call and builds
//! no [`Value`] on the way. Hot loops are generic over [`DataRef`], and [`AnyRef`] holds any of the forms.

use serde_json::Value as Json;

use super::{Data, Key, Node, ToValue, Value};
use crate::base::features::IS_TINY;

/// Whether loops are compiled for each form of data. In WebAssembly their size matters more.
pub(crate) const FAVOURS_SPEED: bool = !cfg!(target_family = "wasm");

/// A reference to a value in data of any form.
#[derive(Clone, Copy)]
pub enum AnyRef<'a> {
    Packed(&'a Node<'a>),
    Stored(&'a Data),
    Json(&'a Json),
    Value(Value<'a>),
}

/// A reference to a value in data of one form. The hottest loops are compiled once for each form.
pub(crate) trait DataRef<'a>: Copy {
    /// Follows `keys` as far as they lead, and returns the value reached and the number of keys followed.
    fn walk(self, keys: &[Key]) -> (Self, usize);

    fn value(self) -> Value<'a>;

    fn to_any(self) -> AnyRef<'a>;

    /// The elements of a list, in the same form.
    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>>;

    fn is_map(self) -> bool;

    /// The float nearest to a number, which need not be finite.
    #[inline(always)]
    fn number(self) -> Option<f64> {
        self.value().as_f64()
    }

    /// Follows all of `keys`, or returns `None` if one is missing.
    #[inline(always)]
    fn follow(self, keys: &[Key]) -> Option<Self> {
        let (reached, taken) = self.walk(keys);
        (taken == keys.len()).then_some(reached)
    }

    #[inline(always)]
    fn number_at(self, keys: &[Key]) -> Option<f64> {
        self.follow(keys)?.number()
    }

    #[inline(always)]
    fn text_at(self, keys: &[Key]) -> Option<&'a str> {
        self.follow(keys)?.value().as_str()
    }

    #[inline(always)]
    fn bool_at(self, keys: &[Key]) -> Option<bool> {
        if let Value::Bool(verdict) = self.follow(keys)?.value() {
            Some(verdict)
        } else {
            None
        }
    }
}

/// Implements [`DataRef::walk`] from `step`, which follows one key.
#[inline(always)]
fn walk_by<P: Copy>(mut data: P, keys: &[Key], step: impl Fn(P, &Key) -> Option<P>) -> (P, usize) {
    for (taken, key) in keys.iter().enumerate() {
        match step(data, key) {
            Some(next) => data = next,
            None => return (data, taken),
        }
    }
    (data, keys.len())
}

/// Implements [`DataRef`] for a reference, given the functions that follow one key, read a number and open a list, and
/// the pattern of a map.
macro_rules! impl_data_ref {
    ($type:ty, $variant:ident, $step:expr, $number:expr, $items:expr, $map:pat) => {
        impl<'a> DataRef<'a> for &'a $type {
            #[inline(always)]
            fn walk(self, keys: &[Key]) -> (Self, usize) {
                walk_by(self, keys, $step)
            }

            #[inline(always)]
            fn value(self) -> Value<'a> {
                self.to_value()
            }

            #[inline(always)]
            fn to_any(self) -> AnyRef<'a> {
                AnyRef::$variant(self)
            }

            #[inline(always)]
            fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
                $items(self).map(|items| items.iter())
            }

            #[inline(always)]
            fn is_map(self) -> bool {
                matches!(self, $map)
            }

            #[inline(always)]
            fn number(self) -> Option<f64> {
                $number(self)
            }

            #[inline(always)]
            fn follow(mut self, keys: &[Key]) -> Option<Self> {
                for key in keys {
                    self = $step(self, key)?;
                }
                Some(self)
            }
        }
    };
}

impl_data_ref!(
    Node<'a>,
    Packed,
    Node::step,
    Node::number,
    Node::items,
    Node::Map { .. }
);
impl_data_ref!(
    Data,
    Stored,
    Data::step,
    Data::number,
    Data::items,
    Data::Map(_)
);
impl_data_ref!(
    Json,
    Json,
    super::serde::step,
    Json::as_f64,
    Json::as_array,
    Json::Object(_)
);

impl<'a> DataRef<'a> for Value<'a> {
    #[inline(always)]
    fn walk(self, keys: &[Key]) -> (Self, usize) {
        Value::walk(self, keys)
    }

    #[inline(always)]
    fn follow(self, keys: &[Key]) -> Option<Self> {
        take_at(self, keys, |value| Some(*value))
    }

    #[inline(always)]
    fn number_at(self, keys: &[Key]) -> Option<f64> {
        take_at(self, keys, |value| value.as_f64())
    }

    #[inline(always)]
    fn text_at(self, keys: &[Key]) -> Option<&'a str> {
        take_at(self, keys, |value| value.as_str())
    }

    #[inline(always)]
    fn value(self) -> Self {
        self
    }

    #[inline(always)]
    fn to_any(self) -> AnyRef<'a> {
        AnyRef::Value(self)
    }

    #[inline(always)]
    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        if let Value::List(list) = self {
            Some(list.iter())
        } else {
            None
        }
    }

    #[inline(always)]
    fn is_map(self) -> bool {
        matches!(self, Value::Map(_))
    }
}

/// Follows all of `keys` and applies `take` to the value there. It borrows the host's answer instead of copying it,
/// because copying a value that has only just been written stalls the processor.
#[inline(always)]
fn take_at<'a, T>(
    mut value: Value<'a>,
    mut keys: &[Key],
    take: impl Fn(&Value<'a>) -> Option<T>,
) -> Option<T> {
    if keys.is_empty() {
        return take(&value);
    }
    // A map mostly follows a whole path in one call, which then needs no loop around it.
    if let Value::Map(map) = value {
        let (reached, taken) = match map.host() {
            Some(host) => {
                let Some((reached, taken)) = &host.walk(keys) else {
                    return None;
                };
                if *taken == keys.len() {
                    return take(reached);
                }
                (*reached, *taken)
            }
            None => match map.walk_built(keys)? {
                (reached, taken) if taken == keys.len() => return take(reached),
                (reached, taken) => (*reached, taken),
            },
        };
        (value, keys) = (reached, keys.get(taken..)?);
    }
    let (reached, taken) = Value::walk(value.aside(), keys);
    if taken == keys.len() {
        take(&reached)
    } else {
        None
    }
}

/// Runs `$work` with `$data` bound to the [`DataRef`] inside a [`AnyRef`].
macro_rules! with_data_ref {
    ($any:expr, |$data:ident| $work:expr) => {
        match $any {
            $crate::value::AnyRef::Packed($data) if $crate::value::FAVOURS_SPEED => $work,
            $crate::value::AnyRef::Stored($data) => $work,
            $crate::value::AnyRef::Json($data) if $crate::value::FAVOURS_SPEED => $work,
            other => {
                let $data = other.value();
                $work
            }
        }
    };
}
pub(crate) use with_data_ref;

impl<'a> AnyRef<'a> {
    #[inline(always)]
    pub(crate) fn value(self) -> Value<'a> {
        match self {
            Self::Packed(_) if !FAVOURS_SPEED => unreachable!("this build packs nothing"),
            Self::Packed(node) => node.to_value(),
            Self::Stored(data) => data.to_value(),
            Self::Json(_) if IS_TINY => unreachable!("a tiny build reads no `serde_json` values"),
            Self::Json(json) => json.to_value(),
            Self::Value(value) => value,
        }
    }

    /// As [`DataRef::walk`].
    #[inline(always)]
    pub(crate) fn walk(&self, keys: &[Key]) -> (Value<'a>, usize) {
        with_data_ref!(*self, |data| {
            let (reached, taken) = data.walk(keys);
            (reached.value(), taken)
        })
    }
}
