//! Counts what a whole run uses, and ends it when it passes `run_fuel`, `run_bytes` or `tasks`.

use std::sync::Arc;

use flowexpr::internals::is_interrupted;
use flowexpr::{Data, Error, ErrorKind, Limits};

use super::Fault;

/// The fuel for entering a step, so that a loop which evaluates next to nothing still ends.
pub(crate) const STEP_FUEL: u64 = 100;
/// What a value counts for besides its text, as it does for `result_bytes`.
pub(crate) const VALUE_BYTES: usize = 32;

/// How often a run asks the host whether to stop, since none of its evaluations may be long enough to ask.
const FUEL_BETWEEN_INTERRUPTS: u64 = 100_000;

/// The limits of a run, and how much of each it has used.
pub(crate) struct Budget {
    pub limits: Limits,
    fuel: u64,
    bytes: usize,
    tasks: usize,
    /// The fault of the first limit that was passed. It ends the run, whatever the format does with other faults.
    pub halt: Option<Fault>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            fuel: 0,
            bytes: 0,
            tasks: 0,
            halt: None,
        }
    }

    /// Fails once the run has passed a limit.
    pub fn check(&self) -> Result<(), Fault> {
        self.halt.clone().map_or(Ok(()), Err)
    }

    /// Ends the run with `fault`, unless it has passed a limit already.
    pub fn stop(&mut self, fault: &Fault) {
        self.halt.get_or_insert_with(|| fault.clone());
    }

    /// Halts the run, and gives the fault of the first limit that it passed.
    fn refuse(&mut self, error: Error) -> Result<(), Fault> {
        Err(self.halt.get_or_insert_with(|| error.into()).clone())
    }

    /// The fuel that the next evaluation gets.
    pub fn allowance(&self) -> u64 {
        self.limits.fuel.min(self.fuel_left())
    }

    pub fn fuel_left(&self) -> u64 {
        self.limits.run_fuel.saturating_sub(self.fuel)
    }

    /// Pays for an evaluation that had the [`allowance`](Self::allowance), and ended with `error` if it failed.
    pub fn settle(&mut self, burned: u64, error: Option<&Error>) -> Result<(), Fault> {
        let was_cut_short = self.allowance() < self.limits.fuel
            && error.is_some_and(|error| error.kind() == ErrorKind::Fuel);
        if was_cut_short {
            self.run_out_of_fuel()
        } else {
            self.burn(burned)
        }
    }

    /// Charges `fuel` to the run, and now and then asks the host whether to stop.
    pub fn burn(&mut self, fuel: u64) -> Result<(), Fault> {
        let before = self.fuel;
        self.fuel = self.fuel.saturating_add(fuel);
        let is_interrupted = before / FUEL_BETWEEN_INTERRUPTS < self.fuel / FUEL_BETWEEN_INTERRUPTS
            && is_interrupted();
        if self.fuel > self.limits.run_fuel || is_interrupted {
            self.run_out_of_fuel()
        } else {
            self.check()
        }
    }

    fn run_out_of_fuel(&mut self) -> Result<(), Fault> {
        let message = format!(
            "the run ran out of fuel: the limit `run_fuel` is {}",
            self.limits.run_fuel
        );
        self.refuse(Error::new(ErrorKind::Fuel, message))
    }

    /// Counts `bytes` as memory that the run keeps.
    pub fn hold(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > self.limits.run_bytes {
            return self.refuse(Error::limit(
                "the run holds too much data",
                "run_bytes",
                self.limits.run_bytes,
            ));
        }
        self.check()
    }

    /// Takes back `bytes` that were [held](Self::hold).
    pub fn release(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }

    /// Counts tasks that have become ready.
    pub fn count_tasks(&mut self, count: usize) -> Result<(), Fault> {
        self.tasks = self.tasks.saturating_add(count);
        self.expect_tasks(0)
    }

    /// Refuses `count` more tasks before any work is spent on them.
    pub fn expect_tasks(&mut self, count: usize) -> Result<(), Fault> {
        if self.tasks.saturating_add(count) > self.limits.tasks {
            return self.refuse(Error::limit(
                "the run has too many tasks",
                "tasks",
                self.limits.tasks,
            ));
        }
        self.check()
    }
}

/// Whether nothing but `data` holds its string, list or map.
pub(crate) fn is_unshared(data: &Data) -> bool {
    match data {
        Data::Str(text) => Arc::strong_count(text) == 1,
        Data::List(list) => Arc::strong_count(list) == 1,
        Data::Map(map) => Arc::strong_count(map) == 1,
        _ => false,
    }
}

/// The size of the parts of `data` that nothing else holds, which dropping it would free.
pub(crate) fn unshared_bytes(data: &Data) -> usize {
    match data {
        _ if !is_unshared(data) => 0,
        Data::Str(text) => text.len(),
        Data::List(items) => items
            .iter()
            .map(|item| VALUE_BYTES + unshared_bytes(item))
            .sum(),
        Data::Map(map) => map
            .iter()
            .map(|(key, value)| 2 * VALUE_BYTES + key.len() + unshared_bytes(value))
            .sum(),
        _ => 0,
    }
}
