//! Iterating over a list in the form in which it is stored, so that a loop does not test the form of each element.

use std::ops::Range;
use std::slice;

use super::{AnyRef, Data, HostList, Node, ToValue, Value};

/// Runs `$work` with `$values` bound to an iterator over a list's values. A loop in it is compiled for prepared data
/// and for built lists apart from the rest, so it does not ask each element for its form.
macro_rules! with_values {
    ($list:expr, |$values:pat_param| $work:expr) => {
        match $list.elements() {
            $crate::value::Elements::Stored(items) if !$crate::base::features::IS_TINY => {
                let $values = items.map($crate::value::ToValue::to_value);
                $work
            }
            $crate::value::Elements::Packed(items) if $crate::value::FAVOURS_SPEED => {
                let $values = items.map($crate::value::ToValue::to_value);
                $work
            }
            $crate::value::Elements::Built(items) if !$crate::base::features::IS_TINY => {
                let $values = items.copied();
                $work
            }
            others => {
                let $values = others.map($crate::value::AnyRef::value);
                $work
            }
        }
    };
}
pub(crate) use with_values;

/// As [`with_values`], for a loop that looks into the elements: it is given each as a [`DataRef`](super::DataRef).
macro_rules! with_data_refs {
    ($list:expr, |$refs:pat_param| $work:expr) => {
        match $list.elements() {
            $crate::value::Elements::Stored($refs) if !$crate::base::features::IS_TINY => $work,
            $crate::value::Elements::Packed($refs) if $crate::value::FAVOURS_SPEED => $work,
            $crate::value::Elements::Json($refs) if $crate::value::FAVOURS_SPEED => $work,
            $crate::value::Elements::Built(items) if $crate::value::FAVOURS_SPEED => {
                let $refs = items.copied();
                $work
            }
            others => {
                let $refs = others.map($crate::value::AnyRef::value);
                $work
            }
        }
    };
}
pub(crate) use with_data_refs;

/// An iterator over the elements of a list, with a variant for each form of storage.
#[derive(Clone)]
pub enum Elements<'a> {
    Built(slice::Iter<'a, Value<'a>>),
    Stored(slice::Iter<'a, Data>),
    Packed(slice::Iter<'a, Node<'a>>),
    Json(slice::Iter<'a, serde_json::Value>),
    Host(&'a dyn HostList, Range<usize>),
}

impl<'a> Elements<'a> {
    #[inline(never)]
    pub(super) fn get(&self, index: usize) -> Option<Value<'a>> {
        match self {
            Self::Built(items) => items.as_slice().get(index).copied(),
            Self::Stored(items) => items.as_slice().get(index).map(ToValue::to_value),
            Self::Packed(items) => items
                .as_slice()
                .get(index)
                .map(|item| AnyRef::Packed(item).value()),
            Self::Json(items) => items
                .as_slice()
                .get(index)
                .map(|item| AnyRef::Json(item).value()),
            Self::Host(host, range) => host.element(range.clone().nth(index)?),
        }
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = AnyRef<'a>;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next(&mut self) -> Option<AnyRef<'a>> {
        match self {
            Self::Built(items) => items.next().map(|item| AnyRef::Value(*item)),
            Self::Stored(items) => items.next().map(AnyRef::Stored),
            Self::Packed(items) => items.next().map(AnyRef::Packed),
            Self::Json(items) => items.next().map(AnyRef::Json),
            // A host's list may shrink during the loop, which must still yield the length that it promised.
            Self::Host(host, range) => range
                .next()
                .map(|at| AnyRef::Value(host.element(at).unwrap_or(Value::Null))),
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Built(items) => items.size_hint(),
            Self::Stored(items) => items.size_hint(),
            Self::Packed(items) => items.size_hint(),
            Self::Json(items) => items.size_hint(),
            Self::Host(_, range) => range.size_hint(),
        }
    }
}

impl ExactSizeIterator for Elements<'_> {}
