//! Builds a string in the arena from pieces that are known beforehand, so that each is copied only once.

use bumpalo::Bump;
use bumpalo::collections::String as ArenaString;

use crate::ir::Text;
use crate::value::Value;
use crate::value::print::Printer;

/// Returns `text` with its `holes` filled in. Each is a string or one of the [free ints](Printer::FREE_INTS), and the
/// caller has paid for the bytes.
#[inline(always)]
pub(crate) fn fill<'a, T>(text: &Text<T>, holes: &[Value<'_>], arena: &'a Bump) -> &'a str {
    let parts = text.parts.iter().map(|(before, _)| &**before).zip(holes);
    let longest = |(before, hole): (&str, &Value<'_>)| {
        before.len() + hole.as_str().map_or(Printer::FREE_BYTES, str::len)
    };
    let length = parts.clone().map(longest).sum::<usize>() + text.tail.len();
    let mut filled = ArenaString::with_capacity_in(length, arena);
    for (before, hole) in parts {
        push(&mut filled, before);
        match *hole {
            Value::Int(int) => push(&mut filled, itoa::Buffer::new().format(int as i32)),
            _ => push(&mut filled, hole.as_str().unwrap_or_default()),
        }
    }
    push(&mut filled, &text.tail);
    filled.into_bump_str()
}

/// Returns the pieces with `separator` between them. The caller has paid for the bytes.
#[inline(always)]
pub(crate) fn joined<'a>(pieces: &[&str], separator: &str, arena: &'a Bump) -> &'a str {
    let length = pieces
        .iter()
        .map(|piece| piece.len() + separator.len())
        .sum();
    let mut text = ArenaString::with_capacity_in(length, arena);
    for (position, piece) in pieces.iter().enumerate() {
        if position > 0 {
            push(&mut text, separator);
        }
        push(&mut text, piece);
    }
    text.into_bump_str()
}

/// Appends `piece`. A copy of a known length needs no call of `memcpy`, and what lies between holes is often tiny.
#[inline(always)]
pub(super) fn push(text: &mut ArenaString<'_>, piece: &str) {
    match piece.len() {
        0 => {}
        1 => text.push_str(&piece[..1]),
        2 => text.push_str(&piece[..2]),
        _ => text.push_str(piece),
    }
}
