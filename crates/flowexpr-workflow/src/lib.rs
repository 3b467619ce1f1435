//! Workflow files for [`flowexpr`]: [`check()`] finds their mistakes, a [`Workflow`] steps through one for a host, and a
//! [`Scenario`] stands in for that host in a dry run.
//!
//! Under them lies [`Document`]: YAML and JSON as one tree that remembers where everything was written.
//!
//! ```
//! use flowexpr::{Dialect, Engine};
//! use flowexpr_workflow::{Document, Format, Options};
//!
//! let document = Document::parse("to: ops\nbody: 'It''s {{ 1 | lenght }}'\n", Options::new(Format::Yaml))?;
//! let error = Engine::new(Dialect::Flow).template(&document.to_data()?).unwrap_err();
//!
//! let in_file = document.locate(error.diagnostic());
//! assert_eq!(&document.text()[in_file.span.clone()], "lenght");
//! assert_eq!(document.position(in_file.span.start).to_string(), "2:21");
//! # Ok::<(), flowexpr_workflow::ReadError>(())
//! ```

#![forbid(unsafe_code)]
// The formats share their helpers, so a build that leaves some formats out leaves some helpers unused.
#![cfg_attr(
    not(all(
        feature = "flow",
        feature = "lemonade",
        feature = "algal",
        feature = "lwir",
        feature = "pyconveyor",
        feature = "github"
    )),
    allow(dead_code, unused_imports)
)]

mod document;
mod formats;
mod ide;
mod lint;
mod profile;
mod runtime;
mod scenario;

pub use document::Document;
pub use document::error::ReadError;
pub use document::read::{Format, Options, YamlVersion};
pub use document::text::{Position, decode};
pub use document::tree::{Content, Entry, Foreign, Mapping, Node, OffsetMap, Style};
pub use document::write::{to_json, to_yaml};
pub use formats::BuiltinFormat;
pub use formats::detect::{Detected, check, check_detected, check_host_file};
pub use formats::workflow::Workflow;
pub use ide::{FileAssistant, ScenarioTarget, complete_scenario};
pub use lint::{Finding, Rule, apply_fixes};
pub use profile::{HostFormat, LocalFiles, Profile, TaskType};
pub use runtime::{
    Details, Edge, Expression, Fault, Level, Outline, Premises, Report, Run, Start, Status,
    StepOutline, StepReport, Task, Verdict, WhatIf,
};
pub use scenario::{
    Cell, Coverage, Difference, DryRun, Gap, Graph, GraphEdge, Misfit, Refusal, Scenario, Subject,
};

/// What only the command line and the bindings need. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::document::text::{LineIndex, without_bom};
    pub use crate::formats::detect::{check_as, check_bytes, decode_workflow};
    pub use crate::formats::profile_file::parse_profile;
    pub use crate::ide::preview::{Preview, PreviewRun};
    pub use flowexpr::internals::Utf16Index;
}
