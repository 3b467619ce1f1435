//! What is built on programs: explanations of a result, its fingerprint, and completion in a half-written source.

pub(crate) mod complete;
pub(crate) mod explain;
pub(crate) mod fingerprint;
