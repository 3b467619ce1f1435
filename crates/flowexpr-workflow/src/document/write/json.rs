//! Writes data as indented JSON.

use flowexpr::{Data, Error};

use super::{Original, check_size, leaf, new_line};

/// Writes `data` from the current column on. Its further lines are indented `depth` levels.
pub(super) fn value(
    out: &mut String,
    data: &Data,
    original: Original<'_>,
    depth: usize,
) -> Result<(), Error> {
    check_size(out)?;
    match data {
        Data::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.push(if index == 0 { '[' } else { ',' });
                new_line(out, depth + 1);
                value(out, item, original.item(index), depth + 1)?;
            }
            new_line(out, depth);
            out.push(']');
        }
        Data::Map(entries) if !entries.is_empty() => {
            for (index, (name, item)) in entries.iter().enumerate() {
                out.push(if index == 0 { '{' } else { ',' });
                new_line(out, depth + 1);
                out.push_str(&leaf(&name.into(), original.dialect)?);
                out.push_str(": ");
                value(out, item, original.entry(name).1, depth + 1)?;
            }
            new_line(out, depth);
            out.push('}');
        }
        _ => match original.spelling(data) {
            Some(spelling) => out.push_str(spelling),
            None => out.push_str(&leaf(data, original.dialect)?),
        },
    }
    Ok(())
}
