//! The size of a value as compact JSON, for dialects that bound their data by contract.
//!
//! Lists and maps cache their measure, so no value is measured twice.

use std::cell::OnceCell;
use std::sync::OnceLock;

use super::json::plain_prefix;
use super::print::{JSON, PLAIN_IN_ZMIJ, PrintStyle};
use super::{Data, List, Map, ToValue, Value, whole, with_values};
use crate::base::limits::Limits;

/// The size and shape of a value. Each figure saturates at the maximum of its type.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// The bytes of its JSON text, with every number written as a double.
    pub size: u32,
    /// The number of values in it, itself included.
    pub nodes: u32,
    /// The bytes in its longest string or key.
    pub longest_text: u32,
    pub longest_list: u16,
    pub widest_map: u16,
    /// The levels of lists and maps, which is zero for a scalar.
    pub depth: u8,
}

/// The most that a contract allows. A size is that of compact JSON.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Bounds {
    /// The size of a context.
    pub context_bytes: usize,
    /// The size of a result. No value on the way to it has a lower bound.
    pub result_bytes: usize,
    /// The bytes in a string or a key.
    pub text_bytes: usize,
    /// The elements of a list.
    pub list_length: usize,
    /// The entries of a map.
    pub map_length: usize,
    /// The levels of lists and maps.
    pub depth: usize,
    /// The budget of a run.
    pub fuel: usize,
}

impl Bounds {
    /// Lists the bounds in the order of their fields.
    pub(crate) fn to_data(self) -> Data {
        let all = [
            self.context_bytes,
            self.result_bytes,
            self.text_bytes,
            self.list_length,
            self.map_length,
            self.depth,
            self.fuel,
        ];
        Data::list(all.map(|bound| Data::from(bound as u64)).to_vec())
    }
}

/// Converts `count` to a smaller integer type, saturating at `max`.
fn narrow<T: TryFrom<usize>>(count: usize, max: T) -> T {
    count.try_into().unwrap_or(max)
}

impl Measure {
    /// The measure of a value that is nested more deeply than data may be. Its depth exceeds any bound.
    const TOO_DEEP: Self = Self {
        size: 0,
        nodes: 0,
        longest_text: 0,
        longest_list: 0,
        widest_map: 0,
        depth: u8::MAX,
    };

    pub fn of(value: Value<'_>) -> Self {
        Self::within(value, Limits::DEFAULT.depth).unwrap_or(Self::TOO_DEEP)
    }

    /// Returns the measure from whichever cache is given, and fills that cache with `compute` if it is empty. A list or
    /// map in the arena has a `local` cache, and one that threads share has a `shared` one.
    #[inline(always)]
    pub(super) fn remembered(
        local: Option<&OnceCell<Self>>,
        shared: Option<&OnceLock<Self>>,
        compute: impl FnOnce() -> Option<Self>,
    ) -> Option<Self> {
        if let Some(known) = local
            .and_then(OnceCell::get)
            .or(shared.and_then(OnceLock::get))
        {
            return Some(*known);
        }
        let measure = compute()?;
        local.map(|cell| cell.set(measure));
        shared.map(|cell| cell.set(measure));
        Some(measure)
    }

    /// Measures `value`, or returns `None` if it has more than `levels_left` levels.
    #[inline(always)]
    fn within(value: Value<'_>, levels_left: usize) -> Option<Self> {
        Some(match value {
            Value::List(list) => return Self::of_list(list, levels_left),
            Value::Map(map) => return Self::of_map(map, levels_left),
            Value::Str(text) => Self::of_text(text),
            Value::Null | Value::Bool(true) => Self::scalar(4),
            Value::Bool(false) => Self::scalar(5),
            _ => Self::scalar(match value.as_f64().and_then(whole) {
                Some(int) => {
                    usize::from(int < 0)
                        + 1
                        + int.unsigned_abs().checked_ilog10().unwrap_or(0) as usize
                }
                None => printed_size(value.aside()),
            }),
        })
    }

    fn of_list(list: List<'_>, levels_left: usize) -> Option<Self> {
        list.measure(|| {
            let mut sum = Self {
                longest_list: narrow(list.len(), u16::MAX),
                ..Self::container(list.len())
            };
            with_values!(list, |items| for item in items {
                sum = sum.holding(Self::within(item, levels_left.checked_sub(1)?)?);
            });
            Some(sum)
        })
    }

    fn of_map(map: Map<'_>, levels_left: usize) -> Option<Self> {
        map.measure(|| {
            let start = Self {
                widest_map: narrow(map.len(), u16::MAX),
                ..Self::container(map.len())
            };
            map.iter().try_fold(start, |sum, (key, item)| {
                let key = Self::of_text(key);
                let key = Self {
                    nodes: 0,
                    size: key.size.saturating_add(1),
                    ..key
                };
                Some(
                    sum.holding(key)
                        .holding(Self::within(item, levels_left.checked_sub(1)?)?),
                )
            })
        })
    }

    #[inline]
    fn of_text(text: &str) -> Self {
        Self {
            longest_text: narrow(text.len(), u32::MAX),
            ..Self::scalar(quoted_size(text))
        }
    }

    #[inline]
    fn scalar(size: usize) -> Self {
        Self {
            size: narrow(size, u32::MAX),
            nodes: 1,
            ..Self::default()
        }
    }

    /// The measure of the brackets and commas around `count` elements.
    #[inline]
    fn container(count: usize) -> Self {
        Self {
            depth: 1,
            ..Self::scalar(1 + count.max(1))
        }
    }

    /// Adds the measure of one more element or key to that of a list or map.
    #[inline(always)]
    fn holding(self, part: Self) -> Self {
        Self {
            size: self.size.saturating_add(part.size),
            nodes: self.nodes.saturating_add(part.nodes),
            longest_text: self.longest_text.max(part.longest_text),
            longest_list: self.longest_list.max(part.longest_list),
            widest_map: self.widest_map.max(part.widest_map),
            depth: self.depth.max(part.depth.saturating_add(1)),
        }
    }
}

impl Data {
    /// The bytes of this value as compact JSON, unless that is more than `max`. It stops counting there.
    #[doc(hidden)]
    pub fn json_size_within(&self, max: usize) -> Option<usize> {
        let add =
            |size: usize, part: &Self| Some(size + part.json_size_within(max.checked_sub(size)?)?);
        match self {
            Self::List(items) => items.iter().try_fold(1 + items.len().max(1), add),
            Self::Map(map) => map
                .iter()
                .try_fold(1 + map.len().max(1), |size, (key, value)| {
                    add(size + quoted_size(key) + 1, value)
                }),
            Self::Opaque(object)
                if let Some(Ok(shown)) = object.shown().as_ref().map(Self::copy_of) =>
            {
                shown.json_size_within(max)
            }
            scalar => Some(Measure::of(scalar.to_value()).size as usize),
        }
        .filter(|&size| size <= max)
    }
}

/// The length of the JSON text of a scalar that is not a whole number.
fn printed_size(value: Value<'_>) -> usize {
    match value {
        Value::Float(float) if PLAIN_IN_ZMIJ.contains(&float.abs()) => {
            zmij::Buffer::new().format_finite(float).len()
        }
        _ => PrintStyle {
            doubles: true,
            ..JSON
        }
        .print(value)
        .map_or(0, |text| text.len()),
    }
}

/// The length of `text` as a JSON string, with its quotes and escapes.
fn quoted_size(text: &str) -> usize {
    let (bytes, mut size) = (text.as_bytes(), text.len() + 2);
    let mut at = plain_prefix(bytes, 0);
    while let Some(special) = bytes.get(at) {
        size += if matches!(special, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c) {
            1
        } else {
            5
        };
        at = plain_prefix(bytes, at + 1);
    }
    size
}
