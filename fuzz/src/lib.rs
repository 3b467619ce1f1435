//! What the fuzz targets do with an input. Generators and properties are those of the seeded tests.

mod diagnostics;
pub mod evaluation;
mod input;
pub mod json;
pub mod mutation;
mod program;
pub mod source;
pub mod workflow;
