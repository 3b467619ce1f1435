//! The reference of a language, for a model's prompt.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::failure::{Failure, answer};
use crate::host::Host;
use crate::program::engine;
use crate::text::Text;

/// Gives the whole language as Markdown, for a model's prompt. `options` is as for `flowexpr_compile`, and its types
/// are listed after the language. So are the filters and roots of `host`, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_reference(
    host: Option<&Host>,
    options: *const c_char,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(unsafe { engine(host, options) }?.reference().into())
    })
}
