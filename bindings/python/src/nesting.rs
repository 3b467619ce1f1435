//! This module bounds how deeply callbacks nest evaluations, since each takes some of the thread's stack.
//!
//! Counting those under way on a thread is cheap, but greenlets share a thread and their evaluations are not nested.
//! So all but the thread's first few are counted in a context variable, of which each greenlet has its own.

use std::cell::Cell;

use flowexpr::{Error, ErrorKind};
use pyo3::prelude::*;

use crate::errors::Failure;
use crate::python_half;

const MAX_NESTING: usize = 16;
/// An evaluation, and the copy of a filter's result inside it, need no variable.
const UNTRACKED: usize = 2;

/// This guard counts one evaluation as under way until it is dropped.
pub struct Nested<'t, 'py> {
    under_way: &'t Cell<usize>,
    /// This token resets the context variable.
    token: Option<Bound<'py, PyAny>>,
}

impl<'t, 'py> Nested<'t, 'py> {
    #[inline(always)]
    pub fn enter(py: Python<'py>, under_way: &'t Cell<usize>) -> Result<Self, Failure> {
        let token = if under_way.get() < UNTRACKED {
            None
        } else {
            Some(deepen(py)?)
        };
        under_way.set(under_way.get() + 1);
        Ok(Self { under_way, token })
    }
}

impl Drop for Nested<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.under_way.set(self.under_way.get() - 1);
        if let Some(token) = self.token.take() {
            reset(token);
        }
    }
}

fn variable(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    python_half!(py, "_functions", "NESTING")
}

#[cold]
#[inline(never)]
fn deepen(py: Python<'_>) -> Result<Bound<'_, PyAny>, Failure> {
    let failed = |cause| Failure::raised(py, "nesting an evaluation", cause);
    let depth: usize = variable(py)
        .and_then(|variable| variable.call_method0("get")?.extract())
        .map_err(failed)?;
    if UNTRACKED + depth >= MAX_NESTING {
        let message =
            format!("Python code has nested more than {MAX_NESTING} evaluations in one another");
        return Err(Error::new(ErrorKind::Limit, message).into());
    }
    variable(py)
        .and_then(|variable| variable.call_method1("set", (depth + 1,)))
        .map_err(failed)
}

#[cold]
#[inline(never)]
fn reset(token: Bound<'_, PyAny>) {
    let py = token.py();
    if let Err(error) = variable(py).and_then(|variable| variable.call_method1("reset", (token,))) {
        error.write_unraisable(py, None);
    }
}
