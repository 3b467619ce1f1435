//! Reads a JSON object into the nodes of a [packed](crate::value::packed) document.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::{number, scan, unescaped};
use crate::value::Value;
use crate::value::key::Tag;
use crate::value::packed::{Entry, Node};

/// A packed map has no index, so it may have only so many keys.
const MOST_KEYS: usize = 64;
/// Each level gathers its children on the stack, so there may be only so many.
const MOST_LEVELS: usize = 24;

/// Packs `text` with a copy of it into `arena`. It gives up on what is not an object within the bounds above, and on
/// malformed text, for which the general parser then gives the error.
pub(in crate::value) fn pack<'a>(text: &str, arena: &'a Bump) -> Option<Node<'a>> {
    let (text, mut root) = (&*arena.alloc_str(text), Node::Null);
    let end = Packer { text, arena }.value(0, MOST_LEVELS, &mut root)?;
    let is_whole = scan::token(text.as_bytes(), end).0 == text.len();
    (is_whole && matches!(root, Node::Map { .. })).then_some(root)
}

struct Packer<'a> {
    text: &'a str,
    arena: &'a Bump,
}

/// Each method takes a position, writes the value there to `out`, and returns the position after it.
impl<'a> Packer<'a> {
    #[inline(always)]
    fn value(&self, at: usize, levels_left: usize, out: &mut Node<'a>) -> Option<usize> {
        let bytes = self.text.as_bytes();
        match scan::token(bytes, at) {
            (start, b'"') => {
                let (end, is_escaped) = scan::string(bytes, start + 1).ok()?;
                *out = Node::Str(self.string(start + 1..end - 1, is_escaped));
                Some(end)
            }
            (start, b'{') => self.object(start, levels_left, out),
            (start, b'[') => self.array(start, levels_left, out),
            (start, first) => self.scalar(start, first, out),
        }
    }

    #[inline(always)]
    fn string(&self, range: std::ops::Range<usize>, is_escaped: bool) -> &'a str {
        let raw = &self.text[range];
        if is_escaped {
            unescaped(raw, self.arena)
        } else {
            raw
        }
    }

    #[inline(never)]
    fn scalar(&self, start: usize, first: u8, out: &mut Node<'a>) -> Option<usize> {
        let end = scan::value(self.text.as_bytes(), start, 0).ok()?;
        *out = match first {
            b't' | b'f' => Node::Bool(first == b't'),
            b'n' => Node::Null,
            _ => match number(&self.text[start..end]) {
                Value::Int(int) => Node::Int(int),
                Value::BigInt(int) => Node::BigInt(int),
                float => Node::Float(float.as_f64()?),
            },
        };
        Some(end)
    }

    #[inline(never)]
    fn array(&self, open: usize, levels_left: usize, out: &mut Node<'a>) -> Option<usize> {
        let (bytes, mut items) = (self.text.as_bytes(), SmallVec::<[Node<'a>; 16]>::new());
        let (mut at, mut more) = scan::open(bytes, open, b']', levels_left).ok()?;
        while more {
            items.push(Node::Null);
            let end = self.value(at, levels_left - 1, items.last_mut()?)?;
            (at, more) = scan::separator(bytes, end, b']').ok()?;
        }
        *out = Node::List(self.arena.alloc_slice_copy(&items));
        Some(at)
    }

    /// Of a repeated key the last value wins, in the place of the first.
    #[inline(never)]
    fn object(&self, open: usize, levels_left: usize, out: &mut Node<'a>) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let (mut entries, mut key_bits) = (SmallVec::<[Entry<'a>; 12]>::new(), 0);
        let (mut at, mut more) = scan::open(bytes, open, b'}', levels_left).ok()?;
        while more && entries.len() < MOST_KEYS {
            let member = scan::key(bytes, at).ok()?;
            let key = self.string(member.key, member.escaped);
            let (tag, value) = (Tag::of(key), Node::Null);
            let is_same = |entry: &Entry<'_>| entry.tag == tag && entry.key == key;
            let earlier = (key_bits & tag.bit() != 0).then(|| entries.iter().position(is_same));
            let position = earlier.flatten().unwrap_or_else(|| {
                entries.push(Entry { tag, value, key });
                entries.len() - 1
            });
            key_bits |= tag.bit();
            let end = self.value(member.value, levels_left - 1, &mut entries[position].value)?;
            (at, more) = scan::separator(bytes, end, b'}').ok()?;
        }
        let entries = self.arena.alloc_slice_copy(&entries);
        *out = Node::Map { key_bits, entries };
        (!more).then_some(at)
    }
}
