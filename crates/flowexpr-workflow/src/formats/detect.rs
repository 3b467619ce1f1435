//! Takes a file from its text to its format, its tree and its findings.
//!
//! If the caller names no dialect, the content decides. The text is parsed, and each format is asked whether it
//! recognises the tree. A file that gives no tree is parsed again more leniently, and at last judged by its bare text,
//! so that a malformed workflow is reported under its format's rules and is not passed over.

use std::borrow::Cow;

use flowexpr::{Dialect, ErrorKind, KeyPath};

use super::{BuiltinFormat, WorkflowFormat};
use crate::document::text::{decode, decode_lossy, without_bom};
use crate::document::{Document, Format, Options, ReadError, Site, YamlVersion};
use crate::lint::rules::{LIMIT, SYNTAX, UNRECOGNISED};
use crate::lint::{Diagnostics, Finding, lookalikes};
use crate::profile::{HostFormat, Profile};

/// What [`check_detected`] gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detected {
    /// The dialect of the file, if it is a workflow.
    pub dialect: Option<Dialect>,
    /// A file without a dialect has one finding: `syntax` or `limit` if it cannot be read, and else `unrecognised`.
    pub findings: Vec<Finding>,
}

/// Every finding in a workflow file, in the order of the file. A file that cannot be read is one finding.
///
/// Without a `dialect`, the file's content decides, as in [`check_detected`].
///
/// ```
/// use flowexpr_workflow::{Profile, check};
///
/// let findings = check("flow: 1\nsteps:\n  - {id: page, when: steps.triage.output}\n", None, &Profile::default());
/// assert_eq!(findings[0].path, "steps[0].when");
/// assert_eq!(findings[0].position.to_string(), "3:28");
/// ```
pub fn check(text: &str, dialect: impl Into<Option<Dialect>>, profile: &Profile) -> Vec<Finding> {
    check_as(text, dialect.into(), None, profile).findings
}

/// Recognises a workflow file by its content, even a malformed one, and checks it.
pub fn check_detected(text: &str, profile: &Profile) -> Detected {
    check_as(text, None, None, profile)
}

/// Every finding in a file of one of the host's own formats, in the order of the file.
pub fn check_host_file(text: &str, format: &HostFormat, profile: &Profile) -> Vec<Finding> {
    match parse(without_bom(text), format, profile) {
        Ok(document) => findings(&document, format, profile),
        Err(unreadable) => unreadable,
    }
}

/// Gives the text of a workflow file. The error holds the one finding of a file that is neither UTF-8 nor UTF-16.
pub fn decode_workflow(file: &[u8]) -> Result<Cow<'_, str>, Vec<Finding>> {
    decode(file).map_err(|error| {
        let damaged_text = decode_lossy(file).0;
        vec![Finding::unreadable(
            SYNTAX.code,
            &error,
            &damaged_text,
            String::new(),
        )]
    })
}

/// Decodes a file and [checks](check) it.
pub fn check_bytes(file: &[u8], dialect: Option<Dialect>, profile: &Profile) -> Vec<Finding> {
    match decode_workflow(file) {
        Ok(text) => check(&text, dialect, profile),
        Err(undecodable) => undecodable,
    }
}

/// Checks `text` as the host's format, or else as `dialect`, or else as its content says.
pub fn check_as(
    text: &str,
    dialect: Option<Dialect>,
    host_format: Option<&HostFormat>,
    profile: &Profile,
) -> Detected {
    if let Some(format) = host_format {
        return Detected {
            dialect: Some(format.dialect()),
            findings: check_host_file(text, format, profile),
        };
    }
    match open(text, dialect, profile) {
        Ok((format, document)) => Detected {
            dialect: Some(format.dialect()),
            findings: findings(&document, format.0, profile),
        },
        Err(unreadable) => unreadable,
    }
}

/// Checks a parsed file as one of `format`.
pub(crate) fn findings(
    document: &Document,
    format: &dyn WorkflowFormat,
    profile: &Profile,
) -> Vec<Finding> {
    let mut diagnostics = Diagnostics::new(document, format.conventions(), profile);
    format.check(&mut diagnostics, &Site::top(document.root()));
    diagnostics.finish()
}

/// Gives the format and the tree of a file. The error holds the one finding of a file that lacks either.
pub(crate) fn open(
    text: &str,
    dialect: Option<Dialect>,
    profile: &Profile,
) -> Result<(BuiltinFormat, Document), Detected> {
    let text = without_bom(text);
    let refuse = |error: ReadError, code| Detected {
        dialect: None,
        findings: vec![Finding::unreadable(code, &error, text, String::new())],
    };
    let parse_as = |format: BuiltinFormat| match parse(text, format.0, profile) {
        Ok(document) => Ok((format, document)),
        Err(findings) => Err(Detected {
            dialect: Some(format.dialect()),
            findings,
        }),
    };
    if let Some(dialect) = dialect {
        let absent = || {
            ReadError::syntax(
                format!("this build cannot read `{}` files", dialect.name()),
                0..0,
            )
        };
        return parse_as(
            BuiltinFormat::of(dialect).ok_or_else(|| refuse(absent(), UNRECOGNISED.code))?,
        );
    }

    // A format that reads another version of YAML is tried first, which saves parsing its files twice.
    let unusual = BuiltinFormat::all()
        .filter(|format| format.0.options("").yaml_version != YamlVersion::V1_2);
    for format in unusual.filter(|format| format.0.resembles(text)) {
        let is_format = |other: BuiltinFormat| other.dialect() == format.dialect();
        if by_text(text).is_some_and(is_format) {
            let (format, document) = parse_as(format)?;
            if by_tree(&document).is_some_and(is_format) {
                return Ok((format, document));
            }
        }
    }

    let options = Options::new(Format::of_text(text));
    let meant = match Document::parse(text, profile.bounded(options)) {
        Ok(document) => match by_tree(&document) {
            Some(format) if format.0.options(text) == options => return Ok((format, document)),
            Some(format) => Ok(format),
            None => {
                // YAML reads a comment followed by compact JSON as one string.
                let meant = document.root().as_str().and_then(|_| by_text(text));
                let error = ReadError::syntax("this is no workflow file of a known format", 0..0);
                let error = error.with_help("name its dialect");
                meant
                    .or_else(|| once_cleaned(text))
                    .ok_or_else(|| refuse(error, UNRECOGNISED.code))
            }
        },
        Err(error) if error.kind == ErrorKind::Limit => {
            by_text(text).ok_or_else(|| refuse(error, LIMIT.code))
        }
        Err(error) => {
            let meant = by_lenient_reading(text)
                .or_else(|| once_cleaned(text))
                .or_else(|| by_text(text));
            meant.ok_or_else(|| refuse(error, SYNTAX.code))
        }
    };
    parse_as(meant?)
}

/// Parses `text` as `format` says. The error holds the one finding of a file that cannot be parsed.
fn parse(
    text: &str,
    format: &dyn WorkflowFormat,
    profile: &Profile,
) -> Result<Document, Vec<Finding>> {
    Document::parse(text, profile.bounded(format.options(text))).map_err(|error| {
        let conventions = format.conventions();
        let top = KeyPath::default();
        let (code, path) = match (error.kind, format.repeated_key_code()) {
            (ErrorKind::Limit, _) => (LIMIT.code, &top),
            (_, Some(code)) if error.is_repeated_key() => (code, &error.path),
            _ if error.is_lone_surrogate() => (format.lone_surrogate_code(), &top),
            _ => (conventions.unreadable, &top),
        };
        let path = (conventions.spell)(path);
        vec![Finding::unreadable(code, &error, text, path)]
    })
}

/// The first format that recognises the tree of a file.
pub(crate) fn by_tree(document: &Document) -> Option<BuiltinFormat> {
    BuiltinFormat::all().find(|format| format.0.recognises(document.root()))
}

/// This reading lets repeated keys pass, YAML in brackets, and JSON with a trailing comma.
fn by_lenient_reading(text: &str) -> Option<BuiltinFormat> {
    by_tree(
        &Document::parse(
            text,
            Options {
                last_key_wins: true,
                ..Options::new(Format::Yaml)
            },
        )
        .ok()?,
    )
}

/// The format of a file that only its odd white space or punctuation keeps from being recognised.
fn once_cleaned(text: &str) -> Option<BuiltinFormat> {
    let Cow::Owned(clean) = lookalikes::cleaned(text) else {
        return None;
    };
    by_lenient_reading(&clean)
}

/// The first format that the bare text resembles, whatever its quotes and white space.
fn by_text(text: &str) -> Option<BuiltinFormat> {
    let text = lookalikes::cleaned(text)
        .replace('\'', "\"")
        .replace('\t', " ");
    BuiltinFormat::all().find(|format| format.0.resembles(&text))
}
