//! This module drives one run of a workflow. `_workflow.py` gives it its public form, and has threads take turns.

use std::sync::{Mutex, MutexGuard, TryLockError};

use flowexpr::{Data, Error};
use flowexpr_workflow::{Run, Start};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use crate::context::Context;
use crate::errors::Failure;
use crate::export::objects;
use crate::lock::{self, Release};
use crate::python_half;
use crate::sharing::{Form, HandedOut, SharingConverter, shared};
use crate::workflow::Plan;

type Object<'py> = Bound<'py, PyAny>;

/// A loop forgets its earlier outputs, so a history must not keep them without bound.
const MOST_HISTORY_BYTES: usize = 64 << 20;

/// A run calls the plan's filters, so the garbage collector must see that it holds the plan.
#[pyclass(frozen, module = "flowexpr._native")]
pub struct Stepper {
    progress: Mutex<Progress>,
    plan: Py<Plan>,
}

/// An interrupt fails the expression that it stops, which spoils the run. So that run is dropped, and the next call
/// makes it again from its start and its history. Once the history has grown too large to keep, a step is not stopped.
///
/// A journal could not serve as that history, since a run may hold Python's objects, which no journal can.
struct Progress {
    run: Option<Run>,
    start: Start,
    /// The journal that the run began with, if it keeps one.
    journal: Option<Vec<u8>>,
    history: Vec<Event>,
    history_bytes: usize,
    handed_out: HandedOut,
}

/// The history of a run consists of the calls that have changed it.
enum Event {
    Taken,
    JournalTaken,
    Cancelled,
    Finished(String, Result<Data, String>),
}

impl Event {
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Taken | Self::JournalTaken | Self::Cancelled => 0,
                Self::Finished(task, result) => {
                    task.len() + result.as_ref().map_or_else(String::len, bytes_in)
                }
            }
    }

    fn apply(&self, run: &mut Run) -> Result<(), Error> {
        match self {
            Self::Taken => drop(run.take_ready()),
            Self::JournalTaken => drop(run.take_journal()?),
            Self::Cancelled => drop(run.cancel()),
            Self::Finished(task, result) => run.finish(task, result.clone())?,
        }
        Ok(())
    }
}

/// Estimates the memory that `data` takes.
fn bytes_in(data: &Data) -> usize {
    let held = match data {
        Data::Str(text) => text.len(),
        Data::List(items) => items.iter().map(bytes_in).sum(),
        Data::Map(entries) => entries
            .iter()
            .map(|(key, value)| 40 + key.len() + bytes_in(value))
            .sum(),
        _ => 0,
    };
    size_of::<Data>() + held
}

impl Progress {
    /// Takes the run out, for the caller to put back once it is known to be sound.
    fn take_run(&mut self, py: Python<'_>, plan: &Plan) -> PyResult<Run> {
        if let Some(run) = self.run.take() {
            return Ok(run);
        }
        let replayed = Release::IfLong.during(py, || {
            let mut run = match &self.journal {
                Some(journal) => plan.workflow.resume(self.start.clone(), journal)?,
                None => plan.workflow.start(self.start.clone()),
            };
            let mut events = self.history.iter().take_while(|_| !lock::is_interrupted());
            events
                .try_for_each(|event| event.apply(&mut run))
                .map(|()| run)
        });
        Failure::drop_filter_cause(py)?;
        Ok(replayed.map_err(Failure::from)?)
    }

    fn run(&mut self, py: Python<'_>, plan: &Plan) -> PyResult<&mut Run> {
        let run = self.take_run(py, plan)?;
        Ok(self.run.insert(run))
    }

    /// Applies `event`. An interrupt undoes it, as long as there is a history.
    fn advance(&mut self, py: Python<'_>, plan: &Plan, event: Event) -> PyResult<()> {
        if let Some(run) = self
            .run
            .as_mut()
            .filter(|_| self.history_bytes > MOST_HISTORY_BYTES)
        {
            let applied =
                Release::IfLong.during(py, || lock::deferring_signals(|| event.apply(run)));
            Failure::drop_filter_cause(py)?;
            return Ok(applied.map_err(Failure::from)?);
        }
        let mut run = self.take_run(py, plan)?;
        let applied = Release::IfLong.during(py, || event.apply(&mut run));
        Failure::drop_filter_cause(py)?;
        self.run = Some(run);
        applied.map_err(Failure::from)?;
        self.remember(event);
        Ok(())
    }

    /// Adds an event that has been applied to the history.
    fn remember(&mut self, event: Event) {
        self.history_bytes = self.history_bytes.saturating_add(event.bytes());
        self.history.push(event);
        if self.history_bytes > MOST_HISTORY_BYTES {
            (self.history, self.journal) = (Vec::new(), None);
        }
    }
}

#[pymethods]
impl Stepper {
    /// Returns the tasks that have become ready. They count as taken only once nothing more can fail.
    fn take_ready<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let mut progress = self.progress()?;
        let ready = progress.run(py, self.plan.get())?.ready();
        let params = ready
            .iter()
            .flat_map(|task| [&task.params].into_iter().chain(&task.output_schema));
        let mut converter =
            SharingConverter::new(py, params, Form::Native, Some(&mut progress.handed_out))?;
        let (tasks, record) = (PyList::empty(py), python_half!(py, "_workflow", "Task")?);
        for task in &ready {
            let made = record.call1((&task.id, &task.step, converter.root(&task.params)?))?;
            if let Some(delay) = task.delay {
                made.setattr("delay", objects(py, &Data::Duration(delay))?)?;
            }
            if let Some(schema) = &task.output_schema {
                made.setattr("output_schema", converter.root(schema)?)?;
            }
            tasks.append(made)?;
        }
        drop(converter);
        if !ready.is_empty() {
            py.check_signals()?;
            progress.advance(py, self.plan.get(), Event::Taken)?;
        }
        Ok(tasks)
    }

    fn finish(&self, py: Python<'_>, task_id: String, output: &Object<'_>) -> PyResult<()> {
        let output = self.plan.get().copy(&["steps", &task_id], output)?;
        self.progress()?
            .advance(py, self.plan.get(), Event::Finished(task_id, Ok(output)))
    }

    fn fail(&self, py: Python<'_>, task_id: String, reason: &Bound<'_, PyString>) -> PyResult<()> {
        // A reason may quote a file's name that is no UTF-8, and the task has failed all the same.
        let reason = reason.to_string_lossy().into_owned();
        self.progress()?
            .advance(py, self.plan.get(), Event::Finished(task_id, Err(reason)))
    }

    fn cancel(&self, py: Python<'_>) -> PyResult<bool> {
        let mut progress = self.progress()?;
        let was_running = progress.run(py, self.plan.get())?.cancel();
        if was_running {
            progress.remember(Event::Cancelled);
        }
        Ok(was_running)
    }

    fn take_journal(&self, py: Python<'_>) -> PyResult<String> {
        let mut progress = self.progress()?;
        let taken = progress.run(py, self.plan.get())?.take_journal();
        let text = taken
            .map_err(|error| Failure::from(error.with_help("start it with `journal=True`")))?;
        if !text.is_empty() {
            progress.remember(Event::JournalTaken);
        }
        Ok(text)
    }

    fn cut_short_line(&self, py: Python<'_>) -> PyResult<Option<usize>> {
        self.view(py, Run::cut_short_line)
    }

    fn status(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.view(py, |run| run.status().name())
    }

    fn output<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let output = self.view(py, |run| run.outcome()?.as_ref().ok().cloned())?;
        shared(py, &output.unwrap_or_default(), Form::Native)
    }

    fn error<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let fault = self.view(py, |run| Some(run.outcome()?.as_ref().err()?.to_json()))?;
        objects(py, &fault.unwrap_or_default())
    }

    fn context(&self, py: Python<'_>) -> PyResult<Context> {
        self.view(py, |run| run.context().into())
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut report = self.view(py, Run::report)?;
        if let Some(overflow) = report.overflow.take() {
            return Err(Failure::from(overflow).into());
        }
        shared(py, &report.to_json(), Form::Json)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.plan)
    }
}

impl Stepper {
    /// Begins a run, and takes it as far as it goes with the results in `journal`. Without one, it keeps no journal.
    pub fn new(
        py: Python<'_>,
        plan: Py<Plan>,
        start: Start,
        journal: Option<Vec<u8>>,
    ) -> PyResult<Self> {
        let history_bytes = journal.as_ref().map_or(0, Vec::len);
        let mut progress = Progress {
            run: None,
            start,
            journal,
            history: Vec::new(),
            history_bytes,
            handed_out: HandedOut::default(),
        };
        progress.run(py, plan.get())?;
        Ok(Self {
            progress: Mutex::new(progress),
            plan,
        })
    }

    fn view<T>(&self, py: Python<'_>, look: impl FnOnce(&Run) -> T) -> PyResult<T> {
        Ok(look(self.progress()?.run(py, self.plan.get())?))
    }

    /// Threads take turns in Python, so only code that this very run has called can find it taken.
    fn progress(&self) -> PyResult<MutexGuard<'_, Progress>> {
        match self.progress.try_lock() {
            Ok(progress) => Ok(progress),
            Err(TryLockError::Poisoned(progress)) => Ok(progress.into_inner()),
            Err(TryLockError::WouldBlock) => Err(PyRuntimeError::new_err(
                "a filter cannot use the run that called it",
            )),
        }
    }
}
