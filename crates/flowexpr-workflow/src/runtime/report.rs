//! The report of a run: where each step stands, why it does, and what failed.

use std::borrow::Cow;
use std::fmt;

use flowexpr::internals::json_object;
use flowexpr::{
    Data, Diagnostic, Error, Explanation, KeyPath, Masker, SecretTexts, Secrets, Severity,
};

use super::{Details, Premises};
use crate::document::Document;

/// Where a step or a run stands. A run is never pending, and is skipped only if its event does not start it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The run has not reached it.
    Pending,
    /// It waits for the host.
    Running,
    /// It has ended well.
    Completed,
    /// The run went past it.
    Skipped,
    /// The host failed it, or one of its expressions did.
    Failed,
    /// The run was cancelled while this was running. A job or a leg may also be cancelled before it starts.
    Cancelled,
}

impl Status {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Why a step or a run failed, or what a run warns of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// This is `failed` for the host's own failure. Otherwise it is an error's code or kind, or the format's name for
    /// the fault.
    pub code: Cow<'static, str>,
    /// The cause.
    pub message: String,
    /// The id of the step, if it belongs to one.
    pub step: Option<String>,
    /// The id that this step has in the file, without its groups, items and visits.
    pub step_name: Option<String>,
    /// For an error in an expression, the diagnostic. Its path starts at the top of the file.
    pub diagnostic: Option<Box<Diagnostic>>,
    /// If the diagnostic lies in a local file that the workflow uses, the path of that file from the repository's root.
    pub file: Option<String>,
    /// Only a message that was computed from a secret has this, which stands for it in a journal's digests.
    pub(crate) fingerprint: Option<Box<Data>>,
    /// The part of the run's start that was refused, as a scenario spells it: `inputs.level`, for one.
    pub(crate) refused: Option<Box<KeyPath>>,
}

impl Fault {
    /// Masks a message that was computed from a secret, and `texts` wherever they stand in it.
    pub(super) fn mask(&mut self, texts: &SecretTexts) {
        if self.fingerprint.is_some() {
            self.message = Secrets::MASK.to_owned();
        }
        let diagnostic = self.diagnostic.iter_mut();
        let explanation = diagnostic.flat_map(|it| it.help.iter_mut().chain([&mut it.message]));
        for text in explanation.chain([&mut self.message]) {
            *text = texts.mask(text).into_owned();
        }
    }

    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            step: None,
            step_name: None,
            diagnostic: None,
            file: None,
            fingerprint: None,
            refused: None,
        }
    }

    /// The same fault, as the refusal of the input or root that `keys` lead to.
    pub(crate) fn refusing(self, keys: &[&str]) -> Self {
        Self {
            refused: Some(Box::new(crate::document::tree::key_path(keys))),
            ..self
        }
    }

    /// The fault for an error of the expression at `path`.
    pub(crate) fn at(path: &KeyPath, error: &Error) -> Self {
        let mut diagnostic = Box::new(error.diagnostic().clone());
        diagnostic.path.0.splice(..0, path.0.iter().cloned());
        Self {
            diagnostic: Some(diagnostic),
            ..error.clone().into()
        }
    }

    /// The same place and message, as a warning with this `code`.
    pub(crate) fn into_warning(mut self, code: &'static str) -> Self {
        let diagnostic = self
            .diagnostic
            .get_or_insert_with(|| Diagnostic::new(Severity::Warning, code, &self.message).into());
        diagnostic.severity = Severity::Warning;
        diagnostic.code = code.into();
        Self {
            code: code.into(),
            ..self
        }
    }

    /// The fault as a diagnostic, at its place in `document` if it has one.
    pub(crate) fn locate(&self, document: &Document) -> Diagnostic {
        match &self.diagnostic {
            // One in another file was placed there when it arose.
            Some(diagnostic) if self.file.is_some() => (**diagnostic).clone(),
            Some(diagnostic) => document.locate(diagnostic),
            None => Diagnostic::new(Severity::Error, self.code.clone(), self.to_string()),
        }
    }

    /// The fault as a map of `code`, `message`, and where they apply `step`, `file` and `path`.
    pub fn to_json(&self) -> Data {
        json_object([
            ("code", Some((*self.code).into())),
            ("message", Some(self.message.as_str().into())),
            ("step", self.step.as_deref().map(Data::from)),
            ("file", self.file.as_deref().map(Data::from)),
            (
                "path",
                self.diagnostic
                    .as_ref()
                    .map(|diagnostic| diagnostic.path.to_string().into()),
            ),
        ])
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            code: error.diagnostic().code.clone(),
            ..Self::new("", error.message())
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(step) => write!(f, "{step}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Fault {}

/// One evaluation of a condition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Where the condition stands in the file.
    pub path: KeyPath,
    /// The result of the condition, or `None` if evaluating it failed.
    pub holds: Option<bool>,
    /// How it came to that result, if the run was started with [`Start::explains`](super::Start::explains).
    pub explanation: Option<Explanation>,
    /// Whether the condition stands in a local file that the workflow uses.
    pub is_in_other_file: bool,
}

/// One step of a run, or one visit of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepReport {
    /// The step's id, with its visit and branch if it has any.
    pub id: String,
    /// The id of the step in the file.
    pub name: String,
    /// Where it stands.
    pub status: Status,
    /// Its parameters; a list of them if it ran for each of several items.
    pub params: Option<Data>,
    /// For an attempt, how long the host was to wait before it.
    pub delay: Option<Data>,
    /// Whether this is one item, round or attempt of a step that has an entry of its own before it.
    pub is_part: bool,
    /// Why it was skipped, or why the run jumped from it.
    pub reason: Option<String>,
    /// The step that the run jumped to.
    pub next: Option<String>,
    /// Why it failed.
    pub error: Option<Fault>,
    /// The conditions that were evaluated for it.
    pub conditions: Vec<Verdict>,
    /// What it has besides, in a workflow that has jobs.
    pub details: Option<Box<Details>>,
    /// Whether the run came to it, rather than going past it or stopping before it.
    pub(crate) was_reached: bool,
    /// The label of the edge by which the run left it, unless it went on in order.
    pub(crate) exit: Option<String>,
}

/// A run so far, with secrets masked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Where the run stands.
    pub status: Status,
    /// The steps in the order of the workflow, whatever order their results came in.
    pub steps: Vec<StepReport>,
    /// The output of a completed run.
    pub output: Option<Data>,
    /// Why the run failed.
    pub error: Option<Fault>,
    /// Why the run was skipped, or was cancelled by its scenario.
    pub reason: Option<String>,
    /// What the run has taken for granted, if events start its workflow.
    pub premises: Option<Premises>,
    /// What the run met that fails nothing, such as `host-differs`, in the order of the workflow.
    pub warnings: Vec<Fault>,
    /// The `limit` error of a report that would be larger than `result_bytes`. It then has each step's status and
    /// error, but no parameters, explanations or output.
    pub overflow: Option<Error>,
    pub(crate) secret_texts: SecretTexts,
}

impl StepReport {
    pub(crate) fn pending(name: &str, id: String) -> Self {
        let name = name.to_owned();
        Self {
            id,
            name,
            status: Status::Pending,
            params: None,
            delay: None,
            is_part: false,
            reason: None,
            next: None,
            error: None,
            conditions: Vec::new(),
            details: None,
            was_reached: false,
            exit: None,
        }
    }

    /// Whether it lies in no job. In a workflow that has jobs, that leaves the workflow's own jobs.
    pub(crate) fn is_outermost(&self) -> bool {
        self.details
            .as_ref()
            .is_none_or(|details| details.depth == 0)
    }

    /// The step as a map of `id`, `status` and `params`, and where they apply `outcome`, `output`, `matrix`, `delay`,
    /// `reason`, `next`, `error` and `explanations`.
    pub fn to_json(&self) -> Data {
        let details = self.details.as_deref();
        let explanations: Vec<_> = self
            .conditions
            .iter()
            .filter_map(|verdict| Some(verdict.explanation.as_ref()?.to_json()))
            .collect();
        json_object([
            ("id", Some(self.id.as_str().into())),
            ("status", Some(self.status.name().into())),
            ("params", Some(self.params.clone().unwrap_or_default())),
            (
                "outcome",
                details.map(|it| it.outcome.unwrap_or(self.status).name().into()),
            ),
            ("output", details.map(|it| it.output.clone())),
            ("matrix", details.and_then(|it| it.matrix.clone())),
            ("delay", self.delay.clone()),
            ("reason", self.reason.as_deref().map(Data::from)),
            ("next", self.next.as_deref().map(Data::from)),
            ("error", self.error.as_ref().map(Fault::to_json)),
            (
                "explanations",
                (!explanations.is_empty()).then(|| Data::list(explanations)),
            ),
        ])
    }
}

impl Report {
    /// The parameters, outputs and matrices of its steps, and its own output.
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Data> {
        let of_steps = self.steps.iter_mut().flat_map(|step| {
            let details = step.details.as_deref_mut().into_iter();
            let of_details = details.flat_map(|it| it.matrix.iter_mut().chain([&mut it.output]));
            step.params.iter_mut().chain(of_details)
        });
        of_steps.chain(&mut self.output)
    }

    /// Masks the text of secrets in its values and messages.
    pub(crate) fn mask(&mut self) {
        let texts = self.secret_texts.clone();
        let mut masker = Masker::new(&texts);
        for value in self.values_mut() {
            *value = masker.mask(value);
        }
        // Only the words about jobs and events quote values.
        let of_jobs = self.steps.iter_mut().flat_map(|step| {
            let details = step.details.as_deref_mut();
            let reason = step.reason.as_mut().filter(|_| details.is_some());
            reason
                .into_iter()
                .chain(details.and_then(|it| it.title.as_mut()))
        });
        let event = self.premises.as_mut().map(|premises| &mut premises.event);
        for text in of_jobs.chain(&mut self.reason).chain(event) {
            *text = texts.mask(text).into_owned();
        }
        let errors = self
            .steps
            .iter_mut()
            .filter_map(|step| step.error.as_mut())
            .chain(&mut self.error);
        for fault in errors.chain(&mut self.warnings) {
            fault.mask(&texts);
        }
    }

    /// Leaves out all values if they and `reserved` bytes come to more than `max`. Returns whether they were kept.
    pub(crate) fn bound(&mut self, max: usize, reserved: usize) -> bool {
        let warnings = self.warnings.iter().map(Fault::to_json);
        let mut parts = self
            .steps
            .iter()
            .map(StepReport::to_json)
            .chain(self.output.clone())
            .chain(warnings);
        let mut left = max.checked_sub(reserved);
        let fits = |part: Data| {
            left = left.and_then(|left| Some(left - part.json_size_within(left)?));
            left.is_some()
        };
        if self.overflow.is_none() && parts.all(fits) {
            return true;
        }
        for step in &mut self.steps {
            step.params = None;
            if let Some(details) = &mut step.details {
                details.output = Data::Null;
                details.matrix = None;
            }
            for verdict in &mut step.conditions {
                verdict.explanation = None;
            }
        }
        self.output = None;
        self.overflow = Some(Error::limit("the report is too large", "result_bytes", max));
        false
    }

    /// The report as a map of `status`, `steps`, `output`, `error` and `warnings`, and where they apply `reason` and
    /// `assumed`.
    pub fn to_json(&self) -> Data {
        let steps = self.steps.iter().map(StepReport::to_json);
        let error = self.error.as_ref().map_or(Data::Null, Fault::to_json);
        let warnings = self.warnings.iter().map(Fault::to_json);
        let assumed = self.premises.as_ref().map(Premises::assumed);
        json_object([
            ("status", Some(self.status.name().into())),
            ("reason", self.reason.as_deref().map(Data::from)),
            ("steps", Some(Data::list(steps))),
            ("output", Some(self.output.clone().unwrap_or_default())),
            ("error", Some(error)),
            ("warnings", Some(Data::list(warnings))),
            ("assumed", assumed.map(|it| Data::list(it.map(Data::from)))),
        ])
    }
}
