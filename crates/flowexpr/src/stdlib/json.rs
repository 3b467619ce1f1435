//! Reads JSON from a string: all of it, or the part of a model's answer that is JSON.

use super::strings::pieces_of;
use crate::error::{Error, ErrorKind};
use crate::runtime::{Evaluated, Machine, Miss};
use crate::value::{Value, json, reading_price};

const FENCE: &str = "```";

pub(super) fn from_json<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let text = m.scan(input)?;
    if text.starts_with('\u{feff}') {
        return Err(Error::argument("invalid JSON: the text begins with a byte order mark").into());
    }
    read(m, text).map_err(|error| match error.kind() {
        ErrorKind::Syntax => Error::argument(error.message()).into(),
        _ => error.into(),
    })
}

pub(super) fn extract_json<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    let text = m.scan(input)?;
    if let Some(value) = read_if_json(m, text)? {
        return Ok(value);
    }
    if let Some(value) = fenced(m, text)? {
        return Ok(value);
    }
    m.meter.charge_bytes(text.len())?;
    let value = braced(text).map_or(Ok(None), |object| read_if_json(m, object))?;
    value.ok_or_else(|| m.miss(Miss::nothing("the string holds no JSON")))
}

/// Pays for and parses `text`. Text that is not JSON is a `syntax` error.
#[inline(always)]
fn read<'a>(m: &mut Machine<'a>, text: &'a str) -> Result<Value<'a>, Error> {
    // Every value but the first follows one of these, so their count bounds what is built.
    m.meter
        .charge_stored(3 * memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count())?;
    // A map starts with room for several entries, and escapes are decoded one by one.
    m.meter
        .charge_stored(4 * memchr::memchr_iter(b'{', text.as_bytes()).count())?;
    m.meter
        .charge_bytes(text.len())
        .and_then(|()| m.meter.charge(reading_price(text)))?;
    json::read_value(text, m.meter.limits, m.arena()).map_err(|error| match error.kind() {
        ErrorKind::Syntax if error.message().contains(json::HUGE_NUMBER) => {
            Error::overflow(error.message())
        }
        _ => error,
    })
}

/// Parses `text`, or returns `None` if it is not JSON.
#[inline(never)]
fn read_if_json<'a>(m: &mut Machine<'a>, text: &'a str) -> Result<Option<Value<'a>>, Error> {
    // Prose is turned away by its ends, so that it pays for no parse, and a number in it cannot overflow.
    let may_be_json = matches!(
        text.trim_ascii().as_bytes(),
        [b'{', .., b'}']
            | [b'[', .., b']']
            | [b'"', .., b'"']
            | [b'0'..=b'9']
            | [b'-' | b'0'..=b'9', .., b'0'..=b'9']
    ) || matches!(text.trim_ascii(), "true" | "false" | "null");
    if !may_be_json {
        return Ok(None);
    }
    match read(m, text) {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == ErrorKind::Syntax => m
            .meter
            .charge(Machine::DISCARDED_ERROR_PRICE)
            .map(|()| None),
        Err(error) => Err(error),
    }
}

/// Returns the value of the one fenced block that is JSON, and is marked as that or not at all.
fn fenced<'a>(m: &mut Machine<'a>, text: &'a str) -> Result<Option<Value<'a>>, Error> {
    m.meter.charge_bytes(4 * text.len())?;
    // An open block has its mark, and the offset at which its content starts.
    let mut found = None;
    let mut open = None;
    let mut offset = 0;
    for line in pieces_of(text, "\n") {
        m.meter.charge(2)?;
        let next_line = offset + line.len() + 1;
        match (open, line.trim().strip_prefix(FENCE)) {
            (None, Some(mark)) => open = Some((mark.trim_start(), next_line)),
            (Some((mark, start)), Some("")) => {
                open = None;
                if matches!(mark, "" | "json")
                    && let Some(value) = read_if_json(m, &text[start..offset])?
                    && found.replace(value).is_some()
                {
                    return Err(Error::argument(
                        "the string has several fenced blocks of JSON",
                    ));
                }
            }
            _ => {}
        }
        offset = next_line;
    }
    Ok(found)
}

/// Returns the text from the first `{` to the last `}`, unless it seems to be an element of a list.
fn braced(text: &str) -> Option<&str> {
    let start = text.find('{')?;
    let end = text.rfind('}')?;
    let count = |bracket| memchr::memchr_iter(bracket, &text.as_bytes()[..start]).count();
    text.get(start..=end).filter(|_| count(b'[') <= count(b']'))
}
