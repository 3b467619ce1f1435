//! Writes the indented JSON of `toJSON`.

use std::iter::repeat_n;

use super::coerce::{NUMBER_PRICE, TEXT};
use crate::error::Error;
use crate::value::Value;
use crate::value::meter::Meter;
use crate::value::print::{PrintStyle, Printer, escape_json};

static SCALARS: PrintStyle = PrintStyle { escape, ..TEXT };

/// Appends `value`, with one member on each line.
pub(super) fn write(
    value: Value<'_>,
    out: &mut String,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    Writer { out, meter }.value(value, 0)
}

struct Writer<'w, 'm> {
    out: &'w mut String,
    meter: &'w mut Meter<'m>,
}

impl Writer<'_, '_> {
    fn value(&mut self, value: Value<'_>, depth: usize) -> Result<(), Error> {
        match value {
            Value::List(list) => self.container(
                ['[', ']'],
                list.iter().map(|element| (None, element)),
                depth,
            ),
            Value::Map(map) => self.container(
                ['{', '}'],
                map.iter().map(|(key, value)| (Some(key), value)),
                depth,
            ),
            // NaN and the infinities are written as their words, though that is no JSON.
            Value::Opaque(_) => Printer::new(self.out, &SCALARS, self.meter).embedded(value),
            _ => Printer::new(self.out, &SCALARS, self.meter).value(value),
        }
    }

    fn container<'v>(
        &mut self,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<&'v str>, Value<'v>)>,
        depth: usize,
    ) -> Result<(), Error> {
        self.meter.limits.enter(depth)?;
        self.out.push(open);
        let start = self.out.len();
        for (key, member) in members {
            if self.out.len() > start {
                self.out.push(',');
            }
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                self.value(Value::Str(key), depth)?;
                self.out.push_str(": ");
            }
            self.value(member, depth + 1)?;
        }
        if self.out.len() > start {
            self.new_line(depth)?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) -> Result<(), Error> {
        self.meter
            .charge(NUMBER_PRICE + Printer::price(2 * depth))?;
        self.out.push('\n');
        self.out.extend(repeat_n("  ", depth));
        Ok(())
    }
}

/// Escapes what JSON must, and the three line breaks outside ASCII.
fn escape(text: &str, _quote: char, out: &mut String) {
    let mut start = 0;
    for at in memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes()) {
        let (escaped, length) = match text.as_bytes()[at..] {
            [0xc2, 0x85, ..] => ("\\u0085", 2),
            [0xe2, 0x80, 0xa8, ..] => ("\\u2028", 3),
            [0xe2, 0x80, 0xa9, ..] => ("\\u2029", 3),
            _ => continue,
        };
        escape_json(&text[start..at], out);
        out.push_str(escaped);
        start = at + length;
    }
    escape_json(&text[start..], out);
}
