//! Shortens values and source text, and makes them safe for one line of a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use super::SecretTexts;
use crate::value::Value;
use crate::value::print::PrintStyle;

const VALUE_BYTES: usize = 200;
const SOURCE_BYTES: usize = 100;
const CUT: &str = "…";

/// Escapes the characters that would move the cursor or reorder the line.
pub(super) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// Puts source text on one line. A long text loses its middle, since the stages of a chain differ
/// only at the end.
pub(super) fn source(text: &str, secrets: &SecretTexts) -> String {
    let text = &*secrets.mask(text);
    let joined = |text: &str| visible(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
    if text.len() <= SOURCE_BYTES {
        return joined(text);
    }
    let head = SOURCE_BYTES / 2;
    let tail = text.len() - SOURCE_BYTES / 2;
    [
        joined(&text[..text.floor_char_boundary(head)]),
        joined(&text[text.floor_char_boundary(tail)..]),
    ]
    .join(CUT)
}

/// Writes the start of `value` as JSON. It takes no longer for a large value.
pub(super) fn value(value: Value<'_>, style: &PrintStyle, secrets: &SecretTexts) -> String {
    let mut out = String::new();
    write_value(value, style, secrets, &mut out);
    if out.len() > VALUE_BYTES {
        out.truncate(out.floor_char_boundary(VALUE_BYTES - CUT.len()));
        out.push_str(CUT);
    }
    out
}

fn write_value(value: Value<'_>, style: &PrintStyle, secrets: &SecretTexts, out: &mut String) {
    let printed = |scalar: Value<'_>| {
        style
            .print(scalar)
            .unwrap_or_else(|_| format!("<{}>", value.described()))
    };
    match value.shown() {
        Value::Absent => out.push_str("absent"),
        Value::List(list) => write_entries(
            ['[', ']'],
            list.iter().map(|item| (None, item)),
            style,
            secrets,
            out,
        ),
        Value::Map(map) => write_entries(
            ['{', '}'],
            map.iter().map(|(key, item)| (Some(key), item)),
            style,
            secrets,
            out,
        ),
        Value::Str(text) => {
            let length = text.floor_char_boundary(VALUE_BYTES + 4);
            let mut start = secrets.mask_start(text, length);
            // Masks can make the start so short that nothing else would show the cut.
            if let Cow::Owned(start) = &mut start
                && length < text.len()
            {
                start.push_str(CUT);
            }
            out.push_str(&visible(&printed(Value::Str(&start))));
        }
        Value::Opaque(number) if number.not_finite().is_some() => out.push_str(&number.describe()),
        Value::Null | Value::Bool(_) => out.push_str(&printed(value)),
        scalar => out.push_str(&visible(&secrets.mask(&printed(scalar)))),
    }
}

fn write_entries<'a>(
    [open, close]: [char; 2],
    entries: impl Iterator<Item = (Option<&'a str>, Value<'a>)>,
    style: &PrintStyle,
    secrets: &SecretTexts,
    out: &mut String,
) {
    out.push(open);
    for (position, (key, item)) in entries.enumerate() {
        if out.len() > VALUE_BYTES {
            return;
        }
        out.push_str(if position > 0 { ", " } else { "" });
        if let Some(key) = key {
            write_value(Value::Str(key), style, secrets, out);
            out.push_str(": ");
        }
        write_value(item, style, secrets, out);
    }
    out.push(close);
}
