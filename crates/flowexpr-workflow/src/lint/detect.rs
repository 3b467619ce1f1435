//! Tells the format of a workflow file from its content.

use std::borrow::Cow;

use flowexpr::{Dialect, ErrorKind};

use super::rules::{LIMIT, SYNTAX, UNRECOGNISED};
use super::{Finding, check, diagnostics, lookalikes};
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
                return found(format.dialect, diagnostics(&document, format, profile, format.check));
            }
            Ok(_) => {}
            Err(_) => return check_as(format.dialect),
        }
    }
    let options = Options::new(Format::of_text(text));
    let read = Document::parse(text, profile.bounded(options));
    match read.as_ref().map(|document| (document, format_of(document))) {
        Ok((document, Some(format))) if (format.options)(text) == options => {
            found(format.dialect, diagnostics(document, format, profile, format.check))
        }
        Ok((_, Some(format))) => check_as(format.dialect),
        Ok((document, None)) => {
            // YAML reads a comment followed by compact JSON as one string.
            let meant = document.root().as_str().and_then(|_| by_look(text));
            let meant = meant.or_else(|| once_cleaned(text));
            let error = ReadError::syntax("this is no workflow file of a known format", 0..0);
            let error = ReadError { help: Some("name its dialect"), ..error };
            meant.map_or_else(|| refused(UNRECOGNISED.code, &error), check_as)
        }
        Err(error) if error.kind == ErrorKind::Limit => {
            by_look(text).map_or_else(|| refused(LIMIT.code, error), check_as)
        }
        Err(error) => {
            let meant = by_lenient_reading(text).or_else(|| once_cleaned(text));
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

/// This reading lets repeated keys pass, YAML in brackets, and JSON with a trailing comma.
fn by_lenient_reading(text: &str) -> Option<Dialect> {
    recognise(&Document::parse(text, Options { last_key_wins: true, ..Options::new(Format::Yaml) }).ok()?)
}

/// The dialect of a file that only its odd white space or punctuation keeps from being recognised.
fn once_cleaned(text: &str) -> Option<Dialect> {
    let Cow::Owned(clean) = lookalikes::cleaned(text) else { return None };
    by_lenient_reading(&clean)
}

fn by_look(text: &str) -> Option<Dialect> {
    let text = lookalikes::cleaned(text).replace('\'', "\"").replace('\t', " ");
    Dialect::ALL.into_iter().find(|&dialect| looks_like(dialect, &text))
}

/// Whether text that gives no tree was plainly meant as a file of `dialect`.
fn looks_like(dialect: Dialect, text: &str) -> bool {
    let lines = || text.split(['\n', '\r']);
    let starts_line = |start: &str| lines().any(|line| line.starts_with(start));
    let holds = |parts: &[&str]| parts.iter().all(|part| text.contains(part));
    match dialect {
        Dialect::Flow => {
            // Other files may have such a line further in, so there it counts only beside another key of the format.
            let has_section = ["steps", "inputs"].iter().any(|key| text.contains(key));
            lines().any(|line| states_flow_version(if has_section { line.trim_start() } else { line }))
                || starts_line("flow:") && starts_line("steps:")
                || holds(&["\"flow\"", "\"steps\""])
        }
        Dialect::Lemonade => holds(&["\"steps\"", "\"id\"", "\"op\""]),
        Dialect::Algal => holds(&["contract", "\"algal."]) || holds(&["contract: algal."]),
        Dialect::Lwir => holds(&["apiVersion", "littleworkflow.dev/"]),
        Dialect::Pyconveyor => {
            let marks =
                [" fn: ", " prompt_string: ", " type: llm", " type: http", " type: ensemble", " type: transform"];
            let has_mark = || marks.iter().any(|mark| text.contains(mark)) || holds(&[" model: ", " prompt: "]);
            starts_line("steps") && (starts_line("models:") || has_mark())
        }
    }
}

/// Whether `line` starts with `flow: 1`, however that is spaced, quoted or punctuated.
fn states_flow_version(line: &str) -> bool {
    let opened = line.strip_prefix('{').map_or(line, str::trim_start);
    let Some(rest) = opened.trim_start_matches('"').strip_prefix("flow") else { return false };
    let version = rest.trim_start_matches(['"', ' ', ':', '=', ';']);
    version.len() < rest.len()
        && version.strip_prefix(['1', '2']).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}
