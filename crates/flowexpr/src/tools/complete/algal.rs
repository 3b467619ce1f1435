//! The place of the caret in the JSON text of an `algal` program.

use super::place::{Place, Wanted, in_string, is_word_char, string_end, word_end};
use crate::analysis::typing::probe::MARK;
use crate::dialects::algal::body_of;

/// An array or object that is still open.
struct Open<'s> {
    start: usize,
    /// What an array starts with. An object has none.
    op: Option<&'s str>,
    /// The commas so far, and the end of the last.
    commas: usize,
    item_start: usize,
}

pub(super) fn place(source: &str, offset: usize) -> Option<Place> {
    let (mut open, mut at, mut string) = (Vec::<Open<'_>>::new(), 0, None);
    while at < offset {
        match source.as_bytes()[at] {
            b'"' => {
                let Some(end) = string_end(source, at).filter(|&end| end < offset) else {
                    string = Some(at);
                    break;
                };
                if let Some(Open { op: Some(op), commas: 0, .. }) = open.last_mut() {
                    *op = &source[at + 1..end];
                }
                at = end;
            }
            bracket @ (b'[' | b'{') => {
                open.push(Open { start: at, op: (bracket == b'[').then_some(""), commas: 0, item_start: at + 1 });
            }
            b']' | b'}' => _ = open.pop(),
            b',' => {
                open.last_mut().into_iter().for_each(|last| (last.commas, last.item_start) = (last.commas + 1, at + 1))
            }
            _ => {}
        }
        at += 1;
    }
    let (call, around) = open.split_last()?;
    let start = string.unwrap_or_else(|| source[..offset].trim_end_matches(is_word_char).len());
    if open.iter().any(|open| open.op == Some("quote")) || !source[call.item_start..start].trim().is_empty() {
        return None;
    }
    let (word, quote) = string
        .map_or_else(|| (start..word_end(source, offset, is_word_char), None), |open| in_string(source, open, offset));
    let wanted = match (call.op?, call.commas) {
        (_, 0) => Wanted::Op,
        ("get", 1) => Wanted::Name,
        ("get", _) => Wanted::Key,
        _ => Wanted::Literal,
    };
    let lead = |call: &Open<'_>| &source[call.start..call.item_start];
    let own = if wanted == Wanted::Name { format!("\"{MARK}\"") } else { format!("{}\"{MARK}\"]", lead(call)) };
    // Of the calls around it only those that bind names matter, and a body comes last, so they are whole with it.
    let binders: Vec<_> =
        around.iter().filter(|call| call.op.and_then(body_of) == Some(call.commas)).map(lead).collect();
    let drafts = vec![format!("{}{own}{}", binders.concat(), "]".repeat(binders.len())), own];
    Some(Place { wanted, word, quote, drafts })
}
