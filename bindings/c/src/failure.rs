//! Errors, and the barrier that turns a panic into one.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use flowexpr::{Data, Error};
use flowexpr_workflow::Finding;

use crate::arguments::required;
use crate::quiet::with_quiet;

/// How many findings a report draws. Each costs a pass over the file.
const MOST_DRAWN: usize = 20;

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
        Box::new(Self {
            kind: c(kind),
            message: c(message),
            report: c(report),
            json: c(&json.to_string()),
        })
    }

    /// The refusal of a workflow file that has these errors.
    pub fn of_findings(findings: &[Finding], file: &[u8]) -> Box<Self> {
        let line =
            |finding: &Finding| format!("{}: {}", finding.position, finding.diagnostic.message);
        let (kind, message) = (
            "invalid_workflow",
            findings.first().map(line).unwrap_or_default(),
        );
        let drawn = findings
            .iter()
            .take(MOST_DRAWN)
            .map(|finding| finding.diagnostic.render(None, false));
        let more = (findings.len() > MOST_DRAWN)
            .then(|| format!("and {} more", findings.len() - MOST_DRAWN));
        let json = Data::map([
            ("kind", kind.into()),
            ("phase", "check".into()),
            ("message", message.as_str().into()),
            (
                "findings",
                Data::list(findings.iter().map(|finding| finding.to_json_in(file))),
            ),
        ]);
        Self::new(
            kind,
            &message,
            &drawn.chain(more).collect::<Vec<_>>().join("\n\n"),
            &json,
        )
    }

    /// A panic's own message is left out, because it may quote the data.
    #[cold]
    fn internal() -> Box<Self> {
        let (kind, message) = ("internal", "flowexpr has a bug, and gave up on this call");
        let fields = [("kind", kind), ("phase", "run"), ("message", message)];
        Self::new(
            kind,
            message,
            message,
            &Data::map(fields.map(|(name, text)| (name, text.into()))),
        )
    }
}

impl From<Error> for Box<Failure> {
    #[cold]
    fn from(error: Error) -> Self {
        Failure::new(
            error.kind().name(),
            &error.to_string(),
            &format!("{error:#}"),
            &error.to_json(),
        )
    }
}

/// Runs the body of an exported function.
#[inline(always)]
pub fn attempt(work: impl FnOnce() -> Result<(), Box<Failure>>) -> Option<Box<Failure>> {
    with_quiet(true, || catch_unwind(AssertUnwindSafe(work)))
        .map_or_else(|_| Some(Failure::internal()), Result::err)
}

/// As `attempt`, for a function with a result. After a failure that is empty, so the caller may free it either way.
#[inline(always)]
pub fn answer<T: Default>(
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T, Box<Failure>>,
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

/// A JSON object of `kind`, `phase` and `message`, and where they apply `code`, `span`, `path`, `help`, `fix`,
/// `details` and `others`, which are the further faults of a source. The kind "invalid_workflow" has `findings`.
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

#[test]
fn only_the_panics_of_other_code_are_printed() {
    if std::env::var_os("PANICS").is_some() {
        attempt(|| panic!("in the library"));
        attempt(|| {
            with_quiet(false, || drop(catch_unwind(|| panic!("in a filter"))));
            Ok(())
        });
        drop(catch_unwind(|| panic!("in the host")));
        return;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again
        .args([
            "--exact",
            std::thread::current().name().unwrap(),
            "--nocapture",
        ])
        .env("PANICS", "1");
    let printed = String::from_utf8(again.output().unwrap().stderr).unwrap();
    assert_eq!(printed.matches("panicked").count(), 2, "{printed}");
    assert!(
        printed.contains("in a filter") && printed.contains("in the host"),
        "{printed}"
    );
}
