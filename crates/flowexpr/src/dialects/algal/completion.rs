//! Finds what belongs at the caret in the half-written JSON text of a program.

use super::compile::body_of;
use crate::analysis::typing::marker::MARKER;
use crate::syntax::notation::{
    CompletionPoint, Wanted, in_string, is_word_char, string_end, word_end,
};

/// An array or object that is still open.
struct OpenBracket<'s> {
    start: usize,
    /// The string that an array starts with. An object has none.
    op: Option<&'s str>,
    commas: usize,
    /// The offset just after the last comma or the opening bracket.
    item_start: usize,
}

/// Follows the brackets up to `offset`. The op of the innermost array and the position in it say what is wanted.
pub(super) fn scan(source: &str, offset: usize) -> Option<CompletionPoint> {
    let mut open = Vec::<OpenBracket<'_>>::new();
    let mut at = 0;
    let mut string = None;
    while at < offset {
        match source.as_bytes()[at] {
            b'"' => {
                let Some(end) = string_end(source, at).filter(|&end| end < offset) else {
                    string = Some(at);
                    break;
                };
                if let Some(OpenBracket {
                    op: Some(op),
                    commas: 0,
                    ..
                }) = open.last_mut()
                {
                    *op = &source[at + 1..end];
                }
                at = end;
            }
            bracket @ (b'[' | b'{') => {
                open.push(OpenBracket {
                    start: at,
                    op: (bracket == b'[').then_some(""),
                    commas: 0,
                    item_start: at + 1,
                });
            }
            b']' | b'}' => _ = open.pop(),
            b',' => {
                if let Some(last) = open.last_mut() {
                    last.commas += 1;
                    last.item_start = at + 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    let (call, around) = open.split_last()?;
    let start = string.unwrap_or_else(|| source[..offset].trim_end_matches(is_word_char).len());
    if open.iter().any(|open| open.op == Some("quote"))
        || !source[call.item_start..start].trim().is_empty()
    {
        return None;
    }
    let (word, quote) = string.map_or_else(
        || (start..word_end(source, offset, is_word_char), None),
        |open| in_string(source, open, offset),
    );
    let wanted = match (call.op?, call.commas) {
        (_, 0) => Wanted::Callee,
        ("get", 1) => Wanted::Name,
        ("get", _) => Wanted::Key,
        _ => Wanted::Literal,
    };
    let lead = |call: &OpenBracket<'_>| &source[call.start..call.item_start];
    let own = if wanted == Wanted::Name {
        format!("\"{MARKER}\"")
    } else {
        format!("{}\"{MARKER}\"]", lead(call))
    };
    // Only the enclosing calls that bind names matter. A body is their last argument, so a bracket completes each.
    let binders: Vec<_> = around
        .iter()
        .filter(|call| call.op.and_then(body_of) == Some(call.commas))
        .map(lead)
        .collect();
    let drafts = vec![
        format!("{}{own}{}", binders.concat(), "]".repeat(binders.len())),
        own,
    ];
    Some(CompletionPoint {
        wanted,
        word,
        quote,
        drafts,
    })
}
