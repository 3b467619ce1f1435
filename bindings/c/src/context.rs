//! Prepared contexts.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::Data;

use crate::arguments::{NUL_TERMINATED, array, required, text};
use crate::failure::{Failure, answer, attempt};
use crate::text::Text;

/// The roots that programs read, in the form that is fastest to read.
pub struct Context(pub flowexpr::Context);

/// Prepares a context from a JSON object; "{}" gives an empty one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_context_new(
    json: *const c_char,
    length: usize,
    result: Option<&mut MaybeUninit<Option<Box<Context>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let context = flowexpr::Context::from_json(unsafe { text("json", json, length) }?)?;
        Ok(Some(Box::new(Context(context))))
    })
}

/// Puts a JSON value at the path of `count` `keys`, and makes the maps on the way. An error changes nothing.
/// No other thread may use this context meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_context_set(
    context: Option<&mut Context>,
    keys: *const *const c_char,
    count: usize,
    json: *const c_char,
    length: usize,
) -> Option<Box<Failure>> {
    attempt(|| {
        let keys = unsafe { array("keys", keys, count) }?;
        let path = keys
            .iter()
            .map(|&key| unsafe { text("keys", key, NUL_TERMINATED) });
        let path = path.collect::<Result<Vec<_>, _>>()?;
        Ok(required("context", context)?.0.set(
            &path,
            Data::from_json(unsafe { text("json", json, length) }?)?,
        )?)
    })
}

/// Makes a context that changes independently of this one. They share their data, so it takes constant time.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_context_clone(
    context: Option<&Context>,
    result: Option<&mut MaybeUninit<Option<Box<Context>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(Some(Box::new(Context(
            required("context", context)?.0.clone(),
        ))))
    })
}

/// Gives the whole context as a JSON object. A float stays one, as in `2.0`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_context_json(
    context: Option<&Context>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(required("context", context)?
            .0
            .as_data()
            .to_json_text_with_points()?
            .into())
    })
}

/// Frees a context, which may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_context_free(context: Option<Box<Context>>) {
    drop(context);
}
