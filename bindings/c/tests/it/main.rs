//! Tests of the library as C and C++ programs see it.

#[path = "../../../../crates/flowexpr/tests/it/cases.rs"]
mod cases;
mod conformance;
mod header;
mod programs;
mod toolchain;
