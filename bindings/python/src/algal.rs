//! This module has algal's requests and consumers, and the hashes by which dialects name their programs.

use flowexpr::Dialect;
use flowexpr::algal::{self, Consumer, Evaluator};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::strings;
use crate::context::with_input;
use crate::errors::Failure;
use crate::export::objects;
use crate::lock;
use crate::read::{Reader, Rules};

type Object<'py> = Bound<'py, PyAny>;

static EVALUATOR: Evaluator = Evaluator::new();

/// Answers algal's evaluate request.
#[pyfunction]
pub fn algal_evaluate<'py>(
    request: &Object<'py>,
    default: Option<&Object<'_>>,
) -> PyResult<Object<'py>> {
    let response = Rules::new(Some(Dialect::Algal), default)?
        .view(request, |it| Ok(EVALUATOR.evaluate(it)))?;
    lock::raise_interrupt()?;
    objects(request.py(), &response)
}

/// Answers algal's check request.
#[pyfunction]
pub fn algal_check<'py>(
    request: &Object<'py>,
    default: Option<&Object<'_>>,
) -> PyResult<Object<'py>> {
    let response =
        Rules::new(Some(Dialect::Algal), default)?.view(request, |it| Ok(EVALUATOR.check(it)))?;
    lock::raise_interrupt()?;
    objects(request.py(), &response)
}

/// This program has passed its consumer's static check.
#[pyclass(frozen, module = "flowexpr._native")]
pub struct Admitted {
    program: algal::Admitted,
    rules: Rules,
}

#[pymethods]
impl Admitted {
    #[new]
    fn new(
        consumer: &str,
        envelope: &Object<'_>,
        inputs: &Object<'_>,
        output: &Object<'_>,
        default: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let rules = Rules::new(Some(Dialect::Algal), default)?;
        let consumer =
            Consumer::named(consumer, strings("inputs", inputs)?, &Reader::copy(output)?)
                .map_err(Failure::from)?;
        consumer
            .admit(&Reader::copy(envelope)?)
            .map(|program| Self { program, rules })
            .map_err(|failure| exception(envelope.py(), failure))
    }

    /// Runs the program, and returns the value, the error and the work.
    fn activate<'py>(
        &self,
        env: &Object<'py>,
    ) -> PyResult<(Option<Object<'py>>, Option<PyErr>, u64)> {
        let py = env.py();
        let activation = Reader::under(py, &self.rules, |reader| {
            with_input(reader, Some(env), |env, release| {
                Ok(release.during(py, || self.program.activate(env)))
            })
        })?;
        lock::raise_interrupt()?;
        Ok(match activation.result {
            Ok(value) => (Some(objects(py, &value)?), None, activation.work),
            Err(failure) => (None, Some(exception(py, failure)), activation.work),
        })
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.rules.traverse(&visit)
    }
}

fn exception(py: Python<'_>, failure: algal::Failure) -> PyErr {
    let exception = PyErr::from(Failure::from(failure.error));
    exception
        .value(py)
        .setattr("failure", failure.name)
        .err()
        .unwrap_or(exception)
}

/// `sha256:` and the digest of the canonical text of `program`, so neither spacing nor key order changes it.
#[pyfunction]
#[pyo3(signature = (program, *, default=None))]
pub fn algal_digest(program: &Object<'_>, default: Option<&Object<'_>>) -> PyResult<String> {
    Ok(Rules::new(None, default)?
        .for_hash()
        .view(program, |program| algal::digest(&program))?)
}

/// The hash by which LWIR names `value`, which is plain JSON.
#[pyfunction]
pub fn lwir_hash(value: &Object<'_>) -> PyResult<String> {
    Ok(Rules::COMMON.view(value, |value| flowexpr::lwir::hash(&value))?)
}
