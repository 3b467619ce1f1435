//! Keeps programs compiled, so that a host may send one with every request.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::api::engine::Engine;
use crate::base::Limits;
use crate::dialects::Dialect;
use crate::dialects::algal::CANONICAL;
use crate::dialects::algal::bounds::PROGRAM_BYTES;
use crate::program::Program;
use crate::value::Value;
use crate::value::meter::Meter;
use crate::value::print::Printer;

const CAPACITY_BYTES: usize = 16 << 20;

/// Programs by their canonical text. When it is full it starts afresh, so a hit needs no bookkeeping.
#[derive(Debug, Default)]
pub(super) struct ProgramCache(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    programs: BTreeMap<String, Program>,
    bytes: usize,
}

impl ProgramCache {
    pub const fn new() -> Self {
        Self(Mutex::new(Entries {
            programs: BTreeMap::new(),
            bytes: 0,
        }))
    }

    /// Returns `source` compiled for any names, or `None` if it has a fault.
    pub fn get(&self, source: Value<'_>) -> Option<Program> {
        let limits = Limits {
            result_bytes: PROGRAM_BYTES.max,
            ..Limits::DEFAULT
        };
        let mut text = String::new();
        Printer::new(&mut text, &CANONICAL, &mut Meter::unmetered(&limits))
            .value(source)
            .ok()?;
        if let Some(program) = self.entries().programs.get(&text) {
            return Some(program.clone());
        }
        // The text is compiled, because a host's value might read differently a second time.
        let program = Engine::new(Dialect::Algal).expression(&text).ok()?;
        let bytes = text.len() + program.memory_usage();
        let mut entries = self.entries();
        if entries.bytes + bytes > CAPACITY_BYTES {
            *entries = Entries::default();
        }
        entries.bytes += bytes;
        entries.programs.insert(text, program.clone());
        Some(program)
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_kept_once_and_the_cache_is_bounded() {
        let cache = ProgramCache::new();
        for source in [Value::Int(1), Value::Float(1.0), Value::Str("1")] {
            cache.get(source).unwrap();
        }
        assert_eq!(cache.entries().programs.len(), 2);
        for number in 0..1_100 {
            cache.get(Value::Str(&format!("{number:16000}"))).unwrap();
        }
        assert!(cache.entries().programs.len() < CAPACITY_BYTES / 16_000);
    }
}
