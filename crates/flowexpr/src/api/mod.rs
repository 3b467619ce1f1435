//! What a host uses: the engine, its programs and their options.

pub(crate) mod engine;
pub(crate) mod memory;
pub(crate) mod options;
pub(crate) mod sharing;
