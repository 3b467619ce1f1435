//! Reads messages from the client.
//!
//! The library's own reader refuses half of a surrogate pair, which an editor's text may hold, and does not tell
//! malformed JSON from JSON that is no message. The protocol has an error for each.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

pub enum Incoming {
    Message(Message),
    /// The server waits for no response, and must not answer even a malformed one.
    Response,
    Malformed(Malformed),
}

/// Why what the client sent is no message.
pub struct Malformed {
    code: ErrorCode,
    /// The id of the request that it was meant as, or null.
    id: Value,
    message: String,
}

impl Malformed {
    /// Answers the client. The library's responses cannot have a null id.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({"code": self.code as i32, "message": self.message});
        let body = json!({"jsonrpc": "2.0", "id": self.id, "error": error}).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}

/// Gives what comes next, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    Ok(read_body(input)?.map(|mut body| {
        replace_lone_surrogates(&mut body);
        parse(&String::from_utf8_lossy(&body)).unwrap_or_else(Incoming::Malformed)
    }))
}

/// Without a length there is no telling where the next message starts, so that is an error.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for line in input.by_ref().lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None => {
                let length =
                    length.ok_or_else(|| io::Error::other("a message has no `Content-Length`"))?;
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                return Ok((body.len() as u64 == length).then_some(body));
            }
        }
    }
    Ok(None)
}

fn parse(body: &str) -> Result<Incoming, Malformed> {
    let value: Value = serde_json::from_str(body).map_err(|error| Malformed {
        code: ErrorCode::ParseError,
        id: Value::Null,
        message: format!("the message is not JSON: {error}"),
    })?;
    let has = |key| value.get(key).is_some();
    if !has("method") && (has("result") || has("error")) {
        return Ok(Incoming::Response);
    }
    // A request whose id the library cannot hold would otherwise pass for a notification, and get no answer.
    let id = value.get("id").cloned();
    let message = match id {
        Some(_) => serde_json::from_value(value).map(Message::Request),
        None if value.is_object() => serde_json::from_value(value).map(Message::Notification),
        None => Err(serde::de::Error::custom("it is no object")),
    };
    message.map(Incoming::Message).map_err(|_| Malformed {
        code: ErrorCode::InvalidRequest,
        id: id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default(),
        message: "a message must be an object with a `method`, and an `id` must be a string or a 32-bit integer".into(),
    })
}

/// Puts U+FFFD in place of each half of a surrogate pair that stands alone in `json`, as an escape or in the three
/// bytes that UTF-8 would give it. Both take one UTF-16 unit, so every position stays as the editor counts it.
fn replace_lone_surrogates(json: &mut [u8]) {
    let escaped_unit = |rest: &[u8]| {
        let digits = str::from_utf8(rest.strip_prefix(b"\\u")?.get(..4)?).ok()?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = json
        .get(at..)
        .and_then(|rest| memchr::memchr2(b'\\', 0xED, rest))
    {
        at += skipped;
        let rest = &mut json[at..];
        at += match (escaped_unit(rest), &*rest) {
            (Some(0xD800..0xDC00), _)
                if matches!(escaped_unit(&rest[6..]), Some(0xDC00..0xE000)) =>
            {
                12
            }
            (Some(0xD800..0xE000), _) => overwrite(rest, br"\ufffd"),
            (None, [0xED, 0xA0..0xC0, 0x80..0xC0, ..]) => overwrite(rest, "\u{fffd}".as_bytes()),
            // This passes over an escaped backslash too.
            _ => 2,
        };
    }
}

/// Writes `new` over the start of `bytes`, and returns its length.
fn overwrite(bytes: &mut [u8], new: &[u8]) -> usize {
    bytes[..new.len()].copy_from_slice(new);
    new.len()
}
