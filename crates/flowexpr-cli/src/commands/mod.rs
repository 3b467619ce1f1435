//! The commands, a file for each.

mod batch;
mod check;
mod completions;
mod dry_run;
mod eval;
mod filter;
mod lsp;
mod reference;
mod render;
mod schema;
mod test;

use flowexpr::Dialect;

use crate::report::{Failure, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Evaluate one expression and print the result as JSON
    Eval(eval::Args),
    /// Print a JSON, YAML or text file with its interpolations resolved
    Render(render::Args),
    /// Print the JSON Lines records for which a condition holds
    Filter(filter::Args),
    /// Find the mistakes in workflow files without running them
    Check(check::Args),
    /// Walk through a workflow on given step results, without running anything
    DryRun(dry_run::Args),
    /// Run the scenarios that carry expectations, and report the conditions that they miss
    Test(test::Args),
    /// Print the whole language in at most 8 KB, for a model's prompt
    Reference(reference::Args),
    /// Print the JSON Schema of a flow document, a scenario or a profile
    Schema(schema::Args),
    /// Answer JSON Lines requests from standard input, one response for each
    Batch,
    /// Serve an editor by the Language Server Protocol, on standard input and output
    Lsp(lsp::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    /// `chosen` is the dialect on the command line. Without one, that of a workflow file is detected.
    pub fn run(self, chosen: Option<Dialect>) -> Result<Status, Failure> {
        let dialect = chosen.unwrap_or_default();
        match self {
            Self::Eval(args) => eval::run(args, dialect),
            Self::Render(args) => render::run(&args, dialect),
            Self::Filter(args) => filter::run(args, dialect),
            Self::Check(args) => check::run(&args, chosen),
            Self::DryRun(args) => dry_run::run(&args, chosen),
            Self::Test(args) => test::run(&args, chosen),
            Self::Reference(args) => reference::run(&args, dialect),
            Self::Schema(args) => schema::run(&args, chosen),
            Self::Batch => batch::run(chosen),
            Self::Lsp(args) => lsp::run(&args, chosen),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
