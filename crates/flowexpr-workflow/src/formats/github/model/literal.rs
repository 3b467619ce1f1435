//! Text that is known without evaluating anything.

use std::borrow::Cow;

use flowexpr::Data;

use crate::document::site::Site;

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
            other => other.to_string().into(),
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

/// Whether `text` is one hole with nothing around it, and so may give a value of any type.
pub(crate) fn is_lone_hole(text: &str) -> bool {
    lone_hole(text).is_some()
}

/// The expression of a text that is one hole. A `}}` between single quotes does not end it.
fn lone_hole(text: &str) -> Option<&str> {
    let expression = text.strip_prefix("${{")?.strip_suffix("}}")?;
    let mut outside_quotes = expression.split('\'').step_by(2);
    outside_quotes
        .all(|part| !part.contains("}}"))
        .then_some(expression)
}

/// The content of the string literal that is all of a lone hole.
fn string_in_hole(text: &str) -> Option<String> {
    let literal = lone_hole(text)?.trim();
    let content = literal.strip_prefix('\'')?.strip_suffix('\'')?;
    (!content.replace("''", "").contains('\'')).then(|| content.replace("''", "'"))
}

/// The form in which names are compared.
pub(crate) fn fold(name: &str) -> String {
    name.to_ascii_uppercase()
}

/// Whether two names differ at most in case.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
}
