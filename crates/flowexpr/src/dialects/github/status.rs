//! Defines the functions that ask about the run: the status functions and `hashFiles`.
//!
//! The host answers them through the context. The parser gives each call the path of its answer as a hidden input, so
//! projection and taint know what it reads.

use super::coerce::{TEXT, text};
use super::functions::MOST_ARGUMENTS;
use super::operators::equal;
use super::paths;
use crate::base::Span;
use crate::error::Error;
use crate::ir::{Expr, Function, Intrinsic, Link};
use crate::runtime::{Evaluated, Machine, Stop};
use crate::syntax::Compiler;
use crate::value::Value;
use crate::value::meter::Meter;

/// The member of the context that answers the status functions of a program that was compiled with a
/// [`Scope`](crate::syntax::Scope). No expression can name it.
///
/// It is a map with the bools `success`, `failure` and `cancelled`. For calls with arguments it also has `jobs`, a map
/// from each id that they may name to `success`, `failure`, `skipped` or `cancelled`.
pub const STATUS: &str = "status()";

const NO_HASH: &str = "0000000000000000000000000000000000000000000000000000000000000000";

macro_rules! job_is {
    ($word:literal, $if_null:literal) => {
        Function::unary($word, &|m, &status| {
            Ok(Value::Bool(is(status, $word, $if_null, &mut m.meter)?))
        })
        .tested_by(|status, _, meter| is(status, $word, $if_null, meter).ok())
        .acts_as(Intrinsic::IsWord {
            word: $word,
            if_null: $if_null,
        })
        .typed(&["T -> bool"])
    };
}

pub(super) static FUNCTIONS: [Function; 5] = [
    job_is!("success", true)
        .written_as("success() -> bool").described("Whether nothing before has failed or was cancelled. An `if` without a status function implies it.")
        .shown_by("success()", "true"),
    job_is!("failure", false).written_as("failure() -> bool").described("Whether an earlier step, or a job that this one depends on, has failed.").shown_by("failure()", "false"),
    job_is!("cancelled", false).written_as("cancelled() -> bool").described("Whether the run was cancelled.").shown_by("cancelled()", "false"),
    Function::unary("always", &|_, _| Ok(Value::Bool(true))).tested_by(|_, _, _| Some(true))
        .typed(&["T -> bool"])
        .written_as("always() -> bool").described("True, so that a step or job runs even after a failure or a cancellation.")
        .shown_by("always()", "true"),
    Function::eager("hashFiles", (1, MOST_ARGUMENTS), &hash_files)
        .costs(4)
        .typed(&["T, patterns: U... -> string"])
        .written_as("hashFiles(pattern, …) -> string").described("The digest of the files that match. Here it is looked up in the context's `hashFiles`, and is zeros if it is not there.")
        .shown_by("startsWith(hashFiles('**/Cargo.lock'), '0000')", "true"),
];

/// The status functions as a format supplies them, through [`STATUS`].
static SUPPLIED: [Function; 3] = [
    Function::lazy("success", (0, usize::MAX), &|m, &status, link| {
        if link.args.is_empty() {
            return Ok(flag(status, "success"));
        }
        let is_cancelled = matches!(flag(status, "cancelled"), Value::Bool(true));
        Ok(Value::Bool(
            !is_cancelled && count_jobs(m, status, link, "success")? == link.args.len(),
        ))
    })
    .typed(&["T, jobs: U... -> bool"])
    .described("Whether nothing before has failed or was cancelled, as the run says."),
    Function::lazy("failure", (0, usize::MAX), &|m, &status, link| {
        if link.args.is_empty() {
            return Ok(flag(status, "failure"));
        }
        Ok(Value::Bool(count_jobs(m, status, link, "failure")? > 0))
    })
    .typed(&["T, jobs: U... -> bool"]),
    Function::unary("cancelled", &|_, &status| Ok(flag(status, "cancelled"))).typed(&["T -> bool"]),
];

/// Returns whether `name` is that of a status function.
pub fn is_status_function(name: &str) -> bool {
    matches!(name, "success" | "failure" | "cancelled" | "always")
}

/// Builds a call of one of [`FUNCTIONS`].
pub(super) fn call(
    compiler: &mut Compiler<'_>,
    mut function: &'static Function,
    args: Vec<Expr>,
    name: Span,
    extent: Span,
) -> Expr {
    let supplied = SUPPLIED
        .iter()
        .find(|supplied| supplied.name == function.name);
    let keys: &[&str] = match (function.name, supplied) {
        ("always", _) => return Expr::null().then(Link::new(function, args, name, extent)),
        (_, None) => &["hashFiles"],
        (_, Some(supplied)) if compiler.settings.scope.is_some() => {
            function = supplied;
            &[STATUS]
        }
        _ => &["job", "status"],
    };
    let keys = keys
        .iter()
        .map(|key| compiler.key(Some(key), None, Span::NONE));
    paths::path(keys.collect()).then(Link::new(function, args, name, extent))
}

/// Returns whether the job's `status` is `word`, or `if_null` if it has none.
fn is(status: Value<'_>, word: &str, if_null: bool, meter: &mut Meter<'_>) -> Result<bool, Error> {
    match status {
        Value::Null => Ok(if_null),
        _ => equal(status, Value::Str(word), meter),
    }
}

/// Reads one bool of the supplied status. Without one, the run is going well.
fn flag<'a>(status: Value<'_>, name: &str) -> Value<'a> {
    match status {
        Value::Map(status) => Value::Bool(matches!(status.get(name), Some(Value::Bool(true)))),
        _ => Value::Bool(name == "success"),
    }
}

/// Counts the arguments of `link` that name a job whose result is `wanted`.
fn count_jobs<'a>(
    m: &mut Machine<'a>,
    status: Value<'a>,
    link: &'a Link,
    wanted: &str,
) -> Result<usize, Stop> {
    let jobs = if let Value::Map(status) = status {
        status.get("jobs")
    } else {
        None
    };
    let mut count = 0;
    for id in m.arguments(link)? {
        let id = text(m, id)?;
        count += usize::from(look_up(m, jobs.unwrap_or(Value::Null), id)?.as_str() == Some(wanted));
    }
    Ok(count)
}

fn hash_files<'a>(
    m: &mut Machine<'a>,
    &hashes: &Value<'a>,
    patterns: &[Value<'a>],
) -> Evaluated<'a> {
    let key = m.scratch.text(|out| {
        patterns
            .iter()
            .enumerate()
            .try_for_each(|(position, &pattern)| {
                out.extend((position > 0).then_some(','));
                m.printer(out, &TEXT).embedded(pattern)
            })
    })?;
    Ok(Value::Str(match look_up(m, hashes, key)? {
        Value::Null => NO_HASH,
        hash => text(m, hash)?,
    }))
}

fn look_up<'a>(m: &mut Machine<'a>, table: Value<'a>, key: &str) -> Result<Value<'a>, Error> {
    let Value::Map(table) = table else {
        return Ok(Value::Null);
    };
    Ok(paths::member(m, table, key)?.unwrap_or(Value::Null))
}
