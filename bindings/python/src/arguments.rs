//! This module reads the arguments that several methods take.

use flowexpr::{Error, Secrets};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::errors::Failure;

/// Reads the argument `name`, for which it is easy to pass one string by mistake.
pub fn strings(name: &str, given: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    given
        .extract()
        .map_err(|_| PyTypeError::new_err(format!("`{name}` must be a list of strings")))
}

/// Returns the default secrets together with those at `paths`.
pub fn with_secrets(paths: Option<&Bound<'_, PyAny>>) -> PyResult<Secrets> {
    let paths = paths.map_or(Ok(Vec::new()), |paths| strings("secrets", paths))?;
    let add = |secrets: Secrets, path: &String| Ok::<_, Error>(secrets.with(path.parse()?));
    Ok(paths
        .iter()
        .try_fold(Secrets::default(), add)
        .map_err(Failure::from)?)
}
