//! `flowexpr reference`

use std::path::PathBuf;

use flowexpr::{Dialect, Engine};

use crate::engine::{self, dialect_parser};
use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::workflow::read_profile;

#[derive(clap::Args)]
pub struct Args {
    /// The language to describe [default: that of --dialect]
    #[arg(value_name = "DIALECT", value_parser = dialect_parser())]
    language: Option<Dialect>,
    /// A host's profile, whose filters and roots are added
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    host: Option<PathBuf>,
    /// A JSON or YAML map from each root's name to its type expression or JSON Schema
    #[arg(long, value_name = "FILE", value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    types: Option<Input>,
}

pub fn run(args: &Args, dialect: Dialect) -> Result<Status, Failure> {
    let engine = engine::with_types(args.language.unwrap_or(dialect), args.types.as_ref())?;
    let profile = args
        .host
        .as_deref()
        .map(read_profile)
        .transpose()?
        .unwrap_or_default();
    let mut engine = profile
        .filters
        .into_iter()
        .fold(engine, Engine::with_filter);
    if !profile.roots.is_empty() {
        engine = engine.with_types(profile.roots);
    }
    report::print(engine.reference().as_bytes())?;
    Ok(Status::Fine)
}
