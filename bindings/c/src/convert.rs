//! One value, converted to a declared type.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Data, Type};

use crate::arguments::{NUL_TERMINATED, setting, text};
use crate::failure::{Failure, answer};
use crate::features::TYPES;
use crate::text::Text;

/// Converts a JSON value, to JSON. `type` is a type expression such as "list[int]", or a JSON Schema object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_convert(
    json: *const c_char,
    length: usize,
    r#type: *const c_char,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        TYPES.require()?;
        let declared = match unsafe { text("type", r#type, NUL_TERMINATED) }? {
            schema if schema.trim_start().starts_with('{') => Type::new(&setting("type", schema)?)?,
            expression => Type::parse(expression)?,
        };
        Ok(declared
            .convert(&Data::from_json(unsafe { text("json", json, length) }?)?)?
            .into())
    })
}
