//! Runs a workflow without doing any of its work: the host is handed each step that is ready, and hands back its result.
//!
//! A format's rules are written as one `async` function, in which a step's work is an `await`. Nothing here does I/O or
//! needs a runtime: a [`Run`] polls that function whenever a result arrives.

pub(crate) mod budget;
pub(crate) mod plan;
pub(crate) mod recorder;
mod report;
mod run;
mod secrecy;
mod snapshots;

use std::sync::Arc;

use flowexpr::{Data, Diagnostic, Dialect, Limits, Phase, Secrets};
pub use plan::{Edge, Expression, Outline, StepOutline};
use plan::{Plan, Planner};
pub use report::{Fault, Report, Status, StepReport, Verdict};
pub use run::{Run, Task};

use crate::lint::{self, Site};
use crate::{Document, Finding, Profile, check_detected, formats};

/// A checked and compiled workflow. It is cheap to clone, and can start any number of runs.
///
/// ```
/// use flowexpr::Data;
/// use flowexpr_workflow::{Profile, Start, Status, Workflow};
///
/// let text = "flow: 1\ninputs: {to: 'string'}\nsteps:\n  - {id: greet, say: 'Hi {{ inputs.to }}'}\n";
/// let workflow = Workflow::compile(text, None, &Profile::default()).expect("it has no errors");
///
/// let mut run = workflow.start(Start::new(Data::from_json(r#"{"to": "Ada"}"#)?));
/// for task in run.take_ready() {
///     assert_eq!(task.params.to_string(), r#"{"say":"Hi Ada"}"#);
///     run.finish(&task.id, Ok(Data::Null))?;
/// }
/// assert_eq!(run.status(), Status::Completed);
/// # Ok::<(), flowexpr::Error>(())
/// ```
#[derive(Clone)]
pub struct Workflow {
    dialect: Dialect,
    plan: Arc<dyn Plan>,
    outline: Arc<Outline>,
    document: Arc<Document>,
    limits: Limits,
}

/// What a run starts from.
#[derive(Clone)]
pub struct Start {
    /// The run's input.
    pub inputs: Data,
    /// Other roots that the host supplies, such as `env`.
    pub roots: Vec<(String, Data)>,
    /// What the [`Report`] masks. The host's [`Task`]s always have the real values.
    pub secrets: Secrets,
    /// Whether each condition's [`Verdict`] has an explanation.
    pub explains: bool,
    /// The bounds of this run, in place of [those of its workflow](Workflow::limits). Of these, `fuel`, `run_fuel`,
    /// `run_bytes`, `tasks` and `result_bytes` apply; the others were used when the workflow was compiled.
    pub limits: Option<Limits>,
}

impl Start {
    /// With no other roots, the default secrets, and no explanations.
    pub fn new(inputs: Data) -> Self {
        Self { inputs, roots: Vec::new(), secrets: Secrets::default(), explains: false, limits: None }
    }
}

impl Workflow {
    /// Compiles a `flow`, `lemonade`, `lwir` or `pyconveyor` file. Without a `dialect`, its content decides.
    ///
    /// # Errors
    /// The errors of phase `check`. A fault that the format's own system finds only when it gets there fails the run instead.
    pub fn compile(text: &str, dialect: impl Into<Option<Dialect>>, profile: &Profile) -> Result<Self, Vec<Finding>> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (dialect, mut refusals) = match dialect.into() {
            Some(dialect) => (Some(dialect), lint::check(text, dialect, profile)),
            None => {
                let detected = check_detected(text, profile);
                (detected.dialect, detected.findings)
            }
        };
        refusals.retain(|finding| finding.is_error() && finding.phase == Phase::Check);
        let Some(format) = dialect.map(formats::of).filter(|_| refusals.is_empty()) else { return Err(refusals) };
        let refuse = |error: crate::ReadError| {
            vec![Finding::unreadable(format.unreadable, &error, text, error.path.to_string())]
        };
        let document = Document::parse(text, profile.bounded((format.options)(text))).map_err(refuse)?;
        let (mut planner, top) = (Planner::new(format.dialect, profile), Site::top(document.root()));
        let plan = match format.dialect {
            Dialect::Flow => formats::flow::run::plan(&mut planner, &top),
            Dialect::Lemonade => formats::lemonade::run::plan(&mut planner, &top),
            Dialect::Lwir => formats::lwir::run::plan(&mut planner, &top),
            Dialect::Pyconveyor => formats::pyconveyor::run::plan(&mut planner, &top),
            _ => return Err(refuse(crate::ReadError::syntax("an algal document has no steps to run", 0..0))),
        };
        Ok(Self {
            dialect: format.dialect,
            plan,
            outline: Arc::new(planner.outline),
            document: Arc::new(document),
            limits: profile.limits,
        })
    }

    /// The file's format.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Its steps, the ways between them, and its expressions.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The limits that it was compiled with, which were those of the [`Profile`].
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The parsed file.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// A fault of a run as a diagnostic, at its place in the file if it has one.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        fault.locate(&self.document)
    }

    /// Begins a run, and takes it as far as it goes without the host.
    pub fn start(&self, start: Start) -> Run {
        self.start_exactly(Start { secrets: self.outline.with_secrets(start.secrets), ..start })
    }

    /// Begins a run that masks only the secrets of `start`.
    pub(crate) fn start_exactly(&self, start: Start) -> Run {
        let limits = start.limits.unwrap_or(self.limits);
        Run::new(self.plan.clone(), start, limits)
    }
}
