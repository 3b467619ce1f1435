//! The commands, a file for each.

mod batch;
mod completions;
mod eval;
mod filter;
mod render;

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
    /// Answer JSON Lines requests from standard input, one response for each
    Batch,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, dialect: Dialect) -> Result<Status, Failure> {
        match self {
            Self::Eval(args) => eval::run(args, dialect),
            Self::Render(args) => render::run(&args, dialect),
            Self::Filter(args) => filter::run(args, dialect),
            Self::Batch => batch::run(dialect),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
