//! Finds the paths of secrets that match nothing, since a misspelled one would leave its secret in plain view.

use flowexpr::internals::suggest::{self, quote};
use flowexpr::{Data, Diagnostic, KeyPath, Segment, Severity};

use super::{Scenario, Subject};
use crate::document::{entries, key_path};
use crate::runtime::Declared;

/// A place in a run's context, with its value if the scenario gives it.
type Place<'s> = (KeyPath, Option<&'s Data>);

/// How many segments of a path lead somewhere, and the keys that could have come next.
type Miss<'s> = (usize, Vec<&'s str>);

impl Scenario {
    /// Gives a diagnostic if the path of a secret matches nothing in this scenario's run. That is an error if no run of
    /// `subject` has its root, and otherwise a warning.
    pub fn unmatched_secret(&self, subject: &Subject, path: &KeyPath) -> Option<Diagnostic> {
        let mut places = self.places(subject);
        // What is read may come from a default, or from a step that this scenario does not reach.
        let reads = subject
            .outline()
            .expressions
            .iter()
            .flat_map(|expression| expression.program.reads());
        places.extend(reads.map(|read| (read, Some(&Data::Null))));
        let misses: Vec<_> = places
            .iter()
            .map(|place| miss(&path.0, place))
            .collect::<Option<_>>()?;
        let depth = misses
            .iter()
            .map(|(depth, _)| *depth)
            .max()
            .unwrap_or_default();
        let mut keys: Vec<_> = misses
            .into_iter()
            .filter(|(at, _)| *at == depth)
            .flat_map(|(_, keys)| keys)
            .collect();
        keys.sort_unstable();
        keys.dedup();

        let is_impossible = depth == 0 && !has_open_roots(subject);
        let (severity, problem) = match is_impossible {
            true => (
                Severity::Error,
                "starts with a root that this workflow does not have",
            ),
            false => (Severity::Warning, "matches nothing in this scenario"),
        };
        let message = format!("the secret {} {problem}", quote(&path.to_string()));
        let mut diagnostic = Diagnostic::new(severity, "unknown_name", message);
        // Keys are listed only for a root, since those of a value may be secret themselves.
        diagnostic.help.extend(match path.0.get(depth) {
            Some(Segment::Key(key)) if depth == 0 => {
                suggest::hint(key, "roots", || keys.iter().copied())
            }
            Some(Segment::Key(key)) => suggest::Hint::nearest(key, keys).map(|hint| hint.text),
            _ => None,
        });
        Some(diagnostic)
    }

    fn places(&self, subject: &Subject) -> Vec<Place<'_>> {
        let layout = subject.layout();
        let outline = subject.outline();
        let root = |name: &str, value| (key_path(&[name]), value);
        let mut places: Vec<_> = layout
            .inputs
            .iter()
            .map(|name| root(name, Some(&self.inputs)))
            .collect();
        places.extend(
            self.roots
                .iter()
                .map(|(name, value)| root(name, Some(value))),
        );
        let declared = outline.roots.iter().map(|(name, _)| name.as_str());
        places.extend(
            declared
                .chain(["env", "secrets"])
                .map(|name| root(name, Some(&Data::Null))),
        );
        let derived = layout
            .derived_roots
            .iter()
            .copied()
            .chain(outline.derived_roots.iter().map(String::as_str));
        places.extend(
            derived
                .filter(|name| *name != "steps")
                .map(|name| root(name, None)),
        );
        if layout.inputs.is_empty() || has_open_roots(subject) {
            places.extend(entries(&self.inputs).map(|(name, value)| root(name, Some(value))));
        }
        if let (Subject::Cell(_), Declared::Entries(ports)) = (subject, &outline.inputs) {
            places.extend(ports.iter().map(|(name, _)| root(name, Some(&Data::Null))));
        }
        for step in &outline.steps {
            let given = self.results.get(&step.id).filter(|_| !step.lists_outputs);
            let outputs: Vec<_> = given
                .into_iter()
                .flat_map(|given| given.outputs())
                .collect();
            for path in (layout.output_paths)(&step.id, step.lists_outputs) {
                places.extend(outputs.iter().map(|output| (path.clone(), Some(*output))));
                places.extend(outputs.is_empty().then_some((path, None)));
            }
            if has_open_roots(subject) {
                places.extend(
                    outputs
                        .into_iter()
                        .flat_map(entries)
                        .map(|(name, value)| root(name, Some(value))),
                );
            }
        }
        places
    }
}

/// Whether a step's output can add any root to the context, as it can where outputs are roots themselves.
fn has_open_roots(subject: &Subject) -> bool {
    (subject.layout().output_paths)("step", false)
        .iter()
        .any(|path| path.0.len() == 1)
}

/// Gives `None` if `path` may match something at, above or inside the place.
fn miss<'p>(path: &[Segment], (place, value): &'p Place<'_>) -> Option<Miss<'p>> {
    for (depth, pair) in path.iter().zip(&place.0).enumerate() {
        if let (Segment::Key(key), Segment::Key(present)) = pair
            && key != present
        {
            return Some((depth, vec![present]));
        }
    }
    miss_inside(path, place.0.len(), (*value)?)
}

fn miss_inside<'d>(path: &[Segment], depth: usize, value: &'d Data) -> Option<Miss<'d>> {
    let inner: Vec<_> = match (path.get(depth)?, value) {
        (Segment::Key(key), _) => value.get(key).into_iter().collect(),
        (_, Data::List(items)) => items.iter().collect(),
        _ => entries(value).map(|(_, value)| value).collect(),
    };
    let misses: Vec<_> = inner
        .into_iter()
        .map(|value| miss_inside(path, depth + 1, value))
        .collect::<Option<_>>()?;
    let deepest = misses.into_iter().max_by_key(|(depth, _)| *depth);
    Some(deepest.unwrap_or_else(|| (depth, entries(value).map(|(key, _)| key).collect())))
}
