//! What a host starts from: the engine and its options, and the methods of a program that build on every other layer.

pub(crate) mod engine;
pub(crate) mod lint;
pub(crate) mod memory;
pub(crate) mod options;
pub(crate) mod sharing;
