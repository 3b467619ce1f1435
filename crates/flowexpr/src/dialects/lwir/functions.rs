//! Defines the functions that `lwir` expressions may call.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::{CANONICAL, STYLE, date};
use crate::error::Error;
use crate::ir::{DataFlow, Function, Intrinsic, Link, Portable, TextEffect};
use crate::runtime::{Done, Evaluated, Machine, Stop};
use crate::stdlib::strings::recase;
use crate::value::print::labelled_digest;
use crate::value::{Value, key_order};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::rescue("coalesce", (1, usize::MAX), coalesce)
        .acts_as(Intrinsic::Default)
        .flows(DataFlow::Fallback)
        .ported_as(Portable::Coalesce)
        .typed(&["T|null, others: U... -> T|U"])
        .described("The first argument that has a value and is not null. One that is missing or not ready is passed over. If none is left, no value.")
        .shown_by("coalesce(input.name, 'anonymous')", "\"anonymous\""),
    Function::unary("len", &|m, &input| {
        Ok(Value::Int(match input {
            Value::Str(_) => key_order::utf16_length(m.scan(input)?),
            Value::List(list) => list.len(),
            Value::Map(map) => map.len(),
            _ => return Err(input.is_not("a string, a list or a map").into()),
        } as i64))
    })
    .acts_as(Intrinsic::Length)
        .flows(DataFlow::Size)
    .ported_as(Portable::LengthInUnits)
    .typed(&["string|list[T]|map[T] -> int"])
    .described("The number of UTF-16 code units, elements or keys.")
    .shown_by("len('😀')", "2"),
    Function::unary("lower", &|m, &input| scalar_text(m, input).and_then(|text| recase(m, text, str::make_ascii_lowercase, str::to_lowercase)))
        .ported_as(Portable::Lower)
        .typed(&["scalar -> string"])
        .described("The text of a scalar, in lower case.")
        .shown_by("lower('YES')", "\"yes\""),
    Function::unary("upper", &|m, &input| scalar_text(m, input).and_then(|text| recase(m, text, str::make_ascii_uppercase, str::to_uppercase)))
        .ported_as(Portable::Upper)
        .typed(&["scalar -> string"])
        .described("The text of a scalar, in upper case.")
        .shown_by("upper(null)", "\"NULL\""),
    Function::unary("json", &|m, &input| match input {
        Value::Absent => Ok(input),
        _ => m.scratch.write(|out| Ok(m.printer(out, &STYLE).value(input)?)),
    })
    .ported_as(Portable::Json)
    .typed(&["T -> string"])
    .described("What `JSON.stringify` writes. No value stays no value.")
    .shown_by("json('a')", r#""\"a\"""#),
    Function::eager("sha256", (0, usize::MAX), &sha256)
        .with_text_effect(TextEffect::Word)
        .costs(8)
        .typed(&["T, more: U... -> string"])
        .described("The digest of the canonical JSON of the argument, or of the list of all the arguments.")
        .shown_by("sha256('abc')", "\"sha256:6cc43f858fbb763301637b5af970e2a46b46f461f27e5a0f41e009c59b827b25\""),
    Function::binary("hmac", &hmac)
        .costs(16)
        .typed(&["string|number, message: T -> string"])
        .described("HMAC-SHA-256 of the text of `message`, with the text of the first argument as the key.")
        .shown_by("hmac('key', '')", "\"sha256:5d5d139563c95b5967b9bd9a8c9b233a9dedb45072794cd232dc1b74832607d0\""),
    Function::unary("date", &|m, &input| {
        let instant = date::in_utc(m.scan(input)?).ok_or_else(|| Error::argument("the string is not a date").with_help("a date looks like `2027-01-02` or `2027-01-02T03:04:05Z`"))?;
        m.keep(&instant)
    })
    .costs(8)
    .typed(&["string -> string"])
    .described("An ISO 8601 date, with or without a time, as an instant in UTC. Without an offset it is UTC already.")
    .shown_by("date('2027-01-02 03:04+01:00')", "\"2027-01-02T02:04:00.000Z\""),
];

/// Replaces `value` by the first argument that is neither missing nor null. `was_found` is false if the first argument
/// missed.
fn coalesce<'a>(
    m: &mut Machine<'a>,
    value: &mut Value<'a>,
    mut was_found: bool,
    link: &'a Link,
) -> Done {
    let mut others = link.args.iter();
    while !was_found || matches!(value, Value::Null | Value::Absent) {
        let Some(next) = others.next() else {
            *value = Value::Absent;
            break;
        };
        was_found = match m.eval_into(next, value) {
            Err(Stop::Miss) => false,
            done => done.map(|()| true)?,
        };
    }
    Ok(())
}

/// Returns `value` as the text that a template would show, and pays for reading it.
fn text<'a>(m: &mut Machine<'a>, value: Value<'a>) -> Result<&'a str, Stop> {
    let text = if let Value::Str(_) = value {
        value
    } else {
        m.scratch
            .write(|out| Ok(m.printer(out, &STYLE).embedded(value)?))?
    };
    Ok(m.scan(text)?)
}

/// Does what [`text`] does, but refuses lists and maps.
fn scalar_text<'a>(m: &mut Machine<'a>, value: Value<'a>) -> Result<&'a str, Stop> {
    if let Value::List(_) | Value::Map(_) = value {
        Err(value.is_not("a scalar").into())
    } else {
        text(m, value)
    }
}

/// Refuses an absent value, which is JavaScript's `undefined`.
fn present(value: Value<'_>) -> Result<Value<'_>, Error> {
    if let Value::Absent = value {
        Err(value.is_not("a value"))
    } else {
        Ok(value)
    }
}

fn sha256<'a>(m: &mut Machine<'a>, &first: &Value<'a>, more: &[Value<'a>]) -> Evaluated<'a> {
    let all = std::iter::once(first).chain(more.iter().copied());
    all.clone().try_for_each(|value| present(value).map(drop))?;
    let subject = if more.is_empty() {
        first
    } else {
        m.collect(1 + more.len(), all)?
    };
    let mut json = String::new();
    m.printer(&mut json, &CANONICAL).value(subject)?;
    m.keep(&labelled_digest(&Sha256::digest(json)))
}

fn hmac<'a>(m: &mut Machine<'a>, &key: &Value<'a>, &message: &Value<'a>) -> Evaluated<'a> {
    if key.as_str().is_none() && key.as_f64().is_none() {
        return Err(key.is_not("a string or a number as the key").into());
    }
    let signer = Hmac::<Sha256>::new_from_slice(text(m, key)?.as_bytes())
        .expect("HMAC takes a key of any length");
    let signature = signer
        .chain_update(text(m, present(message)?)?)
        .finalize()
        .into_bytes();
    m.keep(&labelled_digest(&signature))
}
