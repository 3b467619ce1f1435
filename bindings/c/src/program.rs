//! From a source to a program, and what is known of it without running.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Data, Diagnostic, Dialect, Engine, Error, Mode, ToValue};

use crate::arguments::{members, misused, optional, required, setting, text};
use crate::context::Context;
use crate::failure::{Failure, answer};
use crate::features::TYPES;
use crate::host::Host;
use crate::text::Text;

/// A compiled expression, condition or template. It never changes.
pub struct Program {
    pub compiled: flowexpr::Program,
    pub mode: Mode,
}

/// Compiles `source`, which for a template or an `algal` program is JSON text.
///
/// `mode` is "expr", "condition", "template" or "text"; NULL is "expr".
/// `options` is NULL, or a JSON object with any of `dialect`, `types`, `returns` and `limits`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_compile(
    source: *const c_char,
    length: usize,
    mode: *const c_char,
    options: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<Program>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        unsafe { compile(None, source, length, mode, options, None) }.map(Some)
    })
}

/// As `flowexpr_compile`, for a program that will run on `context` alone. `algal` counts an absent root as a fault of
/// the source, so only this reports the first of all its faults. In other dialects it makes no difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_compile_for(
    source: *const c_char,
    length: usize,
    mode: *const c_char,
    options: *const c_char,
    context: Option<&Context>,
    result: Option<&mut MaybeUninit<Option<Box<Program>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let context = required("context", context)?;
        unsafe { compile(None, source, length, mode, options, Some(context)) }.map(Some)
    })
}

/// As `flowexpr_compile`, with the host's filters. The host's limits apply where `options` sets none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_compile(
    host: Option<&Host>,
    source: *const c_char,
    length: usize,
    mode: *const c_char,
    options: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<Program>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        unsafe {
            compile(
                Some(required("host", host)?),
                source,
                length,
                mode,
                options,
                None,
            )
        }
        .map(Some)
    })
}

unsafe fn compile(
    host: Option<&Host>,
    source: *const c_char,
    length: usize,
    mode: *const c_char,
    options: *const c_char,
    context: Option<&Context>,
) -> Result<Box<Program>, Box<Failure>> {
    let mode = unsafe { optional("mode", mode) }?.map_or(Ok(Mode::Expr), str::parse)?;
    let engine = unsafe { engine(host, options) }?;
    let source = engine.read_source(mode, unsafe { text("source", source, length) }?)?;
    let compiled = match context {
        Some(context) => engine.compile_for(mode, source.to_value(), &context.0)?,
        None => engine.compile(mode, source.to_value())?,
    };
    Ok(Box::new(Program { compiled, mode }))
}

/// Makes the engine that `options` describe, with the filters and limits of `host`.
pub unsafe fn engine(host: Option<&Host>, options: *const c_char) -> Result<Engine, Box<Failure>> {
    let options = setting(
        "options",
        unsafe { optional("options", options) }?.unwrap_or("{}"),
    )?;
    let engine = if TYPES.is_on {
        Engine::from_options(&options)
    } else {
        untyped_engine(&options)
    }?;
    Ok(match host {
        Some(host) => host.equip(engine, &options)?,
        None => engine,
    })
}

/// Does as `Engine::from_options` does, but cannot reach the readers of types.
fn untyped_engine(options: &Data) -> Result<Engine, Error> {
    let [dialect, types, returns, limits] = members(
        "options",
        options,
        ["dialect", "types", "returns", "limits"],
    )?;
    if !matches!((types, returns), (Data::Null, Data::Null)) {
        TYPES.require()?;
    }
    let dialect = match &dialect {
        Data::Null => Dialect::default(),
        name => name
            .as_str()
            .ok_or_else(|| misused("options", "must have a string as `dialect`"))?
            .parse()?,
    };
    Ok(Engine::new(dialect).with_limits(dialect.limits().with_options_for(dialect, &limits)?))
}

/// Gives a JSON object of `reads` (the paths that can affect the result), `result_type` and `warnings`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_program_describe(
    program: Option<&Program>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let program = &required("program", program)?.compiled;
        let result_type = if TYPES.is_on {
            program.result_type().to_string()
        } else {
            "json".into()
        };
        let facts = Data::map([
            (
                "reads",
                Data::list(
                    program
                        .reads()
                        .iter()
                        .map(|path| path.to_string().as_str().into()),
                ),
            ),
            ("result_type", result_type.as_str().into()),
            (
                "warnings",
                Data::list(program.warnings().iter().map(Diagnostic::to_json)),
            ),
        ]);
        Ok(facts.into())
    })
}

/// Frees a program, which may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_program_free(program: Option<Box<Program>>) {
    drop(program);
}
