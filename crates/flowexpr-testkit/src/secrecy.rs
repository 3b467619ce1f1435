//! The property that nothing shown of a run reveals a secret. The seeded tests and the fuzz targets both assert it.
//!
//! A program runs twice with different marked secrets. The mark must not appear, and both runs must look the same.

use fastrand::Rng;
use flowexpr::{Explanation, KeyPath, Program, Secrets, Segment};
use serde_json::{Value, json};

/// Every secret string contains this mark. No filter changes digits, so it can be found in what is computed from one.
const MARK: &str = "734019";

/// How much one trial proved.
pub struct Trial {
    /// Without masking, a secret would have been shown.
    pub reached_secret: bool,
    /// Two runs that differ in their secrets showed the same masks.
    pub compared_masks: bool,
}

/// Runs `program` twice, with different secrets at `paths` in `tree`, and asserts that neither run shows them.
pub fn assert_hides_secrets(
    program: &Program,
    tree: &Value,
    paths: &[KeyPath],
    rng: &mut Rng,
) -> Trial {
    let secrets = paths.iter().cloned().fold(Secrets::none(), Secrets::with);
    let trees = [(); 2].map(|()| {
        let mut tree = tree.clone();
        paths.iter().for_each(|path| plant(&mut tree, &path.0, rng));
        tree
    });
    let reached_secret = program
        .explain(&trees[0], &Secrets::none())
        .to_string()
        .contains(MARK);
    let [one, other] = trees.map(|tree| {
        let explanation = program.explain(&tree, &secrets);
        let masked = match explanation.result() {
            Ok(value) => program.masked(value, &secrets),
            Err(error) => program.masked_error(error, &secrets).to_json(),
        };
        format!("{}\n{masked}", everything_shown(&explanation))
    });
    assert!(!one.contains(MARK), "{program:?} with {}:\n{one}", paths[0]);
    // Whether a step fails is all that may differ when the secrets do.
    let is_comparable = ![&one, &other]
        .iter()
        .any(|shown| shown.contains("failed") || shown.contains("missing"));
    if is_comparable {
        assert_eq!(one, other, "{program:?} with {}", paths[0]);
    }
    Trial {
        reached_secret,
        compared_masks: is_comparable && one.contains(Secrets::MASK),
    }
}

/// Returns every rendering of `explanation` that a host could show or log.
pub fn everything_shown(explanation: &Explanation) -> String {
    format!(
        "{explanation}\n{explanation:?}\n{}\n{:?}",
        explanation.to_json(),
        explanation.masked_result()
    )
}

/// Gives new values to all that `path` leads to, with the mark in each string and in a key of each map.
fn plant(value: &mut Value, path: &[Segment], rng: &mut Rng) {
    match (value, path) {
        (Value::Object(map), [Segment::Key(key), rest @ ..]) => map
            .get_mut(key)
            .into_iter()
            .for_each(|it| plant(it, rest, rng)),
        (Value::Array(items), [] | [Segment::Each, ..]) => {
            items
                .iter_mut()
                .for_each(|item| plant(item, path.get(1..).unwrap_or_default(), rng));
        }
        (Value::Object(map), []) => {
            map.values_mut().for_each(|item| plant(item, &[], rng));
            map.insert(MARK.to_owned(), json!(1));
        }
        (Value::String(text), []) => *text = format!("{MARK}{}", rng.lowercase()),
        (Value::Bool(bool), []) => *bool = rng.bool(),
        (Value::Number(number), []) => *number = rng.i64(-2..6).into(),
        _ => {}
    }
}
