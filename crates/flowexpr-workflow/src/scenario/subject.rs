//! Compiles what a scenario is played on: a whole workflow, or one cell of a file.

use std::sync::Arc;

use flowexpr::{Diagnostic, Dialect, Limits};

use crate::document::{Document, Site, key_path};
use crate::formats::BuiltinFormat;
use crate::formats::detect::{findings, open};
use crate::formats::workflow::Workflow;
use crate::lint::Finding;
use crate::profile::Profile;
use crate::runtime::{CellPlan, ContextLayout, Fault, Outline, Planner};

/// What a scenario can be played on.
#[derive(Clone)]
#[non_exhaustive]
pub enum Subject {
    /// A workflow with steps.
    Workflow(Workflow),
    /// One cell of a file whose format [has cells](BuiltinFormat::has_cells).
    Cell(Box<Cell>),
}

/// A cell that holds a program, with the edges that leave it.
#[derive(Clone)]
pub struct Cell {
    pub(super) plan: Arc<dyn CellPlan>,
    outline: Outline,
    document: Document,
    limits: Limits,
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
    /// Compiles the workflow in `text`, or its `cell` if its format has cells.
    pub fn compile(
        text: &str,
        dialect: Dialect,
        cell: Option<&str>,
        profile: &Profile,
    ) -> Result<Self, Refusal> {
        let has_cells = BuiltinFormat::of(dialect).is_some_and(BuiltinFormat::has_cells);
        if cell.is_none() && !has_cells {
            return Workflow::compile(text, dialect, profile)
                .map(Self::Workflow)
                .map_err(Refusal::Errors);
        }
        let (format, document) = open(text, Some(dialect), profile)
            .map_err(|unreadable| Refusal::Errors(unreadable.findings))?;
        if has_cells {
            let errors: Vec<_> = findings(&document, format.0, profile)
                .into_iter()
                .filter(Finding::is_error)
                .collect();
            if !errors.is_empty() {
                return Err(Refusal::Errors(errors));
            }
        }
        // The format's contract fixes the names and the limits of a cell's program, so the profile has no say in it.
        let no_profile = Profile::default();
        let mut planner = Planner::new(dialect, &no_profile);
        let plan = format
            .0
            .compile_cell(&mut planner, &Site::top(document.root()), cell)
            .map_err(Refusal::Cell)?;
        Ok(Self::Cell(Box::new(Cell {
            plan,
            outline: planner.outline,
            document,
            limits: dialect.limits(),
        })))
    }

    /// Its steps, the edges between them, and its expressions.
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
            Self::Cell(cell) => cell.limits,
        }
    }

    pub(super) fn document(&self) -> &Document {
        match self {
            Self::Workflow(workflow) => workflow.document(),
            Self::Cell(cell) => &cell.document,
        }
    }

    pub(super) fn layout(&self) -> ContextLayout {
        match self {
            Self::Workflow(workflow) => workflow.plan.layout(),
            // The ports of a cell are roots themselves, and its result is read only by the guards of its edges.
            Self::Cell(_) => ContextLayout {
                inputs: &[],
                derived_roots: &[],
                output_paths: |id, _| vec![key_path(&["steps", id, "output"])],
            },
        }
    }

    /// A fault of a run as a diagnostic, at its place in the file if it has one.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        fault.locate(self.document())
    }
}
