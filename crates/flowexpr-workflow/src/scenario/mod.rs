//! Dry runs, in which a scenario stands in for the host and gives each step its result.
//!
//! `read` parses a scenario by its `keys`, `fit` holds it against its workflow, `stubs` stands in for the host's filters,
//! and `play` drives a run. `expect` compares the report with what is expected, and `coverage` and `graph` sum runs up.
//! `skeleton` writes a first scenario, whose placeholders `repair` changes until the run completes.
//! A workflow that has jobs is played through `scripted`, and `what_if` makes its scenarios from a few facts.

mod coverage;
mod expect;
mod fit;
mod graph;
mod keys;
mod mermaid;
mod play;
mod read;
mod repair;
mod scripted;
mod secret_paths;
mod skeleton;
mod stubs;
mod subject;
mod what_if;

use std::ops::Range;

use flowexpr::internals::suggest::Hint;
use flowexpr::{Data, Diagnostic, Fix, KeyPath, Severity};
use indexmap::IndexMap;

pub use coverage::{Coverage, Gap};
pub use expect::Difference;
pub use graph::{Graph, GraphEdge};
pub(crate) use keys::keys_at;
pub use play::DryRun;
pub use subject::{Cell, Refusal, Subject};

use self::stubs::Stub;
use crate::document::{Document, Position, Site, key_path};
use crate::runtime::script::GivenResults;

/// What a run starts from, what its steps give, and what is expected of it.
///
/// ```
/// use flowexpr::Secrets;
/// use flowexpr_workflow::{Format, Profile, Scenario, Status, Subject, Workflow};
///
/// let workflow = Workflow::compile("flow: 1\nsteps: [{id: page}]\n", None, &Profile::default()).unwrap();
/// let scenario = Scenario::parse("results: {page: {error: timed out}}", Format::Yaml).unwrap();
///
/// let dry_run = Subject::Workflow(workflow).play(&scenario, &Secrets::default(), false).unwrap();
/// assert_eq!(dry_run.report.status, Status::Failed);
/// ```
#[derive(Clone)]
pub struct Scenario {
    /// The workflow's file, relative to the scenario's own.
    pub workflow: Option<String>,
    /// The id of the cell, if the format of the workflow has cells.
    pub cell: Option<String>,
    pub(crate) inputs: Data,
    pub(crate) roots: Vec<(String, Data)>,
    /// The key is the id of a step or of one task.
    pub(crate) results: IndexMap<String, GivenResults>,
    changed: Option<Vec<String>>,
    /// Whether it was made from a [`WhatIf`](crate::WhatIf), so that its run assumes the outputs that it lacks.
    is_made_up: bool,
    filters: IndexMap<String, Vec<Stub>>,
    expect: Option<Data>,
    document: Document,
}

/// Why a scenario cannot be read, or does not fit its workflow. It quotes no text of the file, which may hold secrets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Misfit {
    /// The cause.
    pub diagnostic: Box<Diagnostic>,
    /// Its place in the scenario.
    pub position: Position,
    /// The bytes at that place. The span is empty unless a scalar on one line stands there.
    pub span: Range<usize>,
    /// The part of the scenario that it is about, which may be absent from the file.
    pub path: KeyPath,
}

impl Misfit {
    fn at(
        document: &Document,
        site: &Site<'_>,
        code: &'static str,
        message: impl Into<String>,
    ) -> Self {
        let diagnostic = Box::new(Diagnostic::new(Severity::Error, code, message.into()));
        Self {
            diagnostic,
            position: document.position(site.node.span().start),
            span: document.underline(site.node),
            path: site.path(),
        }
    }

    pub(crate) fn help(mut self, help: Option<String>) -> Self {
        self.diagnostic.help.extend(help);
        self
    }

    /// Adds a hint about the key at its place in `document`. The name that the hint suggests becomes the fix.
    fn hint(mut self, document: &Document, hint: Option<Hint>) -> Self {
        let Some(Hint { text, meant }) = hint else {
            return self;
        };
        let is_bare = |key: &str| {
            key.starts_with(char::is_alphabetic)
                && !key.contains([' ', ':', ',', '[', ']', '{', '}'])
        };
        self.diagnostic.fix_is_guess = meant.is_some();
        self.diagnostic.fix = meant.filter(|_| !self.span.is_empty()).map(|meant| {
            let needs_quotes = !is_bare(&meant) || !is_bare(&document.text()[self.span.clone()]);
            Fix::new(
                self.span.clone(),
                if needs_quotes {
                    Data::from(meant).to_string()
                } else {
                    meant
                },
            )
        });
        self.help(Some(text))
    }
}

impl Scenario {
    /// Whether it has an `expect`.
    pub fn expects(&self) -> bool {
        self.expect.is_some()
    }

    /// The names of the roots that it supplies.
    pub fn roots(&self) -> Vec<String> {
        self.roots.iter().map(|(name, _)| name.clone()).collect()
    }

    /// The bytes of the key that `path` leads to, or of the deepest key on that path that exists.
    pub fn span_of(&self, path: &KeyPath) -> Range<usize> {
        self.document
            .underline(Site::top(self.document.root()).below(path).at_key().node)
    }

    /// A misfit at the key that `keys` lead to, or at the deepest of them that exists.
    pub(crate) fn misfit(&self, keys: &[&str], code: &'static str, message: String) -> Misfit {
        self.misfit_at(&key_path(keys), code, message)
    }

    fn misfit_at(&self, path: &KeyPath, code: &'static str, message: String) -> Misfit {
        let site = Site::top(self.document.root()).below(path);
        Misfit {
            path: path.clone(),
            ..Misfit::at(&self.document, &site.at_key(), code, message)
        }
    }
}
