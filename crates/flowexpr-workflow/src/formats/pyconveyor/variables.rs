//! `${NAME}`, which the loader replaces from an environment that a check does not have.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) fn variables(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("${").filter_map(|(start, _)| {
        let name = &text[start + 2..];
        let length = name.find(['{', '}']).filter(|&length| length > 0 && name[length..].starts_with('}'))?;
        Some(start..start + length + 3)
    })
}

pub(super) fn has_variable(text: &str) -> bool {
    variables(text).next().is_some()
}

/// `text` with each variable overwritten by as many `$`, so that its brace cannot close a placeholder.
pub(super) fn masked(text: &str) -> Cow<'_, str> {
    variables(text).fold(Cow::Borrowed(text), |mut masked, variable| {
        masked.to_mut().replace_range(variable.clone(), &"$".repeat(variable.len()));
        masked
    })
}
