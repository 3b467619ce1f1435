//! Tests of the engine through its public API.

mod cases;
mod conformance;
