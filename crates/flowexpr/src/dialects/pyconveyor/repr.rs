//! Prints values as Python does.

use crate::value::print::{self, PrintStyle, push_hex, write_pointed_float};

/// This style writes JSON with Python's floats.
pub(super) static JSON: PrintStyle = PrintStyle {
    float: write_pointed_float::<16>,
    ..print::JSON
};

/// This style writes a value into a template. Lists and maps look as Python's `repr` shows them.
pub(super) static TEXT: PrintStyle = PrintStyle {
    null: "None",
    embedded_null: Some(""),
    bools: ["False", "True"],
    comma: ", ",
    colon: ": ",
    quote: |text| {
        if text.contains('\'') && !text.contains('"') {
            '"'
        } else {
            '\''
        }
    },
    escape,
    consults_unicode: true,
    follows_host: true,
    ..JSON
};

/// Appends `text` to `out`, escaped as Python's `repr` does between two `quote`s.
fn escape(text: &str, quote: char, out: &mut String) {
    for next in text.chars() {
        match next {
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\0'..='\u{1f}' | '\u{7f}'..='\u{a0}' | '\u{ad}' => {
                out.push_str("\\x");
                push_hex(&[next as u8], out);
            }
            _ if next == quote || next == '\\' => out.extend(['\\', next]),
            '\u{100}'.. if !is_printable(next) => {
                let bytes = u32::from(next).to_be_bytes();
                let (prefix, bytes) = if next <= '\u{ffff}' {
                    ("\\u", &bytes[2..])
                } else {
                    ("\\U", &bytes[..])
                };
                out.push_str(prefix);
                push_hex(bytes, out);
            }
            _ => out.push(next),
        }
    }
}

/// Returns whether `next` is outside the Unicode categories C and Z. Rust's `escape_debug` escapes the same ones, and
/// also a combining mark that starts a string, so the character is tested after a space.
fn is_printable(next: char) -> bool {
    let mut after_space = [b' '; 5];
    let length = 1 + next.encode_utf8(&mut after_space[1..]).len();
    str::from_utf8(&after_space[..length])
        .is_ok_and(|text| text.escape_debug().nth(1) == Some(next))
}
