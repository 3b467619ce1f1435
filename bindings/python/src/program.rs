//! This module has the class `Program`, which runs a compiled source.

use flowexpr::{Data, Dialect, Mode, ToValue, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::with_secrets;
use crate::context::with_input;
use crate::errors::{Failure, facts};
use crate::export::ToPython;
use crate::functions::Callables;
use crate::python_half;
use crate::read::{KeyCache, Reader, Rules};
use crate::sharing::{Form, shared};

type Object<'py> = Bound<'py, PyAny>;

/// A program keeps the arguments of `compile`, for its pickle and for the garbage collector.
pub struct CompileArguments {
    pub source: Data,
    pub dialect: Dialect,
    pub mode: Mode,
    pub origin: Option<Py<PyAny>>,
    /// These are the other arguments that the caller gave.
    pub options: Vec<(&'static str, Py<PyAny>)>,
    pub callables: Callables,
    /// These parts of a `pyconveyor` template reach the result as they are.
    pub kept: Option<Py<PyAny>>,
}

/// A compiled expression, condition or template, made by `compile`. It pickles, and threads can share it.
///
/// A context is a mapping, a dataclass or pydantic model, JSON as `str` or `bytes`, or a `Context`.
#[pyclass(frozen, module = "flowexpr")]
pub struct Program {
    program: flowexpr::Program,
    keys: KeyCache,
    arguments: CompileArguments,
}

#[pymethods]
impl Program {
    /// The result for `context`. `fuel` replaces the budget for this call.
    #[pyo3(signature = (context=None, fuel=None))]
    fn eval<'py>(
        &self,
        py: Python<'py>,
        context: Option<&Object<'py>>,
        fuel: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        if self.arguments.mode == Mode::Condition && fuel.is_none() {
            return Ok(PyBool::new(py, self.holds(py, context)?)
                .to_owned()
                .into_any());
        }
        Ok(self.evaluate(py, context, fuel)?.0)
    }

    /// Whether the result for `context` is true, by the dialect's rule.
    #[pyo3(signature = (context=None))]
    fn test(&self, py: Python<'_>, context: Option<&Object<'_>>) -> PyResult<bool> {
        self.holds(py, context)
    }

    /// As `eval`, with the fuel that was burned. An error has that as its `fuel`.
    #[pyo3(signature = (context=None, fuel=None))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        context: Option<&Object<'py>>,
        fuel: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        python_half!(py, "_records", "Outcome")?.call1(self.evaluate(py, context, fuel)?)
    }

    /// Run on `context` and tell how it went, also if it failed.
    ///
    /// What comes from the roots `secrets` and `env`, or from the further paths in `secrets`, is masked.
    #[pyo3(signature = (context=None, *, secrets=None))]
    fn explain<'py>(
        &self,
        py: Python<'py>,
        context: Option<&Object<'py>>,
        secrets: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let secrets = with_secrets(secrets)?;
        let explained = Reader::with(py, self.parts(), |reader| {
            with_input(reader, context, |context, release| {
                Ok(release.during(py, || self.program.explain(context, &secrets)))
            })
        });
        Failure::drop_filter_cause(py)?;
        let explained = explained.map_err(|failure| self.raise(py, failure, None))?;
        let fields = (
            explained.summary(),
            explained.to_string(),
            shared(py, &explained.to_json(), Form::Json)?,
        );
        python_half!(py, "_records", "Explanation")?.call1(fields)
    }

    /// The parts of the context that can affect the result, such as `items[*].score`, in sorted order.
    #[getter]
    fn reads(&self) -> Vec<String> {
        self.program
            .reads()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// A type that every result fits, such as `list[string]`.
    #[getter]
    fn result_type(&self) -> String {
        self.program.result_type().to_string()
    }

    /// What is legal in the source but probably not what its author meant.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let record = python_half!(py, "_records", "Diagnostic")?;
        let warnings = self.program.warnings().iter();
        warnings
            .map(|warning| {
                record.call(
                    (&*warning.code,),
                    Some(&facts(py, warning, Some(warning.span.clone()))?),
                )
            })
            .collect()
    }

    /// A copy of what was compiled.
    #[getter]
    fn source<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let source = self
            .program
            .export(
                self.arguments.source.to_value(),
                &mut ToPython::new(py, None),
            )
            .map_err(Failure::from)?;
        self.with_kept(source)
    }

    /// The language of the source.
    #[getter]
    fn dialect(&self) -> &'static str {
        self.arguments.dialect.name()
    }

    /// `expr`, `condition`, `template` or `text`.
    #[getter]
    fn mode(&self) -> &'static str {
        self.arguments.mode.name()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let source = self.source(py)?.repr()?;
        Ok(format!(
            "flowexpr.compile({source}, dialect='{}', mode='{}')",
            self.dialect(),
            self.mode()
        ))
    }

    fn __sizeof__(&self) -> usize {
        size_of::<Self>() + self.program.memory_usage()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let arguments = PyDict::new(py);
        arguments.set_item("source", self.source(py)?)?;
        arguments.set_item("dialect", self.dialect())?;
        arguments.set_item("mode", self.mode())?;
        arguments.set_item("origin", &self.arguments.origin)?;
        self.arguments
            .options
            .iter()
            .try_for_each(|(name, value)| arguments.set_item(name, value))?;
        python_half!(py, "_pickles", "reduce_program")?.call1((arguments,))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.arguments
            .options
            .iter()
            .try_for_each(|(_, value)| visit.call(value))?;
        visit.call(&self.arguments.kept)?;
        self.keys.rules.traverse(&visit)?;
        self.arguments.callables.traverse(&visit)
    }
}

impl Program {
    pub fn new(program: flowexpr::Program, arguments: CompileArguments, rules: Rules) -> Self {
        Self {
            keys: KeyCache::new(&program, rules),
            program,
            arguments,
        }
    }

    #[inline(always)]
    fn parts(&self) -> Option<(&flowexpr::Program, &KeyCache)> {
        Some((&self.program, &self.keys))
    }

    #[inline(always)]
    fn holds(&self, py: Python<'_>, context: Option<&Object<'_>>) -> PyResult<bool> {
        Reader::with(py, self.parts(), |reader| {
            with_input(reader, context, |context, release| {
                release.during(py, || self.program.test(context))
            })
        })
        .map_err(|failure| self.raise(py, failure, None))
    }

    #[inline(never)]
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        context: Option<&Object<'py>>,
        fuel: Option<&Object<'py>>,
    ) -> PyResult<(Object<'py>, u64)> {
        let fuel = fuel.map(|fuel| self.budget(fuel)).transpose()?;
        let mut burned = 0;
        let result = Reader::with(py, self.parts(), |reader| {
            reader.keeps_objects.set(true);
            with_input(reader, context, |context, release| {
                let outcome = release.during(py, || match fuel {
                    None => self.program.run(context, reader.scratch()),
                    Some(fuel) => self.program.run_with_fuel(context, reader.scratch(), fuel),
                });
                burned = outcome.fuel;
                match outcome.result? {
                    Value::Bool(verdict) => Ok(PyBool::new(py, verdict).to_owned().into_any()),
                    value => self
                        .program
                        .export(value, &mut ToPython::new(py, Some(reader))),
                }
            })
        });
        let value = result.map_err(|failure| self.raise(py, failure, Some(burned)))?;
        Ok((self.with_kept(value)?, burned))
    }

    /// Reads the argument `fuel`. What else than an `int` counts, and how a bad one fails, depends on the dialect.
    fn budget(&self, fuel: &Object<'_>) -> PyResult<u64> {
        let count = if fuel.is_instance_of::<PyBool>() {
            None
        } else {
            fuel.extract().ok()
        };
        count
            .or_else(|| {
                self.arguments
                    .dialect
                    .budget(&Reader::copy(fuel).unwrap_or_default())
            })
            .ok_or_else(|| PyValueError::new_err("`fuel` must be a whole number, 0 or more"))
    }

    /// Puts the parts that were kept out of the template back into `result`.
    #[inline]
    fn with_kept<'py>(&self, result: Object<'py>) -> PyResult<Object<'py>> {
        match &self.arguments.kept {
            None => Ok(result),
            Some(kept) => python_half!(result.py(), "_templates", "restore")?.call1((kept, result)),
        }
    }

    fn raise(&self, py: Python<'_>, failure: Failure, fuel: Option<u64>) -> PyErr {
        failure.raise(py, self.arguments.origin.as_ref(), fuel)
    }
}
