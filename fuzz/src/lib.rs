//! What the fuzz targets do with an input. Generators and properties are those of the seeded tests.

#[path = "../../crates/flowexpr/tests/it/cases.rs"]
pub mod cases;
mod diagnostics;
#[path = "../../crates/flowexpr/tests/it/discretion.rs"]
pub mod discretion;
pub mod evaluation;
#[path = "../../crates/flowexpr/tests/it/generate.rs"]
mod generate;
#[path = "../../crates/flowexpr/tests/it/grammars.rs"]
mod grammars;
mod input;
pub mod json;
pub mod mutation;
mod program;
#[path = "../../crates/flowexpr/tests/it/properties.rs"]
mod properties;
#[path = "../../crates/flowexpr-workflow/tests/it/properties.rs"]
mod run_properties;
pub mod source;
#[path = "../../crates/flowexpr/tests/it/wild.rs"]
mod wild;
pub mod workflow;
