//! Help for authors: explanations of a result, and completion in a half-written source.

pub(crate) mod complete;
pub(crate) mod explain;
