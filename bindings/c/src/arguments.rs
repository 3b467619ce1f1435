//! What C passes in, checked.

use std::ffi::{CStr, c_char};
use std::slice;

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, Error, ErrorKind, Phase, Secrets};

/// The header's `FLOWEXPR_NUL_TERMINATED`.
pub(crate) const NUL_TERMINATED: usize = usize::MAX;

/// The error for an argument that the caller should not have passed.
#[cold]
pub fn misused(name: &str, fault: &str) -> Error {
    Error::new(
        ErrorKind::Argument,
        format!("the argument `{name}` {fault}"),
    )
    .in_phase(Phase::Check)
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

pub unsafe fn bytes<'a>(
    name: &str,
    start: *const c_char,
    length: usize,
) -> Result<&'a [u8], Error> {
    if length == NUL_TERMINATED && !start.is_null() {
        return Ok(unsafe { CStr::from_ptr(start) }.to_bytes());
    }
    unsafe { array(name, start.cast(), length) }
}

pub unsafe fn text<'a>(name: &str, start: *const c_char, length: usize) -> Result<&'a str, Error> {
    str::from_utf8(unsafe { bytes(name, start, length) }?).map_err(|fault| {
        let message = format!(
            "the argument `{name}` is not valid UTF-8 at byte {}",
            fault.valid_up_to()
        );
        Error::new(ErrorKind::Syntax, message).in_phase(Phase::Check)
    })
}

/// Text that ends with a NUL, or nothing.
pub unsafe fn optional<'a>(name: &str, start: *const c_char) -> Result<Option<&'a str>, Error> {
    (!start.is_null())
        .then(|| unsafe { text(name, start, NUL_TERMINATED) })
        .transpose()
}

/// Reads JSON that belongs with the source, so that a fault in it is of phase `check` and names its argument.
pub fn setting(name: &str, json: &str) -> Result<Data, Error> {
    Data::from_json(json).map_err(|error| {
        Error::new(error.kind(), format!("the argument `{name}`: {error}")).in_phase(Phase::Check)
    })
}

/// As `setting`, for text that ends with a NUL. NULL gives null.
pub unsafe fn optional_setting(name: &str, start: *const c_char) -> Result<Data, Error> {
    unsafe { optional(name, start) }?.map_or(Ok(Data::Null), |json| setting(name, json))
}

/// Gives the members of a JSON object that may have only these `keys`. One that is absent is null, as all are in null.
pub fn members<const N: usize>(
    name: &str,
    object: &Data,
    keys: [&str; N],
) -> Result<[Data; N], Error> {
    match object {
        Data::Null => {}
        Data::Map(map) => {
            if let Some((key, _)) = map.iter().find(|(key, _)| !keys.contains(key)) {
                let (key, known) = (suggest::quote(key), suggest::listing(keys));
                return Err(misused(
                    name,
                    &format!("has the unknown key {key}; its keys are {known}"),
                ));
            }
        }
        _ => return Err(misused(name, "must be a JSON object")),
    }
    Ok(keys.map(|key| object.get(key).cloned().unwrap_or_default()))
}

/// The default secrets, and those of a list of paths or null.
pub fn secrets(name: &str, paths: &Data) -> Result<Secrets, Error> {
    let malformed = || misused(name, "must list the secrets as an array of paths");
    let add = |secrets: Secrets, path: &Data| {
        Ok(secrets.with(path.as_str().ok_or_else(malformed)?.parse()?))
    };
    match paths {
        Data::Null => Ok(Secrets::default()),
        Data::List(paths) => paths.iter().try_fold(Secrets::default(), add),
        _ => Err(malformed()),
    }
}

/// The dialect of this name, or nothing for NULL.
pub unsafe fn optional_dialect(name: *const c_char) -> Result<Option<Dialect>, Error> {
    unsafe { optional("dialect", name) }?
        .map(str::parse)
        .transpose()
}
