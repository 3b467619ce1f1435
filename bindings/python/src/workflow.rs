//! This module checks and compiles workflow files. `_workflow.py` gives the results their public form.

use std::path::PathBuf;

use flowexpr::{Data, Dialect, Limits};
use flowexpr_cli::repository;
use flowexpr_workflow::internals::{check_bytes, decode_workflow, parse_profile};
use flowexpr_workflow::{Finding, LocalFiles, Profile, Start, Workflow};
use pyo3::exceptions::{PyNotADirectoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::{strings, with_secrets};
use crate::errors::Failure;
use crate::export::objects;
use crate::functions::Callables;
use crate::read::{Reader, Rules};
use crate::stepper::Stepper;
use crate::{lock, python_half};

type Object<'py> = Bound<'py, PyAny>;

/// The path and the content of a profile, if there is one, and what the argument `files` was given.
type Host<'py> = (Option<(String, Vec<u8>)>, Object<'py>);

/// The inputs of a run, its other roots, and the files that its event has changed.
type Given<'py> = (Object<'py>, Vec<(String, Object<'py>)>, Option<Object<'py>>);

/// Returns the findings in a file, as dicts.
#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    file: &[u8],
    dialect: Option<&str>,
    host: Host<'py>,
) -> PyResult<Object<'py>> {
    let (host, files) = host;
    let (dialect, mut profile) = (chosen(dialect)?, profile(host)?);
    profile.files = local_files(&files, &profile)?;
    let findings = py.detach(|| check_bytes(file, dialect, &profile));
    lock::raise_interrupt()?;
    listing(py, file, &findings)
}

pub fn chosen(dialect: Option<&str>) -> Result<Option<Dialect>, Failure> {
    Ok(dialect.map(str::parse).transpose()?)
}

pub fn profile(host: Option<(String, Vec<u8>)>) -> PyResult<Profile> {
    let Some((path, file)) = host else {
        return Ok(Profile::default());
    };
    parse_profile(&file, &path).map_err(|error| PyValueError::new_err(error.message().to_owned()))
}

/// Reads the argument `files`, which is a folder, a mapping from paths to texts, or `None`.
fn local_files(files: &Object<'_>, profile: &Profile) -> PyResult<LocalFiles> {
    let Ok(folder) = files.extract::<PathBuf>() else {
        let texts = Reader::copy(files).map_err(Failure::in_source)?;
        return Ok(LocalFiles::from_texts(&texts).map_err(Failure::from)?);
    };
    match folder.canonicalize() {
        Ok(root) if root.is_dir() => Ok(repository::files(root, profile)),
        _ => Err(PyNotADirectoryError::new_err(format!(
            "`files` names {}, which is no folder",
            folder.display()
        ))),
    }
}

/// Returns `limits` with the changes that the host has `given`, which may be `None`.
pub fn changed(limits: Limits, given: &Object<'_>) -> Result<Limits, Failure> {
    Ok(limits.with_options(&Reader::copy(given).map_err(Failure::in_source)?)?)
}

/// Returns the findings of `file` as dicts. A fix's span counts characters, of which UTF-8's byte order mark is one.
pub fn listing<'py>(py: Python<'py>, file: &[u8], findings: &[Finding]) -> PyResult<Object<'py>> {
    let mark = usize::from(file.starts_with("\u{feff}".as_bytes()));
    let to_json = |finding: &Finding| {
        finding.to_json_with(|at| mark + finding.diagnostic.source[..at].chars().count())
    };
    objects(py, &Data::list(findings.iter().map(to_json)))
}

/// A plan is a checked and compiled workflow.
#[pyclass(frozen, module = "flowexpr._native")]
pub struct Plan {
    pub workflow: Workflow,
    callables: Callables,
    rules: Rules,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        py: Python<'_>,
        file: &[u8],
        dialect: Option<&str>,
        host: Host<'_>,
        functions: &Bound<'_, PyMapping>,
        limits: &Object<'_>,
        default: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let (host, files) = host;
        let (dialect, mut profile) = (chosen(dialect)?, profile(host)?);
        profile.limits = changed(profile.limits, limits)?;
        profile.files = local_files(&files, &profile)?;
        let mut callables = Callables::default();
        profile.add_filters(callables.filters(functions, default)?);
        let compiled = py.detach(|| Workflow::compile(&decode_workflow(file)?, dialect, &profile));
        lock::raise_interrupt()?;
        match compiled {
            Ok(workflow) => {
                let rules = Rules::new(
                    Some(workflow.dialect()).filter(|dialect| dialect.operates_on_host_objects()),
                    default,
                )?;
                Ok(Self {
                    workflow,
                    callables,
                    rules,
                })
            }
            Err(findings) => Err(PyErr::from_value(
                python_half!(py, "_errors", "from_findings")?
                    .call1((listing(py, file, &findings)?,))?,
            )),
        }
    }

    fn dialect(&self) -> &'static str {
        self.workflow.dialect().name()
    }

    fn hash(&self) -> Option<String> {
        self.workflow.hash()
    }

    fn version_id(&self) -> Option<String> {
        self.workflow.version_id()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.rules.traverse(&visit)?;
        self.callables.traverse(&visit)
    }

    fn start(
        plan: Py<Self>,
        given: Given<'_>,
        secrets: &Object<'_>,
        explains: bool,
        limits: &Object<'_>,
        journal: Option<&[u8]>,
    ) -> PyResult<Stepper> {
        let (inputs, roots, changed_files) = given;
        let roots = roots
            .into_iter()
            .map(|(name, value)| Ok((name.clone(), plan.get().rules.copy_at(&[name], &value)?.0)));
        let roots = roots.collect::<Result<_, Failure>>()?;
        let mut start = Start::new(plan.get().copy(&["ctx"], &inputs)?);
        start.roots = roots;
        start.changed = changed_files
            .map(|paths| strings("changed", &paths))
            .transpose()?;
        start.secrets = with_secrets(Some(secrets))?;
        start.explains = explains;
        start.limits = Some(changed(plan.get().workflow.limits(), limits)?);
        Stepper::new(inputs.py(), plan, start, journal.map(<[u8]>::to_vec))
    }
}

impl Plan {
    /// Copies what the host hands to a run. A `pyconveyor` run keeps objects, whose later errors name `path`.
    pub fn copy(&self, path: &[&str], object: &Object<'_>) -> Result<Data, Failure> {
        let path: Vec<_> = path
            .iter()
            .filter(|_| self.rules.follows_python())
            .map(|&key| key.to_owned())
            .collect();
        Ok(self.rules.copy_at(&path, object)?.0)
    }
}
