//! This module plays a scenario on its workflow. `_scenarios.py` reads the files, and gives the result its public form.

use std::path::Path;

use flowexpr_cli::repository;
use flowexpr_workflow::internals::{check_as, decode_workflow};
use flowexpr_workflow::{Finding, Format, Misfit, Refusal, Scenario, Subject, decode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::with_secrets;
use crate::errors::Failure;
use crate::functions::Callables;
use crate::lock::{self, Release};
use crate::python_half;
use crate::sharing::{Form, shared};
use crate::workflow::{changed, chosen, listing, profile};

type Object<'py> = Bound<'py, PyAny>;

/// These are the attributes of a `_scenarios.Options`.
#[derive(FromPyObject)]
pub struct Options<'py> {
    dialect: Option<String>,
    host: Option<(String, Vec<u8>)>,
    functions: Object<'py>,
    limits: Object<'py>,
    secrets: Object<'py>,
    default: Option<Object<'py>>,
}

/// Returns the report, the failures and the warnings. `read_workflow` gives the content of the file that the scenario names.
#[pyfunction]
pub fn play_scenario<'py>(
    py: Python<'py>,
    path: &str,
    file: &[u8],
    read_workflow: &Object<'py>,
    options: Options<'py>,
) -> PyResult<(Object<'py>, Vec<String>, Vec<String>)> {
    let describe = |misfit: &Misfit| {
        let help = misfit
            .diagnostic
            .help
            .iter()
            .map(|help| format!("; {help}"));
        format!(
            "{path}:{}: {}{}",
            misfit.position,
            misfit.diagnostic.message,
            String::from_iter(help)
        )
    };
    let refuse = |misfit: Misfit| PyValueError::new_err(describe(&misfit));
    let unusable = |problem: &str| PyValueError::new_err(format!("{path}: {problem}"));
    let text = decode(file).map_err(|error| unusable(&error.message))?;
    let format = if path.to_lowercase().ends_with(".json") {
        Format::Json
    } else {
        Format::Yaml
    };
    let scenario = Scenario::parse(&text, format).map_err(refuse)?;
    let name = scenario
        .workflow
        .as_ref()
        .ok_or_else(|| unusable("the scenario does not name its `workflow`"))?;
    let workflow: Vec<u8> = read_workflow.call1((name,))?.extract()?;

    let mut profile = profile(options.host)?.with_roots(&scenario.roots());
    profile.limits = changed(profile.limits, &options.limits)?;
    let workflow_file = Path::new(path)
        .with_file_name("")
        .join(name)
        .canonicalize()?;
    if let Some(root) = workflow_file
        .ancestors()
        .skip(1)
        .find(|folder| repository::is_root(folder))
    {
        profile.files = repository::files(root.to_owned(), &profile);
    }
    profile
        .add_filters(Callables::default().filters(&options.functions, options.default.as_ref())?);
    let dialect = chosen(options.dialect.as_deref())?;
    let compiled = py.detach(|| {
        let text = decode_workflow(&workflow).map_err(Refusal::Errors)?;
        let checked = check_as(&text, dialect, None, &profile);
        let dialect = checked.dialect.ok_or(Refusal::Errors(checked.findings))?;
        Subject::compile(&text, dialect, scenario.cell.as_deref(), &profile)
    });
    lock::raise_interrupt()?;
    let subject = match compiled {
        Ok(subject) => subject,
        Err(Refusal::Cell(problem)) => return Err(unusable(&problem)),
        Err(Refusal::Errors(findings)) => return Err(workflow_error(py, &workflow, &findings)?),
    };

    let secrets = with_secrets(Some(&options.secrets))?;
    let tested = Release::IfLong.during(py, || subject.test(&scenario, &secrets));
    Failure::drop_filter_cause(py)?;
    let (mut run, differences) = tested.map_err(refuse)?;
    if let Some(overflow) = run.report.overflow.take() {
        return Err(Failure::from(overflow).into());
    }
    let failures = differences
        .iter()
        .map(ToString::to_string)
        .chain(run.lack.iter().map(describe))
        .collect();
    Ok((
        shared(py, &run.report.to_json(), Form::Json)?,
        failures,
        run.unused.iter().map(describe).collect(),
    ))
}

fn workflow_error(py: Python<'_>, file: &[u8], findings: &[Finding]) -> PyResult<PyErr> {
    Ok(PyErr::from_value(
        python_half!(py, "_errors", "from_findings")?.call1((listing(py, file, findings)?,))?,
    ))
}
