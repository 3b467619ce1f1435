//! The parts of the `algal.expr.v1` contract that a host uses beside compiling and running programs: the envelope,
//! the JSON requests of the original evaluator, and the [`Consumer`]s.
//!
//! They are built on [`Engine`](crate::Engine), and so lie above it. The language itself is in `dialects/algal/`.

mod cache;
mod consumer;
mod requests;

pub use consumer::{Activation, Admitted, Consumer, Failure, program_in};
pub use requests::{Evaluator, check, evaluate};

pub use crate::dialects::algal::{Output, digest};
