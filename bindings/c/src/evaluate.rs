//! The ways to run a program.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Error, Input, Mode, Scratch, Value};

use crate::arguments::{bytes, misused, optional, optional_setting, required, secrets};
use crate::context::Context;
use crate::failure::{Failure, answer};
use crate::features::EXPLAIN;
use crate::program::Program;
use crate::text::Text;

/// As a budget: the limit `fuel` that the program was compiled with.
pub const FLOWEXPR_DEFAULT_BUDGET: u64 = u64::MAX;

/// The work of one evaluation: about a unit for a node, an element or 16 bytes.
#[repr(C)]
pub struct Fuel {
    /// Set by the caller: the most to burn, or `FLOWEXPR_DEFAULT_BUDGET`.
    budget: u64,
    /// Set by the call, also by one that fails.
    burned: u64,
}

/// Tells whether the program's result is true, by its dialect's rule.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_test(
    program: Option<&Program>,
    context: Option<&Context>,
    result: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(required("program", program)?
            .compiled
            .test(&required("context", context)?.0)?)
    })
}

/// As `flowexpr_test`, on a JSON object. All of the text is validated, but only what the program reads is built.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_test_json(
    program: Option<&Program>,
    json: *const c_char,
    length: usize,
    result: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(required("program", program)?
            .compiled
            .test(unsafe { bytes("json", json, length) }?)?)
    })
}

/// Gives the program's result as JSON, but in the mode "text" a string as it is. `fuel` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_eval(
    program: Option<&Program>,
    context: Option<&Context>,
    fuel: Option<&mut Fuel>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    eval(
        program,
        || Ok((&required("context", context)?.0).into()),
        fuel,
        result,
    )
}

/// As `flowexpr_eval`, on a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_eval_json(
    program: Option<&Program>,
    json: *const c_char,
    length: usize,
    fuel: Option<&mut Fuel>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    eval(
        program,
        || Ok(unsafe { bytes("json", json, length) }?.into()),
        fuel,
        result,
    )
}

/// Runs the program and tells how it came to its value or its error, with secrets masked.
///
/// `secret_paths` is NULL, or a JSON array of paths to mask beside the root `secrets`, such as `["inputs.token"]`.
/// `format` is "text" or "json"; NULL is "text".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_explain(
    program: Option<&Program>,
    context: Option<&Context>,
    secret_paths: *const c_char,
    format: *const c_char,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        EXPLAIN.require()?;
        let (program, context) = (required("program", program)?, required("context", context)?);
        let secrets = secrets("secret_paths", &unsafe {
            optional_setting("secret_paths", secret_paths)
        }?)?;
        let explain = || program.compiled.explain(&context.0, &secrets);
        match unsafe { optional("format", format) }? {
            None | Some("text") => Ok(explain().to_string().into()),
            Some("json") => Ok(explain().to_json().into()),
            Some(_) => Err(misused("format", "must be \"text\" or \"json\"").into()),
        }
    })
}

fn eval<'a>(
    program: Option<&Program>,
    context: impl FnOnce() -> Result<Input<'a>, Error>,
    fuel: Option<&mut Fuel>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    let mut unasked = Fuel {
        budget: FLOWEXPR_DEFAULT_BUDGET,
        burned: 0,
    };
    let fuel = fuel.unwrap_or(&mut unasked);
    fuel.burned = 0;
    answer(result, || {
        let (Program { compiled, mode }, context) = (required("program", program)?, context()?);
        Scratch::with(|scratch| {
            let outcome = match fuel.budget {
                FLOWEXPR_DEFAULT_BUDGET => compiled.run(context, scratch),
                budget => compiled.run_with_fuel(context, scratch, budget),
            };
            fuel.burned = outcome.fuel;
            let mut written = String::new();
            match outcome.result? {
                // The copy goes through the engine, which bounds the size of a result.
                text @ Value::Str(_) if *mode == Mode::Text => {
                    written.extend(compiled.to_data(text)?.as_str())
                }
                value => compiled.write_json(value, &mut written)?,
            }
            Ok(written.into())
        })
    })
}
