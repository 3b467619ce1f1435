//! Strings.

use std::cmp::Ordering;

use crate::error::Error;
use crate::eval::{Evaluated, Machine};
use crate::function::Function;
use crate::value::print::{JSON, Printer};
use crate::value::{ListBuilder, Value};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("upper", |m, &input| recase(m, input.string()?, str::make_ascii_uppercase, str::to_uppercase))
        .typed(&["string -> string"])
        .described("In upper case, by Unicode's full mapping.")
        .shown_by("'straße' | upper", "\"STRASSE\""),
    Function::unary("lower", |m, &input| recase(m, input.string()?, str::make_ascii_lowercase, str::to_lowercase))
        .typed(&["string -> string"])
        .described("In lower case, by Unicode's full mapping.")
        .shown_by("'YES' | lower", "\"yes\""),
    Function::unary("trim", |m, &input| {
        let (text, trimmed) = (input.string()?, input.string()?.trim());
        m.meter.charge_bytes(text.len() - trimmed.len())?;
        Ok(Value::Str(trimmed))
    })
    .typed(&["string -> string"])
    .described("Without Unicode white space at either end.")
    .shown_by("' ok\\n' | trim", "\"ok\""),
    Function::binary("starts_with", |m, &input, &prefix| Ok(Value::Bool(input.string()?.starts_with(m.scan(prefix)?))))
        .typed(&["string, prefix: string -> bool"])
        .described("Whether it begins with `prefix`.")
        .shown_by("'refs/tags/v1' | starts_with('refs/tags/')", "true"),
    Function::binary("ends_with", |m, &input, &suffix| Ok(Value::Bool(input.string()?.ends_with(m.scan(suffix)?))))
        .typed(&["string, suffix: string -> bool"])
        .described("Whether it ends with `suffix`.")
        .shown_by("'scan.pdf' | ends_with('.pdf')", "true"),
    Function::binary("split", |m, &input, &separator| {
        let (text, separator) = (m.scan(input)?, m.scan(separator)?);
        let mut pieces = ListBuilder::new(4, m.arena());
        for piece in pieces_of(text, non_empty(separator, "the separator")?) {
            m.meter.charge_stored(2)?;
            pieces.push(Value::Str(piece));
        }
        Ok(pieces.finish())
    })
    .typed(&["string, separator: string -> list[string]"])
    .described("The pieces between occurrences of `separator`, empty ones too. The separator may not be empty.")
    .shown_by("'a,,b' | split(',')", r#"["a","","b"]"#),
    Function::binary("join", |m, &input, &separator| {
        let (list, separator) = (input.list()?, separator.string()?);
        m.meter.charge((list.len() as u64).saturating_mul(2 + Printer::price(separator.len())))?;
        m.scratch.write(|out| {
            for (position, item) in list.iter().enumerate() {
                out.push_str(if position > 0 { separator } else { "" });
                m.printer(out, &JSON).embedded(item)?;
            }
            Ok(())
        })
    })
    .typed(&["list[text], separator: string -> string"])
    .described("The text of each element, with `separator` between them.")
    .shown_by("[1, 'b'] | join('-')", "\"1-b\""),
    Function::eager("replace", (2, 2), |m, &input, args| {
        let (text, old, new) = (m.scan(input)?, m.scan(args[0])?, args[1].string()?);
        m.scratch.write(|out| {
            for (position, piece) in pieces_of(text, non_empty(old, "the text to replace")?).enumerate() {
                let new = if position > 0 { new } else { "" };
                m.meter.charge(1 + Printer::price(new.len() + piece.len()))?;
                out.extend([new, piece]);
            }
            Ok(())
        })
    })
    .typed(&["string, old: string, new: string -> string"])
    .described("With `new` for every occurrence of `old`, which may not be empty.")
    .shown_by("'a b c' | replace(' ', '-')", "\"a-b-c\""),
    Function::binary("compare_version", |m, &input, &other| {
        let (left, right) = (input.string()?, other.string()?);
        m.meter.charge_bytes(4 * (left.len() + right.len()))?;
        Ok(Value::Int(compare_versions(version(left)?, version(right)?) as i64))
    })
    .typed(&["string, other: string -> int"])
    .described("-1, 0 or 1 as the version is before, equal to or after `other`. A version is an optional `v` and whole numbers joined by dots; absent numbers are 0.")
    .shown_by("'v1.10' | compare_version('1.9.3')", "1"),
];

pub(crate) fn recase<'a>(
    m: &mut Machine<'a>,
    text: &str,
    on_ascii: fn(&mut str),
    on_any: fn(&str) -> String,
) -> Evaluated<'a> {
    m.meter.charge_bytes(text.len())?;
    if text.is_ascii() {
        let copy = m.arena().alloc_str(text);
        on_ascii(copy);
        return Ok(Value::Str(copy));
    }
    // Outside ASCII each character is looked up, and may become three.
    m.meter.charge_bytes(6 * text.len())?;
    m.keep(&on_any(text))
}

fn non_empty<'t>(text: &'t str, what: &str) -> Result<&'t str, Error> {
    if text.is_empty() { Err(Error::argument(format!("{what} is empty"))) } else { Ok(text) }
}

/// As `str::split`, with a searcher that is quick to set up and quick on long texts.
pub(crate) fn pieces_of<'t>(text: &'t str, separator: &str) -> impl Iterator<Item = &'t str> {
    let (mut rest, length) = (Some(text), separator.len());
    std::iter::from_fn(move || {
        let text = rest?;
        let found = match separator.as_bytes() {
            &[byte] => memchr::memchr(byte, text.as_bytes()),
            bytes => memchr::memmem::find(text.as_bytes(), bytes),
        };
        rest = found.map(|at| &text[at + length..]);
        Some(&text[..found.unwrap_or(text.len())])
    })
}

/// The numbers of a version, without leading zeros.
fn version(text: &str) -> Result<impl Iterator<Item = &str>, Error> {
    let numbers = text.strip_prefix('v').unwrap_or(text).split('.');
    if numbers.clone().all(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())) {
        return Ok(numbers.map(|number| number.trim_start_matches('0')));
    }
    Err(Error::argument("the string is not a version").with_help("a version looks like `1.10.2` or `v2`"))
}

fn compare_versions<'t>(mut left: impl Iterator<Item = &'t str>, mut right: impl Iterator<Item = &'t str>) -> Ordering {
    loop {
        let (left, right) = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (left, right) => (left.unwrap_or_default(), right.unwrap_or_default()),
        };
        if left != right {
            return (left.len(), left).cmp(&(right.len(), right));
        }
    }
}
