//! What the Rust suites share: workloads, peers and the timer.
//!
//! This crate does not depend on flowexpr, so a change to the engine leaves the peers' machine code as it was.

pub mod case;
pub mod peers;
mod suite;
mod timing;
pub mod workload;

pub use suite::{Row, run};
pub use timing::Contender;
pub use workload::{Answer, Document, Interface, Workload};
