//! Filters that make text safe for another language, and digests.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::strings::pieces_of;
use crate::error::Error;
use crate::ir::{Function, Portable, TextEffect};
use crate::runtime::{Evaluated, Machine};
use crate::value::Value;
use crate::value::print::{Printer, labelled_digest, push_hex};

/// The bytes that `url_encode` escapes: all but the unreserved characters of RFC 3986.
pub(crate) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) const FILTERS: &[Function] = &[
    Function::unary("url_encode", &|m, &input| {
        encode(m, input, 3, |text, out| {
            out.extend(utf8_percent_encode(text, RESERVED))
        })
    })
    .with_text_effect(TextEffect::Word)
    .ported_as(Portable::UrlEncode)
    .typed(&["string -> string"])
    .described("Percent-encodes everything but letters, digits and `-._~`.")
    .shown_by("'a b&c' | url_encode", "\"a%20b%26c\""),
    Function::unary("url_decode", &|m, &input| {
        let text = input.string()?;
        m.meter.charge(3 * (1 + Printer::price(text.len())))?;
        let is_escape = |rest: &[u8]| {
            rest.get(..2)
                .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        if !text
            .as_bytes()
            .split(|&byte| byte == b'%')
            .skip(1)
            .all(is_escape)
        {
            return Err(Error::argument("a `%` is not followed by two hex digits").into());
        }
        m.keep(
            &percent_decode_str(text)
                .decode_utf8()
                .map_err(|_| Error::argument("the decoded bytes are not UTF-8"))?,
        )
    })
    .typed(&["string -> string"])
    .described(
        "Decodes each `%` with its two hex digits, and leaves `+` alone. The bytes must be UTF-8.",
    )
    .shown_by("'caf%C3%A9+x' | url_decode", "\"café+x\""),
    Function::unary("shell_quote", &|m, &input| {
        if m.scan(input)?.contains('\0') {
            return Err(Error::argument("a shell word cannot hold a NUL character").into());
        }
        encode(m, input, 4, |text, out| {
            for (position, piece) in pieces_of(text, "'").enumerate() {
                out.extend([if position > 0 { "\\''" } else { "'" }, piece, "'"]);
            }
        })
    })
    .with_text_effect(TextEffect::ShellQuote)
    .typed(&["string -> string"])
    .described("One word for a POSIX shell, in single quotes.")
    .shown_by("\"it's\" | shell_quote", r#""'it'\\''s'""#),
    Function::unary("html_escape", &|m, &input| encode(m, input, 6, escape_html))
        .typed(&["string -> string"])
        .described("With entities for `&`, `<`, `>` and both quotes.")
        .shown_by("'<b>' | html_escape", "\"&lt;b&gt;\""),
    Function::unary("base64_encode", &|m, &input| {
        encode(m, input, 2, |text, out| STANDARD.encode_string(text, out))
    })
    .with_text_effect(TextEffect::Word)
    .typed(&["string -> string"])
    .described("Its UTF-8 bytes in standard, padded Base64.")
    .shown_by("'hi' | base64_encode", "\"aGk=\""),
    Function::unary("base64_decode", &|m, &input| {
        let text = input.string()?;
        m.meter.charge(Printer::price(text.len()))?;
        let bytes = STANDARD
            .decode(text)
            .map_err(|_| Error::argument("the string is not standard, padded Base64"))?;
        m.keep(
            str::from_utf8(&bytes)
                .map_err(|_| Error::argument("the decoded bytes are not UTF-8"))?,
        )
    })
    .typed(&["string -> string"])
    .described(
        "The reverse of `base64_encode`. Anything that it could not have written is an error.",
    )
    .shown_by("'aGk=' | base64_decode", "\"hi\""),
    Function::unary("sha256", &|m, &input| {
        let digest = Sha256::digest(m.scan(input)?);
        m.scratch.write(|out| {
            push_hex(&digest, out);
            Ok(())
        })
    })
    .costs(8)
    .with_text_effect(TextEffect::Word)
    .typed(&["string -> string"])
    .described("The SHA-256 digest of its UTF-8 bytes, in lower-case hex.")
    .shown_by("'abc' | sha256 | slice(0, 8)", "\"ba7816bf\""),
];

/// Pays for and returns what `write` makes of the input string. `growth` is the most bytes that it writes for one.
fn encode<'a>(
    m: &mut Machine<'a>,
    input: Value<'a>,
    growth: u64,
    write: impl FnOnce(&str, &mut String),
) -> Evaluated<'a> {
    let text = input.string()?;
    m.meter.charge(growth * (1 + Printer::price(text.len())))?;
    m.scratch.write(|out| {
        write(text, out);
        Ok(())
    })
}

fn escape_html(text: &str, out: &mut String) {
    let mut written = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            b'\'' => "&#39;",
            _ => continue,
        };
        out.extend([&text[written..at], entity]);
        written = at + 1;
    }
    out.push_str(&text[written..]);
}

/// The SHA-256 digest of `bytes`, as `sha256:` and 64 hex digits.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    labelled_digest(&Sha256::digest(bytes))
}
