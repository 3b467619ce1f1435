//! What is built on programs: explanations, fingerprints, completion in a half-written source, plans for other
//! back ends, and the reference.

pub(crate) mod complete;
pub(crate) mod explain;
pub(crate) mod fingerprint;
pub(crate) mod portable;
pub(crate) mod reference;
