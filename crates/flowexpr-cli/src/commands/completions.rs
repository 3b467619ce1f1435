//! `flowexpr completions`

use clap::CommandFactory;

use crate::report::{self, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    // Into memory first: the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut crate::Cli::command(),
        "flowexpr",
        &mut script,
    );
    report::print(&script)?;
    Ok(Status::Fine)
}
