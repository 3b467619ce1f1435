//! Converts the tree to the engine's values, which have no positions.

use flowexpr::{Data, ErrorKind, Segment};

use super::{Content, Foreign, Node};
use crate::document::error::ReadError;
use crate::document::read::QUOTE_INTERPOLATION;

impl Node {
    /// The node as plain data. The first [`Foreign`] node is an error, with its path from this node.
    pub fn to_data(&self) -> Result<Data, ReadError> {
        match &self.content {
            Content::Scalar(data) => Ok(data.clone()),
            Content::List(items) => {
                let convert = |(index, item): (i64, &Node)| {
                    item.to_data().map_err(|e| under(Segment::Index(index), e))
                };
                Ok(Data::list(
                    (0..)
                        .zip(items.iter())
                        .map(convert)
                        .collect::<Result<Vec<_>, _>>()?,
                ))
            }
            Content::Map(mapping) => {
                let entries = mapping.iter().map(|(name, entry)| {
                    let value = entry
                        .value
                        .to_data()
                        .map_err(|error| under(Segment::key(name), error))?;
                    Ok((name, value))
                });
                Ok(Data::map(entries.collect::<Result<Vec<_>, _>>()?))
            }
            Content::Foreign(foreign) => Err(refuse(*foreign, self)),
        }
    }
}

/// Puts `parent` at the start of the error's path.
fn under(parent: Segment, mut error: ReadError) -> ReadError {
    error.path.0.insert(0, parent);
    error
}

fn refuse(foreign: Foreign, node: &Node) -> ReadError {
    let (kind, message, help) = match foreign {
        Foreign::UnquotedInterpolation => (
            ErrorKind::Syntax,
            "YAML reads `{{ … }}` without quotes as a map",
            QUOTE_INTERPOLATION,
        ),
        Foreign::CollectionKey => (
            ErrorKind::Syntax,
            "a key of this map is a list or a map",
            "put the key in quotes",
        ),
        Foreign::Number => (
            ErrorKind::Overflow,
            "this number is out of range",
            "put it in quotes if it is text",
        ),
        Foreign::Tag => (
            ErrorKind::Syntax,
            "the YAML tag of this value is unknown or does not fit it",
            "the known tags are !!str, !!int, !!float, !!bool, !!null, !!seq and !!map; quote text that starts with `!`",
        ),
    };
    ReadError::new(kind, message, node.span()).with_help(help)
}
