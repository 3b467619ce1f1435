//! The faults that any field can have, and the wording of messages, which follows pyconveyor's own style.

use flowexpr::Data;
use flowexpr::internals::suggest;

use super::model::{has_variable, is_empty};
use super::rules::{INVALID_CALLABLE, INVALID_FIELD, MISSING_FIELD};
use crate::document::read::pyyaml::is_timestamp;
use crate::document::{Content, Document, Node, Site, Style};
use crate::lint::Diagnostics;

/// A listing shows at most this many names.
const LISTED: usize = 20;

/// Returns `name` in single quotes, shortened to fit in a message.
pub(super) fn quote(name: &str) -> String {
    let quoted = suggest::quote(name);
    format!("'{}'", &quoted[1..quoted.len() - 1])
}

/// Returns a line such as `Defined steps: extract, review`, unless there are no names.
pub(super) fn listing<'n>(
    title: &str,
    names: impl ExactSizeIterator<Item = &'n str>,
) -> Option<String> {
    let more = names.len().saturating_sub(LISTED);
    let listed = names
        .take(LISTED)
        .map(|name| &name[..name.floor_char_boundary(256)])
        .collect::<Vec<_>>()
        .join(", ");
    let rest = if more > 0 {
        format!(" and {more} more")
    } else {
        String::new()
    };
    (!listed.is_empty()).then(|| format!("{title}: {listed}{rest}"))
}

/// Returns a value as a name: its string, or else its text in the file, as for the keys of a mapping.
pub(super) fn name_at<'d>(document: &'d Document, site: &Site<'d>) -> &'d str {
    site.as_str()
        .unwrap_or_else(|| &document.text()[site.node.span()])
}

/// Returns whether PyYAML reads `node` as a Python object that JSON lacks, such as a date or a set.
pub(super) fn is_python_object(node: &Node) -> bool {
    let is_bare = node.style() == Style::Plain && !node.tagged;
    node.kept_tag.is_some()
        || matches!(node.content(), Content::Foreign(_))
        || is_bare && node.as_str().is_some_and(is_timestamp)
}

/// Returns the text of what PyYAML reads as a string. The tree holds a date as a string too.
pub(super) fn text_of(node: &Node) -> Option<&str> {
    node.as_str().filter(|_| !is_python_object(node))
}

/// Returns the field, or reports that it is absent, null or empty. `noun` says what `owner` is.
pub(super) fn required<'d>(
    diagnostics: &mut Diagnostics<'d>,
    owner: &Site<'d>,
    key: &'d str,
    noun: &str,
) -> Option<Site<'d>> {
    let is_blank_url =
        |field: &Site<'_>| key == "url" && field.as_str().is_some_and(|url| url.trim().is_empty());
    match owner.get(key) {
        Some(field) if !is_empty(&field) && !is_blank_url(&field) => return Some(field),
        Some(field) => diagnostics.report(
            &MISSING_FIELD,
            &field,
            format!("The '{key}' of this {noun} is empty."),
        ),
        None => diagnostics.report_absent(
            &MISSING_FIELD,
            owner,
            key,
            format!("This {noun} has no '{key}'."),
        ),
    };
    None
}

/// Reports the value at `site` as not being `wanted`, unless it `fits`. Returns `fits`.
pub(super) fn expect(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    fits: bool,
    wanted: &str,
) -> bool {
    if !fits {
        diagnostics.report(
            &INVALID_FIELD,
            site,
            format!(
                "Expected {wanted}, found {}.",
                described(diagnostics.document, site)
            ),
        );
    }
    fits
}

pub(super) fn expect_mapping(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> bool {
    expect(diagnostics, site, site.is_map(), "a mapping")
}

pub(super) fn expect_string(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> bool {
    expect(diagnostics, site, text_of(site.node).is_some(), "a string")
}

/// Returns whether the value is one of `words`, or may be once its variables are replaced.
pub(super) fn is_among(site: &Site<'_>, words: &[&str]) -> bool {
    words.contains(&site.text()) || has_variable(site.text())
}

/// Returns whether the value is `module:name`, or may be once its variables are replaced.
pub(super) fn is_callable(site: &Site<'_>) -> bool {
    let is_whole = |(module, name): (&str, &str)| {
        !module.is_empty() && !module.starts_with('.') && !name.is_empty()
    };
    text_of(site.node)
        .is_some_and(|text| text.rsplit_once(':').is_some_and(is_whole) || has_variable(text))
}

pub(super) fn expect_callable(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) {
    if !is_callable(site) {
        let message = format!(
            "Expected 'module:name', found {}.",
            described(diagnostics.document, site)
        );
        let dotted = site
            .text()
            .rsplit_once('.')
            .filter(|_| !site.text().contains(':'));
        let hint = dotted
            .map(|(module, name)| format!("Did you mean: {}?", quote(&format!("{module}:{name}"))));
        diagnostics
            .report(&INVALID_CALLABLE, site, message)
            .help(hint);
    }
}

/// Describes a value for a message, such as "a list".
pub(super) fn described(document: &Document, site: &Site<'_>) -> String {
    match site.node.content() {
        Content::List(_) => "a list".into(),
        Content::Map(_) => "a mapping".into(),
        Content::Scalar(Data::Null) => "nothing".into(),
        Content::Scalar(Data::Str(_)) if is_python_object(site.node) => {
            "a date or binary data".into()
        }
        Content::Scalar(Data::Str(text)) => format!("the string {}", quote(text)),
        Content::Scalar(Data::Bool(_)) => {
            format!("the boolean {}", quote(name_at(document, site)))
        }
        _ => format!("the number {}", quote(name_at(document, site))),
    }
}
