//! What the Rust suites share: cases, peers and the timer.
//!
//! This crate does not depend on flowexpr, so a change to the engine leaves the peers' machine code as it was.

pub mod case;
mod document;
mod peers;
mod suite;
mod timing;

pub use document::Document;
pub use suite::{Row, run};
pub use timing::Contender;
