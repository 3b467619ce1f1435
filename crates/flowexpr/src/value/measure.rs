//! How large a value is as compact JSON. Lists and maps remember, so nothing is measured twice.

use std::cell::OnceCell;
use std::sync::OnceLock;

use super::print::{JSON, Style};
use super::{Value, whole};
use crate::data::json::plain_prefix;
use crate::limits::Limits;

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

    #[inline]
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

    fn within(value: Value<'_>, room: usize) -> Option<Self> {
        let container =
            |count: usize| Self { size: narrow(1 + count.max(1), u32::MAX), nodes: 1, depth: 1, ..Self::default() };
        let scalar = |size: usize| Self { size: narrow(size, u32::MAX), nodes: 1, ..Self::default() };
        match value {
            Value::List(list) => list.measure(|| {
                let start = Self { longest_list: narrow(list.len(), u16::MAX), ..container(list.len()) };
                list.iter().try_fold(start, |sum, item| Some(sum.holding(Self::within(item, room.checked_sub(1)?)?)))
            }),
            Value::Map(map) => map.measure(|| {
                let start = Self { widest_map: narrow(map.len(), u16::MAX), ..container(map.len()) };
                map.iter().try_fold(start, |sum, (key, item)| {
                    let key =
                        Self { nodes: 0, longest_text: narrow(key.len(), u32::MAX), ..scalar(quoted_size(key) + 1) };
                    Some(sum.holding(key).holding(Self::within(item, room.checked_sub(1)?)?))
                })
            }),
            Value::Str(text) => Some(Self { longest_text: narrow(text.len(), u32::MAX), ..scalar(quoted_size(text)) }),
            Value::Null | Value::Bool(true) => Some(scalar(4)),
            _ => Some(scalar(match value.as_f64().and_then(whole) {
                Some(int) => itoa::Buffer::new().format(int).len(),
                None => Style { doubles: true, ..JSON }.print(value).map_or(0, |text| text.len()),
            })),
        }
    }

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

fn quoted_size(text: &str) -> usize {
    let (bytes, mut size) = (text.as_bytes(), text.len() + 2);
    let mut at = plain_prefix(bytes, 0);
    while let Some(special) = bytes.get(at) {
        size += if matches!(special, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c) { 1 } else { 5 };
        at = plain_prefix(bytes, at + 1);
    }
    size
}
