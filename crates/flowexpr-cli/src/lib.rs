//! The `flowexpr` command as a function, so that a package for another language can ship it too.

#![forbid(unsafe_code)]

mod commands;
mod context;
mod engine;
mod input;
mod records;
mod report;
mod secrets;
mod uri;
mod workflow;

use std::ffi::OsString;

use clap::Parser;

use report::Status;
#[doc(hidden)]
pub use workflow::repository;

/// Evaluate the conditions and templates of workflows.
#[derive(Parser)]
#[command(name = "flowexpr", bin_name = "flowexpr", version, after_help = EXAMPLES)]
struct Cli {
    /// The language of the expressions [default: flow; that of a workflow file is detected]
    #[arg(short, long, global = true, value_parser = engine::dialect_parser())]
    dialect: Option<flowexpr::Dialect>,
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "\
Examples:
  flowexpr eval 'steps.triage.output.score > 0.8' -c context.json
  flowexpr render step.yaml -c context.json
  flowexpr check workflows/
  flowexpr dry-run triage.yaml --scenario urgent.scenario.yaml --explain
  flowexpr test workflows/
  flowexpr filter 'status == \"failed\"' runs.jsonl

Exit status: 0 if all is well, 1 for an error in an expression, a record or a workflow,
2 for wrong usage or an unreadable file.";

/// Runs a command line, whose first word is the program's name, on this process's standard streams.
///
/// Returns the exit status: 0 if all is well, 1 for an error in an expression, a record or a workflow, and 2 for
/// wrong usage or an unreadable file.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let status = match Cli::try_parse_from(args) {
        Ok(cli) => cli
            .command
            .run(cli.dialect)
            .unwrap_or_else(report::Failure::report),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() {
                Status::Unusable
            } else {
                Status::Fine
            }
        }
    };
    status as u8
}

/// Runs the Rust examples of the manual.
#[cfg(doctest)]
#[doc = concat!(include_str!("../../../README.md"), include_str!("../../../docs/rust.md"), include_str!("../../../docs/types.md"), include_str!("../../../docs/explain.md"), include_str!("../../../docs/stepper.md"), include_str!("../../../docs/editors.md"))]
struct Manual;
