//! The memory that an evaluation builds its values in.

use std::cell::Cell;
use std::convert::Infallible;
use std::sync::Arc;

use bumpalo::Bump;

use super::{Evaluated, Stop};
use crate::base::limits::Limits;
use crate::value::Value;
use crate::value::pattern::Pattern;

/// Memory beyond this is given back by a reset.
const KEPT_BYTES: usize = 4 << 20;

/// Holds the values that [`Program::run`](crate::Program::run) builds. Reuse one to evaluate without allocating.
#[derive(Default)]
pub struct Scratch {
    arena: Bump,
    /// Whether the arena has been handed out since the last reset. Many evaluations build nothing.
    is_used: Cell<bool>,
    /// The reusable buffer in which strings are written before they are copied to the arena.
    buffer: Cell<String>,
    /// The latest pattern that was compiled from a computed string, which the next evaluation may want again.
    pub(crate) recent: Cell<Option<Arc<CachedPattern>>>,
}

/// A pattern that was compiled at run time, with the limits that admitted it.
pub(crate) struct CachedPattern {
    pub pattern: Pattern,
    pub limits: Limits,
}

thread_local! {
    static SPARE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Scratch {
    /// An empty scratch, which allocates when it is first used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the values, and keeps a few megabytes of their memory for the next evaluation.
    #[inline]
    pub fn reset(&mut self) {
        if !self.is_used.replace(false) {
            return;
        }
        if self.arena.allocated_bytes() > KEPT_BYTES {
            *self = Self::new();
        }
        self.arena.reset();
    }

    /// Calls `work` with this thread's spare scratch, and resets that afterwards.
    #[inline]
    pub fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        let mut scratch = SPARE
            .try_with(Cell::take)
            .ok()
            .flatten()
            .unwrap_or_default();
        let output = work(&scratch);
        scratch.reset();
        // While the thread ends there is no spare to put back.
        let _ = SPARE.try_with(|spare| spare.set(Some(scratch)));
        output
    }

    #[inline(always)]
    pub(crate) fn arena(&self) -> &Bump {
        self.is_used.set(true);
        &self.arena
    }

    /// Allocates `count` nulls, to be overwritten. The caller has paid for them.
    #[inline(always)]
    pub(crate) fn blanks<'a>(&self, count: usize) -> &mut [Value<'a>] {
        self.arena().alloc_slice_fill_with(count, |_| Value::Null)
    }

    /// As [`text`](Self::text), for a `write` that cannot fail.
    #[inline(always)]
    pub(crate) fn print(&self, write: impl FnOnce(&mut String)) -> &str {
        let Ok(text) = self.text(|out| {
            write(out);
            Ok::<_, Infallible>(())
        });
        text
    }

    /// Returns the string that `write` makes, as a value in the arena.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut String) -> Result<(), Stop>,
    ) -> Evaluated<'_> {
        self.text(write).map(Value::Str)
    }

    /// Returns the string that `write` makes, copied to the arena.
    #[inline(always)]
    pub(crate) fn text<E>(
        &self,
        write: impl FnOnce(&mut String) -> Result<(), E>,
    ) -> Result<&str, E> {
        let mut buffer = self.buffer.take();
        let written = write(&mut buffer).map(|()| &*self.arena().alloc_str(&buffer));
        if buffer.capacity() <= KEPT_BYTES {
            buffer.clear();
            self.buffer.set(buffer);
        }
        written
    }
}
