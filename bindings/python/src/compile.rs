//! This module makes a program from a source and its options.

use flowexpr::{Data, Dialect, Engine, Error, Limits, Mode, ToValue, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::context::with_input;
use crate::errors::Failure;
use crate::export::objects;
use crate::functions::{Callables, declared_type};
use crate::lock::{self, LONG_BYTES, Release};
use crate::program::{CompileArguments, Program};
use crate::python_half;
use crate::read::{Reader, Rules};

type Object<'py> = Bound<'py, PyAny>;

/// Compile `source` once, to evaluate it many times.
///
/// `mode` is `expr`, `condition`, `template` or `text`. A template, or an `algal` program, is any JSON-like value.
/// `types` maps roots to type expressions or JSON Schemas, and `returns` is one for the result.
/// `functions` maps names such as `acme.slug` to callables or `Function`s, and `limits` replaces some defaults.
/// `origin` is an `Origin` or a file's name, for the messages of errors.
/// `default` gives what to read in place of an object that has no counterpart, as it does for `json.dumps`.
///
/// Raises `CompileError` for a source that is at fault whatever the data.
#[pyfunction]
#[pyo3(signature = (source, dialect="flow", mode="expr", types=None, returns=None, functions=None, limits=None, *, origin=None, default=None))]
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
    default: Option<&Object<'py>>,
) -> PyResult<Program> {
    let py = source.py();
    let origin = origin
        .map(|origin| python_half!(py, "_records", "as_origin")?.call1((origin,)))
        .transpose()?;
    let origin = origin.map(Bound::unbind);
    let refuse = |failure: Failure| failure.in_source().raise(py, origin.as_ref(), None);
    let (dialect, mode) = choices(dialect, mode).map_err(refuse)?;
    let (mut settings, mut options) = (vec![("dialect", Data::from(dialect.name()))], Vec::new());
    for (name, given) in [
        ("types", types),
        ("returns", returns),
        ("limits", limits.map(Bound::as_any)),
    ] {
        let Some(given) = given else { continue };
        let copy = Reader::copy(given).map_err(refuse)?;
        // Options are kept as copies, so that a pickle holds what was compiled whatever becomes of the arguments.
        options.push((name, objects(py, &copy)?.unbind()));
        settings.push((name, copy));
    }
    let engine = Release::IfLong.during(py, || Engine::from_options(&Data::map(settings)));
    let mut engine = engine.map_err(|error| refuse(error.into()))?;
    let rules = Rules::new(Some(dialect), default)?;
    options.extend(default.map(|hook| ("default", hook.clone().unbind())));
    let mut callables = Callables::default();
    if let Some(functions) = functions {
        engine = callables
            .filters(functions, default)?
            .into_iter()
            .fold(engine, Engine::with_filter);
        options.push((
            "functions",
            PyDict::from_sequence(functions.items()?.as_any())?
                .into_any()
                .unbind(),
        ));
    }
    let (source, kept) = without_objects(source, dialect, mode)?;
    let compiled = Reader::view(&source, |source| compile_copy(py, &engine, mode, source));
    let (program, source) = compiled.map_err(refuse)?;
    lock::raise_interrupt()?;
    Ok(Program::new(
        program,
        CompileArguments {
            source,
            dialect,
            mode,
            origin,
            options,
            callables,
            kept,
        },
        rules,
    ))
}

/// Splits `source` into what to compile and the parts of a `pyconveyor` template that reach the result as they are.
fn without_objects<'py>(
    source: &Object<'py>,
    dialect: Dialect,
    mode: Mode,
) -> PyResult<(Object<'py>, Option<Py<PyAny>>)> {
    if mode != Mode::Template || !dialect.operates_on_host_objects() {
        return Ok((source.clone(), None));
    }
    python_half!(source.py(), "_templates", "split")?
        .call1((source,))?
        .extract()
}

/// Returns the program and a copy of its source. It compiles the copy, which can be read without the lock.
fn compile_copy(
    py: Python<'_>,
    engine: &Engine,
    mode: Mode,
    source: Value<'_>,
) -> Result<(flowexpr::Program, Data), Error> {
    for (bytes, release) in [
        (LONG_BYTES / 4, Release::IfLong),
        (Limits::default().result_bytes, Release::AtOnce),
    ] {
        if let Ok(copy) = Data::copy_within(&source, bytes) {
            return Ok((
                release.during(py, || engine.compile(mode, copy.to_value()))?,
                copy,
            ));
        }
    }
    // The compiler has the better words for a source that cannot be copied.
    Ok((engine.compile(mode, source)?, Data::copy_of(&source)?))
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
            with_input(reader, context, |roots, _| {
                engine.compile_for(mode, source, roots).map(drop)
            })
        })
    })
}

/// The whole language as Markdown, for the prompt of a model that is to write it.
///
/// `types`, `returns` and `functions` are as for `compile`, and are listed after the language.
#[pyfunction]
#[pyo3(signature = (dialect="flow", *, types=None, returns=None, functions=None))]
pub fn reference<'py>(
    dialect: &str,
    types: Option<&Object<'py>>,
    returns: Option<&Object<'py>>,
    functions: Option<&Bound<'py, PyMapping>>,
) -> PyResult<String> {
    let mut settings = vec![("dialect", Data::from(dialect))];
    for (name, given) in [("types", types), ("returns", returns)] {
        settings.extend(
            given
                .map(Reader::copy)
                .transpose()?
                .map(|copy| (name, copy)),
        );
    }
    let engine = Engine::from_options(&Data::map(settings)).map_err(Failure::from)?;
    let filters = functions
        .map(|functions| Callables::default().filters(functions, None))
        .transpose()?;
    Ok(filters
        .into_iter()
        .flatten()
        .fold(engine, Engine::with_filter)
        .reference())
}

/// A copy of `value`, converted to `type`, which is a type expression or a JSON Schema.
///
/// Raises `EvaluationError`, which names the first part that does not fit.
#[pyfunction]
#[pyo3(signature = (value, r#type, *, default=None))]
pub fn convert<'py>(
    value: &Object<'py>,
    r#type: &Object<'py>,
    default: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let declared = declared_type(r#type)?;
    objects(
        value.py(),
        &Rules::new(None, default)?.view(value, |value| declared.convert(&value))?,
    )
}

/// Rewrites a declared type of an older release into the form that keeps its meaning.
#[pyfunction]
pub fn migrate_type<'py>(declaration: &Object<'py>) -> PyResult<Object<'py>> {
    objects(
        declaration.py(),
        &flowexpr::Type::migrate(&Reader::copy(declaration)?),
    )
}

fn choices(dialect: &str, mode: &str) -> Result<(Dialect, Mode), Failure> {
    Ok((dialect.parse()?, mode.parse()?))
}
