//! The work that a run hands to the host.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use flowexpr::{Data, Dialect, Error, Limits};

use crate::arguments::required;
use crate::failure::{Failure, answer};
use crate::text::Text;
use crate::workflow::OpsByStep;

/// How a run's values are written. Dialects differ, as in whether a whole float is `2` or `2.0`.
#[derive(Clone, Copy)]
pub struct JsonWriter {
    pub dialect: Dialect,
    pub limits: Limits,
}

impl JsonWriter {
    pub fn write(&self, value: &Data) -> Result<Text, Error> {
        self.dialect.json_text(value, &self.limits).map(Text::from)
    }
}

/// The tasks that a run had ready, in the order of the workflow. They are independent of each other.
pub struct Tasks(pub Vec<Task>);

/// Work for the host: one step, one visit of it, or one of its items.
pub struct Task {
    id: Text,
    step: Text,
    op: CString,
    /// Tasks may share large values, so each is written as JSON only when the host asks for it.
    params: Data,
    output_schema: Data,
    delay_seconds: f64,
    writer: JsonWriter,
}

impl Task {
    pub fn new(task: flowexpr_workflow::Task, ops: &OpsByStep, writer: JsonWriter) -> Self {
        Self {
            writer,
            op: ops
                .get(&task.step)
                .and_then(|op| CString::new(op.as_str()).ok())
                .unwrap_or_default(),
            id: task.id.into(),
            step: task.step.into(),
            params: task.params,
            output_schema: task.output_schema.unwrap_or_default(),
            delay_seconds: task.delay.map_or(0.0, |delay| delay.0 as f64 / 1000.0),
        }
    }
}

/// The task at `index`, which lasts as long as `tasks`. Past the last one, or if `tasks` is NULL, it gives NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_tasks_at(tasks: Option<&Tasks>, index: usize) -> Option<&Task> {
    tasks?.0.get(index)
}

/// Frees tasks, which may be NULL. The run still waits for their results.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_tasks_free(tasks: Option<Box<Tasks>>) {
    drop(tasks);
}

/// The task's id, which is unique in its run and the same after a resume. `length` may be NULL.
/// This and the next two give text that ends with a NUL and lasts as long as the task, and "" for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_id(
    task: Option<&Task>,
    length: Option<&mut MaybeUninit<usize>>,
) -> *const c_char {
    Text::lend(task.map(|task| &task.id), length)
}

/// The id of the task's step in the file. `length` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_step(
    task: Option<&Task>,
    length: Option<&mut MaybeUninit<usize>>,
) -> *const c_char {
    Text::lend(task.map(|task| &task.step), length)
}

/// The `op` of a step of a `lemonade` recipe, or "" in another format.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_op(task: Option<&Task>) -> *const c_char {
    task.map_or(c"", |task| &task.op).as_ptr()
}

/// How many seconds the host should wait before it does the work, as between the attempts of a step with `retry`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_delay(task: Option<&Task>) -> f64 {
    task.map_or(0.0, |task| task.delay_seconds)
}

/// Gives the task's resolved parameters, as JSON. Nothing in them is masked.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_params(
    task: Option<&Task>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let task = required("task", task)?;
        Ok(task.writer.write(&task.params)?)
    })
}

/// Gives the JSON Schema of the output that the task's step declares, or `null`.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_task_output_schema(
    task: Option<&Task>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(required("task", task)?.output_schema.clone().into())
    })
}
