//! Findings for the keywords that a declared type cannot have, each with its fix.

use flowexpr::{Data, Diagnostic, Fix, KeyPath, Type};

use crate::document::{Site, Style};
use crate::lint::Diagnostics;

/// Reports each keyword of the type at `top` that is refused but could be ignored, and tells whether there is one.
pub fn report_refused(
    diagnostics: &mut Diagnostics<'_>,
    top: &Site<'_>,
    declaration: &Data,
) -> bool {
    let renames = diagnostics.schema_reader.type_renames(declaration);
    for group in renames.chunk_by(|one, other| one.reason.diagnostic() == other.reason.diagnostic())
    {
        let reason = group[0].reason.diagnostic();
        let first = &group[0].path.0;
        // Only a schema with no keyword is refused as a whole.
        let is_whole = reason.path.0.len() < first.len();
        let schema = top.below(&KeyPath(first[..first.len() - 1].to_vec()));
        if is_whole
            && group
                .iter()
                .any(|rename| is_type(diagnostics, &top.below(&rename.path)))
        {
            let fix = as_properties(diagnostics, &schema).filter(|_| reason.fix.is_none());
            let key = schema.get(&reason.source).zip(reason.fix.as_ref());
            let guess = key.and_then(|(entry, fix)| diagnostics.fix_in_file(&entry.at_key(), fix));
            let finding = diagnostics.forward(reason.clone(), &schema).guess(guess);
            if let Some(fix) = fix {
                finding.safe_fix(Fix::new(schema.node.span(), fix));
            }
            continue;
        }
        for rename in group {
            report_rename(diagnostics, &top.below(&rename.path), &rename.name, reason);
        }
    }
    !renames.is_empty()
}

fn report_rename(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    name: &str,
    reason: &Diagnostic,
) {
    let key = site.at_key();
    let is_quoted = key.node.style().is_quoted();
    let prefix = key.as_str().and_then(|old| name.strip_suffix(old));
    let mut diagnostic = reason.clone();
    diagnostic.source = Default::default();
    let finding = diagnostics.forward(diagnostic, &key);
    if let Some(prefix) = prefix.filter(|_| is_quoted || key.node.style() == Style::Plain) {
        let start = key.node.span().start + usize::from(is_quoted);
        finding.safe_fix(Fix::new(start..start, prefix));
    }
}

/// Whether `site` is a type, or would be one after its own fix.
fn is_type(diagnostics: &Diagnostics<'_>, site: &Site<'_>) -> bool {
    match site.as_str() {
        Some(expression) => Type::parse(expression).is_ok(),
        None if !site.is_map() => false,
        None => {
            site.entries()
                .all(|(_, field)| is_type(diagnostics, &field))
                || site
                    .node
                    .to_data()
                    .is_ok_and(|schema| diagnostics.schema_reader.read_type(&schema).is_ok())
        }
    }
}

/// The text of a schema for maps whose properties are the entries of `fields`, if all of those are types.
fn as_properties(diagnostics: &Diagnostics<'_>, fields: &Site<'_>) -> Option<String> {
    fields
        .entries()
        .all(|(_, field)| is_type(diagnostics, &field))
        .then_some(())?;
    let text = diagnostics.document.text();
    let span = fields.node.span();
    let written = text.get(span.clone())?;
    if fields.node.style() == Style::Flow {
        // The file may be JSON.
        return Some(if written[1..].trim_start().starts_with('"') {
            format!(r#"{{"type": "object", "properties": {written}}}"#)
        } else {
            format!("{{type: object, properties: {written}}}")
        });
    }
    let column = text[..span.start].rsplit('\n').next()?.chars().count();
    let line = format!(
        "{}{:column$}",
        if text.contains("\r\n") { "\r\n" } else { "\n" },
        ""
    );
    let (body, end) = written.split_at(written.trim_end().len());
    Some(format!(
        "type: object{line}properties:{line}  {}{end}",
        body.replace('\n', "\n  ")
    ))
}
