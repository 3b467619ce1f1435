//! What a host adds to the formats.

use flowexpr::{Filter, Type};

/// A host's own roots, filters and ops.
#[derive(Clone, Default)]
pub struct Profile {
    /// Further roots that `flow` documents may read.
    pub roots: Vec<(String, Type)>,
    /// Extension filters.
    pub filters: Vec<Filter>,
    /// Further ops of `lemonade` recipes.
    pub ops: Vec<String>,
    /// The codes of warnings that are not reported.
    pub allow: Vec<String>,
}
