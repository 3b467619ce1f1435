//! Writes data as a JSON or YAML file that people can read, and that programs read back unchanged.

mod json;
mod yaml;
mod yaml_string;

use flowexpr::{Data, Dialect, Error, Limits};

use crate::document::Document;
use crate::document::read::Format;
use crate::document::tree::{Entry, Node, Style};

/// `data` as JSON, indented by two spaces and ended by a line break.
///
/// An integer beyond 64 bits is an `overflow` error, since [`Data`] does not keep its digits.
pub fn to_json(data: &Data) -> Result<String, Error> {
    file(data, Format::Json, Original::default())
}

/// `data` as a YAML document that readers of YAML 1.1 and of 1.2 both read back as `data`. Fails as [`to_json`].
pub fn to_yaml(data: &Data) -> Result<String, Error> {
    file(data, Format::Yaml, Original::default())
}

/// `name` as YAML writes it before a colon, in a map of either style.
pub(crate) fn yaml_key(name: &str) -> String {
    if name.contains([',', '[', ']', '{', '}']) {
        return Data::from(name).to_string();
    }
    let mut out = String::new();
    // A key is read as text, so one such as `on` needs no quotes.
    yaml_string::write(&mut out, name, true, yaml_string::Placement::OneLine);
    out
}

/// Writes `data` as a whole file, with a line break at its end.
pub(crate) fn file(data: &Data, format: Format, original: Original<'_>) -> Result<String, Error> {
    let mut out = String::new();
    match format {
        Format::Json => json::value(&mut out, data, original, 0)?,
        Format::Yaml => yaml::value(&mut out, data, original, 0)?,
    }
    out.push('\n');
    Ok(out)
}

/// The node of a template that the value being written was resolved from, if there is one. The writers walk it beside
/// the data, so that a scalar that did not change keeps its spelling.
#[derive(Clone, Copy, Default)]
pub(crate) struct Original<'d> {
    text: &'d str,
    node: Option<&'d Node>,
    /// The dialect decides how floats are written.
    dialect: Dialect,
}

impl<'d> Original<'d> {
    pub fn of(document: &'d Document, dialect: Dialect) -> Self {
        Self {
            text: document.text(),
            node: Some(document.root()),
            dialect,
        }
    }

    /// Stands for the original of a value that was resolved from no document.
    pub fn none(dialect: Dialect) -> Self {
        Self {
            dialect,
            ..Self::default()
        }
    }

    fn item(self, index: usize) -> Self {
        Self {
            node: self.node.and_then(|node| node.as_list()?.get(index)),
            ..self
        }
    }

    /// The key and the value of an entry.
    fn entry(self, name: &str) -> (Self, Self) {
        let entry = self.node.and_then(|node| node.as_map()?.entry(name));
        (
            Self {
                node: entry.map(Entry::key),
                ..self
            },
            Self {
                node: entry.map(Entry::value),
                ..self
            },
        )
    }

    fn tag(self) -> Option<&'d str> {
        self.node?.kept_tag.as_deref().map(String::as_str)
    }

    /// The node's text, if it is a scalar whose type was left to the reader.
    fn bare_text(self) -> Option<&'d str> {
        self.node
            .filter(|node| node.style == Style::Plain && !node.tagged)
            .map(|node| &self.text[node.span()])
    }

    /// How `value` was spelled, if it is the node's own value and stood there without quotes.
    fn spelling(self, value: &Data) -> Option<&'d str> {
        let unchanged = self.node?.as_scalar()?.is_identical_to(value);
        self.bare_text()
            .filter(|text| unchanged && !text.is_empty())
    }
}

/// Writes a scalar, `[]` or `{}` as JSON.
fn leaf(data: &Data, dialect: Dialect) -> Result<String, Error> {
    match data {
        Data::BigInt(int) => int.to_u64().map(|int| int.to_string()),
        Data::Float(float) if float.is_finite() => {
            let text = dialect.float_text(*float);
            // Without the point these digits would read back as an integer, and not the one that the float stands for.
            Ok(
                if float.abs() >= 2f64.powi(53) && !text.contains(['.', 'e']) {
                    text + ".0"
                } else {
                    text
                },
            )
        }
        _ => Ok(data.to_string()),
    }
}

fn new_line(out: &mut String, depth: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", depth));
}

/// Refuses a text that has outgrown `result_bytes`. Shared values and indentation can make it far larger than the data.
fn check_size(out: &str) -> Result<(), Error> {
    let max = Limits::default().result_bytes;
    if out.len() > max {
        Err(Error::limit("the result is too large", "result_bytes", max))
    } else {
        Ok(())
    }
}
