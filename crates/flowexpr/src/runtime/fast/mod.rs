//! The executors of shortcuts. Each may give up, and leave the work to the plain tree.

mod columns;
pub(crate) mod elements;
pub(crate) mod formula;
mod guard;
mod loader;
pub(crate) mod pipeline;

pub(crate) use loader::{number, short_text};
