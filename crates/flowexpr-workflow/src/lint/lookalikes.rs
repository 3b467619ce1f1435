//! Recognises the characters that word processors, web pages and wrong encodings leave in a file, where they pass for
//! plain ones. A finding names them, since the user cannot see them.

use std::borrow::Cow;

/// Whether `c` looks like a space or like nothing, but is an ordinary character to YAML and JSON.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(stand_in(c), Some("" | " "))
}

/// Names the first invisible character of `text`.
pub(crate) fn invisible_in(text: &str) -> Option<String> {
    text.chars().find(|&c| is_invisible(c)).map(name)
}

/// What the author meant by `c`, if it is a lookalike.
fn stand_in(c: char) -> Option<&'static str> {
    match c {
        '\t' | '\n' | '\r' | ' '..='~' => None,
        '\0'
        | '\u{1a}'
        | '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'
        | '\u{feff}' => Some(""),
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some("\n"),
        '“' | '”' | '„' => Some("\""),
        '‘' | '’' => Some("'"),
        '：' => Some(":"),
        // A no-break space in a single-byte encoding is decoded as the replacement character.
        _ => (c.is_whitespace() || c == char::REPLACEMENT_CHARACTER).then_some(" "),
    }
}

/// `text` with each lookalike replaced by what it passes for.
pub(crate) fn cleaned(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| stand_in(c).is_some()) {
        return Cow::Borrowed(text);
    }
    let mut clean = String::with_capacity(text.len());
    for c in text.chars() {
        match stand_in(c) {
            Some(plain) => clean.push_str(plain),
            None => clean.push(c),
        }
    }
    Cow::Owned(clean)
}

/// The first lookalike outside the text of a value or a comment, with its offset. There it breaks the syntax.
pub(crate) fn first_in_syntax(text: &str) -> Option<(usize, char)> {
    let mut in_value = false;
    let mut in_string = false;
    let mut previous = '\n';
    for (at, c) in text.char_indices() {
        if stand_in(c).is_some() && (c == '\0' || !in_value && !in_string) {
            return Some((at, c));
        }
        match c {
            '\n' | '\r' => (in_value, in_string) = (false, false),
            '"' if previous != '\\' => (in_value, in_string) = (false, !in_string),
            '#' => in_value = true,
            ' ' if previous == ':' => in_value = true,
            _ => {}
        }
        previous = c;
    }
    None
}

/// `c` as a message names it.
pub(crate) fn name(c: char) -> String {
    let sort = match (c, stand_in(c)) {
        ('\0', _) => {
            return "a NUL character, as UTF-16 without a byte order mark and UTF-32 do".to_owned();
        }
        ('\u{a0}', _) => "a no-break space",
        ('\u{feff}', _) => "a byte order mark",
        (char::REPLACEMENT_CHARACTER, _) => "a character that was lost in decoding",
        (_, Some("")) => "an invisible character",
        (_, Some(" " | "\n")) => "unusual white space",
        _ => "typographic punctuation",
    };
    format!("{sort} (U+{:04X})", u32::from(c))
}
