//! Collects the text of secrets, and masks it wherever it turns up.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};
use std::fmt::{self, Write};
use std::ops::{Bound, Range};
use std::sync::Arc;

use percent_encoding::utf8_percent_encode;
use rpds::RedBlackTreeSetSync;

use super::Masker;
use super::search::Needles;
use crate::analysis::Secrets;
use crate::base::suggest::{CUT_END, LONGEST_NAME};
use crate::base::{Limits, Segment};
use crate::error::Error;
use crate::stdlib::encodings::RESERVED;
use crate::value::{Data, ToValue, Value};

/// A shorter text would match by chance, and masking it there would give it away.
const SHORTEST: usize = 6;
/// A host's objects may form cycles, so one search looks into only so many of its lists and maps.
const HOST_CONTAINERS: usize = 1 << 20;

/// The secret strings of six or more characters that are known so far.
///
/// [`Secrets`] masks what is computed from a secret. This masks one that comes back by another way, such as in a
/// server's answer, also where it is escaped for JSON or a URL. Clones and additions are cheap, and masking takes
/// time in proportion to what is masked.
///
/// ```
/// use flowexpr::{Data, SecretTexts, Secrets};
///
/// let context = Data::from_json(r#"{"secrets": {"key": "sk-12345"}}"#)?;
/// let mut texts = SecretTexts::default();
/// texts.collect(&context, &Secrets::default());
/// assert_eq!(texts.mask("500 from /?key=sk-12345"), "500 from /?key=***");
/// # Ok::<(), flowexpr::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SecretTexts {
    known: RedBlackTreeSetSync<Arc<str>>,
    needles: Needles,
    /// Whether a secret could be part of the text of a number, timestamp or duration.
    pub(super) may_match_scalars: bool,
    /// Whether a search for secrets was cut short, so that any text could be one.
    is_incomplete: bool,
}

impl SecretTexts {
    /// Whether nothing would be masked.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && !self.is_incomplete
    }

    /// Adds one secret, unless it has fewer than six characters.
    pub fn add(&mut self, secret: &str) {
        if secret.chars().nth(SHORTEST - 1).is_none() || self.known.contains(secret) {
            return;
        }
        let secret = Arc::<str>::from(secret);
        self.known.insert_mut(secret.clone());
        self.may_match_scalars |= secret
            .bytes()
            .all(|byte| b"0123456789+-.:eTZdhms".contains(&byte));
        for spelling in escaped_spellings(&secret) {
            self.needles.add(spelling.into());
        }
        // A secret that was read from a file often has a line break at its end, which its user strips.
        self.add(secret.trim());
        self.needles.add(secret);
    }

    /// Adds every string in `value`, which is secret as a whole. Its keys are names, and are not added.
    pub fn add_all(&mut self, value: &(impl ToValue + ?Sized)) {
        self.search(value.to_value(), None);
    }

    /// Adds every string in `context` that lies at or under one of the paths of `secrets`.
    pub fn collect(&mut self, context: &(impl ToValue + ?Sized), secrets: &Secrets) {
        self.search(context.to_value(), Some(secrets));
    }

    /// Adds the secret strings in `value`. `paths` leads to them, and is `None` if all of `value`
    /// is secret.
    pub(super) fn search(&mut self, value: Value<'_>, paths: Option<&Secrets>) {
        let mut open = VecDeque::from([(value, paths, 0)]);
        let mut seen = HashSet::new();
        let mut remaining = HOST_CONTAINERS;
        while let Some((value, paths, depth)) = open.pop_front() {
            let paths = paths.filter(|paths| !paths.is_secret);
            let value = value.shown();
            let stored = match value {
                Value::List(list) => list.stored().map(|list| Arc::as_ptr(list).addr()),
                Value::Map(map) => map.stored().map(|map| Arc::as_ptr(map).addr()),
                Value::Str(text) if paths.is_none() => {
                    self.add(text);
                    continue;
                }
                _ => continue,
            };
            match stored {
                Some(address) if !seen.insert((address, paths.map(std::ptr::from_ref))) => continue,
                Some(_) => {}
                None if depth > Limits::DEFAULT.depth => continue,
                None if remaining == 0 => {
                    self.is_incomplete = true;
                    return;
                }
                None => remaining -= 1,
            }
            let Some(paths) = paths else {
                for_each_part(value, |part| open.push_back((part, None, depth + 1)));
                continue;
            };
            for (step, inner) in &paths.under {
                match (step, value) {
                    (Segment::Key(key), Value::Map(map)) => {
                        open.extend(map.get(key).map(|part| (part, Some(inner), depth + 1)));
                    }
                    _ if !step.is_position() => {}
                    _ => {
                        for_each_part(value, |part| open.push_back((part, Some(inner), depth + 1)))
                    }
                }
            }
        }
    }

    /// `text` with [`Secrets::MASK`] for each secret in it. Secrets that overlap get one mask.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.mask_start(text, text.len())
    }

    /// `data` with the secrets in its strings and keys masked. A [`Masker`] does that for several values.
    pub fn mask_data(&self, data: &Data) -> Data {
        Masker::new(self).mask(data)
    }

    /// `error` with the secrets in its message, suggestions, details and source masked.
    pub fn mask_error(&self, error: &Error) -> Error {
        let mut masked = error.clone().with_others(
            error
                .others()
                .iter()
                .map(|other| self.mask_error(other))
                .collect(),
        );
        if let Some(Data::Map(details)) = error.details() {
            masked = masked.with_details(
                details
                    .iter()
                    .map(|(name, value)| (name, self.mask_data(value))),
            );
        }
        let diagnostic = masked.diagnostic_mut();
        // A fix may hold the name that the help suggests in an escaped form, which masking would not recognise.
        diagnostic
            .fix
            .take_if(|_| diagnostic.help.iter().any(|help| self.mask(help) != *help));
        let keys = diagnostic.path.0.iter_mut().filter_map(|step| match step {
            Segment::Key(key) => Some(key),
            _ => None,
        });
        for text in diagnostic
            .help
            .iter_mut()
            .chain([&mut diagnostic.message])
            .chain(keys)
        {
            *text = self.mask(text).into_owned();
        }
        diagnostic
            .fix
            .take_if(|fix| self.mask(&fix.replacement) != fix.replacement);
        if let Cow::Owned(source) = self.mask(&diagnostic.source) {
            let moved = |at| {
                self.mask_start(
                    &diagnostic.source,
                    diagnostic.source.floor_char_boundary(at),
                )
                .len()
            };
            diagnostic.span = moved(diagnostic.span.start)..moved(diagnostic.span.end);
            diagnostic.source = source.into();
            diagnostic.fix = None;
        }
        masked
    }

    /// Masks the first `length` bytes of `text`, including a secret that the cut would split.
    pub(super) fn mask_start<'t>(&self, text: &'t str, length: usize) -> Cow<'t, str> {
        let mut masked = String::new();
        let mut done = 0;
        for Range { start, end } in self
            .find(text, length)
            .into_iter()
            .take_while(|found| found.start < length)
        {
            masked.extend([&text[done..start], Secrets::MASK]);
            done = end.min(length);
        }
        if done == 0 {
            Cow::Borrowed(&text[..length])
        } else {
            Cow::Owned(masked + &text[done..length])
        }
    }

    /// Returns the stretches of `text` to mask. Those that start at `until` or later may be left
    /// out.
    fn find(&self, text: &str, until: usize) -> Vec<Range<usize>> {
        match text.len() {
            ..SHORTEST => Vec::new(),
            length if self.is_incomplete => std::iter::once(0..length).collect(),
            _ => self
                .needles
                .find(text, until, self.cut_secrets(text, until)),
        }
    }

    /// Finds the secrets whose end is cut off. A message shortens a long quotation before it is
    /// masked, which can leave the start of a secret at the cut.
    fn cut_secrets(&self, text: &str, until: usize) -> Vec<Range<usize>> {
        let begins_secret = |start: &str| {
            let mut later = self
                .known
                .range::<str, _>((Bound::Included(start), Bound::Unbounded));
            later.next().is_some_and(|secret| secret.starts_with(start))
        };
        let reach = &text
            [..text.floor_char_boundary(until.saturating_add(4 * LONGEST_NAME + CUT_END.len()))];
        let before_cut = |(cut, _)| {
            let starts = text[..cut]
                .char_indices()
                .rev()
                .take(LONGEST_NAME)
                .skip(SHORTEST - 1);
            starts
                .map(|(start, _)| start..cut)
                .filter(|tail| begins_secret(&text[tail.clone()]))
                .last()
        };
        reach
            .match_indices(CUT_END)
            .filter_map(before_cut)
            .collect()
    }
}

/// It shows no secret.
impl fmt::Debug for SecretTexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SecretTexts").finish_non_exhaustive()
    }
}

fn for_each_part<'a>(value: Value<'a>, visit: impl FnMut(Value<'a>)) {
    match value {
        Value::List(list) => list.iter().for_each(visit),
        Value::Map(map) => map
            .iter()
            .chain(map.unlisted())
            .map(|(_, part)| part)
            .for_each(visit),
        _ => {}
    }
}

/// Returns the other ways in which `secret` is commonly written: in JSON, in JSON within JSON, and
/// in a URL.
fn escaped_spellings(secret: &str) -> Vec<String> {
    if secret
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
    {
        return Vec::new();
    }
    let json = in_json(secret);
    // Python's writer escapes all but ASCII, and PHP's also escapes slashes.
    let ascii = in_ascii(&json);
    let url = utf8_percent_encode(secret, RESERVED).to_string();
    let mut spellings = vec![
        in_json(&json),
        in_json(&ascii),
        ascii.replace('/', "\\/"),
        url.replace("%20", "+"),
        json,
        ascii,
        url,
    ];
    spellings.sort_unstable();
    spellings.dedup();
    spellings.retain(|spelling| spelling != secret);
    spellings
}

fn in_json(text: &str) -> String {
    let mut escaped = String::new();
    (crate::value::print::JSON.escape)(text, '"', &mut escaped);
    escaped
}

/// Escapes every character of JSON text that is not ASCII.
fn in_ascii(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte.into()),
            _ => _ = write!(escaped, "\\u{unit:04x}"),
        }
    }
    escaped
}
