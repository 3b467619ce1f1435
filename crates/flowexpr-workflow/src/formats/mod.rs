//! The formats of workflow files: one trait, one registry, and a folder for each format.
//!
//! To add a format, implement [`WorkflowFormat`] in a folder of its own and list it in [`FORMATS`]. The rest of this
//! crate, the command line and the bindings learn all that they know of a format from there.

pub(crate) mod detect;
mod host;
pub(crate) mod profile_file;
pub(crate) mod workflow;

#[cfg(feature = "algal")]
mod algal;
mod flow;
#[cfg(feature = "github")]
mod github;
#[cfg(feature = "lemonade")]
mod lemonade;
#[cfg(feature = "lwir")]
mod lwir;
#[cfg(feature = "pyconveyor")]
mod pyconveyor;

use std::fmt;
use std::sync::Arc;

use flowexpr::Dialect;

use crate::document::{Format, Node, Options, Site};
use crate::lint::{Conventions, Diagnostics, Rule};
use crate::runtime::{CellPlan, Outline, Plan, Planner};

/// The registry. Where several formats recognise a file, the first of them wins.
static FORMATS: &[&dyn WorkflowFormat] = &[
    #[cfg(any(
        feature = "flow",
        not(any(
            feature = "lemonade",
            feature = "algal",
            feature = "lwir",
            feature = "pyconveyor",
            feature = "github"
        ))
    ))]
    &flow::FlowFormat(Dialect::Flow),
    #[cfg(any(
        feature = "flow",
        not(any(
            feature = "lemonade",
            feature = "algal",
            feature = "lwir",
            feature = "pyconveyor",
            feature = "github"
        ))
    ))]
    &flow::FlowFormat(Dialect::FlowCore),
    #[cfg(feature = "lemonade")]
    &lemonade::LemonadeFormat,
    #[cfg(feature = "algal")]
    &algal::AlgalFormat,
    #[cfg(feature = "lwir")]
    &lwir::LwirFormat,
    #[cfg(feature = "pyconveyor")]
    &pyconveyor::PyconveyorFormat,
    #[cfg(feature = "github")]
    &github::GithubFormat,
];

/// Finds the step that a task's id belongs to. If no run can have that task, the error may say which ids there are.
pub(crate) type StepOfTask<'d> = Box<dyn Fn(&str) -> Result<String, Option<String>> + 'd>;

/// A kind of workflow file: how to recognise, check and compile one.
///
/// The caller parses the file once. [`check`](Self::check) and [`compile`](Self::compile) each read the format's typed
/// model from that tree and check it, and `compile` goes on to plan from the same model.
pub(crate) trait WorkflowFormat: Sync {
    /// The dialect of its expressions, and how its findings are reported.
    fn conventions(&self) -> Conventions;

    /// The code for JSON with half of a surrogate pair, which JavaScript can read and we cannot.
    fn lone_surrogate_code(&self) -> &'static str {
        self.conventions().unreadable
    }

    /// The code for a key that appears twice in one map, if the format's own system reports that at the key's path.
    fn repeated_key_code(&self) -> Option<&'static str> {
        None
    }

    /// Its own rules. Those that formats share are in [`crate::lint::rules`].
    fn rules(&self) -> &'static [Rule];

    /// How to parse a file with this text.
    fn options(&self, _text: &str) -> Options {
        Options::new(Format::Json)
    }

    /// Whether a file with this tree is of the format, when nothing else says so.
    fn recognises(&self, top: &Node) -> bool;

    /// Whether text that cannot be parsed was plainly meant as a file of the format.
    fn resembles(&self, text: &str) -> bool;

    /// Reports the file's mistakes. Completion and hover run this too, and get what it [shows](Diagnostics::show) and
    /// the keys that it [offers](Diagnostics::offer_keys).
    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>);

    /// Checks the file and, if the diagnostics [admit](Diagnostics::admits_run) a run, plans it and fills in the
    /// planner's outline. A format that gives no plan must have reported an error that says why.
    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>>;

    /// How to read those ids of a compiled file's tasks that are not simply the ids of their steps.
    fn step_of_task<'d>(&self, _top: &Site<'d>, _: &'d Outline) -> StepOfTask<'d> {
        Box::new(|_| Err(None))
    }

    /// Whether its files are played one cell at a time, with [`compile_cell`](Self::compile_cell).
    fn has_cells(&self) -> bool {
        false
    }

    /// Plans the cell `id` of a file that has no errors, or says why there is no such cell to play.
    fn compile_cell(
        &self,
        _: &mut Planner<'_>,
        _top: &Site<'_>,
        _id: Option<&str>,
    ) -> Result<Arc<dyn CellPlan>, String> {
        Err("only an algal organism has cells".into())
    }

    /// Whether a `flowexpr.toml` may list further `ops`, in a table that has the name of the format's dialect.
    fn takes_ops(&self) -> bool {
        false
    }
}

/// One of the formats of workflow files that this build knows.
///
/// ```
/// use flowexpr::Dialect;
/// use flowexpr_workflow::BuiltinFormat;
///
/// let format = BuiltinFormat::of(Dialect::Flow).expect("a default build has it");
/// assert!(format.rules().iter().any(|rule| rule.code == "structure"));
/// ```
#[derive(Clone, Copy)]
pub struct BuiltinFormat(pub(crate) &'static dyn WorkflowFormat);

impl BuiltinFormat {
    /// Every format, in the order in which they are tried on a file.
    pub fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().copied().map(Self)
    }

    /// The format whose expressions are in `dialect`, unless its cargo feature is off.
    pub fn of(dialect: Dialect) -> Option<Self> {
        Self::all().find(|format| format.dialect() == dialect)
    }

    /// The dialect of its expressions, whose name is the format's too.
    pub fn dialect(self) -> Dialect {
        self.0.conventions().dialect
    }

    /// Its own rules, which apply beside the [shared](Rule::shared) ones.
    pub fn rules(self) -> &'static [Rule] {
        self.0.rules()
    }

    /// Whether a dry run plays one cell of a file. Such a file gives no [`Workflow`](crate::Workflow).
    pub fn has_cells(self) -> bool {
        self.0.has_cells()
    }
}

impl fmt::Debug for BuiltinFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.dialect().name())
    }
}

impl Rule {
    /// The rules of the format that `dialect` selects, without the [shared](Self::shared) ones.
    pub fn of(dialect: Dialect) -> &'static [Self] {
        BuiltinFormat::of(dialect).map_or(&[], BuiltinFormat::rules)
    }
}
