//! Tells the format of a workflow file from its content.

use flowexpr::{Dialect, ErrorKind};

use super::rules::{LIMIT, SYNTAX, UNRECOGNISED};
use super::{Finding, check, review};
use crate::{Document, Format, Options, Profile, ReadError, formats};

/// What [`check_detected`] gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Detected {
    /// The dialect of the file, if it is a workflow.
    pub dialect: Option<Dialect>,
    /// Without a dialect there is one: `syntax` or `limit` if the file cannot be read, and else `unrecognised`.
    pub findings: Vec<Finding>,
}

/// Recognises a workflow file by its content, even a malformed one, and checks it.
pub fn check_detected(text: &str, profile: &Profile) -> Detected {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let found = |dialect, findings| Detected { dialect: Some(dialect), findings };
    let refused =
        |code, error| Detected { dialect: None, findings: vec![Finding::unreadable(code, error, text, String::new())] };
    let usual = Options::new(if starts_as_json(text) { Format::Json } else { Format::Yaml });
    // The most lenient reading: it lets repeated keys pass, and JSON with a trailing comma.
    let lenient = Options { last_key_wins: true, ..Options::new(Format::Yaml) };
    let (read, options) = match Document::parse(text, usual) {
        Err(error) if error.kind != ErrorKind::Limit => (Document::parse(text, lenient).or(Err(error)), lenient),
        read => (read, usual),
    };
    match read {
        Ok(document) => match formats::ALL.iter().find(|format| (format.recognises)(document.root())) {
            Some(format) if (format.options)(text) == options => {
                found(format.dialect, review(&document, format, profile, format.check))
            }
            Some(format) => found(format.dialect, check(text, format.dialect, profile)),
            None => {
                let error = ReadError::syntax("this is no workflow file of a known format", 0..0);
                refused(UNRECOGNISED.code, &ReadError { help: Some("name its dialect"), ..error })
            }
        },
        Err(error) => match Dialect::ALL.into_iter().find(|&dialect| looks_like(dialect, text)) {
            Some(dialect) => found(dialect, check(text, dialect, profile)),
            None => refused(if error.kind == ErrorKind::Limit { LIMIT.code } else { SYNTAX.code }, &error),
        },
    }
}

fn starts_as_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Whether text that gives no tree was plainly meant as a file of `dialect`.
fn looks_like(dialect: Dialect, text: &str) -> bool {
    let starts_line = |start: &str| text.split(['\n', '\r']).any(|line| line.starts_with(start));
    let is_json_with = |parts: &[&str]| starts_as_json(text) && parts.iter().all(|part| text.contains(part));
    match dialect {
        Dialect::Flow => starts_line("flow: 1") || is_json_with(&["\"flow\"", "\"steps\""]),
        Dialect::Lemonade => is_json_with(&["\"steps\"", "\"id\"", "\"op\""]),
        Dialect::Algal => is_json_with(&["\"contract\"", "\"algal."]),
        Dialect::Lwir => is_json_with(&["\"apiVersion\"", "\"littleworkflow.dev/"]),
        Dialect::Pyconveyor => {
            let marks = [" fn: ", " type: llm", " type: http", " type: ensemble"];
            starts_line("steps:") && (starts_line("models:") || marks.iter().any(|mark| text.contains(mark)))
        }
    }
}
