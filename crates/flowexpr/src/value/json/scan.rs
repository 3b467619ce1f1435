//! Validates JSON and finds where its parts end, without building anything.
//!
//! Each function takes a position and returns the next, so that the position stays in a register. `levels_left` is how
//! many more arrays and objects may open.

use std::ops::Range;

use crate::base::float::parse_float;
use crate::base::limits::Limits;
use crate::error::Error;

pub(crate) const HUGE_NUMBER: &str = "a number too large for a float";

/// Why a text is not JSON. [`ScanError::CAUSES`] has the messages in the same order.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    NoValue,
    NoKey,
    NoColon,
    NoSeparator,
    BadNumber,
    HugeNumber,
    BadEscape,
    LoneSurrogate,
    ControlCharacter,
    TextAfterValue,
    NotUtf8,
    TooDeep,
}

/// A cause and a position in one word, so that a result comes back in two registers.
pub(super) struct ScanError(u64);

impl ScanError {
    /// The message for each [`Cause`] but the last, which is reported as a limit.
    const CAUSES: [&str; 11] = [
        "expected a value",
        "expected a key in double quotes",
        "expected `:`",
        "expected `,` or a closing bracket",
        "a malformed number",
        HUGE_NUMBER,
        "an unknown escape",
        "half of a surrogate pair",
        "a control character in a string",
        "text after the value",
        "bytes that are not UTF-8",
    ];

    #[cold]
    pub fn new(cause: Cause, at: usize) -> Self {
        Self((at as u64) << 8 | cause as u64)
    }

    #[cold]
    pub fn into_error(self, text: &str, limits: &Limits) -> Error {
        let (code, at) = (self.0 as u8, (self.0 >> 8) as usize);
        let Some(&cause) = Self::CAUSES.get(usize::from(code)) else {
            return Error::limit("the data is nested too deeply", "depth", limits.depth);
        };
        let (before, rest) = text.split_at(text.floor_char_boundary(at));
        let cause = if code == Cause::NotUtf8 as u8 {
            cause
        } else {
            common_slip(before, rest).unwrap_or(cause)
        };
        let line = before.matches('\n').count() + 1;
        let column = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1;
        // A single line is often a record, whose line in its file only the caller knows.
        let line = if text.contains('\n') {
            format!("line {line}, ")
        } else {
            String::new()
        };
        Error::syntax(format!("invalid JSON: {cause} at {line}column {column}"))
    }
}

/// Names a common mistake, such as a comment or a trailing comma, if `rest` starts with one.
fn common_slip(before: &str, rest: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
    let slips = [
        (rest.is_empty(), "the text ends too soon"),
        (
            starts(&["]", "}"]) && before.trim_end().ends_with(','),
            "a comma before the closing bracket",
        ),
        (
            starts(&["//", "/*", "#"]) && !before.ends_with('\\'),
            "a comment",
        ),
        (
            starts(&["NaN", "Infinity", "-Infinity"]),
            "a number that is not finite",
        ),
        (starts(&["```"]), "a Markdown fence"),
    ];
    slips
        .into_iter()
        .find_map(|(applies, slip)| applies.then_some(slip))
}

/// The byte at `at`, or zero past the end, which no rule accepts.
#[inline(always)]
fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// The next byte that is not white space, and its position.
#[inline(always)]
pub(super) fn token(bytes: &[u8], mut at: usize) -> (usize, u8) {
    loop {
        let next = byte(bytes, at);
        if next > b' ' || !matches!(next, b' ' | b'\n' | b'\r' | b'\t') {
            return (at, next);
        }
        at += 1;
    }
}

/// Returns the position of the next quote, backslash or control character, or else the end. It tests eight bytes at a
/// time.
#[inline(always)]
pub(crate) fn plain_prefix(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit));
    while let Some(chunk) = bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 moves the quote next to the control characters, so one subtraction finds both.
        let special = (below(word ^ (ONES * 2), 0x21) | below(word ^ (ONES * 0x5c), 1))
            & !word
            & (ONES * 0x80);
        if special != 0 {
            return at + special.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes
        .get(at)
        .is_some_and(|&next| next >= b' ' && next != b'"' && next != b'\\')
    {
        at += 1;
    }
    at
}

/// Does what [`plain_prefix`] does, for a key. Keys are short and repeat, so a branch for each byte is well predicted,
/// and lets the processor run ahead instead of waiting for the position.
#[inline(always)]
fn plain_key(bytes: &[u8], at: usize) -> usize {
    const IS_SPECIAL: [bool; 256] = {
        let (mut table, mut control) = ([false; 256], 0);
        while control < 0x20 {
            (table[control], control) = (true, control + 1);
        }
        (table[b'"' as usize], table[b'\\' as usize]) = (true, true);
        table
    };
    let Some(start) = bytes.get(at..).and_then(<[u8]>::first_chunk::<12>) else {
        return plain_prefix(bytes, at);
    };
    for (offset, &next) in start.iter().enumerate() {
        if IS_SPECIAL[usize::from(next)] {
            return at + offset;
        }
    }
    plain_prefix(bytes, at + start.len())
}

/// Skips a string from just after its opening quote. Returns the position after it, and whether it has escapes.
#[inline(always)]
pub(super) fn string(bytes: &[u8], at: usize) -> Result<(usize, bool), ScanError> {
    string_from(bytes, plain_prefix(bytes, at))
}

/// Finishes [`string`] from the end of its first run of plain characters.
#[inline(always)]
fn string_from(bytes: &[u8], at: usize) -> Result<(usize, bool), ScanError> {
    if byte(bytes, at) == b'"' {
        Ok((at + 1, false))
    } else {
        Ok((escaped_string(bytes, at)?, true))
    }
}

/// Skips the rest of a string from its first escape or control character.
#[inline(never)]
fn escaped_string(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    loop {
        match byte(bytes, at) {
            b'"' => return Ok(at + 1),
            b'\\' => at = plain_prefix(bytes, escape(bytes, at)?.1),
            _ => return Err(ScanError::new(Cause::ControlCharacter, at)),
        }
    }
}

/// The character that the escape at `at` stands for, and the position after it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn escape(bytes: &[u8], at: usize) -> Result<(char, usize), ScanError> {
    let decoded = match byte(bytes, at + 1) {
        same @ (b'"' | b'\\' | b'/') => same.into(),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        _ => {
            return unicode_escape(bytes, at)
                .map(|decoded| (decoded, at + 6 * decoded.len_utf16()));
        }
    };
    Ok((decoded, at + 2))
}

/// The character that one `\u` escape stands for, or a pair of them.
fn unicode_escape(bytes: &[u8], at: usize) -> Result<char, ScanError> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |sum, &digit| {
            Some(sum << 4 | char::from(digit).to_digit(16)? as u16)
        })
    };
    let first = unit(at).ok_or_else(|| ScanError::new(Cause::BadEscape, at))?;
    let second = std::iter::once_with(|| unit(at + 6)).flatten();
    match char::decode_utf16(std::iter::once(first).chain(second)).next() {
        Some(Ok(decoded)) => Ok(decoded),
        _ => Err(ScanError::new(Cause::LoneSurrogate, at)),
    }
}

/// Skips one or more digits.
#[inline(always)]
fn digits(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    if !byte(bytes, at).is_ascii_digit() {
        return Err(ScanError::new(Cause::BadNumber, at));
    }
    at += 1;
    while byte(bytes, at).is_ascii_digit() {
        at += 1;
    }
    Ok(at)
}

/// Skips a number that begins at `start`, where a sign may come before `first_digit`.
#[inline(always)]
fn number(bytes: &[u8], start: usize, first_digit: usize) -> Result<usize, ScanError> {
    let mut at = if byte(bytes, first_digit) == b'0' {
        first_digit + 1
    } else {
        digits(bytes, first_digit)?
    };
    if byte(bytes, at) == b'.' {
        at = digits(bytes, at + 1)?;
    }
    if byte(bytes, at) | 0x20 == b'e' || at - start > 300 {
        large_number(bytes, start, at)
    } else {
        Ok(at)
    }
}

/// Finishes a number that might be beyond the range of a float.
#[inline(never)]
fn large_number(bytes: &[u8], start: usize, mut at: usize) -> Result<usize, ScanError> {
    if byte(bytes, at) | 0x20 == b'e' {
        at = digits(
            bytes,
            at + 1 + usize::from(matches!(byte(bytes, at + 1), b'+' | b'-')),
        )?;
    }
    let finite = str::from_utf8(&bytes[start..at])
        .is_ok_and(|text| parse_float(text).is_some_and(f64::is_finite));
    if finite {
        Ok(at)
    } else {
        Err(ScanError::new(Cause::HugeNumber, start))
    }
}

/// Skips the bracket at `at`, and `close` if that comes next. Also returns whether an element follows.
#[inline(always)]
pub(super) fn open(
    bytes: &[u8],
    at: usize,
    close: u8,
    levels_left: usize,
) -> Result<(usize, bool), ScanError> {
    match token(bytes, at + 1) {
        _ if levels_left == 0 => Err(ScanError::new(Cause::TooDeep, at)),
        (at, next) if next == close => Ok((at + 1, false)),
        (at, _) => Ok((at, true)),
    }
}

/// Skips a comma or `close`. Also returns whether an element follows.
#[inline(always)]
pub(super) fn separator(bytes: &[u8], at: usize, close: u8) -> Result<(usize, bool), ScanError> {
    if byte(bytes, at) == b',' {
        return Ok((at + 1, true));
    }
    match token(bytes, at) {
        (at, next) if next == close => Ok((at + 1, false)),
        (at, b',') => Ok((at + 1, true)),
        (at, _) => Err(ScanError::new(Cause::NoSeparator, at)),
    }
}

/// Skips white space and the byte `wanted`, or fails with `cause`.
#[inline(always)]
fn expect(bytes: &[u8], at: usize, wanted: u8, cause: Cause) -> Result<usize, ScanError> {
    if byte(bytes, at) == wanted {
        return Ok(at + 1);
    }
    match token(bytes, at) {
        (at, next) if next == wanted => Ok(at + 1),
        (at, _) => Err(ScanError::new(cause, at)),
    }
}

/// The key of an object's member, and where its value starts.
pub(super) struct Member {
    /// The bytes of the key, without its quotes.
    pub key: Range<usize>,
    pub escaped: bool,
    /// The position after the colon.
    pub value: usize,
}

/// Reads a key and the colon after it.
#[inline(always)]
pub(super) fn key(bytes: &[u8], at: usize) -> Result<Member, ScanError> {
    let start = expect(bytes, at, b'"', Cause::NoKey)?;
    let (end, escaped) = string_from(bytes, plain_key(bytes, start))?;
    Ok(Member {
        key: start..end - 1,
        escaped,
        value: expect(bytes, end, b':', Cause::NoColon)?,
    })
}

/// Skips one value.
#[inline(always)]
pub(super) fn value(bytes: &[u8], at: usize, levels_left: usize) -> Result<usize, ScanError> {
    let (at, first) = token(bytes, at);
    if first == b'"' {
        return Ok(string(bytes, at + 1)?.0);
    }
    if first.is_ascii_digit() {
        return number(bytes, at, at);
    }
    if first == b'{' {
        object(bytes, at, levels_left)
    } else {
        other(bytes, at, levels_left)
    }
}

fn object(bytes: &[u8], at: usize, levels_left: usize) -> Result<usize, ScanError> {
    let (mut at, mut more) = open(bytes, at, b'}', levels_left)?;
    while more {
        (at, more) = separator(
            bytes,
            value(bytes, key(bytes, at)?.value, levels_left - 1)?,
            b'}',
        )?;
    }
    Ok(at)
}

fn array(bytes: &[u8], at: usize, levels_left: usize) -> Result<usize, ScanError> {
    let (mut at, mut more) = open(bytes, at, b']', levels_left)?;
    while more {
        (at, more) = separator(bytes, value(bytes, at, levels_left - 1)?, b']')?;
    }
    Ok(at)
}

/// Skips an array, a literal or a negative number.
#[inline(always)]
fn other(bytes: &[u8], at: usize, levels_left: usize) -> Result<usize, ScanError> {
    match bytes.get(at..).unwrap_or_default() {
        [b'[', ..] => array(bytes, at, levels_left),
        rest if rest.starts_with(b"true") || rest.starts_with(b"null") => Ok(at + 4),
        rest if rest.starts_with(b"false") => Ok(at + 5),
        [b'-', ..] => number(bytes, at, at + 1),
        _ => Err(ScanError::new(Cause::NoValue, at)),
    }
}
