//! Text that is known without evaluating anything.

use std::borrow::Cow;

use flowexpr::internals::github::{holes, text};
use flowexpr::{Data, ToValue};

use crate::document::Site;

/// The text of a scalar, and where it stands. A lone hole that holds only a string literal counts as that string.
pub(crate) struct Literal<'d> {
    pub text: Cow<'d, str>,
    pub site: Site<'d>,
}

impl<'d> Literal<'d> {
    /// Gives `None` for a list, a map or null.
    pub fn read(site: Site<'d>) -> Option<Self> {
        let text = match site.node.as_scalar()? {
            Data::Null => return None,
            Data::Str(text) => string_in_hole(text).map_or(Cow::Borrowed(&**text), Cow::Owned),
            other => text(other.to_value()).into(),
        };
        Some(Self { text, site })
    }

    pub fn at(parent: &Site<'d>, key: &str) -> Option<Self> {
        Self::read(parent.get(key)?)
    }

    /// Reads what may be one scalar or a list of them.
    pub fn all_at(parent: &Site<'d>, key: &str) -> Option<Vec<Self>> {
        let site = parent.get(key)?;
        match site.node.as_list() {
            Some(_) => Some(site.items().filter_map(Self::read).collect()),
            None => Some(vec![Self::read(site)?]),
        }
    }
}

/// Whether `text` has a `${{`.
pub(crate) fn has_hole(text: &str) -> bool {
    text.contains("${{")
}

/// Whether `text` has a hole, unless that is alone and holds only a string literal.
pub(crate) fn has_expression(text: &str) -> bool {
    has_hole(text) && string_in_hole(text).is_none()
}

/// Whether `text` is one hole with nothing around it, and so may give a value of any type.
pub(crate) fn is_lone_hole(text: &str) -> bool {
    text.starts_with("${{") && holes(text).next() == Some(Ok(0..text.len()))
}

/// The content of the string literal that is all of a lone hole.
fn string_in_hole(text: &str) -> Option<String> {
    let literal = text.strip_prefix("${{")?.strip_suffix("}}")?.trim();
    let content = literal.strip_prefix('\'')?.strip_suffix('\'')?;
    (!content.replace("''", "").contains('\'')).then(|| content.replace("''", "'"))
}
