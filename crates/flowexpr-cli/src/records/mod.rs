//! Runs a job over JSON Lines records: on all cores, in the input's order, in bounded memory.
//!
//! Each worker repeats three steps. It reads the next chunk of whole lines from the [`Source`], works through it, and
//! when the chunks before it are out, writes its results to the [`Sink`]. So a chunk stays in the cache of the core
//! that read it, nothing is queued or handed over, and memory is two buffers for each worker.

mod progress;
mod sink;
mod source;

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use flowexpr::{Context, Data, Error, ErrorKind, Scratch};

use crate::input::Input;
use crate::report::{Failure, Status};
use sink::{Delivery, Sink, Stopped};
use source::{Chunk, Source};

/// Reading is serial, so more workers than this would only take memory.
const MAX_WORKERS: usize = 32;
/// A worker that holds this much output, or this many faults, waits for its turn and delivers them.
const MAX_HELD_BYTES: usize = 512 * 1024;
const MAX_HELD_FAULTS: usize = 256;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// JSON Lines files [default: standard input]
    #[arg(value_name = "FILE", value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    files: Vec<Input>,
    /// Read each record as this one root, to reach keys that some records lack or that are no names
    #[arg(long, value_name = "NAME")]
    root: Option<String>,
    /// How many threads work on the records [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Report a bad record and go on to the next; the exit status is still 1
    #[arg(long)]
    keep_going: bool,
}

impl RecordArgs {
    pub fn inputs(&self) -> Vec<Input> {
        if self.files.is_empty() {
            vec![Input::Stdin]
        } else {
            self.files.clone()
        }
    }
}

/// What is done with each record.
pub trait Job: Send + Sync + 'static {
    type Output: Buffer;

    /// Appends to `out` what is printed for `record`, a line without its LF. Returns whether the record counts.
    fn apply<'a>(
        &'a self,
        record: &[u8],
        context: flowexpr::Input<'a>,
        scratch: &'a Scratch,
        out: &mut Self::Output,
    ) -> Result<bool, Error>;
}

/// Bytes or text, so that neither kind of job pays for a conversion.
pub trait Buffer: Default + AsRef<[u8]> {
    fn clear(&mut self);
}

impl Buffer for Vec<u8> {
    fn clear(&mut self) {
        Vec::clear(self);
    }
}

impl Buffer for String {
    fn clear(&mut self) {
        String::clear(self);
    }
}

/// How a run ended. Its faults have been reported.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub status: Status,
    /// How many records the job counted.
    pub counted: u64,
    pub reached_end: bool,
}

/// Applies `job` to every record of the files, and prints its output and faults.
pub fn process(args: &RecordArgs, job: impl Job) -> Summary {
    let inputs = args.inputs();
    let pipeline = Arc::new(Pipeline {
        job,
        root: args.root.clone(),
        sink: Sink::new(inputs.clone(), args.keep_going),
        source: Mutex::new(Source::new(inputs)),
    });
    let workers = args
        .threads
        .or_else(|| thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    // The workers are not joined: when one stops the run, another may be waiting for input that never comes.
    let (sender, endings) = mpsc::channel();
    for started in 0..workers.min(MAX_WORKERS) {
        let (pipeline, sender) = (Arc::clone(&pipeline), sender.clone());
        let work =
            move || _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| pipeline.work())));
        if let (Err(error), 0) = (thread::Builder::new().spawn(work), started) {
            let status =
                Failure::unusable("io", format!("cannot start a thread: {error}")).report();
            return Summary {
                status,
                ..Summary::default()
            };
        }
    }
    drop(sender);
    let reached_end = endings.iter().all(|ending| {
        ending
            .unwrap_or_else(|panic| panic::resume_unwind(panic))
            .is_ok()
    });
    Summary {
        reached_end,
        ..pipeline.sink.finish()
    }
}

struct Pipeline<J> {
    job: J,
    root: Option<String>,
    source: Mutex<Source>,
    sink: Sink,
}

impl<J: Job> Pipeline<J> {
    /// The loop of one worker, which ends with the input or when the run is stopped.
    fn work(&self) -> Result<(), Stopped> {
        let (mut buffer, mut out, mut scratch) = (Vec::new(), J::Output::default(), Scratch::new());
        loop {
            let Some(chunk) = lock(&self.source).next(&mut buffer) else {
                return Ok(());
            };
            match &chunk.length {
                Ok(length) => {
                    self.work_through(&chunk, &buffer[..*length], &mut out, &mut scratch)?
                }
                Err(error) => self.sink.deliver_unreadable(&chunk, error)?,
            }
        }
    }

    /// Applies the job to each line of one chunk, and delivers the output.
    fn work_through(
        &self,
        chunk: &Chunk,
        lines: &[u8],
        out: &mut J::Output,
        scratch: &mut Scratch,
    ) -> Result<(), Stopped> {
        let mut held = Delivery::default();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', lines) {
            let record = &lines[start..end];
            held.lines += 1;
            held.bytes += end + 1 - start;
            start = end + 1;
            if record.trim_ascii_start().is_empty() {
                continue;
            }
            match self.apply(record, scratch, out) {
                Ok(counts) => held.counted += u64::from(counts),
                Err(error) => held.add_fault(out.as_ref().len(), error),
            }
            scratch.reset();
            if out.as_ref().len() >= MAX_HELD_BYTES
                || held.faults.len() >= self.sink.faults_to_hold()
            {
                self.sink
                    .deliver(chunk, std::mem::take(&mut held), out.as_ref())?;
                out.clear();
            }
        }
        self.sink.deliver(
            chunk,
            Delivery {
                ends_chunk: true,
                ..held
            },
            out.as_ref(),
        )?;
        out.clear();
        Ok(())
    }

    fn apply(&self, record: &[u8], scratch: &Scratch, out: &mut J::Output) -> Result<bool, Error> {
        let Some(root) = &self.root else {
            return self
                .job
                .apply(record, record.into(), scratch, out)
                .map_err(suggest_root);
        };
        let context =
            Context::try_from(Data::map([(root.as_str(), Data::from_json_bytes(record)?)]))?;
        self.job.apply(record, (&context).into(), scratch, out)
    }
}

/// Tells of `--root` if a record lacks a root, which no `default` catches. An error with a code is of a dialect that has
/// its own rules for names.
#[cold]
fn suggest_root(error: Error) -> Error {
    if error.kind() != ErrorKind::UnknownName || error.code().is_some() {
        return error;
    }
    error.with_help("if only some records have it, add `--root r` and write `r.KEY | default(…)`")
}

/// A worker's panic ends the whole run, so a poisoned lock needs no care of its own.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
