//! This module turns the engine's errors into the package's exceptions.

use std::cell::Cell;
use std::ops::Range;

use flowexpr::{Diagnostic, Error, ErrorKind, Phase, Severity, ToValue};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::export::to_python;
use crate::{lock, python_half};

thread_local! {
    /// This keeps what a filter raised while its error travels through the engine.
    static FILTER_CAUSE: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// A failure is an error of the engine, with the Python exception that caused it, if one did.
pub struct Failure(Box<(Error, Option<PyErr>)>);

impl Failure {
    /// `doing` raised `cause`, whose own message is left out because it may quote the data.
    pub fn raised(py: Python<'_>, doing: &str, cause: PyErr) -> Self {
        let class = cause
            .get_type(py)
            .name()
            .map_or(String::new(), |name| name.to_string());
        Self(Box::new((
            Error::new(ErrorKind::Argument, format!("{doing} raised {class}")),
            Some(cause),
        )))
    }

    /// Gives the error for a filter to return. Its cause joins it again when it comes out of the engine.
    pub fn through_engine(self) -> Error {
        let (error, cause) = *self.0;
        FILTER_CAUSE.set(cause);
        error
    }

    /// Forgets what a filter raised, where its error went into a report. An interrupt or an exit goes on.
    pub fn drop_filter_cause(py: Python<'_>) -> PyResult<()> {
        let cause = FILTER_CAUSE
            .take()
            .filter(|cause| !cause.is_instance_of::<PyException>(py));
        lock::raise_interrupt().and(cause.map_or(Ok(()), Err))
    }

    /// A miss lists a map's keys only to suggest one, so an odd key among them is not the fault.
    pub fn or_miss(self, error: Option<Error>) -> Self {
        match error.map(Self::from) {
            Some(miss) if self.0.1.is_none() && miss.0.0.kind() == ErrorKind::Missing => miss,
            _ => self,
        }
    }

    /// Marks the failure as a fault of the source, so that it becomes a `CompileError`.
    pub fn in_source(self) -> Self {
        let (error, cause) = *self.0;
        Self(Box::new((error.in_phase(Phase::Check), cause)))
    }

    /// Builds the exception, which tells where the source came from and how much fuel was burned.
    #[cold]
    pub fn raise(self, py: Python<'_>, origin: Option<&Py<PyAny>>, fuel: Option<u64>) -> PyErr {
        if let Err(interrupt) = lock::raise_interrupt() {
            return interrupt;
        }
        let (error, cause) = *self.0;
        let cause = match cause {
            // An interrupt or an exit is not a fault of the evaluation.
            Some(cause) if !cause.is_instance_of::<PyException>(py) => return cause,
            cause => cause,
        };
        let exception =
            exception(py, &error, origin, fuel).map_or_else(|failed| failed, PyErr::from_value);
        if cause.is_some() {
            exception.set_cause(py, cause);
        }
        exception
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new((error, FILTER_CAUSE.take())))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        lock::attach(|py| failure.raise(py, None, None))
    }
}

fn exception<'py>(
    py: Python<'py>,
    error: &Error,
    origin: Option<&Py<PyAny>>,
    fuel: Option<u64>,
) -> PyResult<Bound<'py, PyAny>> {
    let fields = facts(py, error.diagnostic(), error.span())?;
    fields.set_item("kind", error.kind().name())?;
    fields.set_item("code", error.code())?;
    fields.set_item("phase", error.phase().name())?;
    fields.set_item(
        "details",
        error
            .details()
            .and_then(|details| to_python(py, details.to_value()).ok()),
    )?;
    fields.set_item("origin", origin)?;
    fields.set_item("fuel", fuel)?;
    let others = error
        .others()
        .iter()
        .map(|other| exception(py, other, origin, None));
    fields.set_item("others", others.collect::<PyResult<Vec<_>>>()?)?;
    python_half!(py, "_errors", "from_engine")?.call1((fields,))
}

/// Returns the fields that errors and warnings have in common. The span counts characters, as Python's strings do.
pub fn facts<'py>(
    py: Python<'py>,
    diagnostic: &Diagnostic,
    span: Option<Range<usize>>,
) -> PyResult<Bound<'py, PyDict>> {
    let Diagnostic {
        message,
        help,
        source,
        path,
        ..
    } = diagnostic;
    let characters = |bytes| Some(source.get(..bytes)?.chars().count());
    let fields = PyDict::new(py);
    fields.set_item("message", message)?;
    fields.set_item("help", help)?;
    fields.set_item("source", &**source)?;
    fields.set_item(
        "span",
        span.and_then(|span| characters(span.start).zip(characters(span.end))),
    )?;
    fields.set_item("path", path.to_string())?;
    if let Some(fix) = &diagnostic.fix
        && let Some(span) = characters(fix.span.start).zip(characters(fix.span.end))
    {
        let is_safe = diagnostic.severity == Severity::Error && !diagnostic.fix_is_guess;
        fields.set_item(
            "fix",
            python_half!(py, "_records", "Fix")?.call1((span, &fix.replacement, is_safe))?,
        )?;
    }
    Ok(fields)
}

/// Draws an error over its source, with the span underlined.
#[pyfunction]
pub fn render(
    code: String,
    message: &str,
    source: &str,
    span: Option<(usize, usize)>,
    help: Vec<String>,
) -> String {
    let mut diagnostic = Diagnostic::new(Severity::Error, code, message);
    diagnostic.help = help;
    if let Some((start, end)) = span {
        let bytes = |characters| {
            source
                .char_indices()
                .nth(characters)
                .map_or(source.len(), |(at, _)| at)
        };
        (diagnostic.source, diagnostic.span) = (source.into(), bytes(start)..bytes(end));
    }
    diagnostic.render(None, false)
}
