//! C functions become extension filters.

use std::ffi::{CString, c_char, c_void};

use flowexpr::{Data, Error, ErrorKind, Filter, Type, Value};

use crate::arguments::{NUL_TERMINATED, bytes, members, misused, required, setting, text};
use crate::failure::{Failure, attempt};
use crate::features::TYPES;
use crate::host::Host;
use crate::quiet::with_quiet;

/// Where a filter puts its result. It lasts until the filter returns.
pub struct Reply(Option<Result<Data, Error>>);

/// A filter's code. `input` is JSON and `args` a JSON array, both converted to the types of the signature.
/// It answers with `flowexpr_reply_value` or `flowexpr_reply_error`; with neither, its value is missing, which `default`
/// catches. It must be pure, must not throw, and is called on each thread that runs a program.
pub type FilterCall = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        input: *const c_char,
        args: *const c_char,
        reply: *mut Reply,
    ),
>;

/// Frees the data of a filter.
pub type Release = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// The host's pointer, which is released when the last program that uses its filter is freed.
struct HostData {
    pointer: *mut c_void,
    release: Release,
}

// SAFETY: The header tells the host that any thread may call a filter and release its data.
unsafe impl Send for HostData {}
unsafe impl Sync for HostData {}

impl Drop for HostData {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            with_quiet(false, || unsafe { release(self.pointer) });
        }
    }
}

/// Adds a filter, which a `flow` program calls as `x | namespace.name(args)`.
///
/// `signature` is a JSON object of the types `input`, `args` (an array) and `returns`, the `fuel` that a call costs, and
/// `doc`. An absent type is "json", there are no `args` by default, and a call costs 1. For a filter that the profile
/// declares, "{}" keeps that whole signature, and an absent `returns` keeps that type.
/// `release` may be NULL. It is called once with `data`, on any thread, when the host and all that was compiled with it
/// have been freed, or at once after an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_add_filter(
    host: Option<&mut Host>,
    name: *const c_char,
    signature: *const c_char,
    call: FilterCall,
    data: *mut c_void,
    release: Release,
) -> Option<Box<Failure>> {
    let data = HostData {
        pointer: data,
        release,
    };
    attempt(|| {
        TYPES.require()?;
        let (host, call) = (required("host", host)?, required("call", call)?);
        let name = unsafe { text("name", name, NUL_TERMINATED) }?;
        let signature = setting("signature", unsafe {
            text("signature", signature, NUL_TERMINATED)
        }?)?;
        let own_name = name.to_owned();
        let known = host
            .profile
            .filters
            .iter()
            .find(|filter| filter.name() == name)
            .cloned();
        host.add_filter(filter(name, &signature, known, move |input, args| {
            // The closure must own all of `data`, and not just its pointer.
            let data = &data;
            let args = Data::list(
                args.iter()
                    .map(Data::copy_of)
                    .collect::<Result<Vec<_>, _>>()?,
            );
            let (input, args, mut reply) =
                (json(&Data::copy_of(&input)?)?, json(&args)?, Reply(None));
            with_quiet(false, || unsafe {
                call(data.pointer, input.as_ptr(), args.as_ptr(), &raw mut reply)
            });
            match reply.0 {
                Some(result) => result.map_err(|error| {
                    error.with_help(format!("it came from the filter `{own_name}`"))
                }),
                None => Err(Error::new(
                    ErrorKind::Missing,
                    format!("the filter `{own_name}` gave no value"),
                )),
            }
        })?);
        Ok(())
    })
}

fn json(value: &Data) -> Result<CString, Error> {
    Ok(CString::new(value.to_json_text()?).expect("JSON escapes a NUL"))
}

/// Makes the filter that `signature` describes. `known` is the one of that name that the host has already.
fn filter(
    name: &str,
    signature: &Data,
    known: Option<Filter>,
    call: impl Fn(Value<'_>, &[Value<'_>]) -> Result<Data, Error> + Send + Sync + 'static,
) -> Result<Filter, Error> {
    let [input, args, returns, fuel, doc] = members(
        "signature",
        signature,
        ["input", "args", "returns", "fuel", "doc"],
    )?;
    let declared = |ty: &Data| {
        if let Data::Null = ty {
            Ok(Type::json())
        } else {
            Type::new(ty)
        }
    };
    let returns = match known {
        Some(known) if matches!(signature, Data::Map(members) if members.is_empty()) => {
            return Ok(known.with_code(call));
        }
        // The profile may have declared the result secret.
        Some(known) if returns == Data::Null => known.returns().clone(),
        _ => declared(&returns)?,
    };
    let args = match &args {
        Data::Null => Vec::new(),
        Data::List(args) => args.iter().map(Type::new).collect::<Result<_, _>>()?,
        _ => return Err(misused("signature", "must have an array as `args`")),
    };
    let fuel = match fuel {
        Data::Null => 1,
        Data::Int(fuel @ 0..) => fuel.unsigned_abs(),
        _ => {
            return Err(misused(
                "signature",
                "must have a whole number, 0 or more, as `fuel`",
            ));
        }
    };
    let doc = match &doc {
        Data::Null => "",
        doc => doc
            .as_str()
            .ok_or_else(|| misused("signature", "must have a string as `doc`"))?,
    };
    Ok(Filter::new(name, declared(&input)?, args, returns, fuel, call)?.with_doc(doc))
}

/// Gives a filter's result, as JSON. If that is malformed, the evaluation fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_reply_value(
    reply: Option<&mut Reply>,
    json: *const c_char,
    length: usize,
) {
    set(reply, || {
        Data::from_json_bytes(unsafe { bytes("json", json, length) }?)
    });
}

/// Fails the evaluation with an error of kind "argument". Errors go to logs, so `message` should not quote the input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_reply_error(reply: Option<&mut Reply>, message: *const c_char) {
    set(reply, || {
        let message = unsafe { bytes("message", message, NUL_TERMINATED) }?;
        Err(Error::new(
            ErrorKind::Argument,
            String::from_utf8_lossy(message),
        ))
    });
}

fn set(reply: Option<&mut Reply>, result: impl FnOnce() -> Result<Data, Error>) {
    let Some(Reply(slot)) = reply else { return };
    let panicked = attempt(|| {
        *slot = Some(result());
        Ok(())
    });
    if panicked.is_some() {
        *slot = Some(Err(Error::new(
            ErrorKind::Argument,
            "flowexpr has a bug, and could not read the reply",
        )));
    }
}
