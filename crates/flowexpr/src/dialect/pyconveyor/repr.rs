//! Values as Python prints them.

use crate::value::print::{self, Style, push_hex, write_pointed_float};

pub(super) static JSON: Style = Style { float: write_pointed_float::<16>, ..print::JSON };

pub(super) static TEXT: Style = Style {
    null: "None",
    embedded_null: Some(""),
    bools: ["False", "True"],
    comma: ", ",
    colon: ": ",
    quote: |text| if text.contains('\'') && !text.contains('"') { '"' } else { '\'' },
    escape,
    ..JSON
};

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
            _ => out.push(next),
        }
    }
}
