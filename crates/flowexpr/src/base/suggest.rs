//! "Did you mean", for a host that reports faults of its own in the same words.

pub(crate) const LONGEST_NAME: usize = 64;
/// How a quotation ends that was cut short.
pub(crate) const CUT_END: &str = "…`";
const CANDIDATES: usize = 1_000;
const LISTED: usize = 20;

/// `text` in backticks, shortened to fit in a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("`{}{CUT_END}", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let is_short = |text: &str| text.chars().nth(LONGEST_NAME).is_none();
    let name = is_short(name).then(|| name.to_lowercase())?;
    let length = name.chars().count();
    let tolerance = if length < 3 { 0 } else { length / 3 };
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let scored =
        candidates.into_iter().take(CANDIDATES).filter(|candidate| is_short(candidate)).map(|c| (distance(c), c));
    scored.filter(|&(distance, _)| distance <= tolerance).min().map(|(_, candidate)| candidate)
}

/// [`nearest`] as a sentence.
pub fn did_you_mean<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    nearest(name, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// The first names, and a count of the rest.
pub fn listing<'c>(names: impl IntoIterator<Item = &'c str>) -> String {
    let mut names = names.into_iter();
    let listed = names.by_ref().take(LISTED).map(quote).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// A suggestion for `name`, or else what there is, as in "the `plural` are …".
pub fn hint<'c, I: Iterator<Item = &'c str>>(name: &str, plural: &str, candidates: impl Fn() -> I) -> Option<String> {
    did_you_mean(name, candidates())
        .or_else(|| candidates().next().map(|_| format!("the {plural} are {}", listing(candidates()))))
}
