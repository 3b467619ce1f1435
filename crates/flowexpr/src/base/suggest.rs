//! The wording of suggestions, such as "did you mean", and of quoted names in messages.

/// A name of more characters than this is cut short in a message, and is never suggested.
pub(crate) const LONGEST_NAME: usize = 64;
/// How a quotation ends that was cut short.
pub(crate) const CUT_END: &str = "…`";
/// Only this many candidates are compared, which bounds the time that an error takes.
const CANDIDATES: usize = 1_000;
/// A message lists at most this many names.
const LISTED: usize = 20;

/// Puts `text` in backticks, shortened to fit in a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("`{}{CUT_END}", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// Finds the candidate of which `name` is most likely a misspelling. It allows one edit for every three characters.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let is_short = |text: &str| text.chars().nth(LONGEST_NAME).is_none();
    let name = is_short(name).then(|| name.to_lowercase())?;
    let length = name.chars().count();
    let tolerance = if length < 3 { 0 } else { length / 3 };
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let scored = candidates
        .into_iter()
        .take(CANDIDATES)
        .filter(|candidate| is_short(candidate))
        .map(|c| (distance(c), c));
    scored
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Lists the first names in backticks, and counts the rest.
pub fn listing<'c>(names: impl IntoIterator<Item = &'c str>) -> String {
    let mut names = names.into_iter();
    let listed = names
        .by_ref()
        .take(LISTED)
        .map(quote)
        .collect::<Vec<_>>()
        .join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// A line of help about a name that does not exist.
///
/// It is more than text because it keeps the name that it suggests. The error or finding that takes it makes a fix from
/// that name, so no suggestion lacks one.
#[derive(Clone, Debug)]
pub struct Hint {
    /// The line of help.
    pub text: String,
    /// The name that was probably meant.
    pub meant: Option<String>,
}

impl Hint {
    /// Suggests `name`.
    pub fn meant(name: &str) -> Self {
        Self {
            text: format!("did you mean `{name}`?"),
            meant: Some(name.to_owned()),
        }
    }

    /// Help that suggests no name.
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            meant: None,
        }
    }

    /// Suggests the [`nearest`] candidate.
    pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<Self> {
        nearest(name, candidates).map(Self::meant)
    }

    /// Suggests the nearest candidate, or else lists them all, as in "the `plural` are …".
    pub fn among<'c, I: Iterator<Item = &'c str>>(
        name: &str,
        plural: &str,
        candidates: impl Fn() -> I,
    ) -> Option<Self> {
        let list = |_| Self::plain(format!("the {plural} are {}", listing(candidates())));
        Self::nearest(name, candidates()).or_else(|| candidates().next().map(list))
    }
}

/// The text of [`Hint::among`], for a name that stands in no source, and so can have no fix.
pub fn hint<'c, I: Iterator<Item = &'c str>>(
    name: &str,
    plural: &str,
    candidates: impl Fn() -> I,
) -> Option<String> {
    Hint::among(name, plural, candidates).map(|hint| hint.text)
}
