//! Keeps earlier states of the root `steps` for the report, without a copy of each.
//!
//! When every step hands on `{{ steps }}`, keeping their parameters would take quadratic memory. So the report keeps a
//! placeholder for each such state, and the changes between them. The states are rebuilt when a report is asked for.

use std::collections::HashMap;
use std::sync::Arc;

use flowexpr::{Context, Data};

use super::budget::{VALUE_BYTES, is_unshared};

#[derive(Default)]
pub(crate) struct Snapshots {
    /// The first state that was handed on.
    first: Option<Data>,
    /// Each later change, with its path from the top of the context.
    changes: Vec<(Vec<String>, Data)>,
    /// Each placeholder, with the number of changes that its state has.
    placeholders: Vec<(Data, usize)>,
    /// How many bytes the rebuilt states will take.
    pub bytes: usize,
}

impl Snapshots {
    /// Notes a change to the run's context.
    pub fn record(&mut self, path: &[&str], value: &Data) {
        if self.first.is_some() && path.first() == Some(&"steps") {
            self.changes.push((
                path.iter().map(|&key| key.to_owned()).collect(),
                value.clone(),
            ));
        }
    }

    /// Gives a copy of a fresh `result` that has a placeholder wherever `result` holds `steps`, the present state.
    pub fn detach(&mut self, result: &Data, steps: &Data) -> Data {
        self.first.get_or_insert_with(|| steps.clone());
        if self
            .placeholders
            .last()
            .is_none_or(|&(_, changes)| changes < self.changes.len())
        {
            self.placeholders
                .push((Data::Map(Arc::default()), self.changes.len()));
            self.bytes = self.bytes.saturating_add(table_bytes(steps));
        }
        let (placeholder, _) = &self.placeholders[self.placeholders.len() - 1];
        substitute(result, &|part| {
            if part.address() == steps.address() {
                Some(placeholder.clone())
            } else {
                // The state can lie only in the parts that the evaluation has just built.
                (!is_unshared(part)).then(|| part.clone())
            }
        })
    }

    /// Rebuilds the states, and gives a function that puts them in the places of their placeholders.
    pub fn restorer(&self) -> impl Fn(&Data) -> Data {
        let mut context = Context::new();
        let mut applied = 0;
        let mut states = HashMap::new();
        // These changes all succeeded when the run made them.
        _ = context.set(&["steps"], self.first.clone().unwrap_or_default());
        for (placeholder, changes) in &self.placeholders {
            for (path, value) in self.changes[applied..*changes].iter() {
                _ = context.set(path, value.clone());
            }
            applied = *changes;
            states.insert(
                placeholder.address(),
                context.as_data().get("steps").cloned().unwrap_or_default(),
            );
        }
        move |data| {
            if states.is_empty() {
                data.clone()
            } else {
                substitute(data, &|part| states.get(&part.address()).cloned())
            }
        }
    }
}

/// How many bytes a copy of a map takes, without its values.
pub(crate) fn table_bytes(map: &Data) -> usize {
    if let Data::Map(map) = map {
        map.len() * 4 * VALUE_BYTES
    } else {
        0
    }
}

/// Gives `data` with each part replaced for which `replacement` gives something. Parts without a change stay shared.
fn substitute(data: &Data, replacement: &impl Fn(&Data) -> Option<Data>) -> Data {
    let is_same = |(old, new): (&Data, &Data)| old.address() == new.address();
    replacement(data).unwrap_or_else(|| match data {
        Data::List(old) => {
            let new: Vec<_> = old
                .iter()
                .map(|item| substitute(item, replacement))
                .collect();
            if old.iter().zip(&new).all(is_same) {
                data.clone()
            } else {
                Data::list(new)
            }
        }
        Data::Map(old) => {
            let new: Vec<_> = old
                .iter()
                .map(|(_, value)| substitute(value, replacement))
                .collect();
            let is_unchanged = old.iter().map(|(_, value)| value).zip(&new).all(is_same);
            if is_unchanged {
                data.clone()
            } else {
                Data::map(old.iter().map(|(key, _)| key).zip(new))
            }
        }
        _ => data.clone(),
    })
}
