//! Chooses the plainest style in which a string survives every YAML reader.

use std::fmt::Write;

use super::new_line;

/// Where a string goes.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    /// The string must stay on one line, as a key must.
    OneLine,
    /// The string is in a list or a map, where further lines may follow at this depth.
    Nested { depth: usize },
}

/// Writes `text` without quotes, as a block or in double quotes. `was_bare` says that the author wrote this very text
/// without quotes, so whatever type it reads as is intended.
pub(super) fn write(out: &mut String, text: &str, was_bare: bool, place: Placement) {
    match place {
        _ if fits_plain(text) && (was_bare || !may_read_as_another_type(text)) => {
            out.push_str(text)
        }
        Placement::Nested { depth } if fits_literal(text) => literal(out, text, depth),
        _ => double_quoted(out, text),
    }
}

/// Whether `c` is a control character, a line break to YAML 1.1, or a character that YAML does not allow in a file.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}'
        )
}

/// Whether YAML's syntax allows `text` without quotes.
fn fits_plain(text: &str) -> bool {
    let starts_well = match text.as_bytes() {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    starts_well
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
}

/// Whether some reader may take `text` for something other than a string. Readers differ, so this is true of whatever
/// starts like a number or a date, and of every special word.
fn may_read_as_another_type(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "~", "null", "true", "false", "yes", "no", "on", "off", "y", "n", "=", "<<", ".", ".inf",
        ".nan",
    ];
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    unsigned
        .strip_prefix('.')
        .unwrap_or(unsigned)
        .starts_with(|c: char| c.is_ascii_digit() || matches!(c, '_' | '.'))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(unsigned))
}

/// Whether `text` has several lines, and a reader can work out their indentation and the final line break from a bare
/// `|` or `|-`.
fn fits_literal(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains(|c| needs_escape(c) && !matches!(c, '\n' | '\t'))
        && !text.split('\n').any(|line| line.ends_with([' ', '\t']))
}

fn literal(out: &mut String, text: &str, depth: usize) {
    out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
    for line in text.lines() {
        new_line(out, if line.is_empty() { 0 } else { depth });
        out.push_str(line);
    }
}

fn double_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(c) => _ = write!(out, "\\u{:04X}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out.push('"');
}
