//! This crate is the native half of the Python package. It converts values and errors, and holds no semantics.
//!
//! What is not on a hot path, such as the exceptions and the records, is Python, in `python/flowexpr`.

mod algal;
mod arguments;
mod compile;
mod context;
mod errors;
mod export;
mod functions;
mod lock;
mod nesting;
mod program;
mod read;
mod scenarios;
mod sharing;
mod stepper;
mod workflow;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Gives a function or class of the package's Python half, which is imported on first use.
macro_rules! python_half {
    ($py:expr, $module:literal, $name:literal) => {{
        static FOUND: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        FOUND.import($py, concat!("flowexpr.", $module), $name)
    }};
}
pub(crate) use python_half;

/// Runs a command line, whose first word is the program's name, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| flowexpr_cli::run(args))
}

// Dicts and lists lend their items, which is sound only under the interpreter's lock.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        algal::{Admitted, algal_check, algal_digest, algal_evaluate, lwir_hash},
        command,
        compile::{compile, compile_for, convert, migrate_type, reference},
        context::Context,
        errors::render,
        program::Program,
        scenarios::play_scenario,
        stepper::Stepper,
        workflow::{Plan, check},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) {
        flowexpr::set_interrupt_check(super::lock::during_long_work);
    }
}
