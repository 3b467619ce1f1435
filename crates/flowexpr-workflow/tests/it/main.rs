//! Tests of reading, checking and running workflow files, through the public API.

mod algal;
mod check;
mod common_mistakes;
mod completion;
mod completion_of_keys;
mod dry_runs;
mod fixes;
mod flow;
mod flow_version_2;
mod github_check;
mod github_editor;
mod github_runs;
mod journal;
mod json;
mod lemonade;
mod limits;
mod lwir;
mod positions;
mod previews;
mod profile;
mod pyconveyor;
mod rule_pages;
mod run_extremes;
mod run_limits;
mod shell;
mod stepper;
mod stepper_flow;
mod stepper_lemonade;
mod stepper_lwir;
mod stepper_pyconveyor;
mod suggestions;
mod writing;
mod yaml;

use flowexpr_workflow::{Document, Format, Options, ReadError};

fn yaml(text: &str) -> Document {
    Document::parse(text, Options::new(Format::Yaml))
        .unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// The data of `text` as compact JSON.
fn read(text: &str, options: Options) -> Result<String, ReadError> {
    Ok(Document::parse(text, options)?.to_data()?.to_string())
}
