//! Filters that convert a value from one type to another.

use super::json::{extract_json, from_json};
use super::numbers::to_int;
use crate::base::float::parse_float;
use crate::error::Error;
use crate::ir::function::{DataFlow, Function, Intrinsic};
use crate::ir::portable::Portable;
use crate::runtime::numbers::{finite, int_overflow};
use crate::runtime::{Evaluated, Machine};
use crate::value::print::JSON;
use crate::value::{Value, reading_price};

pub(super) const FILTERS: &[Function] = &[
    Function::unary("type", &|_, &input| Ok(Value::Str(input.usable()?.type_name())))
        .acts_as(Intrinsic::TypeName)
        .flows(DataFlow::Peek)
        .typed(&["T -> string"])
        .described("`null`, `bool`, `int`, `float`, `string`, `list`, `map`, `timestamp` or `duration`.")
        .noted(r#""null" "bool" "int" "float" "string" "list" "map" "timestamp" "duration""#)
        .shown_by("1.0 | type", "\"float\""),
    Function::unary("string", &|m, &input| match input {
        Value::Str(_) => Ok(input),
        Value::Int(int) => m.keep(itoa::Buffer::new().format(int)),
        _ => m.scratch.write(|out| Ok(m.printer(out, &JSON).embedded(input.aside())?)),
    })
    .costs(2)
    .ported_as(Portable::Text)
    .typed(&["text -> string"])
    .described("The text of any value but null.")
    .shown_by("90m | string", "\"1h30m\""),
    Function::unary("int", &|m, &input| match input {
        Value::Str(text) => match m.scan(input)?.parse() {
            Ok(int) => Ok(Value::Int(int)),
            _ if is_digits(unsigned(text)) => Err(int_overflow().into()),
            _ => Err(Error::argument("the string is not an int").into()),
        },
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => Ok(to_int(input, |_| 0)?),
        _ => Err(input.is_not("a number or a string").into()),
    })
    .ported_as(Portable::Int)
    .typed(&["number|string -> int"])
    .described("A float without its fraction, or the int that a string of digits spells, with an optional sign.")
    .noted("cuts a float; a string must be digits")
    .shown_by("'-42' | int", "-42"),
    Function::unary("float", &float)
        .ported_as(Portable::Float)
        .typed(&["number|string -> float"])
        .described("The nearest float to a number, or to a string that spells a number literal with an optional sign.")
        .shown_by("'2.5e3' | float", "2500"),
    Function::unary("bool", &|_, &input| match input {
        Value::Bool(_) => Ok(input),
        Value::Str(text) if text.eq_ignore_ascii_case("true") => Ok(Value::Bool(true)),
        Value::Str(text) if text.eq_ignore_ascii_case("false") => Ok(Value::Bool(false)),
        Value::Str(_) => Err(Error::argument("the string is neither `true` nor `false`").into()),
        _ => Err(input.is_not("a bool or a string").into()),
    })
    .typed(&["bool|string -> bool"])
    .described("Reads `true` or `false`, in any letter case.")
    .noted(r#"only from "true" or "false""#)
    .shown_by("'True' | bool", "true"),
    Function::unary("timestamp", &|m, &input| Ok(Value::Timestamp(input.timestamp(m)?)))
        .typed(&["timestamp|string -> timestamp"])
        .described("Reads an RFC 3339 date and time, which must have an offset.")
        .noted("from RFC 3339 with an offset; a bare date needs parse_time")
        .shown_by("'2027-01-02T03:04:05.50+01:00' | timestamp", "\"2027-01-02T03:04:05.5+01:00\""),
    Function::unary("duration", &|m, &input| match input {
        Value::Duration(_) => Ok(input),
        Value::Str(_) => Ok(Value::Duration(m.scan(input)?.parse()?)),
        _ => Err(input.is_not("a duration or a string").into()),
    })
    .typed(&["duration|string -> duration"])
    .described("Reads a duration literal, with an optional `-`.")
    .noted(r#"from text like "1h30m""#)
    .shown_by("'90s' | duration", "\"1m30s\""),
    Function::unary("to_json", &|m, &input| m.scratch.write(|out| Ok(m.printer(out, &JSON).value(input)?)))
        .ported_as(Portable::Json)
        .typed(&["T -> string"])
        .described("Compact JSON text.")
        .shown_by("{a: [1, null]} | to_json", r#""{\"a\":[1,null]}""#),
    Function::unary("from_json", &from_json)
        .typed(&["string -> json"])
        .described("Reads strict JSON. Of a repeated key the last value wins.")
        .shown_by("('{\"ok\": true}' | from_json).ok", "true"),
    Function::unary("extract_json", &extract_json)
        .costs(4)
        .typed(&["string -> json"])
        .described("The JSON in a model's answer. That is the whole string; or else the one fenced block that is JSON and is marked `json` or not at all, of which several are an error; or else the text from the first `{` to the last `}`, unless a `[` is open before it. It is missing if none of these is JSON.")
        .noted(r#"JSON in prose or a fence, or missing: `(s | extract_json).label | default("")`"#)
        .shown_by(r#"'Sure! {"ok": true}' | extract_json"#, r#"{"ok":true}"#),
];

/// Returns `text` without a leading sign.
fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline(always)]
fn float<'a>(m: &mut Machine<'a>, &input: &Value<'a>) -> Evaluated<'a> {
    if let Some(float) = input.as_f64() {
        return Ok(Value::Float(float));
    }
    let text = m.scan(input).map_err(|error| {
        if input.as_str().is_some() {
            error
        } else {
            input.is_not("a number or a string")
        }
    })?;
    m.meter.charge(reading_price(text))?;
    // Rust's parser also reads `.5`, `5.`, `inf` and `nan`, which are no number literals.
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_literal = is_digit(text.len() - unsigned(text).len())
        && bytes
            .iter()
            .position(|&byte| byte == b'.')
            .is_none_or(|point| is_digit(point + 1));
    match parse_float(text) {
        Some(float) if is_literal => Ok(finite(float)?),
        _ => Err(Error::argument("the string is not a number").into()),
    }
}
