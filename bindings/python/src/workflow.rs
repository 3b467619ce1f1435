//! Workflow files: their findings, and the stepper. `_workflow.py` gives these their public form.

use std::borrow::Cow;
use std::convert::identity;
use std::sync::{Mutex, MutexGuard};

use flowexpr::{Data, Dialect};
use flowexpr_workflow::{Finding, Profile, ReadError, Run, Start, Workflow, decode};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::with_secrets;
use crate::context::Context;
use crate::errors::Failure;
use crate::export::{json_objects, objects};
use crate::functions::Callables;
use crate::python_half;
use crate::read::Rules;

type Object<'py> = Bound<'py, PyAny>;

/// The findings in a file, as dicts. `host` is the path and the content of a profile.
#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    file: &[u8],
    dialect: Option<&str>,
    host: Option<(String, Vec<u8>)>,
) -> PyResult<Object<'py>> {
    let (dialect, profile) = (chosen(dialect)?, profile(host)?);
    let checked = || text_of(file).map_or_else(identity, |text| flowexpr_workflow::check(&text, dialect, &profile));
    listing(py, &py.detach(checked))
}

fn text_of(file: &[u8]) -> Result<Cow<'_, str>, Vec<Finding>> {
    decode(file).map_err(|error| vec![Finding::undecodable(file, &error)])
}

fn chosen(dialect: Option<&str>) -> Result<Option<Dialect>, Failure> {
    Ok(dialect.map(str::parse).transpose()?)
}

fn profile(host: Option<(String, Vec<u8>)>) -> PyResult<Profile> {
    let Some((path, file)) = host else { return Ok(Profile::default()) };
    let refuse =
        |error: ReadError, text: &str| PyValueError::new_err(error.diagnostic(text).render(Some(&path), false));
    let text = decode(&file).map_err(|error| refuse(error, ""))?;
    Profile::parse(&text).map_err(|error| refuse(error, &text))
}

fn listing<'py>(py: Python<'py>, findings: &[Finding]) -> PyResult<Object<'py>> {
    objects(py, &Data::list(findings.iter().map(Finding::to_json)))
}

/// A checked and compiled workflow.
#[pyclass(frozen, module = "flowexpr._native")]
pub struct Plan(Workflow, Callables, Rules);

#[pymethods]
impl Plan {
    #[new]
    fn new(
        py: Python<'_>,
        file: &[u8],
        dialect: Option<&str>,
        host: Option<(String, Vec<u8>)>,
        functions: &Bound<'_, PyMapping>,
        default: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let (dialect, mut profile) = (chosen(dialect)?, profile(host)?);
        // A later filter replaces the profile's declaration of the same name.
        let mut callables = Callables::default();
        profile.filters.extend(callables.filters(functions, default)?);
        match py.detach(|| Workflow::compile(&text_of(file)?, dialect, &profile)) {
            Ok(workflow) => {
                let rules =
                    Rules::new(Some(workflow.dialect()).filter(|&dialect| dialect == Dialect::Pyconveyor), default)?;
                Ok(Self(workflow, callables, rules))
            }
            Err(findings) => {
                Err(PyErr::from_value(python_half!(py, "_errors", "from_findings")?.call1((listing(py, &findings)?,))?))
            }
        }
    }

    fn dialect(&self) -> &'static str {
        self.0.dialect().name()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.2.traverse(&visit)?;
        self.1.traverse(&visit)
    }

    fn start(
        plan: Py<Self>,
        inputs: &Object<'_>,
        roots: Vec<(String, Object<'_>)>,
        secrets: &Object<'_>,
        explains: bool,
    ) -> PyResult<Stepper> {
        let roots = roots.into_iter().map(|(name, value)| Ok((name.clone(), plan.get().2.copy_at(&[name], &value)?.0)));
        let roots = roots.collect::<Result<_, Failure>>()?;
        let run = plan.get().0.start(Start {
            inputs: plan.get().copy(&["ctx"], inputs)?,
            roots,
            secrets: with_secrets(Some(secrets))?,
            explains,
            limits: None,
        });
        Failure::drop_filter_cause(inputs.py()).map(|()| Stepper(Mutex::new(run), plan))
    }
}

impl Plan {
    /// A copy of what the host hands to a run. A `pyconveyor` run keeps objects, whose later errors say that they lie at `path`.
    fn copy(&self, path: &[&str], object: &Object<'_>) -> Result<Data, Failure> {
        let path: Vec<_> = path.iter().filter(|_| self.2.follows_python()).map(|&key| key.to_owned()).collect();
        Ok(self.2.copy_at(&path, object)?.0)
    }
}

/// One run of a workflow. It calls the plan's filters, so the garbage collector must see that it holds the plan.
#[pyclass(frozen, module = "flowexpr._native")]
pub struct Stepper(Mutex<Run>, Py<Plan>);

#[pymethods]
impl Stepper {
    /// The id, the step and the parameters of each task that has become ready.
    fn take_ready<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, String, Object<'py>)>> {
        let tasks = self.run()?.take_ready();
        tasks.into_iter().map(|task| Ok((task.id, task.step, objects(py, &task.params)?))).collect()
    }

    fn finish(&self, task_id: &str, output: &Object<'_>) -> PyResult<()> {
        self.settle(output.py(), task_id, Ok(self.1.get().copy(&["steps", task_id], output)?))
    }

    fn fail(&self, py: Python<'_>, task_id: &str, reason: String) -> PyResult<()> {
        self.settle(py, task_id, Err(reason))
    }

    fn status(&self) -> PyResult<&'static str> {
        Ok(self.run()?.status().name())
    }

    /// The output and the fault, of which a run that has ended has one.
    fn outcome<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (output, fault) = match self.run()?.outcome() {
            Some(Ok(output)) => (output.clone(), Data::Null),
            Some(Err(fault)) => (Data::Null, fault.to_json()),
            None => (Data::Null, Data::Null),
        };
        Ok((objects(py, &output)?, objects(py, &fault)?))
    }

    fn context(&self) -> PyResult<Context> {
        Ok(self.run()?.context().into())
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let report = self.run()?.report();
        json_objects(py, &report.to_json())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.1)
    }
}

impl Stepper {
    fn settle(&self, py: Python<'_>, task_id: &str, result: Result<Data, String>) -> PyResult<()> {
        let finished = self.run()?.finish(task_id, result);
        Failure::drop_filter_cause(py)?;
        Ok(finished.map_err(Failure::from)?)
    }

    /// Threads take turns in Python, so only a filter of this very run can find it taken.
    fn run(&self) -> PyResult<MutexGuard<'_, Run>> {
        self.0.try_lock().map_err(|_| PyRuntimeError::new_err("a filter cannot use the run that called it"))
    }
}
