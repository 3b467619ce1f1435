//! Suggests a name as Python's `difflib` does, by the Ratcliff–Obershelp score, so that hints match pyconveyor's.

use crate::base::suggest::Hint;

/// Scoring is slow, so longer names and further candidates are passed over.
const LONGEST_NAME: usize = 64;
const MOST_CANDIDATES: usize = 1_000;

/// Returns the candidate most like `name`, if any is alike enough. Of equally good ones, it takes the last in sorted
/// order.
///
/// ```
/// assert_eq!(flowexpr::pyconveyor::suggest("extact", ["extract", "review"]), Some("extract"));
/// ```
pub fn suggest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let letters = |text: &str| {
        Some(text.chars().take(LONGEST_NAME + 1).collect::<Vec<_>>())
            .filter(|letters| letters.len() <= LONGEST_NAME)
    };
    let name = letters(name)?;
    let scored = candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter_map(|candidate| {
            let letters = letters(candidate)?;
            Some((
                2.0 * count_matches(&letters, &name) as f64 / (letters.len() + name.len()) as f64,
                candidate,
            ))
        });
    scored
        .filter(|&(score, _)| score >= 0.6)
        .max_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(right.1)))
        .map(|best| best.1)
}

/// Counts the matching characters: those of the first longest common run, and recursively those to its left and to its
/// right.
fn count_matches(left: &[char], right: &[char]) -> usize {
    let mut best = (0, 0, 0);
    let starts_run = |&(i, j): &(usize, usize)| i == 0 || j == 0 || left[i - 1] != right[j - 1];
    for (i, j) in (0..left.len())
        .flat_map(|i| (0..right.len()).map(move |j| (i, j)))
        .filter(starts_run)
    {
        let length = left[i..]
            .iter()
            .zip(&right[j..])
            .take_while(|(left, right)| left == right)
            .count();
        if length > best.0 {
            best = (length, i, j);
        }
    }
    match best {
        (0, ..) => 0,
        (length, i, j) => {
            length
                + count_matches(&left[..i], &right[..j])
                + count_matches(&left[i + length..], &right[j + length..])
        }
    }
}

pub(super) fn hint<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<Hint> {
    suggest(name, candidates).map(Hint::meant)
}
