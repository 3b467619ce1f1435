//! What can be known of a program without running it: its types, the parts of the context that it
//! reads, and where secrets can flow. Each module is one walk over the tree.

pub(crate) mod outline;
pub(crate) mod passthrough;
pub(crate) mod pieces;
pub(crate) mod projection;
pub(crate) mod references;
pub(crate) mod secrets;
pub(crate) mod taint;
pub(crate) mod typing;

pub(crate) use secrets::Secrets;
pub(crate) use taint::{Taint, Taints};
pub(crate) use typing::Typing;
