//! One run of a workflow.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard};

use flowexpr::{Data, Error, Limits};
use flowexpr_workflow::Start;

use crate::arguments::{bytes, members, misused, optional_setting, required, secrets, text};
use crate::context::Context;
use crate::failure::{Failure, answer, attempt};
use crate::features::WORKFLOWS;
use crate::task::{JsonWriter, Task, Tasks};
use crate::text::Text;
use crate::workflow::{OpsByStep, Workflow};

/// A run in progress. It has a lock of its own, so any thread may use it, but not from a filter that the run called.
pub struct Run {
    stepper: Mutex<flowexpr_workflow::Run>,
    ops: Arc<OpsByStep>,
    writer: JsonWriter,
}

impl Run {
    fn new(
        workflow: &Workflow,
        limits: Option<Limits>,
        stepper: flowexpr_workflow::Run,
    ) -> Option<Box<Self>> {
        let mut limits = limits.unwrap_or(workflow.compiled.limits());
        // The run has bounded its values. A report nests them deeper, and a float's point makes them longer.
        (limits.depth, limits.result_bytes) = (
            limits.depth.saturating_add(8),
            limits.result_bytes.saturating_mul(3),
        );
        let writer = JsonWriter {
            dialect: workflow.compiled.dialect(),
            limits,
        };
        Some(Box::new(Self {
            stepper: Mutex::new(stepper),
            ops: workflow.ops.clone(),
            writer,
        }))
    }
}

fn lock(run: Option<&Run>) -> Result<MutexGuard<'_, flowexpr_workflow::Run>, Error> {
    WORKFLOWS.require()?;
    // A run that has met a panic cannot be trusted, so each later call is an `internal` error too.
    Ok(required("run", run)?
        .stepper
        .lock()
        .expect("no call has panicked"))
}

/// Begins a run, and takes it as far as it goes without the host.
///
/// `options` is NULL, or a JSON object with any of `inputs`, `roots` (an object of the host's other roots), `secrets`
/// (an array of paths that the report masks), `explain` (whether the report explains conditions), `journal` (whether
/// the run keeps one), `limits` and `changed` (an array of the files that the event of a `github` run has changed).
/// A recipe that is given no `inputs` has its own. Inputs that do not fit are no error: they fail the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_run_start(
    workflow: Option<&Workflow>,
    options: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<Run>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let workflow = required("workflow", workflow)?;
        let start = unsafe { read_start(workflow, options) }?;
        Ok(Run::new(
            workflow,
            start.limits,
            workflow.compiled.start(start),
        ))
    })
}

/// Rebuilds a run from its journal, which it goes on to keep. An empty journal gives a new run.
///
/// `options` are those of `flowexpr_run_start`. They must have the inputs and roots that the run had, though secrets
/// may have been rotated. A result whose task this run does not have with the same parameters is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_run_resume(
    workflow: Option<&Workflow>,
    journal: *const c_char,
    length: usize,
    options: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<Run>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let workflow = required("workflow", workflow)?;
        let (start, journal) = unsafe {
            (
                read_start(workflow, options)?,
                bytes("journal", journal, length)?,
            )
        };
        Ok(Run::new(
            workflow,
            start.limits,
            workflow.compiled.resume(start, journal)?,
        ))
    })
}

unsafe fn read_start(workflow: &Workflow, options: *const c_char) -> Result<Start, Error> {
    WORKFLOWS.require()?;
    let options = unsafe { optional_setting("options", options) }?;
    let [inputs, roots, paths, explain, journal, limits, changed] = members(
        "options",
        &options,
        [
            "inputs", "roots", "secrets", "explain", "journal", "limits", "changed",
        ],
    )?;
    let mut start = Start::new(inputs);
    start.roots = match &roots {
        Data::Null => Vec::new(),
        Data::Map(roots) => roots
            .iter()
            .map(|(name, value)| (name.to_owned(), value.clone()))
            .collect(),
        _ => return Err(misused("options", "must have an object as `roots`")),
    };
    let malformed = || misused("options", "must have an array of strings as `changed`");
    let path = |path: &Data| path.as_str().map(str::to_owned).ok_or_else(malformed);
    start.changed = match &changed {
        Data::Null => None,
        Data::List(paths) => Some(paths.iter().map(path).collect::<Result<_, _>>()?),
        _ => return Err(malformed()),
    };
    start.secrets = secrets("options", &paths)?;
    let flag = |name, value| match value {
        Data::Null => Ok(false),
        Data::Bool(is_set) => Ok(is_set),
        _ => Err(misused(
            "options",
            &format!("must have true or false as `{name}`"),
        )),
    };
    start.explains = flag("explain", explain)?;
    start.keeps_journal = flag("journal", journal)?;
    start.limits = Some(workflow.compiled.limits().with_options(&limits)?);
    Ok(start)
}

/// Gives the tasks that have become ready and were not given before.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_take_ready(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Option<Box<Tasks>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let (ready, Run { ops, writer, .. }) = (lock(run)?.take_ready(), required("run", run)?);
        Ok(Some(Box::new(Tasks(
            ready
                .into_iter()
                .map(|task| Task::new(task, ops, *writer))
                .collect(),
        ))))
    })
}

/// Takes the JSON output of the task `id`, and goes on as far as that allows. An error changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_run_finish(
    run: Option<&Run>,
    id: *const c_char,
    id_length: usize,
    json: *const c_char,
    length: usize,
) -> Option<Box<Failure>> {
    attempt(|| {
        let (id, output) = unsafe { (text("id", id, id_length)?, text("json", json, length)?) };
        let output = Data::from_json(output)?;
        Ok(lock(run)?.finish(id, Ok(output))?)
    })
}

/// Tells the run that the task `id` has failed, and why. Bytes of `reason` that are not UTF-8 are replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_run_fail(
    run: Option<&Run>,
    id: *const c_char,
    id_length: usize,
    reason: *const c_char,
    length: usize,
) -> Option<Box<Failure>> {
    attempt(|| {
        let (id, reason) =
            unsafe { (text("id", id, id_length)?, bytes("reason", reason, length)?) };
        Ok(lock(run)?.finish(id, Err(String::from_utf8_lossy(reason).into_owned()))?)
    })
}

/// Ends a run that is still running, and tells whether it was. No task is then open; work that the host has begun is
/// for the host to stop.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_cancel(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<bool>>,
) -> Option<Box<Failure>> {
    answer(result, || Ok(lock(run)?.cancel()))
}

/// Gives the text that the journal has gained since this was last called. Append it to what you have stored, as it is,
/// before you start the tasks that have become ready.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_take_journal(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || Ok(lock(run)?.take_journal()?.into()))
}

/// If the run was resumed from a journal whose last entry was cut short, gives the line of that entry, from 1, and
/// else 0. The entry does not count, so its task is open again.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_cut_short_line(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<usize>>,
) -> Option<Box<Failure>> {
    answer(result, || Ok(lock(run)?.cut_short_line().unwrap_or(0)))
}

/// Gives "running", "completed", "failed" or "cancelled", or "skipped" if its event does not start a `github` run.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_status(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || Ok(lock(run)?.status().name().to_owned().into()))
}

/// Gives the output of a completed run as JSON, and else `null`. Nothing in it is masked.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_output(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let output = lock(run)?
            .outcome()
            .and_then(|outcome| outcome.clone().ok());
        Ok(required("run", run)?
            .writer
            .write(&output.unwrap_or_default())?)
    })
}

/// Gives why the run failed or that it was cancelled, as JSON, and else `null`. Secrets are masked in it. It has `code`
/// and `message`, and where they apply `path`, `step`, and `step_name`, which is the id of that step in the file.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_error(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || match lock(run)?.outcome() {
        Some(Err(fault)) => {
            let Data::Map(fields) = fault.to_json() else {
                unreachable!("a fault is written as a map")
            };
            let step_name = fault
                .step_name
                .as_deref()
                .map(|name| ("step_name", name.into()));
            Ok(Data::map(
                fields
                    .iter()
                    .map(|(key, value)| (key, value.clone()))
                    .chain(step_name),
            )
            .into())
        }
        _ => Ok(Data::Null.into()),
    })
}

/// Gives what the workflow's expressions see now, in constant time. Nothing in it is masked.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_context(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Option<Box<Context>>>>,
) -> Option<Box<Failure>> {
    answer(result, || Ok(Some(Box::new(Context(lock(run)?.context())))))
}

/// Gives the run so far, with secrets masked, as a JSON object of `status`, `steps`, `output`, `error` and `warnings`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_report(
    run: Option<&Run>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let report = lock(run)?.report();
        let writer = &required("run", run)?.writer;
        Ok(report
            .overflow
            .clone()
            .map_or_else(|| writer.write(&report.to_json()), Err)?)
    })
}

/// Frees a run, which may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_run_free(run: Option<Box<Run>>) {
    drop(run);
}
