//! Applies the changes that one message makes to a text.
//!
//! A message may hold any number of them, and each counts its positions in the text that the last one left. In a rope
//! each costs a logarithm of the text's length.

use gen_lsp_types::{Position, Range, TextDocumentContentChangeEvent as Change};
use ropey::Rope;

pub fn apply(text: &str, changes: Vec<Change>) -> String {
    let mut rope = Rope::from_str(text);
    for change in changes {
        match change {
            Change::TextDocumentContentChangePartial(part) => {
                replace(&mut rope, part.range, &part.text)
            }
            Change::TextDocumentContentChangeWholeDocument(whole) => rope = Rope::from(whole.text),
        }
    }
    rope.into()
}

/// An edit may take half of a surrogate pair away. U+FFFD then stands for the half that the editor still has.
fn replace(rope: &mut Rope, range: Range, new: &str) {
    let start = units_before(rope, range.start);
    let end = units_before(rope, range.end).max(start);
    if start == end && new.is_empty() {
        return;
    }
    let [(first, splits_first), (last, splits_last)] = [start, end].map(|units| {
        let character = rope.utf16_cu_to_char(units);
        (character, rope.char_to_utf16_cu(character) < units)
    });
    let half = |is_split| if is_split { "\u{fffd}" } else { "" };
    rope.remove(first..last + usize::from(splits_last));
    rope.insert(
        first,
        &[half(splits_first), new, half(splits_last)].concat(),
    );
}

/// A position past the end of its line or of the text is that end.
fn units_before(rope: &Rope, Position { line, character }: Position) -> usize {
    let Some(text) = rope.get_line(line as usize) else {
        return rope.len_utf16_cu();
    };
    let from_end = text.chars_at(text.len_chars()).reversed();
    let line_break = from_end
        .take_while(|last| matches!(last, '\n' | '\r'))
        .count();
    let start = rope.char_to_utf16_cu(rope.line_to_char(line as usize));
    start + (character as usize).min(text.len_utf16_cu() - line_break)
}
