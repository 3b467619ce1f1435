//! Tests of the readers, the tree and the writers.

mod algal;
mod assist;
mod check;
mod dry_runs;
#[path = "../../../flowexpr/tests/extremes/mod.rs"]
#[expect(dead_code, reason = "only the runs are for this crate")]
mod extremes;
mod fixes;
mod flow;
mod job_server;
mod json;
mod lemonade;
mod limits;
mod lwir;
mod positions;
mod profile;
mod properties;
mod pyconveyor;
mod rule_pages;
mod run_extremes;
mod run_limits;
mod shell;
mod slips;
mod stepper;
mod stepper_lwir;
mod writing;
mod yaml;

use flowexpr_workflow::{Document, Format, Options, ReadError};

fn yaml(text: &str) -> Document {
    Document::parse(text, Options::new(Format::Yaml)).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// The data of `text` as compact JSON.
fn read(text: &str, options: Options) -> Result<String, ReadError> {
    Ok(Document::parse(text, options)?.to_data()?.to_string())
}
