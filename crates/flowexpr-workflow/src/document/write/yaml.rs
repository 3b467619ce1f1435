//! Writes data as YAML in block layout.

use flowexpr::{Data, Error};

use super::yaml_string::{self, Placement};
use super::{Original, check_size, leaf, new_line};

/// YAML allows a key 1,024 characters unless `?` announces it.
const MAX_SIMPLE_KEY_BYTES: usize = 1024;

/// Writes `data` from the current column on. Its further lines are indented `depth` levels.
pub(super) fn value(
    out: &mut String,
    data: &Data,
    original: Original<'_>,
    depth: usize,
) -> Result<(), Error> {
    check_size(out)?;
    if let Some(tag) = original.tag() {
        out.push_str(tag);
        // A tag may stand without a value, as `!reset` does.
        if original.bare_text() == Some("") {
            return Ok(());
        }
        if has_children(data) {
            new_line(out, depth)
        } else {
            out.push(' ')
        }
    }
    match data {
        Data::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    new_line(out, depth);
                }
                out.push_str("- ");
                value(out, item, original.item(index), depth + 1)?;
            }
        }
        Data::Map(entries) if !entries.is_empty() => {
            for (index, (name, item)) in entries.iter().enumerate() {
                if index > 0 {
                    new_line(out, depth);
                }
                let (original_key, original_value) = original.entry(name);
                key(out, name, original_key, depth);
                if has_children(item) && original_value.tag().is_none() {
                    new_line(out, depth + 1);
                } else {
                    out.push(' ');
                }
                value(out, item, original_value, depth + 1)?;
            }
        }
        _ => scalar(out, data, original, depth)?,
    }
    Ok(())
}

fn has_children(data: &Data) -> bool {
    match data {
        Data::List(items) => !items.is_empty(),
        Data::Map(entries) => !entries.is_empty(),
        _ => false,
    }
}

fn key(out: &mut String, name: &str, original: Original<'_>, depth: usize) {
    let start = out.len();
    out.extend(original.tag().into_iter().flat_map(|tag| [tag, " "]));
    yaml_string::write(
        out,
        name,
        original.bare_text() == Some(name),
        Placement::OneLine,
    );
    if out.len() - start >= MAX_SIMPLE_KEY_BYTES {
        out.insert_str(start, "? ");
        new_line(out, depth);
    }
    out.push(':');
}

fn scalar(
    out: &mut String,
    data: &Data,
    original: Original<'_>,
    depth: usize,
) -> Result<(), Error> {
    // Readers disagree on the indentation of a block scalar that is the whole document.
    let place = if depth == 0 {
        Placement::OneLine
    } else {
        Placement::Nested { depth }
    };
    let spelling = original.spelling(data);
    match (data, spelling) {
        (Data::Str(text), _) => yaml_string::write(out, text, spelling == Some(text), place),
        (_, Some(spelling)) => out.push_str(spelling),
        (Data::Float(_), None) => {
            let text = leaf(data, original.dialect)?;
            // YAML 1.1 reads `1e+21` as a string: a float needs a point.
            out.push_str(&if text.contains('.') {
                text
            } else {
                text.replace('e', ".0e")
            });
        }
        // JSON's spelling of the rest is YAML too, and puts a timestamp or duration in quotes.
        _ => out.push_str(&leaf(data, original.dialect)?),
    }
    Ok(())
}
