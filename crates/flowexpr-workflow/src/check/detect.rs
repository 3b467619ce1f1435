//! Tells the format of a workflow file from its content.

use flowexpr::{Dialect, ErrorKind};

use super::rules::{LIMIT, SYNTAX, UNRECOGNISED};
use super::{Finding, check, review};
use crate::formats::{self, WorkflowFormat};
use crate::{Document, Format, Options, Profile, ReadError};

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
    let check_as = |dialect| found(dialect, check(text, dialect, profile));
    let refused = |code, error: &ReadError| Detected {
        dialect: None,
        findings: vec![Finding::unreadable(code, error, text, String::new())],
    };

    // It has its own way of reading YAML, so trying that first saves reading the file twice.
    if looks_like(Dialect::Pyconveyor, text) && by_look(text) == Some(Dialect::Pyconveyor) {
        let format = formats::of(Dialect::Pyconveyor);
        match Document::parse(text, profile.bounded((format.options)(text))) {
            Ok(document) if recognise(&document) == Some(format.dialect) => {
                return found(format.dialect, review(&document, format, profile, format.check));
            }
            Ok(_) => {}
            Err(_) => return check_as(format.dialect),
        }
    }
    let options = Options::new(Format::of_text(text));
    let read = Document::parse(text, profile.bounded(options));
    match read.as_ref().map(|document| (document, format_of(document))) {
        Ok((document, Some(format))) if (format.options)(text) == options => {
            found(format.dialect, review(document, format, profile, format.check))
        }
        Ok((_, Some(format))) => check_as(format.dialect),
        Ok((document, None)) => {
            // YAML reads a comment followed by compact JSON as one string.
            let meant = document.root().as_str().and_then(|_| by_look(text));
            let error = ReadError::syntax("this is no workflow file of a known format", 0..0);
            let error = ReadError { help: Some("name its dialect"), ..error };
            meant.map_or_else(|| refused(UNRECOGNISED.code, &error), check_as)
        }
        Err(error) if error.kind == ErrorKind::Limit => {
            by_look(text).map_or_else(|| refused(LIMIT.code, error), check_as)
        }
        Err(error) => {
            // This reading lets repeated keys pass, YAML in brackets, and JSON with a trailing comma.
            let lenient = Document::parse(text, Options { last_key_wins: true, ..Options::new(Format::Yaml) });
            let meant = lenient.ok().as_ref().and_then(format_of).map(|format| format.dialect);
            meant.or_else(|| by_look(text)).map_or_else(|| refused(SYNTAX.code, error), check_as)
        }
    }
}

fn format_of(document: &Document) -> Option<&'static WorkflowFormat> {
    Dialect::ALL.into_iter().map(formats::of).find(|format| (format.recognises)(document.root()))
}

/// The dialect of a file that may lack most of its text so far.
pub(crate) fn recognise(document: &Document) -> Option<Dialect> {
    format_of(document).map(|format| format.dialect)
}

fn by_look(text: &str) -> Option<Dialect> {
    Dialect::ALL.into_iter().find(|&dialect| looks_like(dialect, text))
}

/// Whether text that gives no tree was plainly meant as a file of `dialect`.
fn looks_like(dialect: Dialect, text: &str) -> bool {
    let starts_line = |start: &str| text.split(['\n', '\r']).any(|line| line.starts_with(start));
    let holds = |parts: &[&str]| parts.iter().all(|part| text.contains(part));
    match dialect {
        Dialect::Flow => starts_line("flow: 1") || holds(&["\"flow\"", "\"steps\""]),
        Dialect::Lemonade => holds(&["\"steps\"", "\"id\"", "\"op\""]),
        Dialect::Algal => holds(&["\"contract\"", "\"algal."]),
        Dialect::Lwir => holds(&["\"apiVersion\"", "\"littleworkflow.dev/"]),
        Dialect::Pyconveyor => {
            let marks = [" fn: ", " type: llm", " type: http", " type: ensemble"];
            starts_line("steps:") && (starts_line("models:") || marks.iter().any(|mark| text.contains(mark)))
        }
    }
}
