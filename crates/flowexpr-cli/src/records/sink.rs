//! Lets the workers print in the order of their chunks. A record's line number is known only here, once all earlier
//! chunks have been counted.

use std::io;
use std::sync::{Condvar, Mutex, PoisonError};

use flowexpr::{Diagnostic, Error, ErrorKind, Severity};

use super::progress::Progress;
use super::source::Chunk;
use super::{MAX_HELD_FAULTS, Summary, lock};
use crate::input::Input;
use crate::report::{self, Failure};

/// The run is over before the end of its input.
pub struct Stopped;

/// What a worker found in consecutive lines of one chunk.
#[derive(Default)]
pub struct Delivery {
    pub lines: u64,
    pub bytes: usize,
    pub counted: u64,
    pub faults: Vec<BadRecord>,
    pub ends_chunk: bool,
}

pub struct BadRecord {
    /// Its line among those of the delivery, counted from 1.
    line: u64,
    /// How many bytes of the delivery's output come before it.
    output_before: usize,
    error: Error,
}

impl Delivery {
    /// Notes that the line counted last is a bad record.
    pub fn add_fault(&mut self, output_before: usize, error: Error) {
        self.faults.push(BadRecord {
            line: self.lines,
            output_before,
            error,
        });
    }
}

pub struct Sink {
    inputs: Vec<Input>,
    keep_going: bool,
    state: Mutex<State>,
    turn_passed: Condvar,
}

struct State {
    /// The number of the chunk whose turn it is.
    turn: u64,
    stopped: bool,
    /// The index of the file that is being delivered.
    input: usize,
    /// How many lines of that input have been delivered.
    lines: u64,
    has_shown_source: bool,
    has_explained_format: bool,
    summary: Summary,
    progress: Progress,
}

impl Sink {
    pub fn new(inputs: Vec<Input>, keep_going: bool) -> Self {
        let (summary, progress) = (Summary::default(), Progress::new(&inputs));
        let state = State {
            turn: 0,
            stopped: false,
            input: 0,
            lines: 0,
            has_shown_source: false,
            has_explained_format: false,
            summary,
            progress,
        };
        Self {
            inputs,
            keep_going,
            state: Mutex::new(state),
            turn_passed: Condvar::new(),
        }
    }

    /// How many faults a worker may collect before it delivers them.
    pub fn faults_to_hold(&self) -> usize {
        if self.keep_going { MAX_HELD_FAULTS } else { 1 }
    }

    /// Waits for the turn of `chunk`, and prints `output` with each fault at its place in it.
    pub fn deliver(&self, chunk: &Chunk, delivery: Delivery, output: &[u8]) -> Result<(), Stopped> {
        self.in_turn(chunk, delivery.ends_chunk, |state| {
            let mut printed = 0;
            for fault in &delivery.faults {
                state.print(&output[printed..fault.output_before])?;
                printed = fault.output_before;
                let failure = state.bad_record(&self.inputs[chunk.input], fault);
                self.fail(state, failure)?;
            }
            state.print(&output[printed..])?;
            state.lines += delivery.lines;
            state.summary.counted += delivery.counted;
            state.progress.advance(delivery.bytes);
            Ok(())
        })
    }

    pub fn deliver_unreadable(&self, chunk: &Chunk, error: &io::Error) -> Result<(), Stopped> {
        self.in_turn(chunk, true, |state| {
            self.fail(state, self.inputs[chunk.input].cannot_read(error))
        })
    }

    pub fn finish(&self) -> Summary {
        let state = lock(&self.state);
        state.progress.clear();
        state.summary
    }

    /// Calls `act` once all earlier chunks are out. If this `ends_chunk`, the turn passes to the next.
    fn in_turn(
        &self,
        chunk: &Chunk,
        ends_chunk: bool,
        act: impl FnOnce(&mut State) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let waiting = |state: &mut State| state.turn != chunk.number && !state.stopped;
        let mut state = self
            .turn_passed
            .wait_while(lock(&self.state), waiting)
            .unwrap_or_else(PoisonError::into_inner);
        if state.input != chunk.input {
            (state.input, state.lines) = (chunk.input, 0);
        }
        let outcome = if state.stopped {
            Err(Stopped)
        } else {
            act(&mut state)
        };
        state.stopped = outcome.is_err();
        state.turn += u64::from(ends_chunk);
        drop(state);
        self.turn_passed.notify_all();
        outcome
    }

    fn fail(&self, state: &mut State, failure: Failure) -> Result<(), Stopped> {
        state.report(failure);
        if self.keep_going {
            Ok(())
        } else {
            Err(Stopped)
        }
    }
}

impl State {
    fn print(&mut self, output: &[u8]) -> Result<(), Stopped> {
        if output.is_empty() {
            return Ok(());
        }
        self.progress
            .around_output(|| report::print(output))
            .map_err(|failure| {
                self.report(failure);
                Stopped
            })
    }

    fn report(&mut self, failure: Failure) {
        self.summary.status = self
            .summary
            .status
            .max(self.progress.around_message(|| failure.report()));
    }

    /// The first fault in the expression shows its source, and the first in a record's form gets a reminder of the
    /// format. The others take a line each.
    fn bad_record(&mut self, input: &Input, fault: &BadRecord) -> Failure {
        let cause = fault.error.diagnostic();
        let mut diagnostic = cause.clone();
        diagnostic.message = format!("{input}:{}: {}", self.lines + fault.line, cause.message);
        let malformed = cause.source.is_empty()
            && matches!(fault.error.kind(), ErrorKind::Syntax | ErrorKind::Type);
        let explained = if malformed {
            &mut self.has_explained_format
        } else {
            &mut self.has_shown_source
        };
        if std::mem::replace(explained, true) {
            diagnostic = Diagnostic::new(Severity::Error, diagnostic.code, diagnostic.message);
        } else if malformed {
            diagnostic
                .help
                .push("each line must be one whole JSON object, and end with LF or CRLF".into());
        }
        Failure::expression(&diagnostic, None)
    }
}
