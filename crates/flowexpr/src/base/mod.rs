//! What every other layer builds on: spans, key paths, suggestions, modes and limits.

pub(crate) mod features;
pub(crate) mod float;
pub(crate) mod interrupt;
pub(crate) mod key_path;
pub(crate) mod limits;
pub(crate) mod mode;
pub(crate) mod span;
pub mod suggest;
pub(crate) mod utf16;

pub(crate) use key_path::{KeyPath, Segment};
pub(crate) use limits::Limits;
pub(crate) use mode::Mode;
pub(crate) use span::Span;
