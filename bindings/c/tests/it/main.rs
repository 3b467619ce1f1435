//! Tests of the library as C and C++ programs see it.

mod conformance;
mod header;
mod install;
mod programs;
mod runs;
mod toolchain;
