//! The executors of shortcuts. Each may give up, and leave the work to the plain tree.

mod columns;
pub(crate) mod elements;
pub(crate) mod formula;
mod guard;
pub(crate) mod pipeline;
mod predicate;

pub(crate) use predicate::{number, short_text};
