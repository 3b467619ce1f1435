//! What is built on programs: explanations, fingerprints, completion in a half-written source, and the reference.

pub(crate) mod complete;
pub(crate) mod explain;
pub(crate) mod fingerprint;
pub(crate) mod reference;
