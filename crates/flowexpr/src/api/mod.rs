//! What a host uses: the engine, its programs and their options.

pub(crate) mod engine;
pub(crate) mod filter;
pub(crate) mod input;
pub(crate) mod memory;
pub(crate) mod options;
pub(crate) mod program;
pub(crate) mod sharing;
