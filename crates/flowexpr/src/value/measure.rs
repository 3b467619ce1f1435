//! How large a value is as compact JSON. Lists and maps remember, so nothing is measured twice.

use std::cell::OnceCell;
use std::sync::OnceLock;

use super::json::plain_prefix;
use super::print::{JSON, PLAIN_IN_ZMIJ, Style};
use super::{Data, List, Map, ToValue, Value, whole, with_values};
use crate::base::limits::Limits;

/// Each figure stops at its type's maximum.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// Bytes of text, with every number as a double.
    pub size: u32,
    pub nodes: u32,
    /// Of the strings and keys in it.
    pub longest_text: u32,
    pub longest_list: u16,
    pub widest_map: u16,
    /// Zero for a scalar.
    pub depth: u8,
}

fn narrow<T: TryFrom<usize>>(count: usize, max: T) -> T {
    count.try_into().unwrap_or(max)
}

impl Measure {
    /// Beyond any bound: what a value measures that is deeper than data may be.
    const BOTTOMLESS: Self =
        Self { size: 0, nodes: 0, longest_text: 0, longest_list: 0, widest_map: 0, depth: u8::MAX };

    pub fn of(value: Value<'_>) -> Self {
        Self::within(value, Limits::DEFAULT.depth).unwrap_or(Self::BOTTOMLESS)
    }

    #[inline(always)]
    pub(super) fn remembered(
        local: Option<&OnceCell<Self>>,
        shared: Option<&OnceLock<Self>>,
        take: impl FnOnce() -> Option<Self>,
    ) -> Option<Self> {
        if let Some(known) = local.and_then(OnceCell::get).or(shared.and_then(OnceLock::get)) {
            return Some(*known);
        }
        let measure = take()?;
        local.map(|cell| cell.set(measure));
        shared.map(|cell| cell.set(measure));
        Some(measure)
    }

    #[inline(always)]
    fn within(value: Value<'_>, room: usize) -> Option<Self> {
        Some(match value {
            Value::List(list) => return Self::of_list(list, room),
            Value::Map(map) => return Self::of_map(map, room),
            Value::Str(text) => Self::of_text(text),
            Value::Null | Value::Bool(true) => Self::scalar(4),
            Value::Bool(false) => Self::scalar(5),
            _ => Self::scalar(match value.as_f64().and_then(whole) {
                Some(int) => usize::from(int < 0) + 1 + int.unsigned_abs().checked_ilog10().unwrap_or(0) as usize,
                None => printed_size(value.aside()),
            }),
        })
    }

    fn of_list(list: List<'_>, room: usize) -> Option<Self> {
        list.measure(|| {
            let mut sum = Self { longest_list: narrow(list.len(), u16::MAX), ..Self::container(list.len()) };
            with_values!(list, |items| for item in items {
                sum = sum.holding(Self::within(item, room.checked_sub(1)?)?);
            });
            Some(sum)
        })
    }

    fn of_map(map: Map<'_>, room: usize) -> Option<Self> {
        map.measure(|| {
            let start = Self { widest_map: narrow(map.len(), u16::MAX), ..Self::container(map.len()) };
            map.iter().try_fold(start, |sum, (key, item)| {
                let key = Self::of_text(key);
                let key = Self { nodes: 0, size: key.size.saturating_add(1), ..key };
                Some(sum.holding(key).holding(Self::within(item, room.checked_sub(1)?)?))
            })
        })
    }

    #[inline]
    fn of_text(text: &str) -> Self {
        Self { longest_text: narrow(text.len(), u32::MAX), ..Self::scalar(quoted_size(text)) }
    }

    #[inline]
    fn scalar(size: usize) -> Self {
        Self { size: narrow(size, u32::MAX), nodes: 1, ..Self::default() }
    }

    #[inline]
    fn container(count: usize) -> Self {
        Self { depth: 1, ..Self::scalar(1 + count.max(1)) }
    }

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
    pub fn json_size_within(&self, max: usize) -> Option<usize> {
        let add = |size: usize, part: &Self| Some(size + part.json_size_within(max.checked_sub(size)?)?);
        match self {
            Self::List(items) => items.iter().try_fold(1 + items.len().max(1), add),
            Self::Map(map) => {
                map.iter().try_fold(1 + map.len().max(1), |size, (key, value)| add(size + quoted_size(key) + 1, value))
            }
            Self::Opaque(object) if let Some(Ok(shown)) = object.shown().as_ref().map(Self::copy_of) => {
                shown.json_size_within(max)
            }
            scalar => Some(Measure::of(scalar.to_value()).size as usize),
        }
        .filter(|&size| size <= max)
    }
}

/// Of a scalar that is no whole number.
fn printed_size(value: Value<'_>) -> usize {
    match value {
        Value::Float(float) if PLAIN_IN_ZMIJ.contains(&float.abs()) => zmij::Buffer::new().format_finite(float).len(),
        _ => Style { doubles: true, ..JSON }.print(value).map_or(0, |text| text.len()),
    }
}

fn quoted_size(text: &str) -> usize {
    let (bytes, mut size) = (text.as_bytes(), text.len() + 2);
    let mut at = plain_prefix(bytes, 0);
    while let Some(special) = bytes.get(at) {
        size += if matches!(special, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c) { 1 } else { 5 };
        at = plain_prefix(bytes, at + 1);
    }
    size
}
