//! The executors of the shortcuts in [`ir::plan`](crate::ir::plan). Each may give up, and leave the work to the plain
//! tree.
//!
//! Data has several forms, and most functions here are generic over a [`DataRef`](crate::value::DataRef), so that each loop
//! is compiled once for each form. `#[inline(always)]` puts the common tests into those loops, and `#[inline(never)]`
//! keeps the rare ones out.

mod columns;
pub(crate) mod elements;
pub(crate) mod formula;
mod guard;
mod loader;
pub(crate) mod pipeline;
mod quick_call;

pub(crate) use loader::{number, short_text};
