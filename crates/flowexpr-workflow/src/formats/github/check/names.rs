//! Names that a file declares, which expressions read in any case.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::internals::github::fold;
use flowexpr::internals::suggest::quote;
use indexmap::IndexMap;

use crate::document::Site;
use crate::formats::github::rules::INVALID_ID;
use crate::lint::Diagnostics;

/// An id must be shorter than this.
const ID_LIMIT: usize = 100;

/// Declared names in their order, each with what is known of it.
pub(super) struct Names<T = ()>(IndexMap<String, Name<T>>);

pub(super) struct Name<T> {
    /// The name as it is declared.
    pub text: String,
    /// The span of the declaration, in the file that has it.
    pub definition: Range<usize>,
    pub facts: T,
}

impl<T> Names<T> {
    pub fn new() -> Self {
        Self(IndexMap::new())
    }

    /// Adds the name that is written at `site`. If it is there already, the first stays, and this returns it.
    pub fn declare(&mut self, text: &str, site: &Site<'_>, facts: T) -> Option<&mut Name<T>> {
        match self.0.entry(fold(text).into()) {
            indexmap::map::Entry::Occupied(earlier) => Some(earlier.into_mut()),
            indexmap::map::Entry::Vacant(place) => {
                place.insert(Name {
                    text: text.to_owned(),
                    definition: site.node.span(),
                    facts,
                });
                None
            }
        }
    }

    /// Drops each name that is not among `kept`.
    pub fn keep_only<'k>(&mut self, kept: impl IntoIterator<Item = &'k str>) {
        let kept: HashSet<_> = kept.into_iter().map(fold).collect();
        self.0.retain(|key, _| kept.contains(&**key));
    }

    pub fn get(&self, name: &str) -> Option<&Name<T>> {
        self.0.get(&*fold(name))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Name<T>> {
        self.0.values()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|name| name.text.as_str())
    }
}

impl Names {
    /// The keys of these entries of maps.
    pub fn of_keys<'d>(entries: impl IntoIterator<Item = (&'d str, Site<'d>)>) -> Self {
        let mut names = Self::new();
        for (key, value) in entries {
            names.declare(key, &value.at_key(), ());
        }
        names
    }
}

/// Reports the id of a job or a step unless GitHub allows it, and returns whether it does.
pub(super) fn check_id(diagnostics: &mut Diagnostics<'_>, id: &str, site: &Site<'_>) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let problem = if !id.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        "must start with a letter from A to Z, or with `_`".to_owned()
    } else if let Some(c) = id.chars().find(|&c| !is_allowed(c)) {
        format!("has {c:?}, but may have only letters, digits, `_` and `-`")
    } else if id.starts_with("__") {
        "starts with `__`, which GitHub keeps for its own ids".to_owned()
    } else if id.len() >= ID_LIMIT {
        format!("must have fewer than {ID_LIMIT} characters")
    } else {
        return true;
    };
    diagnostics
        .report(&INVALID_ID, site, format!("the id {} {problem}", quote(id)))
        .help(
            id.contains(' ')
                .then_some("a title for people goes in `name`"),
        );
    false
}
