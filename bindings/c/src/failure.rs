//! Errors, and the barrier that turns a panic into one.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use flowexpr::{Data, Error};

use crate::arguments::required;

/// Why a call failed. It names paths, keys and types, never values from a context.
pub struct Failure {
    kind: CString,
    message: CString,
    report: CString,
    json: CString,
}

impl Failure {
    fn new(kind: &str, message: &str, report: &str, json: &Data) -> Box<Self> {
        // A key in a message may hold a NUL, which would cut the message short.
        let c = |text: &str| CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default();
        Box::new(Self { kind: c(kind), message: c(message), report: c(report), json: c(&json.to_string()) })
    }

    #[cold]
    fn of(error: Error) -> Box<Self> {
        Self::new(error.kind().name(), &error.to_string(), &format!("{error:#}"), &error.to_json())
    }

    /// A panic's own message is left out, because it may quote the data.
    #[cold]
    fn internal() -> Box<Self> {
        let (kind, message) = ("internal", "flowexpr has a bug, and gave up on this call");
        let fields = [("kind", kind), ("phase", "run"), ("message", message)];
        Self::new(kind, message, message, &Data::map(fields.map(|(name, text)| (name, text.into()))))
    }
}

/// Runs the body of an exported function.
#[inline(always)]
pub fn attempt(work: impl FnOnce() -> Result<(), Error>) -> Option<Box<Failure>> {
    catch_unwind(AssertUnwindSafe(|| work().err().map(Failure::of))).unwrap_or_else(|_| Some(Failure::internal()))
}

/// As `attempt`, for a function with a result. After a failure that is empty, so the caller may free it either way.
#[inline(always)]
pub fn answer<T: Default>(
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T, Error>,
) -> Option<Box<Failure>> {
    attempt(|| {
        let result = required("result", result)?.write(T::default());
        work().map(|value| *result = value)
    })
}

fn part(error: Option<&Failure>, of: fn(&Failure) -> &CString) -> *const c_char {
    error.map_or(c"", |error| of(error)).as_ptr()
}

/// What went wrong, such as "syntax", "missing" or "fuel".
/// This and the next three give text that lasts as long as the error, and "" for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_error_kind(error: Option<&Failure>) -> *const c_char {
    part(error, |error| &error.kind)
}

/// The cause, in one line.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_error_message(error: Option<&Failure>) -> *const c_char {
    part(error, |error| &error.message)
}

/// The cause over the source line, with the fault underlined and suggestions.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_error_report(error: Option<&Failure>) -> *const c_char {
    part(error, |error| &error.report)
}

/// A JSON object of `kind`, `phase` and `message`, and where they apply `code`, `span`, `path`, `help`, `fix` and
/// `details`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_error_json(error: Option<&Failure>) -> *const c_char {
    part(error, |error| &error.json)
}

/// Frees an error, which may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_error_free(error: Option<Box<Failure>>) {
    drop(error);
}

#[test]
fn a_panic_becomes_an_error_without_its_message() {
    let mut result = MaybeUninit::new(true);
    let error = answer(Some(&mut result), || panic!("hunter2")).unwrap();
    assert_eq!(error.kind.as_c_str(), c"internal");
    assert!(!error.json.to_string_lossy().contains("hunter2"));
    assert!(!unsafe { result.assume_init() });
}
