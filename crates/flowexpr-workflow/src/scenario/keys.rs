//! Which keys each map of a scenario may have. Reading refuses any other, and an editor offers these.

use flowexpr::{Data, Segment};

use super::Subject;
use crate::document::{Site, entries};
use crate::lint::OfferedKey;
use crate::runtime::Declared;

pub(super) const TOP: [&str; 8] = [
    "workflow", "cell", "inputs", "roots", "results", "filters", "expect", "changed",
];
pub(super) const STUB: [&str; 4] = ["input", "args", "output", "error"];
pub(super) const RESULT: [&str; 4] = ["output", "error", "env", "cancel"];
pub(super) const REPORT: [&str; 5] = ["status", "steps", "output", "error", "reason"];
pub(super) const STEP: [&str; 10] = [
    "id", "status", "params", "delay", "reason", "next", "error", "outcome", "output", "matrix",
];

/// The keys that `map`, a part of a scenario for `subject`, may have.
pub(crate) fn keys_at(map: &Site<'_>, subject: Option<&Subject>) -> Vec<OfferedKey> {
    let path = map.path().0;
    // A list of results, stubs or reports has the same keys in each item as a single one has.
    let keys: Vec<_> = path.iter().filter_map(as_key).collect();
    let named = |names: &[&str]| names.iter().copied().map(OfferedKey::from).collect();
    // The rest of the path after the first `count` keys.
    let below = |count: usize| {
        let mut ends = (1..).zip(&path).filter(|(_, it)| as_key(it).is_some());
        ends.nth(count - 1).map_or(&[][..], |(end, _)| &path[end..])
    };
    let Some(subject) = subject else {
        return named(without_keys_of_jobs(&keys));
    };
    let outline = subject.outline();
    let steps = || outline.steps.iter();
    let mut offered = match keys[..] {
        ["inputs", ..] => declared_keys(&outline.inputs, below(1)),
        ["roots", ..] => {
            let roots = outline.roots.iter();
            let roots = roots.map(|(name, ty)| (name.clone(), Declared::Type(ty.clone())));
            declared_keys(&Declared::Entries(roots.collect()), below(1))
        }
        ["results"] => steps()
            .filter(|step| step.takes_result)
            .map(|step| step.id.as_str().into())
            .collect(),
        ["results", id, "output", ..] => steps()
            .filter(|step| step.id == id)
            .flat_map(|step| declared_keys(&step.output, below(3)))
            .collect(),
        ["filters"] => subject
            .filters()
            .iter()
            .map(|it| it.name().into())
            .collect(),
        ["expect", "steps"] => steps().map(|step| step.id.as_str().into()).collect(),
        _ if subject.has_triggers() => named(fixed_keys(&keys)),
        _ => named(without_keys_of_jobs(&keys)),
    };
    if let ["inputs" | "roots", ..] | ["results", _, "output", ..] = keys[..] {
        offered.extend(read_keys(&subject.placeholders(""), &path));
    }
    offered
}

/// The keys that expressions read of the map at `path` of a scenario, which a file need not declare.
fn read_keys(placeholders: &Data, path: &[Segment]) -> Vec<OfferedKey> {
    let placeholder = path
        .iter()
        .try_fold(placeholders, |data, segment| match (segment, data) {
            (Segment::Key(key), _) => data.get(key),
            (_, Data::List(items)) => items.first(),
            // One placeholder stands for each of a step's results.
            _ => Some(data),
        });
    placeholder
        .into_iter()
        .flat_map(entries)
        .map(|(name, _)| name.into())
        .collect()
}

/// The same as [`fixed_keys`], less the last of each list, which only a workflow with jobs has a use for.
fn without_keys_of_jobs(keys: &[&str]) -> &'static [&'static str] {
    let first_of_jobs = match keys {
        [] => "changed",
        ["results", _] => "env",
        ["expect"] => "reason",
        _ => "outcome",
    };
    let mut parts = fixed_keys(keys).split(|&key| key == first_of_jobs);
    parts.next().unwrap_or_default()
}

/// The keys that do not depend on the workflow, of the map that `keys` lead to.
fn fixed_keys(keys: &[&str]) -> &'static [&'static str] {
    match keys {
        [] => &TOP,
        ["results", _] => &RESULT,
        ["filters", _] => &STUB,
        ["expect"] => &REPORT,
        ["expect", "steps", _] => &STEP,
        ["expect", "error"] | ["expect", "steps", _, "error"] => {
            &["code", "message", "step", "path"]
        }
        _ => &[],
    }
}

/// The keys of the map at `path` inside a value of which the file says `declared`.
fn declared_keys(declared: &Declared, path: &[Segment]) -> Vec<OfferedKey> {
    match (declared, path.split_first()) {
        (Declared::Entries(entries), None) => entries
            .iter()
            .map(|(name, entry)| OfferedKey {
                detail: entry.ty().map(|ty| ty.to_string()).unwrap_or_default(),
                ..name.as_str().into()
            })
            .collect(),
        (Declared::Entries(entries), Some((key, rest))) => entries
            .iter()
            .filter(|(name, _)| as_key(key) == Some(name))
            .flat_map(|(_, entry)| declared_keys(entry, rest))
            .collect(),
        _ => declared
            .ty()
            .map_or_else(Vec::new, |ty| OfferedKey::fields(&ty, path)),
    }
}

fn as_key(segment: &Segment) -> Option<&str> {
    match segment {
        Segment::Key(key) => Some(key),
        Segment::Index(_) | Segment::Each => None,
    }
}
