//! The keys of maps and paths, prepared so that a lookup rarely compares text.
//!
//! A key has a 16-byte tag that identifies a short name, so comparing two keys takes two word comparisons. A key in a
//! program also remembers the last two positions at which it was found, because records of one kind list their keys in
//! the same order.

use std::fmt;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

use compact_str::CompactString;

use crate::base::key_path::Segment;
use crate::base::span::Span;

/// Two words that identify a text of up to 15 bytes, and tell most longer ones apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tag(u64, u64);

impl Tag {
    /// A text of this many bytes or more may share its tag with another.
    pub(super) const LONG: u64 = 16;
    /// This tag matches no text.
    const NONE: Self = Self(0, u64::MAX);
    /// This tag marks an entry that is listed, but that no lookup may find.
    pub(super) const SHADOWED: Self = Self(u64::MAX, 1);

    /// Packs the length and the first and last bytes of `text`.
    #[inline]
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let length = (bytes.len() as u64).min(Self::LONG) << 56;
        // The first and last bytes overlap, and so cover a short text without a loop.
        if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            Self(
                u64::from_le_bytes(*first),
                u64::from_le_bytes(*last) >> 8 | length,
            )
        } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            Self(
                u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32,
                length,
            )
        } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
            Self(
                u64::from(u32::from_le_bytes([first, bytes[bytes.len() / 2], last, 0])),
                length,
            )
        } else {
            Self(0, 0)
        }
    }

    /// Hashes the tag to one of 32 bits.
    #[inline]
    pub fn bit(self) -> u32 {
        1 << ((self.0 ^ self.1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59)
    }

    /// Whether equal tags mean equal texts.
    #[inline]
    pub fn is_exact(self) -> bool {
        self.1 < Self::LONG << 56
    }
}

/// Compares as `==` does, but saves the call of `memcmp` for short texts.
#[inline(always)]
pub(crate) fn same_text(left: &str, right: &str) -> bool {
    left.len() == right.len()
        && if left.len() < Tag::LONG as usize {
            Tag::of(left) == Tag::of(right)
        } else {
            left == right
        }
}

/// A key of a map, with its tag.
#[derive(Clone)]
pub(crate) struct Name {
    pub tag: Tag,
    text: CompactString,
}

impl Name {
    #[inline]
    pub fn new(text: &str) -> Self {
        Self {
            tag: Tag::of(text),
            text: text.into(),
        }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether this is `text`, whose tag is `tag`.
    #[inline(always)]
    pub fn is(&self, tag: Tag, text: &str) -> bool {
        self.tag == tag && (tag.is_exact() || self.text == text)
    }

    #[inline(always)]
    pub fn is_text(&self, text: &str) -> bool {
        self.is(Tag::of(text), text)
    }
}

/// One literal segment of a path: a key of a map, an index of a list, or either.
pub struct Key {
    /// The name's tag if that identifies it, and otherwise a tag that matches nothing.
    pub(super) exact_tag: Tag,
    /// The [bit](Tag::bit) of the name's tag, or zero if it has no name.
    pub(super) bit: u32,
    name: Option<CompactString>,
    index: Option<i64>,
    /// The position at which the name was last found, which a lookup tries first.
    hint: AtomicU32,
    /// The previous hint, which serves a program that sees records of two kinds.
    former_hint: AtomicU32,
    /// Threads that kept rewriting the hint would fight over its cache line, so it may change only so often.
    hint_changes: AtomicU8,
    id: u32,
    pub(crate) span: Span,
}

impl Key {
    #[inline(always)]
    pub(crate) fn new(name: Option<&str>, index: Option<i64>, id: u32, span: Span) -> Self {
        let tag = name.map(Tag::of);
        let (hint, former_hint, hint_changes) = Default::default();
        Self {
            exact_tag: tag.filter(|tag| tag.is_exact()).unwrap_or(Tag::NONE),
            bit: tag.map_or(0, Tag::bit),
            name: name.map(CompactString::new),
            index,
            hint,
            former_hint,
            hint_changes,
            id,
            span,
        }
    }

    pub(crate) fn segment(&self) -> Segment {
        self.name()
            .map_or(Segment::Index(self.index.unwrap_or(0)), |name| {
                Segment::Key(name.into())
            })
    }

    /// Copies the key without its hints.
    pub(crate) fn without_hints(&self) -> Self {
        Self::new(self.name(), self.index, self.id, self.span)
    }

    /// The name that this key reads in a map.
    #[inline]
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index that this key reads in a list. A negative one counts from the end.
    pub fn index(&self) -> Option<i64> {
        self.index
    }

    /// The position that this key reads in a list of `length` elements.
    #[inline]
    pub fn position_in(&self, length: usize) -> Option<usize> {
        position_in(self.index?, length)
    }

    /// A number below [`Program::key_count`](crate::Program::key_count), under which a host can keep its own form of the key.
    pub fn id(&self) -> usize {
        self.id as usize
    }

    /// Whether this key has the name `text`.
    #[inline(always)]
    pub(crate) fn is(&self, text: &str) -> bool {
        let tag = Tag::of(text);
        tag == self.exact_tag || !tag.is_exact() && self.name() == Some(text)
    }

    #[inline(always)]
    pub(super) fn hint(&self) -> usize {
        self.hint.load(Relaxed) as usize
    }

    #[inline(always)]
    pub(super) fn former_hint(&self) -> usize {
        self.former_hint.load(Relaxed) as usize
    }

    /// Makes `position` the hint, unless the hint has already changed too often.
    #[inline]
    pub(super) fn remember(&self, position: usize) {
        let changes = self.hint_changes.load(Relaxed);
        if changes < 16 && position != self.hint() {
            self.hint_changes.store(changes + 1, Relaxed);
            self.former_hint.store(self.hint() as u32, Relaxed);
            self.hint.store(position as u32, Relaxed);
        }
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => name.fmt(f),
            None => self.index.unwrap_or(0).fmt(f),
        }
    }
}

/// The position of `index`, counted from the end if it is negative.
#[inline]
pub(crate) fn position_in(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 {
        index + length as i64
    } else {
        index
    })
    .ok()
    .filter(|&at| at < length)
}
