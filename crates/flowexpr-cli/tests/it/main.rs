//! End-to-end tests of the `flowexpr` binary.

mod batch;
#[path = "../../../flowexpr/tests/it/cases.rs"]
mod cases;
mod check;
#[cfg(unix)]
mod docs;
mod dry_run;
mod eval;
#[path = "../../../flowexpr/tests/extremes/mod.rs"]
mod extremes;
mod init;
#[path = "../../../flowexpr/tests/it/manual.rs"]
mod manual;
mod records;
mod render;
mod run_extremes;
mod sandbox;
mod stored_types;
mod usage;
