//! Warns of a key that is indented too little. A run would ignore it as it does any unknown key, and so give a wrong answer.

use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::MISSPELLED_KEY;

/// Keys that belong deeper than the map in which they are looked for.
pub(super) struct Misplaced {
    keys: &'static [&'static str],
    /// What they belong under.
    parent: &'static str,
}

#[rustfmt::skip]
pub(super) const IN_ON: Misplaced = Misplaced {
    keys: &[
        "branches", "branches-ignore", "tags", "tags-ignore", "paths", "paths-ignore", "types", "workflows", "inputs",
        "outputs", "secrets",
    ],
    parent: "its event",
};
pub(super) const IN_JOB: Misplaced = Misplaced {
    keys: &["matrix", "fail-fast", "max-parallel"],
    parent: "`strategy`",
};
pub(super) const IN_STRATEGY: Misplaced = Misplaced {
    keys: &["include", "exclude"],
    parent: "`matrix`",
};

impl Misplaced {
    pub fn check(&self, diagnostics: &mut Diagnostics<'_>, map: &Site<'_>) {
        for key in self.keys {
            if let Some(value) = map.get(key) {
                let message = format!("the key `{key}` does not count here");
                diagnostics
                    .report(&MISSPELLED_KEY, &value.at_key(), message)
                    .help([format!("indent it under {}", self.parent)]);
            }
        }
    }
}
