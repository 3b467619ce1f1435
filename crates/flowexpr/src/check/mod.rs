//! What can be known of a program without running it.

pub(crate) mod reads;
pub(crate) mod references;
