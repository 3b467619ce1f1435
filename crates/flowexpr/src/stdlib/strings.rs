//! Filters on strings.

use super::version::SemanticVersion;
use crate::error::Error;
use crate::ir::{Affix, Function, Intrinsic, Portable, TextEffect};
use crate::runtime::{Evaluated, Machine};
use crate::value::print::{JSON, Printer};
use crate::value::{ListBuilder, Value, with_values};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("upper", &|m, &input| recase(m, input.string()?, str::make_ascii_uppercase, str::to_uppercase))
        .ported_as(Portable::Upper)
        .typed(&["string -> string"])
        .described("In upper case, by Unicode's full mapping.")
        .shown_by("'straße' | upper", "\"STRASSE\""),
    Function::unary("lower", &|m, &input| recase(m, input.string()?, str::make_ascii_lowercase, str::to_lowercase))
        .ported_as(Portable::Lower)
        .typed(&["string -> string"])
        .described("In lower case, by Unicode's full mapping.")
        .shown_by("'YES' | lower", "\"yes\""),
    Function::unary("trim", &|m, &input| {
        let text = input.string()?;
        let trimmed = trim(text);
        m.meter.charge_bytes(text.len() - trimmed.len())?;
        Ok(Value::Str(trimmed))
    })
    .ported_as(Portable::Trim)
    .typed(&["string -> string"])
    .described("Without Unicode white space at either end.")
    .shown_by("' ok\\n' | trim", "\"ok\""),
    Function::binary("starts_with", &|m, &input, &prefix| Ok(Value::Bool(Affix::Prefix.is_in(input.string()?, m.scan(prefix)?))))
        .acts_as(Intrinsic::Affix(Affix::Prefix))
        .typed(&["string, prefix: string -> bool"])
        .described("Whether it begins with `prefix`.")
        .shown_by("'refs/tags/v1' | starts_with('refs/tags/')", "true"),
    Function::binary("ends_with", &|m, &input, &suffix| Ok(Value::Bool(Affix::Suffix.is_in(input.string()?, m.scan(suffix)?))))
        .acts_as(Intrinsic::Affix(Affix::Suffix))
        .typed(&["string, suffix: string -> bool"])
        .described("Whether it ends with `suffix`.")
        .shown_by("'scan.pdf' | ends_with('.pdf')", "true"),
    Function::binary("strip_prefix", &|m, &input, &prefix| {
        let text = input.string()?;
        Ok(Value::Str(text.strip_prefix(m.scan(prefix)?).unwrap_or(text)))
    })
    .ported_as(Portable::StripPrefix)
    .typed(&["string, prefix: string -> string"])
    .described("Without `prefix`, once, if it begins with that.")
    .shown_by("'refs/heads/main' | strip_prefix('refs/heads/')", "\"main\""),
    Function::binary("strip_suffix", &|m, &input, &suffix| {
        let text = input.string()?;
        Ok(Value::Str(text.strip_suffix(m.scan(suffix)?).unwrap_or(text)))
    })
    .ported_as(Portable::StripSuffix)
    .typed(&["string, suffix: string -> string"])
    .described("Without `suffix`, once, if it ends with that.")
    .shown_by("'scan.pdf' | strip_suffix('.pdf')", "\"scan\""),
    Function::eager("pad_left", (2, 2), &|m, &input, args| pad(m, input, args, Affix::Prefix))
        .typed(&["string, width: int, fill: string -> string"])
        .described("With enough of `fill`, which is one code point, before it to be `width` code points long.")
        .noted(r#"on a string: `n | string | pad_left(3, "0")`"#)
        .shown_by("'7' | pad_left(3, '0')", "\"007\""),
    Function::eager("pad_right", (2, 2), &|m, &input, args| pad(m, input, args, Affix::Suffix))
        .typed(&["string, width: int, fill: string -> string"])
        .described("With enough of `fill`, which is one code point, after it to be `width` code points long.")
        .shown_by("'ok' | pad_right(4, '.')", "\"ok..\""),
    Function::unary("lines", &|m, &input| {
        let mut lines = ListBuilder::new(4, m.arena());
        for line in m.scan(input)?.lines() {
            m.meter.charge_stored(2)?;
            *lines.next_entry() = Value::Str(line);
        }
        Ok(lines.finish())
    })
    .typed(&["string -> list[string]"])
    .described("The lines, which end at LF or CRLF. A line end at the very end starts no further line.")
    .shown_by(r"'a\r\nb\n' | lines", r#"["a","b"]"#),
    Function::binary("split", &|m, &input, &separator| {
        let text = m.scan(input)?;
let separator = m.scan(separator)?;
        let mut pieces = ListBuilder::new(4, m.arena());
        for piece in pieces_of(text, non_empty(separator, "the separator")?) {
            m.meter.charge_stored(2)?;
            *pieces.next_entry() = Value::Str(piece);
        }
        Ok(pieces.finish())
    })
    .ported_as(Portable::Split)
    .typed(&["string, separator: string -> list[string]"])
    .described("The pieces between occurrences of `separator`, empty ones too. The separator may not be empty.")
    .shown_by("'a,,b' | split(',')", r#"["a","","b"]"#),
    Function::binary("join", &|m, &input, &separator| {
        let list = input.list()?;
let separator = separator.string()?;
        m.meter.charge((list.len() as u64).saturating_mul(2 + Printer::price(separator.len())))?;
        m.scratch.write(|out| {
            with_values!(list, |values| for (position, item) in values.enumerate() {
                if position > 0 {
                    push_short(out, separator);
                }
                m.printer(out, &JSON).embedded(item)?;
            });
            Ok(())
        })
    })
    .with_text_effect(TextEffect::Join)
    .ported_as(Portable::Join)
    .typed(&["list[text], separator: string -> string"])
    .described("The text of each element, with `separator` between them.")
    .shown_by("[1, 'b'] | join('-')", "\"1-b\""),
    Function::eager("replace", (2, 2), &|m, &input, args| {
        let text = m.scan(input)?;
let old = m.scan(args[0])?;
let new = args[1].string()?;
        if let ([_], [_]) = (old.as_bytes(), new.as_bytes()) {
            // The standard library swaps one byte for another many at a time.
            m.meter.charge(Printer::price(text.len()))?;
            return m.keep(&text.replace(old, new));
        }
        m.scratch.write(|out| {
            for (position, piece) in pieces_of(text, non_empty(old, "the text to replace")?).enumerate() {
                let new = if position > 0 { new } else { "" };
                m.meter.charge(1 + Printer::price(new.len() + piece.len()))?;
                out.extend([new, piece]);
            }
            Ok(())
        })
    })
    .ported_as(Portable::Replace)
    .typed(&["string, old: string, new: string -> string"])
    .described("With `new` for every occurrence of `old`, which may not be empty.")
    .noted("literal, all")
    .shown_by("'a b c' | replace(' ', '-')", "\"a-b-c\""),
    Function::binary("compare_version", &|m, &input, &other| {
        let left = input.string()?;
let right = other.string()?;
        m.meter.charge_bytes(4 * (left.len() + right.len()))?;
        Ok(Value::Int(SemanticVersion::parse(left)?.compare(&SemanticVersion::parse(right)?) as i64))
    })
    .typed(&["string, other: string -> int"])
    .described("-1, 0 or 1 as the version is before, equal to or after `other`. A version is an optional `v` and whole numbers joined by dots; absent numbers are 0. A pre-release after `-` and a build after `+` count as in Semantic Versioning 2.0.")
    .noted(r#"-1, 0 or 1, by semver; "v" is allowed"#)
    .shown_by("'v1.10' | compare_version('1.9.3')", "1"),
];

/// Changes the letter case of `text`: in place with `on_ascii` if it is ASCII, and otherwise with `on_any`.
#[inline(always)]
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

/// Fills the input up to a width, at the given `end`.
fn pad<'a>(m: &mut Machine<'a>, input: Value<'a>, args: &[Value<'a>], end: Affix) -> Evaluated<'a> {
    let text = m.scan(input)?;
    let width = args[0].int()?;
    let fill = args[1].string()?;
    let width = u64::try_from(width).map_err(|_| Error::argument("the width is negative"))?;
    if fill.parse::<char>().is_err() {
        return Err(Error::argument("the fill is not exactly one code point").into());
    }
    let lacking = width.saturating_sub(text.chars().count() as u64);
    if lacking == 0 {
        return Ok(input);
    }
    m.meter
        .charge(lacking.saturating_mul(fill.len() as u64) / 4 + 1 + Printer::price(text.len()))?;
    let (before, after) = if end == Affix::Prefix {
        ("", text)
    } else {
        (text, "")
    };
    m.scratch.write(|out| {
        out.push_str(before);
        (0..lacking).for_each(|_| push_short(out, fill));
        out.push_str(after);
        Ok(())
    })
}

/// Trims as `str::trim` does, but decodes no characters if both ends turn out to be plain ASCII.
#[inline(always)]
fn trim(text: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    let trimmed = text.trim_ascii();
    if is_plain(trimmed.as_bytes().first()) && is_plain(trimmed.as_bytes().last()) {
        trimmed
    } else {
        trimmed.trim()
    }
}

/// Appends `text`. Separators are mostly one or two bytes, and a copy of a known length needs no call of `memcpy`.
#[inline(always)]
fn push_short(out: &mut String, text: &str) {
    match text.len() {
        1 => out.push_str(&text[..1]),
        2 => out.push_str(&text[..2]),
        _ => out.push_str(text),
    }
}

fn non_empty<'t>(text: &'t str, what: &str) -> Result<&'t str, Error> {
    if text.is_empty() {
        Err(Error::argument(format!("{what} is empty")))
    } else {
        Ok(text)
    }
}

/// Splits as `str::split` does, with a searcher that is quick to set up and quick on long texts.
pub(crate) fn pieces_of<'t>(text: &'t str, separator: &str) -> impl Iterator<Item = &'t str> {
    let mut rest = Some(text);
    let length = separator.len();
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
