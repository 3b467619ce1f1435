//! The address of a value inside a tree of lists and maps.

use std::fmt;

/// One key or index of a [`KeyPath`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// An entry of a map.
    Key(String),
    /// An element of a list; a negative one counts from the end.
    Index(i64),
    /// Any element or entry.
    Each,
}

impl Segment {
    /// The step to the entry called `name`.
    pub fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    /// The name, if this is a key.
    pub fn as_key(&self) -> Option<&str> {
        if let Self::Key(name) = self {
            Some(name)
        } else {
            None
        }
    }

    /// Whether it could select an element of a list, as a key of digits does in some dialects.
    pub(crate) fn is_position(&self) -> bool {
        self.as_key().is_none_or(|name| name.parse::<i64>().is_ok())
    }
}

/// An address such as `steps[1].with.to` or `items[*].score`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeyPath(pub Vec<Segment>);

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if !is_plain(key) => write!(
                    f,
                    "[{}]",
                    serde_json::to_string(key).map_err(|_| fmt::Error)?
                )?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Each => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

impl KeyPath {
    /// This path, and then the segments of `rest`.
    #[must_use]
    pub fn join(&self, rest: &[Segment]) -> Self {
        Self([&self.0, rest].concat())
    }

    /// Parses a path as it is displayed, and accepts `.*` for `[*]`. `unquote` reads a JSON string.
    pub(crate) fn parse(text: &str, unquote: fn(&str) -> Option<String>) -> Option<Self> {
        let dotted = if text.starts_with('[') {
            text.to_owned()
        } else {
            format!(".{text}")
        };
        let mut rest = dotted.as_str();
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let (segment, after) = first_segment(rest, unquote)?;
            segments.push(segment);
            rest = after;
        }
        Some(Self(segments))
    }
}

/// Splits `text`, which starts with `.` or `[`, into its first segment and the rest.
fn first_segment(text: &str, unquote: fn(&str) -> Option<String>) -> Option<(Segment, &str)> {
    if let Some(text) = text.strip_prefix('.') {
        let (key, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        return if key == "*" {
            Some((Segment::Each, rest))
        } else {
            is_plain(key).then(|| (Segment::Key(key.into()), rest))
        };
    }
    let inside = text.strip_prefix('[')?;
    if inside.starts_with('"') {
        let mut is_escaped = true;
        let end = inside.find(|character| {
            let closes = character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            closes
        })?;
        let (literal, rest) = inside.split_at(end + 1);
        return Some((Segment::Key(unquote(literal)?), rest.strip_prefix(']')?));
    }
    let (index, rest) = inside.split_once(']')?;
    Some((
        if index == "*" {
            Segment::Each
        } else {
            Segment::Index(index.parse().ok()?)
        },
        rest,
    ))
}

/// Returns whether `key` can be written after a dot, without quotes.
fn is_plain(key: &str) -> bool {
    !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}
