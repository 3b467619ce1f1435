//! Rough reading of text that the parser has refused. It knows brackets and quotes, and nothing else.

use crate::dialects::flow::tokens::{is_name_byte, is_reserved};

/// Yields the offsets and bytes of `text` that are outside all brackets and strings. A bracket that closes none is among
/// them. The scan ends at a string that is never closed.
fn outermost(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut bytes = text.bytes().enumerate();
    let mut depth = 0_usize;
    std::iter::from_fn(move || {
        loop {
            let (at, byte) = bytes.next()?;
            match byte {
                b'"' | b'\'' | b'`' => loop {
                    match bytes.next()?.1 {
                        b'\\' => _ = bytes.next(),
                        next if next == byte => break,
                        _ => {}
                    }
                },
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth > 0 => depth -= 1,
                _ if depth == 0 => return Some((at, byte)),
                _ => {}
            }
        }
    })
}

/// Returns what stands between the bracket that `text` starts with and the one that closes it.
pub(super) fn inside(text: &str) -> Option<&str> {
    let closer = match text.bytes().next()? {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        _ => return None,
    };
    let (end, found) = outermost(&text[1..]).find(|(_, byte)| b")]}".contains(byte))?;
    (found == closer).then(|| &text[1..=end])
}

/// Splits `text` at the first `separator` that is outside brackets and strings, and trims both sides.
pub(super) fn split_once<'t>(text: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    let (at, _) =
        outermost(text).find(|&(at, _)| text.as_bytes()[at..].starts_with(separator.as_bytes()))?;
    Some((text[..at].trim(), text[at + separator.len()..].trim()))
}

/// Splits `text` at each `separator` that is outside brackets and strings.
pub(super) fn split<'t>(mut text: &'t str, separator: &str) -> Vec<&'t str> {
    let mut pieces = Vec::new();
    while let Some((piece, rest)) = split_once(text, separator) {
        pieces.push(piece);
        text = rest;
    }
    pieces.push(text.trim());
    pieces
}

/// Returns the letters, digits and underscores that `text` starts with.
pub(super) fn leading_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| is_name_byte(byte)).count()]
}

pub(super) fn is_name(text: &str) -> bool {
    leading_word(text) == text
        && text.starts_with(|first: char| !first.is_ascii_digit())
        && !is_reserved(text)
}

/// Returns what is between the quotes, if `text` is one string.
pub(super) fn unquoted(text: &str) -> Option<&str> {
    let quote = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    text[1..]
        .strip_suffix(quote)
        .filter(|inside| !inside.contains(quote))
}

/// Returns whether `text` is an operand with keys and filters alone, so that no operator beside it can split it.
pub(super) fn is_tight(text: &str) -> bool {
    let is_plain = |piece| outermost(piece).all(|(_, byte)| is_name_byte(byte) || byte == b'.');
    !text.contains("||") && split(text, "|").into_iter().all(is_plain)
}

/// Puts `text` in parentheses if it needs them to stay one operand between `before` and `after`.
pub(super) fn fitted(before: &str, text: &str, after: &str) -> String {
    let needs_parentheses = if after.starts_with('.')
        && !text.ends_with([')', ']'])
        && split_once(text, "|").is_some()
    {
        // A key after the name of a filter would become part of that name.
        true
    } else {
        let before = before.trim_end();
        let after = after.trim_start();
        let last_word = &before[before.len()
            - before
                .bytes()
                .rev()
                .take_while(|&byte| is_name_byte(byte))
                .count()..];
        let is_loose = |word| matches!(word, "and" | "or" | "if" | "else") && !has_loose_word(text);
        let opens =
            before.is_empty() || before.ends_with(['(', '[', '{', ',', ':']) || is_loose(last_word);
        let closes = after.is_empty()
            || after.starts_with([')', ']', '}', ','])
            || is_loose(leading_word(after));
        !(opens && closes || is_tight(text))
    };
    if needs_parentheses {
        format!("({text})")
    } else {
        text.to_owned()
    }
}

/// Returns whether `text` has an operator that binds no tighter than `and`.
fn has_loose_word(text: &str) -> bool {
    [" and ", " or ", " if ", "&&", "||", "?"]
        .iter()
        .any(|word| split_once(text, word).is_some())
}
