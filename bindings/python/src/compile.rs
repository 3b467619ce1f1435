//! From a source and its options to a program.

use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, Limits, Mode, Type};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::context::with_input;
use crate::errors::Failure;
use crate::export::objects;
use crate::functions::{Callables, declared_type};
use crate::program::{Program, Recipe};
use crate::python_half;
use crate::read::Reader;

type Object<'py> = Bound<'py, PyAny>;

/// Compile `source` once, to evaluate it many times.
///
/// `mode` is `expr`, `condition`, `template` or `text`. A template, or an `algal` program, is any JSON-like value.
/// `types` maps roots to type expressions or JSON Schemas, and `returns` is one for the result.
/// `functions` maps names such as `acme.slug` to callables or `Function`s, and `limits` replaces some defaults.
/// `origin` is an `Origin` or a file's name, for the messages of errors.
///
/// Raises `CompileError` for a source that is at fault whatever the data.
#[pyfunction]
#[pyo3(signature = (source, dialect="flow", mode="expr", types=None, returns=None, functions=None, limits=None, *, origin=None))]
#[expect(clippy::too_many_arguments)]
pub fn compile<'py>(
    source: &Object<'py>,
    dialect: &str,
    mode: &str,
    types: Option<&Object<'py>>,
    returns: Option<&Object<'py>>,
    functions: Option<&Bound<'py, PyMapping>>,
    limits: Option<&Bound<'py, PyMapping>>,
    origin: Option<&Object<'py>>,
) -> PyResult<Program> {
    let py = source.py();
    let origin = origin.map(|origin| python_half!(py, "_records", "as_origin")?.call1((origin,))).transpose()?;
    let origin = origin.map(Bound::unbind);
    let refuse = |failure: Failure| failure.in_source().raise(py, origin.as_ref(), None);
    let (dialect, mode) = choices(dialect, mode).map_err(refuse)?;
    let (mut engine, mut callables, mut options) = (Engine::new(dialect), Callables::default(), Vec::new());
    // Options are kept as copies, so that a pickle holds what was compiled whatever becomes of the arguments.
    if let Some(types) = types {
        let types = Reader::copy(types).map_err(refuse)?;
        engine = engine.with_types(roots(&types).map_err(|error| refuse(error.into()))?);
        options.push(("types", objects(py, &types)?.unbind()));
    }
    if let Some(returns) = returns {
        engine = engine.with_returns(declared_type(returns).map_err(refuse)?);
        options.push(("returns", snapshot(returns)?));
    }
    if let Some(functions) = functions {
        engine = callables.filters(functions)?.into_iter().fold(engine, Engine::with_filter);
        options.push(("functions", PyDict::from_sequence(functions.items()?.as_any())?.into_any().unbind()));
    }
    if let Some(limits) = limits {
        engine = engine.with_limits(replaced(dialect.limits(), limits)?);
        options.push(("limits", snapshot(limits)?));
    }
    let compiled = Reader::view(source, |source| Ok((engine.compile(mode, source)?, Data::copy_of(&source)?)));
    let (program, source) = compiled.map_err(refuse)?;
    Ok(Program::new(program, Recipe { source, dialect, mode, origin, options, callables }))
}

/// Raise the first of all the faults in `source`, in a dialect that counts a root absent from `context` as one.
#[pyfunction]
pub fn compile_for(
    source: &Object<'_>,
    context: Option<&Object<'_>>,
    dialect: &str,
    mode: &str,
) -> Result<(), Failure> {
    let (dialect, mode) = choices(dialect, mode)?;
    Reader::with(source.py(), None, |reader| {
        let engine = Engine::new(dialect);
        reader.with_root(source, |source| {
            with_input(reader, context, |roots| engine.compile_for(mode, source, roots).map(drop))
        })
    })
}

/// A copy of `value`, converted to `type`, which is a type expression or a JSON Schema.
///
/// Raises `EvaluationError`, which names the first part that does not fit.
#[pyfunction]
pub fn convert<'py>(value: &Object<'py>, r#type: &Object<'py>) -> PyResult<Object<'py>> {
    let declared = declared_type(r#type)?;
    objects(value.py(), &Reader::view(value, |value| declared.convert(&value))?)
}

fn choices(dialect: &str, mode: &str) -> Result<(Dialect, Mode), Failure> {
    Ok((dialect.parse()?, mode.parse()?))
}

fn snapshot(object: &Object<'_>) -> PyResult<Py<PyAny>> {
    Ok(objects(object.py(), &Reader::copy(object).map_err(Failure::in_source)?)?.unbind())
}

fn roots(types: &Data) -> Result<Vec<(&str, Type)>, Error> {
    let Data::Map(types) = types else {
        return Err(Error::new(ErrorKind::Syntax, "`types` must map the names of roots to types"));
    };
    types.iter().map(|(root, declared)| Ok((root, Type::new(declared)?))).collect()
}

fn replaced(mut limits: Limits, changes: &Bound<'_, PyMapping>) -> PyResult<Limits> {
    for (name, value) in changes.items()?.extract::<Vec<(String, u64)>>()? {
        let size = match &*name {
            "fuel" => {
                limits.fuel = value;
                continue;
            }
            "expression_bytes" => &mut limits.expression_bytes,
            "nesting" => &mut limits.nesting,
            "document_bytes" => &mut limits.document_bytes,
            "document_nodes" => &mut limits.document_nodes,
            "depth" => &mut limits.depth,
            "result_bytes" => &mut limits.result_bytes,
            "pattern_bytes" => &mut limits.pattern_bytes,
            "compiled_pattern_bytes" => &mut limits.compiled_pattern_bytes,
            _ => return Err(PyValueError::new_err(format!("there is no limit {name:?}; see `flowexpr.Limits`"))),
        };
        *size = value.try_into().unwrap_or(usize::MAX);
    }
    Ok(limits)
}
