//! Compiles a file of any format to a [`Workflow`], from which runs start.

use std::sync::{Arc, OnceLock};

use flowexpr::{Diagnostic, Dialect, Error, Limits, Phase};

use super::detect::open;
use crate::document::{Document, Site};
use crate::lint::{Diagnostics, Finding};
use crate::profile::Profile;
use crate::runtime::{Fault, Outline, Plan, Planner, Run, Start};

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
    pub(crate) plan: Arc<dyn Plan>,
    outline: Arc<Outline>,
    document: Arc<Document>,
    hash: Arc<OnceLock<Option<String>>>,
    pub(crate) profile: Arc<Profile>,
}

impl Workflow {
    /// Compiles a file of any format that has steps. Without a `dialect`, its content decides.
    ///
    /// # Errors
    /// The errors of phase `check`. A fault that the format's own system finds only when it gets there fails the run instead.
    pub fn compile(
        text: &str,
        dialect: impl Into<Option<Dialect>>,
        profile: &Profile,
    ) -> Result<Self, Vec<Finding>> {
        let (format, document) =
            open(text, dialect.into(), profile).map_err(|unreadable| unreadable.findings)?;
        let mut diagnostics = Diagnostics::new(&document, format.0.conventions(), profile);
        let mut planner = Planner::new(format.dialect(), profile);
        let Some(plan) =
            format
                .0
                .compile(&mut diagnostics, &mut planner, &Site::top(document.root()))
        else {
            let mut errors = diagnostics.finish();
            errors.retain(|finding| finding.is_error() && finding.phase == Phase::Check);
            return Err(errors);
        };
        Ok(Self {
            dialect: format.dialect(),
            plan,
            outline: Arc::new(planner.outline),
            document: Arc::new(document),
            hash: Arc::default(),
            profile: Arc::new(profile.clone()),
        })
    }

    /// The dialect of the file.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Its steps, the edges between them, and its expressions.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The limits that it was compiled with, which were those of the [`Profile`].
    pub fn limits(&self) -> Limits {
        self.profile.limits
    }

    /// The parsed file.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What identifies this version of the file: `sha256:` and the digest of its content, in which layout and comments do
    /// not count.
    ///
    /// A format whose own system has a hash of the file's canonical JSON gives that one. There the order of keys does not
    /// count either, and a file with a number beyond the range of a double has none.
    pub fn hash(&self) -> Option<String> {
        self.hash
            .get_or_init(|| self.plan.hash(&self.document))
            .clone()
    }

    /// The short id that the format's own system makes of the [`hash`](Self::hash), if it has such ids.
    pub fn version_id(&self) -> Option<String> {
        self.plan.version_id(&self.hash()?)
    }

    /// A fault of a run as a diagnostic, at its place in the file if it has one.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        fault.locate(&self.document)
    }

    /// Begins a run, and takes it as far as it goes without the host.
    pub fn start(&self, start: Start) -> Run {
        self.start_exactly(Start {
            secrets: self.outline.with_secrets(start.secrets),
            ..start
        })
    }

    /// Rebuilds a run from its [journal](Run::take_journal), which it goes on to keep. `start` must have the inputs and
    /// roots that the run had, though secrets may have been rotated. An empty journal gives a new run.
    ///
    /// # Errors
    /// `syntax` for a damaged journal, and `argument` for one with a result whose task this run does not have with the
    /// same parameters. Both name the first such line.
    pub fn resume(&self, start: Start, journal: impl AsRef<[u8]>) -> Result<Run, Error> {
        let start = Start {
            secrets: self.outline.with_secrets(start.secrets),
            keeps_journal: true,
            ..start
        };
        self.begin(start).resumed(journal.as_ref(), || self.hash())
    }

    /// Begins a run that masks only the secrets of `start`.
    pub(crate) fn start_exactly(&self, start: Start) -> Run {
        if start.keeps_journal {
            return self
                .begin(start)
                .resumed(&[], || self.hash())
                .expect("an empty journal fits any run");
        }
        self.begin(start)
    }

    fn begin(&self, start: Start) -> Run {
        let limits = start.limits.unwrap_or(self.profile.limits);
        Run::new(self.plan.clone(), start, limits)
    }
}
