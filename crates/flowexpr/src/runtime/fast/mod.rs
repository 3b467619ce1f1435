//! The executors of shortcuts. Each may give up, and leave the work to the plain tree.

pub(crate) mod check;
pub(crate) mod columns;
pub(crate) mod formula;
pub(crate) mod guard;
pub(crate) mod pipeline;
