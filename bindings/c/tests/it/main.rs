//! Tests of the library as C and C++ programs see it.

#[path = "../../../../crates/flowexpr/tests/it/cases.rs"]
mod cases;
mod conformance;
#[path = "../../../../crates/flowexpr/tests/extremes/mod.rs"]
mod extremes;
mod header;
mod programs;
mod toolchain;
