//! What a dry run goes through.

use flowexpr::{Diagnostic, Dialect, Limits};

use super::Cell;
use crate::{Document, Fault, Finding, Outline, Profile, Workflow, lint};

/// What a scenario can be played on.
#[derive(Clone)]
pub enum Subject {
    /// A workflow with steps.
    Workflow(Workflow),
    /// One cell of an algal organism.
    Cell(Box<Cell>),
}

/// Why a file gives no [`Subject`].
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The file has these errors.
    Errors(Vec<Finding>),
    /// The choice of a cell does not fit the file, for this reason.
    Cell(String),
}

impl Subject {
    /// The workflow in `text`, or its `cell` if it is an algal organism.
    pub fn compile(text: &str, dialect: Dialect, cell: Option<&str>, profile: &Profile) -> Result<Self, Refusal> {
        match (dialect, cell) {
            (Dialect::Algal, _) => {
                let errors: Vec<_> =
                    lint::check(text, dialect, profile).into_iter().filter(Finding::is_error).collect();
                if !errors.is_empty() {
                    return Err(Refusal::Errors(errors));
                }
                Cell::compile(text, cell).map(|cell| Self::Cell(Box::new(cell))).map_err(Refusal::Cell)
            }
            (_, Some(_)) => Err(Refusal::Cell("only an algal organism has cells".into())),
            (_, None) => Workflow::compile(text, dialect, profile).map(Self::Workflow).map_err(Refusal::Errors),
        }
    }

    /// Its steps, the ways between them, and its expressions.
    pub fn outline(&self) -> &Outline {
        match self {
            Self::Workflow(workflow) => workflow.outline(),
            Self::Cell(cell) => &cell.outline,
        }
    }

    /// The limits of its runs.
    pub fn limits(&self) -> Limits {
        match self {
            Self::Workflow(workflow) => workflow.limits(),
            Self::Cell(_) => Dialect::Algal.limits(),
        }
    }

    pub(super) fn document(&self) -> &Document {
        match self {
            Self::Workflow(workflow) => workflow.document(),
            Self::Cell(cell) => &cell.document,
        }
    }

    pub(super) fn dialect(&self) -> Dialect {
        match self {
            Self::Workflow(workflow) => workflow.dialect(),
            Self::Cell(_) => Dialect::Algal,
        }
    }

    /// A fault of a run as a diagnostic, at its place in the file if it has one.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        fault.locate(self.document())
    }
}
