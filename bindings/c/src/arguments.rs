//! What C passes in, checked.

use std::ffi::{CStr, c_char};
use std::slice;

use flowexpr::{Data, Error, ErrorKind, Phase};

/// The header's `FLOWEXPR_NUL_TERMINATED`.
pub(crate) const NUL_TERMINATED: usize = usize::MAX;

/// The error for an argument that the caller should not have passed.
#[cold]
pub fn misused(name: &str, fault: &str) -> Error {
    Error::new(ErrorKind::Argument, format!("the argument `{name}` {fault}")).in_phase(Phase::Check)
}

#[inline]
pub fn required<T>(name: &str, pointer: Option<T>) -> Result<T, Error> {
    pointer.ok_or_else(|| misused(name, "is NULL"))
}

pub unsafe fn array<'a, T>(name: &str, start: *const T, length: usize) -> Result<&'a [T], Error> {
    if start.is_null() {
        return Err(misused(name, "is NULL"));
    }
    // Most likely a negative number that was cast to `size_t`.
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(misused(name, "has an impossible length"));
    }
    Ok(unsafe { slice::from_raw_parts(start, length) })
}

pub unsafe fn bytes<'a>(name: &str, start: *const c_char, length: usize) -> Result<&'a [u8], Error> {
    if length == NUL_TERMINATED && !start.is_null() {
        return Ok(unsafe { CStr::from_ptr(start) }.to_bytes());
    }
    unsafe { array(name, start.cast(), length) }
}

pub unsafe fn text<'a>(name: &str, start: *const c_char, length: usize) -> Result<&'a str, Error> {
    str::from_utf8(unsafe { bytes(name, start, length) }?).map_err(|fault| {
        let message = format!("the argument `{name}` is not valid UTF-8 at byte {}", fault.valid_up_to());
        Error::new(ErrorKind::Syntax, message).in_phase(Phase::Check)
    })
}

/// Text that ends with a NUL, or nothing.
pub unsafe fn optional<'a>(name: &str, start: *const c_char) -> Result<Option<&'a str>, Error> {
    (!start.is_null()).then(|| unsafe { text(name, start, NUL_TERMINATED) }).transpose()
}

/// Reads JSON that belongs with the source, so that a fault in it is of phase `check` and names its argument.
pub fn setting(name: &str, json: &str) -> Result<Data, Error> {
    Data::from_json(json)
        .map_err(|error| Error::new(error.kind(), format!("the argument `{name}`: {error}")).in_phase(Phase::Check))
}
