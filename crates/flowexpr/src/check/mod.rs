//! What can be known of a program without running it.

pub(crate) mod interpolations;
pub(crate) mod outline;
pub(crate) mod reads;
pub(crate) mod references;
pub(crate) mod typing;
