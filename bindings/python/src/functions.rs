//! This module makes Python's callables into filters of the engine.

use std::sync::Arc;

use flowexpr::{Data, Error, ErrorKind, Filter, Type, Value};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use crate::errors::Failure;
use crate::export::to_python;
use crate::read::{Reader, Rules};
use crate::{lock, python_half};

/// These are the attributes of a `flowexpr.Function`.
#[derive(FromPyObject)]
struct Function<'py> {
    call: Py<PyAny>,
    input: Bound<'py, PyAny>,
    args: Vec<Bound<'py, PyAny>>,
    returns: Bound<'py, PyAny>,
    fuel: u64,
}

/// The owner of some filters keeps their Python references here, to show them to the garbage collector.
#[derive(Default)]
pub struct Callables {
    functions: Vec<Arc<Py<PyAny>>>,
    rules: Vec<Arc<Rules>>,
}

impl Callables {
    /// Makes the filters for the argument `functions`, whose results are read with the hook `default`.
    pub fn filters(
        &mut self,
        functions: &Bound<'_, PyAny>,
        default: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Vec<Filter>> {
        let declared =
            python_half!(functions.py(), "_functions", "declared")?.call1((functions,))?;
        let declared: Vec<(String, Function<'_>)> = declared.extract()?;
        let rules = Arc::new(Rules::new(None, default)?);
        self.rules.push(rules.clone());
        declared
            .into_iter()
            .map(|(name, function)| Ok(self.filter(name, function, rules.clone())?))
            .collect()
    }

    fn filter(
        &mut self,
        name: String,
        function: Function<'_>,
        rules: Arc<Rules>,
    ) -> Result<Filter, Failure> {
        let args = function
            .args
            .iter()
            .map(declared_type)
            .collect::<Result<Vec<_>, _>>()?;
        let (input, returns) = (
            declared_type(&function.input)?,
            declared_type(&function.returns)?,
        );
        let (callable, doing) = (Arc::new(function.call), format!("the filter `{name}`"));
        self.functions.push(callable.clone());
        Ok(Filter::new(
            &name,
            input,
            args,
            returns,
            function.fuel,
            move |input, args| {
                lock::attach(|py| call(callable.bind(py), &doing, &rules, input, args))
            },
        )?)
    }

    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.rules
            .iter()
            .try_for_each(|rules| rules.traverse(visit))?;
        self.functions
            .iter()
            .try_for_each(|callable| visit.call(&**callable))
    }
}

/// Reads a type expression or a JSON Schema.
pub fn declared_type(declaration: &Bound<'_, PyAny>) -> Result<Type, Failure> {
    Reader::view(declaration, |declaration| Type::new(&declaration))
}

fn call(
    callable: &Bound<'_, PyAny>,
    doing: &str,
    rules: &Rules,
    input: Value<'_>,
    args: &[Value<'_>],
) -> Result<Data, Error> {
    let py = callable.py();
    let interrupted = || Error::new(ErrorKind::Limit, format!("{doing} was interrupted"));
    if lock::is_interrupted() {
        return Err(interrupted());
    }
    let values = std::iter::once(&input)
        .chain(args)
        .map(|&value| to_python(py, value));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let is_miss = |raised: &PyErr| {
        python_half!(py, "_errors", "MissingError").is_ok_and(|miss| raised.is_instance(py, miss))
    };
    match PyTuple::new(py, values).and_then(|values| callable.call1(values)) {
        Ok(output) => rules.copy(&output).map_err(|failure| {
            failure
                .through_engine()
                .with_help(format!("it is in the result of {doing}"))
        }),
        Err(raised) if is_miss(&raised) => {
            Err(Error::new(ErrorKind::Missing, raised.value(py).to_string()))
        }
        Err(raised) if !raised.is_instance_of::<PyException>(py) => {
            lock::interrupt(raised);
            Err(interrupted())
        }
        Err(raised) => Err(Failure::raised(py, doing, raised).through_engine()),
    }
}
