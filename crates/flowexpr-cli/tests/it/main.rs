//! End-to-end tests of the `flowexpr` binary.

mod batch;
mod check;
mod check_github;
#[cfg(unix)]
mod docs;
mod dry_run;
mod eval;
mod github_dry_run;
mod hook;
mod init;
mod records;
mod reference;
mod render;
mod run_extremes;
mod sandbox;
mod sarif;
mod schema;
mod stored_types;
mod test;
mod usage;
